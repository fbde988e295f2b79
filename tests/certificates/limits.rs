//! The limit of depth on the classic tasks.

use std::sync::{Arc, Mutex, OnceLock};

use ictd::commands::equilibrium;
use ictd::commands::limit::{Outcome, Request, Trend};
use ictd::control::{Control, Event};
use ictd::{Construction, ErrorKind, Loss, Neu, Rational, Tasks, read_tasks};

use crate::fixture;

fn limit(params: &str, tasks: &str, loss: Loss, context: &str) -> Outcome {
    let mut request = Request::new(params, tasks);
    (request.loss, request.context) = (loss, Some(context.parse().unwrap()));
    request.run(&Control::default()).unwrap()
}

#[test]
fn j_vanishes_on_suttons_walk_at_the_rate_of_its_transient_states() {
    for loss in [Loss::Td, Loss::Mc] {
        let outcome = limit("td", &fixture("sutton-walk.json"), loss, "model");
        assert_eq!((outcome.verdict, outcome.msve), (Trend::Vanishes, Some(0.into())));
        approx::assert_relative_eq!(outcome.rate.to_f64(), 0.75f64.sqrt(), max_relative = 1e-12);
        // The absorbing states give M the eigenvalue 1, so no power of it contracts.
        assert_eq!(outcome.lean, None);
    }
}

#[test]
fn j_diverges_on_both_counterexamples_at_every_step_but_not_under_the_residual_gradient() {
    for name in ["baird.json", "tsitsiklis-van-roy.json"] {
        for (step, loss) in [("1", Loss::Td), ("1/100", Loss::Mc), ("1e-6", Loss::Td)] {
            let outcome = limit(&format!("td:step={step}"), &fixture(name), loss, "trajectory:inf");
            assert_eq!((outcome.verdict, outcome.msve), (Trend::Diverges, None), "{name} at {step}");
        }
        let (tasks, _) = read_tasks(fixture(name)).unwrap();
        let params =
            "td".parse::<Construction>().unwrap().build(tasks.task(0).unwrap().dimension(), 1).unwrap();
        let curve = Neu::new(&params, [100]).context("trajectory:inf".parse().unwrap()).certified(&tasks, 3);
        assert!(*curve.unwrap()[0].neu.lo() > Rational::from(1_000_000));
        assert!(
            limit("residual-gradient:step=1/4", &fixture(name), Loss::Td, "trajectory:inf").msve.is_some()
        );
    }
}

#[test]
fn too_few_features_leave_the_monte_carlo_update_but_not_the_td_update() {
    let [td, mc] = [Loss::Td, Loss::Mc].map(|loss| limit("td", "boyan:d=2,count=3", loss, "trajectory:inf"));
    assert_eq!((td.verdict, td.lean), (Trend::Vanishes, Some("Ictd.limit_vanishes")));
    assert_eq!((mc.verdict, mc.lean, &mc.msve), (Trend::Persists, None, &td.msve));
    assert!(mc.neu_floor.unwrap() > 0.into() && mc.msve.unwrap() > 0.into());
}

#[test]
fn the_named_theorem_is_in_the_proofs() {
    // The published crate leaves the proofs out.
    let Ok(text) = std::fs::read_to_string(fixture("../proofs/Ictd/Theorems/Limit.lean")) else { return };
    let name = limit("td", "boyan:count=1", Loss::Td, "model").lean.unwrap();
    assert!(text.contains(&format!("theorem {} ", name.trim_start_matches("Ictd."))));
}

/// The stages that a request reports, each with its steps so far. It is cancelled at the first step of `last`.
fn stages(request: &Request, last: &'static str) -> (Result<Outcome, ErrorKind>, Vec<(String, usize)>) {
    let (seen, own) = (Arc::new(Mutex::new(Vec::new())), Arc::new(OnceLock::<Control>::new()));
    let (log, switch) = (seen.clone(), own.clone());
    let control = own.get_or_init(|| {
        Control::listening(move |event| {
            if let Event::Progress { stage, done, .. } = event {
                log.lock().unwrap().push((stage.to_owned(), done));
                if stage == last && done > 0 {
                    switch.get().unwrap().cancel();
                }
            }
        })
    });
    let result = request.run(control).map_err(|error| error.kind());
    (result, seen.lock().unwrap().clone())
}

#[test]
fn progress_moves_within_one_task_and_a_cancel_stops_each_stage() {
    let request = Request::new("td:step=3", "dense:states=20,count=1");
    let (_, whole) = stages(&request, "");
    for stage in ["primes", "squarings of the roots", "digits of a solution", "squarings of the matrix"] {
        assert!(whole.contains(&(stage.into(), 2)), "{stage}");
        let (result, seen) = stages(&request, stage);
        assert_eq!((result, seen.last()), (Err(ErrorKind::Cancelled), Some(&(stage.into(), 1))));
    }
}

#[test]
fn a_thousand_features_are_refused_before_any_work() {
    let (result, seen) = stages(&Request::new("td", "boyan:states=2,d=1000"), "");
    assert_eq!((result, seen), (Err(ErrorKind::Limit), Vec::new()));
}

#[test]
fn a_polynomial_that_is_too_long_is_refused_before_it_is_begun() {
    let step = format!("td:step=1.5{}1", "0".repeat(1500));
    let (result, seen) = stages(&Request::new(&*step, "dense:states=110,count=1"), "");
    assert_eq!(result, Err(ErrorKind::Limit));
    assert!(seen.iter().all(|(stage, _)| ["tasks", "columns of a product"].contains(&&**stage)));
}

/// These are the results of release 0.2.0, which found every polynomial by bordering and solved with it.
#[test]
fn the_fast_methods_give_the_digits_of_the_plain_ones() {
    for (params, tasks, loss, context, expected) in RECORDED {
        let outcome = limit(params, tasks, loss.parse().unwrap(), context);
        let digits =
            |number: Option<Rational>| number.map_or("-".into(), |own| format!("{:.12e}", own.to_f64()));
        let (rate, power) = (outcome.rate.rounded(12), outcome.power.unwrap_or(0));
        let found = format!(
            "{} {rate} {} {} {power}",
            outcome.verdict,
            digits(outcome.msve),
            digits(outcome.neu_floor)
        );
        assert_eq!(found, expected, "{params} on {tasks}");
    }
}

const RECORDED: [(&str, &str, &str, &str, &str); 4] = [
    ("td:step=3/2", "dense:states=32,count=1", "td", "model", "vanishes 0.850000000000 0.000000000000e0 - 8"),
    ("td:step=2", "dense:states=32,count=1", "td", "model", "diverges 1.15245632249 - - 0"),
    (
        "td",
        "dense:states=12,d=6,count=2",
        "mc",
        "trajectory:inf",
        "persists 0.981175485240 1.848346887624e0 3.611889810927e0 0",
    ),
    (
        "residual-gradient:step=1/2",
        "episodic:states=8,gamma=1,count=2",
        "td",
        "model",
        "vanishes 0.639299148883 6.021432011978e-2 - 0",
    ),
];

#[test]
fn the_equilibrium_under_signed_permutations_over_discounts() {
    let tasks = "boyan:states=5,count=32";
    let found = equilibrium::Request::new(tasks, [5]).run(&Control::default()).unwrap();
    let params = found.equilibria[0].params.clone().unwrap();
    let outcome = Request::new(params, tasks).run(&Control::default()).unwrap();
    assert_eq!(
        (outcome.verdict, outcome.rate.rounded(6), outcome.msve),
        (Trend::Diverges, "1.37653".into(), None)
    );
}

#[cfg(feature = "cli")]
#[test]
fn the_program_says_why_it_has_no_verdict() {
    let folder = tempfile::tempdir().unwrap();
    for (line, status, words) in [
        ("--params td:step=4 --tasks boyan:states=1,count=1,gamma=1/2", 3, "never settle"),
        ("--params td:per-layer --tasks boyan", 2, "a P and a Q for each layer"),
        ("--params td-lambda --tasks boyan", 2, "`--depth 1..100`"),
        ("--params td --tasks boyan --context trajectory:3", 2, "`--context trajectory:inf`"),
        ("--params td:step=3 --tasks boyan:count=1 --lean proof", 2, "the verdict is `diverges`"),
    ] {
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_ictd"));
        let output = command.arg("limit").args(line.split(' ')).current_dir(&folder).output().unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(output.status.code() == Some(status) && text.contains(words), "{line}: {text}");
    }
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

fn of_tasks(params: &str, json: &str) -> Outcome {
    let file = tempfile::Builder::new().suffix(".json").tempfile().unwrap();
    std::fs::write(file.path(), json).unwrap();
    limit(params, file.path().to_str().unwrap(), Loss::Td, "model")
}

#[test]
fn the_task_that_is_named_diverges_by_itself() {
    let unseen = r#"{"gamma": 0, "transitions": [[1, 0], [0, 1]], "rewards": [1, 0], "features": [[2], [0]], "query": [0, 1]}"#;
    let seen = r#"{"gamma": 0, "transitions": [[1]], "rewards": [1], "features": [[2]]}"#;
    let outcome = of_tasks("td", &format!(r#"{{"tasks": [{unseen}, {seen}]}}"#));
    assert_eq!((outcome.verdict, outcome.task), (Trend::Diverges, Some(1)));
}

#[test]
fn an_error_that_misses_the_circle_within_a_block_persists() {
    // M has the eigenvalue 0 along (1, 1), where the error lies, and −1 along (1, −1).
    let task = r#"{"gamma": 0, "transitions": [[1, 0, 0], [0, 1, 0], [0, 0, 1]], "rewards": [1, 0, 0],
        "features": [[1, 1], [2, -2], [1, 1]], "query": [0, 0, 1]}"#;
    let outcome = of_tasks("td:step=1/4", task);
    assert_eq!((outcome.verdict, outcome.neu_floor), (Trend::Persists, Some(1.into())));
}
