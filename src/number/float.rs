//! Uncertified floats: one `f64`, or a bundle with a different task in each lane.
//!
//! The kernels fuse each multiply with its add on every processor, in software where they
//! must, so a result is the same everywhere. Only [large products](super::large) may round differently.

use num_traits::{One, Zero};

use super::exp::float_exp;
use super::text::Written;
use super::{Analytic, Field, Kernel, Mode, Operand, Rational, Real, Ring, large, tiles};
use crate::error::Result;

impl Ring for f64 {
    #[inline(always)]
    fn plus(&self, other: &Self) -> Self {
        self + other
    }

    #[inline(always)]
    fn times(&self, other: &Self) -> Self {
        self * other
    }

    #[inline(always)]
    fn negated(&self) -> Self {
        -self
    }

    #[inline(always)]
    fn fuse(&mut self, a: &Self, b: &Self) {
        *self = a.mul_add(*b, *self);
    }

    fn multiply(out: &mut [Self], a: Operand<'_, Self>, b: Operand<'_, Self>, mode: Mode) {
        if large::suits(&a, &b) {
            large::multiply(out, a, b, mode);
        } else {
            Self::vectorised(tiles::AnyShape { out, a: &a, b: &b, mode });
        }
    }

    #[inline(always)]
    fn vectorised(kernel: impl Kernel) {
        Lanes::vectorised(kernel);
    }
}

impl Analytic for f64 {
    const ROUNDS: bool = true;

    #[inline(always)]
    fn exp(&self) -> Result<Self> {
        Ok(float_exp(*self))
    }

    #[inline(always)]
    fn reciprocal(&self) -> Self {
        1.0 / self
    }

    /// A NaN stays one, so that an overflow is not hidden.
    #[inline(always)]
    fn by_sign(&self, positive: &Self, otherwise: &Self) -> Self {
        let chosen = if *self > 0.0 { *positive } else { *otherwise };
        if self.is_nan() { *self } else { chosen }
    }

    #[inline(always)]
    fn near_larger(&self, other: &Self) -> Self {
        if self > other { *self } else { *other }
    }
}

impl Field for f64 {
    fn over(&self, other: &Self) -> Self {
        self / other
    }

    fn magnitude(&self) -> Self {
        self.abs()
    }

    fn whole(value: i64) -> Self {
        value as f64
    }
}

impl Real for f64 {
    fn rounding_error() -> Self {
        1e-12
    }

    fn parse(text: &str) -> Result<Self> {
        Written::read(text, |decimal| {
            let size: f64 = decimal.unsigned.parse().ok()?;
            Self::from_float(if decimal.negative { -size } else { size })
        })
    }

    fn from_float(value: f64) -> Option<Self> {
        value.is_finite().then_some(value)
    }

    fn from_rational(value: &Rational) -> Self {
        value.to_f64()
    }

    fn to_rational(&self) -> Rational {
        Rational::from_float(*self).unwrap_or_else(Rational::zero)
    }

    fn nearest_float(&self) -> f64 {
        *self
    }
}

/// Four independent floats that one vector instruction works on.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(align(32))]
pub struct Lanes(pub [f64; Lanes::WIDTH]);

impl Lanes {
    /// The number of lanes.
    pub const WIDTH: usize = 4;

    /// The same float in every lane.
    #[inline(always)]
    pub fn splat(value: f64) -> Self {
        Self([value; Self::WIDTH])
    }

    /// The float of each lane. Unlike the methods of arrays, this is always inlined.
    #[inline(always)]
    pub fn from_fn(lane: impl Fn(usize) -> f64) -> Self {
        Self([lane(0), lane(1), lane(2), lane(3)])
    }

    /// The sum over the lanes.
    pub fn total(&self) -> f64 {
        self.0.iter().sum()
    }
}

impl Ring for Lanes {
    const IS_VECTOR: bool = true;

    #[inline(always)]
    fn plus(&self, other: &Self) -> Self {
        let ([a, b, c, d], [e, f, g, h]) = (self.0, other.0);
        Self([a + e, b + f, c + g, d + h])
    }

    #[inline(always)]
    fn times(&self, other: &Self) -> Self {
        let ([a, b, c, d], [e, f, g, h]) = (self.0, other.0);
        Self([a * e, b * f, c * g, d * h])
    }

    #[inline(always)]
    fn negated(&self) -> Self {
        Self::from_fn(|lane| -self.0[lane])
    }

    #[inline(always)]
    fn fuse(&mut self, a: &Self, b: &Self) {
        let ([s, t, u, v], [a, b, c, d], [e, f, g, h]) = (self.0, a.0, b.0);
        self.0 = [a.mul_add(e, s), b.mul_add(f, t), c.mul_add(g, u), d.mul_add(h, v)];
    }

    #[inline(always)]
    fn multiply(out: &mut [Self], a: Operand<'_, Self>, b: Operand<'_, Self>, mode: Mode) {
        tiles::multiply_lanes(out, &a, &b, mode);
    }

    /// `pulp` compiles the kernel for the baseline instruction set and for AVX2, and picks at run time.
    #[inline(always)]
    fn vectorised(kernel: impl Kernel) {
        pulp::Arch::new().dispatch(Dispatched(kernel));
    }
}

impl Analytic for Lanes {
    const ROUNDS: bool = true;

    #[inline(always)]
    fn exp(&self) -> Result<Self> {
        let [a, b, c, d] = self.0;
        Ok(Self([float_exp(a), float_exp(b), float_exp(c), float_exp(d)]))
    }

    #[inline(always)]
    fn reciprocal(&self) -> Self {
        Self::from_fn(|lane| self.0[lane].reciprocal())
    }

    #[inline(always)]
    fn by_sign(&self, positive: &Self, otherwise: &Self) -> Self {
        Self::from_fn(|lane| self.0[lane].by_sign(&positive.0[lane], &otherwise.0[lane]))
    }

    #[inline(always)]
    fn near_larger(&self, other: &Self) -> Self {
        Self::from_fn(|lane| self.0[lane].near_larger(&other.0[lane]))
    }
}

struct Dispatched<K>(K);

impl<K: Kernel> pulp::WithSimd for Dispatched<K> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: pulp::Simd>(self, _: S) {
        self.0.run();
    }
}

ring_operators!(Lanes);

impl Zero for Lanes {
    #[inline(always)]
    fn zero() -> Self {
        Self::splat(0.0)
    }

    #[inline(always)]
    fn is_zero(&self) -> bool {
        let [a, b, c, d] = self.0;
        a == 0.0 && b == 0.0 && c == 0.0 && d == 0.0
    }
}

impl One for Lanes {
    fn one() -> Self {
        Self::splat(1.0)
    }
}
