//! `equilibrium`.

use std::sync::Arc;

use ictd::commands::equilibrium::Request;
use pyo3::prelude::*;
use serde_json::{Value, json};

use crate::options::Options;
use crate::reply::{Reply, figure, matrices, table};
use crate::session::{run, spelled};

#[pyfunction]
pub fn equilibrium(monitor: &Bound<'_, PyAny>, options: Options<'_>) -> PyResult<Reply> {
    let mut request: Request = options.request(&["tasks", "from_", "flow"])?;
    (request.tasks, request.from) = (options.tasks("tasks")?, options.optional_params("from_")?);
    let draws_flow: bool = options.get("flow")?;
    run(monitor, move |control| {
        let outcome = Arc::new(request.run(control)?);
        let flows = request.depths.iter().filter(|_| draws_flow);
        let flows = flows.map(|&depth| Ok(json!([depth, figure(&outcome.flow_figure(depth, control)?)])));
        let remarks: Vec<String> = outcome.remarks().iter().map(|line| spelled(&line.into())).collect();
        let params = outcome.equilibria.iter().map(|own| {
            let mut params = matrices(own.params.as_ref()?);
            params["trained"] = json!({ "depth": own.depth, "context": request.context });
            Some(params)
        });
        let reply = Reply::new(json!({
            "equilibria": outcome.equilibria, "params": Value::from_iter(params), "heading": outcome.heading(),
            "table": table(&outcome.table(), None), "remarks": remarks, "certificate": outcome.certificate(),
            "block_names": outcome.block_names(), "flows": flows.collect::<ictd::Result<Value>>()?,
        }));
        Ok(reply.later("figure", move |_| Ok(figure(&outcome.depth_figure()?).into())))
    })
}

/// Adds what this file defines to the native module.
pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(equilibrium, module)?)
}
