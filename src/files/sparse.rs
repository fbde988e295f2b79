//! The array in an `.npz` file of `scipy.sparse.save_npz`.

use super::archive::Archive;
use super::array::{Array, Width, check_held};
use super::tensor;
use crate::error::{Error, Result};
use crate::number::Real;

pub(super) fn is_sparse(archive: &Archive<'_>) -> bool {
    ["format", "shape", "data"].iter().all(|name| archive.has(name))
}

pub(super) fn read<T: Real>(archive: &Archive<'_>, width: Width) -> Result<Array<T>> {
    let damaged = || Error::input("its indices do not fit its shape and data; save it again");
    let whole = |name: &str| -> Result<Vec<i64>> {
        let numbers = archive.array::<f64>(name, Width::Any)?.ok_or_else(damaged)?.entries;
        Ok(numbers.into_iter().map(|number| number as i64).collect())
    };
    let lengths = whole("shape")?;
    let shape: Vec<usize> =
        lengths.iter().map(|&length| length.try_into().map_err(|_| damaged())).collect::<Result<_>>()?;
    width.check_shape(&shape)?;
    check_held(tensor::count(&shape))?;
    let data = archive.array::<T>("data", Width::Any)?.ok_or_else(damaged)?;
    // For each entry, the row of a CSR matrix or the column of a CSC one.
    let compressed = || -> Result<Vec<i64>> {
        let starts = whole("indptr")?;
        let line = |entry: i64| starts.partition_point(|start| *start <= entry) as i64 - 1;
        Ok((0..data.entries.len() as i64).map(line).collect())
    };
    let format = archive.text("format")?.unwrap_or_default();
    // For each axis, the index of each entry.
    let axes: Vec<Vec<i64>> = match &*format {
        "csr" if shape.len() == 1 => vec![whole("indices")?],
        "csr" => vec![compressed()?, whole("indices")?],
        "csc" => vec![whole("indices")?, compressed()?],
        "coo" if archive.has("coords") && data.entries.is_empty() => vec![Vec::new(); shape.len()],
        "coo" if archive.has("coords") => {
            whole("coords")?.chunks(data.entries.len()).map(Vec::from).collect()
        }
        "coo" => vec![whole("row")?, whole("col")?],
        // Entry j of a diagonal is in column j, and those that fall outside are padding.
        "dia" => {
            let (offsets, length) = (whole("offsets")?, data.shape.last().copied().unwrap_or(0) as i64);
            let diagonal =
                |offset: i64| (0..length).map(move |column| (column.saturating_sub(offset), column));
            let (rows, columns) = offsets.into_iter().flat_map(diagonal).take(data.entries.len() + 1).unzip();
            vec![rows, columns]
        }
        _ => {
            return Err(Error::input(format!(
                "the sparse format `{format}` is not read; save `matrix.tocsr()`"
            )));
        }
    };
    if axes.len() != shape.len() || axes.iter().any(|indices| indices.len() != data.entries.len()) {
        return Err(damaged());
    }
    let mut entries = vec![T::zero(); tensor::count(&shape)];
    for (number, entry) in data.entries.into_iter().enumerate() {
        let offset = axes.iter().zip(&lengths).try_fold(0, |offset: i64, (indices, length)| {
            (0..*length)
                .contains(&indices[number])
                .then(|| offset.saturating_mul(*length).saturating_add(indices[number]))
        });
        match offset {
            Some(offset) => entries[offset as usize] += entry,
            None if format == "dia" => {}
            None => return Err(damaged()),
        }
    }
    Ok(Array { epsilon: data.epsilon, ..Array::new(shape, entries) })
}
