//! Markov decision processes, which a policy reduces to a task.

use std::any::Any;
use std::sync::Arc;

use nalgebra::DMatrix;

use super::process::{Actions, Kept, Task};
use super::steps::{RewardNoise, Step, summarise};
use crate::error::Result;
use crate::number::{Rational, Real, Ring};

/// An MDP whose shapes agree and whose transition rows are distributions.
#[derive(Clone, Debug)]
pub struct DecisionProcess<T> {
    pub discount: T,
    /// One m×m matrix for each action.
    pub transitions: Vec<DMatrix<T>>,
    /// The mean rewards, state × action.
    pub rewards: DMatrix<T>,
    /// One for each action, or none if the state and the action settle every reward.
    noise: Vec<RewardNoise<T>>,
}

impl<T: Ring> DecisionProcess<T> {
    /// An MDP in which the state and the action settle the reward.
    pub fn new(discount: T, transitions: Vec<DMatrix<T>>, rewards: DMatrix<T>) -> Self {
        Self { discount, transitions, rewards, noise: Vec::new() }
    }

    /// Whether some action can pay more than one reward in some state.
    pub fn has_reward_noise(&self) -> bool {
        !self.noise.is_empty()
    }

    /// The steps that can happen when `action` is taken in `state`.
    pub fn steps(&self, state: usize, action: usize) -> Vec<Step<T>> {
        let (transitions, mean) = (&self.transitions[action], &self.rewards[(state, action)]);
        self.noise.get(action).unwrap_or(&RewardNoise::NONE).steps(state, transitions, mean)
    }

    /// The same MDP in another number type.
    pub fn map<U: Ring>(&self, convert: impl Fn(&T) -> U) -> DecisionProcess<U> {
        let matrix = |matrix: &DMatrix<T>| matrix.map(|entry| convert(&entry));
        DecisionProcess {
            discount: convert(&self.discount),
            transitions: self.transitions.iter().map(matrix).collect(),
            rewards: matrix(&self.rewards),
            noise: self.noise.iter().map(|noise| noise.map(&convert)).collect(),
        }
    }
}

impl<T: Real> DecisionProcess<T> {
    /// An MDP in which `steps[a][s]` is the distribution over (reward, next state) of the action a in the
    /// state s. Every action must have a list for every state.
    pub fn from_steps(discount: T, steps: Vec<Vec<Vec<Step<T>>>>) -> Result<Self> {
        let (states, actions) = (steps.first().map_or(0, Vec::len), steps.len());
        let (mut transitions, mut means, mut noise) = (Vec::new(), Vec::new(), Vec::new());
        for (action, lists) in steps.into_iter().enumerate() {
            let summary = summarise(lists).map_err(|error| error.at(format!("action {action}")))?;
            transitions.push(summary.0);
            means.extend(summary.1);
            noise.push(summary.2);
        }
        if noise.iter().all(RewardNoise::is_none) {
            noise.clear();
        }
        Ok(Self { discount, transitions, rewards: DMatrix::from_vec(states, actions, means), noise })
    }

    /// The task of following `policy`: a distribution over the actions for each state. If the actions that
    /// it takes in a state pay differently, the task's rewards are noisy.
    pub fn under(&self, policy: &DMatrix<T>) -> Result<Task<T>> {
        let (states, actions) = self.rewards.shape();
        let steps_from = |state: usize| {
            let taken = (0..actions).filter(|&action| !policy[(state, action)].is_zero());
            let steps_of = |action: usize| {
                self.steps(state, action).into_iter().map(move |step| Step {
                    probability: step.probability.times(&policy[(state, action)]),
                    ..step
                })
            };
            taken.flat_map(steps_of).collect()
        };
        let task = Task::from_steps(self.discount.clone(), (0..states).map(steps_from).collect())?;
        Ok(Task { actions: Kept(self.kept(policy).map(Arc::new)), ..task })
    }

    /// What a task keeps of an exact MDP with a choice of actions. Claims have no use for floats.
    fn kept(&self, policy: &DMatrix<T>) -> Option<Actions> {
        let mdp: &DecisionProcess<Rational> = <dyn Any>::downcast_ref(self).filter(|_| policy.ncols() > 1)?;
        let policy: &DMatrix<Rational> = <dyn Any>::downcast_ref(policy)?;
        Some(Actions { mdp: mdp.clone(), policy: policy.clone(), features: None })
    }

    /// The task of taking `actions[s]` in each state s.
    pub fn taking(&self, actions: &[usize]) -> Result<Task<T>> {
        let (states, count) = self.rewards.shape();
        self.under(&DMatrix::from_fn(states, count, |state, action| {
            T::whole((actions[state] == action).into())
        }))
    }

    /// The actions of deterministic policy number `index`.
    pub fn policy(&self, index: usize) -> Vec<usize> {
        super::grid::digits(index, self.rewards.ncols(), self.rewards.nrows())
    }
}
