import Ictd.Lemmas.Rate
import Ictd.Spec.Horizon

/-! # Each horizon's error is a bounded map of the TD error -/

namespace Ictd
open Lean.Grind

variable {α : Type} [OrderedField α] {d : Nat} {horizon : Horizon α} {X c : α}

namespace Task
variable {task : Task α d} {V : Fin task.m → α}

/-- The task whose values are the error of `lambda:X`: it pays `δ`, and discounts by `Xγ`. -/
abbrev ofErrors (task : Task α d) (X : α) (V : Fin task.m → α) : Task α d :=
  { task with γ := X * task.γ, r := (task.error V · .td) }

theorem errorOver_one_step (s) : task.errorOver V s (.steps 1) = task.error V s .td := by
  simp [errorOver, List.range_succ]

namespace Discounted
variable (ok : task.Discounted)
include ok

theorem ofErrors (valid : (Horizon.lambda X).Valid) (V) : (task.ofErrors X V).Discounted :=
  { ok with
    γ_nonneg := mul_nonneg valid.1 ok.γ_nonneg
    γ_lt_one := Std.lt_of_le_of_lt
      (by simpa using mul_le_mul_of_nonneg_right valid.2 ok.γ_nonneg) ok.γ_lt_one }

theorem errorOver_zero (s) : task.errorOver V s (.lambda 0) = task.error V s .td :=
  ((ok.ofErrors ⟨Std.le_refl _, OrderedRing.zero_le_one⟩ V).bellman s).trans (by simp [step])

theorem errorOver_one (s) : task.errorOver V s (.lambda 1) = task.error V s .mc := by
  refine (congrFun (eq_value (task := task.ofErrors 1 V)
    (ok.ofErrors ⟨OrderedRing.zero_le_one, Std.le_refl _⟩ V)
    (f := fun s => task.value s - V s) fun s => ?_) s).symm
  have bellman := ok.bellman s
  have linear := step_sub (task := task) (f := task.value) (g := V) s
  simp only [step, error, Semiring.one_mul] at bellman linear ⊢
  grobner

theorem abs_errorOver_le (valid : horizon.Valid) (small : ∀ s, abs (task.error V s .td) ≤ c) (s) :
    abs (task.errorOver V s horizon) ≤ task.gain horizon * c := by
  cases horizon with
  | steps N =>
    rw [errorOver, gain, sum_mul]
    exact abs_sum_le fun k _ => CommSemiring.mul_comm c _ ▸ ok.abs_steps_le small k s
  | lambda X =>
    have paid := ok.ofErrors valid V
    exact paid.abs_le_of_residual (f := (task.ofErrors X V).value)
      (fun s => le_trans (Std.le_of_eq (congrArg abs (paid.proper.steps_value 0 s))) (small s)) s

theorem gain_le (valid : horizon.Valid) : task.gain horizon ≤ task.κ := by
  cases horizon with
  | steps N =>
    have tail (N : Nat) : ∑ k ∈ List.range N, task.γ ^ k + task.γ ^ N * task.κ = task.κ := by
      induction N with
      | zero => simp
      | succ N ih =>
        have := ok.κ_eq
        simp only [List.range_succ, sum_append, sum_cons, sum_nil, Semiring.pow_succ]
        generalize task.γ ^ N = power at *
        grobner
    have split := tail N
    have rest := mul_nonneg (pow_nonneg ok.γ_nonneg N) ok.κ_nonneg
    rw [gain]
    generalize task.γ ^ N * task.κ = remainder at split rest
    clear tail; grind
  | lambda X =>
    have paid := ok.ofErrors valid fun _ => 0
    have own : task.gain (.lambda X) = 1 + X * task.γ * task.gain (.lambda X) := paid.κ_eq
    have positive : 0 ≤ task.gain (.lambda X) := paid.κ_nonneg
    have whole := ok.κ_eq
    have gap := mul_nonneg (mul_nonneg (mul_nonneg (OrderedAdd.sub_nonneg_iff.2 valid.2) ok.γ_nonneg)
      positive) ok.κ_nonneg
    refine OrderedAdd.sub_nonneg_iff.1 (le_trans gap (Std.le_of_eq ?_))
    clear gap positive paid; grobner

end Discounted

theorem abs_updateOver_le (ok : task.Discounted) (orth : task.Orthogonal) (valid : horizon.Valid)
    {H : Nat → Layer α d} (small : ∀ l, (H l).P.Small ∧ (H l).Q.Small) (L : Nat) :
    abs (task.updateOver θTD.layer H L horizon task.model)
      ≤ task.gain horizon * (task.R * task.γ ^ L) * (38 * task.m * task.B ^ 3 * task.κ ^ 3) := by
  simp only [updateOver, Semiring.mul_assoc (task.μ _)]
  exact abs_average_le ok.μ_nonneg ok.μ_sum fun s =>
    abs_mul_le (ok.abs_errorOver_le valid (abs_error_le ok orth L · .td) s)
      (abs_derivative_le ok orth small L s)

end Task

variable {tasks : Mixture α d}

/-- A horizon whose error is that of `loss` has the same `J`. -/
theorem neuOver_eq_neu {loss : Loss}
    (same : ∀ t ∈ tasks, ∀ V s, t.2.errorOver V s horizon = t.2.error V s loss) (θ L how) :
    neuOver θ L horizon how tasks = neu θ L loss how tasks := by
  refine congrArg norm (List.map_congr_left fun H _ => Mixture.mean_congr fun t ht => ?_)
  cases how <;> simp only [Sampling.expect, Task.updateOver, Task.update, same t ht]

theorem neuOver_le (standard : tasks.Standard) (valid : horizon.Valid) (L : Nat) {g : Task α d → α}
    (above : ∀ t ∈ tasks, t.2.gain horizon ≤ g t.2) :
    neuOver θTD L horizon .model tasks ≤ tasks.mean fun task => g task * task.K * task.γ ^ L := by
  rw [neuOver, norm, sum_map, show θTD.directions L = (Layer.units (α := α) (d := d)).map fun e _ => e
    from List.flatMap_singleton .., sum_map]
  refine le_trans (sum_le_sum fun e unit => Mixture.abs_mean_le standard.weight_pos
    (g := fun task : Task α d =>
      g task * (task.R * task.γ ^ L) * (38 * task.m * task.B ^ 3 * task.κ ^ 3)) fun t ht => ?_)
    (Std.le_of_eq ?_)
  · have ok := standard.discounted t ht
    refine le_trans (Task.abs_updateOver_le ok (standard.orthogonal t ht) valid
      (fun _ => Layer.units_small e unit) L) (mul_le_mul_of_nonneg_right
        (mul_le_mul_of_nonneg_right (above t ht) (mul_nonneg Task.R_nonneg (pow_nonneg ok.γ_nonneg L)))
        (mul_nonneg (mul_nonneg (mul_nonneg (by grind) OrderedRing.natCast_nonneg)
          (pow_nonneg Task.B_nonneg 3)) (pow_nonneg ok.κ_nonneg 3)))
  · rw [Layer.sum_units, Mixture.mul_mean]
    refine Mixture.mean_congr fun t ht => ?_
    simp only [Task.K, (standard.orthogonal t ht).square]
    generalize t.2.γ ^ L = power, (d : α) = n
    clear above; grobner

end Ictd
