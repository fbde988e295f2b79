//! A flag for every setting of a run.

use clap::Arg;
use serde_json::Value;

use crate::model::Free;
use crate::number::Real;
use crate::task::Context;
use crate::train::{Chain, Method, Preset, Update, Window};
use crate::update::Loss;

pub const TASKS: &str = "Tasks";
pub const MODEL: &str = "Transformer";
const STEPS: &str = "Steps";
pub const MEASURES: &str = "Measures";

/// `arg`, with its value in each preset at the end of its help, if it is a setting that has one.
pub fn with_defaults(arg: Arg) -> Arg {
    let value = |preset: Preset| match preset.recipe().settings().remove(arg.get_id().as_str())? {
        Value::Null | Value::Bool(_) => None,
        value => Some(value.to_string().replace('"', "")),
    };
    let defaults = match [Preset::Model, Preset::Trajectory].map(value) {
        _ if arg.get_id() == "preset" => return arg,
        [Some(model), Some(trajectory)] if model == trajectory => format!("default: {model}"),
        [Some(model), Some(trajectory)] => format!("model: {model}, trajectory: {trajectory}"),
        [None, Some(trajectory)] => format!("trajectory: {trajectory}"),
        [_, None] => return arg,
    };
    let help = format!("{} [{defaults}]", arg.get_help().map(ToString::to_string).unwrap_or_default());
    arg.help(help)
}

/// They serialise by the names of the settings.
#[derive(clap::Args, serde::Serialize)]
#[command(allow_negative_numbers = true)]
pub struct Flags {
    /// The settings that the other flags depart from
    #[arg(long)]
    preset: Preset,
    /// The target of the update: td, mc, n-step:N or lambda:X
    #[arg(long)]
    loss: Option<Loss>,

    /// The kind of random task
    #[arg(long, help_heading = TASKS)]
    chain: Option<Chain>,
    /// States of a task
    #[arg(long, value_name = "M", help_heading = TASKS)]
    states: Option<usize>,
    /// The number of general features, if it is not one for each state
    #[arg(long, value_name = "N", help_heading = TASKS)]
    dimension: Option<usize>,
    /// Replace each task's rewards so that its values are Φw, for a random w
    #[arg(long, help_heading = TASKS)]
    representable: bool,
    /// Tasks to train on, each a fresh one or a draw from --tasks
    #[arg(long, value_name = "N", help_heading = TASKS)]
    task_count: Option<usize>,

    /// model, trajectory:N or trajectory:inf
    #[arg(long, help_heading = MODEL)]
    context: Option<Context>,
    /// Layers
    #[arg(long, value_name = "L", help_heading = MODEL)]
    depth: Option<usize>,
    /// Give each layer its own P and Q, in place of looping one pair
    #[arg(long, help_heading = MODEL)]
    per_layer: bool,
    /// The entries that are trained; the others stay 0
    #[arg(long, help_heading = MODEL)]
    free: Option<Free>,
    /// Entries start normal with this deviation over √(2d+1)
    #[arg(long, value_name = "NUMBER", value_parser = f64::parse, help_heading = MODEL)]
    init_scale: Option<f64>,
    /// The deviation of normal noise on each free entry of --init
    #[arg(long, value_name = "NUMBER", value_parser = f64::parse, help_heading = MODEL)]
    init_noise: Option<f64>,

    /// What a step follows
    #[arg(long, help_heading = STEPS)]
    update: Option<Update>,
    /// How a trajectory:N context is sampled
    #[arg(long, help_heading = STEPS)]
    window: Option<Window>,
    /// Steps on each task
    #[arg(long, value_name = "N", help_heading = STEPS)]
    steps: Option<usize>,
    /// Samples in a step
    #[arg(long, value_name = "N", help_heading = STEPS)]
    batch: Option<usize>,
    /// Rewards in a Monte Carlo return or a λ-return; by default the least H with (λγ)^H ≤ 0.001
    #[arg(long, value_name = "H", help_heading = STEPS)]
    horizon: Option<usize>,
    /// How an update becomes a step
    #[arg(long, help_heading = STEPS)]
    optimizer: Option<Method>,
    /// The optimizer's step size
    #[arg(long, value_name = "NUMBER", value_parser = f64::parse, help_heading = STEPS)]
    learning_rate: Option<f64>,
    /// L2 decay: this times θ is added to the gradient
    #[arg(long, value_name = "NUMBER", value_parser = f64::parse, help_heading = STEPS)]
    weight_decay: Option<f64>,
    /// Adam's decay of the mean gradient
    #[arg(long, value_name = "NUMBER", value_parser = f64::parse, help_heading = STEPS)]
    beta1: Option<f64>,
    /// Adam's decay of the mean squared gradient
    #[arg(long, value_name = "NUMBER", value_parser = f64::parse, help_heading = STEPS)]
    beta2: Option<f64>,
    /// What Adam adds to its denominator
    #[arg(long, value_name = "NUMBER", value_parser = f64::parse, help_heading = STEPS)]
    epsilon: Option<f64>,

    /// Held-out tasks, which are the same for every seed
    #[arg(long, value_name = "N", help_heading = MEASURES)]
    held_out: Option<usize>,
    /// How often the measures are taken after the start, evenly spaced
    #[arg(long, value_name = "N", help_heading = MEASURES)]
    checkpoints: Option<usize>,
}
