//! Exact checks of the theory of in-context temporal-difference learning.

#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

mod claim;
#[cfg(feature = "cli")]
mod cli;
mod error;
mod files;
mod limits;
mod model;
mod number;
#[cfg(feature = "cli")]
mod report;
mod search;
mod settings;
mod task;
#[cfg(test)]
mod testing;
#[cfg(feature = "cli")]
mod train;
mod update;

pub use claim::{Assumption, Case, Claim, Finding, Judge};
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::run as run_program;
pub use error::{Error, ErrorKind, Result};
pub use model::{Construction, Free, Layer, Params};
pub use nalgebra::DMatrix;
pub use number::{Bounds, Rational};
pub use search::{Check, Report, Search, Verdict, Witness};
pub use task::{Context, Family, Task, Tasks};
pub use update::{Evaluation, Loss, Neu};
