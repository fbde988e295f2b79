//! The limits on a run or a plot, checked before any work is done. `docs/training.md` lists them.

use super::recipe::{Recipe, Update};
use super::sampling::held_out_task;
use crate::error::{Error, Result};
use crate::limits::{self, at_most};
use crate::task::Context;

/// Seeds of one command.
const SEEDS: usize = 10_000;
/// Features in training. A heat map has a cell for each entry of P and Q.
const FEATURES: usize = 100;
/// Samples in one step, and rewards in one return.
const SAMPLES: usize = 1_000_000;
/// Checkpoints of all seeds together.
const LOGGED: usize = 500_000;
/// Estimated multiplications of one command: about a day on one core.
const WORK: f64 = 1e15;

/// About the multiplications of a forward and a reverse pass.
pub(super) fn pass(dimension: usize, depth: usize) -> f64 {
    depth as f64 * (1e3 + 10.0 * (2.0 * dimension as f64 + 1.0).powi(3))
}

pub(super) fn check_work(work: f64, remedy: &str) -> Result<()> {
    if work > WORK {
        return Err(Error::limit(format!(
            "about {work:.0e} multiplications is past the limit of {WORK:e}, a day on one core; {remedy}"
        )));
    }
    Ok(())
}

impl Recipe {
    /// Refuses a run of `seeds` seeds that could not be held or finished.
    pub fn check_size(&self, seeds: usize) -> Result<()> {
        let lower =
            |count, limit, what: &str, flags: &str| at_most(count, limit, what, &format!("lower {flags}"));
        lower(seeds, SEEDS, "seeds", "--seeds")?;
        lower(self.states, limits::STATES, "states", "--states")?;
        lower(self.dimension(), FEATURES, "features in training", "--dimension")?;
        lower(self.depth, limits::DEPTH, "layers", "--depth")?;
        lower(self.task_count, limits::FAMILY_SIZE, "tasks", "--task-count")?;
        lower(self.batch, SAMPLES, "samples in a step", "--batch")?;
        lower(self.horizon().unwrap_or(0), SAMPLES, "rewards in a return", "--horizon or --gamma")?;
        let checkpoints = self.checkpoints.min(self.task_count);
        lower(checkpoints.saturating_mul(seeds), LOGGED, "checkpoints in all", "--checkpoints or --seeds")?;

        let (states, size) = (self.states, 2 * self.dimension() + 1);
        let length = match self.context {
            Context::Trajectory(length) => length,
            Context::InfiniteTrajectory => states * states,
            _ => states,
        };
        let layers = if self.per_layer { self.depth } else { 1 };
        let held = [
            (
                (2 * size * size * layers).saturating_mul(seeds),
                "the parameters of all seeds",
                "--seeds or --depth",
            ),
            (4 * size * size * self.depth, "one forward pass", "--depth or --dimension"),
            (
                (states * states + size * (size + states + length)).saturating_mul(self.held_out),
                "the held-out tasks",
                "--held-out or --states",
            ),
        ];
        for (numbers, place, flags) in held {
            lower(numbers, limits::HELD_NUMBERS, &format!("numbers in {place}"), flags)?;
        }

        let context = pass(self.dimension(), self.depth) + (length * size * size) as f64;
        let step = match self.update {
            Update::Expected => context * self.outcomes()? as f64,
            Update::Sampled if self.sliding_length().is_some() => context * self.batch as f64,
            Update::Sampled => context,
        } + 50.0 * self.batch as f64 * self.horizon().unwrap_or(1) as f64;
        let solve = 1e4 + (states as f64).powi(3);
        let training = self.task_count as f64 * (solve + self.steps as f64 * step);
        let measuring = (checkpoints + 1) as f64 * self.held_out as f64 * (solve + context);
        check_work(seeds as f64 * (training + measuring), "lower --task-count, --steps, --batch or --seeds")
    }

    /// The number of contexts that one expected update sums over.
    fn outcomes(&self) -> Result<usize> {
        let outcomes = held_out_task(self, 0)?.0.outcomes(&self.context);
        Ok(outcomes.map_err(|error| error.at("--update expected"))?.len())
    }
}
