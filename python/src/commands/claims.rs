//! `check`, `search` and `replay`.

use ictd::claim::Proposition;
use ictd::commands;
use ictd::commands::replay::Source;
use ictd::commands::search::Evidence;
use pyo3::prelude::*;
use serde_json::{Value, json};

use crate::claim::proposition;
use crate::options::Options;
use crate::reply::{Reply, table};
use crate::session::{Session, spelled};

fn evidence(evidence: Option<&Evidence>) -> Value {
    evidence.map_or(Value::Null, |evidence| {
        json!({
            "json": evidence.witness.to_json(), "text": evidence.to_string(), "latex": evidence.latex(),
            "curve": evidence.curve, "in_the_limit": evidence.in_the_limit,
        })
    })
}

fn propositions(options: &Options<'_>, session: &Session<'_, '_>) -> PyResult<Vec<Proposition>> {
    options
        .get::<Vec<Options<'_>>>("claims")?
        .iter()
        .map(|claim| proposition(claim, session.caller()))
        .collect()
}

/// The name and the statement of each built-in claim.
#[pyfunction]
pub fn claims() -> Vec<(String, String)> {
    Proposition::all().iter().map(|claim| (claim.id().into(), claim.statement().into())).collect()
}

#[pyfunction]
pub fn check(monitor: &Bound<'_, PyAny>, options: Options<'_>) -> PyResult<Reply> {
    let session = Session::new(monitor);
    let mut request: commands::check::Request = options.request(&["claims", "params", "tasks"])?;
    request.claims = propositions(&options, &session)?;
    (request.params, request.tasks) = (options.optional_params("params")?, options.optional_tasks("tasks")?);
    session.run(move |control| {
        let outcome = request.run(control)?;
        let rows = outcome.claims.iter().map(|row| {
            json!({
                "outcome": row, "qualified": row.qualified_verdict(), "details": spelled(&row.details()),
                "evidence": evidence(row.evidence.as_ref()),
            })
        });
        Ok(Reply::new(json!({
            "rows": Value::from_iter(rows), "table": table(&outcome.table(), Some(outcome.latex())),
            "summary": outcome.summary(), "page": outcome.html(),
        })))
    })
}

#[pyfunction]
pub fn check_assumptions(monitor: &Bound<'_, PyAny>, options: Options<'_>) -> PyResult<Reply> {
    let session = Session::new(monitor);
    let mut request: commands::check::assumptions::Request = options.request(&["claims"])?;
    request.claims = propositions(&options, &session)?;
    session.run(move |control| {
        let outcome = request.run(control)?;
        let rows = outcome.assumptions.iter();
        let rows = rows.map(|row| json!({ "outcome": row, "words": row.words(), "evidence": evidence(row.evidence.as_ref()) }));
        Ok(Reply::new(json!({ "rows": Value::from_iter(rows), "table": table(&outcome.table(), Some(outcome.latex())) })))
    })
}

#[pyfunction]
pub fn search(monitor: &Bound<'_, PyAny>, options: Options<'_>) -> PyResult<Reply> {
    let session = Session::new(monitor);
    let mut request: commands::search::Request = options.request(&["claim", "params", "rivals_on"])?;
    request.claim = proposition(&options.get("claim")?, session.caller())?;
    request.params = options.optional_params("params")?;
    request.rivals_on = options.optional_tasks("rivals_on")?;
    session.run(move |control| {
        let outcome = request.run(control)?;
        let rivals = outcome.rival_tables().into_iter();
        let rivals = rivals.map(|(caption, rivals)| json!([caption, table(&rivals, Some(rivals.latex(&caption)))]));
        Ok(Reply::new(json!({
            "outcome": outcome, "text": spelled(&outcome.text()), "evidence": evidence(outcome.tried.evidence.as_ref()),
            "rivals": Value::from_iter(rivals),
        })))
    })
}

#[pyfunction]
pub fn replay(monitor: &Bound<'_, PyAny>, options: Options<'_>) -> PyResult<Reply> {
    let session = Session::new(monitor);
    let source = match options.optional("text")? {
        Some(text) => Source::Text(text),
        None => Source::File(options.get("path")?),
    };
    let mut request = commands::replay::Request::new(source);
    request.claim =
        options.optional("claim")?.map(|claim| proposition(&claim, session.caller())).transpose()?;
    session.run(move |control| {
        let outcome = request.run(control)?;
        Ok(Reply::new(json!({
            "confirmed": outcome.is_confirmed(), "text": spelled(&outcome.to_string().into()),
            "evidence": evidence(outcome.evidence()),
        })))
    })
}

/// Adds what this file defines to the native module.
pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(check, module)?)?;
    module.add_function(wrap_pyfunction!(check_assumptions, module)?)?;
    module.add_function(wrap_pyfunction!(claims, module)?)?;
    module.add_function(wrap_pyfunction!(replay, module)?)?;
    module.add_function(wrap_pyfunction!(search, module)?)
}
