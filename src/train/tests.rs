mod losses;
mod redundancy;
mod wider;

use std::sync::Arc;

use approx::{assert_abs_diff_eq, assert_relative_eq};
use nalgebra::DMatrix;

use super::draws::HELD_OUT_SEED;
use super::estimate::Estimator;
use super::held_out::{Draws, fitted_baselines};
use super::optimizer::Optimizer;
use super::structure::normalised;
use super::walker::Walker;
use super::*;
use crate::control::Control;
use crate::model::{Algorithm, BatchTd, Free, Layer, Params};
use crate::number::{Rational, Real};
use crate::task::{Context, Family, Solved, Tasks, seeded};
use crate::update::{Loss, Neu, Question};

fn setup(recipe: &Recipe) -> Setup {
    Setup::new(recipe, Inputs::default()).unwrap()
}

fn held_out(recipe: &Recipe) -> HeldOut {
    HeldOut::new(recipe, None, ONE_DRAW, None, &Control::default()).unwrap()
}

const ONE_DRAW: Draws = Draws { count: 1, in_order: true };

fn batch_td(solved: &Solved<f64>, context: &Context) -> BatchTd<f64> {
    BatchTd::new(&solved.columns(&solved.outcomes(context).unwrap()[0]).unwrap())
}

fn solved(recipe: &Recipe, seed: u64, index: usize) -> Arc<Solved<f64>> {
    recipe.walker(seed, index).unwrap().solved
}

/// Small, and far enough from 0 that every term of the gradient matters.
fn small() -> Recipe {
    Recipe {
        states: 3,
        dimension: Some(2),
        gamma: 0.5,
        depth: 2,
        init_scale: 0.8,
        ..Preset::Trajectory.recipe()
    }
}

fn flat(params: &Params<f64>) -> DMatrix<f64> {
    DMatrix::from_iterator(params.entries().count(), 1, params.entries().copied())
}

#[test]
fn the_optimizers_follow_their_definitions() {
    let params = Params::<f64>::td(1).unwrap().map(|_| 2.0);
    let after = |optimizer, updates: &[f64]| {
        let recipe =
            Recipe { optimizer, learning_rate: 0.1, weight_decay: 0.5, beta1: 0.5, beta2: 0.75, ..small() };
        let mut optimizer = Optimizer::new(&recipe, &params);
        let step = |params: Params<f64>, update: &f64| optimizer.step(&params, &params.map(|_| *update));
        updates.iter().try_fold(params.clone(), step).map(|params| flat(&params)[0])
    };
    assert_relative_eq!(after(Method::Sgd, &[4.0]).unwrap(), 2.3);
    // The gradients are −3, which takes θ to 2.1, and then 1.
    let (mean, square): (f64, f64) = ((-0.75 + 0.5) / 0.75, (0.1875 * 9.0 + 0.25) / 0.4375);
    assert_relative_eq!(
        after(Method::Adam, &[4.0, 0.05]).unwrap(),
        2.1 - 0.1 * mean / square.sqrt(),
        epsilon = 1e-8
    );
    assert_eq!(after(Method::Adam, &[1e200]), None);
    assert_eq!(after(Method::Sgd, &[f64::NAN]), None);
}

#[test]
fn orthogonal_features_are_uniform() {
    let features = |index| solved(&Preset::Model.recipe(), 0, index).task.features().clone();
    assert_abs_diff_eq!(features(0).tr_mul(&features(0)), DMatrix::identity(5, 5), epsilon = 1e-12);
    let mean = (0..2000).map(features).sum::<DMatrix<f64>>() / 2000.0;
    assert!(mean.amax() < 0.04, "{mean}");
}

#[test]
fn theta_td_with_the_fitted_step_measures_as_batch_td() {
    let recipe = Recipe { held_out: 8, ..Preset::Trajectory.recipe() };
    let held_out = held_out(&recipe);
    let layer = Algorithm::Td.layer(&(DMatrix::identity(4, 4) * held_out.baselines.batch_td_step));
    let measures = held_out
        .measure(0, &Params::looped(layer.rescaled(&-4.0, &-0.25)).unwrap(), &Control::default())
        .unwrap();
    assert_relative_eq!(measures.alignment.unwrap(), 1.0, epsilon = 1e-12);
    let entries = [measures.p_corner, measures.p_rest, measures.q_current, measures.q_next, measures.q_rest];
    assert_eq!(entries, [1.0, 0.0, -1.0, 1.0, 0.0].map(Some));
    assert_relative_eq!(measures.weight_cosine.unwrap(), 1.0, epsilon = 1e-12);
    assert_abs_diff_eq!(measures.value_difference.unwrap(), 0.0, epsilon = 1e-24);
    assert_relative_eq!(measures.msve.unwrap(), held_out.baselines.batch_td_msve, epsilon = 1e-12);
    assert_relative_eq!(measures.nearest_msve.unwrap(), measures.msve.unwrap(), epsilon = 1e-12);
    let fitted =
        fitted_baselines(|steps| Ok(steps.iter().map(|step| (step - 0.37).abs()).collect())).unwrap();
    assert_relative_eq!(fitted.batch_td_step, 0.37, max_relative = 1e-3);
}

#[test]
fn batch_td_in_the_model_context_reaches_the_values() {
    let solved = solved(&Preset::Model.recipe(), 0, 0);
    let weights = batch_td(&solved, &Context::Model).weights(&1.0, 400);
    assert_relative_eq!(solved.task.features() * weights, solved.values, epsilon = 1e-12);
}

#[test]
fn a_seed_fails_without_the_structure_or_without_a_gain() {
    let outcome = |msve, cosine| {
        let last = measures::Checkpoint {
            neu: Some(1.0),
            msve,
            abs_cos_q: cosine,
            ictd_cosine: Some(0.4),
            ..Default::default()
        };
        Status::of(&last, 2.0)
    };
    assert_eq!(outcome(Some(1.0), Some(0.5)), Status::Trained);
    assert_eq!(outcome(Some(1.0), Some(0.4)), Status::Failed);
    assert_eq!(outcome(Some(2.0), Some(1.0)), Status::Failed);
    assert_eq!(outcome(Some(1.0), None), Status::Trained, "a model that cannot have the shape");
    assert_eq!(outcome(None, Some(1.0)), Status::Diverged);
    let preconditioned = Checkpoint {
        neu: Some(1.0),
        msve: Some(1.0),
        abs_cos_q: Some(0.4),
        ictd_cosine: Some(0.9),
        ..Default::default()
    };
    assert_eq!(Status::of(&preconditioned, 2.0), Status::Trained);
}

#[test]
fn a_missing_value_ranks_as_the_worst() {
    let (alignment, msve) = (&MEASURES[0], &MEASURES[5]);
    let values = [Some(0.25), None, Some(1.0), Some(0.5)];
    assert_eq!(alignment.quantile(&values, 0.5), Some(0.375));
    assert_eq!(msve.quantile(&values, 0.5), Some(0.75));
    assert_eq!(msve.quantile(&values[..2], 0.5), None);
    assert_eq!(msve.quantile(&[], 0.5), None);
}

#[test]
fn the_nearest_member_is_the_orthogonal_projection() {
    let preconditioner = DMatrix::from_row_slice(2, 2, &[1.0, 2.0, 0.0, -2.0]);
    let member = Algorithm::Td.layer(&preconditioner).rescaled(&-2.0, &-0.5);
    let mut moved = member.clone();
    // As long again as P, and orthogonal to the set. Likewise for Q.
    moved.p[(0, 1)] = 2.0;
    (moved.q[(0, 1)], moved.q[(0, 3)]) = (moved.q[(0, 1)] + 1.5, moved.q[(0, 3)] + 1.5);
    for (layer, residual) in [(member, 0.0), (moved, 0.5f64.sqrt())] {
        let structure = Structure::of(&Params::looped(layer).unwrap()).unwrap();
        let fit = structure.layers[0].nearest().unwrap();
        assert_relative_eq!(fit.scale, -2.0);
        assert_relative_eq!(fit.preconditioner, preconditioner);
        assert_relative_eq!(fit.residual, residual, epsilon = 1e-15);
    }
}

#[test]
fn each_layer_may_have_its_own_scale_and_sign() {
    let td: Layer<f64> = Algorithm::Td.layer(&DMatrix::identity(3, 3));
    let layers = [td.rescaled(&-1e200, &-1e-200), td.rescaled(&3.0, &0.1)];
    assert!(
        normalised(&Params::per_layer(layers.to_vec()).unwrap()).layers().iter().all(|layer| *layer == td)
    );
    assert_relative_eq!(
        Structure::of(&Params::per_layer(layers.to_vec()).unwrap()).unwrap().alignment(),
        1.0
    );
    // Negating Q alone runs TD backwards.
    assert_relative_eq!(
        Structure::of(&Params::looped(td.rescaled(&1.0, &-1.0)).unwrap()).unwrap().alignment(),
        -1.0
    );
}

#[test]
fn seeds_that_take_turns_equal_seeds_trained_alone() {
    let recipe = Recipe {
        task_count: 6,
        steps: 1,
        batch: 4,
        checkpoints: 3,
        held_out: 2,
        ..Preset::Trajectory.recipe()
    };
    let held_out = held_out(&recipe);
    let (setup, control) = (setup(&recipe), Control::default());
    let trainer = Trainer { setup: &setup, held_out: &held_out, keeps_snapshots: true, control: &control };
    let on = |threads: usize, numbers: &[u64]| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let mut seeds = pool.install(|| trainer.train_all(numbers, &|_| Ok(()))).unwrap();
        seeds.sort_by_key(|seed| seed.log.seed);
        seeds
    };
    let alone = on(1, &[0, 1, 2, 3, 4]);
    assert_eq!(alone[4].log.checkpoints.iter().map(|point| point.tasks).collect::<Vec<_>>(), [0, 2, 4, 6]);
    for threads in [2, 8] {
        assert_eq!(on(threads, &[0, 1, 2, 3, 4]), alone);
    }
    let failure = trainer.train_all(&[0, 1], &|_| Err(crate::Error::input("the disk is full")));
    assert_eq!(failure.unwrap_err().to_string(), "the disk is full");
}
