//! `ictd plot context`.

use serde_json::json;

use super::{Destination, shown};
use crate::cli::specs::{self, ParamsOptions, TaskOptions};
use crate::error::Result;
use crate::report::learning_plot;
use crate::train::learning_curve;

/// Of more lengths than this, an evenly spaced choice is computed.
const LENGTHS: usize = 40;
const DEPTH: usize = 15;

const EXAMPLES: &str = "Examples:
  ictd plot context --out learning.svg
  ictd plot context --params run/seed-0.json --depth 3 --length 100 --out learned.svg

Each task's rewards are replaced so that its values are Φw, for a random w.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A parameter file or a construction
    #[arg(long, value_name = "SPEC", default_value = "td:step=1/5")]
    params: String,
    /// A task file or a family
    #[arg(long, value_name = "SPEC", default_value = "boyan:states=10,d=4,count=300")]
    tasks: String,
    /// Layers [default: those of per-layer parameters, or 15]
    #[arg(long, value_name = "L")]
    depth: Option<usize>,
    /// The longest context
    #[arg(long, value_name = "N", default_value_t = 40, value_parser = clap::value_parser!(u32).range(1..))]
    length: u32,
    /// The seed of the values and trajectories
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u32,
    #[command(flatten)]
    destination: Destination,
    #[command(flatten)]
    params_options: ParamsOptions,
    #[command(flatten)]
    task_options: TaskOptions,
}

pub fn run(args: &Args) -> Result<()> {
    args.destination.check([&*args.params, &*args.tasks])?;
    let theta = specs::theta(&args.params, &args.params_options)?;
    let tasks = specs::tasks::<f64>(&args.tasks, &args.task_options)?;
    let (depth, longest) = (args.depth.or(theta.depth()).unwrap_or(DEPTH), args.length as usize);
    let count = longest.min(LENGTHS);
    let lengths: Vec<usize> = (1..=count).map(|index| longest * index / count).collect();
    let curve = learning_curve(&theta, depth, &*tasks, &lengths, args.seed.into())?;

    let setting = format!("{} with {depth} layers, on {}.", args.params, args.tasks);
    let points = curve
        .iter()
        .map(|point| json!({ "length": point.length, "msve": point.msve, "quartiles": point.quartiles }));
    let mut table = vec![["length", "MSVE", "median task"].map(String::from).to_vec()];
    let rows = curve.iter().rev().step_by(count.div_ceil(4)).rev();
    table.extend(
        rows.map(|point| vec![point.length.to_string(), shown(point.msve), shown(point.quartiles[1])]),
    );
    args.destination.deliver(&learning_plot(&curve, &setting)?, points, &table)
}
