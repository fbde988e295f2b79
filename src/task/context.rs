//! What the Transformer is shown of a task.

use std::fmt;
use std::str::FromStr;

use crate::error::{Error, Result, suggest};
use crate::limits;

/// The kind of context. Each column is (φ(s); γφ′; r) and has a weight. Under `model` r is the mean
/// reward of s, and under the others it is the reward of the step that was taken.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Context {
    /// `model`: one column of weight 1 for each state, with the expected next features.
    #[default]
    Model,
    /// `trajectory:N`: N sampled transitions of weight 1/N, starting from the query distribution.
    Trajectory(usize),
    /// `trajectory:inf`: one column for each step that can happen, weighted by μ(s) times its chance.
    InfiniteTrajectory,
    /// `path:0,1,…`: the transitions of one given trajectory, each of weight 1/N. Where the states do not
    /// settle the rewards, a result is the expectation over those.
    Path(Vec<usize>),
}

impl Context {
    /// N, for a real trajectory.
    pub(crate) fn length(&self) -> Option<usize> {
        match self {
            Self::Model | Self::InfiniteTrajectory => None,
            Self::Trajectory(length) => Some(*length),
            Self::Path(path) => Some(path.len().saturating_sub(1)),
        }
    }

    /// What to do if this context has too many outcomes to list.
    pub(super) fn remedy(&self) -> &'static str {
        match self {
            Self::Path(_) => "the states of the path do not settle its rewards, so use a shorter one",
            _ => "use a shorter trajectory, or let `neu` estimate with ⟦samples=1000⟧",
        }
    }

    /// Checks the length, and that a path stays among the `states`.
    pub(crate) fn check(&self, states: usize) -> Result<()> {
        let length = match self {
            Self::Model | Self::InfiniteTrajectory => return Ok(()),
            Self::Trajectory(length) => *length,
            Self::Path(path) => match path.iter().find(|&&state| state >= states) {
                Some(state) => {
                    return Err(Error::input(format!(
                        "the path visits state {state}, but the states are 0 to {}",
                        states - 1
                    )));
                }
                None => path.len().saturating_sub(1),
            },
        };
        if length == 0 {
            return Err(Error::input("a context needs at least one transition"));
        }
        limits::at_most(length, limits::CONTEXT_LENGTH, "transitions in a context", "use fewer")
    }
}

impl FromStr for Context {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let whole = |text: &str| text.trim().parse::<usize>().ok();
        let context = match text.trim().split_once(':') {
            None if text.trim() == "model" => Some(Self::Model),
            Some(("trajectory", "inf")) => Some(Self::InfiniteTrajectory),
            Some(("trajectory", length)) => whole(length).map(Self::Trajectory),
            Some(("path", states)) => states.split(',').map(whole).collect::<Option<_>>().map(Self::Path),
            _ => None,
        };
        let known = ["model", "trajectory:N", "trajectory:inf", "path:S0,S1,…"];
        let context = context
            .ok_or_else(|| Error::input(format!("unknown context `{text}`{}", suggest(text, known))))?;
        context.check(limits::STATES)?;
        Ok(context)
    }
}

impl fmt::Display for Context {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Model => write!(formatter, "model"),
            Self::Trajectory(length) => write!(formatter, "trajectory:{length}"),
            Self::InfiniteTrajectory => write!(formatter, "trajectory:inf"),
            Self::Path(path) => {
                write!(formatter, "path:{}", path.iter().map(usize::to_string).collect::<Vec<_>>().join(","))
            }
        }
    }
}

stored_as_typed!(Context);
