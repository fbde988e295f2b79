//! What more layers do to the outputs of every θ in a box, such as the one that holds an equilibrium.
//!
//! Nothing is exact in a box, so M must not have an eigenvalue 1 that the context forces on every θ. The
//! recursion here is therefore one of the summed errors of independent columns, and not of the weights.

use nalgebra::DMatrix;
use num_traits::{One, Zero};

use super::powers::{Beyond, SQUARINGS, Weighted, norm_size, outgrows, quickly_squared};
use super::recursion::{Recursion, sparse_layer};
use super::spectrum::larger;
use super::task::ExactTask;
use crate::control::Control;
use crate::error::{Error, Result};
use crate::limits::LIMIT_WORK;
use crate::meter::{Meter, Work};
use crate::model::{Layer, Params};
use crate::number::{Ball, Bounds, Enclosing, Field, Rational, Rigorous, Ring, product, sum, transposed};
use crate::task::{Columns, Context, Tasks};
use crate::update::Loss;

/// What is certain of every θ in a box as the depth grows.
#[derive(Clone, Debug, PartialEq)]
pub struct Outlook {
    /// The largest spectral radius of any task's recursion.
    pub rate: Bounds,
    pub outputs: Outputs,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Outputs {
    /// They converge on every task, and the mixture's MSVE tends to `msve`.
    Converge {
        msve: Bounds,
    },
    /// The MSVE is unbounded.
    Diverge,
    Undecided,
}

/// The outlook of looped parameters of the `sparse` shape, each entry of which is known to within a ball.
pub fn outlook(
    params: &Params<Ball>,
    tasks: &dyn Tasks,
    context: &Context,
    control: &Control,
) -> Result<Outlook> {
    let layer = sparse_layer(params).map_err(Error::input)?;
    let stage = Meter::new(LIMIT_WORK, control).stage("tasks at greater depths", tasks.count(), Work(1e6))?;
    let silent = control.silent();
    let meter = Meter::new(LIMIT_WORK, &silent);
    let (mut rate, mut diverges) = (Bounds::from(Rational::zero()), false);
    let (mut squared_error, mut total_weight) = (Some(Ball::zero()), Rational::zero());
    for index in 0..tasks.count() {
        stage.advance(1)?;
        let task = ExactTask::new(tasks.task(index)?)?;
        params.check_fit(task.task.dimension(), 1)?;
        if task.task.weight.is_zero() {
            continue;
        }
        total_weight += task.task.weight.clone();
        task.map_contexts(context, &meter, |chance, columns| {
            let recursion = enclosed_recursion(layer, &task.task.features, &columns, &meter)?;
            let own_rate = spectral_radius(&recursion.map, &meter)?;
            let weight = task.task.weight.times(chance);
            if !diverges && *own_rate.lo() > Rational::one() {
                // The Monte Carlo error is bounded if the outputs at the queried states are.
                let alone = [Weighted { weight: &weight, task: &task, recursion: &recursion }];
                diverges = outgrows(
                    &alone,
                    Ball::clone,
                    quickly_squared,
                    Loss::Mc,
                    &Beyond::Rate(Rational::one()),
                    &meter,
                )?;
            }
            squared_error = match squared_error.filter(|_| *own_rate.hi() < Rational::one()) {
                Some(so_far) => {
                    limit_msve(&recursion, &task, &meter)?.map(|own| so_far + own * Ball::new(&weight))
                }
                None => None,
            };
            rate = larger(&rate, &own_rate);
            Ok(())
        })?;
    }
    let msve = squared_error.map(|sum| sum.over(&Ball::new(&total_weight)).bounds()).transpose()?.flatten();
    let outputs = match msve {
        Some(msve) => Outputs::Converge {
            msve: Bounds::new(msve.lo().clone().max(Rational::zero()), msve.hi().clone()),
        },
        None if diverges => Outputs::Diverge,
        None => Outputs::Undecided,
    };
    Ok(Outlook { rate, outputs })
}

/// In the notation of [`recursion`](super::recursion), y is Qᵀ Σ weight·x·a, where the number a of each column
/// gains c·(r + y·x) + p·x in each layer. This is the recursion of those numbers.
fn enclosed_recursion(
    Layer { p, q }: &Layer<Ball>,
    features: &DMatrix<Rational>,
    context: &Columns<Rational>,
    meter: &Meter<'_>,
) -> Result<Recursion<Ball>> {
    let enclosed = |matrix: &DMatrix<Rational>| matrix.map(|entry| Ball::new(&entry));
    let context = independent(context, meter)?;
    let (columns, last) = (enclosed(&context.entries), p.nrows() - 1);
    let steps = product(transposed(q), &enclosed(&context.weighted()));
    let mut map = product(transposed(&columns), &steps) * p[(last, last)];
    (0..map.nrows()).for_each(|index| map[(index, index)] += Ball::one());
    Ok(Recursion {
        map,
        first_step: product(transposed(&columns), &p.rows(last, 1).transpose()),
        outputs: -product(&enclosed(features), &steps.rows(0, features.ncols()).into_owned()),
    })
}

/// Columns with the same sums Σ weight·x·xᵀ and Σ weight·x·r as the `context`, whose x are independent. Any θ
/// of the `sparse` shape has the same outputs on them. They are Cholesky's factors, without square roots.
fn independent(context: &Columns<Rational>, meter: &Meter<'_>) -> Result<Columns<Rational>> {
    let (size, bits) = (context.entries.nrows(), context.weights.iter().map(Ring::bits).max().unwrap_or(0));
    meter.spend(Work::fractions(size * context.entries.len(), bits))?;
    let mut gram = product(&context.weighted(), transposed(&context.entries));
    let (mut entries, mut weights) = (Vec::new(), Vec::new());
    for step in 0..size - 1 {
        // In a Gram matrix, a 0 on the diagonal has a whole column of zeros.
        let pivot = gram[(step, step)].clone();
        if pivot.is_zero() {
            continue;
        }
        meter.spend(Work::fractions((size - step).pow(2), pivot.bits()))?;
        let column = gram.columns(step, 1).map(|entry| entry.over(&pivot));
        gram -= product(&gram.columns(step, 1).into_owned(), transposed(&column));
        entries.extend(column.iter().cloned());
        weights.push(pivot);
    }
    // A context of zeros keeps one column, which does nothing.
    let count = weights.len().max(1);
    entries.resize(size * count, Rational::zero());
    weights.resize(count, Rational::zero());
    Ok(Columns {
        entries: DMatrix::from_vec(size, count, entries),
        weights: DMatrix::from_vec(count, 1, weights),
    })
}

/// For a power A of a matrix of n rows, the spectral radius is from |trace A|/n to ‖A‖∞. Each squaring halves
/// the logarithm of the factor between those two, until the balls have grown too wide.
fn spectral_radius(map: &DMatrix<Ball>, meter: &Meter<'_>) -> Result<Bounds> {
    let too_large = || Error::limit("the recursion's entries are past the range of floats");
    let two_to = |exponent: isize| Rational::two_to(exponent).to_f64();
    // Each level is the square of the one before over its `scale`, and has its radius from `least` to `scale`.
    let (mut levels, mut power) = (Vec::new(), map.clone());
    for _ in 0..SQUARINGS {
        let Some(size) = norm_size(&power).filter(|&size| size < 1000) else { break };
        let trace = sum(&power.diagonal()).over(&Ball::whole(map.nrows() as i64));
        levels.push((trace.binary_sizes().and_then(|sizes| sizes.least).map_or(0.0, two_to), two_to(size)));
        power = quickly_squared(&(power * Ball::around(two_to(-size), 0.0)), meter)?;
    }
    let (mut lo, mut hi) = levels.pop().ok_or_else(too_large)?;
    for (least, scale) in levels.into_iter().rev() {
        lo = (lo.sqrt().next_down() * scale).next_down().max(least);
        hi = (hi.sqrt().next_up() * scale).next_up().min(scale);
    }
    Ok(Bounds::new(lo.try_into()?, hi.try_into()?))
}

/// The limit of the MSVE, if a power of M is shown to be small.
///
/// The limit of the weights is w = w_L + M^L·w. So if ‖M^L‖∞ ≤ ε ≤ ½, it is within 2ε·‖w_L‖∞ of w_L.
fn limit_msve(recursion: &Recursion<Ball>, task: &ExactTask, meter: &Meter<'_>) -> Result<Option<Ball>> {
    let (mut power, mut weights) = (recursion.map.clone(), recursion.first_step.clone());
    for _ in 0..SQUARINGS {
        weights += product(&power, &weights);
        power = quickly_squared(&power, meter)?;
        let sizes = norm_size(&power).filter(|&size| size < -(Ball::BITS as isize)).zip(norm_size(&weights));
        let Some((small, size)) = sizes else { continue };
        let tail = Ball::either_sign() * Ball::new(&Rational::two_to(1 + small + size));
        let outputs = product(&recursion.outputs, &weights.add_scalar(tail));
        let (query, values) = (task.query(meter)?.reduced(meter)?, task.values(meter)?.reduced(meter)?);
        let square = |state: usize| {
            let miss = Ball::new(&values[state]) - outputs[state];
            miss * miss * Ball::new(&query[state])
        };
        return Ok(Some((0..query.len()).map(square).fold(Ball::zero(), |sum, square| sum + square)));
    }
    Ok(None)
}
