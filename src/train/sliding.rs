//! The semi-gradient under a window that slides along one trajectory.
//!
//! Window t has the transitions t … t+N−1 as its context and S_{t+N+1} as its query. Each lane takes
//! a stretch of the batch's windows and goes through it backwards, so that the estimate of window
//! t+1, which the TD target needs, is already known. From one window to the next, G gains one
//! column's xxᵀ and loses another's.

use nalgebra::DMatrix;
use num_traits::Zero;

use super::recipe::Recipe;
use super::sampling::Walker;
use crate::error::Result;
use crate::limits;
use crate::model::Params;
use crate::number::{Lanes, Mode, add_product, multiply, transposed};
use crate::task::Task;
use crate::update::Network;

pub(super) struct Sliding {
    network: Network<Lanes>,
    /// The columns of a lane's last window, D×N. All are over √N, which keeps G exactly symmetric.
    columns: DMatrix<Lanes>,
    /// The column that enters and the one that leaves, then the same with the second negated.
    change: [DMatrix<Lanes>; 2],
    query: DMatrix<Lanes>,
}

fn lanes(lane: impl FnMut(usize) -> f64) -> Lanes {
    Lanes(std::array::from_fn(lane))
}

/// Writes scale·(φ(s); γφ(s′); r(s)) for each lane's transition from s to s′.
fn write_column(column: &mut [Lanes], task: &Task<f64>, scale: f64, [from, to]: [[usize; Lanes::WIDTH]; 2]) {
    let dimension = task.dimension();
    for (row, feature) in task.features.as_slice().chunks_exact(task.states()).enumerate() {
        column[row] = Lanes(from.map(|state| scale * feature[state]));
        column[dimension + row] = Lanes(to.map(|state| scale * task.discount * feature[state]));
    }
    column[2 * dimension] = Lanes(from.map(|state| scale * task.rewards[state]));
}

impl Sliding {
    pub fn new(dimension: usize, length: usize) -> Self {
        let zeros = |columns| DMatrix::zeros(2 * dimension + 1, columns);
        Self {
            network: Network::new(limits::EXACT_BITS),
            columns: zeros(length),
            change: [zeros(2), zeros(2)],
            query: DMatrix::zeros(dimension, 1),
        }
    }

    /// The mean over the first `recipe.batch` windows of `path`, which then moves past them.
    pub fn update(
        &mut self,
        recipe: &Recipe,
        params: &Params<f64>,
        walker: &mut Walker<'_>,
        path: &mut Vec<usize>,
    ) -> Result<Params<f64>> {
        let (task, batch, (size, length)) = (&walker.solved.task, recipe.batch, self.columns.shape());
        let (stretch, scale) = (batch.div_ceil(Lanes::WIDTH), (length as f64).sqrt().recip());
        walker.extend(path, Lanes::WIDTH * stretch + length + 2);
        let returns = recipe.horizon().map(|horizon| walker.returns(&path[length + 1..][..batch], horizon));
        let states = |time: usize| std::array::from_fn(|lane| path[lane * stretch + time]);
        let transition = |time: usize| [states(time), states(time + 1)];

        let params = params.map(|entry| Lanes::splat(*entry));
        let mut update = params.map(|_| Lanes::zero());
        for (offset, column) in self.columns.as_mut_slice().chunks_exact_mut(size).enumerate() {
            write_column(column, task, scale, transition(stretch + offset));
        }
        let whole = |gram: &mut DMatrix<Lanes>| {
            multiply(gram, &self.columns, transposed(&self.columns), Mode::Symmetric)
        };
        self.network.run_gram(&params, recipe.depth, whole)?;
        let mut next = self.estimate(&params, recipe.depth, task, states(stretch + length + 1));
        for time in (0..stretch).rev() {
            self.write_change(task, scale, transition(time), transition(time + length));
            let [plain, signed] = &self.change;
            self.network
                .run_gram(&params, recipe.depth, |gram| add_product(gram, signed, transposed(plain)))?;
            let queries = states(time + length + 1);
            let estimate = self.estimate(&params, recipe.depth, task, queries);
            let error = lanes(|lane| {
                let window = lane * stretch + time;
                let target = match &returns {
                    _ if window >= batch => return 0.0,
                    Some(returns) => returns[window],
                    None => task.rewards[queries[lane]] + task.discount * next.0[lane],
                };
                target - estimate.0[lane]
            });
            self.query *= error;
            self.network.add_gradient(&params, recipe.depth, &self.query, &mut update);
            next = estimate;
        }
        path.drain(..batch);
        Ok(update.map(|entry| entry.total() / batch as f64))
    }

    fn write_change(
        &mut self,
        task: &Task<f64>,
        scale: f64,
        enters: [[usize; Lanes::WIDTH]; 2],
        leaves: [[usize; Lanes::WIDTH]; 2],
    ) {
        let [plain, signed] = &mut self.change;
        let size = plain.nrows();
        let (first, second) = plain.as_mut_slice().split_at_mut(size);
        write_column(first, task, scale, enters);
        write_column(second, task, scale, leaves);
        for (index, (signed, plain)) in signed.as_mut_slice().iter_mut().zip(plain.as_slice()).enumerate() {
            *signed = if index < size { *plain } else { -*plain };
        }
    }

    /// TF of each lane's query in its present window.
    fn estimate(
        &mut self,
        params: &Params<Lanes>,
        depth: usize,
        task: &Task<f64>,
        queries: [usize; Lanes::WIDTH],
    ) -> Lanes {
        for (row, entry) in self.query.iter_mut().enumerate() {
            *entry = Lanes(queries.map(|state| task.features[(state, row)]));
        }
        self.query.dot(&self.network.value_weights(params, depth))
    }
}
