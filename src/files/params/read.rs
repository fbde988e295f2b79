//! Reads parameters, and says what they were taken for.

use std::path::{Path, PathBuf};

use super::checkpoint::Checkpoint;
use super::in_context_td::{self, Run};
use super::json;
use super::options::ParamsOptions;
use super::trained::{self, Trained};
use crate::control::Control;
use crate::error::{Error, Result};
use crate::files::archive::Archive;
use crate::files::array::check_held;
use crate::files::disk::{self, Disk};
use crate::files::format::Format;
use crate::files::memory::Arrays;
use crate::files::tensor;
use crate::model::{Activation, Model, Params};
use crate::number::{Rational, Real};

/// Reads parameters from a JSON, `.npz` or `.safetensors` file, as its extension says.
///
/// A typed decimal is exact, and a stored float is taken at its exact binary value. A training log
/// gives its last snapshot.
pub fn read_params(path: impl AsRef<Path>) -> Result<Params> {
    let store = Store::File(&Disk::default(), path.as_ref());
    Ok(store.read(&ParamsOptions::default(), &Control::default())?.0)
}

/// The other files that reading parameters from `path` may read.
pub fn companions(path: &Path) -> impl Iterator<Item = PathBuf> {
    [trained::snapshots_beside(path), trained::run_settings(path), Run::file_beside(path)]
        .into_iter()
        .flatten()
}

/// θ at each snapshot of a log, with how far training had come, or else the snapshot's number.
pub type Snapshots<T> = Vec<(usize, Params<T>)>;

/// Where parameters are read from.
#[derive(Clone, Copy)]
pub enum Store<'a> {
    File(&'a Disk, &'a Path),
    Memory(&'a Arrays),
}

/// What a file says of its parameters, apart from their matrices and their model.
#[derive(Default)]
pub struct Facts {
    pub trained: Trained,
    /// The half-width of the box, if the parameters are the centre of one in a certificate.
    pub radius: Option<Rational>,
    /// Parts of the line that says what the file was read as.
    pub(super) remarks: Vec<String>,
}

impl Store<'_> {
    /// The parameters. `control` gets one line on what they were taken for.
    pub fn read<T: Real>(self, options: &ParamsOptions, control: &Control) -> Result<(Params<T>, Facts)> {
        if let (Self::File(disk, path), Some(_)) = (self, options.snapshot)
            && let Some(log) = trained::snapshots_beside(path)
        {
            return Store::File(disk, &log).read(options, control);
        }
        let mut facts = Facts::default();
        let params = self.params(options, &mut facts).map_err(|error| error.at(self.name()))?;
        if let (Self::File(_, path), None) = (self, facts.trained.depth) {
            facts.trained =
                Some(Trained::of_run(path)?).filter(|run| run.depth.is_some()).unwrap_or(facts.trained);
        }
        let layers = match params.depth() {
            None => "one looped layer".into(),
            Some(1) => "1 layer".into(),
            Some(depth) => format!("{depth} layers"),
        };
        let first =
            format!("{}: read as {}, d = {}, {layers}", self.name(), params.model(), params.dimension());
        control.note([&[first][..], &facts.remarks, facts.trained.words().as_slice()].concat().join("; "));
        Ok((params, facts))
    }

    /// Every snapshot, if this is a training log or the θ at which one ends.
    pub fn snapshots<T: Real>(self, options: &ParamsOptions) -> Result<Option<Snapshots<T>>> {
        if let Self::File(disk, path) = self
            && Format::open(disk, path)?.0 == Format::Json
        {
            let Some(log) = trained::snapshots_beside(path) else { return Ok(None) };
            let own = self.params(options, &mut Facts::default())?;
            let all = Store::File(disk, &log).snapshots(options)?;
            return Ok(all.filter(|all| all.last().is_some_and(|(_, last)| *last == own)));
        }
        let all = self.with_checkpoint(options, &mut Facts::default(), |checkpoint, _| {
            let Some(count) = checkpoint.snapshots(options.snapshot.is_some()) else { return Ok(None) };
            check_held(tensor::count(checkpoint.shape()).saturating_mul(2))?;
            let steps = checkpoint.steps();
            let snapshot = |index| {
                Ok((steps.as_ref().map_or(index, |steps| steps[index]), checkpoint.params(Some(index))?))
            };
            (0..count).map(snapshot).collect::<Result<_>>().map(Some)
        });
        all.map_err(|error| error.at(self.name()))
    }

    fn name(self) -> String {
        if let Self::File(_, path) = self { path.display().to_string() } else { "the arrays".into() }
    }

    fn params<T: Real>(self, options: &ParamsOptions, facts: &mut Facts) -> Result<Params<T>> {
        if let Self::File(disk, path) = self
            && let (Format::Json, bytes) = Format::open(disk, path)?
        {
            if options.snapshot.is_some() || options.prefix.is_some() {
                return Err(Error::input("a JSON file holds one θ; leave out ⟦snapshot⟧ and ⟦prefix⟧"));
            }
            let params = json::from_text::<T>(&disk::text(&bytes), options.point, facts)?;
            let model = facts.activated(params.model(), options.activation);
            return params.with_model(model);
        }
        self.with_checkpoint(options, facts, |checkpoint, facts| {
            let (snapshot, words) = checkpoint.choose(options.snapshot)?.unzip();
            facts.remarks.splice(..0, words);
            checkpoint.params(snapshot)
        })
    }

    fn with_checkpoint<V>(
        self,
        options: &ParamsOptions,
        facts: &mut Facts,
        read: impl FnOnce(&Checkpoint<'_>, &mut Facts) -> Result<V>,
    ) -> Result<V> {
        let (format, bytes);
        let archive = match self {
            Self::Memory(arrays) => Archive::in_memory(arrays),
            Self::File(disk, path) => {
                (format, bytes) = Format::open(disk, path)?;
                if !matches!(format, Format::Npz | Format::Safetensors) {
                    return Err(Error::input(
                        "it cannot hold both P and Q; give a JSON, .npz or .safetensors file",
                    ));
                }
                Archive::new(&bytes, format, "")?
            }
        };
        if options.point.is_some() {
            return Err(json::no_points());
        }
        let mut checkpoint = Checkpoint::open(&archive, options, facts)?;
        let mut stated = checkpoint.stated.take();
        if stated.is_none() && archive.own_format().is_none() {
            let path = if let Self::File(_, path) = self { Some(path) } else { None };
            let size = checkpoint.shape().last().copied().unwrap_or(0);
            let model = in_context_td::model(&archive, path, size, options.activation.is_some(), facts)?;
            stated = model.map(Into::into);
        }
        let mut stated = stated.unwrap_or_else(|| Model::standard().into());
        stated.model = facts.activated(&stated.model, options.activation);
        checkpoint.stated = Some(stated);
        read(&checkpoint, facts)
    }
}

impl Facts {
    /// The file's `own` model with the `activation` that was asked for, if any.
    fn activated(&mut self, own: &Model, activation: Option<Activation>) -> Model {
        let model = activation.map_or_else(|| own.clone(), |activation| own.with_activation(activation));
        if model != *own && !own.is_linear() {
            self.remarks.push(format!("⟦activation⟧ replaced the file's own {own}"));
        }
        model
    }
}
