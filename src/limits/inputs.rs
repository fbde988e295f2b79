//! The limits of `tasks`.

use crate::meter::{Allowance, Work};

/// The values or the stationary distribution of one task, in fractions.
pub const EXACT_SOLUTION: Allowance = Allowance {
    work: Work(3e11),
    what: "solving the task in fractions",
    remedy: "solve it with ⟦arith=certified⟧",
};
