//! The expected update exactly as it is defined, with one dual-number pass for each entry of θ
//! and one context for each path. It is slow, and it is what the fast paths must equal.

use nalgebra::DMatrix;

use super::{Evaluation, Loss};
use crate::error::Result;
use crate::model::{Free, Literal, Prompt};
use crate::number::{Analytic, Dual, Field, Rational};
use crate::task::{Batch, Context, Task};

impl<T: Field + Analytic> Literal<'_, T> {
    /// The output for each state, after each layer.
    pub fn values(&self, task: &Task<T>, batch: &Batch<T>) -> Result<Vec<Vec<T>>> {
        (0..task.states()).map(|state| self.outputs(&self.prompt(task, batch, state)?)).collect()
    }

    /// Δ, J and the MSVE of a mixture.
    pub fn evaluate(
        &self,
        tasks: &[Task<T>],
        context: &Context,
        loss: Loss,
        free: Free,
    ) -> Result<Evaluation<T>> {
        self.params.model().check_outputs_value()?;
        self.params.model().check_context(context)?;
        let total_weight = crate::number::sum(tasks.iter().map(|task| &task.weight));
        let (mut update, mut msve) = (self.params.map(|_| T::zero()), T::zero());
        for task in tasks {
            self.params.check_fit(task.dimension(), self.depth)?;
            let solved = task.clone().solve()?;
            for outcome in solved.ordered_outcomes(context)? {
                let (probability, batch) = (&outcome.probability, solved.batch(&outcome)?);
                let estimates: Vec<T> = self
                    .values(task, &batch)?
                    .into_iter()
                    .filter_map(|mut by_layer| by_layer.pop())
                    .collect();
                let targets = targets(task, &solved.values, &estimates, loss);
                for state in 0..task.states() {
                    let share =
                        task.weight.over(&total_weight) * probability.clone() * solved.query[state].clone();
                    let value_error = solved.values[state].minus(&estimates[state]);
                    msve += share.times(&value_error).times(&value_error);
                    let factor = share * targets[state].minus(&estimates[state]);
                    for (entry, total) in update.entries_mut().enumerate().filter(|_| !factor.is_zero()) {
                        total.add_times(&factor, &self.derivative(task, &batch, state, entry)?);
                    }
                }
            }
        }
        Ok(Evaluation::new(self.depth, update.truncated(self.depth), msve, free))
    }

    fn prompt(&self, task: &Task<T>, batch: &Batch<T>, state: usize) -> Result<Prompt<T>> {
        self.params.model().layout().prompt(batch, &task.features.rows(state, 1).transpose(), &[])
    }

    /// ∂TF(state)/∂θ[entry].
    fn derivative(&self, task: &Task<T>, batch: &Batch<T>, state: usize, entry: usize) -> Result<T> {
        let mut params = self.params.map(|value| Dual::constant(value.clone()));
        params.entries_mut().skip(entry).take(1).for_each(|varied| varied.slope = T::one());
        let Prompt { entries, weights, length } = self.prompt(task, batch, state)?;
        let prompt =
            Prompt { entries: entries.map(Dual::constant), weights: weights.map(Dual::constant), length };
        let constant = |value: &Rational| Dual::constant((self.constant)(value));
        let literal = Literal { params: &params, depth: self.depth, constant: &constant, bits: self.bits };
        Ok(literal.outputs(&prompt)?[self.depth - 1].slope.clone())
    }
}

/// The mean target of each state, from the recursion that defines it.
fn targets<T: Field>(task: &Task<T>, values: &DMatrix<T>, estimates: &[T], loss: Loss) -> Vec<T> {
    // r + γT·later.
    let backed_up = |later: &[T]| -> Vec<T> {
        let mean = |state: usize| {
            (0..task.states())
                .fold(T::zero(), |mean, to| mean + task.transitions[(state, to)].times(&later[to]))
        };
        (0..task.states()).map(|state| task.rewards[state].plus(&task.discount.times(&mean(state)))).collect()
    };
    match loss {
        Loss::Td => backed_up(estimates),
        Loss::Mc => values.as_slice().to_vec(),
        Loss::NStep(steps) => (0..steps.get()).fold(estimates.to_vec(), |later, _| backed_up(&later)),
        Loss::Lambda(lambda) => {
            // G = r + γT((1 − λ)·V + λ·G) is the value of the rewards r + (1 − λ)·γT·V at the discount λγ.
            let (above, below) = Rational::from(lambda).as_words().expect("λ is short");
            if above == below {
                return targets(task, values, estimates, Loss::Mc);
            }
            let lambda = task.discount.share(above as usize, below as usize);
            let stopped: Vec<T> =
                estimates.iter().map(|value| value.times(&T::one().minus(&lambda))).collect();
            let rewards = DMatrix::from_vec(task.states(), 1, backed_up(&stopped));
            Task { discount: task.discount.times(&lambda), rewards, ..task.clone() }.values()
        }
    }
}
