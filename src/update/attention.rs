//! From scores to attention under each activation, and back.
//!
//! Scores have a row for each source and a column for each target. The weights w of the sources are
//! folded into the values, so what is made here is the share B with A_jt = w_j·B_jt.

use nalgebra::DMatrix;

use crate::error::{Error, Result};
use crate::model::{Activation, Pointwise};
use crate::number::{Analytic, Kernel, Rational};

/// An activation with what it needs to know of a prompt.
pub(super) enum Rule<T> {
    Pointwise(Pointwise<T>),
    /// Each column is normalised over the sources, by their weights.
    Softmax,
    /// Each row is normalised over the targets, by how many equal columns each stands for.
    RowSoftmax,
}

impl<T> Rule<T> {
    pub fn new(activation: Activation, constant: &dyn Fn(&Rational) -> T) -> Self {
        match activation.pointwise(constant) {
            Some(pointwise) => Self::Pointwise(pointwise),
            None if activation == Activation::Softmax => Self::Softmax,
            None => Self::RowSoftmax,
        }
    }
}

/// Sets to 0 each of the `scores` = `keys`ᵀ·`state` that is positive by no more than floats can round.
///
/// Where a slope jumps at 0, a score that is 0 by cancellation, as between orthogonal features, would
/// otherwise get whichever slope its rounding chose, and Δ would be far off.
pub(super) fn clear_rounding<T: Analytic>(
    scores: &mut DMatrix<T>,
    keys: &DMatrix<T>,
    state: &DMatrix<T>,
    constant: &dyn Fn(&Rational) -> T,
) {
    let largest = |matrix: &DMatrix<T>, row: usize| {
        let entries = matrix.as_slice().iter().skip(row).step_by(matrix.nrows());
        entries.fold(T::zero(), |largest, entry| largest.near_larger(&entry.near_larger(&entry.negated())))
    };
    let mut size = T::zero();
    (0..keys.nrows()).for_each(|row| size.add_times(&largest(keys, row), &largest(state, row)));
    let (rounding, zero) = (size.times(&constant(&Rational::new(1, 1 << 46))), T::zero());
    for score in scores.as_mut_slice() {
        *score = score.minus(&rounding).by_sign(score, &score.by_sign(&zero, score));
    }
}

/// Turns `scores` into shares in place.
pub(super) struct Forward<'a, T> {
    pub rule: &'a Rule<T>,
    /// What a softmax weighs the terms of its sum by.
    pub weights: &'a [T],
    pub scores: &'a mut DMatrix<T>,
    /// Gets the slopes of a pointwise activation.
    pub slopes: &'a mut Vec<T>,
    pub failure: &'a mut Option<Error>,
}

/// The lines that a softmax normalises: how many, how far apart they start, and their stride.
#[inline(always)]
fn lines<T>(rule: &Rule<T>, (sources, targets): (usize, usize)) -> (usize, usize, usize) {
    if matches!(rule, Rule::Softmax) { (targets, sources, 1) } else { (sources, 1, sources) }
}

impl<T: Analytic> Forward<'_, T> {
    #[inline(always)]
    fn apply(&mut self) -> Result<()> {
        let ((count, apart, stride), scores) =
            (lines(self.rule, self.scores.shape()), self.scores.as_mut_slice());
        if let Rule::Pointwise(pointwise) = self.rule {
            self.slopes.resize(scores.len(), T::zero());
            for (score, slope) in scores.iter_mut().zip(self.slopes.iter_mut()) {
                (*score, *slope) = pointwise.at(score)?;
            }
            return Ok(());
        }
        let places = |line: usize| (0..self.weights.len()).map(move |index| line * apart + index * stride);
        for line in 0..count {
            let mut shift = scores[line * apart].clone();
            for place in places(line) {
                shift = shift.near_larger(&scores[place]);
            }
            for place in places(line) {
                scores[place] = scores[place].minus(&shift);
            }
        }
        for score in scores.iter_mut() {
            *score = score.exp()?;
        }
        for line in 0..count {
            let mut total = T::zero();
            for (place, weight) in places(line).zip(self.weights) {
                total.fuse(&scores[place], weight);
            }
            let factor = total.reciprocal();
            for place in places(line) {
                scores[place] = scores[place].times(&factor);
            }
        }
        Ok(())
    }
}

impl<T: Analytic> Kernel for Forward<'_, T> {
    #[inline(always)]
    fn run(mut self) {
        *self.failure = self.apply().err();
    }
}

/// Turns the adjoint of the shares into that of the scores, in place. Along a line of a softmax with
/// the weights w, that is S̄_k = B_k·(B̄_k − w_k·Σ B̄·B).
pub(super) struct Backward<'a, T> {
    pub rule: &'a Rule<T>,
    pub weights: &'a [T],
    pub shares: &'a DMatrix<T>,
    pub slopes: &'a [T],
    pub adjoint: &'a mut [T],
}

impl<T: Analytic> Kernel for Backward<'_, T> {
    #[inline(always)]
    fn run(self) {
        let Self { rule, weights, shares, slopes, adjoint } = self;
        if matches!(rule, Rule::Pointwise(_)) {
            for (entry, slope) in adjoint.iter_mut().zip(slopes) {
                *entry = entry.times(slope);
            }
            return;
        }
        let ((count, apart, stride), shares) = (lines(rule, shares.shape()), shares.as_slice());
        for line in 0..count {
            let places = (0..weights.len()).map(move |index| line * apart + index * stride);
            let mut mean = T::zero();
            for place in places.clone() {
                mean.fuse(&adjoint[place], &shares[place]);
            }
            for (place, weight) in places.zip(weights) {
                adjoint[place] = shares[place].times(&adjoint[place].minus(&weight.times(&mean)));
            }
        }
    }
}
