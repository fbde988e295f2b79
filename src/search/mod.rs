//! Trying a claim on many cases: by enumeration (`check`) or at random with shrinking (`search`).

mod build;
mod check;
mod corpus;
mod curve;
mod draft;
mod hunt;
mod latex;
mod rivals;
mod shrink;
mod sweep;
#[cfg(test)]
mod tests;
mod witness;

pub use check::Check;
pub(crate) use curve::depth_curve;
pub use hunt::Search;
pub(crate) use rivals::{Contest, Entrant, contest};
pub use sweep::{Report, Verdict};
pub(crate) use witness::Replay;
pub use witness::Witness;
