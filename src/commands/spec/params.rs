//! The parameters of a request.

use std::fmt;
use std::sync::Arc;

use crate::control::Control;
use crate::error::{Error, Result};
use crate::files::{Arrays, Disk, ParamsOptions, Snapshots, Store, Trained};
use crate::model::{Construction, Params, Theta};
use crate::number::{Rational, Real};
use crate::task::Task;

/// Parameters: a construction such as `td:step=1/2`, a file, or values in memory.
///
/// Nothing is read until a request runs. A clone is cheap.
#[derive(Clone, Debug)]
pub struct ParamsSpec {
    source: Source,
    disk: Disk,
    /// How a file is read.
    pub options: ParamsOptions,
}

/// The parameters that a spec names, with what their file says about them.
pub(crate) struct OpenedParams<T = Rational> {
    pub theta: Theta<T>,
    /// The depth and the context to use where a request gives none.
    pub trained: Trained,
    /// The half-width of the box, if the parameters are the centre of one in a certificate.
    pub radius: Option<Rational>,
}

#[derive(Clone, Debug)]
enum Source {
    Text(String),
    Arrays(Arc<Arrays>),
    Given(Arc<Theta>),
}

impl ParamsSpec {
    /// A construction with its settings, or the path of a file.
    pub fn new(text: impl Into<String>) -> Self {
        Self::of(Source::Text(text.into()))
    }

    fn of(source: Source) -> Self {
        Self { source, disk: Disk::default(), options: ParamsOptions::default() }
    }

    /// The text that it was made from, if any.
    pub fn text(&self) -> Option<&str> {
        if let Source::Text(text) = &self.source { Some(text) } else { None }
    }

    /// The values that may name files, which the same command must not write to.
    pub(crate) fn inputs(&self) -> impl Iterator<Item = &str> {
        self.text().into_iter()
    }

    /// The matrices for `depth` layers on `task`, from which a construction takes its size and its γ.
    pub fn for_task(&self, task: &Task, depth: usize, control: &Control) -> Result<Params> {
        self.read(control)?.with_discount(task.discount()).fitted(task.dimension(), depth)
    }

    /// Whether it names a file or holds arrays, to which a snapshot and a prefix can apply.
    pub(crate) fn is_stored(&self) -> bool {
        self.store().is_ok_and(|store| store.is_some())
    }

    /// Itself, less the options that were given for several θ at once and do not apply to this one.
    pub(crate) fn without_idle_options(self) -> Self {
        if self.is_stored() { self } else { Self { options: self.options.for_a_construction(), ..self } }
    }

    /// The parameters. `control` is told what a file was taken for.
    pub(crate) fn read(&self, control: &Control) -> Result<Theta> {
        Ok(self.open(control)?.theta)
    }

    /// [`read`](Self::read) straight into `T`, with the setting that the parameters were trained in.
    pub(crate) fn open<T: Real>(&self, control: &Control) -> Result<OpenedParams<T>> {
        if let Some(store) = self.store()? {
            let (params, facts) = store.read(&self.options, control)?;
            let trained = Trained { depth: params.depth().or(facts.trained.depth), ..facts.trained };
            return Ok(OpenedParams { theta: Theta::Given(params), trained, radius: facts.radius });
        }
        if let Some((name, _)) = self.options.words().iter().find(|(name, _)| name != "activation") {
            return Err(Error::input(format!("⟦{name}⟧ is for files, and `{self}` is not one")));
        }
        let theta = match &self.source {
            Source::Given(given) => match &**given {
                Theta::Given(params) => Theta::Given(params.map(T::from_rational)),
                Theta::Named(construction) => Theta::Named(construction.clone()),
            },
            _ => Theta::Named(self.to_string().parse()?),
        };
        let trained = Trained { depth: theta.depth(), ..Trained::default() };
        let theta = self.options.activation.into_iter().fold(theta, Theta::with_activation);
        Ok(OpenedParams { theta, trained, radius: None })
    }

    /// Every snapshot, if this is a training log.
    pub(crate) fn snapshots<T: Real>(&self) -> Result<Option<Snapshots<T>>> {
        self.store()?.map_or(Ok(None), |store| store.snapshots(&self.options))
    }

    fn store(&self) -> Result<Option<Store<'_>>> {
        Ok(match &self.source {
            Source::Text(text) => super::file(text, &Construction::NAMES, "construction")?
                .map(|path| Store::File(&self.disk, path)),
            Source::Arrays(arrays) => Some(Store::Memory(arrays)),
            Source::Given(_) => None,
        })
    }
}

/// The text that it was made from, or a few words in its place.
impl fmt::Display for ParamsSpec {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.text().unwrap_or("the given θ"))
    }
}

/// A placeholder that names nothing, for a request that is filled in later.
impl Default for ParamsSpec {
    fn default() -> Self {
        Self::new("")
    }
}

impl From<&str> for ParamsSpec {
    fn from(text: &str) -> Self {
        Self::new(text)
    }
}

/// Named arrays such as a `state_dict`, which are read as a checkpoint is.
impl From<Arrays> for ParamsSpec {
    fn from(arrays: Arrays) -> Self {
        Self::of(Source::Arrays(arrays.into()))
    }
}

impl From<Params> for ParamsSpec {
    fn from(params: Params) -> Self {
        Self::of(Source::Given(Theta::Given(params).into()))
    }
}

impl From<Construction> for ParamsSpec {
    fn from(construction: Construction) -> Self {
        Self::of(Source::Given(Theta::Named(construction).into()))
    }
}
