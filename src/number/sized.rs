//! Sums of matrix products whose sizes may be constants.
//!
//! In products of a dozen rows, the loop bounds and the choice of a kernel cost as much as the arithmetic. So a sum
//! with constant sizes is inlined into its caller's [`Kernel`](super::Kernel), and each tile of it stays in registers
//! through all of its terms. With sizes of [`ANY`], each term is an ordinary [`multiply`]. The two round alike.

#![expect(clippy::needless_range_loop, reason = "iterators are not always inlined into a kernel")]

use std::array::from_fn;
use std::hint::black_box;
use std::marker::PhantomData;

use nalgebra::DMatrix;

use super::product::give_shape;
use super::{Mode, Operand, Ring, copy, multiply};

/// In place of a constant size: one that is known only at run time.
pub const ANY: usize = 0;

/// A sum of M×N products, which is computed when it is written.
#[must_use]
pub struct Products<T, const M: usize, const N: usize, S = ()> {
    terms: S,
    number: PhantomData<T>,
}

impl<T: Ring, const M: usize, const N: usize> Products<T, M, N> {
    /// `a·b`, whose inner size is K.
    #[inline(always)]
    pub fn of<'a, const K: usize>(
        a: impl Into<Operand<'a, T>>,
        b: impl Into<Operand<'a, T>>,
    ) -> Products<T, M, N, Term<'a, T, K, ()>> {
        Self { terms: (), number: PhantomData }.plus(a, b)
    }
}

impl<T: Ring, const M: usize, const N: usize, S: Terms<T, M, N>> Products<T, M, N, S> {
    /// This sum plus `a·b`, whose inner size is K.
    #[inline(always)]
    pub fn plus<'a, const K: usize>(
        self,
        a: impl Into<Operand<'a, T>>,
        b: impl Into<Operand<'a, T>>,
    ) -> Products<T, M, N, Term<'a, T, K, S>> {
        Products { terms: Term { earlier: self.terms, a: a.into(), b: b.into() }, number: PhantomData }
    }

    /// `out = self`.
    #[inline(always)]
    pub fn write(self, out: &mut DMatrix<T>) {
        self.finish(None, out, Mode::Set);
    }

    /// `out = base + self`.
    #[inline(always)]
    pub fn write_plus(self, base: &DMatrix<T>, out: &mut DMatrix<T>) {
        self.finish(Some(base), out, Mode::Set);
    }

    /// `out += self`.
    #[inline(always)]
    pub fn add_to(self, out: &mut DMatrix<T>) {
        self.finish(None, out, Mode::Add);
    }

    #[inline(always)]
    fn finish(self, base: Option<&DMatrix<T>>, out: &mut DMatrix<T>, mode: Mode) {
        if const { M == ANY || N == ANY } {
            base.into_iter().for_each(|base| copy(out, base));
            self.terms.multiply_each(out, if base.is_some() { Mode::Add } else { mode });
        } else {
            give_shape(out, M, N, mode);
            self.by_tiles(base.map(DMatrix::as_slice), out.as_mut_slice(), mode);
        }
    }

    /// The shapes of the tiles are the fastest that were measured with 16 registers.
    #[inline(always)]
    pub(super) fn by_tiles(self, base: Option<&[T]>, out: &mut [T], mode: Mode) {
        let (base, out) = (base.map(|base| &base[..M * N]), &mut out[..M * N]);
        let mut tiles = Tiles { terms: self.terms, base, out, adds: mode == Mode::Add };
        if const { N <= 2 } {
            tiles.all::<M, 1>();
        } else if const { N <= 6 } {
            tiles.all::<2, N>();
        } else {
            tiles.all::<2, 6>();
        }
    }
}

/// The product `a·b`, after the `earlier` terms.
pub struct Term<'a, T, const K: usize, S> {
    earlier: S,
    a: Operand<'a, T>,
    b: Operand<'a, T>,
}

/// A list of M×N products. The empty list is `()`.
pub trait Terms<T, const M: usize, const N: usize> {
    /// Writes or adds the products one by one. It gives the mode of the next.
    fn multiply_each(self, out: &mut DMatrix<T>, mode: Mode) -> Mode;

    /// Adds one tile of each product to `sums`.
    fn add_tile<const R: usize, const C: usize>(&self, tile: Tile, sums: &mut [[T; R]; C]);
}

impl<T, const M: usize, const N: usize> Terms<T, M, N> for () {
    fn multiply_each(self, _: &mut DMatrix<T>, mode: Mode) -> Mode {
        mode
    }

    #[inline(always)]
    fn add_tile<const R: usize, const C: usize>(&self, _: Tile, _: &mut [[T; R]; C]) {}
}

impl<T: Ring, const M: usize, const K: usize, const N: usize, S: Terms<T, M, N>> Terms<T, M, N>
    for Term<'_, T, K, S>
{
    #[inline]
    fn multiply_each(self, out: &mut DMatrix<T>, mode: Mode) -> Mode {
        let mode = self.earlier.multiply_each(out, mode);
        multiply(out, self.a, self.b, mode);
        Mode::Add
    }

    #[inline(always)]
    fn add_tile<const R: usize, const C: usize>(&self, tile: Tile, sums: &mut [[T; R]; C]) {
        let Self { earlier, a, b } = self;
        earlier.add_tile(tile, sums);
        let (a_down, a_across) = if a.transposed { (K, 1) } else { (1, M) };
        let (b_down, b_across) = if b.transposed { (N, 1) } else { (1, K) };
        let (a, b) = (&a.data[..M * K], &b.data[..K * N]);
        for inner in 0..if K > 5 { not_unrolled(K) } else { K } {
            for column in 0..tile.width {
                let right = &b[inner * b_down + (tile.left + column) * b_across];
                for row in 0..tile.height {
                    sums[column][row].fuse(&a[(tile.top + row) * a_down + inner * a_across], right);
                }
            }
        }
    }
}

/// A rectangle of the result.
#[derive(Clone, Copy)]
pub struct Tile {
    top: usize,
    left: usize,
    height: usize,
    width: usize,
}

/// Writes `base + terms` to `out`, or `out + terms` if it `adds`.
struct Tiles<'a, T, const M: usize, const N: usize, S> {
    terms: S,
    base: Option<&'a [T]>,
    out: &'a mut [T],
    adds: bool,
}

impl<T: Ring, const M: usize, const N: usize, S: Terms<T, M, N>> Tiles<'_, T, M, N, S> {
    /// Tiles of `R` rows and `C` columns, and smaller ones at the edges.
    #[inline(always)]
    fn all<const R: usize, const C: usize>(&mut self) {
        for strip in 0..not_unrolled(N / C) {
            self.strip::<R, C>(strip * C, C);
        }
        if const { !N.is_multiple_of(C) } {
            self.strip::<R, C>(N - N % C, N % C);
        }
    }

    #[inline(always)]
    fn strip<const R: usize, const C: usize>(&mut self, left: usize, width: usize) {
        for band in 0..not_unrolled(M / R) {
            self.one::<R, C>(Tile { top: band * R, left, height: R, width });
        }
        if const { !M.is_multiple_of(R) } {
            self.one::<R, C>(Tile { top: M - M % R, left, height: M % R, width });
        }
    }

    #[inline(always)]
    fn one<const R: usize, const C: usize>(&mut self, tile: Tile) {
        // Without this barrier the compiler keeps what one tile has loaded for the next, and runs out of registers.
        black_box(());
        let mut sums: [[T; R]; C] = from_fn(|_| from_fn(|_| T::zero()));
        let corner = tile.left * M + tile.top;
        if let Some(start) = if self.adds { Some(&*self.out) } else { self.base } {
            for column in 0..tile.width {
                for row in 0..tile.height {
                    sums[column][row].clone_from(&start[corner + column * M + row]);
                }
            }
        }
        self.terms.add_tile(tile, &mut sums);
        for column in 0..tile.width {
            for row in 0..tile.height {
                self.out[corner + column * M + row].clone_from(&sums[column][row]);
            }
        }
    }
}

/// The same `count`, hidden from the compiler. A layer whose loops are all unrolled outgrows the processor's
/// cache of decoded instructions, and takes a tenth longer.
#[inline(always)]
fn not_unrolled(count: usize) -> usize {
    if count > 1 { black_box(count).min(count) } else { count }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::number::transposed;

    /// A sum of two products in each way that it can be written.
    fn sums<const M: usize, const K: usize, const N: usize>(sizes: [usize; 3]) -> [DMatrix<f64>; 3] {
        let matrix = |rows, columns, seed: f64| {
            DMatrix::from_fn(rows, columns, |row, column| (seed + (13 * row + column) as f64).sin())
        };
        let [rows, inner, columns] = sizes;
        let (a, b) = (matrix(rows, inner, 0.1), matrix(inner, columns, 0.2));
        let (c, d, base) =
            (matrix(inner, rows, 0.3), matrix(columns, inner, 0.4), matrix(rows, columns, 0.5));
        let sum = || Products::<f64, M, N>::of::<K>(&a, &b).plus::<K>(transposed(&c), transposed(&d));
        let mut out = [DMatrix::zeros(0, 0), matrix(rows, columns, 0.6), matrix(rows, columns, 0.7)];
        sum().write(&mut out[0]);
        sum().write_plus(&base, &mut out[1]);
        sum().add_to(&mut out[2]);
        out
    }

    #[test]
    fn constant_sizes_give_the_bits_of_ordinary_products_with_every_shape_of_tile() {
        let ordinary = sums::<ANY, ANY, ANY>;
        assert_eq!(sums::<3, 2, 2>([3, 2, 2]), ordinary([3, 2, 2]));
        assert_eq!(sums::<5, 6, 3>([5, 6, 3]), ordinary([5, 6, 3]));
        assert_eq!(sums::<3, 1, 13>([3, 1, 13]), ordinary([3, 1, 13]));
    }
}
