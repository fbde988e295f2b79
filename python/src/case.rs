//! A case with its judge: all that a claim in Python can ask of the library.

use ictd::claim::Number as Value;
use ictd::control::Control;
use ictd::model::Meaning;
use ictd::{DMatrix, Judge, Params, Rational, Witness};
use pyo3::prelude::*;

use crate::number::{Grid, Number, Operand, grid};
use crate::options::{Options, exact};
use crate::reply::matrices;
use crate::session::{InputError, raise, run};
use crate::task::Task;

#[pyclass(frozen, module = "ictd._native")]
#[derive(Clone)]
pub struct Case {
    pub case: ictd::Case,
    pub judge: Judge,
}

/// Z after each layer, the output and whether it is of weights, and the query's blocks. The last two have
/// a column for each layer.
type Forward = (Vec<Grid>, (Grid, bool), Vec<(String, Grid)>);

/// The transitions of one context.
#[pyclass(frozen, module = "ictd._native")]
pub struct Batch(ictd::claim::Batch<Value>);

#[pymethods]
impl Batch {
    /// φ and φ′ with a column for each transition, the rewards and the weights.
    fn parts(&self) -> [Grid; 4] {
        [&self.0.features, &self.0.next, &self.0.rewards, &self.0.weights].map(grid)
    }
}

fn values(operands: Vec<Operand>) -> PyResult<Vec<Value>> {
    operands.into_iter().map(|operand| operand.0?.constant()).collect()
}

impl Case {
    /// Runs `job` on the case with the options `params`, `depth` and `context` in place of its own.
    fn varied<T: Send + 'static>(
        &self,
        monitor: &Bound<'_, PyAny>,
        options: &Options<'_>,
        job: impl FnOnce(&ictd::Case, &Judge) -> ictd::Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let (Self { mut case, judge }, params) = (self.clone(), options.optional_params("params")?);
        case.depth = options.optional("depth")?.unwrap_or(case.depth);
        case.context = options.parsed("context")?.unwrap_or(case.context);
        run(monitor, move |control: &Control| {
            if let Some(params) = params {
                case.params = params.for_task(&case.task, case.depth, control)?;
            }
            Ok(job(&case, &judge.under(control))?)
        })
    }
}

#[pymethods]
impl Case {
    /// A case outside a claim, from the options `task`, `params`, `depth` and `context`.
    #[new]
    fn new(monitor: &Bound<'_, PyAny>, options: Options<'_>) -> PyResult<Self> {
        let task = options.get::<Bound<'_, Task>>("task")?.get().task().clone();
        let case = ictd::Case::new(task, Params::td(1).map_err(raise)?, 1);
        let judge = Judge::default();
        let case =
            Self { case, judge: judge.clone() }.varied(monitor, &options, |case, _| Ok(case.clone()))?;
        Ok(Self { case, judge })
    }

    /// The case of a stored witness.
    #[staticmethod]
    fn of_witness(text: &str) -> PyResult<Self> {
        let case = Witness::from_json(text).map_err(raise)?.case().clone();
        Ok(Self { case, judge: Judge::default() })
    }

    fn __str__(&self) -> String {
        self.case.to_string()
    }

    #[getter]
    fn depth(&self) -> usize {
        self.case.depth
    }

    #[getter]
    fn context(&self) -> String {
        self.case.context.to_string()
    }

    fn task(&self) -> Task {
        Task::new(self.case.task.clone(), self.judge.clone())
    }

    fn tasks(&self) -> PyResult<Vec<Task>> {
        let tasks = self.case.tasks().map_err(raise)?;
        Ok(tasks.into_iter().map(|task| Task::new(task, self.judge.clone())).collect())
    }

    fn policy(&self) -> Grid {
        grid(&self.judge.matrix(&self.case.policy()))
    }

    fn params(&self) -> String {
        matrices(&self.case.params).to_string()
    }

    /// The numbers, made as precise as the judge is.
    fn graded(&self, numbers: Vec<Operand>) -> PyResult<Vec<Number>> {
        let graded = |value: Value| value.exact().cloned().map_or(value, |exact| self.judge.number(exact));
        Ok(values(numbers)?.into_iter().map(graded).map(Number::from).collect())
    }

    fn draw(&self, name: &str, shape: (usize, usize), ends: [Bound<'_, PyAny>; 2]) -> PyResult<Grid> {
        let drawn = self.case.matrix(name, shape, exact(&ends[0])?, exact(&ends[1])?).map_err(raise)?;
        Ok(grid(&self.judge.matrix(&drawn)))
    }

    fn drawn(&self) -> Vec<(String, Grid)> {
        self.case.drawn().into_iter().map(|(name, drawn)| (name, grid(&self.judge.matrix(&drawn)))).collect()
    }

    fn query_state(&self) -> PyResult<usize> {
        self.case.query_state().map_err(raise)
    }

    /// Every context with its probability.
    fn batches(&self, monitor: &Bound<'_, PyAny>) -> PyResult<Vec<(Number, Batch)>> {
        let Self { case, judge } = self.clone();
        run(monitor, move |control| {
            // Python code may depend on the order of the columns, so none are merged.
            let batches = judge.under(control).ordered_batches(&case)?.into_iter();
            Ok(batches
                .map(|(share, batch): (Rational, _)| (judge.number(share).into(), Batch(batch)))
                .collect())
        })
    }

    fn forward(&self, monitor: &Bound<'_, PyAny>, options: Options<'_>) -> PyResult<Forward> {
        let mut batch = options.get::<Bound<'_, Batch>>("batch")?.get().0.clone();
        let (query, given) = (values(options.get("query")?)?, values(options.get("given")?)?);
        if let Some(scores) = options.optional("scores")?.map(values).transpose()? {
            let (rows, columns) = batch.features.shape();
            if scores.len() != rows * columns {
                return Err(InputError::new_err(format!("`scores` must be {columns}×{rows}, as `phi` is")));
            }
            batch.scores = Some(DMatrix::from_vec(rows, columns, scores));
        }
        self.varied(monitor, &options, move |case, judge| {
            let forward = judge.forward(case, &batch, &query, &given)?;
            let blocks = case.params.model().layout().blocks().iter();
            let blocks = blocks.map(|block| Ok((block.name.clone(), grid(&forward.block(&block.name)?))));
            let states = forward.states().iter().map(grid).collect();
            let is_weights = case.params.model().layout().output().meaning == Meaning::Weights;
            Ok((states, (grid(&forward.output()?), is_weights), blocks.collect::<ictd::Result<_>>()?))
        })
    }

    /// The output with a row for each state and a column for each layer.
    fn values(&self, monitor: &Bound<'_, PyAny>, options: Options<'_>) -> PyResult<Grid> {
        let batch = options.get::<Bound<'_, Batch>>("batch")?.get().0.clone();
        self.varied(monitor, &options, move |case, judge| Ok(grid(&judge.values(case, &batch)?)))
    }
}

/// Adds what this file defines to the native module.
pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<Batch>()?;
    module.add_class::<Case>()
}
