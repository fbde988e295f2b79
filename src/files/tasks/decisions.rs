//! From the arrays of an MDP to its matrices, the actions that each state has, and its policy.

use nalgebra::DMatrix;

use super::options::Axes;
use super::remarks::Remarks;
use super::rewards::Rewards;
use super::supplied::Policy;
use crate::error::{Error, Result};
use crate::files::array::{Array, Width};
use crate::number::Real;
use crate::task::{DecisionProcess, Step};

/// An MDP, and for each state the actions that a policy may take there.
pub(super) struct Decisions<T> {
    pub mdp: DecisionProcess<T>,
    pub choices: Vec<Vec<usize>>,
}

impl<T: Real> Decisions<T> {
    /// An action is not available in a state where it has no transitions or a reward of −∞.
    pub fn new(
        discount: T,
        transitions: Array<T>,
        rewards: Vec<Array<T>>,
        axes: Axes,
        normalize: bool,
        remarks: &mut Remarks,
    ) -> Result<Self> {
        let in_order = |array: Array<T>| {
            if array.shape == transitions.shape && !array.is_listed {
                array.permuted(axes.order())
            } else {
                array
            }
        };
        let rewards = rewards.into_iter().map(in_order).collect();
        let mut transitions = transitions.permuted(axes.order());
        let (actions, states) = (transitions.shape[0], transitions.shape[1]);
        let rewards = Rewards::new(rewards, actions, states).map_err(|error| error.at("rewards"))?;

        let mut choices = vec![Vec::new(); states];
        let leniency = transitions.leniency(normalize);
        for (action, rows) in transitions.entries.chunks_mut(states * states).enumerate() {
            for (state, row) in rows.chunks_mut(states).enumerate() {
                if row.iter().all(T::is_zero) || rewards.forbidding(action, state, row).is_some() {
                    // No policy takes it; a loop keeps its row a distribution.
                    row.fill(T::zero());
                    row[state] = T::one();
                    remarks.unavailable += 1;
                } else {
                    choices[state].push(action);
                }
            }
            let mended = remarks.repairs.mend_rows(rows, states, leniency);
            mended.map_err(|error| error.at(format!("transitions: action {action}")))?;
        }
        if let Some(state) = choices.iter().position(Vec::is_empty) {
            return Err(Error::input(format!(
                "every action of state {state} has no transitions or a reward of −∞; give a terminal state a transition to itself"
            )));
        }
        if let Some(rewards) = rewards.settled() {
            return Ok(Self {
                mdp: DecisionProcess::new(discount, transitions.into_matrices(), rewards),
                choices,
            });
        }
        let steps = |action: usize, state: usize| {
            if choices[state].contains(&action) {
                rewards
                    .steps(action, state, &transitions)
                    .map_err(|error| error.at(format!("rewards: action {action}")))
            } else {
                Ok(vec![Step { probability: T::one(), next: state, reward: T::zero() }])
            }
        };
        let steps = (0..actions).map(|action| (0..states).map(|state| steps(action, state)).collect());
        Ok(Self { mdp: DecisionProcess::from_steps(discount, steps.collect::<Result<_>>()?)?, choices })
    }

    /// The state×action probabilities.
    pub fn policy(&self, given: Policy<T>, normalize: bool, remarks: &mut Remarks) -> Result<DMatrix<T>> {
        let (states, actions) = self.mdp.rewards.shape();
        let matrix = match given {
            Policy::Uniform => DMatrix::from_fn(states, actions, |state, action| {
                let choices = &self.choices[state];
                T::fraction(choices.contains(&action).into(), choices.len() as i64)
            }),
            Policy::Given(mut array) if array.shape == [states, actions] && !is_first_action(&array) => {
                let leniency = array.leniency(normalize);
                remarks.repairs.mend_rows(&mut array.entries, actions, leniency)?;
                array.into_matrices().remove(0)
            }
            Policy::Given(array) if array.is_vector(states) => {
                DMatrix::from_fn(states, actions, |state, action| {
                    T::whole((array.entries[state] == T::whole(action as i64)).into())
                })
            }
            Policy::Given(array) => {
                return Err(array.misshapen(format_args!(
                    "`uniform`, an action for each of the {states} states, or state×action probabilities, {states}×{actions}"
                )));
            }
        };
        for (state, (row, choices)) in matrix.row_iter().zip(&self.choices).enumerate() {
            let mut taken = (0..actions).filter(|&action| !row[action].is_zero()).peekable();
            if taken.peek().is_none() || taken.any(|action| !choices.contains(&action)) {
                return Err(Error::input(format!(
                    "state {state} has no such action; those with transitions and a finite reward are {choices:?}"
                )));
            }
        }
        Ok(matrix)
    }
}

/// Whether this is a column of zeros, which names the only action and is no distribution.
fn is_first_action<T: Real>(policy: &Array<T>) -> bool {
    policy.shape[1] == 1 && policy.entries.iter().all(T::is_zero)
}

/// The order of the axes of an MDP's `transitions`: the one that is `stated`, or the only one that fits, or else
/// the `default`.
pub(super) fn axes<T: Real>(
    transitions: &Array<T>,
    stated: Option<Axes>,
    default: Option<Axes>,
    remarks: &mut Remarks,
) -> Result<Axes> {
    let shape = &transitions.shape;
    let fits = |axes: &Axes| {
        let [_, state, next] = axes.order();
        shape.len() == 3 && shape[state] == shape[next] && !transitions.entries.is_empty()
    };
    let axes = match stated {
        Some(axes) if fits(&axes) => axes,
        Some(axes) => {
            return Err(transitions.misshapen(format_args!("{}, or leave out ⟦layout⟧", axes.shape())));
        }
        None if Axes::ALL.iter().all(fits) && shape[0] > 1 => default.ok_or_else(|| {
            Error::input(
                "there are as many actions as states, so the shape does not settle the order of the axes; give ⟦layout=ass⟧ for action×state×state, ⟦layout=sas⟧ for state×action×state or ⟦layout=ssa⟧ for state×state×action",
            )
        })?,
        None => {
            let wanted = || transitions.misshapen("a state×state matrix, or action×state×state for an MDP");
            let axes = Axes::ALL.iter().copied().find(fits).ok_or_else(wanted)?;
            remarks.settled = Some(axes).filter(|axes| *axes != Axes::ActionFirst);
            axes
        }
    };
    Width::States.check(shape[axes.order()[1]]).map(|()| axes)
}
