//! The semi-gradient of one step: the mean of (target − TF(S))·∇TF(S) over a batch.

use nalgebra::DMatrix;

use super::recipe::{Recipe, Update};
use super::sampling::{Walker, columns};
use super::sliding::Sliding;
use crate::error::Result;
use crate::limits;
use crate::model::Params;
use crate::number::{product, transposed};
use crate::update::{Network, Neu};

/// Computes updates, and keeps its buffers from one to the next.
pub(super) struct Estimator<'a> {
    recipe: &'a Recipe,
    network: Network<f64>,
    sliding: Option<Sliding>,
}

impl<'a> Estimator<'a> {
    pub fn new(recipe: &'a Recipe) -> Self {
        let sliding = recipe.sliding_length().map(|length| Sliding::new(recipe.dimension(), length));
        Self { recipe, network: Network::new(limits::EXACT_BITS), sliding }
    }

    /// The next update on the walker's task. `path` is what is left of the task's one trajectory
    /// under a sliding window, and starts empty.
    pub fn update(
        &mut self,
        params: &Params<f64>,
        walker: &mut Walker<'_>,
        path: &mut Vec<usize>,
    ) -> Result<Params<f64>> {
        let Recipe { depth, loss, context, free, .. } = self.recipe;
        let mut update = match (self.recipe.update, &mut self.sliding) {
            (Update::Expected, _) => {
                Neu::floats(params, *depth, *loss, context, *free, &walker.solved.task)?.update
            }
            (Update::Sampled, Some(sliding)) => sliding.update(self.recipe, params, walker, path)?,
            (Update::Sampled, None) => self.in_one_context(params, walker)?,
        };
        update.keep(*free);
        Ok(update)
    }

    /// TF is linear in the query, so one forward and one reverse pass serve the whole batch.
    fn in_one_context(&mut self, params: &Params<f64>, walker: &mut Walker<'_>) -> Result<Params<f64>> {
        let (recipe, solved) = (self.recipe, walker.solved);
        let task = &solved.task;
        self.network.run(params, &columns(solved, &walker.context(&recipe.context))?, recipe.depth)?;
        let estimates = product(&task.features, &self.network.value_weights(params, recipe.depth));

        let queries: Vec<usize> = (0..recipe.batch).map(|_| walker.start()).collect();
        let targets = match recipe.horizon() {
            Some(horizon) => walker.returns(&queries, horizon),
            None => queries
                .iter()
                .map(|&state| task.rewards[state] + task.discount * estimates[walker.after(state)])
                .collect(),
        };
        let mut errors = DMatrix::zeros(task.states(), 1);
        for (&state, target) in queries.iter().zip(targets) {
            errors[state] += (target - estimates[state]) / recipe.batch as f64;
        }
        let mut update = params.map(|_| 0.0);
        self.network.add_gradient(
            params,
            recipe.depth,
            &product(transposed(&task.features), &errors),
            &mut update,
        );
        Ok(update)
    }
}
