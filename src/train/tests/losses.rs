//! The sampled update against the exact one, under each loss.

use super::*;
use crate::model::Activation;
use crate::task::{Step, Task};

const LOSSES: [&str; 4] = ["td", "mc", "n-step:3", "lambda:4/5"];

fn chain() -> Task {
    "boyan:states=3,d=2,gamma=1/2,count=1,seed=3".parse::<Family>().unwrap().task(0).unwrap()
}

/// Two states. The first pays 4 if it stays and −3 or 1 if it leaves, so a reward tells of the next state.
fn noisy() -> Task {
    let step = |quarters, next, reward: i64| Step {
        probability: Rational::new(quarters, 4),
        next,
        reward: reward.into(),
    };
    let steps = vec![vec![step(2, 0, 4), step(1, 1, -3), step(1, 1, 1)], vec![step(4, 0, 1)]];
    Task::from_steps(Rational::new(1, 2), steps).unwrap()
}

/// The Δ that `neu` certifies for the recipe's start on `task`.
fn certified(recipe: &Recipe, task: &Task) -> DMatrix<f64> {
    let params = setup(recipe).initial_params(0).map(|entry| Rational::from_float(*entry).unwrap());
    let neu = Neu::new(&params, [recipe.depth]).loss(recipe.loss).context(recipe.context.clone());
    flat(
        &neu.free(recipe.free).certified(task, 20).unwrap().remove(0).update.map(|entry| entry.lo().to_f64()),
    )
}

/// The distance of the mean of `count` updates from the certified Δ, and its standard error, over ‖Δ‖.
fn miss(recipe: &Recipe, task: &Task, count: u32) -> [f64; 2] {
    let (setup, control, exact) = (setup(recipe), Control::default(), certified(recipe, task));
    let (params, mut estimator) = (setup.initial_params(0), Estimator::new(&setup, &control));
    let mut walker = Walker::new(task.map(Rational::to_f64).solve().unwrap().into(), seeded(1, 0));
    let updates: Vec<_> =
        (0..count).map(|_| flat(&estimator.update(&params, &mut walker, &mut vec![]).unwrap())).collect();
    let mean = updates.iter().sum::<DMatrix<f64>>() / f64::from(count);
    let spread = updates.iter().map(|update| (update - &mean).norm_squared()).sum::<f64>().sqrt();
    [(mean - &exact).norm(), spread / f64::from(count)].map(|size| size / exact.norm())
}

/// Asserts that the mean sampled update is Δ within its noise, which is small, and that the expected one is Δ.
fn assert_unbiased(recipe: Recipe, task: &Task, count: u32) {
    let [distance, error] = miss(&recipe, task, count);
    assert!(
        distance < 0.02 && distance < 3.0 * error,
        "{distance} with the standard error {error} for {recipe:?}"
    );
    assert!(miss(&Recipe { update: Update::Expected, ..recipe }, task, 1)[0] < 1e-12);
}

fn fixed(loss: &str, context: Context) -> Recipe {
    Recipe { loss: loss.parse().unwrap(), context, window: Window::Fixed, batch: 16, ..small() }
}

#[test]
fn under_each_loss_the_mean_sampled_update_is_that_of_neu() {
    for loss in LOSSES {
        assert_unbiased(fixed(loss, Context::Model), &chain(), 16_000);
        assert_unbiased(
            Recipe { free: Free::Sparse, ..fixed(loss, Context::InfiniteTrajectory) },
            &chain(),
            16_000,
        );
        assert_unbiased(Recipe { per_layer: true, ..fixed(loss, Context::Trajectory(3)) }, &chain(), 16_000);
    }
}

#[test]
fn under_each_activation_the_mean_sampled_update_is_that_of_neu() {
    for (&activation, loss) in Activation::ALL.iter().zip(LOSSES.iter().cycle()) {
        let recipe = Recipe { activation: Some(activation), ..fixed(loss, Context::Trajectory(3)) };
        assert_unbiased(recipe, &chain(), 2_000);
    }
}

#[test]
fn a_context_holds_the_rewards_that_were_paid() {
    let (recipe, task) = (fixed("n-step:2", Context::Trajectory(2)), noisy());
    let with_mean_rewards =
        Task::new(Rational::new(1, 2), task.transitions.clone(), task.rewards().to_vec()).unwrap();
    let [exact, wrong] = [&task, &with_mean_rewards].map(|task| certified(&recipe, task));
    assert!((&exact - wrong).norm() > 0.2 * exact.norm(), "the noise must matter");
    assert_unbiased(recipe, &task, 12_000);
}

/// The mean of a sampled return is linear in its shares, so it can be summed exactly, with no noise.
#[test]
fn the_shares_of_a_return_give_the_target_of_the_loss() {
    let solved = chain().map(Rational::to_f64).solve().unwrap().tabular();
    let (task, outputs) = (&solved.task, DMatrix::from_column_slice(3, 1, &[2.0, -1.0, 0.5]));
    for loss in LOSSES.into_iter().chain(["n-step:1", "lambda:0", "lambda:1"]) {
        let recipe = Recipe { horizon: Some(60), ..fixed(loss, Context::Model) };
        let mean = recipe.target().shares(0.5).iter().rfold(DMatrix::zeros(3, 1), |later, share| {
            &task.rewards * share.reward + &task.transitions * (&outputs * share.output + later)
        });
        let target = recipe.loss.target(&solved, &Control::default()).unwrap();
        assert_relative_eq!(mean, target.at(&outputs), epsilon = 1e-14);
    }
}

#[test]
fn a_short_horizon_biases_the_update() {
    let recipe = Recipe { horizon: Some(1), ..fixed("mc", Context::Model) };
    assert!(miss(&recipe, &chain(), 2_000)[0] > 0.1);
    assert_eq!(setup(&recipe).truncation(), Some(Truncation { horizon: 1, tail: 0.5, bias: Some(1.0) }));
    for (loss, gamma, steps) in
        [("mc", 0.0, 1), ("mc", 0.5, 10), ("mc", 0.9, 66), ("lambda:1/2", 0.5, 5), ("n-step:7", 0.0, 7)]
    {
        assert_eq!(Recipe { gamma, ..fixed(loss, Context::Model) }.target().steps, steps);
    }
    assert_eq!(setup(&fixed("n-step:3", Context::Model)).truncation(), None);
}

/// The two kinds of window have passes of their own, and each must read the reward of the step that was taken.
#[test]
fn a_sliding_window_holds_the_rewards_that_were_paid() {
    let (solved, control) = (Arc::new(noisy().map(Rational::to_f64).solve().unwrap()), Control::default());
    for activation in [Activation::Linear, Activation::Tanh] {
        let recipe =
            Recipe { activation: Some(activation), context: Context::Trajectory(6), batch: 1, ..small() };
        let setup = setup(&recipe);
        let (params, mut predictor) =
            (setup.initial_params(0), predictor::Predictor::new(setup.model(), &control));
        let (mut walker, mut path) = (Walker::new(solved.clone(), seeded(1, 0)), Vec::new());
        for _ in 0..8 {
            walker.extend(&mut path, 20);
            let mut output = |time: usize| {
                let context = solved.along(&path[time..time + 6], 1.0);
                predictor.outputs(&params, 2, &solved, &context).unwrap()[path[time + 6].to()]
            };
            let mut errors = DMatrix::zeros(2, 1);
            errors[path[7].from()] = solved.task.reward_on(path[7]) + 0.5 * output(1) - output(0);
            let expected = flat(&predictor.gradient(&params, 2, &solved, &errors).unwrap());
            let update = Estimator::new(&setup, &control).update(&params, &mut walker, &mut path).unwrap();
            assert_relative_eq!(flat(&update), expected, epsilon = 1e-10, max_relative = 1e-9);
        }
    }
}
