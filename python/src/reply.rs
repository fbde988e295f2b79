//! What a command gives back: JSON, and the views that are made only when they are asked for.

use std::sync::Arc;

use ictd::commands::{Figure, Table};
use ictd::control::Control;
use ictd::{Params, Result};
use pyo3::prelude::*;
use serde::Serialize;
use serde_json::{Value, json};

use crate::session::run;

/// The text of a JSON object, and the deferred views by name.
#[derive(IntoPyObject)]
pub struct Reply(String, Vec<(String, Later)>);

/// JSON text, or the bytes of `float64`s.
#[derive(IntoPyObject)]
pub enum View {
    Json(String),
    Floats(Vec<u8>),
}

/// A view that is made when it is called.
#[pyclass(frozen, module = "ictd._native")]
pub struct Later(Arc<MakeView>);

type MakeView = dyn Fn(&Control) -> Result<View> + Send + Sync;

#[pymethods]
impl Later {
    fn __call__(&self, monitor: &Bound<'_, PyAny>) -> PyResult<View> {
        let make = self.0.clone();
        run(monitor, move |control| Ok(make(control)?))
    }
}

impl Reply {
    pub fn new(body: Value) -> Self {
        Self(body.to_string(), Vec::new())
    }

    pub fn later(
        mut self,
        name: impl Into<String>,
        make: impl Fn(&Control) -> Result<View> + Send + Sync + 'static,
    ) -> Self {
        self.1.push((name.into(), Later(Arc::new(make))));
        self
    }
}

impl From<Value> for View {
    fn from(value: Value) -> Self {
        Self::Json(value.to_string())
    }
}

/// The table with its other forms. `latex` is the outcome's own, if it has one.
pub fn table(table: &Table, latex: Option<String>) -> Value {
    let latex = latex.unwrap_or_else(|| table.latex(""));
    json!({ "headings": table.headings, "rows": table.rows, "csv": table.csv(), "latex": latex })
}

/// [`table`], for rows that are made in Python.
#[pyfunction(name = "table")]
pub fn own_table(headings: Vec<String>, rows: Vec<Vec<String>>) -> String {
    let mut own = Table::default();
    (own.headings, own.rows) = (headings, rows);
    table(&own, None).to_string()
}

pub fn figure(figure: &Figure) -> Value {
    json!({
        "title": figure.title(), "caption": figure.caption(), "svg": figure.svg(), "bare_svg": figure.bare_svg(),
        "csv": figure.csv(), "data": table(figure.data(), None),
    })
}

/// Named figures, and the page that holds them.
pub fn gallery(figures: &[(&str, Figure)], page: String) -> View {
    let figures: Value = figures.iter().map(|(name, drawn)| (*name, figure(drawn))).collect();
    json!({ "figures": figures, "page": page }).into()
}

/// The axes of P and Q together: P or Q, the layer unless they are looped, the head if there are several,
/// the column and the row.
pub fn shape<T: Clone + PartialEq + std::fmt::Debug + 'static>(params: &Params<T>) -> Vec<usize> {
    let heads = Some(params.layers().len() / params.depth().unwrap_or(1)).filter(|heads| *heads > 1);
    let size = params.layers()[0].p.nrows();
    [2].into_iter().chain(params.depth()).chain(heads).chain([size, size]).collect()
}

/// The entries, in the order of [`shape`].
pub fn entries<T: Clone + PartialEq + std::fmt::Debug + 'static>(
    params: &Params<T>,
) -> impl Iterator<Item = &T> {
    let layers = params.layers();
    layers
        .iter()
        .flat_map(|layer| layer.p.as_slice())
        .chain(layers.iter().flat_map(|layer| layer.q.as_slice()))
}

pub fn matrices<T: Clone + PartialEq + std::fmt::Debug + Serialize + 'static>(params: &Params<T>) -> Value {
    json!({ "shape": shape(params), "entries": entries(params).collect::<Vec<_>>(), "model": params.model() })
}

/// Adds what this file defines to the native module.
pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<Later>()?;
    module.add_function(wrap_pyfunction!(own_table, module)?)
}
