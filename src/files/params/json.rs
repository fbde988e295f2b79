//! Parameters as JSON.

use nalgebra::Scalar;
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::matrices::{self, assemble, matrices_to_json};
use super::model::{self, model_to_json};
use super::read::Facts;
use super::trained::{self, Trained};
use crate::error::{Error, Result};
use crate::files::array::{Array, Width};
use crate::files::json::Object;
use crate::files::json_out::exact_number;
use crate::files::stamp::stamp;
use crate::model::Params;
use crate::number::{Rational, Real};

const EXAMPLE: &str = r#"an object {"P": [[…], …], "Q": [[…], …]}"#;

/// The parameters exactly, with their model and without a stamp.
pub fn params_to_json(params: &Params) -> Value {
    body(params, &Trained::default(), exact_number)
}

/// [`params_to_json`] as a whole file.
pub fn params_file(params: &Params, trained: &Trained) -> Value {
    stamped(params, trained, exact_number)
}

pub(super) fn stamped<T: Scalar>(params: &Params<T>, trained: &Trained, number: fn(&T) -> Value) -> Value {
    stamp("params", body(params, trained, number))
}

fn body<T: Scalar>(params: &Params<T>, trained: &Trained, number: fn(&T) -> Value) -> Value {
    let mut body = matrices_to_json(params, number);
    let keys = model_to_json(params.model()).into_iter().chain(other_keys(params, trained));
    keys.for_each(|(key, value)| body[key] = value);
    body
}

/// The keys `tied` and `trained`, where they have something to say.
pub fn other_keys<T: Scalar>(params: &Params<T>, trained: &Trained) -> Map<String, Value> {
    let keys = [(model::TIED, model::ties_to_json(params)), (trained::KEY, trained.to_json())];
    keys.into_iter().filter_map(|(key, value)| Some((key.into(), value?))).collect()
}

/// The inverse of [`params_to_json`].
pub fn params_from_json(raw: &RawValue) -> Result<Params> {
    from_object(&Object::parse(raw.get(), EXAMPLE)?)
}

/// The parameters of a file. That may be a certificate of equilibrium, among whose points `point` chooses.
pub(super) fn from_text<T: Real>(text: &str, point: Option<usize>, facts: &mut Facts) -> Result<Params<T>> {
    let object = Object::parse(text, EXAMPLE)?;
    if object.typed::<String>("format", "a string")?.as_deref() == Some("ictd-equilibrium") {
        return from_certificate(&object, point, facts);
    }
    if point.is_some() {
        return Err(no_points());
    }
    let params = from_object(&object)?;
    if let Some(raw) = object.get(trained::KEY) {
        facts.trained = Trained::from_text(raw.get())?;
    }
    Ok(params)
}

pub(super) fn no_points() -> Error {
    Error::input("it is not a certificate of equilibrium; leave out ⟦point⟧")
}

/// A certificate has the keys of its first point at the top, and the rest under `others`.
fn from_certificate<T: Real>(
    file: &Object<'_>,
    chosen: Option<usize>,
    facts: &mut Facts,
) -> Result<Params<T>> {
    file.check_stamp("equilibrium")?;
    let others: Vec<Object<'_>> = file.typed("others", "a list of objects")?.unwrap_or_default();
    let points: Vec<&Object<'_>> = [file].into_iter().chain(&others).collect();
    let number = Some(chosen.unwrap_or(1)).filter(|number| (1..=points.len()).contains(number));
    let Some(number) = number else {
        let described = |(point, number): (&&Object<'_>, usize)| {
            let [depth, verdict] = ["depth", "verdict"].map(|key| point.get(key).map_or("?", RawValue::get));
            format!("{number} (depth {depth}, {})", verdict.trim_matches('"'))
        };
        let listed: Vec<String> = points.iter().zip(1..).map(described).collect();
        return Err(Error::input(format!(
            "choose one of its equilibria with ⟦point⟧: {}",
            listed.join(", ")
        )));
    };
    let point = points[number - 1];
    let raw = point.get("params").ok_or_else(|| Error::input("`params` is missing; write the file again"))?;
    let params = Object::parse(raw.get(), EXAMPLE).and_then(|inner| from_object(&inner));
    facts.trained = Trained { context: Trained::from_keys(file)?.context, ..Trained::from_keys(point)? };
    facts.radius = point.array("radius", Width::Any)?.map(Array::into_scalar).transpose()?;
    let hint = if chosen.is_none() && points.len() > 1 { " (⟦point⟧ picks another)" } else { "" };
    facts
        .remarks
        .push(format!("the centre of the box around equilibrium {number} of {}{hint}", points.len()));
    params.map_err(|error| error.at("params"))
}

fn from_object<T: Real>(object: &Object<'_>) -> Result<Params<T>> {
    object.check("params", &[&["P", "Q", trained::KEY, model::TIED], &model::KEYS[..]].concat())?;
    let stated = model::from_keys(object)?;
    let width = matrices::width(&stated.model);
    let matrices = |key: &str| {
        // Whatever floats refuse is read exactly, so that every arithmetic takes the same files.
        let exactly = |_| Ok(object.array::<Rational>(key, width)?.map(|exact| exact.convert()));
        let array: Result<_> = object.array(key, width).or_else(exactly);
        array?.ok_or_else(|| Error::input(format!("`{key}` is missing; give both P and Q")))
    };
    let ties = object.get(model::TIED).map(|raw| model::ties_from_text(raw.get())).transpose()?;
    stated.params(assemble(&stated.model, matrices("P")?, matrices("Q")?)?, ties)
}
