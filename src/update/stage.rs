//! What the fast pass keeps of each layer.

use nalgebra::DMatrix;

use crate::number::Ring;

/// How a context is carried through the layers.
pub(super) enum Form<T> {
    /// As its Gram matrix G.
    Gram,
    /// As its columns X, which have these weights. No weights at all stand for weights of 1.
    Columns(DMatrix<T>),
}

/// The buffers of one layer.
pub(super) struct Stage<T> {
    /// G, or the columns X.
    pub state: DMatrix<T>,
    /// Three products of the state, which [`gram`](super::gram) and [`columns`](super::columns) name.
    pub kept: [DMatrix<T>; 3],
    /// u_{l+1}, and for columns Vᵀu_{l+1}.
    pub readout: [DMatrix<T>; 2],
    /// z_l, and for columns Kᵀz_l.
    pub query: [DMatrix<T>; 2],
}

impl<T: Ring> Stage<T> {
    pub fn new() -> Self {
        Self { state: DMatrix::zeros(0, 0), kept: empty(), readout: empty(), query: empty() }
    }
}

/// Buffers that take their shapes when they are first written.
pub(super) fn empty<T: Ring, const N: usize>() -> [DMatrix<T>; N] {
    std::array::from_fn(|_| DMatrix::zeros(0, 0))
}

/// `out = from`, in the storage that `out` has if the shape allows.
#[inline]
pub(super) fn copy<T: Ring>(out: &mut DMatrix<T>, from: &DMatrix<T>) {
    if out.shape() == from.shape() {
        out.as_mut_slice().clone_from_slice(from.as_slice())
    } else {
        *out = from.clone()
    }
}
