//! `limit`.

use ictd::commands::limit::Request;
use pyo3::prelude::*;
use serde_json::json;

use crate::options::Options;
use crate::reply::Reply;
use crate::session::{run, spelled};

#[pyfunction]
pub fn limit(monitor: &Bound<'_, PyAny>, options: Options<'_>) -> PyResult<Reply> {
    let mut request: Request = options.request(&["params", "tasks"])?;
    (request.params, request.tasks) = (options.params("params")?, options.tasks("tasks")?);
    run(monitor, move |control| {
        let outcome = request.run(control)?;
        Ok(Reply::new(json!({ "outcome": outcome, "text": spelled(&outcome.to_string().into()) })))
    })
}

/// Adds what this file defines to the native module.
pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(limit, module)?)
}
