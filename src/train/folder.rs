//! The folder of a run. `docs/training.md` describes its files.
//!
//! `settings.json` is written first and removed last, and says which run the other files belong to.
//! A seed is finished once its log exists, which is written after its parameters. Every write is
//! atomic, so a run can be stopped at any moment. Files with other names are never touched.

use std::collections::BTreeSet;
use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::measures::MEASURES;
use super::recipe::{Recipe, flag};
use super::seed::{Log, Seed};
use crate::error::{Error, Result};
use crate::files::{check_stamp, json_text, read_params, read_text, stamp, write_atomic, write_float_params};
use crate::number::Rational;

const SETTINGS: &str = "settings.json";
const LOGS: &str = "logs";
const FIGURES: &str = "figures";
const REMEDY: &str = "give another --out, or replace it with --overwrite";

pub struct Folder<'a> {
    path: &'a Path,
    recipe: &'a Recipe,
    /// Keeps a second process out until this one ends, however it ends.
    _lock: Option<File>,
}

pub(super) fn params_name(seed: u64) -> String {
    format!("seed-{seed}.json")
}

fn failed(path: &Path, action: &str) -> impl Fn(io::Error) -> Error {
    let place = format!("{}: cannot {action}", path.display());
    move |error| Error::input(format!("{place}: {error}"))
}

/// The seeds that have a file in `folder`.
fn seeds_in(folder: &Path) -> Result<BTreeSet<u64>> {
    let entries = match fs::read_dir(folder) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(BTreeSet::new()),
        entries => entries
            .and_then(Iterator::collect::<io::Result<Vec<_>>>)
            .map_err(failed(folder, "list the folder"))?,
    };
    let seed = |name: &str| {
        let seed = name.strip_prefix("seed-")?.strip_suffix(".json")?.parse().ok()?;
        (params_name(seed) == name).then_some(seed)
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
    /// The name of the figure of P and Q. The others are named after their measures.
    pub const HEAT_MAP: &'static str = "heat_map";

    /// Starts the run in `path`, or goes on with it. Anything else there is replaced only on request.
    pub fn open(path: &'a Path, recipe: &'a Recipe, overwrite: bool) -> Result<Self> {
        let mut folder = Self { path, recipe, _lock: None };
        if path.exists() && !path.is_dir() {
            return Err(Error::input(format!("{}: it is a file; give --out a folder", path.display())));
        }
        // A folder that is refused gets no lock file, and what it holds may change until it is locked.
        if !overwrite {
            folder.holds_this_run()?;
        }
        for part in [LOGS, FIGURES] {
            fs::create_dir_all(path.join(part)).map_err(failed(path, "create the folder"))?;
        }
        folder._lock = Some(lock(path)?);
        if overwrite {
            for file in folder.own_files()? {
                fs::remove_file(&file).map_err(failed(&file, "remove the file"))?;
            }
        }
        if !folder.holds_this_run()? {
            let settings = stamp("run", json!({ "ictd": env!("CARGO_PKG_VERSION"), "settings": recipe }));
            folder.write(SETTINGS, json_text(&settings).as_bytes())?;
        }
        Ok(folder)
    }

    /// `false` if the folder holds nothing that a run would write, and an error if it holds another's.
    fn holds_this_run(&self) -> Result<bool> {
        let (settings, place) = (self.path.join(SETTINGS), self.path.display());
        if !settings.exists() {
            let in_the_way = |file: &PathBuf| {
                Error::input(format!(
                    "{}: it is in the way, and of no run that is known; {REMEDY}",
                    file.display()
                ))
            };
            return self.own_files()?.first().map(in_the_way).map_or(Ok(false), Err);
        }
        let stored =
            read_stamped(&settings, "run").map_err(|error| Error::input(format!("{error}; or {REMEDY}")))?;
        let typed = |key: &str, value| flag(key, value).unwrap_or(format!("no --{}", key.replace('_', "-")));
        let (stored, asked) = (&stored["settings"], self.recipe.settings());
        match asked.iter().find(|(key, value)| stored[key] != **value) {
            None => Ok(true),
            Some((key, value)) => Err(Error::input(format!(
                "{place}: it holds another run, with {} where this has {}; {REMEDY}",
                typed(key, &stored[key]),
                typed(key, value)
            ))),
        }
    }

    /// The files here that a run writes, in an order that is safe to remove them in.
    fn own_files(&self) -> Result<Vec<PathBuf>> {
        let mut files =
            Vec::from([Self::SUMMARY, Self::MEASURES, Self::PAGE].map(|name| self.path.join(name)));
        let figures = MEASURES.iter().map(|measure| measure.key).chain([Self::HEAT_MAP]);
        files.extend(figures.map(|name| self.path.join(Self::figure_name(name))));
        for folder in [&self.path.join(LOGS), self.path] {
            files.extend(seeds_in(folder)?.into_iter().map(|seed| folder.join(params_name(seed))));
        }
        files.push(self.path.join(SETTINGS));
        files.retain(|file| file.symlink_metadata().is_ok());
        Ok(files)
    }

    pub fn figure_name(name: &str) -> String {
        format!("{FIGURES}/{name}.svg")
    }

    pub fn write(&self, name: &str, bytes: &[u8]) -> Result<()> {
        write_atomic(&self.path.join(name), bytes)
    }

    pub fn save(&self, seed: &Seed) -> Result<()> {
        let name = params_name(seed.log.seed);
        write_float_params(self.path.join(&name), &seed.params)?;
        self.write(&format!("{LOGS}/{name}"), json_text(&stamp("log", json!(seed.log))).as_bytes())
    }

    /// The seeds that are finished.
    pub fn finished(&self) -> Result<Vec<Seed>> {
        let (logs, params) = (seeds_in(&self.path.join(LOGS))?, seeds_in(self.path)?);
        let damaged = |error| Error::input(format!("{error}; remove that file to train its seed again"));
        logs.intersection(&params).map(|&seed| self.load(seed).map_err(damaged)).collect()
    }

    fn load(&self, seed: u64) -> Result<Seed> {
        let (recipe, name) = (self.recipe, params_name(seed));
        let foreign =
            |path: &Path| Error::input(format!("it is not seed {seed} of this run")).at(path.display());
        let path = self.path.join(LOGS).join(&name);
        let log: Log = serde_json::from_value(read_stamped(&path, "log")?)
            .map_err(|error| Error::input(error.to_string()).at(path.display()))?;
        let logged: Vec<usize> = log.checkpoints.iter().map(|checkpoint| checkpoint.tasks).collect();
        if log.seed != seed
            || !logged.iter().copied().eq(recipe.schedule().into_iter().filter(|due| *due <= log.tasks))
        {
            return Err(foreign(&path));
        }
        let path = self.path.join(&name);
        let params = read_params(&path)?.map(Rational::to_f64);
        let fits = params.dimension() == recipe.dimension()
            && params.depth() == recipe.per_layer.then_some(recipe.depth);
        if !(fits && params.entries().all(|entry| entry.is_finite())) {
            return Err(foreign(&path));
        }
        Ok(Seed { log, params })
    }
}

fn lock(folder: &Path) -> Result<File> {
    let path = folder.join(".lock");
    let file =
        File::options().create(true).append(true).open(&path).map_err(failed(&path, "create the file"))?;
    match file.try_lock() {
        Err(TryLockError::WouldBlock) => Err(Error::input(format!(
            "{}: another `ictd train` is writing to it; wait for that, or give another --out",
            folder.display()
        ))),
        // Some network file systems have no locks, and a run is still welcome there.
        Ok(()) | Err(TryLockError::Error(_)) => Ok(file),
    }
}
