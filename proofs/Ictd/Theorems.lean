import Ictd.Theorems.Definitions
import Ictd.Theorems.FalseReadings
import Ictd.Theorems.FixedPoint
import Ictd.Theorems.Forward
import Ictd.Theorems.Gram
import Ictd.Theorems.Heads
import Ictd.Theorems.Horizon
import Ictd.Theorems.Limit
import Ictd.Theorems.Passes
import Ictd.Theorems.Standard
import Ictd.Theorems.States
import Ictd.Theorems.Training

/-!
# The theorems

The statements in `Theorems/` use only the definitions in `Spec/`. They hold in any ordered field `α`,
for any number of states, any feature dimension `d` and any depth `L`. Every entry of `P` and `Q` is
free. `Examples/` applies each theorem to a concrete task.
-/
