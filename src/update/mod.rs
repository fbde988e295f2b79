//! Expected updates and their norm, by the fast path and by the literal definition.

mod arithmetics;
mod attention;
mod bundle;
mod carrier;
mod certified;
mod chain;
mod columns;
mod engine;
mod entries;
mod estimate;
mod evaluation;
mod first_map;
mod gram;
mod interval;
mod last_layer;
mod last_row;
mod literal;
mod loss;
mod masks;
mod mixture;
mod network;
mod neu;
mod own;
mod pass;
mod question;
mod sampling;
mod stage;
mod summation;
mod sums;
#[cfg(test)]
mod tests;

use bundle::Bundle;
pub(crate) use certified::{Arithmetic, SHORT_BITS, escalate, rounds};
pub(crate) use entries::{Entries, Entry};
pub(crate) use estimate::Sampled;
pub use evaluation::Evaluation;
pub(crate) use interval::Interval;
pub use loss::{Lambda, Loss};
pub(crate) use loss::{Lookahead, Target};
#[doc(hidden)]
pub use mixture::WeightedContext;
pub(crate) use network::Network;
pub use neu::Neu;
#[doc(hidden)]
pub use own::{Call, OwnModel};
pub(crate) use pass::Pass;
pub(crate) use question::Question;
pub(crate) use sampling::Sampling;
