//! The closed-form parameters.

use std::str::FromStr;

use nalgebra::DMatrix;
use num_traits::{One, Zero};

use super::params::check_depth;
use super::{Attention, Layer, Params};
use crate::error::{Error, Result, suggest};
use crate::limits;
use crate::number::{Rational, Real, Ring, inverse, product, transposed};
use crate::settings::Settings;
use crate::task::Solved;

/// Which blocks of Q a construction fills. P is 0 but for a 1 at the bottom right.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Algorithm {
    /// Q's first d rows are [−Cᵀ, Cᵀ, 0].
    Td,
    /// Only the block −Cᵀ.
    OneLayer,
    /// As `Td`, and the next d rows are [Cᵀ, −Cᵀ, 0].
    ResidualGradient,
}

impl Algorithm {
    /// The layer with the preconditioner C.
    pub fn layer<T: Ring>(self, preconditioner: &DMatrix<T>) -> Layer<T> {
        let dimension = preconditioner.nrows();
        let mut layer = Layer::zero(dimension);
        layer.p[(2 * dimension, 2 * dimension)] = T::one();
        let blocks: &[(usize, usize)] = match self {
            Self::OneLayer => &[(0, 0)],
            Self::Td => &[(0, 0), (0, 1)],
            Self::ResidualGradient => &[(0, 0), (0, 1), (1, 0), (1, 1)],
        };
        for &(row, column) in blocks {
            let block = if row == column { -preconditioner.transpose() } else { preconditioner.transpose() };
            layer.q.view_mut((row * dimension, column * dimension), (dimension, dimension)).copy_from(&block);
        }
        layer
    }
}

impl<T: Ring> Layer<T> {
    /// The C of a construction at any scale: minus P's corner times Q's top-left block, transposed.
    pub(crate) fn preconditioner(&self) -> DMatrix<T> {
        let dimension = self.p.nrows() / 2;
        let corner = self.p[(2 * dimension, 2 * dimension)].negated();
        DMatrix::from_fn(dimension, dimension, |row, column| corner.times(&self.q[(column, row)]))
    }
}

impl<T: Ring> Params<T> {
    /// Looped θ^TD with unit step, for `dimension` features.
    pub fn td(dimension: usize) -> Result<Self> {
        limits::at_most(dimension, limits::FEATURES, "features", "project them onto fewer")?;
        Self::looped(Algorithm::Td.layer(&DMatrix::identity(dimension, dimension)))
    }
}

/// C = (Φᵀ diag(μ) (I − γT) Φ)⁻¹, with which one layer reaches the TD fixed point, if it exists.
pub fn fixed_point_preconditioner<T: Real>(solved: &Solved<T>) -> Option<DMatrix<T>> {
    let features = &solved.task.features;
    let weighted = features.map_with_location(|state, _, entry| entry.times(&solved.query[state]));
    inverse(&product(transposed(&weighted), &(features - &solved.next_features)))
}

/// A closed form of any size, parsed from its name and settings, such as `td:step=1/2,scale=3`.
/// `docs/parameters.md` lists them.
#[derive(Clone, Debug, PartialEq)]
pub struct Construction {
    /// `None` for θ = 0.
    algorithm: Option<Algorithm>,
    attention: Attention,
    step: Rational,
    scale: Rational,
    per_layer: bool,
    /// The number of features, if it was given.
    pub(crate) dimension: Option<usize>,
}

impl Construction {
    /// The names of the constructions.
    pub(crate) const NAMES: [&str; 6] =
        ["td", "zero", "one-layer", "residual-gradient", "td-lambda", "average-reward"];

    /// The parameters for `dimension` features. `depth` matters only to per-layer ones.
    pub fn build(&self, dimension: usize, depth: usize) -> Result<Params> {
        limits::at_most(dimension, limits::FEATURES, "features", "project them onto fewer")?;
        self.with_preconditioners(&[DMatrix::identity(dimension, dimension)], depth)
    }

    /// The parameters with C = step × the given square matrix, or one such matrix for each layer.
    pub(crate) fn with_preconditioners(
        &self,
        matrices: &[DMatrix<Rational>],
        depth: usize,
    ) -> Result<Params> {
        let layer = |matrix: &DMatrix<Rational>| match self.algorithm {
            Some(algorithm) => {
                algorithm.layer(matrix).rescaled(&self.scale, &(self.step.clone() / self.scale.clone()))
            }
            None => Layer::zero(matrix.nrows()),
        };
        let params = match matrices {
            [only] if self.per_layer => {
                check_depth(depth)?;
                let numbers = depth * 2 * (2 * only.nrows() + 1).pow(2);
                limits::at_most(
                    numbers,
                    limits::HELD_NUMBERS,
                    "numbers in per-layer parameters",
                    "use looped ones",
                )?;
                Params::per_layer(vec![layer(only); depth])
            }
            [only] => Params::looped(layer(only)),
            several => Params::per_layer(several.iter().map(layer).collect()),
        };
        Ok(Params { attention: self.attention.clone(), ..params? })
    }
}

impl FromStr for Construction {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut settings = Settings::new(text);
        let (algorithm, attention) = match settings.name {
            "td" => (Some(Algorithm::Td), Attention::Plain),
            "zero" => (None, Attention::Plain),
            "one-layer" => (Some(Algorithm::OneLayer), Attention::Plain),
            "residual-gradient" => (Some(Algorithm::ResidualGradient), Attention::Plain),
            "td-lambda" => (
                Some(Algorithm::Td),
                Attention::trace(settings.number("lambda")?.unwrap_or(Rational::new(1, 2)))?,
            ),
            "average-reward" => (Some(Algorithm::Td), Attention::AverageReward),
            name => {
                return Err(Error::input(format!(
                    "unknown construction `{name}`{}",
                    suggest(name, Self::NAMES)
                )));
            }
        };
        let step = settings.number("step")?.unwrap_or_else(Rational::one);
        let scale = settings.number("scale")?.unwrap_or_else(Rational::one);
        if scale.is_zero() {
            return Err(Error::input(format!(
                "{}: scale is 0, but Q is divided by it; give any other number",
                settings.name
            )));
        }
        let (per_layer, dimension) = (settings.switch("per-layer")?, settings.whole("d", 1)?);
        settings.finish()?;
        Ok(Self { algorithm, attention, step, scale, per_layer, dimension })
    }
}

impl Attention {
    /// The mask of TD(λ).
    pub fn trace(lambda: Rational) -> Result<Self> {
        if lambda < Rational::zero() || lambda > Rational::one() {
            return Err(Error::input(format!("lambda is {lambda}; give a number from 0 to 1")));
        }
        Ok(Self::Trace(lambda))
    }
}

/// The parameters that a user names: given matrices, or a closed form that takes the tasks' size.
#[derive(Clone, Debug, PartialEq)]
pub enum Theta {
    Given(Params),
    Named(Construction),
}

impl Theta {
    /// The number of features, if it is fixed.
    pub fn dimension(&self) -> Option<usize> {
        match self {
            Self::Given(params) => Some(params.dimension()),
            Self::Named(construction) => construction.dimension,
        }
    }

    /// The number of layers, if it is fixed.
    pub fn depth(&self) -> Option<usize> {
        if let Self::Given(params) = self { params.depth() } else { None }
    }

    /// The parameters that run `depth` layers on `dimension` features.
    pub fn fitted(&self, dimension: usize, depth: usize) -> Result<Params> {
        let params = match self {
            Self::Given(params) => params.clone(),
            Self::Named(construction) => {
                construction.build(construction.dimension.unwrap_or(dimension), depth)?
            }
        };
        params.check_fit(dimension, depth)?;
        Ok(params.truncated(depth))
    }
}
