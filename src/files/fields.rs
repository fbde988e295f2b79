//! From the arrays of one task, in whatever format they came, to a checked task or MDP.

use nalgebra::DMatrix;

use super::entry::{Entry, Policies, Rest};
use super::{Array, Width};
use crate::error::{Error, Result, suggest};
use crate::number::{Rational, Real, sum};
use crate::task::{Mdp, Task, rescale_rows, rescale_vector};

/// The keys of a task.
pub(super) const KEYS: [&str; 7] =
    ["gamma", "transitions", "rewards", "features", "query", "weight", "policy"];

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

/// What the command line gives every task of a file, in place of the file's own.
#[derive(Clone, Debug, Default)]
pub struct Supplied {
    pub gamma: Option<Rational>,
    pub rewards: Option<Array<Rational>>,
    pub features: Option<Array<Rational>>,
    pub query: Option<Query<Rational>>,
    pub policy: Option<Array<Rational>>,
}

/// One task as a file gives it.
pub(super) struct Fields<T> {
    gamma: Option<Array<T>>,
    transitions: Option<Array<T>>,
    rewards: Option<Array<T>>,
    features: Option<Array<T>>,
    query: Query<T>,
    weight: Option<Array<T>>,
    policy: Option<Array<T>>,
    /// How many actions each state has, where they differ.
    choices: Option<Vec<usize>>,
}

impl<T: Real> Fields<T> {
    /// Asks `read` for each array, and `query` for the query, unless they are `supplied`.
    pub fn gather(
        supplied: &Supplied,
        query: impl FnOnce() -> Result<Option<Query<T>>>,
        mut read: impl FnMut(&str, Width) -> Result<Option<Array<T>>>,
    ) -> Result<Self> {
        let mut field = |key: &str, width: Width, given: Option<&Array<Rational>>| match given {
            Some(array) => Ok(Some(array.map(T::from_rational))),
            None => read(key, width),
        };
        Ok(Self {
            gamma: field("gamma", Width::Any, supplied.gamma.clone().map(Array::scalar).as_ref())?,
            transitions: field("transitions", Width::States, None)?,
            rewards: field("rewards", Width::States, supplied.rewards.as_ref())?,
            features: field("features", Width::Features, supplied.features.as_ref())?,
            weight: field("weight", Width::Any, None)?,
            policy: field("policy", Width::States, supplied.policy.as_ref())?,
            query: match &supplied.query {
                None => query()?.unwrap_or(Query::Stationary),
                Some(Query::Stationary) => Query::Stationary,
                Some(Query::Uniform) => Query::Uniform,
                Some(Query::State(state)) => Query::State(*state),
                Some(Query::Given(array)) => Query::Given(array.map(T::from_rational)),
            },
            choices: None,
        })
    }

    /// Limits state s of an MDP to its first `choices[s]` actions.
    pub fn with_choices(self, choices: Vec<usize>) -> Self {
        Self { choices: Some(choices), ..self }
    }

    /// The checked entry, and the number of distributions that were rescaled.
    pub fn build(self) -> Result<(Entry<T>, usize)> {
        let missing = |key: &str, remedy: &str| Error::input(format!("`{key}` is missing; {remedy}"));
        let transitions = self.transitions.ok_or_else(|| missing("transitions", "every task needs them"))?;
        let rewards = self.rewards.ok_or_else(|| missing("rewards", "add them, or give --rewards"))?;
        let gamma = self.gamma.ok_or_else(|| missing("gamma", "add the discount, or give --gamma"))?;
        let discount = gamma.into_scalar().map_err(at("gamma"))?;
        let mut rescaled = 0;
        let mut matrices = transition_matrices(&transitions, &mut rescaled).map_err(at("transitions"))?;
        let states = matrices[0].nrows();
        let weight = self.weight.map_or(Ok(T::one()), Array::into_scalar).map_err(at("weight"))?;
        let features =
            self.features.map(|array| features(array, states)).transpose().map_err(at("features"))?;
        let query = query(self.query, states, &mut rescaled).map_err(at("query"))?;
        let rest = Rest { features, query, weight };

        if transitions.shape.len() == 2 {
            if self.policy.is_some() {
                return Err(Error::input(
                    "there is a policy but no actions; give transitions as action×state×state",
                ));
            }
            let rewards = for_each_state(rewards, states, "reward").map_err(at("rewards"))?;
            return Ok((
                Entry::One(rest.complete(Task::new(discount, matrices.remove(0), rewards)?)?),
                rescaled,
            ));
        }
        let choices = self.choices.unwrap_or_else(|| vec![matrices.len(); states]);
        let rewards = action_rewards(rewards, &matrices).map_err(at("rewards"))?;
        let mdp = Mdp { discount, transitions: matrices, rewards };
        if let Some(given) = self.policy {
            let given =
                policy(given, &choices, mdp.transitions.len(), &mut rescaled).map_err(at("policy"))?;
            return Ok((Entry::One(rest.complete(mdp.under(&given)?)?), rescaled));
        }
        Ok((Entry::Policies(Box::new(Policies::new(mdp, choices, rest)?)), rescaled))
    }
}

fn at(key: &'static str) -> impl Fn(Error) -> Error {
    move |error| error.at(key)
}

fn transition_matrices<T: Real>(array: &Array<T>, rescaled: &mut usize) -> Result<Vec<DMatrix<T>>> {
    let is_square = matches!(array.shape[..], [rows, columns] | [_, rows, columns] if rows == columns);
    if !is_square || array.entries.is_empty() {
        return Err(array.misshapen("a state×state matrix, or action×state×state for an MDP"));
    }
    let mut matrices = array.matrices();
    for (action, matrix) in matrices.iter_mut().enumerate() {
        let place =
            |error: Error| if array.shape.len() == 3 { error.at(format!("action {action}")) } else { error };
        *rescaled += rescale_rows(matrix).map_err(place)?;
    }
    Ok(matrices)
}

fn for_each_state<T: Real>(array: Array<T>, states: usize, what: &str) -> Result<Vec<T>> {
    if !array.is_vector(states) {
        return Err(array.misshapen(format_args!("one {what} for each of the {states} states")));
    }
    Ok(array.entries)
}

fn features<T: Real>(array: Array<T>, states: usize) -> Result<DMatrix<T>> {
    match array.shape[..] {
        [rows] if rows == states => Ok(DMatrix::from_vec(states, 1, array.entries)),
        [rows, columns] if rows == states && columns > 0 => Ok(array.matrices().remove(0)),
        _ => Err(array.misshapen(format_args!("one row for each of the {states} states"))),
    }
}

fn query<T: Real>(query: Query<T>, states: usize, rescaled: &mut usize) -> Result<Option<Vec<T>>> {
    Ok(match query {
        Query::Stationary => None,
        Query::Uniform => Some(vec![T::fraction(1, states as i64); states]),
        Query::State(state) if state >= states => {
            return Err(Error::input(format!(
                "there is no state {state}; the states are 0 to {}",
                states - 1
            )));
        }
        Query::State(state) => Some((0..states).map(|other| T::whole((other == state).into())).collect()),
        Query::Given(array) => {
            let mut entries = for_each_state(array, states, "probability")?;
            *rescaled += rescale_vector(&mut entries)?;
            Some(entries)
        }
    })
}

/// The state×action rewards. One for each transition, as pymdptoolbox allows, gives its mean.
fn action_rewards<T: Real>(array: Array<T>, transitions: &[DMatrix<T>]) -> Result<DMatrix<T>> {
    let (states, actions) = (transitions[0].nrows(), transitions.len());
    if array.shape == [states, actions] {
        Ok(array.matrices().remove(0))
    } else if array.is_vector(states) {
        Ok(DMatrix::from_fn(states, actions, |state, _| array.entries[state].clone()))
    } else if array.shape == [actions, states, states] {
        let rewards = array.matrices();
        Ok(DMatrix::from_fn(states, actions, |state, action| {
            sum(&transitions[action].row(state).component_mul(&rewards[action].row(state)))
        }))
    } else {
        Err(array.misshapen(format_args!(
            "one for each of the {states} states, or state×action, {states}×{actions}"
        )))
    }
}

/// The state×action probabilities.
fn policy<T: Real>(
    array: Array<T>,
    choices: &[usize],
    actions: usize,
    rescaled: &mut usize,
) -> Result<DMatrix<T>> {
    let states = choices.len();
    let matrix = if array.shape == [states, actions] {
        let mut matrix = array.matrices().remove(0);
        *rescaled += rescale_rows(&mut matrix)?;
        matrix
    } else if array.is_vector(states) {
        DMatrix::from_fn(states, actions, |state, action| {
            T::whole((array.entries[state] == T::whole(action as i64)).into())
        })
    } else {
        return Err(array.misshapen(format_args!(
            "an action for each of the {states} states, or state×action probabilities, {states}×{actions}"
        )));
    };
    for (state, (row, &choices)) in matrix.row_iter().zip(choices).enumerate() {
        if row.iter().all(T::is_zero) || !row.iter().skip(choices).all(T::is_zero) {
            let last = choices - 1;
            return Err(Error::input(format!(
                "state {state} has no such action; its actions are 0 to {last}"
            )));
        }
    }
    Ok(matrix)
}
