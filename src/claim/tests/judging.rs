//! How a case is computed, and how its finding is chosen and shown.

use super::*;
use crate::Bounds;
use crate::update::Arithmetic;

/// The claim that a number within `bounds` has this `relation` to `right`.
fn compared(name: &str, bounds: Bounds, relation: Relation, right: &str) -> Finding {
    let (left, right) = ((name.into(), bounds), (String::new(), q(right).into()));
    Finding(Some(Comparison { left, relation, right, has_exp: false, loss: None, sharpness: None }))
}

#[test]
fn sampled_and_large_cases_take_the_fast_path_to_the_same_outputs() {
    let sampled = Case { context: Context::Trajectory(6), ..general(named("td:step=1/9", 2)) };
    assert!(
        holds("forward-td", &sampled)
            && !holds("forward-td", &sampled.with_params(moved(sampled.params.clone(), 35)))
    );
    let method = |id: &str, case: &Case, method: Method| {
        decided(id, case, method).map(|(_, used)| used).map_err(|error| error.kind())
    };
    assert_eq!(
        [Method::Fast, Method::Literal].map(|asked| method("neu-td-vanishes", &one_state(2), asked)),
        [Ok(Method::Fast), Ok(Method::Literal)]
    );
    assert_eq!(method("forward-td", &one_state(2), Method::Literal), Ok(Method::Literal));
    // At a dense θ the two paths round differently, so equal ends would mean that one ran twice.
    let dense = one_state(9).with_params(named("td", 1).map(|entry| entry.clone() + q("1/1009")));
    let [fast, literal] = [Method::Fast, Method::Literal]
        .map(|asked| decided("neu-exact-zero", &dense, asked).unwrap().0.unwrap().left.1);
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
fn one_pass_for_all_states_gives_the_values_and_slopes_of_the_literal_definition() {
    for spec in ["td:step=1/9", "td-lambda", "average-reward", "softmax-td:gamma=2/3"] {
        let case = general(named(spec, 2)).at_depth(12);
        let direction = case.params.map(|entry| entry.clone() + q("1/7"));
        let [fast, literal] = [Method::Fast, Method::Literal].map(|method| {
            let judge = Judge::new(method, Arithmetic::Exact(4096), &Default::default());
            let batch = judge.batches(&case).unwrap().remove(0).1;
            let (values, slopes) = (judge.values(&case, &batch), judge.slopes(&case, &batch, &direction));
            assert_eq!(judge.method_used(), method);
            let numbers = values.unwrap().iter().cloned().chain(slopes.unwrap()).collect::<Vec<_>>();
            numbers.iter().map(|number| number.bounds().unwrap().digits(15)).collect::<Vec<_>>()
        });
        assert_eq!(fast, literal, "{spec}");
    }
}

#[test]
fn a_pass_that_would_not_fit_in_memory_is_refused_before_it_starts() {
    let family: crate::Family = "dense:states=30,d=2,count=1".parse().unwrap();
    let case = Case::new(crate::Tasks::task(&family, 0).unwrap(), named("softmax-td:gamma=9/10", 2), 12);
    let (case, judge) = (Case { context: Context::InfiniteTrajectory, ..case }, Judge::default());
    let refusal = judge.values(&case, &judge.batches(&case).unwrap()[0].1).unwrap_err();
    assert_eq!(refusal.kind(), ErrorKind::Limit);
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
        let comparison = decided(id, &one_state(24).with_params(nudged.clone()), method).unwrap().0.unwrap();
        assert_eq!((comparison.holds(), comparison.left.1.exact()), (Some(false), None));
    }
    let diverging = one_state(64).with_params(nudged.map(|entry| entry.clone() * q("1000")));
    assert_eq!(
        decided("neu-td-vanishes", &diverging, Method::Fast).unwrap_err().kind(),
        ErrorKind::Undecided
    );
    // Enclosures never prove an equality, so this one needs the long exact numbers.
    assert!(holds("scale-invariance", &scaled(one_state(5).with_params(nudged), "3")));
}

#[test]
fn the_first_failure_outranks_the_undecided_which_outranks_a_pass() {
    let at_most =
        |name: &str, lo: &str, hi: &str| compared(name, Bounds::new(q(lo), q(hi)), Relation::AtMost, "1");
    let (pass, open, fail) =
        (at_most("a", "1/10", "1/10"), at_most("b", "0", "2"), at_most("c", "1.0000001", "1.0000001"));
    assert_eq!(Finding::all([pass.clone(), open.clone(), fail.clone(), at_most("d", "3", "3")]), fail);
    assert_eq!(Finding::all([Finding::inapplicable(), pass.clone(), open.clone()]), open);
    assert_eq!(Finding::all([]), Finding::inapplicable());
    let closeness = |left: &str, relation: Relation| {
        compared("", q(left).into(), relation, "1000").0.unwrap().closeness()
    };
    let rising = ["-5", "0", "10", "999"].map(|left| closeness(left, Relation::AtMost).unwrap());
    assert!(rising.windows(2).all(|pair| pair[1].clearly_exceeds(pair[0])));
    assert_eq!(closeness("1000", Relation::Equal), None);
    assert_eq!(open.0.unwrap().to_string(), "b = [0, 2] ? 1");
    let close = compared("", q("1.0000000000003").into(), Relation::Equal, "1.0000000000001");
    assert_eq!(close.0.unwrap().to_string(), "1.0000000000003 ≠ 1.0000000000001");
    assert_eq!(Finding::all([pass.clone(), at_most("e", "1/2", "1/2"), pass]), at_most("e", "1/2", "1/2"));
}

#[test]
fn a_failure_shows_digits_that_are_certain_and_differ() {
    let unequal = |left: crate::Bounds| compared("", left, Relation::Equal, "1").0.unwrap();
    assert_eq!(unequal(q("1.0000000000001").into()).to_string(), "1.0000000000001 ≠ 1");
    let wide = unequal(crate::Bounds::new(q("1.000001"), q("6.4139")));
    assert_eq!((wide.shows_its_failure(), wide.to_string()), (false, "[1.000001, 6.4139] ≠ 1".into()));
    // At 128 bits this is certainly not 0, but has no certain digit.
    let cancelling = Proposition::new("", "", |_, judge| {
        let long = judge.number(q("1/3").pow(3000)) * judge.number(3).pow(3000);
        let small = long - judge.number(q("1") - q("1e-35") / q("3"));
        Ok(Finding::numbers(("", &small), Relation::AtMost, ("", &0.into()))?)
    });
    let Decision { comparison, .. } =
        decide(&cancelling, &one_state(1), Method::Fast, &Default::default()).unwrap();
    assert_eq!(comparison.unwrap().to_string(), "3.3333e-36 > 0");
}

#[test]
fn a_case_prints_all_that_is_not_default() {
    assert_eq!(one_state(2).to_string(), "L = 2, γ = 1/2, T = [[1]], r = [1]");
    let task = two_states().with_features(rows("1; 2")).unwrap().with_uniform_query();
    let case = Case {
        context: Context::Trajectory(2),
        symmetry: Some(Symmetry::Signs),
        ..Case::new(task, named("td", 1), 1)
    };
    assert_eq!(
        scaled(case, "3").to_string(),
        "L = 1, γ = 1/3, T = [[1/4, 3/4], [1/2, 1/2]], r = [2, -3], Φ = [[1], [2]], μ = [1/2, 1/2], context trajectory:2, c = 3, with all signed permutations of the features"
    );
    let summaries = ["td", "zero:per-layer", "td-lambda:step=2", "one-layer"]
        .map(|spec| named(spec, 1).description().to_string());
    assert_eq!(
        summaries,
        [
            "θ = θ^TD",
            "θ of layer 1 = 0, θ of layer 2 = 0, θ of layer 3 = 0",
            "θ = θ^TD(C), C = [[2]], λ = 1/2",
            "P = [[0, 0, 0], [0, 0, 0], [0, 0, 1]], Q = [[-1, 0, 0], [0, 0, 0], [0, 0, 0]]"
        ]
    );
    assert_eq!(named("one-layer", 6).description().to_string(), "P = (13×13), Q = (13×13)");
}

#[test]
fn a_long_matrix_gets_a_line_for_each_row() {
    let lines = [
        "at L = 3, γ = 2/3,",
        "   T = [[  0, 1/2, 1/2],",
        "        [1/3, 1/3, 1/3],",
        "        [  1,   0,   0]],",
        "   r = [1, -2, 3], Φ = [[1, 2], [-1, 1/2], [3, 1]], context path:0,2,0,1,1",
    ];
    assert_eq!(general(named("td", 2)).description().after("at"), lines.join("\n"));
}

#[test]
fn a_case_shows_the_random_rewards_that_its_context_shows() {
    let paying = |reward: i64| crate::Step { probability: q("1/2"), next: 0, reward: reward.into() };
    let case =
        Case { task: Task::from_steps(q("1/2"), vec![vec![paying(3), paying(-1)]]).unwrap(), ..one_state(1) };
    let sampled = Case { context: Context::Trajectory(1), ..case.clone() };
    assert_eq!(
        [case, sampled].map(|case| case.to_string().contains("[[1/2, 0, -1], [1/2, 0, 3]]")),
        [false, true]
    );
}

#[test]
fn a_finding_names_the_entry_that_differs() {
    let zero = crate::DMatrix::from_element(3, 4, Number::from(0));
    let mut other = zero.clone();
    other[(1, 2)] = 1.into();
    let finding = Finding::matrices(("ΔQ", &other), Relation::Equal, ("x", &zero)).unwrap();
    assert_eq!(finding.0.unwrap().to_string(), "ΔQ[1,2] = 1 ≠ x = 0");
}

#[test]
fn a_case_is_its_task_whatever_its_weight_in_a_file() {
    let weightless = Case { task: chain("1/2", "1", "1").with_weight(q("0")).unwrap(), ..one_state(1) };
    assert_eq!(finding("finite-depth-minimizer", &weightless), "J^TD = 5/2 > J^TD(0) = 0");
}
