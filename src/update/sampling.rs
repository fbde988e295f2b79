//! The NEU under `trajectory:N`, estimated from drawn contexts.
//!
//! Within a context the sum over queries and next states is exact. The samples are split into
//! groups, each of which gives an independent estimate of Δ.
//!
//! The norm of a noisy mean is too large on average, so its standard error would mislead just where J is
//! small. But J ≥ s·Δ for any signs s. So the lower end takes s from one half of the groups and s·Δ from
//! the other, both ways round, and the upper end takes ‖Δ̂‖₁, whose bias is on the safe side.

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use super::engine::Path;
use super::{Evaluation, Interval, Question};
use crate::error::{Error, Result};
use crate::limits;
use crate::model::Params;
use crate::task::{Context, Outcome, Solved, StepSampler, Tasks};

const GROUPS: usize = 40;
/// Each half needs five groups for its interval.
const LEAST_SAMPLES: usize = 10;

/// How many contexts to draw for each task.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sampling {
    pub samples: usize,
    pub seed: u64,
}

/// The estimates at one depth.
#[derive(Clone, Debug, PartialEq)]
pub struct Estimate {
    pub neu: Interval,
    pub msve: Interval,
    /// The mean over all samples.
    pub update: Params<f64>,
    /// A sentence, if rare trajectories may have been missed, so that the intervals may be too narrow.
    pub heavy_tail: Option<String>,
}

impl Sampling {
    /// The estimates at each depth of the `question`.
    pub fn estimate(
        &self,
        question: &Question,
        params: &Params<f64>,
        tasks: &dyn Tasks<f64>,
    ) -> Result<Vec<Estimate>> {
        let length = self.check(&question.context)?;
        let count = self.samples.min(GROUPS);
        limits::fits_memory(count * question.depths.len() * params.entries().count() * size_of::<f64>())?;
        let inner = Question { control: question.control.silent(), ..question.clone() };
        let mut by_depth: Vec<Vec<(usize, Evaluation<f64>)>> = vec![Vec::new(); question.depths.len()];
        for group in 0..count {
            let [first, end] = [group, group + 1].map(|group| group * self.samples / count);
            question.control.step("samples", first, self.samples)?;
            let (size, ordered) = (end - first, params.model().needs_order());
            let draw =
                |task: usize, solved: &Solved<f64>| self.draw(solved, [task, group], size, length, ordered);
            let results = inner.floats_by(Path::of(params), params, tasks, Some((size, &draw)))?;
            by_depth.iter_mut().zip(results).for_each(|(groups, result)| groups.push((size, result)));
        }
        by_depth.iter().map(|groups| Estimate::of(groups)).collect()
    }

    /// The length of the trajectories.
    fn check(&self, context: &Context) -> Result<usize> {
        let &Context::Trajectory(length) = context else {
            return Err(Error::input(format!(
                "⟦samples⟧ draws trajectories, and nothing is random in the `{context}` context; use ⟦context=trajectory:N⟧, or leave it out"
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

    /// `count` trajectories. Each pair of a task and a group has a generator of its own.
    fn draw(
        &self,
        solved: &Solved<f64>,
        [task, group]: [usize; 2],
        count: usize,
        length: usize,
        ordered: bool,
    ) -> Vec<Outcome<f64>> {
        let key = [self.seed, task as u64, group as u64, length as u64].map(u64::to_le_bytes);
        let mut rng = ChaCha8Rng::from_seed(std::array::from_fn(|byte| key[byte / 8][byte % 8]));
        let sampler = StepSampler::new(solved);
        let trajectory = |_| {
            let path = sampler.trajectory(length, &mut rng);
            if ordered {
                solved.along(&path, 1.0 / count as f64)
            } else {
                solved.merged_along(&path, 1.0 / count as f64)
            }
        };
        (0..count).map(trajectory).collect()
    }
}

type Groups = [(usize, Evaluation<f64>)];

impl Estimate {
    fn of(groups: &Groups) -> Result<Self> {
        let (first, second) = groups.split_at(groups.len() / 2);
        let crossed = (along(&mean(first), second).lo + along(&mean(second), first).lo) / 2.0;
        let update = mean(groups);
        let own = along(&update, groups);
        let neu = Interval { lo: crossed.min(own.estimate).max(0.0), ..own };
        let msve =
            Interval::of_mean(&groups.iter().map(|(size, group)| (*size, group.msve)).collect::<Vec<_>>());
        if !(neu.hi.is_finite() && msve.hi.is_finite()) {
            return Err(Error::new(
                crate::ErrorKind::Overflow,
                "f64 overflows in the intervals; use fewer layers",
            ));
        }
        Ok(Self {
            neu,
            msve: Interval { lo: msve.lo.max(0.0), ..msve },
            update,
            heavy_tail: heavy_tail(groups).or_else(|| no_spread(&own)),
        })
    }
}

fn mean(groups: &Groups) -> Params<f64> {
    let (mut mean, total) =
        (groups[0].1.update.map(|_| 0.0), groups.iter().map(|(size, _)| size).sum::<usize>());
    groups.iter().for_each(|(size, group)| mean.add_scaled(&group.update, &(*size as f64 / total as f64)));
    mean
}

/// The interval of s·Δ, where s has the signs of `signs`.
fn along(signs: &Params<f64>, groups: &Groups) -> Interval {
    let project = |update: &Params<f64>| {
        update.entries().zip(signs.entries()).map(|(entry, sign)| entry * sign.signum()).sum()
    };
    Interval::of_mean(&groups.iter().map(|(size, group)| (*size, project(&group.update))).collect::<Vec<_>>())
}

/// Says so if the largest twentieth of the groups has five times its share of ‖Δ‖₁ or of the MSVE.
fn heavy_tail(groups: &Groups) -> Option<String> {
    let (count, few) = (groups.len(), groups.len().div_ceil(20));
    let share = |of: fn(&Evaluation<f64>) -> f64| {
        let mut sizes: Vec<f64> = groups.iter().map(|(size, group)| *size as f64 * of(group)).collect();
        sizes.sort_by(|a, b| b.total_cmp(a));
        sizes[..few].iter().sum::<f64>() / sizes.iter().sum::<f64>()
    };
    let shares =
        [("the size of the updates", share(|group| group.neu)), ("the MSVE", share(|group| group.msve))];
    let (what, share) = shares.into_iter().find(|(_, share)| *share > 5.0 * few as f64 / count as f64)?;
    Some(format!(
        "a few samples carry the mean: the largest {few} of {count} groups make up {:.0}% of {what}. Rarer ones may be missing, so the intervals may be too narrow",
        (100.0 * share).floor()
    ))
}

/// Says so if the groups differ by no more than rounding, so that they show nothing of the spread.
fn no_spread(neu: &Interval) -> Option<String> {
    (neu.hi - neu.lo < 1e-9 * neu.estimate).then(|| {
        "every group of samples gave the same J. A rare transition that was never drawn cannot show in the intervals".into()
    })
}
