//! The generator reaches the edges, and a sweep's verdict follows from its cases.

use num_traits::{One, Zero};

use super::sweep::Cases;
use super::trial::Trial;
use super::*;
use crate::claim::{Failure, Relation};
use crate::claim::{Number, Proposition};
use crate::meter::Stage;
use crate::testing::{chain, q};
use crate::{Assumption, Case, Context, Finding, Params};

fn named(id: &str) -> Proposition {
    Proposition::named(id).unwrap()
}

fn drawn(id: &str) -> Vec<Case> {
    let trial = Trial::new(named(id));
    (0..600).filter_map(|index| trial.drawn(&trial.draft(0, index)).unwrap().ok()).collect()
}

/// Sweeps items of one case each.
fn sweep(claim: &Proposition, cases: Vec<Case>) -> Result<Report, Failure> {
    let item = |index: usize| Ok(Box::new(std::iter::once(Ok(Ok(cases[index].clone())))) as Cases<'_>);
    Trial::new(claim.clone()).sweep(0..cases.len(), &Stage::new(&Default::default(), "", 0), &item)
}

#[test]
fn drawn_cases_reach_the_edges() {
    let (standard, general) = (drawn("neu-td-vanishes"), drawn("forward-td"));
    type Edge = (&'static str, fn(&Case) -> bool);
    let in_standard: [Edge; 10] = [
        ("γ = 0", |case| case.task.discount.is_zero()),
        ("γ near 1", |case| case.task.discount == q("999/1000")),
        ("periodic", |case| {
            case.task.states() == 3
                && (0..3).all(|state| case.task.transitions[(state, (state + 1) % 3)].is_one())
        }),
        ("reducible", |case| case.task.closed_classes().len() > 1),
        ("absorbing", |case| case.task.states() > 1 && case.task.transitions[(0, 0)].is_one()),
        ("no reward", |case| case.task.rewards.iter().all(Zero::is_zero)),
        ("large reward", |case| case.task.rewards().contains(&q("1000"))),
        ("rotated", |case| case.task.features.iter().any(|entry| !entry.is_zero() && entry.abs() < q("1"))),
        ("one query", |case| case.task.states() > 2 && case.task.query().unwrap().contains(&q("1"))),
        ("deep", |case| case.depth > 64),
    ];
    let in_general: [Edge; 5] = [
        ("γ = 1", |case| case.task.discount.is_one() && !case.task.rewards.iter().all(Zero::is_zero)),
        ("few features", |case| case.task.dimension() < case.task.states()),
        ("per-layer", |case| case.params.layers.len() > 1 && case.params.layer(0) != case.params.layer(1)),
        ("asymmetric C", |case| {
            case.params.layer(0).preconditioner() != case.params.layer(0).preconditioner().transpose()
        }),
        ("sampled", |case| matches!(case.context, Context::Trajectory(2..))),
    ];
    for (cases, edges) in [(standard, &in_standard[..]), (general, &in_general[..])] {
        edges.iter().for_each(|(name, is_edge)| assert!(cases.iter().any(is_edge), "{name}"));
    }
    assert!(
        drawn("forward-sarsa").iter().any(|case| case.task.states() == 4 && case.params.depth() == Some(3))
    );
}

/// A draft depends on nothing but ChaCha8's stream, so a change here changes every seed's result.
#[test]
fn a_seed_gives_the_same_draft_everywhere() {
    let draft = super::draft::Draft::sample(
        super::draft::Ranges::of(&named("neu-td-vanishes")),
        &mut super::draft::stream(7, 11),
    );
    assert_eq!((draft.states, draft.depth, draft.numbers.key), (2, 13, 15200193522430293529));
}

#[test]
fn a_verdict_follows_from_the_cases() {
    // The depth says what the test finds: 1 holds, 2 is silent, 3 cannot tell, 4 and more fail.
    let scripted = Proposition::new("scripted", "", |case, judge| {
        let left = match case.depth {
            1 => Number::zero(),
            2 => return Ok(Finding::inapplicable()),
            3 => judge.number(1) / judge.number(0),
            _ => judge.number(2),
        };
        Ok(Finding::numbers(("", &left), Relation::AtMost, ("", &Number::one()))?)
    });
    let run = |depths: &[usize]| {
        let case = |depth: &usize| Case::new(chain("0", "1", "1"), Params::td(1).unwrap(), *depth);
        let report = sweep(&scripted, depths.iter().map(case).collect()).unwrap();
        (
            report.verdict(),
            report.tried,
            report.cases,
            report.undecided,
            report.witness.map(|witness| witness.case.depth),
        )
    };
    assert_eq!(run(&[1, 2, 1]), (Verdict::Holds, 3, 2, 0, None));
    assert_eq!(run(&[2, 2]), (Verdict::Vacuous, 2, 0, 0, None));
    assert_eq!(run(&[1, 3, 1, 3]), (Verdict::Undecided, 4, 4, 2, None));
    assert_eq!(run(&[1, 3, 5, 4, 1]), (Verdict::Refuted, 3, 3, 1, Some(5)));
    assert_eq!(run(&[vec![1; 99], vec![4]].concat()), (Verdict::Refuted, 100, 100, 0, Some(4)));
    assert!(
        Trial::new(scripted)
            .sweep(0..3, &Stage::new(&Default::default(), "", 0), &|_| Err(Failure::custom("no")))
            .is_err()
    );
}

#[test]
fn a_bound_check_reports_its_tightest_case_and_the_decay() {
    let tasks = vec![chain("1/2", "1", "1/2"), chain("1/2", "1", "1"), chain("1/2", "1", "0")];
    let report = Check::of(named("neu-td-vanishes")).tasks(&tasks).run().unwrap();
    let case = &report.tightest[0].case;
    assert_eq!((report.cases, report.bound.sharp, case.depth, &case.task), (9, 5, 64, &tasks[1]));
    assert_eq!(report.bound.decay.unwrap().digits(4).unwrap(), "20.33");
}

#[test]
fn an_altered_witness_is_rejected() {
    let claim = named("neu-td-vanishes");
    let witness =
        Search::of(claim.clone()).without(Assumption::OrthogonalFeatures).run().unwrap().witness.unwrap();
    assert_eq!(Witness::from_json(&witness.to_json()), Ok(witness.clone()));
    assert!(witness.refutes_proposition(&claim).unwrap());
    let alterations: [fn(&mut Witness); 4] = [
        |witness| witness.without.clear(),
        |witness| witness.case.task.rewards.fill(q("0")),
        |witness| witness.case.params.layers[0].p[(0, 0)] = q("1"),
        |witness| witness.case.context = Context::Trajectory(1),
    ];
    for alter in alterations {
        let mut altered = witness.clone();
        alter(&mut altered);
        assert!(!altered.refutes_proposition(&claim).unwrap());
    }
}

#[test]
fn a_sweep_passes_on_errors_and_names_the_first_limit() {
    let run = |id: &str, cases: Vec<Case>| sweep(&named(id), cases);
    let good = Case::new(chain("1/2", "1", "1"), Params::td(1).unwrap(), 1);
    assert!(run("neu-td-vanishes", vec![good.clone(), good.with_params(Params::td(2).unwrap())]).is_err());
    let long = Case { context: Context::Trajectory(20_000), ..good.clone() };
    let report = run("neu-td-vanishes", vec![long, good]).unwrap();
    assert!(
        report.verdict() == Verdict::Undecided
            && report.obstacle.unwrap().to_string().contains("transitions in a context")
    );
}

#[test]
fn a_thorough_check_has_the_whole_grid_of_four_states() {
    for id in ["forward-td", "neu-td-vanishes"] {
        let plan = Check::of(named(id)).thorough(true).plan().unwrap();
        assert!(plan.contains(&("grid:states=4,q=2,gamma=1/4,classes".into(), 34_980)), "{id}");
    }
}

#[test]
fn own_parameters_keep_the_families_of_their_size() {
    let check = Check::of(named("neu-td-vanishes")).params(Params::td(2).unwrap());
    let sizes: Vec<usize> = check.plan().unwrap().into_iter().map(|(_, size)| size).collect();
    assert_eq!(sizes, [45, 45, 45, 78, 8, 8, 8]);
}

#[test]
fn parameters_without_their_first_block_are_not_td_with_a_step_of_zero() {
    let mut params = Params::td(3).unwrap();
    params.layers[0].q.view_mut((0, 0), (3, 3)).fill(q("0"));
    // Only the last feature is ever seen, so all three columns of the other block must be read.
    let task = chain("1/2", "1", "1").with_features(crate::testing::rows("0 0 1")).unwrap();
    let (claim, case) = (named("forward-td"), Case::new(task, params, 1));
    let report = sweep(&claim, vec![case]).unwrap();
    assert_eq!(report.witness.unwrap().finding, "layer 1's TF at state 0 = 0 ≠ TD's estimate = 1");
}
