//! Closed-form parameters by name, and the parameters that a user names.

use std::borrow::Cow;
use std::str::FromStr;

use nalgebra::DMatrix;
use num_traits::{One, Zero};

use super::constructions::ALL;
use super::params::check_depth;
use super::table::{Filling, Unit};
use super::{Activation, Model, Params, Table};
use crate::error::{Error, Result, suggest};
use crate::limits;
use crate::number::{Rational, Real, Ring};
use crate::settings::Settings;

/// A closed form of any size, parsed from its name and settings, such as `td:step=1/2,scale=3`.
/// `docs/parameters.md` lists them.
#[derive(Clone, Debug, PartialEq)]
pub struct Construction {
    table: Table,
    scale: Rational,
    discount: Option<Rational>,
    per_layer: bool,
    /// The number of features, if it was given.
    pub(crate) dimension: Option<usize>,
}

impl Construction {
    /// The names of the constructions.
    pub const NAMES: [&str; ALL.len()] = {
        let (mut names, mut index) = ([""; ALL.len()], 0);
        while index < ALL.len() {
            names[index] = ALL[index].0;
            index += 1;
        }
        names
    };

    /// The parameters for `dimension` features. `depth` matters only to per-layer ones.
    pub fn build(&self, dimension: usize, depth: usize) -> Result<Params> {
        self.build_as(dimension, None, depth, &Rational::clone)
    }

    /// The model that the parameters belong to.
    pub fn model(&self) -> &Model {
        &self.table.model
    }

    /// Whether its matrices hold a discount that has not been given.
    pub(crate) fn lacks_discount(&self) -> bool {
        self.discount.is_none() && self.table.uses(Unit::Discount)
    }

    /// The parameters with C = step × the given square matrix, or one such matrix for each layer.
    pub(crate) fn with_preconditioners(
        &self,
        matrices: &[DMatrix<Rational>],
        depth: usize,
    ) -> Result<Params> {
        if !self.table.uses(Unit::Preconditioner) && !self.table.is_empty() {
            return Err(Error::input("this construction has no matrix C; its setting `step` is a number"));
        }
        let build = |matrix: &DMatrix<Rational>, depth| {
            self.build_as(matrix.nrows(), Some(matrix), depth, &Rational::clone)
        };
        if let [only] = matrices {
            return build(only, depth);
        }
        let layers: Vec<Params> = matrices.iter().map(|matrix| build(matrix, 1)).collect::<Result<_>>()?;
        Params::of_model(self.model().clone(), layers.into_iter().flat_map(|one| one.layers).collect(), false)
    }

    fn build_as<T: Ring>(
        &self,
        dimension: usize,
        preconditioner: Option<&DMatrix<Rational>>,
        depth: usize,
        convert: &dyn Fn(&Rational) -> T,
    ) -> Result<Params<T>> {
        let filling =
            Filling { dimension, preconditioner, discount: self.discount.as_ref(), scale: &self.scale };
        let mut heads = self.table.heads(&filling, convert)?;
        if self.per_layer {
            check_depth(depth)?;
            let numbers = depth * heads.len() * 2 * heads[0].p.len();
            limits::at_most(
                numbers,
                limits::HELD_NUMBERS,
                "numbers in per-layer parameters",
                "use looped ones",
            )?;
            heads = heads.iter().cycle().take(depth * heads.len()).cloned().collect();
        }
        Params::of_model(self.model().clone(), heads, !self.per_layer)
    }
}

impl FromStr for Construction {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut settings = Settings::new(text);
        let name = settings.name;
        let unknown = || Error::input(format!("unknown construction `{name}`{}", suggest(name, Self::NAMES)));
        let (_, table) = ALL.iter().find(|(known, _)| *known == name).ok_or_else(unknown)?;
        let step = settings.number("step")?.unwrap_or_else(Rational::one);
        let table = table(step, &mut settings)?;
        let discount = if table.uses(Unit::Discount) { settings.number("gamma")? } else { None };
        let scale = settings.number("scale")?.unwrap_or_else(Rational::one);
        if scale.is_zero() {
            return Err(Error::input(format!(
                "{name}: scale is 0, but Q is divided by it; give any other number"
            )));
        }
        if !scale.is_one() && !table.model.is_linear() {
            return Err(Error::input(format!(
                "{name}: (cP, Q/c) runs the same algorithm only under linear attention; leave out `scale`"
            )));
        }
        let (per_layer, dimension) = (settings.switch("per-layer")?, settings.whole("d", 1)?);
        settings.finish()?;
        Ok(Self { table, scale, discount, per_layer, dimension })
    }
}

/// The parameters that a user names: given matrices, or a closed form that takes the tasks' size.
#[derive(Clone, Debug, PartialEq)]
pub enum Theta<T = Rational> {
    Given(Params<T>),
    Named(Construction),
}

impl<T: Real> Theta<T> {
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

    pub fn model(&self) -> &Model {
        match self {
            Self::Given(params) => params.model(),
            Self::Named(construction) => construction.model(),
        }
    }

    /// The same matrices with `activation` in every head.
    pub fn with_activation(mut self, activation: Activation) -> Self {
        let model = match &mut self {
            Self::Given(params) => &mut params.model,
            Self::Named(construction) => &mut construction.table.model,
        };
        *model = model.with_activation(activation);
        self
    }

    /// Gives a construction that holds γ the task's, unless it has its own.
    pub fn with_discount(mut self, discount: &T) -> Self {
        if let Self::Named(construction) = &mut self
            && construction.lacks_discount()
        {
            construction.discount = Some(discount.to_rational());
        }
        self
    }

    /// The parameters that run `depth` layers on `dimension` features.
    pub fn fitted(&self, dimension: usize, depth: usize) -> Result<Params<T>> {
        self.fitted_as(dimension, depth, &T::clone, &T::from_rational)
    }

    /// [`fitted`](Self::fitted), with no copy of given parameters, which keep all their layers.
    pub fn params(&self, dimension: usize, depth: usize) -> Result<Cow<'_, Params<T>>> {
        match self {
            Self::Given(params) => params.check_fit(dimension, depth).map(|()| Cow::Borrowed(params)),
            Self::Named(_) => self.fitted(dimension, depth).map(Cow::Owned),
        }
    }

    /// Refuses what [`fitted`](Self::fitted) would, without making a construction of the tasks' size.
    pub fn check_fit(&self, dimension: usize, depth: usize) -> Result<()> {
        if self.dimension().is_none() { check_depth(depth) } else { self.params(dimension, depth).map(drop) }
    }

    /// [`fitted`](Self::fitted) in another number type, with no copy on the way.
    pub fn fitted_as<U: Ring>(
        &self,
        dimension: usize,
        depth: usize,
        given: &dyn Fn(&T) -> U,
        named: &dyn Fn(&Rational) -> U,
    ) -> Result<Params<U>> {
        let params = match self {
            Self::Given(params) => params.map(given),
            Self::Named(construction) => {
                construction.build_as(construction.dimension.unwrap_or(dimension), None, depth, named)?
            }
        };
        params.check_fit(dimension, depth)?;
        Ok(params.truncated(depth))
    }
}
