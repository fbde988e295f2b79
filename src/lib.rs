//! Exact checks of the theory of in-context temporal-difference learning.
//!
//! A linear Transformer with the parameters θ^TD runs TD learning in its forward pass. This crate
//! evaluates the norm J of the expected training update (the NEU) at any parameters, and decides
//! the claims that are made about it, in exact or certified arithmetic.
//!
//! ```
//! use ictd::{DMatrix, Neu, Params, Proposition, Rational, Search, Task, Verdict};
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
//! | state another layout, heads or construction | [`model`] |
//! | run any command of the program, with progress and cancelling | [`commands`], [`control`] |
//!
//! The default feature `cli` builds the `ictd` program. A library user can turn it off.

#[macro_use]
mod choices;

pub mod claim;
#[cfg(feature = "cli")]
mod cli;
pub mod commands;
pub mod control;
mod equilibrium;
mod error;
mod files;
#[doc(hidden)]
pub mod lean;
mod limit;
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

pub use claim::*;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::{run as run_program, run_on as run_program_on};
pub use error::{Error, ErrorKind, Result};
pub use files::*;
pub use model::{Construction, Free, Layer, Params};
pub use nalgebra::DMatrix;
pub use number::{Bounds, Rational};
pub use search::*;
pub use task::*;
pub use update::*;
