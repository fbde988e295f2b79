//! The `--params` and `--tasks` arguments that several subcommands share.

use super::output;
pub(crate) use crate::commands::spec::check_output;
use crate::commands::{Axes, ParamsSpec, TasksSpec};
use crate::error::{Error, Result};
pub(crate) use crate::files::ParamsOptions;
use crate::number::Rational;

/// What a task file lacks, or should have instead.
#[derive(clap::Args, Clone, Debug, Default, PartialEq)]
pub struct TaskOptions {
    /// The discount, in place of the file's
    #[arg(long, value_name = "NUMBER", allow_hyphen_values = true, help_heading = "Task files")]
    gamma: Option<Rational>,
    /// The query distribution: stationary, uniform, state:N, or an array such as 1/4,3/4
    #[arg(long, value_name = "QUERY", help_heading = "Task files")]
    query: Option<String>,
    /// The rewards: an array such as 1,0,-1/2, or a CSV, .npy, JSON, .srew or .rew file
    #[arg(long, value_name = "ARRAY", allow_hyphen_values = true, help_heading = "Task files")]
    rewards: Option<String>,
    /// The features, a row for each state: an array such as "1,0;0,1;1,1", or a file
    #[arg(long, value_name = "ARRAY", allow_hyphen_values = true, help_heading = "Task files")]
    features: Option<String>,
    /// The policy of an MDP: uniform, an action for each state, or state×action probabilities
    #[arg(long, value_name = "ARRAY", help_heading = "Task files")]
    policy: Option<String>,
    /// The axes of an MDP's transitions, where the shape does not settle them: ass (action, state, next state), sas or ssa [default: ass]
    #[arg(long, value_name = "AXES", help_heading = "Task files")]
    layout: Option<Axes>,
    /// Divide each row of probabilities by its sum, however far that is from 1
    #[arg(long, help_heading = "Task files")]
    normalize: bool,
}

impl TaskOptions {
    /// The values that may name files, for [`check_output`].
    pub fn inputs(&self) -> impl Iterator<Item = &str> {
        [&self.query, &self.rewards, &self.features, &self.policy].into_iter().flatten().map(String::as_str)
    }

    /// The tasks of an optional `--tasks`.
    pub fn optional(&self, text: Option<&str>) -> Option<TasksSpec> {
        if text.is_none() && *self != Self::default() {
            output::warn("the options for task files, such as --gamma, have no effect without --tasks");
        }
        text.map(|text| self.spec(text))
    }

    /// The tasks that `text` names, with these options.
    pub fn spec(&self, text: &str) -> TasksSpec {
        let mut spec = TasksSpec::new(text);
        Self {
            gamma: spec.gamma,
            query: spec.query,
            rewards: spec.rewards,
            features: spec.features,
            policy: spec.policy,
            layout: spec.layout,
            normalize: spec.normalize,
        } = self.clone();
        spec
    }
}

impl ParamsOptions {
    /// The parameters that `text` names, with these options.
    pub(crate) fn spec(&self, text: &str) -> ParamsSpec {
        let mut spec = ParamsSpec::new(text);
        spec.options = self.clone();
        spec
    }

    /// The parameters of the optional argument `flag`. Without it, a command has a model of its own.
    pub(crate) fn optional(&self, text: Option<&str>, flag: &str) -> Result<Option<ParamsSpec>> {
        match (text, self.words().first()) {
            (None, Some((name, _))) => Err(Error::input(format!(
                "--{name} applies to the parameters of {flag}; without those, this command uses its own model. Give {flag}, or leave it out"
            ))),
            _ => Ok(text.map(|text| self.spec(text))),
        }
    }
}

/// `arg`, which needs the argument `other` if it stands under `heading`.
pub fn needing(arg: clap::Arg, heading: &str, other: &'static str) -> clap::Arg {
    if arg.get_help_heading() == Some(heading) { arg.requires(other) } else { arg }
}
