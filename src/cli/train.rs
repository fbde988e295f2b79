//! `ictd train`.

mod flags;

use std::path::PathBuf;

use super::{Status, output};
use crate::error::Result;
use crate::files::json_text;
use crate::report;
use crate::train::{Folder, HeldOut, Outcome, Run, train_seeds};

const EXAMPLES: &str = "Examples:
  ictd train --preset model --seeds 10 --out td
  ictd train --preset model --loss mc --seeds 10 --out mc
  ictd train --preset trajectory --per-layer --depth 4 --out deep
  ictd train --preset model --update expected --out exact
  ictd inspect td/seed-0.json

Open DIR/report.html for the pictures. The same command goes on after an interruption, and a larger
--seeds adds seeds. Training is in f64, so its figures are uncertified.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The folder for the settings, parameters, measures and page
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// How many seeds to train, in parallel
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    seeds: u32,
    /// The first seed
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u32,
    /// Start afresh, removing the files of the run that DIR holds
    #[arg(long)]
    overwrite: bool,
    /// Print summary.json in place of the table
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    flags: flags::Flags,
}

pub fn run(args: Args) -> Result<Status> {
    let recipe = args.flags.recipe()?;
    recipe.check_size(args.seeds as usize)?;
    let held_out = HeldOut::new(&recipe)?;
    let folder = Folder::open(&args.out, &recipe, args.overwrite)?;

    let mut seeds = folder.finished()?;
    if !seeds.is_empty() {
        output::note(format_args!("Finished seeds kept from {}: {}.", args.out.display(), seeds.len()));
    }
    let asked = (0..args.seeds).map(|offset| u64::from(args.seed) + u64::from(offset));
    let missing: Vec<u64> =
        asked.filter(|number| seeds.iter().all(|seed| seed.log.seed != *number)).collect();
    let bar = output::progress(missing.len() * recipe.task_count, "tasks");
    seeds
        .extend(train_seeds(&held_out, &missing, &|tasks| bar.inc(tasks as u64), &|seed| folder.save(seed))?);
    drop(bar);
    seeds.sort_by_key(|seed| seed.log.seed);

    let run = Run { recipe: &recipe, baselines: held_out.baselines, seeds };
    let (summary, figures) = (json_text(&run.summary()), report::run_figures(&run)?);
    for (name, svg) in &figures {
        folder.write(&Folder::figure_name(name), svg.as_bytes())?;
    }
    folder.write(Folder::MEASURES, &run.csv()?)?;
    folder.write(Folder::PAGE, report::run_page(&run, &figures).as_bytes())?;
    folder.write(Folder::SUMMARY, summary.as_bytes())?;

    if args.json {
        output::print(summary.trim_end())?;
    } else {
        output::print(format_args!(
            "{}\n\n{}",
            output::table(&run.table()),
            report::run_notes(&run).join("\n")
        ))?;
    }
    if run.count(Outcome::Diverged) > 0 {
        output::warn("some seeds diverged; a lower --learning-rate or --depth, or `--free sparse`, may help");
    }
    output::note(format_args!("The pictures are in {}.", args.out.join(Folder::PAGE).display()));
    Ok(Status::AsExpected)
}
