//! Trying a claim on many cases: by enumeration ([`Check`]) or at random with shrinking ([`Search`]).
//!
//! A case takes one path. `corpus` or `draft` gives the raw material, `build` makes the case of it,
//! `sweep` decides it, and `report` adds it up. Then `follow` takes the tightest cases deeper, and `shrink` makes
//! a witness small.

mod build;
mod check;
mod corpus;
mod draft;
mod evidence;
mod follow;
mod random;
mod report;
mod rivals;
mod shrink;
mod stored;
mod sweep;
#[cfg(test)]
mod tests;
mod trial;
mod witness;

pub use check::Check;
pub use evidence::{DepthPoint, Evidence};
pub use random::Search;
pub use report::{Followed, Report, Verdict};
pub(crate) use rivals::{Contest, Entrant, contest};
pub(crate) use stored::Stamp;
pub use witness::Witness;
pub(crate) use witness::{Origin, Replay, target};
