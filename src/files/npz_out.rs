//! An `.npz` file that `numpy.load` opens without pickles.

use std::io::{self, Cursor, Write};

use npyz::{AutoSerialize, DType, Serialize, WriteOptions, WriterBuilder};
use serde_json::Value;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use crate::error::{Error, Result};

/// Each array's name and its `.npy` bytes.
pub(super) struct Npz(Vec<(String, io::Result<Vec<u8>>)>);

impl Npz {
    /// Each string or number of the object `scalars`, as an array with no axes.
    pub fn of_scalars(scalars: &Value) -> Self {
        let mut npz = Self(Vec::new());
        for (name, scalar) in scalars.as_object().into_iter().flatten() {
            match (scalar.as_str(), scalar.as_i64()) {
                (Some(text), _) => {
                    let dtype = DType::parse(&format!("'<U{}'", text.chars().count()));
                    npz.0.push((name.clone(), dtype.and_then(|dtype| npy(dtype, &[], [text]))));
                }
                (_, Some(whole)) => npz.add_numbers(name, &[], [&whole]),
                _ => npz.add_numbers(name, &[], &scalar.as_f64()),
            }
        }
        npz
    }

    /// The `entries` are in row-major order.
    pub fn add_numbers<'a, V: AutoSerialize + 'a>(
        &mut self,
        name: &str,
        shape: &[usize],
        entries: impl IntoIterator<Item = &'a V>,
    ) {
        self.0.push((name.into(), npy(V::default_dtype(), shape, entries)));
    }

    pub fn into_bytes(self) -> Result<Vec<u8>> {
        let pack = || -> io::Result<Vec<u8>> {
            let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
            for (name, bytes) in self.0 {
                let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
                zip.start_file(format!("{name}.npy"), stored)?;
                zip.write_all(&bytes?)?;
            }
            Ok(zip.finish()?.into_inner())
        };
        pack().map_err(|error| Error::input(error.to_string()))
    }
}

fn npy<'a, V: Serialize + ?Sized + 'a>(
    dtype: DType,
    shape: &[usize],
    entries: impl IntoIterator<Item = &'a V>,
) -> io::Result<Vec<u8>> {
    let (mut bytes, shape) = (Vec::new(), Vec::from_iter(shape.iter().map(|length| *length as u64)));
    let mut writer = WriteOptions::new().dtype(dtype).shape(&shape).writer(&mut bytes).begin_nd()?;
    entries.into_iter().try_for_each(|entry| writer.push(entry))?;
    writer.finish()?;
    Ok(bytes)
}
