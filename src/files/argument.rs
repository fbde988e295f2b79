//! An array given as an option: typed out, or as the name of a file.

use std::path::Path;

use serde_json::Value;

use super::archive::Archive;
use super::array::{Array, Width};
use super::disk::{self, Disk};
use super::format::Format;
use super::{explicit, json_array, sparse, table};
use crate::control::Control;
use crate::error::{Error, Result};
use crate::number::Rational;

/// Reads `1,1/2`, the rows `1,0;0,1`, JSON, or the one array of a file.
pub fn read_array(disk: &Disk, text: &str, width: Width, control: &Control) -> Result<Array<Rational>> {
    // The only letters in a typed array are those of an exponent and of -inf.
    if text.replace("-inf", "").contains(|letter: char| letter.is_alphabetic() && !"eE".contains(letter)) {
        return from_file(disk, text, width, control).map_err(|error| error.at(text));
    }
    if text.trim_start().starts_with('[') {
        return json_array::read(text, width);
    }
    let row = |row: &str| row.split(',').collect::<Value>();
    let rows = if text.contains(';') { text.split(';').map(row).collect() } else { row(text) };
    json_array::read(&rows.to_string(), width)
}

fn from_file(disk: &Disk, name: &str, width: Width, control: &Control) -> Result<Array<Rational>> {
    let (format, bytes) = Format::open(disk, Path::new(name))?;
    match format {
        Format::Json => json_array::read(&disk::text(&bytes), width),
        Format::Table => table::read(&disk::text(&bytes), width, name, control),
        Format::Rewards { has_counts } if width == Width::Rewards => {
            explicit::rewards(&disk::text(&bytes), has_counts)
        }
        Format::Rewards { has_counts: true } => explicit::rewards(&disk::text(&bytes), true),
        Format::Rewards { .. } | Format::Transitions => {
            Err(Error::input("one array is needed here; give a CSV, .npy or JSON file"))
        }
        Format::Npy | Format::Npz | Format::Safetensors => {
            let archive = Archive::new(&bytes, format, "array")?;
            match archive.names() {
                _ if sparse::is_sparse(&archive) => sparse::read(&archive, width),
                [name] => Ok(archive.array(name, width)?.expect("it has this name")),
                _ => Err(Error::input("one array is needed here; save it alone, with numpy.save")),
            }
        }
    }
}
