//! What is known for certain about a number.

use std::fmt;

use num_traits::Zero;

use super::{Rational, Ring, Rounding};

/// Two fractions between which a number certainly lies. They are equal for an exact result.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bounds {
    lo: Rational,
    hi: Rational,
}

impl Bounds {
    pub(crate) fn new(lo: Rational, hi: Rational) -> Self {
        assert!(lo <= hi);
        Self { lo, hi }
    }

    /// The lower bound.
    pub fn lo(&self) -> &Rational {
        &self.lo
    }

    /// The upper bound.
    pub fn hi(&self) -> &Rational {
        &self.hi
    }

    /// The number itself, if it is known exactly.
    pub fn exact(&self) -> Option<&Rational> {
        (self.lo == self.hi).then_some(&self.lo)
    }

    /// Whether `value` lies within the bounds.
    pub fn contains(&self, value: &Rational) -> bool {
        self.lo <= *value && *value <= self.hi
    }

    /// Whether the number is at most `other`; `None` if the bounds cannot tell.
    pub fn at_most(&self, other: &Self) -> Option<bool> {
        if self.hi <= other.lo { Some(true) } else { (self.lo > other.hi).then_some(false) }
    }

    /// Whether the number equals `other`; `None` if the bounds cannot tell.
    pub fn equals(&self, other: &Self) -> Option<bool> {
        match (self.at_most(other), other.at_most(self)) {
            (Some(false), _) | (_, Some(false)) => Some(false),
            (Some(true), Some(true)) => Some(true),
            _ => None,
        }
    }

    /// The number rounded to `digits` significant digits, if all of them are certain.
    pub fn digits(&self, digits: usize) -> Option<String> {
        let [lo, hi] = [&self.lo, &self.hi].map(|end| end.decimal(digits.max(1), Rounding::Nearest));
        // An end that happens to be a short decimal is written without its trailing zeros.
        let (short, long) = if lo.len() <= hi.len() { (lo, hi) } else { (hi, lo) };
        (significant(&short) == significant(&long)).then_some(long)
    }

    /// Bounds on the number times `factor`.
    pub fn scaled(&self, factor: &Rational) -> Self {
        let (a, b) = (self.lo.times(factor), self.hi.times(factor));
        if *factor < Rational::zero() { Self::new(b, a) } else { Self::new(a, b) }
    }

    /// Both ends as decimals, rounded outwards.
    pub(crate) fn outward(&self, digits: usize) -> (String, String) {
        (self.lo.decimal(digits, Rounding::Down), self.hi.decimal(digits, Rounding::Up))
    }
}

/// The mantissa without zeros that trail its point, and the exponent.
fn significant(decimal: &str) -> (&str, &str) {
    let (mantissa, exponent) = decimal.split_once('e').unwrap_or((decimal, ""));
    let trimmed = mantissa.trim_end_matches('0').trim_end_matches('.');
    (if mantissa.contains('.') { trimmed } else { mantissa }, exponent)
}

impl From<Rational> for Bounds {
    fn from(value: Rational) -> Self {
        Self { lo: value.clone(), hi: value }
    }
}

impl std::ops::Add for Bounds {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::new(self.lo + other.lo, self.hi + other.hi)
    }
}

impl fmt::Display for Bounds {
    /// A short exact fraction as it is; otherwise five certain digits, or both ends.
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&self.brief(5))
    }
}
