//! `ictd equilibrium`.

use std::path::{self, PathBuf};

use super::Status;
use super::depths::Depths;
use super::figure::FigureOptions;
use super::output::{self, Monitor};
use super::specs::{ParamsOptions, TaskOptions};
use crate::commands::equilibrium::{Free, Request, Symmetry};
use crate::error::{Error, Result};
use crate::files::Writer;
use crate::number::Rational;
use crate::task::Context;
use crate::update::Loss;

const EXAMPLES: &str = "Examples:
  ictd equilibrium --tasks loop:states=5,count=32 --depth 3,5 --symmetry states
  ictd equilibrium --tasks boyan:states=5,count=32 --depth 2,3,5,10 --plot depths.svg
  ictd equilibrium --tasks boyan:states=5,count=32 --depth 3 --loss mc --starts 40 --plot-flow flow.svg
  ictd equilibrium --tasks boyan:states=3,count=8 --depth 5 --free sparse --out certificate.json

Exit status: 0 each depth has an equilibrium that is stable or unstable;
2 bad usage or input, or past a limit; 3 a depth is undecided.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A task file or a family; each task stands for all its relabellings under --symmetry
    #[arg(long, value_name = "SPEC")]
    tasks: String,
    /// Looped layers: 3, a list 2,3,5, an inclusive range 2..10, or 2..10:2
    #[arg(long, value_name = "L")]
    depth: Depths,
    /// The target that the update moves the output towards: td, mc, n-step:N or lambda:X
    #[arg(long, default_value_t = Request::default().loss)]
    loss: Loss,
    /// What the Transformer is shown: model, trajectory:N, trajectory:inf or path:S0,S1,…
    #[arg(long, default_value_t = Request::default().context)]
    context: Context,
    /// The other tasks that each given task stands for
    #[arg(long, default_value_t = Request::default().symmetry)]
    symmetry: Symmetry,
    /// The entries that training moves, besides P's corner
    #[arg(long, default_value_t = Request::default().free)]
    free: Free,
    /// Start at these parameters and not at θ^TD. If they are within 0.002 of a zero, that zero is
    /// certified and the flow is not followed
    #[arg(long, value_name = "SPEC")]
    from: Option<String>,
    /// Begin at this many random points, around --from or around Q = 0
    #[arg(long, value_name = "N")]
    starts: Option<usize>,
    /// The standard deviation of each coordinate of a random start
    #[arg(long, value_name = "NUMBER", requires = "starts", allow_hyphen_values = true)]
    #[arg(default_value_t = default_scale())]
    scale: Rational,
    /// The seed of the random starts
    #[arg(long, value_name = "N", default_value_t = Request::default().seed, requires = "starts")]
    seed: u64,
    /// Write a JSON certificate, which `ictd replay` checks and --params reads
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Print one JSON object for each equilibrium
    #[arg(long)]
    json: bool,
    /// Print the table as LaTeX
    #[arg(long, conflicts_with = "json")]
    latex: bool,
    /// Draw the likeness to θ^TD and the MSVE against depth, as SVG
    #[arg(long, value_name = "FILE", help_heading = "Figures")]
    plot: Option<PathBuf>,
    /// Draw the flow at one depth on the plane of a and b, as SVG
    #[arg(long, value_name = "FILE", help_heading = "Figures")]
    plot_flow: Option<PathBuf>,
    #[command(flatten)]
    figure: FigureOptions,
    #[command(flatten)]
    params_options: ParamsOptions,
    #[command(flatten)]
    task_options: TaskOptions,
}

pub fn run(args: Args) -> Result<Status> {
    let request = Request {
        tasks: args.task_options.spec(&args.tasks),
        depths: args.depth.0.clone(),
        loss: args.loss,
        context: args.context.clone(),
        free: args.free,
        symmetry: args.symmetry,
        from: args.params_options.optional(args.from.as_deref(), "--from")?,
        starts: args.starts,
        scale: args.scale.to_f64(),
        seed: args.seed,
    };
    args.check_figures()?;
    let writer = Writer::sparing(request.inputs());
    let certificate = args.out.as_ref().map(|path| writer.named(path, &["json"])).transpose()?;
    let depth_figure = args.figure.files(&writer, args.plot.as_deref())?;
    let flow_figure = args.figure.files(&writer, args.plot_flow.as_deref())?;

    let monitor = Monitor::new();
    let outcome = request.run(&monitor.control)?;
    monitor.print(match (args.json, args.latex) {
        (true, _) => outcome.json_lines(),
        (_, true) => outcome.latex(),
        _ => outcome.to_string(),
    })?;
    if let Some(file) = certificate {
        match outcome.certificate() {
            Some(text) => file.write(text)?,
            None => output::warn(format!("no zero was proved, so {} is not written", file.path().display())),
        }
    }
    if let Some(files) = depth_figure {
        files.write(&outcome.depth_figure()?)?;
    }
    if let Some(files) = flow_figure {
        files.write(&outcome.flow_figure(request.depths[0], &monitor.control)?)?;
    }
    Ok(if outcome.is_decided() { Status::AsExpected } else { Status::Undecided })
}

impl Args {
    fn check_figures(&self) -> Result<()> {
        if self.plot_flow.is_some() && self.depth.0.len() > 1 {
            return Err(Error::input("--plot-flow draws one depth; give just one, or use --plot"));
        }
        let [plot, flow] = [&self.plot, &self.plot_flow].map(|path| path::absolute(path.as_ref()?).ok());
        if plot.is_some() && plot == flow {
            return Err(Error::input("--plot and --plot-flow name the same file; give each its own"));
        }
        self.figure.check_used(plot.is_some() || flow.is_some())
    }
}

fn default_scale() -> Rational {
    Rational::try_from(Request::default().scale).expect("the default is finite")
}
