//! The `--params` and `--tasks` arguments that several subcommands share.

use std::path::{Path, PathBuf};

use clap::ValueEnum;
use clap::builder::PossibleValue;

use super::output;
use crate::error::{Error, Result, suggest};
use crate::files::{self, Selection, Supplied, TaskFile};
use crate::model::{Construction, Free, Theta};
use crate::number::{Rational, Real};
use crate::settings::Settings;
use crate::task::{Family, Tasks};
use crate::update::Loss;

/// Which parameters to take from a file that holds several.
#[derive(clap::Args, Clone, Debug, Default)]
pub struct ParamsOptions {
    /// The snapshot of a training log: 0 is the first, -1 the last [default: -1]
    #[arg(long, value_name = "N", allow_negative_numbers = true, help_heading = "Parameter files")]
    snapshot: Option<isize>,
    /// What comes before P and Q in their names, where a file holds several pairs
    #[arg(long, value_name = "NAME", help_heading = "Parameter files")]
    prefix: Option<String>,
}

/// What a task file lacks, or should have instead.
#[derive(clap::Args, Clone, Debug, Default)]
pub struct TaskOptions {
    /// The discount, in place of the file's
    #[arg(long, value_name = "NUMBER", allow_hyphen_values = true, help_heading = "Task files")]
    gamma: Option<Rational>,
}

/// The parameters that `spec` names: a file or a construction.
pub fn theta(spec: &str, options: &ParamsOptions) -> Result<Theta> {
    let Some(path) = file(spec, &Construction::NAMES, "construction")? else {
        if options.snapshot.is_some() || options.prefix.is_some() {
            return Err(Error::input(format!(
                "--snapshot and --prefix are for files, and `{spec}` is a construction"
            )));
        }
        return spec.parse().map(Theta::Named);
    };
    let selection = Selection { snapshot: options.snapshot, prefix: options.prefix.clone() };
    files::read_selected_params(&path, &selection).map(Theta::Given)
}

/// The tasks that `spec` names: a file or a family. It prints the file's warnings.
pub fn tasks<T: Real>(spec: &str, options: &TaskOptions) -> Result<Box<dyn Tasks<T>>> {
    let Some(path) = file(spec, &Family::NAMES, "family")? else {
        return Ok(Box::new(spec.parse::<Family>()?));
    };
    let file = TaskFile::open(&path, &Supplied { gamma: options.gamma.clone(), ..Supplied::default() })?;
    file.rescaling().into_iter().chain(file.check_queries()?).for_each(output::warn);
    Ok(Box::new(file))
}

/// The file that `spec` names, or `None` if it starts with one of the `names`, which come first.
fn file(spec: &str, names: &[&str], kind: &str) -> Result<Option<PathBuf>> {
    let (name, path) = (Settings::new(spec).name, Path::new(spec));
    if names.contains(&name) {
        Ok(None)
    } else if path.exists() {
        Ok(Some(path.into()))
    } else if name.contains(['.', '/', '\\']) {
        Err(Error::input(format!("{spec}: there is no such file")))
    } else {
        Err(Error::input(format!(
            "`{name}` is neither a file nor a {kind}{}",
            suggest(name, names.iter().copied())
        )))
    }
}

/// Refuses an output path that is one of the `inputs` (specs or paths), so that none is overwritten.
pub fn check_output<'a>(out: &Path, inputs: impl IntoIterator<Item = &'a str>) -> Result<()> {
    let Ok(target) = out.canonicalize() else { return Ok(()) };
    if inputs.into_iter().any(|input| Path::new(input).canonicalize().is_ok_and(|input| input == target)) {
        return Err(Error::input(format!(
            "{}: it is also an input of this command; write to another file",
            out.display()
        )));
    }
    Ok(())
}

impl ValueEnum for Loss {
    fn value_variants<'a>() -> &'a [Self] {
        &[Self::Td, Self::Mc]
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(match self {
            Self::Td => "td",
            Self::Mc => "mc",
        }))
    }
}

impl ValueEnum for Free {
    fn value_variants<'a>() -> &'a [Self] {
        &[Self::All, Self::Sparse]
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(match self {
            Self::All => "all",
            Self::Sparse => "sparse",
        }))
    }
}

/// A choice as it is typed on the command line, such as `td` for [`Loss::Td`].
pub fn name(choice: &impl ValueEnum) -> String {
    choice.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
}
