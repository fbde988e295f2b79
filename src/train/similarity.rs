//! How near a model's outputs are to those of batch TD. The model may be a θ, or anything that predicts.

use nalgebra::DMatrix;

use super::structure::cosine;
use crate::error::{Error, Result};
use crate::number::{product, transposed};
use crate::task::{Batch, Solved};

/// One context, and the queries that a model is asked in it.
#[doc(hidden)]
pub struct Shown<'a> {
    /// The columns in their order. Equal ones are not merged.
    pub context: Batch<f64>,
    /// The features of each state, m×d.
    pub queries: &'a DMatrix<f64>,
}

/// What a model answers in one context.
#[doc(hidden)]
pub struct Prediction {
    /// The output at each query.
    pub outputs: Vec<f64>,
    /// The gradient of each output in the features of its query, m×d.
    pub slopes: DMatrix<f64>,
}

/// A model that is not a θ. It gives one prediction for each context that it is shown.
#[doc(hidden)]
pub type Predict<'a> = dyn FnMut(&[Shown<'_>]) -> Result<Vec<Prediction>> + 'a;

/// How a model's outputs depend on the query, in one context.
pub(super) enum Response {
    /// The output is φ·w, for these weights w.
    Linear(DMatrix<f64>),
    Other(Prediction),
}

/// One output, beside what it could have been.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct OutputPoint {
    pub output: f64,
    pub batch_td: f64,
    pub value: f64,
}

/// Weighted sums over contexts. Once their weights sum to 1, these are the means.
#[derive(Clone, Debug, Default)]
pub struct Similarity {
    pub msve: f64,
    pub value_difference: f64,
    pub weight_cosine: f64,
    pub sensitivity: f64,
    /// The outputs in a few of the contexts, for a figure.
    pub points: Vec<OutputPoint>,
}

/// One context of one task, with its share of the mixture and the weights that batch TD finds in it.
pub(super) struct Reference<'a> {
    pub solved: &'a Solved<f64>,
    pub share: f64,
    pub weights: &'a DMatrix<f64>,
    /// Whether its outputs are among the points of the figure.
    pub is_drawn: bool,
}

impl Similarity {
    pub(super) fn add(&mut self, reference: &Reference<'_>, response: Response) -> Result<()> {
        let Reference { solved, share, weights, is_drawn } = *reference;
        let features = solved.task.features();
        let (outputs, weight_cosine, sensitivity) = match response {
            // The weights are then also the gradient in every query.
            Response::Linear(own) => (product(features, &own), cosine(&own, weights), cosine(&own, weights)),
            Response::Other(Prediction { outputs, slopes }) => {
                if outputs.len() != features.nrows() || slopes.shape() != features.shape() {
                    return Err(Error::input(
                        "the model must give one output and one gradient for each query",
                    ));
                }
                let (outputs, row) = (DMatrix::from_vec(features.nrows(), 1, outputs), weights.transpose());
                let at =
                    |(state, chance): (usize, &f64)| chance * cosine(&slopes.rows(state, 1).into(), &row);
                let weight_cosine = cosine(&fitted_weights(solved, &outputs), weights);
                (outputs, weight_cosine, solved.query.iter().enumerate().map(at).sum())
            }
        };
        let batch_td = product(features, weights);
        self.msve += share * mean_square(solved, &outputs, &solved.values);
        self.value_difference += share * mean_square(solved, &outputs, &batch_td);
        self.weight_cosine += share * weight_cosine;
        self.sensitivity += share * sensitivity;
        let drawn = (0..outputs.len()).filter(|&state| is_drawn && solved.query[state] > 0.0);
        self.points.extend(drawn.map(|state| OutputPoint {
            output: outputs[state],
            batch_td: batch_td[state],
            value: solved.values[state],
        }));
        Ok(())
    }

    pub(super) fn merged(mut self, other: Self) -> Self {
        self.msve += other.msve;
        self.value_difference += other.value_difference;
        self.weight_cosine += other.weight_cosine;
        self.sensitivity += other.sensitivity;
        self.points.extend(other.points);
        self
    }
}

/// Σ μ(s)·(a(s) − b(s))².
pub(super) fn mean_square(solved: &Solved<f64>, a: &DMatrix<f64>, b: &DMatrix<f64>) -> f64 {
    a.iter().zip(b).zip(&solved.query).map(|((a, b), chance)| chance * (a - b) * (a - b)).sum()
}

/// The w for which Φw is nearest to the `outputs` under μ. A tiny ridge picks the shortest such w.
fn fitted_weights(solved: &Solved<f64>, outputs: &DMatrix<f64>) -> DMatrix<f64> {
    let features = solved.task.features();
    let weighted = features.map_with_location(|state, _, feature| feature * solved.query[state]);
    let (gram, moments) = (product(transposed(&weighted), features), product(transposed(&weighted), outputs));
    let ridge = DMatrix::from_diagonal_element(gram.nrows(), gram.nrows(), 1e-11 * gram.trace());
    (gram + ridge).cholesky().map_or_else(|| moments.clone(), |factors| factors.solve(&moments))
}
