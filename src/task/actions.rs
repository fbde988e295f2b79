//! Tasks that keep their actions, for contexts of (s, a, r, s′, a′).
//!
//! Under a policy the pairs (s, a) form a reward process of their own, whose values are the action
//! values. Every context and every claim applies to it as to any other task.

use std::sync::Arc;

use nalgebra::DMatrix;

use super::probabilities::check_rows;
use super::process::{Actions, Kept, Task};
use super::{DecisionProcess, Step};
use crate::error::{Error, Result};
use crate::limits;
use crate::number::{Rational, Ring};

impl Task {
    /// The task of following `policy` in an MDP, which keeps its actions.
    ///
    /// There is one m×m matrix of `transitions` for each action. `rewards` and `policy` have a row
    /// for each state and a column for each action.
    pub fn from_mdp(
        discount: Rational,
        transitions: Vec<DMatrix<Rational>>,
        rewards: DMatrix<Rational>,
        policy: &DMatrix<Rational>,
    ) -> Result<Self> {
        let (states, actions) = rewards.shape();
        let is_square = |matrix: &DMatrix<Rational>| matrix.shape() == (states, states);
        if transitions.len() != actions
            || !transitions.iter().all(is_square)
            || policy.shape() != (states, actions)
        {
            return Err(Error::input(format!(
                "rewards is {states}×{actions}, so give {actions} transition matrices of {states}×{states} and a policy of {states}×{actions}"
            )));
        }
        for (action, matrix) in transitions.iter().enumerate() {
            check_rows(matrix).map_err(|error| error.at(format!("transitions of action {action}")))?;
        }
        check_rows(policy).map_err(|error| error.at("policy"))?;
        DecisionProcess::new(discount, transitions, rewards).under(policy)
    }

    /// The number of actions. A plain reward process has one.
    pub fn actions(&self) -> usize {
        self.actions.0.as_ref().map_or(1, |kept| kept.policy.ncols())
    }

    /// The policy, state × action, if the task keeps its actions.
    pub(crate) fn policy(&self) -> Option<&DMatrix<Rational>> {
        self.actions.0.as_ref().map(|kept| &kept.policy)
    }

    /// Sets the features of the state-action pairs: row `s·actions + a` is φ(s, a).
    pub fn with_pair_features(self, features: DMatrix<Rational>) -> Result<Self> {
        let Some(kept) = &self.actions.0 else { return self.with_features(features) };
        let ((rows, dimension), pairs) = (features.shape(), kept.policy.len());
        if rows != pairs || dimension == 0 {
            return Err(Error::input(format!(
                "features is {rows}×{dimension} for {pairs} state-action pairs; give one row for each pair"
            )));
        }
        let kept = Actions { features: Some(features), ..Actions::clone(kept) };
        Ok(Self { actions: Kept(Some(Arc::new(kept))), ..self })
    }

    /// The reward process whose state `s·actions + a` is the pair (s, a).
    ///
    /// Unless they were set, φ(s, a) is φ(s) in the block of the action a, and 0 in the others. A
    /// query draws s as before, and then a from the policy.
    pub fn on_pairs(&self) -> Result<Self> {
        let Some(kept) = &self.actions.0 else { return Ok(self.clone()) };
        let Actions { mdp, policy, features } = &**kept;
        let (actions, pairs, dimension) = (policy.ncols(), policy.len(), self.dimension());
        limits::at_most(pairs, limits::STATES, "state-action pairs", "lump states, or drop actions")?;
        let split = |pair: usize| (pair / actions, pair % actions);
        let with_each_action = |step: Step| {
            (0..actions).map(move |action| Step {
                probability: step.probability.times(&policy[(step.next, action)]),
                next: step.next * actions + action,
                reward: step.reward.clone(),
            })
        };
        let steps_from = |pair: usize| {
            mdp.steps(pair / actions, pair % actions).into_iter().flat_map(with_each_action).collect()
        };
        let in_blocks = |pair: usize, column: usize| match split(pair) {
            (state, action) if column / dimension == action => {
                self.features[(state, column % dimension)].clone()
            }
            _ => 0.into(),
        };
        let features =
            features.clone().unwrap_or_else(|| DMatrix::from_fn(pairs, actions * dimension, in_blocks));
        let task = Self::from_steps(self.discount.clone(), (0..pairs).map(steps_from).collect())?
            .with_features(features)?;
        let query = self.query.as_ref().map(|query| {
            DMatrix::from_fn(pairs, 1, |pair, _| query[split(pair).0].times(&policy[split(pair)]))
        });
        Ok(Self { query, weight: self.weight.clone(), ..task })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{chain, numbers, q, rows};

    /// Action 0 stays and action 1 moves to the other state.
    fn stay_or_move(policy: &str) -> Result<Task> {
        Task::from_mdp(q("1/2"), vec![rows("1 0; 0 1"), rows("0 1; 1 0")], rows("1 0; 3 -1"), &rows(policy))
    }

    #[test]
    fn the_values_of_the_pairs_are_the_action_values() {
        let task = stay_or_move("1/3 2/3; 1 0").unwrap().with_uniform_query();
        let means = chain("1/2", "1/3 2/3; 0 1", "1/3 3");
        assert_eq!((task.transitions(), task.rewards()), (means.transitions(), means.rewards()));
        let step = |probability, next, reward| Step { probability: q(probability), next, reward: q(reward) };
        assert_eq!(task.steps(0), [step("1/3", 0, "1"), step("2/3", 1, "0")]);
        // v = (14/5, 6), and q(s, a) = r(s, a) + γ v(s′).
        let pairs = task.on_pairs().unwrap();
        assert_eq!((task.values(), pairs.values()), (numbers("14/5 6"), numbers("12/5 3 6 2/5")));
        assert_eq!(pairs.query().unwrap(), numbers("1/6 1/3 1/2 0"));
        assert_eq!(*pairs.features(), rows("1 0 0 0; 0 0 1 0; 0 1 0 0; 0 0 0 1"));
        assert_eq!((task.actions(), pairs.actions(), pairs.on_pairs()), (2, 1, Ok(pairs.clone())));
    }

    #[test]
    fn pair_features_and_shapes_are_checked() {
        let (task, features) = (stay_or_move("1 0; 0 1").unwrap(), rows("1; 2; 3; 4"));
        let pairs = task.clone().with_pair_features(features.clone()).unwrap().on_pairs().unwrap();
        assert_eq!(pairs.features(), &features);
        assert!(task.with_pair_features(rows("1; 2")).is_err());
        assert!(["1 0", "1; 1", "1 1; 0 1"].into_iter().all(|policy| stay_or_move(policy).is_err()));
    }
}
