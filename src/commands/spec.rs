//! How a request names its parameters and its tasks.

mod params;
mod tasks;

use std::path::Path;

#[allow(unused_imports)]
pub(crate) use params::OpenedParams;
pub use params::ParamsSpec;
pub(crate) use tasks::Opened;
pub use tasks::TasksSpec;

use crate::error::{Error, Result, suggest};
use crate::files;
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

/// Refuses an output file that cannot be written, or that is one of the `inputs` (specs or paths)
/// or is read along with one.
pub(crate) fn check_output<'a>(out: &Path, inputs: impl IntoIterator<Item = &'a str>) -> Result<()> {
    files::check_writable(out)?;
    let Ok(target) = out.canonicalize() else { return Ok(()) };
    let mut read =
        inputs.into_iter().map(Path::new).flat_map(|input| files::companions(input).chain([input.into()]));
    if read.any(|input| input.canonicalize().is_ok_and(|input| input == target)) {
        return Err(
            Error::input("it is also an input of this command; write to another file").at(out.display())
        );
    }
    Ok(())
}
