//! P and Q as arrays: an axis for the layers unless they are looped, one for the heads if there are
//! several, and then D×D.

use nalgebra::{DMatrix, Scalar};
use serde_json::Value;

use crate::error::Result;
use crate::files::array::{Array, Shape, Width};
use crate::files::json_out::rows;
use crate::model::{Layer, Model, Params};

/// Picks P or Q.
pub(super) type Part<T> = fn(&Layer<T>) -> &DMatrix<T>;

pub(super) fn parts<T>() -> [(&'static str, Part<T>); 2] {
    [("P", |layer| &layer.p), ("Q", |layer| &layer.q)]
}

/// The length of the heads' axis, if there is one.
pub(super) fn heads(model: &Model) -> Option<usize> {
    Some(model.heads().len()).filter(|heads| *heads > 1)
}

pub(super) fn width(model: &Model) -> Width {
    if model.has_standard_matrices() { Width::Embedding } else { Width::Any }
}

/// `{"P": …, "Q": …}` in the parameters' shape.
pub(super) fn matrices_to_json<T: Scalar>(params: &Params<T>, number: impl Fn(&T) -> Value) -> Value {
    let all = |part: Part<T>| {
        let layer = |index: usize| match params.heads(index) {
            [only] => rows(part(only), &number),
            heads => heads.iter().map(|head| rows(part(head), &number)).collect(),
        };
        params.depth().map_or_else(|| layer(0), |depth| (0..depth).map(layer).collect())
    };
    parts().into_iter().map(|(name, part)| (name, all(part))).collect()
}

/// The inverse of [`matrices_to_json`].
pub(super) fn assemble<T: Scalar>(model: &Model, p: Array<T>, q: Array<T>) -> Result<Params<T>> {
    let heads = heads(model);
    let layer_axes = 2 + usize::from(heads.is_some());
    for (key, array) in [("P", &p), ("Q", &q)] {
        let rank = array.shape.len();
        let fits = (layer_axes..=layer_axes + 1).contains(&rank) && !array.entries.is_empty();
        if !fits || heads.is_some_and(|heads| array.shape[rank - 3] != heads) {
            let wanted = match heads {
                None => "a D×D matrix, or L×D×D with one for each layer".into(),
                Some(heads) => {
                    format!("{heads}×D×D for the model's {heads} heads, or L×{heads}×D×D for L layers")
                }
            };
            return Err(array.misshapen(wanted).at(key));
        }
    }
    if p.shape != q.shape {
        return Err(q.misshapen(format_args!("it the shape of P, {}", Shape(&p.shape))).at("Q"));
    }
    let (looped, size, layout) = (p.shape.len() == layer_axes, p.shape[p.shape.len() - 1], model.layout());
    if !model.has_standard_matrices() && layout.dimension(size).is_none() {
        let (formula, smallest, next) = (layout.formula(), layout.size(1), layout.size(2));
        let wanted = format!(
            "D×D matrices for the D = {formula} rows that `blocks` add up to, such as {smallest} or {next}, or correct `blocks`"
        );
        return Err(p.misshapen(wanted).at("P"));
    }
    let layers = p.into_matrices().into_iter().zip(q.into_matrices()).map(|(p, q)| Layer { p, q });
    Params::of_model(model.clone(), layers.collect(), looped)
}
