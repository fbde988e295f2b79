//! Finds P and Q among the names of a checkpoint's arrays.

use std::collections::{BTreeMap, BTreeSet};

use super::unused::ANY_MODEL;
use crate::error::{Error, Result};
use crate::files::archive::Archive;

/// What PyTorch, flax and flax's safetensors helper put between the parts of a name.
pub(super) const SEPARATORS: [char; 3] = ['.', '/', ','];
/// What an `nn.Sequential` is usually held as. `torch.compile` wraps it as `_orig_mod`.
const SEQUENCES: [&str; 8] = ["", "_orig_mod", "net", "model", "module", "seq", "sequential", "transformer"];
/// Names listed in an error.
const LISTED: usize = 24;

/// The name of P or Q, in parts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Name<'a> {
    /// What comes before the letter, with its separator.
    stem: &'a str,
    /// What comes after it, such as the `.weight` of `nn.Linear` or the `.0` of `nn.ParameterList`.
    tail: &'a str,
}

impl<'a> Name<'a> {
    pub fn parse(name: &'a str) -> Option<Self> {
        let mut head = name;
        while let Some((before, last)) = head.rsplit_once(SEPARATORS)
            && (["weight", "kernel", "value"].contains(&last) || last.parse::<usize>().is_ok())
        {
            head = before;
        }
        let stem =
            head.strip_suffix(['P', 'Q']).filter(|stem| stem.is_empty() || stem.ends_with(SEPARATORS))?;
        let name = Self { stem, tail: &name[head.len()..] };
        // Inside a numbered layer or a list of heads, a list of matrices is not one of layers.
        let may_count_heads = stem.contains(|letter: char| letter.is_ascii_digit()) || stem.contains("head");
        (name.position().is_none() || !may_count_heads).then_some(name)
    }

    /// Its place in a list of the P or the Q of every layer.
    fn position(self) -> Option<usize> {
        self.tail.split(SEPARATORS).find_map(|part| part.parse().ok())
    }

    fn prefix(self) -> &'a str {
        self.stem.strip_suffix(SEPARATORS).unwrap_or("")
    }

    /// The name of the matrix `letter`.
    pub fn of(self, letter: char) -> String {
        format!("{}{letter}{}", self.stem, self.tail)
    }

    /// The name that the bias of its module would have.
    pub fn bias(self, letter: char) -> Option<String> {
        let word = ["weight", "kernel"].into_iter().find(|word| self.tail.contains(word))?;
        Some(format!("{}{letter}{}", self.stem, self.tail.replace(word, "bias")))
    }

    /// Whether the arrays are the transposes of P and Q: flax multiplies by a kernel from the right.
    pub fn is_kernel(self) -> bool {
        self.tail.contains("kernel")
    }

    /// The arrays that hold its numbers, which tied layers share.
    pub fn stored(self, archive: &Archive<'_>) -> [String; 2] {
        ['P', 'Q'].map(|letter| archive.stored_as(&self.of(letter)).into())
    }
}

/// The names of one θ, by layer. Without layers the key is `None`.
pub(super) type Names<'a> = BTreeMap<Option<usize>, Name<'a>>;

/// The one θ of the archive, or that with the `wanted` prefix.
pub(super) fn choose<'a>(archive: &'a Archive<'_>, wanted: Option<&str>) -> Result<Names<'a>> {
    let wanted = wanted.map(|prefix| prefix.trim_end_matches(SEPARATORS));
    let names: Vec<Name<'a>> = archive.names().iter().filter_map(|name| Name::parse(name)).collect();
    let numbers: BTreeSet<_> = names.iter().filter_map(|name| numbered(name.prefix())).collect();
    let mut groups: BTreeMap<String, Names<'a>> = BTreeMap::new();
    for name in names {
        let is_layer = |(pattern, _): &(String, usize)| {
            let has_several =
                numbers.range((pattern.clone(), 0)..=(pattern.clone(), usize::MAX)).nth(1).is_some();
            wanted == Some(pattern) || (wanted != Some(name.prefix()) && counts_layers(pattern, has_several))
        };
        let (group, layer) = numbered(name.prefix()).filter(is_layer).unzip();
        let layer = layer.or(name.position());
        let earlier =
            groups.entry(group.unwrap_or_else(|| name.prefix().into())).or_default().insert(layer, name);
        if let Some(earlier) = earlier.filter(|earlier| *earlier != name) {
            let (earlier, name) = (earlier.of('P'), name.of('P'));
            return Err(Error::input(format!("`{earlier}` and `{name}` name the same matrix; keep one")));
        }
    }
    let prefixes = listed(groups.keys(), LISTED);
    groups.retain(|group, _| wanted.is_none_or(|wanted| wanted == group));
    // One module may be held under several names. The longest list of it says most.
    let stored: BTreeSet<_> =
        groups.values().flat_map(Names::values).map(|name| name.stored(archive)).collect();
    let problem = match (groups.len(), wanted) {
        (count, _) if count == 1 || stored.len() == 1 => {
            return Ok(groups.into_values().max_by_key(Names::len).unwrap_or_default());
        }
        (0, Some(wanted)) if !prefixes.is_empty() => {
            format!("no P has the prefix `{wanted}`; give one of {prefixes}")
        }
        (0, _) if archive.names().iter().any(|name| name.contains("parametrizations")) => {
            "it holds what a parametrization computes P and Q from, and not those matrices; call torch.nn.utils.parametrize.remove_parametrizations before you save it, or give the module to `ictd.Network` in the Python package".into()
        }
        (0, _) => format!(
            "no arrays are named P and Q, attn.P and attn.Q, or layers.N.P and layers.N.Q; rename them. {ANY_MODEL}"
        ),
        _ => format!(
            "several arrays could be P and Q; choose with ⟦prefix⟧ among {prefixes}, with N for a layer's number"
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

/// A number is taken for a layer only if the name says so, or is one that a framework gives to the
/// modules of a sequence: it might count seeds, steps or heads.
fn counts_layers(pattern: &str, has_several: bool) -> bool {
    let parts: Vec<&str> = pattern.split(SEPARATORS).collect();
    let after = |words: &[&str]| {
        (0..parts.len()).any(|at| parts[at] == "N" && words.contains(parts[..at].last().unwrap_or(&"")))
    };
    // flax names a module by its class and a count, as in LinearAttention_0.
    let is_class = |word: &str| word.starts_with(char::is_uppercase) && !word.ends_with("Head");
    let is_flax =
        parts.iter().filter_map(|part| part.strip_suffix("_N")).any(|word| word == "layer" || is_class(word));
    ["layers.N", "layers/N", "layers,N", "layers_N"].iter().any(|word| pattern.contains(word))
        || (has_several && (after(&SEQUENCES) || after(&["layer"]) || is_flax))
}

pub(super) fn holds(archive: &Archive<'_>) -> String {
    let names = listed(archive.names().iter(), LISTED);
    format!(". The file holds {}", if names.is_empty() { "no arrays" } else { &names })
}

/// The first `most` of the `names`.
pub(super) fn listed<'a>(names: impl ExactSizeIterator<Item = &'a String>, most: usize) -> String {
    let more = (names.len() > most).then(|| format!("and {} more", names.len() - most));
    names.take(most).map(|name| format!("{name:?}")).chain(more).collect::<Vec<_>>().join(", ")
}
