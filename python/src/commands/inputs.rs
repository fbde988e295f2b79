//! `tasks` and `construct`.

use std::path::PathBuf;

use ictd::internal::Writer;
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
    Ok(tasks.into_iter().map(|task| Task::new(task, Judge::default())).collect())
}

#[pyfunction]
pub fn solve_tasks(monitor: &Bound<'_, PyAny>, options: Options<'_>) -> PyResult<Reply> {
    let mut request: commands::tasks::Request = options.request(&["tasks"])?;
    request.tasks = options.tasks("tasks")?;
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

/// `spared` are the files that the parameters came from. With `views`, the reply has those and no matrices.
#[pyfunction]
pub fn construct(monitor: &Bound<'_, PyAny>, options: Options<'_>) -> PyResult<Reply> {
    let mut request: commands::construct::Request =
        options.request(&["params", "preconditioner", "spared", "views"])?;
    (request.params, request.preconditioner) = (options.params("params")?, options.array("preconditioner")?);
    let spared: Vec<PathBuf> = options.optional("spared")?.unwrap_or_default();
    let views = options.optional("views")?.unwrap_or(false);
    run(monitor, move |control| {
        if let Some(out) = &request.out {
            Writer::sparing(spared).recorded(out)?;
        }
        let outcome = request.run(control)?;
        if views {
            return Ok(Reply::new(
                json!({ "params": [outcome.latex(), outcome.html()], "model": outcome.prompt_views() }),
            ));
        }
        let mut body = matrices(&outcome.params);
        body["keys"] = outcome.other_keys();
        Ok(Reply::new(body))
    })
}

/// Adds what this file defines to the native module.
pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(construct, module)?)?;
    module.add_function(wrap_pyfunction!(read_tasks, module)?)?;
    module.add_function(wrap_pyfunction!(solve_tasks, module)?)
}
