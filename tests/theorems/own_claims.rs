//! Claims of the user's own: a closure, a model, drawn numbers, errors and cancelling.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use ictd::claim::{Failure, Proposition, Relation};
use ictd::commands::{replay, search};
use ictd::control::Control;
use ictd::{Assumption, Case, Check, Construction, ErrorKind, Family, Finding, Loss, Params, Rational};
use ictd::{Search, Verdict, Witness};

#[path = "../../examples/momentum.rs"]
mod momentum;

fn fraction(text: &str) -> Rational {
    text.parse().unwrap()
}

/// The example's claim, with `change` added to the entry of P through which the velocity decays.
fn momentum_with(change: Rational) -> Proposition {
    momentum::claim().model(move |case| {
        let (params, dimension) = (momentum::construction(case)?, case.task.dimension());
        let (mut heads, velocity) = (params.layers().to_vec(), 2 * dimension + 2);
        heads[1].p[(velocity, velocity)] += change.clone();
        Ok(Params::of_model(params.model().clone(), heads, true)?)
    })
}

#[test]
fn the_example_holds_and_is_refuted_when_it_is_off_by_a_hair() {
    momentum::main().unwrap();
    let report = Search::of(momentum_with(0.into())).cases(60).run().unwrap();
    assert_eq!((report.verdict(), report.cases, report.agreed), (Verdict::Holds, 60, 0));

    let wrong = momentum_with(fraction("1e-30"));
    let witness = Search::of(wrong.clone()).run().unwrap().witness.unwrap();
    assert!(
        witness
            .to_string()
            .starts_with("w[2] = 3.750000000000000000000000000001 ≠ momentum's = 15/4\nat L = 3"),
        "{witness}"
    );
    assert_eq!(witness.case().task.states(), 1);
    let stored = Witness::from_json(&witness.to_json()).unwrap();
    assert!(stored == witness && witness.to_json().contains("\"version\": 3"));
    // Its θ is not the example's, so it says nothing against that.
    assert!(
        stored.refutes_proposition(&wrong).unwrap()
            && !stored.refutes_proposition(&momentum::claim()).unwrap()
    );
}

/// "No entry of A exceeds x + 1", which fails only for x < 1.
fn small_entries() -> Proposition {
    Proposition::new("small_entries", "No entry of A exceeds x + 1 & 100%.", |case, judge| {
        let matrix = judge.matrix(&case.matrix("A", (case.task.states(), 2), -2, 2)?);
        let bound = judge.number(case.number("x", 0, 3)? + 1.into());
        Ok(Finding::matrices(("A", &matrix), Relation::AtMost, ("x + 1", &matrix.map(|_| bound.clone())))?)
    })
}

#[test]
fn drawn_numbers_shrink_and_go_into_the_witness_and_its_latex() {
    for seed in 0..3 {
        let mut request = search::Request::new(small_entries());
        request.seed = seed;
        let evidence = request.run(&Control::default()).unwrap().tried.evidence.unwrap();
        let (drawn, latex) = (evidence.witness.case().drawn(), evidence.latex());
        let mut entries = drawn[0].1.as_slice().to_vec();
        entries.sort();
        assert_eq!((entries, &drawn[1].1[0]), (vec![0.into(), 2.into()], &0.into()), "{evidence}");
        assert!(latex.contains("x = 0.") && latex.contains(r"small\_entries") && latex.contains(r"\& 100\%"));
        assert!(!evidence.to_string().contains('θ') && !evidence.witness.to_json().contains("\"P\""));
    }
}

#[test]
fn a_witness_replays_when_its_claim_is_supplied_again() {
    let text = Search::of(small_entries()).run().unwrap().witness.unwrap().to_json();
    let replay = |text: String, claim: Option<Proposition>| {
        let mut request = replay::Request::new(replay::Source::Text(text));
        request.claim = claim;
        request
            .run(&Control::default())
            .map(|outcome| outcome.is_confirmed())
            .map_err(|failure| failure.to_string())
    };
    let with_x = |value: &str| replay(text.replace("\"x\": \"0\"", value), Some(small_entries()));
    assert_eq!(
        [r#""x": "1/2""#, r#""x": 1"#, r#""x": 0, "y": 1"#].map(with_x),
        [Ok(true), Ok(false), Ok(false)]
    );
    // A number from outside its range would refute what was never claimed.
    assert!([r#""x": -5"#, r#""y": 0"#, r#""x": [[0], []]"#].map(with_x).iter().all(Result::is_err));
    assert!(replay(text.clone(), None).unwrap_err().contains("the program that states it"));
    assert!(replay(text, Some(momentum::claim())).unwrap_err().contains("give that claim"));
}

#[test]
fn a_conjectured_rate_is_searched_at_its_own_depths() {
    let conjecture = |rate: &'static str| {
        let halved: Construction = "td:step=1/2".parse().unwrap();
        let claim =
            Proposition::new("rate", "J ≤ 1e6·ρ^L·max(1, |r|)⁴ at γ = ½.", move |case, judge| {
                let largest = case.task.rewards().iter().map(Rational::abs).fold(1.into(), Rational::max);
                if *case.task.discount() != fraction("1/2") {
                    return Ok(Finding::inapplicable());
                }
                let bound = judge.number(fraction(rate).pow(case.depth) * largest.pow(4) * fraction("1e6"));
                Ok(Finding::numbers(
                    ("J", &judge.neu(case, Loss::Td)?.neu),
                    Relation::AtMost,
                    ("the bound", &bound),
                )?)
            });
        let claim = claim.model(move |case| Ok(halved.build(case.task.dimension(), 1)?));
        Search::of(claim.assuming(Assumption::STANDARD.iter().copied()).depths(40..=48))
            .cases(60)
            .run()
            .unwrap()
    };
    assert_eq!(conjecture("3/4").verdict(), Verdict::Holds);
    assert_eq!(conjecture("1/2").witness.unwrap().case().depth, 40);
}

#[test]
fn an_error_comes_back_as_it_is_with_the_case_that_raised_it() {
    let claim = Proposition::new("raises", "", |case: &Case, _: &_| {
        case.number("x", 5, 5)?;
        if case.task.states() == 3 {
            Err(Failure::custom(std::fmt::Error))
        } else {
            Ok(Finding::inapplicable())
        }
    });
    let failure = search::Request::new(claim.clone()).run(&Control::default()).unwrap_err();
    assert!(failure.cause().unwrap().is::<std::fmt::Error>() && failure.case().unwrap().task.states() == 3);
    let tasks: Family = "dense:count=1".parse().unwrap();
    let message = Check::of(claim).tasks(&tasks).run().unwrap_err().to_string();
    assert!(message.contains("formatting") && message.contains("x = 5"), "{message}");
}

#[test]
fn a_search_stops_when_it_is_cancelled() {
    let (control, calls) = (Control::default(), Arc::new(AtomicUsize::new(0)));
    let (switch, counter) = (control.clone(), calls.clone());
    let claim = Proposition::new("cancels", "", move |_, _| {
        if counter.fetch_add(1, Ordering::Relaxed) == 20 {
            switch.cancel();
        }
        Ok(Finding::inapplicable())
    });
    let failure = search::Request::new(claim).run(&control).unwrap_err();
    assert!(failure.error().kind() == ErrorKind::Cancelled && calls.load(Ordering::Relaxed) < 1_000);
}
