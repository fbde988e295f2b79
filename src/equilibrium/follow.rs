//! Follows the flow dθ/dt = Δ in floats. Nothing here is certain: it only finds where to look for a proof.
//!
//! Training moves P's corner too, so a *state* of the flow is the coordinates of θ as it is, and then its corner.
//!
//! The flow is stiff, so the steps are those of the linearly implicit method ROS2 (Verwer and others),
//! which keeps its order 2 with a Jacobian that is out of date.

use nalgebra::{Complex, DMatrix, DVector, Schur};

use super::field::Flow;
use crate::error::Result;
use crate::limits::{FLOW_REACH, FLOW_STEPS};
use crate::meter::Stage;

/// The error of one step, as a share of the size of the state.
const TOLERANCE: f64 = 1e-3;
/// The constant of ROS2.
const GAMMA: f64 = 1.0 + std::f64::consts::FRAC_1_SQRT_2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    Settled,
    Diverged,
    Unsettled,
}

/// Where the flow goes from one start.
pub struct Path {
    /// From the start to the end, each scaled to a corner of 1.
    pub points: Vec<Vec<f64>>,
    /// The corner that the last point had before it was scaled.
    pub corner: f64,
    pub end: End,
}

impl Flow<'_> {
    /// The path from `start` with a corner of 1. It counts as [`FLOW_STEPS`] steps of the `stage`, however
    /// soon it ends.
    pub fn follow(&self, start: &[f64], stage: &Stage<'_>) -> Result<Path> {
        let mut path = Path { points: vec![start.to_vec()], corner: 1.0, end: End::Unsettled };
        let mut state = DVector::from_column_slice(start).push(1.0);
        let (mut velocity, mut jacobian) = (self.velocity(&state)?, self.velocity_jacobian(&state)?);
        let (mut time, mut jacobian_age) = (1e-2 / jacobian.amax().max(velocity.amax()), 0);
        let (mut growth, mut steps_left) = (None, FLOW_STEPS);
        while steps_left > 0 {
            let is_finite = velocity.iter().chain(&jacobian).all(|entry| entry.is_finite());
            if !is_finite || state.amax() * corner(&state).abs().max(1.0) > FLOW_REACH {
                path.end = End::Diverged;
                break;
            }
            if velocity.amax() == 0.0 {
                path.end = End::Settled;
                break;
            }
            steps_left -= 1;
            stage.advance(1)?;
            // A long implicit step would be drawn to a saddle, which the flow itself leaves.
            let fastest = *growth
                .get_or_insert_with(|| eigenvalues(&jacobian).first().map_or(0.0, |fastest| fastest.re));
            if fastest > 1e-9 * jacobian.amax() {
                time = time.min(0.25 / fastest);
            }
            let size = 1.0 + state.amax();
            let (step, error) = self.step(&state, &velocity, &jacobian, time)?;
            let error = error / (TOLERANCE * size);
            let is_accepted = error <= 1.0;
            if is_accepted {
                let before = self.point(&state);
                state += &step;
                let moved = distance(&before, &self.point(&state));
                path.points.push(self.point(&state));
                path.corner = corner(&state);
                // Over so long a time, even a mode that floats can barely see would have moved.
                if time * jacobian.amax() > 1e10 && moved < 1e-7 * size {
                    path.end = End::Settled;
                    break;
                }
                (velocity, jacobian_age) = (self.velocity(&state)?, jacobian_age + 1);
            }
            // A Jacobian costs as much as a step for each coordinate, so a larger one is kept for longer.
            if jacobian_age > if is_accepted { state.len() / 2 } else { 0 } {
                (jacobian, jacobian_age, growth) = (self.velocity_jacobian(&state)?, 0, None);
            }
            time *= (0.9 / error.sqrt()).clamp(0.2, 4.0);
            time = time.min(1e12 / jacobian.amax());
        }
        stage.advance(steps_left).map(|()| path)
    }

    /// One step over `time`, and an estimate of its error, which is infinite if the step fails.
    fn step(
        &self,
        state: &DVector<f64>,
        velocity: &DVector<f64>,
        jacobian: &DMatrix<f64>,
        time: f64,
    ) -> Result<(DVector<f64>, f64)> {
        let system = (DMatrix::identity(state.len(), state.len()) - jacobian * (GAMMA * time)).lu();
        let solve = |mut side: DVector<f64>| {
            if !system.solve_mut(&mut side) {
                side.fill(f64::NAN);
            }
            side
        };
        let first = solve(velocity * time);
        let second = solve(self.velocity(&(state + &first))? * time - &first * 2.0);
        let error = (&first + &second).norm() / 2.0;
        Ok((first * 1.5 + second * 0.5, if error.is_nan() { f64::INFINITY } else { error }))
    }

    /// The point that a state is, once its corner is scaled to 1.
    fn point(&self, state: &DVector<f64>) -> Vec<f64> {
        self.space.rescaled(state.as_slice(), &corner(state).recip(), &corner(state))
    }

    /// dθ/dt = Δ, in the coordinates of a state.
    pub(super) fn velocity(&self, state: &DVector<f64>) -> Result<DVector<f64>> {
        let (point, corner) = (self.point(state), corner(state));
        let update = self.estimated_update(&point)?;
        // (cP, Q/c) has the update (ΔP/c, cΔQ), and ⟨P, ΔP⟩ = ⟨Q, ΔQ⟩ gives that of the corner.
        let mut velocity =
            self.space.rescaled(&self.readers.inner_products(&update), &corner.recip(), &corner);
        let signed = self.directions.combine(&self.space.rescaled(&point, &-1.0, &1.0));
        velocity.push(signed.iter().zip(&update).map(|(entry, change)| entry * change).sum::<f64>() / corner);
        Ok(velocity.into())
    }

    /// The Jacobian of the [`velocity`](Self::velocity), by central differences.
    fn velocity_jacobian(&self, state: &DVector<f64>) -> Result<DMatrix<f64>> {
        let column = |along: usize| {
            let step = 1e-6 * (1.0 + state[along].abs());
            let at = |step: f64| {
                let mut moved = state.clone();
                moved[along] += step;
                self.velocity(&moved)
            };
            Ok((at(step)? - at(-step)?) / (2.0 * step))
        };
        Ok(DMatrix::from_columns(&(0..state.len()).map(column).collect::<Result<Vec<_>>>()?))
    }
}

fn corner(state: &DVector<f64>) -> f64 {
    state[state.len() - 1]
}

/// The largest difference in any coordinate.
pub fn distance(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max)
}

/// The eigenvalues of a finite matrix, by falling real part; none if they were not found.
pub fn eigenvalues(matrix: &DMatrix<f64>) -> Vec<Complex<f64>> {
    // Symmetry repeats eigenvalues, and the iteration can then stall short of the last digits.
    let schur = [1e-15, 1e-12, 1e-9]
        .into_iter()
        .find_map(|slack| Schur::try_new(matrix.clone(), slack, 100 * matrix.nrows()));
    let mut values = schur.map_or_else(Vec::new, |schur| schur.complex_eigenvalues().as_slice().to_vec());
    values.sort_by(|a, b| b.re.total_cmp(&a.re).then(b.im.total_cmp(&a.im)));
    values
}
