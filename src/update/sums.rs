//! The sums that every pass adds its contexts to.

use super::Bundle;
use crate::error::Result;
use crate::limits;
use crate::model::Params;
use crate::number::Ring;

/// Sums over contexts that have not yet been divided by the total weight.
pub(super) struct Sums<T> {
    /// The squared value error and the update at each depth.
    pub by_depth: Vec<(T, Params<T>)>,
}

pub(super) trait Engine<T> {
    /// Adds the weighted squared value error and update at each of the `depths`.
    fn add(&mut self, bundle: &Bundle<T>, depths: &[usize], sums: &mut Sums<T>) -> Result<()>;
}

impl<T: Ring> Sums<T> {
    pub fn zero<U: nalgebra::Scalar>(params: &Params<U>, depths: &[usize]) -> Self {
        let at = |&depth: &usize| (T::zero(), params.map(|_| T::zero()).truncated(depth));
        Self { by_depth: depths.iter().map(at).collect() }
    }

    pub fn merged(mut self, other: Self) -> Result<Self> {
        for ((error, update), (more_error, more)) in self.by_depth.iter_mut().zip(other.by_depth) {
            *error += more_error;
            update.entries_mut().zip(more.entries()).for_each(|(entry, more)| *entry = entry.plus(more));
            // Tasks with unrelated denominators lengthen an exact sum without end.
            let remedy = "use ⟦arith=certified⟧, or fewer tasks";
            limits::at_most(error.bits(), 4 * limits::EXACT_BITS, "bits in an exact sum", remedy)?;
        }
        Ok(self)
    }
}
