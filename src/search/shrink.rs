//! Makes a witness small enough to check by hand: fewest states, least depth, simplest numbers.

use super::Report;
use super::draft::{Draft, Ranges};
use super::trial::Trial;
use crate::claim::{Assumption, Case, Failure};
use crate::error::Result;
use crate::meter::Stage;

/// Fresh drafts that are tried at each smaller size.
const FRESH_DRAFTS: usize = 300;
/// Fresh drafts are tried at this many depths; lowering one choice at a time does the rest.
const FRESH_DEPTHS: usize = 3;
/// This many of the least depths are tried one by one. Greater ones are bisected.
const LISTED_DEPTHS: usize = 32;
/// Each case that is deeper than this takes long. Such a witness gets one round, with few tries at each choice.
const DEEP_WITNESS: usize = 128;
const TRIES_WHEN_DEEP: usize = 2;
/// Fresh drafts are tried at this many numbers of states, and of features.
const FRESH_SIZES: usize = 3;
/// A number that the claim draws itself is lowered to one of this many simplest, or not at all.
const SIMPLER_NUMBERS: usize = 16;

type Drafts<'a> = dyn Fn(usize) -> Draft + Sync + 'a;

/// The smallest witness so far, with the draft that builds it.
struct Shrinker {
    trial: Trial,
    draft: Draft,
    case: Case,
    report: Report,
}

/// Shrinks the witness of `report`, if it has one. `drafts` gives the drafts that were swept.
pub(super) fn shrink(trial: &Trial, report: Report, drafts: &Drafts<'_>) -> Result<Report, Failure> {
    let Some((index, witness)) = report.found_at.zip(report.witness.as_ref()) else { return Ok(report) };
    let (mut draft, case) = (drafts(index), witness.case.clone());
    // The witness may have been followed to a greater depth than it was drawn at.
    draft.depth = draft.depth.max(case.depth);
    let trial = Trial { skips_degenerate: !case.task.is_degenerate(), ..trial.clone() };
    let mut shrinker = Shrinker { trial, draft, case, report };
    shrinker.search_smaller_sizes(drafts)?;
    loop {
        let before = shrinker.draft.clone();
        // At the least depth at which a deep witness fails, nearly any other change would save the claim.
        if before.depth <= LISTED_DEPTHS {
            shrinker.lower_depth()?;
        }
        shrinker.lower_choices()?;
        shrinker.lower_numbers()?;
        shrinker.lower_depth()?;
        if shrinker.draft == before || shrinker.is_deep() {
            break;
        }
    }
    Ok(shrinker.report)
}

impl Shrinker {
    fn is_deep(&self) -> bool {
        self.case.depth > DEEP_WITNESS
    }

    /// How many of the `simpler` values of a choice to try.
    fn tries(&self, simpler: usize) -> usize {
        if self.is_deep() { simpler.min(TRIES_WHEN_DEEP) } else { simpler }
    }

    /// Takes the first of `count` candidates that gives a witness, if one does.
    fn improve(&mut self, count: usize, candidate: &Drafts<'_>) -> Result<bool, Failure> {
        let unreported = self.trial.control.silent();
        // A candidate on which the claim raises an error is merely no witness.
        let found = self
            .trial
            .sweep_drafts(0..count, &Stage::new(&unreported, "", count), candidate)
            .unwrap_or_default();
        self.trial.control.check()?;
        let Some((index, witness)) = found.found_at.zip(found.witness.as_ref()) else { return Ok(false) };
        (self.draft, self.case) = (candidate(index), witness.case.clone());
        self.report = std::mem::take(&mut self.report).with_witness_of(found);
        Ok(true)
    }

    /// A smaller witness need not look like this one, so smaller sizes are searched afresh.
    fn search_smaller_sizes(&mut self, fresh: &Drafts<'_>) -> Result<(), Failure> {
        let Ranges { depths, states, features, .. } = self.draft.ranges;
        let too_many = if self.trial.forced_states().is_some() { 1 } else { self.draft.states };
        for states in (states.least..too_many).take(FRESH_SIZES) {
            if self.improve(FRESH_DRAFTS, &|index| Draft { states, ..fresh(index) })? {
                break;
            }
        }
        let states = self.draft.states;
        for depth in (depths.span().least..self.case.depth).take(FRESH_DEPTHS) {
            if self.improve(FRESH_DRAFTS, &|index| Draft { states, depth, ..fresh(index) })? {
                break;
            }
        }
        let is_forced =
            self.trial.forced_dimension().is_some() || self.trial.keeps(Assumption::OrthogonalFeatures);
        if is_forced || self.is_deep() {
            return Ok(());
        }
        let (depth, feature_kind) = (self.draft.depth, self.draft.feature_kind.most_general());
        for dimension in (features.least..self.case.task.dimension()).take(FRESH_SIZES) {
            let narrower = |index: usize| Draft {
                states,
                depth,
                dimension,
                feature_kind: feature_kind.clone(),
                ..fresh(index)
            };
            if self.improve(FRESH_DRAFTS, &narrower)? {
                break;
            }
        }
        Ok(())
    }

    /// Lowers the depth to the least that gives a witness, or else to one just past a depth that gives none.
    fn lower_depth(&mut self) -> Result<(), Failure> {
        let (start, least) = (self.draft.clone(), self.draft.ranges.depths.span().least);
        let listed = start.depth.saturating_sub(least).min(LISTED_DEPTHS);
        if self.improve(listed, &|offset| Draft { depth: least + offset, ..start.clone() })? {
            return Ok(());
        }
        let mut untried = least + listed;
        while untried < self.draft.depth {
            let ruled_out = untried + start.depth - self.draft.depth;
            self.trial.control.step("lowering the depth of the witness", ruled_out, start.depth)?;
            let depth = untried.midpoint(self.draft.depth);
            if !self.improve(1, &|_| Draft { depth, ..start.clone() })? {
                untried = depth + 1;
            }
        }
        Ok(())
    }

    /// Lowers each choice of the draft as far as it goes.
    fn lower_choices(&mut self) -> Result<(), Failure> {
        let choices = self.draft.choices().count();
        for position in 0..choices {
            self.trial.control.step("simplifying the witness", position, choices)?;
            let mut start = self.draft.clone();
            let (now, least) = start.choices().nth(position).map_or((0, 0), |(now, least)| (*now, least));
            let lowered = |offset: usize| {
                let mut lowered = start.clone();
                lowered.choices().skip(position).take(1).for_each(|(choice, _)| *choice = least + offset);
                lowered
            };
            if now <= least {
                continue;
            }
            // A choice that the case does not use is free to lower, and may be used later.
            if self.trial.drawn(&lowered(0)).ok() == Some(self.trial.drawn(&start)?) {
                self.draft = lowered(0);
            } else {
                self.improve(self.tries(now - least), &lowered)?;
            }
        }
        Ok(())
    }

    /// Lowers each number that the claim has drawn itself.
    fn lower_numbers(&mut self) -> Result<(), Failure> {
        for entry in self.case.draws.entries() {
            let start = self.draft.clone();
            let lowered = |rank: usize| {
                let mut lowered = start.clone();
                lowered.numbers.pinned.insert(entry.clone(), rank);
                lowered
            };
            self.improve(self.tries(self.case.draws.rank(&entry).min(SIMPLER_NUMBERS)), &lowered)?;
        }
        Ok(())
    }
}
