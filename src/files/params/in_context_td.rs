//! The `params.json` that Sequential-Intelligence-Lab/InContextTD writes beside a run's weights.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::model::activation_in_python;
use super::read::Facts;
use crate::error::{Error, Result};
use crate::files::archive::Archive;
use crate::files::disk::read_text;
use crate::model::{Activation, Layout, Model};
use crate::task::Context;

/// The settings of a run that bear on how its weights are evaluated.
#[derive(Deserialize)]
pub(super) struct Run {
    #[serde(rename = "d")]
    dimension: usize,
    #[serde(rename = "n")]
    length: usize,
    #[serde(rename = "l")]
    depth: usize,
    activation: Option<String>,
    linear: Option<bool>,
}

const NAME: &str = "params.json";

/// Measures that only its logs hold.
const MEASURES: [&str; 4] = ["alpha", "v_tf v_td msve", "implicit_weight_sim", "sensitivity cos sim"];

/// The model of D×D matrices of this `size`, if they come from such a run. Its logs do not say what the
/// attention was, so one is refused unless its settings lie beside it or an activation `is_chosen`.
pub(super) fn model(
    archive: &Archive<'_>,
    path: Option<&Path>,
    size: usize,
    is_chosen: bool,
    facts: &mut Facts,
) -> Result<Option<Model>> {
    let is_log = archive.has("xs");
    let Some(run) = path.map(|path| Run::beside(path, size, is_log && !is_chosen)).transpose()?.flatten()
    else {
        if is_log && !is_chosen && MEASURES.iter().any(|name| archive.has(name)) {
            return Err(Error::input(
                "it is a log of InContextTD, which does not say whether the attention is linear; read it from beside the params.json of its run, or give ⟦activation⟧, where that code's softmax is `row-softmax`",
            ));
        }
        return Ok(None);
    };
    facts.trained.depth.get_or_insert(run.depth);
    facts.trained.context =
        Some(format!("trajectory:{}", run.length).parse::<Context>().map_err(|error| error.at(NAME))?);
    facts.remarks.push("the params.json beside it is that of a run of InContextTD".into());
    match run.activation() {
        Err(_) if is_chosen => Ok(None),
        activation => Ok(Some(Model::standard().with_activation(activation?))),
    }
}

impl Run {
    /// The file of a run's settings beside the file `weights`, if there is one.
    pub fn file_beside(weights: &Path) -> Option<PathBuf> {
        let path = Some(weights.with_file_name(NAME)).filter(|path| path.is_file() && weights.is_file())?;
        serde_json::from_str::<Self>(&read_text(&path).ok()?).is_ok().then_some(path)
    }

    /// The run that the D×D matrices of the file `weights` belong to, if any. Beside a log, a
    /// `params.json` that cannot be read is an error, as it may name an activation.
    fn beside(weights: &Path, size: usize, is_log: bool) -> Result<Option<Self>> {
        let path = weights.with_file_name(NAME);
        if !path.is_file() {
            return Ok(None);
        }
        let unreadable = |error| Error::input(format!("{}: {error}", path.display()));
        let json = read_text(&path)
            .and_then(|text| serde_json::from_str::<serde_json::Value>(&text).map_err(unreadable));
        let json = match json {
            Err(error) if is_log => {
                return Err(Error::input(format!(
                    "{error}; it may say what the run's attention is, so mend it or give ⟦activation⟧"
                )));
            }
            json => json.unwrap_or_default(),
        };
        let run = Self::deserialize(json).ok().filter(|run| run.dimension < size);
        Ok(run.filter(|run| Layout::standard_size(run.dimension) == size))
    }

    /// What that code calls softmax sums over the targets of a source.
    fn activation(&self) -> Result<Activation> {
        let problem =
            match (self.activation.as_deref().map(|name| (name, activation_in_python(name))), self.linear) {
                (Some((_, Ok(Activation::Softmax))), _) => return Ok(Activation::RowSoftmax),
                (Some((_, Ok(activation))), _) => return Ok(activation),
                (None, None | Some(true)) => return Ok(Activation::Linear),
                (Some((name, Err(_))), _) => {
                    format!("names the activation `{name}`, which ictd does not have")
                }
                (None, Some(false)) => "says that its attention is not linear, but not what it is".into(),
            };
        Err(Error::input(format!("the params.json beside it {problem}; give ⟦activation⟧ to choose one")))
    }
}
