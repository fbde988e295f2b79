//! `ictd train`.

mod flags;

use std::path::PathBuf;

use clap::Arg;
use serde_json::json;

use super::figure::FigureOptions;
use super::specs::{self, ParamsOptions, TaskOptions};
use super::{Status, output};
use crate::commands::TasksSpec;
use crate::commands::train::{Recipe, Request};
use crate::error::Result;
use crate::files::json_text;
use crate::train::Folder;
use flags::{MEASURES, MODEL, TASKS};

const EXAMPLES: &str = "Examples:
  ictd train --preset model --seeds 10 --out td
  ictd train --preset model --features one-hot --loss mc --seeds 10 --out mc
  ictd train --preset trajectory --per-layer --depth 4 --out deep
  ictd train --preset trajectory --activation softmax --representable --out soft
  ictd train --preset model --init td --init-noise 0.01 --tasks mine.json --update expected --out mine
  ictd inspect td/seed-0.json

Open DIR/report.html for the pictures. The same command goes on after an interruption, and a larger
--seeds adds seeds. Training is in f64, so its figures are uncertified.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, mut_args = |arg| flags::with_defaults(shared(arg)))]
pub struct Args {
    /// The folder for the settings, parameters, measures and page
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// How many seeds to train, in parallel
    #[arg(long, value_name = "N", default_value_t = Request::default().seeds, value_parser = clap::value_parser!(u32).range(1..))]
    seeds: u32,
    /// The first seed
    #[arg(long, value_name = "N", default_value_t = Request::default().seed)]
    seed: u32,
    /// Start afresh, removing the files of the run that DIR holds
    #[arg(long)]
    overwrite: bool,
    /// Print summary.json in place of the table
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    flags: flags::Flags,
    /// Train on these tasks, a file or a family, in place of fresh random ones
    #[arg(long, value_name = "SPEC", help_heading = TASKS)]
    tasks: Option<String>,
    /// Start from these parameters, a file or a construction, and with their model
    #[arg(long, value_name = "SPEC", help_heading = MODEL)]
    init: Option<String>,
    /// The tasks of the measures; of the task options, only --gamma applies to them [default: those of --tasks, or fresh random ones]
    #[arg(long, value_name = "SPEC", help_heading = MEASURES)]
    held_out_tasks: Option<String>,
    #[command(flatten)]
    figure: FigureOptions,
    #[command(flatten)]
    params_options: ParamsOptions,
    #[command(flatten)]
    task_options: TaskOptions,
}

/// Three options of files also describe a random start or random tasks. The others need their file.
fn shared(arg: Arg) -> Arg {
    match arg.get_id().as_str() {
        "gamma" => arg.help_heading(TASKS).help("The discount of random tasks, which is below 1, or one in place of that of --tasks"),
        "features" => arg.help_heading(TASKS).value_name("KIND").help(
            "one-hot, orthogonal (uniformly random) or general (uniform in (−1, 1)); with --tasks, an array or a file",
        ),
        "activation" => arg.help_heading(MODEL).help(
"linear, relu, leaky-relu, elu, selu, tanh, softmax or row-softmax [default: that of --init, or linear]"),
        _ => specs::needing(specs::needing(arg, "Task files", "tasks"), "Parameter files", "init"),
    }
}

pub fn run(args: Args) -> Result<Status> {
    let (mut settings, options) = (json!(args.flags), &args.task_options);
    settings["activation"] = json!(args.params_options.activation);
    if args.tasks.is_none() {
        settings["gamma"] =
            json!(options.gamma.as_ref().map(|gamma| gamma.to_f64().clamp(f64::MIN, f64::MAX)));
        settings["features"] = json!(options.features);
    }
    let mut request =
        Request::new(Recipe::from_settings(settings.as_object().expect("flags are an object"))?);
    request.init = args.init.map(|init| args.params_options.spec(&init));
    request.tasks = args.tasks.map(|tasks| args.task_options.spec(&tasks));
    request.held_out_tasks = args.held_out_tasks.map(|text| {
        let mut spec = TasksSpec::new(text);
        spec.options.gamma = options.gamma.clone();
        spec
    });
    (request.seed, request.seeds, request.out) = (args.seed, args.seeds, Some(args.out.clone()));
    (request.overwrite, request.bare, request.data) = (args.overwrite, args.figure.bare, args.figure.data);
    let run = request.run(&output::Monitor::new().control)?;

    output::print(match args.json {
        true => json_text(&json!(run)).trim_end().into(),
        false => format!("{}\n\n{}", run.table().text(), run.notes().join("\n")),
    })?;
    output::note(format_args!("The pictures are in {}.", args.out.join(Folder::PAGE).display()));
    Ok(Status::AsExpected)
}
