//! What is asked of a θ and a mixture, apart from both.

use super::Loss;
use crate::control::Control;
use crate::error::{Error, Result};
use crate::limits;
use crate::model::{Free, Params};
use crate::task::Context;

/// The part of an evaluation that is the same in every arithmetic.
#[derive(Clone, Debug)]
pub struct Question {
    pub depths: Vec<usize>,
    pub loss: Loss,
    pub context: Context,
    pub free: Free,
    /// The budget of an exact number.
    pub bits: usize,
    /// What a number may hold on the heap, if that is known beforehand.
    pub(super) heap_bytes: usize,
    pub control: Control,
}

impl Question {
    pub fn new(depths: Vec<usize>, loss: Loss, context: Context, free: Free, control: &Control) -> Self {
        Self {
            depths,
            loss,
            context,
            free,
            bits: limits::EXACT_BITS,
            heap_bytes: 0,
            control: control.clone(),
        }
    }

    pub fn deepest(&self) -> usize {
        self.depths.iter().copied().max().unwrap_or(0)
    }

    /// Checks the question itself, for `tasks` tasks, `groups` separate sums and numbers of `number_bytes` bytes.
    pub(super) fn check<T: nalgebra::Scalar>(
        &self,
        params: &Params<T>,
        tasks: usize,
        groups: usize,
        number_bytes: usize,
    ) -> Result<()> {
        let model = params.model();
        model.check_outputs_value()?;
        model.check_context(&self.context)?;
        if self.free == Free::Sparse && !model.has_standard_matrices() {
            return Err(Error::input(
                "the `sparse` entries are P's last row and Q's feature block for one head on the rows (φ; γφ′; r), which this model does not have; use ⟦free=all⟧",
            ));
        }
        self.check_size(tasks)?;
        self.depths.iter().try_for_each(|&depth| params.check_fit(params.dimension(), depth))?;
        limits::fits_memory(self.held(params.slices().map(<[T]>::len).sum(), groups) * number_bytes)
    }

    pub(super) fn check_size(&self, tasks: usize) -> Result<()> {
        if tasks == 0 || self.depths.is_empty() {
            return Err(Error::input("there is nothing to evaluate; give at least one task and one depth"));
        }
        Ok(())
    }

    /// The numbers that are held beside those of a pass, for a θ of so many `entries`: θ, its packed copy,
    /// one context's gradient, and a Δ for each depth in each of the `groups`.
    pub(super) fn held(&self, entries: usize, groups: usize) -> usize {
        (3 + groups * self.depths.len()) * entries
    }
}
