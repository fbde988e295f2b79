//! `ictd._native`: the calls of the library, for the Python package around it.
//!
//! A command takes a dict of options, and gives a [`Reply`](reply::Reply). Defaults, types and
//! documentation are in Python, and `ictd/_native.pyi` describes this module to it.

#![forbid(unsafe_code)]

mod case;
mod claim;
mod commands;
mod files;
mod fraction;
mod judged;
mod network;
mod number;
mod options;
mod prove;
mod reply;
mod session;
mod specs;
mod tape;
mod task;

use std::ffi::OsString;

use pyo3::prelude::*;

/// As in the program. Python's own objects keep their allocator.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Runs the `ictd` program, and gives its exit status.
#[pyfunction]
fn run_program(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
    py.detach(|| ictd::run_program_on(arguments))
}

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
    module.add_function(wrap_pyfunction!(run_program, module)?)?;
    case::register(module)?;
    commands::claims::register(module)?;
    commands::equilibrium::register(module)?;
    commands::inputs::register(module)?;
    commands::limit::register(module)?;
    commands::neu::register(module)?;
    commands::training::register(module)?;
    files::register(module)?;
    judged::register(module)?;
    network::register(module)?;
    number::register(module)?;
    prove::register(module)?;
    reply::register(module)?;
    task::register(module)
}
