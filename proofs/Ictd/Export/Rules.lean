import Ictd.Lemmas.Matrix
import Ictd.Lemmas.Order

/-!
# The rules that bring sums and products to a normal form

A *monomial* is a product under some sums, `over n fun i => … prod [a, b, …]`. A *term* is a fraction
times a monomial, and a normal form is the `total` of a list of terms. The tactic `sums` chooses which
rules to apply. It builds their applications itself, so every argument is explicit.
-/

namespace Ictd.Sums
open Lean.Grind Lean.Grind.Field.NormNum

/-- `(plus − minus) / denominator`. -/
def fraction (plus minus denominator : Nat) : Rat := mkRat (plus - minus) denominator

/-- The numeral `k` as an index up to `last`, with no instances to compare. -/
def numeral (last k : Nat) : Fin (last + 1) := Fin.ofNat (last + 1) k

variable (α : Type) [OrderedField α]

/-- A fraction, as a member of the field. -/
def const (q : Rat) : α := ofRat q

/-- `a + b`, with no instances to compare. -/
def plus (a b : α) : α := a + b

/-- `a * b`, likewise. -/
def times (a b : α) : α := a * b

/-- `a⁻¹`, likewise. -/
def inverse (a : α) : α := a⁻¹

/-- The sum of `f` over `n` indices. -/
def over (n : Nat) (f : Fin n → α) : α := ∑ i, f i

/-- An entry of the identity matrix. -/
def delta (n : Nat) (i j : Fin n) : α := if i = j then 1 else 0

/-- `f a`, marked as a factor whose argument has a normal form of its own. -/
def call [OrderedField α] (f : α → α) (a : α) : α := f a

/-- The product of a list. -/
def prod (factors : List α) : α := factors.foldr (· * ·) 1

/-- The sum of a list. -/
def total (terms : List α) : α := terms.foldr (· + ·) 0

/-- A product whose factors `todo` may still be sums and products. -/
def pending (todo done : List α) : α := prod α todo * prod α done

variable {α}

@[local simp] theorem prod_nil : prod α [] = 1 := rfl
@[local simp] theorem prod_cons (a : α) (r) : prod α (a :: r) = a * prod α r := rfl
@[local simp] theorem total_nil : total α [] = 0 := rfl
@[local simp] theorem total_cons (a : α) (r) : total α (a :: r) = a + total α r := rfl

theorem prod_append (l m : List α) : prod α (l ++ m) = prod α l * prod α m := by
  induction l <;> simp_all [Semiring.mul_assoc]

theorem total_append (l m : List α) : total α (l ++ m) = total α l + total α m := by
  induction l <;> simp_all [Semiring.add_assoc]

theorem total_times (a : α) (m : List α) : total α (m.map (times α a)) = a * total α m := by
  induction m <;> simp_all [times, Semiring.left_distrib]

theorem const_nat (n : Nat) : const α (fraction n 0 1) = OfNat.ofNat n := by
  rw [ofNat_eq, const, fraction]; congr 1; simp [Rat.mkRat_one, Rat.intCast_natCast]

@[local simp] theorem const_zero : const α (fraction 0 0 1) = 0 := const_nat 0
@[local simp] theorem const_one : const α (fraction 1 0 1) = 1 := const_nat 1

theorem const_neg (q : Rat) : const α (-q) = -const α q := ofRat_neg q

@[local simp] theorem const_minus_one : const α (fraction 0 1 1) = -1 := by
  rw [show fraction 0 1 1 = -fraction 1 0 1 by decide +kernel, const_neg, const_one]

theorem const_mul {q r t : Rat} (h : (q * r == t) = true) : const α t = const α q * const α r :=
  eq_of_beq h ▸ ofRat_mul q r

theorem const_nonneg {q : Rat} (h : 0 ≤ q) : 0 ≤ const α q := by
  rw [const, ofRat, Field.div_eq_mul_inv]
  exact OrderedRing.mul_nonneg (OrderedRing.nonneg_intCast_of_nonneg _ (Rat.num_nonneg.2 h))
    (Field.IsOrdered.inv_nonneg_iff.2 OrderedRing.natCast_nonneg)

variable (α)

/-! ## Joining steps -/

section
set_option linter.unusedSectionVars false

theorem same (a : α) : a = a := rfl

theorem chain (a b c : α) (first : a = b) (second : b = c) : a = c := first.trans second

theorem in_call (f : α → α) (a b : α) (h : a = b) : call α f a = call α f b := h ▸ rfl
end

theorem in_over (n : Nat) (f g : Fin n → α) (h : ∀ i, f i = g i) : over α n f = over α n g :=
  sum_congr h

theorem in_total (a b : α) (r t : List α) (head : a = b) (tail : total α r = total α t) :
    total α (a :: r) = total α (b :: t) := by simp [head, tail]

theorem in_prod (a : α) (l r t : List α) (head : a = prod α l) (tail : prod α r = prod α t) :
    prod α (a :: r) = prod α (l ++ t) := by simp [head, tail, prod_append]

theorem of_difference (a b : α) (h : a + times α (const α (fraction 0 1 1)) b = total α []) : a = b := by
  simp [times] at h; grind

/-! ## Multiplying out -/

theorem expand_leaf (a : α) : a = total α [a] := by simp

theorem expand_add (a b : α) (l m : List α) (ha : a = total α l) (hb : b = total α m) :
    a + b = total α (l ++ m) := by rw [total_append, ha, hb]

theorem expand_mul (a b : α) (l m : List α) (ha : a = total α l) (hb : b = total α m) :
    a * b = total α (l.flatMap fun x => m.map (times α x)) := by
  subst ha hb; induction l <;> simp_all [total_append, total_times, Semiring.right_distrib]

theorem expand_over (n : Nat) (f : Fin n → α) (l : List (Fin n → α))
    (h : ∀ i, f i = total α (l.map (· i))) : over α n f = total α (l.map (over α n)) := by
  rw [over, sum_congr h]; clear h; induction l <;> simp_all [sum_add, over]

theorem of_neg (a : α) : -a = times α (const α (fraction 0 1 1)) a := by simp [times]; grind

theorem of_sub (a b : α) : a - b = a + times α (const α (fraction 0 1 1)) b := by simp [times]; grind

theorem of_div (a b : α) : a / b = times α a (call α (inverse α) b) := Field.div_eq_mul_inv a b

theorem of_numeral (n : Nat) : (OfNat.ofNat n : α) = const α (fraction n 0 1) := (const_nat n).symm

theorem of_length (n : Nat) : (n : α) = over α n fun _ => const α (fraction 1 0 1) := by
  simp [over, sum_const]

theorem of_pow (a : α) (n : Nat) :
    a ^ n = n.repeat (times α a) (const α (fraction 1 0 1)) := by
  induction n <;> simp_all [Nat.repeat, times, Semiring.pow_succ, CommSemiring.mul_comm]

theorem of_larger (a b : α) : larger a b = times α (const α (fraction 1 0 2))
    (a + (b + call α abs (a + times α (const α (fraction 0 1 1)) b))) := by
  have half : (1 : α) = const α (fraction 1 0 2) * 2 := by
    rw [← const_one, ← const_nat 2]; exact const_mul (by decide +kernel)
  simp only [times, call, const_minus_one, abs, larger]
  grind

/-! ## Bringing the sums of a product to its front -/

theorem flatten_start (a : α) : a = pending α [a] [] := by simp [pending]

theorem flatten_finish (done : List α) : pending α [] done = prod α done := by simp [pending]

theorem flatten_factor (a : α) (r done : List α) : pending α (a :: r) done = pending α r (a :: done) := by
  simp [pending]; grind

theorem flatten_times (a b : α) (r done : List α) :
    pending α (times α a b :: r) done = pending α (a :: b :: r) done := by
  simp [pending, times, Semiring.mul_assoc]

theorem flatten_prod (l r done : List α) : pending α (prod α l :: r) done = pending α (l ++ r) done := by
  simp [pending, prod_append]

theorem flatten_over (n : Nat) (f : Fin n → α) (r done : List α) :
    pending α (over α n f :: r) done = over α n fun i => pending α (f i :: r) done := by
  simp [pending, over, sum_mul]

/-! ## Ordering and removing sums -/

theorem over_swap (n m : Nat) (f : Fin n → Fin m → α) :
    (over α n fun i => over α m fun j => f i j) = over α m fun j => over α n fun i => f i j :=
  sum_comm f

theorem over_delta_left (n : Nat) (j : Fin n) (r : Fin n → List α) :
    (over α n fun i => prod α (delta α n i j :: r i)) = prod α (r j) := by
  rw [over, sum_single j] <;> simp +contextual [delta]

theorem over_delta_right (n : Nat) (j : Fin n) (r : Fin n → List α) :
    (over α n fun i => prod α (delta α n j i :: r i)) = prod α (r j) := by
  simp [over, delta]

theorem over_weights (n : Nat) (w : Fin n → α) (r : List α) (h : ∑ j, w j = 1) :
    (over α n fun j => prod α (w j :: r)) = prod α r := by
  simp [over, ← sum_mul, h]

/-! ## Single factors -/

theorem factor_kept (a : α) : a = prod α [a] := by simp

theorem factor_diagonal (n : Nat) (i : Fin n) : delta α n i i = prod α [] := by simp [delta]

theorem factor_mirrored (n : Nat) (i j : Fin n) : delta α n i j = prod α [delta α n j i] := by
  simp [delta, eq_comm]

theorem factor_at_zero (f : α → α) (n : Nat) (h : f 0 = OfNat.ofNat n) :
    call α f (total α []) = prod α [const α (fraction n 0 1)] := by simp [call, h, const_nat]

theorem inverse_zero : inverse α 0 = 0 := Field.inv_zero

theorem inverse_one : inverse α 1 = 1 := Field.inv_one

theorem magnitude_zero : abs (0 : α) = 0 := abs_zero

theorem magnitude_one : abs (1 : α) = 1 := abs_one

/-- `f (q·a) = r·f a` for every `a`. -/
def Scales (f : α → α) (q r : Rat) : Prop := ∀ a, f (const α q * a) = const α r * f a

theorem inverse_scales (q r : Rat) (h : (q⁻¹ == r) = true) : Scales α (inverse α) q r := fun a => by
  rw [← eq_of_beq h, inverse, Field.inv_mul, const, ← ofRat_inv]; rfl

theorem magnitude_scales (q r : Rat) (h : (decide (0 ≤ r) && (q == r || q == -r)) = true) :
    Scales α abs q r := fun a => by
  simp only [Bool.and_eq_true, decide_eq_true_eq, Bool.or_eq_true, beq_iff_eq] at h
  have scaled : abs (const α r * a) = const α r * abs a := by
    have := OrderedRing.mul_nonneg (const_nonneg (α := α) h.1) (abs_nonneg a)
    grind [abs, larger]
  obtain rfl | rfl := h.2
  · exact scaled
  · rw [const_neg, Ring.neg_mul, abs_neg, scaled]

theorem odd_scales (f : α → α) (h : ∀ a, f (-a) = -f a) :
    Scales α f (fraction 0 1 1) (fraction 0 1 1) := fun a => by simp [Ring.neg_mul, h]

theorem factor_scaled (f : α → α) (q r : Rat) (a b : α) (scales : Scales α f q r)
    (h : a = times α (const α q) b) : call α f a = prod α [const α r, call α f b] := by
  simp [call, h, times, scales b]

theorem factor_constant (f : α → α) (q r : Rat) (scales : Scales α f q r) (h : f 1 = 1) :
    call α f (total α [times α (const α q) (prod α [])]) = prod α [const α r] := by
  simpa [call, times, h] using scales 1

theorem divide_nil (q : Rat) : total α [] = times α (const α q) (total α []) := by simp [times]

theorem divide_cons (q c c' : Rat) (m : α) (r t : List α) (head : (q * c' == c) = true)
    (tail : total α r = times α (const α q) (total α t)) :
    total α (times α (const α c) m :: r) = times α (const α q) (total α (times α (const α c') m :: t)) := by
  simp [times, tail, const_mul head]; grind

/-! ## Sorting the factors, and taking out the fractions -/

theorem prod_skip (a b : α) (r t : List α) (h : prod α (a :: r) = prod α t) :
    prod α (a :: b :: r) = prod α (b :: t) := by simp at *; grind

theorem prod_tail (a : α) (r t : List α) (h : prod α r = prod α t) : prod α (a :: r) = prod α (a :: t) := by
  simp [h]

theorem coefficient_one (m : α) : m = times α (const α (fraction 1 0 1)) m := by simp [times]

theorem coefficient_prod (q r t : Rat) (l : List α) (m : α) (head : (q * r == t) = true)
    (tail : prod α l = times α (const α r) m) : prod α (const α q :: l) = times α (const α t) m := by
  simp [times, tail, const_mul head, Semiring.mul_assoc]

theorem coefficient_over (q : Rat) (n : Nat) (f g : Fin n → α) (h : ∀ i, f i = times α (const α q) (g i)) :
    over α n f = times α (const α q) (over α n g) := by simp [over, times, h, mul_sum]

/-! ## Collecting like terms -/

theorem total_skip (a b : α) (r t : List α) (h : total α (a :: r) = total α t) :
    total α (a :: b :: r) = total α (b :: t) := by simp at *; grind

theorem total_merge (q r t : Rat) (m : α) (l : List α) (h : (q + r == t) = true) :
    total α (times α (const α q) m :: times α (const α r) m :: l) = total α (times α (const α t) m :: l) := by
  simp [times, ← eq_of_beq h, const, ofRat_add]; grind

theorem total_drop (m : α) (l : List α) :
    total α (times α (const α (fraction 0 0 1)) m :: l) = total α l := by simp [times]

end Ictd.Sums
