//! An attention head, apart from its matrices: a mask and an activation.

use num_traits::{One, Zero};

use crate::error::{Error, Result};
use crate::number::{Analytic, Rational};

/// How a head mixes the values of the context's columns before it attends to them. Entry (i, j) is
/// the share of column i's value that source j offers.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mask {
    /// Each source offers its own value.
    #[default]
    Plain,
    /// λ^(i−j) for i ≥ j, with this λ: the eligibility trace of TD(λ).
    Trace(Rational),
    /// Each source offers its own value, less the mean of those up to it.
    Centred,
}

choices! {
    /// How the scores S = ZᵀQZ become attention. S_jt is the score of the source j for the target t,
    /// and w_j is the weight of the source.
    #[derive(Default)]
    pub enum Activation ("activation") {
        /// w_j·S_jt.
        #[default]
        Linear = "linear",
        /// w_j·max(S_jt, 0).
        Relu = "relu",
        /// As `Relu`, with the slope 1/100 up to 0.
        LeakyRelu = "leaky-relu",
        /// As `Relu`, with exp(S_jt) − 1 up to 0.
        Elu = "elu",
        /// `Elu`, scaled by PyTorch's two constants.
        Selu = "selu",
        /// w_j·tanh(S_jt).
        Tanh = "tanh",
        /// w_j·exp(S_jt) / Σ_k w_k·exp(S_kt), over the sources.
        Softmax = "softmax",
        /// w_j·exp(S_jt) / Σ_u exp(S_ju), over all N + 1 targets, the query included.
        RowSoftmax = "row-softmax",
    }
}

/// A mask and an activation. The head's P and Q are in the [`Params`](crate::Params).
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Head {
    /// Its mask.
    pub mask: Mask,
    /// Its activation.
    pub activation: Activation,
}

impl Head {
    /// A head with this mask and activation. The default one is plain and linear.
    pub fn new(mask: Mask, activation: Activation) -> Self {
        Self { mask, activation }
    }
}

impl Mask {
    pub(super) fn check(&self) -> Result<()> {
        match self {
            Self::Trace(lambda) if *lambda < Rational::zero() || *lambda > Rational::one() => {
                Err(Error::input(format!("lambda is {lambda}; give a number from 0 to 1")))
            }
            _ => Ok(()),
        }
    }

    /// Entry (`value`, `source`).
    pub(crate) fn entry(&self, value: usize, source: usize) -> Rational {
        let own = Rational::from(i64::from(value == source));
        match self {
            Self::Plain => own,
            Self::Trace(lambda) => value.checked_sub(source).map_or(0.into(), |lag| lambda.pow(lag)),
            Self::Centred => own - Rational::new(i64::from(value <= source), source as i64 + 1),
        }
    }
}

/// An activation that acts on each score alone, with its constants in the number type.
#[derive(Clone)]
pub(crate) struct Pointwise<T> {
    activation: Activation,
    /// The slope above 0.
    above: T,
    /// The factor of S or of exp(S) − 1 up to 0.
    below: T,
}

impl Activation {
    /// Whether it needs exp, and so cannot be computed in fractions.
    pub fn needs_exp(self) -> bool {
        !matches!(self, Self::Linear | Self::Relu | Self::LeakyRelu)
    }

    /// Whether its slope jumps at 0.
    pub(crate) fn has_kink(self) -> bool {
        matches!(self, Self::Relu | Self::LeakyRelu | Self::Selu)
    }

    /// `None` for the two softmaxes. `constant` brings a fraction into `T`.
    pub(crate) fn pointwise<T>(self, constant: &dyn Fn(&Rational) -> T) -> Option<Pointwise<T>> {
        let decimal = |text: &str| text.parse::<Rational>().expect("a decimal");
        let (above, below) = match self {
            Self::Softmax | Self::RowSoftmax => return None,
            Self::Linear | Self::Elu | Self::Tanh => (1.into(), 1.into()),
            Self::Relu => (1.into(), 0.into()),
            Self::LeakyRelu => (1.into(), Rational::new(1, 100)),
            Self::Selu => {
                let scale = decimal("1.0507009873554804934193349852946");
                (scale.clone(), scale * decimal("1.6732632423543772848170429916717"))
            }
        };
        Some(Pointwise { activation: self, above: constant(&above), below: constant(&below) })
    }
}

impl<T: Analytic> Pointwise<T> {
    /// f(score) and its slope. At 0 the slope is that from below, as in PyTorch.
    #[inline(always)]
    pub fn at(&self, score: &T) -> Result<(T, T)> {
        let Self { activation, above, below } = self;
        let (value, slope) = match activation {
            Activation::Linear => return Ok((score.clone(), T::one())),
            Activation::Tanh => {
                // Dividing through by e^|S| keeps both powers in range.
                let shift = score.near_larger(&score.negated());
                let (up, down) = (score.minus(&shift).exp()?, score.negated().minus(&shift).exp()?);
                let value = up.minus(&down).times(&up.plus(&down).reciprocal());
                let slope = T::one().minus(&value.times(&value));
                return Ok((value, slope));
            }
            Activation::Elu | Activation::Selu => {
                let power = score.by_sign(&T::zero(), score).exp()?;
                (power.minus(&T::one()).times(below), power.times(below))
            }
            _ => (score.times(below), below.clone()),
        };
        Ok((score.by_sign(&score.times(above), &value), score.by_sign(above, &slope)))
    }
}
