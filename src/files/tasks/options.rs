//! The options with which tasks are read.

use serde::{Deserialize, Serialize};

use super::supplied::{Policy, Query, Supplied};
use crate::control::Control;
use crate::error::{Error, Result};
use crate::files::argument::{ArrayReader, ArraySpec};
use crate::files::array::Width;
use crate::files::disk::Disk;
use crate::files::json_out::given_fields;
use crate::number::Rational;

/// What a task file lacks, or should have instead. Each applies to every task of the file.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct TaskOptions {
    /// The discount, in place of the file's.
    #[cfg_attr(feature = "cli", arg(long, value_name = "NUMBER", allow_hyphen_values = true, help_heading = HEADING))]
    pub gamma: Option<Rational>,
    /// The query distribution: stationary, uniform, state:N, or an array such as 1/4,3/4.
    #[cfg_attr(feature = "cli", arg(long, value_name = "QUERY", help_heading = HEADING))]
    pub query: Option<ArraySpec>,
    /// The rewards: an array such as 1,0,-1/2, or a file. If several are given, a step pays their sum.
    #[cfg_attr(feature = "cli", arg(long, value_name = "ARRAY", allow_hyphen_values = true, help_heading = HEADING))]
    pub rewards: Vec<ArraySpec>,
    /// The features, a row for each state: an array such as "1,0;0,1;1,1", or a file.
    #[cfg_attr(feature = "cli", arg(long, value_name = "ARRAY", allow_hyphen_values = true, help_heading = HEADING))]
    pub features: Option<ArraySpec>,
    /// The policy of an MDP: uniform, an action for each state, or state×action probabilities.
    #[cfg_attr(feature = "cli", arg(long, value_name = "ARRAY", help_heading = HEADING))]
    pub policy: Option<ArraySpec>,
    /// The order of the axes of an MDP's transitions, where their shape does not settle it.
    #[cfg_attr(feature = "cli", arg(long, value_name = "AXES", help_heading = HEADING))]
    pub layout: Option<Axes>,
    /// Divide each row of probabilities by its sum, however far that is from 1.
    #[cfg_attr(feature = "cli", arg(long, help_heading = HEADING))]
    pub normalize: bool,
    /// Read a first row or column of a CSV file that counts 0, 1, 2, … as data, and not as labels.
    #[cfg_attr(feature = "cli", arg(long, help_heading = HEADING))]
    pub no_labels: bool,
}

#[cfg(feature = "cli")]
const HEADING: &str = "Task files";

choices! {
    /// The order of the axes of an MDP's transitions.
    pub enum Axes ("layout") {
        /// Action, state, next state, as in pymdptoolbox.
        ActionFirst = "ass",
        /// State, action, next state, as in QuantEcon and most RL code.
        ActionSecond = "sas",
        /// State, next state, action, as in MATLAB's MDP toolbox.
        ActionLast = "ssa",
    }
}

impl Axes {
    /// Where the action, the state and the next state are among the axes.
    pub(super) fn order(self) -> [usize; 3] {
        match self {
            Self::ActionFirst => [0, 1, 2],
            Self::ActionSecond => [1, 0, 2],
            Self::ActionLast => [2, 0, 1],
        }
    }

    pub(super) fn shape(self) -> &'static str {
        match self {
            Self::ActionFirst => "action×state×state",
            Self::ActionSecond => "state×action×state",
            Self::ActionLast => "state×state×action",
        }
    }
}

impl TaskOptions {
    /// The name and the value of each option that was given.
    pub(crate) fn words(&self) -> Vec<(String, String)> {
        given_fields(self)
    }

    /// The values that may name files, which the same command must not write to.
    pub(crate) fn inputs(&self) -> impl Iterator<Item = &str> {
        let others = [&self.query, &self.features, &self.policy].into_iter().flatten();
        others.chain(&self.rewards).filter_map(ArraySpec::text)
    }

    /// The options with their arrays read.
    pub(crate) fn read(&self, disk: &Disk, control: &Control) -> Result<Supplied> {
        let reader = ArrayReader { disk, no_labels: self.no_labels, control };
        let at = |option: &'static str| move |error: Error| error.at(option);
        let query = |spec: &ArraySpec| {
            spec.word().map_or_else(|| reader.read(spec, Width::States).map(Query::Given), Query::named)
        };
        let policy = |spec: &ArraySpec| {
            spec.word().map_or_else(|| reader.read(spec, Width::States).map(Policy::Given), Policy::named)
        };
        let rewards = self.rewards.iter().map(|spec| reader.read(spec, Width::Rewards));
        let features = self.features.as_ref().map(|spec| reader.read(spec, Width::Features));
        Ok(Supplied {
            gamma: self.gamma.clone(),
            rewards: rewards.collect::<Result<_>>().map_err(at("⟦rewards⟧"))?,
            features: features.transpose().map_err(at("⟦features⟧"))?,
            query: self.query.as_ref().map(query).transpose().map_err(at("⟦query⟧"))?,
            policy: self.policy.as_ref().map(policy).transpose().map_err(at("⟦policy⟧"))?,
            layout: self.layout,
            default_layout: None,
            normalize: self.normalize,
        })
    }
}
