//! Parameter files, in every format.

mod checkpoint;
mod in_context_td;
mod json;
mod matrices;
mod model;
mod names;
mod npz;
mod options;
mod read;
mod trained;
mod unused;
mod write;

pub use json::{other_keys, params_file, params_from_json, params_to_json};
pub use model::stamp_update;
pub use npz::{matrices_npz, save_snapshots};
pub use options::{EqualLayers, ParamsOptions};
pub use read::{Snapshots, Store, companions, read_params};
pub use trained::Trained;
pub use write::{save_float_params, save_params, write_params};
