//! `prove` and `explain`.

use pyo3::prelude::*;

/// Adds what this file defines to the native module.
pub fn register(_module: &Bound<'_, PyModule>) -> PyResult<()> {
    Ok(())
}
