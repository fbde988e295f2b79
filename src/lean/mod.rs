//! Lake projects in which Lean checks a result.
#![allow(dead_code)]

mod project;

pub use project::Project;

use crate::control::Control;
use crate::error::{Error, Result};
use crate::model::{Free, Params};
use crate::number::Rational;
use crate::prove::Theorem;
use crate::task::{Context, Tasks};
use crate::update::Loss;

/// What exact arithmetic gave for one θ, context and depth.
#[derive(Clone, Copy, Debug)]
pub struct Evaluated<'a> {
    /// What the user calls θ.
    pub name: &'a str,
    /// θ.
    pub params: &'a Params,
    /// The context.
    pub context: &'a Context,
    /// The number of layers.
    pub depth: usize,
    /// J.
    pub neu: &'a Rational,
    /// The mean squared value error.
    pub msve: &'a Rational,
}

/// The project that proves `theorem` for every size, depth and ordered field.
pub fn forward(_: &Theorem) -> Result<Project> {
    Err(Error::input("this export is not written yet"))
}

/// The project that proves that J tends to 0 with depth.
pub fn limit(_: &Params, _: &dyn Tasks, _: Loss, _: &Context, _: &Control) -> Result<Project> {
    Err(Error::input("this export is not written yet"))
}

/// The project that evaluates the specification, and builds only if it gets these values.
pub fn neu(_: &[Evaluated<'_>], _: &dyn Tasks, _: Loss, _: Free) -> Result<Project> {
    Err(Error::input("this export is not written yet"))
}
