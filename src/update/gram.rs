//! The context carried as its Gram matrix: G ← A G Aᵀ with A = I + P G Q.
//!
//! A layer costs O(D³) at any context length. The adjoint is kept symmetric, as S = H + Hᵀ for
//! the derivative H of the output with respect to G. `Ictd.gram_reverse_pass` proves these formulas.

use nalgebra::DMatrix;

use super::stage::{Back, Stage, empty};
use crate::model::Layer;
use crate::number::{Mode, Ring, add_product, copy, multiply, transposed};

/// Writes P G and A.
pub(super) fn form_map<T: Ring>(
    layer: &Layer<T>,
    gram: &DMatrix<T>,
    p_gram: &mut DMatrix<T>,
    map: &mut DMatrix<T>,
) {
    multiply(p_gram, &layer.p, gram, Mode::Set);
    multiply(map, &*p_gram, &layer.q, Mode::Set);
    for index in 0..map.nrows() {
        map[(index, index)] += T::one();
    }
}

pub(super) struct GramStage<T> {
    gram: DMatrix<T>,
    p_gram: DMatrix<T>,
    /// A.
    map: DMatrix<T>,
    map_gram: DMatrix<T>,
    /// u_{l+1}.
    u: DMatrix<T>,
    /// z_l.
    z: DMatrix<T>,
}

impl<T: Ring> GramStage<T> {
    pub fn new() -> Self {
        let [gram, p_gram, map, map_gram, u, z] = empty();
        Self { gram, p_gram, map, map_gram, u, z }
    }
}

impl<T: Ring> Stage<T> for GramStage<T> {
    fn state(&self) -> &DMatrix<T> {
        &self.gram
    }

    fn state_mut(&mut self) -> &mut DMatrix<T> {
        &mut self.gram
    }

    fn advance(&mut self, layer: &Layer<T>, _: &DMatrix<T>, next: &mut DMatrix<T>) {
        form_map(layer, &self.gram, &mut self.p_gram, &mut self.map);
        multiply(&mut self.map_gram, &self.map, &self.gram, Mode::Set);
        multiply(next, &self.map_gram, transposed(&self.map), Mode::Symmetric);
    }

    fn carry_readout(&mut self, u: &mut DMatrix<T>) {
        copy(&mut self.u, u);
        multiply(u, transposed(&self.map), &self.u, Mode::Set);
    }

    fn carry_query(&mut self, z: &mut DMatrix<T>) {
        copy(&mut self.z, z);
        multiply(z, &self.map, &self.z, Mode::Set);
    }

    /// ```text
    /// B = S A G + u zᵀ,   ΔP += B Qᵀ G,   ΔQ += (P G)ᵀ B,   S ← Aᵀ S A + N + Nᵀ with N = Pᵀ B Qᵀ
    /// ```
    fn pull_back(&self, layer: &Layer<T>, _: &DMatrix<T>, update: &mut Layer<T>, back: Back<'_, T>) {
        let (
            Self { gram, p_gram, map, map_gram, u, z },
            Back { adjoint, scratch: [b, b_q, spare], needs_adjoint },
        ) = (self, back);
        multiply(b, &*adjoint, map_gram, Mode::Set);
        add_product(b, u, transposed(z));
        multiply(b_q, &*b, transposed(&layer.q), Mode::Set);
        add_product(&mut update.p, &*b_q, gram);
        add_product(&mut update.q, transposed(p_gram), &*b);
        if !needs_adjoint {
            return;
        }
        multiply(spare, &*adjoint, map, Mode::Set);
        multiply(adjoint, transposed(map), &*spare, Mode::Symmetric);
        multiply(spare, transposed(&layer.p), &*b_q, Mode::Set);
        let (size, n) = (spare.nrows(), spare.as_slice());
        for (column, entries) in adjoint.as_mut_slice().chunks_exact_mut(size).enumerate() {
            for (row, entry) in entries.iter_mut().enumerate() {
                *entry += n[column * size + row].plus(&n[row * size + column]);
            }
        }
    }
}
