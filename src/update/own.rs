//! The expected update of a model that the caller runs: a network of some framework, or a function.
//!
//! The library makes the contexts and the targets, and judges the result. The caller's function gets a
//! batch of contexts at a time, on the caller's own thread, and gives one sum for the whole batch.

use super::mixture::{Contexts, Mixture, Reader, WeightedContext, normalise};
use super::{Arithmetic, Entries, Evaluation, Question, Sampled, Sampling};
use crate::error::{Error, Result};
use crate::limits;
use crate::model::Free;
use crate::number::{Bounds, Field, Grade, Number, Rational};
use crate::task::Tasks;

/// A model that the library cannot see into.
#[doc(hidden)]
pub struct OwnModel<'a, T> {
    /// Its name in tables and figures.
    pub name: &'a str,
    /// Whether the order of the columns matters. If it does not, equal columns are merged.
    pub needs_order: bool,
    /// The most contexts of one call.
    pub batch: usize,
    /// Gives the sum of the contexts' squared value errors, and the sum of their updates with every
    /// parameter in one row. [`WeightedContext::errors`] has the terms of both.
    pub passes: &'a mut Passes<'a, T>,
}

type Passes<'a, T> = dyn FnMut(Call<'_, T>) -> Result<(T, Vec<T>)> + 'a;

/// What one call of an [`OwnModel`] is asked.
#[doc(hidden)]
pub struct Call<'a, T> {
    /// The depth of the row.
    pub depth: usize,
    /// At least one. They may come from tasks of different sizes.
    pub contexts: &'a [WeightedContext<'a, T>],
    /// Brings a fraction into `T`, at the precision of the contexts.
    pub constant: &'a (dyn Fn(&Rational) -> T + Sync),
}

/// An evaluation whose update is one row of numbers.
pub type Flat<T> = Evaluation<T, Vec<T>>;

type Constant<'a, T> = &'a (dyn Fn(&Rational) -> T + Sync);

impl OwnModel<'_, f64> {
    /// In floats, summed over every context.
    pub(crate) fn floats(&mut self, question: &Question, tasks: &dyn Tasks<f64>) -> Result<Vec<Flat<f64>>> {
        let task = &|index| tasks.task(index);
        let mixture = Mixture { question, count: tasks.count(), task, contexts: Contexts::All };
        let results = self.means(&mixture, &Rational::to_f64)?.remove(0);
        if results.iter().all(Evaluation::is_finite) {
            return Ok(results);
        }
        Err(Error::new(crate::ErrorKind::Overflow, "the model's outputs or gradients are not finite"))
    }

    /// From samples.
    pub(crate) fn sampled(
        &mut self,
        question: &Question,
        sampling: Sampling,
        tasks: &dyn Tasks<f64>,
    ) -> Result<Vec<Sampled<Vec<f64>>>> {
        let needs_order = self.needs_order;
        sampling.judged(question, tasks, needs_order, &mut |mixture| self.means(&mixture, &Rational::to_f64))
    }
}

impl OwnModel<'_, Number> {
    /// In the numbers that `constant` makes, summed over every context.
    pub(crate) fn numbers(
        &mut self,
        question: &Question,
        tasks: &dyn Tasks,
        constant: Constant<'_, Number>,
    ) -> Result<Vec<Flat<Number>>> {
        let task = &|index| Ok(tasks.task(index)?.map(constant));
        let mixture = Mixture { question, count: tasks.count(), task, contexts: Contexts::All };
        Ok(self.means(&mixture, constant)?.remove(0))
    }

    /// In fractions.
    pub(crate) fn exact(&mut self, question: &Question, tasks: &dyn Tasks) -> Result<Vec<Flat<Rational>>> {
        let constant = |value: &Rational| Number::graded(value.clone(), Grade::exact(question.bits));
        let not_a_fraction = || {
            Error::limit(
                "the result is irrational, or its fractions are past the limit; use ⟦arith=certified⟧",
            )
        };
        let results = self.numbers(question, tasks, &constant)?;
        results
            .iter()
            .map(|result| result.try_map(|number| number.exact().cloned().ok_or_else(not_a_fraction)))
            .collect()
    }

    /// With J and the MSVE certain to `digits` digits.
    pub(crate) fn certified(
        &mut self,
        question: &Question,
        tasks: &dyn Tasks,
        digits: usize,
    ) -> Result<Vec<Evaluation<Bounds, Entries>>> {
        let why = "J or the MSVE may be exactly 0, or the model may compare two equal numbers";
        question.until_certain(digits, why, &mut |question, round| {
            let grade = match round {
                Arithmetic::Exact(bits) => Grade::exact(bits),
                Arithmetic::Certified(precision) => Grade::certified(precision),
            };
            let results = self.numbers(question, tasks, &|value| Number::graded(value.clone(), grade))?;
            let bounded =
                |result: &Flat<Number>| Some(result.try_map(Number::bounds).ok()?.erased(Bounds::clone));
            Ok(results.iter().map(bounded).collect())
        })
    }
}

impl<T: Field> OwnModel<'_, T> {
    /// For each group of contexts, the evaluation at each depth.
    fn means(&mut self, mixture: &Mixture<'_, T>, constant: Constant<'_, T>) -> Result<Vec<Vec<Flat<T>>>> {
        let Mixture { question, count, .. } = *mixture;
        question.check_size(count)?;
        if question.free != Free::All {
            return Err(Error::input("every parameter of a model of your own is free; leave out ⟦free⟧"));
        }
        let (control, depths) = (&question.control, &question.depths);
        let reader = Reader { needs_order: self.needs_order, is_linear: false, admit: &|_| Ok(()) };
        let samples = mixture.samples();
        let mut sums = vec![vec![(T::zero(), Vec::new()); depths.len()]; mixture.groups()];
        let (held, batch) = (sums.len() * depths.len(), self.batch.max(1));
        let weight = mixture.solve(0..count, &reader, &mut |members| {
            for (group, sums) in sums.iter_mut().enumerate() {
                let mut waiting = Vec::new();
                for (member, left) in members.iter().zip((0..members.len()).rev()) {
                    let (weighty, weightless): (Vec<_>, Vec<_>) = mixture
                        .contexts(member, group, &reader)?
                        .partition(|shown| !shown.weight().is_zero());
                    samples.iter().try_for_each(|stage| {
                        stage.advance(mixture.samples_among(weightless.len(), group))
                    })?;
                    waiting.extend(weighty);
                    // A batch that is not full waits for the contexts of the next task.
                    let ready = if left == 0 { waiting.len() } else { waiting.len() / batch * batch };
                    for (call, contexts) in waiting[..ready].chunks(batch).enumerate() {
                        for (&depth, sum) in depths.iter().zip(sums.iter_mut()) {
                            add(sum, (self.passes)(Call { depth, contexts, constant })?, held)?;
                        }
                        match &samples {
                            Some(stage) => stage.advance(mixture.samples_among(contexts.len(), group)),
                            None if count == 1 => {
                                control.step("contexts", call * batch + contexts.len(), ready)
                            }
                            None => control.step("tasks", member.index, count),
                        }?;
                    }
                    waiting.drain(..ready);
                }
            }
            Ok(())
        })?;
        let mean = |(&depth, (mut error, mut update)): (&usize, (T, Vec<T>))| {
            normalise(update.iter_mut().chain([&mut error]), &weight)?;
            Ok(Evaluation::flat(depth, update, error))
        };
        sums.into_iter().map(|sums| depths.iter().zip(sums).map(mean).collect()).collect()
    }
}

/// Adds one call's result to a sum, of which `held` are kept at once.
fn add<T: Field>((error, update): &mut (T, Vec<T>), more: (T, Vec<T>), held: usize) -> Result<()> {
    *error += more.0;
    if update.is_empty() {
        let mebibytes = (held * more.1.len() * size_of::<T>()) >> 20;
        let remedy = "freeze some parameters, or use fewer depths or samples";
        limits::at_most(mebibytes, limits::WORKING_BYTES >> 20, "MiB of updates", remedy)?;
        *update = more.1;
    } else if update.len() == more.1.len() {
        update.iter_mut().zip(more.1).for_each(|(sum, term)| *sum += term);
    } else {
        return Err(Error::input("the model's number of parameters changed from one call to the next"));
    }
    Ok(())
}
