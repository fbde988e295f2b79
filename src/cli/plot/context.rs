//! `ictd plot context`.

use super::Destination;
use crate::cli::output::Monitor;
use crate::cli::specs::{ParamsOptions, TaskOptions};
use crate::commands::plot::context::Request;
use crate::error::Result;

const EXAMPLES: &str = "Examples:
  ictd plot context --out learning.svg
  ictd plot context --params run/seed-0.json --tasks boyan:d=5 --depth 10 --length 100 --out learned.svg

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
    let mut request =
        Request::new(args.params_options.spec(&args.params), args.task_options.spec(&args.tasks));
    (request.depth, request.length, request.seed) = (args.depth, args.length, args.seed);
    let files = args.destination.files(request.tasks.inputs().chain([&*args.params]))?;
    let outcome = request.run(&Monitor::new().control)?;
    files.iter().try_for_each(|files| files.write(&outcome.figure))?;
    args.destination.print(&outcome.points, &outcome.table())
}
