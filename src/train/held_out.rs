//! The tasks that training never sees, and the measures taken on them.

use nalgebra::DMatrix;
use rayon::prelude::*;
use serde::Serialize;

use super::batch_td::{BatchTd, fitted_step};
use super::measures::Checkpoint;
use super::recipe::Recipe;
use super::sampling::{Walker, columns, held_out_task};
use super::structure::{Structure, cosine};
use crate::error::{ErrorKind, Result};
use crate::limits;
use crate::model::Params;
use crate::number::product;
use crate::task::{Columns, Context, Solved};
use crate::update::{Network, Neu};

/// One task with one context: under `trajectory:N`, a sampled one.
struct Case {
    solved: Solved<f64>,
    context: Context,
    columns: Columns<f64>,
    batch_td: BatchTd,
}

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
    cases: Vec<Case>,
    /// The weights of batch TD with the fitted step, for each case.
    references: Vec<DMatrix<f64>>,
}

/// Σ μ(s)·(φ(s)·w − target(s))².
pub(super) fn squared_error(solved: &Solved<f64>, weights: &DMatrix<f64>, targets: &DMatrix<f64>) -> f64 {
    let errors = product(&solved.task.features, weights) - targets;
    errors.iter().zip(&solved.query).map(|(error, share)| share * error * error).sum()
}

impl<'a> HeldOut<'a> {
    pub fn new(recipe: &'a Recipe) -> Result<Self> {
        let case = |index| {
            let (solved, rng) = held_out_task(recipe, index)?;
            let context = Walker::new(&solved, rng)?.context(&recipe.context);
            let columns = columns(&solved, &context)?;
            Ok(Case { batch_td: BatchTd::new(&columns), solved, context, columns })
        };
        let cases: Vec<Case> = (0..recipe.held_out).map(case).collect::<Result<_>>()?;
        let msve = |step: f64| {
            let error = |Case { solved, batch_td, .. }: &Case| {
                squared_error(solved, &batch_td.weights(step, recipe.depth), &solved.values)
            };
            cases.par_iter().map(error).collect::<Vec<f64>>().iter().sum::<f64>() / cases.len() as f64
        };
        let step = fitted_step(msve);
        let baselines = Baselines { zero_msve: msve(0.0), batch_td_step: step, batch_td_msve: msve(step) };
        let references = cases.iter().map(|case| case.batch_td.weights(step, recipe.depth)).collect();
        Ok(Self { recipe, baselines, cases, references })
    }

    /// The measures of `params` after `tasks` tasks. One that overflows is missing.
    pub(super) fn measure(&self, tasks: usize, params: &Params<f64>) -> Result<Checkpoint> {
        let (depth, mut network) = (self.recipe.depth, Network::new(limits::EXACT_BITS));
        let (mut msve, mut difference, mut similarity) = (0.0, 0.0, 0.0);
        for (Case { solved, columns, .. }, reference) in self.cases.iter().zip(&self.references) {
            network.run(params, columns, depth)?;
            let weights = network.value_weights(params, depth);
            msve += squared_error(solved, &weights, &solved.values);
            difference += squared_error(solved, &weights, &product(&solved.task.features, reference));
            similarity += cosine(&weights, reference);
        }
        let mean = |total: f64| Some(total / self.cases.len() as f64).filter(|mean| mean.is_finite());
        let structure = Structure::of(params);
        Ok(Checkpoint {
            tasks,
            alignment: Some(structure.alignment()),
            abs_cos_p: Some(structure.mean(|layer| layer.cos_p.abs())),
            abs_cos_q: Some(structure.mean(|layer| layer.cos_q.abs())),
            neu: match self.total_neu(params) {
                Err(error) if error.kind() == ErrorKind::Overflow => None,
                total => mean(total?),
            },
            msve: mean(msve),
            value_difference: mean(difference),
            weight_cosine: mean(similarity),
        })
    }

    /// The norm of the sum of the cases' expected updates. Cases with equal contexts go together.
    fn total_neu(&self, params: &Params<f64>) -> Result<f64> {
        let Recipe { depth, loss, free, .. } = *self.recipe;
        let mut total = params.map(|_| 0.0);
        for alike in self.cases.chunk_by(|a, b| a.context == b.context) {
            let tasks: Vec<_> = alike.iter().map(|case| case.solved.task.clone()).collect();
            let mean = Neu::floats(params, depth, loss, &alike[0].context, free, &tasks)?.update;
            total
                .entries_mut()
                .zip(mean.entries())
                .for_each(|(total, mean)| *total += mean * alike.len() as f64);
        }
        Ok(total.entries().map(|entry| entry.abs()).sum())
    }
}
