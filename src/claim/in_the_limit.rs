//! Whether J still vanishes with depth on a case that refutes a bound on it.

use std::fmt;

use serde::Serialize;

use super::{Case, neu_name};
use crate::asymptotics::{Trend, decide};
use crate::control::Control;
use crate::error::{ErrorKind, Result};
use crate::number::{Bounds, Rational, Rounding};
use crate::update::Loss;

/// What J does on one case as the depth grows. It displays as a sentence.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct InTheLimit {
    /// If J vanishes, only the bound's rate is lost. If it persists or diverges, the result itself is.
    pub verdict: Trend,
    /// Whose J it is.
    pub loss: Loss,
    /// The spectral radius of the value weights' recursion, if J vanishes and that is below 1.
    #[serde(skip)]
    rate: Option<Bounds>,
    #[serde(skip)]
    discount: Rational,
}

impl InTheLimit {
    /// The limit under the first of the `losses` whose J does not vanish, or else under the first.
    /// `None` if the limit is not decided for such a θ, or would take too long.
    pub(crate) fn of(case: &Case, losses: &[Loss], control: &Control) -> Result<Option<Self>> {
        let mut found = Vec::new();
        for &loss in losses {
            let limit = match decide(&case.params, &case.tasks()?, loss, &case.context, control) {
                Err(error) if error.kind() == ErrorKind::Limit => None,
                other => other?,
            };
            let Some(limit) = limit else { return Ok(None) };
            let (verdict, discount) = (limit.verdict(), case.task.discount.clone());
            found.push(Self {
                verdict,
                loss,
                rate: Some(limit.rate).filter(|rate| *rate.hi() < 1.into()),
                discount,
            });
        }
        Ok(found.into_iter().min_by_key(|limit| (!limit.loses_result(), limit.verdict == Trend::Vanishes)))
    }

    /// Whether J is known not to vanish.
    pub fn loses_result(&self) -> bool {
        matches!(self.verdict, Trend::Persists | Trend::Diverges)
    }
}

impl fmt::Display for InTheLimit {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let norm = neu_name(self.loss);
        match (self.verdict, &self.rate) {
            (Trend::Vanishes, Some(rate)) if *rate.lo() > self.discount => {
                let rate = rate.hi().decimal(5, Rounding::Up);
                write!(
                    formatter,
                    "only the rate is lost: as L → ∞, {norm} still vanishes here, at the rate {rate} or better"
                )
            }
            (Trend::Vanishes, _) => {
                write!(formatter, "only the bound is lost: as L → ∞, {norm} still vanishes here")
            }
            (Trend::Persists, _) => {
                write!(formatter, "the result itself is lost: as L → ∞, {norm} stays away from 0 here")
            }
            (Trend::Diverges, _) => {
                write!(formatter, "the result itself is lost: as L → ∞, {norm} diverges here")
            }
            _ => write!(formatter, "whether {norm} vanishes here as L → ∞ is undecided"),
        }
    }
}
