//! The `format` and `version` that every written file carries.

use serde_json::{Value, json};

use super::array::Array;
use crate::error::{Error, Result};

/// The version of a kind of file that this release writes. It reads that one and every earlier one.
fn newest(kind: &str) -> u64 {
    match kind {
        "params" | "tasks" | "witness" => 3,
        "update" | "run" | "equilibrium" => 2,
        _ => 1,
    }
}

/// The object `body`, with `"format": "ictd-<kind>"` and the newest version in front.
pub fn stamp(kind: &str, body: Value) -> Value {
    let mut stamped = json!({ "format": format!("ictd-{kind}"), "version": newest(kind) });
    if let (Some(stamped), Value::Object(body)) = (stamped.as_object_mut(), body) {
        stamped.extend(body);
    }
    stamped
}

/// Refuses another kind of file, or a newer version. A file that a person typed needs no stamp.
pub fn check_stamp(kind: &str, format: Option<&str>, version: Option<u64>) -> Result<()> {
    if let Some(format) = format.filter(|format| format.strip_prefix("ictd-") != Some(kind)) {
        return Err(Error::input(format!(
            "its format is `{format}`, but `ictd-{kind}` is needed here; check which file goes where"
        )));
    }
    let newest = newest(kind);
    match version {
        Some(version) if version > newest => Err(Error::input(format!(
            "its format version is {version}, but this ictd reads up to version {newest}; upgrade ictd"
        ))),
        _ => Ok(()),
    }
}

/// The version in a file, however its number is spelled.
pub(super) fn version(stored: Option<Array<f64>>) -> Result<Option<u64>> {
    match stored.as_ref().map(|array| &array.entries[..]) {
        None => Ok(None),
        Some(&[version]) if version >= 1.0 && version.fract() == 0.0 => Ok(Some(version as u64)),
        Some(_) => Err(Error::input("version: give a whole number from 1")),
    }
}
