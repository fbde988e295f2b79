//! In-context learning itself: the value error against the length of the context.

use std::sync::Arc;

use nalgebra::DMatrix;
use rand::RngExt;
use rayon::prelude::*;
use serde::Serialize;

use super::predictor::Predictor;
use super::similarity::mean_square;
use super::size::pass_work;
use super::walker::{Walker, along};
use crate::control::Control;
use crate::error::{Error, Result};
use crate::limits;
use crate::meter::Meter;
use crate::model::{Params, Theta};
use crate::number::Rational;
use crate::task::{Context, Task, Tasks, seeded};

/// The MSVE at one context length, over the tasks. A statistic that overflows is missing.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct LearningPoint {
    /// The transitions in the context.
    pub length: usize,
    /// The weighted mean.
    pub msve: Option<f64>,
    /// The lower quartile, the median and the upper quartile.
    pub quartiles: [Option<f64>; 3],
}

/// The curve on `tasks` with their rewards replaced so that v = Φw, for a w uniform in (−1, 1)^d.
/// Its first point is that of predicting 0, at the length 0.
/// Each task has one sampled trajectory, and its contexts are the first transitions of that.
pub fn learning_curve(
    theta: &Theta,
    depth: usize,
    tasks: &dyn Tasks<f64>,
    lengths: &[usize],
    seed: u64,
    control: &Control,
) -> Result<Vec<LearningPoint>> {
    let (first, count) = (tasks.task(0)?, tasks.count());
    let params = fitted_floats(theta, first.dimension(), first.discount, depth)?;
    lengths.iter().try_for_each(|&length| Context::Trajectory(length).check(1))?;
    let errors = count.saturating_mul(lengths.len() + 1);
    limits::at_most(errors, limits::HELD_NUMBERS, "errors to hold", "use fewer tasks")?;
    let longest = lengths.iter().copied().max().unwrap_or(0);
    let columns = if params.model().needs_order() { longest } else { longest.min(first.states().pow(2)) };
    let each = pass_work(&params, depth, columns, first.states()) * lengths.len();
    let stage =
        Meter::new(limits::float_work("use fewer tasks or layers"), control).stage("tasks", count, each)?;
    let errors = |index: usize| {
        control.check()?;
        let task = tasks.task(index)?;
        params.check_fit(task.dimension(), depth)?;
        let (weight, errors) =
            (task.weight, task_errors(&params, depth, task, lengths, seed, index, control)?);
        stage.advance(1).map(|()| (weight, errors))
    };
    let results: Vec<Result<_>> = (0..count).into_par_iter().map(errors).collect();
    let located =
        |(index, result): (usize, Result<_>)| result.map_err(|error| error.at(format!("task {index}")));
    let mut rows: Vec<(f64, Vec<f64>)> =
        results.into_iter().enumerate().map(located).collect::<Result<_>>()?;
    rows.retain(|(weight, _)| *weight > 0.0);
    if rows.is_empty() {
        return Err(Error::input("every task has weight 0; give at least one a positive weight"));
    }
    let point = |(column, &length): (usize, &usize)| {
        statistics(length, rows.iter().map(|(weight, errors)| (errors[column], *weight)).collect())
    };
    Ok([0].iter().chain(lengths).enumerate().map(point).collect())
}

/// The parameters as floats for tasks of this `dimension` and `discount`, if their model outputs a value.
pub fn fitted_floats(theta: &Theta, dimension: usize, discount: f64, depth: usize) -> Result<Params<f64>> {
    theta.model().check_outputs_value()?;
    let theta = theta.clone().with_discount(&discount.to_string().parse()?);
    theta.fitted_as(dimension, depth, &Rational::to_f64, &Rational::to_f64)
}

fn task_errors(
    params: &Params<f64>,
    depth: usize,
    task: Task<f64>,
    lengths: &[usize],
    seed: u64,
    index: usize,
    control: &Control,
) -> Result<Vec<f64>> {
    if task.discount == 1.0 {
        return Err(Error::input(
            "gamma is 1, so the features do not determine the rewards; use a gamma below 1",
        ));
    }
    // A family with the same seed draws this task from the stream `index` too.
    let mut rng = seeded(!seed, index);
    let weights = DMatrix::from_fn(task.dimension(), 1, |_, _| rng.random_range(-1.0..1.0));
    let solved = Arc::new(task.represented_by(&weights).solve()?);
    let mut path = Vec::new();
    Walker::new(solved.clone(), rng).extend(&mut path, lengths.iter().copied().max().unwrap_or(0));

    let mut predictor = Predictor::new(params.model(), control);
    let mut errors = vec![mean_square(&solved, &DMatrix::zeros(solved.task.states(), 1), &solved.values)];
    for &length in lengths {
        control.check()?;
        let context = along(&solved, &path[..length], 1.0, params.model().needs_order());
        let estimates = predictor.outputs(params, depth, &solved, &context)?;
        let error = mean_square(&solved, &estimates, &solved.values);
        errors.push(if error.is_nan() { f64::INFINITY } else { error });
    }
    Ok(errors)
}

fn statistics(length: usize, mut weighted: Vec<(f64, f64)>) -> LearningPoint {
    weighted.sort_by(|a, b| a.0.total_cmp(&b.0));
    let total: f64 = weighted.iter().map(|(_, weight)| weight).sum();
    let mean: f64 = weighted.iter().map(|(error, weight)| error * weight / total).sum();
    let quantile = |share: f64| {
        let mut below = 0.0;
        let reached = weighted.iter().find(|(_, weight)| {
            below += weight;
            below >= share * total
        });
        reached.map(|(error, _)| *error).filter(|error| error.is_finite())
    };
    LearningPoint {
        length,
        msve: Some(mean).filter(|mean| mean.is_finite()),
        quartiles: [0.25, 0.5, 0.75].map(quantile),
    }
}
