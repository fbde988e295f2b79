//! Programs, scripts and stored files that worked with a release still do.
//!
//! Change one of these tests only for a break whose upgrade step is in `CHANGELOG.md`.

mod api;
#[cfg(feature = "cli")]
mod commands;
mod stored;

use std::path::{Path, PathBuf};

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures").join(name)
}
