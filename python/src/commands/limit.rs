//! `limit`.

use ictd::commands;
use pyo3::prelude::*;
use serde_json::json;

use crate::options::Options;
use crate::reply::Reply;
use crate::session::{run, spelled};

#[pyfunction]
pub fn limit(monitor: &Bound<'_, PyAny>, options: Options<'_>) -> PyResult<Reply> {
    let mut request = commands::limit::Request::new(options.params("params")?, options.tasks("tasks")?);
    (request.loss, request.context) = (options.loss()?, options.context()?);
    run(monitor, move |control| {
        let outcome = request.run(control)?;
        Ok(Reply::new(json!({ "outcome": outcome, "text": spelled(&outcome.to_string().into()) })))
    })
}

/// Adds what this file defines to the native module.
pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(limit, module)?)
}
