//! `tasks` and `construct`.

use ictd::{Judge, commands};
use pyo3::prelude::*;
use serde_json::{Value, json};

use crate::options::Options;
use crate::reply::{Reply, matrices, table};
use crate::session::run;
use crate::task::Task;

#[pyfunction]
pub fn read_tasks(monitor: &Bound<'_, PyAny>, options: Options<'_>) -> PyResult<Vec<Task>> {
    let tasks = options.tasks("tasks")?;
    let tasks = run(monitor, move |control| Ok(tasks.read(control)?))?;
    Ok(tasks.into_iter().map(|task| Task::new(task, Judge::with_precision(None))).collect())
}

#[pyfunction]
pub fn solve_tasks(monitor: &Bound<'_, PyAny>, options: Options<'_>) -> PyResult<Reply> {
    let mut request = commands::tasks::Request::new(options.tasks("tasks")?);
    (request.show, request.arith, request.out) =
        (options.optional("show")?, options.arith()?, options.out()?);
    options.set("digits", &mut request.digits)?;
    options.set("keep_actions", &mut request.keep_actions)?;
    run(monitor, move |control| {
        let solutions = request.run(control)?.tasks.into_iter().map(|solution| {
            let mut shown = commands::Table::default();
            shown.rows = solution.rows(request.digits);
            shown.headings = shown.rows.remove(0);
            json!({
                "values": solution.values, "stationary": solution.stationary, "arith": solution.arith,
                "heading": solution.heading(request.digits), "table": table(&shown, None),
            })
        });
        Ok(Reply::new(Value::from_iter(solutions)))
    })
}

#[pyfunction]
pub fn construct(monitor: &Bound<'_, PyAny>, options: Options<'_>) -> PyResult<Reply> {
    let mut request = commands::construct::Request::new(options.params("params")?);
    (request.preconditioner, request.depth) =
        (options.optional("preconditioner")?, options.optional("depth")?);
    request.out = options.out()?;
    run(monitor, move |control| Ok(Reply::new(matrices(&request.run(control)?.params))))
}

/// Adds what this file defines to the native module.
pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(construct, module)?)?;
    module.add_function(wrap_pyfunction!(read_tasks, module)?)?;
    module.add_function(wrap_pyfunction!(solve_tasks, module)?)
}
