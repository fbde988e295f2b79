//! The answer to a question in fractions and in floats.

use super::mixture::{Chosen, Contexts, Mixture};
use super::summation::Summation;
use super::{Evaluation, Question};
use crate::error::{Error, ErrorKind, Result};
use crate::model::Params;
use crate::number::{Lanes, Rational, Scaled};
use crate::task::{Context, Tasks};

/// Past this many rows, one float at a time is faster than four, as products go to the tuned library.
const LANE_ROWS: usize = 160;

impl Question {
    pub fn exact(&self, params: &Params, tasks: &dyn Tasks) -> Result<Vec<Evaluation>> {
        if let Some(head) = params.model().heads().iter().find(|head| head.activation.needs_exp()) {
            let activation = head.activation;
            return Err(Error::limit(format!(
                "`{activation}` needs exp, which no fraction holds; use ⟦arith=certified⟧"
            )));
        }
        let task = &|index| tasks.task(index);
        let mixture = Mixture { question: self, count: tasks.count(), task, contexts: Contexts::All };
        Ok(Summation { mixture, params, constant: &Rational::clone }
            .evaluate::<Scaled, Rational>()?
            .remove(0))
    }

    pub fn floats(&self, params: &Params<f64>, tasks: &dyn Tasks<f64>) -> Result<Vec<Evaluation<f64>>> {
        let task = &|index| tasks.task(index);
        finite(params, Mixture { question: self, count: tasks.count(), task, contexts: Contexts::All })
    }

    /// [`floats`](Self::floats) on contexts that the caller has chosen. Each counts by its probability
    /// times the weight of its task, and the sum is divided by the total weight of the tasks.
    pub fn floats_on(&self, params: &Params<f64>, chosen: &Chosen<'_, f64>) -> Result<Vec<Evaluation<f64>>> {
        let task = &|index: usize| Ok(chosen[index].0.task.clone());
        finite(
            params,
            Mixture { question: self, count: chosen.len(), task, contexts: Contexts::Chosen(chosen) },
        )
    }
}

fn finite(params: &Params<f64>, mixture: Mixture<'_, f64>) -> Result<Vec<Evaluation<f64>>> {
    let results = in_floats(params, mixture)?.remove(0);
    match results.iter().find(|result| !result.is_finite()) {
        Some(Evaluation { depth, .. }) => Err(Error::new(
            ErrorKind::Overflow,
            format!("f64 overflows at depth {depth}; use ⟦arith=certified⟧, or fewer layers"),
        )),
        None => Ok(results),
    }
}

/// For each group of contexts, the evaluation at each depth. Its numbers may have overflowed.
pub(super) fn in_floats(
    params: &Params<f64>,
    mixture: Mixture<'_, f64>,
) -> Result<Vec<Vec<Evaluation<f64>>>> {
    let is_alone = mixture.count == 1 && !matches!(mixture.question.context, Context::Trajectory(_));
    let summation = Summation { mixture, params, constant: &Rational::to_f64 };
    if is_alone || params.layer(0).p.nrows() > LANE_ROWS {
        summation.evaluate::<f64, f64>()
    } else {
        summation.evaluate::<Lanes, Lanes>()
    }
}
