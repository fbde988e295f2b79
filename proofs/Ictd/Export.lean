import Ictd.Export.Evaluate
import Ictd.Export.Forward
import Ictd.Export.Limit

/-! # What the projects that ictd exports import. `docs/lean.md` describes them. -/
