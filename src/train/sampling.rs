//! Random tasks, parameters and walks. Each has a stream of its own, so none depends on another.

use nalgebra::DMatrix;
use rand::RngExt;
use rand::distr::weighted::WeightedIndex;
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

use super::recipe::{Chain, Features, Recipe};
use crate::error::{Error, Result};
use crate::model::{Layer, Params};
use crate::task::{Columns, Context, FeatureKind, Random, Solved, seeded};

/// Held-out tasks come from this seed, which no run has, so they are the same for all.
const HELD_OUT_SEED: u64 = u64::MAX;

/// A layer with independent normal entries.
pub(super) fn normal_layer(dimension: usize, deviation: f64, rng: &mut ChaCha8Rng) -> Layer<f64> {
    let mut matrix = || normal(2 * dimension + 1, rng) * deviation;
    Layer { p: matrix(), q: matrix() }
}

fn normal(size: usize, rng: &mut ChaCha8Rng) -> DMatrix<f64> {
    DMatrix::from_fn(size, size, |_, _| rng.sample(StandardNormal))
}

/// The parameters that training starts from.
pub(super) fn initial_params(recipe: &Recipe, seed: u64) -> Result<Params<f64>> {
    let (dimension, mut rng) = (recipe.dimension(), seeded(seed, 0));
    let deviation = recipe.init_scale / ((2 * dimension + 1) as f64).sqrt();
    let mut layer = || normal_layer(dimension, deviation, &mut rng);
    let mut params = match recipe.per_layer {
        true => Params::per_layer((0..recipe.depth).map(|_| layer()).collect()),
        false => Params::looped(layer()),
    }?;
    params.keep(recipe.free);
    Ok(params)
}

/// Task number `index` of a seed, and the generator for whatever is sampled from it.
pub(super) fn training_task(recipe: &Recipe, seed: u64, index: usize) -> Result<(Solved<f64>, ChaCha8Rng)> {
    let mut rng = seeded(seed, 1 + index);
    let chain = match recipe.chain {
        Chain::Boyan => Random::Boyan,
        Chain::Dense => Random::Dense,
    };
    let task = chain.task(recipe.states, recipe.gamma, &mut rng)?;
    let features = match recipe.features {
        Features::OneHot => FeatureKind::OneHot.sample(recipe.states, &mut rng),
        Features::General => FeatureKind::General(recipe.dimension()).sample(recipe.states, &mut rng),
        // With R's diagonal positive, as nalgebra leaves it, the Q of a normal matrix is uniform.
        Features::Orthogonal => normal(recipe.states, &mut rng).qr().q(),
    };
    Ok((task.with_features(features)?.solve()?, rng))
}

pub(super) fn held_out_task(recipe: &Recipe, index: usize) -> Result<(Solved<f64>, ChaCha8Rng)> {
    training_task(recipe, HELD_OUT_SEED, index)
}

/// The columns of a context that leaves nothing to chance.
pub(super) fn columns(solved: &Solved<f64>, context: &Context) -> Result<Columns<f64>> {
    solved.columns(&solved.outcomes(context)?[0])
}

/// Draws the states of one task.
pub(super) struct Walker<'a> {
    pub solved: &'a Solved<f64>,
    start: WeightedIndex<f64>,
    rows: Vec<WeightedIndex<f64>>,
    rng: ChaCha8Rng,
}

impl<'a> Walker<'a> {
    pub fn new(solved: &'a Solved<f64>, rng: ChaCha8Rng) -> Result<Self> {
        let failed = |error| Error::input(format!("cannot sample the task: {error}"));
        let rows = solved.task.transitions.row_iter().map(|row| WeightedIndex::new(&row).map_err(failed));
        let start = WeightedIndex::new(&solved.query).map_err(failed)?;
        Ok(Self { solved, start, rows: rows.collect::<Result<_>>()?, rng })
    }

    /// S ~ μ.
    pub fn start(&mut self) -> usize {
        self.rng.sample(&self.start)
    }

    /// S′ ~ T(S, ·).
    pub fn after(&mut self, state: usize) -> usize {
        self.rng.sample(&self.rows[state])
    }

    /// Continues `path`, or starts it, until it has `states` states.
    pub fn extend(&mut self, path: &mut Vec<usize>, states: usize) {
        while path.len() < states {
            let next = match path.last() {
                Some(&state) => self.after(state),
                None => self.start(),
            };
            path.push(next);
        }
    }

    /// One outcome of `context`: a path for `trajectory:N`, and any other context as it is.
    pub fn context(&mut self, context: &Context) -> Context {
        let Context::Trajectory(length) = context else { return context.clone() };
        let mut path = Vec::new();
        self.extend(&mut path, length + 1);
        Context::Path(path)
    }

    /// From each state, the first `horizon` discounted rewards of a walk of its own. The walks
    /// advance together, so that the processor need not wait for one draw to make the next.
    pub fn returns(&mut self, starts: &[usize], horizon: usize) -> Vec<f64> {
        let task = &self.solved.task;
        let mut states = starts.to_vec();
        let mut returns: Vec<f64> = starts.iter().map(|&state| task.rewards[state]).collect();
        let mut discount = 1.0;
        for _ in 1..horizon {
            discount *= task.discount;
            for (state, total) in states.iter_mut().zip(&mut returns) {
                *state = self.after(*state);
                *total += discount * task.rewards[*state];
            }
        }
        returns
    }
}
