//! Batch TD, the algorithm that the trained Transformer is compared with.

use nalgebra::DMatrix;

use crate::number::{product, transposed};
use crate::task::Columns;

/// Batch TD on one context: w ← w + α(b − Aw), with b = Σ weight·φr and A = Σ weight·φ(φ − γφ′)ᵀ.
pub(super) struct BatchTd {
    matrix: DMatrix<f64>,
    drive: DMatrix<f64>,
}

impl BatchTd {
    pub fn new(context: &Columns<f64>) -> Self {
        let gram = product(&context.weighted(), transposed(&context.entries));
        let dimension = gram.nrows() / 2;
        let block = |first: usize, columns: usize| gram.view((0, first), (dimension, columns));
        Self {
            matrix: block(0, dimension) - block(dimension, dimension),
            drive: block(2 * dimension, 1).into(),
        }
    }

    /// The weights after `depth` iterations from 0.
    pub fn weights(&self, step: f64, depth: usize) -> DMatrix<f64> {
        let start = DMatrix::zeros(self.drive.len(), 1);
        (0..depth).fold(start, |weights, _| (product(&self.matrix, &weights) - &self.drive) * -step + weights)
    }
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
