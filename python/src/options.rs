//! Reads a command's keyword arguments into the library's types.

use std::path::PathBuf;
use std::str::FromStr;

use ictd::commands::{ParamsSpec, TasksSpec};
use ictd::{Error, ErrorKind, Rational};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use crate::number::Operand;
use crate::session::{InputError, raise, spelled};

/// A dict in which `None` and a missing key mean the same. An error names its key.
#[derive(FromPyObject)]
pub struct Options<'py>(Bound<'py, PyDict>);

impl<'py> Options<'py> {
    pub fn optional<T: FromPyObjectOwned<'py>>(&self, key: &str) -> PyResult<Option<T>> {
        let Some(value) = self.0.get_item(key)?.filter(|value| !value.is_none()) else { return Ok(None) };
        let wrong =
            |error: T::Error| InputError::new_err(format!("`{key}`: {}", error.into().value(value.py())));
        value.extract().map(Some).map_err(wrong)
    }

    pub fn get<T: FromPyObjectOwned<'py>>(&self, key: &str) -> PyResult<T> {
        self.optional(key)?.ok_or_else(|| InputError::new_err(format!("give `{key}`")))
    }

    /// A request of the library, with each option that was given in the field of its name. The keys in `apart`
    /// are left to the caller: they are parameters, tasks and functions, which JSON cannot carry.
    ///
    /// `R` must have a default for every field, and deny unknown ones.
    pub fn request<R: DeserializeOwned>(&self, apart: &[&str]) -> PyResult<R> {
        let mut given = Map::new();
        for (key, value) in self.0.iter().filter(|(_, value)| !value.is_none()) {
            let key: String = key.extract()?;
            if apart.contains(&key.as_str()) {
                continue;
            }
            let wrong = |why: String| InputError::new_err(format!("`{key}`: {}", spelled(&why.into())));
            let value = as_json(&value).map_err(|error| wrong(error.value(self.py()).to_string()))?;
            let field = key.trim_end_matches('_').to_owned();
            // Read alone first, so that an error names its key.
            R::deserialize(json!({ &field: value })).map_err(|error| wrong(error.to_string()))?;
            given.insert(field, value);
        }
        R::deserialize(Value::Object(given)).map_err(|error| InputError::new_err(error.to_string()))
    }

    pub fn parsed<T: FromStr<Err = Error>>(&self, key: &str) -> PyResult<Option<T>> {
        self.optional::<String>(key)?.map(|text| text.parse().map_err(|error| at(key, &error))).transpose()
    }

    pub fn all_parsed<T: FromStr<Err = Error>>(&self, key: &str) -> PyResult<Vec<T>> {
        self.get::<Vec<String>>(key)?
            .iter()
            .map(|text| text.parse().map_err(|error| at(key, &error)))
            .collect()
    }

    pub fn params(&self, key: &str) -> PyResult<ParamsSpec> {
        self.get::<Self>(key)?.as_params()
    }

    pub fn optional_params(&self, key: &str) -> PyResult<Option<ParamsSpec>> {
        self.optional::<Self>(key)?.as_ref().map(Self::as_params).transpose()
    }

    pub fn all_params(&self, key: &str) -> PyResult<Vec<ParamsSpec>> {
        self.get::<Vec<Self>>(key)?.iter().map(Self::as_params).collect()
    }

    pub fn tasks(&self, key: &str) -> PyResult<TasksSpec> {
        self.get::<Self>(key)?.as_tasks()
    }

    pub fn optional_tasks(&self, key: &str) -> PyResult<Option<TasksSpec>> {
        self.optional::<Self>(key)?.as_ref().map(Self::as_tasks).transpose()
    }

    pub fn py(&self) -> Python<'py> {
        self.0.py()
    }
}

/// An option as JSON. A fraction becomes its text, and a path its name.
fn as_json(value: &Bound<'_, PyAny>) -> PyResult<Value> {
    if let Ok(switch) = value.extract::<bool>() {
        Ok(switch.into())
    } else if let Ok(whole) = value.extract::<u64>() {
        Ok(whole.into())
    } else if let Ok(whole) = value.extract::<i64>() {
        Ok(whole.into())
    } else if let Ok(text) = value.extract::<PathBuf>() {
        text.to_str().map(Value::from).ok_or_else(|| InputError::new_err("it is not valid Unicode"))
    } else if let Ok(items) = value.try_iter() {
        items.map(|item| as_json(&item?)).collect()
    } else if value.hasattr("denominator")? {
        Ok(value.str()?.to_str()?.into())
    } else {
        let float = serde_json::Number::from_f64(value.extract()?);
        float.map(Value::Number).ok_or_else(|| InputError::new_err("it is not a finite number"))
    }
}

/// The value of text, an integer, a fraction or an exact `Number`.
pub fn exact(value: &Bound<'_, PyAny>) -> PyResult<Rational> {
    if let Ok(text) = value.cast::<PyString>() {
        return text.to_str()?.parse().map_err(raise);
    }
    // Inside a claim, a fraction that had grown too long is exact when the claim is run again.
    let enclosed = || {
        raise(Error::new(
            ErrorKind::Undecided,
            "a number that is only enclosed cannot be an input; give a fraction",
        ))
    };
    value.extract::<Operand>()?.0?.constant()?.exact().cloned().ok_or_else(enclosed)
}

fn at(key: &str, error: &Error) -> PyErr {
    raise(Error::new(error.kind(), format!("`{key}`: {}", spelled(error.message()))))
}
