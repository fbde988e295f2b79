//! Training from one seed. It is sequential, so its result cannot depend on the threads.

use std::ops::ControlFlow;

use serde::{Deserialize, Serialize};

use super::estimate::Estimator;
use super::held_out::HeldOut;
use super::measures::{Checkpoint, Measure};
use super::optimizer::Optimizer;
use super::recipe::Recipe;
use super::sampling::{Walker, initial_params, training_task};
use crate::error::{ErrorKind, Result};
use crate::model::Params;

/// How a seed ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    /// Neither of the others. How near it came to θ^TD is for the measures to say.
    Trained,
    /// Its |cos Q| is below [`Outcome::LEAST_COSINE`], or its held-out MSVE is not below that of θ = 0.
    Failed,
    /// A number overflowed, in a step or in the last measures.
    Diverged,
}

/// What is known of a finished seed, apart from its parameters.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Log {
    pub seed: u64,
    pub status: Outcome,
    /// The tasks that it completed.
    pub tasks: usize,
    pub checkpoints: Vec<Checkpoint>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Seed {
    pub log: Log,
    /// The last parameters that were finite.
    pub params: Params<f64>,
}

impl Outcome {
    /// With a lower |cos Q|, a seed has not found the structure of θ^TD.
    pub const LEAST_COSINE: f64 = 0.5;

    /// How a seed ended that completed its tasks with the measures `last`.
    pub(super) fn of(last: &Checkpoint, zero_msve: f64) -> Self {
        match (last.neu, last.msve, last.abs_cos_q) {
            (Some(_), Some(msve), Some(cosine)) if msve < zero_msve && cosine >= Self::LEAST_COSINE => {
                Self::Trained
            }
            (Some(_), Some(_), Some(_)) => Self::Failed,
            _ => Self::Diverged,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Trained => "trained",
            Self::Failed => "failed",
            Self::Diverged => "diverged",
        }
    }
}

impl Recipe {
    /// The numbers of tasks after which the measures are taken: 0, and evenly from there to the end.
    pub fn schedule(&self) -> Vec<usize> {
        let (tasks, parts) = (self.task_count as u64, self.checkpoints.min(self.task_count) as u64);
        (0..=parts).map(|part| (tasks * part / parts) as usize).collect()
    }
}

/// A seed that is being trained, by the recipe of its held-out tasks.
pub(super) struct Training<'a> {
    pub seed: Seed,
    held_out: &'a HeldOut<'a>,
    optimizer: Optimizer<'a>,
    schedule: Vec<usize>,
}

impl<'a> Training<'a> {
    pub fn new(held_out: &'a HeldOut<'a>, seed: u64) -> Result<Self> {
        let recipe = held_out.recipe;
        let params = initial_params(recipe, seed)?;
        let optimizer = Optimizer::new(recipe, &params);
        let log = Log { seed, status: Outcome::Diverged, tasks: 0, checkpoints: Vec::new() };
        Ok(Self { seed: Seed { log, params }, held_out, optimizer, schedule: recipe.schedule() })
    }

    /// Trains up to the next checkpoint, and breaks if the seed has ended. `progress` is told of
    /// each stretch of tasks.
    pub fn advance(&mut self, progress: &dyn Fn(usize)) -> Result<ControlFlow<()>> {
        let (recipe, Seed { log, params }) = (self.held_out.recipe, &mut self.seed);
        // Buffers of this thread's own share no cache line with another's.
        let mut estimator = Estimator::new(recipe);
        while log.tasks < self.schedule[log.checkpoints.len()] {
            let (solved, rng) = training_task(recipe, log.seed, log.tasks)?;
            let (mut walker, mut path) = (Walker::new(&solved, rng)?, Vec::new());
            for _ in 0..recipe.steps {
                let next = match estimator.update(params, &mut walker, &mut path) {
                    Err(error) if error.kind() == ErrorKind::Overflow => None,
                    update => self.optimizer.step(params, &update?),
                };
                let Some(next) = next else {
                    progress(recipe.task_count - log.tasks);
                    return Ok(ControlFlow::Break(()));
                };
                *params = next;
            }
            log.tasks += 1;
            progress(1);
        }
        let checkpoint = self.held_out.measure(log.tasks, params)?;
        let is_last = log.checkpoints.len() + 1 == self.schedule.len();
        if is_last {
            log.status = Outcome::of(&checkpoint, self.held_out.baselines.zero_msve);
        }
        log.checkpoints.push(checkpoint);
        Ok(if is_last { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
    }
}

impl Seed {
    /// The measure at the end of training, which a diverged seed does not have.
    pub fn last(&self, measure: &Measure) -> Option<f64> {
        self.log.checkpoints.last().filter(|_| self.log.status != Outcome::Diverged).and_then(measure.read)
    }

    /// The measure at checkpoint number `index`.
    pub fn at(&self, index: usize, measure: &Measure) -> Option<f64> {
        let checkpoint = self.log.checkpoints.get(index)?;
        let is_last = index + 1 == self.log.checkpoints.len() && checkpoint.tasks == self.log.tasks;
        if is_last { self.last(measure) } else { (measure.read)(checkpoint) }
    }
}
