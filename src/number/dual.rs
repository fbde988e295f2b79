//! Dual numbers: forward-mode derivatives of any computation.

use num_traits::{One, Zero};

use super::{Analytic, Kernel, Ring};
use crate::error::Result;

/// `value + slope·ε` with ε² = 0.
#[derive(Clone, Debug, PartialEq)]
pub struct Dual<T> {
    pub value: T,
    pub slope: T,
}

impl<T: Ring> Dual<T> {
    /// A number that does not depend on the variable.
    #[inline(always)]
    pub fn constant(value: T) -> Self {
        Self { value, slope: T::zero() }
    }
}

impl<T: Ring> Ring for Dual<T> {
    #[inline(always)]
    fn plus(&self, other: &Self) -> Self {
        Self { value: self.value.plus(&other.value), slope: self.slope.plus(&other.slope) }
    }

    #[inline(always)]
    fn times(&self, other: &Self) -> Self {
        let slope = self.value.times(&other.slope).plus(&self.slope.times(&other.value));
        Self { value: self.value.times(&other.value), slope }
    }

    #[inline(always)]
    fn negated(&self) -> Self {
        Self { value: self.value.negated(), slope: self.slope.negated() }
    }

    fn bits(&self) -> usize {
        self.value.bits().max(self.slope.bits())
    }

    #[inline(always)]
    fn vectorised(kernel: impl Kernel) {
        T::vectorised(kernel);
    }
}

ring_operators!(Dual<T>, T);

impl<T: Analytic> Analytic for Dual<T> {
    fn exp(&self) -> Result<Self> {
        self.value.exp().map(|value| Self { slope: value.times(&self.slope), value })
    }

    fn reciprocal(&self) -> Self {
        let value = self.value.reciprocal();
        Self { slope: value.times(&value).times(&self.slope).negated(), value }
    }

    fn by_sign(&self, positive: &Self, otherwise: &Self) -> Self {
        Self {
            value: self.value.by_sign(&positive.value, &otherwise.value),
            slope: self.value.by_sign(&positive.slope, &otherwise.slope),
        }
    }

    fn near_larger(&self, other: &Self) -> Self {
        Self::constant(self.value.near_larger(&other.value))
    }
}

impl<T: Ring> Zero for Dual<T> {
    #[inline(always)]
    fn zero() -> Self {
        Self::constant(T::zero())
    }

    #[inline(always)]
    fn is_zero(&self) -> bool {
        self.value.is_zero() && self.slope.is_zero()
    }
}

impl<T: Ring> One for Dual<T> {
    fn one() -> Self {
        Self::constant(T::one())
    }
}
