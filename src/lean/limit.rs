//! The proof that J tends to 0 on a user's tasks. `proofs/Ictd/Export/Limit.lean` checks what this finds.

use nalgebra::DMatrix;
use num_traits::{One, Zero};

use super::setting::Target;
use super::syntax::{axiom_check, list, rows};
use super::{Project, setting, size};
use crate::control::Control;
use crate::error::{Error, Result};
use crate::limits;
use crate::model::{Algorithm, Params};
use crate::number::{Rational, Ring, inverse, product};
use crate::task::{Context, Solved, Tasks};
use crate::update::Loss;

const ABOUT: &str = "`Statement.lean` states that J, the norm of the expected training update, tends to 0 with \
    depth for the parameters and tasks that it lists. Lean's kernel checks the proof, and computes its hypotheses \
    in exact fractions. The build also fails if the proof uses an axiom beyond Lean's three standard ones.";

/// The numbers of decimal places to which the powers of M are rounded, until one is enough.
const PLACES: [usize; 4] = [3, 6, 12, 24];

/// The project that proves that J tends to 0 with depth.
pub fn limit(
    params: &Params,
    tasks: &dyn Tasks,
    loss: Loss,
    context: &Context,
    control: &Control,
) -> Result<Project> {
    let Target::Loss(lean_loss) = loss.into() else {
        return Err(uncovered(&format!("the TD and Monte Carlo losses, and the loss is `{loss}`")));
    };
    if let Context::Trajectory(_) = context {
        return Err(uncovered(&format!("a context that is not random, and the context is `{context}`")));
    }
    let construction = Construction::of(params).ok_or_else(|| {
        uncovered("looped parameters that are exactly θ^TD(C) or the residual gradient's, at any scale")
    })?;
    let tasks = setting::read_tasks(tasks, [context])?;
    let (dimension, mut operations, mut certificates) = (params.dimension(), 0, String::new());
    let check_size = |earlier: usize, own: usize| {
        let what = "operations for Lean's kernel";
        limits::at_most(
            own,
            limits::LEAN_KERNEL_TASK,
            &format!("{what} on one task"),
            "use fewer states or features",
        )?;
        limits::at_most(earlier + own, limits::LEAN_KERNEL_OPERATIONS, what, "export fewer or smaller tasks")
    };
    for (index, solved) in tasks.iter().enumerate() {
        control.check()?;
        if solved.task.weight().is_zero() {
            certificates += "  refine .weightless (by decide +kernel) ?_\n";
            continue;
        }
        params.check_fit(solved.task.dimension(), 1)?;
        let forming = size::hypotheses(solved.task.states(), dimension, loss, context);
        check_size(operations, forming)?;
        let certificate = construction.certificate(solved, loss, context, control);
        let (weights, powers) = certificate.map_err(|error| error.at(format!("task {index}")))?;
        let own = forming + dimension.pow(3) * (powers.len() - 1);
        check_size(operations, own)?;
        operations += own;
        let (first, squares) = (powers[0].text(), list(powers[1..].iter().map(Rounded::text)));
        certificates += &format!(
            "  refine .cons ⟨{}, {first}, {squares}⟩ (by decide +kernel) ?_\n",
            list(weights.iter())
        );
    }
    let statement = format!(
        include_str!("templates/limit.lean"),
        mixture = setting::mixture(&tasks),
        parameters = setting::parameters("θ", params),
        title = loss.title(),
        context = context,
        loss = lean_loss,
        sampling = setting::sampling(context),
        method = if construction.is_residual { ".residualGradient" } else { ".td" },
        preconditioner = rows(&construction.preconditioner, 4),
        scale = construction.scale,
        certificates = certificates,
        axioms = axiom_check("vanishes"),
    );
    Ok(Project::new(ABOUT, &statement))
}

fn uncovered(what: &str) -> Error {
    Error::input(format!("Lean's theorem on the limit covers only {what}; leave out ⟦lean⟧"))
}

/// (cP, Q(C)/c) of TD or of the residual gradient, whose layers iterate w ← Mw + Cb.
struct Construction {
    is_residual: bool,
    /// C.
    preconditioner: DMatrix<Rational>,
    /// c.
    scale: Rational,
}

impl Construction {
    fn of(params: &Params) -> Option<Self> {
        let layer = params.layer(0);
        let scale = layer.p[layer.p.len() - 1].clone();
        if params.depth().is_some() || !params.model().is_standard() || scale.is_zero() {
            return None;
        }
        let (preconditioner, reciprocal) = (layer.preconditioner(), Rational::one() / scale.clone());
        let is =
            |algorithm: Algorithm| algorithm.layer(&preconditioner).rescaled(&scale, &reciprocal) == *layer;
        let is_residual = !is(Algorithm::Td);
        (!is_residual || is(Algorithm::ResidualGradient)).then_some(Self {
            is_residual,
            preconditioner,
            scale,
        })
    }

    /// The solution of w = Mw + Cb, at which e = 0, and rounded powers of M, of which the last has a norm below 1.
    fn certificate(
        &self,
        solved: &Solved<Rational>,
        loss: Loss,
        context: &Context,
        control: &Control,
    ) -> Result<(DMatrix<Rational>, Vec<Rounded>)> {
        let (features, dimension) = (solved.task.features(), solved.task.dimension());
        let columns = solved.columns(&solved.outcomes(context)?[0])?;
        let block = |first: usize, rows: usize| columns.entries.rows(first, rows).into_owned();
        let differences = block(0, dimension) - block(dimension, dimension);
        let steps = if self.is_residual { differences.clone() } else { block(0, dimension) };
        let steps = steps.map_with_location(|_, column, entry| entry.times(&columns.weights[column]));
        let summed =
            |rows: &DMatrix<Rational>| product(&self.preconditioner, &product(&steps, &rows.transpose()));
        let (slope, first_step) = (summed(&differences), summed(&block(2 * dimension, 1)));

        let map = DMatrix::identity(dimension, dimension) - &slope;
        let no_power = || {
            let squarings = limits::LEAN_SQUARINGS;
            uncovered(&format!(
                "an iteration with ‖M^k‖∞ < 1 for some k, and no k up to 2^{squarings} was found"
            ))
        };
        let powers = PLACES.iter().find_map(|&places| Rounded::until_contracting(&map, places));
        let (powers, inverse) = powers.zip(inverse(&slope)).ok_or_else(no_power)?;
        let weights = product(&inverse, &first_step);
        let errors = loss.target(solved, control)?.at(&weights) - product(features, &weights);
        if !product(&features.transpose(), &errors.component_mul(&solved.query)).iter().all(Zero::is_zero) {
            return Err(uncovered("weights at whose limit the projected error e is 0, and here it is not"));
        }
        Ok((weights, powers))
    }
}

/// A rounded power of M, with bounds on its norm and on the norm of its error.
struct Rounded {
    matrix: DMatrix<Rational>,
    norm: Rational,
    error: Rational,
}

impl Rounded {
    /// M, M², M⁴, … to this many decimal `places`, up to the first whose norm is certainly below 1.
    fn until_contracting(map: &DMatrix<Rational>, places: usize) -> Option<Vec<Self>> {
        let unit = Rational::new(1, 10).pow(places);
        let mut powers = vec![Self::new(map, Rational::zero(), &unit)];
        loop {
            let Self { matrix, norm, error } = powers.last().expect("there is a first");
            let bound = norm.plus(error);
            if bound < Rational::one() {
                return Some(powers);
            }
            // An error of 1 only grows, and a norm past 1/unit would make the next rounding that large.
            if *error >= Rational::one()
                || norm.times(&unit) > Rational::one()
                || powers.len() > limits::LEAN_SQUARINGS
            {
                return None;
            }
            powers.push(Self::new(&product(matrix, matrix), error.times(&bound.plus(norm)), &unit));
        }
    }

    /// Rounds `near`, which is within `inherited` of the power, to multiples of `unit`.
    fn new(near: &DMatrix<Rational>, inherited: Rational, unit: &Rational) -> Self {
        let towards_zero = |number: Rational| {
            let (numerators, denominator) = Rational::over_one_denominator(&[number / unit.clone()]);
            Rational::ratio(&numerators[0] / denominator, 1.into()).times(unit)
        };
        let matrix = near.map(towards_zero);
        let error = towards_zero(inherited + row_norm(&(near - &matrix))).plus(unit);
        Self { norm: row_norm(&matrix), matrix, error }
    }

    fn text(&self) -> String {
        format!("⟨{}, {}, {}⟩", rows(&self.matrix, 4), self.norm, self.error)
    }
}

/// ‖A‖∞.
fn row_norm(matrix: &DMatrix<Rational>) -> Rational {
    let sums = matrix.row_iter().map(|row| row.iter().fold(Rational::zero(), |sum, entry| sum + entry.abs()));
    sums.max().unwrap_or_else(Rational::zero)
}
