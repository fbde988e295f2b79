//! [proptest](https://docs.rs/proptest) strategies for tasks, contexts and parameters, for your own property
//! tests. They need the feature `proptest`.
//!
//! Every value is exact, and shrinks towards few states and simple fractions.
//! [`Proposition::try_on`](crate::claim::Proposition::try_on) decides a claim on a case that is made of them.

#[cfg(test)]
mod theorems;

use nalgebra::DMatrix;
use num_traits::Zero;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use crate::model::{Layer, Params};
use crate::number::Rational;
use crate::task::{Context, Task, cayley};

/// The discounts that are drawn, simplest first. A failure at γ = 0 says little, so ½ comes before it.
const DISCOUNTS: &[(i64, i64)] = &[(1, 2), (1, 3), (2, 3), (1, 4), (3, 4), (9, 10), (0, 1)];

/// A fraction from −4 to 4, with a denominator up to 4. It shrinks to 0.
pub fn fraction() -> impl Strategy<Value = Rational> + Clone {
    (-4..=4_i64, 1..=4_i64).prop_map(|(numerator, denominator)| Rational::new(numerator, denominator))
}

/// A matrix of [`fraction`]s.
pub fn matrix(rows: usize, columns: usize) -> impl Strategy<Value = DMatrix<Rational>> + Clone {
    vec(fraction(), rows * columns).prop_map(move |entries| DMatrix::from_vec(rows, columns, entries))
}

/// A task of up to `states` states, with `dimension` arbitrary features, any query distribution and γ < 1.
pub fn task(states: usize, dimension: usize) -> impl Strategy<Value = Task> {
    (chain(states, false), matrix(states, dimension)).prop_map(|(task, features)| {
        let features = features.rows(0, task.states()).into_owned();
        task.with_features(features).expect("there is a row for each state")
    })
}

/// A task of the standard setting, of up to `states` states: its features are orthogonal, and γ < 1.
pub fn standard_task(states: usize) -> impl Strategy<Value = Task> {
    (chain(states, false), matrix(states, states)).prop_map(with_orthogonal_features)
}

/// A [`standard_task`] whose episodes end within m − 1 steps, in a last state that pays nothing.
pub fn episodic_task(states: usize) -> impl Strategy<Value = Task> {
    (chain(states, true), matrix(states, states)).prop_map(with_orthogonal_features)
}

/// Any θ of the standard model for `dimension` features: looped, or with `depth` layers of its own.
pub fn params(dimension: usize, depth: usize) -> impl Strategy<Value = Params> {
    let size = 2 * dimension + 1;
    let layer = (matrix(size, size), matrix(size, size)).prop_map(|(p, q)| Layer { p, q });
    (any::<bool>(), vec(layer, depth)).prop_map(|(is_per_layer, mut layers)| {
        let params = if is_per_layer { Params::per_layer(layers) } else { Params::looped(layers.remove(0)) };
        params.expect("the matrices are of the standard size")
    })
}

/// `model`, `trajectory:inf`, or a sampled trajectory of up to `length` transitions. Each fits any task.
pub fn context(length: usize) -> impl Strategy<Value = Context> {
    prop_oneof![
        Just(Context::Model),
        Just(Context::InfiniteTrajectory),
        (1..=length).prop_map(Context::Trajectory)
    ]
}

/// A task with one-hot features. Its numbers are drawn for the most states and then cropped, so that proptest
/// can drop a state and leave the rest as it is.
fn chain(most_states: usize, is_episodic: bool) -> impl Strategy<Value = Task> {
    let weights = || vec(0..4_i64, most_states);
    let parts = (
        1..=most_states,
        select(DISCOUNTS),
        vec(weights(), most_states),
        vec(fraction(), most_states),
        weights(),
    );
    parts.prop_map(move |(states, (above, below), flow, mut rewards, query)| {
        let row = |from: usize| {
            let first = if is_episodic { (from + 1).min(states - 1) } else { 0 };
            let mut row = vec![Rational::zero(); first];
            row.extend(distribution(&flow[from][first..states]));
            row
        };
        let transitions = DMatrix::from_row_iterator(states, states, (0..states).flat_map(row));
        rewards.truncate(states);
        if is_episodic {
            rewards[states - 1] = Rational::zero();
        }
        let task = Task::new(Rational::new(above, below), transitions, rewards);
        task.and_then(|task| task.with_query(distribution(&query[..states])))
            .expect("each row is a distribution")
    })
}

/// Shares in proportion to the `weights`, or equal shares if those are all 0.
fn distribution(weights: &[i64]) -> Vec<Rational> {
    let total: i64 = weights.iter().sum();
    let share = |&weight: &i64| {
        if total == 0 { Rational::new(1, weights.len() as i64) } else { Rational::new(weight, total) }
    };
    weights.iter().map(share).collect()
}

/// The task with the rotation that the entries above the diagonal give. It is I if they are 0.
fn with_orthogonal_features((task, entries): (Task, DMatrix<Rational>)) -> Task {
    let rotation = cayley(task.states(), |row, column| entries[(row, column)].clone());
    task.with_features(rotation).expect("there is a row for each state")
}
