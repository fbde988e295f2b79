//! Fixed tasks and contexts, on which models are measured and compared with batch TD.

use std::sync::Arc;

use nalgebra::DMatrix;
use rayon::prelude::*;
use serde::Serialize;

use super::draws::{GivenTasks, HELD_OUT_SEED};
use super::measures::Checkpoint;
use super::predictor::Predictor;
use super::recipe::Recipe;
use super::redundancy::Redundancy;
use super::similarity::{Predict, Reference, Response, Shown, Similarity, mean_square};
use super::structure::{Structure, nearest_member};
use super::walker::Walker;
use crate::control::Control;
use crate::error::{Error, ErrorKind, Result};
use crate::meter::Stage;
use crate::model::{BatchTd, Params};
use crate::number::product;
use crate::task::{Columns, Outcome, Solved, seeded};
use crate::update::Evaluation;

/// The contexts that one thread takes at a time. Sums go in this fixed order, whatever the threads.
const CHUNK: usize = 64;
/// About this many outputs are kept for a figure.
const DRAWN_OUTPUTS: usize = 500;
/// A model that is not a θ is handed prompts of about this many numbers at a time.
const SHOWN_NUMBERS: usize = 1 << 20;

/// What the measures are judged against.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Baselines {
    /// The MSVE of θ = 0.
    pub zero_msve: f64,
    /// The step with which batch TD has its least MSVE.
    pub batch_td_step: f64,
    /// That MSVE.
    pub batch_td_msve: f64,
}

/// How the contexts of each task are made.
#[derive(Clone, Copy, Debug)]
pub struct Draws {
    /// The trajectories to draw under `trajectory:N`.
    pub count: usize,
    /// Whether the columns must keep their order, so that equal ones cannot be merged.
    pub in_order: bool,
}

pub struct HeldOut {
    pub baselines: Baselines,
    recipe: Recipe,
    redundancy: Option<Redundancy>,
    tasks: Vec<WithContexts>,
    /// The weights that batch TD finds with its best step, in the order of [`cases`].
    batch_td: Vec<DMatrix<f64>>,
}

/// A task and the contexts on which it is measured.
type WithContexts = (Arc<Solved<f64>>, Vec<Outcome<f64>>);

/// One context of one task, with its share of the mixture.
struct Case<'a> {
    solved: &'a Solved<f64>,
    context: &'a Outcome<f64>,
    share: f64,
}

fn cases(tasks: &[WithContexts]) -> Vec<Case<'_>> {
    let total: f64 = tasks.iter().map(|(solved, _)| solved.task.weight).sum();
    let cases = tasks.iter().flat_map(|(solved, contexts)| {
        let share = solved.task.weight / total;
        contexts.iter().map(move |context| Case { solved, context, share: share * context.probability })
    });
    cases.collect()
}

impl Case<'_> {
    /// The weights of batch TD after `depth` iterations, with each of the `steps`.
    fn batch_td(&self, steps: &[f64], depth: usize, control: &Control) -> Result<Vec<DMatrix<f64>>> {
        let learner = BatchTd::new(&self.solved.columns(self.context)?);
        steps.iter().map(|step| control.check().map(|()| learner.weights(step, depth))).collect()
    }
}

/// The MSVE of batch TD with each of the `steps`.
fn batch_td_errors(cases: &[Case<'_>], steps: &[f64], depth: usize, control: &Control) -> Result<Vec<f64>> {
    let stage = Stage::new(control, "contexts of batch TD", cases.len());
    let of_chunk = |chunk: &[Case<'_>]| {
        let mut sums = vec![0.0; steps.len()];
        for case in chunk {
            for (sum, weights) in sums.iter_mut().zip(case.batch_td(steps, depth, control)?) {
                let estimates = product(case.solved.task.features(), &weights);
                *sum += case.share * mean_square(case.solved, &estimates, &case.solved.values);
            }
            stage.advance(1)?;
        }
        Ok(sums)
    };
    let chunks: Vec<Vec<f64>> = cases.par_chunks(CHUNK).map(of_chunk).collect::<Result<_>>()?;
    Ok((0..steps.len()).map(|index| chunks.iter().map(|sums| sums[index]).sum()).collect())
}

/// The baselines, given the `errors` of any steps. The best step is the best power of 2 from 2⁻²⁰ to 2⁶,
/// refined by finer and finer searches around it to one part in a thousand.
pub(super) fn fitted_baselines(errors: impl Fn(&[f64]) -> Result<Vec<f64>>) -> Result<Baselines> {
    let zero_msve = errors(&[0.0])?[0];
    let mut best = Baselines { zero_msve, batch_td_step: 0.0, batch_td_msve: zero_msve };
    let (mut steps, mut ratio) = (Vec::from_iter((-20..=6).map(|exponent| 2f64.powi(exponent))), 2f64);
    loop {
        for (&step, error) in steps.iter().zip(errors(&steps)?) {
            // A step whose error overflows to NaN is never the better one.
            if error < best.batch_td_msve {
                (best.batch_td_step, best.batch_td_msve) = (step, error);
            }
        }
        if ratio <= 1.001 {
            return Ok(best);
        }
        ratio = ratio.sqrt();
        steps = vec![best.batch_td_step / ratio, best.batch_td_step * ratio];
    }
}

/// `None` in place of an overflow.
pub(super) fn unless_overflow<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::Overflow => Ok(None),
        result => result.map(Some),
    }
}

impl HeldOut {
    /// On the `given` tasks, or else on `recipe.held_out` random ones. The `redundancy` is one that they have.
    pub fn new(
        recipe: &Recipe,
        given: Option<&GivenTasks>,
        draws: Draws,
        redundancy: Option<Redundancy>,
        control: &Control,
    ) -> Result<Self> {
        let count = given.map_or(recipe.held_out, |given| given.solved.len());
        let stage = Stage::new(control, "tasks of the measures", count);
        let task = |index: usize| {
            let mut walker = match given {
                Some(given) => Walker::new(given.solved[index].clone(), seeded(HELD_OUT_SEED, 1 + index)),
                None => recipe.walker(HELD_OUT_SEED, index)?,
            };
            let contexts = walker.contexts(&recipe.context, draws.count, draws.in_order)?;
            stage.advance(1).map(|()| (walker.solved, contexts))
        };
        let tasks: Vec<_> = (0..count).into_par_iter().map(task).collect::<Result<_>>()?;
        let cases = cases(&tasks);
        let baselines = fitted_baselines(|steps| batch_td_errors(&cases, steps, recipe.depth, control))?;
        let best =
            |case: &Case<'_>| Ok(case.batch_td(&[baselines.batch_td_step], recipe.depth, control)?.remove(0));
        let batch_td = cases.par_iter().map(best).collect::<Result<_>>()?;
        Ok(Self { baselines, recipe: recipe.clone(), redundancy, tasks, batch_td })
    }

    /// All the measures of `params` after `tasks` tasks. One that overflows is missing.
    pub fn measure(&self, tasks: usize, params: &Params<f64>, control: &Control) -> Result<Checkpoint> {
        let neu = self.evaluate(params, control)?.map(|evaluation| evaluation.neu);
        let measures = self.of_matrices(tasks, params, control)?;
        Ok(Checkpoint { neu, ..measures.with(&self.similarity(params, control)?) })
    }

    /// The measures of the matrices of `params`, and the MSVE of the member of the ICTD set nearest to them.
    pub(super) fn of_matrices(
        &self,
        tasks: usize,
        params: &Params<f64>,
        control: &Control,
    ) -> Result<Checkpoint> {
        let (redundancy, mut nearest_msve) = (self.redundancy.as_ref(), None);
        if Structure::applies_to(params.model()) {
            let nearest = nearest_member(&Redundancy::removed(redundancy, params));
            nearest_msve = self.evaluate(&nearest, control)?.map(|evaluation| evaluation.msve);
        }
        Ok(Checkpoint { nearest_msve, ..Checkpoint::of_matrices(tasks, params, redundancy) })
    }

    /// Δ, J and the MSVE of `params` on these contexts, unless they overflow.
    pub(super) fn evaluate(
        &self,
        params: &Params<f64>,
        control: &Control,
    ) -> Result<Option<Evaluation<f64>>> {
        let tasks: Vec<_> = self.tasks.iter().map(|(solved, contexts)| (&**solved, &contexts[..])).collect();
        Ok(unless_overflow(self.recipe.question(control).floats_on(params, &tasks))?
            .and_then(|mut all| all.pop()))
    }

    /// How near the outputs of `params` are to those of batch TD.
    pub(super) fn similarity(&self, params: &Params<f64>, control: &Control) -> Result<Similarity> {
        let cases = cases(&self.tasks);
        let stage = Stage::new(control, "contexts", cases.len());
        let of_chunk = |(number, chunk): (usize, &[Case<'_>])| {
            let (mut predictor, mut sums) = (Predictor::new(params.model(), control), Similarity::default());
            for (index, case) in (number * CHUNK..).zip(chunk) {
                let response = predictor.response(params, self.recipe.depth, case.solved, case.context)?;
                sums.add(&self.reference(index, case), response)?;
                stage.advance(1)?;
            }
            Ok(sums)
        };
        let chunks: Vec<_> = cases.par_chunks(CHUNK).enumerate().map(of_chunk).collect::<Result<_>>()?;
        Ok(chunks.into_iter().fold(Similarity::default(), Similarity::merged))
    }

    /// [`similarity`](Self::similarity) for a model that is not a θ. It is called on this thread alone.
    pub(super) fn similarity_of(&self, predict: &mut Predict<'_>, control: &Control) -> Result<Similarity> {
        let (cases, recipe) = (cases(&self.tasks), &self.recipe);
        let of_one = recipe.states * Columns::<f64>::size(recipe.dimension()) * (recipe.columns(true) + 1);
        let together = (SHOWN_NUMBERS / of_one).max(1);
        let (stage, mut sums) = (Stage::new(control, "contexts", cases.len()), Similarity::default());
        for (number, chunk) in cases.chunks(together).enumerate() {
            let shown = chunk.iter().map(|Case { solved, context, .. }| {
                Ok(Shown { context: solved.batch(context)?, queries: &solved.task.features })
            });
            let predictions = predict(&shown.collect::<Result<Vec<_>>>()?)?;
            if predictions.len() != chunk.len() {
                return Err(Error::input("the model must give one prediction for each context"));
            }
            for ((index, case), prediction) in (number * together..).zip(chunk).zip(predictions) {
                sums.add(&self.reference(index, case), Response::Other(prediction))?;
            }
            stage.advance(chunk.len())?;
        }
        Ok(sums)
    }

    fn reference<'a>(&'a self, index: usize, case: &Case<'a>) -> Reference<'a> {
        let spacing = (self.batch_td.len() * self.recipe.states).div_ceil(DRAWN_OUTPUTS);
        let (weights, is_drawn) = (&self.batch_td[index], index.is_multiple_of(spacing));
        Reference { solved: case.solved, share: case.share, weights, is_drawn }
    }
}
