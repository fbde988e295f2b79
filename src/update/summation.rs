//! The sum of θ's updates over a mixture.
//!
//! It is a fixed binary tree over batches of fixed size, so that no result, rounding included, depends
//! on the number of threads.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::Evaluation;
use super::bundle::{Bundle, Job, alike};
use super::carrier::Carrier;
use super::engine::{General, Path};
use super::mixture::{Contexts, Member, Mixture, Reader, WeightedContext, normalise};
use super::sums::{Engine, Sums};
use crate::control::Control;
use crate::error::{Error, Result};
use crate::limits;
use crate::meter::Stage;
use crate::model::Params;
use crate::number::{Analytic, Field, Rational};
use crate::task::{Columns, Context, Task};

/// Contexts in a usual batch: enough to spread the cost of setting it up.
const BATCH: usize = 128;

/// Sums some jobs, with a handle for the progress within them.
type Runner<'a, T> = dyn Fn(Vec<Job<'_, T>>, &Control) -> Result<Sums<T>> + Sync + 'a;

/// A θ on a mixture, in the number type `T`.
pub(super) struct Summation<'a, T> {
    pub mixture: Mixture<'a, T>,
    pub params: &'a Params<T>,
    /// Brings a fraction into `T`.
    pub constant: &'a (dyn Fn(&Rational) -> T + Sync),
}

/// The total weight of some tasks, and their sums in each group.
type Totals<T> = (T, Vec<Sums<T>>);

impl<T: Field> Summation<'_, T> {
    /// For each group of contexts, the evaluation at each depth. `L` carries the numbers through the
    /// layers of the standard model, and `G` through those of any other.
    pub fn evaluate<L: Carrier<T>, G: Carrier<T> + Analytic>(&self) -> Result<Vec<Vec<Evaluation<T>>>> {
        let (path, question) = (Path::of(self.params), self.mixture.question);
        let bits = question.bits;
        if path != Path::General {
            return self.means(path, L::WIDTH, size_of::<L>(), &|jobs, control| {
                self.carried::<L>(jobs, &mut |params, _, add| add(&mut *path.linear(params, bits, control)))
            });
        }
        self.means(path, G::WIDTH, size_of::<G>(), &|jobs, control| {
            self.carried::<G>(jobs, &mut |params, shared, add| {
                let constant = |fraction: &Rational| {
                    let number = (self.constant)(fraction);
                    G::pack(shared, |_| &number)
                };
                let length = question.context.length();
                add(&mut General { params, constant: &constant, bits, control, length, passes: Vec::new() })
            })
        })
    }

    fn means(
        &self,
        path: Path,
        lanes: usize,
        carrier_bytes: usize,
        runner: &Runner<'_, T>,
    ) -> Result<Vec<Vec<Evaluation<T>>>> {
        let Self { mixture, params, .. } = self;
        let (question, model) = (mixture.question, params.model());
        let bytes = size_of::<T>().max(carrier_bytes) + question.heap_bytes;
        question.check(params, mixture.count, mixture.groups(), bytes)?;
        let admit = |task: &Task<T>| {
            let (context, depth, size) = (&question.context, question.deepest(), params.layer(0).p.nrows());
            params.check_fit(task.dimension(), depth)?;
            let columns =
                context.length().filter(|_| model.needs_order()).unwrap_or(task.most_columns(context));
            limits::fits_memory(path.held(model, depth, size, columns, task.states()).saturating_mul(bytes))
        };
        let reader =
            Reader { needs_order: model.needs_order(), is_linear: path != Path::General, admit: &admit };
        let (weight, groups) = self.totals(&reader, lanes, runner)?;
        let mean = |(&depth, (mut error, mut update)): (&usize, (T, Params<T>))| {
            normalise(update.entries_mut().chain([&mut error]), &weight)?;
            Ok(Evaluation::new(depth, update, error, question.free))
        };
        groups.into_iter().map(|sums| question.depths.iter().zip(sums.by_depth).map(mean).collect()).collect()
    }

    fn totals(&self, reader: &Reader<'_, T>, lanes: usize, runner: &Runner<'_, T>) -> Result<Totals<T>> {
        let Mixture { question, count, ref contexts, .. } = self.mixture;
        // Only lanes gain from sharing a batch among tasks, and only if the tasks are small. A batch has twice the
        // usual number of tasks up to 8 features, the usual number at 16, and fewer beyond.
        let batch = match (contexts, &question.context) {
            (Contexts::Drawn { sizes, .. }, _) => (BATCH / sizes[0]).max(1),
            (Contexts::Chosen(chosen), _) => (BATCH / chosen[0].1.len().max(1)).max(1),
            (Contexts::All, Context::Trajectory(_)) => 1,
            _ if lanes == 1 => 1,
            _ => (BATCH * 16 / self.params.dimension().max(8)).max(lanes),
        };
        let (control, silent) = (&question.control, question.control.silent());
        let samples = self.mixture.samples();
        let tasks = Stage::new(if samples.is_some() { &silent } else { control }, "tasks", count);
        let leaf = |range: Range<usize>| {
            let mut groups: Option<Vec<Sums<T>>> = None;
            let weight = self.mixture.solve(range, reader, &mut |members| {
                let of_group = |group| self.sum(members, group, reader, samples.as_ref(), runner);
                let more: Vec<_> = (0..self.mixture.groups()).into_par_iter().map(of_group).collect();
                let more = more.into_iter().collect::<Result<_>>()?;
                groups = Some(if let Some(earlier) = groups.take() { merged(earlier, more)? } else { more });
                tasks.advance(members.len())
            })?;
            Ok((weight, groups.unwrap_or_default()))
        };
        tree_sum(count, batch, &leaf, |left, right| Ok((left.0 + right.0, merged(left.1, right.1)?)))
    }

    /// The sum over the contexts of some tasks in one group.
    fn sum(
        &self,
        members: &[Member<T>],
        group: usize,
        reader: &Reader<'_, T>,
        samples: Option<&Stage<'_>>,
        runner: &Runner<'_, T>,
    ) -> Result<Sums<T>> {
        let mut contexts = Vec::with_capacity(members.len());
        for member in members {
            contexts.extend(self.mixture.contexts(member, group, reader)?);
        }
        // Report progress by sample or by task; with one task, by context; with one context, by layer.
        let control = &self.mixture.question.control;
        let (silent, is_alone) = (control.silent(), self.mixture.count == 1 && samples.is_none());
        let [of_contexts, of_layers] = [contexts.len() > 1, contexts.len() == 1]
            .map(|counts| if counts && is_alone { control } else { &silent });
        let own = Stage::new(of_contexts, "contexts", contexts.len());
        let leaf = |range: Range<usize>| {
            let jobs = contexts[range.clone()].iter().filter_map(|shown| self.job(shown).transpose());
            let sums = runner(jobs.collect::<Result<_>>()?, of_layers)?;
            own.advance(range.len())?;
            samples
                .iter()
                .try_for_each(|stage| stage.advance(self.mixture.samples_among(range.len(), group)))?;
            Ok(sums)
        };
        // Tasks that were solved as one batch, with a context each, stay one batch.
        tree_sum(contexts.len(), BATCH.max(members.len()), &leaf, Sums::merged)
    }

    /// The job of a context, unless it has no weight.
    fn job<'m>(&self, shown: &WeightedContext<'m, T>) -> Result<Option<Job<'m, T>>> {
        let (Member { solved, tabular, target, .. }, weight) = (shown.member, shown.weight());
        if weight.is_zero() {
            return Ok(None);
        }
        let Some(tabular) = tabular else {
            return Ok(Some(Job { solved, target, context: solved.columns(&shown.outcome)?, weight }));
        };
        let queries = solved.task.features.transpose();
        let prompt = self.params.model().layout().prompt(&shown.batch()?, &queries, &[])?;
        let context = Columns { entries: prompt.entries, weights: prompt.weights };
        Ok(Some(Job { solved: tabular, target, context, weight }))
    }

    /// Sums `jobs` in the carrier `C`. `with_engine` makes the engine for the packed θ, and hands it on.
    fn carried<C: Carrier<T>>(
        &self,
        mut jobs: Vec<Job<'_, T>>,
        with_engine: &mut WithEngine<'_, C, C::Shared>,
    ) -> Result<Sums<T>> {
        let question = self.mixture.question;
        let inputs = jobs.iter().flat_map(|job| job.context.entries.iter().chain(&job.context.weights));
        let shared = C::share(inputs.chain(self.params.entries()), question.deepest());
        let mut sums = Sums::<C>::zero(self.params, &question.depths);
        with_engine(&C::pack_all(&shared, self.params), &shared, &mut |engine| {
            alike(&mut jobs, C::WIDTH).try_for_each(|jobs| {
                engine.add(&Bundle::<C>::new(&shared, jobs), &question.depths, &mut sums)
            })
        })?;
        let by_depth = sums.by_depth.into_iter().map(|(error, update)| (error.total(), C::totals(update)));
        Ok(Sums { by_depth: by_depth.collect() })
    }
}

type WithEngine<'a, C, S> =
    dyn FnMut(&Params<C>, &S, &mut dyn FnMut(&mut dyn Engine<C>) -> Result<()>) -> Result<()> + 'a;

fn merged<T: Field>(left: Vec<Sums<T>>, right: Vec<Sums<T>>) -> Result<Vec<Sums<T>>> {
    left.into_iter().zip(right).map(|(left, right)| left.merged(right)).collect()
}

type Leaf<'a, S> = dyn Fn(Range<usize>) -> Result<S> + Sync + 'a;

/// The sum of `leaf` over `0..count` in batches, or the error of the first batch that has one.
fn tree_sum<S: Send>(
    count: usize,
    batch: usize,
    leaf: &Leaf<'_, S>,
    add: fn(S, S) -> Result<S>,
) -> Result<S> {
    fn subtree<S: Send>(
        range: Range<usize>,
        batch: usize,
        leaf: &Leaf<'_, S>,
        add: fn(S, S) -> Result<S>,
        failed: &AtomicUsize,
    ) -> Result<S> {
        if range.start > failed.load(Ordering::Relaxed) {
            return Err(Error::input("an earlier batch failed")); // Its own error takes precedence.
        }
        let sums = if range.len() <= batch {
            leaf(range.clone())
        } else {
            let middle = range.start + range.len().div_ceil(2 * batch) * batch;
            let half = |range: Range<usize>| subtree(range, batch, leaf, add, failed);
            let (left, right) = rayon::join(|| half(range.start..middle), || half(middle..range.end));
            left.and_then(|left| add(left, right?))
        };
        sums.inspect_err(|_| _ = failed.fetch_min(range.start, Ordering::Relaxed))
    }
    subtree(0..count, batch, leaf, add, &AtomicUsize::new(usize::MAX))
}
