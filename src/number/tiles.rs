//! The matrix product for floats: 3×3 tiles of the result, summed in registers.
//!
//! The loops are plain Rust. `pulp` compiles them once for the baseline instruction set and once
//! for AVX2, and picks at run time, which is why everything below the entry points is inlined.

use super::{Lanes, Mode, Operand, Ring};

const TILE: usize = 3;

pub(super) fn multiply_floats(out: &mut [f64], a: Operand<'_, f64>, b: Operand<'_, f64>, mode: Mode) {
    by_layout(out, &a, &b, mode);
}

pub(super) fn multiply_lanes(out: &mut [Lanes], a: Operand<'_, Lanes>, b: Operand<'_, Lanes>, mode: Mode) {
    pulp::Arch::new().dispatch(Product { out, a, b, mode });
}

/// A product waiting for its instruction set. A closure would not be inlined into it.
struct Product<'a> {
    out: &'a mut [Lanes],
    a: Operand<'a, Lanes>,
    b: Operand<'a, Lanes>,
    mode: Mode,
}

impl pulp::WithSimd for Product<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: pulp::Simd>(self, _: S) {
        by_layout(self.out, &self.a, &self.b, self.mode);
    }
}

/// Makes the layout of each operand a constant, so that the inner loop has no branch.
#[inline(always)]
pub(super) fn by_layout<T: Ring + Copy>(out: &mut [T], a: &Operand<'_, T>, b: &Operand<'_, T>, mode: Mode) {
    match (a.transposed, b.transposed) {
        (false, false) => by_tiles::<T, false, true>(out, a, b, mode),
        (false, true) => by_tiles::<T, false, false>(out, a, b, mode),
        (true, false) => by_tiles::<T, true, true>(out, a, b, mode),
        (true, true) => by_tiles::<T, true, false>(out, a, b, mode),
    }
}

/// `A` and `B` say whether the rows of `a` and the columns of `b` are contiguous.
#[inline(always)]
fn by_tiles<T: Ring + Copy, const A: bool, const B: bool>(
    out: &mut [T],
    a: &Operand<'_, T>,
    b: &Operand<'_, T>,
    mode: Mode,
) {
    let mut column = 0;
    while column < b.columns {
        match b.columns - column {
            1 => strip::<T, A, B, 1>(out, a, b, column, mode),
            2 => strip::<T, A, B, 2>(out, a, b, column, mode),
            _ => strip::<T, A, B, TILE>(out, a, b, column, mode),
        }
        column += TILE;
    }
}

/// The `N` columns of the result from `column` on.
#[inline(always)]
fn strip<T: Ring + Copy, const A: bool, const B: bool, const N: usize>(
    out: &mut [T],
    a: &Operand<'_, T>,
    b: &Operand<'_, T>,
    column: usize,
    mode: Mode,
) {
    let right = Lines::<T, B, N>::new(b.data, column, b.columns, b.rows);
    let out = &mut out[column * a.rows..][..N * a.rows];
    let mut row = if mode == Mode::Symmetric { column } else { 0 };
    while row < a.rows {
        match a.rows - row {
            1 => tile::<T, A, B, 1, N>(out, a, &right, row, mode),
            2 => tile::<T, A, B, 2, N>(out, a, &right, row, mode),
            _ => tile::<T, A, B, TILE, N>(out, a, &right, row, mode),
        }
        row += TILE;
    }
}

/// The `M` rows of a strip from `row` on.
#[inline(always)]
fn tile<T: Ring + Copy, const A: bool, const B: bool, const M: usize, const N: usize>(
    out: &mut [T],
    a: &Operand<'_, T>,
    right: &Lines<'_, T, B, N>,
    row: usize,
    mode: Mode,
) {
    let left = Lines::<T, A, M>::new(a.data, row, a.rows, right.length);
    let mut sums = [[T::zero(); M]; N];
    if mode == Mode::Add {
        for (column, sums) in sums.iter_mut().enumerate() {
            sums.copy_from_slice(&out[column * a.rows + row..][..M]);
        }
    }
    for inner in 0..right.length {
        let (left, right) = (left.at(inner), right.at(inner));
        for (sums, right) in sums.iter_mut().zip(&right) {
            for (sum, left) in sums.iter_mut().zip(&left) {
                sum.add_times(left, right);
            }
        }
    }
    for (column, sums) in sums.iter().enumerate() {
        out[column * a.rows + row..][..M].copy_from_slice(sums);
    }
}

/// `N` neighbouring rows or columns, each of which is or is not `CONTIGUOUS` in memory.
struct Lines<'a, T, const CONTIGUOUS: bool, const N: usize> {
    lines: [&'a [T]; N],
    stride: usize,
    length: usize,
}

impl<'a, T: Copy, const CONTIGUOUS: bool, const N: usize> Lines<'a, T, CONTIGUOUS, N> {
    /// Lines `first..first + N` out of `count` lines of `length` entries.
    #[inline(always)]
    fn new(data: &'a [T], first: usize, count: usize, length: usize) -> Self {
        let mut lines = [&data[first..]; N];
        if CONTIGUOUS {
            for (offset, line) in lines.iter_mut().enumerate() {
                *line = &data[(first + offset) * length..][..length];
            }
        }
        Self { lines, stride: count, length }
    }

    /// Entry `index` of each line.
    #[inline(always)]
    fn at(&self, index: usize) -> [T; N] {
        let mut entries = [self.lines[0][0]; N];
        if CONTIGUOUS {
            for (entry, line) in entries.iter_mut().zip(&self.lines) {
                *entry = line[index];
            }
        } else {
            entries.copy_from_slice(&self.lines[0][index * self.stride..][..N]);
        }
        entries
    }
}
