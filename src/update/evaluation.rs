//! The result of one evaluation.

use crate::model::{Free, Params};
use crate::number::{Field, Rational};

/// The expected update of θ at one depth, with its norm and the value error.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Evaluation<T = Rational> {
    /// The number of layers, L.
    pub depth: usize,
    /// J = ‖Δ‖₁.
    pub neu: T,
    /// The mean squared value error. J = 0 does not make it small.
    pub msve: T,
    /// Δ, in the shape of θ. Entries that are not free are 0.
    pub update: Params<T>,
}

impl<T: Field> Evaluation<T> {
    pub(super) fn new(depth: usize, mut update: Params<T>, msve: T, free: Free) -> Self {
        update.add_up_ties();
        update.keep(free);
        let neu = update
            .entries()
            .filter(|entry| !entry.is_zero())
            .fold(T::zero(), |norm, entry| norm + entry.magnitude());
        Self { depth, neu, msve, update }
    }
}

impl<T: nalgebra::Scalar> Evaluation<T> {
    /// The same evaluation with each number converted.
    pub(crate) fn map<U: nalgebra::Scalar>(&self, mut convert: impl FnMut(&T) -> U) -> Evaluation<U> {
        Evaluation {
            depth: self.depth,
            neu: convert(&self.neu),
            msve: convert(&self.msve),
            update: self.update.map(convert),
        }
    }
}
