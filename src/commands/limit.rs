//! `ictd limit`: whether J vanishes, persists or diverges as the depth grows.
//!
//! ```
//! use ictd::commands::limit::{Request, Trend};
//!
//! let outcome = Request::new("td:step=1/2", "boyan:count=3").run(&Default::default())?;
//! assert_eq!(outcome.verdict, Trend::Vanishes);
//! assert_eq!(outcome.rate.rounded(5), "0.95");
//! # Ok::<(), ictd::Error>(())
//! ```

use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{ParamsSpec, TasksSpec, Value};
pub use crate::asymptotics::Trend;
use crate::asymptotics::{Limit, Looped, Reason, check_features};
use crate::control::Control;
use crate::error::{Error, ErrorKind, Result};
use crate::files::Writer;
use crate::number::{Rational, Rounding};
use crate::task::Context;
use crate::update::Loss;

const DIGITS: usize = 10;
const CURVE: &str = "follow J along a depth curve with `neu` and ⟦depth=1..100⟧";

/// The question of what the outputs and J do in the limit of depth.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Request {
    /// Looped parameters of the `sparse` shape: P is 0 above its last row, and Q in its last row and column.
    #[serde(skip)]
    pub params: ParamsSpec,
    /// The mixture, with any features and discounts.
    #[serde(skip)]
    pub tasks: TasksSpec,
    /// The target of the update.
    pub loss: Loss,
    /// `model`, `trajectory:inf` or a path. `None` is the context that the parameters were trained on, if their
    /// file records one, and otherwise `model`.
    pub context: Option<Context>,
    /// A folder for a Lake project in which Lean proves that J vanishes. Any other verdict is then an error.
    pub lean: Option<PathBuf>,
}

/// What the outputs and J do in the limit. It displays as a few lines of text.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Outcome {
    /// What J does, both with all entries free and with the sparse ones.
    pub verdict: Trend,
    /// Why, in a sentence.
    pub reason: String,
    /// The largest spectral radius of any task's M, leaving out an eigenvalue 1 that is not excited.
    pub rate: Value,
    /// The limit of the MSVE, if the outputs converge.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub msve: Option<Rational>,
    /// If J persists, the limit of ΔP's last row in the φ columns.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub update_row: Option<Vec<Rational>>,
    /// If J persists, a positive lower bound on its limit inferior: the 1-norm of that row.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub neu_floor: Option<Rational>,
    /// In a mixture that diverges or is undecided, the number of the first task that the reason is about.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub task: Option<usize>,
    /// If J vanishes, a power k with ‖M^k‖∞ < 1 on every task of positive weight, where one was found.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub power: Option<u64>,
    /// The Lean theorem whose hypotheses that power completes, if it covers these parameters, tasks and loss.
    pub lean: Option<&'static str>,
    /// The file that states the result in the project that [`Request::lean`] asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lean_statement: Option<PathBuf>,
    #[serde(skip)]
    skips_unit: bool,
    /// Whether M is the I − CA of TD or of the residual gradient.
    #[serde(skip)]
    is_construction: bool,
}

impl Request {
    /// The limit of `params` on `tasks`.
    pub fn new(params: impl Into<ParamsSpec>, tasks: impl Into<TasksSpec>) -> Self {
        Self { params: params.into(), tasks: tasks.into(), ..Self::default() }
    }

    /// Decides the limit, in exact and certified arithmetic.
    pub fn run(&self, control: &Control) -> Result<Outcome> {
        let opened = self.params.open::<Rational>(control)?;
        let context = self.fixed_context(opened.trained.context, control)?;
        let tasks = self.tasks.open(control)?;
        if tasks.count() == 0 {
            return Err(Error::input("there is no task; give at least one"));
        }
        let misfit = |error: Error| match error.kind() {
            ErrorKind::Input => error.at(format!("{} on {}", self.params, self.tasks)),
            _ => error,
        };
        let dimension = tasks.task(0)?.dimension();
        check_features(dimension)?;
        let params = || opened.theta.fitted(dimension, 1).map_err(misfit);
        let looped = Looped::of(&params()?).map_err(|flaw| {
            Error::input(format!(
                "{}: the limit is decided for looped parameters of the `sparse` shape, but {flaw}; {CURVE}",
                self.params
            ))
        })?;
        if opened.radius.is_some() {
            control.note("the limit is that of the centre of the certificate's box");
        }
        let limit = looped.limit(&*tasks, self.loss, &context, control).map_err(misfit)?;
        let mut outcome = Outcome::new(limit, looped.is_construction(), tasks.count());
        if let Some(folder) = &self.lean {
            if outcome.verdict != Trend::Vanishes {
                return Err(Error::input(format!(
                    "⟦lean⟧ exports a proof that J vanishes, but the verdict is `{}`; leave it out",
                    outcome.verdict
                )));
            }
            let project = crate::lean::limit(&params()?, &*tasks, self.loss, &context, control)?;
            let writer = Writer::sparing(self.params.inputs().chain(self.tasks.inputs()));
            outcome.lean_statement = Some(project.save(folder, &writer)?);
        }
        Ok(outcome)
    }

    /// The context that was asked for, or else the one that the parameters were `trained` on.
    fn fixed_context(&self, trained: Option<Context>, control: &Control) -> Result<Context> {
        let context = self.context.clone().or(trained).unwrap_or_default();
        let origin = if self.context.is_none() { ", which the parameters were trained on," } else { "" };
        if let Context::Trajectory(_) = context {
            return Err(Error::input(format!(
                "`{context}`{origin} is a random context, and the limit is decided for a fixed one; use ⟦context=trajectory:inf⟧ or a path, or {CURVE}"
            )));
        }
        if self.context.is_none() && context != Context::default() {
            control.note(format!("the context is `{context}`, which the parameters were trained on"));
        }
        Ok(context)
    }
}

impl Outcome {
    fn new(limit: Limit, is_construction: bool, tasks: usize) -> Self {
        Self {
            verdict: limit.verdict(),
            reason: limit.reason.to_string(),
            neu_floor: if let Reason::ErrorRemains(floor) = limit.reason { Some(floor) } else { None },
            rate: Value::Certified { bounds: limit.rate, digits: DIGITS + 3 },
            msve: limit.msve,
            update_row: limit.row,
            task: limit.task.filter(|_| tasks > 1),
            power: limit.power,
            lean: limit.theorem,
            lean_statement: None,
            skips_unit: limit.skips_unit,
            is_construction,
        }
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let place = self.task.map_or_else(String::new, |task| format!(" (see task {task})"));
        writeln!(formatter, "{}{place}: {}\n", self.verdict, self.reason)?;
        let aside = match &self.rate {
            _ if self.skips_unit => ", without an eigenvalue 1 that is not excited",
            Value::Certified { bounds, .. } if self.msve.is_some() && *bounds.lo() >= 1.into() => {
                ", from an eigenvalue that the outputs do not show"
            }
            _ => "",
        };
        let matrix = if self.is_construction { "M = I − CA" } else { "M" };
        write!(formatter, "rate   {} (the spectral radius of {matrix}{aside})", self.rate.rounded(DIGITS))?;
        if let Some(msve) = &self.msve {
            write!(formatter, "\nMSVE   {} in the limit", Value::Exact(msve.clone()).cell(DIGITS))?;
        }
        if let Some(floor) = &self.neu_floor {
            write!(formatter, "\nJ      at least {} in the limit", floor.decimal(DIGITS, Rounding::Down))?;
        }
        if let (Some(theorem), Some(power)) = (self.lean, self.power) {
            write!(
                formatter,
                "\nLean   {theorem} proves it, as ‖M^{power}‖∞ < 1 and e = 0 on each task of positive weight"
            )?;
        }
        if let Some(path) = &self.lean_statement {
            write!(formatter, "\n\nWrote {}. To check it, run `lake build` in its folder.", path.display())?;
        }
        Ok(())
    }
}
