//! The `ictd` program: one file for each subcommand. Only this folder prints.

mod check;
mod completions;
mod construct;
mod depths;
mod equilibrium;
mod explain;
mod figure;
mod inspect;
mod limit;
mod neu;
mod output;
mod plot;
mod prove;
mod replay;
mod search;
mod specs;
mod tasks;
mod train;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::error::{Error, ErrorKind, Result};

const EXAMPLES: &str = "Examples:
  ictd check
  ictd neu --params td --tasks grid:states=2 --depth 1,8,64
  ictd search neu-td-vanishes --without orthogonal-features
  ictd train --preset model --seeds 4 --out run

Exit status: 0 all as expected; 1 an unexpected verdict, or a witness found;
2 bad usage or input, or past a limit; 3 undecided or vacuous.";

/// Exact checks of the theory of in-context temporal-difference learning
#[derive(Parser)]
#[command(name = "ictd", version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Worker threads, up to 1024 [default: one for each core]. No result depends on it
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

#[derive(Subcommand)]
enum Command {
    /// Check the claims exactly, on enumerated tasks or your own
    Check(Box<check::Args>),
    /// Evaluate the expected update, its norm J and the value error
    Neu(Box<neu::Args>),
    /// Decide whether J vanishes, persists or diverges as the depth grows
    Limit(Box<limit::Args>),
    /// Find where training ends at a fixed depth, and prove whether that point attracts
    Equilibrium(Box<equilibrium::Args>),
    /// Prove what a construction runs, for every size and depth
    Prove(Box<prove::Args>),
    /// Print the algorithm that given parameters run
    Explain(Box<explain::Args>),
    /// Look for the smallest counterexample to a claim
    Search(Box<search::Args>),
    /// Recompute a stored witness
    Replay(Box<replay::Args>),
    /// Pretrain by multi-task TD or Monte Carlo, and measure what emerges
    Train(Box<train::Args>),
    /// Compare parameters with the known constructions
    Inspect(Box<inspect::Args>),
    /// Draw J around θ^TD, or the value error against the context length
    Plot(Box<plot::Args>),
    /// Write closed-form parameters to a file
    Construct(Box<construct::Args>),
    /// Show tasks with their values, or write them to a file
    Tasks(Box<tasks::Args>),
    /// Print a completion script for a shell
    Completions(Box<completions::Args>),
}

/// The exit status.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Status {
    AsExpected = 0,
    Unexpected = 1,
    BadInput = 2,
    Undecided = 3,
}

/// Runs the program on the process's arguments.
pub fn run() -> ExitCode {
    ExitCode::from(run_on(std::env::args_os().collect()))
}

/// Runs the program on `arguments`, of which the first is its name, and gives the exit status. It can be
/// called once in a process, and ends that process itself after help or bad usage.
pub fn run_on(arguments: Vec<OsString>) -> u8 {
    let status = dispatch(Cli::parse_from(arguments)).unwrap_or_else(|error| {
        output::error(output::with_flags(error.message()));
        if error.kind() == ErrorKind::Undecided { Status::Undecided } else { Status::BadInput }
    });
    status as u8
}

fn dispatch(cli: Cli) -> Result<Status> {
    let pool =
        rayon::ThreadPoolBuilder::new().num_threads(cli.threads.map_or(0, usize::from)).use_current_thread();
    pool.build_global().map_err(|error| Error::input(format!("--threads: {error}")))?;
    match cli.command {
        Command::Check(args) => check::run(*args),
        Command::Neu(args) => neu::run(*args),
        Command::Limit(args) => limit::run(*args),
        Command::Equilibrium(args) => equilibrium::run(*args),
        Command::Prove(args) => prove::run(*args),
        Command::Explain(args) => explain::run(*args),
        Command::Search(args) => search::run(*args),
        Command::Replay(args) => replay::run(*args),
        Command::Train(args) => train::run(*args),
        Command::Inspect(args) => inspect::run(*args),
        Command::Plot(args) => plot::run(*args),
        Command::Construct(args) => construct::run(*args),
        Command::Tasks(args) => tasks::run(*args),
        Command::Completions(args) => completions::run(*args),
    }
}
