//! Makes the rows of an outcome, whatever model and arithmetic their numbers come from.

use super::{Outcome, Row, Setting, Update};
use crate::commands::{Arith, Value};
use crate::control::Control;
use crate::error::Result;
use crate::limits;
use crate::number::{Bounds, Rational};
use crate::update::{Entries, Evaluation, Interval, Question, Sampled};

/// Below this, the rounding of terms of size 1 can be all that there is of a J in floats.
const FLOAT_NOISE: f64 = 1e-12;

/// The numbers of a row, or why it has none.
pub(super) type Judged = Result<Evaluation<Value, Entries>, String>;

pub(super) type Each<'a> = dyn FnMut(&Setting, &Row) -> Result<()> + 'a;

pub(super) fn certified(results: Vec<Evaluation<Bounds, Entries>>, digits: usize) -> Vec<Judged> {
    let value = |bounds: &Bounds| Value::Certified { bounds: bounds.clone(), digits };
    results.into_iter().map(|result| Ok(result.erased(value))).collect()
}

pub(super) fn exact(results: Vec<Evaluation<Rational, impl Into<Entries>>>) -> Vec<Judged> {
    results.into_iter().map(|result| Ok(result.erased(|number| Value::Exact(number.clone())))).collect()
}

pub(super) fn floats(results: Vec<Evaluation<f64, impl Into<Entries>>>) -> Vec<Judged> {
    results.into_iter().map(|result| Ok(result.erased(|number| Value::Float(*number)))).collect()
}

pub(super) fn sampled(results: Vec<Sampled<impl Into<Entries>>>) -> Vec<Judged> {
    let value = |&Interval { estimate, lo, hi }: &Interval| Value::Estimate { estimate, lo, hi };
    results.into_iter().map(|result| Ok(result?.erased(value))).collect()
}

/// Puts each question of the `setting` to `answer`, with the number of its subject.
pub(super) fn all(
    setting: &Setting,
    control: &Control,
    each: &mut Each<'_>,
    answer: &mut dyn FnMut(usize, &Question) -> Result<Vec<Judged>>,
) -> Result<Outcome> {
    let (Setting { request, arith, .. }, mut rows, mut kept_bytes) = (setting, Vec::<Row>::new(), 0);
    let release = |rows: &mut [Row]| {
        if let Some(last) = rows.last_mut().filter(|_| !request.keep_updates) {
            last.update = None;
        }
    };
    for (index, subject) in setting.subjects.iter().enumerate() {
        for (context, depths) in
            subject.contexts.iter().flat_map(|one| subject.depths.iter().map(move |run| (one, run)))
        {
            release(&mut rows);
            for (&depth, judged) in
                depths.iter().zip(answer(index, &request.question(depths, context, control))?)
            {
                release(&mut rows);
                let (neu, msve, update, undecided) = match judged {
                    Ok(Evaluation { neu, msve, update: entries, .. }) => {
                        kept_bytes += if request.keep_updates { entries.bytes } else { 0 };
                        (
                            Some(neu),
                            Some(msve),
                            Some(Update { entries, arith: *arith, digits: request.digits }),
                            None,
                        )
                    }
                    Err(why) => (None, None, None, Some(why)),
                };
                let remedy = "keep only the last, with ⟦keep_updates=False⟧";
                limits::at_most(kept_bytes >> 20, limits::WORKING_BYTES >> 20, "MiB of updates", remedy)?;
                let (params, context, certified) =
                    (subject.name.clone(), context.clone(), *arith != Arith::F64);
                let row = Row { depth, neu, msve, update, certified, params, index, context, undecided };
                each(setting, &row)?;
                rows.push(row);
            }
        }
    }
    let rounding = rounding(&rows).filter(|_| !request.params.is_empty());
    [rounding, undecided(&rows)].into_iter().flatten().for_each(|warning| control.warn(warning));
    Ok(Outcome { setting: setting.clone(), rows })
}

/// Says so if a J in plain floats is so small that it may be all rounding.
fn rounding(rows: &[Row]) -> Option<String> {
    let is_tiny = |row: &&Row| matches!(row.neu, Some(Value::Float(neu)) if neu < FLOAT_NOISE);
    let row = rows.iter().find(is_tiny)?;
    let (neu, depth) = (row.neu.as_ref()?.rounded(2), row.depth);
    Some(format!(
        "f64 gives J = {neu} at depth {depth}, but its rounding can make or hide a J that small; ⟦arith=certified⟧ finds the true one"
    ))
}

/// Says why the first undecided row is so, and what settles it.
fn undecided(rows: &[Row]) -> Option<String> {
    let mut open = rows.iter().filter_map(|row| Some((row, row.undecided.as_ref()?)));
    let (Row { depth, context, .. }, why) = open.next()?;
    let others = match open.count() {
        0 => String::new(),
        more => format!(" So are {more} more of the rows."),
    };
    Some(format!(
        "depth {depth} under {context} is undecided: {why}.{others} Leave out ⟦samples⟧ to sum over every trajectory, or use more samples or fewer layers"
    ))
}
