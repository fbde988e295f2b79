//! Reads files, within the limit on their size.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use crate::error::{Error, Result};
use crate::limits;

/// The text of a file. Its errors name the file.
pub fn read_text(path: &Path) -> Result<String> {
    let bytes = Disk::default().bytes(path).map_err(|error| error.at(path.display()))?;
    Ok(text(&bytes).into_owned())
}

pub(super) fn text(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// Reads files. It and its clones keep what a pipe gave, which could not be read again.
#[derive(Clone, Debug, Default)]
pub struct Disk {
    pipes: Arc<Mutex<BTreeMap<PathBuf, Arc<Vec<u8>>>>>,
}

impl Disk {
    pub(super) fn bytes(&self, path: &Path) -> Result<Arc<Vec<u8>>> {
        let mut pipes = self.pipes.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(bytes) = pipes.get(path) {
            return Ok(bytes.clone());
        }
        let failed = |error: io::Error| Error::input(format!("cannot read the file: {error}"));
        let file = File::open(path).map_err(failed)?;
        let metadata = file.metadata().map_err(failed)?;
        check_size(metadata.len(), "bytes in a file")?;
        // A pipe has no size until it has been read.
        let mut bytes = Vec::with_capacity(metadata.len() as usize);
        file.take(limits::FILE_BYTES as u64 + 1).read_to_end(&mut bytes).map_err(failed)?;
        check_size(bytes.len() as u64, "bytes in a file")?;
        let bytes = Arc::new(bytes);
        if !metadata.is_file() {
            pipes.insert(path.into(), bytes.clone());
        }
        Ok(bytes)
    }
}

pub(super) fn check_size(bytes: u64, what: &str) -> Result<()> {
    let remedy = "save only the arrays or tasks that you need";
    limits::at_most(bytes.try_into().unwrap_or(usize::MAX), limits::FILE_BYTES, what, remedy)
}
