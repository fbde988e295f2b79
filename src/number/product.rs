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
    fn entry(&self, row: usize, column: usize) -> &T {
        &self.data[if self.transposed { row * self.columns + column } else { column * self.rows + row }]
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
    for inner in 0..b.rows {
        let Some(first_column) = (0..b.columns).find(|&column| !b.entry(inner, column).is_zero()) else {
            continue;
        };
        for row in 0..a.rows {
            let left = a.entry(row, inner);
            if left.is_zero() {
                continue;
            }
            for column in first_column..if mode == Mode::Symmetric { row + 1 } else { b.columns } {
                let right = b.entry(inner, column);
                if !right.is_zero() {
                    out[column * a.rows + row].add_times(left, right);
                }
            }
        }
    }
}
