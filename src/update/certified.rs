//! Raises the precision of enclosures until the digits asked for are certain.

use super::carrier::OwnCarrier;
use super::mixture::{Contexts, Mixture};
use super::summation::Summation;
use super::{Entries, Entry, Evaluation, Question};
use crate::error::{Error, ErrorKind, Result};
use crate::limits;
use crate::model::Theta;
use crate::number::{Ball, Bounds, Enclosure, Rational, Rigorous, Ring};
use crate::task::Tasks;

/// Fractions of up to this many bits cost no more than enclosures do.
pub const SHORT_BITS: usize = 4096;

/// One attempt at an answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arithmetic {
    /// With this bit budget.
    Exact(usize),
    /// With this precision. Up to [`Ball::BITS`], balls of machine floats will do.
    Certified(usize),
}

/// An evaluation whose numbers are rigorously enclosed.
pub type Enclosed = Evaluation<Bounds, Entries>;

/// One round at each depth of a question. A depth gives `None` if rounding swamped it.
type Attempt<'a> = dyn FnMut(&Question, Arithmetic) -> Result<Vec<Option<Enclosed>>> + 'a;

/// The attempts for an answer with `digits` digits at `depth`: balls if they can have that many, and
/// then doubling precisions up to the limit.
///
/// An enclosure can neither close in on 0 nor settle a tie. So if three rounds have not helped,
/// exact arithmetic gets a turn, which it refuses quickly if it must.
///
/// At a great depth, J is often too small for three rounds to settle, and long fractions cost far more than further
/// rounds do. There, that turn allows only fractions of [`SHORT_BITS`]. Long fractions get a second turn, after every
/// precision below four bits for each layer has been tried.
pub fn rounds(digits: usize, depth: usize) -> Vec<Arithmetic> {
    let first = (4 * digits + depth.min(256)).next_power_of_two().max(256);
    let doubling = std::iter::successors(Some(first), |bits| Some(2 * bits));
    let precisions = (digits <= Ball::DIGITS).then_some(Ball::BITS).into_iter().chain(doubling);
    let precisions: Vec<usize> = precisions.take_while(|bits| *bits <= limits::PRECISION_BITS).collect();
    let mut rounds: Vec<Arithmetic> = precisions.iter().copied().map(Arithmetic::Certified).collect();
    let (early, late) = (rounds.len().min(3), precisions.partition_point(|bits| *bits / 4 < depth));
    rounds.insert(early.max(late), Arithmetic::Exact(limits::EXACT_BITS));
    if late > early {
        rounds.insert(early, Arithmetic::Exact(SHORT_BITS));
    }
    rounds
}

/// The first answer that an `attempt` gives in the `rounds`. An attempt that is undecided, or whose exact
/// numbers pass their limit, leaves it to the next.
pub fn escalate<R>(
    rounds: impl IntoIterator<Item = Arithmetic>,
    mut attempt: impl FnMut(Arithmetic) -> Result<Option<R>>,
) -> Result<Option<R>> {
    for arithmetic in rounds {
        match attempt(arithmetic) {
            Ok(None) => {}
            Err(error) if error.kind() == ErrorKind::Undecided => {}
            Err(error) if error.kind() == ErrorKind::Limit && matches!(arithmetic, Arithmetic::Exact(_)) => {}
            settled => return settled,
        }
    }
    Ok(None)
}

impl Question {
    /// An evaluation of θ at each depth, whose J and MSVE are certain to `digits` significant digits.
    pub fn certified(
        &self,
        theta: &Theta,
        dimension: usize,
        tasks: &dyn Tasks,
        digits: usize,
    ) -> Result<Vec<Enclosed>> {
        let why = if theta.model().needs_exp() {
            "exp has no exact form. J or the MSVE may be exactly 0, or a score may be where a slope jumps; ⟦arith=f64⟧ gives an uncertified value"
        } else {
            "exact numbers are past their own limit; use fewer layers"
        };
        self.until_certain(digits, why, &mut |question, round| match round {
            Arithmetic::Certified(precision) => question.enclosed(theta, dimension, tasks, precision),
            Arithmetic::Exact(_) => {
                let exact = question.exact(&*theta.params(dimension, self.deepest())?, tasks)?;
                Ok(exact.into_iter().map(|result| Some(result.erased(Entry::ends))).collect())
            }
        })
    }

    /// Repeats `attempt` with more precision on the depths whose J or MSVE lack `digits` certain digits.
    /// `why` ends the message if the limit of precision comes first.
    pub(super) fn until_certain(
        &self,
        digits: usize,
        why: &str,
        attempt: &mut Attempt<'_>,
    ) -> Result<Vec<Enclosed>> {
        limits::at_most(digits, limits::CERTIFIED_DIGITS, "digits", "use ⟦arith=exact⟧")?;
        let mut results: Vec<Option<Enclosed>> = vec![None; self.depths.len()];
        escalate(rounds(digits, self.deepest()), |round| {
            let (open, depths): (Vec<_>, _) =
                results.iter_mut().zip(&self.depths).filter(|(result, _)| result.is_none()).unzip();
            let bits = if let Arithmetic::Exact(bits) = round { bits.min(self.bits) } else { self.bits };
            let question = Self { depths, bits, ..self.clone() };
            for (result, found) in open.into_iter().zip(attempt(&question, round)?) {
                *result =
                    found.filter(|found| is_certain(&found.neu, digits) && is_certain(&found.msve, digits));
            }
            Ok(results.iter().all(Option::is_some).then_some(()))
        })?;
        let undecided = |depth: &usize| {
            let limit = limits::PRECISION_BITS;
            Error::new(
                ErrorKind::Undecided,
                format!(
                    "undecided: at depth {depth}, {digits} digits are not certain at the limit of {limit} bits of precision, and {why}"
                ),
            )
        };
        results
            .into_iter()
            .zip(&self.depths)
            .map(|(result, depth)| result.ok_or_else(|| undecided(depth)))
            .collect()
    }

    /// One pass at `precision` bits. A depth gives `None` if rounding swamped it.
    pub fn enclosed(
        &self,
        theta: &Theta,
        dimension: usize,
        tasks: &dyn Tasks,
        precision: usize,
    ) -> Result<Vec<Option<Enclosed>>> {
        if precision <= Ball::BITS {
            return self.rigorous(theta, dimension, tasks, &Ball::new);
        }
        let question = Self { heap_bytes: 2 * precision / 8, ..self.clone() };
        question.rigorous(theta, dimension, tasks, &|number| Enclosure::new(number, precision))
    }

    fn rigorous<T: Rigorous + OwnCarrier + Entry>(
        &self,
        theta: &Theta,
        dimension: usize,
        tasks: &dyn Tasks,
        constant: &(dyn Fn(&Rational) -> T + Sync),
    ) -> Result<Vec<Option<Enclosed>>> {
        // Before θ is made, which at the largest sizes is itself a gigabyte.
        let size = theta.model().layout().size(dimension);
        limits::fits_memory(self.held(2 * size * size, 1) * (size_of::<T>() + self.heap_bytes))?;
        let params = &theta.fitted_as(dimension, self.deepest().max(1), constant, constant)?;
        let task = &|index| Ok(tasks.task(index)?.map(constant));
        let mixture = Mixture { question: self, count: tasks.count(), task, contexts: Contexts::All };
        let evaluations = Summation { mixture, params, constant }.evaluate::<T, T>()?.remove(0);
        // J adds up the size of every entry of Δ, so if it is bounded then they all are.
        let bounded = |result: Evaluation<T>| {
            Ok((result.neu.is_bounded()? & result.msve.is_bounded()?).then(|| result.erased(Entry::ends)))
        };
        evaluations.into_iter().map(bounded).collect()
    }
}

/// Whether the digits are certain, with two to spare so that the ends print close together.
fn is_certain(bounds: &Bounds, digits: usize) -> bool {
    let width = bounds.hi().minus(bounds.lo());
    width * Rational::from(10).pow(digits + 2) <= bounds.hi().abs() && bounds.digits(digits).is_some()
}
