//! The theory as property tests: proptest draws the tasks and the rivals θ′, and shrinks any failure.

use std::fmt::Debug;

use proptest::test_runner::{RngSeed, TestError, TestRunner};

use super::*;
use crate::claim::Proposition;
use crate::claim::{Shape, fixed_point_layer, sharp_depth};
use crate::testing::q;
use crate::{Case, Construction, Loss, Neu, Verdict};

fn config(cases: u32) -> ProptestConfig {
    let rng_seed = RngSeed::Fixed(1);
    ProptestConfig {
        cases,
        rng_seed,
        failure_persistence: None,
        max_shrink_iters: 2_000,
        ..Default::default()
    }
}

/// Fails unless the claim `id` speaks of `case` and holds on it.
fn holds(id: &str, case: &Case) -> Result<(), TestCaseError> {
    let report = Proposition::named(id)?.try_on(case)?;
    if let Some(witness) = &report.witness {
        return Err(TestCaseError::fail(format!("{id} is refuted: {witness}")));
    }
    // One case at a small depth cannot make a bound conclusive.
    prop_assert!(
        matches!(report.verdict(), Verdict::Holds | Verdict::Inconclusive),
        "{id} is {}",
        report.verdict()
    );
    Ok(())
}

fn at_td(task: Task, depth: usize) -> Case {
    let params = Params::td(task.dimension()).unwrap();
    Case::new(task, params, depth)
}

/// The bounds at `depth`, and at a depth at which they are below 1e-12.
fn is_bounded(case: &Case) -> Result<(), TestCaseError> {
    for depth in [case.depth, sharp_depth(&case.task).unwrap()] {
        for id in ["neu-td-vanishes", "neu-mc-vanishes", "neu-lambda-vanishes"] {
            holds(id, &case.at_depth(depth))?;
        }
    }
    Ok(())
}

/// The construction `spec` with a C of its own in each layer.
fn preconditioned(spec: &str, preconditioners: &[DMatrix<Rational>]) -> Params {
    spec.parse::<Construction>()
        .unwrap()
        .with_preconditioners(preconditioners, preconditioners.len())
        .unwrap()
}

fn built(spec: String) -> Params {
    spec.parse::<Construction>().unwrap().build(2, 1).unwrap()
}

/// A task of the standard setting with a rival θ′ of its size, and a depth.
fn task_and_rival() -> impl Strategy<Value = (Task, Params, usize)> {
    (standard_task(3), 1..=3_usize)
        .prop_flat_map(|(task, depth)| (params(task.dimension(), depth), Just(task), Just(depth)))
        .prop_map(|(rival, task, depth)| (task, rival, depth))
}

fn neu(params: &Params, task: &Task, depth: usize, loss: Loss) -> Rational {
    Neu::new(params, [depth]).loss(loss).exact(task).unwrap().remove(0).neu
}

proptest! {
    #![proptest_config(config(24))]

    #[test]
    fn the_neu_of_td_is_within_its_bounds(task in standard_task(3), depth in 1..=8_usize) {
        is_bounded(&at_td(task, depth))?;
    }

    #[test]
    fn the_neu_of_td_is_exactly_zero_once_the_episode_is_over(task in episodic_task(4), extra in 0..3_usize) {
        let depth = (task.states() - 1).max(1) + extra;
        holds("neu-exact-zero", &at_td(task, depth))?;
    }

    #[test]
    fn td_is_a_global_minimiser_up_to_its_bound((task, rival, depth) in task_and_rival()) {
        let case = at_td(task, depth);
        for loss in [Loss::Td, Loss::Mc] {
            let slack = crate::claim::mixture_bounds(&case.params, &case.task, &Context::Model, loss, &[depth])?;
            let allowed = neu(&rival, &case.task, depth, loss) + slack.unwrap().remove(0);
            prop_assert!(neu(&case.params, &case.task, depth, loss) <= allowed);
        }
        holds("global-minimizer", &case.at_depth(sharp_depth(&case.task).unwrap()))?;
    }

    #[test]
    fn no_rival_beats_td_once_the_episode_is_over(
        (task, rival) in episodic_task(3).prop_flat_map(|task| (Just(task.clone()), params(task.dimension(), 2))),
    ) {
        for loss in [Loss::Td, Loss::Mc] {
            prop_assert!(neu(&Params::td(task.dimension())?, &task, 2, loss) <= neu(&rival, &task, 2, loss));
        }
    }

    #[test]
    fn td_runs_value_iteration(task in standard_task(4), depth in 1..=6_usize) {
        holds("value-iteration", &at_td(task, depth))?;
    }

    #[test]
    fn each_linear_construction_runs_its_algorithm(
        task in task(3, 2), preconditioners in vec(matrix(2, 2), 1..=3), context in context(2),
    ) {
        let case = |spec: &str, layers: usize, context: &Context| Case {
            context: context.clone(),
            ..Case::new(task.clone(), preconditioned(spec, &preconditioners[..layers]), layers)
        };
        let (layers, in_order) = (preconditioners.len(), Context::Trajectory(2));
        holds("forward-td", &case("td", layers, &context))?;
        holds("forward-one-layer", &case("one-layer", 1, &context))?;
        holds("forward-residual-gradient", &case("residual-gradient", layers, &context))?;
        holds("forward-td-lambda", &case("td-lambda:lambda=1/3", layers, &in_order))?;
        holds("forward-average-reward", &case("average-reward", layers, &in_order))?;
    }

    #[test]
    fn each_wider_construction_runs_its_algorithm(
        task in task(3, 2), step in fraction(), path in vec(0..3_usize, 2..=4), depth in 1..=2_usize,
    ) {
        let context = Context::Path(path.iter().map(|state| state % task.states()).collect());
        let case = |spec: String| Case { context: context.clone(), ..Case::new(task.clone(), built(spec), depth) };
        let drawn = |case: Case| Case { draws: crate::claim::Draws::new(crate::claim::DrawSeed { key: 1, ..Default::default() }), ..case };
        holds("forward-sarsa", &drawn(case(format!("sarsa:step={step}"))))?;
        holds("forward-actor-critic", &drawn(case(format!("actor-critic:step={step}"))))?;
        let softmax = case(format!("softmax-td:step={step},gamma={}", task.discount()));
        let verdict = Proposition::named("forward-softmax-td")?.try_on(&softmax)?.verdict();
        prop_assert!(matches!(verdict, Verdict::Holds | Verdict::Agrees), "{verdict}");
    }

    #[test]
    fn training_keeps_its_invariants(task in task(2, 2), params in params(2, 2), context in context(1)) {
        let case = Case { context, ..Case::new(task, params, 2) };
        holds("balance", &case)?;
        holds("scale-invariance", &case)?;
        for (id, shape) in [("block-invariant-set", Shape::ScalarBlocks), ("states-invariant-set", Shape::Exchangeable)] {
            holds(id, &case.with_params(case.params.map_layers(|layer| shape.part(layer, &q("0")))))?;
        }
    }
}

/// The value to which proptest shrinks the first failure of `property`.
fn shrunk<V: Debug>(
    strategy: impl Strategy<Value = V>,
    property: impl Fn(V) -> Result<(), TestCaseError>,
) -> V {
    match TestRunner::new(config(256)).run(&strategy, property) {
        Err(TestError::Fail(_, value)) => value,
        other => panic!("proptest found no failure: {other:?}"),
    }
}

/// Whether a person could check `task` by hand: at most two states, γ = ½, and rewards of 0 and ±1.
fn is_small(task: &Task) -> bool {
    let is_simple = |reward: &Rational| reward.is_zero() || reward.abs() == q("1");
    task.states() <= 2 && *task.discount() == q("1/2") && task.rewards().iter().all(is_simple)
}

/// The shrunk case on which the claim `id` is refuted, which must replay as a witness against its own construction.
fn witness(id: &str, cases: impl Strategy<Value = Option<Case>>) -> Case {
    let claim = Proposition::named(id).unwrap();
    let refutation = |case: &Case| claim.try_on(case).unwrap().witness;
    let case = shrunk(cases, |case| {
        prop_assert!(case.as_ref().and_then(refutation).is_none());
        Ok(())
    });
    let witness = refutation(&case.unwrap()).unwrap();
    let witness = crate::Witness { origin: crate::search::Origin::Claim, ..witness };
    assert!(witness.refutes_proposition(&claim).unwrap(), "{witness}");
    witness.case
}

#[test]
fn a_wrong_sign_in_td_fails_with_a_shrunk_task() {
    let flips: [fn(&mut Layer, usize); 3] = [
        |layer, _| layer.p.neg_mut(),
        |layer, dimension| layer.q.columns_mut(0, dimension).neg_mut(),
        |layer, dimension| layer.q.columns_mut(dimension, dimension).neg_mut(),
    ];
    for flip in flips {
        let task = shrunk(standard_task(3), |task| {
            let mut case = at_td(task, 1);
            flip(&mut case.params.layers[0], case.task.dimension());
            is_bounded(&case)
        });
        assert!(is_small(&task), "{task:?}");
    }
}

#[test]
fn proptest_shrinks_a_witness_against_each_reading_about_td() {
    for id in ["finite-depth-minimizer", "neu-decreases-with-depth"] {
        let case =
            witness(id, (standard_task(4), 1..=4_usize).prop_map(|(task, depth)| Some(at_td(task, depth))));
        assert!(case.task.states() == 1 && case.depth <= 2, "{id}: {case}");
    }
}

#[test]
fn proptest_shrinks_parameters_with_no_neu_and_a_value_error_to_zero() {
    // A dense θ hardly ever has J = 0, so a factor may empty its P and its Q.
    let cases = (standard_task(1), params(1, 1), 0..3_i64).prop_map(|(task, params, factor)| {
        Some(Case::new(task, params.map(|entry| entry.clone() * factor.into()), 1))
    });
    let case = witness("zero-neu-is-accurate", cases);
    assert!(case.params.entries().all(Zero::is_zero) && case.task.rewards()[0].abs() == q("1"), "{case}");
}

#[test]
fn proptest_shrinks_a_task_whose_td_fixed_point_is_not_monte_carlos() {
    let cases = task(4, 1).prop_map(|task| {
        let task = task.clone().with_query(task.stationary_on(&task.closed_classes())).unwrap();
        let params = Params::looped(fixed_point_layer(&task).unwrap()?).unwrap();
        Some(Case { context: Context::InfiniteTrajectory, ..Case::new(task, params, 1) })
    });
    let case = witness("mc-fixed-point", cases);
    assert_eq!(case.task.states(), 2, "{case}");
}

#[test]
fn proptest_shrinks_an_update_that_leaves_the_shape_at_two_layers() {
    let cases = (task(3, 1), params(1, 1)).prop_map(|(task, params)| {
        let layer = Shape::FirstColumns.part(params.layer(0), &q("0"));
        Some(Case::new(task, Params::looped(layer).unwrap(), 2))
    });
    let case = witness("deep-invariant-set", cases);
    assert!(is_small(&case.task), "{case}");
}
