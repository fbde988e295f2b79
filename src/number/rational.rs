//! Exact fractions of any length.

use std::fmt;
use std::str::FromStr;

use dashu_base::{Abs, BitTest, UnsignedAbs};
use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;
use num_traits::{One, Zero};

use super::text::Written;
use super::{Analytic, Field, Real, Ring};
use crate::error::{Error, Result};

/// An exact fraction.
///
/// It parses from a fraction or a decimal, and a decimal is exact:
///
/// ```
/// use ictd::Rational;
/// assert_eq!("0.1".parse::<Rational>()?, Rational::new(1, 10));
/// assert_eq!((Rational::new(1, 3) + Rational::new(1, 6)).to_string(), "1/2");
/// # Ok::<(), ictd::Error>(())
/// ```
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Rational(pub(super) RBig);

impl Rational {
    /// `numerator / denominator`.
    ///
    /// # Panics
    /// If the denominator is 0.
    pub fn new(numerator: i64, denominator: i64) -> Self {
        Self(RBig::from_parts_signed(numerator.into(), denominator.into()))
    }

    /// The absolute value.
    pub fn abs(&self) -> Self {
        Self(self.0.clone().abs())
    }

    /// `self` to the power `exponent`.
    pub fn pow(&self, exponent: usize) -> Self {
        let (numerator, denominator) = (self.0.numerator(), self.0.denominator());
        Self(RBig::from_parts(numerator.pow(exponent), denominator.pow(exponent)))
    }

    /// The nearest float, which is infinite past the range of `f64`.
    pub fn to_f64(&self) -> f64 {
        // A division of floats is correctly rounded too, and much quicker.
        self.as_floats().map_or_else(|| self.0.to_f64().value(), |(above, below)| above / below)
    }

    /// The numerator and the denominator, if both are short enough to be floats.
    pub(super) fn as_floats(&self) -> Option<(f64, f64)> {
        let (above, below) =
            (i64::try_from(self.0.numerator()).ok()?, u64::try_from(self.0.denominator()).ok()?);
        (above.unsigned_abs().max(below) <= 1 << f64::MANTISSA_DIGITS).then_some((above as f64, below as f64))
    }

    /// The numerator and the denominator, if both fit in a machine word.
    pub(crate) fn as_words(&self) -> Option<(i64, i64)> {
        i64::try_from(self.0.numerator()).ok().zip(i64::try_from(self.0.denominator()).ok())
    }

    /// log₁₀|self| at any size, for ranking and drawing; `None` for 0.
    pub(crate) fn log10(&self) -> Option<f64> {
        let log = |whole: UBig| {
            let dropped = whole.bit_len().saturating_sub(64);
            (whole >> dropped).to_f64().value().log10() + dropped as f64 * std::f64::consts::LOG10_2
        };
        let (numerator, denominator) = (self.0.numerator().unsigned_abs(), self.0.denominator().clone());
        (!self.is_zero()).then(|| log(numerator) - log(denominator))
    }

    /// The size of the numerator plus the denominator, which is small for a simple fraction.
    pub(crate) fn height(&self) -> UBig {
        self.0.numerator().unsigned_abs() + self.0.denominator()
    }

    /// `mantissa · radix^exponent`.
    pub(super) fn shifted(mantissa: IBig, radix: u8, exponent: isize) -> Self {
        let power = UBig::from(radix).pow(exponent.unsigned_abs());
        Self(if exponent < 0 { RBig::from_parts(mantissa, power) } else { (mantissa * power).into() })
    }
}

impl Ring for Rational {
    fn plus(&self, other: &Self) -> Self {
        match (self.is_zero(), other.is_zero()) {
            (true, _) => other.clone(),
            (_, true) => self.clone(),
            _ => Self(&self.0 + &other.0),
        }
    }

    fn times(&self, other: &Self) -> Self {
        if self.is_zero() || other.is_one() {
            self.clone()
        } else if other.is_zero() || self.is_one() {
            other.clone()
        } else {
            Self(&self.0 * &other.0)
        }
    }

    fn negated(&self) -> Self {
        Self(-&self.0)
    }

    fn bits(&self) -> usize {
        self.0.numerator().bit_len().max(self.0.denominator().bit_len())
    }
}

ring_operators!(Rational);

impl Field for Rational {
    fn over(&self, other: &Self) -> Self {
        if other.is_one() { self.clone() } else { Self(&self.0 / &other.0) }
    }

    fn magnitude(&self) -> Self {
        self.abs()
    }

    fn whole(value: i64) -> Self {
        value.into()
    }
}

impl Analytic for Rational {
    fn exp(&self) -> Result<Self> {
        let irrational = || Error::limit("exp has no exact fraction as its value; use ⟦arith=certified⟧");
        self.is_zero().then(Self::one).ok_or_else(irrational)
    }

    fn reciprocal(&self) -> Self {
        Self::one().over(self)
    }

    fn by_sign(&self, positive: &Self, otherwise: &Self) -> Self {
        if *self > Self::zero() { positive } else { otherwise }.clone()
    }

    fn near_larger(&self, other: &Self) -> Self {
        self.max(other).clone()
    }
}

impl Real for Rational {
    fn rounding_error() -> Self {
        Self::zero()
    }

    fn parse(text: &str) -> Result<Self> {
        Written::read(text, |decimal| {
            let digits = [decimal.whole, decimal.fraction].concat();
            let size =
                Self::shifted(digits.parse().ok()?, 10, decimal.exponent - decimal.fraction.len() as isize);
            Some(if decimal.negative { -size } else { size })
        })
    }

    fn from_float(value: f64) -> Option<Self> {
        RBig::try_from(value).ok().map(Self)
    }

    fn from_rational(value: &Rational) -> Self {
        value.clone()
    }

    fn to_rational(&self) -> Rational {
        self.clone()
    }

    fn nearest_float(&self) -> f64 {
        self.to_f64()
    }
}

impl Zero for Rational {
    fn zero() -> Self {
        Self(RBig::ZERO)
    }

    fn is_zero(&self) -> bool {
        self.0.is_zero()
    }
}

impl One for Rational {
    fn one() -> Self {
        Self(RBig::ONE)
    }

    fn is_one(&self) -> bool {
        self.0.is_one()
    }
}

impl std::ops::Div for Rational {
    type Output = Self;

    fn div(self, other: Self) -> Self {
        self.over(&other)
    }
}

impl From<i64> for Rational {
    fn from(value: i64) -> Self {
        Self(value.into())
    }
}

impl TryFrom<f64> for Rational {
    type Error = Error;

    /// The exact binary value of a finite float.
    fn try_from(value: f64) -> Result<Self> {
        Self::from_float(value).ok_or_else(|| Error::input(format!("{value} is not a finite number")))
    }
}

impl FromStr for Rational {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::parse(text)
    }
}

impl fmt::Display for Rational {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&self.0.to_string())
    }
}

impl fmt::Debug for Rational {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

stored_as_typed!(Rational);
