//! Anything that tasks can be drawn from by number.

use super::Task;
use crate::error::Result;
use crate::number::{Rational, Real};

/// A finite mixture of tasks. A [`Family`](super::Family) makes each one only when it is asked for.
pub trait Tasks<T = Rational>: Sync {
    /// The number of tasks.
    fn count(&self) -> usize;

    /// Task number `index`, which is below [`count`](Self::count).
    fn task(&self, index: usize) -> Result<Task<T>>;
}

impl<T: Real> Tasks<T> for Task<T> {
    fn count(&self) -> usize {
        1
    }

    fn task(&self, _: usize) -> Result<Task<T>> {
        Ok(self.clone())
    }
}

impl<T: Real> Tasks<T> for Vec<Task<T>> {
    fn count(&self) -> usize {
        self.len()
    }

    fn task(&self, index: usize) -> Result<Task<T>> {
        Ok(self[index].clone())
    }
}
