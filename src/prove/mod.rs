//! Theorems about the forward pass, proved for every size and depth.

mod expr;
mod theorem;

pub use expr::Axis;
#[doc(hidden)]
pub use expr::{Binary, Expr, Input, Op, Unary};
pub use theorem::{Contexts, Theorem};
#[allow(unused_imports)]
pub(crate) use theorem::{Entry, Held, Matrices, Parameter, State};
