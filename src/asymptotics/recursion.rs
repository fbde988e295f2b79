//! The linear recursion w ← M·w + u that looped parameters of the `sparse` shape run on one context.
//!
//! Let x = (φ; γφ′) be a column of the context without its reward r, let (p, c) be P's last row, and let Q
//! stand for its top-left block. The layers only add y·x to each column's reward. From y = 0, each performs
//!
//! ```text
//! y ← y + Qᵀ Σ weight·x·(c·(r + y·x) + p·x)
//! ```
//!
//! Write y as (−w; w′). The output is w·φ, and r + y·x is the TD error r + γw′·φ′ − w·φ.

use nalgebra::DMatrix;
use num_traits::{One, Zero};

use super::algebra::exact_product;
use crate::error::Result;
use crate::meter::{Meter, Work};
use crate::model::{Layer, Params};
use crate::number::{Rational, Ring, product, transposed};
use crate::task::Columns;

/// Looped parameters of the `sparse` shape.
///
/// If the right half of Q is minus its left half, as in θ^TD, then w′ = w at every depth, and the recursion is
/// one of w alone. Otherwise its weights are w and then w′.
#[derive(Clone, Debug, PartialEq)]
pub struct Looped {
    /// What a column x adds to the weights, as a matrix that x is multiplied by. It has a row for each weight.
    directions: DMatrix<Rational>,
    /// p.
    reward_shift: DMatrix<Rational>,
    /// c.
    corner: Rational,
}

impl Looped {
    /// The parameters, or else what is amiss with them, as the end of a sentence.
    pub fn of(params: &Params) -> Result<Self, &'static str> {
        let (Layer { p, q }, dimension) = (sparse_layer(params)?, params.dimension());
        let last = 2 * dimension;
        let is_mirrored = |column: usize| {
            (0..last).all(|row| q[(row, column)].plus(&q[(row, dimension + column)]).is_zero())
        };
        let weights = if (0..dimension).all(is_mirrored) { dimension } else { last };
        let direction = |weight: usize, row: usize| {
            if weight < dimension { q[(row, weight)].negated() } else { q[(row, weight)].clone() }
        };
        Ok(Self {
            directions: DMatrix::from_fn(weights, last, direction),
            reward_shift: p.view((last, 0), (1, last)).transpose(),
            corner: p[(last, last)].clone(),
        })
    }

    /// The number of features.
    pub fn dimension(&self) -> usize {
        self.reward_shift.len() / 2
    }

    /// Whether it is θ^TD(C) or the residual gradient's, for some C and at some scale.
    pub fn is_construction(&self) -> bool {
        let dimension = self.dimension();
        let [own, next] = [0, dimension].map(|first| self.directions.columns(first, dimension));
        self.directions.nrows() == dimension
            && !self.corner.is_zero()
            && self.reward_shift.iter().all(Rational::is_zero)
            && (next.iter().all(Rational::is_zero) || own.iter().zip(&next).all(|(a, b)| a.plus(b).is_zero()))
    }

    /// The recursion on one context, for a task with these `features`.
    pub fn recursion(
        &self,
        features: &DMatrix<Rational>,
        context: &Columns<Rational>,
        meter: &Meter<'_>,
    ) -> Result<Exact> {
        let (dimension, size, count) = (self.dimension(), self.directions.nrows(), context.weights.len());
        let entries = &context.entries;
        let columns = entries.rows(0, 2 * dimension).into_owned();
        // Column j of `steps` is what an error of 1 on the context's column j adds to the weights.
        let mut steps = exact_product(&self.directions, &columns, meter)?;
        let weight_bits = context.weights.iter().map(Ring::bits).max().unwrap_or(0);
        meter.spend(Work::fractions(steps.iter().filter(|entry| !entry.is_zero()).count(), weight_bits))?;
        for (mut step, weight) in steps.column_iter_mut().zip(&context.weights) {
            step.apply(|entry| *entry = entry.times(weight));
        }
        // That error is `errors[j]` at first, and row j of `slopes` is how it changes with the weights.
        let mut errors = product(transposed(&columns), &self.reward_shift);
        for (error, reward) in errors.iter_mut().zip(&entries.row(2 * dimension)) {
            error.add_times(reward, &self.corner);
        }
        let slope = |column: usize, weight: usize| match &entries[(weight, column)] {
            own if size == dimension => entries[(dimension + weight, column)].minus(own),
            own if weight < dimension => own.negated(),
            own => own.clone(),
        };
        let slopes =
            DMatrix::from_fn(count, size, |column, weight| slope(column, weight).times(&self.corner));
        let mut map = exact_product(&steps, &slopes, meter)?;
        (0..size).for_each(|index| map[(index, index)] += Rational::one());
        let recursion = Recursion {
            map,
            first_step: exact_product(&steps, &errors, meter)?,
            outputs: features.clone().resize_horizontally(size, Rational::zero()),
        };
        let response = exact_product(&steps, &entries.rows(0, dimension).transpose(), meter)?;
        Ok(Exact { recursion, response })
    }
}

/// The layer of looped parameters of the `sparse` shape, or else what is amiss, as the end of a sentence.
pub fn sparse_layer<T: Ring>(params: &Params<T>) -> Result<&Layer<T>, &'static str> {
    if !params.model().is_standard() {
        return Err("these are not of the standard model, which has one linear head on the rows (φ; γφ′; r)");
    }
    if params.depth().is_some() {
        return Err("these have a P and a Q for each layer, and so no more layers to add");
    }
    let layer @ Layer { p, q } = params.layer(0);
    let last = p.nrows() - 1;
    if !p.rows(0, last).iter().all(T::is_zero) {
        return Err("this P is not 0 above its last row");
    }
    if !q.row(last).iter().chain(&q.column(last)).all(T::is_zero) {
        return Err("this Q is not 0 in its last row and column");
    }
    Ok(layer)
}

/// The weights after L layers are w_L = Σ M^k·u over k < L.
pub struct Recursion<T> {
    /// M.
    pub map: DMatrix<T>,
    /// u.
    pub first_step: DMatrix<T>,
    /// The matrix that takes the weights to the output at each state.
    pub outputs: DMatrix<T>,
}

impl<T: Ring> Recursion<T> {
    pub fn converted<U: Ring>(&self, convert: impl Fn(&T) -> U) -> Recursion<U> {
        let matrix = |matrix: &DMatrix<T>| matrix.map(|entry| convert(&entry));
        Recursion {
            map: matrix(&self.map),
            first_step: matrix(&self.first_step),
            outputs: matrix(&self.outputs),
        }
    }
}

/// A recursion in fractions, with what the limit of the update needs.
pub struct Exact {
    pub recursion: Recursion<Rational>,
    /// The derivative of u by the entries of P's last row in the φ columns. M does not depend on those.
    pub response: DMatrix<Rational>,
}
