//! The expected update of a mixture: a weighted sum over its tasks and their contexts.
//!
//! The sum is a fixed binary tree over batches of fixed size, so that no result, rounding
//! included, depends on the number of threads.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::Evaluation;
use super::bundle::{Bundle, Job, alike};
use super::carrier::Carrier;
use super::engine::{General, Path};
use super::question::Question;
use super::sums::{Engine, Sums};
use crate::control::Control;
use crate::error::{Error, Result};
use crate::limits;
use crate::model::Params;
use crate::number::{Analytic, Field, Rational};
use crate::task::{Columns, Context, Outcome, Solved, Task};

/// Contexts in one batch: enough to spread the cost of setting it up.
const BATCH: usize = 128;

/// The contexts of task number `index`, in place of all that it can have.
pub(super) type Draw<'a, T> = dyn Fn(usize, &Solved<T>) -> Vec<Outcome<T>> + Sync + 'a;

/// Sums some jobs, with a handle for the progress within them.
type Runner<'a, T> = dyn Fn(Vec<Job<'_, T>>, &Control) -> Result<Sums<T>> + Sync + 'a;

/// A mixture to evaluate, in the number type `T`.
pub(super) struct Mixture<'a, T> {
    pub question: &'a Question,
    pub params: &'a Params<T>,
    pub path: Path,
    pub count: usize,
    pub task: &'a (dyn Fn(usize) -> Result<Task<T>> + Sync),
    /// Brings a fraction into `T`.
    pub constant: &'a (dyn Fn(&Rational) -> T + Sync),
    /// How many contexts are drawn for each task, and what draws them.
    pub draw: Option<(usize, &'a Draw<'a, T>)>,
}

impl<T: Field> Mixture<'_, T> {
    /// The evaluation at each depth. `L` carries the numbers through the layers of the standard model,
    /// and `G` through those of any other.
    pub fn evaluate<L: Carrier<T>, G: Carrier<T> + Analytic>(&self) -> Result<Vec<Evaluation<T>>> {
        let bits = self.question.bits;
        if self.path != Path::General {
            return self.mean(L::WIDTH, size_of::<L>(), &|jobs, control| {
                self.carried::<L>(jobs, &mut |params, _, add| {
                    add(&mut *self.path.linear(params, bits, control))
                })
            });
        }
        self.mean(G::WIDTH, size_of::<G>(), &|jobs, control| {
            self.carried::<G>(jobs, &mut |params, shared, add| {
                let constant = |fraction: &Rational| {
                    let number = (self.constant)(fraction);
                    G::pack(shared, |_| &number)
                };
                let length = self.question.context.length();
                add(&mut General { params, constant: &constant, bits, control, length, passes: Vec::new() })
            })
        })
    }

    fn mean(&self, lanes: usize, carrier_bytes: usize, runner: &Runner<'_, T>) -> Result<Vec<Evaluation<T>>> {
        let (question, bytes) = (self.question, size_of::<T>().max(carrier_bytes) + self.question.heap_bytes);
        question.check(self.params, self.count, bytes)?;
        // Only lanes gain from sharing a batch among tasks, and only if the tasks are small.
        let batch = match (self.draw, &question.context) {
            (Some((draws, _)), _) => (BATCH / draws).max(1),
            (None, Context::Trajectory(_)) => 1,
            _ if lanes == 1 => 1,
            _ => (BATCH * 16 / self.params.dimension().max(16)).max(lanes),
        };
        let done = AtomicUsize::new(0);
        question.control.report("tasks", 0, self.count);
        let Sums { weight, by_depth } = tree_sum(self.count, batch, &|range| {
            let sums = self.tasks(range.clone(), bytes, runner)?;
            question.control.step(
                "tasks",
                done.fetch_add(range.len(), Ordering::Relaxed) + range.len(),
                self.count,
            )?;
            Ok(sums)
        })?;
        if weight.is_zero() {
            return Err(Error::input("every task has weight 0; give at least one a positive weight"));
        }
        let mean = |(&depth, (error, mut update)): (&usize, (T, Params<T>))| {
            if !weight.is_one() {
                update.entries_mut().for_each(|total| *total = total.over(&weight));
            }
            Evaluation::new(depth, update, error.over(&weight), question.free)
        };
        Ok(question.depths.iter().zip(by_depth).map(mean).collect())
    }

    fn tasks(&self, range: Range<usize>, number_bytes: usize, runner: &Runner<'_, T>) -> Result<Sums<T>> {
        let (mut solved, mut outcomes) = (Vec::with_capacity(range.len()), Vec::with_capacity(range.len()));
        for index in range {
            let (task, own) = self
                .solved(index, number_bytes)
                .map_err(|error| if self.count > 1 { error.at(format!("task {index}")) } else { error })?;
            outcomes.extend(own.into_iter().map(|outcome| (solved.len(), outcome)));
            let tabular = (self.path == Path::General).then(|| task.tabular());
            let target =
                self.question.loss.target(tabular.as_ref().unwrap_or(&task), &self.question.control)?;
            solved.push((task, tabular, target));
        }
        // The finest count that there is more than one of shows the progress.
        let (control, silent, done) =
            (&self.question.control, self.question.control.silent(), AtomicUsize::new(0));
        let [of_contexts, of_layers] = [outcomes.len() > 1, outcomes.len() == 1]
            .map(|counts| if counts && self.count == 1 { control } else { &silent });
        tree_sum(outcomes.len(), BATCH, &|range| {
            let jobs = outcomes[range.clone()].iter().map(|(task, outcome)| {
                let (solved, tabular, target) = &solved[*task];
                let weight = solved.task.weight.times(&outcome.probability);
                let Some(tabular) = tabular else {
                    return Ok(Job { solved, target, context: solved.columns(outcome)?, weight });
                };
                let queries = solved.task.features.transpose();
                let prompt = self.params.model().layout().prompt(&solved.batch(outcome)?, &queries, &[])?;
                Ok(Job {
                    solved: tabular,
                    target,
                    context: Columns { entries: prompt.entries, weights: prompt.weights },
                    weight,
                })
            });
            let sums = runner(jobs.collect::<Result<_>>()?, of_layers)?;
            of_contexts.step(
                "contexts",
                done.fetch_add(range.len(), Ordering::Relaxed) + range.len(),
                outcomes.len(),
            )?;
            Ok(sums)
        })
    }

    /// Task number `index` and its contexts.
    fn solved(&self, index: usize, number_bytes: usize) -> Result<(Solved<T>, Vec<Outcome<T>>)> {
        let (task, context, model) = ((self.task)(index)?, &self.question.context, self.params.model());
        let (depth, states, size) = (self.question.deepest(), task.states(), self.params.layer(0).p.nrows());
        self.params.check_fit(task.dimension(), depth)?;
        // Solving a large task takes long, so what would be refused afterwards is refused first.
        let columns = context.length().filter(|_| model.needs_order()).unwrap_or(task.most_columns(context));
        limits::fits_memory(
            self.path.held(model, depth, size, columns, states).saturating_mul(number_bytes),
        )?;
        if self.draw.is_none() {
            task.check_count_tables(context)?;
        }
        let control = &self.question.control;
        let solved = task.solve_watched(&|done, total| {
            if self.count == 1 { control.step("states solved", done, total) } else { control.check() }
        })?;
        let outcomes = match self.draw {
            Some((_, draw)) => draw(index, &solved),
            None if model.needs_order() => solved.ordered_outcomes(context)?,
            None => solved.outcomes(context)?,
        };
        Ok((solved, outcomes))
    }

    /// Sums `jobs` in the carrier `C`. `with_engine` makes the engine for the packed θ, and hands it on.
    fn carried<C: Carrier<T>>(
        &self,
        mut jobs: Vec<Job<'_, T>>,
        with_engine: &mut WithEngine<'_, C, C::Shared>,
    ) -> Result<Sums<T>> {
        let depths = &self.question.depths;
        let inputs = jobs.iter().flat_map(|job| job.context.entries.iter().chain(&job.context.weights));
        let shared = C::share(inputs.chain(self.params.entries()), self.question.deepest());
        let mut sums = Sums::<C>::zero(self.params, depths);
        with_engine(&C::pack_all(&shared, self.params), &shared, &mut |engine| {
            for jobs in alike(&mut jobs, C::WIDTH) {
                let bundle = Bundle::<C>::new(&shared, jobs);
                engine.add(&bundle, depths, &mut sums)?;
                sums.weight += bundle.weight;
            }
            Ok(())
        })?;
        let by_depth = sums.by_depth.into_iter().map(|(error, update)| (error.total(), C::totals(update)));
        Ok(Sums { weight: sums.weight.total(), by_depth: by_depth.collect() })
    }
}

type WithEngine<'a, C, S> =
    dyn FnMut(&Params<C>, &S, &mut dyn FnMut(&mut dyn Engine<C>) -> Result<()>) -> Result<()> + 'a;

type Leaf<'a, T> = dyn Fn(Range<usize>) -> Result<Sums<T>> + Sync + 'a;

/// The sum of `leaf` over `0..count` in batches, or the error of the first batch that has one.
fn tree_sum<T: Field>(count: usize, batch: usize, leaf: &Leaf<'_, T>) -> Result<Sums<T>> {
    fn subtree<T: Field>(
        range: Range<usize>,
        batch: usize,
        leaf: &Leaf<'_, T>,
        failed: &AtomicUsize,
    ) -> Result<Sums<T>> {
        if range.start > failed.load(Ordering::Relaxed) {
            return Err(Error::input("an earlier batch failed")); // Its own error takes precedence.
        }
        let sums = if range.len() <= batch {
            leaf(range.clone())
        } else {
            let middle = range.start + range.len().div_ceil(2 * batch) * batch;
            let half = |range: Range<usize>| subtree(range, batch, leaf, failed);
            let (left, right) = rayon::join(|| half(range.start..middle), || half(middle..range.end));
            left.and_then(|left| left.merged(right?))
        };
        sums.inspect_err(|_| _ = failed.fetch_min(range.start, Ordering::Relaxed))
    }
    subtree(0..count, batch, leaf, &AtomicUsize::new(usize::MAX))
}
