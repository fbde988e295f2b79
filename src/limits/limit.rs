//! Limits of `limit`.

use crate::meter::{Allowance, Work};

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
