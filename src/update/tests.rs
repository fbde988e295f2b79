//! The fast path against the literal definition and the reference values, in every arithmetic.

mod lean;
mod models;
mod own;
mod passes;
mod sampled;

use approx::abs_diff_eq;
use proptest::collection::vec;
use proptest::prelude::*;

use super::*;
use crate::control::{Control, Event};
use crate::limits::EXACT_BITS;
use crate::model::Literal;
use crate::number::Ring;
use crate::testing::{chain, config, context, noisy_task as task, params, q, rows};
use crate::{Bounds, Construction, Context, ErrorKind, Family, Free, Layer, Params, Rational, Task, Tasks};

fn literal(
    params: &Params,
    depth: usize,
    tasks: &[Task],
    context: &Context,
    loss: Loss,
    free: Free,
) -> Evaluation {
    Literal { params, depth, constant: &Rational::clone, bits: EXACT_BITS }
        .evaluate(tasks, context, loss, free)
        .unwrap()
}

fn flat<T: nalgebra::Scalar>(result: &Evaluation<T>) -> Vec<T> {
    [&result.neu, &result.msve].into_iter().chain(result.update.entries()).cloned().collect()
}

fn floats(tasks: &[Task]) -> Vec<Task<f64>> {
    tasks.iter().map(Task::to_f64).collect()
}

fn assert_near(found: &Evaluation<f64>, exact: &Evaluation) {
    let tolerance = 1e-9 * (1.0 + exact.neu.to_f64() + exact.msve.to_f64());
    assert_eq!(flat(found).len(), flat(exact).len());
    assert!(
        flat(found).iter().zip(flat(exact)).all(|(x, y)| abs_diff_eq!(*x, y.to_f64(), epsilon = tolerance)),
        "{found:?} against {exact:?}"
    );
}

fn assert_encloses(found: &Evaluation<Bounds>, exact: &Evaluation) {
    assert_eq!(flat(found).len(), flat(exact).len());
    assert!(flat(found).iter().zip(flat(exact)).all(|(x, y)| x.contains(&y)), "{found:?} against {exact:?}");
}

fn loss() -> impl Strategy<Value = Loss> {
    prop::sample::select(["td", "mc", "n-step:3", "lambda:2/3"].map(|text| text.parse().unwrap()).to_vec())
}

fn one_state() -> Task {
    chain("1/2", "1", "1")
}

fn three_states() -> Task {
    chain("9/10", "1/5 4/5 0; 0 1/2 1/2; 1/3 1/3 1/3", "1 -1 2")
}

proptest! {
    #![proptest_config(config(24))]

    #[test]
    fn the_fast_path_equals_the_literal_definition(
        (depth, params, tasks) in (prop_oneof![4 => Just(1usize), 1 => Just(2)], 1..=3usize).prop_flat_map(|(d, depth)| (Just(depth), params(d, depth), vec(task(4 - d, d), 1..=2))),
        context in context(), loss in loss(), free in prop_oneof![3 => Just(Free::All), 1 => Just(Free::Sparse)],
    ) {
        let expected = literal(&params, depth, &tasks, &context, loss, free);
        let neu = Neu::new(&params, [depth]).loss(loss).context(context).free(free);
        prop_assert_eq!(&neu.exact(&tasks).unwrap()[0], &expected);
        assert_near(&neu.uncertified(&floats(&tasks)).unwrap()[0], &expected);
        assert_encloses(&neu.certified(&tasks, 20).unwrap()[0], &expected);
    }

    #[test]
    fn the_pass_of_vectors_equals_the_literal_definition(
        (mut params, tasks) in (1..=2usize).prop_flat_map(|d| (params(d, 1), vec(task(4 - d, d), 1..=2))),
        depth in 1..=4usize, context in context(), loss in loss(),
    ) {
        params.keep(Free::Sparse);
        params.looped = true;
        prop_assert_eq!(engine::Path::of(&params), engine::Path::LastRow);
        let expected = literal(&params, depth, &tasks, &context, loss, Free::All);
        let neu = Neu::new(&params, [depth, 5]).loss(loss).context(context);
        prop_assert_eq!(&neu.exact(&tasks).unwrap()[0], &expected);
        assert_near(&neu.uncertified(&floats(&tasks)).unwrap()[0], &expected);
        for digits in [10, 40] {
            assert_encloses(&neu.certified(&tasks, digits).unwrap()[0], &expected);
        }
    }

    #[test]
    fn lanes_hold_any_number_of_tasks_of_mixed_sizes(params in params(2, 3), tasks in vec(task(4, 2), 1..=11), context in context(), loss in loss()) {
        let neu = Neu::new(&params, [3, 1, 2]).loss(loss).context(context.clone());
        let (exact, fast) = (neu.exact(&tasks).unwrap(), neu.uncertified(&floats(&tasks)).unwrap());
        fast.iter().zip(&exact).for_each(|(fast, exact)| assert_near(fast, exact));
        // Depths that share a forward pass give what each gives alone.
        prop_assert_eq!(&Neu::new(&params, [2]).loss(loss).context(context.clone()).exact(&tasks).unwrap()[0], &exact[2]);
    }
}

proptest! {
    #![proptest_config(config(2))]

    /// Each size has kernels of its own, for the chain and for constant loop bounds.
    #[test]
    fn lanes_equal_single_floats_at_each_small_size(all in (1..=6usize).map(|d| (params(d, 4), vec(task(1, d), 1))).collect::<Vec<_>>(), loss in loss()) {
        for (params, others) in all {
            let (states, dimension) = (params.dimension().max(2), params.dimension());
            let family: Family = format!("dense:states={states},d={dimension},count=1").parse().unwrap();
            let (task, params) = (Tasks::<f64>::task(&family, 0).unwrap(), params.map(|entry| entry.to_f64() / 8.0));
            let tasks = vec![task.clone(), floats(&others).remove(0).with_weight(0.0).unwrap()];
            for (context, depth) in [(Context::Model, 4), (Context::InfiniteTrajectory, 3), (Context::InfiniteTrajectory, 4)] {
                let [lanes, single] = [&tasks as &dyn Tasks<f64>, &task].map(|tasks| Question::new(vec![depth], loss, context.clone(), Free::All, &Control::default()).floats(&params, tasks).unwrap().remove(0));
                assert_near(&lanes, &single.map(|x| Rational::try_from(*x).unwrap()));
            }
        }
    }

    #[test]
    fn lanes_equal_the_literal_definition_at_large_d(params in params(7, 1), tasks in vec(task(2, 7), 3), loss in loss()) {
        let (params, tasks) = (Params::looped(params.layer(0).clone()).unwrap(), floats(&tasks));
        let theta = params.map(Rational::to_f64);
        let slow = Literal { params: &theta, depth: 2, constant: &Rational::to_f64, bits: 0 }.evaluate(&tasks, &Context::Model, loss, Free::All).unwrap();
        assert_near(&Neu::new(&params, [2]).loss(loss).uncertified(&tasks).unwrap()[0], &slow.map(|x| Rational::try_from(*x).unwrap()));
    }
}

#[test]
fn both_paths_give_the_reference_values() {
    let cases: Vec<serde_json::Value> =
        serde_json::from_str(include_str!("../../fixtures/neu.json")).unwrap();
    let raw = |value: &serde_json::Value| serde_json::value::to_raw_value(value).unwrap();
    for case in &cases {
        let params = crate::files::params_from_json(&raw(&case["params"])).unwrap();
        let tasks: Vec<Task> = case["tasks"]
            .as_array()
            .unwrap()
            .iter()
            .map(|task| crate::files::task_from_json(&raw(task)).unwrap())
            .collect();
        let (depth, context) = (
            case["depth"].as_u64().unwrap() as usize,
            case["context"].as_str().unwrap().parse::<Context>().unwrap(),
        );
        let loss = if case["loss"] == "mc" { Loss::Mc } else { Loss::Td };
        let found =
            Neu::new(&params, [depth]).loss(loss).context(context.clone()).exact(&tasks).unwrap().remove(0);
        assert_eq!(
            found.update,
            crate::files::params_from_json(&raw(&case["expected"]["update"])).unwrap(),
            "{}",
            case["name"]
        );
        assert_eq!(
            [&found.neu, &found.msve],
            ["neu", "msve"].map(|key| q(case["expected"][key].as_str().unwrap())).each_ref()
        );
        if params.dimension() == 1 {
            assert_eq!(literal(&params, depth, &tasks, &context, loss, Free::All), found);
        }
    }
    assert_eq!(cases.len(), 25);
}

#[test]
fn sparse_keeps_the_last_row_of_p_and_the_top_left_of_q() {
    let [all, sparse] = [Free::All, Free::Sparse]
        .map(|free| Neu::new(&Params::td(1).unwrap(), [2]).free(free).exact(&one_state()).unwrap().remove(0));
    assert_eq!(all.neu, q("97/32"));
    assert_eq!(
        sparse.update.layers(),
        [Layer { p: rows("0 0 0; 0 0 0; 3/8 3/16 1/4"), q: rows("-1/8 1/8 0; -1/16 1/16 0; 0 0 0") }]
    );
    assert_eq!(sparse.neu, q("19/16"));
    let td = Params::td(1).unwrap();
    assert_near(
        &Neu::new(&td, [2]).free(Free::Sparse).uncertified(&floats(&[one_state()])).unwrap()[0],
        &sparse,
    );
    let done = std::sync::Arc::new(std::sync::atomic::AtomicUsize::new(0));
    let counter = done.clone();
    let control = Control::listening(move |event| {
        if let Event::Progress { stage: "tasks", done, total: 3 } = event {
            counter.fetch_max(done, std::sync::atomic::Ordering::Relaxed);
        }
    });
    let neu = Neu::new(&td, [2]).free(Free::Sparse).control(&control);
    assert_eq!(neu.exact(&vec![one_state(); 3]).unwrap()[0], sparse);
    assert_eq!(done.load(std::sync::atomic::Ordering::Relaxed), 3);
    control.cancel();
    assert_eq!(neu.certified(&one_state(), 5).unwrap_err().kind(), ErrorKind::Cancelled);
    let mut ones = Params::td(3).unwrap().map(|_: &Rational| q("1"));
    ones.keep(Free::Sparse);
    assert_eq!(
        (
            ones.layer(0).p.row(6).sum(),
            ones.layer(0).q.view((0, 0), (6, 6)).sum(),
            crate::number::sum(ones.entries())
        ),
        (q("7"), q("36"), q("43"))
    );
}

#[test]
fn certified_digits_are_right_where_floats_are_not() {
    let td = Params::td(3).unwrap();
    let neu = Neu::new(&td, [400, 1]);
    let certified = neu.certified(&three_states(), 10).unwrap();
    assert_eq!(certified[0].neu.digits(10).unwrap(), "1.387134378e-16");
    assert_eq!(certified.iter().map(|result| result.depth).collect::<Vec<_>>(), [400, 1]);
    assert!(
        certified.iter().all(|result| result.neu.hi().minus(result.neu.lo()) * q("1e12") <= *result.neu.hi())
    );
    approx::assert_relative_ne!(
        neu.uncertified(&floats(&[three_states()])).unwrap()[0].neu,
        1.387e-16,
        epsilon = 0.0,
        max_relative = 0.5
    );
}

#[test]
fn more_precision_narrows_the_enclosures_under_every_context() {
    let td = Params::td(3).unwrap();
    for context in ["model", "trajectory:inf", "trajectory:3", "path:0,1,2,2"] {
        let neu = Neu::new(&td, [2]).loss(Loss::Mc).context(context.parse().unwrap());
        let norm = neu.enclosed(&three_states(), 512).unwrap().remove(0).unwrap().neu;
        assert!(
            norm.contains(&neu.exact(&three_states()).unwrap()[0].neu) && norm.digits(130).is_some(),
            "{context}"
        );
    }
}

#[test]
fn an_enclosure_that_keeps_containing_zero_is_settled_exactly() {
    let episodic = chain("1/3", "0 1/3 2/3; 0 0 1; 0 0 1", "1/7 1/5 0").with_uniform_query();
    let td = Params::td(3).unwrap();
    let neu = Neu::new(&td, [2]);
    assert_eq!(neu.certified(&episodic, 10).unwrap()[0].neu.exact(), Some(&q("0")));
    assert_eq!(
        neu.bits(0)
            .context(Context::Model)
            .certified(&chain("0", "1 0 0; 0 1 0; 0 0 1", "1/3e200 1 1").with_uniform_query(), 10)
            .unwrap_err()
            .kind(),
        ErrorKind::Undecided
    );
}

#[test]
fn limits_and_misfits_are_errors() {
    let dense = Params::looped(Layer {
        p: rows("1/3 1/5 0; 0 1/7 1; 1 0 1/3"),
        q: rows("-1/3 1/5 0; 1/9 1/7 0; 1/5 0 1/3"),
    })
    .unwrap();
    let kind = |params: &Params, depth: usize, tasks: &dyn Tasks| {
        Neu::new(params, [depth]).exact(tasks).unwrap_err().kind()
    };
    assert_eq!(kind(&dense, 40, &one_state()), ErrorKind::Limit);
    assert_eq!(Neu::new(&dense, [40]).certified(&one_state(), 5).unwrap_err().kind(), ErrorKind::Overflow);
    assert_eq!(
        Neu::new(&dense, [40]).uncertified(&floats(&[one_state()])).unwrap_err().kind(),
        ErrorKind::Overflow
    );
    assert_eq!(kind(&dense, 100_001, &one_state()), ErrorKind::Limit);
    assert_eq!(kind(&dense, 0, &one_state()), ErrorKind::Input);
    assert_eq!(kind(&dense, 1, &Vec::new()), ErrorKind::Input);
    assert_eq!(kind(&dense, 1, &one_state().with_weight(q("0")).unwrap()), ErrorKind::Input);
    assert_eq!(kind(&Params::per_layer(dense.layers().to_vec()).unwrap(), 2, &one_state()), ErrorKind::Input);
    assert_eq!(
        kind(&"td-lambda".parse::<Construction>().unwrap().build(1, 1).unwrap(), 1, &one_state()),
        ErrorKind::Input
    );
    assert!(
        Neu::new(&dense, []).exact(&one_state()).unwrap_err().to_string().contains("nothing to evaluate")
    );
    let misfits = [vec![one_state(); 37], vec![three_states(); 9]].concat();
    assert!(
        Neu::new(&dense, [1])
            .exact(&misfits)
            .unwrap_err()
            .to_string()
            .starts_with("task 37: the features do not fit θ: the task has d = 3 features, which need 7×7 matrices, but P and Q are 3×3")
    );
    // A value error can overflow while the update is still 0.
    let zero = Params::looped(Layer::zero(1)).unwrap();
    assert!(Neu::new(&zero, [1]).uncertified(&floats(&[chain("1/2", "1", "1e200")])).is_err());
}

#[test]
fn no_result_depends_on_the_number_of_threads() {
    let (family, td): (Family, _) = ("dense:states=2,count=700".parse().unwrap(), Params::td(2).unwrap());
    let on = |threads: usize| {
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap()
            .install(|| Neu::new(&td, [3]).uncertified(&family).unwrap())
    };
    assert_eq!(on(1), on(3));
    let each = |index: usize| {
        Neu::new(&td, [3]).uncertified(&Tasks::<f64>::task(&family, index).unwrap()).unwrap()[0].msve
    };
    approx::assert_relative_eq!(on(2)[0].msve, (0..700).map(each).sum::<f64>() / 700.0, max_relative = 1e-12);
}

#[test]
fn one_swamped_number_withholds_the_whole_evaluation() {
    // The MSVE is 4 throughout. Only entries of ΔP, which carry Q, pass the range of a ball.
    let at = |key: &str| {
        let params =
            Params::looped(Layer { p: rows("0 0 0; 0 0 0; 0 0 0"), q: rows("1 0 0; 0 0 0; 0 0 0") * q(key) });
        Neu::new(&params.unwrap(), [1]).enclosed(&one_state(), crate::number::Ball::BITS).unwrap().remove(0)
    };
    assert_eq!((at("1e200").unwrap().msve.exact(), at("1e400")), (Some(&q("4")), None));
}

#[test]
fn precision_doubles_to_its_limit_with_one_exact_round() {
    let mut expected = [106, 256, 512, 1024, 2048, 4096, 8192, 16384].map(Arithmetic::Certified).to_vec();
    expected.insert(3, Arithmetic::Exact(EXACT_BITS));
    assert_eq!(rounds(10, 30), expected);
    assert_eq!([rounds(1000, 1)[0], rounds(10, 100_000)[1]], [4096, 512].map(Arithmetic::Certified));
}

/// J is near 4^−L, which 1,024 bits cannot tell from 0.
#[test]
fn a_deep_j_is_enclosed_without_long_fractions_and_a_deep_zero_is_still_exact() {
    let params = "td:step=99/100".parse::<crate::Construction>().unwrap().build(1, 1).unwrap();
    let (task, neu) = (chain("1/4", "1", "1"), Neu::new(&params, [600]));
    let enclosed = neu.certified(&task, 10).unwrap().remove(0);
    assert!(enclosed.neu.exact().is_none());
    assert_encloses(&enclosed, &neu.exact(&task).unwrap()[0]);

    let episode = chain("1/3", "0 1/3 2/3; 0 0 1; 0 0 1", "1/7 2 0").with_uniform_query();
    let zero = Neu::new(&Params::td(3).unwrap(), [600]).certified(&episode, 10).unwrap().remove(0);
    assert_eq!(zero.neu.exact(), Some(&q("0")));
}

#[test]
fn what_will_not_fit_is_refused_before_a_large_task_is_solved() {
    let family: Family = "dense:states=60,d=2,count=1,query=uniform".parse().unwrap();
    let (task, td): (Task, _) = (family.task(0).unwrap(), Params::td(2).unwrap());
    for task in [Task { query: None, ..task.clone() }, task] {
        assert_eq!(task.check_count_tables(&Context::Trajectory(2)).unwrap_err().kind(), ErrorKind::Limit);
        assert!(task.check_count_tables(&Context::Trajectory(1)).is_ok());
    }
    assert!(
        Neu::new(&td, [100_000])
            .enclosed(&family, 16_384)
            .unwrap_err()
            .to_string()
            .contains("working memory")
    );
    let columns = ["model", "trajectory:4", "trajectory:99", "trajectory:inf"]
        .map(|text| three_states().most_columns(&text.parse().unwrap()));
    assert_eq!(columns, [3, 4, 7, 7]);
    assert_eq!(network::held(1024, 2, 9), 1024 * 2 * 14);
}

#[test]
fn enclosures_stay_narrow_along_a_long_chain() {
    let family: Family = "boyan:states=150,d=1,count=1".parse().unwrap();
    let (td, short): (_, Family) = (Params::td(1).unwrap(), "boyan:states=12,d=1,count=1".parse().unwrap());
    let neu = Neu::new(&td, [2]).loss(Loss::Mc);
    for precision in [crate::number::Ball::BITS, 128] {
        let at = |family: &Family| neu.enclosed(family, precision).unwrap().remove(0).unwrap();
        assert!(at(&family).neu.digits(20).is_some());
        assert_encloses(&at(&short), &neu.exact(&short).unwrap()[0]);
    }
}
