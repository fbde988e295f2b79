//! The polynomials whose roots are a matrix's eigenvalues: all of them, or those that a vector excites.

use dashu_base::{BitTest, UnsignedAbs};
use dashu_int::{IBig, UBig};
use num_traits::{One, Zero};

use super::matrix::{Row, dot, length};
use super::modular::{Factors, Prime};
use super::{ExactMatrix, ExactVector, Polynomial};
use crate::error::Result;
use crate::meter::{Meter, Stage, Work};
use crate::number::{Rational, Ring};

impl ExactMatrix {
    /// det(zI − M), by the cheaper of two methods.
    pub fn characteristic(&self, meter: &Meter<'_>) -> Result<Polynomial> {
        if self.work_by_bordering() < self.work_modulo_primes() {
            self.characteristic_by_bordering(meter)
        } else {
            self.characteristic_modulo_primes(meter)
        }
    }

    /// The work of [`characteristic`](Self::characteristic).
    pub fn work_of_characteristic(&self) -> Work {
        Work(self.work_by_bordering().0.min(self.work_modulo_primes().0))
    }

    fn work_modulo_primes(&self) -> Work {
        let bits = self.coefficient_bits();
        work_for_one_prime(self.size(), bits) * bits.div_ceil(Prime::BITS)
    }

    /// With the denominators D, det(zD − D·M) has whole coefficients. None is larger than its values on the
    /// unit circle, which Hadamard's inequality bounds. One more bit is for the sign.
    fn coefficient_bits(&self) -> usize {
        let lengths = self.rows.iter().zip(&self.denominators);
        lengths.map(|(row, denominator)| length(row) + denominator.unsigned_abs()).product::<UBig>().bit_len()
            + 1
    }

    /// The Chinese remainder theorem puts the coefficients together, one prime after another.
    pub(super) fn characteristic_modulo_primes(&self, meter: &Meter<'_>) -> Result<Polynomial> {
        let bits = self.coefficient_bits();
        let count = bits.div_ceil(Prime::BITS);
        let stage = meter.stage("primes", count, work_for_one_prime(self.size(), bits))?;
        let leading: IBig = self.denominators.iter().product();
        let (mut coefficients, mut modulus) = (vec![IBig::ZERO; self.size() + 1], IBig::ONE);
        for (prime, rows) in Prime::all().filter_map(|prime| Some((prime, self.residues(prime)?))).take(count)
        {
            let (leading, inverse) = (prime.residue(&leading), prime.inverse(prime.residue(&modulus)));
            for (coefficient, monic) in coefficients.iter_mut().zip(prime.characteristic(rows)) {
                let missing = prime.minus(prime.times(monic, leading), prime.residue(coefficient));
                *coefficient += &modulus * prime.times(missing, inverse);
            }
            modulus *= prime.0;
            stage.advance(1)?;
        }
        let half = &modulus >> 1;
        let signed = coefficients.into_iter().map(|own| if own > half { own - &modulus } else { own });
        Ok(Polynomial::new(signed.collect()))
    }

    fn work_by_bordering(&self) -> Work {
        let longest = |(row, scale): (&Row, &IBig)| {
            row.iter().map(|(_, entry)| entry.bit_len()).max().unwrap_or(0) + scale.bit_len()
        };
        let bits = self.rows.iter().zip(&self.scales).map(longest).fold(self.common.bit_len(), usize::max);
        let border = |last: usize| {
            let corner = Work::products(2 * last, [last * bits, bits]);
            if before(&self.rows[last], last).is_empty() {
                return corner;
            }
            let entries: usize = self.rows[..=last].iter().map(|row| before(row, last).len()).sum();
            corner
                + Work::products(last * entries, [last * bits / 2, bits])
                + Work::products(last * last / 2, [last * bits / 3; 2])
        };
        (0..self.size()).map(border).sum()
    }

    /// Berkowitz's method, which never divides. It is the quicker on a small or nearly triangular matrix.
    ///
    /// Bordering a leading block B with a column c, a row r and a corner a multiplies its polynomial by
    /// z − a − Σ r·B^k·c / z^(k+1).
    pub(super) fn characteristic_by_bordering(&self, meter: &Meter<'_>) -> Result<Polynomial> {
        meter.spend(self.work_by_bordering())?;
        let stage = Stage::new(meter.control, "rows of a determinant", self.size());
        let scaled =
            |(row, scale): (&Row, &IBig)| row.iter().map(|(column, own)| (*column, own * scale)).collect();
        let rows: Vec<Row> = self.rows.iter().zip(&self.scales).map(scaled).collect();
        let mut falling = vec![IBig::ONE];
        for (last, row) in rows.iter().enumerate() {
            let entry = |row: &Row| {
                row.iter().find(|(column, _)| *column == last).map_or(IBig::ZERO, |(_, own)| own.clone())
            };
            let mut series = vec![IBig::ONE, -entry(row)];
            let mut column: Vec<_> = rows[..last].iter().map(entry).collect();
            for _ in 0..if before(row, last).is_empty() { 0 } else { last } {
                meter.control.check()?;
                series.push(-dot(before(row, last), &column));
                column = rows[..last].iter().map(|row| dot(before(row, last), &column)).collect();
            }
            let mut next = vec![IBig::ZERO; last + 2];
            for (shift, term) in series.iter().enumerate() {
                meter.control.check()?;
                next[shift..].iter_mut().zip(&falling).for_each(|(sum, own)| *sum += own * term);
            }
            falling = next;
            stage.advance(1)?;
        }
        let powers = std::iter::successors(Some(IBig::ONE), |power| Some(power * &self.common));
        Ok(Polynomial::new(falling.into_iter().rev().zip(powers).map(|(own, power)| own * power).collect()))
    }

    /// Whether v is shown to excite every eigenvalue other than 1, given that 1 occurs `units` times.
    ///
    /// The vector (M − I)^units·v lies in the space of the other eigenvalues, and excites them all if its
    /// images under the powers of M span that space. Vectors that are independent modulo a prime are independent.
    pub fn surely_excites_all(&self, v: &ExactVector, units: usize, meter: &Meter<'_>) -> Result<bool> {
        meter.spend(work_for_one_prime(self.size(), 0))?;
        let (prime, rows) = Prime::all()
            .find_map(|prime| Some((prime, self.residues(prime)?)))
            .expect("the denominators have fewer factors than there are primes");
        let image = |v: &Vec<u64>| -> Vec<u64> { rows.iter().map(|row| prime.dot(row, v)).collect() };
        let mut start: Vec<u64> = v.numerators.iter().map(|entry| prime.residue(entry)).collect();
        for _ in 0..units {
            start =
                image(&start).into_iter().zip(start).map(|(after, own)| prime.minus(after, own)).collect();
        }
        let images = std::iter::successors(Some(start), |last| Some(image(last)));
        Ok(Factors::of(images.take(self.size() - units).collect(), prime).is_some())
    }
}

/// For a matrix of `size` rows, whose polynomial has coefficients of so many `bits`.
fn work_for_one_prime(size: usize, bits: usize) -> Work {
    Work(1.5) * size.pow(3) + Work::products(size, [bits, 0]) * size + Work(1e5)
}

/// The entries of a row left of column `end`.
fn before(row: &Row, end: usize) -> &[(usize, IBig)] {
    &row[..row.partition_point(|(column, _)| *column < end)]
}

/// The polynomial q of least degree with Σ q_k·x_k = 0, for the vectors x_0, x_1, … that `next` gives.
pub fn least_recurrence(
    mut next: impl FnMut() -> Result<Vec<Rational>>,
    meter: &Meter<'_>,
) -> Result<Polynomial> {
    // A row is a combination of the vectors, then its coefficients. It is 0 at the earlier rows' pivots.
    let mut rows: Vec<(usize, Vec<Rational>)> = Vec::new();
    loop {
        let mut row = next()?;
        let size = row.len();
        row.extend(std::iter::repeat_n(Rational::zero(), rows.len()).chain([Rational::one()]));
        for (pivot, earlier) in &rows {
            let factor = -row[*pivot].clone() / earlier[*pivot].clone();
            meter.spend(Work::fractions(2 * size, factor.bits()))?;
            row.iter_mut().zip(earlier).for_each(|(entry, earlier)| entry.add_times(&factor, earlier));
        }
        match row[..size].iter().position(|entry| !entry.is_zero()) {
            Some(pivot) => rows.push((pivot, row)),
            None => return Ok(Polynomial::new(Rational::over_one_denominator(&row[size..]).0)),
        }
    }
}
