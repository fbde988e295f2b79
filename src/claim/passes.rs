//! The judge's forward passes, for any model.

use nalgebra::DMatrix;

use super::judge::{Method, context_count, pass_work};
use super::{Case, Judge};
use crate::error::{Error, Result};
use crate::limits;
use crate::meter::Work;
use crate::model::{Content, Literal, Model, Params};
use crate::number::{Analytic, Dual, Number, Rational, product};
use crate::task::{Batch, Context, Solved};
use crate::update::{Network, Pass};

/// The work that the literal definition may take on each of many cases, where the fast path would do.
const CHEAP: Work = Work(4e5);
/// A sampled trajectory is listed path by path if it can have at most this many.
const LISTED_PATHS: usize = 10_000;

/// The matrix Z after each layer of one forward pass. Its last column is the query's.
#[derive(Clone, Debug)]
pub struct Forward {
    states: Vec<DMatrix<Number>>,
    model: Model,
    dimension: usize,
}

impl Forward {
    /// Z after each layer.
    pub fn states(&self) -> &[DMatrix<Number>] {
        &self.states
    }

    /// What the query holds in the block called `name`, with a column for each layer.
    pub fn block(&self, name: &str) -> Result<DMatrix<Number>> {
        let rows = self.model.layout().rows(name, self.dimension)?;
        let held = |row: usize, layer: usize| {
            let state = &self.states[layer];
            state[(rows.start + row, state.ncols() - 1)].clone()
        };
        Ok(DMatrix::from_fn(rows.len(), self.states.len(), held))
    }

    /// The model's output, with a column for each layer.
    pub fn output(&self) -> Result<DMatrix<Number>> {
        let output = self.model.layout().output();
        self.block(&output.block).map(|held| if output.negated { -held } else { held })
    }
}

impl Judge {
    /// Every context that `case` can have, with its probability. There is just one, unless the
    /// context is a sampled trajectory, or a path along which the rewards are random.
    ///
    /// Such a trajectory is listed path by path. If there can be over 10,000 paths, and the model ignores the
    /// order of the columns, then paths with the same transitions are merged.
    pub fn batches(&self, case: &Case) -> Result<Vec<(Rational, Batch<Number>)>> {
        let is_short = context_count(&case.task, &case.context) <= LISTED_PATHS;
        self.list_batches(case, is_short || case.params.model().needs_order())
    }

    /// [`batches`](Self::batches) that are never merged, for code that may depend on the order of the columns.
    #[doc(hidden)]
    pub fn ordered_batches(&self, case: &Case) -> Result<Vec<(Rational, Batch<Number>)>> {
        self.list_batches(case, true)
    }

    fn list_batches(&self, case: &Case, in_order: bool) -> Result<Vec<(Rational, Batch<Number>)>> {
        case.context.check(case.task.states())?;
        // Solving a large task exactly takes long, and the transitions need at most its μ.
        let needs_query = matches!(case.context, Context::InfiniteTrajectory | Context::Trajectory(_));
        let query = if needs_query { case.task.query()? } else { Vec::new() };
        let (query, none) = (DMatrix::from_vec(query.len(), 1, query), DMatrix::zeros(0, 0));
        let solved = Solved { task: case.task.clone(), query, values: none.clone(), next_features: none };
        let outcomes = if in_order {
            solved.ordered_outcomes(&case.context)?
        } else {
            self.take_fast_path();
            solved.outcomes(&case.context)?
        };
        let batch = |outcome| Ok::<_, Error>(solved.batch(outcome)?.map(|entry| self.number(entry.clone())));
        outcomes.iter().map(|outcome| Ok((outcome.probability.clone(), batch(outcome)?))).collect()
    }

    /// Runs the parameters of `case` on `batch` by the literal definition, to the depth of `case`.
    ///
    /// The query's blocks of features hold `query`, and its [given](Content::Given)
    /// blocks the numbers of `given` in turn. Either is empty if the layout has no such block.
    pub fn forward(
        &self,
        case: &Case,
        batch: &Batch<Number>,
        query: &[Number],
        given: &[Number],
    ) -> Result<Forward> {
        self.check_pass(case, batch, 1)?;
        let (model, dimension) = (case.params.model().clone(), case.params.dimension());
        let reads_query = model.layout().blocks().iter().any(|block| block.query == Content::Features);
        if reads_query && query.len() != dimension {
            return Err(Error::input(format!(
                "the query has {} features, but θ takes {dimension}",
                query.len()
            )));
        }
        let prompt =
            model.layout().prompt(batch, &DMatrix::from_column_slice(query.len(), 1, query), given)?;
        limits::fits_memory(case.depth * prompt.entries.len() * size_of::<Number>())?;
        let (params, mut states) = (self.params(&case.params), Vec::new());
        let literal = Literal {
            params: &params,
            depth: case.depth,
            constant: &|value| self.number(value.clone()),
            bits: 0,
        };
        literal.run(&prompt, &mut |state| states.push(state.clone()))?;
        Ok(Forward { states, model, dimension })
    }

    /// The output on `batch` of a model that estimates values, with a row for each state of the task
    /// and a column for each layer.
    pub fn values(&self, case: &Case, batch: &Batch<Number>) -> Result<DMatrix<Number>> {
        case.params.check_fit(case.task.dimension(), case.depth)?;
        let params = self.params(&case.params);
        if self.is_literal(case, batch) || !case.params.model().is_standard() {
            return self.values_in(case, batch, &params, &|number| number.clone());
        }
        self.check_pass(case, batch, 0)?;
        self.take_fast_path();
        let mut network = Network::new(0);
        network.run(&params, &batch.columns(), case.depth)?;
        let weights: Vec<DMatrix<Number>> =
            (1..=case.depth).map(|depth| network.value_weights(&params, depth)).collect();
        let weights =
            DMatrix::from_fn(case.task.dimension(), case.depth, |row, layer| weights[layer][row].clone());
        Ok(product(&self.matrix(&case.task.features), &weights))
    }

    /// The derivative of each state's last [value](Self::values) as θ moves in `direction`.
    pub(super) fn slopes(
        &self,
        case: &Case,
        batch: &Batch<Number>,
        direction: &Params,
    ) -> Result<Vec<Number>> {
        let mut params = self.params(&case.params).map(|value| Dual::constant(value.clone()));
        params
            .entries_mut()
            .zip(direction.entries())
            .for_each(|(entry, slope)| entry.slope = self.number(slope.clone()));
        let values = self.values_in(case, batch, &params, &|number| Dual::constant(number.clone()))?;
        Ok(values.column(case.depth - 1).iter().map(|value| value.slope.clone()).collect())
    }

    /// Whether the outputs on `batch` come from the literal definition, which takes a pass for each state.
    fn is_literal(&self, case: &Case, batch: &Batch<Number>) -> bool {
        let allowed = if self.method == Method::Fast { CHEAP } else { limits::LITERAL_PASSES.work };
        let contexts = context_count(&case.task, &case.context).min(LISTED_PATHS);
        pass_work(case, batch.weights.len()) * case.task.states() * contexts <= allowed
            || case.params.model().context_sees_query()
    }

    /// Whether a [`Pass`] fits in memory. It keeps every layer, where the literal definition keeps one.
    fn can_hold_a_pass<T: Analytic>(&self, case: &Case, batch: &Batch<Number>) -> bool {
        let (model, columns) = (case.params.model(), batch.weights.len());
        let size = model.layout().size(case.params.dimension());
        let held = Pass::<T>::held(model, case.depth, size, columns, case.task.states());
        // A number with a slope is two numbers.
        let bytes = self.bytes_of_a_number(model) * (size_of::<T>() / size_of::<Number>());
        limits::fits_memory(held.saturating_mul(bytes)).is_ok()
    }

    /// [`values`](Self::values) of any model, in the number type of `params`.
    fn values_in<T: Analytic>(
        &self,
        case: &Case,
        batch: &Batch<Number>,
        params: &Params<T>,
        convert: &(dyn Fn(&Number) -> T + Sync),
    ) -> Result<DMatrix<T>> {
        let (states, layout) = (case.task.states(), params.model().layout());
        let is_literal = self.is_literal(case, batch) || !self.can_hold_a_pass::<T>(case, batch);
        self.check_pass(case, batch, if is_literal { states } else { 1 })?;
        let (constant, batch) = (|value: &Rational| convert(&self.number(value.clone())), batch.map(convert));
        if !is_literal {
            self.take_fast_path();
            let queries = case.task.features.transpose().map(|feature| constant(&feature));
            let mut pass = Pass::new(params.model(), &constant, 0, &self.control);
            pass.run(params, &layout.prompt(&batch, &queries, &[])?, case.depth)?;
            let values = (1..=case.depth).flat_map(|depth| pass.outputs(params, depth));
            return Ok(DMatrix::from_iterator(states, case.depth, values));
        }
        let literal = Literal { params, depth: case.depth, constant: &constant, bits: 0 };
        let mut values = Vec::new();
        for features in case.task.features.row_iter() {
            self.control.check()?;
            let query = DMatrix::from_fn(features.len(), 1, |row, _| constant(&features[row]));
            values.extend(literal.outputs(&layout.prompt(&batch, &query, &[])?)?);
        }
        Ok(DMatrix::from_row_slice(states, case.depth, &values))
    }

    /// Refuses a batch that does not fit θ, or on which this many literal `passes` take too long.
    fn check_pass(&self, case: &Case, batch: &Batch<Number>, passes: usize) -> Result<()> {
        self.control.check()?;
        let (shape, column) = (batch.features.shape(), (batch.features.ncols(), 1));
        case.params.check_fit(shape.0, case.depth)?;
        case.params.model().check_context(&case.context)?;
        let wide = [&batch.next].into_iter().chain(&batch.scores).all(|matrix| matrix.shape() == shape);
        if shape.1 == 0 || !wide || batch.rewards.shape() != column || batch.weights.shape() != column {
            return Err(Error::input(
                "the parts of the batch differ in size; give each one column for each transition",
            ));
        }
        limits::LITERAL_PASSES.admit(pass_work(case, shape.1) * passes)
    }
}
