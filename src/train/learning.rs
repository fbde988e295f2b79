//! In-context learning itself: the value error against the length of the context.

use nalgebra::DMatrix;
use rand::RngExt;
use rayon::prelude::*;

use super::held_out::value_error;
use super::landscape::plain_floats;
use super::sampling::{Walker, columns};
use super::size::{check_work, pass};
use crate::error::{Error, Result};
use crate::limits;
use crate::model::{Params, Theta};
use crate::task::{Context, Task, Tasks, seeded};
use crate::update::Network;

/// The MSVE at one context length, over the tasks. A statistic that overflows is missing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LearningPoint {
    pub length: usize,
    /// The weighted mean.
    pub msve: Option<f64>,
    /// The lower quartile, the median and the upper quartile.
    pub quartiles: [Option<f64>; 3],
}

/// A point for the empty context, where every θ outputs 0, and one for each length.
pub type LearningCurve = Vec<LearningPoint>;

/// The curve on `tasks` with their rewards replaced so that v = Φw, for a w uniform in (−1, 1)^d.
/// Each task has one sampled trajectory, and its contexts are the first transitions of that.
pub fn learning_curve(
    theta: &Theta,
    depth: usize,
    tasks: &dyn Tasks<f64>,
    lengths: &[usize],
    seed: u64,
) -> Result<LearningCurve> {
    let (dimension, count) = (tasks.task(0)?.dimension(), tasks.count());
    let params = plain_floats(theta, dimension, depth)?;
    lengths.iter().try_for_each(|&length| Context::Trajectory(length).check(1))?;
    let errors = count.saturating_mul(lengths.len() + 1);
    limits::at_most(errors, limits::HELD_NUMBERS, "errors to hold", "use fewer tasks")?;
    check_work(errors as f64 * pass(dimension, depth), "use fewer tasks or layers")?;

    let errors = |index: usize| {
        let task = tasks.task(index)?;
        params.check_fit(task.dimension(), depth)?;
        Ok((task.weight, task_errors(&params, depth, task, lengths, seed, index)?))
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

fn task_errors(
    params: &Params<f64>,
    depth: usize,
    mut task: Task<f64>,
    lengths: &[usize],
    seed: u64,
    index: usize,
) -> Result<Vec<f64>> {
    if task.discount == 1.0 {
        return Err(Error::input(
            "gamma is 1, so the features do not determine the rewards; use a gamma below 1",
        ));
    }
    // A family with the same seed draws this task from the stream `index` too.
    let mut rng = seeded(!seed, index);
    let values = &task.features * DMatrix::from_fn(task.dimension(), 1, |_, _| rng.random_range(-1.0..1.0));
    task.rewards = &values - task.discounted_transitions() * &values;
    let solved = task.solve()?;
    let mut path = Vec::new();
    Walker::new(&solved, rng)?.extend(&mut path, lengths.iter().max().map_or(0, |longest| longest + 1));

    let mut network = Network::new(limits::EXACT_BITS);
    let mut errors = vec![value_error(&solved, &DMatrix::zeros(params.dimension(), 1))];
    for &length in lengths {
        network.run(params, &columns(&solved, &Context::Path(path[..=length].to_vec()))?, depth)?;
        let error = value_error(&solved, &network.value_weights(params, depth));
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
