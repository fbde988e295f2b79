//! `ictd plot line` and `ictd plot plane`.

use super::Destination;
use crate::cli::output::Monitor;
use crate::cli::specs::{ParamsOptions, TaskOptions};
use crate::commands::plot::landscape::Request;
use crate::error::{Error, Result};
use crate::model::Free;
use crate::number::Real;
use crate::task::Context;
use crate::update::Loss;

pub const LINE_EXAMPLES: &str = "Examples:
  ictd plot line --tasks boyan --depth 10 --out line.svg
  ictd plot line --tasks boyan --depth 10 --towards zero --from -0.25 --to 1.25 --out zero.svg

The line is θ^TD + t·(θ − θ^TD) for the θ of --towards, which is `random` unless given.";

pub const PLANE_EXAMPLES: &str = "Examples:
  ictd plot plane --tasks boyan --depth 10 --out plane.svg
  ictd plot plane --tasks boyan --depth 10 --towards td:step=2 --towards one-layer --out plane.svg

The plane is θ^TD + s·(θ₁ − θ^TD) + t·(θ₂ − θ^TD) for the θ of two --towards, which are `random`
and `random:seed=1` unless given.";

#[derive(clap::Args)]
pub struct Args {
    /// A task file or a family
    #[arg(long, value_name = "SPEC")]
    tasks: String,
    /// Layers
    #[arg(long, value_name = "L")]
    depth: usize,
    /// What lies at position 1: a parameter file, a construction, or random[:seed=N] at distance 0.1
    #[arg(long, value_name = "SPEC")]
    towards: Vec<String>,
    /// The first position
    #[arg(long, value_name = "NUMBER", default_value_t = Request::default().from, allow_hyphen_values = true, value_parser = f64::parse)]
    from: f64,
    /// The last position
    #[arg(long, value_name = "NUMBER", default_value_t = Request::default().to, allow_hyphen_values = true, value_parser = f64::parse)]
    to: f64,
    /// Positions in each direction [default: 201 on a line, 41 on a plane]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(2..))]
    points: Option<u16>,
    /// The target of the update: td, mc, n-step:N or lambda:X
    #[arg(long, default_value_t)]
    loss: Loss,
    /// model, trajectory:N, trajectory:inf or path:S0,S1,… [default: that which --towards was trained in, or model]
    #[arg(long)]
    context: Option<Context>,
    /// The entries that J sums over, and that a random direction moves
    #[arg(long, default_value_t)]
    free: Free,
    #[command(flatten)]
    destination: Destination,
    #[command(flatten)]
    params_options: ParamsOptions,
    #[command(flatten)]
    task_options: TaskOptions,
}

/// Draws a line for one of the `directions`, and a plane for two.
pub fn run(args: &Args, directions: usize) -> Result<()> {
    if args.towards.len() > directions {
        return Err(Error::input("--towards is given too often; a line has one direction, and a plane two"));
    }
    let end = |axis: usize| {
        let text = args.towards.get(axis).map_or(["random", "random:seed=1"][axis], String::as_str);
        args.params_options.spec(text).without_idle_options()
    };
    let mut request =
        Request::new((0..directions).map(end).collect(), args.task_options.spec(&args.tasks), args.depth);
    (request.from, request.to, request.points) = (args.from, args.to, args.points.map(usize::from));
    (request.loss, request.context, request.free) = (args.loss, args.context.clone(), args.free);
    let files =
        args.destination.files(request.tasks.inputs().chain(args.towards.iter().map(String::as_str)))?;
    let outcome = request.run(&Monitor::new().control)?;
    files.iter().try_for_each(|files| files.write(&outcome.figure))?;
    args.destination.print(&outcome.points, &outcome.table())
}
