//! The limits of `equilibrium`.

use crate::meter::{Allowance, Work};

/// Tasks in the mixture of an equilibrium.
pub const EQUILIBRIUM_TASKS: usize = 100_000;
/// Layers of an equilibrium.
pub const EQUILIBRIUM_DEPTH: usize = 200;
/// Starts of the training flow, over all the depths.
pub const EQUILIBRIUM_STARTS: usize = 100_000;
/// Features of an equilibrium with all the sparse entries free, which has up to d!·2^d relabellings to average.
pub const EQUILIBRIUM_SPARSE_FEATURES: usize = 5;
/// One Jacobian of Δ in enclosures. A proof takes one, and following the flow in floats costs about as much.
pub const EQUILIBRIUM_JACOBIAN: Allowance =
    Allowance { work: Work(6e10), what: "one Jacobian of Δ", remedy: "use fewer tasks, features or layers" };
/// The Gram matrices of all the contexts of one task, in enclosures.
pub const EQUILIBRIUM_CONTEXTS: Allowance = Allowance {
    work: Work(6e10),
    what: "the contexts of one task",
    remedy: "use fewer features or states, or ⟦context=model⟧",
};
/// Steps of the training flow from one start, after which it counts as not settled.
pub const FLOW_STEPS: usize = 4_000;
/// Size of a coordinate past which the training flow counts as diverged.
pub const FLOW_REACH: f64 = 1e4;
