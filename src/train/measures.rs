//! What is logged as training goes. `docs/training.md` defines each measure.

use serde::{Deserialize, Serialize};

use super::redundancy::Redundancy;
use super::similarity::Similarity;
use super::structure::{Structure, corner, normalised};
use crate::model::{Layer, Model, Params};
use crate::number::print;

/// The measures after some tasks, as in a row of `measures.csv`. One is missing if it overflowed, or
/// has no meaning for the model.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Checkpoint {
    /// The tasks trained on so far.
    pub tasks: usize,
    /// cos(P, P^TD)·cos(Q, Q^TD).
    pub alignment: Option<f64>,
    /// |cos(P, P^TD)|.
    pub abs_cos_p: Option<f64>,
    /// |cos(Q, Q^TD)|.
    pub abs_cos_q: Option<f64>,
    /// cos(P, P*)·cos(Q, Q*), for the member (P*, Q*) of the ICTD set that is nearest once any redundancy
    /// of the features is taken out.
    pub ictd_cosine: Option<f64>,
    /// J of the held-out tasks.
    pub neu: Option<f64>,
    /// Their mean squared value error.
    pub msve: Option<f64>,
    /// That of the nearest member of the ICTD set.
    pub nearest_msve: Option<f64>,
    /// The mean squared difference from the values of batch TD.
    pub value_difference: Option<f64>,
    /// The mean cosine between batch TD's weights and those that fit the outputs best.
    pub weight_cosine: Option<f64>,
    /// The mean cosine between batch TD's gradient in the query and the Transformer's.
    pub sensitivity_similarity: Option<f64>,
    /// P's corner. This and the next four are taken after any redundancy is taken out, and each matrix is
    /// divided by its largest entry.
    pub p_corner: Option<f64>,
    /// The mean size of P's other entries.
    pub p_rest: Option<f64>,
    /// The mean of the diagonal of Q's (φ, φ) block.
    pub q_current: Option<f64>,
    /// The mean of the diagonal of Q's (φ, γφ′) block.
    pub q_next: Option<f64>,
    /// The mean size of Q's other entries.
    pub q_rest: Option<f64>,
}

impl Checkpoint {
    /// The measures that need no tasks.
    pub(super) fn of_matrices(tasks: usize, params: &Params<f64>, redundancy: Option<&Redundancy>) -> Self {
        let (structure, dimension) = (Structure::without(redundancy, params), params.dimension());
        let unit = params
            .model()
            .has_standard_matrices()
            .then(|| normalised(&Redundancy::removed(redundancy, params)));
        let mean = |entry: &dyn Fn(&Layer<f64>) -> f64| {
            unit.as_ref()
                .map(|unit| unit.layers().iter().map(entry).sum::<f64>() / unit.layers().len() as f64)
        };
        let diagonal = |layer: &Layer<f64>, block: usize| {
            layer.q.view((0, block * dimension), (dimension, dimension)).diagonal()
        };
        Self {
            tasks,
            alignment: structure.as_ref().map(Structure::alignment),
            abs_cos_p: structure.as_ref().map(|structure| structure.mean(|layer| layer.cos_p.abs())),
            abs_cos_q: structure.as_ref().map(|structure| structure.mean(|layer| layer.cos_q.abs())),
            ictd_cosine: structure.as_ref().map(Structure::ictd_cosine),
            p_corner: mean(&corner),
            p_rest: mean(&|layer| (layer.p.abs().sum() - corner(layer).abs()) / (layer.p.len() - 1) as f64),
            q_current: mean(&|layer| diagonal(layer, 0).mean()),
            q_next: mean(&|layer| diagonal(layer, 1).mean()),
            q_rest: mean(&|layer| {
                let diagonals = diagonal(layer, 0).abs().sum() + diagonal(layer, 1).abs().sum();
                (layer.q.abs().sum() - diagonals).max(0.0) / (layer.q.len() - 2 * dimension) as f64
            }),
            ..Self::default()
        }
    }

    /// With the measures of the outputs.
    pub(super) fn with(self, similarity: &Similarity) -> Self {
        let known = |mean: f64| Some(mean).filter(|mean| mean.is_finite());
        Self {
            msve: known(similarity.msve),
            value_difference: known(similarity.value_difference),
            weight_cosine: known(similarity.weight_cosine),
            sensitivity_similarity: known(similarity.sensitivity),
            ..self
        }
    }
}

/// What a measure says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A cosine with θ^TD's matrices, best at 1.
    Shape,
    /// Best at 0.
    Error,
    /// A cosine with what batch TD computes, best at 1.
    Similarity,
    /// A summary of some entries, which has no best.
    Entry,
}

/// One field of a [`Checkpoint`].
pub struct Measure {
    /// Its name in JSON and CSV.
    pub key: &'static str,
    pub kind: Kind,
    /// Its name in a table or on an axis.
    pub label: &'static str,
    pub title: &'static str,
    pub read: fn(&Checkpoint) -> Option<f64>,
}

macro_rules! measures {
    ($($key:ident, $kind:ident, $label:literal, $title:literal;)*) => {
        &[$(Measure { key: stringify!($key), kind: Kind::$kind, label: $label, title: $title, read: |at| at.$key }),*]
    };
}

pub const MEASURES: &[Measure] = measures! {
    alignment, Shape, "alignment", "Alignment with θ^TD";
    abs_cos_p, Shape, "|cos P|", "P against P^TD";
    abs_cos_q, Shape, "|cos Q|", "Q against Q^TD";
    ictd_cosine, Shape, "ICTD cosine", "Cosine with the nearest θ^TD(C)";
    neu, Error, "NEU", "The NEU";
    msve, Error, "MSVE", "The value error";
    nearest_msve, Error, "nearest's MSVE", "The value error of the nearest θ^TD(C)";
    value_difference, Error, "value difference", "Values against batch TD";
    weight_cosine, Similarity, "weight cosine", "Implicit weights against batch TD";
    sensitivity_similarity, Similarity, "sensitivity", "Gradients in the query against batch TD";
    p_corner, Entry, "P's corner", "";
    p_rest, Entry, "rest of P, mean size", "";
    q_current, Entry, "Q's (φ, φ) diagonal", "";
    q_next, Entry, "Q's (φ, γφ′) diagonal", "";
    q_rest, Entry, "rest of Q, mean size", "";
};

/// The significant digits of a measure in a table or a sentence.
const DIGITS: usize = 4;

/// A measure as a table or a sentence shows it. A dash is a missing one.
pub fn shown(value: impl Into<Option<f64>>) -> String {
    value.into().map_or_else(|| "–".into(), |value| print::float(value, DIGITS))
}

impl Measure {
    pub fn applies_to(&self, model: &Model) -> bool {
        match self.kind {
            Kind::Shape => Structure::applies_to(model),
            Kind::Error if self.key == "nearest_msve" => Structure::applies_to(model),
            Kind::Entry => model.has_standard_matrices(),
            Kind::Error | Kind::Similarity => true,
        }
    }

    /// The value that is `share` of the way from the best of `values` to the worst, interpolated.
    /// A missing value ranks as the worst, so it is never dropped; if it is needed, there is no answer.
    pub fn quantile(&self, values: &[Option<f64>], share: f64) -> Option<f64> {
        let mut known: Vec<f64> = values.iter().flatten().copied().collect();
        known.sort_by(|a, b| if self.kind == Kind::Error { a.total_cmp(b) } else { b.total_cmp(a) });
        let rank = share * values.len().checked_sub(1)? as f64;
        let (better, worse) = (known.get(rank.floor() as usize)?, known.get(rank.ceil() as usize)?);
        Some(better + rank.fract() * (worse - better))
    }
}
