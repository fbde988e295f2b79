import Ictd.Examples
import Ictd.Export
import Ictd.Spec
import Ictd.Theorems
