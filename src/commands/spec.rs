//! How a request names its parameters and its tasks.

mod params;
mod tasks;

use std::path::Path;

pub(crate) use params::OpenedParams;
pub use params::ParamsSpec;
pub(crate) use tasks::Opened;
pub use tasks::TasksSpec;

use crate::error::{Error, Result, suggest};
use crate::settings::Settings;

/// The file that `text` names, or `None` if it starts with one of the `names`, which come first.
fn file<'a>(text: &'a str, names: &[&str], kind: &str) -> Result<Option<&'a Path>> {
    let (name, path) = (Settings::new(text).name, Path::new(text));
    if names.contains(&name) {
        Ok(None)
    } else if path.exists() {
        Ok(Some(path))
    } else if name.contains(['.', '/', '\\']) {
        Err(Error::input(format!("{text}: there is no such file")))
    } else {
        let advice = suggest(name, names.iter().copied());
        Err(Error::input(format!("`{name}` is neither a file nor a {kind}{advice}")))
    }
}
