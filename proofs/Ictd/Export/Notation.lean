import Ictd.Spec.Update

/-! # What an exported statement uses beyond the specification -/

namespace Ictd
open Lean.Grind

variable {α : Type} [OrderedField α] {d m n : Nat}

/-- The vector with these entries. -/
def vector (entries : List α) (i : Fin n) : α := entries.getD i.val 0

/-- The matrix with these rows. -/
def matrix (rows : List (List α)) (i : Fin m) (j : Fin n) : α := vector (rows.getD i.val []) j

/-- The number of a row of the prompt `(φ; γφ′; r)`, counted from 0. -/
def Row.position : Row d → Nat
  | .feature i => i.val
  | .next i => d + i.val
  | .reward => 2 * d

/-- The layer whose `P` and `Q` have these rows. -/
def Layer.ofRows (P Q : List (List α)) : Layer α d where
  P := ⟨fun i j => (P.getD i.position []).getD j.position 0⟩
  Q := ⟨fun i j => (Q.getD i.position []).getD j.position 0⟩

/-- `J(θ)` over the `sparse` entries alone. -/
def sparseNeu (θ : Params α d) (L : Nat) (loss : Loss) (how : Sampling) (tasks : Mixture α d) : α :=
  norm (updateWith .none Layer.sparseUnits θ L loss how tasks)

/-- The pattern of the mask of TD(λ), with `decay` for `λ`. -/
def decayed (decay : α) (i j : Fin n) : α := if j.val ≤ i.val then decay ^ (i.val - j.val) else 0

/-- The share of column `i` in the mean of the columns up to and including `j`. -/
def runningMean (j i : Fin n) : α := if i.val ≤ j.val then ((j.val : α) + 1)⁻¹ else 0

end Ictd
