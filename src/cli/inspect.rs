//! `ictd inspect`.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use super::figure::FigureOptions;
use super::specs::{self, ParamsOptions, TaskOptions};
use super::{Status, output};
use crate::commands::inspect::{Outcome, Request};
use crate::error::{Error, Result};
use crate::files::{Writer, json_text};
use crate::model::Free;
use crate::report::FigureFiles;
use crate::task::Context;
use crate::update::Loss;

const COMPARISON: &str = "Comparison with batch TD";

const EXAMPLES: &str = "Examples:
  ictd inspect run/seed-0.json
  ictd inspect data.npz --tasks boyan:states=10,d=4 --depth 3 --context trajectory:30 --report data.html
  ictd inspect residual-gradient:d=3,step=1/2

The alignment is cos(P, P^TD)·cos(Q, Q^TD), and the ICTD cosine is the same for the nearest θ^TD(C). A
residual runs from 0 (a member of the set) to 1 (nothing in common). None changes under (cP, Q/c). With
--tasks, the outputs are compared with those of batch TD, over every snapshot of a log. All is computed in
f64; `ictd check --params` gives verdicts.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, mut_args = |arg| specs::needing(arg, "Task files", "tasks"))]
pub struct Args {
    /// A parameter file, or a construction (with d = 2 and γ = 0.9 unless it or the tasks say otherwise)
    spec: String,
    /// The tasks that it was trained on: a file, a family, or cartpole[:d=N,gamma=G,count=N]
    #[arg(long, value_name = "SPEC", help_heading = COMPARISON)]
    tasks: Option<String>,
    /// Layers [default: the file's own]
    #[arg(long, value_name = "L", help_heading = COMPARISON)]
    depth: Option<usize>,
    /// What it was shown: model, trajectory:N, trajectory:inf or path:S0,S1,… [default: the file's own, or model]
    #[arg(long, help_heading = COMPARISON)]
    context: Option<Context>,
    /// Contexts drawn for each task under trajectory:N [default: up to 10000 in all]
    #[arg(long, value_name = "S", help_heading = COMPARISON)]
    samples: Option<usize>,
    /// The target of J's update: td, mc, n-step:N or lambda:X
    #[arg(long, default_value_t, help_heading = COMPARISON)]
    loss: Loss,
    /// The entries that J sums over
    #[arg(long, default_value_t, help_heading = COMPARISON)]
    free: Free,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// Print the table as LaTeX
    #[arg(long, conflicts_with = "json")]
    latex: bool,
    /// Write all of it as one page
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// Write each figure of the page to this folder, as NAME.svg
    #[arg(long, value_name = "DIR", help_heading = "Figures")]
    figures: Option<PathBuf>,
    #[command(flatten)]
    figure: FigureOptions,
    #[command(flatten)]
    params_options: ParamsOptions,
    #[command(flatten)]
    task_options: TaskOptions,
}

pub fn run(args: Args) -> Result<Status> {
    let mut request = Request::new(args.params_options.spec(&args.spec));
    request.tasks = args.tasks.as_ref().map(|tasks| args.task_options.spec(tasks));
    (request.depth, request.context, request.samples) = (args.depth, args.context.clone(), args.samples);
    (request.loss, request.free) = (args.loss, args.free);
    let tasks = request.tasks.iter().flat_map(|tasks| tasks.inputs());
    let writer = Writer::sparing(tasks.chain(request.params.inputs()));
    let report = args.report.as_ref().map(|path| writer.named(path, &["html", "htm"])).transpose()?;
    let figure_files = args.figure_files(&writer)?;
    let outcome = request.run(&output::Monitor::new().control)?;

    if report.is_some() || !figure_files.is_empty() {
        let figures = outcome.figures()?;
        report.iter().try_for_each(|report| report.write(outcome.page(&figures)))?;
        for (name, figure) in &figures {
            figure_files.get(name).iter().try_for_each(|files| files.write(figure))?;
        }
    }
    let text = match (args.json, args.latex) {
        (true, _) => json_text(&serde_json::json!(outcome)),
        (_, true) => outcome.latex(),
        _ => outcome.text(console::colors_enabled()),
    };
    let is_undecided = outcome.comparison.is_some_and(|comparison| comparison.given.undecided.is_some());
    output::print(text.trim_end()).map(|_| if is_undecided { Status::Undecided } else { Status::AsExpected })
}

impl Args {
    /// Where each figure goes, if a folder was named for them.
    fn figure_files(&self, writer: &Writer) -> Result<BTreeMap<&'static str, FigureFiles>> {
        self.figure.check_used(self.figures.is_some())?;
        let Some(folder) = &self.figures else { return Ok(BTreeMap::new()) };
        let failed = |error| Error::input(format!("cannot create the folder: {error}")).at(folder.display());
        fs::create_dir_all(folder).map_err(failed)?;
        let files = |name: &'static str| {
            let svg = writer.derived(folder.join(name).with_extension("svg"))?;
            Ok((name, FigureFiles::new(writer, svg, self.figure.bare, self.figure.data)?))
        };
        Outcome::figure_names().map(files).collect()
    }
}
