//! The matrix product for floats: 3×3 tiles of the result, summed in registers.
//!
//! The loops are plain Rust, and all inlined so that each [`Kernel`] has its own copy of them.

use super::{Kernel, Lanes, Mode, Operand, Products, Ring, fuse_each};

const TILE: usize = 3;

/// For 3 to 5 features, the thin products that a layer takes at θ^TD or under a sliding window have constant sizes.
pub(super) fn multiply_lanes(out: &mut [Lanes], a: &Operand<'_, Lanes>, b: &Operand<'_, Lanes>, mode: Mode) {
    macro_rules! with_sizes {
        ($($size:literal),*) => {
            with_sizes!(@list $(
                ($size $size 1 false false) ($size $size 1 true false) ($size 1 $size false true)
                ($size $size 2 false false) ($size $size 2 true false) ($size 2 $size false true)
            )*)
        };
        (@list $(($rows:literal $inner:literal $columns:literal $a:literal $b:literal))*) => {
            match (a.rows, a.columns, b.columns, a.transposed, b.transposed) {
                $(($rows, $inner, $columns, $a, $b) if mode != Mode::Symmetric => {
                    Lanes::vectorised(#[inline(always)] || {
                        let (a, b) = (Operand { transposed: $a, ..*a }, Operand { transposed: $b, ..*b });
                        Products::<Lanes, $rows, $columns>::of::<$inner>(a, b).write_sized(None, out, mode);
                    })
                })*
                _ => Lanes::vectorised(AnyShape { out, a, b, mode }),
            }
        };
    }
    with_sizes!(7, 9, 11);
}

/// A product of any shape.
pub(super) struct AnyShape<'a, T> {
    pub out: &'a mut [T],
    pub a: &'a Operand<'a, T>,
    pub b: &'a Operand<'a, T>,
    pub mode: Mode,
}

impl<T: Ring + Copy> Kernel for AnyShape<'_, T> {
    #[inline(always)]
    fn run(self) {
        by_layout(self.out, self.a, self.b, self.mode);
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
            *sums = *chunk(out, column * a.rows + row);
        }
    }
    for inner in 0..right.length {
        let (left, right) = (left.at(inner), right.at(inner));
        for (column, sums) in sums.iter_mut().enumerate() {
            fuse_each(sums, &left, &right[column]);
        }
    }
    for (column, sums) in sums.iter().enumerate() {
        *out[column * a.rows + row..].first_chunk_mut().expect("a tile is inside its matrix") = *sums;
    }
}

/// The `N` entries from `first` on.
#[inline(always)]
fn chunk<T, const N: usize>(data: &[T], first: usize) -> &[T; N] {
    data[first..].first_chunk().expect("a tile is inside its matrix")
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
            for (line, entry) in entries.iter_mut().enumerate() {
                *entry = self.lines[line][index];
            }
        } else {
            entries = *chunk(self.lines[0], index * self.stride);
        }
        entries
    }
}
