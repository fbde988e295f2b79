//! Reads a command's keyword arguments into the library's types.

use std::path::PathBuf;
use std::str::FromStr;

use ictd::commands::{Arith, ParamsSpec, TasksSpec};
use ictd::{Error, ErrorKind, Free, Loss, Rational};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString};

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

    /// Overwrites a default of the library, if the key is given.
    pub fn set<T: FromPyObjectOwned<'py>>(&self, key: &str, field: &mut T) -> PyResult<()> {
        self.optional(key).map(|given| given.into_iter().for_each(|given| *field = given))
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

    pub fn choice<T: Copy>(&self, key: &str, choices: &[(&str, T)]) -> PyResult<T> {
        let given: String = self.get(key)?;
        choices.iter().find(|(name, _)| *name == given).map(|(_, choice)| *choice).ok_or_else(|| {
            let names: Vec<&str> = choices.iter().map(|(name, _)| *name).collect();
            InputError::new_err(format!("`{key}`: {given:?} is not one of {names:?}"))
        })
    }

    pub fn loss(&self) -> PyResult<Loss> {
        self.choice("loss", &[("td", Loss::Td), ("mc", Loss::Mc)])
    }

    pub fn free(&self) -> PyResult<Free> {
        self.choice("free", &[("all", Free::All), ("sparse", Free::Sparse)])
    }

    pub fn context(&self) -> PyResult<ictd::Context> {
        self.parsed("context").map(Option::unwrap_or_default)
    }

    pub fn arith(&self) -> PyResult<Option<Arith>> {
        let choices = [("certified", Arith::Certified), ("exact", Arith::Exact), ("f64", Arith::F64)];
        self.optional::<String>("arith")?.map(|_| self.choice("arith", &choices)).transpose()
    }

    pub fn out(&self) -> PyResult<Option<PathBuf>> {
        self.optional("out")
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
