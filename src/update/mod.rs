//! Expected updates and their norm, by the fast path and by the literal definition.

mod carrier;
mod certified;
mod columns;
mod gram;
mod literal;
mod mixture;
mod network;
mod neu;
mod report;
#[cfg(test)]
mod tests;
mod unformed;

pub(crate) use certified::{Arithmetic, rounds};
pub(crate) use literal::{Literal, literal_contexts};
pub(crate) use network::Network;
pub use neu::{Loss, Neu};
pub use report::Evaluation;
