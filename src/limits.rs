//! Every stated limit. `docs/limits.md` gives the way round each.

use crate::error::{Error, Result};
use crate::meter::{Allowance, Work};

// Input, and every evaluation.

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
/// States of a family with orthogonal features in exact or certified arithmetic. The features are an exact
/// inverse, whose time grows as the fifth power of the states.
pub const ORTHOGONAL_STATES: usize = 80;
/// The values or the stationary distribution of one task, in fractions.
pub const EXACT_SOLUTION: Allowance = Allowance {
    work: Work(3e11),
    what: "solving the task in fractions",
    remedy: "solve it with ⟦arith=certified⟧",
};

// `check`, `search` and `replay`.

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

// `limit`.

/// Tasks in a mixture whose limit of depth is decided.
pub const LIMIT_TASKS: usize = 100_000;
/// Features of a task whose limit of depth is decided. The exact matrices of this many take about 400 MB.
pub const LIMIT_FEATURES: usize = 700;
/// Bits of the limit's MSVE, or of an entry of the limit's update, summed over a mixture.
pub const LIMIT_SUM_BITS: usize = 1_000_000;

/// The exact work on one task.
pub const LIMIT_WORK: Allowance = Allowance {
    work: Work(1.5e10),
    what: "deciding the limit exactly",
    remedy: "use fewer states or features, or numbers with fewer digits, or follow J along a range of depths with `neu`",
};

/// A step that a result can do without. Past this, the step is left out, and nothing is refused.
pub const LIMIT_OPTIONAL_WORK: Allowance = Allowance { work: Work(1e9), ..LIMIT_WORK };

// `equilibrium`.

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

// Training, `inspect` and the plots in floats.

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

// `prove` and `explain`.

/// Axes of one array in a theorem.
pub const ARRAY_AXES: usize = 4;
/// Operations that are nested in one expression of a theorem.
pub const NESTED_OPERATIONS: usize = 200;
/// Terms that one proof forms, counting those that merge or cancel. A very long term counts as several.
pub const PROOF_TERMS: usize = 50_000;
/// Terms that are formed to print one formula of a statement.
pub const PRINTED_TERMS: usize = 10_000;
/// Factors of one term in a proof.
pub const TERM_FACTORS: usize = 64;
/// Factors in the argument of one function, such as exp, with those of the functions within it.
pub const ARGUMENT_FACTORS: usize = 5_000;
/// Bits of the coefficient of one term in a proof.
pub const COEFFICIENT_BITS: usize = 20_000;
/// The d, the N and the depth of a case on which a theorem is tried.
pub const COUNTEREXAMPLE_SIZE: usize = 8;
/// The search for a case on which a theorem is false. It gives the smallest that it has found by then.
pub const COUNTEREXAMPLE_SEARCH: Allowance =
    Allowance { work: Work(2e9), what: "the search for a counterexample", remedy: "use smaller blocks" };

// The exports to Lean. Each keeps `lake build` to a few minutes.

/// Tasks in one export.
pub const LEAN_TASKS: usize = 100;
/// Numbers in the tasks of one export, and likewise in its parameters.
pub const LEAN_NUMBERS: usize = 20_000;
/// Operations on fractions that Lean's kernel does for the hypotheses of a limit on one task. It keeps them all
/// in memory.
pub const LEAN_KERNEL_TASK: usize = 20_000;
/// The same for all the tasks.
pub const LEAN_KERNEL_OPERATIONS: usize = 100_000;
/// Squarings of M in the search for a power whose norm is below 1.
pub const LEAN_SQUARINGS: usize = 32;
/// Operations on fractions that Lean's interpreter does to evaluate J.
pub const LEAN_OPERATIONS: usize = 20_000_000;
/// The heads of an exported theorem times the cube of its rows, where a block of d rows counts as one.
pub const LEAN_BLOCK_PRODUCTS: usize = 15_000;
/// Factors in all the terms that Lean forms to prove a theorem.
pub const LEAN_FACTORS: usize = 50_000;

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
