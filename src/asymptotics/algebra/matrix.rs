//! A matrix of fractions, held as whole numbers over one denominator for each row.

use dashu_base::{BitTest, Gcd, SquareRoot, UnsignedAbs};
use dashu_int::{IBig, UBig};
use nalgebra::DMatrix;
use num_traits::Zero;

use super::modular::{Prime, Residues};
use super::{ExactVector, Polynomial};
use crate::error::Result;
use crate::meter::{Meter, Work};
use crate::number::{Rational, Ring, columns, product};

/// A row's entries that are not 0, each with its column, in order.
pub(super) type Row = Vec<(usize, IBig)>;

/// Row i of the matrix is `rows[i]` over `denominators[i]`.
pub struct ExactMatrix {
    pub(super) rows: Vec<Row>,
    pub(super) denominators: Vec<IBig>,
    /// The least common multiple of the denominators.
    pub(super) common: IBig,
    /// That over each denominator.
    pub(super) scales: Vec<IBig>,
}

impl ExactMatrix {
    pub fn new(matrix: &DMatrix<Rational>) -> Self {
        let row = |row: usize| -> (Row, IBig) {
            let filled = (0..matrix.ncols()).filter(|&column| !matrix[(row, column)].is_zero());
            let (places, entries): (Vec<_>, Vec<_>) =
                filled.map(|column| (column, matrix[(row, column)].clone())).unzip();
            let (numerators, denominator) = Rational::over_one_denominator(&entries);
            (places.into_iter().zip(numerators).collect(), denominator)
        };
        let (rows, denominators): (Vec<_>, Vec<_>) = (0..matrix.nrows()).map(row).unzip();
        let common = denominators.iter().fold(IBig::ONE, |common, own| own / (&common).gcd(own) * common);
        let scales = denominators.iter().map(|own| &common / own).collect();
        Self { rows, denominators, common, scales }
    }

    /// The number of rows.
    pub fn size(&self) -> usize {
        self.rows.len()
    }

    /// The work of a product of the whole numbers with a vector of numbers of so many `bits`.
    pub(super) fn work_of_product(&self, bits: usize) -> Work {
        let longest = self.rows.iter().flatten().map(|(_, entry)| entry.bit_len()).max().unwrap_or(0);
        Work::products(self.rows.iter().map(Vec::len).sum(), [bits, longest])
            + Work::products(self.size(), [bits, self.common.bit_len()])
    }

    pub fn times(&self, vector: &ExactVector, meter: &Meter<'_>) -> Result<ExactVector> {
        meter.spend(self.work_of_product(vector.bits()))?;
        let numerators = self.over_common(&vector.numerators).collect();
        Ok(ExactVector { numerators, denominator: &self.common * &vector.denominator })
    }

    /// The numerators of the product with `vector`, over the common denominator.
    fn over_common<'a>(&'a self, vector: &'a [IBig]) -> impl Iterator<Item = IBig> + 'a {
        self.rows.iter().zip(&self.scales).map(move |(row, scale)| dot(row, vector) * scale)
    }

    /// The sum of the absolute values in each row.
    pub fn row_norms(&self) -> impl Iterator<Item = Rational> {
        let norm = |(row, denominator): (&Row, &IBig)| {
            let sum: UBig = row.iter().map(|(_, entry)| entry.unsigned_abs()).sum();
            Rational::ratio(sum.into(), denominator.clone())
        };
        self.rows.iter().zip(&self.denominators).map(norm)
    }

    /// ‖M‖∞.
    pub fn norm(&self) -> Rational {
        self.row_norms().max().unwrap_or_else(Rational::zero)
    }

    pub fn has_negative_entry(&self) -> bool {
        self.rows.iter().flatten().any(|(_, entry)| *entry < IBig::ZERO)
    }

    /// The matrix modulo a prime, unless that divides a denominator.
    pub(super) fn residues(&self, prime: Prime) -> Option<Residues> {
        let mut rows = residues(&self.rows, prime);
        for (row, denominator) in rows.iter_mut().zip(&self.denominators) {
            let inverse = prime.inverse(Some(prime.residue(denominator)).filter(|&residue| residue != 0)?);
            row.iter_mut()
                .filter(|entry| **entry != 0)
                .for_each(|entry| *entry = prime.times(*entry, inverse));
        }
        Some(rows)
    }

    /// The sets of indices that all lead to each other. In a suitable order they make M block
    /// triangular, so its eigenvalues are those of these blocks.
    pub fn components(&self) -> Vec<Vec<usize>> {
        // Warshall's closure, with a row of bits for the indices that each one reaches.
        let size = self.size();
        let mut reached = vec![vec![0u64; size.div_ceil(64)]; size];
        for (from, row) in self.rows.iter().enumerate() {
            let onward = row.iter().map(|(to, _)| *to).chain([from]);
            onward.for_each(|to| reached[from][to / 64] |= 1 << (to % 64));
        }
        let has = |bits: &[u64], index: usize| bits[index / 64] >> (index % 64) & 1 == 1;
        for via in 0..size {
            let onward = reached[via].clone();
            for bits in reached.iter_mut().filter(|bits| has(bits, via)) {
                bits.iter_mut().zip(&onward).for_each(|(word, more)| *word |= more);
            }
        }
        let around = |own: usize| -> Vec<usize> {
            (0..size).filter(|&other| has(&reached[own], other) && has(&reached[other], own)).collect()
        };
        // Each is listed at its first index.
        (0..size).filter_map(|own| Some(around(own)).filter(|all| all[0] == own)).collect()
    }

    /// y = h(M)·v / q(1), where q(z) = q(1) + (z − 1)·h(z), for a q with q(1) ≠ 0.
    ///
    /// Then v − (I − M)·y = q(M)·v / q(1). If that is 0 and the roots of q are inside the unit circle,
    /// y is the sum of the series Σ M^k·v.
    pub fn series(&self, q: &Polynomial, v: &ExactVector, meter: &Meter<'_>) -> Result<ExactVector> {
        let bits = q.bits() + v.bits() + q.degree() * self.common.bit_len() / 2;
        let each = self.work_of_product(bits) + Work::products(self.size(), [bits, v.bits()]);
        let stage = meter.stage("terms of a series", q.degree(), each)?;
        // Horner's rule, with h's coefficients as running sums of q's.
        let (mut sum, mut coefficient, mut power) = (vec![IBig::ZERO; self.size()], IBig::ZERO, IBig::ONE);
        for term in q.coefficients()[1..].iter().rev() {
            coefficient += term;
            power *= &self.common;
            let factor = &coefficient * &power;
            sum = self.over_common(&sum).zip(&v.numerators).map(|(sum, own)| sum + own * &factor).collect();
            stage.advance(1)?;
        }
        Ok(ExactVector { numerators: sum, denominator: &v.denominator * power * q.at_one() })
    }
}

pub(super) fn dot(row: &[(usize, IBig)], vector: &[IBig]) -> IBig {
    let terms = row.iter().filter(|(column, _)| !vector[*column].is_zero());
    terms.map(|(column, entry)| entry * &vector[*column]).sum()
}

/// A whole number above the Euclidean length of a row.
pub(super) fn length(row: &Row) -> UBig {
    row.iter().map(|(_, entry)| entry.sqr()).sum::<UBig>().sqrt() + UBig::ONE
}

/// The square matrix with these `rows`, modulo a prime.
pub(super) fn residues(rows: &[Row], prime: Prime) -> Residues {
    let spread = |row: &Row| {
        let mut entries = vec![0; rows.len()];
        row.iter().for_each(|(column, entry)| entries[*column] = prime.residue(entry));
        entries
    };
    rows.iter().map(spread).collect()
}

/// The terms of a·b that are not 0.
pub fn product_terms<T: Ring>(a: &DMatrix<T>, b: &DMatrix<T>) -> usize {
    let filled = |line: &mut dyn Iterator<Item = &T>| line.filter(|entry| !entry.is_zero()).count();
    let lines = a.column_iter().zip(b.row_iter());
    lines.map(|(column, row)| filled(&mut column.iter()) * filled(&mut row.iter())).sum()
}

/// a·b, where each term takes `each` work.
pub fn metered_product<T: Ring>(
    a: &DMatrix<T>,
    b: &DMatrix<T>,
    each: Work,
    meter: &Meter<'_>,
) -> Result<DMatrix<T>> {
    const COLUMNS: usize = 16;
    meter.spend(each * product_terms(a, b))?;
    let mut entries = Vec::with_capacity(a.nrows() * b.ncols());
    for first in (0..b.ncols()).step_by(COLUMNS) {
        meter.control.step("columns of a product", first, b.ncols())?;
        entries.extend(Vec::from(product(a, columns(b, first..b.ncols().min(first + COLUMNS))).data));
    }
    Ok(DMatrix::from_vec(a.nrows(), b.ncols(), entries))
}

/// [`metered_product`] in fractions.
pub fn exact_product(
    a: &DMatrix<Rational>,
    b: &DMatrix<Rational>,
    meter: &Meter<'_>,
) -> Result<DMatrix<Rational>> {
    let bits = |matrix: &DMatrix<Rational>| matrix.iter().map(Ring::bits).max().unwrap_or(0);
    metered_product(a, b, Work::fractions(1, bits(a) + bits(b)), meter)
}
