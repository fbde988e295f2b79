import Ictd.Lemmas.Sum

/-! # Absolute values and inequalities -/

namespace Ictd
open Lean.Grind

variable {α ι : Type} [OrderedField α] {a b c x y : α} {list : List ι} {f g : ι → α}

export OrderedRing (mul_nonneg mul_le_mul_of_nonneg_left mul_le_mul_of_nonneg_right)

theorem le_trans (h : a ≤ b) (h' : b ≤ c) : a ≤ c := Std.le_trans h h'

theorem le_larger_left (a b : α) : a ≤ larger a b := by grind [larger]

theorem le_larger_right (a b : α) : b ≤ larger a b := by grind [larger]

theorem abs_le : abs x ≤ a ↔ -a ≤ x ∧ x ≤ a := by grind [abs, larger]

theorem abs_nonneg (x : α) : 0 ≤ abs x := by grind [abs, larger]

theorem abs_of_nonneg (h : 0 ≤ x) : abs x = x := by grind [abs, larger]

@[simp] theorem abs_zero : abs (0 : α) = 0 := abs_of_nonneg (Std.le_refl _)

@[simp] theorem abs_one : abs (1 : α) = 1 := abs_of_nonneg OrderedRing.zero_le_one

@[simp] theorem abs_neg (x : α) : abs (-x) = abs x := by grind [abs, larger]

theorem eq_zero_of_abs_le (h : abs x ≤ 0) : x = 0 := by grind [abs_le]

theorem nonneg_of_abs_le (h : abs x ≤ a) : 0 ≤ a := le_trans (abs_nonneg x) h

theorem abs_add_le (hx : abs x ≤ a) (hy : abs y ≤ b) : abs (x + y) ≤ a + b := by
  rw [abs_le] at *; grind

theorem abs_sub_le (hx : abs x ≤ a) (hy : abs y ≤ b) : abs (x - y) ≤ a + b := by
  rw [abs_le] at *; grind

theorem abs_mul_le (hx : abs x ≤ a) (hy : abs y ≤ b) : abs (x * y) ≤ a * b := by
  rw [abs_le] at *
  have := mul_nonneg (a := a - x) (b := b - y) (by grind) (by grind)
  have := mul_nonneg (a := a + x) (b := b + y) (by grind) (by grind)
  have := mul_nonneg (a := a - x) (b := b + y) (by grind) (by grind)
  have := mul_nonneg (a := a + x) (b := b - y) (by grind) (by grind)
  grind

theorem abs_scale_le (hc : 0 ≤ c) (hx : abs x ≤ a) : abs (c * x) ≤ c * a :=
  abs_mul_le (Std.le_of_eq (abs_of_nonneg hc)) hx

theorem le_mul_of_one_le (ha : 0 ≤ a) (hb : 1 ≤ b) : a ≤ a * b := by
  simpa using mul_le_mul_of_nonneg_left hb ha

theorem pow_nonneg (h : 0 ≤ a) : ∀ n : Nat, 0 ≤ a ^ n
  | 0 => by simpa using OrderedRing.zero_le_one
  | n + 1 => by rw [Semiring.pow_succ]; exact mul_nonneg (pow_nonneg h n) h

theorem pow_le_one (h : 0 ≤ a) (h' : a ≤ 1) : ∀ n : Nat, a ^ n ≤ 1
  | 0 => by simp
  | n + 1 => by
    have := mul_le_mul_of_nonneg_right (pow_le_one h h' n) h
    rw [Semiring.pow_succ]; grind

theorem sum_le_sum (h : ∀ i ∈ list, f i ≤ g i) : sum list f ≤ sum list g := by
  induction list with
  | nil => simp
  | cons a _ ih => exact OrderedAdd.add_le_add (h a (by simp)) (ih fun i hi => h i (by simp [hi]))

theorem sum_nonneg (h : ∀ i ∈ list, 0 ≤ f i) : 0 ≤ sum list f := by
  simpa using sum_le_sum h

theorem le_sum (h : ∀ i, 0 ≤ f i) {k : ι} (hk : k ∈ list) : f k ≤ sum list f := by
  obtain ⟨before, after, rfl⟩ := List.append_of_mem hk
  have := sum_nonneg (list := before) fun i _ => h i
  have := sum_nonneg (list := after) fun i _ => h i
  rw [sum_append, sum_cons]; grind

theorem abs_le_sum_abs (f : ι → α) {k : ι} (hk : k ∈ list) : abs (f k) ≤ ∑ i ∈ list, abs (f i) :=
  le_sum (fun i => abs_nonneg (f i)) hk

theorem abs_sum_le (h : ∀ i ∈ list, abs (f i) ≤ g i) : abs (sum list f) ≤ sum list g := by
  induction list with
  | nil => simp
  | cons a _ ih => exact abs_add_le (h a (by simp)) (ih fun i hi => h i (by simp [hi]))

/-- An average is no larger than its largest term. -/
theorem abs_average_le {p : ι → α} (nonneg : ∀ i, 0 ≤ p i) (total : (∑ i ∈ list, p i) = 1)
    (h : ∀ i, abs (f i) ≤ a) : abs (∑ i ∈ list, p i * f i) ≤ a := by
  have := abs_sum_le (list := list) fun i _ => abs_scale_le (nonneg i) (h i)
  rwa [← sum_mul, total, Semiring.one_mul] at this

theorem exists_largest (f : ι → α) (k : ι) (list : List ι) : ∃ top, ∀ i ∈ list, f i ≤ f top := by
  induction list with
  | nil => exact ⟨k, by simp⟩
  | cons a _ ih =>
    obtain ⟨top, h⟩ := ih
    by_cases f a ≤ f top
    · exact ⟨top, by grind⟩
    · exact ⟨a, by grind⟩

end Ictd
