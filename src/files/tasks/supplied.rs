//! What a caller can give every task of a file, in place of the file's own.

use super::options::Axes;
use crate::error::{Error, Result, suggest};
use crate::files::array::Array;
use crate::number::{Rational, Real};

/// The options of a task file, with their arrays read.
#[derive(Clone, Debug, Default)]
pub struct Supplied {
    pub gamma: Option<Rational>,
    pub rewards: Vec<Array<Rational>>,
    pub features: Option<Array<Rational>>,
    pub query: Option<Query<Rational>>,
    pub policy: Option<Policy<Rational>>,
    pub layout: Option<Axes>,
    /// The order of the axes where nothing else settles it. Only a file that ictd wrote has one.
    pub default_layout: Option<Axes>,
    /// Whether every distribution is divided by its sum, however far that is from 1.
    pub normalize: bool,
}

/// A query distribution as it is given.
#[derive(Clone, Debug, PartialEq)]
pub enum Query<T> {
    Stationary,
    Uniform,
    /// Always this state.
    State(usize),
    Given(Array<T>),
}

impl<T> Query<T> {
    /// The query with this name.
    pub fn named(name: &str) -> Result<Self> {
        let name = &*name.trim().to_lowercase();
        match (name, name.strip_prefix("state:").map(str::parse)) {
            ("stationary", _) => Ok(Self::Stationary),
            ("uniform", _) => Ok(Self::Uniform),
            (_, Some(Ok(state))) => Ok(Self::State(state)),
            _ => {
                let advice = suggest(name, ["stationary", "uniform", "state:N"]);
                Err(Error::input(format!("unknown query `{name}`{advice}, or a probability for each state")))
            }
        }
    }
}

impl Query<Rational> {
    pub(super) fn convert<T: Real>(&self) -> Query<T> {
        match self {
            Self::Stationary => Query::Stationary,
            Self::Uniform => Query::Uniform,
            Self::State(state) => Query::State(*state),
            Self::Given(array) => Query::Given(array.convert()),
        }
    }
}

/// The policy of an MDP as it is given.
#[derive(Clone, Debug, PartialEq)]
pub enum Policy<T> {
    /// Each action that a state has, equally often.
    Uniform,
    Given(Array<T>),
}

impl<T> Policy<T> {
    /// The policy with this name.
    pub fn named(name: &str) -> Result<Self> {
        if name.trim().eq_ignore_ascii_case("uniform") {
            return Ok(Self::Uniform);
        }
        Err(Error::input(format!(
            "unknown policy `{name}`; give `uniform`, an action for each state, or state×action probabilities"
        )))
    }
}

impl Policy<Rational> {
    pub(super) fn convert<T: Real>(&self) -> Policy<T> {
        if let Self::Given(array) = self { Policy::Given(array.convert()) } else { Policy::Uniform }
    }
}
