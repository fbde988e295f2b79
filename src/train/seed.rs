//! Training from one seed. It is sequential, so its result cannot depend on the threads.

use std::ops::ControlFlow;

use serde::{Deserialize, Serialize};

use super::estimate::Estimator;
use super::held_out::{HeldOut, unless_overflow};
use super::measures::{Checkpoint, Measure};
use super::optimizer::Optimizer;
use super::setup::Setup;
use crate::control::Control;
use crate::error::Result;
use crate::meter::Stage;
use crate::model::Params;

choices! {
    /// How a seed ended.
    pub enum Status ("status") {
        /// Neither of the others. How near it came to θ^TD is for the measures to say.
        Trained,
        /// Its MSVE is not below that of θ = 0, or both its |cos Q| and its ICTD cosine are below ½.
        Failed,
        /// A number overflowed, in a step or in the last measures.
        Diverged,
    }
}

/// What is known of a finished seed, apart from its parameters.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Log {
    /// Its number.
    pub seed: u64,
    /// How it ended.
    pub status: Status,
    /// The tasks that it completed.
    pub tasks: usize,
    /// Its measures as training went.
    pub checkpoints: Vec<Checkpoint>,
}

/// A finished seed.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Seed {
    /// How it went.
    pub log: Log,
    /// The last parameters that were finite.
    pub params: Params<f64>,
    /// The parameters at each checkpoint. In a run with a folder they are there instead.
    pub snapshots: Vec<Params<f64>>,
}

impl Status {
    /// If both its |cos Q| and its ICTD cosine are lower than this, a seed has not found the structure of θ^TD.
    pub(crate) const LEAST_COSINE: f64 = 0.5;

    /// How a seed ended that completed its tasks with the measures `last`.
    pub(super) fn of(last: &Checkpoint, zero_msve: f64) -> Self {
        let lacks_shape = [last.abs_cos_q, last.ictd_cosine]
            .iter()
            .all(|cosine| cosine.is_some_and(|cosine| cosine < Self::LEAST_COSINE));
        match (last.neu, last.msve) {
            (Some(_), Some(msve)) if msve < zero_msve && !lacks_shape => Self::Trained,
            (Some(_), Some(_)) => Self::Failed,
            _ => Self::Diverged,
        }
    }
}

/// What the seeds of a run share.
pub struct Trainer<'a> {
    pub setup: &'a Setup,
    pub held_out: &'a HeldOut,
    pub keeps_snapshots: bool,
    pub control: &'a Control,
}

/// A seed that is being trained.
pub(super) struct Training<'a> {
    pub seed: Seed,
    trainer: &'a Trainer<'a>,
    optimizer: Optimizer<'a>,
    schedule: Vec<usize>,
}

impl<'a> Training<'a> {
    pub fn new(trainer: &'a Trainer<'a>, number: u64) -> Self {
        let (recipe, params) = (&trainer.setup.recipe, trainer.setup.initial_params(number));
        let (optimizer, schedule) = (Optimizer::new(recipe, &params), recipe.schedule());
        let log = Log { seed: number, status: Status::Diverged, tasks: 0, checkpoints: Vec::new() };
        Self { seed: Seed { log, params, snapshots: Vec::new() }, trainer, optimizer, schedule }
    }

    /// Trains up to the next checkpoint, and breaks if the seed has ended. The `stage` counts the steps.
    pub fn advance(&mut self, stage: &Stage<'_>) -> Result<ControlFlow<()>> {
        let Trainer { setup, held_out, keeps_snapshots, control } = *self.trainer;
        let (recipe, Seed { log, params, snapshots }) = (&setup.recipe, &mut self.seed);
        // The buffers are made anew by the thread that uses them, so that they share no cache line with another's.
        let mut estimator = Estimator::new(setup, control);
        while log.tasks < self.schedule[log.checkpoints.len()] {
            let (mut walker, mut path) = (setup.walker(log.seed, log.tasks)?, Vec::new());
            for step in 0..recipe.steps {
                let update = unless_overflow(estimator.update(params, &mut walker, &mut path))?;
                let Some(next) = update.and_then(|update| self.optimizer.step(params, &update)) else {
                    stage.advance((recipe.task_count - log.tasks) * recipe.steps - step)?;
                    return Ok(ControlFlow::Break(()));
                };
                *params = next;
                stage.advance(1)?;
            }
            log.tasks += 1;
        }
        let checkpoint = held_out.measure(log.tasks, params, &control.silent())?;
        snapshots.extend(keeps_snapshots.then(|| params.clone()));
        let is_last = log.checkpoints.len() + 1 == self.schedule.len();
        if is_last {
            log.status = Status::of(&checkpoint, held_out.baselines.zero_msve);
        }
        log.checkpoints.push(checkpoint);
        Ok(if is_last { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
    }
}

impl Trainer<'_> {
    /// Adds to the last checkpoint of a stored `seed` the measures that its release of ictd did not log.
    pub fn complete(&self, seed: &mut Seed) -> Result<()> {
        let is_finished = seed.log.status != Status::Diverged;
        let lacks_some =
            |last: &&mut Checkpoint| is_finished && last.alignment.is_some() && last.ictd_cosine.is_none();
        if let Some(last) = seed.log.checkpoints.last_mut().filter(lacks_some) {
            let measures = self.held_out.of_matrices(last.tasks, &seed.params, &self.control.silent())?;
            (last.ictd_cosine, last.nearest_msve) = (measures.ictd_cosine, measures.nearest_msve);
        }
        Ok(())
    }
}

impl Seed {
    /// The measure at the end of training, which a diverged seed does not have.
    pub(crate) fn last(&self, measure: &Measure) -> Option<f64> {
        self.log.checkpoints.last().filter(|_| self.log.status != Status::Diverged).and_then(measure.read)
    }

    /// The measure at checkpoint number `index`.
    pub(crate) fn at(&self, index: usize, measure: &Measure) -> Option<f64> {
        let checkpoint = self.log.checkpoints.get(index)?;
        let is_last = index + 1 == self.log.checkpoints.len() && checkpoint.tasks == self.log.tasks;
        if is_last { self.last(measure) } else { (measure.read)(checkpoint) }
    }
}
