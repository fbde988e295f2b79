//! The windows of one training step along one trajectory, and their semi-gradient for any model.
//!
//! Window t has the transitions t … t+N−1 as its context and S_{t+N+1} as its query. Where a target needs
//! the output at a later state, it takes that of the later window whose query that state is. So each lane
//! takes a stretch of the batch's windows and goes through it backwards, starting from the last window
//! that any of its targets needs.

use num_traits::Zero;

use super::prompts::{batch, prompt};
use super::recipe::Recipe;
use super::walker::Walker;
use crate::control::Control;
use crate::error::Result;
use crate::model::Params;
use crate::number::Lanes;
use crate::task::{Task, Transition};
use crate::update::Pass;

/// One trajectory, as the lanes see it: each starts `stretch` steps after the one before.
pub(super) struct Windows<'a> {
    pub task: &'a Task<f64>,
    path: &'a [Transition],
    /// The windows of each lane that add to the update.
    pub stretch: usize,
    /// N.
    pub length: usize,
    /// The rewards' part of the target of each window of the batch. The lanes may have a few more windows,
    /// which do not count.
    rewards: Vec<f64>,
    /// The shares that the outputs of the following windows have in a target.
    output_shares: Vec<f64>,
    pub control: &'a Control,
}

/// The mean of what `sum` gives for the first `recipe.batch` windows of `path`, which then moves
/// past them.
pub(super) fn mean_over_windows(
    recipe: &Recipe,
    walker: &mut Walker,
    path: &mut Vec<Transition>,
    control: &Control,
    sum: impl FnOnce(&Windows<'_>) -> Result<Params<Lanes>>,
) -> Result<Params<f64>> {
    let (count, stretch) = (recipe.batch, recipe.batch.div_ceil(Lanes::WIDTH));
    let length = recipe.sliding_length().expect("only a sliding context has windows");
    let (target, solved) = (recipe.target(), walker.solved.clone());
    let (task, shares) = (&solved.task, target.shares(solved.task.discount));
    // Returns along one trajectory overlap, which makes their mean noisy. So where no output is needed,
    // each gets a walk of its own.
    let follows_path = target.uses_outputs() || !walker.can_restart();
    walker.extend(path, Lanes::WIDTH * stretch + length + if follows_path { target.steps } else { 1 });
    let from_queries = &path[length + 1..];
    let rewards = if follows_path {
        let total = |walk: &[Transition]| {
            control.check()?;
            Ok(walk.iter().zip(&shares).map(|(step, share)| share.reward * task.reward_on(*step)).sum())
        };
        from_queries.windows(target.steps).take(count).map(total).collect::<Result<_>>()
    } else {
        let queries: Vec<usize> = from_queries[..count].iter().map(|step| step.from()).collect();
        walker.returns(&queries, &shares, |_| 0.0, control)
    }?;
    let output_shares = shares.iter().filter(|_| target.uses_outputs()).map(|share| share.output).collect();
    let total = sum(&Windows { task, path, stretch, length, rewards, output_shares, control })?;
    path.drain(..count);
    Ok(total.map(|entry| entry.total() / count as f64))
}

impl Windows<'_> {
    /// The windows of each lane whose outputs are needed.
    pub fn needed(&self) -> usize {
        self.stretch + self.output_shares.len()
    }

    /// Each lane's transition at `time`.
    #[inline(always)]
    pub fn steps(&self, time: usize) -> [Transition; Lanes::WIDTH] {
        let step = |lane: usize| self.path[lane * self.stretch + time];
        [step(0), step(1), step(2), step(3)]
    }

    /// The query of each lane's window at `time`.
    #[inline(always)]
    pub fn queries(&self, time: usize) -> [usize; Lanes::WIDTH] {
        self.steps(time + self.length).map(Transition::to)
    }

    /// The target less the output of each lane's window at `time`, given the `outputs` from that time on.
    #[inline(always)]
    pub fn errors(&self, time: usize, outputs: &[Lanes]) -> Lanes {
        let later = outputs[time + 1..].iter().zip(&self.output_shares);
        let later =
            later.fold(Lanes::zero(), |total, (output, share)| total + *output * Lanes::splat(*share));
        Lanes::from_fn(|lane| {
            let rewards = self.rewards.get(lane * self.stretch + time);
            rewards.map_or(0.0, |rewards| rewards + later.0[lane] - outputs[time].0[lane])
        })
    }

    /// Σ error·∇TF, with a pass of its own for each window.
    pub fn sum_by(
        &self,
        pass: &mut Pass<'_, Lanes>,
        params: &Params<Lanes>,
        depth: usize,
    ) -> Result<Params<Lanes>> {
        let (mut update, mut outputs) = (params.map(|_| Lanes::zero()), vec![Lanes::zero(); self.needed()]);
        for time in (0..self.needed()).rev() {
            self.control.check()?;
            let paths = std::array::from_fn(|lane| &self.path[lane * self.stretch + time..][..self.length]);
            let context = batch(params.model(), self.task, paths);
            pass.run(params, &prompt(params.model(), self.task, &context, &[self.queries(time)])?, depth)?;
            outputs[time] = pass.outputs(params, depth)[0];
            if time < self.stretch {
                pass.add_gradient(params, depth, &[self.errors(time, &outputs)], &mut update)?;
            }
        }
        Ok(update)
    }
}
