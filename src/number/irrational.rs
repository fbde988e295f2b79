//! Bounds on square roots and logarithms of fractions.

use dashu_base::{BitTest, SquareRoot, UnsignedAbs};
use dashu_int::UBig;
use dashu_ratio::RBig;
use num_traits::One;

use super::{Analytic, Bounds, Enclosure, Rational, Rigorous, Ring};

/// The root of a fraction that is not negative, to `precision` bits. It is exact if the root is a fraction.
pub(super) fn sqrt(value: &Rational, precision: usize) -> Bounds {
    // √(p/q) = √(p·q·4^k) / (q·2^k).
    let (above, below) = (value.0.numerator().unsigned_abs(), value.0.denominator());
    let shift = precision.saturating_sub((above.bit_len() + below.bit_len()) / 2);
    let square = (above * below) << (2 * shift);
    let root = square.sqrt();
    let over = |whole: UBig| Rational(RBig::from_parts(whole.into(), below << shift));
    let next = if root.sqr() == square { root.clone() } else { &root + UBig::ONE };
    Bounds::new(over(root), over(next))
}

/// The natural logarithm of a positive fraction, to about `precision` bits after the point. `None` if the
/// fraction is past the range of enclosures.
///
/// For any guess y, let t = x·exp(−y). Then log x = y + log t, and 1 − 1/t ≤ log t ≤ t − 1. The upper bound is
/// also Newton's next guess, so each round doubles the digits.
pub(super) fn log(value: &Rational, precision: usize) -> Option<Bounds> {
    /// The first guess is a float, whose absolute error is below 2^−this at any size of an enclosure.
    const GUESSED_BITS: usize = 24;
    let (x, one) = (Enclosure::new(value, precision), Enclosure::one());
    let mut guess = Rational::try_from(value.log10()? * std::f64::consts::LN_10).ok()?;
    let mut correct_bits = GUESSED_BITS;
    loop {
        let y = Enclosure::new(&guess, precision);
        let t = x.times(&y.negated().exp().ok()?);
        let [lower, upper] =
            [one.minus(&t.reciprocal()), t.minus(&one)].map(|end| y.plus(&end).bounds().ok()?);
        let bounds = Bounds::new(lower?.lo().clone(), upper?.hi().clone());
        correct_bits *= 2;
        if correct_bits >= precision {
            return Some(bounds);
        }
        guess = bounds.hi().clone();
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::number::Number;

    #[test]
    fn known_roots_and_logarithms() {
        let digits = |number: Number| number.bounds().unwrap().digits(40).unwrap();
        assert_eq!(digits(Number::from(2).sqrt()), "1.414213562373095048801688724209698078570");
        assert_eq!(digits(Number::from(2).log()), "0.6931471805599453094172321214581765680755");
        assert_eq!(Number::from(Rational::new(9, 49)).sqrt(), Rational::new(3, 7).into());
        assert_eq!([Number::from(0).sqrt(), Number::from(1).log()], [0.into(), 0.into()]);
    }

    #[test]
    fn an_argument_that_may_be_outside_the_domain_gives_no_number() {
        let about_zero = Number::from(1).exp() - Number::from(1).exp();
        for unknown in [Number::from(-1).sqrt(), Number::from(0).log(), about_zero.sqrt(), about_zero.log()] {
            assert!(unknown.bounds().is_err());
        }
    }

    proptest! {
        #![proptest_config(crate::testing::config(24))]

        #[test]
        fn the_inverse_of_each_end_is_on_its_side(above in 1..i64::MAX, below in 1..1000i64, power in -3000..3000isize) {
            let x = Rational::new(above, below) * Rational::shifted(1.into(), 2, power);
            let root = sqrt(&x, 128);
            prop_assert!(root.lo().pow(2) <= x && x <= root.hi().pow(2) && root.digits(30).is_some());
            let logarithm = log(&x, 256).unwrap();
            let exp = |end: &Rational| Enclosure::new(end, 512).exp().unwrap().bounds().unwrap().unwrap();
            prop_assert!(*exp(logarithm.lo()).lo() <= x && x <= *exp(logarithm.hi()).hi());
            prop_assert!(logarithm.hi().minus(logarithm.lo()) < "1e-50".parse().unwrap());
        }
    }
}
