//! What the Transformer is shown of a task.

use std::fmt;
use std::str::FromStr;

use nalgebra::DMatrix;

use super::counts::{Table, count, count_tables};
use super::{Batch, Columns, Solved, Task};
use crate::error::{Error, Result, suggest};
use crate::limits;
use crate::number::{Field, Ring, product};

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

/// One of the contexts that a [`Context`] can turn out to be, up to the order of its columns.
pub struct Outcome<T> {
    pub probability: T,
    /// The transitions with their weights; `None` for the model context.
    steps: Option<Vec<((usize, usize), T)>>,
    /// The length of a real trajectory.
    length: Option<usize>,
}

impl<T: Field> Solved<T> {
    /// Every outcome of `context` that has a positive probability.
    pub fn outcomes(&self, context: &Context) -> Result<Vec<Outcome<T>>> {
        context.check(self.task.states())?;
        let certain = |steps| vec![Outcome { probability: T::one(), steps, length: None }];
        Ok(match context {
            Context::Model => certain(None),
            Context::Path(path) => vec![self.along(path, T::one())],
            Context::InfiniteTrajectory => {
                let states = self.task.states();
                let pairs = (0..states).flat_map(|from| (0..states).map(move |to| (from, to)));
                let weighted =
                    pairs.map(|step| (step, self.query[step.0].times(&self.task.transitions[step])));
                certain(Some(weighted.filter(|(_, weight)| !weight.is_zero()).collect()))
            }
            Context::Trajectory(length) => {
                let tables = count_tables(&self.task.transitions, self.query.as_slice(), *length)?;
                tables
                    .into_iter()
                    .map(|(table, probability)| self.counted(&table, *length, probability))
                    .collect()
            }
        })
    }

    /// The outcome that is the transitions of `path`, in order.
    pub fn along(&self, path: &[usize], probability: T) -> Outcome<T> {
        let length = path.len() - 1;
        let weight = self.task.discount.share(1, length);
        let steps = path.windows(2).map(|step| ((step[0], step[1]), weight.clone()));
        Outcome { probability, steps: Some(steps.collect()), length: Some(length) }
    }

    /// [`along`](Self::along), with equal transitions merged into one column.
    pub fn merged_along(&self, path: &[usize], probability: T) -> Outcome<T> {
        let mut table = Table::new();
        path.windows(2).for_each(|step| count(&mut table, step[0] as u16, step[1] as u16));
        self.counted(&table, path.len() - 1, probability)
    }

    fn counted(&self, table: &Table, length: usize, probability: T) -> Outcome<T> {
        let step = |&(from, to, count): &(u16, u16, u16)| {
            ((from.into(), to.into()), self.task.discount.share(count.into(), length))
        };
        Outcome { probability, steps: Some(table.iter().map(step).collect()), length: Some(length) }
    }

    /// [`outcomes`](Self::outcomes) with the columns in order: a trajectory is listed path by path.
    pub fn ordered_outcomes(&self, context: &Context) -> Result<Vec<Outcome<T>>> {
        let Context::Trajectory(length) = context else { return self.outcomes(context) };
        context.check(self.task.states())?;
        let states = 0..self.task.states();
        let mut paths: Vec<(T, Vec<usize>)> = vec![(T::one(), Vec::new())];
        for _ in 0..=*length {
            let mut longer = Vec::new();
            for (probability, path) in &paths {
                for to in states.clone() {
                    let step =
                        path.last().map_or(&self.query[to], |&from| &self.task.transitions[(from, to)]);
                    if !step.is_zero() {
                        longer.push((probability.times(step), [&path[..], &[to]].concat()));
                    }
                }
                let remedy = "use a shorter trajectory, or estimate with ⟦samples=1000⟧";
                limits::at_most(longer.len(), limits::COUNT_TABLES, "paths to list", remedy)?;
                limits::at_most(
                    longer.len() * length,
                    limits::HELD_NUMBERS,
                    "steps of paths to list",
                    remedy,
                )?;
            }
            paths = longer;
        }
        Ok(paths.into_iter().map(|(probability, path)| self.along(&path, probability)).collect())
    }

    /// The transitions of one outcome.
    pub fn batch(&self, outcome: &Outcome<T>) -> Result<Batch<T>> {
        let task = &self.task;
        let (features, next, rewards, weights) = match &outcome.steps {
            None => {
                let next = product(&task.transitions, &task.features).transpose();
                (task.features.transpose(), next, task.rewards.clone(), vec![T::one(); task.states()])
            }
            Some(steps) => {
                limits::fits_memory(2 * task.dimension() * steps.len() * size_of::<T>())?;
                let (from, to): (Vec<usize>, Vec<usize>) = steps.iter().map(|(step, _)| *step).unzip();
                let [features, next] =
                    [&from, &to].map(|states| task.features.select_rows(states).transpose());
                let weights = steps.iter().map(|(_, weight)| weight.clone()).collect();
                (features, next, task.rewards.select_rows(&from), weights)
            }
        };
        let (weights, discount) = (DMatrix::from_vec(rewards.len(), 1, weights), task.discount.clone());
        Ok(Batch { features, next, rewards, weights, discount, scores: None, length: outcome.length })
    }

    /// [`Batch::columns`] of one outcome, made directly.
    pub fn columns(&self, outcome: &Outcome<T>) -> Result<Columns<T>> {
        let task = &self.task;
        let (dimension, count) = (task.dimension(), outcome.steps.as_ref().map_or(task.states(), Vec::len));
        let size = Columns::<T>::size(dimension);
        limits::fits_memory(size * count * size_of::<T>())?;
        let step = |column: usize| outcome.steps.as_ref().map(|steps| &steps[column]);
        let entries = DMatrix::from_fn(size, count, |row, column| {
            let state = step(column).map_or(column, |((from, _), _)| *from);
            match step(column) {
                _ if row < dimension => task.features[(state, row)].clone(),
                _ if row == size - 1 => task.rewards[state].clone(),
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

impl<T: Ring> Task<T> {
    /// The most columns that a context can have, once equal ones of a trajectory are merged.
    pub(crate) fn most_columns(&self, context: &Context) -> usize {
        let transitions = || self.transitions.iter().filter(|probability| !probability.is_zero()).count();
        match context {
            Context::Model => self.states(),
            Context::Trajectory(length) => transitions().min(*length),
            Context::InfiniteTrajectory => transitions(),
            Context::Path(path) => path.len(),
        }
    }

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
    /// N, for a real trajectory.
    pub(crate) fn length(&self) -> Option<usize> {
        match self {
            Self::Model | Self::InfiniteTrajectory => None,
            Self::Trajectory(length) => Some(*length),
            Self::Path(path) => Some(path.len().saturating_sub(1)),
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
