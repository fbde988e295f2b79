//! The limit of depth on the classic tasks.

use ictd::commands::limit::{Outcome, Request, Trend};
use ictd::control::Control;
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

#[test]
fn a_cancelled_request_stops() {
    let control = Control::default();
    control.cancel();
    assert_eq!(Request::new("td", "boyan").run(&control).unwrap_err().kind(), ErrorKind::Cancelled);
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
