//! The `--params` and `--tasks` arguments that several subcommands share.

use crate::commands::{ParamsSpec, TasksSpec};
use crate::error::{Error, Result};
pub(crate) use crate::files::{ParamsOptions, TaskOptions};

impl TaskOptions {
    /// The tasks of an optional `--tasks`. Without it, the options would have nothing to apply to.
    pub(crate) fn optional_spec(&self, text: Option<&str>) -> Result<Option<TasksSpec>> {
        match (text, self.words().first()) {
            (None, Some((name, _))) => Err(Error::input(format!(
                "--{name} applies to the tasks of --tasks; give those, or leave it out"
            ))),
            _ => Ok(text.map(|text| self.spec(text))),
        }
    }

    /// The tasks that `text` names, with these options.
    pub(crate) fn spec(&self, text: &str) -> TasksSpec {
        let mut spec = TasksSpec::new(text);
        spec.options = self.clone();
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
