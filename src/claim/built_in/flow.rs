//! Claims about the flow dθ/dt = Δ that expected training follows.

use nalgebra::DMatrix;
use num_traits::{One, Zero};

use crate::claim::{Case, Finding, Judge, Relation};
use crate::error::Result;
use crate::model::{Layer, Params};
use crate::number::{Number, Rational, product};
use crate::update::Loss;

/// ⟨P, ΔP⟩ = ⟨Q, ΔQ⟩ for each P and Q, and so for their sums.
pub(super) fn balance(case: &Case, judge: &Judge) -> Result<Finding> {
    let mut findings = Vec::new();
    for loss in [Loss::Td, Loss::Mc] {
        let update = judge.neu(case, loss)?.update;
        for (Layer { p, q }, change) in case.params.layers.iter().zip(&update.layers) {
            let (for_p, for_q) = (judge.matrix(p).dot(&change.p), judge.matrix(q).dot(&change.q));
            findings.push(Finding::numbers(("⟨P, ΔP⟩", &for_p), Relation::Equal, ("⟨Q, ΔQ⟩", &for_q))?);
        }
    }
    Ok(Finding::all(findings))
}

/// E[g(S)·(γg(S′) − g(S))] ≤ −(1 − γ)·E[g(S)²], where g is the derivative of TF in a drawn direction H.
pub(super) fn contraction(case: &Case, judge: &Judge) -> Result<Finding> {
    let (task, direction) = (&case.task, drawn_direction(case)?);
    let (query, step) = (task.query()?, judge.matrix(&task.discounted_transitions()));
    let (mut form, mut square) = (Number::zero(), Number::zero());
    for (probability, batch) in judge.batches(case)? {
        let slopes = DMatrix::from_vec(task.states(), 1, judge.slopes(case, &batch, &direction)?);
        let weighted = slopes.map_with_location(|state, _, slope| {
            slope * judge.number(probability.clone() * query[state].clone())
        });
        form += weighted.dot(&(product(&step, &slopes) - &slopes));
        square += weighted.dot(&slopes);
    }
    let bound = square * judge.number(task.discount.clone() - Rational::one());
    Finding::numbers(("E[g(γg′ − g)]", &form), Relation::AtMost, ("−(1 − γ)·E[g²]", &bound))
}

fn drawn_direction(case: &Case) -> Result<Params> {
    let mut direction = case.params.clone();
    let is_single = direction.layers.len() == 1;
    for (Layer { p, q }, number) in direction.layers.iter_mut().zip(1..) {
        for (matrix, letter) in [(p, 'P'), (q, 'Q')] {
            let name = if is_single { format!("H for {letter}") } else { format!("H for {letter}{number}") };
            *matrix = case.matrix(&name, matrix.shape(), -1, 1)?;
        }
    }
    Ok(direction)
}
