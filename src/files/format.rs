//! The format of a file, which its extension decides.

use std::path::Path;
use std::sync::Arc;

use super::disk::{self, Disk};
use super::foreign;
use crate::error::{Error, Result};

/// What a file in any other format is told.
const KNOWN: &str = "its extension is not that of a format that is read, and it is not JSON. These are read: \
    .json, .npz, .npy, .safetensors, .csv, .tsv and .txt, and the .tra, .srew, .trew and .rew of PRISM and Storm. \
    Rename the file if it is one of them, or else save its arrays with numpy.savez";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Format {
    Json,
    Npz,
    Npy,
    Safetensors,
    /// CSV, TSV, or the text of `numpy.savetxt`.
    Table,
    /// The `.tra` of PRISM or Storm.
    Transitions,
    /// Their lists of rewards. PRISM's begin with counts.
    Rewards {
        has_counts: bool,
    },
}

impl Format {
    /// The format and the bytes of a file. JSON may have any name, as a pipe has.
    pub fn open(disk: &Disk, path: &Path) -> Result<(Self, Arc<Vec<u8>>)> {
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        foreign::refusal(path, &extension).map_or(Ok(()), Err)?;
        let bytes = disk.bytes(path)?;
        let format = match extension.as_str() {
            "json" => Self::Json,
            "npz" => Self::Npz,
            "npy" => Self::Npy,
            "safetensors" => Self::Safetensors,
            "csv" | "tsv" => Self::Table,
            "tra" => Self::Transitions,
            "srew" | "trew" => Self::Rewards { has_counts: true },
            "rew" => Self::Rewards { has_counts: false },
            _ if bytes.is_empty() || disk::text(&bytes).trim_start().starts_with(['{', '[']) => Self::Json,
            "txt" => Self::Table,
            _ => return Err(Error::input(KNOWN)),
        };
        Ok((format, bytes))
    }
}

/// The extensions under which matrices are written.
pub const MATRIX_EXTENSIONS: &[&str] = &["json", "npz"];

/// Whether matrices written to `path` are `.npz` and not JSON.
pub fn has_npz_name(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("npz"))
}
