//! What a checkpoint looks like, and how near it is to batch TD where it was trained. All in `f64`.
//!
//! ```
//! use ictd::commands::inspect::Request;
//! let mut request = Request::new("td:step=1/2");
//! (request.tasks, request.depth) = (Some("boyan:count=4".into()), Some(3));
//! let comparison = request.run(&Default::default())?.comparison.unwrap();
//! assert!(comparison.td.measures.msve <= comparison.given.measures.msve);
//! # Ok::<(), ictd::Error>(())
//! ```

mod matrices;
mod outcome;
mod views;

pub use matrices::Matrices;
use num_traits::Zero;
pub use outcome::{Comparison, Outcome};
use rayon::prelude::*;
use serde::Deserialize;

use super::{ParamsSpec, TasksSpec};
use crate::control::Control;
use crate::error::{Error, Result};
use crate::files::Trained;
use crate::meter::Stage;
use crate::model::{Free, Params, Theta};
use crate::number::Rational;
use crate::settings::Settings;
use crate::task::{Context, Tasks};
use crate::train::{
    Chain, Features, GivenTasks, Preset, Recipe, Redundancy, Scored, Scorer, Structure, TILES, fitted_floats,
    nearest_member,
};
pub use crate::train::{Fit, LayerStructure, Predict, Prediction, Score, Shown};
use crate::update::Loss;

/// The features and the layers of a construction that says nothing of them, when there are no tasks.
const DIMENSION: usize = 2;
const DEPTH: usize = 2;
/// The tasks of `cartpole`, unless its `count` says otherwise.
const CARTS: usize = 100;

/// Parameters to look at.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Request {
    /// The parameters. Of a log, every snapshot is scored unless one is chosen.
    #[serde(skip)]
    pub params: ParamsSpec,
    /// The tasks to compare them with batch TD on, or `cartpole`. Without them only P and Q are looked at.
    #[serde(skip)]
    pub tasks: Option<TasksSpec>,
    /// The layers; by default those of per-layer parameters, or those that a file records.
    pub depth: Option<usize>,
    /// What the Transformer is shown; by default the context that a file records, or else `model`.
    pub context: Option<Context>,
    /// The target of J's update.
    pub loss: Loss,
    /// The entries that J sums over.
    pub free: Free,
    /// The contexts to draw for each task under `trajectory:N`. By default there are up to 10,000 in all.
    pub samples: Option<usize>,
}

impl Default for Request {
    fn default() -> Self {
        Self::new("td")
    }
}

impl Request {
    /// The matrices of `params` alone. A comparison has the TD loss and all entries free.
    pub fn new(params: impl Into<ParamsSpec>) -> Self {
        let (loss, free) = Default::default();
        Self { params: params.into(), tasks: None, depth: None, context: None, loss, free, samples: None }
    }

    /// Measures the matrices, and scores them on the tasks.
    pub fn run(&self, control: &Control) -> Result<Outcome> {
        let opened = self.params.open(control)?;
        let (theta, trained, origin) = (opened.theta, opened.trained, self.params.origin("params"));
        let Some(spec) = &self.tasks else {
            return Ok(Outcome::of_params(self.matrices_alone(theta, &trained)?, None, origin));
        };
        let (recipe, tasks) = self.setting(spec, &trained, theta.dimension(), control)?;
        let discount =
            tasks.iter().flat_map(GivenTasks::iter).next().map_or(recipe.gamma, |task| task.discount);
        let params = fitted_floats(&theta, recipe.dimension(), discount, recipe.depth)
            .map_err(|error| error.at(format!("{} on {spec}", self.params)))?;
        self.check_range(&params)?;
        recipe.check_model(params.model())?;

        let log = if self.params.options.snapshot.is_none() { self.params.snapshots()? } else { None };
        let log: Vec<(usize, Params<f64>)> = log.unwrap_or_default();
        let scorer =
            Scorer::new(&recipe, tasks.as_ref(), self.samples, Scored::Params(&params, log.len()), control)?;
        let mut comparison = Comparison::new(&recipe, &scorer);
        let stage = Stage::new(control, "snapshots", log.len());
        let score = |(trained_on, snapshot): &(usize, Params<f64>)| {
            let snapshot = snapshot.clone().with_model(params.model().clone())?.truncated(recipe.depth);
            let score = scorer.score(*trained_on, &snapshot, &control.silent())?;
            stage.advance(1).map(|()| Score { points: Vec::new(), ..score })
        };
        comparison.snapshots = log.par_iter().map(score).collect::<Result<_>>()?;
        comparison.given =
            scorer.score(log.last().map_or(0, |(trained_on, _)| *trained_on), &params, control)?;
        if Structure::applies_to(params.model()) {
            let nearest = nearest_member(&Redundancy::removed(scorer.redundancy.as_ref(), &params));
            comparison.nearest = Some(scorer.score(0, &nearest, control)?);
        }
        let [td, zero] = scorer.references()?;
        (comparison.td, comparison.zero) = (scorer.score(0, &td, control)?, scorer.score(0, &zero, control)?);
        let origin = [origin, spec.origin("tasks"), comparison.origin()].concat();
        Ok(Outcome::of_params(Matrices::new(params, scorer.redundancy.as_ref()), Some(comparison), origin))
    }

    /// The comparison of a model that is not a θ, and so has no matrices and no J. `name` says what it is.
    /// The request's own `params` play no part.
    #[doc(hidden)]
    pub fn run_on(&self, name: &str, predict: &mut Predict<'_>, control: &Control) -> Result<Outcome> {
        let spec = self.tasks.as_ref().ok_or_else(|| Error::input("give ⟦tasks⟧ to compare the model on"))?;
        if (self.loss, self.free) != Default::default() {
            return Err(Error::input(
                "⟦loss⟧ and ⟦free⟧ are for J, which `neu` gives for this model; leave them out",
            ));
        }
        let (recipe, tasks) = self.setting(spec, &Trained::default(), None, control)?;
        let scorer = Scorer::new(&recipe, tasks.as_ref(), self.samples, Scored::Predictor, control)?;
        let [td, zero] = scorer.references()?;
        let comparison = Comparison {
            given: scorer.score_predictor(predict, control)?,
            td: scorer.score_outputs(&td, control)?,
            zero: scorer.score_outputs(&zero, control)?,
            ..Comparison::new(&recipe, &scorer)
        };
        let origin =
            [vec![("model".into(), name.into())], spec.origin("tasks"), comparison.origin()].concat();
        Ok(Outcome { model: name.into(), matrices: None, comparison: Some(comparison), origin })
    }

    /// The matrices when there are no tasks. Their file may still say that they have a redundancy.
    fn matrices_alone(&self, theta: Theta, trained: &Trained) -> Result<Matrices> {
        if self.samples.is_some() || self.context.is_some() || (self.loss, self.free) != Default::default() {
            return Err(Error::input(
                "⟦context⟧, ⟦loss⟧, ⟦free⟧ and ⟦samples⟧ are for a comparison; give ⟦tasks⟧",
            ));
        }
        let (theta, depth) = (theta.with_discount(&Rational::new(9, 10)), self.depth.or(trained.depth));
        // An entry that is too small for a float must not pass for 0.
        let float = |entry: &Rational| match entry.to_f64() {
            0.0 if !entry.is_zero() => f64::MIN_POSITIVE,
            float => float,
        };
        let params =
            theta.fitted_as(theta.dimension().unwrap_or(DIMENSION), depth.unwrap_or(DEPTH), &float, &float);
        let params = params.map_err(|error| error.at(&self.params))?;
        self.check_range(&params)?;
        let discount = trained.gamma.filter(|_| trained.features.as_deref() == Some(Features::OneHot.name()));
        let redundancy = discount.map(|discount| Redundancy::one_hot(params.dimension(), discount));
        Ok(Matrices::new(params, redundancy.as_ref()))
    }

    /// The setting of a comparison, and its tasks. CartPole has none that are given: the recipe draws them,
    /// by default with the model's own `dimension`.
    fn setting(
        &self,
        spec: &TasksSpec,
        trained: &Trained,
        dimension: Option<usize>,
        control: &Control,
    ) -> Result<(Recipe, Option<GivenTasks>)> {
        let no_depth =
            || Error::input("give ⟦depth⟧: the model has none of its own, and batch TD takes as many steps");
        let mut recipe = Recipe {
            depth: self.depth.or(trained.depth).ok_or_else(no_depth)?,
            context: self.context.clone().or(trained.context.clone()).unwrap_or_default(),
            loss: self.loss,
            free: self.free,
            ..Preset::Trajectory.recipe()
        };
        let Some(mut settings) =
            spec.text().map(Settings::new).filter(|settings| settings.name == "cartpole")
        else {
            let tasks = GivenTasks::new(&*spec.open::<f64>(control)?, control)?;
            tasks.describe(&mut recipe);
            recipe.held_out = tasks.count();
            return Ok((recipe, Some(tasks)));
        };
        if spec.options.words().iter().any(|(option, _)| option != "gamma") {
            return Err(Error::input(
                "CartPole draws its own rewards, features and queries; leave those options out",
            ));
        }
        (recipe.chain, recipe.states) = (Chain::CartPole, TILES);
        recipe.dimension = settings.whole("d", 1)?.or(dimension).or(recipe.dimension);
        let discount = settings.number("gamma")?.or(spec.options.gamma.clone()).map(|gamma| gamma.to_f64());
        recipe.gamma = discount.or(trained.gamma).unwrap_or(recipe.gamma);
        recipe.held_out = settings.whole("count", 1)?.unwrap_or(CARTS);
        settings.finish()?;
        recipe.check().map(|()| (recipe, None))
    }

    fn check_range(&self, params: &Params<f64>) -> Result<()> {
        let is_inside = |entries: &[f64]| {
            let largest = entries.iter().map(|entry| entry.abs()).fold(0.0, f64::max);
            largest == 0.0 || (1e-150..1e150).contains(&largest)
        };
        let problem =
            "the largest entry of P or Q is past the limits of 1e-150 and 1e150; rescale them to (cP, Q/c)";
        if params.slices().all(is_inside) { Ok(()) } else { Err(Error::limit(problem).at(&self.params)) }
    }
}
