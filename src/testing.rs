//! Strategies and shorthands that the unit tests share.

use nalgebra::DMatrix;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{Context, Layer, Params, Rational, Step, Task};

pub fn config(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 32,
        ..Default::default()
    }
}

pub fn q(text: &str) -> Rational {
    text.parse().unwrap()
}

pub fn numbers(text: &str) -> Vec<Rational> {
    text.split_whitespace().map(q).collect()
}

/// A matrix from rows such as "1 0; 1/2 1/2".
pub fn rows(text: &str) -> DMatrix<Rational> {
    let (count, entries) = (text.split(';').count(), numbers(&text.replace(';', " ")));
    DMatrix::from_row_slice(count, entries.len() / count, &entries)
}

pub fn chain(discount: &str, transitions: &str, rewards: &str) -> Task {
    Task::new(q(discount), rows(transitions), numbers(rewards)).unwrap()
}

pub fn rational() -> impl Strategy<Value = Rational> {
    prop_oneof![1 => Just(q("0")), 1 => Just(q("1")), 6 => (-9..=9i64, 1..=7i64).prop_map(|(a, b)| Rational::new(a, b))]
}

pub fn matrix(rows: usize, columns: usize) -> impl Strategy<Value = DMatrix<Rational>> {
    vec(rational(), rows * columns).prop_map(move |entries| DMatrix::from_vec(rows, columns, entries))
}

fn distribution(size: usize) -> impl Strategy<Value = Vec<Rational>> {
    (vec(0..3i64, size), 0..size).prop_map(|(mut parts, sure)| {
        parts[sure] += 1;
        parts.iter().map(|&part| Rational::new(part, parts.iter().sum())).collect()
    })
}

/// A task of up to `states` states with `dimension` general features, a query and a weight.
pub fn task(states: usize, dimension: usize) -> impl Strategy<Value = Task> {
    (1..=states)
        .prop_flat_map(move |m| {
            (
                0..9i64,
                vec(distribution(m), m),
                vec(rational(), m),
                matrix(m, dimension),
                distribution(m),
                1..4i64,
            )
        })
        .prop_map(|(discount, rows, rewards, features, query, weight)| {
            let transitions = DMatrix::from_row_slice(rows.len(), rows.len(), &rows.concat());
            let task = Task::new(Rational::new(discount, 9), transitions, rewards).unwrap();
            task.with_features(features)
                .unwrap()
                .with_query(query)
                .unwrap()
                .with_weight(weight.into())
                .unwrap()
        })
}

/// A [`task`], in a quarter of which the first state has two rewards for each next state.
pub fn noisy_task(states: usize, dimension: usize) -> impl Strategy<Value = Task> {
    (task(states, dimension), prop::option::weighted(0.25, rational())).prop_map(|(task, reward)| {
        let Some(reward) = reward else { return task };
        let mut steps: Vec<Vec<Step>> = (0..task.states()).map(|state| task.steps(state)).collect();
        steps[0].iter_mut().for_each(|step| step.probability *= q("1/2"));
        let others: Vec<Step> =
            steps[0].iter().map(|step| Step { reward: reward.clone(), ..step.clone() }).collect();
        steps[0].extend(others);
        let Task { rewards, noise, .. } = Task::from_steps(task.discount.clone(), steps).unwrap();
        Task { rewards, noise, ..task }
    })
}

/// Dense parameters, looped or with `depth` layers.
pub fn params(dimension: usize, depth: usize) -> impl Strategy<Value = Params> {
    let size = 2 * dimension + 1;
    let layer = (matrix(size, size), matrix(size, size))
        .prop_map(|(p, keys)| Layer { p: p * q("1/4"), q: keys * q("1/4") });
    (vec(layer, depth), any::<bool>()).prop_map(|(mut layers, looped)| {
        if looped { Params::looped(layers.remove(0)) } else { Params::per_layer(layers) }.unwrap()
    })
}

pub fn context() -> impl Strategy<Value = Context> {
    prop_oneof![2 => Just(Context::Model), 2 => Just(Context::InfiniteTrajectory), 1 => (1..=2usize).prop_map(Context::Trajectory)]
}
