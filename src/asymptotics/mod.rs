//! What the outputs and J do as the depth grows without end.
//!
//! A looped θ of the `sparse` shape runs w ← M·w + u on its weights. So the limit is a matter of where M's
//! eigenvalues lie and which of them u excites. `docs/depth.md` has the rules.

mod algebra;
mod ending;
mod mixture;
mod outlook;
mod powers;
mod reason;
mod recursion;
mod spectrum;
mod square;
mod task;
#[cfg(test)]
mod tests;

pub(crate) use mixture::{Limit, check_features, decide};
pub(crate) use outlook::{Outlook, Outputs, outlook};
pub(crate) use reason::Reason;
pub use reason::Trend;
pub(crate) use recursion::Looped;

use crate::error::{ErrorKind, Result};

/// The result of a step that can be done without, or `None` if it would have taken too long.
fn if_affordable<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::Limit => Ok(None),
        other => other.map(Some),
    }
}
