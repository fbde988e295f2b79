//! What P and Q look like, as numbers, as text and as a heat map.

use crate::error::Result;
use crate::model::Params;
use crate::number::print;
use crate::report::heat::{Beside, heat_map, place, shown_pairs};
use crate::report::{Figure, columns, terminal_heat_map};
use crate::train::{LayerStructure, Redundancy, Structure, shown, unit_params};

/// The text has the entries of a matrix only up to this many rows.
const PRINTED_ROWS: usize = 65;
pub(super) const LEFT_OUT: &str =
    "The alignment and the nearest construction are left out, as θ^TD does not run TD in this model.";
const BOTH_NEGATIVE: &str =
    "(−P, −Q) has the same outputs, so two negative cosines are as good as two positive ones.";

/// The matrices of a θ, and how near they are to the known constructions. The measures are left out for a
/// model in which θ^TD does not run TD, as under a non-linear activation.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Matrices {
    /// The parameters, as floats.
    pub params: Params<f64>,
    /// The same with the redundancy of the features taken out, if they have one. Their outputs are the same.
    pub reduced: Option<Params<f64>>,
    /// The mean over the layers of cos(P, P^TD)·cos(Q, Q^TD).
    pub alignment: Option<f64>,
    /// The mean over the layers of cos(P, P*)·cos(Q, Q*), for the nearest member of the ICTD set.
    pub ictd_cosine: Option<f64>,
    /// The constructions with their mean residuals, closest first; only `zero` if no layer acts.
    pub residuals: Vec<(&'static str, f64)>,
    /// The structure of each distinct layer.
    pub layers: Vec<LayerStructure>,
}

impl Matrices {
    pub(super) fn new(params: Params<f64>, redundancy: Option<&Redundancy>) -> Self {
        let structure = Structure::without(redundancy, &params);
        Self {
            reduced: redundancy.and_then(|redundancy| redundancy.taken_out(&params)),
            params,
            alignment: structure.as_ref().map(Structure::alignment),
            ictd_cosine: structure.as_ref().map(Structure::ictd_cosine),
            residuals: structure.as_ref().map_or(Vec::new(), Structure::constructions),
            layers: structure.map_or(Vec::new(), |structure| structure.layers),
        }
    }

    /// What is drawn: each matrix over the size of its largest entry.
    fn drawn(&self) -> Params<f64> {
        unit_params(self.reduced.as_ref().unwrap_or(&self.params))
    }

    /// For a terminal, in paragraphs. `coloured` gives the entries their ANSI backgrounds.
    pub(super) fn text(&self, coloured: bool) -> Vec<String> {
        let (drawn, pairs) = (self.drawn(), self.params.layers().len());
        let (indices, is_small) = (shown_pairs(pairs), drawn.layers()[0].p.nrows() <= PRINTED_ROWS);
        let entries = match is_small {
            true => "Entries are in tenths of each matrix's largest.",
            false => "The matrices are too large to print; the page has their heat map.",
        };
        let mut parts = vec![format!("{} {entries}", self.shape())];
        if indices.len() < pairs {
            parts.push(format!(
                "{} of the {pairs} pairs of P and Q are shown; the JSON measures all.",
                indices.len()
            ));
        }
        for index in indices {
            let place = place(&drawn, index).join(", ");
            parts.extend((!place.is_empty()).then(|| place + ":"));
            parts.extend(is_small.then(|| terminal_heat_map(&drawn, index, coloured)));
            parts.extend(self.layers.get(index).map(|layer| columns(&layer_rows(layer, is_small))));
        }
        parts.push(self.alignment.map_or_else(|| LEFT_OUT.into(), |_| columns(&self.summary())));
        parts.extend(self.notes());
        parts
    }

    pub(super) fn heat_map(&self) -> Result<Figure> {
        let scaled = format!("{} Each matrix is divided by the size of its largest entry.", self.shape());
        let beside = if self.reduced.is_some() { Beside::Nearest } else { Beside::Td };
        heat_map("P and Q", [scaled].into_iter().chain(self.notes()).collect(), &self.drawn(), beside)
    }

    /// The name and the value of each measure of all layers together.
    pub(super) fn summary(&self) -> Vec<Vec<String>> {
        let Some((closest, _)) = self.residuals.first() else { return Vec::new() };
        let residuals: Vec<_> =
            self.residuals.iter().map(|(name, residual)| format!("{name} {}", shown(*residual))).collect();
        vec![
            row("alignment", format!("{} (f64, uncertified)", shown(self.alignment))),
            row("ICTD cosine", shown(self.ictd_cosine)),
            row("closest", (*closest).into()),
            row("residuals", residuals.join(", ")),
        ]
    }

    pub(super) fn notes(&self) -> impl Iterator<Item = String> {
        let is_negated = self.layers.iter().any(|layer| layer.cos_p < 0.0 && layer.cos_q < 0.0);
        let notes = [self.reduced.is_some().then_some(Redundancy::NOTE), is_negated.then_some(BOTH_NEGATIVE)];
        notes.into_iter().flatten().map(String::from)
    }

    fn shape(&self) -> String {
        let params = &self.params;
        let layers = params.depth().map_or("looped".into(), |depth| format!("per-layer with L = {depth}"));
        let model =
            if params.model().is_standard() { String::new() } else { format!(", {}", params.model()) };
        format!("d = {}, {layers}{model}.", params.dimension())
    }
}

fn row(name: &str, value: String) -> Vec<String> {
    vec![name.into(), value]
}

fn layer_rows(layer: &LayerStructure, with_entries: bool) -> Vec<Vec<String>> {
    let mut rows = vec![row("cos(P, P^TD)", shown(layer.cos_p)), row("cos(Q, Q^TD)", shown(layer.cos_q))];
    let Some(fit) = layer.nearest() else {
        rows.push(row("nearest ICTD", "none, as P's corner or all of Q is 0".into()));
        return rows;
    };
    let and = if with_entries { " and" } else { "" };
    rows.push(row(
        "nearest ICTD",
        format!("residual {}, at c = {}{and}", shown(fit.residual), shown(fit.scale)),
    ));
    for (index, entries) in fit.preconditioner.row_iter().enumerate().filter(|_| with_entries) {
        let entries: String =
            entries.iter().map(|entry| format!(" {:>9}", print::float(*entry, 3))).collect();
        rows.push(row("", format!("{}{entries}", if index == 0 { "C =" } else { "   " })));
    }
    rows
}
