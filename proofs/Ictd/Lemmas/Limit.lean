import Ictd.Lemmas.Task
import Ictd.Lemmas.Update

/-! # In an Archimedean field the bound tends to 0 -/

namespace Ictd
open Lean.Grind

variable {α : Type} [OrderedField α] {d : Nat}

theorem archimedean_rat : Archimedean Rat where
  unbounded x :=
    ⟨x.ceil.toNat, Rat.le_trans Rat.le_ceil (Rat.intCast_le_intCast.2 (Int.self_le_toNat _))⟩

/-- Bernoulli's inequality, in the form `n(1 − γ)γⁿ ≤ 1 − γⁿ`. -/
theorem bernoulli {γ : α} (nonneg : 0 ≤ γ) (le_one : γ ≤ 1) (n : Nat) :
    γ ^ n * ((n : α) * (1 - γ)) ≤ 1 - γ ^ n := by
  induction n with
  | zero => simp only [Semiring.pow_zero, Semiring.natCast_zero]; grind
  | succ n ih =>
    have := mul_le_mul_of_nonneg_right ih nonneg
    have := mul_le_mul_of_nonneg_right (pow_le_one nonneg le_one (n + 1)) (show 0 ≤ 1 - γ by grind)
    rw [Semiring.natCast_succ]
    rw [Semiring.pow_succ] at this ⊢
    generalize γ ^ n = power, (n : α) = k at *
    grind

theorem Archimedean.geometric (arch : Archimedean α) {γ ε : α} (nonneg : 0 ≤ γ) (lt_one : γ < 1)
    (pos : 0 < ε) (c : α) : ∃ start, ∀ L : Nat, start ≤ L → c * γ ^ L ≤ ε := by
  have gap : 0 < ε * (1 - γ) := OrderedRing.mul_pos pos (by grind)
  obtain ⟨start, large⟩ := arch.unbounded (c / (ε * (1 - γ)))
  refine ⟨start, fun L deep => ?_⟩
  have large := mul_le_mul_of_nonneg_right
    (le_trans large (OrderedRing.natCast_le_natCast_of_le _ _ deep)) (Std.le_of_lt gap)
  rw [Field.div_mul_cancel (Preorder.ne_of_gt gap)] at large
  have first := mul_le_mul_of_nonneg_right large (pow_nonneg nonneg L)
  have second :=
    mul_le_mul_of_nonneg_left (bernoulli nonneg (Std.le_of_lt lt_one) L) (Std.le_of_lt pos)
  have third := mul_nonneg (Std.le_of_lt pos) (pow_nonneg nonneg L)
  generalize γ ^ L = power, (L : α) = n at first second third ⊢
  grind

theorem Archimedean.bound_le (arch : Archimedean α) {tasks : Mixture α d}
    (ok : ∀ t ∈ tasks, t.2.Discounted) {ε : α} (pos : 0 < ε) (loss : Loss) :
    ∃ start, ∀ L, start ≤ L → ∀ t ∈ tasks, t.2.bound L loss ≤ ε := by
  induction tasks with
  | nil => exact ⟨0, by simp⟩
  | cons t rest ih =>
    obtain ⟨ok, okRest⟩ := List.forall_mem_cons.1 ok
    obtain ⟨a, ha⟩ := ih okRest
    obtain ⟨b, hb⟩ : ∃ start, ∀ L, start ≤ L → t.2.bound L loss ≤ ε := by
      cases loss <;> exact arch.geometric ok.γ_nonneg ok.γ_lt_one pos _
    exact ⟨a + b, fun L deep => List.forall_mem_cons.2 ⟨hb L (by omega), ha L (by omega)⟩⟩

end Ictd
