//! The velocity F of training at a point, and its Jacobian, on the tasks closed under signed
//! permutations of the features.
//!
//! Permuting a task's features is the same as permuting θ the other way. So the closed F is the mean of
//! g⁻¹·F(g·x) over the symmetries g, and an image that equals x needs no evaluation of its own.

use nalgebra::{DMatrix, DVector};
use num_traits::Zero;
use rayon::prelude::*;

use super::mixture::Mixture;
use super::space::{Space, Symmetry, signed};
use crate::control::Control;
use crate::error::Result;
use crate::number::{Ball, Bounds, Dual, Enclosing, Enclosure, Field, Rational, Rigorous, Ring};
use crate::update::Prepared;

/// A radius below 10 to the minus this takes big floats, in place of balls.
const BALL_DIGITS: usize = 24;
/// Multiplications in one Jacobian in big floats.
const BIG_JACOBIAN: usize = 10_000_000;
/// A smaller radius than 10 to the minus this gets no more precision.
const MOST_DIGITS: usize = 256;

/// The points within `radius` of `centre` in every coordinate.
#[derive(Clone, Debug, PartialEq)]
pub struct Region {
    pub centre: Vec<Rational>,
    pub radius: Rational,
}

impl Region {
    pub fn point(centre: &[Rational]) -> Self {
        Self { centre: centre.to_vec(), radius: Rational::zero() }
    }

    /// The radius is about 10 to the minus this.
    pub fn digits(&self) -> usize {
        self.radius.log10().map_or(0, |log| (-log).round() as usize).min(MOST_DIGITS)
    }

    /// The bits of the big floats that it takes, if any: twice its digits, as an enclosure widens by
    /// about as much from rounding as from the radius.
    fn precision(&self) -> Option<usize> {
        (self.digits() > BALL_DIGITS).then(|| 20 * self.digits() / 3)
    }
}

/// The flow dx/dt = F(x) at one depth, in one system of coordinates.
pub struct Flow<'a> {
    mixture: &'a Mixture,
    depth: usize,
    pub space: Space,
    symmetries: Vec<Symmetry>,
    pub control: &'a Control,
}

/// F at a point, with the MSVE there.
struct Velocity<T> {
    velocity: DVector<T>,
    msve: T,
}

impl<'a> Flow<'a> {
    pub fn new(mixture: &'a Mixture, depth: usize, space: Space, control: &'a Control) -> Self {
        Self { mixture, depth, symmetries: space.symmetries(), space, control }
    }

    pub fn estimated(&self, point: &[f64]) -> Result<DVector<f64>> {
        Ok(self.closed(&self.mixture.floats, point)?.velocity)
    }

    /// Encloses F at the centre of a region, as a column.
    pub fn at_centre(&self, region: &Region) -> Result<DMatrix<Ball>> {
        let velocity = self.enclosed(region, &Rational::zero())?.velocity;
        Ok(DMatrix::from_column_slice(velocity.len(), 1, velocity.as_slice()))
    }

    /// Encloses the MSVE at every point of a region.
    pub fn msve(&self, region: &Region) -> Result<Option<Bounds>> {
        self.enclosed(region, &region.radius)?.msve.bounds()
    }

    fn enclosed(&self, region: &Region, radius: &Rational) -> Result<Velocity<Ball>> {
        let Some(bits) = region.precision() else {
            return self.closed(&self.mixture.balls, &around(&region.centre, radius, 0));
        };
        let at = self.closed(&self.mixture.enclosures(bits)?, &around(&region.centre, radius, bits))?;
        Ok(Velocity { velocity: at.velocity.map(|entry| as_ball(&entry)), msve: as_ball(&at.msve) })
    }

    /// The Jacobian by central differences.
    pub fn estimated_jacobian(&self, point: &[f64]) -> Result<DMatrix<f64>> {
        let column = |along: usize| {
            let step = 1e-6 * (1.0 + point[along].abs());
            let at = |step: f64| {
                let mut moved = point.to_vec();
                moved[along] += step;
                self.estimated(&moved)
            };
            Ok((at(step)? - at(-step)?) / (2.0 * step))
        };
        Ok(DMatrix::from_columns(&(0..point.len()).map(column).collect::<Result<Vec<_>>>()?))
    }

    /// Encloses the Jacobian at every point of a region.
    pub fn enclosed_jacobian(&self, region: &Region) -> Result<DMatrix<Ball>> {
        let Region { centre, radius } = region;
        Ok(match region.precision() {
            None => self.jacobian(&self.mixture.balls, &around(centre, radius, 0))?,
            Some(bits) => self
                .jacobian(&self.mixture.enclosures(bits)?, &around(centre, radius, bits))?
                .map(|entry| as_ball(&entry)),
        })
    }

    /// Whether a region's arithmetic is quick enough on this mixture.
    pub fn can_afford(&self, digits: usize) -> bool {
        digits <= BALL_DIGITS || self.mixture.work_a_layer.saturating_mul(self.depth) <= BIG_JACOBIAN
    }

    fn jacobian<T: Field>(&self, prepared: &Prepared<T>, region: &[T]) -> Result<DMatrix<T>> {
        let duals = prepared.map(&|number| Dual::constant(number.clone()));
        let size = region.len();
        let unclosed = |region: &[T]| {
            let column = |along: usize| {
                let mut varied: Vec<_> = region.iter().cloned().map(Dual::constant).collect();
                varied[along].slope = T::one();
                Ok(self.unclosed(&duals, &varied)?.velocity.map(|entry| entry.slope))
            };
            Ok(DMatrix::from_columns(&(0..size).into_par_iter().map(column).collect::<Result<Vec<_>>>()?))
        };
        let mut total = DMatrix::<T>::zeros(size, size);
        self.over_images(region, &unclosed, &mut |Symmetry(moves), jacobian| {
            total += DMatrix::from_fn(size, size, |row, column| {
                let ((row, row_negated), (column, column_negated)) = (moves[row], moves[column]);
                signed(&jacobian[(row, column)], row_negated != column_negated)
            });
        })?;
        Ok(total.map(|entry| self.mean(&entry)))
    }

    fn closed<T: Field>(&self, prepared: &Prepared<T>, point: &[T]) -> Result<Velocity<T>> {
        let (mut velocity, mut msve) = (DVector::<T>::zeros(point.len()), T::zero());
        self.over_images(point, &|image| self.unclosed(prepared, image), &mut |Symmetry(moves), at| {
            for (total, &(to, negated)) in velocity.iter_mut().zip(moves) {
                *total += signed(&at.velocity[to], negated);
            }
            msve += at.msve.clone();
        })?;
        Ok(Velocity { velocity: velocity.map(|entry| self.mean(&entry)), msve: self.mean(&msve) })
    }

    fn unclosed<T: Ring>(&self, prepared: &Prepared<T>, point: &[T]) -> Result<Velocity<T>> {
        self.control.check()?;
        let (msve, update) = prepared.update(&self.space.params(point), self.depth)?;
        Ok(Velocity { velocity: self.space.sums(update.layer(0)).into(), msve })
    }

    /// Hands each symmetry to `add`, with what `evaluate` gives at its image of `point`.
    fn over_images<T: Ring, R>(
        &self,
        point: &[T],
        evaluate: &dyn Fn(&[T]) -> Result<R>,
        add: &mut dyn FnMut(&Symmetry, &R),
    ) -> Result<()> {
        let own = evaluate(point)?;
        for symmetry in &self.symmetries {
            let image = symmetry.image(point);
            if image == point { add(symmetry, &own) } else { add(symmetry, &evaluate(&image)?) }
        }
        Ok(())
    }

    fn mean<T: Field>(&self, total: &T) -> T {
        total.over(&T::whole(self.symmetries.len() as i64))
    }
}

pub fn around<T: Enclosing>(centre: &[Rational], radius: &Rational, bits: usize) -> Vec<T> {
    let spread = T::either_sign().times(&T::enclosing(radius, bits));
    centre.iter().map(|own| T::enclosing(own, bits).plus(&spread)).collect()
}

fn as_ball(enclosure: &Enclosure) -> Ball {
    let Ok(Some(bounds)) = enclosure.bounds() else { return Ball::around(0.0, f64::INFINITY) };
    let half = Rational::new(1, 2);
    let middle = bounds.lo().plus(bounds.hi()).times(&half);
    around(&[middle], &bounds.hi().minus(bounds.lo()).times(&half), 0)[0]
}
