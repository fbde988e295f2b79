//! The known algorithm, if any, that a layer of the standard layout runs. Each has a theorem in `ictd prove`.

use nalgebra::DMatrix;
use num_traits::{One, Zero};

use super::fit::{Fit, Pattern};
use super::outcome::NamedAlgorithm;
use crate::control::Control;
use crate::error::Result;
use crate::model::{Algorithm, Layer, Layout, Mask, Model};
use crate::number::{Rational, Ring};
use crate::prove::{Axis, Binary, Draft, Explanation, Expr, Theorem};

/// A fit gets no name if it leaves out more than this share of the norm of P or of Q. Of noise it leaves out most.
pub const MOST_LOST: f64 = 0.4;
/// The digits of an entry of C that is no short fraction.
const DIGITS: usize = 5;

/// The blocks of Q as the theorem `two-weight-vectors` has them: the name, the place and the sign of each.
const BLOCKS: [(&str, &str, &str, i64); 4] =
    [("A", "phi", "phi", -1), ("B", "phi", "next", 1), ("C", "next", "phi", -1), ("E", "next", "next", 1)];

/// An algorithm with one matrix C.
struct Known {
    theorem: &'static str,
    title: &'static str,
    algorithm: Algorithm,
    /// Each of the [`BLOCKS`] as a multiple of C.
    signs: [i64; 4],
}

const TD: Known = Known {
    theorem: "td",
    title: "batch TD with a preconditioner",
    algorithm: Algorithm::Td,
    signs: [1, 1, 0, 0],
};
const UNDER_PLAIN_MASK: [Known; 3] = [
    TD,
    Known {
        theorem: "residual-gradient",
        title: "the batch residual gradient",
        algorithm: Algorithm::ResidualGradient,
        signs: [1, 1, -1, -1],
    },
    Known {
        theorem: "one-layer",
        title: "gradient descent on the regression of the rewards, whose first step is that of TD",
        algorithm: Algorithm::OneLayer,
        signs: [1, 0, 0, 0],
    },
];
const UNDER_TRACE: [Known; 1] =
    [Known { theorem: "td-lambda", title: "batch TD(λ) with a preconditioner", ..TD }];

/// The algorithms that the model can be seen to run, and the setting that their theorems need.
fn candidates(model: &Model) -> (&'static [Known], String) {
    match model.heads() {
        [head] if model.is_linear() && *model.layout() == Layout::standard() => match &head.mask {
            Mask::Plain => (&UNDER_PLAIN_MASK, String::new()),
            Mask::Trace(lambda) => (&UNDER_TRACE, format!(":lambda={lambda}")),
            Mask::Centred => (&[], String::new()),
        },
        _ => (&[], String::new()),
    }
}

/// The algorithm that the normalised `heads` run exactly, with any C, and their formulas.
pub fn exactly(
    model: &Model,
    heads: &[Layer],
    control: &Control,
) -> Result<Option<(NamedAlgorithm, Explanation)>> {
    let is_zero = |matrix: &DMatrix<Rational>| matrix.iter().all(Zero::is_zero);
    let (candidates, setting) = candidates(model);
    if heads.iter().all(|head| is_zero(&head.p) || (model.is_linear() && is_zero(&head.q))) {
        let idle =
            NamedAlgorithm { theorem: "zero", title: "no algorithm", is_exact: true, steps: String::new() };
        return Ok(Some((idle, Theorem::built_in("zero")?.explain(control)?)));
    }
    let Some(known) =
        candidates.iter().find(|known| known.algorithm.layer(&heads[0].preconditioner()) == heads[0])
    else {
        return Ok(None);
    };
    let (theorem, matrix) =
        (Theorem::built_in(&format!("{}{setting}", known.theorem))?, heads[0].preconditioner());
    let (pattern, fit) = (Pattern::of(&matrix, true), Fit::of(model, heads)?);
    let (steps, formulas) = if fit.is_short() && pattern.matrix(fit.dimension, fit.dimension) == matrix {
        (theorem.algorithm(&[("C", square(&pattern)?)], control)?, fit.formulas(control)?)
    } else {
        (format!("{}\n{}", theorem.algorithm(&[], control)?, written_out(&matrix)), theorem.explain(control)?)
    };
    Ok(Some((NamedAlgorithm { theorem: known.theorem, title: known.title, is_exact: true, steps }, formulas)))
}

/// The algorithm that a fit runs if blocks that differ by at most the `tolerance` are made equal, and its layer.
pub fn nearly(fit: &Fit, tolerance: &Rational, control: &Control) -> Result<Option<(NamedAlgorithm, Layer)>> {
    let ((candidates, setting), [p, q]) = (candidates(&fit.model), &fit.matrices[0]);
    let is_corner = matches!(&p[..], [only] if only.row == "reward" && only.column == "reward" && only.pattern.identity.is_one());
    if candidates.is_empty()
        || !is_corner
        || q.is_empty()
        || q.iter().any(|own| own.row == "reward" || own.column == "reward")
    {
        return Ok(None);
    }
    let blocks = BLOCKS.map(|(_, row, column, sign)| {
        let found = q.iter().find(|own| own.row == row && own.column == column);
        found.map_or_else(Pattern::zero, |own| own.pattern.scaled(&sign.into()))
    });
    let named = |theorem, title, values: &[(&str, Expr)]| {
        let steps = Theorem::built_in(&format!("{theorem}{setting}"))?.algorithm(values, control)?;
        Result::<_>::Ok(NamedAlgorithm { theorem, title, is_exact: false, steps })
    };
    for known in candidates {
        if let Some(common) = common_pattern(&blocks, known.signs, fit.dimension, tolerance) {
            let layer = known.algorithm.layer(&common.matrix(fit.dimension, fit.dimension));
            return Ok(Some((named(known.theorem, known.title, &[("C", square(&common)?)])?, layer)));
        }
    }
    if !setting.is_empty() {
        return Ok(None);
    }
    let values = BLOCKS.iter().zip(&blocks).map(|((name, ..), pattern)| Ok((*name, square(pattern)?)));
    let values: Vec<_> = values.collect::<Result<_>>()?;
    Ok(Some((named("two-weight-vectors", "TD with two weight vectors", &values)?, fit.heads()?.remove(0))))
}

/// The mean C of the blocks, if each block is within the tolerance of its sign times C.
///
/// A pattern has the eigenvalue x + d·x′ on constant vectors and x on the rest. The first can be far the larger,
/// so the two are compared apart.
fn common_pattern(
    blocks: &[Pattern; 4],
    signs: [i64; 4],
    dimension: usize,
    tolerance: &Rational,
) -> Option<Pattern> {
    let count: i64 = signs.iter().map(|sign| sign.abs()).sum();
    let shares = blocks.iter().zip(signs).map(|(block, sign)| block.scaled(&Rational::new(sign, count)));
    let mean = shares
        .fold(Pattern::zero(), |a, b| Pattern { identity: a.identity + b.identity, ones: a.ones + b.ones });
    let on_constants = |own: &Pattern| own.identity.plus(&own.ones.times(&(dimension as i64).into()));
    let is_near = |a: Rational, b: Rational, size: Rational| (a - b).abs() <= size.times(tolerance);
    let are_equal = |block: &Pattern, other: &Pattern| {
        is_near(block.identity.clone(), other.identity.clone(), mean.identity.abs())
            && is_near(
                on_constants(block),
                on_constants(other),
                on_constants(&mean).abs().max(mean.identity.abs()),
            )
    };
    let matches = |(block, sign): (&Pattern, i64)| are_equal(block, &blocks[0].scaled(&sign.into()));
    blocks.iter().zip(signs).all(matches).then_some(mean)
}

/// The pattern as a d×d matrix.
fn square(pattern: &Pattern) -> Result<Expr> {
    match pattern.expr([Axis::Features; 2])? {
        number if number.shape().is_empty() => number.binary(Binary::Multiply, &Draft::eye(Axis::Features)?),
        matrix => Ok(matrix),
    }
}

/// C row by row, with ≈ if an entry is rounded.
fn written_out(matrix: &DMatrix<Rational>) -> String {
    let rows = matrix
        .row_iter()
        .map(|row| row.iter().map(|entry| entry.brief(DIGITS)).collect::<Vec<_>>().join(", "));
    let relation = if matrix.iter().all(|entry| entry.short().is_some()) { "=" } else { "≈" };
    format!("  C {relation} [[{}]]", rows.collect::<Vec<_>>().join("],\n       ["))
}
