//! Reward processes, MDPs, the contexts made from them, and families of them.

mod actions;
mod batch;
mod classes;
mod context;
mod counts;
mod family;
mod features;
mod grid;
mod mdp;
mod outcome;
mod probabilities;
mod process;
mod random;
mod solve;
mod source;
mod steps;
#[cfg(test)]
mod tests;
mod trajectories;
mod walk;

pub use batch::Batch;
pub(crate) use batch::Columns;
pub use context::Context;
pub use family::Family;
pub(crate) use features::{FeatureKind, cayley, signed_permutations};
pub(crate) use grid::Grid;
pub(crate) use mdp::DecisionProcess;
pub(crate) use outcome::Outcome;
pub(crate) use probabilities::{Leniency, Repairs};
pub use process::Task;
pub(crate) use random::{Random, seeded};
pub(crate) use solve::Solved;
pub use source::Tasks;
pub use steps::Step;
pub(crate) use steps::Transition;
pub(crate) use trajectories::Trajectories;
pub(crate) use walk::StepSampler;
