//! The limits of training, of `inspect` and of the plots in floats.

use crate::meter::{Allowance, Work};

/// Seeds of one command.
pub const SEEDS: usize = 10_000;
/// Features in training, and in a comparison with batch TD.
pub const TRAINED_FEATURES: usize = 100;
/// Entries of P and Q in all the seeds of a run. The optimizer and the files hold many copies of each.
pub const TRAINED_NUMBERS: usize = 5_000_000;
/// Samples in one training step, and rewards in one sampled return.
pub const STEP_SAMPLES: usize = 1_000_000;
/// Checkpoints of all seeds together.
pub const CHECKPOINTS: usize = 500_000;
/// Points of a line or a plane through θ^TD.
pub const LANDSCAPE_POINTS: usize = 201 * 201;

/// The work of one run, comparison or plot in floats. Each caller gives the remedy that suits it.
pub const fn float_work(remedy: &'static str) -> Allowance {
    Allowance { work: Work(1e15), what: "this request", remedy }
}
