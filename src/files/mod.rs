//! Reading and writing. Every format is first read into arrays, so that shapes and probabilities are
//! checked in one place. `docs/formats.md` describes the formats.

mod archive;
mod argument;
mod array;
mod disk;
mod explicit;
mod foreign;
mod format;
#[cfg(test)]
mod fuzz;
mod json;
mod json_array;
mod json_out;
mod json_syntax;
mod listed;
mod memory;
mod names;
mod npz_out;
mod params;
mod sheet;
mod sparse;
mod stamp;
mod table;
mod tasks;
mod tensor;
mod writer;

pub(crate) use argument::ArrayReader;
pub use argument::ArraySpec;
pub(crate) use array::Width;
pub(crate) use disk::{Disk, read_text};
pub(crate) use format::{MATRIX_EXTENSIONS, has_npz_name};
pub(crate) use json_out::json_text;
pub use memory::Arrays;
pub use params::{EqualLayers, ParamsOptions, Trained, read_params, write_params};
pub(crate) use params::{
    Snapshots, Store, matrices_npz, other_keys, params_file, params_from_json, params_to_json,
    save_float_params, save_params, save_snapshots, stamp_update,
};
pub(crate) use stamp::{check_stamp, stamp};
pub use tasks::{Axes, TaskOptions, read_tasks};
pub(crate) use tasks::{
    TaskFile, all_tasks, check_query, numbers_in, task_from_json, task_to_json, write_tasks,
};
#[doc(hidden)]
pub use writer::{Destination, SIGNATURE, Writer};
