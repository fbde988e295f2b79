//! One instance of a claim.

use std::fmt;

use nalgebra::DMatrix;
use num_traits::One;

use crate::error::Result;
use crate::limits;
use crate::model::Params;
use crate::number::Rational;
use crate::task::{Context, Task, signed_permutations};

/// There are d!·2^d signed permutations: 3,840 at this d.
const SYMMETRIC_FEATURES: usize = 5;

/// A task, a context, parameters and a depth: everything that a claim is decided on.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Case {
    /// The task.
    pub task: Task,
    /// What the Transformer is shown of it.
    pub context: Context,
    /// θ.
    pub params: Params,
    /// The number of layers, L.
    pub depth: usize,
    /// The c of `scale-invariance`.
    pub(crate) scale: Rational,
    /// The task stands for the equal mixture of all signed permutations of its features.
    pub(crate) symmetric: bool,
}

impl Case {
    /// A case under the `model` context.
    pub fn new(task: Task, params: Params, depth: usize) -> Self {
        Self { task, context: Context::Model, params, depth, scale: Rational::one(), symmetric: false }
    }

    /// The same case at another depth.
    pub fn at_depth(&self, depth: usize) -> Self {
        Self { depth, ..self.clone() }
    }

    /// The same case with other parameters.
    pub fn with_params(&self, params: Params) -> Self {
        Self { params, ..self.clone() }
    }

    /// The mixture that the case stands for.
    pub(crate) fn tasks(&self) -> Result<Vec<Task>> {
        let task = Task { weight: Rational::one(), ..self.task.clone() };
        if !self.symmetric {
            return Ok(vec![task]);
        }
        limits::at_most(
            task.dimension(),
            SYMMETRIC_FEATURES,
            "features to permute",
            "use a task with fewer",
        )?;
        Ok(signed_permutations(&task.features)
            .into_iter()
            .map(|features| Task { features, ..task.clone() })
            .collect())
    }
}

/// `[[1/2, 1/2], [0, 1]]`, or `[1, 0]` for a single column; just the shape if it is too big to read.
pub(crate) fn inline(matrix: &DMatrix<Rational>, as_vector: bool) -> String {
    let list = |entries: Vec<String>| format!("[{}]", entries.join(", "));
    let numbers = |entries: Vec<&Rational>| list(entries.iter().map(|entry| entry.brief(5)).collect());
    match matrix.shape() {
        (rows, columns) if rows * columns > 49 => format!("({rows}×{columns})"),
        _ if as_vector => numbers(matrix.iter().collect()),
        _ => list(matrix.row_iter().map(|row| numbers(row.iter().collect())).collect()),
    }
}

impl fmt::Display for Case {
    /// Everything but θ, on one line. What has its default is left out.
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (task, states) = (&self.task, self.task.states());
        let (transitions, rewards) = (inline(&task.transitions, false), inline(&task.rewards, true));
        write!(
            formatter,
            "L = {}, γ = {}, T = {transitions}, r = {rewards}",
            self.depth,
            task.discount.brief(5)
        )?;
        if task.features != DMatrix::identity(states, states) {
            write!(formatter, ", Φ = {}", inline(&task.features, false))?;
        }
        if let Some(query) = task.query.as_ref().filter(|_| states > 1) {
            write!(formatter, ", μ = {}", inline(query, true))?;
        }
        if self.context != Context::Model {
            write!(formatter, ", context {}", self.context)?;
        }
        if !self.scale.is_one() {
            write!(formatter, ", c = {}", self.scale)?;
        }
        if self.symmetric {
            write!(formatter, ", with all signed permutations of Φ")?;
        }
        Ok(())
    }
}
