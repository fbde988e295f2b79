//! Polynomials with whole coefficients, and where their roots lie against the unit circle.

use dashu_base::{AbsOrd, BitTest, Gcd, UnsignedAbs};
use dashu_int::{IBig, UBig};

use crate::error::Result;
use crate::meter::{Meter, Work};

/// A polynomial that is not 0, up to a constant factor. Its coefficients have no common divisor, and
/// that of z^k is number k.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Polynomial(Vec<IBig>);

/// Where the outermost roots are.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Roots {
    /// All are inside the unit circle.
    Inside,
    /// None is outside.
    OnCircle {
        /// The factor that has all the roots on the circle, and no others.
        factor: Polynomial,
        /// Whether one of them is a multiple root.
        repeated: bool,
    },
    Outside,
}

impl Polynomial {
    /// From its coefficients, of which the last is not 0.
    pub fn new(coefficients: Vec<IBig>) -> Self {
        let nonzero = coefficients.iter().filter(|coefficient| !coefficient.is_zero());
        let divisor = nonzero.fold(UBig::ZERO, |divisor, next| divisor.gcd(next.unsigned_abs()));
        Self(coefficients.into_iter().map(|coefficient| coefficient / &divisor).collect())
    }

    pub fn one() -> Self {
        Self(vec![IBig::ONE])
    }

    pub fn coefficients(&self) -> &[IBig] {
        &self.0
    }

    pub fn degree(&self) -> usize {
        self.0.len() - 1
    }

    /// The length of the longest coefficient.
    pub fn bits(&self) -> usize {
        self.0.iter().map(IBig::bit_len).max().unwrap_or(0)
    }

    pub fn at_one(&self) -> IBig {
        self.0.iter().sum()
    }

    /// The product. By Gauss's lemma, its coefficients have no common divisor either.
    pub fn times(&self, other: &Self) -> Self {
        let mut product = vec![IBig::ZERO; self.0.len() + other.degree()];
        for (shift, factor) in other.0.iter().enumerate() {
            product[shift..].iter_mut().zip(&self.0).for_each(|(sum, own)| *sum += own * factor);
        }
        Self(product)
    }

    /// The quotient by a `factor` of this polynomial.
    pub fn over(&self, factor: &Self) -> Self {
        let (mut rest, degree) = (self.0.clone(), factor.degree());
        let mut quotient = vec![IBig::ZERO; self.0.len() - degree];
        for (shift, term) in quotient.iter_mut().enumerate().rev() {
            *term = &rest[shift + degree] / &factor.0[degree];
            rest[shift..].iter_mut().zip(&factor.0).for_each(|(rest, factor)| *rest -= factor * &*term);
        }
        Self(quotient)
    }

    /// The polynomial without its factors z − 1.
    pub fn without_unit_roots(mut self) -> Self {
        while self.at_one().is_zero() {
            self = self.over(&Self(vec![IBig::NEG_ONE, IBig::ONE]));
        }
        self
    }

    /// The test of Schur and Cohn, with Miller's rule for roots on the circle.
    ///
    /// Let p* be p with its coefficients reversed, and p₁ = (p*(0)·p − p(0)·p*)/z. On the circle
    /// |p*| = |p|. So if |p(0)| < |p*(0)|, p₁ has the roots of p on the circle, and by Rouché's theorem
    /// as many outside it. Otherwise the product of the roots is at least 1 in size, and one is outside
    /// unless all are on the circle. That is so just when p₁ = 0 and p′ has no root outside (Cohn).
    pub fn roots(&self, meter: &Meter<'_>) -> Result<Roots> {
        let mut current = self.clone();
        while let [constant, .., leading] = &current.0[..] {
            meter.spend(Work::fractions(current.0.len(), 2 * current.bits()))?;
            let pairs = current.0.iter().zip(current.0.iter().rev()).skip(1);
            let reduced: Vec<IBig> =
                pairs.map(|(own, mirrored)| leading * own - constant * mirrored).collect();
            if constant.abs_cmp(leading).is_lt() {
                current = Self::new(reduced);
                continue;
            }
            if !reduced.iter().all(IBig::is_zero) {
                return Ok(Roots::Outside);
            }
            return Ok(match current.derivative().roots(meter)? {
                Roots::Outside => Roots::Outside,
                inner => Roots::OnCircle { factor: current, repeated: inner != Roots::Inside },
            });
        }
        Ok(Roots::Inside)
    }

    fn derivative(&self) -> Self {
        Self::new(self.0.iter().enumerate().skip(1).map(|(power, term)| term * power).collect())
    }
}
