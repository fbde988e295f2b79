//! Each claim on cases that were worked by hand, and on wrong parameters that it must catch.

use super::*;
use crate::model::{Algorithm, Attention};
use crate::testing::{chain, numbers, q, rows};
use crate::{Construction, Context, ErrorKind, Layer, Loss, Params, Rational, Task};

fn named(spec: &str, dimension: usize) -> Params {
    spec.parse::<Construction>().unwrap().build(dimension, 3).unwrap()
}

fn one_state(depth: usize) -> Case {
    Case::new(chain("1/2", "1", "1"), named("td", 1), depth)
}

fn two_states() -> Task {
    chain("1/3", "1/4 3/4; 1/2 1/2", "2 -3")
}

/// Three states, two general features and a path, under `params`.
fn general(params: Params) -> Case {
    let task = chain("2/3", "0 1/2 1/2; 1/3 1/3 1/3; 1 0 0", "1 -2 3")
        .with_features(rows("1 2; -1 1/2; 3 1"))
        .unwrap();
    Case { context: Context::Path(vec![0, 2, 0, 1, 1]), ..Case::new(task, params, 3) }
}

fn moved(mut params: Params, entry: usize) -> Params {
    *params.entries_mut().nth(entry).unwrap() += q("1/100");
    params
}

/// The finding in words, which both methods must agree on.
fn finding(id: &str, case: &Case) -> String {
    let [fast, literal] = [Method::Fast, Method::Literal]
        .map(|method| decide(Claim::named(id).unwrap(), case, method).unwrap().0);
    assert_eq!(fast, literal);
    fast.map_or("silent".into(), |comparison| comparison.to_string())
}

fn holds(id: &str, case: &Case) -> bool {
    decide(Claim::named(id).unwrap(), case, Method::Fast).unwrap().0.unwrap().holds().unwrap()
}

#[test]
fn the_findings_on_one_state_are_those_worked_by_hand() {
    let zero = one_state(1).with_params(named("zero", 1));
    let expected = [
        ("finite-depth-minimizer", one_state(1), "J^TD = 5/2 > J^TD(0) = 0"),
        ("neu-decreases-with-depth", one_state(1), "J^TD(L+1) = 97/32 > J^TD(L) = 5/2"),
        ("zero-neu-is-accurate", zero, "J^TD = 0, but MSVE = 4 ≠ 0"),
        ("zero-neu-is-accurate", one_state(1), "silent"),
        ("neu-td-vanishes", one_state(1), "J^TD = 5/2 ≤ K·γ^L = 2736"),
        ("neu-mc-vanishes", one_state(1), "J^MC = 5 ≤ κK·γ^L = 5472"),
        ("global-minimizer", one_state(2), "J^TD = 97/32 ≤ J^TD(0) + K·γ^L = 1368"),
        ("neu-exact-zero", one_state(1), "J^TD = 5/2 ≠ 0"),
        ("td-fixed-point", one_state(1), "J^TD = 5/2 ≠ 0"),
        ("mc-fixed-point", one_state(1), "J^MC = 5 ≠ 0"),
        ("value-iteration", one_state(3), "TF at state 0 = 7/4 = Σ(γT)^k r = 7/4"),
        ("invariant-set", one_state(1), "silent"),
        ("forward-td-lambda", one_state(1), "silent"),
        ("neu-decreases-with-depth", one_state(3).with_params(named("td:per-layer", 1)), "silent"),
        (
            "neu-decreases-with-depth",
            one_state(1).with_params(named("td:per-layer", 1)),
            "J^TD(L+1) = 97/32 > J^TD(L) = 5/2",
        ),
    ];
    for (id, case, words) in expected {
        assert_eq!(finding(id, &case), words);
    }
    let undiscounted = Case::new(chain("1", "1", "0"), named("td", 1), 1);
    assert_eq!(["neu-td-vanishes", "global-minimizer"].map(|id| finding(id, &undiscounted)), ["silent"; 2]);
}

#[test]
fn the_bound_is_the_stated_one() {
    // 76·5²·2·3³·(3/2)³·3 for two states with R = B = 3, and 76·3²·2³/4 for R = 1/4, B = 1.
    assert_eq!(
        [Loss::Td, Loss::Mc].map(|loss| bound(&two_states(), loss, 2).unwrap()),
        [q("1038825/9"), q("1038825/6")]
    );
    assert_eq!(bound(&chain("1/2", "1", "-1/4"), Loss::Td, 0), Some(q("1368")));
    let sharp = ["1/2", "1/4", "0", "9/10", "99/100"].map(|discount| sharp_depth(&chain(discount, "1", "1")));
    assert_eq!(sharp, [Some(64), Some(32), Some(16), Some(416), None]);

    let tasks = vec![
        chain("1/2", "1", "1").with_weight(q("3")).unwrap(),
        chain("1/2", "1", "1/4"),
        chain("0", "1", "1"),
    ];
    let mixed = |params: &str, tasks: &Vec<Task>, context: Context| {
        mixture_bounds(&named(params, 1), tasks, &context, Loss::Td, &[1, 2]).unwrap()
    };
    assert_eq!(mixed("td", &tasks, Context::Model), Some(numbers("8892/5 4446/5")));
    let stretched = vec![tasks[0].clone().with_features(rows("3")).unwrap()];
    assert_eq!(
        [
            mixed("td:scale=2", &tasks, Context::Model),
            mixed("td", &tasks, Context::Trajectory(2)),
            mixed("td", &stretched, Context::Model)
        ],
        [None, None, None]
    );
}

#[test]
fn each_construction_runs_its_own_algorithm_and_no_other() {
    let preconditioners = ["1 2; 0 -1", "1/2 0; 3 1", "0 1; 1 1"].map(rows);
    let build = |spec: &str| {
        general(spec.parse::<Construction>().unwrap().with_preconditioners(&preconditioners, 3).unwrap())
    };
    let pairs = [
        ("td:step=1/3,scale=-2", "forward-td"),
        ("residual-gradient", "forward-residual-gradient"),
        ("td-lambda:lambda=1/3", "forward-td-lambda"),
        ("average-reward:scale=3", "forward-average-reward"),
    ];
    for (spec, id) in pairs {
        let case = build(spec);
        assert!(holds(id, &case), "{id}");
        // Entry 0 is in P and entry 35 in Q's block +Cᵀ.
        assert!(
            [0, 35].iter().all(|&entry| !holds(id, &case.with_params(moved(case.params.clone(), entry)))),
            "{id}"
        );
        assert!(id == "forward-td" || !holds("forward-td", &case));
    }
    assert_eq!(
        [1, 2].map(|depth| holds("forward-one-layer", &build("one-layer").at_depth(depth))),
        [true, false]
    );
    assert_eq!(build(pairs[0].0).params.layer(1).preconditioner(), rows("1/6 0; 1 1/3"));
}

#[test]
fn constructions_have_the_stated_entries() {
    let corner = rows("0 0 0; 0 0 0; 0 0 1");
    assert_eq!(named("td", 1).layers(), [Layer { p: corner.clone(), q: rows("-1 1 0; 0 0 0; 0 0 0") }]);
    assert_eq!(
        named("residual-gradient:step=3,scale=2,per-layer", 1).layers(),
        vec![Layer { p: corner * q("2"), q: rows("-3/2 3/2 0; 3/2 -3/2 0; 0 0 0") }; 3]
    );
    assert_eq!(
        Algorithm::OneLayer.layer(&rows("1 2; 3 4")).q.view((0, 0), (2, 5)),
        rows("-1 -3 0 0 0; -2 -4 0 0 0")
    );
    assert_eq!(
        ["0", "1"].map(|lambda| named(&format!("td-lambda:lambda={lambda}"), 1).attention),
        [Attention::Trace(q("0")), Attention::Trace(q("1"))]
    );
    assert!(
        ["dt", "td:scale=0", "td:lambda=1", "td-lambda:lambda=2", "td-lambda:lambda=-1"]
            .iter()
            .all(|spec| spec.parse::<Construction>().is_err())
    );
    assert_eq!(
        "td:per-layer".parse::<Construction>().unwrap().build(5, 82_645).unwrap_err().kind(),
        ErrorKind::Limit
    );
    let square = |size: usize| crate::DMatrix::<Rational>::zeros(size, size);
    assert!(
        [(1, 1), (4, 4), (3, 5), (5, 3)].iter().all(|&(p, keys)| Params::looped(Layer {
            p: square(p),
            q: square(keys)
        })
        .is_err())
    );
    assert!(Params::looped(Layer { p: crate::DMatrix::zeros(3, 5), q: square(3) }).is_err());
}

#[test]
fn sampled_and_large_cases_take_the_fast_path_to_the_same_outputs() {
    let sampled = Case { context: Context::Trajectory(6), ..general(named("td:step=1/9", 2)) };
    assert!(
        holds("forward-td", &sampled)
            && !holds("forward-td", &sampled.with_params(moved(sampled.params.clone(), 35)))
    );
    let method = |id: &str, case: &Case, method: Method| {
        decide(Claim::named(id).unwrap(), case, method).map(|(_, used)| used).map_err(|error| error.kind())
    };
    assert_eq!(
        [Method::Fast, Method::Literal].map(|asked| method("neu-td-vanishes", &one_state(2), asked)),
        [Ok(Method::Fast), Ok(Method::Literal)]
    );
    assert_eq!(method("forward-td", &one_state(2), Method::Literal), Ok(Method::Literal));
    // At a dense θ the two paths round differently, so equal ends would mean that one ran twice.
    let dense = one_state(9).with_params(named("td", 1).map(|entry| entry.clone() + q("1/1009")));
    let [fast, literal] = [Method::Fast, Method::Literal].map(|asked| {
        decide(Claim::named("neu-exact-zero").unwrap(), &dense, asked).unwrap().0.unwrap().left.1
    });
    assert!(fast != literal && fast.digits(20) == literal.digits(20));
    assert_eq!(method("forward-td", &one_state(2), Method::Fast), Ok(Method::Fast));
    let wide = Case { context: Context::Trajectory(5), depth: 1, ..general(named("td", 2)) };
    assert_eq!(method("forward-td", &wide, Method::Literal), Ok(Method::Literal));
    assert!(holds("forward-td-lambda", &wide.with_params(named("td-lambda", 2))));
    let long = Case { context: Context::Trajectory(25), ..Case::new(two_states(), named("td", 2), 1) };
    assert_eq!(
        ["forward-td", "neu-td-vanishes"].map(|id| method(id, &long, Method::Literal)),
        [Ok(Method::Fast); 2]
    );
    assert_eq!(
        method("forward-td-lambda", &long.with_params(named("td-lambda", 2)), Method::Fast),
        Err(ErrorKind::Undecided)
    );
    assert_eq!(
        method("neu-td-vanishes", &long.with_params(named("td", 1)), Method::Fast),
        Err(ErrorKind::Input)
    );
}

#[test]
fn enclosures_settle_what_exact_numbers_cannot() {
    let nudged = Params::looped(Layer {
        p: rows("1/101 0 0; 0 1/103 0; 1/107 0 1"),
        q: rows("-1 1 1/109; 0 1/113 0; 0 0 1/127"),
    })
    .unwrap();
    for (id, method) in [
        ("neu-td-vanishes", Method::Fast),
        ("neu-td-vanishes", Method::Literal),
        ("value-iteration", Method::Fast),
    ] {
        let comparison =
            decide(Claim::named(id).unwrap(), &one_state(24).with_params(nudged.clone()), method)
                .unwrap()
                .0
                .unwrap();
        assert_eq!((comparison.holds(), comparison.left.1.exact()), (Some(false), None));
    }
    let diverging = one_state(64).with_params(nudged.map(|entry| entry.clone() * q("1000")));
    assert_eq!(
        decide(Claim::named("neu-td-vanishes").unwrap(), &diverging, Method::Fast).unwrap_err().kind(),
        ErrorKind::Undecided
    );
    // Enclosures never prove an equality, so this one needs the long exact numbers.
    assert!(holds("scale-invariance", &Case { scale: q("3"), ..one_state(5).with_params(nudged) }));
}

#[test]
fn value_iteration_needs_each_of_its_assumptions() {
    let standard =
        Case::new(two_states().with_features(rows("3/5 4/5; 4/5 -3/5")).unwrap(), named("td", 2), 4);
    assert!(
        holds("value-iteration", &standard)
            && holds("neu-td-vanishes", &standard.at_depth(32))
            && holds("global-minimizer", &standard.at_depth(32))
    );
    let broken = [
        (Assumption::UnitStep, standard.with_params(named("td:step=1/2", 2))),
        (Assumption::ModelContext, Case { context: Context::InfiniteTrajectory, ..standard.clone() }),
        (
            Assumption::OrthogonalFeatures,
            Case { task: two_states().with_features(rows("1 0; 0 2")).unwrap(), ..standard.clone() },
        ),
    ];
    let claim = Claim::named("value-iteration").unwrap();
    assert_eq!(claim.admits(&standard, &[], false), Ok(()));
    for (assumption, case) in broken {
        assert!(
            !holds("value-iteration", &case)
                && !holds("neu-mc-vanishes", &case.at_depth(32))
                && !holds("global-minimizer", &case.at_depth(32))
        );
        assert_eq!(
            claim.admits(&case, &[], false),
            Err(format!("it does not meet the assumption `{assumption}`"))
        );
        assert_eq!(claim.admits(&case, &[assumption], false), Ok(()));
        assert_eq!(claim.admits(&case, &[], true).is_ok(), assumption == Assumption::UnitStep);
    }
}

#[test]
fn assumptions_are_decided_exactly() {
    let episodic =
        Case::new(chain("1/2", "0 1 0; 0 0 1; 0 0 1", "0 1 0").with_uniform_query(), named("td", 3), 1);
    let with_task = |task: Task| Case::new(task, named("td", 1), 2);
    let table = [
        (Assumption::ZeroTail, episodic.at_depth(2), episodic.clone()),
        (Assumption::ZeroTail, episodic.at_depth(9), one_state(9)),
        (Assumption::OneLayer, one_state(1), one_state(2)),
        (Assumption::Discounting, one_state(1), with_task(chain("1", "1", "0"))),
        (Assumption::UnitStep, one_state(1), one_state(1).with_params(named("td:per-layer", 1))),
        (
            Assumption::StationaryQuery,
            with_task(two_states().with_query(numbers("2/5 3/5")).unwrap()),
            with_task(two_states().with_uniform_query()),
        ),
        (Assumption::StationaryQuery, with_task(two_states()), episodic),
        (
            Assumption::OrthogonalFeatures,
            with_task(two_states()),
            with_task(two_states().with_features(rows("1; 0")).unwrap()),
        ),
        (
            Assumption::InfiniteTrajectory,
            Case { context: Context::InfiniteTrajectory, ..one_state(1) },
            one_state(1),
        ),
        (Assumption::SymmetricTasks, Case { symmetric: true, ..one_state(1) }, one_state(1)),
    ];
    for (assumption, meets, breaks) in table {
        assert!(assumption.holds(&meets) && !assumption.holds(&breaks), "{assumption}");
        assert_eq!(assumption.name().parse(), Ok(assumption));
    }
}

#[test]
fn a_subject_recognises_its_construction_alone() {
    let subjects = [
        ("td", Subject::Td),
        ("one-layer", Subject::OneLayer),
        ("residual-gradient", Subject::ResidualGradient),
        ("td-lambda", Subject::TdLambda),
        ("average-reward", Subject::AverageReward),
    ];
    for (spec, own) in subjects {
        let case = general(named(&format!("{spec}:step=2,per-layer"), 2));
        assert!(subjects.iter().all(|(_, subject)| subject.recognises(&case) == (*subject == own)), "{spec}");
        assert!(
            !own.recognises(&case.with_params(moved(case.params.clone(), 60)))
                && !own.recognises(&general(named(&format!("{spec}:scale=2"), 2)))
        );
        assert_eq!(Subject::Any.recognises(&case), case.params.attention == Attention::Plain);
    }
    assert_eq!(
        ["td:step=2", "td"]
            .map(|spec| Subject::FixedPoint.recognises(&one_state(1).with_params(named(spec, 1)))),
        [true, false]
    );
    assert!(
        Claim::named("value-iteration")
            .unwrap()
            .admits(&one_state(1).with_params(named("one-layer", 1)), &[], false)
            .is_err()
    );
}

/// Each of these would "refute" a true theorem if a hand-made witness could pass it off as a case.
#[test]
fn a_claim_admits_no_case_outside_its_statement() {
    let admits = |id: &str, case: &Case| Claim::named(id).unwrap().admits(case, &[], false).is_ok();
    let fixed =
        Case { context: Context::InfiniteTrajectory, ..one_state(1).with_params(named("td:step=2", 1)) };
    assert!(
        admits("td-fixed-point", &fixed) && !admits("td-fixed-point", &Case { symmetric: true, ..fixed })
    );
    for spec in ["td-lambda", "average-reward"] {
        let (id, case) = (format!("forward-{spec}"), general(named(spec, 2)));
        assert!(admits(&id, &case) && !admits(&id, &Case { context: Context::InfiniteTrajectory, ..case }));
    }
}

#[test]
fn the_catalogue_has_thirteen_theorems_and_names_their_proofs() {
    let expected: Vec<bool> = Claim::all().iter().map(|claim| claim.is_theorem).collect();
    assert_eq!(expected, [vec![true; 13], vec![false; 5]].concat());
    let claim = Claim::named("neu-decreases-with-depth").unwrap();
    assert_eq!((claim.id(), claim.assumptions()), ("neu-decreases-with-depth", Assumption::STANDARD));
    assert_eq!(claim.statement(), "One more layer never raises θ^TD's J^TD.");
    assert_eq!(claim.proof.unwrap().theorem, "Ictd.not_neu_decreases_with_depth");
}

#[test]
fn one_layer_reaches_the_fixed_point_for_td_but_not_for_mc() {
    let task = general(named("td", 2)).task;
    let preconditioner = crate::model::fixed_point_preconditioner(&task.clone().solve().unwrap()).unwrap();
    let case = Case {
        context: Context::InfiniteTrajectory,
        ..Case::new(task, Params::looped(Algorithm::Td.layer(&preconditioner)).unwrap(), 2)
    };
    assert!(holds("td-fixed-point", &case) && !holds("mc-fixed-point", &case));
}

#[test]
fn the_invariant_shape_needs_one_layer_and_symmetry() {
    let layer = invariant_layer(2, [&q("2"), &q("-1/3"), &q("1/5")], &q("0"));
    assert_eq!(
        (&layer.p[(4, 4)], layer.q.columns(0, 3).into_owned()),
        (&q("2"), rows("-1/3 0 0; 0 -1/3 0; 1/5 0 0; 0 1/5 0; 0 0 0"))
    );
    let case = Case { symmetric: true, depth: 1, ..general(Params::looped(layer).unwrap()) };
    assert!(holds("invariant-set", &case) && !holds("deep-invariant-set", &case.at_depth(2)));
    assert!(finding("invariant-set", &Case { symmetric: false, ..case.clone() }).starts_with("ΔP[4,0] = "));
    let deep = Claim::named("deep-invariant-set").unwrap();
    assert_eq!([1, 2].map(|depth| deep.admits(&case.at_depth(depth), &[], false).is_ok()), [false, true]);
    assert_eq!(case.tasks().unwrap().len(), 8);
}

#[test]
fn the_first_failure_outranks_the_undecided_which_outranks_a_pass() {
    let at_most = |name: &str, lo: &str, hi: &str| {
        Finding::at_most((name, crate::Bounds::new(q(lo), q(hi))), ("", q("1").into()))
    };
    let (pass, open, fail) =
        (at_most("a", "1/10", "1/10"), at_most("b", "0", "2"), at_most("c", "1.0000001", "1.0000001"));
    assert_eq!(Finding::all([pass.clone(), open.clone(), fail.clone(), at_most("d", "3", "3")]), fail);
    assert_eq!(Finding::all([Finding::inapplicable(), pass.clone(), open.clone()]), open);
    assert_eq!(Finding::all([]), Finding::inapplicable());
    let tightness = |finding: Finding| finding.0.unwrap().tightness();
    approx::assert_abs_diff_eq!(
        tightness(Finding::at_most(("", q("10").into()), ("", q("1000").into()))).unwrap(),
        -2.0
    );
    assert_eq!(
        [at_most("", "-1", "-1"), Finding::equal(("", q("1").into()), ("", q("1").into()))].map(tightness),
        [None, None]
    );
    assert_eq!(open.0.unwrap().to_string(), "b = [0, 2] ? 1");
    let close = Finding::equal(("", q("1.0000002").into()), ("", q("1.0000001").into()));
    assert_eq!(close.0.unwrap().to_string(), "1.0000002 ≠ 1.0000001");
}

#[test]
fn a_case_prints_all_that_is_not_default() {
    assert_eq!(one_state(2).to_string(), "L = 2, γ = 1/2, T = [[1]], r = [1]");
    let task = two_states().with_features(rows("1; 2")).unwrap().with_uniform_query();
    let case = Case {
        context: Context::Trajectory(2),
        scale: q("3"),
        symmetric: true,
        ..Case::new(task, named("td", 1), 1)
    };
    assert_eq!(
        case.to_string(),
        "L = 1, γ = 1/3, T = [[1/4, 3/4], [1/2, 1/2]], r = [2, -3], Φ = [[1], [2]], μ = [1/2, 1/2], context trajectory:2, c = 3, with all signed permutations of Φ"
    );
    let summaries =
        ["td", "zero:per-layer", "td-lambda:step=2", "one-layer"].map(|spec| named(spec, 1).summary());
    assert_eq!(
        summaries,
        [
            "θ^TD",
            "0, then 0, then 0",
            "θ^TD(C = [[2]]) with λ = 1/2",
            "(P = [[0, 0, 0], [0, 0, 0], [0, 0, 1]], Q = [[-1, 0, 0], [0, 0, 0], [0, 0, 0]])"
        ]
    );
    assert_eq!(named("one-layer", 4).summary(), "(P = (9×9), Q = (9×9))");
}

#[test]
fn a_finding_names_the_entry_that_differs() {
    let zero = named("zero", 3).map(|entry| crate::Bounds::from(entry.clone()));
    let mut other = zero.clone();
    other.layers[0].q[(4, 5)] = q("1").into();
    assert_eq!(invariance::same_entries(&other, "x", &zero).0.unwrap().to_string(), "ΔQ[4,5] = 1 ≠ x = 0");
    let layer = invariant_layer(3, [&q("2"), &q("1"), &q("1")], &q("0"));
    assert_eq!(layer.p, named("td:scale=2", 3).layer(0).p);
}

#[test]
fn a_case_is_its_task_whatever_its_weight_in_a_file() {
    let weightless = Case { task: chain("1/2", "1", "1").with_weight(q("0")).unwrap(), ..one_state(1) };
    assert_eq!(finding("finite-depth-minimizer", &weightless), "J^TD = 5/2 > J^TD(0) = 0");
}

#[test]
fn given_parameters_keep_their_size_and_a_construction_takes_the_tasks() {
    use crate::model::Theta;
    let thetas = [
        Theta::Given(named("td:per-layer", 2)),
        Theta::Named("td".parse().unwrap()),
        Theta::Named("td:d=4".parse().unwrap()),
    ];
    assert_eq!(
        thetas.each_ref().map(|theta| (theta.dimension(), theta.depth())),
        [(Some(2), Some(3)), (None, None), (Some(4), None)]
    );
    assert_eq!(
        thetas.map(|theta| theta.fitted(2, 2).ok().map(|params| params.layers.len())),
        [Some(2), Some(1), None]
    );
}
