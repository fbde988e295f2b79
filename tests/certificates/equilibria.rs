//! Equilibria that another implementation found in floats, each with its certificate.

use ictd::commands::TasksSpec;
use ictd::commands::equilibrium::{Effect, Equilibrium, Free, Outcome, Request, Symmetry, Verdict};
use ictd::control::Control;
use ictd::{DMatrix, Family, Layer, Loss, Neu, Params, Rational, Step, Task, Tasks};

use super::replays::is_confirmed;

const FIVE_STATES: &str = "boyan:states=5,count=32";
pub const THREE_STATES: &str = "boyan:states=3,count=8";

pub fn run(tasks: impl Into<TasksSpec>, depths: &[usize], set: impl FnOnce(&mut Request)) -> Outcome {
    let mut request = Request::new(tasks, depths.iter().copied());
    set(&mut request);
    request.run(&Control::default()).unwrap()
}

fn from_blocks(blocks: [f64; 4], dimension: usize) -> Params {
    let [mut p, mut q] = [(); 2].map(|()| DMatrix::<Rational>::zeros(2 * dimension + 1, 2 * dimension + 1));
    p[(2 * dimension, 2 * dimension)] = 1.into();
    for (block, at) in (0..4).flat_map(|block| (0..dimension).map(move |at| (block, at))) {
        q[(block / 2 * dimension + at, block % 2 * dimension + at)] = blocks[block].try_into().unwrap();
    }
    Params::looped(Layer { p, q }).unwrap()
}

fn is_at<const N: usize>(found: &Equilibrium, blocks: [f64; N], slack: f64) -> bool {
    let is_near = |(own, block): (&ictd::commands::Value, f64)| (own.to_f64() - block).abs() <= slack;
    found.blocks.as_ref().is_some_and(|own| own.len() == N && own.iter().zip(blocks).all(is_near))
}

fn of_states(request: &mut Request) {
    request.symmetry = Symmetry::States;
}

#[test]
fn the_flow_from_td_ends_at_the_known_points() {
    let table = [
        ([-0.4215, 4.2434, -0.1279, 3.1874], 0.619, [2.7645, 5.9143]),
        ([-1.4515, 1.4018, -0.0535, 0.6910], 0.946, [1.0340, 4.7823]),
        ([-0.9596, 1.4254, -0.0056, 0.0434], 0.981, [0.0118, 3.1352]),
        ([-1.0225, 1.1253, -0.0190, 0.0207], 0.999, [0.0004, 1.0931]),
    ];
    let outcome = run(FIVE_STATES, &[2, 3, 5, 10], |_| ());
    assert_eq!(outcome.equilibria.len(), 4);
    for (found, (blocks, alignment, errors)) in outcome.equilibria.iter().zip(table) {
        assert!(
            found.verdict == Verdict::Stable && found.dissipative && is_at(found, blocks, 5e-5),
            "{found:?}"
        );
        approx::assert_abs_diff_eq!(found.alignment.unwrap(), alignment, epsilon = 5e-4);
        let own = [&found.msve, &found.td_msve].map(|msve| msve.as_ref().unwrap().to_f64());
        approx::assert_abs_diff_eq!(&own[..], &errors[..], epsilon = 5e-5);
    }
    assert!(is_confirmed(&outcome.certificate().unwrap()));
}

#[test]
fn monte_carlo_has_three_attractors_and_a_saddle_at_depth_three() {
    let from = |blocks: [f64; 4]| {
        run(FIVE_STATES, &[3], |request| {
            (request.loss, request.from) = (Loss::Mc, Some(from_blocks(blocks, 5).into()))
        })
        .equilibria
        .remove(0)
    };
    for (start, verdict, end, slack) in [
        ([-1.0, 1.0, 0.0, 0.0], Verdict::Stable, [-1.1628, 1.9372, -0.0802, 0.5699], 5e-5),
        ([0.0; 4], Verdict::Stable, [-0.4782, 2.4813, -0.1808, 0.4856], 5e-5),
        ([-1.0, -1.0, 0.0, 0.0], Verdict::Stable, [-1.90, -1.51, -0.08, -0.17], 5e-3),
        ([-1.0364, 1.9750, -0.1328, 0.5430], Verdict::Unstable, [-1.0364, 1.9750, -0.1328, 0.5430], 5e-5),
        // A little further off, the flow is followed, and leaves the saddle.
        ([-1.03, 1.9750, -0.1328, 0.5430], Verdict::Stable, [-0.4782, 2.4813, -0.1808, 0.4856], 5e-5),
    ] {
        let found = from(start);
        assert!(found.verdict == verdict && is_at(&found, end, slack), "from {start:?}: {found:?}");
    }
}

#[test]
fn three_states_attract_in_all_sparse_directions_and_have_no_update_there() {
    let outcome = run(THREE_STATES, &[5, 10], |request| request.free = Free::Sparse);
    let listed: Family = format!("{THREE_STATES},closed").parse().unwrap();
    for found in &outcome.equilibria {
        assert_eq!((found.verdict, found.directions, found.eigenvalues.len()), (Verdict::Stable, 42, 42));
        let neu = Neu::new(found.params.as_ref().unwrap(), [found.depth]).free(ictd::Free::Sparse);
        assert!(neu.uncertified(&listed).unwrap()[0].neu < 1e-9);
    }
}

#[test]
fn a_deep_equilibrium_is_further_from_td_again_and_needs_no_big_floats() {
    let outcome = run(FIVE_STATES, &[10, 30], |_| ());
    let [nearer, deeper] = &outcome.equilibria[..] else { panic!("{outcome}") };
    assert!(deeper.verdict == Verdict::Stable && is_at(deeper, [-1.1422, 1.1456, -0.04905, 0.0488], 5e-5));
    assert!(deeper.radius > Some("1e-24".parse().unwrap()));
    let distance = |found: &Equilibrium| {
        let blocks = found.blocks.iter().flatten().zip([-1.0, 1.0, 0.0, 0.0]);
        blocks.map(|(own, td)| (own.to_f64() - td).powi(2)).sum::<f64>()
    };
    assert!(distance(deeper) > 2.0 * distance(nearer));
}

#[test]
fn one_hot_features_have_the_known_equilibria() {
    let table = [
        ("loop", 3, [-0.8275, 0.8191, -0.0296, -0.0034, -2.0528, 2.0626, 0.0011], [0.0170355, 3.646]),
        ("loop", 5, [-0.7985, 0.7993, 0.0197, -0.0213, -1.8493, 1.8495, -0.0004], [0.000393962, 2.390]),
        ("boyan", 5, [-0.7862, 0.7835, 0.0700, -0.0683, -1.8925, 1.8930, -0.0006], [0.000496521, 3.135]),
    ];
    for (chain, depth, blocks, [msve, td_msve]) in table {
        let outcome = run(&*format!("{chain}:states=5,count=32"), &[depth], of_states);
        let found = &outcome.equilibria[0];
        assert!(found.verdict == Verdict::Stable && is_at(found, blocks, 5.1e-5), "{outcome}");
        assert!(found.ictd_cosine.unwrap() > 0.999 && found.directions == 7);
        approx::assert_relative_eq!(found.msve.as_ref().unwrap().to_f64(), msve, max_relative = 3e-6);
        approx::assert_abs_diff_eq!(found.td_msve.as_ref().unwrap().to_f64(), td_msve, epsilon = 5e-4);
    }
}

/// The task in which state s is called `order[s]`. Its features are one-hot again.
fn relabelled(task: &Task, order: [usize; 3]) -> Task {
    let renamed = |step: Step| Step { next: order[step.next], ..step };
    let mut steps = vec![Vec::new(); 3];
    (0..3).for_each(|state| steps[order[state]] = task.steps(state).into_iter().map(renamed).collect());
    Task::from_steps(task.discount().clone(), steps).unwrap()
}

#[test]
fn under_every_loss_the_update_vanishes_on_the_relabelled_states() {
    let family: Family = "loop:states=3,count=6".parse().unwrap();
    let orders = [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]];
    let tasks: Vec<Task> = (0..6).map(|index| family.task(index).unwrap()).collect();
    let listed: Vec<Task> =
        tasks.iter().flat_map(|task| orders.map(|order| relabelled(task, order))).collect();
    let mut ends = Vec::new();
    for loss in ["td", "mc", "n-step:3", "lambda:4/5"] {
        let loss: Loss = loss.parse().unwrap();
        let outcome =
            run(tasks.clone(), &[2], |request| (request.symmetry, request.loss) = (Symmetry::States, loss));
        let found = &outcome.equilibria[0];
        let neu = Neu::new(found.params.as_ref().unwrap(), [2]).loss(loss).free(ictd::Free::Sparse);
        let [closed, alone] = [&listed, &tasks].map(|tasks| neu.certified(tasks, 3).unwrap().remove(0));
        assert!(closed.neu.hi() < found.radius.as_ref().unwrap(), "{loss}: {}", closed.neu);
        assert!(alone.neu.lo().to_f64() > 1e-3, "{loss}: {}", alone.neu);
        approx::assert_relative_eq!(
            closed.msve.lo().to_f64(),
            found.msve.as_ref().unwrap().to_f64(),
            max_relative = 1e-3
        );
        assert!(is_confirmed(&outcome.certificate().unwrap()) && !ends.contains(&found.params));
        ends.push(found.params.clone());
    }
}

/// Each effect is held to the MSVE that `Neu` gives at depth 400.
#[test]
fn what_more_layers_do_is_what_a_depth_curve_shows() {
    let mut seen = Vec::new();
    for (tasks, depth, symmetry) in [
        (FIVE_STATES, 5, Symmetry::Signs),
        ("loop:states=5,count=32", 3, Symmetry::States),
        ("boyan:states=2,count=4", 16, Symmetry::Signs),
    ] {
        let found = run(tasks, &[depth], |request| request.symmetry = symmetry).equilibria.remove(0);
        let (more, listed) = (found.more_layers.unwrap(), tasks.parse::<Family>().unwrap());
        let deep = Neu::new(found.params.as_ref().unwrap(), [400]).uncertified(&listed).unwrap()[0].msve;
        let (own, rate) = (found.msve.unwrap().to_f64(), more.rate.unwrap());
        if let Some(limit) = &more.msve {
            approx::assert_relative_eq!(limit.to_f64(), deep, max_relative = 1e-6);
            assert!(
                rate.to_f64() < 1.0 && more.effect == if deep < own { Effect::Help } else { Effect::Hurt }
            );
        } else {
            assert!(deep > 1e100 && rate.rounded(6) == "1.37653");
        }
        seen.push(more.effect);
    }
    assert_eq!(seen, [Effect::Diverge, Effect::Help, Effect::Hurt]);
}

#[test]
fn a_zero_that_the_moving_corner_makes_repel_is_unstable() {
    let outcome = run(&*super::fixture("repelled-by-the-corner.json"), &[2], |_| ());
    let found = &outcome.equilibria[0];
    assert!(found.verdict == Verdict::Unstable && !found.dissipative);
    approx::assert_abs_diff_eq!(found.eigenvalues[0].re, 8.418, epsilon = 5e-4);
    // The corner grows on the way from θ^TD, and at the larger scale the zero attracts.
    let arrival = found.arrival.as_ref().unwrap();
    assert_eq!((&arrival.corner, arrival.verdict), (&Rational::new(411, 100), Verdict::Stable));
    assert!(outcome.to_string().contains("repels in some direction when P's corner is 1"));
}

#[test]
fn reward_noise_moves_the_equilibrium_and_stays_in_the_certificate() {
    let family: Family = "dense:states=2,count=4".parse().unwrap();
    let with_noise = |task: Task| {
        let split = |step: Step| {
            let probability = step.probability.clone() / 2.into();
            [1, -1].map(|noise| Step {
                probability: probability.clone(),
                reward: step.reward.clone() + noise.into(),
                next: step.next,
            })
        };
        let steps = (0..2).map(|state| task.steps(state).into_iter().flat_map(split).collect());
        Task::from_steps(task.discount().clone(), steps.collect()).unwrap()
    };
    let noisy: Vec<Task> = (0..4).map(|index| with_noise(family.task(index).unwrap())).collect();
    let context: ictd::Context = "trajectory:2".parse().unwrap();
    let [outcome, without] = [TasksSpec::from(noisy.clone()), family.into()]
        .map(|tasks| run(tasks, &[2], |request| request.context = context.clone()));
    let [found, without] = [&outcome, &without].map(|outcome| &outcome.equilibria[0]);
    assert!((found.msve.as_ref().unwrap().to_f64() - without.msve.as_ref().unwrap().to_f64()).abs() > 0.01);
    let exact = Neu::new(found.params.as_ref().unwrap(), [2])
        .context(context)
        .certified(&noisy, 10)
        .unwrap()
        .remove(0);
    approx::assert_relative_eq!(
        exact.msve.lo().to_f64(),
        found.msve.as_ref().unwrap().to_f64(),
        max_relative = 1e-9
    );
    assert!(is_confirmed(&outcome.certificate().unwrap()));
}

#[test]
fn every_random_start_is_counted_once() {
    let outcome = run(THREE_STATES, &[3], |request| (request.starts, request.scale) = (Some(12), 1.5));
    let starts = outcome.equilibria[0].starts;
    let reached: usize = outcome.equilibria.iter().map(|found| found.starts.reached).sum();
    assert_eq!((reached + starts.diverged + starts.unsettled, starts.total), (12, 12));
    assert!(
        outcome.equilibria.len() > 1 && outcome.remarks().concat().contains("there may be other equilibria")
    );
}

#[test]
fn a_singular_jacobian_and_a_diverging_flow_are_undecided() {
    // One layer never reads the blocks b and e.
    let singular = run(THREE_STATES, &[1], |_| ());
    let overflowing = run(THREE_STATES, &[8], |request| request.from = Some("td:step=1e60".into()));
    for (outcome, reason) in [(singular, "singular"), (overflowing, "diverges")] {
        assert!(!outcome.is_decided() && outcome.certificate().is_none());
        assert!(outcome.equilibria[0].reason.as_ref().unwrap().contains(reason));
    }
}
