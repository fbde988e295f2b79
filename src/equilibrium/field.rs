//! F and its Jacobian at a point, on the tasks with all their relabellings.
//!
//! To relabel a task's features is the same as to relabel θ the other way. So Δ on all the relabelled tasks is
//! the mean of g⁻¹·Δ(g·θ) over the relabellings g, and an image g·θ that equals θ needs no evaluation of its own.

use nalgebra::{DMatrix, DVector};
use num_traits::Zero;
use rayon::prelude::*;

use super::basis::{Basis, unit};
use super::moments::Moments;
use super::space::{Free, Space};
use super::symmetry::{Relabelling, signed};
use super::training::{Enclosed, Training};
use crate::control::Control;
use crate::error::Result;
use crate::meter::Stage;
use crate::model::Params;
use crate::number::{Ball, Bounds, Dual, Enclosing, Enclosure, Lanes, Rational, Rigorous, Ring};

/// A radius below 10 to the minus this takes big floats, in place of balls.
const BALL_DIGITS: usize = 24;
/// A smaller radius than 10 to the minus this gets no more precision.
const MOST_DIGITS: usize = 256;

/// A box around `centre`, in which no entry of θ is further than `radius` from that of the centre. Each
/// coordinate has the [`half_width`](Space::half_width) of that radius.
#[derive(Clone, Debug, PartialEq)]
pub struct Region {
    pub centre: Vec<Rational>,
    pub radius: Rational,
}

impl Region {
    /// Encloses every θ in it.
    pub fn params(&self, space: &Space) -> Params<Ball> {
        space.with_entries(self.entries(space, Ball::BITS))
    }

    fn entries<T: Enclosing>(&self, space: &Space, bits: usize) -> Vec<T> {
        let (Self { centre, radius }, directions) = (self, &space.directions);
        match space.free {
            Free::Blocks => {
                let directions = directions.map(|number| T::enclosing(number, bits));
                directions.combine(&around(centre, &space.half_width(radius), bits))
            }
            // With one radius for all entries, a symmetric centre gives enclosures that equal their images.
            Free::Sparse => around(&directions.combine(centre), radius, bits),
        }
    }

    /// The bits of the big floats that it takes, if any. They hold twice the digits of the radius, as an
    /// enclosure widens by about as much from rounding as from the radius.
    pub(super) fn precision(&self) -> Option<usize> {
        let digits = self.radius.log10().map_or(0, |log| (-log).round() as usize).min(MOST_DIGITS);
        (digits > BALL_DIGITS).then_some(20 * digits / 3)
    }
}

/// Training at one depth, in one system of coordinates.
pub struct Flow<'a> {
    pub training: &'a Training,
    pub depth: usize,
    pub space: Space,
    pub control: &'a Control,
    /// The directions and the readers of the space, in floats.
    pub directions: Basis<f64>,
    pub readers: Basis<f64>,
}

/// F and the MSVE on the tasks in enclosures of one kind, as balls.
pub trait Enclosures {
    /// F at the centre of a region, as a column.
    fn at_centre(&self, region: &Region) -> Result<DMatrix<Ball>>;

    /// The Jacobian of F at every point of a region.
    fn jacobian(&self, region: &Region) -> Result<DMatrix<Ball>>;

    /// The MSVE at every point of a region, unless its enclosure is unbounded.
    fn msve(&self, region: &Region) -> Result<Option<Bounds>>;
}

struct InEnclosures<'a, T> {
    flow: &'a Flow<'a>,
    tasks: &'a Enclosed<T>,
    bits: usize,
}

impl<'a> Flow<'a> {
    pub fn new(training: &'a Training, depth: usize, space: Space, control: &'a Control) -> Self {
        let [directions, readers] =
            [&space.directions, &space.readers].map(|basis| basis.map(Rational::to_f64));
        Self { training, depth, space, control, directions, readers }
    }

    /// Runs `work` in the arithmetic that `region` needs.
    pub fn enclosing<R>(
        &self,
        region: &Region,
        work: impl FnOnce(&dyn Enclosures) -> Result<R>,
    ) -> Result<R> {
        match region.precision() {
            None => work(&self.in_balls()),
            Some(bits) => {
                let tasks = &self.training.enclosed::<Enclosure>(bits, self.control)?;
                work(&InEnclosures { flow: self, tasks, bits })
            }
        }
    }

    /// The cheapest arithmetic, whatever a region needs.
    pub fn in_balls(&self) -> impl Enclosures {
        InEnclosures { flow: self, tasks: &self.training.balls, bits: Ball::BITS }
    }

    /// Refuses a region if the least that its proof takes is too much work.
    pub fn admit(&self, region: &Region) -> Result<()> {
        let (training, block_shaped) = (self.training, self.space.has_block_shape(&region.centre));
        if region.precision().is_some() {
            // The few values of F that find and prove a zero cost about as much as one column.
            training.admit::<Enclosure>(1, self.depth, block_shaped)?;
        }
        training.admit::<Ball>(training.columns(), self.depth, block_shaped)
    }

    /// Whether a region takes big floats, and a whole Jacobian in them is within the limit of work.
    pub fn affords_big_jacobian(&self, region: &Region) -> bool {
        let (training, block_shaped) = (self.training, self.space.has_block_shape(&region.centre));
        region.precision().is_some()
            && training.admit::<Enclosure>(training.columns(), self.depth, block_shaped).is_ok()
    }

    /// The sparse entries of Δ, in floats.
    pub fn estimated_update(&self, point: &[f64]) -> Result<Vec<f64>> {
        let totals = self.total_update(&self.training.floats, &self.in_lanes(point))?;
        Ok(totals.iter().map(|lanes| lanes.total() / self.image_count() as f64).collect())
    }

    /// The Jacobian of F, in floats.
    pub fn estimated_jacobian(&self, point: &[f64]) -> Result<DMatrix<f64>> {
        let directions = self.directions.map(|&number| Lanes::splat(number));
        let totals = self.total_jacobian(&self.training.floats, &directions, &self.in_lanes(point))?;
        Ok(totals.map(|lanes| lanes.total() / self.image_count() as f64))
    }

    fn in_lanes(&self, point: &[f64]) -> Vec<Lanes> {
        self.directions.combine(point).into_iter().map(Lanes::splat).collect()
    }

    /// Δ, summed over the relabellings.
    fn total_update<T: Ring>(&self, moments: &Moments<T>, entries: &[T]) -> Result<Vec<T>> {
        let evaluate = |image: &[T]| moments.update(image, self.depth, self.control);
        if self.space.free == Free::Blocks {
            return evaluate(entries);
        }
        let mut totals = vec![T::zero(); entries.len()];
        self.over_images(entries, &evaluate, &mut |Relabelling(moves), update| {
            for (total, &(to, is_negated)) in totals.iter_mut().zip(moves) {
                *total += signed(&update[to], is_negated);
            }
        })?;
        Ok(totals)
    }

    /// The Jacobian of F, summed over the relabellings.
    fn total_jacobian<T: Ring + Send + Sync>(
        &self,
        moments: &Moments<T>,
        directions: &Basis<T>,
        entries: &[T],
    ) -> Result<DMatrix<T>> {
        let (duals, size) = (moments.map(|number| Dual::constant(number.clone())), entries.len());
        // The derivatives of Δ at `entries` along `count` vectors, as columns.
        let derivatives = |entries: &[T], count: usize, vector: &(dyn Fn(usize) -> Vec<T> + Sync)| {
            let stage = Stage::new(self.control, "columns of a Jacobian", count);
            let column = |index: usize| {
                let varied = entries.iter().cloned().zip(vector(index));
                let varied: Vec<_> = varied.map(|(value, slope)| Dual { value, slope }).collect();
                let update = duals.update(&varied, self.depth, self.control)?;
                stage.advance(1).map(|()| update.into_iter().map(|entry| entry.slope).collect())
            };
            (0..count).into_par_iter().map(column).collect::<Result<Vec<Vec<T>>>>()
        };
        let along_directions = if self.space.free == Free::Blocks {
            derivatives(entries, self.space.size(), &|index| directions.vector(index))?
        } else {
            let mut rows = vec![vec![T::zero(); size]; size];
            let evaluate = |image: &[T]| derivatives(image, size, &|index| unit(size, index));
            self.over_images(entries, &evaluate, &mut |Relabelling(moves), columns| {
                for (totals, &(row, row_negated)) in rows.iter_mut().zip(moves) {
                    for (total, &(column, column_negated)) in totals.iter_mut().zip(moves) {
                        *total += signed(&columns[column][row], row_negated != column_negated);
                    }
                }
            })?;
            let rows: Vec<_> = rows.iter().map(|row| directions.inner_products(row)).collect();
            (0..self.space.size())
                .map(|column| rows.iter().map(|row| row[column].clone()).collect())
                .collect()
        };
        let column = |slopes: &Vec<T>| DVector::from_vec(directions.inner_products(slopes));
        Ok(DMatrix::from_columns(&along_directions.iter().map(column).collect::<Vec<_>>()))
    }

    /// Hands each relabelling to `add`, with what `evaluate` gives at its image of `entries`.
    fn over_images<T: Ring, R>(
        &self,
        entries: &[T],
        evaluate: &dyn Fn(&[T]) -> Result<R>,
        add: &mut dyn FnMut(&Relabelling, &R),
    ) -> Result<()> {
        let own = evaluate(entries)?;
        for relabelling in &self.training.relabellings {
            self.control.check()?;
            let image = relabelling.image(entries);
            if image == entries { add(relabelling, &own) } else { add(relabelling, &evaluate(&image)?) }
        }
        Ok(())
    }

    /// The number of relabellings that a total is taken over.
    fn image_count(&self) -> usize {
        if self.space.free == Free::Blocks { 1 } else { self.training.relabellings.len() }
    }
}

impl<T: Enclosing + Rigorous> Enclosures for InEnclosures<'_, T> {
    fn at_centre(&self, region: &Region) -> Result<DMatrix<Ball>> {
        let entries = Region { centre: region.centre.clone(), radius: Rational::zero() }
            .entries(&self.flow.space, self.bits);
        let totals =
            self.directions().inner_products(&self.flow.total_update(&self.tasks.moments, &entries)?);
        Ok(DMatrix::from_iterator(totals.len(), 1, totals.iter().map(|total| as_ball(&self.mean(total)))))
    }

    fn jacobian(&self, region: &Region) -> Result<DMatrix<Ball>> {
        let totals = self.flow.total_jacobian(
            &self.tasks.moments,
            &self.directions(),
            &region.entries(&self.flow.space, self.bits),
        )?;
        Ok(totals.map(|total| as_ball(&self.mean(&total))))
    }

    fn msve(&self, region: &Region) -> Result<Option<Bounds>> {
        let (flow, entries) = (self.flow, region.entries(&self.flow.space, self.bits));
        let evaluate = |image: &[T]| self.tasks.msve(image, flow.depth, flow.control);
        let mut total = T::zero();
        match flow.space.free {
            Free::Blocks => total = evaluate(&entries)?,
            Free::Sparse => flow.over_images(&entries, &evaluate, &mut |_, msve| total += msve.clone())?,
        }
        Ok(self.mean(&total).bounds().ok().flatten())
    }
}

impl<T: Enclosing> InEnclosures<'_, T> {
    fn directions(&self) -> Basis<T> {
        self.flow.space.directions.map(|number| T::enclosing(number, self.bits))
    }

    fn mean(&self, total: &T) -> T {
        total.times(&T::enclosing(&Rational::new(1, self.flow.image_count() as i64), self.bits))
    }
}

/// Encloses every number within `radius` of each number of `centre`.
pub fn around<T: Enclosing>(centre: &[Rational], radius: &Rational, bits: usize) -> Vec<T> {
    let spread = T::either_sign().times(&T::enclosing(radius, bits));
    centre.iter().map(|own| T::enclosing(own, bits).plus(&spread)).collect()
}

fn as_ball(enclosure: &impl Rigorous) -> Ball {
    let Ok(Some(bounds)) = enclosure.bounds() else { return Ball::around(0.0, f64::INFINITY) };
    let half = Rational::new(1, 2);
    let middle = bounds.lo().plus(bounds.hi()).times(&half);
    around(&[middle], &bounds.hi().minus(bounds.lo()).times(&half), Ball::BITS)[0]
}
