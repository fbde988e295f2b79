//! The semi-gradient of one step: the mean of (target − TF(S))·∇TF(S) over a batch.

use nalgebra::DMatrix;

use super::choice::Update;
use super::predictor::{Predictor, in_lanes};
use super::prompts::general_pass;
use super::recipe::Recipe;
use super::setup::Setup;
use super::sliding::Sliding;
use super::walker::Walker;
use super::windows::mean_over_windows;
use crate::control::Control;
use crate::error::Result;
use crate::model::Params;
use crate::number::Lanes;
use crate::task::{Tasks, Transition};
use crate::update::{Pass, Question};

/// Computes updates, and keeps its buffers from one to the next.
pub(super) struct Estimator<'a> {
    setup: &'a Setup,
    control: &'a Control,
    route: Route,
}

enum Route {
    Expected(Question),
    /// A sliding window in the standard model.
    Sliding(Box<Sliding>),
    /// A sliding window in any other.
    Windows(Box<Pass<'static, Lanes>>),
    OneContext(Predictor),
}

impl<'a> Estimator<'a> {
    pub fn new(setup: &'a Setup, control: &'a Control) -> Self {
        let (model, recipe) = (setup.model(), &setup.recipe);
        let route = match (recipe.update, recipe.sliding_length()) {
            (Update::Expected, _) => Route::Expected(recipe.question(&control.silent())),
            (Update::Sampled, Some(length)) if model.is_standard() => {
                Route::Sliding(Sliding::new(setup.start.dimension(), length, control).into())
            }
            (Update::Sampled, Some(_)) => Route::Windows(general_pass(model, control).into()),
            (Update::Sampled, None) => Route::OneContext(Predictor::new(model, control)),
        };
        Self { setup, control, route }
    }

    /// The next update on the walker's task; an expected one is on all given tasks, if there are any.
    /// `path` is what is left of the task's one trajectory under a sliding window, and starts empty.
    pub fn update(
        &mut self,
        params: &Params<f64>,
        walker: &mut Walker,
        path: &mut Vec<Transition>,
    ) -> Result<Params<f64>> {
        let (recipe, control) = (&self.setup.recipe, self.control);
        let mut update = match &mut self.route {
            Route::Expected(question) => {
                let tasks: &dyn Tasks<f64> = match &self.setup.tasks {
                    Some(given) => given,
                    None => &walker.solved.task,
                };
                question.floats(params, tasks)?.remove(0).update
            }
            Route::Sliding(sliding) => mean_over_windows(recipe, walker, path, control, |windows| {
                sliding.sum(windows, &in_lanes(params), recipe.depth)
            })?,
            Route::Windows(pass) => mean_over_windows(recipe, walker, path, control, |windows| {
                windows.sum_by(pass, &in_lanes(params), recipe.depth)
            })?,
            Route::OneContext(predictor) => in_one_context(predictor, recipe, params, walker, control)?,
        };
        update.keep(recipe.free);
        Ok(update)
    }
}

/// The update of a batch that has one context. Its samples that share a state share a gradient.
fn in_one_context(
    predictor: &mut Predictor,
    recipe: &Recipe,
    params: &Params<f64>,
    walker: &mut Walker,
    control: &Control,
) -> Result<Params<f64>> {
    let solved = walker.solved.clone();
    let context = walker.contexts(&recipe.context, 1, params.model().needs_order())?.remove(0);
    let outputs = predictor.outputs(params, recipe.depth, &solved, &context)?;
    let queries: Vec<usize> = (0..recipe.batch).map(|_| walker.start()).collect();
    let shares = recipe.target().shares(solved.task.discount);
    let targets = walker.returns(&queries, &shares, |state| outputs[state], control)?;
    let mut errors = DMatrix::zeros(solved.task.states(), 1);
    for (&state, target) in queries.iter().zip(targets) {
        errors[state] += (target - outputs[state]) / recipe.batch as f64;
    }
    predictor.gradient(params, recipe.depth, &solved, &errors)
}
