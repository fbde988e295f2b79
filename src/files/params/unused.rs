//! What a checkpoint holds besides P and Q. Weights that would go unused make it another model than ours.

use std::collections::BTreeSet;

use super::model::activation_in_python;
use super::names::{Name, SEPARATORS, listed};
use super::options::ParamsOptions;
use super::{model, trained};
use crate::error::{Error, Result};
use crate::files::archive::{Archive, Kind};
use crate::model::Activation;

/// Where a refusal sends a model that is more than its P and Q.
pub(super) const ANY_MODEL: &str = "A model with an MLP, a norm, or separate key, query and value matrices \
    can be evaluated as it is by `ictd.Network`, in the Python package";

/// The names of ignored arrays that are listed.
const LISTED: usize = 4;

/// The arrays that describe P and Q, and are read with them.
const DESCRIPTIONS: [&str; 9] =
    ["format", "version", "xs", "activation", "attention", "lambda", "tied", model::ARRAY, trained::KEY];

/// Parts of a name under which a training script saves its own state, and not the model's.
const BOOKKEEPING: [&str; 22] = [
    "optimizer",
    "optimiser",
    "optim",
    "opt",
    "scheduler",
    "scaler",
    "args",
    "cfg",
    "config",
    "hparams",
    "hyper_parameters",
    "settings",
    "options",
    "meta",
    "metadata",
    "history",
    "metrics",
    "loss",
    "losses",
    "rng",
    "callbacks",
    "loops",
];

/// Single numbers that are settings. Any other float may be a learned gain.
const SETTINGS: [&str; 7] = ["gamma", "lr", "learning_rate", "weight_decay", "epoch", "step", "time"];

/// Refuses what the evaluation of the arrays `used` would wrongly leave out. Gives words for what it rightly does.
pub(super) fn check(
    archive: &Archive<'_>,
    used: &BTreeSet<String>,
    options: &ParamsOptions,
) -> Result<Option<String>> {
    let is_unused =
        |name: &&String| !used.contains(archive.stored_as(name)) && !DESCRIPTIONS.contains(&name.as_str());
    let unused: Vec<&String> = archive.names().iter().filter(is_unused).collect();
    if !options.ignore_unused {
        unused.iter().try_for_each(|name| check_text(archive, name, options))?;
        let weights: Vec<&String> = unused.iter().copied().filter(|name| is_weight(archive, name)).collect();
        if !weights.is_empty() {
            return Err(Error::input(format!(
                "it also holds {}, which a layer of P and Q has no use for, so the results would be those of another model. {ANY_MODEL}. To evaluate P and Q alone, give ⟦ignore-unused⟧",
                listed(weights.into_iter(), LISTED)
            )));
        }
    }
    Ok((!unused.is_empty()).then(|| format!("ignored {}", listed(unused.into_iter(), LISTED))))
}

fn is_weight(archive: &Archive<'_>, name: &str) -> bool {
    let first = name.split(SEPARATORS).next().unwrap_or(name).to_lowercase();
    let is_about = |word: &&str| {
        first
            .strip_suffix("_state_dict")
            .or(first.strip_suffix("_states"))
            .or(first.strip_suffix("_state"))
            .map_or(first == *word || first.ends_with(&format!("_{word}")), |owner| owner.ends_with(word))
    };
    // Another P or Q is there only if a prefix chose among them.
    if BOOKKEEPING.iter().any(is_about) || Name::parse(name).is_some() {
        return false;
    }
    match (archive.kind(name), archive.kind("xs")) {
        (Kind::Text, _) => false,
        (Kind::Numbers { shape, is_whole }, _) if shape.is_empty() => !is_whole && !SETTINGS.contains(&name),
        // A log has a number for each snapshot in each of its measures.
        (Kind::Numbers { shape, .. }, Kind::Numbers { shape: steps, .. }) => shape != steps,
        _ => true,
    }
}

/// Refuses a text that names an activation under any name but `activation`, as when that is misspelt.
fn check_text(archive: &Archive<'_>, name: &str, options: &ParamsOptions) -> Result<()> {
    let activation = archive.text(name).ok().flatten().and_then(|text| activation_in_python(&text).ok());
    let is_settled = options.activation.is_some() || archive.has("activation") || archive.has(model::ARRAY);
    match activation {
        Some(activation) if activation != Activation::Linear && !is_settled => Err(Error::input(format!(
            "`{}` names the activation {activation}, but only `activation` is read; rename it, or give ⟦activation⟧",
            name.escape_debug()
        ))),
        _ => Ok(()),
    }
}
