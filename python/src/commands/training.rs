//! `train`, `inspect` and `plot`.

use std::sync::Arc;

use ictd::commands::{self, inspect, plot, train::Recipe};
use pyo3::prelude::*;
use serde_json::{Value, json};

use crate::options::Options;
use crate::reply::{Reply, figure, gallery, matrices, table};
use crate::session::{InputError, raise, run, spelled};

fn all_spelled(lines: Vec<String>) -> Value {
    lines.into_iter().map(|line| spelled(&line.into())).collect()
}

#[pyfunction]
pub fn train(monitor: &Bound<'_, PyAny>, options: Options<'_>) -> PyResult<Reply> {
    let settings = serde_json::from_str(&options.get::<String>("settings")?);
    let settings =
        settings.map_err(|error| InputError::new_err(format!("a setting is not finite: {error}")))?;
    let mut request: commands::train::Request =
        options.request(&["settings", "init", "tasks", "held_out_tasks"])?;
    request.recipe = Recipe::from_settings(&settings).map_err(raise)?;
    (request.init, request.tasks) = (options.optional_params("init")?, options.optional_tasks("tasks")?);
    request.held_out_tasks = options.optional_tasks("held_out_tasks")?;
    run(monitor, move |control| {
        let outcome = Arc::new(request.run(control)?);
        let seeds =
            outcome.seeds.iter().map(|seed| json!({ "log": seed.log, "params": matrices(&seed.params) }));
        let mut reply = Reply::new(json!({
            "summary": *outcome, "settings": outcome.recipe().settings(), "seeds": Value::from_iter(seeds),
            "table": table(&outcome.table(), None), "history": table(&outcome.history(), None),
            "remarks": all_spelled(outcome.notes()), "trained": outcome.trained().to_json(),
        }));
        for index in 0..outcome.seeds.len() {
            let outcome = outcome.clone();
            reply = reply.later(format!("snapshots {index}"), move |_| {
                Ok(Value::from_iter(outcome.seeds[index].snapshots.iter().map(matrices)).into())
            });
        }
        Ok(reply
            .later("gallery", move |_| outcome.figures().map(|drawn| gallery(&drawn, outcome.page(&drawn)))))
    })
}

/// The request of `inspect`, but for its `params`.
pub fn inspect_request(options: &Options<'_>) -> PyResult<inspect::Request> {
    let mut request: inspect::Request = options.request(&["params", "tasks"])?;
    request.tasks = options.optional_tasks("tasks")?;
    Ok(request)
}

/// What Python's `read_inspection` reads.
pub fn inspection(outcome: inspect::Outcome) -> Reply {
    let params = outcome.matrices.as_ref().map(|own| matrices(&own.params));
    let reply = Reply::new(json!({
        "outcome": outcome, "params": params, "text": spelled(&outcome.text(false).into()),
        "remarks": all_spelled(outcome.notes()), "latex": outcome.latex(),
        "table": outcome.table().map(|own| table(&own, Some(outcome.latex()))),
    }));
    reply.later("gallery", move |_| outcome.figures().map(|drawn| gallery(&drawn, outcome.page(&drawn))))
}

#[pyfunction(name = "inspect")]
fn inspect_params(monitor: &Bound<'_, PyAny>, options: Options<'_>) -> PyResult<Reply> {
    let mut request = inspect_request(&options)?;
    request.params = options.params("params")?;
    run(monitor, move |control| Ok(inspection(request.run(control)?)))
}

#[pyfunction]
pub fn landscape(monitor: &Bound<'_, PyAny>, options: Options<'_>) -> PyResult<Reply> {
    let mut request: plot::landscape::Request = options.request(&["towards", "tasks"])?;
    (request.towards, request.tasks) = (options.all_params("towards")?, options.tasks("tasks")?);
    run(monitor, move |control| Ok(Reply::new(figure(&request.run(control)?.figure))))
}

#[pyfunction]
pub fn context_curve(monitor: &Bound<'_, PyAny>, options: Options<'_>) -> PyResult<Reply> {
    let mut request = plot::context::Request::new(options.params("params")?, options.tasks("tasks")?);
    request.depth = options.optional("depth")?;
    request.length = options.optional("length")?.unwrap_or(request.length);
    request.seed = options.optional("seed")?.unwrap_or(request.seed);
    run(monitor, move |control| Ok(Reply::new(figure(&request.run(control)?.figure))))
}

/// Adds what this file defines to the native module.
pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(context_curve, module)?)?;
    module.add_function(wrap_pyfunction!(inspect_params, module)?)?;
    module.add_function(wrap_pyfunction!(landscape, module)?)?;
    module.add_function(wrap_pyfunction!(train, module)?)
}
