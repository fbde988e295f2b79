//! `ictd check`.

use std::path::PathBuf;

use console::style;
use serde_json::json;

use super::Status;
use super::depths::Depths;
use super::output::{self, Monitor};
use super::specs::{ParamsOptions, TaskOptions};
use crate::claim::{Failure, Proposition};
use crate::commands::check::assumptions;
use crate::commands::check::{Expectation, Outcome, Request};
use crate::error::Result;
use crate::files::Writer;

const EXAMPLES: &str = "Examples:
  ictd check
  ictd check neu-td-vanishes --tasks boyan:states=4,gamma=1/2,count=10
  ictd check --params learned.npz
  ictd check neu-td-vanishes --params td:step=1/2 --depth 8,64
  ictd check --assumptions --latex
  ictd check --thorough --report verdicts.html";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The claims to check [default: all; with --params, those about their model]
    #[arg(value_name = "CLAIM", value_parser = Proposition::named)]
    claims: Vec<Proposition>,
    /// Your parameters in place of each claim's construction: a file, or a name such as td:step=1/2
    #[arg(long, value_name = "SPEC")]
    params: Option<String>,
    /// Your tasks in place of the enumerated ones: a file, or a family such as grid:states=2
    #[arg(long, value_name = "SPEC")]
    tasks: Option<String>,
    /// Your depths in place of those that suit each claim: 8, 1,8,64, 1..64 or 8..64:8
    #[arg(long, value_name = "DEPTHS")]
    depth: Option<Depths>,
    /// Add the 3-state grid with q = 3 and the 4-state grids with q ≤ 2; takes minutes
    #[arg(long, conflicts_with = "tasks")]
    thorough: bool,
    /// Drop each assumption of each theorem in turn, and search for a witness
    #[arg(long, conflicts_with_all = ["params", "tasks", "depth", "report"])]
    assumptions: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Print the table as LaTeX, with its caveats
    #[arg(long, conflicts_with = "json")]
    latex: bool,
    /// Also write the verdicts and witnesses as one HTML page
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    #[command(flatten)]
    params_options: ParamsOptions,
    #[command(flatten)]
    task_options: TaskOptions,
}

pub fn run(args: Args) -> Result<Status> {
    let params = args.params_options.optional(args.params.as_deref(), "--params")?;
    let tasks = args.task_options.optional_spec(args.tasks.as_deref())?;
    let inputs =
        params.iter().flat_map(|params| params.inputs()).chain(tasks.iter().flat_map(|tasks| tasks.inputs()));
    let writer = Writer::sparing(inputs);
    let report = args.report.as_ref().map(|path| writer.named(path, &["html", "htm"])).transpose()?;
    if args.assumptions {
        return drop_assumptions(args);
    }
    let mut request = Request::new(args.claims);
    (request.params, request.tasks) = (params, tasks);
    (request.depths, request.thorough) =
        (args.depth.map(|depths| depths.0).unwrap_or_default(), args.thorough);
    let outcome = request.run(&Monitor::new().control).map_err(Failure::into_error)?;

    output::print(match (args.json, args.latex) {
        (true, _) => json!(outcome).to_string(),
        (_, true) => outcome.latex().trim_end().into(),
        _ => text(&outcome),
    })?;
    report.map(|report| report.write(outcome.html())).transpose()?;
    Ok(match outcome.expectation() {
        Expectation::Met => Status::AsExpected,
        Expectation::Unexpected => Status::Unexpected,
        Expectation::Open => Status::Undecided,
    })
}

/// One line for each claim, with its statement and evidence indented below it.
fn text(outcome: &Outcome) -> String {
    let table = outcome.table();
    let aligned = table.text();
    let mut heads = aligned.lines();
    let mut lines = Vec::from_iter(heads.next().map(|headings| style(headings).bold().to_string()));
    for ((row, cells), head) in outcome.claims.iter().zip(&table.rows).zip(heads) {
        let verdict = match row.expectation {
            Expectation::Met => style(&cells[1]).green(),
            Expectation::Unexpected => style(&cells[1]).red().bold(),
            Expectation::Open => style(&cells[1]).yellow().bold(),
        };
        let (name, rest) = head.split_at(cells[0].len());
        lines.push(format!("{}{}", style(name).bold(), rest.replacen(&cells[1], &verdict.to_string(), 1)));
        let details = output::with_flags(&row.details());
        let styled = |(index, line)| if index == 0 { style(line) } else { style(line).dim() };
        lines.extend(details.lines().enumerate().map(styled).map(|line| format!("    {line}")));
    }
    format!("{}\n\n{}", lines.join("\n"), outcome.summary())
}

fn drop_assumptions(args: Args) -> Result<Status> {
    let mut request = assumptions::Request::new(args.claims);
    request.thorough = args.thorough;
    let outcome = request.run(&Monitor::new().control).map_err(Failure::into_error)?;
    output::print(match (args.json, args.latex) {
        (true, _) => json!(outcome).to_string(),
        (_, true) => outcome.latex().trim_end().into(),
        _ => outcome.to_string(),
    })?;
    Ok(if outcome.is_settled() { Status::AsExpected } else { Status::Undecided })
}
