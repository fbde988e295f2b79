//! The verdicts against cases worked by hand.

mod curves;

use nalgebra::DMatrix;
use num_traits::Zero;
use proptest::prelude::*;

use super::mixture::Limit;
use super::task::ExactTask;
use super::{Reason, Trend, decide};
use crate::control::Control;
use crate::limits::LIMIT_WORK;
use crate::meter::Meter;
use crate::testing::{self, chain, numbers, q, rows};
use crate::{Construction, Context, Family, Layer, Loss, Neu, Params, Rational, Step, Task, Tasks};

fn named(spec: &str, dimension: usize) -> Params {
    spec.parse::<Construction>().unwrap().build(dimension, 1).unwrap()
}

fn with_preconditioner(spec: &str, preconditioner: DMatrix<Rational>) -> Params {
    spec.parse::<Construction>().unwrap().with_preconditioners(&[preconditioner], 1).unwrap()
}

fn limit_of(params: &Params, tasks: &dyn Tasks, loss: Loss, context: &str) -> Limit {
    decide(params, tasks, loss, &context.parse().unwrap(), &Control::default()).unwrap().unwrap()
}

fn limit(spec: &str, tasks: &dyn Tasks) -> Limit {
    limit_of(&named(spec, tasks.task(0).unwrap().dimension()), tasks, Loss::Td, "model")
}

/// States that stay put with γ = 0, so that A = I and M = I − C.
fn still(rewards: &str) -> Task {
    let (rewards, states) = (numbers(rewards), numbers(rewards).len());
    Task::new(q("0"), DMatrix::identity(states, states), rewards).unwrap().with_uniform_query()
}

/// The limit on a [`still`] task for the given M.
fn limit_under(map: &str, task: &Task) -> Limit {
    let map = rows(map);
    let params = with_preconditioner("td", DMatrix::identity(map.nrows(), map.nrows()) - map);
    limit_of(&params, task, Loss::Td, "model")
}

#[test]
fn the_standard_setting_has_its_exact_rate() {
    let task = chain("9/10", "1/5 4/5 0; 0 1/2 1/2; 1/3 1/3 1/3", "1 -1 2");
    for (spec, rate) in [("td", "9/10"), ("td:step=1/2,scale=-3", "19/20")] {
        let limit = limit(spec, &task);
        assert_eq!((limit.reason, limit.rate), (Reason::ErrorVanishes, q(rate).into()));
        assert_eq!((limit.msve, limit.power), (Some(q("0")), Some(1)));
    }
    let residual = limit("residual-gradient:step=1/2", &task);
    assert_eq!((residual.verdict(), residual.power.is_some()), (Trend::Vanishes, true));
}

#[test]
fn the_unit_circle_is_decided_exactly() {
    let task = chain("1/2", "1", "1");
    let reason = |step: &str| limit(&format!("td:step={step}"), &task).reason;
    assert_eq!(reason("3.999999999999999999999999999999"), Reason::ErrorVanishes);
    assert_eq!(reason("4"), Reason::Oscillates);
    assert_eq!(reason("4.000001"), Reason::Unbounded);
    assert_eq!(reason("-1"), Reason::Unbounded);
    // A rotation, and one that is shrunk by less than any enclosure of the rate shows.
    assert_eq!(limit_under("3/5 -4/5; 4/5 3/5", &still("1 0")).reason, Reason::Oscillates);
    let shrunk = limit_under("3/5 -4/5; 4/5 0.599999999999999999999999", &still("1 0"));
    assert_eq!((shrunk.verdict(), shrunk.rate.hi()), (Trend::Vanishes, &q("1")));
}

#[test]
fn defective_eigenvalues_are_told_from_simple_ones() {
    assert_eq!(limit_under("-1 1; 0 -1", &still("0 1")).reason, Reason::Unbounded);
    assert_eq!(limit_under("-1 1; 0 -1", &still("1 0")).reason, Reason::Oscillates);
    assert_eq!(limit_under("0 1; -1 -2", &still("1 0")).reason, Reason::Unbounded);
    // C is nilpotent, so that the same u is added at every layer.
    let drifting = limit_under("1 1; 0 1", &still("0 1"));
    assert_eq!((drifting.reason, drifting.rate, drifting.msve), (Reason::Unbounded, q("1").into(), None));
    let slow = limit_under("1/2 100; 0 1/2", &still("1 1"));
    assert_eq!((slow.verdict(), slow.rate, slow.power), (Trend::Vanishes, q("1/2").into(), Some(16)));
}

#[test]
fn an_eigenvalue_that_is_not_excited_decides_nothing_unless_it_is_on_the_circle() {
    // The eigenvalues are 1/2 along (1, 1), and 3 or −1 along (1, −1).
    let hidden = limit_under("7/4 -5/4; -5/4 7/4", &still("1 1"));
    assert_eq!((hidden.reason, hidden.msve), (Reason::HiddenGrowth, Some(q("0"))));
    assert!(hidden.rate.contains(&q("3")));
    let harmless = limit_under("-1/4 3/4; 3/4 -1/4", &still("1 1"));
    assert_eq!((harmless.reason, harmless.power), (Reason::ErrorVanishes, None));
    assert_eq!(limit_under("7/4 -5/4; -5/4 7/4", &still("0 0")).reason, Reason::AlwaysZero);
}

#[test]
fn growth_that_no_query_sees_is_not_called_divergence() {
    let task = still("1 1").with_query(numbers("1 0")).unwrap();
    let unseen = limit_under("1/2 0; 0 3", &task);
    // The queried state has the value 1, and its output tends to 1/2 + 1/4 + …
    assert_eq!((unseen.reason, unseen.msve), (Reason::UnseenGrowth, Some(q("0"))));
    assert_eq!(limit_under("2 0; 0 3", &task).reason, Reason::Unbounded);
}

#[test]
fn growth_that_cancels_among_tasks_is_not_called_divergence() {
    // Both have M = 2 and u = 1. The queried state has the error 1 + w on one, and −1 − w on the other.
    let task = |transitions, rewards| {
        let task = chain("1/2", transitions, rewards).with_features(rows("1; 4; 1; 0")).unwrap();
        task.with_query(numbers("0 0 1 0")).unwrap()
    };
    let rising = task("0 1 0 0; 0 1 0 0; 0 1 0 0; 0 0 0 1", "1 0 1 0");
    let falling = task("0 1 0 0; 0 1 0 0; 0 0 0 1; 0 0 0 1", "1 0 -1 0");
    let reason = |tasks: &dyn Tasks| limit_of(&named("td", 1), tasks, Loss::Td, "path:0,1").reason;
    assert_eq!((reason(&rising), reason(&falling)), (Reason::Unbounded, Reason::Unbounded));
    let both = vec![rising, falling];
    assert_eq!(reason(&both), Reason::UnseenGrowth);
    let path = "path:0,1".parse().unwrap();
    assert!(
        Neu::new(&named("td", 1), [20]).context(path).exact(&both).unwrap()[0].update.layers()[0].p[8]
            .is_zero()
    );
}

#[test]
fn a_larger_rate_that_no_query_sees_does_not_hide_a_cancellation() {
    // The first feature is that of the test above, with M = 2. Only the path's first state has the second
    // feature, whose M is 1 − size²/3. So the tasks have the rates 11 and 26.
    let task = |third_row: &str, rewards, size: &str| {
        let transitions = format!("0 1 0 0 0; 0 1 0 0 0; {third_row}; 1 0 0 0 0; 0 0 0 1 0");
        let features = rows(&format!("1 0; 4 0; 1 0; 0 0; 0 {size}"));
        let task = chain("1/2", &transitions, rewards).with_features(features).unwrap();
        task.with_query(numbers("0 0 1 0 0")).unwrap()
    };
    let (rising, falling) = (task("0 1 0 0 0", "1 0 1 0 1", "6"), task("0 0 0 1 0", "1 0 -1 0 1", "9"));
    let params = with_preconditioner("td", rows("3 0; 0 1"));
    let limit = |tasks: &dyn Tasks| limit_of(&params, tasks, Loss::Td, "path:4,3,0,1");
    assert_eq!((limit(&falling).reason, limit(&falling).rate), (Reason::Unbounded, q("26").into()));
    assert_eq!(limit(&vec![rising, falling]).reason, Reason::UnseenGrowth);
}

#[test]
fn a_mixture_goes_by_its_weighted_tasks() {
    let task = |features: &str| still("1 0").with_features(rows(features)).unwrap();
    let (lossy, mirrored, wild) = (task("1; 1/2"), task("-1; -1/2"), task("3; 0"));
    let [lossy, mirrored] = [lossy, mirrored].map(|task| task.with_query(numbers("1 0")).unwrap());
    let alone = limit("td:scale=2", &lossy);
    assert_eq!((&alone.reason, &alone.row), (&Reason::ErrorRemains(q("1/10")), &Some(numbers("1/10"))));
    assert_eq!(alone.msve, Some(q("1/25")));
    assert_eq!(limit("td", &vec![lossy.clone(), mirrored]).reason, Reason::RowVanishes);
    let spoilt = limit("td", &vec![lossy.clone(), wild.clone()]);
    assert_eq!((spoilt.verdict(), spoilt.task, spoilt.rate), (Trend::Diverges, Some(1), q("8").into()));
    assert_eq!(limit("td:scale=2", &vec![lossy, wild.with_weight(q("0")).unwrap()]), alone);
}

#[test]
fn other_parameters_are_not_covered() {
    let decided = |params: &Params, tasks: &dyn Tasks| {
        decide(params, tasks, Loss::Td, &Context::Model, &Control::default())
    };
    let mut nudged = named("td", 1);
    nudged.layer_mut(0).p[0] = q("1e-30");
    for params in ["td:per-layer", "td-lambda"].map(|spec| named(spec, 1)).iter().chain([&nudged]) {
        assert_eq!(decided(params, &still("1")), Ok(None));
    }
}

/// Parameters for one feature, from P's last row and Q's top-left block.
fn sparse(p: &str, q: &str) -> Params {
    let p = rows(&format!("0 0 0; 0 0 0; {p}"));
    Params::looped(Layer { p, q: rows(q).resize(3, 3, Rational::zero()) }).unwrap()
}

#[test]
fn two_weight_vectors_settle_where_the_td_error_is_zero() {
    // The value is 2. With w′ = w/2, the error 1 + w′/2 − w is 0 at w = 4/3, and M has the eigenvalues 1 and 1/4.
    let task = chain("1/2", "1", "1");
    let limit = limit_of(&sparse("0 0 1", "-1 1/2; 0 0"), &task, Loss::Td, "model");
    assert_eq!((limit.verdict(), limit.rate, limit.msve), (Trend::Persists, q("1/4").into(), Some(q("4/9"))));
    assert_eq!((limit.row, limit.skips_unit), (Some(numbers("4/9")), true));
}

#[test]
fn the_rest_of_the_last_row_of_p_shifts_the_rewards() {
    let task = chain("1/2", "1", "1");
    let limit = |p: &str, keys: &str| limit_of(&sparse(p, keys), &task, Loss::Td, "model");
    assert_eq!(limit("1 0 1", "-1 1; 0 0").msve, Some(q("4")));
    // The shift φ − 2γφ′ is 0 here, but Lean's theorem is not about such a P.
    let unshifted = limit("1 -2 1", "-1 1; 0 0");
    assert_eq!((unshifted.verdict(), unshifted.power, unshifted.theorem), (Trend::Vanishes, Some(1), None));
    // With a corner of 0, every layer adds the same.
    let drifting = limit("1 0 0", "-1 1; 0 0");
    assert_eq!((drifting.reason, drifting.rate, drifting.msve), (Reason::Unbounded, q("1").into(), None));
}

#[test]
fn the_outputs_can_converge_while_the_second_weight_vector_drifts() {
    // At γ = 0 nothing reads w′, and with a corner of 0 nothing moves w.
    let limit = limit_of(&sparse("1 0 0", "0 1; 0 0"), &chain("0", "1", "3"), Loss::Td, "model");
    assert_eq!((limit.reason, limit.msve), (Reason::UnseenGrowth, Some(q("9"))));
}

#[test]
fn a_theorem_is_named_only_for_its_losses_and_rewards() {
    let step = |reward: &str| Step { probability: q("1/2"), next: 0, reward: q(reward) };
    let noisy = Task::from_steps(q("1/2"), vec![vec![step("0"), step("2")]]).unwrap();
    let plain = chain("1/2", "1", "1");
    for (task, loss, context, is_named) in [
        (&plain, "mc", "trajectory:inf", true),
        (&plain, "n-step:2", "model", false),
        (&plain, "lambda:1/2", "model", false),
        (&noisy, "td", "model", true),
        (&noisy, "td", "trajectory:inf", false),
    ] {
        let limit = limit_of(&named("td", 1), task, loss.parse().unwrap(), context);
        assert_eq!(
            (limit.verdict(), limit.theorem.is_some()),
            (Trend::Vanishes, is_named),
            "{loss}, {context}"
        );
    }
    // A path shows one of the two rewards, so w tends to 0 or to 4, where the value is 2.
    assert_eq!(limit_of(&named("td", 1), &noisy, Loss::Td, "path:0,0").msve, Some(q("4")));
}

proptest! {
    #![proptest_config(testing::config(32))]

    #[test]
    fn a_task_is_solved_as_elimination_solves_it(
        name in prop::sample::select(&["dense:d=2", "boyan:d=3", "loop:d=1", "episodic:gamma=1,d=2"]),
        states in 2..7usize,
        index in 0..100usize,
    ) {
        let family: Family = format!("{name},states={states}").parse().unwrap();
        let task: Task = family.task(index).unwrap();
        let (control, solved, task) = (Control::default(), task.clone().solve().unwrap(), ExactTask::new(task).unwrap());
        let meter = Meter::new(LIMIT_WORK, &control);
        prop_assert_eq!(&task.values(&meter).unwrap().reduced(&meter).unwrap(), &solved.values);
        prop_assert_eq!(&task.query(&meter).unwrap().reduced(&meter).unwrap(), &solved.query);
        for context in [Context::Model, Context::InfiniteTrajectory] {
            let columns = solved.columns(&solved.outcomes(&context).unwrap()[0]).unwrap();
            prop_assert_eq!(task.map_contexts(&context, &meter, |_, columns| Ok(columns)), Ok(vec![columns]));
        }
    }
}
