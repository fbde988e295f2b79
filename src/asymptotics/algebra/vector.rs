//! A vector of fractions over one denominator.

use dashu_base::BitTest;
use dashu_int::IBig;
use nalgebra::DMatrix;

use crate::error::Result;
use crate::meter::{Meter, Work};
use crate::number::Rational;

/// The fractions are not in lowest terms, as finding those costs more than all the other arithmetic.
#[derive(Clone, Debug)]
pub struct ExactVector {
    pub(super) numerators: Vec<IBig>,
    pub(super) denominator: IBig,
}

impl ExactVector {
    pub fn new(entries: &[Rational]) -> Self {
        let (numerators, denominator) = Rational::over_one_denominator(entries);
        Self { numerators, denominator }
    }

    pub fn zero(size: usize) -> Self {
        Self { numerators: vec![IBig::ZERO; size], denominator: IBig::ONE }
    }

    pub fn is_zero(&self) -> bool {
        self.numerators.iter().all(IBig::is_zero)
    }

    /// The length of the longest of its whole numbers.
    pub fn bits(&self) -> usize {
        self.numerators.iter().map(IBig::bit_len).fold(self.denominator.bit_len(), usize::max)
    }

    pub fn minus(&self, other: &Self) -> Self {
        self.combined(other, |own, others| own * &other.denominator - others * &self.denominator)
    }

    /// The product, entry by entry.
    pub fn times(&self, other: &Self) -> Self {
        self.combined(other, |own, others| own * others)
    }

    fn combined(&self, other: &Self, numerator: impl Fn(&IBig, &IBig) -> IBig) -> Self {
        let pairs = self.numerators.iter().zip(&other.numerators);
        Self {
            numerators: pairs.map(|(own, others)| numerator(own, others)).collect(),
            denominator: &self.denominator * &other.denominator,
        }
    }

    pub fn sum(&self) -> Rational {
        Rational::ratio(self.numerators.iter().sum(), self.denominator.clone())
    }

    /// The entries in lowest terms, as a column.
    pub fn reduced(&self, meter: &Meter<'_>) -> Result<DMatrix<Rational>> {
        let size = self.numerators.len();
        let stage = meter.stage("fractions reduced", size, Work::fractions(1, self.bits()))?;
        let entry =
            |own: &IBig| stage.advance(1).map(|()| Rational::ratio(own.clone(), self.denominator.clone()));
        Ok(DMatrix::from_vec(size, 1, self.numerators.iter().map(entry).collect::<Result<_>>()?))
    }
}
