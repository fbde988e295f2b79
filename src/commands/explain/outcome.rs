//! What `explain` found, and its views.

use std::fmt;

use serde::Serialize;

use crate::commands::Value;
use crate::model::Params;
use crate::number::print::percent;
use crate::prove::Explanation;
use crate::report::columns;
use crate::task::Context;

const DIGITS: usize = 5;

/// The algorithm that some parameters run. It displays as text.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Outcome {
    /// Whether all layers have the same parameters.
    #[serde(rename = "looped")]
    pub is_looped: bool,
    /// The layers in order, with equal neighbours together.
    pub layers: Vec<ExplainedLayers>,
    /// The MSVE before and after the fit, if there were tasks.
    pub msve: Option<Comparison>,
    /// The parameters that the formulas describe.
    #[serde(skip)]
    pub fitted: Params,
}

/// Neighbouring layers with equal parameters.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ExplainedLayers {
    /// The number of the first, counted from 0.
    pub first: usize,
    /// How many there are. It is 1 for looped parameters.
    pub count: usize,
    /// The shares of the norms of P and of Q that the fit leaves out. `None` if the formulas are exact.
    pub lost: Option<[f64; 2]>,
    /// Whether directions that change no output were taken out before the fit.
    #[serde(rename = "redundancy_taken_out")]
    pub has_redundancy: bool,
    /// What the layer, or its fit, does.
    pub formulas: Explanation,
    /// The known algorithm that it runs or is close to.
    pub algorithm: Option<NamedAlgorithm>,
}

/// A known algorithm.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct NamedAlgorithm {
    /// The name of its theorem in `ictd prove`.
    pub theorem: &'static str,
    /// What it is, in words.
    pub title: &'static str,
    /// Whether the layer runs just this, and is not merely close to it.
    #[serde(rename = "exact")]
    pub is_exact: bool,
    /// Its start, its step and its matrices, as formulas.
    pub steps: String,
}

/// The MSVE of the parameters and of their simpler forms, on the same tasks.
///
/// One is `None` where `neu` leaves it undecided, as when a few samples carry the mean.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// The number of layers.
    pub depth: usize,
    /// The context.
    pub context: Context,
    /// That of the parameters.
    pub given: Option<Value>,
    /// That of the fitted formulas, with their numbers as they are printed.
    pub fitted: Option<Value>,
    /// That of the named algorithm, if every layer has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub named: Option<Option<Value>>,
}

impl ExplainedLayers {
    pub(super) fn exact(formulas: Explanation, algorithm: Option<NamedAlgorithm>) -> Self {
        Self { first: 0, count: 1, lost: None, has_redundancy: false, formulas, algorithm }
    }

    /// Which layers are meant, and how their formulas were found.
    fn heading(&self, is_looped: bool) -> String {
        let which = match self.count {
            _ if is_looped => "every layer".into(),
            1 => format!("layer {}", self.first),
            count => format!("the layers {} to {}", self.first, self.first + count - 1),
        };
        let Some([p, q]) = self.lost.map(|lost| lost.map(percent)) else {
            return format!("The formulas of {which} are exact.");
        };
        let redundancy = "\nA combination of the features is constant, so some directions of P and Q change no output. \
            They were\ntaken out before the fit.";
        format!(
            "The formulas of {which} are those of a fit, in which each block is x·I + x′·𝟙𝟙ᵀ and small\nparts are dropped. \
             The fit leaves out {p} of the norm of P and {q} of that of Q.{}",
            if self.has_redundancy { redundancy } else { "" }
        )
    }
}

impl Outcome {
    /// The formulas of the layers in LaTeX, each under a comment that says how it was found.
    pub fn latex(&self) -> String {
        let part = |own: &ExplainedLayers| {
            format!("% {}\n{}", own.heading(self.is_looped).replace('\n', "\n% "), own.formulas.latex)
        };
        self.layers.iter().map(part).collect::<Vec<_>>().join("\n\n")
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut parts = Vec::new();
        for layers in &self.layers {
            parts.push(format!("{}\n{}", layers.heading(self.is_looped), layers.formulas));
            match &layers.algorithm {
                Some(named) if named.steps.is_empty() => {}
                Some(NamedAlgorithm { theorem, title, is_exact, steps }) => {
                    let relation = if *is_exact { "This is" } else { "This is close to" };
                    parts.push(format!("{relation} {title}; see `ictd prove {theorem}`.\n{steps}"));
                }
                None => parts.push("It is not one of the algorithms that `explain` can name.".into()),
            }
        }
        if let Some(Comparison { depth, context, given, fitted, named }) = &self.msve {
            let cell =
                |msve: &Option<Value>| msve.as_ref().map_or("undecided".into(), |msve| msve.cell(DIGITS));
            let rows = [
                ("the parameters", Some(given)),
                ("the formulas", Some(fitted)),
                ("the named algorithm", named.as_ref()),
            ];
            let rows =
                rows.into_iter().filter_map(|(name, msve)| Some(vec![format!("  {name}"), cell(msve?)]));
            let how = if [given, fitted].iter().any(|msve| matches!(msve, Some(Value::Estimate { .. }))) {
                "Estimated MSVE, with 95% intervals,"
            } else {
                "MSVE"
            };
            parts.push(format!(
                "{how} at depth {depth} in the context `{context}`:\n{}",
                columns(&rows.collect::<Vec<_>>())
            ));
        }
        formatter.write_str(&parts.join("\n\n"))
    }
}
