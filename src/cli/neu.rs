//! `ictd neu`.

use std::path::PathBuf;

use console::{Alignment, measure_text_width, pad_str};

use super::Status;
use super::depths::Depths;
use super::figure::FigureOptions;
use super::output::{self, Monitor};
use super::specs::{ParamsOptions, TaskOptions};
use crate::commands::neu::{Outcome, Request, Row, Setting, Subject, contexts};
use crate::commands::{Arith, ParamsSpec};
use crate::error::{Error, ErrorKind, Result};
use crate::files::{Destination, MATRIX_EXTENSIONS, Writer, has_npz_name};
use crate::model::Free;
use crate::number::print;
use crate::report::FigureFiles;
use crate::task::Context;
use crate::update::Loss;

const EXAMPLES: &str = "Examples:
  ictd neu --params td --tasks grid:states=2 --depth 1,8,64
  ictd neu --params td --tasks boyan:count=10 --depth 1..100 --csv curve.csv --plot curve.svg
  ictd neu --params td --tasks boyan:states=10,d=4 --depth 3 --context trajectory:30 --samples 1000
  ictd neu --params td --params softmax-td --tasks boyan:count=2 --depth 1..8 --latex
  ictd neu --params model.safetensors --tasks boyan:d=4 --depth 3 --activation softmax
  ictd neu --params td --tasks die.tra --rewards die.srew --gamma 1 --query uniform --depth 40";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A parameter file (JSON, .npz, .safetensors) or a construction, such as td or td:step=1/2. Repeat it to compare several
    #[arg(long, value_name = "SPEC", required = true)]
    params: Vec<String>,
    /// The name of a θ in tables and figures. Give one for each --params, in the same order
    #[arg(long, value_name = "TEXT")]
    label: Vec<String>,
    /// A task file (JSON, .npz, PRISM .tra) or a family, such as grid:states=2 or boyan
    #[arg(long, value_name = "SPEC")]
    tasks: String,
    /// Layers: 8, a list 1,8,64, an inclusive range 1..64, or 8..64:8 [default: the file's own]
    #[arg(long, value_name = "L")]
    depth: Option<Depths>,
    /// The target that the update moves the output towards: td, mc, n-step:N or lambda:X
    #[arg(long, default_value_t = Request::default().loss)]
    loss: Loss,
    /// What the Transformer is shown: model, trajectory:N (or several, trajectory:4,8,16), trajectory:inf or path:S0,S1,… [default: the one that the parameters were trained under, or model]
    #[arg(long, value_parser = contexts)]
    context: Option<std::vec::Vec<Context>>, // The full path makes it one value, not a repeated flag.
    /// Estimate from S drawn trajectories a task, with 95% intervals, in place of summing over all
    #[arg(long, value_name = "S")]
    samples: Option<usize>,
    /// The seed of the samples
    #[arg(long, value_name = "K", requires = "samples", default_value_t = Request::default().seed)]
    seed: u64,
    /// The arithmetic [default: certified]
    #[arg(long)]
    arith: Option<Arith>,
    /// Significant digits
    #[arg(long, value_name = "N", default_value_t = Request::default().digits, value_parser = output::digits)]
    digits: usize,
    /// The entries of θ that J sums over: all, or P's last row and Q's top-left 2d×2d block
    #[arg(long, default_value_t = Request::default().free)]
    free: Free,
    /// Print one JSON object for each row, with all of Δ
    #[arg(long)]
    json: bool,
    /// Print the table as LaTeX
    #[arg(long, conflicts_with = "json")]
    latex: bool,
    /// Write J and the MSVE of each row as CSV
    #[arg(long, value_name = "FILE.csv", help_heading = "Output files")]
    csv: Option<PathBuf>,
    /// Draw J and the MSVE against depth, with the bound on J where it applies; or against N, for several contexts
    #[arg(long, value_name = "FILE.svg", help_heading = "Output files")]
    plot: Option<PathBuf>,
    /// Write Δ of a single row, as .npz or .json
    #[arg(long, value_name = "FILE", help_heading = "Output files")]
    update: Option<PathBuf>,
    /// Write a Lean project in which the specification evaluates each row. It needs --arith exact
    #[arg(long, value_name = "FOLDER", help_heading = "Output files")]
    lean: Option<PathBuf>,
    #[command(flatten)]
    figure: FigureOptions,
    #[command(flatten)]
    params_options: ParamsOptions,
    #[command(flatten)]
    task_options: TaskOptions,
}

/// Where the results go.
struct Files {
    csv: Option<Destination>,
    plot: Option<FigureFiles>,
    update: Option<Destination>,
    lean: Option<PathBuf>,
    writer: Writer,
}

pub fn run(args: Args) -> Result<Status> {
    let (request, monitor) = (args.request(), Monitor::new());
    let files = args.files(&request)?;
    let has_files = [&args.csv, &args.plot, &args.update, &args.lean].iter().any(|path| path.is_some());
    let mut widths = Vec::new();
    let outcome = request.run_showing(&monitor.control, &mut |setting, row| {
        let text = if args.json {
            serde_json::to_string(row).expect("a row is JSON")
        } else if args.latex {
            return Ok(());
        } else if widths.is_empty() {
            widths = column_widths(setting, row);
            let [headings, cells] =
                [setting.headings(), setting.cells(row)].map(|cells| padded(&cells, &widths));
            format!("{}\n\n{headings}\n{cells}", setting.caption())
        } else {
            padded(&setting.cells(row), &widths)
        };
        // Once the reader has gone, as with `| head`, only the files are worth working on for.
        if !monitor.print(text)? && !has_files {
            monitor.control.cancel();
        }
        Ok(())
    });
    let outcome = match outcome {
        Err(error) if error.kind() == ErrorKind::Cancelled => return Ok(Status::AsExpected),
        outcome => outcome?,
    };
    let last = &outcome.rows[outcome.rows.len() - 1];
    if args.latex {
        monitor.print(outcome.latex().trim_end())?;
    } else if let Some(blocks) = (!args.json).then(|| last.blocks()).flatten() {
        let which =
            if request.params.len() > 1 || request.contexts.len() > 1 { ", for the last row" } else { "" };
        let table = blocks.text();
        monitor.print(format!(
            "\nRough share of J in each block of Δ at depth {}{which}:\n{table}",
            last.depth
        ))?;
    }
    files.write(&outcome, &monitor)?;
    Ok(if outcome.is_decided() { Status::AsExpected } else { Status::Undecided })
}

impl Files {
    fn write(&self, outcome: &Outcome, monitor: &Monitor) -> Result<()> {
        self.csv.iter().try_for_each(|file| file.write(outcome.data().csv()))?;
        self.plot.iter().try_for_each(|files| files.write(&outcome.figure()?))?;
        if let Some(file) = self.update.as_ref().filter(|_| outcome.is_decided()) {
            let content = outcome.update_file(has_npz_name(file.path()));
            file.write(content.map_err(|error| error.at(file.path().display()))?)?;
        }
        if let Some(folder) = &self.lean {
            let statement = outcome.lean()?.save(folder, &self.writer)?;
            monitor.control.note(format!(
                "wrote {}; run `lake build` in {} to have Lean evaluate it.",
                statement.display(),
                folder.display()
            ));
        }
        Ok(())
    }
}

impl Args {
    fn request(&self) -> Request {
        Request {
            params: self.params.iter().map(|spec| self.params_options.spec(spec)).collect(),
            labels: self.label.clone(),
            tasks: self.task_options.spec(&self.tasks),
            depths: self.depth.clone().map(|depths| depths.0).unwrap_or_default(),
            loss: self.loss,
            contexts: self.context.clone().unwrap_or_default(),
            free: self.free,
            arith: self.arith,
            digits: self.digits,
            samples: self.samples,
            seed: self.seed,
            keep_updates: false,
        }
    }

    /// Refuses, before any work, a file that could not be written or would replace an input.
    fn files(&self, request: &Request) -> Result<Files> {
        if self.update.is_some()
            && request.params.len() * request.contexts.len().max(1) * request.depths.len().max(1) > 1
        {
            return Err(Error::input(
                "--update writes Δ at one depth, for one θ and one context; give one, or use --json for several",
            ));
        }
        self.plot.iter().try_for_each(|_| request.across().map(drop))?;
        self.lean.iter().try_for_each(|_| request.check_lean())?;
        self.figure.check_used(self.plot.is_some())?;
        let writer =
            Writer::sparing(request.tasks.inputs().chain(request.params.iter().flat_map(ParamsSpec::inputs)));
        let named = |path: &Option<PathBuf>, extensions| {
            path.as_ref().map(|path| writer.named(path, extensions)).transpose()
        };
        Ok(Files {
            csv: named(&self.csv, &["csv"])?,
            plot: self.figure.files(&writer, self.plot.as_deref())?,
            update: named(&self.update, MATRIX_EXTENSIONS)?,
            lean: self.lean.clone(),
            writer,
        })
    }
}

/// Rows are printed as they come, so each column is as wide as its cells usually get.
fn column_widths(setting: &Setting, first: &Row) -> Vec<usize> {
    let request = &setting.request;
    let widest = |cells: fn(&Subject) -> Vec<String>| {
        setting.subjects.iter().flat_map(cells).map(|cell| measure_text_width(&cell)).max().unwrap_or(0)
    };
    let number = match (setting.arith, request.samples) {
        (_, Some(_)) => "1.234e-5 [1.234e-5, 1.234e-5]".len(),
        (Arith::Exact, _) => print::SHORT,
        _ => request.digits + ".e-10".len(),
    };
    let has_more_rows =
        [request.params.len(), request.contexts.len(), request.depths.len()].iter().any(|count| *count > 1);
    let width = |(heading, cell): (&String, String)| {
        let usual = match heading.as_str() {
            "θ" => widest(|subject| vec![subject.name.clone()]),
            "context" => widest(|subject| subject.contexts.iter().map(ToString::to_string).collect()),
            "depth" => widest(|subject| subject.depths.iter().flatten().map(ToString::to_string).collect()),
            "J" if has_more_rows => number,
            _ => measure_text_width(&cell),
        };
        usual.max(measure_text_width(heading))
    };
    setting.headings().iter().zip(setting.cells(first)).map(width).collect()
}

fn padded(cells: &[String], widths: &[usize]) -> String {
    let cells = cells.iter().zip(widths).map(|(cell, &width)| pad_str(cell, width, Alignment::Left, None));
    cells.collect::<Vec<_>>().join("  ").trim_end().to_owned()
}
