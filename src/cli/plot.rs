//! `ictd plot`.

mod context;
mod landscape;

use std::path::PathBuf;

use super::figure::FigureOptions;
use super::{Status, output};
use crate::commands::Table;
use crate::error::Result;
use crate::files::Writer;
use crate::report::FigureFiles;
use crate::report::UNCERTIFIED;

const EXAMPLES: &str = "Examples:
  ictd plot context --out learning.svg
  ictd plot line --tasks boyan --depth 10 --towards zero --out line.svg --bare --data
  ictd plot plane --tasks boyan --depth 10 --towards td:step=2 --towards run/seed-0.json --out plane.svg

These are computed in f64, and say so. For J against depth, with certified numbers, use `ictd neu --plot`.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(subcommand)]
    kind: Kind,
}

#[derive(clap::Subcommand)]
enum Kind {
    /// J and MSVE along a line through θ^TD
    #[command(after_help = landscape::LINE_EXAMPLES)]
    Line(landscape::Args),
    /// J and MSVE over a plane through θ^TD
    #[command(after_help = landscape::PLANE_EXAMPLES)]
    Plane(landscape::Args),
    /// MSVE against context length, on tasks whose value the features can represent
    Context(context::Args),
}

/// Where a figure and its numbers go.
#[derive(clap::Args)]
struct Destination {
    /// The SVG file to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Print every point, one JSON object a line, in place of the table
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    figure: FigureOptions,
}

pub fn run(args: Args) -> Result<Status> {
    match args.kind {
        Kind::Line(args) => landscape::run(&args, 1),
        Kind::Plane(args) => landscape::run(&args, 2),
        Kind::Context(args) => context::run(&args),
    }?;
    Ok(Status::AsExpected)
}

impl Destination {
    /// The files of the figure. Get them before the work, so that a refusal comes first.
    fn files<'a>(&self, inputs: impl IntoIterator<Item = &'a str>) -> Result<Option<FigureFiles>> {
        self.figure.files(&Writer::sparing(inputs), Some(&self.out))
    }

    fn print(&self, points: &[impl serde::Serialize], table: &Table) -> Result<()> {
        let text = match self.json {
            true => {
                points.iter().map(|point| serde_json::json!(point).to_string()).collect::<Vec<_>>().join("\n")
            }
            false => format!("{}\n{UNCERTIFIED}", table.text()),
        };
        output::print(text).map(drop)
    }
}
