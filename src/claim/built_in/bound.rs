//! The rate at which θ^TD's NEU vanishes: J ≤ g·K·γ^L, where the gain g depends on the loss.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;

use num_traits::{One, Zero};

use crate::claim::comparison::Sharpness;
use crate::claim::{Assumption, Case, Finding, Judge, Number, Relation};
use crate::error::Result;
use crate::model::Params;
use crate::number::{Rational, Ring};
use crate::task::{Context, Task, Tasks};
use crate::update::Loss;

/// A bound is sharp once it is at most 1e-12.
const SHARP_DIGITS: u32 = 12;
/// To make a bound sharp, any task may be taken this deep.
const SHARP_DEPTH: usize = 1024;
/// A small task may be taken deeper, while its depth times its states is at most this.
const SHARP_DEPTH_TIMES_STATES: usize = 40_000;
/// The N of `n-step:N` is drawn up to this.
const MOST_STEPS: usize = 8;

/// K = 76·(2m+1)²·m·B³·κ³·R, with R = max|r|, B = max(1, R) and κ = 1/(1 − γ). It needs γ < 1.
fn constant(task: &Task) -> Option<Rational> {
    let states = task.states() as i64;
    let largest = task.rewards.iter().map(Rational::abs).max().filter(|_| !task.discount.is_one())?;
    let horizon = Rational::one() / Rational::one().minus(&task.discount);
    let sizes = Rational::from(76 * (2 * states + 1).pow(2) * states);
    Some(sizes * largest.clone().max(Rational::one()).pow(3) * horizon.pow(3) * largest)
}

/// g = Σ (λγ)^k over the steps that the loss looks ahead: 1 for TD and κ for Monte Carlo. It needs γ < 1.
fn gain(loss: Loss, discount: &Rational) -> Rational {
    let lookahead = loss.lookahead();
    let ratio = Rational::from(lookahead.lambda).times(discount);
    let tail = lookahead.steps.map_or_else(Rational::zero, |steps| ratio.pow(steps));
    (Rational::one() - tail) / (Rational::one() - ratio)
}

/// The bound on J at `depth`; `None` if γ = 1.
pub fn bound(task: &Task, loss: Loss, depth: usize) -> Option<Rational> {
    Some(constant(task)? * gain(loss, &task.discount) * task.discount.pow(depth))
}

/// The least multiple of 16 layers at which the bound is sharp under every loss, if that is within reach.
/// K is loose, so at smaller depths the bound says little.
pub fn sharp_depth(task: &Task) -> Option<usize> {
    let (constant, rate) = (bound(task, Loss::Mc, 0)?.log10(), task.discount.log10());
    let is_sharp = |&depth: &usize| {
        constant
            .zip(rate)
            .is_none_or(|(constant, rate)| constant + depth as f64 * rate <= -f64::from(SHARP_DIGITS))
    };
    (16..=SHARP_DEPTH.max(SHARP_DEPTH_TIMES_STATES / task.states())).step_by(16).find(is_sharp)
}

/// The bound on the J of a mixture at each depth, or `None` outside the standard setting.
pub fn mixture_bounds(
    params: &Params,
    tasks: &dyn Tasks,
    context: &Context,
    loss: Loss,
    depths: &[usize],
) -> Result<Option<Vec<Rational>>> {
    if *context != Context::Model || *params != Params::td(params.dimension())? {
        return Ok(None);
    }
    let (mut by_discount, mut total) = (BTreeMap::new(), Rational::zero());
    for index in 0..tasks.count() {
        let case = Case::new(tasks.task(index)?, params.clone(), 1);
        let Some(constant) =
            bound(&case.task, loss, 0).filter(|_| Assumption::OrthogonalFeatures.holds(&case))
        else {
            return Ok(None);
        };
        by_discount
            .entry(case.task.discount)
            .or_insert_with(Rational::zero)
            .add_times(&constant, &case.task.weight);
        total += case.task.weight;
    }
    let at = |&depth: &usize| {
        by_discount
            .iter()
            .fold(Rational::zero(), |sum, (discount, constant)| sum + discount.pow(depth).times(constant))
            / total.clone()
    };
    Ok((!total.is_zero()).then(|| depths.iter().map(at).collect()))
}

/// The name of J under `loss`.
pub fn neu_name(loss: Loss) -> String {
    match loss {
        Loss::Td | Loss::Mc => format!("J^{}", loss.title()),
        Loss::NStep(_) | Loss::Lambda(_) => format!("J ({loss})"),
    }
}

fn bound_name(loss: Loss) -> &'static str {
    match loss {
        Loss::Td => "K·γ^L",
        Loss::Mc => "κK·γ^L",
        Loss::NStep(_) | Loss::Lambda(_) => "gK·γ^L",
    }
}

pub(super) fn td(case: &Case, judge: &Judge) -> Result<Finding> {
    within_bound(case, judge, Loss::Td, None)
}

pub(super) fn mc(case: &Case, judge: &Judge) -> Result<Finding> {
    within_bound(case, judge, Loss::Mc, None)
}

/// The bound under a drawn λ-return and a drawn n-step return.
pub(super) fn lambda(case: &Case, judge: &Judge) -> Result<Finding> {
    let lambda = Loss::Lambda(case.number("λ", 0, 1)?.try_into()?);
    let steps = NonZeroUsize::new(case.whole_number("n", 1..=MOST_STEPS)?).expect("it is drawn from 1");
    Finding::try_all(
        [lambda, Loss::NStep(steps)].into_iter().map(|loss| within_bound(case, judge, loss, None)),
    )
}

/// The claim that J is at most the bound, or at most that much above the J of a named `rival`.
pub(super) fn within_bound(
    case: &Case,
    judge: &Judge,
    loss: Loss,
    rival: Option<(&str, Number)>,
) -> Result<Finding> {
    let Some(bound) = bound(&case.task, loss, case.depth) else { return Ok(Finding::inapplicable()) };
    let (neu, rate) = (judge.neu(case, loss)?.neu, case.task.discount.pow(case.depth));
    let sharpness = Sharpness {
        is_sharp: bound <= Rational::new(1, 10i64.pow(SHARP_DIGITS)),
        decay: if rate.is_zero() { None } else { Some(neu.bounds()?.scaled(&(Rational::one() / rate))) },
    };
    let (name, bound) = (neu_name(loss), judge.number(bound));
    let (allowed_name, allowed) = match rival {
        Some((rival, its_neu)) => (format!("{name}({rival}) + {}", bound_name(loss)), its_neu + bound),
        None => (bound_name(loss).into(), bound),
    };
    let finding = Finding::numbers((&name, &neu), Relation::AtMost, (&allowed_name, &allowed))?;
    Ok(finding.about_neu(loss).with_sharpness(sharpness))
}
