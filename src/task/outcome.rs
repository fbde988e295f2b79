//! The contexts that a task can give, each with its chance.

use nalgebra::DMatrix;

use super::counts::{Table, count_tables, table_of};
use super::{Batch, Columns, Context, Solved, Task, Transition};
use crate::error::Result;
use crate::limits;
use crate::number::{Field, Ring, product};

/// One of the contexts that a [`Context`] can turn out to be.
#[derive(Clone, Debug)]
pub struct Outcome<T> {
    /// Its chance, or the importance weight of a sample.
    pub probability: T,
    /// The transitions with the weights of their columns; `None` for the model context.
    columns: Option<Vec<(Transition, T)>>,
    /// The length of a real trajectory.
    length: Option<usize>,
}

/// The steps that a walk can take next, with their chances, given the time and its state.
pub(super) type Onward<'a, T> = dyn Fn(usize, usize) -> &'a [(Transition, T)] + 'a;

impl<T: Field> Solved<T> {
    /// Every outcome of `context` that has a positive probability, for a model that ignores the order of
    /// its columns: walks that differ only in that order are one outcome.
    pub fn outcomes(&self, context: &Context) -> Result<Vec<Outcome<T>>> {
        self.outcomes_of(context, false)
    }

    /// [`outcomes`](Self::outcomes) with the columns in order: a trajectory is listed walk by walk.
    pub fn ordered_outcomes(&self, context: &Context) -> Result<Vec<Outcome<T>>> {
        self.outcomes_of(context, true)
    }

    fn outcomes_of(&self, context: &Context, ordered: bool) -> Result<Vec<Outcome<T>>> {
        let task = &self.task;
        context.check(task.states())?;
        let certain = |columns| Ok(vec![Outcome { probability: T::one(), columns, length: None }]);
        match context {
            Context::Model => certain(None),
            Context::InfiniteTrajectory => {
                let steps = (0..task.states()).flat_map(|state| task.transitions_from(state));
                let weighted = steps.map(|(step, chance)| (step, self.query[step.from()].times(chance)));
                certain(Some(weighted.filter(|(_, weight)| !weight.is_zero()).collect()))
            }
            Context::Trajectory(_) => {
                let steps = task.transitions_by_state();
                self.walks(self.query.as_slice(), context, &|_, state| &steps[state], ordered)
            }
            // The states are given, and the rewards are random where those do not settle them.
            Context::Path(path) => {
                let between = |pair: &[usize]| task.transitions_between(pair[0], pair[1]);
                let steps: Vec<_> = path.windows(2).map(between).collect::<Result<_>>()?;
                if steps.iter().all(|choices| choices.len() == 1) {
                    let walk: Vec<Transition> = steps.iter().map(|choices| choices[0].0).collect();
                    return Ok(vec![self.along(&walk, T::one())]);
                }
                let start: Vec<T> = (0..=path[0]).map(|state| T::whole((state == path[0]).into())).collect();
                self.walks(&start, context, &|time, _| &steps[time], ordered)
            }
        }
    }

    /// Every walk of the length of `context` from the distribution `start`, or every count table of them.
    fn walks(
        &self,
        start: &[T],
        context: &Context,
        onward: &Onward<'_, T>,
        ordered: bool,
    ) -> Result<Vec<Outcome<T>>> {
        let length = context.length().unwrap_or(0);
        if !ordered {
            let tables = count_tables(start, context, onward)?.into_iter();
            return Ok(tables
                .map(|(table, probability)| self.counted(&table, length, probability))
                .collect());
        }
        let starts = start.iter().enumerate().filter(|(_, probability)| !probability.is_zero());
        let mut walks: Vec<(T, usize, Vec<Transition>)> =
            starts.map(|(state, probability)| (probability.clone(), state, Vec::new())).collect();
        for time in 0..length {
            let (count, remedy) =
                (walks.iter().map(|(_, state, _)| onward(time, *state).len()).sum(), context.remedy());
            limits::at_most(count, limits::COUNT_TABLES, "paths to list", remedy)?;
            limits::at_most(count * length, limits::HELD_NUMBERS, "steps of paths to list", remedy)?;
            let mut longer = Vec::with_capacity(count);
            for (probability, state, walk) in &walks {
                longer.extend(onward(time, *state).iter().map(|(step, chance)| {
                    (probability.times(chance), step.to(), [&walk[..], &[*step]].concat())
                }));
            }
            walks = longer;
        }
        Ok(walks.into_iter().map(|(probability, _, walk)| self.along(&walk, probability)).collect())
    }

    /// The outcome that is the transitions of `walk`, in order.
    pub fn along(&self, walk: &[Transition], probability: T) -> Outcome<T> {
        let weight = self.task.discount.share(1, walk.len());
        let columns = walk.iter().map(|&transition| (transition, weight.clone()));
        Outcome { probability, columns: Some(columns.collect()), length: Some(walk.len()) }
    }

    /// [`along`](Self::along), with equal transitions merged into one column.
    pub fn merged_along(&self, walk: &[Transition], probability: T) -> Outcome<T> {
        self.counted(&table_of(walk), walk.len(), probability)
    }

    fn counted(&self, table: &Table, length: usize, probability: T) -> Outcome<T> {
        let column =
            |&(step, count): &(Transition, u16)| (step, self.task.discount.share(count.into(), length));
        Outcome { probability, columns: Some(table.iter().map(column).collect()), length: Some(length) }
    }

    /// The transitions of one outcome.
    pub fn batch(&self, outcome: &Outcome<T>) -> Result<Batch<T>> {
        let task = &self.task;
        let (features, next, rewards, weights) = match &outcome.columns {
            None => {
                let next = product(&task.transitions, task.features()).transpose();
                (task.features.transpose(), next, task.rewards().to_vec(), vec![T::one(); task.states()])
            }
            Some(columns) => {
                limits::fits_memory(2 * task.dimension() * columns.len() * size_of::<T>())?;
                let [features, next] = [Transition::from, Transition::to].map(|end| {
                    DMatrix::from_fn(task.dimension(), columns.len(), |row, column| {
                        task.features[(end(columns[column].0), row)].clone()
                    })
                });
                let (rewards, weights) = columns
                    .iter()
                    .map(|(step, weight)| (task.reward_on(*step).clone(), weight.clone()))
                    .unzip();
                (features, next, rewards, weights)
            }
        };
        let [rewards, weights] =
            [rewards, weights].map(|entries| DMatrix::from_vec(entries.len(), 1, entries));
        let discount = task.discount.clone();
        Ok(Batch { features, next, rewards, weights, discount, scores: None, length: outcome.length })
    }

    /// [`Batch::columns`] of one outcome, made directly.
    pub fn columns(&self, outcome: &Outcome<T>) -> Result<Columns<T>> {
        let task = &self.task;
        let (dimension, count) = (task.dimension(), outcome.columns.as_ref().map_or(task.states(), Vec::len));
        let size = Columns::<T>::size(dimension);
        limits::fits_memory(size * count * size_of::<T>())?;
        let (mut entries, mut weights) = (Vec::with_capacity(size * count), Vec::with_capacity(count));
        let features = |state: usize| (0..dimension).map(move |feature| &task.features[(state, feature)]);
        for column in 0..count {
            if let Some((step, weight)) = outcome.columns.as_ref().map(|columns| &columns[column]) {
                entries.extend(features(step.from()).cloned());
                entries.extend(features(step.to()).map(|next| task.discount.times(next)));
                entries.push(task.reward_on(*step).clone());
                weights.push(weight.clone());
            } else {
                entries.extend(features(column).cloned());
                entries.extend((0..dimension).map(|feature| self.next_features[(column, feature)].clone()));
                entries.push(task.rewards[column].clone());
                weights.push(T::one());
            }
        }
        Ok(Columns {
            entries: DMatrix::from_vec(size, count, entries),
            weights: DMatrix::from_vec(count, 1, weights),
        })
    }
}

impl<T: Ring> Task<T> {
    fn transitions_by_state(&self) -> Vec<Vec<(Transition, T)>> {
        let from =
            |state| self.transitions_from(state).map(|(step, chance)| (step, chance.clone())).collect();
        (0..self.states()).map(from).collect()
    }

    /// The most columns that a context can have, once equal ones of a trajectory are merged.
    pub(crate) fn most_columns(&self, context: &Context) -> usize {
        let transitions =
            || (0..self.states()).map(|state| self.transitions_from(state).count()).sum::<usize>();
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
        let (Context::Trajectory(_), 50..) = (context, self.states()) else {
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
        let steps = pattern.transitions_by_state();
        count_tables(&start, context, &|_, state| &steps[state]).map(drop)
    }
}
