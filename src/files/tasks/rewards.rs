//! The rewards of a chain or an MDP in each shape that they can have, and the steps that pay them.

use nalgebra::DMatrix;

use crate::error::{Error, Result};
use crate::files::array::{Array, position};
use crate::files::listed::Place;
use crate::number::{Real, sum};
use crate::task::Step;

/// What a reward depends on.
#[derive(Clone, Copy, PartialEq)]
enum Per {
    State,
    StateAndAction,
    ActionAndState,
    Transition,
}

/// The sum of one or more arrays of rewards. A chain counts as an MDP with one action.
pub(super) struct Rewards<T> {
    actions: usize,
    states: usize,
    terms: Vec<(Per, Array<T>)>,
}

impl<T: Real> Rewards<T> {
    /// An array with a reward for each transition must be action×state×state by now.
    pub fn new(arrays: Vec<Array<T>>, actions: usize, states: usize) -> Result<Self> {
        let term = |array: Array<T>| {
            let array = array.padded(actions, states)?;
            let per = match array.shape[..] {
                [_, _, ..] if array.is_listed => Per::Transition,
                _ if array.is_vector(states) => Per::State,
                [rows, columns] if [rows, columns] == [states, actions] => Per::StateAndAction,
                [rows, columns] if [rows, columns] == [actions, states] => Per::ActionAndState,
                [rows, columns] if [1, rows, columns] == [actions, states, states] => Per::Transition,
                _ if array.shape == [actions, states, states] => Per::Transition,
                _ if actions == 1 => {
                    return Err(array.misshapen(format_args!(
                        "one reward for each of the {states} states, or for each transition, {states}×{states}"
                    )));
                }
                _ => {
                    return Err(array.misshapen(format_args!(
                        "one for each of the {states} states, or state×action, {states}×{actions}, or one for each transition"
                    )));
                }
            };
            Ok((per, array))
        };
        Ok(Self { actions, states, terms: arrays.into_iter().map(term).collect::<Result<_>>()? })
    }

    /// Where an array of this kind keeps the reward of a transition.
    fn entry(&self, per: Per, [action, state, next]: Place) -> usize {
        match per {
            Per::State => state,
            Per::StateAndAction => state * self.actions + action,
            Per::ActionAndState => action * self.states + state,
            Per::Transition => (action * self.states + state) * self.states + next,
        }
    }

    /// The position of a reward of −∞ that the `action` can get in the `state`, given its `row` of transitions.
    pub fn forbidding(&self, action: usize, state: usize, row: &[T]) -> Option<String> {
        self.terms.iter().filter(|(_, array)| !array.forbidden.is_empty()).find_map(|(per, array)| {
            let mut reached = (0..self.states).filter(|&next| !row[next].is_zero());
            let next = reached.find(|&next| {
                array.forbidden.binary_search(&self.entry(*per, [action, state, next])).is_ok()
            })?;
            Some(position(&[state, next][..1 + usize::from(*per == Per::Transition)]))
        })
    }

    /// The state×action rewards, if the state and the action settle each one.
    pub fn settled(&self) -> Option<DMatrix<T>> {
        let reward = |state: usize, action: usize| {
            sum(self.terms.iter().map(|(per, array)| &array.entries[self.entry(*per, [action, state, 0])]))
        };
        let is_settled = self.terms.iter().all(|(per, _)| *per != Per::Transition);
        is_settled.then(|| DMatrix::from_fn(self.states, self.actions, reward))
    }

    /// What can happen when the `action` is taken in the `state`.
    pub fn steps(&self, action: usize, state: usize, transitions: &Array<T>) -> Result<Vec<Step<T>>> {
        let row = &transitions.entries[(action * self.states + state) * self.states..][..self.states];
        let mut steps = Vec::new();
        for (next, probability) in row.iter().enumerate().filter(|(_, probability)| !probability.is_zero()) {
            let place = [action, state, next];
            let lines =
                transitions.repeats.get(&place).map_or(std::slice::from_ref(probability), Vec::as_slice);
            let rewards = self
                .paid_on(place, lines)
                .map_err(|error| error.at(format!("from state {state} to state {next}")))?;
            // The row may have been rescaled since its lines were read.
            let total = sum(lines);
            steps.extend(lines.iter().zip(rewards).map(|(line, reward)| Step {
                probability: if lines.len() == 1 {
                    line.clone()
                } else {
                    probability.times(line).over(&total)
                },
                next,
                reward,
            }));
        }
        Ok(steps)
    }

    /// The reward of each of the `lines` that give a probability to one transition.
    ///
    /// PRISM has a line for each action that makes the transition, and lists their rewards in the same order,
    /// but leaves out those that are 0.
    fn paid_on(&self, place: Place, lines: &[T]) -> Result<Vec<T>> {
        let mut paid = vec![T::zero(); lines.len()];
        let mut is_interchangeable = lines.iter().all(|line| *line == lines[0]);
        for (per, array) in &self.terms {
            let reward = &array.entries[self.entry(*per, place)];
            let repeated = array.repeats.get(&place);
            if repeated.is_none() && (*per != Per::Transition || !array.is_listed || reward.is_zero()) {
                paid.iter_mut().for_each(|total| *total += reward.clone());
                continue;
            }
            let listed = repeated.map_or(std::slice::from_ref(reward), Vec::as_slice);
            let (given, needed) = (listed.len(), lines.len());
            if given > needed || (given < needed && !is_interchangeable) {
                return Err(Error::input(format!(
                    "the transitions have {needed} lines and the rewards have {given}, so it is open which line pays what; list one reward for each line, 0 too, in the same order"
                )));
            }
            paid.iter_mut().zip(listed).for_each(|(total, reward)| *total += reward.clone());
            is_interchangeable &= paid.iter().all(|total| *total == paid[0]);
        }
        Ok(paid)
    }
}
