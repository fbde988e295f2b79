//! An array that is given as an option: typed out, as the name of a file, or held in memory.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize, Serializer};
use serde_json::Value;

use super::archive::Archive;
use super::array::{Array, Width};
use super::disk::{self, Disk};
use super::format::Format;
use super::memory::Arrays;
use super::{explicit, json_array, sparse, table};
use crate::control::Control;
use crate::error::{Error, Result};
use crate::number::Rational;

/// One array for an option. It is made from a text or from [`Arrays`] that hold just that array.
///
/// The text is numbers such as `1,0;0,1/2`, with `;` between rows; or JSON; or the name of a file.
#[derive(Clone, Debug, Deserialize)]
#[serde(from = "String")]
pub struct ArraySpec(Source);

#[derive(Clone, Debug)]
enum Source {
    Text(String),
    Held(Arc<Arrays>),
}

/// What reading an option's array needs besides the array.
#[derive(Clone, Copy)]
pub struct ArrayReader<'a> {
    pub disk: &'a Disk,
    /// Whether a row or a column of a CSV file that counts 0, 1, 2, … is known to be data.
    pub no_labels: bool,
    pub control: &'a Control,
}

impl ArraySpec {
    pub(crate) fn text(&self) -> Option<&str> {
        if let Source::Text(text) = &self.0 { Some(text) } else { None }
    }

    /// The text, if it is a word such as `uniform`, and neither numbers nor the name of a file.
    pub(crate) fn word(&self) -> Option<&str> {
        self.text().filter(|text| text.starts_with(char::is_alphabetic) && !text.contains(['.', '/']))
    }
}

impl ArrayReader<'_> {
    pub fn read(self, spec: &ArraySpec, width: Width) -> Result<Array<Rational>> {
        let text = match &spec.0 {
            Source::Held(arrays) => return only_array(&Archive::in_memory(arrays), width),
            Source::Text(text) => text,
        };
        // The only letters in a typed array are those of an exponent and of -inf.
        if text.replace("-inf", "").contains(|letter: char| letter.is_alphabetic() && !"eE".contains(letter))
        {
            return self.file(text, width).map_err(|error| error.at(text));
        }
        if text.trim_start().starts_with('[') {
            return json_array::read(text, width);
        }
        let row = |row: &str| row.split(',').collect::<Value>();
        let rows = if text.contains(';') { text.split(';').map(row).collect() } else { row(text) };
        json_array::read(&rows.to_string(), width)
    }

    fn file(self, name: &str, width: Width) -> Result<Array<Rational>> {
        let (format, bytes) = Format::open(self.disk, Path::new(name))?;
        match format {
            Format::Json => json_array::read(&disk::text(&bytes), width),
            Format::Table => table::read(&disk::text(&bytes), width, self.no_labels, name, self.control),
            Format::Rewards { has_counts } if has_counts || width == Width::Rewards => {
                explicit::rewards(&disk::text(&bytes), has_counts)
            }
            Format::Rewards { .. } | Format::Transitions => {
                Err(Error::input("one array is needed here; give a CSV, .npy or JSON file"))
            }
            Format::Npy | Format::Npz | Format::Safetensors => {
                only_array(&Archive::new(&bytes, format, "array")?, width)
            }
        }
    }
}

fn only_array(archive: &Archive<'_>, width: Width) -> Result<Array<Rational>> {
    match archive.names() {
        _ if sparse::is_sparse(archive) => sparse::read(archive, width),
        [name] => Ok(archive.array(name, width)?.expect("it has this name")),
        _ => Err(Error::input("one array is needed here; save it alone, with numpy.save")),
    }
}

impl From<String> for ArraySpec {
    fn from(text: String) -> Self {
        Self(Source::Text(text))
    }
}

impl From<&str> for ArraySpec {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl From<Arrays> for ArraySpec {
    fn from(arrays: Arrays) -> Self {
        Self(Source::Held(arrays.into()))
    }
}

/// Its text. An array in memory is written out as JSON, so that a result records what it was made from.
impl fmt::Display for ArraySpec {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let arrays = match &self.0 {
            Source::Text(text) => return formatter.write_str(text),
            Source::Held(arrays) => arrays,
        };
        let Ok(array) = only_array(&Archive::in_memory(arrays), Width::Rewards) else {
            return formatter.write_str("the given array");
        };
        let mut items: Vec<Value> = array.entries.iter().map(|entry| entry.to_string().into()).collect();
        array.forbidden.iter().for_each(|&entry| items[entry] = "-inf".into());
        for &length in array.shape.iter().skip(1).rev() {
            items = items.chunks(length.max(1)).map(Value::from).collect();
        }
        Value::from(items).fmt(formatter)
    }
}

impl Serialize for ArraySpec {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
