//! `ictd search`.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::output::Shown;
use super::specs::{self, ParamsOptions, TaskOptions};
use super::{Status, output};
use crate::claim::{Assumption, Claim, names};
use crate::error::{Error, Result};
use crate::limits;
use crate::number::{Bounds, Rational};
use crate::search::{Contest, Entrant, Report, Search, Verdict, Witness, contest, depth_curve};
use crate::update::Loss;

const EXAMPLES: &str = "Examples:
  ictd search finite-depth-minimizer
  ictd search neu-td-vanishes --without orthogonal-features --out witness.json
  ictd search value-iteration --params learned.npz
  ictd search global-minimizer --cases 1000";

/// The claim that has rivals, and where they compete unless other tasks are given.
const CONTESTED: &str = "global-minimizer";
const CONTEST_TASKS: &str = "dense:states=2,gamma=1/2,count=4";
const CONTEST_DEPTHS: [usize; 6] = [1, 2, 4, 8, 16, 32];
/// The optimiser evaluates the whole mixture thousands of times.
const CONTEST_SIZE: usize = 1_000;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The claim to refute; `ictd check` lists them
    #[arg(value_parser = Claim::named)]
    claim: &'static Claim,
    /// Drop an assumption of the claim; may be repeated
    #[arg(long, value_name = "ASSUMPTION", value_delimiter = ',')]
    without: Vec<Assumption>,
    /// Your parameters in place of the claim's construction: a file, or a name such as td:step=1/2
    #[arg(long, value_name = "SPEC")]
    params: Option<String>,
    /// The same seed gives the same witness
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// The cases to draw
    #[arg(long, value_name = "N", default_value_t = Search::CASES)]
    cases: usize,
    /// Write the witness here, for `ictd replay`
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// The tasks on which θ^TD meets its rivals, for global-minimizer
    #[arg(long, value_name = "SPEC", conflicts_with_all = ["without", "params"])]
    rivals_on: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    params_options: ParamsOptions,
}

pub fn run(args: Args) -> Result<Status> {
    let inputs = args.params.iter().chain(&args.rivals_on).map(String::as_str);
    args.out.as_deref().map_or(Ok(()), |path| specs::check_output(path, inputs))?;
    let theta = args.params.as_deref().map(|spec| specs::theta(spec, &args.params_options)).transpose()?;
    let is_contested = args.claim.id == CONTESTED && args.without.is_empty() && theta.is_none();
    if args.rivals_on.is_some() && !is_contested {
        return Err(Error::input(format!("--rivals-on goes with the claim `{CONTESTED}`")));
    }
    let arena = args.rivals_on.as_deref().unwrap_or(CONTEST_TASKS);
    let contests = if is_contested { hold_contests(arena, args.seed)? } else { Vec::new() };

    let bar = output::progress(args.cases, args.claim.id);
    let search = args.without.iter().copied().fold(Search::new(args.claim), Search::without);
    let report = search.theta(theta).seed(args.seed).cases(args.cases).progress(&|| bar.inc(1)).run()?;
    drop(bar);

    if args.json {
        let curve = report.witness.as_ref().map(curve_json).transpose()?;
        let rivals: Vec<Value> = contests
            .iter()
            .flat_map(|(loss, contests)| contests.iter().map(|contest| contest_json(*loss, contest)))
            .collect();
        output::print(json!({
            "id": args.claim.id, "verdict": report.verdict().to_string(), "drawn": report.tried, "cases": report.cases, "undecided": report.undecided,
            "limit": report.obstacle, "witness": report.witness.as_ref().map(Witness::to_json), "curve": curve, "rivals": rivals,
        }))?;
    } else {
        output::print(summary(args.claim, &report)?)?;
        for (loss, contests) in &contests {
            output::print(format!(
                "\n{} | MSVE of θ^TD and of the best rival of each kind, on {arena}:\n{}",
                names(*loss).0,
                contest_table(contests)
            ))?;
        }
    }
    if let Some((path, witness)) = args.out.as_ref().zip(report.witness.as_ref()) {
        witness.write(path)?;
        output::note(format!("Wrote {0}; `ictd replay {0}` confirms it.", path.display()));
    }
    Ok(match report.verdict() {
        Verdict::Holds => Status::AsExpected,
        Verdict::Refuted => Status::Unexpected,
        Verdict::Undecided | Verdict::Vacuous => Status::Undecided,
    })
}

fn summary(claim: &Claim, report: &Report) -> Result<String> {
    let (id, cases, tried) = (claim.id, report.cases, report.tried);
    Ok(match (&report.witness, &report.obstacle) {
        (Some(witness), _) => {
            format!("{}: refuted\n    {}\n{}", witness.target(), claim.statement, evidence(witness)?)
        }
        (None, Some(limit)) => format!(
            "{id}: undecided. No witness, but {} of {cases} cases hit a limit: {limit}",
            report.undecided
        ),
        (None, None) if cases == 0 => {
            format!("{id}: vacuous. None of the {tried} cases drawn met the assumptions.")
        }
        (None, None) => format!(
            "{id}: no witness. {cases} of the {tried} cases drawn met the assumptions, and it holds on each."
        ),
    })
}

/// A witness and its depth curve, indented.
pub(super) fn evidence(witness: &Witness) -> Result<String> {
    let curve = depth_curve(witness)?.map(|(loss, points)| {
        let (depths, norms): (Vec<String>, Vec<String>) =
            points.into_iter().map(|(depth, norm)| (depth.to_string(), norm)).unzip();
        format!(
            "\n{}",
            output::table(&[
                [vec!["depth".into()], depths].concat(),
                [vec![names(loss).0.into()], norms].concat()
            ])
        )
    });
    Ok(format!("    {witness}{}", curve.unwrap_or_default()).replace('\n', "\n    "))
}

pub(super) fn curve_json(witness: &Witness) -> Result<Value> {
    let points = depth_curve(witness)?.map(|(_, points)| points).unwrap_or_default();
    Ok(points.into_iter().map(|(depth, norm)| json!({ "depth": depth, "neu": norm })).collect())
}

fn hold_contests(spec: &str, seed: u64) -> Result<Vec<(Loss, Vec<Contest>)>> {
    let source = specs::tasks::<Rational>(spec, &TaskOptions::default())?;
    let first = source.task(0)?;
    let size = source.count().saturating_mul(first.states().max(first.dimension()).pow(3));
    limits::at_most(
        size,
        CONTEST_SIZE,
        "tasks × max(states, features)³ for the rivals",
        "use fewer or smaller tasks",
    )?;
    let tasks = (0..source.count()).map(|index| source.task(index)).collect::<Result<_>>()?;
    [Loss::Td, Loss::Mc]
        .into_iter()
        .map(|loss| Ok((loss, contest(&tasks, loss, &CONTEST_DEPTHS, seed)?)))
        .collect()
}

fn contest_table(contests: &[Contest]) -> String {
    let entrants = |contest: &Contest, cell: fn(&Entrant) -> String| {
        [&contest.td].into_iter().chain(&contest.rivals).map(cell).collect::<Vec<_>>()
    };
    let heading =
        [vec!["depth".into(), "bound".into()], entrants(&contests[0], |entrant| entrant.kind.into())]
            .concat();
    let row = |contest: &Contest| {
        let bound = contest.slack.clone().map_or("none".into(), |slack| slack.rounded(3));
        [
            vec![contest.depth.to_string(), bound],
            entrants(contest, |entrant| format!("{} | {}", entrant.neu.rounded(3), entrant.msve.rounded(3))),
        ]
        .concat()
    };
    output::table(&[heading].into_iter().chain(contests.iter().map(row)).collect::<Vec<_>>())
}

fn contest_json(loss: Loss, contest: &Contest) -> Value {
    let ends = |bounds: &Bounds| bounds.json(5);
    let entrant = |entrant: &Entrant| json!({ "kind": entrant.kind, "neu": ends(&entrant.neu), "msve": ends(&entrant.msve) });
    let (loss, bound) = (specs::name(&loss), contest.slack.clone().map(|slack| ends(&slack.into())));
    json!({ "loss": loss, "depth": contest.depth, "bound": bound, "td": entrant(&contest.td), "rivals": contest.rivals.iter().map(entrant).collect::<Vec<_>>() })
}
