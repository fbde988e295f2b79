//! `neu`.

use std::sync::Arc;

use ictd::commands;
use pyo3::prelude::*;
use serde_json::{Value, json};

use crate::options::Options;
use crate::reply::{Reply, View, entries, figure, matrices, shape, table};
use crate::session::{raise, run, spelled};

#[pyfunction]
pub fn neu(monitor: &Bound<'_, PyAny>, options: Options<'_>) -> PyResult<Reply> {
    let mut request = commands::neu::Request::new("", options.tasks("tasks")?);
    (request.params, request.depths) = (options.all_params("params")?, options.get("depth")?);
    (request.loss, request.free, request.arith) = (options.loss()?, options.free()?, options.arith()?);
    let contexts: Vec<String> = options.get("context")?;
    let contexts =
        contexts.iter().map(|text| commands::neu::contexts(text)).collect::<ictd::Result<Vec<_>>>();
    request.contexts = contexts.map_err(raise)?.concat();
    (request.digits, request.samples) = (options.get("digits")?, options.optional("samples")?);
    (request.seed, request.keep_updates) = (options.get("seed")?, options.get("keep_updates")?);
    run(monitor, move |control| {
        let outcome = Arc::new(request.run(control)?);
        let rows = outcome.rows.iter().map(|row| {
            let heavy_tail = row.heavy_tail.as_ref().map(|text| spelled(&text.into()));
            json!({
                "params": row.params, "context": row.context, "depth": row.depth, "neu": row.neu, "msve": row.msve,
                "certified": row.certified, "heavy_tail": heavy_tail,
            })
        });
        let mut reply = Reply::new(json!({
            "rows": Value::from_iter(rows), "tasks": outcome.setting.tasks, "arith": outcome.setting.arith,
            "caption": outcome.setting.caption(),
        }));
        for (index, update) in
            outcome.rows.iter().enumerate().filter_map(|(index, row)| Some((index, row.update.clone()?)))
        {
            let exact = update.clone();
            reply = reply.later(format!("values {index}"), move |_| Ok(matrices(&exact.values()).into()));
            reply = reply.later(format!("floats {index}"), move |_| {
                // The number of axes and the axes come first.
                let (floats, mut bytes) = (update.to_f64(), Vec::new());
                let axes = shape(&floats);
                let header = [axes.len()].into_iter().chain(axes).map(|length| length as f64);
                header.chain(entries(&floats).copied()).for_each(|float| bytes.extend(float.to_ne_bytes()));
                Ok(View::Floats(bytes))
            });
        }
        let drawn = outcome.clone();
        let reply = reply.later("figure", move |_| Ok(figure(&drawn.figure()?).into()));
        Ok(reply.later("table", move |_| {
            let mut shown = table(&outcome.table(), Some(outcome.latex()));
            shown["csv"] = outcome.data().csv().into();
            Ok(shown.into())
        }))
    })
}

/// Adds what this file defines to the native module.
pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(neu, module)?)
}
