//! `neu`.

use std::sync::Arc;

use ictd::commands::neu::{Outcome, Request, Update};
use pyo3::prelude::*;
use serde_json::{Value, json};

use crate::options::Options;
use crate::reply::{Reply, View, entries, figure, matrices, shape, table};
use crate::session::run;

#[pyfunction]
pub fn neu(monitor: &Bound<'_, PyAny>, options: Options<'_>) -> PyResult<Reply> {
    let mut request = request(&options)?;
    request.params = options.all_params("params")?;
    run(monitor, move |control| Ok(reply(request.run(control)?)))
}

/// The request, without its parameters.
pub fn request(options: &Options<'_>) -> PyResult<Request> {
    let mut request: Request = options.request(&["params", "tasks", "model"])?;
    request.tasks = options.tasks("tasks")?;
    Ok(request)
}

/// The rows, with Δ and the other views to be made when they are asked for.
pub fn reply(mut outcome: Outcome) -> Reply {
    let updates: Vec<Option<Update>> = outcome.rows.iter_mut().map(|row| row.update.take()).collect();
    let Outcome { setting, rows, .. } = &outcome;
    let mut reply = Reply::new(json!({ "rows": rows, "arith": setting.arith, "caption": setting.caption() }));
    for (index, update) in
        updates.into_iter().enumerate().filter_map(|(index, update)| Some((index, update?)))
    {
        let exact = update.clone();
        reply = reply.later(format!("values {index}"), move |_| Ok(values(&exact).into()));
        reply = reply.later(format!("floats {index}"), move |_| Ok(floats(&update)));
    }
    let outcome = Arc::new(outcome);
    let drawn = outcome.clone();
    reply.later("figure", move |_| Ok(figure(&drawn.figure()?).into())).later("table", move |_| {
        let mut shown = table(&outcome.table(), Some(outcome.latex()));
        shown["csv"] = outcome.data().csv().into();
        Ok(shown.into())
    })
}

fn values(update: &Update) -> Value {
    if update.is_flat() { json!(Vec::from_iter(update.flat_values())) } else { matrices(&update.values()) }
}

/// The entries. Those of P and Q come after the number of axes and the axes.
fn floats(update: &Update) -> View {
    if update.is_flat() {
        return View::Floats(update.flat_f64().flat_map(f64::to_ne_bytes).collect());
    }
    let floats = update.to_f64();
    let axes = shape(&floats);
    let header = [axes.len()].into_iter().chain(axes).map(|length| length as f64);
    View::Floats(header.chain(entries(&floats).copied()).flat_map(f64::to_ne_bytes).collect())
}

/// Adds what this file defines to the native module.
pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(neu, module)?)
}
