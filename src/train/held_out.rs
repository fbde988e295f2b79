//! The tasks that training never sees, and the measures taken on them.

use nalgebra::DMatrix;
use num_traits::Zero;
use rayon::prelude::*;
use serde::Serialize;

use super::batch_td::{BatchTd, fitted_step};
use super::measures::Checkpoint;
use super::recipe::Recipe;
use super::sampling::{Walker, columns, held_out_task};
use super::structure::{Structure, cosine};
use crate::error::Result;
use crate::limits;
use crate::model::Params;
use crate::number::{Lanes, Ring, product};
use crate::task::Solved;
use crate::update::{Bundle, Job, Network, alike};

/// What the measures are judged against.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Baselines {
    /// The MSVE of θ = 0.
    pub zero_msve: f64,
    /// The step with which batch TD has its least MSVE.
    pub batch_td_step: f64,
    pub batch_td_msve: f64,
}

pub struct HeldOut<'a> {
    pub recipe: &'a Recipe,
    pub baselines: Baselines,
    /// Each task has one context: under `trajectory:N`, a sampled one. With each bundle are the
    /// weights that batch TD finds for its tasks, with the fitted step.
    bundles: Vec<(Bundle<Lanes>, Vec<DMatrix<f64>>)>,
}

/// Σ μ(s)·(φ(s)·w − v(s))².
pub(super) fn value_error(solved: &Solved<f64>, weights: &DMatrix<f64>) -> f64 {
    let errors = product(&solved.task.features, weights) - &solved.values;
    errors.iter().zip(&solved.query).map(|(error, share)| share * error * error).sum()
}

impl<'a> HeldOut<'a> {
    pub fn new(recipe: &'a Recipe) -> Result<Self> {
        let tasks = (0..recipe.held_out).map(|index| held_out_task(recipe, index));
        let (tasks, generators): (Vec<_>, Vec<_>) = tasks.collect::<Result<_>>()?;
        let job = |(solved, rng)| {
            let context = columns(solved, &Walker::new(solved, rng)?.context(&recipe.context))?;
            Ok(Job { solved, context, weight: 1.0 })
        };
        let mut jobs: Vec<Job<'_, f64>> = tasks.iter().zip(generators).map(job).collect::<Result<_>>()?;

        let learners: Vec<BatchTd> = jobs.iter().map(|job| BatchTd::new(&job.context)).collect();
        let msve = |step: f64| {
            let error =
                |(solved, learner): (_, &BatchTd)| value_error(solved, &learner.weights(step, recipe.depth));
            tasks.par_iter().zip(&learners).map(error).collect::<Vec<f64>>().iter().sum::<f64>()
                / tasks.len() as f64
        };
        let step = fitted_step(msve);
        let baselines = Baselines { zero_msve: msve(0.0), batch_td_step: step, batch_td_msve: msve(step) };

        let reference = |job: &Job<'_, f64>| BatchTd::new(&job.context).weights(step, recipe.depth);
        let bundles = alike(&mut jobs, Lanes::WIDTH)
            .map(|jobs| (Bundle::new(&(), jobs), jobs.iter().map(reference).collect()));
        Ok(Self { recipe, baselines, bundles: bundles.collect() })
    }

    /// The measures of `params` after `tasks` tasks. One that overflows is missing.
    pub(super) fn measure(&self, tasks: usize, params: &Params<f64>) -> Result<Checkpoint> {
        let Recipe { depth, loss, free, held_out, .. } = *self.recipe;
        let (wide, mut network) =
            (params.map(|entry| Lanes::splat(*entry)), Network::new(limits::EXACT_BITS));
        let mut sums = (Lanes::zero(), wide.map(|_| Lanes::zero()));
        let (mut difference, mut similarity) = (Lanes::zero(), 0.0);
        for (bundle, references) in &self.bundles {
            network.run(&wide, &bundle.context, depth)?;
            let mut weights = bundle.add_to(&mut sums, &mut network, &wide, depth, loss);
            for (lane, reference) in references.iter().enumerate() {
                similarity += cosine(&weights.map(|entry| entry.0[lane]), reference);
                weights.zip_apply(reference, |entry, reference| entry.0[lane] -= reference);
            }
            difference.add_times(&bundle.mean_square(&bundle.estimates(&weights)), &bundle.weight);
        }
        let mut update = sums.1.map(Lanes::total);
        update.keep(free);
        let mean = |total: f64| Some(total / held_out as f64).filter(|mean| mean.is_finite());
        let structure = Structure::of(params);
        Ok(Checkpoint {
            tasks,
            alignment: Some(structure.alignment()),
            abs_cos_p: Some(structure.mean(|layer| layer.cos_p.abs())),
            abs_cos_q: Some(structure.mean(|layer| layer.cos_q.abs())),
            neu: mean(update.entries().map(|entry| entry.abs()).sum()),
            msve: mean(sums.0.total()),
            value_difference: mean(difference.total()),
            weight_cosine: mean(similarity),
        })
    }
}
