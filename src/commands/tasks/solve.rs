//! The values and the stationary distribution of one task, with progress and cancelling.

use dashu_base::BitTest;
use nalgebra::DMatrix;
use num_traits::Zero;

use crate::commands::{Arith, Value};
use crate::control::Control;
use crate::error::{Error, ErrorKind, Result};
use crate::limits;
use crate::meter::Work;
use crate::number::{Enclosure, Field, Rational, Rigorous};
use crate::task::Task;
use crate::update::{Arithmetic, rounds};

/// Up to this many states a task is solved at once, even in fractions.
pub(super) const FEW_STATES: usize = 30;

/// The values, followed by the stationary distribution if it is unique.
pub(super) fn in_arithmetic(
    task: &Task,
    arith: Arith,
    digits: usize,
    control: &Control,
) -> Result<Vec<Value>> {
    match arith {
        Arith::Exact => {
            admit_exact(task)?;
            Ok(solved(task, control)?.into_iter().map(Value::Exact).collect())
        }
        Arith::Certified => certified(task, digits.max(1), control),
        Arith::F64 => {
            let floats = solved(&task.to_f64(), control)?;
            if !floats.iter().all(|number| number.is_finite()) {
                return Err(Error::new(ErrorKind::Overflow, "f64 overflows; use ⟦arith=certified⟧"));
            }
            Ok(floats.into_iter().map(Value::Float).collect())
        }
    }
}

/// [`Task::values`], with progress and cancelling.
pub fn exact_values(task: &Task, control: &Control) -> Result<Vec<Rational>> {
    admit_exact(task).and_then(|()| values(task, control))
}

/// [`Task::query`], with progress and cancelling.
pub fn exact_query(task: &Task, control: &Control) -> Result<Vec<Rational>> {
    if task.query.is_some() {
        task.query()
    } else {
        admit_exact(task).and_then(|()| stationary(task, control))
    }
}

/// Refuses a task whose elimination in fractions would take too long. It follows only which entries fill in,
/// and takes each eliminated state to lengthen the fractions by the bits of its row.
fn admit_exact(task: &Task) -> Result<()> {
    if task.states() <= FEW_STATES {
        return Ok(());
    }
    let length = |number: &Rational| number.height().bit_len();
    let mut is_filled = task.transitions.map(|probability| !probability.is_zero());
    let (mut work, mut bits) = (Work::default(), 0);
    for last in (0..task.states()).rev() {
        let sources: Vec<usize> = (0..last).filter(|&from| is_filled[(from, last)]).collect();
        let targets: Vec<usize> = (0..last).filter(|&to| is_filled[(last, to)]).collect();
        bits += length(&task.discount) + task.transitions.row(last).iter().map(length).max().unwrap_or(0);
        work = work + Work::fractions(sources.len() * (targets.len() + 1), bits);
        limits::EXACT_SOLUTION.admit(work)?;
        targets.iter().for_each(|&to| sources.iter().for_each(|&from| is_filled[(from, to)] = true));
    }
    Ok(())
}

/// Reports the states that are eliminated, if there are enough of them to take a while, and notices a cancel.
fn watch(control: &Control) -> impl Fn(usize, usize) -> Result<()> {
    |done, states| if states > FEW_STATES { control.step("states", done, states) } else { control.check() }
}

fn values<T: Field>(task: &Task<T>, control: &Control) -> Result<Vec<T>> {
    let mut values = task.rewards.clone();
    task.accumulate(&task.discount, &mut [&mut values], &watch(control))?;
    Ok(values.data.into())
}

fn stationary<T: Field>(task: &Task<T>, control: &Control) -> Result<Vec<T>> {
    // With no discount and no features, solving a task comes down to finding its query.
    let features = DMatrix::zeros(task.states(), 1).into();
    let chain = Task { discount: T::zero(), query: None, features, ..task.clone() };
    Ok(chain.solve_watched(&watch(control))?.query.data.into())
}

/// The values, followed by the stationary distribution if it is unique.
fn solved<T: Field>(task: &Task<T>, control: &Control) -> Result<Vec<T>> {
    let shares = (task.closed_classes().len() == 1).then(|| stationary(task, control)).transpose()?;
    Ok([values(task, control)?, shares.unwrap_or_default()].concat())
}

fn certified(task: &Task, digits: usize, control: &Control) -> Result<Vec<Value>> {
    let mut best = None;
    // A value that is 0 by cancellation never gets a certain digit; its enclosure is shown instead.
    for round in rounds(digits, 64) {
        let Arithmetic::Certified(precision) = round else { break };
        control.check()?;
        let enclosures = solved(&task.map(|number| Enclosure::new(number, precision)), control)?;
        best = enclosures.iter().map(Enclosure::bounds).collect::<Result<Option<Vec<_>>>>()?;
        if best.as_ref().is_some_and(|all| all.iter().all(|bounds| bounds.digits(digits).is_some())) {
            break;
        }
    }
    let undecided =
        || Error::new(ErrorKind::Undecided, "undecided: rounding swamps the values; use ⟦arith=exact⟧");
    Ok(best.ok_or_else(undecided)?.into_iter().map(|bounds| Value::Certified { bounds, digits }).collect())
}
