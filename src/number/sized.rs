//! Sums of matrix products whose sizes may be constants.
//!
//! In products of a dozen rows, the loop bounds and the choice of a kernel cost as much as the arithmetic. So a sum
//! with constant sizes is inlined into its caller's [`Kernel`](super::Kernel). With sizes of [`ANY`], each term is an
//! ordinary [`multiply`]. The two round alike.
//!
//! A run of stores holds up the multiply-adds behind it, so each entry is stored as soon as it is whole. A narrow sum
//! is computed in tiles, which stay in registers through all of its terms. A wide one has few inner terms for each
//! store, so two columns of its right factor stay in registers instead.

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
    ) -> Products<T, M, N, Term<'a, T, M, K, N, ()>> {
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
    ) -> Products<T, M, N, Term<'a, T, M, K, N, S>> {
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
            self.write_sized(base.map(DMatrix::as_slice), out.as_mut_slice(), mode);
        }
    }

    /// The shapes of the tiles are the fastest that were measured with 16 registers.
    #[inline(always)]
    pub(super) fn write_sized(self, base: Option<&[T]>, out: &mut [T], mode: Mode) {
        let (base, entries) = (base.map(|base| &base[..M * N]), &mut out[..M * N]);
        let mut out = Destination { entries, base, adds: mode == Mode::Add };
        if const { N <= 2 } {
            self.each_tile::<M, 1>(&mut out);
        } else if const { N <= 6 } {
            self.each_tile::<2, N>(&mut out);
        } else {
            self.terms.by_column_pairs(&mut out);
        }
    }

    /// Tiles of `R` rows and `C` columns, and lower ones at the bottom. `C` divides N.
    #[inline(always)]
    fn each_tile<const R: usize, const C: usize>(&self, out: &mut Destination<'_, T, M>) {
        for strip in 0..not_unrolled(N / C) {
            for band in 0..not_unrolled(M / R) {
                self.tile::<R, C>(Tile { top: band * R, left: strip * C, height: R }, out);
            }
            if const { !M.is_multiple_of(R) } {
                self.tile::<R, C>(Tile { top: M - M % R, left: strip * C, height: M % R }, out);
            }
        }
    }

    #[inline(always)]
    fn tile<const R: usize, const C: usize>(&self, tile: Tile, out: &mut Destination<'_, T, M>) {
        let mut sums = zeros::<T, R, C>();
        if let Some(start) = out.start() {
            for column in 0..C {
                for row in 0..tile.height {
                    sums[column][row].clone_from(&start[(tile.left + column) * M + tile.top + row]);
                }
            }
        }
        self.terms.add_tile(tile, &mut sums, Some(out));
    }
}

/// The `entries` of a result with M rows. Its sums start from those entries if it `adds`, or else from `base` or 0.
pub struct Destination<'a, T, const M: usize> {
    entries: &'a mut [T],
    base: Option<&'a [T]>,
    adds: bool,
}

impl<T: Ring, const M: usize> Destination<'_, T, M> {
    #[inline(always)]
    fn start(&self) -> Option<&[T]> {
        if self.adds { Some(self.entries) } else { self.base }
    }

    #[inline(always)]
    fn store(&mut self, row: usize, column: usize, sum: &T) {
        self.entries[column * M + row].clone_from(sum);
    }
}

/// Where a tile lies in the result.
#[derive(Clone, Copy)]
pub struct Tile {
    top: usize,
    left: usize,
    height: usize,
}

/// A list of M×N products. The empty list is `()`.
pub trait Terms<T, const M: usize, const N: usize> {
    /// Writes or adds the products one by one. It gives the mode of the next.
    fn multiply_each(self, out: &mut DMatrix<T>, mode: Mode) -> Mode;

    /// Adds one tile of each product to `sums`. If `out` is given, each sum goes there as soon as it is whole.
    fn add_tile<const R: usize, const C: usize>(
        &self,
        tile: Tile,
        sums: &mut [[T; R]; C],
        out: Option<&mut Destination<'_, T, M>>,
    );

    /// Writes the sum to `out`, a product at a time.
    fn by_column_pairs(&self, out: &mut Destination<'_, T, M>);
}

impl<T, const M: usize, const N: usize> Terms<T, M, N> for () {
    fn multiply_each(self, _: &mut DMatrix<T>, mode: Mode) -> Mode {
        mode
    }

    #[inline(always)]
    fn add_tile<const R: usize, const C: usize>(
        &self,
        _: Tile,
        _: &mut [[T; R]; C],
        _: Option<&mut Destination<'_, T, M>>,
    ) {
    }

    #[inline(always)]
    fn by_column_pairs(&self, _: &mut Destination<'_, T, M>) {}
}

/// The product `a·b` of M×K and K×N matrices, after the `earlier` terms.
pub struct Term<'a, T, const M: usize, const K: usize, const N: usize, S> {
    earlier: S,
    a: Operand<'a, T>,
    b: Operand<'a, T>,
}

impl<T: Ring, const M: usize, const K: usize, const N: usize, S: Terms<T, M, N>> Terms<T, M, N>
    for Term<'_, T, M, K, N, S>
{
    #[inline]
    fn multiply_each(self, out: &mut DMatrix<T>, mode: Mode) -> Mode {
        let mode = self.earlier.multiply_each(out, mode);
        multiply(out, self.a, self.b, mode);
        Mode::Add
    }

    #[inline(always)]
    fn add_tile<const R: usize, const C: usize>(
        &self,
        tile: Tile,
        sums: &mut [[T; R]; C],
        out: Option<&mut Destination<'_, T, M>>,
    ) {
        self.earlier.add_tile(tile, sums, None);
        let unstored = K - usize::from(out.is_some());
        for inner in 0..if K > 5 { not_unrolled(unstored) } else { unstored } {
            self.add_outer_product(inner, tile, sums, None);
        }
        if out.is_some() {
            self.add_outer_product(K - 1, tile, sums, out);
        }
    }

    #[inline(always)]
    fn by_column_pairs(&self, out: &mut Destination<'_, T, M>) {
        self.earlier.by_column_pairs(out);
        for pair in 0..not_unrolled(N / 2) {
            self.columns::<2>(2 * pair, out);
        }
        if const { N % 2 == 1 } {
            self.columns::<1>(N - 1, out);
        }
        out.adds = true;
    }
}

impl<T: Ring, const M: usize, const K: usize, const N: usize, S> Term<'_, T, M, K, N, S> {
    /// Adds one tile of column `inner` of `a` times that row of `b`.
    #[inline(always)]
    fn add_outer_product<const R: usize, const C: usize>(
        &self,
        inner: usize,
        tile: Tile,
        sums: &mut [[T; R]; C],
        mut out: Option<&mut Destination<'_, T, M>>,
    ) {
        let [mut lefts] = zeros::<T, R, 1>();
        for row in 0..tile.height {
            lefts[row] = entry::<T, M, K>(&self.a, tile.top + row, inner);
        }
        for column in 0..C {
            let right = entry::<T, K, N>(&self.b, inner, tile.left + column);
            for row in 0..tile.height {
                sums[column][row].fuse(&lefts[row], &right);
                if let Some(out) = &mut out {
                    out.store(tile.top + row, tile.left + column, &sums[column][row]);
                }
            }
        }
    }

    /// `C` whole columns of the product from the `first` on, with those columns of `b` held in registers.
    #[inline(always)]
    fn columns<const C: usize>(&self, first: usize, out: &mut Destination<'_, T, M>) {
        let mut held = zeros::<T, K, C>();
        for column in 0..C {
            for inner in 0..K {
                held[column][inner] = entry::<T, K, N>(&self.b, inner, first + column);
            }
        }
        for row in 0..not_unrolled(M) {
            let [mut sums] = zeros::<T, C, 1>();
            if let Some(start) = out.start() {
                for column in 0..C {
                    sums[column].clone_from(&start[(first + column) * M + row]);
                }
            }
            for inner in 0..K {
                let left = entry::<T, M, K>(&self.a, row, inner);
                for column in 0..C {
                    sums[column].fuse(&left, &held[column][inner]);
                }
            }
            for column in 0..C {
                out.store(row, first + column, &sums[column]);
            }
        }
    }
}

/// An entry of an operand that is read as R×C.
#[inline(always)]
fn entry<T: Ring, const R: usize, const C: usize>(matrix: &Operand<'_, T>, row: usize, column: usize) -> T {
    matrix.data[..R * C][if matrix.transposed { row * C + column } else { column * R + row }].clone()
}

#[inline(always)]
fn zeros<T: Ring, const R: usize, const C: usize>() -> [[T; R]; C] {
    from_fn(|_| from_fn(|_| T::zero()))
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
    fn constant_sizes_give_the_bits_of_ordinary_products_for_vectors_and_for_narrow_and_wide_sums() {
        let ordinary = sums::<ANY, ANY, ANY>;
        assert_eq!(sums::<3, 2, 2>([3, 2, 2]), ordinary([3, 2, 2]));
        assert_eq!(sums::<5, 6, 3>([5, 6, 3]), ordinary([5, 6, 3]));
        assert_eq!(sums::<3, 3, 13>([3, 3, 13]), ordinary([3, 3, 13]));
    }
}
