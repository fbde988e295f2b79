import Ictd.Lemmas.Sum

/-! # Matrix algebra -/

namespace Ictd.Matrix
open Lean.Grind

variable {α ι ρ ν τ : Type}

@[ext] theorem ext {A B : Matrix α ι ρ} (h : ∀ i j, A i j = B i j) : A = B := by
  cases A; cases B; congr; funext i j; exact h i j

@[simp] theorem transpose_apply (A : Matrix α ι ρ) (i j) : Aᵀ j i = A i j := rfl

@[simp] theorem smul_apply [Mul α] (c : α) (A : Matrix α ι ρ) (i j) : (c • A) i j = c * A i j := rfl

theorem transpose_smul [Mul α] (c : α) (A : Matrix α ι ρ) : (c • A)ᵀ = c • Aᵀ := rfl

variable [Index ι] [Index ρ] [Index ν] [Index τ]

private theorem lookup_table (f : ι → α) (i : ι) :
    (Index.all.map fun i => (i, f i)).lookup i = some (f i) := by
  have mem := Index.mem_all i
  generalize (Index.all : List ι) = list at mem
  induction list <;> grind

@[simp] theorem of_apply (f : ι → ρ → α) (i j) : of f i j = f i j := by
  simp [of, lookup_table]

@[simp] theorem add_apply [Add α] (A B : Matrix α ι ρ) (i j) : (A + B) i j = A i j + B i j :=
  of_apply ..

theorem mul_apply [Add α] [Mul α] [OfNat α 0] (A : Matrix α ι ρ) (B : Matrix α ρ ν) (i k) :
    (A * B) i k = ∑ j, A i j * B j k :=
  of_apply ..

variable [OrderedField α]

theorem mul_assoc (A : Matrix α ι ρ) (B : Matrix α ρ ν) (C : Matrix α ν τ) :
    A * B * C = A * (B * C) := by
  ext; simp only [mul_apply, sum_mul, mul_sum]
  exact sum_swap fun _ _ => Semiring.mul_assoc ..

theorem add_mul (A B : Matrix α ι ρ) (C : Matrix α ρ ν) : (A + B) * C = A * C + B * C := by
  ext; simp [mul_apply, Semiring.right_distrib, sum_add]

theorem identity_mul (A : Matrix α ι ρ) : (identity : Matrix α ι ι) * A = A := by
  ext; simp [mul_apply, identity]

theorem transpose_mul (A : Matrix α ι ρ) (B : Matrix α ρ ν) : (A * B)ᵀ = Bᵀ * Aᵀ := by
  ext; simp [mul_apply, CommSemiring.mul_comm]

theorem smul_mul (c : α) (A : Matrix α ι ρ) (B : Matrix α ρ ν) : (c • A) * B = c • (A * B) := by
  ext; simp [mul_apply, mul_sum, Semiring.mul_assoc]

theorem mul_smul (c : α) (A : Matrix α ι ρ) (B : Matrix α ρ ν) : A * (c • B) = c • (A * B) := by
  ext; simp [mul_apply, mul_sum, CommSemiring.mul_left_comm]

theorem smul_add (c : α) (A B : Matrix α ι ρ) : c • A + c • B = c • (A + B) := by
  ext; simp [Semiring.left_distrib]

/-- The mask weighs the context's columns and drops the query. -/
theorem mask_apply {d : Nat} (ctx : Context α d ι) (A : Matrix α ρ (Option ι))
    (B : Matrix α (Option ι) ν) (i k) :
    (A * ctx.mask * B) i k = ∑ j, ctx.weight j * A i (some j) * B (some j) k := by
  have masked (j) : (A * ctx.mask) i j = A i j * j.elim 0 ctx.weight := by
    rw [mul_apply, sum_single j] <;> simp +contextual [Context.mask]
  rw [mul_apply, sum_option]
  simp [masked, CommSemiring.mul_comm]

end Ictd.Matrix
