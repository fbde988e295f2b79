//! `ictd neu`.

mod depths;
mod shown;

use std::time::Duration;

use serde_json::json;

use super::specs::{self, ParamsOptions, TaskOptions};
use super::{Status, output};
use crate::error::{Error, Result};
use crate::files::matrices_to_json;
use crate::model::Free;
use crate::number::Real;
use crate::task::{Context, Tasks};
use crate::update::{Evaluation, Loss, Neu};
use depths::Depths;
use shown::Shown;

#[derive(clap::Args)]
pub struct Args {
    /// A parameter file (JSON, .npz, .safetensors) or a construction, such as td or td:step=1/2
    #[arg(long, value_name = "SPEC")]
    params: String,
    /// A task file (JSON, .npz, PRISM .tra) or a family, such as grid:states=2 or boyan
    #[arg(long, value_name = "SPEC")]
    tasks: String,
    /// Layers: 8, a list 1,8,64, an inclusive range 1..64, or 8..64:8 [default: all of a per-layer file]
    #[arg(long, value_name = "L")]
    depth: Option<Depths>,
    /// The target that the update moves the output towards
    #[arg(long, default_value = "td")]
    loss: Loss,
    /// What the Transformer is shown: model, trajectory:N, trajectory:inf or path:S0,S1,…
    #[arg(long, default_value = "model")]
    context: Context,
    /// The arithmetic
    #[arg(long, default_value = "certified")]
    arith: Arith,
    /// Significant digits
    #[arg(long, value_name = "N", default_value = "10")]
    digits: std::num::NonZeroUsize,
    /// The entries of θ that J sums over: all, or P's last row and Q's top-left 2d×2d block
    #[arg(long, default_value = "all")]
    free: Free,
    /// Print one JSON object for each depth, with all of Δ
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    params_options: ParamsOptions,
    #[command(flatten)]
    task_options: TaskOptions,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Arith {
    /// Rigorous enclosures; every printed digit is certain
    Certified,
    /// Fractions; they outgrow their limit within a few layers at a dense θ
    Exact,
    /// Floats; the fastest, with no guarantee
    F64,
}

pub fn run(args: Args) -> Result<Status> {
    match args.arith {
        Arith::Certified => args.evaluate(|neu, tasks| neu.certified(tasks, args.digits.get())),
        Arith::Exact => args.evaluate(|neu, tasks| neu.exact(tasks)),
        Arith::F64 => args.evaluate(|neu, tasks| neu.uncertified(tasks)),
    }?;
    Ok(Status::AsExpected)
}

impl Args {
    fn evaluate<T: Real, R: Shown>(
        &self,
        method: impl FnOnce(&Neu<'_>, &dyn Tasks<T>) -> Result<Vec<Evaluation<R>>>,
    ) -> Result<()> {
        let theta = specs::theta(&self.params, &self.params_options)?;
        let depths = self.depth.clone().map(|depths| depths.0).or(theta.depth().map(|depth| vec![depth]));
        let depths = depths.ok_or_else(|| {
            Error::input("--depth is needed, as the parameters do not fix the number of layers")
        })?;
        let tasks = specs::tasks::<T>(&self.tasks, &self.task_options)?;
        let params = theta.fitted(tasks.task(0)?.dimension(), depths.iter().copied().max().unwrap_or(0))?;

        let hint = if self.arith == Arith::F64 {
            "tasks"
        } else {
            "tasks; `--arith f64` is faster, but uncertified"
        };
        let bar = output::progress(tasks.count(), hint);
        bar.enable_steady_tick(Duration::from_millis(250));
        let advance = |done: usize| bar.inc(done as u64);
        let neu = Neu::new(&params, depths).loss(self.loss).context(self.context.clone()).free(self.free);
        let results = method(&neu.progress(&advance), &*tasks)?;
        drop(bar);
        let digits = self.digits.get();
        for result in &results {
            let line = json!({
                "depth": result.depth,
                "neu": result.neu.json(digits),
                "msve": result.msve.json(digits),
                "update": matrices_to_json(&result.update, |entry| entry.json(digits)),
            });
            let cells = format!("{} {} {}", result.depth, result.neu.cell(digits), result.msve.cell(digits));
            if !output::print(if self.json { line.to_string() } else { cells })? {
                break;
            }
        }
        Ok(())
    }
}
