//! What becomes of the weights and the update on one context, as the depth grows.

use std::collections::VecDeque;

use nalgebra::DMatrix;
use num_traits::{One, Zero};

use super::algebra::{ExactMatrix, ExactVector, Polynomial, Roots, exact_product, least_recurrence};
use super::if_affordable;
use super::recursion::{Exact, Recursion};
use super::spectrum::{Place, Spectrum, larger};
use super::task::{Errors, ExactTask, identity_minus};
use crate::error::Result;
use crate::limits::LIMIT_OPTIONAL_WORK;
use crate::meter::Meter;
use crate::number::{Bounds, Rational};
use crate::update::Loss;

pub struct Ending {
    pub weights: Weights,
    /// M's spectral radius, leaving out an eigenvalue 1 that u does not excite.
    pub rate: Bounds,
    /// Whether every eigenvalue of M, with none left out, is inside the unit circle.
    pub contracts: bool,
    /// Whether M has the eigenvalue 1.
    pub has_unit: bool,
}

/// What becomes of w_L.
pub enum Weights {
    Converge { msve: Rational, update: Update },
    Unsettled(Unsettled),
}

/// A w_L that is not known to converge.
#[derive(Clone, Debug)]
pub struct Unsettled {
    pub motion: Motion,
    /// Each eigenvalue that u excites is on the unit circle, or at least this far inside it. It is 0
    /// if one may be outside.
    pub gap: Rational,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Motion {
    /// Bounded, with no limit.
    Oscillates,
    /// Too costly to decide.
    Unknown,
    Unbounded,
}

/// What becomes of Δ when w_L converges. Δ is the gradient of e·w_L, where the expected error e is held still.
/// Both w_L and e then converge geometrically.
pub enum Update {
    /// u = 0 and e = 0, so the error, and with it Δ, is 0 at every depth.
    AlwaysZero,
    /// e tends to 0, and the gradient grows at most like a power of L.
    Vanishes,
    /// The limit of ΔP's last row in the φ columns.
    RowTendsTo(DMatrix<Rational>),
    /// An eigenvalue outside the circle, which u does not excite, may make the gradient explode.
    HiddenGrowth,
    /// The limit of e is not 0, and may excite an eigenvalue on the circle.
    OnCircle,
}

impl Exact {
    pub fn ending(&self, task: &ExactTask, loss: Loss, meter: &Meter<'_>) -> Result<Ending> {
        let recursion = &self.recursion;
        let map = ExactMatrix::new(&recursion.map);
        let spectrum = Spectrum::of(&recursion.map, &map, meter)?;
        let (weights, least_rate) = match recursion.limit(&map, &spectrum, meter)? {
            Ok(weights) => {
                let outputs = ExactMatrix::new(&recursion.outputs).times(&weights, meter)?;
                let Errors { msve, weighted } = task.errors(&outputs, loss, meter)?;
                let error = ExactMatrix::new(&recursion.outputs.transpose()).times(&weighted, meter)?;
                (Weights::Converge { msve, update: self.update(&error, &spectrum, meter)? }, Rational::zero())
            }
            // Either u excites the eigenvalue 1, or the radius is at least 1 anyway.
            Err(unsettled) => (Weights::Unsettled(unsettled), Rational::one()),
        };
        Ok(Ending {
            weights,
            rate: larger(&spectrum.radius, &least_rate.into()),
            contracts: spectrum.contracts(),
            has_unit: spectrum.units > 0,
        })
    }

    /// What becomes of Δ, given the limit e of the error.
    ///
    /// At every depth, ΔP's last row has Rᵀ·Σ (Mᵀ)^k·e_L in its φ columns, summed over k < L, where R is the
    /// response of u. With no eigenvalue outside the circle, e can stand for e_L in the limit. The series
    /// converges if e is (I − Mᵀ)·y + z, for a z that Mᵀ leaves alone and Rᵀ takes to 0. Its sum is then Rᵀy.
    fn update(&self, error: &ExactVector, spectrum: &Spectrum, meter: &Meter<'_>) -> Result<Update> {
        let Recursion { map, first_step, .. } = &self.recursion;
        if error.is_zero() && first_step.iter().all(Rational::is_zero) {
            return Ok(Update::AlwaysZero);
        }
        if spectrum.place == Place::Outside {
            return Ok(Update::HiddenGrowth);
        }
        if error.is_zero() {
            return Ok(Update::Vanishes);
        }
        let response = ExactMatrix::new(&self.response.transpose());
        let row = |sum: &ExactVector| response.times(sum, meter)?.reduced(meter).map(Update::RowTendsTo);
        if spectrum.contracts() {
            return row(&ExactMatrix::new(&identity_minus(map.clone())).solve_transposed(error, meter)?);
        }
        let (map, exact) = (map.transpose(), ExactMatrix::new(&map.transpose()));
        let row_by = |inner: &Polynomial| -> Result<Option<Update>> {
            let (sum, rest) = split(&exact, inner, error, meter)?;
            let is_idle =
                exact.times(&rest, meter)?.minus(&rest).is_zero() && response.times(&rest, meter)?.is_zero();
            is_idle.then(|| row(&sum)).transpose()
        };
        if let Some(update) = row_by(&spectrum.inner_factor(meter)?)? {
            return Ok(update);
        }
        // The inner factor leaves out whole blocks of M, and e may excite only a part of one.
        let optional = Meter::new(LIMIT_OPTIONAL_WORK, meter.control);
        let least = error.reduced(&optional).and_then(|error| excited(&map, &error, &optional));
        match if_affordable(least.and_then(|least| Ok((least.roots(&optional)?, least))))? {
            Some((Roots::Inside, least)) => Ok(row_by(&least)?.unwrap_or(Update::OnCircle)),
            _ => Ok(Update::OnCircle),
        }
    }
}

impl Recursion<Rational> {
    /// The limit of w_L, or how it fails to have one. The cheapest argument that settles it comes first.
    fn limit(
        &self,
        map: &ExactMatrix,
        spectrum: &Spectrum,
        meter: &Meter<'_>,
    ) -> Result<Result<ExactVector, Unsettled>> {
        let first_step = ExactVector::new(self.first_step.as_slice());
        if spectrum.contracts() {
            return ExactMatrix::new(&identity_minus(self.map.clone())).solve(&first_step, meter).map(Ok);
        }
        if spectrum.place == Place::Outside && map.surely_excites_all(&first_step, spectrum.units, meter)? {
            return Ok(Err(Unsettled { motion: Motion::Unbounded, gap: Rational::zero() }));
        }
        let (sum, rest) = split(map, &spectrum.inner_factor(meter)?, &first_step, meter)?;
        if rest.is_zero() {
            return Ok(Ok(sum));
        }
        if spectrum.place == Place::Inside {
            // What is left of u belongs to the eigenvalue 1, and is added again at every layer.
            return Ok(Err(Unsettled { motion: Motion::Unbounded, gap: gap(&spectrum.radius) }));
        }
        let optional = Meter::new(LIMIT_OPTIONAL_WORK, meter.control);
        let limit = if_affordable(self.limit_by_excited_eigenvalues(map, &first_step, &optional))?;
        Ok(limit.unwrap_or(Err(Unsettled { motion: Motion::Unknown, gap: Rational::zero() })))
    }

    /// The limit of w_L from the least polynomial q with q(M)·u = 0. That of w_L is (z − 1)·q.
    fn limit_by_excited_eigenvalues(
        &self,
        map: &ExactMatrix,
        first_step: &ExactVector,
        meter: &Meter<'_>,
    ) -> Result<Result<ExactVector, Unsettled>> {
        let least = excited(&self.map, &self.first_step, meter)?;
        Ok(match least.roots(meter)? {
            Roots::Inside => Ok(map.series(&least, first_step, meter)?),
            Roots::Outside => Err(Unsettled { motion: Motion::Unbounded, gap: Rational::zero() }),
            Roots::OnCircle { factor, repeated } => Err(Unsettled {
                motion: if repeated || least.at_one().is_zero() {
                    Motion::Unbounded
                } else {
                    Motion::Oscillates
                },
                gap: gap(&least.over(&factor).radius(meter)?),
            }),
        })
    }

    /// The limit of the MSVE, if the outputs at the queried states converge, which they may though w_L does not.
    ///
    /// They do if the roots are inside the circle of the least recurrence that their changes obey. A recurrence
    /// that holds on as many layers as there are weights holds on all.
    pub fn msve_by_outputs(&self, task: &ExactTask, meter: &Meter<'_>) -> Result<Option<Rational>> {
        let query = task.query(meter)?.reduced(meter)?;
        let queried: Vec<usize> = (0..query.len()).filter(|&state| !query[state].is_zero()).collect();
        let (outputs, mut step) = (self.outputs.select_rows(&queried), self.first_step.clone());
        let mut changes = VecDeque::new();
        let next_window = || {
            while changes.len() < self.first_step.len() {
                changes.push_back(exact_product(&outputs, &step, meter)?);
                step = exact_product(&self.map, &step, meter)?;
            }
            let window = changes.iter().flatten().cloned().collect();
            changes.pop_front();
            Ok(window)
        };
        let least = least_recurrence(next_window, meter)?;
        if least.roots(meter)? != Roots::Inside {
            return Ok(None);
        }
        let first_step = ExactVector::new(self.first_step.as_slice());
        let weights = ExactMatrix::new(&self.map).series(&least, &first_step, meter)?;
        task.msve(&ExactMatrix::new(&self.outputs).times(&weights, meter)?, meter).map(Some)
    }
}

/// y and the rest z = q(M)·v / q(1) in v = (I − M)·y + z, for a q whose roots are inside the circle.
fn split(
    map: &ExactMatrix,
    q: &Polynomial,
    v: &ExactVector,
    meter: &Meter<'_>,
) -> Result<(ExactVector, ExactVector)> {
    let sum = map.series(q, v, meter)?;
    let rest = v.minus(&sum.minus(&map.times(&sum, meter)?));
    Ok((sum, rest))
}

/// The least polynomial q with q(M)·v = 0. Its roots are the eigenvalues that v excites.
pub fn excited(map: &DMatrix<Rational>, v: &DMatrix<Rational>, meter: &Meter<'_>) -> Result<Polynomial> {
    let mut power = v.clone();
    let next =
        || exact_product(map, &power, meter).map(|next| std::mem::replace(&mut power, next).data.into());
    least_recurrence(next, meter)
}

/// How far a radius below 1 is certainly below it.
fn gap(radius: &Bounds) -> Rational {
    (Rational::one() - radius.hi().clone()).max(Rational::zero())
}
