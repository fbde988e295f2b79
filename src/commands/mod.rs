//! The commands `check`, `search`, `replay` and `neu` as library calls.
//!
//! Each module has an owned `Request`, whose `run` takes a [`Control`](crate::control::Control) and
//! gives a typed `Outcome`. The modules of the other commands are hidden. They are there for the Python package, and
//! can change in any release.

pub mod check;
#[doc(hidden)]
pub mod construct;
#[doc(hidden)]
pub mod equilibrium;
#[doc(hidden)]
pub mod explain;
#[doc(hidden)]
pub mod inspect;
#[doc(hidden)]
pub mod limit;
pub mod neu;
mod origin;
#[doc(hidden)]
pub mod plot;
#[doc(hidden)]
pub mod prove;
pub mod replay;
pub mod search;
pub(crate) mod spec;
#[doc(hidden)]
pub mod tasks;
#[doc(hidden)]
pub mod train;
mod value;

pub use crate::files::{ArraySpec, Arrays, Axes, EqualLayers, ParamsOptions, TaskOptions, Trained};
pub use crate::report::{Figure, Table};
pub use spec::{ParamsSpec, TasksSpec};
pub use value::{Arith, Value};
