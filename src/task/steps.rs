//! What can happen in one step from a state: the distribution over (reward, next state).
//!
//! The values and the `model` context need only the mean reward r(s). Every other context shows the
//! reward of the step that was taken, so a task whose rewards are noisy keeps the whole distribution.

use std::cmp::Ordering;

use nalgebra::DMatrix;

use super::Task;
use crate::error::{Error, Result};
use crate::limits;
use crate::number::{Field, Rational, Real, Ring};

/// One thing that can happen in a state.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Step<T = Rational> {
    /// The chance of this step, given the state.
    pub probability: T,
    /// The state that it leads to.
    pub next: usize,
    /// The reward that it pays.
    pub reward: T,
}

/// Names one step of a task in a few bytes. [`Task::reward_on`] gives its reward.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Transition {
    from: u16,
    to: u16,
    /// The step's place in the list of a noisy state; 0 for any other state.
    place: u16,
}

impl Transition {
    fn new(from: usize, to: usize, place: usize) -> Self {
        Self { from: from as u16, to: to as u16, place: place as u16 }
    }

    /// The step `from` a state that always pays the same `to` any other.
    pub fn plain(from: usize, to: usize) -> Self {
        Self::new(from, to, 0)
    }

    /// The state that it leaves.
    pub fn from(self) -> usize {
        self.from.into()
    }

    /// The state that it enters.
    pub fn to(self) -> usize {
        self.to.into()
    }
}

/// The steps of the noisy states: those whose reward is not always the same.
///
/// It has no lists if no state is noisy. Otherwise it has one for each state, which is empty unless that
/// state is noisy. A list is sorted by next state and reward, and has no step twice and none of chance 0.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct RewardNoise<T>(Vec<Vec<Step<T>>>);

impl<T> RewardNoise<T> {
    pub const NONE: Self = Self(Vec::new());

    pub fn is_none(&self) -> bool {
        self.0.is_empty()
    }

    /// The steps of `state` if it is noisy, and else none.
    pub fn of(&self, state: usize) -> &[Step<T>] {
        self.0.get(state).map_or(&[], Vec::as_slice)
    }

    pub fn map<U>(&self, convert: impl Fn(&T) -> U) -> RewardNoise<U> {
        let step = |step: &Step<T>| Step {
            probability: convert(&step.probability),
            next: step.next,
            reward: convert(&step.reward),
        };
        RewardNoise(self.0.iter().map(|steps| steps.iter().map(step).collect()).collect())
    }
}

impl<T: Ring> RewardNoise<T> {
    /// The steps from `state`, given its row of the transition matrix and its mean reward.
    pub(super) fn steps(&self, state: usize, transitions: &DMatrix<T>, mean: &T) -> Vec<Step<T>> {
        if !self.of(state).is_empty() {
            return self.of(state).to_vec();
        }
        let step =
            |next| Step { probability: transitions[(state, next)].clone(), next, reward: mean.clone() };
        (0..transitions.ncols()).filter(|&next| !transitions[(state, next)].is_zero()).map(step).collect()
    }
}

/// The transition matrix, the mean rewards and the noise of a list of steps for each state.
/// It does not check that the rows sum to 1.
pub(super) fn summarise<T: Real>(lists: Vec<Vec<Step<T>>>) -> Result<(DMatrix<T>, Vec<T>, RewardNoise<T>)> {
    let states = lists.len();
    limits::at_most(states, limits::STATES, "states", "lump states, or drop the unreachable ones")?;
    let (mut transitions, mut means, mut noise) = (DMatrix::<T>::zeros(states, states), vec![], vec![]);
    for (state, steps) in lists.into_iter().enumerate() {
        let steps = tidied(steps, states).map_err(|error| error.at(format!("state {state}")))?;
        let mut mean = T::zero();
        for step in &steps {
            transitions[(state, step.next)] += step.probability.clone();
            mean.add_times(&step.probability, &step.reward);
        }
        let is_noisy = steps.iter().any(|step| step.reward != steps[0].reward);
        // A constant reward is kept as it is, as in floats the probabilities need not sum to exactly 1.
        means.push(steps.first().filter(|_| !is_noisy).map_or(mean, |step| step.reward.clone()));
        noise.push(if is_noisy { steps } else { Vec::new() });
    }
    if noise.iter().all(Vec::is_empty) {
        noise.clear();
    }
    Ok((transitions, means, RewardNoise(noise)))
}

/// The `steps` that can happen, sorted, with equal ones joined.
fn tidied<T: Real>(mut steps: Vec<Step<T>>, states: usize) -> Result<Vec<Step<T>>> {
    for Step { probability, next, reward } in &steps {
        if *next >= states {
            return Err(Error::input(format!("a step leads to state {next}, but there are {states} states")));
        }
        if probability.partial_cmp(&T::zero()).is_none_or(Ordering::is_lt) {
            return Err(Error::input(format!("a step has the probability {probability}; give 0 or more")));
        }
        if reward.partial_cmp(reward).is_none() {
            return Err(Error::input("a step has a reward that is not a number"));
        }
    }
    steps.retain(|step| !step.probability.is_zero());
    steps.sort_by(|a, b| (a.next, &a.reward).partial_cmp(&(b.next, &b.reward)).unwrap_or(Ordering::Equal));
    steps.dedup_by(|later, kept| {
        let is_same = (later.next, &later.reward) == (kept.next, &kept.reward);
        if is_same {
            kept.probability += later.probability.clone();
        }
        is_same
    });
    let remedy = "round the rewards to fewer values";
    limits::at_most(steps.len(), u16::MAX.into(), "different steps from one state", remedy)?;
    Ok(steps)
}

impl<T: Real> Task<T> {
    /// A task in which `steps[s]` is the distribution over (reward, next state) in the state s.
    ///
    /// ```
    /// use ictd::{Rational, Step, Task};
    /// let half = Rational::new(1, 2);
    /// let paying = |reward: i64| Step { probability: half.clone(), next: 0, reward: reward.into() };
    /// let coin = Task::from_steps(half.clone(), vec![vec![paying(3), paying(-1)]])?;
    /// assert!(coin.has_reward_noise());
    /// assert_eq!(coin.rewards(), [1.into()]);
    /// # Ok::<(), ictd::Error>(())
    /// ```
    pub fn from_steps(discount: T, steps: Vec<Vec<Step<T>>>) -> Result<Self> {
        let (transitions, rewards, noise) = summarise(steps)?;
        Ok(Self { noise, ..Self::new(discount, transitions, rewards)? })
    }
}

impl<T: Ring> Task<T> {
    /// Whether some state can pay more than one reward.
    pub fn has_reward_noise(&self) -> bool {
        !self.noise.is_none()
    }

    /// The steps that can happen in `state`, in order of next state and then of reward.
    pub fn steps(&self, state: usize) -> Vec<Step<T>> {
        self.noise.steps(state, &self.transitions, &self.rewards[state])
    }

    /// The name and the chance of each of the [`steps`](Self::steps) from `state`.
    pub(crate) fn transitions_from(&self, state: usize) -> impl Iterator<Item = (Transition, &T)> {
        let noisy = self.noise.of(state);
        let plain = (0..if noisy.is_empty() { self.states() } else { 0 })
            .map(move |to| (Transition::plain(state, to), &self.transitions[(state, to)]))
            .filter(|(_, probability)| !probability.is_zero());
        let listed = noisy.iter().enumerate();
        plain.chain(
            listed.map(move |(place, step)| (Transition::new(state, step.next, place), &step.probability)),
        )
    }

    /// The reward that `transition` pays.
    #[inline]
    pub(crate) fn reward_on(&self, transition: Transition) -> &T {
        let step = self.noise.of(transition.from()).get(usize::from(transition.place));
        step.map_or_else(|| &self.rewards[transition.from()], |step| &step.reward)
    }
}

impl<T: Field> Task<T> {
    /// The steps that lead `from` one state `to` another, each with its chance given both states.
    ///
    /// If `from` always pays the same, there is one, even where the chain cannot go that way.
    pub(crate) fn transitions_between(&self, from: usize, to: usize) -> Result<Vec<(Transition, T)>> {
        if self.noise.of(from).is_empty() {
            return Ok(vec![(Transition::plain(from, to), T::one())]);
        }
        let found: Vec<_> = self.transitions_from(from).filter(|(step, _)| step.to() == to).collect();
        match found[..] {
            [] => Err(Error::input(format!(
                "the path goes from state {from} to state {to}, which the task cannot do, and the reward in state {from} depends on the step; give a path that can occur"
            ))),
            [(only, _)] => Ok(vec![(only, T::one())]),
            _ => Ok(found
                .iter()
                .map(|(step, chance)| (*step, chance.over(&self.transitions[(from, to)])))
                .collect()),
        }
    }
}
