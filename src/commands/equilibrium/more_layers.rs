//! What happens when a Transformer runs an equilibrium for more layers than it was trained with.

use std::fmt;

use serde::Serialize;

use super::found::certified;
use crate::asymptotics::{Outlook, Outputs, outlook};
use crate::commands::Value;
use crate::control::Control;
use crate::equilibrium::{Proof, Training};
use crate::error::{ErrorKind, Result};

choices! {
    /// What layers without end do to the MSVE of an equilibrium.
    pub enum Effect ("effect of more layers") {
        /// It tends to a limit below the MSVE at the equilibrium's own depth.
        Help,
        /// It tends to a limit above that.
        Hurt,
        /// It is unbounded.
        Diverge,
        /// None of these was proved.
        Undecided,
    }
}

/// What is certain of a zero's outputs as the same layer is repeated without end. It displays as a sentence.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct MoreLayers {
    /// What they do to the MSVE.
    pub effect: Effect,
    /// The largest spectral radius of any task's recursion, unless it is past the limit of work.
    pub rate: Option<Value>,
    /// The limit of the MSVE, if the outputs converge.
    pub msve: Option<Value>,
}

impl MoreLayers {
    pub(super) fn of(training: &Training, proof: &Proof, control: &Control) -> Result<Self> {
        let (space, context) = (&training.space, &training.setting.context);
        // Parameters that no relabelling moves have the same outputs on all the relabellings of a task.
        let relabelled = (!space.has_block_shape(&proof.region.centre)).then(|| training.relabelled_tasks());
        let tasks = relabelled.as_ref().unwrap_or(&training.tasks);
        let Outlook { rate, outputs } = match outlook(&proof.region.params(space), tasks, context, control) {
            Err(error) if error.kind() == ErrorKind::Limit => {
                return Ok(Self { effect: Effect::Undecided, rate: None, msve: None });
            }
            outlook => outlook?,
        };
        let (effect, msve) = match outputs {
            Outputs::Converge { msve } if msve.hi() < proof.msve.lo() => (Effect::Help, Some(msve)),
            Outputs::Converge { msve } if msve.lo() > proof.msve.hi() => (Effect::Hurt, Some(msve)),
            Outputs::Converge { msve } => (Effect::Undecided, Some(msve)),
            Outputs::Diverge => (Effect::Diverge, None),
            Outputs::Undecided => (Effect::Undecided, None),
        };
        Ok(Self { effect, rate: Some(certified(rate)), msve: msve.map(certified) })
    }
}

impl fmt::Display for MoreLayers {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(rate) = &self.rate else {
            return formatter.write_str("what more layers do is past the limits of work");
        };
        let fate = match (&self.msve, self.effect) {
            (Some(msve), _) => format!("the MSVE tends to {}", msve.rounded(5)),
            (None, Effect::Diverge) => "the MSVE is unbounded".into(),
            (None, _) => "it is undecided whether the outputs converge".into(),
        };
        write!(formatter, "with more layers {fate}; the rate is {}", rate.rounded(6))
    }
}
