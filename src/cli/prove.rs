//! `ictd prove`.

use std::path::PathBuf;

use super::Status;
use super::output::{self, Monitor};
use crate::commands::prove::Request;
use crate::error::Result;
use crate::prove::{ProofVerdict, Theorem};

const EXAMPLES: &str = "Examples:
  ictd prove td
  ictd prove td-lambda:lambda=4/5 --latex
  ictd prove actor-critic --lean proof

To prove a theorem of your own, use `ictd.prove` in Python or `ictd::prove` in Rust.

Exit status: 0 proved; 1 refuted; 2 bad usage or input; 3 undecided.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[arg(help = format!("The theorem: {}", Theorem::built_in_names().collect::<Vec<_>>().join(", ")))]
    name: String,
    /// Print the theorem and its induction in LaTeX
    #[arg(long, conflicts_with = "json")]
    latex: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// Also write a Lake project in which Lean checks the theorem
    #[arg(long, value_name = "FOLDER")]
    lean: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<Status> {
    let outcome = Request { name: args.name, lean: args.lean }.run(&Monitor::new().control)?;
    if args.latex {
        output::print(outcome.proof.latex()?.trim_end())?;
    } else if args.json {
        output::print(serde_json::json!(outcome))?;
    } else {
        output::print(&outcome.proof)?;
    }
    if let Some(statement) = &outcome.lean {
        output::note(format_args!(
            "Wrote {}. Run `lake build` in its folder to check it.",
            statement.display()
        ));
    }
    Ok(match outcome.proof.verdict() {
        ProofVerdict::Proved => Status::AsExpected,
        ProofVerdict::Refuted => Status::Unexpected,
        ProofVerdict::Undecided => Status::Undecided,
    })
}
