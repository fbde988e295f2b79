//! The settings of a run. With a seed they determine its result.
//!
//! The names here are those of `settings.json` and, with hyphens, of the flags.

use serde::{Deserialize, Serialize};

use super::cartpole::TILES;
use super::choice::{Chain, Features, Method, Preset, Update, Window};
use super::returns::Return;
use crate::control::Control;
use crate::error::{Error, Result};
use crate::model::{Activation, Free, Model};
use crate::task::Context;
use crate::update::{Loss, Question};

/// The settings of a run. Start from a [`Preset::recipe`], or from [`from_settings`](Self::from_settings).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Recipe {
    /// The preset that the others depart from.
    pub preset: Preset,
    /// The target of the update.
    pub loss: Loss,
    /// The kind of random task.
    pub chain: Chain,
    /// The states of a random task. CartPole has 16 tiles.
    pub states: usize,
    /// The features of a random task.
    pub features: Features,
    /// The number of general features; `None` for as many as states.
    pub dimension: Option<usize>,
    /// The discount of a random task.
    pub gamma: f64,
    /// Whether a random task's rewards are such that its features can represent its values.
    pub representable: bool,
    /// The tasks to train on, one after another.
    pub task_count: usize,
    /// What the Transformer is shown of a task.
    pub context: Context,
    /// The layers.
    pub depth: usize,
    /// Whether each layer has its own P and Q.
    pub per_layer: bool,
    /// The activation of every head; `None` for that of the starting point, or linear.
    pub activation: Option<Activation>,
    /// The entries that are trained. The others stay 0.
    pub free: Free,
    /// The entries of a random start are normal, with this deviation over √D.
    pub init_scale: f64,
    /// The deviation of the normal noise on each free entry of a given start.
    pub init_noise: Option<f64>,
    /// What a step follows.
    pub update: Update,
    /// How a `trajectory:N` context is sampled.
    pub window: Window,
    /// The steps on each task.
    pub steps: usize,
    /// The samples in a step.
    pub batch: usize,
    /// The rewards in a Monte Carlo return or a λ-return; `None` for the least H with (λγ)^H ≤ 0.001.
    pub horizon: Option<usize>,
    /// How an update becomes a step.
    pub optimizer: Method,
    /// The optimizer's step size.
    pub learning_rate: f64,
    /// This times θ is added to the gradient.
    pub weight_decay: f64,
    /// Adam's decay of the mean gradient.
    pub beta1: f64,
    /// Adam's decay of the mean squared gradient.
    pub beta2: f64,
    /// What Adam adds to its denominator.
    pub epsilon: f64,
    /// The random tasks of the measures. Given tasks get at least this many sampled contexts in all.
    pub held_out: usize,
    /// How often the measures are taken after the start.
    pub checkpoints: usize,
    /// No setting, but a size of given tasks: the most different steps of one that has reward noise.
    #[serde(skip)]
    pub(crate) noisy_steps: usize,
}

impl Preset {
    /// Its settings.
    pub fn recipe(self) -> Recipe {
        let model = Recipe {
            preset: self,
            loss: Loss::Td,
            chain: Chain::Boyan,
            states: 5,
            features: Features::Orthogonal,
            dimension: None,
            gamma: 0.9,
            representable: false,
            task_count: 20_000,
            context: Context::Model,
            depth: 10,
            per_layer: false,
            activation: None,
            free: Free::Sparse,
            init_scale: 0.1,
            init_noise: None,
            update: Update::Sampled,
            window: Window::Auto,
            steps: 1,
            batch: 64,
            horizon: None,
            optimizer: Method::Adam,
            learning_rate: 1e-3,
            weight_decay: 1e-6,
            beta1: 0.9,
            beta2: 0.999,
            epsilon: 1e-8,
            held_out: 128,
            checkpoints: 40,
            noisy_steps: 0,
        };
        match self {
            Self::Model => model,
            Self::Trajectory => Recipe {
                states: 10,
                features: Features::General,
                dimension: Some(4),
                task_count: 4_000,
                context: Context::Trajectory(30),
                depth: 3,
                free: Free::All,
                steps: 5,
                ..model
            },
        }
    }
}

impl Recipe {
    /// The number of features, d.
    pub(crate) fn dimension(&self) -> usize {
        self.dimension.unwrap_or(self.states)
    }

    /// How the target of the loss is sampled.
    pub(crate) fn target(&self) -> Return {
        Return::new(self.loss, self.horizon, self.gamma)
    }

    /// Whether training samples returns that have no end of their own, and so cuts them off.
    pub(crate) fn cuts_returns_off(&self) -> bool {
        self.update == Update::Sampled && self.target().is_cut_off
    }

    /// What the engine is asked for Δ, J and the MSVE in this setting.
    pub(crate) fn question(&self, control: &Control) -> Question {
        Question::new(vec![self.depth], self.loss, self.context.clone(), self.free, control)
    }

    /// The length of the context, if it slides.
    pub(crate) fn sliding_length(&self) -> Option<usize> {
        match (&self.context, self.update, self.window) {
            (Context::Trajectory(length), Update::Sampled, Window::Sliding | Window::Auto) => Some(*length),
            _ => None,
        }
    }

    /// The numbers of tasks after which the measures are taken: 0, and evenly from there to the end.
    pub(crate) fn schedule(&self) -> Vec<usize> {
        let (tasks, parts) = (self.task_count as u64, self.checkpoints.min(self.task_count) as u64);
        (0..=parts).map(|part| (tasks * part / parts) as usize).collect()
    }

    /// Refuses a model that the context or the free entries have no meaning for.
    pub(crate) fn check_model(&self, model: &Model) -> Result<()> {
        model.check_outputs_value()?;
        model.check_context(&self.context)?;
        if self.free == Free::Sparse && !model.has_standard_matrices() {
            return Err(Error::input(format!("a model of {model} has no `sparse` entries; give ⟦free=all⟧")));
        }
        Ok(())
    }

    /// Refuses settings that make no sense. [`size`](super::size) refuses those that are too large.
    pub(crate) fn check(&self) -> Result<()> {
        let counts = [
            ("states", self.states),
            ("dimension", self.dimension()),
            ("task-count", self.task_count),
            ("depth", self.depth),
            ("steps", self.steps),
            ("batch", self.batch),
            ("horizon", self.horizon.unwrap_or(1)),
            ("held-out", self.held_out),
            ("checkpoints", self.checkpoints),
        ];
        if let Some((flag, _)) = counts.iter().find(|(_, count)| *count == 0) {
            return Err(Error::input(format!("⟦{flag}⟧ is 0; give at least 1")));
        }
        let below_one = (0.0..1.0, "from 0 to below 1");
        let not_negative = (0.0..f64::INFINITY, "that is finite and not negative");
        let positive = (f64::MIN_POSITIVE..f64::INFINITY, "that is finite and above 0");
        let numbers = [
            ("gamma", self.gamma, &below_one),
            ("init-scale", self.init_scale, &(f64::MIN_POSITIVE..1e6, "above 0 and below 1e6")),
            ("init-noise", self.init_noise.unwrap_or(0.0), &(0.0..1e6, "from 0 to below 1e6")),
            ("learning-rate", self.learning_rate, &positive),
            ("weight-decay", self.weight_decay, &not_negative),
            ("beta1", self.beta1, &below_one),
            ("beta2", self.beta2, &below_one),
            ("epsilon", self.epsilon, &positive),
        ];
        if let Some((flag, value, (_, range))) =
            numbers.iter().find(|(_, value, (range, _))| !range.contains(value))
        {
            return Err(Error::input(format!("⟦{flag}⟧ is {value:?}; give a number {range}")));
        }
        if self.features != Features::General && self.dimension() != self.states {
            return Err(Error::input(
                "⟦dimension⟧: one-hot and orthogonal features have d = states; use ⟦features=general⟧",
            ));
        }
        if let Context::Path(_) = self.context {
            return Err(Error::input(
                "⟦context⟧: one given path does not fit a stream of tasks; use `trajectory:N`",
            ));
        }
        self.context.check(self.states).map_err(|error| error.at("⟦context⟧"))?;
        let problem = match self.chain {
            Chain::Loop if self.states < 2 => {
                "a ring with no self-loops needs 2 states or more; raise ⟦states⟧"
            }
            Chain::CartPole if self.states != TILES => "CartPole has 16 tiles; leave out ⟦states⟧",
            Chain::CartPole if self.representable => {
                "CartPole's transitions are not known, so no rewards can be made to fit its features; leave out ⟦representable⟧"
            }
            Chain::CartPole if !matches!(self.context, Context::Trajectory(_)) => {
                "CartPole can only be run forwards, so it needs ⟦context=trajectory:N⟧"
            }
            Chain::CartPole if self.sliding_length().is_none() => {
                "CartPole can only be run forwards, so it needs ⟦update=sampled⟧ and ⟦window=sliding⟧"
            }
            _ => return Ok(()),
        };
        Err(Error::input(problem))
    }
}
