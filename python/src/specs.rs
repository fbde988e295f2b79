//! Reads the parameters and the tasks that Python hands to a command.

use ictd::commands::{Arrays, ParamsSpec, TasksSpec};
use pyo3::prelude::*;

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
        (spec.gamma, spec.layout) = (self.parsed("gamma")?, self.parsed("layout")?);
        (spec.query, spec.rewards) = (self.optional("query")?, self.optional("rewards")?);
        (spec.features, spec.policy) = (self.optional("features")?, self.optional("policy")?);
        self.set("normalize", &mut spec.normalize)?;
        Ok(spec)
    }

    /// Each is a word, or has a `shape` and either `exact` entries or the `bytes` of a `dtype`.
    fn arrays(&self) -> PyResult<Arrays> {
        let mut arrays = Arrays::default();
        for (name, array) in self.get::<Vec<(String, Self)>>("arrays")? {
            if let Some(text) = array.optional::<String>("text")? {
                arrays.insert_text(&name, text);
                continue;
            }
            let shape: Vec<usize> = array.get("shape")?;
            let inserted = match array.optional::<Vec<Bound<'py, PyAny>>>("exact")? {
                Some(entries) => {
                    let located = |error: PyErr| {
                        let py = self.py();
                        let message = format!("{name}: {}", error.value(py));
                        if error.is_instance_of::<UndecidedError>(py) {
                            UndecidedError::new_err(message)
                        } else {
                            InputError::new_err(message)
                        }
                    };
                    let entries = entries.iter().map(exact).collect::<PyResult<_>>().map_err(located)?;
                    arrays.insert_exact(&name, &shape, entries)
                }
                None => {
                    let bytes = array.get::<pyo3::pybacked::PyBackedBytes>("bytes")?.to_vec();
                    arrays.insert_bytes(&name, &shape, &array.get::<String>("dtype")?, bytes)
                }
            };
            inserted.map_err(raise)?;
        }
        Ok(arrays)
    }
}
