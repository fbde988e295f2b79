//! Linear systems, by Dixon's method: the solution is found digit by digit in the base of a prime, and its
//! fractions are then recovered from those digits.

use dashu_base::{BitTest, DivRem, RemEuclid, UnsignedAbs};
use dashu_int::{IBig, UBig};

use super::matrix::{Row, dot, length, residues};
use super::modular::{Factors, Prime};
use super::{ExactMatrix, ExactVector};
use crate::error::Result;
use crate::meter::{Meter, Work};

impl ExactMatrix {
    /// The x with A·x = b. The matrix must be invertible.
    pub fn solve(&self, b: &ExactVector, meter: &Meter<'_>) -> Result<ExactVector> {
        let x = solve(&self.rows, self.times_denominators(&b.numerators), meter)?;
        Ok(ExactVector { denominator: x.denominator * &b.denominator, ..x })
    }

    /// The x with Aᵀ·x = b. The matrix must be invertible.
    pub fn solve_transposed(&self, b: &ExactVector, meter: &Meter<'_>) -> Result<ExactVector> {
        let mut columns = vec![Row::new(); self.size()];
        for (index, row) in self.rows.iter().enumerate() {
            row.iter().for_each(|(column, entry)| columns[*column].push((index, entry.clone())));
        }
        let x = solve(&columns, b.numerators.clone(), meter)?;
        let numerators = self.times_denominators(&x.numerators);
        Ok(ExactVector { numerators, denominator: x.denominator * &b.denominator })
    }

    fn times_denominators(&self, vector: &[IBig]) -> Vec<IBig> {
        vector.iter().zip(&self.denominators).map(|(entry, denominator)| entry * denominator).collect()
    }
}

/// The x with K·x = b, for an invertible matrix K of whole numbers.
fn solve(rows: &[Row], b: Vec<IBig>, meter: &Meter<'_>) -> Result<ExactVector> {
    // By Cramer's rule x is a vector of determinants over det K, and Hadamard's inequality bounds them all.
    let size = rows.len();
    let most_denominator: UBig = rows.iter().map(length).product();
    let most_numerator = &most_denominator * b.iter().map(UnsignedAbs::unsigned_abs).sum::<UBig>();
    let bits = most_numerator.bit_len() + most_denominator.bit_len() + 1;
    let digits = bits.div_ceil(Prime::BITS);
    let residual_work = rows.iter().flatten().map(|(_, entry)| Work::products(1, [entry.bit_len(), 0])).sum();
    let each = Work(1.0) * (size * size) + residual_work + Work::products(size, [bits, 0]);
    let stage = meter.stage("digits of a solution", digits, each)?;
    meter.spend(Work::products(size, [bits / 2; 2]))?;

    let factors = factors(rows, meter)?;
    let prime = factors.prime;
    let (mut residual, mut lifted, mut modulus) = (b, vec![IBig::ZERO; size], IBig::ONE);
    for _ in 0..digits {
        let digit = factors.solve(residual.iter().map(|entry| prime.residue(entry)).collect());
        let digit: Vec<IBig> = digit.into_iter().map(IBig::from).collect();
        for (entry, row) in residual.iter_mut().zip(rows) {
            *entry = (&*entry - dot(row, &digit)) / prime.0;
        }
        lifted.iter_mut().zip(&digit).for_each(|(entry, digit)| *entry += digit * &modulus);
        modulus *= prime.0;
        stage.advance(1)?;
    }

    // The denominator so far divides det K, so an entry times it has a numerator within the same bound.
    let mut x = ExactVector { numerators: Vec::with_capacity(size), denominator: IBig::ONE };
    let most_numerator = IBig::from(most_numerator);
    for entry in lifted {
        meter.control.step("fractions recovered", x.numerators.len(), size)?;
        let (numerator, denominator) = fraction(entry * &x.denominator, &modulus, &most_numerator);
        if !denominator.is_one() {
            x.numerators.iter_mut().for_each(|earlier| *earlier *= &denominator);
            x.denominator *= denominator;
        }
        x.numerators.push(numerator);
    }
    Ok(x)
}

/// The factors modulo the first prime that does not divide the determinant.
fn factors(rows: &[Row], meter: &Meter<'_>) -> Result<Factors> {
    for prime in Prime::all() {
        meter.spend(Work(0.5) * rows.len().pow(3) + Work(1e5))?;
        if let Some(factors) = Factors::of(residues(rows, prime), prime) {
            return Ok(factors);
        }
    }
    unreachable!("the allowance ends before the primes do")
}

/// The fraction that equals `residue` modulo `modulus`, by Euclid's algorithm. There must be one whose
/// numerator is at most `most_numerator`, and whose denominator is below `modulus` over twice that. There is
/// then no other (Wang).
fn fraction(residue: IBig, modulus: &IBig, most_numerator: &IBig) -> (IBig, IBig) {
    let mut earlier = (modulus.clone(), IBig::ZERO);
    let mut later = (IBig::from(residue.rem_euclid(modulus)), IBig::ONE);
    while later.0 > *most_numerator {
        let (quotient, remainder) = earlier.0.div_rem(&later.0);
        let next = (remainder, earlier.1 - quotient * &later.1);
        earlier = std::mem::replace(&mut later, next);
    }
    if later.1 < IBig::ZERO { (-later.0, -later.1) } else { later }
}
