//! Two certificates from high powers of M, which repeated squaring encloses.

use nalgebra::DMatrix;
use num_traits::{One, Zero};

use super::algebra::{ExactMatrix, metered_product, product_terms};
use super::if_affordable;
use super::recursion::Recursion;
use super::square::square;
use super::task::ExactTask;
use crate::error::Result;
use crate::limits::LIMIT_OPTIONAL_WORK;
use crate::meter::{Meter, Work};
use crate::number::{Ball, Enclosing, Enclosure, Rational, Ring, product, sum, transposed};
use crate::update::Loss;

/// The powers go up to 2 to this number.
pub const SQUARINGS: u32 = 44;
const PRECISION: usize = 1024;
/// From this many rows on, a matrix is squared [quickly](quickly_squared).
const LARGE: usize = 32;

/// A k with ‖M^k‖∞ < 1, if one is found.
pub fn contracting_power(map: &DMatrix<Rational>, meter: &Meter<'_>) -> Result<Option<u64>> {
    if ExactMatrix::new(map).norm() < Rational::one() {
        return Ok(Some(1));
    }
    let mut power = map.map(|entry| Ball::new(&entry));
    for squarings in 1..=SQUARINGS {
        power = quickly_squared(&power, meter)?;
        report(squarings, meter);
        if norm_size(&power).is_some_and(|size| size < 0) {
            return Ok(Some(1 << squarings));
        }
    }
    Ok(None)
}

/// One context of a mixture.
pub struct Weighted<'a, T> {
    pub weight: &'a Rational,
    pub task: &'a ExactTask,
    pub recursion: &'a Recursion<T>,
}

/// A size r. The t_L of [`is_unbounded`] is shown to have a root that is larger.
pub enum Beyond {
    /// r = 1 − gap, where no root is between that and the unit circle. So t_L does not tend to 0.
    Gap(Rational),
    /// r = rate², for a rate of at least 1. So t_L outgrows that of any context with such a rate.
    Rate(Rational),
}

/// Whether J is certainly unbounded, given the contexts whose w_L is not known to converge. Those that a
/// [`Beyond::Rate`] bounds may be left out.
///
/// Scaling P's last row by 1 + ε moves w_L by ε·L·M^(L−1)·u. So at depth L + 1, the dot product of that row with
/// the same row of ΔP is (L + 1)·t_L, where t_L is the weighted sum of e(w_(L+1))·M^L·u. J is unbounded unless
/// t_L tends to 0, which it does for the other contexts. Growth that no query sees, or that cancels among
/// tasks, is absent from t_L.
pub fn is_unbounded(
    contexts: &[Weighted<'_, Rational>],
    loss: Loss,
    beyond: &Beyond,
    meter: &Meter<'_>,
) -> Result<bool> {
    let holds = |attempt: Result<bool>| if_affordable(attempt).map(|found| found == Some(true));
    let optional = || Meter::new(LIMIT_OPTIONAL_WORK, meter.control);
    let as_big_float = |number: &Rational| Enclosure::new(number, PRECISION);
    // Each attempt is slower and narrower than the last. Big floats have the range and the digits for a
    // defective eigenvalue, or beside an unseen larger one.
    Ok(holds(outgrows(contexts, Ball::new, quickly_squared, loss, beyond, meter))?
        || (contexts.iter().any(|context| context.recursion.map.nrows() + 1 >= LARGE)
            && holds(outgrows(contexts, Ball::new, squared, loss, beyond, &optional()))?)
        || holds(outgrows(contexts, as_big_float, squared, loss, beyond, &optional()))?)
}

/// Whether the t_L of [`is_unbounded`] is shown to have a root `beyond` some size r.
///
/// The sequence t obeys a linear recurrence whose roots are products of excited eigenvalues and 1. Its order n
/// is at most the sum of (1 + the number of weights)² over the contexts. If the roots are all at
/// most r in size, then for r from ½ to 1 Newton's interpolation of z^L at them gives
/// |t_L| ≤ n·(4L)^n·r^L·max |t_j| over j < n. One enclosed t_L above that bound refutes it. A larger r is
/// brought to 1 by dividing every power of the recursion by the same power of the rate.
pub fn outgrows<S: Ring, T: Enclosing>(
    contexts: &[Weighted<'_, S>],
    enclose: impl Fn(&S) -> T,
    squared: impl Fn(&DMatrix<T>, &Meter<'_>) -> Result<DMatrix<T>>,
    loss: Loss,
    beyond: &Beyond,
    meter: &Meter<'_>,
) -> Result<bool> {
    let constant = |number: &Rational| T::enclosing(number, PRECISION);
    let (gap, shrinking) = match beyond {
        Beyond::Gap(gap) => (gap.to_f64().min(0.5), T::one()),
        Beyond::Rate(rate) => (0.0, constant(&(Rational::one() / rate.clone()))),
    };
    // Y = [[M, u], [0, 1]] has Y^L = [[M^L, w_L], [0, 1]]. With the R that takes (w; 1) to the weighted e(w),
    // t_L = (R·Y^L·Y·last)·(Y^L·(u; 0)).
    let (mut powers, mut readers) = (Vec::new(), Vec::new());
    let (mut order, mut step_size, mut reader_size) = (0, 0, 0);
    for context in contexts {
        let recursion = context.recursion.converted(&enclose);
        let step = bordered(&recursion.map, &recursion.first_step, T::one());
        let reader = error_reader(context.task, recursion.outputs, loss, meter)? * constant(context.weight);
        let (Some(own_step), Some(own_reader)) = (norm_size(&step), norm_size(&reader)) else {
            return Ok(false);
        };
        order += step.len() as i128;
        (step_size, reader_size) = (step_size.max(own_step), reader_size.max(own_reader));
        let start = recursion.first_step.insert_row(recursion.map.nrows(), T::zero());
        readers.push((reader, step.columns(step.ncols() - 1, 1).into_owned(), start));
        powers.push(step * shrinking.clone());
    }
    // log₂ of n·max |t_j|, as each of fewer than n terms of t_j is at most ‖R‖·‖Y‖^(2j+2).
    let early = 2 * (order.ilog2() + 1) as i128 + reader_size as i128 + 2 * order * step_size as i128;

    // The powers are held over a common 2^exponent.
    let mut exponent: i128 = 0;
    for squarings in 1..=SQUARINGS {
        let sizes = powers.iter().flatten().map(|entry| entry.binary_sizes().map(|sizes| sizes.most));
        let Some(Some(size)) = sizes.collect::<Option<Vec<_>>>().and_then(|sizes| sizes.into_iter().max())
        else {
            return Ok(false);
        };
        let factor = constant(&Rational::two_to(-size));
        exponent = 2 * (exponent + size as i128);
        let mut total = T::zero();
        for (power, (reader, weights, step)) in powers.iter_mut().zip(&readers) {
            *power = squared(&power.map(|entry| entry.times(&factor)), meter)?;
            let error = product(reader, &product(&*power, weights));
            total += product(transposed(&error), &product(&*power, step))[0].clone();
        }
        report(squarings, meter);
        // log₂ r ≤ −1.44·gap, which leaves room for the rounding of this product.
        let decay = (gap * (1u64 << squarings) as f64) as i128;
        let bound = early + order * i128::from(squarings + 2) - decay;
        let least = total.binary_sizes().and_then(|sizes| sizes.least);
        if least.is_some_and(|least| least as i128 + 2 * exponent > bound) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The matrix that takes (w; 1) to (e(w); 0), where e(w) is the expected error of the loss along each weight.
fn error_reader<T: Enclosing>(
    task: &ExactTask,
    outputs: DMatrix<T>,
    loss: Loss,
    meter: &Meter<'_>,
) -> Result<DMatrix<T>> {
    let (each, constant) = (Work(T::COST as f64), |number: &Rational| T::enclosing(number, PRECISION));
    let (query, target) = task.target(outputs.clone(), loss, constant, |_| each, meter)?;
    let queried = outputs.map_with_location(|state, _, entry| entry.times(&query[state])).transpose();
    let slopes = target.features.map_or_else(|| -&outputs, |later| later - &outputs);
    let first_error = product(&queried, &target.rewards);
    Ok(bordered(&metered_product(&queried, &slopes, each, meter)?, &first_error, T::zero()))
}

/// [[`matrix`, `column`], [0, `corner`]].
fn bordered<T: Enclosing>(matrix: &DMatrix<T>, column: &DMatrix<T>, corner: T) -> DMatrix<T> {
    let size = column.len();
    let mut bordered = matrix.clone().resize(size + 1, size + 1, T::zero());
    bordered.view_mut((0, size), (size, 1)).copy_from(column);
    bordered[(size, size)] = corner;
    bordered
}

/// A k with ‖`matrix`‖∞ ≤ 2^k, unless an entry is unbounded. It is no less than the least exponent of a float.
pub fn norm_size<T: Enclosing>(matrix: &DMatrix<T>) -> Option<isize> {
    let mut norms = matrix.row_iter().map(|row| sum(&row.map(|entry| entry.magnitude())));
    let least = f64::MIN_EXP as isize;
    norms.try_fold(least, |size, norm| Some(size.max(norm.binary_sizes()?.most.unwrap_or(least))))
}

pub fn squared<T: Enclosing>(matrix: &DMatrix<T>, meter: &Meter<'_>) -> Result<DMatrix<T>> {
    meter.spend(Work(T::COST as f64) * product_terms(matrix, matrix))?;
    Ok(product(matrix, matrix))
}

/// [`squared`], but a large matrix gets slightly wider balls in far less time.
pub fn quickly_squared(matrix: &DMatrix<Ball>, meter: &Meter<'_>) -> Result<DMatrix<Ball>> {
    if matrix.nrows() < LARGE {
        return squared(matrix, meter);
    }
    let filled = matrix.iter().filter(|entry| !entry.is_zero()).count();
    meter.spend(Work(1.0) * (filled * matrix.nrows()) + Work(100.0) * matrix.len())?;
    Ok(square(matrix))
}

fn report(squarings: u32, meter: &Meter<'_>) {
    meter.control.report("squarings of the matrix", squarings as usize, SQUARINGS as usize);
}
