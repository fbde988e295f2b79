//! The folder of a run. `docs/training.md` describes its files.
//!
//! `settings.json` is written first and removed last, and says which run the other files belong to.
//! A seed is finished once its log exists, which is written after its parameters. Every write is
//! atomic, so a run can be stopped at any moment. A file that ictd did not write is never touched.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File, TryLockError};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::measures::{Kind, MEASURES};
use super::seed::{Log, Seed, Status};
use super::setup::Setup;
use crate::control::Control;
use crate::error::{Error, Result};
use crate::files::{
    Destination, Writer, check_stamp, json_text, read_params, read_text, save_float_params, save_snapshots,
    stamp,
};
use crate::number::Rational;

const SETTINGS: &str = "settings.json";
const LOGS: &str = "logs";
const FIGURES: &str = "figures";
const SNAPSHOTS: &str = "snapshots";
const REMEDY: &str = "give another ⟦out⟧, or replace it with ⟦overwrite⟧";
const VERSION: &str = env!("CARGO_PKG_VERSION");
/// How `measures.csv` begins. It has no other mark of ictd's.
const MEASURES_HEADING: &[u8] = b"seed,status,tasks,";

/// A run's folder, locked for one command.
pub struct Folder<'a> {
    path: &'a Path,
    setup: &'a Setup,
    writer: Writer,
    /// Whether the folder's run was begun by the first release, whose figures bear no mark.
    has_unmarked_figures: bool,
    /// Keeps a second process out until this one ends, however it ends.
    _lock: Option<File>,
}

/// Where the files of one seed go.
pub struct SeedFiles {
    params: Destination,
    snapshots: Destination,
    log: Destination,
}

pub(super) fn params_name(seed: u64) -> String {
    format!("seed-{seed}.json")
}

fn failed(path: &Path, action: &str) -> impl Fn(io::Error) -> Error {
    let place = format!("{}: cannot {action}", path.display());
    move |error| Error::input(format!("{place}: {error}"))
}

/// The seeds that have a file with this `extension` in `folder`.
fn seeds_in(folder: &Path, extension: &str) -> Result<BTreeSet<u64>> {
    let entries = match fs::read_dir(folder) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(BTreeSet::new()),
        entries => entries
            .and_then(Iterator::collect::<io::Result<Vec<_>>>)
            .map_err(failed(folder, "list the folder"))?,
    };
    let seed = |name: &str| {
        let seed = name.strip_prefix("seed-")?.split_once('.')?.0.parse().ok()?;
        (format!("seed-{seed}.{extension}") == name).then_some(seed)
    };
    Ok(entries.iter().filter_map(|entry| seed(entry.file_name().to_str()?)).collect())
}

/// A JSON file that must carry the stamp of `kind`.
fn read_stamped(path: &Path, kind: &str) -> Result<Value> {
    let value: Result<Value> = serde_json::from_str(&read_text(path)?)
        .map_err(|error| Error::input(format!("it is not JSON: {error}")));
    let checked = value.and_then(|value| match (value["format"].as_str(), value["version"].as_u64()) {
        (format @ Some(_), version @ Some(_)) => check_stamp(kind, format, version).map(|()| value.clone()),
        _ => Err(Error::input("`ictd train` did not write it")),
    });
    checked.map_err(|error| error.at(path.display()))
}

impl<'a> Folder<'a> {
    pub const SUMMARY: &'static str = "summary.json";
    pub const MEASURES: &'static str = "measures.csv";
    pub const PAGE: &'static str = "report.html";
    /// The name of the figure of P and Q.
    pub const HEAT_MAP: &'static str = "heat_map";
    /// That of their entries as training goes. The others are named after their measures.
    pub const ENTRIES: &'static str = "entries";

    /// Locks the folder at `path`, which must hold this run or none, unless it is to be overwritten. Nothing
    /// in it changes until [`begin`](Self::begin). No file that is one of the `inputs` ever does.
    pub fn open(path: &'a Path, setup: &'a Setup, overwrite: bool, inputs: Vec<&str>) -> Result<Self> {
        if path.exists() && !path.is_dir() {
            return Err(Error::input(format!("{}: it is a file; give ⟦out⟧ a folder", path.display())));
        }
        let has_unmarked_figures =
            read_stamped(&path.join(SETTINGS), "run").is_ok_and(|run| run["ictd"] == "0.1.0");
        let mut folder = Self { path, setup, writer: Writer::default(), has_unmarked_figures, _lock: None };
        // A folder that is refused gets no lock file, and what it holds may change until it is locked.
        if !overwrite {
            folder.stored_run()?;
        }
        let own: Vec<PathBuf> =
            folder.own_files()?.iter().filter_map(|file| file.canonicalize().ok()).collect();
        let is_own = |input: &&&str| Path::new(input).canonicalize().is_ok_and(|input| own.contains(&input));
        if let Some(input) = inputs.iter().find(is_own) {
            let problem = "it is an input of this run and a file of its folder; give another ⟦out⟧";
            return Err(Error::input(problem).at(input));
        }
        folder.writer = Writer::sparing(inputs);
        for part in [LOGS, FIGURES, SNAPSHOTS] {
            fs::create_dir_all(path.join(part)).map_err(failed(path, "create the folder"))?;
        }
        folder._lock = Some(lock(path)?);
        Ok(folder)
    }

    /// Starts the run, after removing the files of any other if it is to `overwrite` them, or goes on with it.
    pub fn begin(&self, overwrite: bool, control: &Control) -> Result<()> {
        let settings = self.destination(SETTINGS)?;
        if overwrite {
            for file in self.own_files()? {
                fs::remove_file(&file).map_err(failed(&file, "remove the file"))?;
            }
        }
        match self.stored_run()? {
            None => {
                let body = json!({ "ictd": VERSION, "settings": self.setup.settings, "inputs": self.setup.fingerprint });
                settings.write(json_text(&stamp("run", body)))?;
            }
            Some(stored) if stored["ictd"] == VERSION => {}
            Some(stored) => control.warn(format!(
                "{} was begun by ictd {}, and this is {VERSION}. Its finished seeds are kept; seeds that are added \
                 may differ from what that version would give",
                self.path.display(),
                stored["ictd"].as_str().unwrap_or("of an unknown version").escape_debug(),
            )),
        }
        Ok(())
    }

    /// The file with this `name` in the folder, unless another program's file is there.
    pub fn destination(&self, name: impl AsRef<Path>) -> Result<Destination> {
        let path = self.path.join(&name);
        let is_own = match name.as_ref() {
            name if name == Path::new(Self::MEASURES) => begins_with(&path, MEASURES_HEADING),
            name => self.has_unmarked_figures && name.extension().is_some_and(|ending| ending == "svg"),
        };
        if is_own { self.writer.recorded(path) } else { self.writer.derived(path) }
    }

    /// The content of `settings.json`. `None` if the folder holds nothing that a run would write, and an
    /// error if it holds another run.
    fn stored_run(&self) -> Result<Option<Value>> {
        let (settings, place) = (self.path.join(SETTINGS), self.path.display());
        if !settings.exists() {
            let in_the_way = |file: &PathBuf| {
                Error::input(format!(
                    "{}: it is in the way, and of no run that is known; {REMEDY}",
                    file.display()
                ))
            };
            return self.own_files()?.first().map(in_the_way).map_or(Ok(None), Err);
        }
        let stored = read_stamped(&settings, "run")
            .map_err(|error| advised(&error, "move it, or give another ⟦out⟧"))?;
        let (old, new) = (&stored["settings"], Value::from(self.setup.settings.clone()));
        let keys = [&new, old].into_iter().filter_map(Value::as_object).flat_map(|settings| settings.keys());
        let differing = keys
            .map(|key| [old, &new].map(|settings| typed(key, &settings[key])))
            .find(|[old, new]| old != new);
        let difference = match differing {
            Some([old, new]) => format!("with {old} where this has {new}"),
            None if stored["inputs"] == json!(self.setup.fingerprint) => return Ok(Some(stored)),
            None => "as the numbers in its tasks or its starting point were not those of today".into(),
        };
        Err(Error::input(format!("{place}: it holds another run, {difference}; {REMEDY}")))
    }

    /// The files here that have a name of a run's and that ictd wrote, in an order that is safe to remove them in.
    fn own_files(&self) -> Result<Vec<PathBuf>> {
        let mut names = Vec::from([Self::SUMMARY, Self::MEASURES, Self::PAGE].map(PathBuf::from));
        names.extend(
            Self::figure_names().flat_map(|name| ["svg", "csv"].map(|ending| Self::figure(name, ending))),
        );
        for (folder, extension) in [(LOGS, "json"), (SNAPSHOTS, "npz"), ("", "json")] {
            let seeds = seeds_in(&self.path.join(folder), extension)?.into_iter();
            names.extend(
                seeds.map(|seed| Path::new(folder).join(params_name(seed)).with_extension(extension)),
            );
        }
        names.push(SETTINGS.into());
        names.retain(|name| self.path.join(name).exists() && self.destination(name).is_ok());
        Ok(names.iter().map(|name| self.path.join(name)).collect())
    }

    /// Every name that a figure can have.
    pub fn figure_names() -> impl Iterator<Item = &'static str> {
        let scores = MEASURES.iter().filter(|measure| measure.kind != Kind::Entry);
        scores.map(|measure| measure.key).chain([Self::HEAT_MAP, Self::ENTRIES])
    }

    /// The name of a figure's file within the folder.
    pub fn figure(name: &str, ending: &str) -> PathBuf {
        Path::new(FIGURES).join(name).with_extension(ending)
    }

    pub fn writer(&self) -> &Writer {
        &self.writer
    }

    /// Whether the figures have had their data beside them, which must then keep up with them.
    pub fn has_figure_data(&self) -> bool {
        let name = Self::figure("msve", "csv");
        self.path.join(&name).exists() && self.destination(name).is_ok()
    }

    /// Where the files of each of the `seeds` go.
    pub fn seed_files(&self, seeds: &[u64]) -> Result<BTreeMap<u64, SeedFiles>> {
        let files = |&seed: &u64| {
            let name = params_name(seed);
            let snapshots = self.destination(Path::new(SNAPSHOTS).join(&name).with_extension("npz"))?;
            let (params, log) = (self.destination(&name)?, self.destination(Path::new(LOGS).join(&name))?);
            Ok((seed, SeedFiles { params, snapshots, log }))
        };
        seeds.iter().map(files).collect()
    }

    /// Saves a finished seed in its `files`. Its snapshots move there.
    pub fn save(&self, files: &SeedFiles, seed: &mut Seed) -> Result<()> {
        let (tasks, trained) =
            (seed.log.checkpoints.iter().map(|checkpoint| checkpoint.tasks), self.setup.trained());
        let snapshots: Vec<_> = tasks.zip(std::mem::take(&mut seed.snapshots)).collect();
        if !snapshots.is_empty() {
            save_snapshots(&files.snapshots, &snapshots, &trained)?;
        }
        save_float_params(&files.params, &seed.params, &trained)?;
        files.log.write(json_text(&stamp("log", json!(seed.log))))
    }

    /// The seeds that are finished.
    pub fn finished(&self) -> Result<Vec<Seed>> {
        let (logs, params) = (seeds_in(&self.path.join(LOGS), "json")?, seeds_in(self.path, "json")?);
        let damaged = |error| advised(&error, "remove that file to train its seed again");
        logs.intersection(&params).map(|&seed| self.load(seed).map_err(damaged)).collect()
    }

    fn load(&self, seed: u64) -> Result<Seed> {
        let (recipe, name) = (&self.setup.recipe, params_name(seed));
        let foreign =
            |path: &Path| Error::input(format!("it is not seed {seed} of this run")).at(path.display());
        let path = self.path.join(LOGS).join(&name);
        let mut log: Log = serde_json::from_value(read_stamped(&path, "log")?)
            .map_err(|error| Error::input(error.to_string()).at(path.display()))?;
        let logged: Vec<usize> = log.checkpoints.iter().map(|checkpoint| checkpoint.tasks).collect();
        if log.seed != seed
            || logged.is_empty()
            || (log.status != Status::Diverged && log.tasks != recipe.task_count)
            || !logged.iter().copied().eq(recipe.schedule().into_iter().filter(|due| *due <= log.tasks))
        {
            return Err(foreign(&path));
        }
        let path = self.path.join(&name);
        let params = read_params(&path)?.map(Rational::to_f64);
        let fits = params.model() == self.setup.model()
            && params.dimension() == recipe.dimension()
            && params.depth() == recipe.per_layer.then_some(recipe.depth);
        if !(fits && params.entries().all(|entry| entry.is_finite())) {
            return Err(foreign(&path));
        }
        if params.model().is_standard() {
            // The two are one number here, and the first release logged only the one.
            log.checkpoints.iter_mut().for_each(|at| at.sensitivity_similarity = at.weight_cosine);
        }
        Ok(Seed { log, params, snapshots: Vec::new() })
    }
}

fn begins_with(path: &Path, start: &[u8]) -> bool {
    let mut found = vec![0; start.len()];
    path.is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut found)).is_ok()
        && found == start
}

fn advised(error: &Error, advice: &str) -> Error {
    Error::input(format!("{}; {advice}", error.message().marked()))
}

fn is_set(value: &Value) -> bool {
    !matches!(value, Value::Null | Value::Bool(false))
}

/// A setting as an option in a message.
fn typed(key: &str, value: &Value) -> String {
    match (key.replace('_', "-").escape_debug(), value) {
        (name, _) if !is_set(value) => format!("no ⟦{name}⟧"),
        (name, Value::Bool(_)) => format!("⟦{name}⟧"),
        (name, Value::String(text)) => format!("⟦{name}⟧ {}", text.escape_debug()),
        (name, number) => format!("⟦{name}⟧ {number}"),
    }
}

fn lock(folder: &Path) -> Result<File> {
    let path = folder.join(".lock");
    let file =
        File::options().create(true).append(true).open(&path).map_err(failed(&path, "create the file"))?;
    match file.try_lock() {
        Err(TryLockError::WouldBlock) => Err(Error::input(format!(
            "{}: another `ictd train` is writing to it; wait for that, or give another ⟦out⟧",
            folder.display()
        ))),
        // Some network file systems have no locks, and a run is still welcome there.
        Ok(()) | Err(TryLockError::Error(_)) => Ok(file),
    }
}
