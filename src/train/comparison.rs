//! How near a given model is to batch TD, on given tasks and contexts.

use serde::Serialize;

use super::draws::GivenTasks;
use super::held_out::{Draws, HeldOut};
use super::measures::{Checkpoint, Measure};
use super::recipe::Recipe;
use super::redundancy::Redundancy;
use super::similarity::{OutputPoint, Predict, Similarity};
use super::structure::{Structure, nearest_member};
use crate::control::Control;
use crate::error::{Error, Result};
use crate::limits;
use crate::meter::Work;
use crate::model::{Layer, Params};
use crate::task::{Context, Tasks};
use crate::update::{Evaluation, Sampling};

/// The trajectories that are drawn by default for all tasks together: for a θ, and for any other model.
const CONTEXTS: [usize; 2] = [10_000, 1_000];
/// Fewer are drawn by default if a pass over them would take more work than this.
const DEFAULT_WORK: Work = Work(2e10);
/// The least default for each task.
const LEAST_SAMPLES: usize = 10;

/// The measures of one model. A missing one overflowed, or has no meaning for the model.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Score {
    /// The measures. Under `trajectory:N` all are estimates.
    #[serde(flatten)]
    pub measures: Checkpoint,
    /// The ends of the 95% interval of J, where contexts are sampled.
    pub neu_interval: Option<[f64; 2]>,
    /// Those of the MSVE.
    pub msve_interval: Option<[f64; 2]>,
    /// Why the samples do not settle J and the MSVE, if they do not. Both are then missing.
    pub undecided: Option<String>,
    /// A few of the outputs.
    #[serde(skip)]
    pub(crate) points: Vec<OutputPoint>,
}

impl Score {
    /// The score that has only the measures of the outputs.
    fn of(similarity: Similarity) -> Self {
        Self {
            measures: Checkpoint::default().with(&similarity),
            points: similarity.points,
            ..Self::default()
        }
    }

    pub(crate) fn interval(&self, measure: &Measure) -> Option<[f64; 2]> {
        match measure.key {
            "neu" => self.neu_interval,
            "msve" => self.msve_interval,
            _ => None,
        }
    }
}

/// What is to be scored.
#[derive(Clone, Copy)]
pub enum Scored<'a> {
    /// These parameters, and so many snapshots of the same shape.
    Params(&'a Params<f64>, usize),
    /// A model that only predicts.
    Predictor,
}

/// Scores models, all on the same tasks and contexts.
pub struct Scorer<'a> {
    recipe: &'a Recipe,
    tasks: Option<&'a GivenTasks>,
    /// The trajectories that are drawn for each task, under `trajectory:N`.
    pub samples: Option<usize>,
    pub redundancy: Option<Redundancy>,
    held_out: HeldOut,
}

impl<'a> Scorer<'a> {
    /// On the `tasks`, or else on the recipe's held-out ones. `samples` is the user's choice, if any.
    pub fn new(
        recipe: &'a Recipe,
        tasks: Option<&'a GivenTasks>,
        samples: Option<usize>,
        scored: Scored<'_>,
        control: &Control,
    ) -> Result<Self> {
        recipe.check_counts()?;
        let td = Params::td(recipe.dimension())?;
        let (params, count, in_order, contexts) = match scored {
            Scored::Params(params, count) => (params, count, params.model().needs_order(), CONTEXTS[0]),
            Scored::Predictor => (&td, 0, true, CONTEXTS[1]),
        };
        recipe.check_layers(params)?;
        let (task_count, each) = (tasks.map_or(recipe.held_out, Tasks::count), recipe.context_work(params));
        let samples = match (&recipe.context, samples) {
            (Context::Trajectory(_), Some(0)) => return Err(Error::input("⟦samples⟧ is 0; give more")),
            (Context::Trajectory(_), Some(samples)) => Some(samples),
            (Context::Trajectory(_), None) => {
                let affordable = ((DEFAULT_WORK.0 / each.0) as usize).min(recipe.most_contexts(in_order) / 2);
                Some(contexts.div_ceil(task_count).min(affordable / task_count).max(LEAST_SAMPLES))
            }
            (_, None) => None,
            (_, Some(_)) => {
                return Err(Error::input("⟦samples⟧ is for ⟦context=trajectory:N⟧; leave it out"));
            }
        };
        if let Some((_, samples)) = tasks.zip(samples).filter(|_| matches!(scored, Scored::Params(..))) {
            Sampling { samples, seed: 0 }.check(&recipe.context)?;
        }
        let draws = Draws { count: samples.unwrap_or(1), in_order };
        let cases = recipe.check_held_out(tasks, draws, "⟦samples⟧ or the number of tasks")?;
        limits::float_work("lower ⟦samples⟧, or choose one ⟦snapshot⟧")
            .admit(each * cases * (3 * count + 9))?;
        let redundancy = tasks.and_then(|tasks| Redundancy::of(tasks.iter()));
        let held_out = HeldOut::new(recipe, tasks, draws, redundancy.clone(), control)?;
        Ok(Self { recipe, tasks, samples, redundancy, held_out })
    }

    /// The step with which batch TD has its least MSVE on these contexts.
    pub fn best_step(&self) -> f64 {
        self.held_out.baselines.batch_td_step
    }

    /// θ^TD with the best step, and the same with P and Q at 0.
    pub fn references(&self) -> Result<[Params<f64>; 2]> {
        let td = Params::td(self.recipe.dimension())?;
        let with_step = |layer: &Layer<f64>| layer.rescaled(&1.0, &self.best_step());
        Ok([td.map_layers(with_step), td.map(|_| 0.0)])
    }

    /// The score of `params`, which have been trained on `tasks` tasks.
    pub fn score(&self, tasks: usize, params: &Params<f64>, control: &Control) -> Result<Score> {
        let (redundancy, similarity) = (self.redundancy.as_ref(), self.held_out.similarity(params, control)?);
        let errors = self.errors(params, control)?;
        let mut measures = Checkpoint::of_matrices(tasks, params, redundancy).with(&similarity);
        (measures.neu, measures.msve) = (errors.measures.neu, errors.measures.msve);
        if Structure::applies_to(params.model()) {
            let nearest = nearest_member(&Redundancy::removed(redundancy, params));
            let errors = if nearest == *params { errors.clone() } else { self.errors(&nearest, control)? };
            measures.nearest_msve = errors.measures.msve;
        }
        Ok(Score { measures, points: similarity.points, ..errors })
    }

    /// The score that has only J and the MSVE, with their intervals where contexts are drawn.
    fn errors(&self, params: &Params<f64>, control: &Control) -> Result<Score> {
        let mut score = Score::default();
        let Some((tasks, samples)) = self.tasks.zip(self.samples) else {
            if let Some(evaluation) = self.held_out.evaluate(params, control)? {
                (score.measures.neu, score.measures.msve) = (Some(evaluation.neu), Some(evaluation.msve));
            }
            return Ok(score);
        };
        // J is the norm of a noisy mean, and only `Sampling` gives that an honest interval.
        match (Sampling { samples, seed: 0 })
            .evaluate(&self.recipe.question(control), params, tasks)?
            .remove(0)
        {
            Ok(Evaluation { neu, msve, .. }) => {
                [score.measures.neu, score.measures.msve] = [neu, msve].map(|one| Some(one.estimate));
                [score.neu_interval, score.msve_interval] = [neu, msve].map(|one| Some([one.lo, one.hi]));
            }
            Err(why) => score.undecided = Some(why),
        }
        Ok(score)
    }

    /// The score of the outputs of `params` alone, to stand beside that of a [`predictor`](Self::score_predictor).
    pub fn score_outputs(&self, params: &Params<f64>, control: &Control) -> Result<Score> {
        self.held_out.similarity(params, control).map(Score::of)
    }

    /// The score of a model that only predicts. It has no J, and its MSVE is that of these very contexts.
    pub fn score_predictor(&self, predict: &mut Predict<'_>, control: &Control) -> Result<Score> {
        self.held_out.similarity_of(predict, control).map(Score::of)
    }
}
