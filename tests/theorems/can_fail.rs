//! The checks can fail: wrong parameters are refuted, and a claim that no case reaches is vacuous.

use ictd::model::Activation;
use ictd::{Check, Construction, DMatrix, Family, Layer, Params, Rational, Search, Task, Verdict};

use crate::named;

const ABOUT_TD: [&str; 6] = [
    "value-iteration",
    "neu-td-vanishes",
    "neu-mc-vanishes",
    "neu-lambda-vanishes",
    "neu-exact-zero",
    "global-minimizer",
];

fn changed(change: impl Fn(&mut Layer)) -> Params {
    let mut layer = Params::td(3).unwrap().layers()[0].clone();
    change(&mut layer);
    Params::looped(layer).unwrap()
}

fn verdict(id: &str, params: Params) -> Verdict {
    Check::of(named(id)).params(params).run().unwrap().verdict()
}

#[test]
fn a_flipped_sign_is_refuted() {
    for id in ABOUT_TD {
        assert_eq!(verdict(id, changed(|layer| layer.p = -layer.p.clone())), Verdict::Refuted, "{id}");
    }
    assert_eq!(verdict("forward-td", changed(|layer| layer.q.columns_mut(3, 3).neg_mut())), Verdict::Refuted);
}

#[test]
fn a_dropped_block_is_refuted() {
    for id in ABOUT_TD.into_iter().chain(["forward-td"]) {
        for first in [0, 3] {
            assert_eq!(
                verdict(id, changed(|layer| layer.q.columns_mut(first, 3).fill(0.into()))),
                Verdict::Refuted,
                "{id}"
            );
        }
    }
}

#[test]
fn any_one_entry_moved_by_a_hundredth_is_refuted() {
    for entry in 0..98 {
        let moved = changed(|layer| {
            *layer.p.iter_mut().chain(&mut layer.q).nth(entry).unwrap() += Rational::new(1, 100)
        });
        assert_eq!(verdict("value-iteration", moved), Verdict::Refuted, "entry {entry}");
    }
    for id in ABOUT_TD.into_iter().chain(["forward-td"]) {
        assert_eq!(
            verdict(id, changed(|layer| layer.q[(0, 1)] += Rational::new(1, 100))),
            Verdict::Refuted,
            "{id}"
        );
    }
}

#[test]
fn unchanged_parameters_still_hold() {
    assert_eq!(verdict("neu-exact-zero", changed(|_| ())), Verdict::Holds);
    let search = Search::of(named("neu-td-vanishes")).params(changed(|_| ())).cases(100);
    assert_eq!(search.run().unwrap().verdict(), Verdict::Holds);
}

#[test]
fn a_claim_that_no_case_reaches_is_vacuous() {
    let endless = Task::new(Rational::new(1, 2), DMatrix::identity(1, 1), vec![1.into()]).unwrap();
    let few_features: Family = "dense:states=3,d=2,count=5".parse().unwrap();
    let checks = [
        Check::of(named("neu-exact-zero")).tasks(&endless),
        Check::of(named("neu-td-vanishes")).tasks(&few_features),
    ];
    for check in checks {
        let report = check.run().unwrap();
        assert_eq!((report.verdict(), report.cases), (Verdict::Vacuous, 0));
    }
}

fn built(spec: &str) -> Params {
    spec.parse::<Construction>().unwrap().build(1, 1).unwrap()
}

/// The parameters with entry `entry` of P, or past that of Q, of head `head` set to `value`.
fn with_entry(params: &Params, head: usize, entry: usize, value: Rational) -> Params {
    let mut heads = params.layers().to_vec();
    let Layer { p, q } = &mut heads[head];
    *p.iter_mut().chain(q).nth(entry).unwrap() = value;
    Params::of_model(params.model().clone(), heads, true).unwrap()
}

/// With one feature, each block is one entry.
#[test]
fn a_wrong_sign_or_a_missing_block_of_a_wider_construction_is_refuted() {
    let tasks: Family = "dense:states=3,d=1,gamma=1/2,count=2".parse().unwrap();
    // A forward claim takes the steps that θ holds, so those entries of P alone may be anything.
    let claims = [
        ("forward-sarsa", "sarsa", 4, 1),
        ("forward-actor-critic", "actor-critic", 5, 2),
        ("forward-softmax-td", "softmax-td:gamma=1/2", 8, 0),
    ];
    for (id, spec, blocks, steps) in claims {
        let (claim, params) = (named(id), built(spec));
        let verdict = |params: Params| {
            Check::of(claim.clone()).params(params).tasks(&tasks).depths([3]).run().unwrap().verdict()
        };
        let mut refuted = Vec::new();
        for (head, Layer { p, q }) in params.layers().iter().enumerate() {
            for (entry, value) in p.iter().chain(q).enumerate().filter(|(_, value)| **value != 0.into()) {
                let is_step = steps > 0 && entry < p.len();
                let flipped = verdict(with_entry(&params, head, entry, -value.clone()));
                assert_eq!(flipped != Verdict::Refuted, is_step, "{id}: head {head}, entry {entry}");
                refuted.push(verdict(with_entry(&params, head, entry, 0.into())) == Verdict::Refuted);
            }
        }
        let passed = refuted.iter().filter(|is_refuted| !**is_refuted).count();
        assert_eq!((refuted.len(), passed), (blocks, steps), "{id}");
        assert_eq!(
            verdict(params),
            if id.contains("softmax") { Verdict::Agrees } else { Verdict::Holds },
            "{id}"
        );
    }
}

#[test]
fn softmax_td_with_a_wrong_sign_or_step_does_not_contract() {
    let features = DMatrix::identity(2, 2) * Rational::from(2);
    let task = Task::new(Rational::new(1, 2), DMatrix::identity(2, 2), vec![1.into(), 2.into()]).unwrap();
    let task = task.with_features(features).unwrap().with_uniform_query();
    let verdict = |params: Params| {
        Check::of(named("softmax-td-contracts")).params(params).tasks(&task).run().unwrap().verdict()
    };
    let build = |spec: &str| spec.parse::<Construction>().unwrap().build(2, 1).unwrap();
    let right = build("softmax-td:gamma=1/2");
    // Entry 34 of the first head's P writes the reward to the value.
    let wrong = [
        with_entry(&right, 0, 34, (-1).into()),
        build("softmax-td:gamma=0"),
        build("softmax-td:gamma=1/2,step=1/2"),
    ];
    assert_eq!((verdict(right), wrong.map(verdict)), (Verdict::Holds, [Verdict::Refuted; 3]));
}

#[test]
fn a_claim_that_rests_on_linearity_refuses_another_activation() {
    let relu = built("td").with_model(built("td").model().with_activation(Activation::Relu)).unwrap();
    let linear = [
        "forward-td",
        "scale-invariance",
        "global-minimizer",
        "finite-depth-minimizer",
        "balance",
        "block-invariant-set",
        "states-invariant-set",
    ];
    for id in linear {
        let error = Search::of(named(id)).params(relu.clone()).run().unwrap_err();
        assert!(error.to_string().contains("rests on linear attention"), "{id}: {error}");
    }
    let search = |id: &str| Search::of(named(id)).params(relu.clone()).cases(50).run().unwrap().verdict();
    assert_eq!(["on-policy-contraction", "value-iteration"].map(search), [Verdict::Holds, Verdict::Refuted]);
}
