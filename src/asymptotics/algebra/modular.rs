//! Arithmetic and elimination modulo a prime that fits in a machine word.

use dashu_int::IBig;

/// The rows of a matrix modulo a prime.
pub type Residues = Vec<Vec<u64>>;

/// A prime between 2^57 and 2^58, so that 4,096 products of residues add up within 128 bits.
#[derive(Clone, Copy, Debug)]
pub struct Prime(pub u64);

impl Prime {
    /// Each prime is above 2 to this power.
    pub const BITS: usize = 57;

    /// Millions of primes, always in the same order. By Proth's theorem, p = k·2^29 + 1 with k < 2^29 is
    /// prime if 3^((p − 1)/2) is −1 modulo p.
    pub fn all() -> impl Iterator<Item = Self> {
        let candidates = (1u64 << 28..1 << 29).rev().map(|k| Self((k << 29) + 1));
        candidates.filter(|candidate| candidate.power(3, candidate.0 / 2) == candidate.0 - 1)
    }

    pub fn residue(self, whole: &IBig) -> u64 {
        (whole % self.0 as i64).rem_euclid(self.0 as i64) as u64
    }

    pub fn minus(self, a: u64, b: u64) -> u64 {
        let difference = a.wrapping_sub(b);
        difference.min(difference.wrapping_add(self.0))
    }

    pub fn times(self, a: u64, b: u64) -> u64 {
        (u128::from(a) * u128::from(b) % u128::from(self.0)) as u64
    }

    fn power(self, base: u64, exponent: u64) -> u64 {
        (0..u64::BITS - exponent.leading_zeros()).rev().fold(1, |power, bit| {
            let square = self.times(power, power);
            if exponent >> bit & 1 == 1 { self.times(square, base) } else { square }
        })
    }

    /// 1/a, for an a that is not 0.
    pub fn inverse(self, a: u64) -> u64 {
        self.power(a, self.0 - 2)
    }

    pub fn dot(self, a: &[u64], b: &[u64]) -> u64 {
        assert!(a.len() <= 4096);
        let sum: u128 = a.iter().zip(b).map(|(&a, &b)| u128::from(a) * u128::from(b)).sum();
        (sum % u128::from(self.0)) as u64
    }

    /// `row −= factor·other`. By Shoup's method one division serves the whole row: it gives each product's
    /// quotient by the prime to within 1.
    pub fn subtract_multiple(self, row: &mut [u64], factor: u64, other: &[u64]) {
        if factor == 0 {
            return;
        }
        let share = ((u128::from(factor) << 64) / u128::from(self.0)) as u64;
        for (entry, &other) in row.iter_mut().zip(other) {
            let quotient = ((u128::from(share) * u128::from(other)) >> 64) as u64;
            let product = factor.wrapping_mul(other).wrapping_sub(quotient.wrapping_mul(self.0));
            *entry = self.minus(*entry, product.min(product.wrapping_sub(self.0)));
        }
    }

    /// The coefficients of det(zI − A), from that of z⁰ up.
    pub fn characteristic(self, mut rows: Residues) -> Vec<u64> {
        self.reduce_to_hessenberg(&mut rows);
        // Each leading block's determinant, expanded along its last column, is a sum over the smaller ones'.
        let mut polynomials = vec![vec![1]];
        for last in 0..rows.len() {
            let mut next = [&[0], &polynomials[last][..]].concat();
            let mut below_diagonal = 1;
            for row in (0..=last).rev() {
                let factor = self.times(rows[row][last], below_diagonal);
                self.subtract_multiple(&mut next, factor, &polynomials[row]);
                below_diagonal = self.times(below_diagonal, rows[row][row.saturating_sub(1)]);
            }
            polynomials.push(next);
        }
        polynomials.swap_remove(rows.len())
    }

    /// Makes a matrix 0 below its first subdiagonal, by steps that keep its eigenvalues.
    fn reduce_to_hessenberg(self, rows: &mut Residues) {
        for next in 1..rows.len().saturating_sub(1) {
            let column = next - 1;
            let Some(pivot) = (next..rows.len()).find(|&row| rows[row][column] != 0) else { continue };
            rows.swap(next, pivot);
            rows.iter_mut().for_each(|row| row.swap(next, pivot));
            let (above, below) = rows.split_at_mut(next + 1);
            let (pivot_row, inverse) = (&above[next][column..], self.inverse(above[next][column]));
            let mut negated_factors = Vec::with_capacity(below.len());
            for row in below {
                let factor = self.times(row[column], inverse);
                self.subtract_multiple(&mut row[column..], factor, pivot_row);
                negated_factors.push(self.minus(0, factor));
            }
            // The inverse of those steps, on the columns.
            for row in rows.iter_mut() {
                row[next] = self.minus(row[next], self.dot(&row[next + 1..], &negated_factors));
            }
        }
    }
}

/// The triangular factors L and U of a matrix modulo a prime, with its columns reordered.
pub struct Factors {
    pub prime: Prime,
    /// L left of the diagonal, U right of it, and on it the inverses of U's diagonal.
    rows: Residues,
    /// The column of the matrix that stands at each place.
    columns: Vec<usize>,
}

impl Factors {
    /// `None` if the rows are not independent modulo the prime.
    pub fn of(mut rows: Residues, prime: Prime) -> Option<Self> {
        let mut columns: Vec<usize> = (0..rows.first().map_or(0, Vec::len)).collect();
        for step in 0..rows.len() {
            let pivot = (step..columns.len()).find(|&column| rows[step][column] != 0)?;
            columns.swap(step, pivot);
            rows.iter_mut().for_each(|row| row.swap(step, pivot));
            rows[step][step] = prime.inverse(rows[step][step]);
            let (above, below) = rows.split_at_mut(step + 1);
            for row in below {
                let factor = prime.times(row[step], above[step][step]);
                prime.subtract_multiple(&mut row[step + 1..], factor, &above[step][step + 1..]);
                row[step] = factor;
            }
        }
        Some(Self { prime, rows, columns })
    }

    /// The x with A·x = b, for a square matrix.
    pub fn solve(&self, mut b: Vec<u64>) -> Vec<u64> {
        let prime = self.prime;
        for (index, row) in self.rows.iter().enumerate() {
            b[index] = prime.minus(b[index], prime.dot(&row[..index], &b));
        }
        let mut solution = vec![0; b.len()];
        for (index, row) in self.rows.iter().enumerate().rev() {
            let rest = prime.minus(b[index], prime.dot(&row[index + 1..], &b[index + 1..]));
            b[index] = prime.times(rest, row[index]);
            solution[self.columns[index]] = b[index];
        }
        solution
    }
}
