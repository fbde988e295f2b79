//! Each claim on cases that were worked by hand, and on wrong parameters that it must catch.

mod admission;
mod judging;
mod symmetry;
mod wider;

use super::built_in::bound;
use super::*;
use crate::model::Algorithm;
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

fn claim(id: &str) -> Proposition {
    Proposition::named(id).unwrap()
}

fn decided(id: &str, case: &Case, method: Method) -> crate::Result<(Option<Comparison>, Method)> {
    decide(&claim(id), case, method, &Default::default())
        .map(|decision| (decision.comparison, decision.method))
        .map_err(Failure::into_error)
}

/// The case with the scale c of `scale-invariance`.
fn scaled(case: Case, scale: &str) -> Case {
    Case { draws: Draws::stored(vec![Drawn::new(SCALE.into(), rows(scale))]), ..case }
}

/// One state at two layers, with the λ and the n of `neu-lambda-vanishes`.
fn with_loss(lambda: &str, steps: &str) -> Case {
    let drawn = [("λ", lambda), ("n", steps)].map(|(name, value)| Drawn::new(name.into(), rows(value)));
    Case { draws: Draws::stored(drawn.into()), ..one_state(2) }
}

/// The finding in words, which both methods must agree on.
fn finding(id: &str, case: &Case) -> String {
    let [fast, literal] = [Method::Fast, Method::Literal].map(|method| decided(id, case, method).unwrap().0);
    assert_eq!(fast, literal);
    fast.map_or("silent".into(), |comparison| comparison.to_string())
}

fn holds(id: &str, case: &Case) -> bool {
    decided(id, case, Method::Fast).unwrap().0.unwrap().standing() != Standing::Fails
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
        ("neu-lambda-vanishes", with_loss("4/5", "3"), "J (n-step:3) = 679/128 ≤ gK·γ^L = 2394"),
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
    // The gains are 1/(1 − λγ) and 1 + γ + γ², and the two ends are the bounds of TD and Monte Carlo.
    let of = |loss: &str| bound(&chain("1/2", "1", "1"), loss.parse().unwrap(), 0).unwrap() / q("5472");
    assert_eq!(
        ["lambda:4/5", "n-step:3", "lambda:0", "n-step:1", "lambda:1"].map(of).to_vec(),
        numbers("5/3 7/4 1 1 2")
    );
    let sharp =
        ["1/2", "1/4", "0", "9/10", "9999/10000"].map(|discount| sharp_depth(&chain(discount, "1", "1")));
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
        // The first entry of P, and the first of Q's block +Cᵀ, which starts in column 2.
        let size = case.params.layer(0).p.nrows();
        let entries = [0, size * size + 2 * size];
        assert!(
            entries.iter().all(|&entry| !holds(id, &case.with_params(moved(case.params.clone(), entry)))),
            "{id}"
        );
        assert!(id == "forward-td" || !holds("forward-td", &case));
    }
    assert_eq!(
        [1, 2].map(|depth| holds("forward-one-layer", &build("one-layer").at_depth(depth))),
        [true, false]
    );
    let mut lacking = named("td:step=3,scale=2", 1);
    lacking.layers[0].q[(0, 0)] = q("0");
    assert_eq!(
        finding("forward-td", &one_state(1).with_params(lacking)),
        "layer 1's TF at state 0 = 0 ≠ TD's estimate = 3"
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
        ["0", "1"].map(|lambda| named(&format!("td-lambda:lambda={lambda}"), 1).model().lambda().cloned()),
        [Some(q("0")), Some(q("1"))]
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
    let mut layer =
        Layer { p: crate::DMatrix::repeat(5, 5, q("2")), q: crate::DMatrix::repeat(5, 5, q("1/5")) };
    layer.q[(0, 0)] = q("-1/3");
    let layer = Shape::FirstColumns.part(&layer, &q("0"));
    assert_eq!(
        (&layer.p[(4, 4)], layer.q.columns(0, 3).into_owned()),
        (&q("2"), rows("-1/3 0 0; 0 -1/3 0; 1/5 0 0; 0 1/5 0; 0 0 0"))
    );
    let case = Case { symmetry: Some(Symmetry::Signs), depth: 1, ..general(Params::looped(layer).unwrap()) };
    assert!(holds("invariant-set", &case) && !holds("deep-invariant-set", &case.at_depth(2)));
    assert!(finding("invariant-set", &Case { symmetry: None, ..case.clone() }).starts_with("ΔP[4,0] = "));
    let deep = claim("deep-invariant-set");
    assert_eq!([1, 2].map(|depth| deep.admits(&case.at_depth(depth), &[], false).is_ok()), [false, true]);
    assert_eq!(case.tasks().unwrap().len(), 8);
}
