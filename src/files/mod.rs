//! Reading and writing. Every format is first read into [`Array`]s, so that shapes and
//! probabilities are checked in one place. `docs/formats.md` describes the formats.

mod array;
mod disk;
mod fields;
mod json;
mod params;
mod stamp;
mod task_json;
mod tasks;

pub(crate) use array::{Array, Width};
pub(crate) use disk::{read_text, write_atomic};
pub(crate) use fields::{Query, Supplied};
pub(crate) use json::json_text;
pub(crate) use params::{
    Selection, matrices_to_json, params_from_json, params_to_json, read_selected_params,
};
pub use params::{read_params, write_float_params, write_params};
pub(crate) use stamp::{check_stamp, stamp};
pub(crate) use task_json::{task_from_json, task_to_json};
pub(crate) use tasks::TaskFile;
pub use tasks::read_tasks;
