//! `ictd tasks`.

use std::path::PathBuf;

use super::Status;
use super::output::{self, Monitor};
use super::specs::TaskOptions;
use crate::commands::Arith;
use crate::commands::tasks::Request;
use crate::error::Result;

const EXAMPLES: &str = "Families: grid, mdp-grid, boyan, dense, episodic, loop, representable.
Settings: states, gamma, features, d, query, seed, representable, closed; count for the random ones; q, classes and actions for grids.

Examples:
  ictd tasks chain.json
  ictd tasks die.tra --rewards die.srew --gamma 1
  ictd tasks grid:states=3,q=2,classes --show 0
  ictd tasks boyan:states=10,d=4,count=50,seed=7 --out tasks.json";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A task file (JSON, .npz, CSV, .tra) or a family, such as grid:states=2 or boyan
    spec: String,
    /// Write every task to this JSON file, exactly, instead of showing any
    #[arg(long, value_name = "FILE", conflicts_with_all = ["show", "json", "arith"])]
    out: Option<PathBuf>,
    /// Write a task that comes from an MDP as that MDP and its policy, not as their chain
    #[arg(long, requires = "out")]
    keep_actions: bool,
    /// How many tasks to show [default: 3, or all with --json]
    #[arg(long, value_name = "N")]
    show: Option<usize>,
    /// The arithmetic [default: exact up to 30 states, certified beyond]
    #[arg(long)]
    arith: Option<Arith>,
    /// Significant digits
    #[arg(long, value_name = "N", default_value_t = Request::default().digits, value_parser = output::digits)]
    digits: usize,
    /// Print one JSON object for each task: the task, its values and its stationary distribution
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    options: TaskOptions,
}

pub fn run(args: Args) -> Result<Status> {
    let mut request = Request::new(args.options.spec(&args.spec));
    request.show = args.show.or((!args.json).then_some(3));
    request.arith = args.arith;
    (request.digits, request.out, request.keep_actions) = (args.digits, args.out, args.keep_actions);
    let monitor = Monitor::new();
    let (count, solutions) = request.start(&monitor.control)?;
    let counted = format!("{count} task{}", if count == 1 { "" } else { "s" });
    if let Some(out) = &request.out {
        output::note(format!("wrote {counted} to {}", out.display()));
        return Ok(Status::AsExpected);
    }
    if !args.json {
        let has_more = request.show.is_some_and(|shown| 0 < shown && shown < count);
        monitor.print(counted + if has_more { "; --show N lists more of them" } else { "" })?;
    }
    for (index, solution) in solutions.enumerate() {
        let text = match solution? {
            solution if args.json => serde_json::to_string(&solution).expect("a solution is JSON"),
            solution => format!("\ntask {index}: {}", solution.text(request.digits)),
        };
        if !monitor.print(text)? {
            break;
        }
    }
    Ok(Status::AsExpected)
}
