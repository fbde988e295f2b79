//! Finds P and Q among the arrays of a checkpoint or a training log.

use std::collections::BTreeMap;

use super::archive::Archive;
use super::array::check_held;
use super::params::assemble;
use super::{Array, Selection, Width, tensor};
use crate::error::{Error, Result};
use crate::limits;
use crate::model::Params;
use crate::number::Rational;

/// Names listed in a message.
const LISTED: usize = 24;

/// What comes before `P` and `Q` in the names of one θ, by layer. Without layers the key is `None`.
type Stems<'a> = BTreeMap<Option<usize>, &'a str>;

pub(super) fn read(archive: &Archive<'_>, selection: &Selection) -> Result<Params> {
    archive.check_stamp("params")?;
    let stems = choose(archive, selection.prefix.as_deref())?;
    let pair = |stem: &str| {
        let matrices =
            |letter: char| matrices(archive, &format!("{stem}{letter}"), selection.snapshot, stems.len());
        assemble(&matrices('P')?, &matrices('Q')?)
    };
    if let Some(stem) = stems.get(&None) {
        return pair(stem);
    }
    let mut layers = Vec::new();
    for (index, (layer, stem)) in stems.iter().enumerate() {
        if *layer != Some(index) {
            return Err(Error::input(format!(
                "layer {index} is missing; number the layers from 0{}",
                holds(archive)
            )));
        }
        let mut params = pair(stem)?;
        if params.depth().is_some() {
            return Err(Error::input(format!(
                "{stem}P: it has several layers of its own; give one D×D matrix"
            )));
        }
        layers.append(&mut params.layers);
    }
    Params::per_layer(layers)
}

fn choose<'a>(archive: &'a Archive<'_>, wanted: Option<&str>) -> Result<Stems<'a>> {
    let wanted = wanted.map(|prefix| prefix.trim_end_matches(['.', '/']));
    let mut groups: BTreeMap<String, Stems<'a>> = BTreeMap::new();
    for stem in archive.names().iter().filter_map(|name| name.strip_suffix(['P', 'Q'])) {
        let Some(prefix) = stem.strip_suffix(['.', '/']).or(stem.is_empty().then_some("")) else { continue };
        // A number is taken for a layer only if the name says so: it might count seeds or steps.
        let is_layer = |(pattern, _): &(String, usize)| {
            let is_named = ["layers.N", "layers/N", "layers_N"].iter().any(|word| pattern.contains(word));
            wanted == Some(pattern) || (is_named && wanted != Some(prefix))
        };
        let (group, layer) = numbered(prefix).filter(is_layer).unzip();
        let earlier = groups.entry(group.unwrap_or_else(|| prefix.into())).or_default().insert(layer, stem);
        if let Some(earlier) = earlier.filter(|earlier| *earlier != stem) {
            return Err(Error::input(format!("`{earlier}P` and `{stem}P` name the same matrix; keep one")));
        }
    }
    let prefixes = listed(groups.keys());
    groups.retain(|group, _| wanted.is_none_or(|wanted| wanted == group));
    let problem = match (groups.len(), wanted) {
        (1, _) => return Ok(groups.into_values().flatten().collect()),
        (0, Some(wanted)) if !prefixes.is_empty() => {
            format!("no P has the prefix `{wanted}`; give one of {prefixes}")
        }
        (0, _) => {
            "no arrays are named P and Q, attn.P and attn.Q, or layers.N.P and layers.N.Q; rename them".into()
        }
        _ => format!(
            "several arrays could be P and Q; choose with --prefix among {prefixes}, with N for a layer's number"
        ),
    };
    Err(Error::input(problem + &holds(archive)))
}

/// The prefix with its last number replaced by `N`, and that number.
fn numbered(prefix: &str) -> Option<(String, usize)> {
    let (head, tail) = prefix.split_at(prefix.rfind(|letter: char| letter.is_ascii_digit())? + 1);
    let word = head.trim_end_matches(|letter: char| letter.is_ascii_digit());
    Some((format!("{word}N{tail}"), head[word.len()..].parse().ok()?))
}

/// One D×D matrix or a stack of them, from the chosen snapshot if there are snapshots.
/// θ has `copies` such arrays in P, and as many in Q.
fn matrices(
    archive: &Archive<'_>,
    name: &str,
    snapshot: Option<isize>,
    copies: usize,
) -> Result<Array<Rational>> {
    let missing = || Error::input(format!("`{name}` is missing; give both P and Q{}", holds(archive)));
    let tensor = archive.tensor(name, Width::Embedding)?.ok_or_else(missing)?;
    let choose = |count: usize| {
        let chosen = snapshot.unwrap_or(-1);
        let index = if chosen < 0 { count.checked_add_signed(chosen) } else { Some(chosen as usize) };
        index.filter(|index| *index < count).ok_or_else(|| {
            Error::input(format!(
                "there is no snapshot {chosen}; it has {count}, counted from 0 or back from -1"
            ))
        })
    };
    let array = || {
        let leading = match (&tensor.shape[..], snapshot) {
            (&[count, 1, _, _], _) => vec![choose(count)?, 0],
            (&[count, _, _, _], _) | (&[count, _, _], Some(_)) => vec![choose(count)?],
            (_, Some(_)) => return Err(Error::input("it has no snapshots; leave out --snapshot")),
            (_, None) => Vec::new(),
        };
        let shape = &tensor.shape[leading.len()..];
        if let [layers, _, _] = *shape {
            limits::at_most(layers, limits::DEPTH, "layers", "use fewer")?;
        }
        check_held(tensor::count(shape).saturating_mul(2 * copies))?;
        tensor.array(&leading)
    };
    array().map_err(|error| error.at(name))
}

fn holds(archive: &Archive<'_>) -> String {
    let names = listed(archive.names().iter());
    format!(". The file holds {}", if names.is_empty() { "no arrays" } else { &names })
}

fn listed<'a>(names: impl ExactSizeIterator<Item = &'a String>) -> String {
    let more = (names.len() > LISTED).then(|| format!("and {} more", names.len() - LISTED));
    names.take(LISTED).map(|name| format!("{name:?}")).chain(more).collect::<Vec<_>>().join(", ")
}
