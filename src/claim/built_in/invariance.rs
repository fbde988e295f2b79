//! Claims that something stays as it is: the output under rescaling, a shape under training.

use num_traits::{One, Zero};

use crate::claim::{Case, Finding, Judge, Number, Relation, Shape, Subject};
use crate::error::Result;
use crate::model::Params;
use crate::number::Rational;
use crate::update::Loss;

/// The name of the scale among a case's numbers, and the scales that are drawn.
pub const SCALE: &str = "c";
const SCALES: [(i64, i64); 9] =
    [(2, 1), (1, 2), (-1, 1), (3, 1), (1, 3), (3, 2), (9, 10), (11, 10), (-1, 10)];

/// (cP, Q/c) has the same outputs and the update (ΔP/c, cΔQ), so its J has the same zeros.
pub(super) fn scale(case: &Case, judge: &Judge) -> Result<Finding> {
    let scales = || SCALES.map(|(numerator, denominator)| Rational::new(numerator, denominator)).to_vec();
    let scale = &case.draws.matrix(SCALE, (1, 1), &scales, &|scale| !scale.is_zero())?[0];
    let reciprocal = Rational::one() / scale.clone();
    let rescaled = case.with_params(case.params.map_layers(|layer| layer.rescaled(scale, &reciprocal)));
    let mut findings = Vec::new();
    for (_, batch) in judge.batches(case)? {
        let (new, old) = (judge.values(&rescaled, &batch)?, judge.values(case, &batch)?);
        findings.push(Finding::matrices(("the rescaled TF", &new), Relation::Equal, ("TF", &old))?);
    }
    let (scale, reciprocal) = (judge.number(scale.clone()), judge.number(reciprocal));
    for loss in [Loss::Td, Loss::Mc] {
        let predicted = judge.neu(case, loss)?.update.map_layers(|layer| layer.rescaled(&reciprocal, &scale));
        findings.push(same_update(
            &judge.neu(&rescaled, loss)?.update,
            "its share of (ΔP/c, cΔQ)",
            &predicted,
        )?);
    }
    Ok(Finding::all(findings))
}

/// If θ has the shape, so has Δ under each of the `losses`.
pub(super) fn keeps(shape: Shape, losses: &[Loss], case: &Case, judge: &Judge) -> Result<Finding> {
    if !Subject::Shaped(shape).recognises(case) {
        return Ok(Finding::inapplicable());
    }
    let mut findings = Vec::new();
    for &loss in losses {
        let update = judge.neu(case, loss)?.update;
        let shaped = update.map_layers(|layer| shape.part(layer, &Number::zero()));
        findings.extend([
            same_update(&update, "the shape's entry", &shaped)?,
            follows_generators(case, judge, loss)?,
        ]);
    }
    Ok(Finding::all(findings))
}

/// The judge does not list a large group, but takes the Δ of each image of the task to be the image of its Δ.
/// The shape would then be kept by construction, so this computes both sides for each generator of the group.
fn follows_generators(case: &Case, judge: &Judge, loss: Loss) -> Result<Finding> {
    let Some(symmetry) = judge.unlisted_symmetry(case) else { return Ok(Finding::inapplicable()) };
    let single = Case { symmetry: None, ..case.clone() };
    let update = judge.neu(&single, loss)?.update;
    Finding::try_all(symmetry.generators(case.task.dimension()).iter().map(|generator| {
        let task = case.task.clone().with_features(generator.features(&case.task.features))?;
        let found = judge.neu(&Case { task, ..single.clone() }, loss)?.update;
        let name = format!("the entry of the task's Δ with {}", generator.name);
        same_update(&found, &name, &update.map_layers(|layer| generator.layer(layer)))
    }))
}

/// The claim that `update` is the `expected` one, which has this `name`.
fn same_update(update: &Params<Number>, name: &str, expected: &Params<Number>) -> Result<Finding> {
    Finding::try_all(update.layers.iter().zip(&expected.layers).flat_map(|(found, expected)| {
        [("ΔP", &found.p, &expected.p), ("ΔQ", &found.q, &expected.q)].map(|(matrix, found, expected)| {
            Finding::matrices((matrix, found), Relation::Equal, (name, expected))
        })
    }))
}
