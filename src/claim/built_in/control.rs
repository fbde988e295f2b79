//! Claims that the forward pass runs a control algorithm. The states of their tasks are the pairs (s, a).

use nalgebra::{DMatrix, DVector};

use crate::claim::{Case, Finding, Judge, Relation, Stepped};
use crate::error::Result;
use crate::model::algorithms::{Learner, policy_gradient};
use crate::number::{Number, Rational};
use crate::task::{Batch, Context};

pub(super) fn sarsa(case: &Case, judge: &Judge) -> Result<Finding> {
    let (start, steps) = (drawn_vector("w", case, judge)?, held_steps(Stepped::Sarsa, case, judge)?);
    Finding::try_all(judge.batches(case)?.into_iter().map(|(_, batch)| {
        let pass = judge.forward(case, &batch, &[], start.as_slice())?;
        by_layer("w", &pass.block("w")?, "SARSA's", &critics(&batch, &start, &steps))
    }))
}

/// Row (s, a) of the drawn matrix `g` stands for the policy's score. It may be anything, so every policy is covered.
pub(super) fn actor_critic(case: &Case, judge: &Judge) -> Result<Finding> {
    let Context::Path(path) = &case.context else { return Ok(Finding::inapplicable()) };
    let (critic, actor) = (drawn_vector("w", case, judge)?, drawn_vector("λ", case, judge)?);
    let by_pair = judge.matrix(&case.matrix("g", case.task.features.shape(), -2, 2)?);
    let scores = by_pair.select_rows(&path[..path.len() - 1]).transpose();
    let on = |(_, batch)| actor_critic_on(batch, &scores, [&critic, &actor], case, judge);
    Finding::try_all(judge.batches(case)?.into_iter().map(on))
}

fn actor_critic_on(
    mut batch: Batch<Number>,
    scores: &DMatrix<Number>,
    [critic, actor]: [&DVector<Number>; 2],
    case: &Case,
    judge: &Judge,
) -> Result<Finding> {
    batch.scores = Some(scores.map_with_location(|_, step, score| batch.discount.pow(step) * score));
    let pass = judge.forward(case, &batch, &[], &[critic.as_slice(), actor.as_slice()].concat())?;

    let steps = held_steps(Stepped::ActorCritic, case, judge)?;
    let critics = critics(&batch, critic, &steps);
    let advance = |actor: &mut DVector<Number>, (critic, [_, step]): (&DVector<Number>, &[Number; 2])| {
        *actor += policy_gradient(&batch, scores, critic) * step.clone();
        Some(actor.clone())
    };
    let actors: Vec<DVector<Number>> =
        [critic].into_iter().chain(&critics).zip(&steps).scan(actor.clone(), advance).collect();
    Ok(Finding::all([
        by_layer("w", &pass.block("w")?, "the critic's", &critics)?,
        by_layer("λ", &pass.block("lambda")?, "the actor's", &actors)?,
    ]))
}

fn drawn_vector(name: &str, case: &Case, judge: &Judge) -> Result<DVector<Number>> {
    Ok(judge.matrix(&case.matrix(name, (case.task.dimension(), 1), -2, 2)?).column(0).into_owned())
}

/// The α and β of each layer.
pub(super) fn held_steps(stepped: Stepped, case: &Case, judge: &Judge) -> Result<Vec<[Number; 2]>> {
    case.params.check_fit(case.task.dimension(), case.depth)?;
    let held = |layer| Ok(stepped.steps(&case.params, layer)?.map(|step: Rational| judge.number(step)));
    (0..case.depth).map(held).collect()
}

/// The critic's weights after each layer. SARSA is TD on the pairs.
fn critics(batch: &Batch<Number>, start: &DVector<Number>, steps: &[[Number; 2]]) -> Vec<DVector<Number>> {
    let times_identity =
        |[step, _]: &[Number; 2]| DMatrix::from_diagonal_element(start.len(), start.len(), step.clone());
    Learner::Td.iterates(batch, start, &steps.iter().map(times_identity).collect::<Vec<_>>())
}

/// The claim that each column of `found` is the vector that is `expected` after that layer.
fn by_layer(
    name: &str,
    found: &DMatrix<Number>,
    whose: &str,
    expected: &[DVector<Number>],
) -> Result<Finding> {
    Finding::try_all(expected.iter().enumerate().map(|(layer, expected)| {
        let (found, expected) = (found.columns(layer, 1).into_owned(), expected.columns(0, 1).into_owned());
        Finding::matrices(
            (&format!("layer {}'s {name}", layer + 1), &found),
            Relation::Equal,
            (whose, &expected),
        )
    }))
}
