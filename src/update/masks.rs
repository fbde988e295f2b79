//! Products with a head's mask, in time linear in the length of the context.

use nalgebra::DMatrix;

use crate::model::Mask;
use crate::number::{Rational, Ring};

/// A [`Mask`] as a recursion along the columns.
pub(super) enum Recursion<T> {
    Plain,
    /// With λ.
    Trace(T),
    /// With 1/(j + 1) for each column j.
    Centred(Vec<T>),
}

impl<T: Ring> Recursion<T> {
    /// For `count` columns. `constant` brings a fraction into `T`.
    pub fn new(mask: &Mask, count: usize, constant: &dyn Fn(&Rational) -> T) -> Self {
        match mask {
            Mask::Plain => Self::Plain,
            Mask::Trace(lambda) => Self::Trace(constant(lambda)),
            Mask::Centred => {
                Self::Centred((1..=count as i64).map(|seen| constant(&Rational::new(1, seen))).collect())
            }
        }
    }

    /// V ← V M.
    pub fn apply(&self, values: &mut DMatrix<T>) {
        let rows = values.nrows();
        let columns = values.as_mut_slice().chunks_exact_mut(rows);
        match self {
            Self::Plain => {}
            Self::Trace(lambda) => carry(columns.rev(), lambda),
            Self::Centred(shares) => {
                let mut sums = vec![T::zero(); rows];
                for (column, share) in columns.zip(shares) {
                    for (entry, sum) in column.iter_mut().zip(&mut sums) {
                        *sum = sum.plus(entry);
                        *entry = entry.minus(&sum.times(share));
                    }
                }
            }
        }
    }

    /// V ← V Mᵀ.
    pub fn apply_transposed(&self, values: &mut DMatrix<T>) {
        let rows = values.nrows();
        let columns = values.as_mut_slice().chunks_exact_mut(rows);
        match self {
            Self::Plain => {}
            Self::Trace(lambda) => carry(columns, lambda),
            Self::Centred(shares) => {
                let mut sums = vec![T::zero(); rows];
                for (column, share) in columns.zip(shares).rev() {
                    for (entry, sum) in column.iter_mut().zip(&mut sums) {
                        sum.add_times(entry, share);
                        *entry = entry.minus(sum);
                    }
                }
            }
        }
    }
}

/// Adds to each of the `columns`, in turn, λ times the one before it.
fn carry<'a, T: Ring>(columns: impl Iterator<Item = &'a mut [T]>, lambda: &T) {
    columns.reduce(|before, column| {
        column.iter_mut().zip(&*before).for_each(|(entry, carried)| entry.add_times(carried, lambda));
        column
    });
}
