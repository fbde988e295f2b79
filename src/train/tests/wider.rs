//! Training and its measures, for every kind of model.

use std::sync::Arc;

use super::*;
use crate::model::{Activation, Theta};
use crate::task::Transition;
use crate::train::predictor::Predictor;
use crate::train::structure::cosine;

/// A start for each activation, for a mask that needs the order of the columns, and for another layout.
fn models(recipe: &Recipe) -> Vec<Setup> {
    let activated = Activation::ALL
        .iter()
        .map(|&activation| setup(&Recipe { activation: Some(activation), ..recipe.clone() }));
    let named = ["td-lambda:lambda=1/2", "softmax-td"].map(|name| {
        let inputs = Inputs { init: Some(Theta::Named(name.parse().unwrap())), ..Inputs::default() };
        Setup::new(&Recipe { init_scale: 0.1, init_noise: Some(0.2), ..recipe.clone() }, inputs).unwrap()
    });
    activated.chain(named).collect()
}

/// The MSVE and the Monte Carlo update of `ictd neu`, with the one query `state`, in the context `path`.
fn at_state(
    params: &Params<f64>,
    depth: usize,
    solved: &Solved<f64>,
    path: &[usize],
    state: usize,
) -> (f64, DMatrix<f64>) {
    let query = (0..solved.task.states()).map(|other| f64::from(other == state)).collect();
    let task = solved.task.clone().with_query(query).unwrap();
    let evaluate = |loss| {
        let question =
            Question::new(vec![depth], loss, Context::Path(path.into()), Free::All, &Control::default());
        question.floats(params, &task).unwrap().remove(0)
    };
    let evaluation = evaluate(Loss::Mc);
    (evaluation.msve, flat(&evaluation.update))
}

/// TF at each state.
fn outputs(params: &Params<f64>, depth: usize, solved: &Solved<f64>, path: &[usize]) -> DMatrix<f64> {
    let context = solved.ordered_outcomes(&Context::Path(path.into())).unwrap().remove(0);
    Predictor::new(params.model(), &Control::default()).outputs(params, depth, solved, &context).unwrap()
}

fn states(path: &[Transition]) -> Vec<usize> {
    path.iter().map(|step| step.from()).collect()
}

#[test]
fn the_sliding_update_is_the_mean_over_its_windows() {
    const LENGTH: usize = 5;
    // With γ = ½, what the reward of each step of a target counts for, and what the output after it does.
    let cases: [(usize, &str, bool, &[[f64; 2]]); 5] = [
        (1, "td", false, &[[1.0, 0.5]]),
        (6, "td", true, &[[1.0, 0.5]]),
        (7, "mc", false, &[[1.0, 0.0]]),
        (5, "n-step:3", false, &[[1.0, 0.0], [0.5, 0.0], [0.25, 0.125]]),
        (5, "lambda:1/2", false, &[[1.0, 0.25], [0.25, 0.0625]]),
    ];
    for (batch, loss, per_layer, shares) in cases {
        let (context, loss, horizon) =
            (Context::Trajectory(LENGTH), loss.parse().unwrap(), Some(shares.len()));
        for setup in models(&Recipe { batch, loss, per_layer, context, depth: 3, horizon, ..small() }) {
            let (params, mut walker, mut path) =
                (setup.initial_params(0), setup.walker(0, 0).unwrap(), Vec::new());
            walker.extend(&mut path, 50);
            let (whole, solved) = (states(&path), walker.solved.clone());
            // TF and ∇TF of one window. The update at its query is (v − TF)·∇TF.
            let window = |time: usize| {
                let (path, query) = (&whole[time..=time + LENGTH], whole[time + LENGTH + 1]);
                let (estimate, (msve, update)) =
                    (outputs(&params, 3, &solved, path)[query], at_state(&params, 3, &solved, path, query));
                let error = solved.values[query] - estimate;
                assert_relative_eq!(error * error, msve, max_relative = 1e-10);
                (estimate, update / error)
            };
            let term = |time: usize| {
                let of_step = |(time, [reward, output]): (usize, &[f64; 2])| {
                    let later = outputs(&params, 3, &solved, &whole[time + 1..=time + 1 + LENGTH]);
                    reward * solved.task.rewards[whole[time + LENGTH + 1]]
                        + output * later[whole[time + LENGTH + 2]]
                };
                let (estimate, gradient) = window(time);
                gradient * ((time..).zip(shares).map(of_step).sum::<f64>() - estimate) / batch as f64
            };
            let control = Control::default();
            let mut estimator = Estimator::new(&setup, &control);
            for step in 0..2 {
                let update = flat(&estimator.update(&params, &mut walker, &mut path).unwrap());
                let expected: DMatrix<f64> = (step * batch..(step + 1) * batch).map(term).sum();
                assert_relative_eq!(update, expected, epsilon = 1e-12, max_relative = 1e-9);
            }
        }
    }
}

#[test]
fn held_out_measures_are_those_of_neu() {
    for loss in ["td", "mc", "n-step:2", "lambda:1/3"].map(|loss| loss.parse::<Loss>().unwrap()) {
        let recipe = Recipe { held_out: 5, states: 6, loss, context: Context::InfiniteTrajectory, ..small() };
        let tasks: Vec<_> = (0..5).map(|index| solved(&recipe, HELD_OUT_SEED, index).task.clone()).collect();
        for activation in [Activation::Linear, Activation::Elu, Activation::Softmax] {
            let (params, control) = (
                setup(&Recipe { activation: Some(activation), ..recipe.clone() }).initial_params(0),
                Control::default(),
            );
            let question = Question::new(vec![2], loss, recipe.context.clone(), Free::All, &control);
            let expected = question.floats(&params, &tasks).unwrap().remove(0);
            let measures = held_out(&recipe).measure(0, &params, &control).unwrap();
            assert_relative_eq!(measures.neu.unwrap(), expected.neu, max_relative = 1e-12);
            assert_relative_eq!(measures.msve.unwrap(), expected.msve, max_relative = 1e-12);
        }
    }
}

#[test]
fn the_sensitivity_is_the_cosine_with_the_slope_in_the_query() {
    // The path never visits the later states, so moving their features moves only the query.
    let path = vec![0, 1, 0, 0, 1];
    let recipe = Recipe { states: 6, chain: Chain::Dense, ..small() };
    let task = solved(&recipe, 0, 0).task.clone().with_query(vec![0.0, 0.0, 0.0, 0.25, 0.0, 0.75]).unwrap();
    let (given, solved) = (GivenTasks::new(&task, &Control::default()).unwrap(), task.solve().unwrap());
    let measured = Recipe { context: Context::Path(path.clone()), ..recipe.clone() };
    let held_out = HeldOut::new(&measured, Some(&given), ONE_DRAW, None, &Control::default()).unwrap();
    let learner = batch_td(&solved, &measured.context);
    let reference = learner.weights(&held_out.baselines.batch_td_step, 2);
    assert!(reference.amax() > 0.0);
    for setup in models(&recipe) {
        let params = setup.initial_params(0);
        let slope = |state: usize| {
            DMatrix::from_fn(2, 1, |feature, _| {
                let [up, down] = [1e-6, -1e-6].map(|step| {
                    let mut moved = solved.clone();
                    Arc::make_mut(&mut moved.task.features)[(state, feature)] += step;
                    outputs(&params, 2, &moved, &path)[state]
                });
                up - down
            })
        };
        let expected = 0.25 * cosine(&slope(3), &reference) + 0.75 * cosine(&slope(5), &reference);
        let measures = held_out.measure(0, &params, &Control::default()).unwrap();
        assert_abs_diff_eq!(measures.sensitivity_similarity.unwrap(), expected, epsilon = 1e-6);
        // Two features fit the outputs at two states exactly.
        let rows = solved.task.features.select_rows(&[3, 5]).try_inverse().unwrap();
        let fitted = rows * outputs(&params, 2, &solved, &path).select_rows(&[3, 5]);
        assert_abs_diff_eq!(measures.weight_cosine.unwrap(), cosine(&fitted, &reference), epsilon = 1e-6);
    }
}

/// A model that only predicts, but does so as some θ does, must get that θ's score.
#[test]
fn a_predictor_is_scored_as_the_parameters_that_it_runs() {
    let (control, family) = (Control::default(), "boyan:states=4,d=2,count=3".parse::<Family>().unwrap());
    let (given, mut recipe) = (GivenTasks::new(&family, &control).unwrap(), small());
    given.describe(&mut recipe);
    let scorer = Scorer::new(&recipe, Some(&given), Some(30), Scored::Predictor, &control).unwrap();
    let mut predict = |shown: &[Shown<'_>]| {
        let of_one = |Shown { context, queries }: &Shown<'_>| {
            assert_eq!(context.weights.len(), 30, "equal columns are not merged");
            assert_eq!(context.features.columns(1, 29), context.next.columns(0, 29), "they are in order");
            let weights = BatchTd::new(&context.columns()).weights(&0.25, 2);
            let slopes = DMatrix::from_fn(4, 2, |_, feature| weights[feature]);
            Prediction { outputs: (*queries * weights).data.into(), slopes }
        };
        Ok(shown.iter().map(of_one).collect())
    };
    let theta = Params::looped(Algorithm::Td.layer(&(DMatrix::identity(2, 2) * 0.25))).unwrap();
    let [own, expected] =
        [scorer.score_predictor(&mut predict, &control), scorer.score_outputs(&theta, &control)]
            .map(|score| score.unwrap().measures)
            .map(|at| {
                [at.msve, at.value_difference, at.weight_cosine, at.sensitivity_similarity]
                    .map(Option::unwrap)
            });
    assert_relative_eq!(own[..], expected[..], max_relative = 1e-6);
    assert!(expected[1] > 1e-4 && expected[2] < 1.0);
    assert!(scorer.score_predictor(&mut |_| Ok(Vec::new()), &control).is_err());
}

#[test]
fn a_carts_returns_follow_its_path() {
    let recipe = Recipe {
        chain: Chain::CartPole,
        states: TILES,
        loss: Loss::Mc,
        horizon: Some(2),
        batch: 4,
        ..small()
    };
    let (mut walker, mut path) = (recipe.walker(0, 0).unwrap(), Vec::new());
    walker.extend(&mut path, 50);
    let (tiles, solved, zeros) = (states(&path), walker.solved.clone(), [num_traits::Zero::zero()]);
    let reward = |time: usize| solved.task.rewards[tiles[time]];
    let check = |windows: &windows::Windows<'_>| {
        assert_eq!(
            windows.errors(0, &zeros).0,
            [31, 32, 33, 34].map(|time| reward(time) + 0.5 * reward(time + 1))
        );
        Params::td(1)
    };
    windows::mean_over_windows(&recipe, &mut walker, &mut path, &Control::default(), check).unwrap();
}

#[test]
fn given_tasks_are_drawn_by_weight() {
    let task = |weight: f64| solved(&small(), 0, 0).task.clone().with_weight(weight).unwrap();
    let given = GivenTasks::new(&vec![task(1.0), task(0.0), task(3.0)], &Control::default()).unwrap();
    let weights: Vec<f64> = (0..2000).map(|index| given.walker(0, index).solved.task.weight).collect();
    let count = |weight: f64| weights.iter().filter(|drawn| **drawn == weight).count();
    assert!(count(0.0) == 0 && (1440..1560).contains(&count(3.0)), "{}", count(3.0));
}
