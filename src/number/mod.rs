//! The number types, and the traits that the mathematics is written over.
//!
//! | type | is | used for |
//! |---|---|---|
//! | [`Rational`] | an exact fraction in lowest terms | inputs, results, the literal definition |
//! | [`Scaled`] | an exact fraction over a shared base | the exact fast path |
//! | [`Ball`] | two machine floats and a radius | the first try of certified arithmetic |
//! | [`Enclosure`] | an interval of big floats, rounded outwards | certified arithmetic at any precision |
//! | [`Number`] | a fraction, or else an enclosure | the tests of claims |
//! | `f64`, [`Lanes`] | one float, or several side by side | uncertified speed, training |
//! | [`Dual`] | any of these with a derivative | gradients of the literal definition |

/// Derives the by-value operators, which nalgebra needs, from the by-reference [`Ring`] methods.
macro_rules! ring_operators {
    ($type:ty $(, $generic:ident)?) => {
        ring_operators!(@one Add add AddAssign add_assign plus, $type $(, $generic)?);
        ring_operators!(@one Sub sub SubAssign sub_assign minus, $type $(, $generic)?);
        ring_operators!(@one Mul mul MulAssign mul_assign times, $type $(, $generic)?);
        impl$(<$generic: $crate::number::Ring>)? std::ops::Neg for $type {
            type Output = Self;
            #[inline(always)]
            fn neg(self) -> Self {
                $crate::number::Ring::negated(&self)
            }
        }
    };
    (@one $op:ident $run:ident $assign:ident $run_assign:ident $method:ident, $type:ty $(, $generic:ident)?) => {
        impl$(<$generic: $crate::number::Ring>)? std::ops::$op for $type {
            type Output = Self;
            #[inline(always)]
            fn $run(self, other: Self) -> Self {
                $crate::number::Ring::$method(&self, &other)
            }
        }
        impl$(<$generic: $crate::number::Ring>)? std::ops::$assign for $type {
            #[inline(always)]
            fn $run_assign(&mut self, other: Self) {
                *self = $crate::number::Ring::$method(self, &other);
            }
        }
    };
}

mod any;
mod ball;
mod bounds;
mod budget;
mod dual;
mod enclosure;
mod exp;
mod float;
mod inverse;
mod irrational;
mod large;
#[cfg(test)]
mod laws;
mod parts;
pub(crate) mod print;
mod product;
mod rational;
mod scaled;
mod sized;
mod text;
mod tiles;

use std::fmt::Display;
use std::ops::Neg;

use nalgebra::{ClosedAddAssign, ClosedMulAssign, ClosedSubAssign, Scalar};
use num_traits::{One, Zero};

pub(crate) use any::Grade;
pub use any::Number;
pub(crate) use ball::Ball;
pub use bounds::Bounds;
pub(crate) use budget::Budget;
pub(crate) use dual::Dual;
pub(crate) use enclosure::Enclosure;
pub(crate) use float::Lanes;
pub(crate) use inverse::inverse;
pub(crate) use parts::Enclosing;
pub(crate) use print::Rounding;
pub(crate) use product::{Mode, Operand, add_product, columns, copy, multiply, product, transposed};
pub use rational::Rational;
pub(crate) use scaled::{Base, Scaled};
pub(crate) use sized::{ANY, Products};

use crate::error::Result;

/// Numbers that add and multiply: all that the Transformer needs.
pub trait Ring:
    Scalar + Zero + One + Neg<Output = Self> + ClosedAddAssign + ClosedSubAssign + ClosedMulAssign
{
    /// Whether a number is one vector register.
    const IS_VECTOR: bool = false;

    /// `self + other`.
    fn plus(&self, other: &Self) -> Self;

    /// `self · other`.
    fn times(&self, other: &Self) -> Self;

    /// `−self`.
    fn negated(&self) -> Self;

    /// `self − other`.
    #[inline(always)]
    fn minus(&self, other: &Self) -> Self {
        self.plus(&other.negated())
    }

    /// `self += a · b`.
    #[inline(always)]
    fn add_times(&mut self, a: &Self, b: &Self) {
        *self = self.plus(&a.times(b));
    }

    /// [`add_times`](Self::add_times) inside a [`Kernel`], where floats have an instruction for it.
    #[inline(always)]
    fn fuse(&mut self, a: &Self, b: &Self) {
        self.add_times(a, b);
    }

    /// The length of an exact number, which [`Budget`] watches; 0 for a type of bounded size.
    fn bits(&self) -> usize {
        0
    }

    /// Rewrites `numbers`, without changing them, so that they are cheaper to combine.
    fn align(_numbers: &mut [Self]) {}

    /// The matrix product into the column-major `out`. Big numbers skip zeros; floats use tiles.
    fn multiply(out: &mut [Self], a: Operand<'_, Self>, b: Operand<'_, Self>, mode: Mode) {
        product::SkippingZeros { out, a, b, mode }.run();
    }

    /// Runs `kernel` with the best instructions that the processor has for this type.
    fn vectorised(kernel: impl Kernel) {
        kernel.run();
    }
}

/// A computation that can be compiled for several instruction sets. It and all that it calls must be
/// marked `#[inline(always)]`. `Iterator::zip` and `copy_from_slice` are not, so an inner loop over
/// registers counts with `enumerate` and copies arrays.
pub trait Kernel {
    fn run(self);
}

impl<F: FnMut()> Kernel for F {
    #[inline(always)]
    fn run(mut self) {
        self();
    }
}

/// `sums += factor·entries`, inside a [`Kernel`].
#[inline(always)]
pub fn fuse_each<T: Ring, const N: usize>(sums: &mut [T; N], entries: &[T; N], factor: &T) {
    for (index, sum) in sums.iter_mut().enumerate() {
        sum.fuse(&entries[index], factor);
    }
}

/// Numbers that also divide: enough to solve a task.
pub trait Field: Ring + Send + Sync {
    /// `self / other`, for a nonzero `other`.
    fn over(&self, other: &Self) -> Self;

    /// `|self|`.
    fn magnitude(&self) -> Self;

    /// A whole number.
    fn whole(value: i64) -> Self;

    /// `self`, or the same number computed in an `other` way, if that gives a narrower enclosure.
    fn or_narrower(self, _other: impl FnOnce() -> Self) -> Self {
        self
    }

    /// `count / total`, at the working precision of `self`.
    fn share(&self, count: usize, total: usize) -> Self {
        Self::whole(count as i64).over(&Self::whole(total as i64))
    }
}

/// Numbers that the activations can be applied to.
pub trait Analytic: Ring {
    /// Whether it rounds without keeping track of the error, as plain floats do.
    const ROUNDS: bool = false;

    /// e to the power `self`. Fractions fail, with an error of kind `Limit`, unless `self` is 0.
    fn exp(&self) -> Result<Self>;

    /// `1 / self`, for a nonzero `self`.
    fn reciprocal(&self) -> Self;

    /// `positive` if `self` > 0, and else `otherwise`. An enclosure that cannot tell contains both.
    fn by_sign(&self, positive: &Self, otherwise: &Self) -> Self;

    /// Some number near the larger of the two, with no error and no derivative of its own.
    fn near_larger(&self, other: &Self) -> Self;
}

/// Sets of reals that certainly contain the exact result.
pub trait Rigorous: Field + Analytic {
    /// The ends as fractions, or `None` if more precision is needed.
    fn bounds(&self) -> Result<Option<Bounds>>;

    /// Whether it has [`bounds`](Self::bounds), at no cost.
    fn is_bounded(&self) -> Result<bool>;
}

/// Numbers that can be read and compared: what a task is stated in.
pub trait Real: Field + Analytic + PartialOrd + Display {
    /// The error that the type's own rounding can leave in a sum of probabilities.
    fn rounding_error() -> Self;

    /// Reads a decimal or a fraction.
    fn parse(text: &str) -> Result<Self>;

    /// The exact binary value of a float; `None` for NaN and the infinities.
    fn from_float(value: f64) -> Option<Self>;

    /// The nearest value of this type.
    fn from_rational(value: &Rational) -> Self;

    /// The same number as a fraction; 0 for a float that is not finite.
    fn to_rational(&self) -> Rational;

    /// The nearest float.
    fn nearest_float(&self) -> f64;

    /// `numerator / denominator`.
    fn fraction(numerator: i64, denominator: i64) -> Self {
        Self::whole(numerator).over(&Self::whole(denominator))
    }
}

/// The sum of some numbers.
pub(crate) fn sum<'a, T: Ring>(terms: impl IntoIterator<Item = &'a T>) -> T {
    terms.into_iter().fold(T::zero(), |total, term| total.plus(term))
}
