//! Sums of matrix products whose sizes may be constants.
//!
//! In products of a dozen rows, the loop bounds and the choice of a kernel cost as much as the arithmetic. So a sum
//! with constant sizes is inlined into its caller's [`Kernel`](super::Kernel). With sizes of [`ANY`], each term is an
//! ordinary [`multiply`](super::multiply). The two round alike.

mod terms;

use std::marker::PhantomData;

use nalgebra::DMatrix;

use self::terms::{Destination, Term, Terms};
use super::product::give_shape;
use super::{Mode, Operand, Ring, copy};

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

    /// The sum into a column-major slice, for constant sizes.
    #[inline(always)]
    pub(super) fn write_sized(self, base: Option<&[T]>, out: &mut [T], mode: Mode) {
        let (base, entries) = (base.map(|base| &base[..M * N]), &mut out[..M * N]);
        Destination { entries, base, adds: mode == Mode::Add }.receive(&self.terms);
    }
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
    fn constant_sizes_give_the_bits_of_ordinary_products_at_every_width() {
        let ordinary = sums::<ANY, ANY, ANY>;
        assert_eq!(sums::<3, 2, 2>([3, 2, 2]), ordinary([3, 2, 2]));
        assert_eq!(sums::<3, 1, 4>([3, 1, 4]), ordinary([3, 1, 4]));
        assert_eq!(sums::<5, 6, 3>([5, 6, 3]), ordinary([5, 6, 3]));
        assert_eq!(sums::<3, 3, 13>([3, 3, 13]), ordinary([3, 3, 13]));
    }
}
