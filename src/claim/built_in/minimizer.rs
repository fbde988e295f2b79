//! Claims that some parameters minimise the NEU, and the false readings of them.
//!
//! A statement about every θ′ needs just one rival. J is a norm and θ′ = 0 has J = 0, since every
//! derivative of the output carries a factor P or Q. So no θ′ is harder to beat than θ′ = 0.

use std::cmp::Ordering;

use super::bound::{neu_name, within_bound};
use crate::claim::{Case, Finding, Judge, Number, Relation};
use crate::error::Result;
use crate::model::{Layer, Params};
use crate::update::Loss;

fn strongest_rival(case: &Case, judge: &Judge, loss: Loss) -> Result<Number> {
    let zero = Params::looped(Layer::zero(case.task.dimension()))?;
    Ok(judge.neu(&case.with_params(zero), loss)?.neu)
}

pub(super) fn in_the_limit(case: &Case, judge: &Judge) -> Result<Finding> {
    if case.task.discount == 1.into() {
        return Ok(Finding::inapplicable());
    }
    let under =
        |loss: Loss| within_bound(case, judge, loss, Some(("0", strongest_rival(case, judge, loss)?)));
    Finding::try_all([Loss::Td, Loss::Mc].into_iter().map(under))
}

/// The claim that J is exactly 0 under each of the `losses`.
pub(super) fn is_zero(losses: &[Loss], case: &Case, judge: &Judge) -> Result<Finding> {
    let under = |&loss: &Loss| {
        let neu = judge.neu(case, loss)?.neu;
        Ok(Finding::numbers((&neu_name(loss), &neu), Relation::Equal, ("", &0.into()))?.about_neu(loss))
    };
    Finding::try_all(losses.iter().map(under))
}

pub(super) fn at_fixed_depth(case: &Case, judge: &Judge) -> Result<Finding> {
    let (own, rivals) = (judge.neu(case, Loss::Td)?.neu, strongest_rival(case, judge, Loss::Td)?);
    Ok(Finding::numbers(("J^TD", &own), Relation::AtMost, ("J^TD(0)", &rivals))?.about_neu(Loss::Td))
}

pub(super) fn zero_is_accurate(case: &Case, judge: &Judge) -> Result<Finding> {
    let (result, zero) = (judge.neu(case, Loss::Td)?, Number::from(0));
    if result.neu.compare(&zero)? != Ordering::Equal {
        return Ok(Finding::inapplicable());
    }
    Finding::numbers(("J^TD = 0, but MSVE", &result.msve), Relation::Equal, ("", &zero))
}

pub(super) fn decreases(case: &Case, judge: &Judge) -> Result<Finding> {
    if case.params.depth().is_some_and(|layers| layers <= case.depth) {
        return Ok(Finding::inapplicable());
    }
    let now = judge.neu(case, Loss::Td)?.neu;
    let next = judge.neu(&case.at_depth(case.depth + 1), Loss::Td)?.neu;
    Ok(Finding::numbers(("J^TD(L+1)", &next), Relation::AtMost, ("J^TD(L)", &now))?.about_neu(Loss::Td))
}
