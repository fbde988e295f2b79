import Ictd.Spec.Standard

/-!
# The losses between TD and Monte Carlo

The TD loss looks one step ahead, and the Monte Carlo loss looks ahead for ever. The losses `n-step:N`
and `lambda:X` lie between them. The mean error of each is a linear map of the TD error `δ`.
-/

namespace Ictd

variable {α ι : Type} [OrderedField α] [Index ι] {d : Nat}

/-- How far ahead a loss looks: `n-step:N` or `lambda:X`. -/
inductive Horizon (α : Type) | steps (N : Nat) | lambda (X : α)

/-- `X` is between 0 and 1. Any `N` will do. -/
def Horizon.Valid : Horizon α → Prop
  | .steps _ => True
  | .lambda X => 0 ≤ X ∧ X ≤ 1

namespace Task
variable (task : Task α d)

/-- The mean error of the predictions `V`: `Σ_{k<N} (γT)^k δ`, or `(I − XγT)⁻¹ δ`. -/
def errorOver (V : Fin task.m → α) (s : Fin task.m) : Horizon α → α
  | .steps N => ∑ k ∈ List.range N, task.steps k (task.error V · .td) s
  | .lambda X => solve (fun s s' => X * task.γ * task.T s s') (task.error V · .td) s

/-- `E[error(S) · ∇TF(S)]` along `H` with that error, for one task and one context. -/
def updateOver (θ H : Nat → Layer α d) (L : Nat) (horizon : Horizon α) (ctx : Context α d ι) : α :=
  ∑ s, task.μ s * task.errorOver (fun s => tf θ L ctx (task.φ s)) s horizon
    * derivative θ H L ctx (task.φ s)

/-- The most by which that error can exceed the largest `|δ|`: `Σ_{k<N} γ^k`, or `1 / (1 − Xγ)`. -/
def gain : Horizon α → α
  | .steps N => ∑ k ∈ List.range N, task.γ ^ k
  | .lambda X => (1 - X * task.γ)⁻¹

end Task

/-- `J(θ)` under the loss with this horizon. -/
def neuOver (θ : Params α d) (L : Nat) (horizon : Horizon α) (how : Sampling) (tasks : Mixture α d) :
    α :=
  norm <| (θ.directions L).map fun H =>
    tasks.mean fun task => how.expect task (task.updateOver θ.layer H L horizon)

end Ictd
