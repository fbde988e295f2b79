//! The NEU under `trajectory:N`, estimated from drawn contexts.
//!
//! Within a context the sum over queries and next states is exact. The samples are split into groups, each
//! of which gives an independent and unbiased estimate of Δ. Only those sums are judged, so a framework
//! can find each of them in a few backward passes.

use std::sync::atomic::{AtomicU64, Ordering};

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use super::arithmetics::in_floats;
use super::estimate::{Sampled, estimate};
use super::mixture::{Contexts, Mixture};
use super::own::Flat;
use super::{Evaluation, Interval, Question};
use crate::error::{Error, Result};
use crate::limits;
use crate::model::Params;
use crate::task::{Context, Outcome, Solved, Tasks, Trajectories};

/// The most groups.
const GROUPS: usize = 40;
/// Five groups, each with one plain and one reinforced walk.
const LEAST_SAMPLES: usize = 10;
/// The cycles of a task that are looked at, unless a quarter of its samples is more.
const LEAST_CYCLES: usize = 32;

/// How many contexts to draw for each task.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sampling {
    pub samples: usize,
    pub seed: u64,
}

/// Gives, for each group of a mixture's contexts, the evaluation at each depth.
type Sum<'a> = dyn FnMut(Mixture<'_, f64>) -> Result<Vec<Vec<Flat<f64>>>> + 'a;

impl Sampling {
    /// The estimates for θ at each depth of the `question`.
    pub fn evaluate(
        &self,
        question: &Question,
        params: &Params<f64>,
        tasks: &dyn Tasks<f64>,
    ) -> Result<Vec<Sampled<Params<f64>>>> {
        let flat = |result: Evaluation<f64>| result.converted(f64::clone, Params::into_entries);
        let results = self.judged(question, tasks, params.model().needs_order(), &mut |mixture| {
            Ok(in_floats(params, mixture)?
                .into_iter()
                .map(|group| group.into_iter().map(flat).collect())
                .collect())
        })?;
        let shaped = |result: Evaluation<Interval, Vec<f64>>| {
            let shape = params.map(|_| ()).truncated(result.depth);
            result.converted(Interval::clone, |entries| shape.filled(|index| entries[index]))
        };
        Ok(results.into_iter().map(|result| result.map(shaped)).collect())
    }

    /// Draws the contexts, lets `sum` evaluate some model on them, and judges the groups at each depth.
    pub(super) fn judged(
        &self,
        question: &Question,
        tasks: &dyn Tasks<f64>,
        needs_order: bool,
        sum: &mut Sum<'_>,
    ) -> Result<Vec<Sampled<Vec<f64>>>> {
        let (length, sizes) = (self.check(&question.context)?, &self.sizes());
        // The largest mean square of a task's values. The bits of positive floats are in their order.
        let scale = AtomicU64::new(0);
        let draw = &|task: usize, group: usize, solved: &Solved<f64>| {
            if group == 0 && solved.task.weight > 0.0 {
                let square = solved.query.dot(&solved.values.map(|value| value * value));
                scale.fetch_max(square.to_bits(), Ordering::Relaxed);
            }
            self.draw(solved, [task, group], sizes.get(group).copied(), length, needs_order)
        };
        let task = &|index| tasks.task(index);
        let groups =
            sum(Mixture { question, count: tasks.count(), task, contexts: Contexts::Drawn { sizes, draw } })?;
        let scale = f64::from_bits(scale.into_inner());
        let at = |depth: usize| {
            let missed = &groups[sizes.len()][depth];
            let groups: Vec<_> =
                sizes.iter().zip(&groups).map(|(&size, group)| (size, &group[depth])).collect();
            estimate(&groups, missed, scale)
        };
        Ok((0..question.depths.len()).map(at).collect())
    }

    /// The samples of each task in each group. They go in pairs, and the last group takes an odd one.
    fn sizes(&self) -> Vec<usize> {
        let (pairs, groups) = (self.samples / 2, GROUPS.min(self.samples / 2));
        let end = |group: usize| if group == groups { self.samples } else { 2 * (group * pairs / groups) };
        (0..groups).map(|group| end(group + 1) - end(group)).collect()
    }

    /// The length of the trajectories.
    pub fn check(&self, context: &Context) -> Result<usize> {
        let &Context::Trajectory(length) = context else {
            return Err(Error::input(format!(
                "⟦samples⟧ draws trajectories, and the `{context}` context has none to draw; use ⟦context=trajectory:N⟧, or leave it out"
            )));
        };
        context.check(1)?;
        if self.samples < LEAST_SAMPLES {
            return Err(Error::input(format!(
                "an interval needs at least {LEAST_SAMPLES} samples; give more"
            )));
        }
        let transitions = self.samples.saturating_mul(length);
        limits::at_most(
            transitions,
            limits::SAMPLED_TRANSITIONS,
            "sampled transitions a task",
            "use fewer samples",
        )?;
        Ok(length)
    }

    /// `count` trajectories, or with no count the cycles that the samples may miss.
    /// Each pair of a task and a group has a generator of its own.
    fn draw(
        &self,
        solved: &Solved<f64>,
        [task, group]: [usize; 2],
        count: Option<usize>,
        length: usize,
        needs_order: bool,
    ) -> Vec<Outcome<f64>> {
        let key = [self.seed, task as u64, group as u64, length as u64].map(u64::to_le_bytes);
        let mut rng = ChaCha8Rng::from_seed(std::array::from_fn(|byte| key[byte / 8][byte % 8]));
        let outcome = if needs_order { Solved::along } else { Solved::merged_along };
        let (mut outcomes, mut trajectories) = (Vec::new(), Trajectories::new(solved));
        let each = &mut |walk: &[_], weight| outcomes.push(outcome(solved, walk, weight));
        match count {
            Some(count) => trajectories.draw(count, length, &mut rng, each),
            None => trajectories.cycles(self.samples, length, LEAST_CYCLES.max(self.samples / 4), each),
        }
        outcomes
    }
}
