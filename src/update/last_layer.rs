//! The last layer, which acts on the query alone: TF = u·z + (Pᵀu)ᵀ G (Qz), with u = −e_D.
//!
//! It needs only products with vectors. That matters most in exact arithmetic at a dense θ, where
//! the last state has the longest numbers by far.

use nalgebra::DMatrix;

use super::columns::weigh;
use super::stage::{Form, empty};
use crate::model::Layer;
use crate::number::{Mode, Ring, add_product, copy, multiply, transposed};

/// The context as the last layer gets it.
pub(super) struct Carried<'a, T> {
    pub form: Form,
    pub state: &'a DMatrix<T>,
    pub weights: &'a DMatrix<T>,
}

pub(super) struct LastLayer<T> {
    u: DMatrix<T>,
    p_u: Side<T>,
    q_z: Side<T>,
}

/// A vector y on one side of G.
struct Side<T> {
    vector: DMatrix<T>,
    /// G y.
    image: DMatrix<T>,
    /// W Xᵀ y, if the state is the columns.
    scores: DMatrix<T>,
}

impl<T: Ring> Side<T> {
    fn new() -> Self {
        let [vector, image, scores] = empty();
        Self { vector, image, scores }
    }

    fn find_image(&mut self, &Carried { form, state, weights }: &Carried<'_, T>) {
        match form {
            Form::Columns => {
                multiply(&mut self.scores, transposed(state), &self.vector, Mode::Set);
                weigh(&mut self.scores, weights);
                multiply(&mut self.image, state, &self.scores, Mode::Set);
            }
            Form::Gram => multiply(&mut self.image, state, &self.vector, Mode::Set),
        }
    }
}

impl<T: Ring> LastLayer<T> {
    pub fn new() -> Self {
        Self { u: DMatrix::zeros(0, 0), p_u: Side::new(), q_z: Side::new() }
    }

    /// `out = Aᵀu`.
    pub fn readout(&mut self, layer: &Layer<T>, context: &Carried<'_, T>, out: &mut DMatrix<T>) {
        let size = context.state.nrows();
        if self.u.len() != size {
            self.u = DMatrix::zeros(size, 1);
            self.u[size - 1] = -T::one();
        }
        multiply(&mut self.p_u.vector, transposed(&layer.p), &self.u, Mode::Set);
        self.p_u.find_image(context);
        copy(out, &self.u);
        add_product(out, transposed(&layer.q), &self.p_u.image);
    }

    /// ΔP += u (GQz)ᵀ and ΔQ += (GPᵀu) zᵀ, after a [`readout`](Self::readout).
    pub fn add_gradient(
        &mut self,
        layer: &Layer<T>,
        context: &Carried<'_, T>,
        z: &DMatrix<T>,
        update: &mut Layer<T>,
    ) {
        multiply(&mut self.q_z.vector, &layer.q, z, Mode::Set);
        self.q_z.find_image(context);
        add_product(&mut update.p, &self.u, transposed(&self.q_z.image));
        add_product(&mut update.q, &self.p_u.image, transposed(z));
    }

    /// Writes the adjoint of the state, after [`add_gradient`](Self::add_gradient). G is symmetric,
    /// so each side has a term.
    pub fn adjoint(&self, form: Form, out: &mut DMatrix<T>) {
        for (left, right, mode) in [(&self.p_u, &self.q_z, Mode::Set), (&self.q_z, &self.p_u, Mode::Add)] {
            let right = if form == Form::Gram { &right.vector } else { &right.scores };
            multiply(out, &left.vector, transposed(right), mode);
        }
    }
}
