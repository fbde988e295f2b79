//! `ictd explain`.

use super::Status;
use super::output::{self, Monitor};
use super::specs::{ParamsOptions, TaskOptions};
use crate::commands::explain::Request;
use crate::error::Result;
use crate::number::Rational;
use crate::task::Context;

const EXAMPLES: &str = "Examples:
  ictd explain residual-gradient:step=1/2
  ictd explain sarsa --latex
  ictd explain run/seed-0.npz --tasks loop:states=5,count=32";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A construction with its settings, such as td:step=1/2, or a parameter file
    spec: String,
    /// A task file or a family, on which to compare the MSVE of the parameters with that of their fit
    #[arg(long, value_name = "SPEC")]
    tasks: Option<String>,
    /// The number of layers for the MSVE [default: the one that the file records]
    #[arg(long, value_name = "L")]
    depth: Option<usize>,
    /// What the Transformer is shown for the MSVE [default: the one that the file records, or model]
    #[arg(long)]
    context: Option<Context>,
    /// Estimate the MSVE from this many trajectories for each task
    #[arg(long, value_name = "N")]
    samples: Option<usize>,
    /// Drop a fitted part that is at most this share of the largest multiple of I in its matrix
    #[arg(long, value_name = "SHARE", default_value_t = Request::default().tolerance)]
    tolerance: Rational,
    /// Print the formulas of the layers in LaTeX
    #[arg(long, conflicts_with = "json")]
    latex: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    params_options: ParamsOptions,
    #[command(flatten)]
    task_options: TaskOptions,
}

pub fn run(args: Args) -> Result<Status> {
    let Args { depth, context, samples, tolerance, .. } = args;
    let (params, tasks) =
        (args.params_options.spec(&args.spec), args.task_options.optional_spec(args.tasks.as_deref())?);
    let outcome =
        Request { params, tasks, depth, context, samples, tolerance }.run(&Monitor::new().control)?;
    output::print(match (args.latex, args.json) {
        (true, _) => outcome.latex(),
        (_, true) => serde_json::json!(outcome).to_string(),
        _ => outcome.to_string(),
    })?;
    Ok(Status::AsExpected)
}
