import Ictd.Examples
import Ictd.Spec
import Ictd.Theorems
