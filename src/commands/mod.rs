//! Every command of the program as a library call.
//!
//! Each module has an owned `Request`, whose `run` takes a [`Control`](crate::control::Control) and
//! gives a typed `Outcome`.

pub mod check;
pub mod construct;
pub mod equilibrium;
pub mod explain;
pub mod inspect;
pub mod limit;
pub mod neu;
mod origin;
pub mod plot;
pub mod prove;
pub mod replay;
pub mod search;
pub(crate) mod spec;
pub mod tasks;
pub mod train;
mod value;

pub use crate::files::{ArraySpec, Arrays, Axes, EqualLayers, ParamsOptions, TaskOptions, Trained};
pub use crate::report::{Figure, Table};
pub use spec::{ParamsSpec, TasksSpec};
pub use value::{Arith, Value};
