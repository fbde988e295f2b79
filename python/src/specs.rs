//! Reads the parameters and the tasks that Python hands to a command.

use ictd::commands::ArraySpec;
use ictd::commands::{Arrays, ParamsSpec, TasksSpec};
use pyo3::exceptions::PyException;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::PyString;

use crate::options::{Options, exact};
use crate::session::{InputError, UndecidedError, raise};
use crate::task::Task;

impl<'py> Options<'py> {
    /// What `ictd._specs.params_spec` makes.
    pub fn as_params(&self) -> PyResult<ParamsSpec> {
        let mut spec = match self.optional::<String>("text")? {
            Some(text) => ParamsSpec::new(text),
            None => self.arrays()?.into(),
        };
        spec.options = self.request(&["text", "arrays"])?;
        Ok(spec)
    }

    /// What `ictd._specs.tasks_spec` makes.
    pub fn as_tasks(&self) -> PyResult<TasksSpec> {
        let mut spec =
            match (self.optional::<String>("text")?, self.optional::<Vec<Bound<'py, Task>>>("given")?) {
                (Some(text), _) => TasksSpec::new(text),
                (_, Some(given)) => {
                    given.iter().map(|task| task.get().task().clone()).collect::<Vec<_>>().into()
                }
                _ => self.arrays()?.into(),
            };
        spec.options =
            self.request(&["text", "given", "arrays", "query", "rewards", "features", "policy"])?;
        (spec.options.query, spec.options.policy) = (self.array("query")?, self.array("policy")?);
        spec.options.features = self.array("features")?;
        let rewards = self.optional::<Vec<Self>>("rewards")?.unwrap_or_default();
        spec.options.rewards = rewards.iter().map(Self::as_array).collect::<PyResult<_>>()?;
        Ok(spec)
    }

    /// What `ictd._specs.array_spec` makes, under `key`.
    pub fn array(&self, key: &str) -> PyResult<Option<ArraySpec>> {
        self.optional::<Self>(key)?.as_ref().map(Self::as_array).transpose()
    }

    fn as_array(&self) -> PyResult<ArraySpec> {
        self.optional::<String>("text")?.map_or_else(|| Ok(self.arrays()?.into()), |text| Ok(text.into()))
    }

    /// What `ictd._arrays.named_arrays` makes. What cannot be read is an error only if it turns out to be needed,
    /// as a checkpoint holds all sorts of things beside its weights.
    fn arrays(&self) -> PyResult<Arrays> {
        let mut arrays = Arrays::default();
        for (name, array) in self.get::<Vec<(String, Self)>>("arrays")? {
            match array.insert_into(&mut arrays, &name) {
                Ok(()) => {}
                Err(error) if error.is_instance_of::<UndecidedError>(self.py()) => {
                    return Err(UndecidedError::new_err(format!("{name}: {}", error.value(self.py()))));
                }
                Err(error) if error.is_instance_of::<PyException>(self.py()) => {
                    let why = error.value(self.py()).to_string();
                    arrays.insert_unreadable(&name, why.trim_start_matches(&format!("{name}: ")).into());
                }
                Err(interrupt) => return Err(interrupt),
            }
        }
        Ok(arrays)
    }

    /// An array is a `text` or a `problem`, or has a `shape` and either `exact` entries or the `bytes` of a `dtype`.
    fn insert_into(&self, arrays: &mut Arrays, name: &str) -> PyResult<()> {
        if let Some(problem) = self.optional::<String>("problem")? {
            return Err(InputError::new_err(problem));
        }
        if let Some(text) = self.optional::<String>("text")? {
            arrays.insert_text(name, text);
            return Ok(());
        }
        let shape: Vec<usize> = self.get("shape")?;
        let inserted = match self.optional::<Vec<Bound<'py, PyAny>>>("exact")? {
            Some(entries) => {
                let entry = |entry: &Bound<'py, PyAny>| match entry.cast::<PyString>() {
                    Ok(text) if text == "-inf" => Ok(None),
                    _ => exact(entry).map(Some),
                };
                arrays.insert_extended(name, &shape, entries.iter().map(entry).collect::<PyResult<_>>()?)
            }
            None => {
                let bytes = self.get::<PyBackedBytes>("bytes")?.to_vec();
                arrays.insert_bytes(name, &shape, &self.get::<String>("dtype")?, bytes)
            }
        };
        inserted.map_err(raise)?;
        if let Some((rows, columns)) = self.optional("labels")? {
            arrays.name_states(name, rows, columns);
        }
        Ok(())
    }
}
