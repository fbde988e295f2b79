//! What the fast pass keeps of each layer.

use nalgebra::DMatrix;

use crate::model::Layer;
use crate::number::Ring;

/// How a context is carried through the layers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    /// As its Gram matrix G.
    Gram,
    /// As its columns X.
    Columns,
}

/// One layer of a [`Form`], with the buffers that it keeps between the passes. The `weights` are those
/// of the columns.
pub(super) trait Stage<T> {
    /// G, or the columns X.
    fn state(&self) -> &DMatrix<T>;

    fn state_mut(&mut self) -> &mut DMatrix<T>;

    /// Writes the next layer's state.
    fn advance(&mut self, layer: &Layer<T>, weights: &DMatrix<T>, next: &mut DMatrix<T>);

    /// u ← Aᵀu.
    fn carry_readout(&mut self, u: &mut DMatrix<T>);

    /// z ← A z.
    fn carry_query(&mut self, z: &mut DMatrix<T>);

    /// Adds this layer's gradient to `update`, and takes the adjoint of the next state to this one's.
    fn pull_back(&self, layer: &Layer<T>, weights: &DMatrix<T>, update: &mut Layer<T>, back: Back<'_, T>);
}

/// What the reverse pass hands from one layer to the one before.
pub(super) struct Back<'a, T> {
    pub adjoint: &'a mut DMatrix<T>,
    pub scratch: &'a mut [DMatrix<T>; 3],
    /// The context itself does not depend on θ, so the first layer needs no adjoint.
    pub needs_adjoint: bool,
}

/// Buffers that take their shapes when they are first written.
pub(super) fn empty<T: Ring, const N: usize>() -> [DMatrix<T>; N] {
    std::array::from_fn(|_| DMatrix::zeros(0, 0))
}
