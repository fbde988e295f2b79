//! Where the expected training flow ends at a fixed depth: found in floats, and proved with enclosures.
//!
//! `docs/certificates.md` says what a proof does and does not guarantee.
//!
//! Throughout, θ is looped and has the `sparse` shape, and it is scaled so that P's corner is 1. Its
//! *entries* are the other 2d numbers of P's last row, followed by Q's 2d×2d block row by row. A *point* is
//! θ in the coordinates of a [`Space`], and F is Δ's inner product with the direction of each coordinate.

mod basis;
mod field;
mod follow;
mod moments;
mod newton;
mod proof;
mod space;
mod stability;
mod survey;
mod symmetry;
#[cfg(test)]
mod tests;
mod training;

pub(crate) use field::Region;
pub(crate) use follow::{End, Path};
pub(crate) use proof::Proof;
pub use space::Free;
pub(crate) use space::Space;
pub use stability::Verdict;
pub use survey::Arrival;
pub(crate) use survey::{Ends, NAMING_DISTANCE, Rest, Survey, Unproved, floats};
pub use symmetry::Symmetry;
pub(crate) use training::{Setting, Training};
