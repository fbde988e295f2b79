//! Every stated limit. `docs/limits.md` gives the way round each.

use crate::error::{Error, Result};

/// States of one task.
pub const STATES: usize = 1_000;
/// Features of one state.
pub const FEATURES: usize = 1_000;
/// Blocks of rows in a layout.
pub const BLOCKS: usize = 64;
/// Heads of one layer.
pub const HEADS: usize = 64;
/// Layers of the Transformer.
pub const DEPTH: usize = 100_000;
/// Tasks in a family.
pub const FAMILY_SIZE: usize = 1_000_000_000;
/// Tasks in a grid that is reduced to one task a relabelling class.
pub const CLASSIFIED_GRID: usize = 20_000_000;
/// Numbers that the tasks of one file, or the layers of one θ, hold once they are expanded.
pub const HELD_NUMBERS: usize = 20_000_000;
/// Transitions in a `trajectory:N` or `path` context.
pub const CONTEXT_LENGTH: usize = 10_000;
/// Rewards in the target of `n-step:N`.
pub const LOSS_STEPS: usize = 10_000;
/// Transitions that are sampled for one task: the samples times N.
pub const SAMPLED_TRANSITIONS: usize = 200_000_000;
/// Count tables of one task under `trajectory:N`.
pub const COUNT_TABLES: usize = 200_000;
/// Bytes of a file, before and after decompression.
pub const FILE_BYTES: usize = 256 << 20;
/// Characters of one written number.
pub const NUMBER_DIGITS: usize = 2_000;
/// Size of the decimal exponent of one written number.
pub const NUMBER_EXPONENT: usize = 2_000;
/// Bits of one exact number in the forward pass.
pub const EXACT_BITS: usize = 250_000;
/// Bits of working precision in certified arithmetic.
pub const PRECISION_BITS: usize = 16_384;
/// Size of the binary exponent of a certified number.
pub const CERTIFIED_EXPONENT: isize = 1 << 20;
/// Certified digits that can be asked for.
pub const CERTIFIED_DIGITS: usize = 1_000;
/// Bytes that one evaluation keeps for its reverse pass and its results.
pub const WORKING_BYTES: usize = 2 << 30;

/// Refuses a count that is past its limit, naming both and the way round.
#[inline]
pub fn at_most(count: usize, limit: usize, what: &str, remedy: &str) -> Result<()> {
    if count > limit { Err(past(count, limit, what, remedy)) } else { Ok(()) }
}

#[cold]
fn past(count: usize, limit: usize, what: &str, remedy: &str) -> Error {
    let count = if count == usize::MAX { "over 10^19".into() } else { count.to_string() }; // It saturated.
    Error::limit(format!("{count} {what} is past the limit of {limit}; {remedy}"))
}

/// Refuses an evaluation that would hold more than [`WORKING_BYTES`].
pub fn fits_memory(bytes: usize) -> Result<()> {
    let remedy = "use fewer layers, features or states, or a shorter context";
    at_most(bytes >> 20, WORKING_BYTES >> 20, "MiB of working memory", remedy)
}
mod inputs;
#[allow(unused_imports)]
pub use inputs::*;
mod engine;
#[allow(unused_imports)]
pub use engine::*;
mod claims;
#[allow(unused_imports)]
pub use claims::*;
mod limit;
#[allow(unused_imports)]
pub use limit::*;
mod equilibrium;
#[allow(unused_imports)]
pub use equilibrium::*;
mod training;
#[allow(unused_imports)]
pub use training::*;
mod prover;
#[allow(unused_imports)]
pub use prover::*;
mod lean;
#[allow(unused_imports)]
pub use lean::*;
