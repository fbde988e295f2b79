//! The parameters among the arrays of a checkpoint or a training log.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap};
use std::hash::Hash;

use nalgebra::DMatrix;

use super::matrices::{self, assemble};
use super::model::Stated;
use super::names::{self, Name, holds};
use super::options::{EqualLayers, ParamsOptions};
use super::read::Facts;
use super::trained::{self, Trained};
use super::{model, unused};
use crate::error::{Error, Result};
use crate::files::archive::Archive;
use crate::files::array::{Array, Shape, Width, check_held};
use crate::files::tensor::{self, Tensor};
use crate::limits;
use crate::model::{Model, Params};
use crate::number::Real;

/// The name of a P and its Q, with the two arrays.
type Pair<'a> = (Name<'a>, [Cow<'a, Tensor<'a>>; 2]);

/// The chosen arrays, unpacked but with their numbers still unread.
pub(super) struct Checkpoint<'a> {
    archive: &'a Archive<'a>,
    /// The model, if the file says what it is.
    pub stated: Option<Stated>,
    /// P and Q of each named layer, or the one pair that holds all layers.
    pairs: Vec<Pair<'a>>,
    /// Whether the names number the layers, so that each pair is one layer.
    is_numbered: bool,
    /// Whether all of those layers are tied to one, which is then the only pair.
    is_looped: bool,
    /// The ties, if only some matrices have them.
    ties: Option<model::Ties>,
}

impl<'a> Checkpoint<'a> {
    pub fn open(archive: &'a Archive<'a>, options: &ParamsOptions, facts: &mut Facts) -> Result<Self> {
        archive.check_stamp("params")?;
        let (stated, chosen) =
            (model::from_archive(archive)?, names::choose(archive, options.prefix.as_deref())?);
        if let Some(text) = archive.text(trained::KEY)? {
            facts.trained = Trained::from_text(&text)?;
        }
        let is_numbered = !chosen.contains_key(&None);
        if let Some((index, _)) =
            chosen.keys().enumerate().find(|(index, layer)| is_numbered && **layer != Some(*index))
        {
            return Err(Error::input(format!(
                "layer {index} is missing; number the layers from 0{}",
                holds(archive)
            )));
        }
        let width = stated.as_ref().map_or(Width::Embedding, |stated| matrices::width(&stated.model));
        let pair = |&name: &Name<'a>| {
            Ok((name, [matrices_of(archive, name, 'P', width)?, matrices_of(archive, name, 'Q', width)?]))
        };
        let mut pairs: Vec<Pair<'a>> = chosen.values().map(pair).collect::<Result<_>>()?;

        let biases = chosen.values().flat_map(|name| ['P', 'Q'].map(|letter| name.bias(letter))).flatten();
        let used = chosen.values().flat_map(|name| name.stored(archive)).chain(biases).collect();
        let ignored = unused::check(archive, &used, options)?;

        let ties = ties(archive, &pairs, options.equal_layers)?;
        let is_looped = pairs.len() > 1 && ties.iter().flatten().all(|first| *first == 0);
        let mut ties = Some(ties).filter(|ties| ties.iter().any(|own| !own.iter().copied().eq(0..own.len())));
        if is_looped {
            facts.remarks.push(format!("the file ties {} layers to it", pairs.len()));
            (facts.trained.depth, ties) = (Some(pairs.len()), None);
            pairs.truncate(1);
        } else if ties.is_some() {
            facts.remarks.push("some of them are tied".into());
        } else if let Some(text) = archive.text(model::TIED)? {
            ties = Some(model::ties_from_text(&text)?);
        }
        facts.remarks.extend(ignored);
        Ok(Self { archive, stated, pairs, is_numbered, is_looped, ties })
    }

    /// The shape of the first P.
    pub fn shape(&self) -> &[usize] {
        &self.pairs[0].1[0].shape
    }

    /// The axes of one layer's P.
    fn layer_axes(&self) -> usize {
        2 + usize::from(self.stated.as_ref().and_then(|stated| matrices::heads(&stated.model)).is_some())
    }

    /// The number of snapshots, if this is a log. With one axis fewer it is one only if `asked`.
    pub fn snapshots(&self, asked: bool) -> Option<usize> {
        let extra = self.shape().len().checked_sub(self.layer_axes())?;
        (extra == 2 || (extra == 1 && asked)).then(|| self.shape()[0])
    }

    /// How far training had come at each snapshot, if the log says so.
    pub fn steps(&self) -> Option<Vec<usize>> {
        let steps = self.archive.array::<f64>("xs", Width::Any).ok()??.entries;
        (Some(steps.len()) == self.snapshots(true))
            .then(|| steps.into_iter().map(|step| step as usize).collect())
    }

    /// The number of the snapshot that is `chosen`, or of the last, and words for that choice.
    pub fn choose(&self, chosen: Option<isize>) -> Result<Option<(usize, String)>> {
        let Some(count) = self.snapshots(chosen.is_some()) else {
            return chosen
                .map_or(Ok(None), |_| Err(Error::input("it has no snapshots; leave out ⟦snapshot⟧")));
        };
        if chosen.is_none() && self.steps().is_none() {
            return Err(Error::input(format!(
                "P is {}, and nothing says what its axes count. If the first counts the snapshots of a training log, give ⟦snapshot=-1⟧ for the last. If it counts layers, save them as L×D×D, and for several heads state the model in `{}`",
                Shape(self.shape()),
                model::ARRAY
            )));
        }
        let wanted = chosen.unwrap_or(-1);
        let index = if wanted < 0 { count.checked_add_signed(wanted) } else { Some(wanted as usize) };
        let index = index.filter(|index| *index < count).ok_or_else(|| {
            Error::input(format!(
                "there is no snapshot {wanted}; it has {count}, counted from 0 or back from -1"
            ))
        })?;
        let hint = if chosen.is_none() { " (⟦snapshot⟧ picks another)" } else { "" };
        Ok(Some((index, format!("snapshot {index} of 0 to {}{hint}", count - 1))))
    }

    /// θ at the `snapshot`, which a log needs and no other file has.
    pub fn params<T: Real>(&self, snapshot: Option<usize>) -> Result<Params<T>> {
        let stated = self.stated.clone().unwrap_or_else(|| Model::standard().into());
        let mut layers = Vec::new();
        for (name, [p, q]) in &self.pairs {
            let array =
                |tensor, letter| self.array(tensor, snapshot).map_err(|error| error.at(name.of(letter)));
            let mut params = assemble(&stated.model, array(p, 'P')?, array(q, 'Q')?)?;
            if name.is_kernel() {
                params
                    .layers
                    .iter_mut()
                    .flat_map(|layer| [&mut layer.p, &mut layer.q])
                    .for_each(DMatrix::transpose_mut);
            }
            if params.depth().is_some() && self.is_numbered {
                return Err(
                    Error::input("it has several layers of its own; give one D×D matrix").at(name.of('P'))
                );
            }
            if !self.is_numbered || self.is_looped {
                return stated.params(params, self.ties.clone());
            }
            layers.append(&mut params.layers);
        }
        stated.params(Params::of_model(stated.model.clone(), layers, false)?, self.ties.clone())
    }

    fn array<T: Real>(&self, tensor: &Tensor<'_>, snapshot: Option<usize>) -> Result<Array<T>> {
        let leading = match (snapshot, &tensor.shape[..]) {
            (None, _) => Vec::new(),
            (Some(_), shape) if shape != self.shape() => {
                let (own, first) = (Shape(shape), Shape(self.shape()));
                return Err(Error::input(format!("it is {own}; give it the shape of the first P, {first}")));
            }
            // A log holds a looped θ as one layer.
            (Some(index), [_, 1, layer @ ..]) if layer.len() == self.layer_axes() => vec![index, 0],
            (Some(index), _) => vec![index],
        };
        let shape = &tensor.shape[leading.len()..];
        if shape.len() > self.layer_axes() {
            limits::at_most(shape[0], limits::DEPTH, "layers", "use fewer")?;
        }
        check_held(tensor::count(shape).saturating_mul(2 * self.pairs.len()))?;
        tensor.array(&leading, Width::Any)
    }
}

/// Which layers share a matrix. Saving often turns tied layers into equal copies, so `equal` must say what those are.
fn ties(archive: &Archive<'_>, pairs: &[Pair<'_>], equal: Option<EqualLayers>) -> Result<model::Ties> {
    let stored: Vec<[String; 2]> = pairs.iter().map(|(name, _)| name.stored(archive)).collect();
    let all_p: BTreeSet<&String> = stored.iter().map(|[p, _]| p).collect();
    if let Some([_, q]) = stored.iter().find(|[_, q]| all_p.contains(q)) {
        return Err(Error::input(format!(
            "`{q}` serves as both a P and a Q, but each has an update of its own here; give each a copy, or give the module to `ictd.Network` in the Python package"
        )));
    }
    let mut ties = [0, 1].map(|part| first_equals(stored.iter().map(|names| &names[part])));
    let twins = first_equals(pairs.iter().map(|(_, [p, q])| (p.content(), q.content())));
    for (layer, first) in twins.into_iter().enumerate() {
        if ties.iter().all(|own| own[layer] == own[first]) {
            continue;
        }
        match equal {
            Some(EqualLayers::Tied) => {
                for own in &mut ties {
                    let (kept, merged) = (own[first].min(own[layer]), own[first].max(own[layer]));
                    own.iter_mut().filter(|tie| **tie == merged).for_each(|tie| *tie = kept);
                }
            }
            Some(EqualLayers::Separate) => {}
            None => {
                return Err(Error::input(format!(
                    "layers {first} and {layer} are equal, as tied layers are once they have been copied, and J depends on whether they are tied; give ⟦equal-layers=tied⟧ or ⟦equal-layers=separate⟧"
                )));
            }
        }
    }
    Ok(ties)
}

/// For each item, the number of the first that equals it.
fn first_equals<K: Hash + Eq>(items: impl Iterator<Item = K>) -> Vec<usize> {
    let mut firsts = HashMap::new();
    items.enumerate().map(|(index, item)| *firsts.entry(item).or_insert(index)).collect()
}

fn matrices_of<'a>(
    archive: &Archive<'a>,
    name: Name<'_>,
    letter: char,
    width: Width,
) -> Result<Cow<'a, Tensor<'a>>> {
    if let Some(bias) = name.bias(letter)
        && archive
            .array::<f64>(&bias, Width::Any)?
            .is_some_and(|bias| bias.entries.iter().any(|entry| *entry != 0.0))
    {
        return Err(Error::input(format!(
            "`{bias}` is not 0, but P and Q have no bias here; remove it to evaluate the weights alone, or give the module to `ictd.Network` in the Python package"
        )));
    }
    let name = name.of(letter);
    let missing = || {
        Error::input(format!(
            "`{name}` is missing; give both P and Q. {}{}",
            unused::ANY_MODEL,
            holds(archive)
        ))
    };
    archive.tensor(&name, width)?.ok_or_else(missing)
}
