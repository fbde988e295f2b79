//! The linear recursion w ← M·w + u that a looped construction runs on one context.

use nalgebra::DMatrix;
use num_traits::{One, Zero};

use super::effort::Effort;
use crate::error::Result;
use crate::model::{Algorithm, Params};
use crate::number::{Rational, Ring, product, transposed};
use crate::task::{Columns, Solved, Task};
use crate::update::Loss;

/// Parameters whose limit can be decided: (cP, Q(C)/c), looped, of TD or the residual gradient.
#[derive(Clone, Debug, PartialEq)]
pub struct Looped {
    /// Whether ψ is φ − γφ′ and not φ.
    pub is_residual: bool,
    /// C.
    pub preconditioner: DMatrix<Rational>,
    /// c.
    pub scale: Rational,
}

impl Looped {
    /// `None` for any other parameters.
    pub fn of(params: &Params) -> Option<Self> {
        let layer = params.layer(0);
        let scale = layer.p[layer.p.len() - 1].clone();
        if params.depth().is_some() || !params.model().is_standard() || scale.is_zero() {
            return None;
        }
        let (preconditioner, inverse) = (layer.preconditioner(), Rational::one() / scale.clone());
        let is =
            |algorithm: &Algorithm| algorithm.layer(&preconditioner).rescaled(&scale, &inverse) == *layer;
        let algorithm = [Algorithm::Td, Algorithm::ResidualGradient].into_iter().find(is)?;
        Some(Self { is_residual: algorithm != Algorithm::Td, preconditioner, scale })
    }
}

/// The value weights after L layers are w_L = Σ M^k·u over k < L, and the update is the gradient of
/// e·w_L with e = e₀ − H·w_L held still.
pub struct Recursion {
    /// M = I − CA.
    pub map: DMatrix<Rational>,
    /// u = Cb.
    pub first_step: DMatrix<Rational>,
    /// CB.
    pub gram: DMatrix<Rational>,
    /// e₀.
    pub first_error: DMatrix<Rational>,
    /// H.
    pub error_slope: DMatrix<Rational>,
}

impl Recursion {
    pub fn new(
        looped: &Looped,
        solved: &Solved<Rational>,
        context: &Columns<Rational>,
        loss: Loss,
        effort: &Effort<'_>,
    ) -> Result<Self> {
        let (task, dimension) = (&solved.task, solved.task.dimension());
        let block = |first: usize, rows: usize| context.entries.rows(first, rows).into_owned();
        let (features, rewards) = (block(0, dimension), block(2 * dimension, 1));
        let differences = &features - block(dimension, dimension);
        let steps = if looped.is_residual { &differences } else { &features };
        let steps = steps.map_with_location(|_, column, entry| entry.times(&context.weights[column]));
        let filled = |matrix: &DMatrix<Rational>| matrix.iter().filter(|entry| !entry.is_zero()).count();
        let terms = filled(&steps) * filled(&differences) / context.weights.len();
        let mixed =
            filled(&looped.preconditioner) * filled(&differences).min(dimension * dimension) / dimension;
        effort.fractions(2 * (terms + mixed), steps.iter().map(Ring::bits).max().unwrap_or(0))?;
        let summed =
            |rows: &DMatrix<Rational>| product(&looped.preconditioner, &product(&steps, transposed(rows)));

        let queried = task.features.map_with_location(|state, _, entry| entry.times(&solved.query[state]));
        let target = loss.target(solved, effort.control)?;
        let slopes = target.features.map_or_else(|| task.features.clone(), |later| &task.features - later);
        Ok(Self {
            map: DMatrix::identity(dimension, dimension) - summed(&differences),
            first_step: summed(&rewards),
            gram: summed(&features),
            first_error: product(transposed(&queried), &target.rewards),
            error_slope: product(transposed(&queried), &slopes),
        })
    }

    /// e at the value weights w.
    pub fn error(&self, weights: &DMatrix<Rational>) -> DMatrix<Rational> {
        &self.first_error - product(&self.error_slope, weights)
    }
}

/// Sets aside the effort of solving a task exactly, by eliminating the pattern of its transitions.
/// A state's numbers grow with the longest chain of eliminated states that feeds them.
pub fn reserve_solving(task: &Task, effort: &Effort<'_>) -> Result<()> {
    let bits = task.transitions.iter().map(Ring::bits).max().unwrap_or(0) + task.discount.bits();
    let rows = task.transitions.row_iter().map(|row| row.iter().map(|entry| !entry.is_zero()).collect());
    let mut rows: Vec<(usize, Vec<bool>)> = rows.map(|row| (1, row)).collect();
    let passes = if task.query.is_some() { 1 } else { 2 };
    while let Some((chain, row)) = rows.pop() {
        let last = rows.len();
        let onward: Vec<usize> = (0..last).filter(|&to| row[to]).collect();
        for (own, row) in rows.iter_mut().filter(|(_, row)| row[last]) {
            effort.fractions(passes * (onward.len() + 2), chain * bits)?;
            onward.iter().for_each(|&to| row[to] = true);
            *own = (*own).max(chain + 1);
        }
    }
    Ok(())
}
