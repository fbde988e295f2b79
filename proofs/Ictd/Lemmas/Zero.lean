import Ictd.Lemmas.Tangent
import Ictd.Lemmas.Update

/-! # The gradient vanishes at `θ = 0`, since each term of a layer has both `P` and `Q` in it -/

namespace Ictd
open Lean.Grind

variable {α ι : Type} [OrderedField α] [Index ι] {d : Nat} (H : Nat → Layer α d) (L : Nat)

theorem derivative_origin (ctx : Context α d ι) (φ) :
    derivative (fun _ => .zero) H L ctx φ = 0 := by
  have tangent : (dualForward (fun _ => .zero) H ctx φ L).eps .reward none = 0 := by
    induction L with
    | zero => exact dualForward_eps_zero ..
    | succ l ih => rw [dualForward_eps_succ]; simpa [Matrix.mul_apply, Layer.zero] using ih
  exact (congrArg (-·) tangent).trans AddCommGroup.neg_zero

theorem expect_update_origin (loss : Loss) (how : Sampling) (task : Task α d) :
    how.expect task (task.update (fun _ => .zero) H L loss) = 0 := by
  unfold Task.update
  simpa [derivative_origin] using how.expect_zero task

end Ictd
