//! Fixed tasks and contexts, on which parameters are compared with batch TD.

use std::sync::Arc;

use nalgebra::DMatrix;
use num_traits::Zero;
use rayon::prelude::*;
use serde::Serialize;

use super::draws::{Given, HELD_OUT_SEED};
use super::measures::Checkpoint;
use super::predictor::{General, columns};
use super::recipe::Recipe;
use super::structure::cosine;
use super::walker::Walker;
use crate::control::Control;
use crate::error::Result;
use crate::limits;
use crate::model::{BatchTd, Free, Params};
use crate::number::{Lanes, Ring, product, transposed};
use crate::task::{Context, Solved, seeded};
use crate::update::{Bundle, Job, Network, Target, alike};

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

pub struct HeldOut {
    pub baselines: Baselines,
    depth: usize,
    free: Free,
    cases: Vec<Case>,
    /// The same cases for the standard model, with the weights that batch TD finds for each.
    bundles: Vec<(Bundle<Lanes>, Vec<DMatrix<f64>>)>,
}

/// One task in one context, which under `trajectory:N` is a sampled one.
struct Case {
    solved: Arc<Solved<f64>>,
    target: Arc<Target<f64>>,
    /// The same target in terms of the outputs, for a model that is not linear in the features.
    of_outputs: Arc<Target<f64>>,
    context: Context,
    learner: BatchTd<f64>,
}

/// Weighted sums over cases.
struct Sums {
    update: Params<f64>,
    msve: f64,
    value_difference: f64,
    weight_cosine: f64,
    sensitivity: f64,
}

/// Σ μ(s)·(a(s) − b(s))².
pub(super) fn mean_square(solved: &Solved<f64>, a: &DMatrix<f64>, b: &DMatrix<f64>) -> f64 {
    (a - b).iter().zip(&solved.query).map(|(error, share)| share * error * error).sum()
}

/// The step with the least `error`: the best power of 2 from 2⁻²⁰ to 2⁶, then finer and finer
/// searches around it, to one part in a thousand.
pub(super) fn fitted_step(error: impl Fn(f64) -> f64) -> f64 {
    let scored = |step: f64| (step, error(step));
    // A step whose error overflows to NaN is never the better one.
    let better = |best: (f64, f64), other: (f64, f64)| if other.1 < best.1 { other } else { best };
    let mut best = (-20..=6).map(|exponent| scored(2f64.powi(exponent))).fold(scored(0.0), better);
    let mut ratio = 2f64;
    while ratio > 1.001 {
        ratio = ratio.sqrt();
        best = [best.0 / ratio, best.0 * ratio].map(scored).into_iter().fold(best, better);
    }
    best.0
}

/// The w for which Φw is nearest to the `estimates` under μ. A tiny ridge picks the shortest such w.
fn fitted_weights(solved: &Solved<f64>, estimates: &DMatrix<f64>) -> DMatrix<f64> {
    let features = &solved.task.features;
    let weighted = features.map_with_location(|state, _, feature| feature * solved.query[state]);
    let (gram, moments) =
        (product(transposed(&weighted), features), product(transposed(&weighted), estimates));
    let ridge = DMatrix::from_diagonal_element(gram.nrows(), gram.nrows(), 1e-11 * gram.trace());
    (gram + ridge).cholesky().map_or_else(|| moments.clone(), |factors| factors.solve(&moments))
}

impl HeldOut {
    /// On the `given` tasks, or else on `recipe.held_out` random ones. Under `trajectory:N`, each
    /// task has `contexts` contexts.
    pub fn new(recipe: &Recipe, given: Option<&Given>, contexts: usize, control: &Control) -> Result<Self> {
        let Recipe { depth, loss, free, .. } = *recipe;
        let contexts = if matches!(recipe.context, Context::Trajectory(_)) { contexts } else { 1 };
        let cases_of = |index: usize| -> Result<Vec<Case>> {
            control.check()?;
            let mut walker = match given {
                Some(given) => Walker::new(given.solved[index].clone(), seeded(HELD_OUT_SEED, 1 + index)),
                None => recipe.walker(HELD_OUT_SEED, index),
            }?;
            let target = Arc::new(loss.target(&walker.solved, control)?);
            let of_outputs = Arc::new(loss.target(&walker.solved.tabular(), control)?);
            let case = |_| {
                let context = walker.context(&recipe.context);
                let learner = BatchTd::new(&columns(&walker.solved, &context)?);
                Ok(Case {
                    solved: walker.solved.clone(),
                    target: target.clone(),
                    of_outputs: of_outputs.clone(),
                    context,
                    learner,
                })
            };
            (0..contexts).map(case).collect()
        };
        let count = given.map_or(recipe.held_out, |given| given.solved.len());
        let cases: Vec<_> = (0..count).into_par_iter().map(cases_of).collect();
        let cases: Vec<Case> = cases.into_iter().collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();

        let total = total_weight(&cases);
        let msve = |step: f64| {
            let error = |Case { solved, learner, .. }: &Case| {
                let estimates = product(&solved.task.features, &learner.weights(&step, depth));
                solved.task.weight * mean_square(solved, &estimates, &solved.values)
            };
            let errors = cases.par_iter().filter(|_| control.check().is_ok()).map(error);
            errors.collect::<Vec<f64>>().iter().sum::<f64>() / total
        };
        let step = fitted_step(msve);
        let baselines = Baselines { zero_msve: msve(0.0), batch_td_step: step, batch_td_msve: msve(step) };
        control.check()?;

        let mut jobs = Vec::new();
        for Case { solved, target, context, .. } in &cases {
            jobs.push(Job { solved, target, context: columns(solved, context)?, weight: solved.task.weight });
        }
        let reference = |job: &Job<'_, f64>| BatchTd::new(&job.context).weights(&step, depth);
        let bundles = alike(&mut jobs, Lanes::WIDTH)
            .map(|jobs| (Bundle::new(&(), jobs), jobs.iter().map(reference).collect()))
            .collect();
        Ok(Self { baselines, depth, free, cases, bundles })
    }

    /// The measures of `params` after `tasks` tasks. One that overflows is missing.
    pub fn measure(&self, tasks: usize, params: &Params<f64>, control: &Control) -> Result<Checkpoint> {
        let wide = params.map(|entry| Lanes::splat(*entry));
        let mut sums = match params.model().is_standard() {
            true => self.standard_sums(&wide, control),
            false => self.general_sums(&wide, control),
        }?;
        sums.update.keep(self.free);
        let total = total_weight(&self.cases);
        let mean = |sum: f64| Some(sum / total).filter(|mean| mean.is_finite());
        Ok(Checkpoint {
            neu: mean(sums.update.entries().map(|entry| entry.abs()).sum()),
            msve: mean(sums.msve),
            value_difference: mean(sums.value_difference),
            weight_cosine: mean(sums.weight_cosine),
            sensitivity_similarity: mean(sums.sensitivity),
            ..Checkpoint::of_matrices(tasks, params)
        })
    }

    /// TF(s) = φ(s)·w, so w is both the implicit weights and the gradient in every query.
    fn standard_sums(&self, params: &Params<Lanes>, control: &Control) -> Result<Sums> {
        let mut network = Network::new(limits::EXACT_BITS);
        let mut sums = (Lanes::zero(), params.map(|_| Lanes::zero()));
        let (mut difference, mut similarity) = (Lanes::zero(), 0.0);
        for (bundle, references) in &self.bundles {
            control.check()?;
            network.run(params, &bundle.context, self.depth)?;
            let mut weights = bundle.add_to(&mut sums, &mut network, params, self.depth);
            for (lane, reference) in references.iter().enumerate() {
                similarity += bundle.weight.0[lane] * cosine(&weights.map(|entry| entry.0[lane]), reference);
                weights.zip_apply(reference, |entry, reference| entry.0[lane] -= reference);
            }
            difference.add_times(&bundle.mean_square(&bundle.estimates(&weights)), &bundle.weight);
        }
        Ok(Sums {
            update: sums.1.map(Lanes::total),
            msve: sums.0.total(),
            value_difference: difference.total(),
            weight_cosine: similarity,
            sensitivity: similarity,
        })
    }

    fn general_sums(&self, params: &Params<Lanes>, control: &Control) -> Result<Sums> {
        let (mut general, update) = (General::new(params.model(), control), params.map(|_| 0.0));
        let mut sums =
            Sums { update, msve: 0.0, value_difference: 0.0, weight_cosine: 0.0, sensitivity: 0.0 };
        for Case { solved, of_outputs, context, learner, .. } in &self.cases {
            let (task, weight) = (&solved.task, solved.task.weight);
            let reference = learner.weights(&self.baselines.batch_td_step, self.depth);
            let estimates = general.run(params, self.depth, solved, context)?;
            sums.msve += weight * mean_square(solved, &estimates, &solved.values);
            sums.value_difference +=
                weight * mean_square(solved, &estimates, &product(&task.features, &reference));
            sums.weight_cosine += weight * cosine(&fitted_weights(solved, &estimates), &reference);
            let errors = (of_outputs.at(&estimates) - estimates).component_mul(&solved.query);
            sums.update.add_scaled(&general.gradients(params, self.depth, errors.as_slice())?.0, &weight);
            let slopes = general.gradients(params, self.depth, &vec![1.0; task.states()])?.1;
            for (state, share) in solved.query.iter().enumerate() {
                sums.sensitivity += weight * share * cosine(&slopes.columns(state, 1).into(), &reference);
            }
        }
        Ok(sums)
    }
}

fn total_weight(cases: &[Case]) -> f64 {
    cases.iter().map(|case| case.solved.task.weight).sum()
}
