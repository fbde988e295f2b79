//! The expected update Δ, its norm J and the value error, at any parameters.
//!
//! ```
//! use ictd::commands::neu::Request;
//! use ictd::control::Control;
//!
//! let mut request = Request::new("td", "boyan:count=2");
//! request.depths = vec![1, 100];
//! let rows = request.run(&Control::default())?.rows;
//! let neu: Vec<f64> = rows.iter().flat_map(|row| &row.neu).map(|neu| neu.to_f64()).collect();
//! assert!(neu[1] < neu[0]);
//! # Ok::<(), ictd::Error>(())
//! ```

mod blocks;
mod own;
mod rows;
mod schedule;
mod theta;
mod update;
mod views;

use serde::{Deserialize, Deserializer, Serialize};
pub use update::Update;

use super::{Arith, ParamsSpec, TasksSpec, Value};
use crate::control::Control;
use crate::error::{Error, Result};
use crate::model::{Free, Model};
use crate::task::Context;
use crate::update::{Loss, Question, Sampling};

/// What to evaluate. There is a row for each θ, each context and each depth, in that order.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Request {
    /// One θ, or several to compare.
    #[serde(skip)]
    pub params: Vec<ParamsSpec>,
    /// A name for each θ in tables and figures. If there are none, a θ is named by its spec.
    pub labels: Vec<String>,
    /// The mixture.
    #[serde(skip)]
    pub tasks: TasksSpec,
    /// The numbers of layers. If there are none, each θ runs to the depth that its file gives.
    #[serde(rename = "depth")]
    pub depths: Vec<usize>,
    /// The target of the update; TD by default.
    pub loss: Loss,
    /// What the Transformer is shown. If there are none, each θ gets the context that its file says it was
    /// trained under, or else `model`.
    #[serde(rename = "context", deserialize_with = "several_contexts")]
    pub contexts: Vec<Context>,
    /// The entries that J sums over; all by default.
    pub free: Free,
    /// The arithmetic. By default it is certified, or `f64` for samples.
    pub arith: Option<Arith>,
    /// The significant digits to certify and to show; 10 by default.
    pub digits: usize,
    /// Estimates from this many drawn trajectories for each task, in place of the sum over all.
    pub samples: Option<usize>,
    /// The seed of the samples.
    pub seed: u64,
    /// Whether every row of the outcome keeps its Δ, as by default, or only the last.
    pub keep_updates: bool,
}

impl Default for Request {
    fn default() -> Self {
        Self {
            params: Vec::new(),
            labels: Vec::new(),
            tasks: "".into(),
            depths: Vec::new(),
            loss: Loss::default(),
            contexts: Vec::new(),
            free: Free::default(),
            arith: None,
            digits: 10,
            samples: None,
            seed: 0,
            keep_updates: true,
        }
    }
}

/// What all the rows have in common.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Setting {
    /// The number of tasks.
    pub tasks: usize,
    /// The arithmetic that was used.
    pub arith: Arith,
    /// The request that was run.
    #[serde(skip)]
    pub request: Request,
    #[serde(skip)]
    pub(crate) subjects: Vec<Subject>,
}

/// One θ of a request, or a model of the caller's own, with the defaults that it brings filled in.
#[derive(Clone, Debug)]
pub(crate) struct Subject {
    pub name: String,
    /// `None` for a model of the caller's own.
    pub model: Option<Model>,
    pub contexts: Vec<Context>,
    /// The depths, in the runs that share a forward pass.
    pub depths: Vec<Vec<usize>>,
}

/// The result for one θ, context and depth.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Row {
    /// The number of layers, L.
    pub depth: usize,
    /// J = ‖Δ‖₁, unless the row is undecided.
    pub neu: Option<Value>,
    /// The mean squared value error, unless the row is undecided.
    pub msve: Option<Value>,
    /// Δ, unless the row is undecided or Δ was not kept.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub update: Option<Update>,
    /// Whether the numbers are exact or rigorously enclosed.
    pub certified: bool,
    /// The name of θ.
    pub params: String,
    /// The place of θ in the request.
    #[serde(skip)]
    pub index: usize,
    /// The context.
    pub context: Context,
    /// Why the samples give no interval that can be trusted, if they do not.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub undecided: Option<String>,
}

/// The answer to a [`Request`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Outcome {
    /// What all the rows have in common.
    pub setting: Setting,
    /// At least one.
    pub rows: Vec<Row>,
}

impl Request {
    /// The request for one θ, with the defaults.
    pub fn new(params: impl Into<ParamsSpec>, tasks: impl Into<TasksSpec>) -> Self {
        Self { params: vec![params.into()], tasks: tasks.into(), ..Self::default() }
    }

    /// Evaluates every row.
    pub fn run(&self, control: &Control) -> Result<Outcome> {
        self.run_showing(control, &mut |_, _| Ok(()))
    }

    /// [`run`](Self::run), with each row shown to `each` as soon as it is ready, Δ included.
    pub fn run_showing(
        &self,
        control: &Control,
        each: &mut dyn FnMut(&Setting, &Row) -> Result<()>,
    ) -> Result<Outcome> {
        let mut request = self.clone();
        if self.params.iter().any(ParamsSpec::is_stored) {
            request.params = request.params.into_iter().map(ParamsSpec::without_idle_options).collect();
        }
        theta::evaluate(request, control, each)
    }

    /// The arithmetic, once the options that go with it have been checked.
    fn settled_arith(&self) -> Result<Arith> {
        if self.digits == 0 {
            return Err(Error::input("⟦digits⟧ is 0; give at least 1"));
        }
        match (self.arith, self.samples) {
            (None | Some(Arith::F64), Some(_)) => Ok(Arith::F64),
            (Some(_), Some(_)) => Err(Error::input(
                "⟦samples⟧ gives an estimate in floats, which nothing certifies; leave out ⟦arith⟧",
            )),
            (arith, None) => Ok(arith.unwrap_or_default()),
        }
    }

    /// The name of each θ: its label, or else its name among the `own`.
    fn names(&self, own: Vec<String>) -> Result<Vec<String>> {
        match (self.labels.len(), own.len()) {
            (_, 0) => Err(Error::input("there is nothing to evaluate; give ⟦params⟧")),
            (0, _) => Ok(own),
            (labels, count) if labels == count => Ok(self.labels.clone()),
            (labels, count) => Err(Error::input(format!(
                "the labels number {labels} and the parameters {count}; give one label for each θ, in the same order"
            ))),
        }
    }

    /// The contexts of a θ that was `trained` under this one.
    fn contexts_for(&self, trained: Option<Context>) -> Vec<Context> {
        if self.contexts.is_empty() { vec![trained.unwrap_or_default()] } else { self.contexts.clone() }
    }

    fn sampling(&self) -> Option<Sampling> {
        self.samples.map(|samples| Sampling { samples, seed: self.seed })
    }

    fn question(&self, depths: &[usize], context: &Context, control: &Control) -> Question {
        Question::new(depths.to_vec(), self.loss, context.clone(), self.free, control)
    }
}

impl Outcome {
    /// Whether every row has its numbers.
    pub fn is_decided(&self) -> bool {
        self.rows.iter().all(|row| row.undecided.is_none())
    }
}

/// Reads one context, or trajectories of several lengths, as in `trajectory:4,8,16`.
pub fn contexts(text: &str) -> Result<Vec<Context>> {
    match text.trim().strip_prefix("trajectory:") {
        Some(lengths) => {
            lengths.split(',').map(|length| format!("trajectory:{}", length.trim()).parse()).collect()
        }
        None => Ok(vec![text.parse()?]),
    }
}

fn several_contexts<'de, D: Deserializer<'de>>(source: D) -> Result<Vec<Context>, D::Error> {
    let read: Result<Vec<_>> =
        Vec::<String>::deserialize(source)?.iter().map(|text| contexts(text)).collect();
    read.map(|lists| lists.concat()).map_err(|error| serde::de::Error::custom(error.message().marked()))
}
