//! What reading took for granted or mended, gathered over a file so that each thing is said once.

use super::options::Axes;
use crate::control::Control;
use crate::number::print;
use crate::task::Repairs;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Remarks {
    pub repairs: Repairs,
    /// The order of an MDP's axes, if its shape settled it and it is not the usual one.
    pub settled: Option<Axes>,
    /// State-action pairs with no transitions, or with a reward of −∞.
    pub unavailable: usize,
    /// The first state that nothing left, and how many there were.
    pub deadlocks: Option<(usize, usize)>,
}

impl Remarks {
    pub fn and(self, later: Self) -> Self {
        Self {
            repairs: self.repairs.and(later.repairs),
            settled: self.settled.or(later.settled),
            unavailable: self.unavailable + later.unavailable,
            deadlocks: self.deadlocks.or(later.deadlocks),
        }
    }

    /// Tells `control` about the file `name`.
    pub fn tell(&self, name: &str, control: &Control) {
        let note = |text: &str| control.note(format!("{name}: {text}"));
        let warn = |text: &str| control.warn(format!("{name}: {text}"));
        if let Some(axes) = self.settled {
            note(&format!(
                "read the transitions as {}, the only order that their shape allows",
                axes.shape()
            ));
        }
        if self.unavailable > 0 {
            let pairs = counted(self.unavailable, "state-action pair", "state-action pairs");
            note(&format!("no policy takes the {pairs} with no transitions or a reward of −∞"));
        }
        if let Some((first, count)) = self.deadlocks {
            let others = if count > 1 { format!(" and {} more", count - 1) } else { String::new() };
            warn(&format!(
                "nothing leaves state {first}{others}; gave each such deadlock a transition to itself"
            ));
        }
        let Repairs { rescaled, miss, zeroed, .. } = self.repairs;
        if zeroed > 0 {
            let entries = counted(zeroed, "probability", "probabilities");
            warn(&format!("took {entries} that rounding had left just below 0 for 0"));
        }
        if rescaled > 0 {
            let rows = counted(rescaled, "row", "rows");
            let miss = if miss <= 1e-6 {
                "at most 1e-6".into()
            } else {
                format!("up to about {}", print::float(miss, 2))
            };
            warn(&format!("rescaled {rows} of probabilities whose sum missed 1 by {miss}"));
        }
    }
}

fn counted(count: usize, one: &str, several: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { several })
}
