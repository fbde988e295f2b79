//! Claims that something stays as it is: the output under rescaling, a shape under training.

use num_traits::{One, Zero};

use super::subject::invariant_part;
use super::{Case, Finding, Judge, Subject};
use crate::error::Result;
use crate::model::{Layer, Params};
use crate::number::{Bounds, Rational};
use crate::update::Loss;

/// (cP, Q/c) has the same outputs and the update (ΔP/c, cΔQ), so its J has the same zeros.
pub(super) fn scale(case: &Case, judge: &Judge) -> Result<Finding> {
    let (scale, reciprocal) = (&case.scale, Rational::one() / case.scale.clone());
    let rescaled = case.with_params(case.params.map_layers(|layer| layer.rescaled(scale, &reciprocal)));
    let outputs = |case: &Case| {
        Ok::<_, crate::Error>(judge.outputs(case)?.into_iter().flat_map(|context| context.by_layer).flatten())
    };
    let same = |(new, old): (Bounds, Bounds)| Finding::equal(("the rescaled TF", new), ("TF", old));
    let mut findings: Vec<Finding> = outputs(&rescaled)?.zip(outputs(case)?).map(same).collect();
    for loss in [Loss::Td, Loss::Mc] {
        let predict = |old: &Layer<Bounds>| Layer {
            p: old.p.map(|entry| entry.scaled(&reciprocal)),
            q: old.q.map(|entry| entry.scaled(scale)),
        };
        let predicted = judge.evaluate(case, loss)?.update.map_layers(predict);
        findings.push(same_entries(
            &judge.evaluate(&rescaled, loss)?.update,
            "its share of (ΔP/c, cΔQ)",
            &predicted,
        ));
    }
    Ok(Finding::all(findings))
}

/// Δ^TD has the invariant shape if θ has.
pub(super) fn shape(case: &Case, judge: &Judge) -> Result<Finding> {
    if !Subject::InvariantShape.recognises(case) {
        return Ok(Finding::inapplicable());
    }
    let update = judge.evaluate(case, Loss::Td)?.update;
    let shaped = update.map_layers(|layer| invariant_part(layer, &Rational::zero().into()));
    Ok(same_entries(&update, "the shape's entry", &shaped))
}

pub(super) fn same_entries(update: &Params<Bounds>, name: &str, expected: &Params<Bounds>) -> Finding {
    let size = 2 * update.dimension() + 1;
    let compare = |(index, (found, expected)): (usize, (&Bounds, &Bounds))| {
        let (row, column, matrix) =
            (index % size, index / size % size, ["P", "Q"][index / (size * size) % 2]);
        Finding::equal((&format!("Δ{matrix}[{row},{column}]"), found.clone()), (name, expected.clone()))
    };
    Finding::all(update.entries().zip(expected.entries()).enumerate().map(compare))
}
