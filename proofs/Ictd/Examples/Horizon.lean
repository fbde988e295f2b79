import Ictd.Examples.Tasks
import Ictd.Theorems.Horizon

/-! # Examples for the losses between TD and Monte Carlo -/

namespace Ictd.Examples

/-- On one state with `r = 1` and `γ = ½`, the TD loss has `J = 97/32` at two layers. These two losses
multiply it by their gains, `7/4` and `5/3`. -/
example : neuOver θTD 2 (.steps 3) .model oneState = 679 / 128
    ∧ neuOver θTD 2 (.lambda (4 / 5)) .model oneState = 485 / 96 := by decide +kernel

/-- Here `K = 5472`, and the gain is `5/3`. -/
example : neuOver θTD 64 (.lambda (4 / 5)) .model oneState ≤ 9120 / 2 ^ 64 :=
  le_trans (neu_lambda_vanishes oneState_standard (horizon := .lambda _)
    ⟨by decide +kernel, by decide +kernel⟩ 64) (by decide +kernel)

example (N) : neuOver θTD 400 (.steps N) .model both ≤ 1 / 10 ^ 9 :=
  le_trans (neu_lambda_vanishes_uniformly both_standard (horizon := .steps N) trivial 400)
    (by decide +kernel)

/-- The Monte Carlo theorem is the end `X = 1`. -/
example (L) : neu θTD L .mc .model both ≤ both.mean fun task => task.κ * task.K * task.γ ^ L := by
  have bound := neu_lambda_vanishes both_standard (horizon := .lambda 1)
    ⟨by decide +kernel, by decide +kernel⟩ L
  simpa only [(horizon_ends both_standard.discounted ..).2.2, (gain_ends _).2.2] using bound

end Ictd.Examples
