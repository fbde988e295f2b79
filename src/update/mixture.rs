//! The contexts of a mixture of tasks, each with its weight. Nothing here knows what model reads them.

use std::ops::Range;

use nalgebra::DMatrix;

use super::{Question, Target};
use crate::error::{Error, Result};
use crate::meter::Stage;
use crate::number::Field;
use crate::task::{Batch, Outcome, Solved, Task};

/// Solved tasks are handed on as soon as they hold this many numbers.
const HELD_BY_A_RUN: usize = 1 << 20;

/// Draws the contexts of a task, given its number and the number of the group of samples.
pub(super) type Draw<'a, T> = dyn Fn(usize, usize, &Solved<T>) -> Vec<Outcome<T>> + Sync + 'a;

/// Solved tasks, each with the contexts that a caller has chosen for it.
pub type Chosen<'a, T> = [(&'a Solved<T>, &'a [Outcome<T>])];

/// Which contexts of each task are summed over.
pub(super) enum Contexts<'a, T> {
    /// All that it can give, each with its chance.
    All,
    /// Independent groups of samples of these `sizes`. Each group has a sum of its own, and so has one
    /// more group after them, which holds the cycles that the samples may miss.
    Drawn {
        sizes: &'a [usize],
        draw: &'a Draw<'a, T>,
    },
    Chosen(&'a Chosen<'a, T>),
}

/// The tasks of a question, in the number type `T`.
pub(super) struct Mixture<'a, T> {
    pub question: &'a Question,
    pub count: usize,
    pub task: &'a (dyn Fn(usize) -> Result<Task<T>> + Sync),
    pub contexts: Contexts<'a, T>,
}

/// What the mixture must know of the model.
pub(super) struct Reader<'a, T> {
    /// Whether the order of the columns matters. If it does not, equal columns are merged.
    pub needs_order: bool,
    /// Whether its outputs are Φw for some weights w. Otherwise it gives an output for each state.
    pub is_linear: bool,
    /// Refuses a task that the model cannot take. Solving a large task takes long, so this comes first.
    pub admit: &'a (dyn Fn(&Task<T>) -> Result<()> + Sync),
}

/// One task of a mixture, solved.
pub(super) struct Member<T> {
    pub index: usize,
    pub solved: Solved<T>,
    /// The task with one-hot features, if the model is not linear. Its outputs then stand for w.
    pub tabular: Option<Box<Solved<T>>>,
    pub target: Target<T>,
}

/// One context of one task.
#[doc(hidden)]
pub struct WeightedContext<'a, T> {
    pub(super) member: &'a Member<T>,
    pub(super) outcome: Outcome<T>,
}

impl<T: Field> Mixture<'_, T> {
    /// The number of separate sums.
    pub fn groups(&self) -> usize {
        if let Contexts::Drawn { sizes, .. } = self.contexts { sizes.len() + 1 } else { 1 }
    }

    /// The progress of the samples, if contexts are drawn.
    pub fn samples(&self) -> Option<Stage<'_>> {
        let Contexts::Drawn { sizes, .. } = self.contexts else { return None };
        Some(Stage::new(&self.question.control, "samples", self.count.saturating_mul(sizes.iter().sum())))
    }

    /// How many of so many `contexts` of a `group` are samples.
    pub fn samples_among(&self, contexts: usize, group: usize) -> usize {
        if group + 1 < self.groups() { contexts } else { 0 }
    }

    /// Solves the tasks of `range`, and hands them to `each` in runs of bounded memory. It gives the sum
    /// of their weights.
    pub fn solve(
        &self,
        range: Range<usize>,
        reader: &Reader<'_, T>,
        each: &mut dyn FnMut(&[Member<T>]) -> Result<()>,
    ) -> Result<T> {
        let (mut members, mut held, mut weight) = (Vec::with_capacity(range.len()), 0, T::zero());
        for index in range.clone() {
            let member = self.member(index, reader).map_err(|error| self.at_task(error, index))?;
            let task = &member.solved.task;
            held += task.transitions.len() + 2 * task.features.len();
            weight = weight.plus(&task.weight);
            members.push(member);
            if held >= HELD_BY_A_RUN || index + 1 == range.end {
                each(&members)?;
                members.clear();
                held = 0;
            }
        }
        Ok(weight)
    }

    fn member(&self, index: usize, reader: &Reader<'_, T>) -> Result<Member<T>> {
        let (task, Question { context, control, loss, .. }) = ((self.task)(index)?, self.question);
        (reader.admit)(&task)?;
        if let Contexts::All = self.contexts {
            task.check_count_tables(context)?;
        }
        let solved = match self.contexts {
            Contexts::Chosen(chosen) => chosen[index].0.clone(),
            _ if self.count == 1 => {
                task.solve_watched(&|done, all| control.step("states solved", done, all))?
            }
            _ => task.solve_watched(&|_, _| control.check())?,
        };
        let tabular = (!reader.is_linear).then(|| Box::new(solved.tabular()));
        let target = loss.target(tabular.as_deref().unwrap_or(&solved), control)?;
        Ok(Member { index, solved, tabular, target })
    }

    /// The contexts of one task in one group.
    pub fn contexts<'m>(
        &self,
        member: &'m Member<T>,
        group: usize,
        reader: &Reader<'_, T>,
    ) -> Result<impl Iterator<Item = WeightedContext<'m, T>> + use<'m, T>> {
        let (solved, context, needs_order) = (&member.solved, &self.question.context, reader.needs_order);
        let outcomes = match self.contexts {
            Contexts::All if needs_order => solved.ordered_outcomes(context),
            Contexts::All => solved.outcomes(context),
            Contexts::Drawn { draw, .. } => Ok(draw(member.index, group, solved)),
            Contexts::Chosen(chosen) => Ok(chosen[member.index].1.to_vec()),
        };
        let outcomes = outcomes.map_err(|error| self.at_task(error, member.index))?;
        Ok(outcomes.into_iter().map(move |outcome| WeightedContext { member, outcome }))
    }

    fn at_task(&self, error: Error, index: usize) -> Error {
        if self.count > 1 { error.at(format!("task {index}")) } else { error }
    }
}

/// Divides weighted `sums` by the total `weight` of the tasks.
pub(super) fn normalise<'a, T: Field>(sums: impl Iterator<Item = &'a mut T>, weight: &T) -> Result<()> {
    if weight.is_zero() {
        return Err(Error::input("every task has weight 0; give at least one a positive weight"));
    }
    if !weight.is_one() {
        sums.for_each(|sum| *sum = sum.over(weight));
    }
    Ok(())
}

impl<T: Field> WeightedContext<'_, T> {
    /// The task's place in the mixture.
    pub fn index(&self) -> usize {
        self.member.index
    }

    /// The task. Row s of its features is the query for the state s.
    pub fn task(&self) -> &Task<T> {
        &self.member.solved.task
    }

    /// The query distribution μ.
    pub fn query(&self) -> &[T] {
        self.member.solved.query.as_slice()
    }

    /// The value of each state.
    pub fn values(&self) -> &[T] {
        self.member.solved.values.as_slice()
    }

    /// The task's weight times the chance of the context, or times the weight of the sample.
    pub fn weight(&self) -> T {
        self.task().weight.times(&self.outcome.probability)
    }

    /// The transitions of the context.
    pub fn batch(&self) -> Result<Batch<T>> {
        self.member.solved.batch(&self.outcome)
    }

    /// From the model's output at each state: the squared value error, and a factor for each state. The
    /// update is Σ factor(s)·∇output(s), with the factors held constant. Both include the weight.
    pub fn errors(&self, outputs: &[T]) -> (T, Vec<T>) {
        let targets = self.member.target.at(&DMatrix::from_column_slice(outputs.len(), 1, outputs));
        let (weight, mut squared_error) = (self.weight(), T::zero());
        let factor = |(state, output): (usize, &T)| {
            let (share, error) = (weight.times(&self.query()[state]), self.values()[state].minus(output));
            squared_error.add_times(&error.times(&error), &share);
            targets[state].minus(output).times(&share)
        };
        let factors = outputs.iter().enumerate().map(factor).collect();
        (squared_error, factors)
    }
}
