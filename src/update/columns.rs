//! The context carried as its D×n columns X, with the weights W:
//!
//! ```text
//! V = P X W,   K = Qᵀ X,   S = Kᵀ X,   X ← X + V S
//! ```
//!
//! So A = I + V Kᵀ. A layer costs O(D²n), which beats the Gram matrix when there are fewer columns
//! than rows. `Ictd.columns_pass` proves these formulas.

use std::mem::swap;

use nalgebra::DMatrix;

use super::stage::{Back, Stage, empty};
use crate::model::Layer;
use crate::number::{ANY, Products, Ring, transposed};

/// A stage for `count` columns of `size` rows. Vectors have constant sizes for the shapes of the `model`
/// context on 3 to 5 states with one-hot features.
pub(super) fn stage_for<T: Ring>(size: usize, count: usize) -> Box<dyn Stage<T>> {
    if const { T::IS_VECTOR } {
        match (size, count) {
            (7, 3) => return ColumnStage::<T, 7, 3>::boxed(),
            (9, 4) => return ColumnStage::<T, 9, 4>::boxed(),
            (11, 5) => return ColumnStage::<T, 11, 5>::boxed(),
            _ => {}
        }
    }
    ColumnStage::<T, ANY, ANY>::boxed()
}

struct ColumnStage<T, const D: usize, const N: usize> {
    columns: DMatrix<T>,
    values: DMatrix<T>,
    keys: DMatrix<T>,
    scores: DMatrix<T>,
    /// u_{l+1}, and Vᵀ times it.
    u: DMatrix<T>,
    values_u: DMatrix<T>,
    /// z_l, and Kᵀ times it.
    z: DMatrix<T>,
    keys_z: DMatrix<T>,
}

impl<T: Ring, const D: usize, const N: usize> ColumnStage<T, D, N> {
    fn boxed() -> Box<dyn Stage<T>> {
        let [columns, values, keys, scores, u, values_u, z, keys_z] = empty();
        Box::new(Self { columns, values, keys, scores, u, values_u, z, keys_z })
    }

    /// Writes `scores` = `read`ᵀ·`vector`, and `out` = `vector` + `written`·`scores`.
    fn carry(
        vector: &DMatrix<T>,
        [read, written]: [&DMatrix<T>; 2],
        scores: &mut DMatrix<T>,
        out: &mut DMatrix<T>,
    ) {
        T::vectorised(
            #[inline(always)]
            || {
                Products::<T, N, 1>::of::<D>(transposed(read), vector).write(scores);
                Products::<T, D, 1>::of::<N>(written, &*scores).write_plus(vector, out);
            },
        );
    }
}

impl<T: Ring, const D: usize, const N: usize> Stage<T> for ColumnStage<T, D, N> {
    fn state(&self) -> &DMatrix<T> {
        &self.columns
    }

    fn state_mut(&mut self) -> &mut DMatrix<T> {
        &mut self.columns
    }

    fn advance(&mut self, layer: &Layer<T>, weights: &DMatrix<T>, next: &mut DMatrix<T>) {
        let Self { columns, values, keys, scores, .. } = self;
        T::vectorised(
            #[inline(always)]
            || {
                Products::<T, D, N>::of::<D>(&layer.p, &*columns).write(values);
                weigh(values, weights);
                Products::<T, D, N>::of::<D>(transposed(&layer.q), &*columns).write(keys);
                Products::<T, N, N>::of::<D>(transposed(keys), &*columns).write(scores);
                Products::<T, D, N>::of::<N>(&*values, &*scores).write_plus(columns, next);
            },
        );
    }

    fn carry_readout(&mut self, u: &mut DMatrix<T>) {
        swap(&mut self.u, u);
        Self::carry(&self.u, [&self.values, &self.keys], &mut self.values_u, u);
    }

    fn carry_query(&mut self, z: &mut DMatrix<T>) {
        swap(&mut self.z, z);
        Self::carry(&self.z, [&self.keys, &self.values], &mut self.keys_z, z);
    }

    /// ```text
    /// V̄ = (X̄ Sᵀ + u zᵀK) W,   S̄ = Vᵀ X̄,   K̄ = X S̄ᵀ + z uᵀV,
    /// ΔP += V̄ Xᵀ,   ΔQ += X K̄ᵀ,   X̄ += K S̄ + Pᵀ V̄ + Q K̄
    /// ```
    fn pull_back(&self, layer: &Layer<T>, weights: &DMatrix<T>, update: &mut Layer<T>, back: Back<'_, T>) {
        let Self { columns, values, keys, scores, u, values_u, z, keys_z } = self;
        let Back { adjoint, scratch: [by_values, by_scores, by_keys], needs_adjoint } = back;
        T::vectorised(
            #[inline(always)]
            || {
                Products::<T, D, N>::of::<N>(&*adjoint, transposed(scores))
                    .plus::<1>(u, transposed(keys_z))
                    .write(by_values);
                weigh(by_values, weights);
                Products::<T, N, N>::of::<D>(transposed(values), &*adjoint).write(by_scores);
                Products::<T, D, N>::of::<N>(columns, transposed(by_scores))
                    .plus::<1>(z, transposed(values_u))
                    .write(by_keys);
                Products::<T, D, D>::of::<N>(&*by_values, transposed(columns)).add_to(&mut update.p);
                Products::<T, D, D>::of::<N>(columns, transposed(by_keys)).add_to(&mut update.q);
                if needs_adjoint {
                    Products::<T, D, N>::of::<N>(keys, &*by_scores)
                        .plus::<D>(transposed(&layer.p), &*by_values)
                        .plus::<D>(&layer.q, &*by_keys)
                        .add_to(adjoint);
                }
            },
        );
    }
}

/// Multiplies each column of a matrix, or each entry of a vector, by its weight. No weights at all
/// stand for weights of 1.
#[inline]
pub(super) fn weigh<T: Ring>(matrix: &mut DMatrix<T>, weights: &DMatrix<T>) {
    let Some(rows) = matrix.len().checked_div(weights.len()) else { return };
    for (entries, weight) in matrix.as_mut_slice().chunks_exact_mut(rows).zip(weights.as_slice()) {
        entries.iter_mut().for_each(|entry| *entry = entry.times(weight));
    }
}
