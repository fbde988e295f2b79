//! The verdicts on the limit of depth, and the grounds for each.

use std::fmt;

use serde::Serialize;

use crate::number::Rational;

/// What J does as the depth grows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Trend {
    /// J tends to 0.
    Vanishes,
    /// The value weights converge, but J stays above a positive number. It may even grow.
    Persists,
    /// The value weights and J are both unbounded.
    Diverges,
    /// None of these was shown.
    Undecided,
}

impl fmt::Display for Trend {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Vanishes => "vanishes",
            Self::Persists => "persists",
            Self::Diverges => "diverges",
            Self::Undecided => "undecided",
        })
    }
}

/// Why a verdict was reached. It displays as a sentence.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reason {
    AlwaysZero,
    ErrorVanishes,
    /// With a lower bound on the limit inferior of J.
    ErrorRemains(Rational),
    Unbounded,
    /// The limit of ΔP's row is 0, though the error is not.
    RowVanishes,
    UnseenGrowth,
    Oscillates,
    HiddenGrowth,
    OnCircle,
    TooCostly,
}

impl Reason {
    pub fn verdict(&self) -> Trend {
        match self {
            Self::AlwaysZero | Self::ErrorVanishes => Trend::Vanishes,
            Self::ErrorRemains(_) => Trend::Persists,
            Self::Unbounded => Trend::Diverges,
            _ => Trend::Undecided,
        }
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::AlwaysZero => {
                "The value weights start at a fixed point that leaves no expected error, so J is 0 at every depth."
            }
            Self::ErrorVanishes => {
                "The value weights converge to a point that leaves no expected error. The error falls geometrically and the gradient grows at most polynomially, so J tends to 0."
            }
            Self::ErrorRemains(_) => {
                "The value weights converge, but to a point that leaves an expected error, so part of ΔP tends to a limit that is not 0, and J stays away from 0."
            }
            Self::Unbounded => "The value weights are unbounded, and so are ΔP's last row and J.",
            Self::RowVanishes => {
                "The value weights converge to a point that leaves an expected error, but the part of ΔP that would show it tends to 0 or cancels among the tasks. The rest of Δ was not decided."
            }
            Self::UnseenGrowth => {
                "The value weights are unbounded, but J was not shown to be: the growth may be one that no query sees, or that cancels among the tasks."
            }
            Self::Oscillates => {
                "The value weights stay bounded but never settle, as they excite an eigenvalue on the unit circle."
            }
            Self::HiddenGrowth => {
                "The value weights converge, but only because they miss an eigenvalue outside the unit circle, which the gradient may excite."
            }
            Self::OnCircle => {
                "The value weights converge to a point that leaves an expected error, and that error was not shown to miss an eigenvalue on the unit circle."
            }
            Self::TooCostly => {
                "An eigenvalue is on or outside the unit circle, and finding out exactly whether the value weights excite it would take too long."
            }
        })
    }
}
