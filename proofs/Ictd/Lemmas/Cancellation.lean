import Ictd.Lemmas.Task

/-!
# The queries' tangents stay bounded

The reward tangents `dy` (context) and `h` (queries) are both driven by a term `g` that does not
decay. It cancels in `(I − γT)h − dy`, and that is why `h` does not grow with depth.
-/

namespace Ictd.Task
open Lean.Grind

variable {α : Type} [OrderedField α] {d : Nat} {task : Task α d}

/-- The recursion of the reward tangents, with leaks `E` and `Eq` of at most `e l` in layer `l`. -/
structure Driven (task : Task α d) (dy h g E Eq : Nat → Fin task.m → α) (e : Nat → α) : Prop where
  dy_zero : dy 0 = fun _ => 0
  h_zero : h 0 = fun _ => 0
  dy_succ : ∀ l s, dy (l + 1) s = task.step (dy l) s + (task.step (g l) s - g l s) + E l s
  h_succ : ∀ l, h (l + 1) = fun s => h l s - dy l s - g l s + Eq l s
  g_le : ∀ l s, abs (g l s) ≤ task.B
  E_le : ∀ l s, abs (E l s) ≤ e l
  Eq_le : ∀ l s, abs (Eq l s) ≤ e l

namespace Driven
variable {dy h g E Eq : Nat → Fin task.m → α} {e : Nat → α}
  (run : task.Driven dy h g E Eq e) (ok : task.Discounted)
include run ok

theorem abs_dy_le (l : Nat) (s) : abs (dy l s) ≤ 2 * task.B * task.κ + ∑ k ∈ List.range l, e k := by
  induction l generalizing s with
  | zero =>
    have := mul_nonneg task.B_nonneg ok.κ_nonneg
    simp only [run.dy_zero, abs_zero, List.range_zero, sum_nil]; grind
  | succ l ih =>
    rw [run.dy_succ, List.range_succ, sum_append, sum_cons, sum_nil]
    refine le_trans (abs_add_le (abs_add_le (ok.abs_step_le ih s)
      (abs_sub_le (ok.abs_step_le_self (run.g_le l) s) (run.g_le l s))) (run.E_le l s)) ?_
    have spent := mul_le_mul_of_nonneg_right (Std.le_of_lt ok.γ_lt_one)
      (sum_nonneg (list := List.range l) fun k _ => nonneg_of_abs_le (run.E_le k s))
    have geometric := congrArg (task.B * ·) ok.κ_eq
    clear ih run; grind

theorem abs_residual_le (l : Nat) (s) :
    abs (h l s - task.step (h l) s - dy l s) ≤ 3 * ∑ k ∈ List.range l, e k := by
  induction l with
  | zero => simp [run.dy_zero, run.h_zero]
  | succ l ih =>
    have := abs_le.1 (run.E_le l s)
    have := abs_le.1 (run.Eq_le l s)
    have := abs_le.1 (ok.abs_step_le_self (run.Eq_le l) s)
    rw [abs_le] at ih ⊢
    rw [run.dy_succ, run.h_succ, step_add, step_sub, step_sub, List.range_succ, sum_append,
      sum_cons, sum_nil]
    grind

theorem abs_h_le {S : α} (l : Nat) (budget : ∑ k ∈ List.range l, e k ≤ S) (s) :
    abs (h l s) ≤ task.κ * (4 * S + 2 * task.B * task.κ) := by
  refine ok.abs_le_of_residual (fun s => ?_) s
  have := abs_add_le (run.abs_residual_le ok l s) (run.abs_dy_le ok l s)
  rw [AddCommGroup.sub_add_cancel] at this
  grind

end Driven

/-- `Σ γ^k (κ + 6k) ≤ 7κ²`. -/
theorem Discounted.series_le (ok : task.Discounted) (l : Nat) :
    ∑ k ∈ List.range l, task.γ ^ k * (task.κ + 6 * (k : α)) ≤ 7 * task.κ ^ 2 := by
  have κ_eq := ok.κ_eq
  have closed : ∑ k ∈ List.range l, task.γ ^ k * (task.κ + 6 * (k : α))
      + task.γ ^ l * (task.κ * (task.κ + 6 * (l : α) + 6 * (task.γ * task.κ)))
        = 7 * task.κ ^ 2 - 6 * task.κ := by
    induction l with
    | zero =>
      simp only [List.range_zero, sum_nil, Semiring.pow_zero, Semiring.natCast_zero]; grobner
    | succ l ih =>
      rw [List.range_succ, sum_append, sum_cons, sum_nil, Semiring.pow_succ _ l,
        Semiring.natCast_succ]
      generalize task.γ ^ l = power, (l : α) = n at ih ⊢
      grobner
  have κ_nonneg := ok.κ_nonneg
  have tail : 0 ≤ task.γ ^ l * (task.κ * (task.κ + 6 * (l : α) + 6 * (task.γ * task.κ))) := by
    have := mul_nonneg ok.γ_nonneg κ_nonneg
    have : 0 ≤ (l : α) := OrderedRing.natCast_nonneg
    exact mul_nonneg (pow_nonneg ok.γ_nonneg l) (mul_nonneg κ_nonneg (by clear closed κ_eq; grind))
  generalize task.γ ^ l * _ = rest at closed tail
  clear κ_eq; grind

end Ictd.Task
