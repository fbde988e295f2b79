//! The whole numbers behind fractions and enclosures, for algorithms that never divide.

use dashu_base::{BitTest, Gcd, UnsignedAbs};
use dashu_float::Repr;
use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;

use super::{Ball, Enclosure, Field, Rational};

impl Rational {
    /// The least common denominator of some `fractions`, and their numerators over it.
    pub(crate) fn over_one_denominator(fractions: &[Self]) -> (Vec<IBig>, IBig) {
        let denominators = fractions.iter().map(|fraction| fraction.0.denominator());
        let common = denominators.fold(UBig::ONE, |common, own| own / (&common).gcd(own) * common);
        let numerator = |fraction: &Self| fraction.0.numerator() * (&common / fraction.0.denominator());
        (fractions.iter().map(numerator).collect(), common.into())
    }

    /// `numerator / denominator`, for a nonzero denominator.
    pub(crate) fn ratio(numerator: IBig, denominator: IBig) -> Self {
        Self(RBig::from_parts_signed(numerator, denominator))
    }

    /// 2 to the power `exponent`.
    pub(crate) fn two_to(exponent: isize) -> Self {
        Self::shifted(IBig::ONE, 2, exponent)
    }
}

/// Exponents with 2^`least` ≤ |x| ≤ 2^`most`, for every x in an enclosure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BinarySizes {
    /// `None` if x may be 0.
    pub least: Option<isize>,
    /// `None` if x is certainly 0.
    pub most: Option<isize>,
}

/// Sets of reals that always contain the exact result.
pub trait Enclosing: Field {
    /// About how many operations on machine words one step takes.
    const COST: usize;

    /// A narrow set around `value`, with `precision` bits if the type has a choice.
    fn enclosing(value: &Rational, precision: usize) -> Self;

    /// The reals from −1 to 1.
    fn either_sign() -> Self;

    /// `None` if the set is unbounded.
    fn binary_sizes(&self) -> Option<BinarySizes>;
}

impl Enclosing for Ball {
    const COST: usize = 20;

    fn enclosing(value: &Rational, _: usize) -> Self {
        Self::new(value)
    }

    fn either_sign() -> Self {
        Self::around(0.0, 1.0)
    }

    fn binary_sizes(&self) -> Option<BinarySizes> {
        // The exponent field of a float x is a k with x < 2^(k − 1022), and 2^(k − 1023) ≤ x unless k = 0.
        let field = |float: f64| (float.to_bits() >> 52) as isize;
        let (centre, largest) = (self.centre().abs(), self.largest());
        // No member is further from the centre than `largest` is, so all are then above half of it.
        let least = (largest < 1.25 * centre && centre.is_normal()).then(|| field(centre) - 1024);
        largest
            .is_finite()
            .then(|| BinarySizes { least, most: (largest > 0.0).then(|| field(largest) - 1022) })
    }
}

impl Enclosing for Enclosure {
    const COST: usize = 2_000;

    fn enclosing(value: &Rational, precision: usize) -> Self {
        Self::new(value, precision)
    }

    fn either_sign() -> Self {
        Self::Between { lo: Repr::neg_one(), hi: Repr::one(), precision: 64 }
    }

    fn binary_sizes(&self) -> Option<BinarySizes> {
        let Self::Between { lo, hi, .. } = self else { return None };
        let [lo_size, hi_size] = [lo, hi].map(|end| {
            let digits = end.significand();
            (!digits.is_zero()).then(|| end.exponent() + digits.unsigned_abs().bit_len() as isize)
        });
        let one_sign = lo.significand().sign() == hi.significand().sign();
        let least = lo_size.min(hi_size).filter(|_| one_sign).map(|size| size - 1);
        Some(BinarySizes { least, most: lo_size.max(hi_size) })
    }
}
