//! The expected update of a mixture: a weighted sum over its tasks and their contexts.
//!
//! The sum is a fixed binary tree over batches of fixed size, so that no result, rounding
//! included, depends on the number of threads.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::bundle::{Bundle, Job, alike};
use super::carrier::Carrier;
use super::network::check_memory;
use super::neu::Question;
use super::{Evaluation, Network};
use crate::error::{Error, Result};
use crate::limits;
use crate::model::Params;
use crate::number::{Field, Ring};
use crate::task::{Context, Task};

/// Contexts in one batch: enough to spread the cost of setting it up.
const BATCH: usize = 128;

/// Sums that have not yet been divided by the total weight.
struct Sums<T> {
    weight: T,
    /// The squared value error and the update at each depth.
    by_depth: Vec<(T, Params<T>)>,
}

impl<T: Ring> Sums<T> {
    fn zero<U: nalgebra::Scalar>(params: &Params<U>, depths: &[usize]) -> Self {
        let at = |&depth: &usize| (T::zero(), params.map(|_| T::zero()).truncated(depth));
        Self { weight: T::zero(), by_depth: depths.iter().map(at).collect() }
    }

    fn merged(mut self, other: Self) -> Result<Self> {
        self.weight += other.weight;
        for ((error, update), (more_error, more)) in self.by_depth.iter_mut().zip(other.by_depth) {
            *error += more_error;
            update.entries_mut().zip(more.entries()).for_each(|(entry, more)| *entry = entry.plus(more));
            // Tasks with unrelated denominators lengthen an exact sum without end.
            limits::at_most(
                error.bits(),
                4 * limits::EXACT_BITS,
                "bits in an exact sum",
                "use `--arith certified`, or fewer tasks",
            )?;
        }
        Ok(self)
    }
}

/// A mixture to evaluate, in the number type `T`.
pub(super) struct Mixture<'a, T> {
    pub question: &'a Question<'a>,
    pub params: Params<T>,
    pub count: usize,
    pub task: &'a (dyn Fn(usize) -> Result<Task<T>> + Sync),
}

impl<T: Field> Mixture<'_, T> {
    /// The evaluation at each depth, with `C` carrying the numbers through the layers.
    pub fn evaluate<C: Carrier<T>>(&self) -> Result<Vec<Evaluation<T>>> {
        self.question.check(&self.params, self.count, self.number_bytes::<C>())?;
        // Only lanes gain from sharing a batch among tasks, and only if the tasks are small.
        let shares = C::WIDTH > 1 && !matches!(self.question.context, Context::Trajectory(_));
        let batch = if shares { (BATCH * 16 / self.params.dimension().max(16)).max(C::WIDTH) } else { 1 };
        let sums = tree_sum(self.count, batch, &|range| self.tasks::<C>(range))?;
        if sums.weight.is_zero() {
            return Err(Error::input("every task has weight 0; give at least one a positive weight"));
        }
        let mean = |total: &T| total.over(&sums.weight);
        let depths = self.question.depths.iter().zip(&sums.by_depth);
        Ok(depths
            .map(|(&depth, (error, update))| {
                Evaluation::new(depth, update.map(mean), mean(error), self.question.free)
            })
            .collect())
    }

    fn number_bytes<C>(&self) -> usize {
        size_of::<T>().max(size_of::<C>()) + self.question.heap_bytes
    }

    fn tasks<C: Carrier<T>>(&self, range: Range<usize>) -> Result<Sums<T>> {
        let (mut solved, mut outcomes) = (Vec::with_capacity(range.len()), Vec::with_capacity(range.len()));
        for index in range.clone() {
            let prepared = (self.task)(index).and_then(|task| {
                self.params.check_fit(task.dimension(), self.question.deepest())?;
                // Solving a large task takes long, so what would be refused afterwards is refused first.
                let (context, size) = (&self.question.context, 2 * task.dimension() + 1);
                check_memory(
                    self.question.deepest(),
                    size,
                    context.most_columns(task.states()),
                    self.number_bytes::<C>(),
                )?;
                task.check_count_tables(context)?;
                let solved = task.solve()?;
                Ok((solved.outcomes(&self.question.context)?, solved))
            });
            let (own, task) = prepared
                .map_err(|error| if self.count > 1 { error.at(format!("task {index}")) } else { error })?;
            outcomes.extend(own.into_iter().map(|outcome| (solved.len(), outcome)));
            solved.push(task);
        }
        let sums = tree_sum(outcomes.len(), BATCH, &|range| {
            let jobs = outcomes[range].iter().map(|(task, outcome)| {
                let solved = &solved[*task];
                Ok(Job {
                    solved,
                    context: solved.columns(outcome)?,
                    weight: solved.task.weight.times(&outcome.probability),
                })
            });
            self.jobs::<C>(jobs.collect::<Result<_>>()?)
        })?;
        self.question.advance(range.len());
        Ok(sums)
    }

    fn jobs<C: Carrier<T>>(&self, mut jobs: Vec<Job<'_, T>>) -> Result<Sums<T>> {
        let (depths, deepest) = (&self.question.depths, self.question.deepest());
        let inputs = jobs.iter().flat_map(|job| job.context.entries.iter().chain(&job.context.weights));
        let shared = C::share(inputs.chain(self.params.entries()), deepest);
        let params = self.params.map(|entry| C::pack(&shared, |_| entry));
        let mut sums = Sums::<C>::zero(&params, depths);
        let mut network = Network::new(self.question.bits);

        for jobs in alike(&mut jobs, C::WIDTH) {
            let bundle = Bundle::<C>::new(&shared, jobs);
            network.run(&params, &bundle.context, deepest)?;
            for (&depth, sums) in depths.iter().zip(&mut sums.by_depth) {
                bundle.add_to(sums, &mut network, &params, depth, self.question.loss);
            }
            sums.weight += bundle.weight;
        }
        let by_depth = sums.by_depth.iter().map(|(error, update)| (error.total(), update.map(C::total)));
        Ok(Sums { weight: sums.weight.total(), by_depth: by_depth.collect() })
    }
}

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
