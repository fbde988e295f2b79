//! Whether every matrix in an enclosure is stable, or every one unstable.
//!
//! If JᵀX + XJ is negative definite for a symmetric X, then J has no imaginary eigenvalue, and as many
//! to the right of the axis as X has negative ones (Ostrowski and Schneider). Floats propose X, and
//! balls check it.

use nalgebra::{DMatrix, SymmetricEigen};
use num_traits::Zero;

use crate::number::{Ball, Field, Rational, Rigorous, Ring, product, transposed};

choices! {
    /// Whether training is drawn to a zero of Δ, at the scale at which P's corner is 1.
    pub enum Verdict ("verdict") {
        /// Every eigenvalue of the Jacobian has a negative real part, so all starts near enough end here.
        Stable,
        /// An eigenvalue of the Jacobian has a positive real part.
        Unstable,
        /// Neither was proved.
        Undecided,
    }
}

pub fn verdict(jacobian: &DMatrix<Ball>) -> Verdict {
    let Some(lyapunov) = lyapunov(&jacobian.map(|entry| entry.centre())) else { return Verdict::Undecided };
    let exact = |entry: f64| Ball::around(entry, 0.0);
    let enclosed = lyapunov.map(exact);
    if !is_dissipative(&product(&enclosed, jacobian)) {
        return Verdict::Undecided;
    }
    if is_positive_definite(enclosed.clone()) {
        return Verdict::Stable;
    }
    // A vector with vᵀXv < 0 shows a negative eigenvalue.
    let is_negative = SymmetricEigen::try_new(lyapunov, f64::EPSILON, 10_000).is_some_and(|eigen| {
        let least = eigen.eigenvectors.columns(eigen.eigenvalues.imin(), 1).map(exact);
        is_positive(&product(transposed(&least), &product(&enclosed, &least))[0].negated())
    });
    if is_negative { Verdict::Unstable } else { Verdict::Undecided }
}

/// Whether J + Jᵀ is certainly negative definite. Then GJ is stable for every positive definite G.
pub fn is_dissipative(jacobian: &DMatrix<Ball>) -> bool {
    is_positive_definite(-(jacobian + jacobian.transpose()))
}

/// Whether all of a ball is above 0.
pub fn is_positive(ball: &Ball) -> bool {
    matches!(ball.bounds(), Ok(Some(bounds)) if *bounds.lo() > Rational::zero())
}

/// Whether the symmetric members of `matrix` certainly are, by the signs of the pivots.
fn is_positive_definite(mut matrix: DMatrix<Ball>) -> bool {
    for step in 0..matrix.nrows() {
        let pivot = matrix[(step, step)];
        if !is_positive(&pivot) {
            return false;
        }
        for column in step + 1..matrix.nrows() {
            let factor = matrix[(column, step)].over(&pivot);
            for row in column..matrix.nrows() {
                matrix[(row, column)] = matrix[(row, column)].minus(&matrix[(row, step)].times(&factor));
            }
        }
    }
    true
}

/// An exactly symmetric X for which JᵀX + XJ should be negative definite.
///
/// Newton's iteration takes J to its sign S, and carries I along to a W that solves Lyapunov's equation
/// on each of S's two eigenspaces (Roberts). X is W on the stable one and −W on the other.
fn lyapunov(jacobian: &DMatrix<f64>) -> Option<DMatrix<f64>> {
    let (mut sign, mut solution) = (jacobian.clone(), DMatrix::identity(jacobian.nrows(), jacobian.nrows()));
    for _ in 0..60 {
        let inverse = sign.clone().lu().try_inverse()?;
        let scale = (inverse.norm() / sign.norm()).sqrt();
        let carried = product(transposed(&inverse), &product(&solution, &inverse));
        solution = (solution * scale + carried / scale) / 2.0;
        sign = (sign * scale + inverse / scale) / 2.0;
    }
    let half = -product(&solution, &sign);
    Some(&half + half.transpose())
}
