//! Writes matrices as an `.npz` file that `numpy.load` opens without pickles.

use std::io::{self, Cursor, Write};
use std::path::Path;

use nalgebra::DMatrix;
use npyz::{AutoSerialize, DType, Serialize, WriteOptions, WriterBuilder};
use serde_json::Value;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use super::{stamp, write_atomic};
use crate::error::{Error, Result};
use crate::model::{Layer, Params};

/// Writes `P` and `Q`, the stamp, and each string or number of the object `scalars` as an array
/// with no axes.
pub fn write_npz(path: &Path, kind: &str, matrices: &Params<f64>, scalars: Value) -> Result<()> {
    check_finite(matrices).map_err(|error| error.at(path.display()))?;
    let bytes = pack(matrices, &stamp(kind, scalars));
    write_atomic(path, &bytes.map_err(|error| Error::input(format!("{}: {error}", path.display())))?)
}

pub(super) fn check_finite(matrices: &Params<f64>) -> Result<()> {
    if matrices.entries().all(|entry| entry.is_finite()) {
        return Ok(());
    }
    Err(Error::input("an entry is not a finite float64; exact and certified numbers can be written as .json"))
}

fn pack(matrices: &Params<f64>, scalars: &Value) -> io::Result<Vec<u8>> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    let mut add = |name: &str, bytes: Vec<u8>| {
        let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
        zip.start_file(format!("{name}.npy"), stored)?;
        zip.write_all(&bytes)
    };
    for (name, scalar) in scalars.as_object().into_iter().flatten() {
        let bytes = match (scalar.as_str(), scalar.as_i64()) {
            (Some(text), _) => npy(DType::parse(&format!("'<U{}'", text.chars().count()))?, &[], [text]),
            (_, Some(whole)) => npy(i64::default_dtype(), &[], [&whole]),
            _ => npy(f64::default_dtype(), &[], &scalar.as_f64()),
        };
        add(name, bytes?)?;
    }
    let size = 2 * matrices.dimension() + 1;
    let shape: Vec<u64> = matrices.depth().into_iter().chain([size; 2]).map(|length| length as u64).collect();
    let stack = |part: fn(&Layer<f64>) -> &DMatrix<f64>| {
        let by_rows: Vec<_> = matrices.layers().iter().map(|layer| part(layer).transpose()).collect();
        npy(f64::default_dtype(), &shape, by_rows.iter().flatten())
    };
    add("P", stack(|layer| &layer.p)?)?;
    add("Q", stack(|layer| &layer.q)?)?;
    Ok(zip.finish()?.into_inner())
}

fn npy<'a, V: Serialize + ?Sized + 'a>(
    dtype: DType,
    shape: &[u64],
    entries: impl IntoIterator<Item = &'a V>,
) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut writer = WriteOptions::new().dtype(dtype).shape(shape).writer(&mut bytes).begin_nd()?;
    entries.into_iter().try_for_each(|entry| writer.push(entry))?;
    writer.finish()?;
    Ok(bytes)
}
