//! The limits of the exports to Lean. Each keeps `lake build` to a few minutes.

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
