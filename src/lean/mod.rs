//! Lake projects in which Lean checks a result.
