//! The first layer's map A = I + P G Q as a matrix, under a G that changes by a few columns at a time.
//!
//! A change δ = Y Xᵀ in G changes A by (P Y)(Qᵀ X)ᵀ. The gradient is a sum over all the G_t, with
//! the adjoint Ā_t of each one's map. Summing by parts, with C_t = Ā_0 + … + Ā_t,
//!
//! ```text
//! ΔP = Σ Ā_t Qᵀ G_t = C_last Qᵀ G_last − Σ C_t Qᵀ δ_t,   where G_{t+1} = G_t + δ_t
//! ```
//!
//! and ΔQ = Σ G_t Pᵀ Ā_t likewise. So only the first and the last G take products of whole matrices.

use nalgebra::DMatrix;

use super::gram::form_map;
use super::stage::empty;
use crate::model::Layer;
use crate::number::{Mode, Ring, add_product, multiply, transposed};

pub(super) struct FirstMap<T> {
    pub map: DMatrix<T>,
    /// C: the adjoints of the map that have not been settled.
    pub adjoint: DMatrix<T>,
    square: DMatrix<T>,
    thin: [DMatrix<T>; 3],
}

impl<T: Ring> FirstMap<T> {
    pub fn new() -> Self {
        let [map, adjoint, square] = empty();
        Self { map, adjoint, square, thin: empty() }
    }

    /// Forms the map of `gram`.
    pub fn start(&mut self, layer: &Layer<T>, gram: &DMatrix<T>) {
        form_map(layer, gram, &mut self.square, &mut self.map);
        self.adjoint = DMatrix::zeros(gram.nrows(), gram.nrows());
    }

    /// Follows the symmetric change `left`·`right`ᵀ in G, and takes its term off `update`.
    pub fn shift(&mut self, layer: &Layer<T>, left: &DMatrix<T>, right: &DMatrix<T>, update: &mut Layer<T>) {
        let negate =
            |matrix: &mut DMatrix<T>| matrix.as_mut_slice().iter_mut().for_each(|x| *x = x.negated());
        let [values, keys, term] = &mut self.thin;
        multiply(values, &layer.p, left, Mode::Set);
        multiply(keys, transposed(&layer.q), right, Mode::Set);
        add_product(&mut self.map, &*values, transposed(keys));
        multiply(term, &self.adjoint, &*keys, Mode::Set);
        negate(term);
        add_product(&mut update.p, &*term, transposed(left));
        multiply(term, transposed(&self.adjoint), &*values, Mode::Set);
        negate(term);
        add_product(&mut update.q, right, transposed(term));
    }

    /// Adds the term of the present `gram` to `update`, which makes it whole.
    pub fn settle(&mut self, layer: &Layer<T>, gram: &DMatrix<T>, update: &mut Layer<T>) {
        multiply(&mut self.square, &self.adjoint, transposed(&layer.q), Mode::Set);
        add_product(&mut update.p, &self.square, gram);
        multiply(&mut self.square, transposed(&layer.p), &self.adjoint, Mode::Set);
        add_product(&mut update.q, gram, &self.square);
        self.adjoint.as_mut_slice().fill(T::zero());
    }
}
