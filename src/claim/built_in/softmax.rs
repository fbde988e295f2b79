//! Claims about softmax TD.

use nalgebra::DVector;
use num_traits::{One, Zero};

use super::control::held_steps;
use crate::claim::comparison::Sharpness;
use crate::claim::{Case, Finding, Judge, Relation, Stepped};
use crate::error::Result;
use crate::model::algorithms::{kernel, softmax_td};
use crate::number::{Number, Ring};

pub(super) fn forward(case: &Case, judge: &Judge) -> Result<Finding> {
    let steps: Vec<Number> =
        held_steps(Stepped::SoftmaxTd, case, judge)?.into_iter().map(|[step, _]| step).collect();
    let query = judge.matrix(&case.task.features).row(case.query_state()?).transpose();
    let mut findings = Vec::new();
    for (_, batch) in judge.batches(case)? {
        let outputs = judge.forward(case, &batch, query.as_slice(), &[])?.output()?;
        for ((found, expected), layer) in outputs.iter().zip(softmax_td(&batch, &query, &steps)).zip(1..) {
            let found = (&*format!("layer {layer}'s TF"), found);
            findings.push(Finding::numbers(found, Relation::Equal, ("softmax TD's estimate", &expected))?);
        }
    }
    Ok(Finding::all(findings))
}

/// ‖v − TF‖∞ ≤ (γ + 2(1 − k))^L·‖v‖∞.
pub(super) fn contracts(case: &Case, judge: &Judge) -> Result<Finding> {
    let task = &case.task;
    let largest = |numbers: &DVector<Number>| {
        numbers.iter().fold(Number::zero(), |most, number| most.max(&number.abs()))
    };
    let values =
        DVector::from_iterator(task.states(), task.values().into_iter().map(|value| judge.number(value)));
    let lost = Number::one() - least_own_share(case, judge)?;
    let factor = judge.number(task.discount.clone()) + lost.times(&2.into());
    let bound = factor.pow(case.depth) * largest(&values);
    let sharpness = Sharpness { is_sharp: *factor.bounds()?.hi() < 1.into(), decay: None };
    let findings = judge.batches(case)?.into_iter().map(|(_, batch)| {
        let error = largest(&(&values - judge.values(case, &batch)?.column(case.depth - 1)));
        Finding::numbers(("‖v − TF‖∞", &error), Relation::AtMost, ("(γ + 2(1 − k))^L·‖v‖∞", &bound))
    });
    Ok(Finding::try_all(findings)?.with_sharpness(sharpness))
}

/// k = min_s μ(s)·exp(φ(s)·φ(s)) / Σ_u μ(u)·exp(φ(s)·φ(u)), as the columns of a state u weigh μ(u).
fn least_own_share(case: &Case, judge: &Judge) -> Result<Number> {
    let (features, query) = (judge.matrix(&case.task.features).transpose(), case.task.query()?);
    let weights: Vec<Number> = query.iter().map(|share| judge.number(share.clone())).collect();
    let share =
        |state: usize| kernel(&features, &weights, &features.column(state).into_owned())[state].clone();
    Ok((0..query.len()).fold(Number::one(), |least, state| least.min(&share(state))))
}
