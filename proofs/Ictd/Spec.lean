import Ictd.Spec.Algebra
import Ictd.Spec.Columns
import Ictd.Spec.Control
import Ictd.Spec.Gram
import Ictd.Spec.Heads
import Ictd.Spec.Horizon
import Ictd.Spec.LastRow
import Ictd.Spec.Learners
import Ictd.Spec.Limit
import Ictd.Spec.Linear
import Ictd.Spec.Softmax
import Ictd.Spec.Standard
import Ictd.Spec.States
import Ictd.Spec.Symmetry
import Ictd.Spec.Task
import Ictd.Spec.Transformer
import Ictd.Spec.Update

/-!
# The specification

The files of `Spec/` hold every definition that a statement in `Theorems/` depends on. They are
executable: `Cases/` runs them over the rationals to make the cases that the Rust is tested against.
-/
