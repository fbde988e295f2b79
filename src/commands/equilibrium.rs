//! `ictd equilibrium`: where the expected training flow ends at a fixed depth, with a proof.
//!
//! ```
//! use ictd::commands::equilibrium::{Request, Verdict};
//!
//! let outcome = Request::new("boyan:states=3,count=8", [3]).run(&Default::default())?;
//! assert_eq!(outcome.equilibria[0].verdict, Verdict::Stable);
//! # Ok::<(), ictd::Error>(())
//! ```

mod certificate;
mod found;
mod more_layers;
mod outcome;
mod request;
mod views;

pub use certificate::{FORMAT, Replayed, replay};
pub use found::{Eigenvalue, Equilibrium, Starts};
pub use more_layers::{Effect, MoreLayers};
pub use outcome::Outcome;
pub use request::Request;

pub use crate::equilibrium::{Arrival, Free, Symmetry, Verdict};
