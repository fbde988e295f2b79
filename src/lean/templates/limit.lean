import Ictd.Export.Limit

/-!
# J tends to 0 with depth

`neu θ L loss context tasks` is J: the 1-norm of the expected training update of a linear Transformer with
`L` layers. `Ictd/Spec/Update.lean` defines it. A task has `m` states, the discount `γ`, the transitions `T`,
the rewards `r`, the features `φ` and the distribution `μ` of its queries.
-/

namespace Statement
open Ictd
set_option maxRecDepth 100000
set_option maxHeartbeats 0

{mixture}
/-- The matrices that every layer shares. Their rows and columns are in the order `(φ; γφ′; r)`. -/
{parameters}
/-- Under the {title} loss and the context `{context}`, J tends to 0: for each `ε > 0`, from some depth on,
J is at most `ε`. -/
theorem vanishes (ε : Rat) (positive : 0 < ε) :
    ∃ start, ∀ L, start ≤ L → neu θ L {loss} {sampling} tasks ≤ ε := by
  -- The rest is proof.
  refine vanishes_of_certificates {method} ⟨matrix {preconditioner}⟩ ({scale}) (by decide +kernel) ?_ ε positive
{certificates}  exact .nil

{axioms}
end Statement
