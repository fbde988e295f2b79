//! Matrix products that write in place and read an operand transposed without copying it.

use nalgebra::DMatrix;

use super::{Kernel, Ring};

/// A column-major matrix, read as it is or transposed.
pub struct Operand<'a, T> {
    pub(super) data: &'a [T],
    /// The shape as it is read.
    pub(super) rows: usize,
    pub(super) columns: usize,
    pub(super) transposed: bool,
}

impl<'a, T> From<&'a DMatrix<T>> for Operand<'a, T> {
    #[inline]
    fn from(matrix: &'a DMatrix<T>) -> Self {
        Self { data: matrix.as_slice(), rows: matrix.nrows(), columns: matrix.ncols(), transposed: false }
    }
}

impl<T> Operand<'_, T> {
    #[inline]
    pub fn transposed(self) -> Self {
        Self { data: self.data, rows: self.columns, columns: self.rows, transposed: !self.transposed }
    }

    /// How far apart in `data` two neighbouring rows are, and two neighbouring columns.
    #[inline]
    pub(super) fn strides(&self) -> (usize, usize) {
        if self.transposed { (self.columns, 1) } else { (1, self.rows) }
    }
}

/// Some neighbouring columns of `matrix`.
#[inline]
pub fn columns<T>(matrix: &DMatrix<T>, range: std::ops::Range<usize>) -> Operand<'_, T> {
    let rows = matrix.nrows();
    let data = &matrix.as_slice()[rows * range.start..rows * range.end];
    Operand { data, rows, columns: range.len(), transposed: false }
}

/// `matrix`, read transposed.
#[inline]
pub fn transposed<T>(matrix: &DMatrix<T>) -> Operand<'_, T> {
    Operand::from(matrix).transposed()
}

/// What a product does with its destination.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// Overwrites it, and reshapes it if need be.
    Set,
    /// Adds to it.
    Add,
    /// As `Set`, for a product known to be symmetric: one triangle is computed and mirrored.
    Symmetric,
}

/// `out = a·b` or `out += a·b`.
#[inline]
pub fn multiply<'a, T: Ring>(
    out: &mut DMatrix<T>,
    a: impl Into<Operand<'a, T>>,
    b: impl Into<Operand<'a, T>>,
    mode: Mode,
) {
    let (a, b) = (a.into(), b.into());
    assert!(a.columns == b.rows, "the inner sizes of a product agree");
    give_shape(out, a.rows, b.columns, mode);
    T::multiply(out.as_mut_slice(), a, b, mode);
    if mode == Mode::Symmetric {
        mirror(out);
    }
}

#[inline]
pub(super) fn give_shape<T: Ring>(out: &mut DMatrix<T>, rows: usize, columns: usize, mode: Mode) {
    if out.shape() != (rows, columns) {
        reshape(out, rows, columns, mode);
    }
}

#[cold]
fn reshape<T: Ring>(out: &mut DMatrix<T>, rows: usize, columns: usize, mode: Mode) {
    assert_ne!(mode, Mode::Add, "a sum has the shape of its terms");
    *out = DMatrix::zeros(rows, columns);
}

/// Copies the lower triangle to the upper.
#[inline(never)]
fn mirror<T: Ring>(out: &mut DMatrix<T>) {
    let (size, out) = (out.nrows(), out.as_mut_slice());
    for column in 0..size {
        for row in 0..column {
            out[column * size + row] = out[row * size + column].clone();
        }
    }
}

/// `out += a·b`.
#[inline]
pub fn add_product<'a, T: Ring>(
    out: &mut DMatrix<T>,
    a: impl Into<Operand<'a, T>>,
    b: impl Into<Operand<'a, T>>,
) {
    multiply(out, a, b, Mode::Add);
}

/// `a·b` as a new matrix.
pub fn product<'a, T: Ring>(a: impl Into<Operand<'a, T>>, b: impl Into<Operand<'a, T>>) -> DMatrix<T> {
    let mut out = DMatrix::zeros(0, 0);
    multiply(&mut out, a, b, Mode::Set);
    out
}

/// `out = from`, in the storage that `out` has if the shape allows.
#[inline]
pub fn copy<T: Ring>(out: &mut DMatrix<T>, from: &DMatrix<T>) {
    if out.shape() == from.shape() {
        out.as_mut_slice().clone_from_slice(from.as_slice())
    } else {
        *out = from.clone()
    }
}

/// The product for costly numbers, where a test for zero is nearly free and θ^TD is nearly all zeros.
pub(super) struct SkippingZeros<'a, T> {
    pub out: &'a mut [T],
    pub a: Operand<'a, T>,
    pub b: Operand<'a, T>,
    pub mode: Mode,
}

impl<T: Ring> Kernel for SkippingZeros<'_, T> {
    /// It adds up outer products, so that each entry of `a` is tested once at most.
    #[inline(always)]
    fn run(self) {
        let Self { out, a, b, mode } = self;
        if mode != Mode::Add {
            out.fill_with(T::zero);
        }
        let ((a_down, a_across), (b_down, b_across)) = (a.strides(), b.strides());
        let mut left: Vec<(usize, &T)> = Vec::with_capacity(a.rows);
        for inner in 0..b.rows {
            let mut is_gathered = false;
            for (column, sums) in out.chunks_exact_mut(a.rows.max(1)).enumerate() {
                let right = &b.data[inner * b_down + column * b_across];
                if right.is_zero() {
                    continue;
                }
                if !is_gathered {
                    let entries = (0..a.rows).map(|row| (row, &a.data[row * a_down + inner * a_across]));
                    left.clear();
                    left.extend(entries.filter(|(_, entry)| !entry.is_zero()));
                    is_gathered = true;
                }
                for &(row, entry) in &left {
                    if mode != Mode::Symmetric || row >= column {
                        sums[row].add_times(entry, right);
                    }
                }
            }
        }
    }
}
