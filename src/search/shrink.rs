//! Makes a witness small enough to check by hand: fewest states, least depth, simplest numbers.

use super::Witness;
use super::build::Trial;
use super::draft::{Draft, FEATURES};
use super::sweep::sweep;
use crate::error::Result;

/// Fresh drafts that are tried at each smaller size.
const FRESH_DRAFTS: usize = 300;
/// Fresh drafts are tried at each depth up to this; lowering one choice at a time does the rest.
const FRESH_DEPTHS: usize = 3;

/// Shrinks `witness`, which `draft` builds. `fresh` gives other drafts by number.
pub(super) fn shrink(
    trial: &Trial<'_>,
    mut draft: Draft,
    mut witness: Witness,
    fresh: &(dyn Fn(usize) -> Draft + Sync),
) -> Result<Witness> {
    // Takes the first of `count` candidates that gives a witness other than the present one.
    let improve = |draft: &mut Draft,
                   witness: &mut Witness,
                   count: usize,
                   candidate: &(dyn Fn(usize) -> Draft + Sync)| {
        let present = &witness.case;
        let report = sweep(trial, count, None, |index| {
            Ok(Vec::from_iter(trial.drawn(&candidate(index))?.filter(|case| case != present)))
        })?;
        let better = report.found_at.zip(report.witness);
        Ok::<bool, crate::Error>(
            better.map(|(index, smaller)| (*draft, *witness) = (candidate(index), smaller)).is_some(),
        )
    };

    // A smaller witness need not look like this one, so smaller sizes are searched afresh.
    for states in (1..draft.states).filter(|_| trial.forced_states().is_none()) {
        if improve(&mut draft, &mut witness, FRESH_DRAFTS, &|index| Draft { states, ..fresh(index) })? {
            break;
        }
    }
    let states = draft.states;
    for depth in 1..witness.case.depth.min(FRESH_DEPTHS + 1) {
        if improve(&mut draft, &mut witness, FRESH_DRAFTS, &|index| Draft { states, depth, ..fresh(index) })?
        {
            break;
        }
    }

    let depth = draft.depth;
    for dimension in
        (1..witness.case.task.dimension().min(FEATURES + 1)).filter(|_| trial.leaves_dimension_open())
    {
        let narrower = |index: usize| Draft { states, depth, dimension, feature_kind: 2, ..fresh(index) };
        if improve(&mut draft, &mut witness, FRESH_DRAFTS, &narrower)? {
            break;
        }
    }

    // Then each choice is lowered as far as it goes, until none will go further.
    loop {
        let before = witness.case.clone();
        for position in 0..draft.choices().count() {
            let start = draft.clone();
            let (now, least) =
                draft.choices().nth(position).map_or((0, 0), |(choice, least)| (*choice, least));
            let lowered = |offset: usize| {
                let mut lowered = start.clone();
                lowered.choices().skip(position).take(1).for_each(|(choice, _)| *choice = least + offset);
                lowered
            };
            // A choice that the case does not use is free to lower, and may be used later.
            if now > least && trial.drawn(&lowered(0))?.as_ref() == Some(&witness.case) {
                draft = lowered(0);
            } else {
                improve(&mut draft, &mut witness, now - least, &lowered)?;
            }
        }
        if witness.case == before {
            return Ok(witness);
        }
    }
}
