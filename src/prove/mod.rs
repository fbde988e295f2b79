//! Theorems about the forward pass, proved for every size and depth.
#![allow(dead_code)]

mod algebra;
mod built_in;
mod draft;
mod evaluate;
mod expand;
mod expr;
mod induction;
mod layer;
mod refute;
mod symbols;
mod term;
mod theorem;
mod witness;

pub(crate) use algebra::Facts;
#[doc(hidden)]
pub use draft::Draft;
pub use draft::Runs;
pub use expr::Axis;
#[doc(hidden)]
pub use expr::{Binary, Expr, Input, Op, Unary};
pub use symbols::{Symbol, Symbols};
pub use theorem::{Contexts, Theorem};
#[allow(unused_imports)]
pub(crate) use theorem::{Entry, Held, Matrices, Parameter, State};
pub use witness::{Assignment, Counterexample, Mismatch};

#[test]
fn each_built_in_construction_has_a_proved_theorem() {
    for name in crate::Construction::NAMES {
        assert!(Theorem::built_in(name).unwrap().holds_with(Facts::All).unwrap(), "{name}");
    }
}
