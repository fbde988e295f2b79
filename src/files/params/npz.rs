//! Writes matrices in the shape of θ, with their model, as `.npz`.

use serde_json::{Value, json};

use super::matrices::{heads, parts};
use super::model::{self, model_to_json};
use super::trained::{self, Trained};
use crate::error::{Error, Result};
use crate::files::npz_out::Npz;
use crate::files::stamp::stamp;
use crate::files::writer::Destination;
use crate::model::Params;

/// The bytes of a file with `P` and `Q`, their model, the stamp, and each string or number of the object
/// `scalars` as an array with no axes.
pub fn matrices_npz(kind: &str, matrices: &Params<f64>, scalars: Value) -> Result<Vec<u8>> {
    pack(kind, &[matrices], matrices.depth().as_slice(), scalars)?.into_bytes()
}

/// Writes a training log: θ at each snapshot, and as `xs` how far training had come at each. There is
/// at least one, and all have the same shape.
pub fn save_snapshots(
    out: &Destination,
    snapshots: &[(usize, Params<f64>)],
    trained: &Trained,
) -> Result<()> {
    let (steps, all): (Vec<i64>, Vec<_>) =
        snapshots.iter().map(|(step, params)| (*step as i64, params)).unzip();
    let scalars = trained.to_json().map(|trained| json!({ trained::KEY: trained.to_string() }));
    let packed = pack("params", &all, &[all.len(), all[0].depth().unwrap_or(1)], scalars.unwrap_or_default());
    let bytes = packed.and_then(|mut npz| {
        npz.add_numbers("xs", &[steps.len()], &steps);
        npz.into_bytes()
    });
    out.write(bytes.map_err(|error| error.at(out.path().display()))?)
}

/// `leading` are the axes before those of one layer.
fn pack(kind: &str, all: &[&Params<f64>], leading: &[usize], mut scalars: Value) -> Result<Npz> {
    all.iter().copied().try_for_each(check_finite)?;
    let (model, size) = (all[0].model(), all[0].layers()[0].p.nrows());
    if !model.is_standard() {
        scalars[model::ARRAY] = Value::from(model_to_json(model)).to_string().into();
    }
    if let Some(ties) = model::ties_to_json(all[0]) {
        scalars[model::TIED] = ties.to_string().into();
    }
    let mut npz = Npz::of_scalars(&stamp(kind, scalars));
    let shape = [leading, heads(model).as_slice(), &[size; 2]].concat();
    for (name, part) in parts() {
        let layers = all.iter().flat_map(|params| params.layers());
        let by_rows: Vec<_> = layers.map(|layer| part(layer).transpose()).collect();
        npz.add_numbers(name, &shape, by_rows.iter().flatten());
    }
    Ok(npz)
}

pub(super) fn check_finite(matrices: &Params<f64>) -> Result<()> {
    if matrices.entries().all(|entry| entry.is_finite()) {
        return Ok(());
    }
    Err(Error::input("an entry is not a finite float64; exact and certified numbers can be written as .json"))
}
