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
mod memory;
mod npz_out;
mod params;
mod sheet;
mod sparse;
mod stamp;
mod table;
mod tasks;
mod tensor;
mod writer;

pub(crate) use argument::read_array;
pub(crate) use array::Width;
pub(crate) use disk::{Disk, check_writable, read_text, write_atomic};
pub(crate) use format::is_npz;
pub(crate) use json_out::json_text;
pub use memory::Arrays;
pub(crate) use params::{
    Selection, Snapshots, Store, companions, params_file, params_from_json, params_to_json, stamp_update,
    write_float_params, write_npz, write_snapshots,
};
pub use params::{read_params, write_params};
pub(crate) use stamp::{check_stamp, stamp, stamp_as};
pub use tasks::{Axes, read_tasks};
pub(crate) use tasks::{
    Policy, Query, Supplied, TaskFile, all_tasks, task_from_json, task_to_json, write_tasks,
};
#[doc(hidden)]
pub use writer::{Destination, SIGNATURE, Writer};
