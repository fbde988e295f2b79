//! Proves that a box holds exactly one zero of F, and decides whether training is drawn to it.

use nalgebra::{Complex, DMatrix, DVector};
use num_traits::{One, Zero};

use super::field::{Enclosures, Flow, Region, around};
use super::follow::eigenvalues;
use super::newton::approximate_inverse;
use super::stability::{Verdict, is_dissipative, is_positive, verdict};
use crate::error::Result;
use crate::number::{Ball, Bounds, Field, Rational, Ring, product, sum, transposed};

/// What is certain of the one zero in a region.
#[derive(Clone, Debug, PartialEq)]
pub struct Proof {
    pub region: Region,
    /// For the flow in which P's corner moves too, at the scale at which that corner is 1.
    pub verdict: Verdict,
    /// Whether F's Jacobian plus its transpose is negative definite, so that it is stable at every scale.
    pub is_dissipative: bool,
    pub msve: Bounds,
    /// Those of the flow's Jacobian, less the 0 of the scale. They are floats, and so not certain.
    pub eigenvalues: Vec<Complex<f64>>,
    /// F's Jacobian at every point of the region.
    jacobian: DMatrix<Ball>,
}

impl Flow<'_> {
    /// What is certain about a region, if it can be shown to hold exactly one zero.
    pub fn prove(&self, region: &Region) -> Result<Option<Proof>> {
        if region.radius <= Rational::zero() {
            return Ok(None);
        }
        self.enclosing(region, |field: &dyn Enclosures| {
            let Some(msve) = field.msve(region)? else { return Ok(None) };
            let msve = Bounds::new(msve.lo().clone().max(Rational::zero()), msve.hi().clone());
            let at_centre = field.at_centre(region)?;
            // The Jacobian is most of the work and needs far fewer digits than F, so balls are tried first.
            let proof = self.proof(region, &at_centre, self.in_balls().jacobian(region)?, &msve);
            let is_decided = proof.as_ref().is_some_and(|proof| proof.verdict != Verdict::Undecided);
            if is_decided || !self.affords_big_jacobian(region) {
                return Ok(proof);
            }
            Ok(self.proof(region, &at_centre, field.jacobian(region)?, &msve).or(proof))
        })
    }

    fn proof(
        &self,
        region: &Region,
        at_centre: &DMatrix<Ball>,
        jacobian: DMatrix<Ball>,
        msve: &Bounds,
    ) -> Option<Proof> {
        has_one_zero(at_centre, &jacobian, &Ball::new(&self.space.half_width(&region.radius))).then(|| {
            let of_flow = self.flow_jacobian(region, &jacobian, &Ball::one());
            let is_dissipative = is_dissipative(&jacobian);
            Proof {
                region: region.clone(),
                verdict: if is_dissipative { Verdict::Stable } else { verdict(&of_flow) },
                is_dissipative,
                msve: msve.clone(),
                eigenvalues: eigenvalues(&of_flow.map(|entry| entry.centre())),
                jacobian,
            }
        })
    }

    /// Whether training is drawn to the proved zero at the scale at which P has this `corner`.
    pub fn verdict_at_scale(&self, proof: &Proof, corner: &Rational) -> Verdict {
        if proof.is_dissipative {
            return Verdict::Stable;
        }
        verdict(&self.flow_jacobian(&proof.region, &proof.jacobian, &Ball::new(corner)))
    }

    /// The Jacobian of training at the zero in a `region`, scaled to this `corner`, given the `jacobian` of F.
    ///
    /// When each entry moves at the rate of its own Δ, the coordinates move at R·Rᵀ·F, where the rows of R are
    /// the readers of the space. P's corner moves at −v·F, where v is the direction of the scale, as Δ is
    /// orthogonal to the scale. Scaling the corner back to 1 then leaves the velocity (R·Rᵀ + v·vᵀ)·F. At a zero,
    /// its Jacobian has the eigenvalues of training, less a 0 for each direction that changes no output.
    ///
    /// With a corner c in place of 1, Q moves c² times as fast, and P c² times as slowly.
    fn flow_jacobian(&self, region: &Region, jacobian: &DMatrix<Ball>, corner: &Ball) -> DMatrix<Ball> {
        let (space, size) = (&self.space, self.space.size());
        let (readers, rate_of_q) = (space.readers.map(Ball::new), corner.times(corner));
        let rate_of_p = Ball::one().over(&rate_of_q);
        let moved = |column: &[Ball]| {
            let moved = readers.inner_products(&readers.combine(column));
            DVector::from_vec(space.rescaled(&moved, &rate_of_p, &rate_of_q))
        };
        let columns: Vec<_> = jacobian.as_slice().chunks(size).map(moved).collect();
        let point = around(&region.centre, &space.half_width(&region.radius), Ball::BITS);
        let scale = DMatrix::from_vec(size, 1, space.rescaled(&point, &Ball::one(), &-Ball::one()));
        DMatrix::from_columns(&columns) + product(&scale, &product(transposed(&scale), jacobian)) * rate_of_p
    }
}

/// Krawczyk's test, from F at the centre of a box and its Jacobian J over the box.
///
/// For any matrix Y, the map x − Y·F(x) moves the centre by |Y·F|, and stretches distances in the box by at most
/// |I − Y·J|. If the two together stay below the half-width, the map is a contraction of the box, Y is
/// invertible, and the one fixed point of the map is the one zero of F.
fn has_one_zero(at_centre: &DMatrix<Ball>, jacobian: &DMatrix<Ball>, half_width: &Ball) -> bool {
    let Some(inverse) = approximate_inverse(jacobian.map(|entry| entry.centre())) else { return false };
    let identity = DMatrix::identity(jacobian.nrows(), jacobian.nrows());
    let stretch = (identity - product(&inverse, jacobian)).map(|entry| entry.magnitude());
    stretch.row_iter().zip(&product(&inverse, at_centre)).all(|(row, shift)| {
        let reach = shift.magnitude().plus(&sum(row.iter()).times(half_width));
        is_positive(&half_width.minus(&reach))
    })
}
