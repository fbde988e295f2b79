//! `ictd replay`.

use std::path::PathBuf;

use serde_json::json;

use super::search::evidence;
use super::{Status, output};
use crate::claim::{Claim, Method};
use crate::error::Result;
use crate::search::{Replay, Witness};

const EXAMPLES: &str = "Examples:
  ictd replay witness.json
  ictd replay witness.json --latex > counterexample.tex

Exit status: 0 the witness is confirmed; 1 it is not.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A witness, as `ictd search --out` writes it
    file: PathBuf,
    /// Print a confirmed witness as LaTeX, for a paper or a review
    #[arg(long)]
    latex: bool,
    /// Print JSON
    #[arg(long, conflicts_with = "latex")]
    json: bool,
}

pub fn run(args: Args) -> Result<Status> {
    let mut witness = Witness::read(&args.file)?;
    let replay = Claim::named(witness.claim())
        .and_then(|claim| witness.replay(claim))
        .map_err(|error| error.at(args.file.display()))?;
    let (comparison, method) = match replay {
        Replay::Confirmed(comparison, method) => (comparison, method),
        Replay::Rejected(reason) => {
            let text = format!("rejected: this does not refute {}, as {reason}", witness.target());
            if args.latex {
                output::note(text);
            } else {
                output::print(if args.json {
                    json!({ "id": witness.claim(), "confirmed": false, "reason": reason }).to_string()
                } else {
                    text
                })?;
            }
            return Ok(Status::Unexpected);
        }
    };
    if std::mem::replace(&mut witness.finding, comparison.to_string()) != witness.finding {
        output::warn("the finding stored in the file differs from the recomputed one, which is shown");
    }
    let is_literal = method == Method::Literal;
    output::print(if args.latex {
        witness.latex(&comparison)
    } else if args.json {
        json!({ "id": witness.claim(), "confirmed": true, "literal": is_literal, "finding": witness.finding })
            .to_string()
    } else {
        let how = if is_literal {
            "the literal definition"
        } else {
            "the fast path, as the case is too large for the literal definition"
        };
        format!("confirmed by {how}: this refutes {}\n{}", witness.target(), evidence(&witness)?)
    })?;
    Ok(Status::AsExpected)
}
