//! `ictd search`.

use std::path::PathBuf;

use serde_json::json;

use super::Status;
use super::output::{self, Monitor};
use super::specs::ParamsOptions;
use crate::claim::{Assumption, Failure, Proposition};
use crate::commands::TasksSpec;
use crate::commands::search::Request;
use crate::error::Result;
use crate::files::Writer;
use crate::search::Verdict;

const EXAMPLES: &str = "Examples:
  ictd search finite-depth-minimizer
  ictd search neu-td-vanishes --without orthogonal-features --out witness.json
  ictd search value-iteration --params learned.npz
  ictd search global-minimizer --cases 1000";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The claim to refute; `ictd check` lists them
    #[arg(value_parser = Proposition::named)]
    claim: Proposition,
    /// Drop an assumption of the claim; may be repeated
    #[arg(long, value_name = "ASSUMPTION", value_delimiter = ',')]
    without: Vec<Assumption>,
    /// Your parameters in place of the claim's construction: a file, or a name such as td:step=1/2
    #[arg(long, value_name = "SPEC")]
    params: Option<String>,
    /// The same seed gives the same witness, on any machine with this version of ictd
    #[arg(long, value_name = "N", default_value_t = Request::default().seed)]
    seed: u64,
    /// The cases to draw
    #[arg(long, value_name = "N", default_value_t = Request::default().cases)]
    cases: usize,
    /// Write the witness here, for `ictd replay`
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// The tasks on which θ^TD meets its rivals, for global-minimizer
    #[arg(long, value_name = "SPEC", conflicts_with_all = ["without", "params"])]
    rivals_on: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    params_options: ParamsOptions,
}

pub fn run(args: Args) -> Result<Status> {
    let mut request = Request::new(args.claim);
    request.params = args.params_options.optional(args.params.as_deref(), "--params")?;
    (request.without, request.seed, request.cases) = (args.without, args.seed, args.cases);
    request.rivals_on = args.rivals_on.map(TasksSpec::new);
    let inputs = request.params.iter().flat_map(|params| params.inputs());
    let writer = Writer::sparing(inputs.chain(request.rivals_on.iter().flat_map(|tasks| tasks.inputs())));
    let out = args.out.map(|path| writer.named(path, &["json"])).transpose()?;
    let outcome = request.run(&Monitor::new().control).map_err(Failure::into_error)?;

    if args.json {
        output::print(json!(outcome))?;
    } else {
        output::print(output::with_flags(&outcome.text()))?;
        for (caption, table) in outcome.rival_tables() {
            output::print(format!("\n{caption}\n{}", table.text()))?;
        }
    }
    if let Some((out, evidence)) = out.zip(outcome.tried.evidence) {
        out.write(evidence.witness.to_json())?;
        output::note(format!("Wrote {0}; `ictd replay {0}` confirms it.", out.path().display()));
    }
    Ok(match outcome.tried.verdict {
        Verdict::Holds | Verdict::Agrees => Status::AsExpected,
        Verdict::Refuted => Status::Unexpected,
        Verdict::Inconclusive | Verdict::Undecided | Verdict::Vacuous => Status::Undecided,
    })
}
