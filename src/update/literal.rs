//! The expected update exactly as it is defined, with one dual-number pass for each entry of θ
//! and one context for each path. It is slow, and it is what the fast path must equal.

use super::{Evaluation, Loss};
use crate::error::Result;
use crate::model::{Free, Params, outputs};
use crate::number::{Dual, Field, Rational};
use crate::task::{Columns, Context, Solved, Task};

/// The literal definition for one θ and depth.
pub struct Literal<'a, T> {
    pub params: &'a Params<T>,
    pub depth: usize,
    /// Brings a fraction into `T`.
    pub constant: &'a (dyn Fn(&Rational) -> T + Sync),
    /// The budget of an exact number.
    pub bits: usize,
}

impl<T: Field> Literal<'_, T> {
    /// The output for each state, after each layer.
    pub fn values(&self, task: &Task<T>, context: &Columns<T>) -> Result<Vec<Vec<T>>> {
        let query = |state: usize| task.features.row(state).iter().cloned().collect::<Vec<T>>();
        (0..task.states())
            .map(|state| outputs(self.params, context, &query(state), self.depth, self.constant, self.bits))
            .collect()
    }

    /// Δ, J and the MSVE of a mixture.
    pub fn evaluate(
        &self,
        tasks: &[Task<T>],
        context: &Context,
        loss: Loss,
        free: Free,
    ) -> Result<Evaluation<T>> {
        let total_weight = crate::number::sum(tasks.iter().map(|task| &task.weight));
        let (mut update, mut msve) = (self.params.map(|_| T::zero()), T::zero());
        for task in tasks {
            self.params.check_fit(task.dimension(), self.depth)?;
            let solved = task.clone().solve()?;
            for (probability, columns) in literal_contexts(&solved, context)? {
                let estimates: Vec<T> = self
                    .values(task, &columns)?
                    .into_iter()
                    .filter_map(|mut by_layer| by_layer.pop())
                    .collect();
                for state in 0..task.states() {
                    let share =
                        task.weight.over(&total_weight) * probability.clone() * solved.query[state].clone();
                    let next = (0..task.states()).fold(T::zero(), |mean, to| {
                        mean + task.transitions[(state, to)].times(&estimates[to])
                    });
                    let target = match loss {
                        Loss::Td => task.rewards[state].plus(&task.discount.times(&next)),
                        Loss::Mc => solved.values[state].clone(),
                    };
                    let value_error = solved.values[state].minus(&estimates[state]);
                    msve += share.times(&value_error).times(&value_error);
                    let factor = share * target.minus(&estimates[state]);
                    for (entry, total) in update.entries_mut().enumerate().filter(|_| !factor.is_zero()) {
                        total.add_times(&factor, &self.derivative(task, &columns, state, entry)?);
                    }
                }
            }
        }
        Ok(Evaluation::new(self.depth, update.truncated(self.depth), msve, free))
    }

    /// ∂TF(state)/∂θ[entry].
    fn derivative(&self, task: &Task<T>, context: &Columns<T>, state: usize, entry: usize) -> Result<T> {
        let mut params = self.params.map(|value| Dual::constant(value.clone()));
        params.entries_mut().skip(entry).take(1).for_each(|varied| varied.slope = T::one());
        let context = Columns {
            entries: context.entries.map(Dual::constant),
            weights: context.weights.map(Dual::constant),
        };
        let query: Vec<Dual<T>> = task.features.row(state).iter().cloned().map(Dual::constant).collect();
        let constant = |value: &Rational| Dual::constant((self.constant)(value));
        let outputs = outputs(&params, &context, &query, self.depth, &constant, self.bits)?;
        Ok(outputs[self.depth - 1].slope.clone())
    }
}

/// Every context with its probability. A sampled trajectory is listed path by path.
pub fn literal_contexts<T: Field>(solved: &Solved<T>, context: &Context) -> Result<Vec<(T, Columns<T>)>> {
    let only = |context: &Context| solved.columns(&solved.outcomes(context)?[0]);
    let Context::Trajectory(length) = context else {
        return Ok(vec![(T::one(), only(context)?)]);
    };
    let states = 0..solved.task.states();
    let mut paths: Vec<(T, Vec<usize>)> =
        states.clone().map(|state| (solved.query[state].clone(), vec![state])).collect();
    for step in 0..*length {
        let extended = |(probability, path): &(T, Vec<usize>), to: usize| {
            (probability.times(&solved.task.transitions[(path[step], to)]), [&path[..], &[to]].concat())
        };
        let longer = paths.iter().flat_map(|walk| states.clone().map(move |to| extended(walk, to)));
        paths = longer.filter(|(probability, _)| !probability.is_zero()).collect();
        crate::limits::at_most(
            paths.len(),
            crate::limits::COUNT_TABLES,
            "paths to list",
            "use a shorter trajectory",
        )?;
    }
    paths.into_iter().map(|(probability, path)| Ok((probability, only(&Context::Path(path))?))).collect()
}
