import Ictd.Export.Evaluate

/-!
# Values of J, evaluated from the specification

J is the 1-norm of the expected training update of a Transformer, and the MSVE is its mean squared value
error. `Ictd/Spec/Update.lean` defines both. A task has `m` states, the discount `γ`, the transitions `T`, the
rewards `r`, the features `φ` and the distribution `μ` of its queries. The rows and columns of `P` and `Q` are
in the order `(φ; γφ′; r)`.

Each `#guard` runs the definitions in exact fractions, and fails the build unless it gets the value that it
gives. The values are evaluated, not proved: they rest on Lean's compiler, not on its kernel alone. For
speed the compiler runs some definitions in another form, which `Ictd/Export/Evaluate.lean` proves equal.
-/

namespace Statement
open Ictd
set_option maxRecDepth 100000
set_option maxHeartbeats 0

{mixture}
{values}end Statement
