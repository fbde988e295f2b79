//! The limits of `check`, `search` and `replay`.

use crate::meter::{Allowance, Work};

/// Features of a task that is checked. A case holds several copies of θ, with (2d + 1)² exact numbers in each
/// matrix.
pub const CHECKED_FEATURES: usize = 512;
/// Features whose permutations are listed one by one.
pub const PERMUTED_FEATURES: usize = 5;
/// States, features, actions or state-action pairs that a claim can ask to have drawn.
pub const DRAWN_SIZE: usize = 32;
/// Transitions of a trajectory that a claim can ask to have drawn.
pub const DRAWN_LENGTH: usize = 256;
/// Entries of one matrix that a claim draws itself.
pub const DRAWN_ENTRIES: usize = 4_100_000;
/// Layers to which the tightest cases of an inequality are followed.
pub const FOLLOWED_DEPTH: usize = 4_096;
/// Tasks times the cube of their states or features, on which θ^TD meets its rivals. The optimiser evaluates the
/// whole mixture thousands of times.
pub const CONTEST_SIZE: usize = 1_000;

/// The forward passes by the literal definition on one context of a case.
pub const LITERAL_PASSES: Allowance = Allowance {
    work: Work(1.2e10),
    what: "the literal forward pass",
    remedy: "use fewer states, features or layers",
};
