//! Writes parameters in the format that the file's name asks for.

use std::path::Path;

use nalgebra::Scalar;
use serde_json::{Value, json};

use super::json::stamped;
use super::npz::{check_finite, matrices_npz};
use super::trained::{self, Trained};
use crate::error::Result;
use crate::files::format::{MATRIX_EXTENSIONS, has_npz_name};
use crate::files::json_out::{check_readable, exact_number, json_text};
use crate::files::writer::{Destination, Writer};
use crate::model::Params;
use crate::number::Rational;

/// Writes parameters and their model atomically: exactly as JSON, or as the nearest `float64`s if the
/// name ends in `.npz`.
pub fn write_params(path: impl AsRef<Path>, params: &Params) -> Result<()> {
    save_params(&Writer::default().named(path, MATRIX_EXTENSIONS)?, params, &Trained::default())
}

/// [`write_params`], with the setting that they were trained in.
pub fn save_params(out: &Destination, params: &Params, trained: &Trained) -> Result<()> {
    save(out, params, trained, exact_number, Rational::to_f64)
}

/// [`save_params`] for floats. JSON gets the shortest decimal that rounds to each.
pub fn save_float_params(out: &Destination, params: &Params<f64>, trained: &Trained) -> Result<()> {
    check_finite(params).map_err(|error| error.at(out.path().display()))?;
    save(out, params, trained, |number| (*number).into(), |number| *number)
}

fn save<T: Scalar>(
    out: &Destination,
    params: &Params<T>,
    trained: &Trained,
    number: fn(&T) -> Value,
    float: fn(&T) -> f64,
) -> Result<()> {
    let bytes = if has_npz_name(out.path()) {
        let scalars = trained.to_json().map(|trained| json!({ trained::KEY: trained.to_string() }));
        matrices_npz("params", &params.map(float), scalars.unwrap_or_default())
    } else {
        let text = json_text(&stamped(params, trained, number));
        check_readable(&text).map(|()| text.into_bytes())
    };
    out.write(bytes.map_err(|error| error.at(out.path().display()))?)
}
