//! Newton's method, from a point in floats to the centre of a box that is small enough for a proof.

use nalgebra::DMatrix;
use num_traits::Zero;

use super::field::{Enclosures, Flow, Region};
use super::follow::distance;
use super::survey::floats;
use crate::error::Result;
use crate::number::{Ball, Rational, Real, Ring, Rounding, product};

const STEPS: usize = 24;
/// How far the iteration may stray from where it began.
const REACH: f64 = 0.05;
/// A Jacobian with a larger condition number counts as singular.
const CONDITION: f64 = 1e13;

/// A point at which F is nearly 0, with a matrix near the inverse of the Jacobian there.
pub struct NearZero {
    pub centre: Vec<Rational>,
    inverse: DMatrix<Ball>,
}

impl Flow<'_> {
    /// The zero that Newton's method reaches from `start`, if the Jacobian is regular on the way. The
    /// Jacobian is in floats, and F in balls, whose centres have twice the digits.
    pub fn near_zero(&self, start: &[f64]) -> Result<Option<NearZero>> {
        let Some(mut centre) = start.iter().map(|&own| Rational::from_float(own)).collect::<Option<Vec<_>>>()
        else {
            return Ok(None);
        };
        for _ in 0..STEPS {
            let Some(inverse) = approximate_inverse(self.estimated_jacobian(&floats(&centre))?) else {
                break;
            };
            let point = Region { centre: centre.clone(), radius: Rational::zero() };
            let mut near = NearZero { centre, inverse };
            let step = near.advance(&self.enclosing(&point, |field| field.at_centre(&point))?, 30);
            if distance(&floats(&near.centre), start) > REACH {
                break;
            }
            if step.iter().all(|entry| entry.centre().abs() < 1e-10) {
                return Ok(Some(near));
            }
            centre = near.centre;
        }
        Ok(None)
    }

    /// A box of radius 10^−`digits` whose centre is a hundred times nearer to the zero than its sides are,
    /// unless rounding hides that. The margin lets another version, which may round otherwise, repeat the proof.
    pub fn narrow(&self, near: &mut NearZero, digits: usize) -> Result<Option<Region>> {
        let mut region = Region { centre: near.centre.clone(), radius: Rational::new(1, 10).pow(digits) };
        let (half_width, mut last) = (self.space.half_width(&region.radius).to_f64(), f64::INFINITY);
        self.enclosing(&region.clone(), |field: &dyn Enclosures| {
            loop {
                let step = near.advance(&field.at_centre(&region)?, digits + 8);
                let bound = step.iter().map(Ball::largest).sum::<f64>();
                region.centre.clone_from(&near.centre);
                if 100.0 * bound < half_width {
                    return Ok(Some(region));
                }
                if !bound.is_finite() || bound > last / 10.0 {
                    return Ok(None);
                }
                last = bound;
            }
        })
    }
}

impl NearZero {
    /// Takes one step from the `value` of F, rounds the centre to `digits` digits, and gives the step.
    fn advance(&mut self, value: &DMatrix<Ball>, digits: usize) -> DMatrix<Ball> {
        let step = product(&self.inverse, value);
        for (own, step) in self.centre.iter_mut().zip(&step) {
            let moved = Rational::from_float(step.centre()).map(|step| own.minus(&step));
            if let Some(moved) = moved.and_then(|moved| moved.decimal(digits, Rounding::Nearest).parse().ok())
            {
                *own = moved;
            }
        }
        step
    }
}

/// A matrix near the inverse, as exact balls, if `matrix` is far enough from singular.
pub fn approximate_inverse(matrix: DMatrix<f64>) -> Option<DMatrix<Ball>> {
    let norm = matrix.norm();
    let inverse = matrix.lu().try_inverse().filter(|inverse| inverse.norm() * norm < CONDITION)?;
    Some(inverse.map(|entry| Ball::around(entry, 0.0)))
}
