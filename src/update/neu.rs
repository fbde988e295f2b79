//! The question "what is the NEU of this θ?", and its answer in each arithmetic.

use super::certified::Enclosed;
use super::{Evaluation, Loss, Question};
use crate::control::Control;
use crate::error::Result;
use crate::limits;
use crate::model::{Free, Params, Theta};
use crate::number::{Bounds, Rational};
use crate::task::{Context, Tasks};

/// Evaluates the expected update of θ on a mixture of tasks, at one depth or several.
///
/// The defaults are the TD loss, the `model` context and all entries free. Results come in the
/// order of the depths, which share one forward pass. Work is spread over rayon's thread pool.
#[derive(Clone)]
pub struct Neu<'a> {
    params: &'a Params,
    question: Question,
}

impl<'a> Neu<'a> {
    /// The NEU of `params` at each of the `depths`.
    pub fn new(params: &'a Params, depths: impl IntoIterator<Item = usize>) -> Self {
        let depths = depths.into_iter().take(limits::DEPTH + 1).collect();
        Self {
            params,
            question: Question::new(depths, Loss::Td, Context::Model, Free::All, &Control::default()),
        }
    }

    /// Sets the loss.
    pub fn loss(self, loss: Loss) -> Self {
        Self { question: Question { loss, ..self.question }, ..self }
    }

    /// Sets the context.
    pub fn context(self, context: Context) -> Self {
        Self { question: Question { context, ..self.question }, ..self }
    }

    /// Sets the free entries.
    pub fn free(self, free: Free) -> Self {
        Self { question: Question { free, ..self.question }, ..self }
    }

    /// Reports its progress to `control`, which can also cancel it.
    pub fn control(self, control: &Control) -> Self {
        Self { question: Question { control: control.clone(), ..self.question }, ..self }
    }

    /// Lowers the bit budget of exact arithmetic.
    pub(crate) fn bits(self, bits: usize) -> Self {
        Self { question: Question { bits, ..self.question }, ..self }
    }

    /// In exact fractions. Fails quickly if they would outgrow the bit budget, as at a dense θ.
    pub fn exact(&self, tasks: &dyn Tasks) -> Result<Vec<Evaluation>> {
        self.question.exact(self.params, tasks)
    }

    /// In rigorous enclosures, narrow enough that J and the MSVE are certain to `digits`
    /// significant digits. Each entry of Δ is enclosed to that many digits of J.
    ///
    /// An error of kind [`Undecided`](crate::ErrorKind::Undecided) means that the precision limit was hit.
    pub fn certified(&self, tasks: &dyn Tasks, digits: usize) -> Result<Vec<Evaluation<Bounds>>> {
        let answers = self.question.certified(&self.theta(), self.params.dimension(), tasks, digits)?;
        Ok(answers.into_iter().map(with_bounds).collect())
    }

    /// One pass at `precision` bits. A depth gives `None` if rounding swamped it.
    pub(crate) fn enclosed(
        &self,
        tasks: &dyn Tasks,
        precision: usize,
    ) -> Result<Vec<Option<Evaluation<Bounds>>>> {
        let answers = self.question.enclosed(&self.theta(), self.params.dimension(), tasks, precision)?;
        Ok(answers.into_iter().map(|answer| answer.map(with_bounds)).collect())
    }

    /// In `f64`: fast, and with no guarantee. Near θ^TD it can be wrong by orders of magnitude.
    pub fn uncertified(&self, tasks: &dyn Tasks<f64>) -> Result<Vec<Evaluation<f64>>> {
        self.question.floats(&self.params.map(Rational::to_f64), tasks)
    }

    fn theta(&self) -> Theta {
        Theta::Given(self.params.clone())
    }
}

fn with_bounds(result: Enclosed) -> Evaluation<Bounds> {
    result.converted(Bounds::clone, |entries| {
        entries.shape.as_ref().expect("it is the update of a θ").filled(|index| entries.ends(index))
    })
}
