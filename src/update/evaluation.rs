//! The result of one evaluation.

use nalgebra::Scalar;

use super::Entries;
use crate::error::Result;
use crate::model::{Free, Params};
use crate::number::{Field, Rational};

/// The expected update of θ at one depth, with its norm and the value error.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Evaluation<T = Rational, U = Params<T>> {
    /// The number of layers, L.
    pub depth: usize,
    /// J = ‖Δ‖₁.
    pub neu: T,
    /// The mean squared value error. J = 0 does not make it small.
    pub msve: T,
    /// Δ, in the shape of θ. Entries that are not free are 0.
    pub update: U,
}

fn norm<'a, T: Field>(entries: impl Iterator<Item = &'a T>) -> T {
    entries.filter(|entry| !entry.is_zero()).fold(T::zero(), |norm, entry| norm + entry.magnitude())
}

impl<T: Field> Evaluation<T> {
    pub(super) fn new(depth: usize, mut update: Params<T>, msve: T, free: Free) -> Self {
        update.add_up_ties();
        update.keep(free);
        Self { depth, neu: norm(update.entries()), msve, update }
    }
}

impl<T: Scalar> Evaluation<T> {
    /// The same evaluation with each number converted.
    pub(crate) fn map<U: Scalar>(&self, mut convert: impl FnMut(&T) -> U) -> Evaluation<U> {
        let (neu, msve) = (convert(&self.neu), convert(&self.msve));
        Evaluation { depth: self.depth, neu, msve, update: self.update.map(convert) }
    }
}

impl<T: Field> Evaluation<T, Vec<T>> {
    pub(super) fn flat(depth: usize, update: Vec<T>, msve: T) -> Self {
        Self { depth, neu: norm(update.iter()), msve, update }
    }

    pub(super) fn try_map<V>(&self, convert: impl Fn(&T) -> Result<V>) -> Result<Evaluation<V, Vec<V>>> {
        let (neu, msve) = (convert(&self.neu)?, convert(&self.msve)?);
        Ok(Evaluation {
            depth: self.depth,
            neu,
            msve,
            update: self.update.iter().map(convert).collect::<Result<_>>()?,
        })
    }
}

impl<T, U> Evaluation<T, U> {
    /// With J and the MSVE converted by `number`, and Δ by `update`.
    pub(crate) fn converted<V, W>(
        self,
        number: impl Fn(&T) -> V,
        update: impl FnOnce(U) -> W,
    ) -> Evaluation<V, W> {
        Evaluation {
            depth: self.depth,
            neu: number(&self.neu),
            msve: number(&self.msve),
            update: update(self.update),
        }
    }

    /// With J and the MSVE converted by `number`, and the number type of Δ hidden.
    pub(crate) fn erased<V>(self, number: impl Fn(&T) -> V) -> Evaluation<V, Entries>
    where
        U: Into<Entries>,
    {
        self.converted(number, Into::into)
    }
}

impl<U> Evaluation<f64, U> {
    /// Whether nothing overflowed. J adds up the size of every entry of Δ, so it speaks for them.
    pub(super) fn is_finite(&self) -> bool {
        self.neu.is_finite() && self.msve.is_finite()
    }
}
