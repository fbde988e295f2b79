//! The setting that parameters were trained in. It is their default wherever they are evaluated.

use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};

use crate::error::{Error, Result};
use crate::files::array::{Array, Width};
use crate::files::disk::read_text;
use crate::files::json::Object;
use crate::task::Context;

/// The key of a parameter file, and the text among a checkpoint's arrays, that holds the setting.
pub(super) const KEY: &str = "trained";

const EXAMPLE: &str = r#"an object such as {"depth": 3, "context": "trajectory:30"}"#;

/// What a file records of how its parameters were trained or found.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Trained {
    /// The number of layers.
    pub depth: Option<usize>,
    /// The context.
    pub context: Option<Context>,
    /// The discount of the training tasks.
    pub gamma: Option<f64>,
    /// Their kind of features, as `train` names it.
    pub features: Option<String>,
}

impl Trained {
    /// Reads the value of the key `trained`.
    pub(super) fn from_text(text: &str) -> Result<Self> {
        let read = Object::parse(text, EXAMPLE).and_then(|object| {
            object.check_keys(&["depth", "context", "gamma", "features"])?;
            Self::from_keys(&object)
        });
        read.map_err(|error| error.at(KEY))
    }

    /// Reads its keys from among others, as in a run's settings or a certificate.
    pub(super) fn from_keys(object: &Object<'_>) -> Result<Self> {
        let context = object.typed::<String>("context", "a string")?.map(|text| text.parse());
        Ok(Self {
            depth: object.typed("depth", "a whole number")?,
            context: context.transpose().map_err(|error: Error| error.at("context"))?,
            gamma: object.array("gamma", Width::Any)?.map(Array::into_scalar).transpose()?,
            features: object.typed("features", "a string")?,
        })
    }

    /// The value of the key `trained`, unless nothing is known.
    #[doc(hidden)]
    pub fn to_json(&self) -> Option<Value> {
        let keys = [
            ("depth", json!(self.depth)),
            ("context", json!(self.context.as_ref().map(ToString::to_string))),
            ("gamma", json!(self.gamma)),
            ("features", json!(self.features)),
        ];
        let known: Map<_, _> = keys
            .into_iter()
            .filter(|(_, value)| !value.is_null())
            .map(|(key, value)| (key.into(), value))
            .collect();
        (!known.is_empty()).then(|| known.into())
    }

    /// The defaults that it gives, for the line that says what a file was read as.
    pub(super) fn words(&self) -> Option<String> {
        let depth = self.depth.map(|depth| format!("⟦depth={depth}⟧"));
        let context = self.context.as_ref().map(|context| format!("⟦context={context}⟧"));
        let defaults: Vec<String> = depth.into_iter().chain(context).collect();
        (!defaults.is_empty()).then(|| format!("it defaults to its own {}", defaults.join(" and ")))
    }

    /// The setting of the run that holds the file `seed`. Seeds of earlier releases do not record their own.
    pub(super) fn of_run(seed: &Path) -> Result<Self> {
        let Some(path) = run_settings(seed) else { return Ok(Self::default()) };
        let text = read_text(&path)?;
        let read = Object::parse(&text, EXAMPLE).and_then(|file| {
            file.check_stamp("run")?;
            Self::from_keys(&file.typed("settings", "an object")?.unwrap_or_default())
        });
        read.map_err(|error| error.at(path.display()))
    }
}

/// The `settings.json` of the run of `train` in which `seed` is a `seed-N.json` or a `snapshots/seed-N.npz`.
pub(super) fn run_settings(seed: &Path) -> Option<PathBuf> {
    seed.file_stem()?.to_str()?.strip_prefix("seed-")?.parse::<u64>().ok()?;
    let folder = seed.canonicalize().ok()?.parent()?.to_owned();
    let run = if folder.ends_with("snapshots") { folder.parent()? } else { &folder };
    let path = Some(run.join("settings.json")).filter(|path| path.is_file())?;
    let file: Value = serde_json::from_str(&read_text(&path).ok()?).ok()?;
    (file["format"] == "ictd-run").then_some(path)
}

/// A run of `train` keeps the snapshots of `seed-0.json` in `snapshots/seed-0.npz`.
pub(super) fn snapshots_beside(seed: &Path) -> Option<PathBuf> {
    let log = seed.with_file_name("snapshots").join(seed.file_name()?).with_extension("npz");
    (seed.extension()? == "json" && log.is_file()).then_some(log)
}
