//! What is drawn, how a tight case is followed, and the verdicts that say less than "holds".

use std::sync::{Arc, Mutex};

use ictd::claim::{Proposition, Relation};
use ictd::commands::{check, search};
use ictd::control::{Control, Event};
use ictd::{
    Assumption, Case, Check, Construction, Context, DMatrix, ErrorKind, Finding, Loss, Params, Rational,
};
use ictd::{Search, Step, Task, Verdict, Witness};

use crate::named;

/// With step ½, J ≤ K·(a + (1 − a)γ)^L. The true rate has a = ½.
fn half_step_rate(share: Rational) -> Proposition {
    let claim = Proposition::new("rate", "", move |case, judge| {
        let (states, discount, one) =
            (case.task.states() as i64, case.task.discount().clone(), Rational::from(1));
        let largest = case.task.rewards().iter().map(Rational::abs).max().unwrap();
        let horizon = one.clone() / (one.clone() - discount.clone());
        let sizes = Rational::from(76 * (2 * states + 1).pow(2) * states);
        let constant = sizes * (largest.clone().max(one.clone()) * horizon).pow(3) * largest;
        let rate = share.clone() + (one - share.clone()) * discount;
        let bound = judge.number(constant) * judge.number(rate).pow(case.depth);
        Ok(Finding::numbers(("J", &judge.neu(case, Loss::Td)?.neu), Relation::AtMost, ("the bound", &bound))?)
    });
    let halved: Construction = "td:step=1/2".parse().unwrap();
    claim
        .model(move |case| Ok(halved.build(case.task.dimension(), 1)?))
        .assuming(Assumption::STANDARD.iter().copied())
}

#[test]
fn a_rate_that_fails_only_at_hundreds_of_layers_is_refuted_by_default() {
    let claim = half_step_rate(Rational::new(49, 100));
    let witness = Search::of(claim.clone()).run().unwrap().witness.unwrap();
    let case = witness.case();
    assert!(case.task.states() == 1 && case.depth > 200 && *case.task.discount() != 0.into(), "{witness}");
    assert!(witness.refutes_proposition(&claim).unwrap());
    assert!(claim.try_on(&case.at_depth(case.depth - 1)).unwrap().witness.is_none());
    // A claim about the first hundred layers is true, and is not followed past them.
    assert_eq!(Search::of(claim.depths(1..=100)).cases(20).run().unwrap().verdict(), Verdict::Holds);
}

#[test]
fn a_true_rate_shows_its_tightest_case_and_how_far_that_was_followed() {
    let mut request = search::Request::new(half_step_rate(Rational::new(6, 10)));
    request.cases = 40;
    let outcome = request.run(&Control::default()).unwrap();
    let (followed, text) = (outcome.tried.followed.unwrap(), outcome.text().to_string());
    assert!(outcome.tried.verdict == Verdict::Holds && followed.depth >= 32 && !followed.is_shrinking);
    assert!(text.contains("tightest: J = ") && text.contains(&format!("depth {}", followed.depth)), "{text}");
}

#[test]
fn a_difference_is_followed_as_a_ratio_is() {
    let claim = Proposition::new("", "", |case, judge| {
        let excess = judge.number(case.depth as i64 - 100);
        Ok(Finding::numbers(("", &excess), Relation::AtMost, ("", &0.into()))?)
    });
    assert_eq!(Search::of(claim.clone()).cases(20).run().unwrap().witness.unwrap().case().depth, 101);
    let one_state: ictd::Family = "grid:states=1".parse().unwrap();
    let check = Check::of(claim).tasks(&one_state);
    assert_eq!(
        [check.clone(), check.depths([8])].map(|check| check.run().unwrap().verdict()),
        [Verdict::Refuted, Verdict::Holds]
    );
}

/// Every case that a search draws for a claim with these restrictions.
fn drawn(cases: usize, restrict: impl Fn(Proposition) -> Proposition) -> (Vec<Case>, ictd::Report) {
    let seen = Arc::new(Mutex::new(Vec::new()));
    let record = seen.clone();
    let claim = Proposition::new("", "", move |case, _| {
        record.lock().unwrap().push(case.clone());
        Ok(Finding::numbers(("", &0.into()), Relation::Equal, ("", &0.into()))?)
    });
    let report = Search::of(restrict(claim)).cases(cases).run().unwrap();
    let seen = seen.lock().unwrap().clone();
    assert_eq!((seen.len(), report.cases), (cases, cases));
    (seen, report)
}

#[test]
fn few_cases_are_degenerate_and_they_are_counted_apart() {
    let (cases, report) = drawn(600, |claim| claim);
    let zero = Rational::from(0);
    let is_degenerate = |case: &&Case| {
        *case.task.discount() == zero || case.task.rewards().iter().all(|reward| *reward == zero)
    };
    assert_eq!(cases.iter().filter(is_degenerate).count(), report.degenerate);
    assert!((10..60).contains(&report.degenerate), "{}", report.degenerate);
}

#[test]
fn a_claim_gets_the_sizes_that_it_asks_for() {
    let (cases, _) = drawn(30, |claim| {
        claim.states(6..=8).features(5..=5).length(9..=10).assuming([Assumption::PathContext])
    });
    for case in &cases {
        assert!((6..=8).contains(&case.task.states()) && case.task.dimension() == 5, "{case}");
        assert!(matches!(&case.context, Context::Path(path) if (10..=11).contains(&path.len())), "{case}");
    }
    assert!(cases.iter().any(|case| case.task.states() == 8));

    let (cases, _) = drawn(20, |claim| claim.length(3..=3).assuming([Assumption::SampledTrajectory]));
    assert!(cases.iter().all(|case| case.context == Context::Trajectory(3)));
    let too_large = Search::of(named("forward-td").states(1..=1000)).run().unwrap_err();
    assert_eq!(too_large.kind(), ErrorKind::Limit);
}

#[test]
fn a_claim_that_fails_only_on_large_tasks_is_refuted_there() {
    let claim = Proposition::new("small", "", |case, judge| {
        Ok(Finding::numbers(
            ("m", &judge.number(case.task.states() as i64)),
            Relation::AtMost,
            ("", &6.into()),
        )?)
    });
    assert_eq!(Search::of(claim.clone()).cases(50).run().unwrap().verdict(), Verdict::Holds);
    let larger = claim.states(1..=9);
    assert_eq!(Search::of(larger.clone()).run().unwrap().witness.unwrap().case().task.states(), 7);
    assert_eq!(Check::of(larger).run().unwrap().verdict(), Verdict::Refuted);
}

#[test]
fn a_claim_about_actions_gets_pairs_and_its_witness_keeps_the_policy() {
    let claim = Proposition::new("same-values", "Both actions have the same value.", |case, judge| {
        let values = case.task.values();
        Ok(Finding::numbers(
            ("", &judge.number(values[0].clone())),
            Relation::Equal,
            ("", &judge.number(values[1].clone())),
        )?)
    });
    let claim = claim.actions(2..=3);
    let witness = Search::of(claim.clone()).run().unwrap().witness.unwrap();
    assert_eq!(
        (witness.case().actions(), witness.case().policy().shape(), witness.case().task.states()),
        (2, (1, 2), 2)
    );
    assert_eq!(Check::of(claim.clone()).run().unwrap().verdict(), Verdict::Refuted);

    let mut stored: serde_json::Value = serde_json::from_str(&witness.to_json()).unwrap();
    assert!(Witness::from_json(&stored.to_string()).unwrap().refutes_proposition(&claim).unwrap());
    stored["policy"] = serde_json::json!([["1/7", "6/7"]]);
    assert!(Witness::from_json(&stored.to_string()).unwrap_err().to_string().starts_with("policy"));
}

#[test]
fn wrong_parameters_that_saturate_the_softmax_agree_and_never_hold() {
    let task = Task::new(
        Rational::new(1, 2),
        DMatrix::from_element(2, 2, Rational::new(1, 2)),
        vec![1.into(), 2.into()],
    );
    let task = task.unwrap().with_features(DMatrix::identity(2, 2) * Rational::from(40)).unwrap();
    let right = "softmax-td:gamma=1/2".parse::<Construction>().unwrap().build(2, 1).unwrap();
    let mut heads = right.layers().to_vec();
    heads.iter_mut().for_each(|head| head.q *= Rational::from(2));
    let wrong = Params::of_model(right.model().clone(), heads, true).unwrap();
    let case = Case::new(task, wrong, 1);
    assert_eq!(named("forward-softmax-td").try_on(&case).unwrap().verdict(), Verdict::Agrees);
}

#[test]
fn a_bound_that_is_sharp_only_without_a_discount_is_inconclusive() {
    // This θ triples the next state's value, so its J diverges at γ = ½. At γ = 0 it is θ^TD.
    let mut layer = Params::td(1).unwrap().layers()[0].clone();
    layer.q[(0, 1)] = 3.into();
    let task = |discount: Rational| Task::new(discount, DMatrix::identity(1, 1), vec![1.into()]).unwrap();
    let tasks = vec![task(0.into()), task(Rational::new(1, 2))];
    let check = Check::of(named("neu-td-vanishes")).params(Params::looped(layer).unwrap()).tasks(&tasks);
    let verdicts = [check.clone().depths([2]), check].map(|check| check.run().unwrap().verdict());
    assert_eq!(verdicts, [Verdict::Inconclusive, Verdict::Refuted]);
}

#[test]
fn a_theorem_is_named_only_where_no_context_shows_random_rewards() {
    let paying = |reward: i64| Step { probability: Rational::new(1, 2), next: 0, reward: reward.into() };
    let coin = Task::from_steps(Rational::new(1, 2), vec![vec![paying(3), paying(-1)]]).unwrap();
    let mut request =
        check::Request::new(["balance", "forward-td", "value-iteration", "forward-actor-critic"].map(named));
    request.tasks = Some(vec![coin].into());
    let outcome = request.run(&Control::default()).unwrap();
    let rows: Vec<_> = outcome.claims.iter().map(|row| (row.verdict, row.lean.is_some())).collect();
    assert_eq!(rows, [false, true, true, true].map(|is_named| (Verdict::Holds, is_named)));
    assert!(
        outcome.claims[0].details().to_string().contains("random rewards")
            && outcome.latex().contains("random rewards")
    );
}

#[test]
fn a_check_of_one_task_reports_progress_that_moves_and_stops_when_cancelled() {
    let steps = Arc::new(Mutex::new(Vec::new()));
    let record = steps.clone();
    let control = Control::listening(move |event| {
        if let Event::Progress { done, total, .. } = event {
            record.lock().unwrap().push((done, total));
        }
    });
    let mut request = check::Request::new([named("forward-td")]);
    request.tasks = Some("dense:states=2,count=1".into());
    request.run(&control).unwrap();
    assert!(steps.lock().unwrap().iter().any(|&(done, total)| 0 < done && done < total));
    control.cancel();
    assert_eq!(request.run(&control).unwrap_err().error().kind(), ErrorKind::Cancelled);
}

#[test]
fn shrinking_a_deep_witness_reports_progress_that_moves() {
    let steps = Arc::new(Mutex::new(Vec::new()));
    let heard = steps.clone();
    let control = Control::listening(move |event| {
        if let Event::Progress { stage, done, total } = event {
            heard.lock().unwrap().push((stage.to_owned(), done, total));
        }
    });
    search::Request::new(half_step_rate(Rational::new(49, 100))).run(&control).unwrap();
    for stage in ["simplifying the witness", "lowering the depth of the witness"] {
        let steps = steps.lock().unwrap();
        let own: Vec<_> = steps.iter().filter(|step| step.0 == stage).collect();
        assert!(own.len() > 3 && own.windows(2).all(|pair| pair[0].1 < pair[1].1), "{own:?}");
        assert!(own.iter().all(|step| step.1 <= step.2), "{own:?}");
    }
}
