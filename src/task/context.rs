//! What the Transformer is shown of a task.

use std::fmt;
use std::str::FromStr;

use nalgebra::DMatrix;

use super::counts::count_tables;
use super::{Solved, Task};
use crate::error::{Error, Result, suggest};
use crate::limits;
use crate::number::{Field, Ring};

/// The kind of context. Each column is (φ(s); γφ′; r(s)) and has a weight.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Context {
    /// `model`: one column of weight 1 for each state, with the expected next features.
    #[default]
    Model,
    /// `trajectory:N`: N sampled transitions of weight 1/N, starting from the query distribution.
    Trajectory(usize),
    /// `trajectory:inf`: one column of weight μ(s)T(s,s′) for each pair of states.
    InfiniteTrajectory,
    /// `path:0,1,…`: the transitions of one given trajectory, each of weight 1/N.
    Path(Vec<usize>),
}

/// One context: its columns, D×n, and their weights, n×1.
#[derive(Clone, Debug, PartialEq)]
pub struct Columns<T> {
    pub entries: DMatrix<T>,
    pub weights: DMatrix<T>,
}

/// One of the contexts that a [`Context`] can turn out to be, up to the order of its columns.
pub struct Outcome<T> {
    pub probability: T,
    /// The transitions with their weights; `None` for the model context.
    steps: Option<Vec<((usize, usize), T)>>,
}

impl<T: Field> Solved<T> {
    /// Every outcome of `context` that has a positive probability.
    pub fn outcomes(&self, context: &Context) -> Result<Vec<Outcome<T>>> {
        context.check(self.task.states())?;
        let certain =
            |steps: Option<Vec<((usize, usize), T)>>| vec![Outcome { probability: T::one(), steps }];
        let share = |count: usize, length: usize| self.task.discount.share(count, length);
        Ok(match context {
            Context::Model => certain(None),
            Context::Path(path) => certain(Some(
                path.windows(2).map(|step| ((step[0], step[1]), share(1, path.len() - 1))).collect(),
            )),
            Context::InfiniteTrajectory => {
                let states = self.task.states();
                let pairs = (0..states).flat_map(|from| (0..states).map(move |to| (from, to)));
                let weighted =
                    pairs.map(|step| (step, self.query[step.0].times(&self.task.transitions[step])));
                certain(Some(weighted.filter(|(_, weight)| !weight.is_zero()).collect()))
            }
            Context::Trajectory(length) => {
                let tables = count_tables(&self.task.transitions, self.query.as_slice(), *length)?;
                let outcome = |(table, probability): (super::counts::Table, T)| {
                    let steps = table
                        .iter()
                        .map(|&(from, to, count)| ((from.into(), to.into()), share(count.into(), *length)));
                    Outcome { probability, steps: Some(steps.collect()) }
                };
                tables.into_iter().map(outcome).collect()
            }
        })
    }

    /// The columns of one outcome.
    pub fn columns(&self, outcome: &Outcome<T>) -> Result<Columns<T>> {
        let task = &self.task;
        let (dimension, count) = (task.dimension(), outcome.steps.as_ref().map_or(task.states(), Vec::len));
        limits::fits_memory((2 * dimension + 1) * count * size_of::<T>())?;
        let step = |column: usize| outcome.steps.as_ref().map(|steps| &steps[column]);
        let entries = DMatrix::from_fn(2 * dimension + 1, count, |row, column| {
            let state = step(column).map_or(column, |((from, _), _)| *from);
            match step(column) {
                _ if row < dimension => task.features[(state, row)].clone(),
                _ if row == 2 * dimension => task.rewards[state].clone(),
                None => self.next_features[(state, row - dimension)].clone(),
                Some(((_, to), _)) => task.discount.times(&task.features[(*to, row - dimension)]),
            }
        });
        let weights = DMatrix::from_fn(count, 1, |column, _| {
            step(column).map_or_else(T::one, |(_, weight)| weight.clone())
        });
        Ok(Columns { entries, weights })
    }
}

impl<T: Ring> Columns<T> {
    /// The columns, each times its weight.
    pub fn weighted(&self) -> DMatrix<T> {
        self.entries.map_with_location(|_, column, entry| entry.times(&self.weights[column]))
    }
}

impl<T: Ring> Task<T> {
    /// Refuses too many count tables without solving the task, if that is the costlier of the two.
    /// Which tables occur depends only on which probabilities are 0.
    pub(crate) fn check_count_tables(&self, context: &Context) -> Result<()> {
        let (Context::Trajectory(length), 50..) = (context, self.states()) else {
            return Ok(());
        };
        context.check(self.states())?;
        let pattern = self.map(|number| f64::from(!number.is_zero()));
        let start = match &pattern.query {
            Some(query) => query.as_slice().to_vec(),
            None => {
                let class = self.only_closed_class()?;
                (0..self.states()).map(|state| f64::from(class.contains(&state))).collect()
            }
        };
        count_tables(&pattern.transitions, &start, *length).map(drop)
    }
}

impl Context {
    /// The most columns that the context can have for a task of `states` states.
    pub(crate) fn most_columns(&self, states: usize) -> usize {
        match self {
            Self::Model => states,
            Self::Trajectory(length) => (states * states).min(*length),
            Self::InfiniteTrajectory => states * states,
            Self::Path(path) => path.len(),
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
        limits::at_most(length, limits::CONTEXT_LENGTH, "transitions in a context", "use `trajectory:inf`")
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
