import Ictd.Examples.Forward
import Ictd.Examples.Horizon
import Ictd.Examples.Limit
import Ictd.Examples.Passes
import Ictd.Examples.Standard
import Ictd.Examples.States
import Ictd.Examples.Training

/-!
# No theorem is vacuous

Each theorem is applied to a concrete task over the rationals, and the kernel checks that the task
meets the hypotheses. The false readings are concrete already.
-/
