//! An exact task, whose arrays are made only when they are asked for.

use std::sync::Arc;

use ictd::commands::tasks::{exact_query, exact_values};
use ictd::{DMatrix, Judge, Rational, Step};
use pyo3::prelude::*;

use crate::number::{Grid, grid};
use crate::session::{InputError, raise, run};

#[pyclass(frozen, module = "ictd._native")]
pub struct Task {
    task: Arc<ictd::Task>,
    /// Makes its numbers as precise as those of the case that it came from.
    judge: Judge,
}

impl Task {
    pub fn new(task: ictd::Task, judge: Judge) -> Self {
        Self { task: Arc::new(task), judge }
    }

    pub fn task(&self) -> &ictd::Task {
        &self.task
    }
}

#[pymethods]
impl Task {
    #[new]
    fn from_json(text: &str) -> PyResult<Self> {
        Ok(Self::new(ictd::Task::from_json(text).map_err(raise)?, Judge::default()))
    }

    fn __getnewargs__(&self) -> (String,) {
        (self.task.to_json(),)
    }

    fn __eq__(&self, other: &Self) -> bool {
        self.task == other.task
    }

    /// The numbers of states and of features.
    #[getter]
    fn sizes(&self) -> (usize, usize) {
        (self.task.states(), self.task.dimension())
    }

    /// One of the task's arrays. A vector is a column, and a number is 1×1.
    fn part(&self, monitor: &Bound<'_, PyAny>, name: &str) -> PyResult<Grid> {
        let column = |entries: Vec<Rational>| DMatrix::from_vec(entries.len(), 1, entries);
        let task = self.task.clone();
        let part = match name {
            "gamma" => column(vec![task.discount().clone()]),
            "weight" => column(vec![task.weight().clone()]),
            "transitions" => task.transitions().clone(),
            "rewards" => column(task.rewards().to_vec()),
            "steps" => {
                let whole = |index: usize| Rational::from(index as i64);
                let rows = (0..task.states()).flat_map(|state| {
                    let row =
                        move |step: Step| [whole(state), whole(step.next), step.probability, step.reward];
                    task.steps(state).into_iter().flat_map(row)
                });
                let entries: Vec<Rational> = rows.collect();
                DMatrix::from_row_slice(entries.len() / 4, 4, &entries)
            }
            "features" => task.features().clone(),
            "values" => column(run(monitor, move |control| Ok(exact_values(&task, control)?))?),
            "query" => column(run(monitor, move |control| Ok(exact_query(&task, control)?))?),
            _ => return Err(InputError::new_err(format!("a task has no `{name}`"))),
        };
        Ok(grid(&self.judge.matrix(&part)))
    }
}

/// Adds what this file defines to the native module.
pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<Task>()
}
