//! J and the value error over a line or a plane through θ^TD.

use rayon::prelude::*;

use super::draws::normal_params;
use super::held_out::unless_overflow;
use super::size::pass_work;
use crate::control::Control;
use crate::error::{Error, Result};
use crate::limits;
use crate::meter::Meter;
use crate::model::{Free, Layer, Params, Theta};
use crate::number::Rational;
use crate::task::{Context, Tasks};
use crate::update::{Loss, Question};

/// Much farther than this from θ^TD, a deep network overflows in most directions.
const RANDOM_DISTANCE: f64 = 0.1;

/// Where a direction from θ^TD arrives at position 1.
#[derive(Clone, Debug, PartialEq)]
pub enum Towards {
    Theta(Theta),
    /// A point at [`RANDOM_DISTANCE`] in the Frobenius norm, uniformly random among the free entries.
    Random(u64),
}

/// The results at one point. Both are missing if `f64` overflows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Height {
    pub neu: Option<f64>,
    pub msve: Option<f64>,
}

pub struct Landscape<'a> {
    pub tasks: &'a dyn Tasks<f64>,
    pub depth: usize,
    pub loss: Loss,
    pub context: &'a Context,
    pub free: Free,
    pub control: &'a Control,
}

impl Landscape<'_> {
    /// The heights at θ^TD + Σ position·(end − θ^TD), for each list of positions in `points`.
    pub fn heights(&self, ends: &[Towards], points: &[Vec<f64>]) -> Result<Vec<Height>> {
        let first = self.tasks.task(0)?.solve_watched(&|_, _| self.control.check())?;
        let (dimension, contexts) = (first.task.dimension(), first.outcomes(self.context)?.len());
        let td = Params::<f64>::td(dimension)?;
        let pass = pass_work(&td, self.depth, first.task.most_columns(self.context), first.task.states());
        let meter = Meter::new(limits::float_work("use fewer ⟦points⟧, tasks or layers"), self.control);
        let stage = meter.stage("points", points.len(), pass * contexts * self.tasks.count())?;
        td.check_fit(dimension, self.depth)?;
        let directions: Vec<Params<f64>> =
            ends.iter().map(|end| self.direction(&td, end)).collect::<Result<_>>()?;
        // One per-layer end makes every point per-layer.
        let origin = match directions.iter().any(|direction| direction.depth().is_some()) {
            true => Params::per_layer(vec![td.layer(0).clone(); self.depth])?,
            false => td,
        };
        let question = Question::new(
            vec![self.depth],
            self.loss,
            self.context.clone(),
            self.free,
            &self.control.silent(),
        );
        let height = |positions: &Vec<f64>| {
            let mut params = origin.clone();
            for (direction, &position) in directions.iter().zip(positions) {
                for (index, layer) in params.layers.iter_mut().enumerate() {
                    layer.p += &direction.layer(index).p * position;
                    layer.q += &direction.layer(index).q * position;
                }
            }
            let at = unless_overflow(question.floats(&params, self.tasks))?;
            stage.advance(1)?;
            Ok(Height { neu: at.as_ref().map(|at| at[0].neu), msve: at.as_ref().map(|at| at[0].msve) })
        };
        // The first error is the same at any thread count, as all points share the tasks.
        points.par_iter().map(height).collect()
    }

    fn direction(&self, td: &Params<f64>, end: &Towards) -> Result<Params<f64>> {
        match end {
            Towards::Theta(theta) => {
                if !theta.model().is_standard() {
                    return Err(Error::input(format!(
                        "θ^TD has one linear head with the diagonal mask, so no line leads from it to {}",
                        theta.model()
                    )));
                }
                let end =
                    theta.fitted_as(td.dimension(), self.depth, &Rational::to_f64, &Rational::to_f64)?;
                let td = td.layer(0);
                Ok(end.map_layers(|end| Layer { p: &end.p - &td.p, q: &end.q - &td.q }))
            }
            Towards::Random(seed) => {
                let mut direction = normal_params(td, 1.0, *seed);
                direction.keep(self.free);
                let norm = direction.entries().map(|entry| entry * entry).sum::<f64>().sqrt();
                Ok(direction.map(|entry| entry * RANDOM_DISTANCE / norm))
            }
        }
    }
}
