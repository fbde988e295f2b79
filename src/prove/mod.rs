//! Theorems about the forward pass, proved for every size and depth.
//!
//! A [`Theorem`] says that with some block matrices the forward pass runs some algorithm. `docs/proving.md` says
//! what a proof covers, and `examples/theorem.rs` is a longer example.
//!
//! ```
//! use ictd::model::Model;
//! use ictd::prove::{Axis, ProofVerdict, Runs, Theorem};
//!
//! let theorem = Theorem::new("regression", &Model::standard(), |x| {
//!     let (alpha, w) = (x.number("alpha"), x.state("w", &[Axis::Features], 0));
//!     let errors = x.rewards() - x.phi().dot(w);
//!     Runs::new()
//!         .p("reward", "reward", alpha)
//!         .q("phi", "phi", -1)
//!         .step("w", w + alpha * (x.weights() * errors).dot(x.phi()))
//!         .context("reward", errors)
//!         .query("reward", -x.query().dot(w))
//! })?;
//! assert_eq!(theorem.prove(&Default::default())?.verdict(), ProofVerdict::Proved);
//! # Ok::<(), ictd::Error>(())
//! ```

// Stating a theorem.
mod built_in;
mod draft;
mod expr;
mod symbols;
mod theorem;

// Deciding it. With the checks of `draft` and `expr`, these are all that `proved` trusts.
mod algebra;
mod expand;
mod induction;
mod layer;
mod proof;
mod term;

// Refuting it.
mod evaluate;
mod refute;
mod witness;

// Printing.
mod chain;
mod explain;
mod formula;
mod leftover;
mod notation;
mod page;
mod setting;
mod statement;

#[cfg(test)]
mod tests;

pub(crate) use algebra::Facts;
#[doc(hidden)]
pub use draft::Draft;
pub use draft::Runs;
pub use explain::Explanation;
pub use expr::Axis;
#[doc(hidden)]
pub use expr::{Binary, Expr, Input, Op, Unary};
pub use induction::Identity;
pub use layer::Column;
pub(crate) use layer::{Contents, activate, as_matrix};
pub use leftover::Leftover;
pub use proof::{Proof, ProofVerdict};
pub use symbols::{Symbol, Symbols};
pub use theorem::{Contexts, Theorem};
pub(crate) use theorem::{Entry, State};
pub use witness::{Assignment, Counterexample, Mismatch};
