import Ictd.Examples.Tasks
import Ictd.Theorems.States

/-! # Examples for relabelled states -/

namespace Ictd.Examples

/-- `θ^TD(C)` with `C = xI + x′·11ᵀ` has the shape. -/
theorem td_statesShape {d : Nat} (x x' : Rat) :
    (Layer.td ⟨fun i k : Fin d => (if i = k then x else 0) + x'⟩).StatesShape := by
  constructor <;> refine Matrix.statesShape_of_fixed fun a b => Matrix.ext fun i k => ?_ <;>
    rw [exchange_both] <;> cases i <;> cases k <;>
    grind [Layer.td, Relabelling.row, Relabelling.exchange]

example : both.permuted.length = 4 := by decide +kernel

example (L loss) : (updateLayer (.looped (.td ⟨fun i k => (if i = k then 4 / 5 else 0) + 2⟩)) L loss
    .model both.permuted 0).StatesShape :=
  states_invariant_set (θ := .looped _) (fun _ => td_statesShape ..) (exchangeable_of_permuted _) ..

/-- Without the permutations, `Δ` at `θ^TD` leaves the shape. -/
example : ¬(updateLayer θTD 1 .td .model [(1, chain)] 0).StatesShape := fun shape => by
  obtain ⟨x, constant⟩ := shape.P.lastRow .feature (by simp [Row.groups])
  exact absurd ((constant 0).trans (constant 1).symm) (by decide +kernel)

end Ictd.Examples
