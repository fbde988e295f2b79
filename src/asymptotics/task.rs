//! A task whose values and query distribution are found exactly, but only once they are needed.

use std::sync::OnceLock;

use nalgebra::DMatrix;
use num_traits::{One, Zero};

use super::algebra::{ExactMatrix, ExactVector, exact_product, metered_product};
use crate::error::Result;
use crate::limits;
use crate::meter::{Meter, Work};
use crate::number::{Field, Rational, Ring};
use crate::task::{Columns, Context, Solved, Task};
use crate::update::{Lookahead, Loss, Target};

pub struct ExactTask {
    pub task: Task,
    /// I − γT, which takes the values to the rewards. At γ = 1 the walk stops in the closed classes, which
    /// have no reward, so that it is invertible.
    bellman: ExactMatrix,
    query: OnceLock<ExactVector>,
    values: OnceLock<ExactVector>,
}

/// What is left to learn at some outputs.
pub struct Errors {
    pub msve: Rational,
    /// For each state, its share of the queries times the mean error of the loss's target.
    pub weighted: ExactVector,
}

impl ExactTask {
    pub fn new(task: Task) -> Result<Self> {
        task.check_query()?;
        let mut flow = task.discounted_transitions();
        if task.discount.is_one() {
            task.closed_classes()
                .concat()
                .into_iter()
                .for_each(|state| flow.row_mut(state).fill(Rational::zero()));
        }
        let bellman = ExactMatrix::new(&identity_minus(flow));
        Ok(Self { task, bellman, query: OnceLock::new(), values: OnceLock::new() })
    }

    /// v.
    pub fn values(&self, meter: &Meter<'_>) -> Result<&ExactVector> {
        once(&self.values, || self.bellman.solve(&ExactVector::new(self.task.rewards()), meter))
    }

    /// μ. The stationary one has μᵀ(I − T) = 0. Any one of those equations follows from the others, so the
    /// first gives way to Σ μ = 1.
    pub fn query(&self, meter: &Meter<'_>) -> Result<&ExactVector> {
        once(&self.query, || {
            if let Some(given) = &self.task.query {
                return Ok(ExactVector::new(given.as_slice()));
            }
            let mut balance = identity_minus(self.task.transitions.clone());
            balance.column_mut(0).fill(Rational::one());
            let sums: Vec<_> = (0..self.task.states()).map(|state| i64::from(state == 0).into()).collect();
            ExactMatrix::new(&balance).solve_transposed(&ExactVector::new(&sums), meter)
        })
    }

    /// What `visit` makes of each context that can occur, given its chance and its columns.
    pub fn map_contexts<R>(
        &self,
        context: &Context,
        meter: &Meter<'_>,
        mut visit: impl FnMut(&Rational, Columns<Rational>) -> Result<R>,
    ) -> Result<Vec<R>> {
        let task = &self.task;
        // A recursion is built from about four matrices of the size of the context.
        let entries = Columns::<Rational>::size(task.dimension()) * task.most_columns(context);
        limits::fits_memory(4 * entries * size_of::<Rational>())?;
        // No context shows the values, and only a trajectory depends on the query distribution.
        let unused = DMatrix::zeros(task.states(), 1);
        let query = match context {
            Context::Model | Context::Path(_) => unused.clone(),
            Context::Trajectory(_) | Context::InfiniteTrajectory => self.query(meter)?.reduced(meter)?,
        };
        let next_features = exact_product(&task.discounted_transitions(), &task.features, meter)?;
        let solved = Solved { task: task.clone(), query, values: unused, next_features };
        let outcomes = solved.outcomes(context)?;
        outcomes.iter().map(|outcome| visit(&outcome.probability, solved.columns(outcome)?)).collect()
    }

    /// Whether `outputs` are the values. Bellman's equation tells, at far less cost than finding those.
    fn has_values(&self, outputs: &ExactVector, meter: &Meter<'_>) -> Result<bool> {
        Ok(self.bellman.times(outputs, meter)?.minus(&ExactVector::new(self.task.rewards())).is_zero())
    }

    pub fn msve(&self, outputs: &ExactVector, meter: &Meter<'_>) -> Result<Rational> {
        let (misses, query) = (self.values(meter)?.minus(outputs), self.query(meter)?);
        let bits = misses.bits() + query.bits();
        meter.spend(Work::products(self.task.states(), [bits; 2]) + Work::fractions(1, 2 * bits))?;
        Ok(misses.times(&misses).times(query).sum())
    }

    pub fn errors(&self, outputs: &ExactVector, loss: Loss, meter: &Meter<'_>) -> Result<Errors> {
        if self.has_values(outputs, meter)? {
            return Ok(Errors { msve: Rational::zero(), weighted: ExactVector::zero(self.task.states()) });
        }
        // The outputs are those of one feature with the weight 1.
        let feature = outputs.reduced(meter)?;
        let bits = feature.iter().map(Ring::bits).max().unwrap_or(0);
        let step_bits =
            self.task.transitions.iter().map(Ring::bits).max().unwrap_or(0) + self.task.discount.bits();
        let each = |chain: usize| Work::fractions(1, bits + chain * step_bits / 2);
        let (_, target) = self.target(feature, loss, Rational::clone, each, meter)?;
        let errors = ExactVector::new(target.at(&DMatrix::identity(1, 1)).as_slice()).minus(outputs);
        Ok(Errors { msve: self.msve(outputs, meter)?, weighted: errors.times(self.query(meter)?) })
    }

    /// μ and the loss's mean target for other `features`, in another number type. `each` is the work of one
    /// operation on a number that a chain of so many transitions went into.
    pub fn target<T: Field>(
        &self,
        features: DMatrix<T>,
        loss: Loss,
        convert: impl Fn(&Rational) -> T,
        each: impl Fn(usize) -> Work,
        meter: &Meter<'_>,
    ) -> Result<(DMatrix<T>, Target<T>)> {
        let (operations, chain) = self.operations_of_target(loss, features.ncols() + 1);
        meter.spend(each(chain) * operations)?;
        let converted =
            |vector: &ExactVector| vector.reduced(meter).map(|own| own.map(|entry| convert(&entry)));
        let (query, values) = (converted(self.query(meter)?)?, converted(self.values(meter)?)?);
        let task = Task { features: features.into(), ..self.task.map(&convert) };
        let next_features = metered_product(&task.discounted_transitions(), &task.features, each(1), meter)?;
        let solved = Solved { task, query, values, next_features };
        let target = loss.target(&solved, meter.control)?;
        Ok((solved.query, target))
    }

    /// The operations that the loss's target takes on so many `columns`, and the longest chain of transitions
    /// that goes into one number.
    fn operations_of_target(&self, loss: Loss, columns: usize) -> (usize, usize) {
        let transitions = &self.task.transitions;
        match loss.lookahead() {
            Lookahead { steps: Some(steps), .. } => {
                ((steps - 1) * columns * transitions.iter().filter(|entry| !entry.is_zero()).count(), steps)
            }
            Lookahead { lambda, steps: None } if Rational::from(lambda).is_one() => (0, 0),
            // It eliminates one state after another. Doing so on the pattern of the transitions gives the count.
            Lookahead { steps: None, .. } => {
                let pattern =
                    transitions.row_iter().map(|row| row.iter().map(|entry| !entry.is_zero()).collect());
                let (mut rows, mut operations): (Vec<Vec<bool>>, usize) = (pattern.collect(), 0);
                while let Some(row) = rows.pop() {
                    let last = rows.len();
                    let onward: Vec<usize> = (0..last).filter(|&to| row[to]).collect();
                    operations += (onward.len() + 1) * columns;
                    for row in rows.iter_mut().filter(|row| row[last]) {
                        operations += onward.len() + 2 + columns;
                        onward.iter().for_each(|&to| row[to] = true);
                    }
                }
                (operations, self.task.states())
            }
        }
    }
}

/// I − `matrix`.
pub fn identity_minus(mut matrix: DMatrix<Rational>) -> DMatrix<Rational> {
    matrix.iter_mut().filter(|entry| !entry.is_zero()).for_each(|entry| *entry = entry.negated());
    (0..matrix.nrows()).for_each(|index| matrix[(index, index)] += Rational::one());
    matrix
}

fn once<T>(cell: &OnceLock<T>, find: impl FnOnce() -> Result<T>) -> Result<&T> {
    match cell.get() {
        Some(known) => Ok(known),
        None => find().map(|found| cell.get_or_init(|| found)),
    }
}
