//! Exact checks of the theory of in-context temporal-difference learning.
//!
//! A linear Transformer with the parameters θ^TD runs TD learning in its forward pass. This crate
//! evaluates the norm J of the expected training update (the NEU) at any parameters, and decides
//! the claims that are made about it, in exact or certified arithmetic.
//!
//! ```
//! use ictd::claim::Proposition;
//! use ictd::{DMatrix, Neu, Params, Rational, Search, Task, Verdict};
//!
//! // One state with reward 1 and γ = ½.
//! let task = Task::new(Rational::new(1, 2), DMatrix::identity(1, 1), vec![1.into()])?;
//! let td = Params::td(1)?;
//!
//! // J vanishes with depth, but it is not 0 at a fixed depth, and at first it even rises.
//! let results = Neu::new(&td, [1, 2, 64]).exact(&task)?;
//! assert_eq!(results[0].neu, Rational::new(5, 2));
//! assert_eq!(results[1].neu, Rational::new(97, 32));
//! assert!(results[2].neu < "1e-17".parse()?);
//!
//! // So "θ^TD minimises J at each fixed depth" has a counterexample.
//! let report = Search::of(Proposition::named("finite-depth-minimizer")?).run()?;
//! assert_eq!(report.verdict(), Verdict::Refuted);
//! # Ok::<(), ictd::Error>(())
//! ```
//!
//! | to | use |
//! |---|---|
//! | state tasks | [`Task`], [`Family`], [`read_tasks`] |
//! | state parameters | [`Params`], [`Construction`], [`read_params`] |
//! | evaluate Δ, J and the value error | [`Neu`] |
//! | decide a claim on many cases | [`Check`], [`Search`], [`Witness`] |
//! | state a new claim | [`claim::Proposition`], [`Judge`], [`Finding`] |
//! | prove what a forward pass runs, for every size | [`prove`] |
//! | state another layout, heads or construction | [`model`] |
//! | check, search, replay or evaluate, with progress and cancelling | [`commands`], [`control`] |
//!
//! The default feature `cli` builds the `ictd` program. A library user can turn it off. The feature
//! `proptest` adds the module `strategies`, which draws tasks and parameters for your own property tests.

#[macro_use]
mod choices;

mod asymptotics;
pub mod claim;
#[cfg(feature = "cli")]
mod cli;
pub mod commands;
pub mod control;
mod equilibrium;
mod error;
mod files;
mod lean;
mod limits;
mod message;
mod meter;
pub mod model;
mod number;
pub mod prove;
mod report;
mod search;
mod settings;
#[cfg(any(test, feature = "proptest"))]
pub mod strategies;
mod task;
#[cfg(test)]
mod testing;
mod train;
mod update;

pub use claim::{Assumption, Case, Finding, Judge};
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::{run as run_program, run_on as run_program_on};
pub use error::{Error, ErrorKind, Result};
pub use files::{read_params, read_tasks, write_params};
pub use model::{Construction, Free, Layer, Params};
pub use nalgebra::DMatrix;
pub use number::{Bounds, Rational};
pub use search::{Check, Report, Search, Verdict, Witness};
pub use task::{Context, Family, Step, Task, Tasks};
pub use update::{Evaluation, Lambda, Loss, Neu};

/// What only the Python package needs. Like every hidden item, it can change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::files::{Destination, Writer};
    pub use crate::update::{Call, OwnModel, WeightedContext};
}
