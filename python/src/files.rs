//! The library's writer, for the package's `save` methods.

use std::path::PathBuf;

use ictd::internal::Writer;
use pyo3::prelude::*;

use crate::session::raise;

/// Writes the file that the user `named`, as (path, fitting extensions, text), and the files that go `beside`
/// it, as (path, text). If one of them is refused, none is written.
#[pyfunction]
fn save(
    inputs: Vec<PathBuf>,
    named: (PathBuf, Vec<String>, String),
    beside: Vec<(PathBuf, String)>,
) -> PyResult<()> {
    let (writer, (path, extensions, text)) = (Writer::sparing(inputs), named);
    let extensions: Vec<&str> = extensions.iter().map(String::as_str).collect();
    let mut files = vec![(writer.named(path, &extensions).map_err(raise)?, text)];
    for (path, text) in beside {
        files.push((writer.derived(path).map_err(raise)?, text));
    }
    files.into_iter().try_for_each(|(file, text)| file.write(text)).map_err(raise)
}

/// Adds what this file defines to the native module.
pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(save, module)?)
}
