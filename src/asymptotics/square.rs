//! The square of a large matrix of balls, four entries at a time.
//!
//! A ball's own arithmetic measures each rounding error. Here one bound, known beforehand, covers them all,
//! which costs a few bits and takes a tenth of the time. With u = 2⁻⁵³ and n rows:
//!
//! 1. Each centre is `high + low`, with |low| ≤ 2u·|high|. Let S be the sum of |a.high·b.high| over an entry's terms.
//! 2. The products of the highs, and their running sum, are split exactly into a float and an error. Those errors
//!    and the products of a high and a low are added up in plain floats. Their sizes add up to about (n + 5)·u·S,
//!    and each is rounded at most n + 3 times. With the products of two lows, which are dropped, that loses less
//!    than 4(n + 5)²·u²·S. So each a's radius is first widened by 4(n + 5)²·u²·|a.high|.
//! 3. The members of two balls have a product within radius(a)·size(b) + size(a)·radius(b) of the centres'.
//!    A sum of 2n such terms is rounded by less than the share (2n + 8)·2u, which is added.
//! 4. The radius and size of a ball that is not 0 are at least [`FLOOR`], so each term adds more to the radius
//!    than its underflows can lose. An overflow leaves a ball that is not finite.

use nalgebra::DMatrix;
use num_traits::Zero;

use crate::number::{Ball, Kernel, Lanes, Ring};

const FLOOR: f64 = 1e-150;

/// The high and low parts of the centre, a bound on the size of the members, and the radius.
type Parts<T> = [T; 4];

pub fn square(matrix: &DMatrix<Ball>) -> DMatrix<Ball> {
    let size = matrix.nrows();
    let parts = matrix.map(|ball| parts(&ball, ((size + 5) as f64 * f64::EPSILON).powi(2)));
    let side_by_side = |first: usize, column: usize| {
        let part = |row: usize, part: usize| if row < size { parts[(row, column)][part] } else { 0.0 };
        std::array::from_fn(|index| Lanes::from_fn(|lane| part(first + lane, index)))
    };
    let bands: Vec<Vec<Parts<Lanes>>> = (0..size)
        .step_by(Lanes::WIDTH)
        .map(|first| (0..size).map(|column| side_by_side(first, column)).collect())
        .collect();
    let inflation = 1.0 + (2 * size + 8) as f64 * f64::EPSILON;
    let (mut entries, mut sums) = (Vec::with_capacity(size * size), vec![[Lanes::zero(); 3]; bands.len()]);
    for column in parts.column_iter() {
        let filled = column.iter().enumerate().filter(|(_, parts)| **parts != [0.0; 4]);
        let column: Vec<_> = filled.map(|(row, parts)| (row, parts.map(Lanes::splat))).collect();
        Lanes::vectorised(Column { bands: &bands, column: &column, sums: &mut sums });
        entries.extend((0..size).map(|row| {
            let [high, low, radius] = sums[row / Lanes::WIDTH].map(|lanes| lanes.0[row % Lanes::WIDTH]);
            Ball::around(high, radius * inflation) + Ball::around(low, 0.0)
        }));
    }
    DMatrix::from_vec(size, size, entries)
}

fn parts(ball: &Ball, widening: f64) -> Parts<f64> {
    if ball.is_zero() {
        return [0.0; 4];
    }
    let high = ball.centre();
    let rest = *ball - Ball::around(high, 0.0);
    let low = if rest.centre().abs() <= f64::EPSILON * high.abs() { rest.centre() } else { 0.0 };
    let radius = (rest - Ball::around(low, 0.0)).largest() + widening * high.abs();
    [high, low, ball.largest() + FLOOR, radius + FLOOR]
}

/// One column of the square.
struct Column<'a> {
    /// The matrix, in bands of four rows.
    bands: &'a [Vec<Parts<Lanes>>],
    /// The entries of its own column that are not 0, each with its row.
    column: &'a [(usize, Parts<Lanes>)],
    /// For each band, the high and low parts of the centres, and the radii.
    sums: &'a mut [[Lanes; 3]],
}

impl Kernel for Column<'_> {
    #[inline(always)]
    fn run(self) {
        for (index, band) in self.bands.iter().enumerate() {
            let [mut high, mut low, mut radius] = [Lanes::splat(0.0); 3];
            for (inner, [b_high, b_low, b_size, b_radius]) in self.column {
                let [a_high, a_low, a_size, a_radius] = &band[*inner];
                let product = a_high.times(b_high);
                let mut tail = product.negated();
                tail.fuse(a_high, b_high);
                tail.fuse(a_high, b_low);
                tail.fuse(a_low, b_high);
                // Knuth's sum of two floats, with what its rounding drops.
                let sum = high.plus(&product);
                let taken = sum.minus(&high);
                let dropped = high.minus(&sum.minus(&taken)).plus(&product.minus(&taken));
                (high, low) = (sum, low.plus(&dropped.plus(&tail)));
                let mut spread = a_radius.times(b_size);
                spread.fuse(a_size, b_radius);
                radius = radius.plus(&spread);
            }
            self.sums[index] = [high, low, radius];
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::number::{Rational, Rigorous, product};
    use crate::testing::{self, q};

    proptest! {
        #![proptest_config(testing::config(48))]

        /// The exact matrix is at the edge of its balls. At the smallest scale the products underflow.
        #[test]
        fn the_square_encloses_the_exact_one(
            centres in (1..=9usize).prop_flat_map(|size| testing::matrix(size, size)),
            scale in prop::sample::select(&["1", "1e140", "1e-155"]),
            width in prop::sample::select(&[0.0, 1e-20, 0.25]),
        ) {
            let centres = centres * q(scale);
            let balls = centres.map(|centre| Ball::new(&centre) * Ball::around(1.0, width));
            let edge = centres * (Rational::try_from(width).unwrap() + q("1"));
            for (ball, exact) in square(&balls).iter().zip(&product(&edge, &edge)) {
                let bounds = ball.bounds().unwrap().unwrap();
                prop_assert!(bounds.contains(exact));
                prop_assert!(scale != "1" || width > 0.0 || bounds.hi().minus(bounds.lo()) < q("1e-25"));
            }
        }
    }
}
