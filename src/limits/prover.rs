//! The limits of `prove` and `explain`.

use crate::meter::{Allowance, Work};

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
