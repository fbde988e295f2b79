//! Expected updates and their norm, by the fast path and by the literal definition.

mod bundle;
mod carrier;
mod certified;
mod columns;
mod first_map;
mod gram;
mod last_layer;
mod literal;
mod mixture;
mod network;
mod neu;
mod report;
mod stage;
#[cfg(test)]
mod tests;
mod unformed;

pub(crate) use bundle::{Bundle, Job, alike};
pub(crate) use certified::{Arithmetic, rounds};
pub(crate) use literal::{Literal, literal_contexts};
pub(crate) use network::Network;
pub use neu::{Loss, Neu};
pub use report::Evaluation;
