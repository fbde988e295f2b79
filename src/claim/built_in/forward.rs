//! Claims that the forward pass runs a known algorithm.

use nalgebra::{DMatrix, DVector};
use num_traits::Zero;

use crate::claim::{Case, Finding, Judge, Relation};
use crate::error::Result;
use crate::limits;
use crate::model::algorithms::Learner;
use crate::model::{Layer, Params};
use crate::number::{Number, Rational, product};

pub(super) fn td(case: &Case, judge: &Judge) -> Result<Finding> {
    runs(&Learner::Td, "TD's estimate", case, judge)
}

pub(super) fn residual_gradient(case: &Case, judge: &Judge) -> Result<Finding> {
    runs(&Learner::ResidualGradient, "residual gradient's estimate", case, judge)
}

pub(super) fn td_lambda(case: &Case, judge: &Judge) -> Result<Finding> {
    match case.params.model().lambda() {
        Some(lambda) => {
            runs(&Learner::TdLambda(judge.number(lambda.clone())), "TD(λ)'s estimate", case, judge)
        }
        _ => Ok(Finding::inapplicable()),
    }
}

pub(super) fn average_reward(case: &Case, judge: &Judge) -> Result<Finding> {
    runs(&Learner::AverageReward, "average-reward TD's estimate", case, judge)
}

/// Each layer's output is the learner's estimate after as many steps, with the C_l that θ holds.
fn runs(learner: &Learner, name: &str, case: &Case, judge: &Judge) -> Result<Finding> {
    case.params.check_fit(case.task.dimension(), case.depth)?;
    limits::fits_memory(case.depth * case.task.dimension().pow(2) * size_of::<Number>())?;
    let (features, start) = (judge.matrix(&case.task.features), DVector::zeros(case.task.dimension()));
    let preconditioners: Vec<DMatrix<Number>> =
        (0..case.depth).map(|layer| judge.matrix(&held_preconditioner(&case.params, layer))).collect();
    let mut findings = Vec::new();
    for (_, batch) in judge.batches(case)? {
        let outputs = judge.values(case, &batch)?;
        for (layer, weights) in learner.iterates(&batch, &start, &preconditioners).iter().enumerate() {
            let (found, expected) = (outputs.column(layer), &features * weights);
            findings.push(equal_by_state(
                &format!("layer {}'s TF", layer + 1),
                found.as_slice(),
                name,
                expected.as_slice(),
            )?);
        }
    }
    Ok(Finding::all(findings))
}

/// The C that the first head of a `layer` holds: that in Q's block −Cᵀ, times the entry of P that writes the
/// reward to the output. A θ that lacks that block outputs 0, and should not pass for TD with C = 0, so its C is
/// read from the block Cᵀ.
fn held_preconditioner(params: &Params, layer: usize) -> DMatrix<Rational> {
    let (Layer { p, q }, dimension) = (&params.heads(layer)[0], params.dimension());
    let block = |column: usize| {
        q.view((0, column), (dimension, dimension)).transpose() * p[(p.nrows() - 1, 2 * dimension)].clone()
    };
    let first = -block(0);
    if first.iter().all(Zero::is_zero) { block(dimension) } else { first }
}

pub(super) fn value_iteration(case: &Case, judge: &Judge) -> Result<Finding> {
    let task = &case.task;
    let (step, rewards) = (judge.matrix(&task.discounted_transitions()), judge.matrix(&task.rewards));
    let values = judge.matrix(&DMatrix::from_vec(task.states(), 1, task.values()));
    let (mut partial_sum, mut reward_tail, mut value_tail) =
        (DMatrix::zeros(task.states(), 1), rewards.clone(), values.clone());
    for _ in 0..case.depth {
        partial_sum += &reward_tail;
        (reward_tail, value_tail) = (product(&step, &reward_tail), product(&step, &value_tail));
    }
    let mut findings = Vec::new();
    for (_, batch) in judge.batches(case)? {
        let estimates = judge.values(case, &batch)?.columns(case.depth - 1, 1).into_owned();
        let (td_errors, mc_errors) =
            (&rewards + product(&step, &estimates) - &estimates, &values - &estimates);
        findings.extend([
            equal_by_state("TF", estimates.as_slice(), "Σ(γT)^k r", partial_sum.as_slice())?,
            equal_by_state("the TD error", td_errors.as_slice(), "(γT)^L r", reward_tail.as_slice())?,
            equal_by_state("the MC error", mc_errors.as_slice(), "(γT)^L v", value_tail.as_slice())?,
        ]);
    }
    Ok(Finding::all(findings))
}

/// The claim that two vectors over the states are equal.
fn equal_by_state(name: &str, found: &[Number], expected_name: &str, expected: &[Number]) -> Result<Finding> {
    let at = |(state, (found, expected)): (usize, (&Number, &Number))| {
        Finding::numbers(
            (&format!("{name} at state {state}"), found),
            Relation::Equal,
            (expected_name, expected),
        )
    };
    Finding::try_all(found.iter().zip(expected).enumerate().map(at))
}
