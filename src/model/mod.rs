//! The Transformer: its parameters, their closed forms, its literal forward pass, and the
//! algorithms that it is claimed to run.

pub(crate) mod algorithms;
mod construction;
mod literal;
mod params;

pub use construction::Construction;
pub(crate) use construction::{Algorithm, Theta, fixed_point_preconditioner};
pub(crate) use literal::outputs;
pub(crate) use params::Attention;
pub use params::{Free, Layer, Params};
