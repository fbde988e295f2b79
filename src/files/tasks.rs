//! Task files, in every format.

mod decisions;
mod entry;
mod fields;
mod file;
mod json;
mod options;
mod remarks;
mod rewards;
mod sources;
mod steps;
mod supplied;

pub use file::{TaskFile, all_tasks, check_query, numbers_in, read_tasks};
pub use json::{task_from_json, task_to_json, write_tasks};
pub use options::{Axes, TaskOptions};
