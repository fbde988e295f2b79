//! Lake projects in which Lean checks a result. `docs/lean.md` says what each one shows.
//!
//! Writing one needs no Lean. What Lean's side does not cover is refused, and never exported with a gap.

mod formula;
mod forward;
mod limit;
mod neu;
mod project;
mod setting;
mod size;
mod statement;
mod syntax;
#[cfg(test)]
mod tests;

pub use forward::forward;
pub use limit::limit;
pub use neu::{Evaluated, neu};
pub use project::Project;
