import Ictd.Lemmas.Horizon

/-!
# One theorem for TD, Monte Carlo and every loss between them

The bound for the TD loss and the bound for the Monte Carlo loss are the two ends of one bound.
-/

namespace Ictd
open Lean.Grind

variable {α : Type} [OrderedField α] {d : Nat} {tasks : Mixture α d} {horizon : Horizon α}

/-- In the standard setting, `J(θ^TD) ≤ g·K·γ^L`. The gain `g` is `1 / (1 − Xγ)` under `lambda:X`, and
`Σ_{k<N} γ^k` under `n-step:N`. For a mixture, the bound is the weighted mean of its tasks' bounds. -/
theorem neu_lambda_vanishes (standard : tasks.Standard) (valid : horizon.Valid) (L : Nat) :
    neuOver θTD L horizon .model tasks
      ≤ tasks.mean fun task => task.gain horizon * task.K * task.γ ^ L :=
  neuOver_le standard valid L fun _ _ => Std.le_refl _

/-- No gain exceeds `κ`, so `J(θ^TD) ≤ κK·γ^L` under all of these losses. -/
theorem neu_lambda_vanishes_uniformly (standard : tasks.Standard) (valid : horizon.Valid) (L : Nat) :
    neuOver θTD L horizon .model tasks ≤ tasks.mean fun task => task.κ * task.K * task.γ ^ L :=
  neuOver_le standard valid L fun t ht => (standard.discounted t ht).gain_le valid

/-- `n-step:1` and `lambda:0` are the TD loss, and `lambda:1` is the Monte Carlo loss, for any
parameters and context. -/
theorem horizon_ends (ok : ∀ t ∈ tasks, t.2.Discounted) (θ : Params α d) (L : Nat) (how : Sampling) :
    neuOver θ L (.steps 1) how tasks = neu θ L .td how tasks
      ∧ neuOver θ L (.lambda 0) how tasks = neu θ L .td how tasks
      ∧ neuOver θ L (.lambda 1) how tasks = neu θ L .mc how tasks :=
  ⟨neuOver_eq_neu (fun _ _ _ => Task.errorOver_one_step) ..,
    neuOver_eq_neu (fun t ht _ => (ok t ht).errorOver_zero) ..,
    neuOver_eq_neu (fun t ht _ => (ok t ht).errorOver_one) ..⟩

/-- The gains at those ends are 1, 1 and `κ`. So there `neu_lambda_vanishes` is `neu_td_vanishes` and
`neu_mc_vanishes`, with the same constants. -/
theorem gain_ends (task : Task α d) :
    task.gain (.steps 1) = 1 ∧ task.gain (.lambda 0) = 1 ∧ task.gain (.lambda 1) = task.κ := by
  simp [Task.gain, Task.κ, List.range_succ, Field.inv_one]

end Ictd
