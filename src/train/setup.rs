//! A recipe together with the starting point and the tasks that a user gave.

use serde::Serialize;
use serde_json::{Map, Value, json};

use super::choice::{Chain, Features, Window};
use super::draws::{GivenTasks, normal_params};
use super::recipe::Recipe;
use super::redundancy::Redundancy;
use super::size::can_train;
use super::walker::Walker;
use crate::error::{Error, Result};
use crate::files::Trained;
use crate::model::{Construction, Free, Model, Params, Theta};
use crate::number::Rational;

/// The settings that describe random tasks.
const RANDOM_TASKS: [&str; 6] = ["chain", "states", "features", "dimension", "gamma", "representable"];

/// What a run takes besides its recipe.
#[cfg_attr(test, derive(Default))]
pub struct Inputs {
    pub init: Option<Theta>,
    pub tasks: Option<GivenTasks>,
    pub held_out: Option<GivenTasks>,
    /// How they were named, by the names of their options. A switch has the value `true`.
    pub names: Vec<(String, String)>,
}

/// All that determines a seed's result, but for its number.
#[derive(Clone, Debug)]
pub struct Setup {
    /// Under given tasks it has their dimension, their most states and their greatest discount.
    pub recipe: Recipe,
    /// By name, as `settings.json` has them.
    pub settings: Map<String, Value>,
    /// The parameters that noise is added to: the given ones, or zeros.
    pub(super) start: Params<f64>,
    deviation: f64,
    pub(super) tasks: Option<GivenTasks>,
    pub(super) held_out: Option<GivenTasks>,
    /// A hash of the numbers in the inputs, if there are any.
    pub(super) fingerprint: Option<String>,
    /// The directions of θ that change no output on any task of the run, if there are any.
    pub redundancy: Option<Redundancy>,
    /// The preset, and each flag that departs from it.
    pub flags: String,
}

/// What a sampled return leaves out.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Truncation {
    /// The rewards that it has.
    pub horizon: usize,
    /// The share of a later target that it leaves out.
    pub tail: f64,
    /// The most by which its mean misses. That is not known beforehand if the target has outputs in it.
    pub bias: Option<f64>,
}

impl Setup {
    pub fn new(recipe: &Recipe, inputs: Inputs) -> Result<Self> {
        let Inputs { init, tasks, held_out, names } = inputs;
        recipe.check()?;
        let (mut recipe, mut settings) = (recipe.clone(), recipe.settings());
        let preset = recipe.preset.recipe().settings();
        let refuse = |key: &str, why: &str| match settings[key] == preset[key] {
            true => Ok(()),
            false => Err(Error::input(format!("⟦{}⟧ {why}; leave it out", key.replace('_', "-")))),
        };
        match init {
            Some(_) => refuse("init_scale", "is for a random start, and ⟦init-noise⟧ for a given one"),
            None => refuse("init_noise", "is added to the parameters of ⟦init⟧"),
        }?;
        if let Some(tasks) = &tasks {
            RANDOM_TASKS
                .iter()
                .try_for_each(|key| refuse(key, "describes random tasks, which ⟦tasks⟧ replaces"))?;
            settings.extend(RANDOM_TASKS.map(|key| (key.into(), Value::Null)));
            tasks.describe(&mut recipe);
            if recipe.cuts_returns_off() && recipe.horizon.is_none() && recipe.target().steps == usize::MAX {
                return Err(Error::input(
                    "a task has gamma = 1, so no discount ends a return; give ⟦horizon⟧",
                ));
            }
        }
        let setting = |(name, value): (String, String)| {
            (name, if value == "true" { json!(true) } else { json!(value) })
        };
        settings.extend(names.into_iter().map(setting));
        recipe.check_counts()?;
        let flags = flags(&recipe, &settings);
        recipe.window = window(&recipe, tasks.as_ref())?;
        settings["window"] = json!(recipe.window);

        let given_start = init.is_some();
        let start = start(&mut recipe, init, tasks.as_ref())
            .map_err(|error| if given_start { error.at("⟦init⟧") } else { error })?;
        if let Some(held_out) = &held_out {
            start
                .check_fit(held_out.dimension(), recipe.depth)
                .map_err(|error| error.at("⟦held-out-tasks⟧"))?;
        }
        let deviation = match given_start {
            true => recipe.init_noise.unwrap_or(0.0),
            false => recipe.init_scale / (start.layers()[0].p.nrows() as f64).sqrt(),
        };
        let given = [&tasks, &held_out].into_iter().flatten().flat_map(GivenTasks::numbers);
        let fingerprint = fingerprint(start.entries().copied().filter(|_| given_start).chain(given));
        let redundancy = match &tasks {
            Some(tasks) => Redundancy::of(tasks.iter()),
            None => (recipe.features == Features::OneHot)
                .then(|| Redundancy::one_hot(recipe.states, recipe.gamma)),
        };
        let redundancy = redundancy
            .and_then(|redundancy| redundancy.shared_with(held_out.iter().flat_map(GivenTasks::iter)))
            // It holds throughout only if training cannot make P write to the features.
            .filter(|redundancy| recipe.free == Free::Sparse && redundancy.taken_out(&start).is_some());
        Ok(Self { recipe, settings, start, deviation, tasks, held_out, fingerprint, redundancy, flags })
    }

    pub fn model(&self) -> &Model {
        self.start.model()
    }

    /// The parameters that a seed starts from.
    pub(super) fn initial_params(&self, seed: u64) -> Params<f64> {
        let mut params = normal_params(&self.start, self.deviation, seed);
        params.keep(self.recipe.free);
        params.add_scaled(&self.start, &1.0);
        params
    }

    /// A walker on task number `index` of a seed.
    pub(super) fn walker(&self, seed: u64, index: usize) -> Result<Walker> {
        self.tasks
            .as_ref()
            .map_or_else(|| self.recipe.walker(seed, index), |tasks| Ok(tasks.walker(seed, index)))
    }

    /// Whether it trains on the user's tasks, and not on random ones.
    pub fn has_given_tasks(&self) -> bool {
        self.tasks.is_some()
    }

    /// The tasks of the measures, if they are not random ones.
    pub fn measured(&self) -> Option<&GivenTasks> {
        self.held_out.as_ref().or(self.tasks.as_ref())
    }

    /// The recipe, with the sizes of the tasks of the measures.
    pub fn measuring_recipe(&self) -> Recipe {
        let mut recipe = self.recipe.clone();
        self.measured().inspect(|given| given.describe(&mut recipe));
        recipe
    }

    /// What a seed's file records of this setting.
    pub(super) fn trained(&self) -> Trained {
        let (recipe, is_random) = (&self.recipe, self.tasks.is_none());
        Trained {
            depth: Some(recipe.depth),
            context: Some(recipe.context.clone()),
            gamma: is_random.then_some(recipe.gamma),
            features: is_random.then(|| recipe.features.to_string()),
        }
    }

    /// Whether the measures are taken on tasks other than those that are trained on.
    pub fn holds_out(&self) -> bool {
        self.tasks.is_none() || self.held_out.is_some()
    }

    /// Whether the tasks of the measures have only estimated values.
    pub fn estimates_values(&self) -> bool {
        self.recipe.chain == Chain::CartPole && self.held_out.is_none()
    }

    /// What a return leaves out, if returns are sampled and cut off.
    pub fn truncation(&self) -> Option<Truncation> {
        let (recipe, target) = (&self.recipe, self.recipe.target());
        let greatest_value = match &self.tasks {
            Some(tasks) => tasks.greatest(|solved| solved.values.amax()),
            // Features, weights and rewards are all at most 1 in size.
            None if recipe.representable => recipe.dimension() as f64,
            None => 1.0 / (1.0 - recipe.gamma),
        };
        let tail = target.tail(recipe.gamma);
        let bias = (!target.uses_outputs()).then_some(tail * greatest_value);
        recipe.cuts_returns_off().then_some(Truncation { horizon: target.steps, tail, bias })
    }
}

/// The window to train with. A sliding one follows a single trajectory, so on an episodic task it would
/// soon see nothing but the last state.
fn window(recipe: &Recipe, tasks: Option<&GivenTasks>) -> Result<Window> {
    let gets_stuck =
        recipe.sliding_length().is_some() && tasks.is_some_and(GivenTasks::query_transient_states);
    match (recipe.window, gets_stuck) {
        (Window::Sliding, true) => Err(Error::input(
            "a sliding window follows one trajectory, which would leave some queried states for good; use ⟦window=fixed⟧",
        )),
        (Window::Fixed, _) | (Window::Auto, true) => Ok(Window::Fixed),
        (Window::Sliding | Window::Auto, false) => Ok(Window::Sliding),
    }
}

/// The preset, and each of the `settings` that departs from it, as flags.
fn flags(recipe: &Recipe, settings: &Map<String, Value>) -> String {
    let preset = recipe.preset.recipe().settings();
    let flags = settings.iter().filter(|(key, value)| *key == "preset" || preset.get(*key) != Some(value));
    let typed = |(key, value): (&String, &Value)| match (key.replace('_', "-"), value) {
        (_, Value::Null | Value::Bool(false)) => None,
        (name, Value::Bool(true)) => Some(format!("--{name}")),
        (name, Value::String(text)) => Some(format!("--{name} {}", quoted(text))),
        (name, number) => Some(format!("--{name} {number}")),
    };
    flags.filter_map(typed).collect::<Vec<_>>().join(" ")
}

/// `text` as one word of a shell.
fn quoted(text: &str) -> String {
    let is_plain = text.chars().all(|letter| letter.is_alphanumeric() || "-_=:,./+".contains(letter));
    if is_plain { text.into() } else { format!("'{}'", text.replace('\'', r"'\''")) }
}

/// The given parameters or zeros, in the shape and the model that the recipe asks for.
fn start(recipe: &mut Recipe, init: Option<Theta>, tasks: Option<&GivenTasks>) -> Result<Params<f64>> {
    let mut theta = match init {
        Some(theta) => theta,
        None => Theta::Named("zero".parse::<Construction>()?),
    };
    if let Some(activation) = recipe.activation {
        theta = theta.with_activation(activation);
    }
    recipe.check_model(theta.model())?;
    if let Some(layers) = theta.depth().filter(|layers| *layers != recipe.depth) {
        return Err(Error::input(format!("it has {layers} layers of its own; give ⟦depth={layers}⟧")));
    }
    // A construction that holds γ takes that of the tasks, if they have just one.
    if tasks.is_none_or(|tasks| tasks.greatest(|solved| recipe.gamma - solved.task.discount) == 0.0) {
        theta = theta.with_discount(&recipe.gamma.to_string().parse()?);
    }
    let mut params =
        theta.fitted_as(recipe.dimension(), recipe.depth, &Rational::to_f64, &Rational::to_f64)?;
    recipe.check_layers(&params)?;
    if params.ties().is_some() {
        return Err(Error::input(
            "some of its layers share a matrix and others do not, which training cannot keep; give looped parameters, or ones in which each layer has its own",
        ));
    }
    if recipe.per_layer && params.depth().is_none() {
        can_train(params.entries().count() * recipe.depth)?;
        let layers = std::iter::repeat_n(params.layers(), recipe.depth).flatten().cloned().collect();
        params = Params::of_model(params.model().clone(), layers, false)?;
    }
    recipe.per_layer = params.depth().is_some();
    if !params.entries().all(|entry| entry.is_finite()) {
        return Err(Error::input("an entry is too large for f64; rescale P and Q"));
    }
    let mut free = params.clone();
    free.keep(recipe.free);
    if free != params {
        return Err(Error::input(
            "it has entries outside P's last row and Q's top-left block; give ⟦free=all⟧",
        ));
    }
    Ok(params)
}

/// FNV-1a, which unlike the standard library's hash is the same in every release.
fn fingerprint(numbers: impl Iterator<Item = f64>) -> Option<String> {
    let mut bytes = numbers.flat_map(f64::to_le_bytes).peekable();
    bytes.peek()?;
    let hash = bytes
        .fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3));
    Some(format!("{hash:016x}"))
}
