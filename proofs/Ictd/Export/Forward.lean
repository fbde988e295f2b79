import Ictd.Export.Notation
import Ictd.Export.Sums

/-! # From a theorem about the forward pass to identities between entries -/

namespace Ictd
open Lean.Grind

variable {α ι ρ σ : Type} [OrderedField α] [Index ι] [Index ρ]

/-- The induction over the layers. -/
theorem transformer_runs {layers : Nat → List (Head α ρ ι)} {prompt : Matrix α ρ (Option ι)}
    (held : σ → Matrix α ρ (Option ι)) (run : Nat → σ) (start : prompt = held (run 0))
    (step : ∀ l, attend (layers l) (held (run l)) = held (run (l + 1))) :
    ∀ L, transformer layers prompt L = held (run L)
  | 0 => start
  | L + 1 => by rw [transformer, transformer_runs held run start step L, step]

omit [OrderedField α] [Index ι] in
/-- Two prompts are equal if each row agrees in the context and in the query. -/
theorem prompt_ext {A B : Matrix α ρ (Option ι)}
    (h : ∀ i ∈ (Index.all : List ρ), (∀ j, A i (some j) = B i (some j)) ∧ A i none = B i none) : A = B :=
  Matrix.ext fun i t => by cases t <;> simp only [h i (Index.mem_all i)]

omit [OrderedField α] in
theorem promptOf_context (column : ι → ρ → α) (query i j) : promptOf column query i (some j) = column j i := by
  simp [promptOf]

omit [OrderedField α] in
theorem promptOf_query (column : ι → ρ → α) (query i) : promptOf column query i none = query i := by
  simp [promptOf]

theorem plain_weighted {N : Nat} (weight : Fin N → α) :
    Mask.plain weight = .weighted (fun i j => if i = j then 1 else 0) weight := by
  ext i j; cases i <;> cases j <;> simp [Mask.plain, Mask.weighted]; split <;> simp_all

theorem trace_weighted {N : Nat} (decay : α) (weight : Fin N → α) :
    Mask.trace decay weight = .weighted (decayed decay) weight := rfl

theorem centred_weighted {N : Nat} (weight : Fin N → α) :
    Mask.centred weight = .weighted (fun i j => (if i = j then 1 else 0) - runningMean j i) weight := rfl

/-- What a head adds, with sums over the context's columns alone. -/
theorem output_weighted (P Q : Matrix α ρ ρ) (pattern : ι → ι → α) (weight) (f : Activation α ι) (Z i t) :
    Head.output ⟨P, Q, .weighted pattern weight, f⟩ Z i t
      = ∑ j, (∑ k, (∑ a, P i a * Z a (some k)) * (pattern k j * weight j))
        * f (.weighted pattern weight) (Zᵀ * Q * Z) (some j) t := by
  simp [Head.output, Matrix.mul_apply, sum_option, Mask.weighted]

theorem softmax_weighted (exp : α → α) (pattern : ι → ι → α) (weight S j t) :
    Activation.softmax exp (.weighted pattern weight) S j t
      = exp (S j t) / ∑ k, pattern k k * weight k * exp (S (some k) t) := by
  simp [Activation.softmax, sum_option, Mask.weighted]

theorem fin_value (n k : Nat) [NeZero n] : (no_index (OfNat.ofNat k : Fin n)).val = k % n := rfl

theorem fin_distinct (n : Nat) : (Index.all : List (Fin n)).Pairwise fun i j => ¬i = j := Index.nodup_all

/-- Proves that a list of the rows of a layout, block by block, has no row twice. -/
macro "distinct_rows" : tactic => `(tactic|
  simp [List.Nodup, List.pairwise_append, List.pairwise_map, or_imp, _root_.forall_and, fin_distinct])

open Lean.Parser.Tactic in
/-- Splits an equation between prompts into one for each block, in the context and in the query, and
proves each with `sums`. The first arguments list the members of index types, and the others unfold the
statement's own definitions. -/
macro "by_entries" "[" lists:simpLemma,* "]" "[" unfold:simpLemma,* "]" : tactic => `(tactic| (
  apply prompt_ext
  simp only [$lists,*, List.forall_mem_append, List.forall_mem_map, List.forall_mem_cons, List.not_mem_nil,
    false_implies, implies_true, and_true, Index.mem_all, forall_const]
  simp only [$lists,*, $unfold,*, implies_true, and_true, true_and,
    attend, List.foldl, Matrix.add_apply, plain_weighted, trace_weighted, centred_weighted,
    ↓output_weighted, ↓softmax_weighted, Activation.linear, Activation.entrywise, Activation.rowSoftmax,
    Matrix.of_apply, Matrix.mul_apply, Matrix.transpose_apply, promptOf_context, promptOf_query,
    sum_option, sum_append, sum_map, sum_cons, sum_nil, sum_zero, Semiring.zero_mul, Semiring.mul_zero,
    Semiring.add_zero, AddCommMonoid.zero_add, Fin.reduceEq, ↓reduceIte,
    vector, fin_value, Nat.reduceMod, List.getD_cons_zero, List.getD_cons_succ]
  repeat' first | apply And.intro | intro _
  all_goals sums))

end Ictd
