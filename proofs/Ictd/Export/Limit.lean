import Ictd.Export.Notation
import Ictd.Lemmas.Decide
import Ictd.Theorems.Limit

/-!
# A certificate for the hypotheses of `limit_vanishes`

An exact power `Mᵏ` has too many digits, and takes too many products, for the kernel. So a certificate
gives `M, M², M⁴, …` rounded, each with a bound on its error, and the kernel checks one squaring at a time.
-/

namespace Ictd
open Lean.Grind

section
variable {α ι : Type} [OrderedField α] [Index ι] {A B : ι → ι → α} {a b : α}

/-- `‖A‖∞ ≤ bound`. -/
abbrev NormAtMost (A : ι → ι → α) (bound : α) : Prop := ∀ i ∈ Index.all, ∑ k, abs (A i k) ≤ bound

theorem NormAtMost.add (hA : NormAtMost A a) (hB : NormAtMost B b) {S : ι → ι → α}
    (same : ∀ i k, S i k = A i k + B i k) : NormAtMost S (a + b) := fun i hi => by
  have : ∑ k, abs (S i k) ≤ ∑ k, (abs (A i k) + abs (B i k)) :=
    sum_le_sum fun k _ => same i k ▸ abs_add_le (Std.le_refl _) (Std.le_refl _)
  have first := hA i hi
  have second := hB i hi
  rw [sum_add] at this
  clear hA hB same; grind

theorem NormAtMost.mul (hA : NormAtMost A a) (hB : NormAtMost B b) :
    NormAtMost (fun i k => ∑ j, A i j * B j k) (a * b) := fun i hi => by
  have nonneg : 0 ≤ b := le_trans (sum_nonneg fun _ _ => abs_nonneg _) (hB i hi)
  refine le_trans (sum_le_sum fun k _ =>
    abs_sum_le fun j _ => abs_mul_le (Std.le_refl (abs (A i j))) (Std.le_refl (abs (B j k)))) ?_
  rw [sum_comm]
  refine le_trans (sum_le_sum fun j hj => ?_) (sum_mul b ▸ mul_le_mul_of_nonneg_right (hA i hi) nonneg)
  exact mul_sum (abs (A i j)) ▸ mul_le_mul_of_nonneg_left (hB j hj) (abs_nonneg _)

theorem Matrix.pow_add (M : Matrix α ι ι) (k : Nat) : ∀ n, M.pow (k + n) = M.pow n * M.pow k
  | 0 => (identity_mul _).symm
  | n + 1 => by rw [← Nat.add_assoc, pow, pow, pow_add M k n, mul_assoc]

end

variable {ι : Type} [Index ι] {d : Nat}

/-- A rounded power of `M`, with bounds on its norm and on the norm of its error. -/
structure Rounded where
  rows : List (List Rat)
  norm : Rat
  error : Rat

/-- Each of the `squares` is near the square of the one before, and the last shows a norm below 1. -/
def Rounded.contracts (d : Nat) (power : Rounded) (squares : List Rounded) : Bool :=
  let A : Fin d → Fin d → Rat := matrix power.rows
  decide (NormAtMost A power.norm) && match squares with
    | [] => power.error + power.norm < 1
    | next :: rest =>
      let inherited := power.error * (power.error + power.norm) + power.norm * power.error
      decide (NormAtMost (fun i k => ∑ j, A i j * A j k - matrix next.rows i k) (next.error - inherited))
        && next.contracts d rest

theorem Rounded.normBelow {M : Matrix Rat (Fin d) (Fin d)} {power : Rounded} {squares : List Rounded} {k : Nat}
    (pos : 0 < k) (near : NormAtMost (fun i j => M.pow k i j - matrix power.rows i j) power.error)
    (checked : power.contracts d squares = true) : ∃ k, 0 < k ∧ (M.pow k).NormBelow 1 := by
  induction squares generalizing power k with
  | nil =>
    simp only [contracts, Bool.and_eq_true, decide_eq_true_eq] at checked
    have whole := near.add checked.1 (S := M.pow k) fun _ _ => by grind
    exact ⟨k, pos, fun i => Std.lt_of_le_of_lt (whole i (Index.mem_all i)) checked.2⟩
  | cons next rest ih =>
    rw [contracts] at checked
    simp only [Bool.and_eq_true, decide_eq_true_eq] at checked
    obtain ⟨norm, rounding, later⟩ := checked
    have whole := near.add norm (S := M.pow k) fun _ _ => by grind
    have inherited := (near.mul whole).add (norm.mul near) fun _ _ => rfl
    have regroup (a b c e : Rat) : a + -e = b + -e + (a + -c + (c + -b)) := by grobner
    have total := rounding.add inherited (S := fun i j => M.pow (k + k) i j - matrix next.rows i j) fun i j => by
      simp only [Matrix.pow_add, Matrix.mul_apply, Ring.sub_eq_add_neg, Semiring.left_distrib,
        Semiring.right_distrib, Ring.mul_neg, Ring.neg_mul, sum_add, sum_neg]
      exact regroup ..
    exact ih (Nat.add_pos_left pos k) (by rwa [AddCommGroup.sub_add_cancel] at total) later

/-- Why one task settles: the solution of `w = Mw + Cb`, then `M` rounded, and then its repeated squares. -/
structure Certificate where
  w : List Rat
  first : Rounded
  squares : List Rounded

variable (method : Method) (C : Matrix Rat (Fin d) (Fin d)) (loss : Loss)

/-- What the kernel computes for one task and its context. -/
def Certificate.check (given : Certificate) (task : Task Rat d) (ctx : Context Rat d ι) : Bool :=
  decide (NormAtMost (fun i k => ctx.iteration method C i k - matrix given.first.rows i k) given.first.error)
    && given.first.contracts d given.squares
    && Index.all.all fun i => ctx.iterate method C (vector given.w) i == vector given.w i
      && task.projectedError loss (vector given.w) i == 0

/-- The same for a kind of context. `trajectory:N` has too many contexts, and fails. -/
def Certificate.checkUnder (given : Certificate) (task : Task Rat d) : Sampling → Bool
  | .model => given.check method C loss task task.model
  | .infinite => given.check method C loss task task.pairs
  | .path N state => if h : 0 < task.m then given.check method C loss task (task.given N state h) else false
  | .trajectory _ => false

/-- Each task has the weight 0, or passes the check with its own certificate. -/
inductive Certified (how : Sampling) : Mixture Rat d → Prop
  | nil : Certified how []
  | weightless {t rest} : t.1 = 0 → Certified how rest → Certified how (t :: rest)
  | cons {t rest} (given : Certificate) :
    given.checkUnder method C loss t.2 how = true → Certified how rest → Certified how (t :: rest)

variable {method C loss} {how : Sampling} {tasks : Mixture Rat d} {given : Certificate} {task : Task Rat d}

theorem Certificate.settles {ctx : Context Rat d ι} (checked : given.check method C loss task ctx = true) :
    task.Settles method C loss ctx := by
  simp only [check, Bool.and_eq_true, decide_eq_true_eq, List.all_eq_true, beq_iff_eq] at checked
  obtain ⟨⟨near, contracts⟩, solved⟩ := checked
  refine ⟨Rounded.normBelow Nat.one_pos ?_ contracts, vector given.w,
    fun i => (solved i (Index.mem_all i)).1, fun i => (solved i (Index.mem_all i)).2⟩
  simpa only [Matrix.pow, Matrix.mul_apply, Matrix.identity, sum_mul_ite] using near

theorem Certified.settles (certified : Certified method C loss how tasks) :
    ∀ t ∈ tasks, t.1 ≠ 0 → how.Always t.2 (t.2.Settles method C loss) := by
  induction certified with
  | nil => simp
  | weightless zero _ ih => exact List.forall_mem_cons.2 ⟨(absurd zero ·), ih⟩
  | cons given checked _ ih =>
    refine List.forall_mem_cons.2 ⟨fun _ => ?_, ih⟩
    cases how with
    | model | infinite => exact Certificate.settles checked
    | trajectory => cases checked
    | path N state =>
      exact fun h => Certificate.settles (given := given) (by simpa only [Certificate.checkUnder, dif_pos h] using checked)

/-- `limit_vanishes`, for a layer that is given by its entries. -/
theorem vanishes_of_certificates {w : Layer Rat d} (method : Method) (C : Matrix Rat (Fin d) (Fin d)) (c : Rat)
    (shape : c ≠ 0 ∧ ∀ i ∈ Index.all, ∀ j ∈ Index.all,
      w.P i j = ((method.layer C).rescale c).P i j ∧ w.Q i j = ((method.layer C).rescale c).Q i j)
    (certified : Certified method C loss how tasks) (ε : Rat) (pos : 0 < ε) :
    ∃ start, ∀ L, start ≤ L → neu (.looped w) L loss how tasks ≤ ε := by
  have entries (i j) := shape.2 i (Index.mem_all i) j (Index.mem_all j)
  have same : w = (method.layer C).rescale c := by
    cases w
    exact congr (congrArg Layer.mk (Matrix.ext fun i j => (entries i j).1)) (Matrix.ext fun i j => (entries i j).2)
  exact same ▸ limit_vanishes archimedean_rat shape.1 certified.settles pos

end Ictd
