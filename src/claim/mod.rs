//! Claims: how to state one, what the built-in ones assume, and how one case is decided.
//!
//! A claim is a name, a sentence, its assumptions and a test. The test is handed a [`Case`] and a
//! [`Judge`], computes with the judge's [`Number`]s, and returns a [`Finding`]. It never picks an
//! arithmetic. [`Proposition`] has an example, and [`Check`](crate::Check) and
//! [`Search`](crate::Search) try a claim on many cases.

mod admission;
mod assumption;
mod built_in;
mod case;
mod comparison;
mod decide;
mod describe;
mod draws;
mod failure;
mod finding;
mod in_the_limit;
mod judge;
mod passes;
mod proposition;
mod scope;
mod shape;
mod subject;
mod symmetry;
#[cfg(test)]
mod tests;

pub(crate) use admission::Exclusion;
pub use assumption::Assumption;
pub(crate) use built_in::{SCALE, mixture_bounds, neu_name, sharp_depth};
pub use case::Case;
pub use comparison::Relation;
pub(crate) use comparison::{AGREED_DIGITS, Closeness, Comparison, Sharpness, Shown, Standing};
pub(crate) use decide::{Decision, decide};
pub(crate) use describe::fill;
pub(crate) use draws::{DrawSeed, Drawn, Draws, below};
pub use failure::Failure;
pub use finding::Finding;
pub use in_the_limit::InTheLimit;
pub use judge::Judge;
pub(crate) use judge::Method;
pub use passes::Forward;
pub use proposition::Proposition;
pub use scope::Proof;
pub(crate) use scope::{Depths, Scope, Sizes, Span};
pub(crate) use shape::Shape;
pub(crate) use subject::{Stepped, Subject, fixed_point_layer};
pub(crate) use symmetry::Symmetry;

pub use crate::number::Number;
pub use crate::task::Batch;
