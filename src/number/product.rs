//! Matrix products that write in place and read an operand transposed without copying it.

use nalgebra::DMatrix;

use super::Ring;

/// A column-major matrix, read as it is or transposed.
pub struct Operand<'a, T> {
    pub(super) data: &'a [T],
    /// The shape as it is read.
    pub(super) rows: usize,
    pub(super) columns: usize,
    pub(super) transposed: bool,
}

impl<'a, T> From<&'a DMatrix<T>> for Operand<'a, T> {
    fn from(matrix: &'a DMatrix<T>) -> Self {
        Self { data: matrix.as_slice(), rows: matrix.nrows(), columns: matrix.ncols(), transposed: false }
    }
}

impl<T> Operand<'_, T> {
    /// How far apart in `data` two neighbouring rows are, and two neighbouring columns.
    fn strides(&self) -> (usize, usize) {
        if self.transposed { (self.columns, 1) } else { (1, self.rows) }
    }
}

/// `matrix`, read transposed.
pub fn transposed<T>(matrix: &DMatrix<T>) -> Operand<'_, T> {
    Operand { data: matrix.as_slice(), rows: matrix.ncols(), columns: matrix.nrows(), transposed: true }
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
    if out.shape() != (a.rows, b.columns) {
        reshape(out, a.rows, b.columns, mode);
    }
    T::multiply(out.as_mut_slice(), a, b, mode);
    if mode == Mode::Symmetric {
        mirror(out);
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

/// The product for big numbers, where a test for zero is free and θ^TD is nearly all zeros.
pub(super) fn skipping_zeros<T: Ring>(out: &mut [T], a: Operand<'_, T>, b: Operand<'_, T>, mode: Mode) {
    if mode != Mode::Add {
        out.fill_with(T::zero);
    }
    let ((a_down, a_across), (b_down, b_across)) = (a.strides(), b.strides());
    for (column, sums) in out.chunks_exact_mut(a.rows.max(1)).enumerate() {
        let first = if mode == Mode::Symmetric { column } else { 0 };
        for inner in 0..b.rows {
            let right = &b.data[inner * b_down + column * b_across];
            if right.is_zero() {
                continue;
            }
            for (row, sum) in sums.iter_mut().enumerate().skip(first) {
                let left = &a.data[row * a_down + inner * a_across];
                if !left.is_zero() {
                    sum.add_times(left, right);
                }
            }
        }
    }
}
