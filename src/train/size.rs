//! The work and the memory that a run or a comparison needs. Both are checked before any of it is done.

use super::choice::Update;
use super::draws::{GivenTasks, HELD_OUT_SEED};
use super::held_out::Draws;
use super::recipe::Recipe;
use super::setup::Setup;
use crate::error::{Error, Result};
use crate::limits;
use crate::meter::Work;
use crate::model::Params;
use crate::number::Lanes;
use crate::task::{Context, Tasks};
use crate::update::Pass;

/// The work of a forward and a reverse pass, on `columns` columns and `queries` queries.
pub(super) fn pass_work(params: &Params<f64>, depth: usize, columns: usize, queries: usize) -> Work {
    let (model, size) = (params.model(), params.layers()[0].p.nrows() as f64);
    let layer = if model.is_standard() {
        10.0 * size * size * size.min(columns as f64)
    } else {
        let (passes, queries) = if model.context_sees_query() { (queries, 1) } else { (1, queries) };
        (passes * model.heads().len() * columns) as f64 * (columns + queries) as f64 * (6.0 * size + 40.0)
    };
    Work(1e3 + layer) * depth
}

fn at_most(count: usize, limit: usize, what: &str, options: &str) -> Result<()> {
    limits::at_most(count, limit, what, &format!("lower {options}"))
}

fn can_hold(numbers: usize, place: &str, options: &str) -> Result<()> {
    at_most(numbers, limits::HELD_NUMBERS, &format!("numbers in {place}"), options)
}

/// Refuses to train parameters of so many `entries`, in all seeds together.
pub(super) fn can_train(entries: usize) -> Result<()> {
    let options = "⟦depth⟧ or ⟦seeds⟧, or leave out ⟦per-layer⟧";
    at_most(entries, limits::TRAINED_NUMBERS, "numbers in the parameters of all seeds", options)
}

impl Recipe {
    /// Refuses sizes that are too large whatever the model.
    pub(super) fn check_counts(&self) -> Result<()> {
        at_most(self.states, limits::STATES, "states", "⟦states⟧")?;
        let options = "⟦dimension⟧, or the features of ⟦tasks⟧";
        at_most(self.dimension(), limits::TRAINED_FEATURES, "features in training", options)?;
        at_most(self.depth, limits::DEPTH, "layers", "⟦depth⟧")?;
        at_most(self.task_count, limits::FAMILY_SIZE, "tasks", "⟦task-count⟧")?;
        at_most(self.batch, limits::STEP_SAMPLES, "samples in a step", "⟦batch⟧")
    }

    /// Refuses a depth at which a pass could not be held.
    pub(super) fn check_layers(&self, params: &Params<f64>) -> Result<()> {
        let (model, size) = (params.model(), params.layers()[0].p.nrows());
        let matrices = 4 * size * size * model.heads().len() * self.depth;
        can_hold(matrices, "one forward pass", "⟦depth⟧ or ⟦dimension⟧")?;
        if model.is_standard() {
            return Ok(());
        }
        let scores =
            Pass::<Lanes>::held(model, self.depth, size, self.columns(model.needs_order()), self.states);
        can_hold(scores, "one forward pass", "⟦depth⟧ or the length of ⟦context⟧")
    }

    /// The most columns of a context. Equal ones are merged unless they must stay `in_order`.
    pub(super) fn columns(&self, in_order: bool) -> usize {
        match self.context {
            Context::Trajectory(length) if in_order => length,
            Context::Trajectory(length) => length.min(self.distinct_steps()),
            Context::Path(ref path) => path.len(),
            Context::InfiniteTrajectory => self.distinct_steps(),
            Context::Model => self.states,
        }
    }

    fn distinct_steps(&self) -> usize {
        self.noisy_steps.max(self.states * self.states)
    }

    /// The work of a forward and a reverse pass of `params` on one context, and of making that context.
    pub(super) fn context_work(&self, params: &Params<f64>) -> Work {
        let (size, columns) = (params.layers()[0].p.nrows(), self.columns(params.model().needs_order()));
        let making = Work((size * size) as f64) * columns + Work(50.0) * self.context.length().unwrap_or(0);
        pass_work(params, self.depth, columns, self.states) + making
    }

    /// The numbers that the measures hold for one context: its steps, and the weights of batch TD.
    fn context_numbers(&self, in_order: bool) -> usize {
        2 * self.columns(in_order) + self.dimension() + 16
    }

    /// The most contexts that the measures can hold.
    pub(super) fn most_contexts(&self, in_order: bool) -> usize {
        limits::HELD_NUMBERS / self.context_numbers(in_order)
    }

    /// Refuses measures that could not be held, on the `given` tasks or else on random ones, and gives the
    /// number of their contexts. `options` are those that set that number.
    pub(super) fn check_held_out(
        &self,
        given: Option<&GivenTasks>,
        draws: Draws,
        options: &str,
    ) -> Result<usize> {
        let tasks = given.map_or(self.held_out, Tasks::count);
        let each = match (&self.context, given) {
            (Context::Trajectory(_), _) => draws.count,
            // The states of a path need not settle its rewards, and each way to pay them is a context.
            (Context::Path(path), Some(given)) => given.most_reward_patterns(path),
            _ => 1,
        };
        let contexts = tasks.saturating_mul(each);
        let of_task = if given.is_some() { 0 } else { self.states * (self.states + 2 * self.dimension()) };
        let numbers = contexts.saturating_mul(self.context_numbers(draws.in_order));
        can_hold(
            numbers.saturating_add(tasks.saturating_mul(of_task)),
            "the tasks and contexts of the measures",
            options,
        )?;
        Ok(contexts)
    }
}

impl Setup {
    /// How the contexts of the measures are made. Given tasks get `held_out` trajectories in all.
    pub fn draws(&self) -> Draws {
        let count = self.measured().map_or(1, |given| self.recipe.held_out.div_ceil(given.count()));
        Draws { count, in_order: self.model().needs_order() }
    }

    /// Whether the parameters at every checkpoint of `seeds` seeds can be held.
    pub fn fits_snapshots(&self, seeds: usize) -> bool {
        let snapshots = (self.recipe.checkpoints.min(self.recipe.task_count) + 1).saturating_mul(seeds);
        snapshots.saturating_mul(self.start.entries().count()) <= limits::HELD_NUMBERS
    }

    /// Refuses a run of `seeds` seeds that could not be held or finished.
    pub fn check_size(&self, seeds: usize) -> Result<()> {
        let (recipe, params) = (&self.recipe, &self.start);
        at_most(seeds, limits::SEEDS, "seeds", "⟦seeds⟧")?;
        let checkpoints = recipe.checkpoints.min(recipe.task_count);
        let logged = checkpoints.saturating_mul(seeds);
        at_most(logged, limits::CHECKPOINTS, "checkpoints in all", "⟦checkpoints⟧ or ⟦seeds⟧")?;
        can_train(params.entries().count().saturating_mul(seeds))?;
        let measured = self.measuring_recipe();
        measured.check_layers(params)?;
        let contexts = measured.check_held_out(self.measured(), self.draws(), "⟦held-out⟧ or ⟦states⟧")?;
        let measuring = measured.context_work(params) * contexts * 2;

        let solving = Work(1e4 + (recipe.states as f64).powi(3));
        let training = (solving + self.step_work()? * recipe.steps) * recipe.task_count;
        limits::float_work("lower ⟦task-count⟧, ⟦steps⟧, ⟦batch⟧ or ⟦seeds⟧")
            .admit((training + measuring * (checkpoints + 1)) * seeds)
    }

    fn step_work(&self) -> Result<Work> {
        let (recipe, target) = (&self.recipe, self.recipe.target());
        let context = recipe.context_work(&self.start);
        if recipe.update == Update::Expected {
            return Ok(context * self.expected_contexts()?);
        }
        at_most(target.steps, limits::STEP_SAMPLES, "rewards in a return", "⟦horizon⟧ or ⟦gamma⟧")?;
        let later_windows = if target.uses_outputs() { Lanes::WIDTH * target.steps } else { 0 };
        let passes = recipe.sliding_length().map_or(1, |_| recipe.batch + later_windows);
        Ok(context * passes + Work(50.0) * recipe.batch * target.steps)
    }

    /// About the number of contexts that one expected update sums over.
    fn expected_contexts(&self) -> Result<usize> {
        let (solved, context) = (self.walker(HELD_OUT_SEED, 0)?.solved, &self.recipe.context);
        let outcomes = if self.model().needs_order() {
            solved.ordered_outcomes(context)
        } else {
            solved.outcomes(context)
        };
        let remedy = "⟦update=expected⟧ sums over every context, and these are too many; use ⟦update=sampled⟧, a shorter trajectory or ⟦context=trajectory:inf⟧";
        let outcomes = outcomes.map_err(|error| Error::new(error.kind(), remedy))?;
        Ok(outcomes.len() * self.tasks.as_ref().map_or(1, Tasks::count))
    }
}
