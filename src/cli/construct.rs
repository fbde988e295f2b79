//! `ictd construct`.

use std::path::PathBuf;

use super::Status;
use super::output::{self, Monitor};
use super::specs::ParamsOptions;
use crate::commands::construct::Request;
use crate::error::Result;
use crate::files::ArraySpec;

const EXAMPLES: &str = "Constructions: td, zero, one-layer, residual-gradient, td-lambda, average-reward, sarsa, actor-critic, softmax-td.
Settings: d, step, scale, per-layer; lambda for td-lambda, actor-step for actor-critic, gamma for softmax-td.

Examples:
  ictd construct td:d=3 --out td.json
  ictd construct td:d=4,step=1/2,per-layer --depth 12 --out td.npz
  ictd construct td --preconditioner \"1,1/2;0,1\"
  ictd construct softmax-td:d=2,gamma=0.9 --out model.json
  ictd construct log.npz --snapshot 0 --out first.json";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A construction with its settings, such as td:d=3,step=1/2; or a parameter file to convert
    spec: String,
    /// The matrix C, such as "1,1/2;0,1", or a CSV, .npy or JSON file; L×d×d gives one for each layer
    #[arg(long, short = 'C', value_name = "ARRAY", allow_hyphen_values = true)]
    preconditioner: Option<ArraySpec>,
    /// The number of layers of a per-layer construction
    #[arg(long, value_name = "L")]
    depth: Option<usize>,
    /// Write to this .json or .npz file [default: JSON on standard output]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Print the matrices as LaTeX, with labelled blocks, in place of JSON
    #[arg(long, conflicts_with = "out")]
    latex: bool,
    #[command(flatten)]
    options: ParamsOptions,
}

pub fn run(args: Args) -> Result<Status> {
    let mut request = Request::new(args.options.spec(&args.spec));
    (request.preconditioner, request.depth, request.out) = (args.preconditioner, args.depth, args.out);
    let outcome = request.run(&Monitor::new().control)?;
    if request.out.is_none() {
        output::print(if args.latex { outcome.latex() } else { outcome.json() }.trim_end())?;
    }
    Ok(Status::AsExpected)
}
