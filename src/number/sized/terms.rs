//! The terms of a sum of products with constant sizes, and the order in which they pass through the registers.
//!
//! A run of stores holds up the multiply-adds behind it, so each entry is stored as soon as it is whole. A sum with
//! few columns is computed in tiles, which stay in registers through all of its terms. A sum with many columns has a
//! short inner size, so two columns of its right factor stay in registers instead.

#![expect(clippy::needless_range_loop, reason = "iterators are not always inlined into a kernel")]

use std::array::from_fn;
use std::hint::black_box;

use nalgebra::DMatrix;

use crate::number::{Mode, Operand, Ring, multiply};

/// The `entries` of a result with M rows. Its sums start from those entries if it `adds`, or else from `base` or 0.
pub struct Destination<'a, T, const M: usize> {
    pub entries: &'a mut [T],
    pub base: Option<&'a [T]>,
    pub adds: bool,
}

impl<T: Ring, const M: usize> Destination<'_, T, M> {
    /// Computes the sum of the `terms`. The shapes of the tiles are the fastest that were measured with 16 registers.
    #[inline(always)]
    pub fn receive<const N: usize>(&mut self, terms: &impl Terms<T, M, N>) {
        if const { N <= 2 } {
            self.by_tiles::<N, M, 1>(terms);
        } else if const { N <= 6 } {
            self.by_tiles::<N, 2, N>(terms);
        } else {
            terms.by_column_pairs(self);
        }
    }

    /// Tiles of `R` rows and `C` columns, with fewer rows at the bottom. `C` divides N.
    #[inline(always)]
    fn by_tiles<const N: usize, const R: usize, const C: usize>(&mut self, terms: &impl Terms<T, M, N>) {
        for strip in 0..not_unrolled(N / C) {
            for band in 0..not_unrolled(M / R) {
                self.tile::<N, R, C>(Tile { top: band * R, left: strip * C, height: R }, terms);
            }
            if const { !M.is_multiple_of(R) } {
                self.tile::<N, R, C>(Tile { top: M - M % R, left: strip * C, height: M % R }, terms);
            }
        }
    }

    #[inline(always)]
    fn tile<const N: usize, const R: usize, const C: usize>(
        &mut self,
        tile: Tile,
        terms: &impl Terms<T, M, N>,
    ) {
        let mut sums = zeros::<T, R, C>();
        if let Some(start) = self.start() {
            for column in 0..C {
                for row in 0..tile.height {
                    sums[column][row].clone_from(&start[(tile.left + column) * M + tile.top + row]);
                }
            }
        }
        terms.add_tile(tile, &mut sums, Some(self));
    }

    /// The entries that the sums start from, unless they start from 0.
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
    pub earlier: S,
    pub a: Operand<'a, T>,
    pub b: Operand<'a, T>,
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
        let steps_without_stores = K - usize::from(out.is_some());
        for inner in 0..if K > 5 { not_unrolled(steps_without_stores) } else { steps_without_stores } {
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
        out.adds = true; // The next product adds to this one.
    }
}

impl<T: Ring, const M: usize, const K: usize, const N: usize, S> Term<'_, T, M, K, N, S> {
    /// Adds one tile of the product of column `inner` of `a` with row `inner` of `b`.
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

    /// Adds `C` whole columns of the product, from the `first` on. Those columns of `b` stay in registers.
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
