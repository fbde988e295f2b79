import Ictd.Spec.Symmetry

/-!
# Relabelled states, and the shape of weights that training keeps on them

With one-hot features, to relabel the states of a task is to permute its features, with no change of
sign. The definitions here allow any features.
-/

namespace Ictd

variable {α : Type} [OrderedField α] {d : Nat}

/-- The two groups of `d` rows in a prompt: those of `φ`, and those of `γφ′`. -/
def Row.groups (d : Nat) : List (Fin d → Row d) := [.feature, .next]

/-- Each `d × d` block is `xI + x′·11ᵀ`. The last row and the last column are constant along each
group of rows, and the corner is any number. -/
structure Matrix.StatesShape (A : Matrix α (Row d) (Row d)) : Prop where
  blocks : ∀ rows ∈ Row.groups d, ∀ columns ∈ Row.groups d,
    ∃ x x', ∀ i k, A (rows i) (columns k) = (if i = k then x else 0) + x'
  lastRow : ∀ columns ∈ Row.groups d, ∃ x, ∀ k, A .reward (columns k) = x
  lastColumn : ∀ rows ∈ Row.groups d, ∃ x, ∀ i, A (rows i) .reward = x

/-- Both `P` and `Q` are of that shape. -/
structure Layer.StatesShape (w : Layer α d) : Prop where
  P : w.P.StatesShape
  Q : w.Q.StatesShape

/-- The mixture is closed under permutations of the features: exchanging two of them only changes the
order of its tasks. -/
def Mixture.Exchangeable (tasks : Mixture α d) : Prop :=
  ∀ a b, (tasks.relabel (.exchange a b)).Perm tasks

/-- The `d!` permutations of the features. -/
def permutations (d : Nat) : List (Fin d → Fin d) :=
  (tuples Index.all d).filter fun π => ∀ i k, π i = π k → i = k

/-- The mixture of all the permutations of each task's features. -/
def Mixture.permuted (tasks : Mixture α d) : Mixture α d :=
  (permutations d).flatMap fun π => tasks.relabel fun i => (π i, false)

end Ictd
