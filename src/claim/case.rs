//! One instance of a claim.

use std::ops::RangeInclusive;

use nalgebra::DMatrix;
use num_traits::{One, Zero};

use super::Symmetry;
use super::draws::{DrawSeed, Drawn, Draws, QUERY_STATE, candidates};
use crate::error::{Error, Result};
use crate::model::Params;
use crate::number::Rational;
use crate::task::{Context, Task};

/// A task, a context, parameters and a depth: everything that a claim is decided on.
///
/// A claim can also ask it for [numbers](Self::number) of its own. They are drawn when they are first
/// asked for, shrink with the rest of the case, and are stored in its witness. Clones share them.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Case {
    /// The task.
    pub task: Task,
    /// What the Transformer is shown of it.
    pub context: Context,
    /// θ.
    pub params: Params,
    /// The number of layers, L.
    pub depth: usize,
    pub(crate) draws: Draws,
    /// If there is one, the task stands for the equal mixture of its images under this group.
    pub(crate) symmetry: Option<Symmetry>,
    /// The policy, if the states of the task are the state-action pairs of an MDP with several actions.
    pub(crate) policy: Option<DMatrix<Rational>>,
}

impl Case {
    /// A case under the `model` context.
    pub fn new(task: Task, params: Params, depth: usize) -> Self {
        let draws = Draws::new(DrawSeed::default());
        Self { task, context: Context::Model, params, depth, draws, symmetry: None, policy: None }
    }

    /// The same case at another depth.
    pub fn at_depth(&self, depth: usize) -> Self {
        Self { depth, ..self.clone() }
    }

    /// The same case with other parameters.
    pub fn with_params(&self, params: Params) -> Self {
        Self { params, ..self.clone() }
    }

    /// The case's number called `name`, from `lo` to `hi` inclusive.
    pub fn number(&self, name: &str, lo: impl Into<Rational>, hi: impl Into<Rational>) -> Result<Rational> {
        Ok(self.matrix(name, (1, 1), lo, hi)?[0].clone())
    }

    /// The case's matrix called `name`, of `shape` rows and columns, with entries from `lo` to `hi`.
    pub fn matrix(
        &self,
        name: &str,
        shape: (usize, usize),
        lo: impl Into<Rational>,
        hi: impl Into<Rational>,
    ) -> Result<DMatrix<Rational>> {
        let (lo, hi) = (lo.into(), hi.into());
        if lo > hi || shape.0 == 0 || shape.1 == 0 {
            return Err(Error::input(format!(
                "`{name}` is to be {}×{}, from {lo} to {hi}; give at least one entry, and the lower end first",
                shape.0, shape.1
            )));
        }
        self.draws.matrix(name, shape, &|| candidates(&lo, &hi), &|entry| lo <= *entry && *entry <= hi)
    }

    /// One state to ask about. It is drawn from all the states, as the number `query state`.
    pub fn query_state(&self) -> Result<usize> {
        self.whole_number(QUERY_STATE, 0..=self.task.states() - 1)
    }

    /// The case's whole number called `name`.
    pub(crate) fn whole_number(&self, name: &str, range: RangeInclusive<usize>) -> Result<usize> {
        let numbers: Vec<Rational> = range.clone().map(|number| Rational::from(number as i64)).collect();
        let drawn =
            self.draws.matrix(name, (1, 1), &|| numbers.clone(), &|number| numbers.contains(number))?;
        Ok(range.start() + numbers.partition_point(|number| *number < drawn[0]))
    }

    /// The number of actions. It is 1 unless the claim asks for [`actions`](super::Proposition::actions). State
    /// `s·actions + a` of the task is the pair (s, a).
    pub fn actions(&self) -> usize {
        self.policy.as_ref().map_or(1, DMatrix::ncols)
    }

    /// The policy, with a row for each state of the MDP and a column for each action.
    pub fn policy(&self) -> DMatrix<Rational> {
        self.policy.clone().unwrap_or_else(|| DMatrix::from_element(self.task.states(), 1, Rational::one()))
    }

    /// The numbers and matrices that have been drawn, by name. A number is 1×1.
    pub fn drawn(&self) -> Vec<(String, DMatrix<Rational>)> {
        self.draws.values().into_iter().map(|Drawn { name, value, .. }| (name, value)).collect()
    }

    /// Whether the context shows rewards that the states do not settle.
    pub(crate) fn shows_random_rewards(&self) -> bool {
        self.task.has_reward_noise() && self.context != Context::Model
    }

    /// The case with the numbers that have been drawn, and no way to draw more.
    pub(crate) fn frozen(&self) -> Self {
        Self { draws: Draws::stored(self.draws.values()), ..self.clone() }
    }

    /// The mixture that the case stands for: its task alone, unless a symmetry is assumed.
    pub fn tasks(&self) -> Result<Vec<Task>> {
        let task = Task { weight: Rational::one(), ..self.task.clone() };
        let Some(symmetry) = self.symmetry else { return Ok(vec![task]) };
        Ok(symmetry
            .images(&task.features)?
            .into_iter()
            .map(|features| Task { features: features.into(), ..task.clone() })
            .collect())
    }
}

impl Task {
    /// Whether γ = 0 or there is no reward. Most claims about TD are trivial on such a task.
    pub(crate) fn is_degenerate(&self) -> bool {
        self.discount.is_zero() || !self.has_reward()
    }

    pub(crate) fn has_reward(&self) -> bool {
        self.has_reward_noise() || !self.rewards.iter().all(Zero::is_zero)
    }
}
