//! `ictd limit`.

use std::path::PathBuf;

use super::Status;
use super::output::{self, Monitor};
use super::specs::{ParamsOptions, TaskOptions};
use crate::commands::limit::{Request, Trend};
use crate::error::Result;
use crate::task::Context;
use crate::update::Loss;

const EXAMPLES: &str = "Examples:
  ictd limit --params td:step=1/2 --tasks boyan
  ictd limit --params td --tasks boyan:d=2,count=1 --context trajectory:inf --loss mc
  ictd limit --params td:step=1/100 --tasks fixtures/baird.json --context trajectory:inf

Exit status: 0 J vanishes, persists or diverges; 2 bad usage or input, or past a limit; 3 undecided.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Looped parameters of the sparse shape: a construction such as td:step=1/2, trained ones, or a certificate
    #[arg(long, value_name = "SPEC")]
    params: String,
    /// A task file (JSON, .npz, PRISM .tra) or a family, such as grid:states=2 or boyan
    #[arg(long, value_name = "SPEC")]
    tasks: String,
    /// The target that the update moves the output towards: td, mc, n-step:N or lambda:X
    #[arg(long, default_value_t = Request::default().loss)]
    loss: Loss,
    /// What the Transformer is shown: model, trajectory:inf or path:S0,S1,… [default: the context of training, or else model]
    #[arg(long)]
    context: Option<Context>,
    /// Write a Lake project in which Lean proves that J vanishes
    #[arg(long, value_name = "FOLDER")]
    lean: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    params_options: ParamsOptions,
    #[command(flatten)]
    task_options: TaskOptions,
}

pub fn run(args: Args) -> Result<Status> {
    let mut request =
        Request::new(args.params_options.spec(&args.params), args.task_options.spec(&args.tasks));
    (request.loss, request.context, request.lean) = (args.loss, args.context, args.lean);
    let outcome = request.run(&Monitor::new().control)?;
    output::print(if args.json { serde_json::json!(outcome).to_string() } else { outcome.to_string() })?;
    Ok(if outcome.verdict == Trend::Undecided { Status::Undecided } else { Status::AsExpected })
}
