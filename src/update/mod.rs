//! Expected updates and their norm, by the fast path and by the literal definition.

mod arithmetics;
mod attention;
mod bundle;
mod carrier;
mod certified;
mod chain;
mod columns;
mod engine;
mod evaluation;
mod first_map;
mod gram;
mod interval;
mod last_layer;
mod last_row;
mod literal;
mod loss;
mod mixture;
mod network;
mod neu;
mod pass;
mod prepared;
mod question;
mod sampling;
mod stage;
mod sums;
#[cfg(test)]
mod tests;

pub(crate) use bundle::{Bundle, Job, alike};
pub(crate) use certified::{Answer, Arithmetic, ends, escalate, rounds};
pub use evaluation::Evaluation;
pub(crate) use interval::Interval;
pub(crate) use loss::Target;
pub use loss::{Lambda, Loss};
pub(crate) use network::Network;
pub use neu::Neu;
pub(crate) use pass::Pass;
pub(crate) use prepared::Prepared;
pub(crate) use question::Question;
pub(crate) use sampling::Sampling;
