//! The checks can fail: wrong parameters are refuted, and a claim that no case reaches is vacuous.

use ictd::{Check, Claim, DMatrix, Family, Layer, Params, Rational, Search, Task, Verdict};

const ABOUT_TD: [&str; 5] =
    ["value-iteration", "neu-td-vanishes", "neu-mc-vanishes", "neu-exact-zero", "global-minimizer"];

fn changed(change: impl Fn(&mut Layer)) -> Params {
    let mut layer = Params::td(3).unwrap().layers()[0].clone();
    change(&mut layer);
    Params::looped(layer).unwrap()
}

fn verdict(id: &str, params: Params) -> Verdict {
    Check::new(Claim::named(id).unwrap()).params(params).run().unwrap().verdict()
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
    let search = Search::new(Claim::named("neu-td-vanishes").unwrap()).params(changed(|_| ())).cases(50);
    assert_eq!(search.run().unwrap().verdict(), Verdict::Holds);
}

#[test]
fn a_claim_that_no_case_reaches_is_vacuous() {
    let endless = Task::new(Rational::new(1, 2), DMatrix::identity(1, 1), vec![1.into()]).unwrap();
    let few_features: Family = "dense:states=3,d=2,count=5".parse().unwrap();
    let checks = [
        Check::new(Claim::named("neu-exact-zero").unwrap()).tasks(&endless),
        Check::new(Claim::named("neu-td-vanishes").unwrap()).tasks(&few_features),
    ];
    for check in checks {
        let report = check.run().unwrap();
        assert_eq!((report.verdict(), report.cases), (Verdict::Vacuous, 0));
    }
}
