//! What an inspection finds.

use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::Matrices;
use crate::files::stamp;
use crate::model::Free;
use crate::task::Context;
use crate::train::{Chain, LayerStructure, Recipe, Score, Scorer};
use crate::update::Loss;

/// What an inspection finds.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outcome {
    /// The kind of model, such as "linear attention".
    pub model: String,
    /// P and Q with their measures. Only a model that is not a θ has none.
    pub matrices: Option<Matrices>,
    /// The comparison with batch TD, if there were tasks.
    pub comparison: Option<Comparison>,
    pub(super) origin: Vec<(String, String)>,
}

/// The model beside θ^TD and θ = 0, on the same tasks and contexts.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// The number of tasks that have a weight.
    pub tasks: usize,
    /// The layers, which are also the steps of batch TD.
    pub depth: usize,
    /// What the Transformer was shown.
    pub context: Context,
    /// The target of J's update.
    pub loss: Loss,
    /// The entries that J sums over.
    pub free: Free,
    /// The contexts drawn for each task, if they are random.
    pub samples: Option<usize>,
    /// Whether the tasks' values are estimates, as CartPole's are.
    pub estimated_values: bool,
    /// The step with which batch TD has its least MSVE.
    pub best_step: f64,
    /// The model; of a log, its last snapshot.
    pub given: Score,
    /// The member of the ICTD set that is nearest to it, in a model in which θ^TD runs TD.
    pub nearest: Option<Score>,
    /// θ^TD with the best step, under linear attention. It runs batch TD.
    pub td: Score,
    /// θ = 0.
    pub zero: Score,
    /// Every snapshot of a log, with the tasks that it was trained on or else its number.
    pub snapshots: Vec<Score>,
}

impl Comparison {
    /// The setting, with no scores yet.
    pub(super) fn new(recipe: &Recipe, scorer: &Scorer<'_>) -> Self {
        Self {
            tasks: recipe.held_out,
            depth: recipe.depth,
            context: recipe.context.clone(),
            loss: recipe.loss,
            free: recipe.free,
            samples: scorer.samples,
            estimated_values: recipe.chain == Chain::CartPole,
            best_step: scorer.best_step(),
            given: Score::default(),
            nearest: None,
            td: Score::default(),
            zero: Score::default(),
            snapshots: Vec::new(),
        }
    }

    /// The settings, by the names of their options.
    pub(super) fn origin(&self) -> Vec<(String, String)> {
        let settings = json!({ "depth": self.depth, "context": self.context, "loss": self.loss, "free": self.free, "samples": self.samples });
        let given = settings.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null());
        given.map(|(name, value)| (name.clone(), value.to_string().replace('"', ""))).collect()
    }
}

impl Outcome {
    pub(super) fn of_params(
        matrices: Matrices,
        comparison: Option<Comparison>,
        origin: Vec<(String, String)>,
    ) -> Self {
        Self { model: matrices.params.model().to_string(), matrices: Some(matrices), comparison, origin }
    }
}

fn layer_json(layer: &LayerStructure) -> Value {
    let nearest = layer.nearest().map(|fit| {
        let rows: Value =
            fit.preconditioner.row_iter().map(|row| Value::from_iter(row.iter().copied())).collect();
        json!({ "scale": fit.scale, "C": rows, "residual": fit.residual })
    });
    json!({
        "alignment": layer.alignment(),
        "ictd_cosine": layer.ictd_cosine,
        "cos_p": layer.cos_p,
        "cos_q": layer.cos_q,
        "nearest": nearest,
    })
}

impl Serialize for Outcome {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let matrices = self.matrices.as_ref();
        let residuals = matrices.map_or(&[][..], |matrices| &matrices.residuals);
        let mut body = json!({
            "arith": if matrices.is_some() { "f64" } else { "float" },
            "model": self.model,
            "dimension": matrices.map(|matrices| matrices.params.dimension()),
            "depth": matrices.and_then(|matrices| matrices.params.depth()),
            "redundancy_removed": matrices.is_some_and(|matrices| matrices.reduced.is_some()),
            "alignment": matrices.and_then(|matrices| matrices.alignment),
            "ictd_cosine": matrices.and_then(|matrices| matrices.ictd_cosine),
            "closest": residuals.first().map(|(name, _)| name),
            "residuals": Value::from_iter(residuals.iter().copied()),
        });
        body["layers"] = matrices.iter().flat_map(|matrices| &matrices.layers).map(layer_json).collect();
        body["comparison"] = json!(self.comparison);
        stamp("inspection", body).serialize(serializer)
    }
}
