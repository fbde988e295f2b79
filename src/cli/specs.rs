//! The `--params` and `--tasks` arguments that several subcommands share.

use std::path::{Path, PathBuf};

use clap::ValueEnum;
use clap::builder::PossibleValue;

use super::output;
use crate::error::{Error, Result, suggest};
use crate::files::{self, Query, Selection, Supplied, TaskFile, Width};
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
    /// What comes before P and Q in their names, such as attn or blocks.N (N is the layer)
    #[arg(long, value_name = "NAME", help_heading = "Parameter files")]
    prefix: Option<String>,
}

/// What a task file lacks, or should have instead.
#[derive(clap::Args, Clone, Debug, Default)]
pub struct TaskOptions {
    /// The discount, in place of the file's
    #[arg(long, value_name = "NUMBER", allow_hyphen_values = true, help_heading = "Task files")]
    gamma: Option<Rational>,
    /// The query distribution: stationary, uniform, state:N, or an array such as 1/4,3/4
    #[arg(long, value_name = "QUERY", help_heading = "Task files")]
    query: Option<String>,
    /// The rewards: an array such as 1,0,-1/2, or a .srew, .npy or JSON file that holds one
    #[arg(long, value_name = "ARRAY", allow_hyphen_values = true, help_heading = "Task files")]
    rewards: Option<String>,
    /// The features, a row for each state: an array such as "1,0;0,1;1,1", or a file
    #[arg(long, value_name = "ARRAY", allow_hyphen_values = true, help_heading = "Task files")]
    features: Option<String>,
    /// The policy of an MDP: an action for each state, or state×action probabilities
    #[arg(long, value_name = "ARRAY", help_heading = "Task files")]
    policy: Option<String>,
}

impl TaskOptions {
    /// The values that may name files, for [`check_output`].
    pub fn inputs(&self) -> impl Iterator<Item = &str> {
        [&self.query, &self.rewards, &self.features, &self.policy].into_iter().flatten().map(String::as_str)
    }

    fn supplied(&self) -> Result<Supplied> {
        let array = |flag: &str, text: &Option<String>, width: Width| {
            text.as_deref()
                .map(|text| files::read_array(text, width))
                .transpose()
                .map_err(|error| error.at(flag))
        };
        let is_name = |text: &&str| text.starts_with(char::is_alphabetic) && !text.contains('.');
        let query = match self.query.as_deref().filter(is_name) {
            Some(name) => Some(Query::named(name).map_err(|error| error.at("--query"))?),
            None => array("--query", &self.query, Width::States)?.map(Query::Given),
        };
        Ok(Supplied {
            gamma: self.gamma.clone(),
            rewards: array("--rewards", &self.rewards, Width::States)?,
            features: array("--features", &self.features, Width::Features)?,
            policy: array("--policy", &self.policy, Width::States)?,
            query,
        })
    }

    /// The family `spec`, with --gamma and --query as two more settings.
    fn family(&self, spec: &str) -> Result<Family> {
        if self.rewards.is_some() || self.features.is_some() || self.policy.is_some() {
            return Err(Error::input(format!(
                "--rewards, --features and --policy are for files, and `{spec}` is a family; write it to one with `ictd tasks --out`"
            )));
        }
        let gamma = self.gamma.as_ref().map_or_else(String::new, |gamma| format!(",gamma={gamma}"));
        let query = self.query.as_ref().map_or_else(String::new, |query| format!(",query={query}"));
        format!("{spec}{}{gamma}{query}", if spec.contains(':') { "" } else { ":" }).parse()
    }
}

/// Where tasks come from.
pub enum Source<T> {
    File(TaskFile<T>),
    Family(Family),
}

impl<T: Real> Source<T> {
    pub fn tasks(&self) -> &dyn Tasks<T> {
        match self {
            Self::File(file) => file,
            Self::Family(family) => family,
        }
    }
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
    Ok(match source(spec, options)? {
        Source::Family(family) => Box::new(family),
        Source::File(file) => {
            file.rescaling().into_iter().chain(file.check_queries()?).for_each(output::warn);
            Box::new(file)
        }
    })
}

/// [`tasks`] with no warnings, and no demand that the query distribution be defined.
pub fn source<T: Real>(spec: &str, options: &TaskOptions) -> Result<Source<T>> {
    match file(spec, &Family::NAMES, "family")? {
        Some(path) => TaskFile::open(&path, &options.supplied()?).map(Source::File),
        None => options.family(spec).map(Source::Family),
    }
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

/// Refuses an output file that cannot be written, or that is one of the `inputs` (specs or paths).
pub fn check_output<'a>(out: &Path, inputs: impl IntoIterator<Item = &'a str>) -> Result<()> {
    files::check_writable(out)?;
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
