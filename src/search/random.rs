//! Tries a claim on random cases.

use std::ops::Range;

use rayon::prelude::*;

use super::Report;
use super::shrink::shrink;
use super::trial::Trial;
use crate::claim::{Assumption, Case, Failure, InTheLimit, Proposition};
use crate::control::Control;
use crate::error::Result;
use crate::limits;
use crate::meter::Stage;
use crate::model::{Params, Theta};

/// After a degenerate witness, this many more cases are drawn for one that is not.
const FURTHER_CASES: usize = 1_000;
/// The tightest of this many first cases are followed at once, so that a wrong rate is soon refuted.
const FIRST_CASES: usize = 200;

/// Looks for the smallest counterexample to a claim, as `ictd search` does.
///
/// Every case is decided in exact or certified arithmetic. A seed gives the same report at any number
/// of threads and on any platform, and other seeds draw other cases, so a search splits by seed.
#[derive(Clone)]
pub struct Search {
    trial: Trial,
    seed: u64,
    cases: usize,
}

impl Search {
    /// The cases that are drawn unless another number is set.
    pub(crate) const CASES: usize = 10_000;

    /// Searches 10,000 cases that meet all the assumptions of `claim`, with seed 0.
    pub fn of(claim: Proposition) -> Self {
        Self { trial: Trial::new(claim), seed: 0, cases: Self::CASES }
    }

    /// Drops an assumption. Only cases that break a dropped assumption are counted.
    pub fn without(mut self, assumption: Assumption) -> Self {
        self.trial.without.push(assumption);
        self
    }

    /// Puts these parameters in place of the claim's construction.
    pub fn params(self, params: Params) -> Self {
        self.theta(Some(Theta::Given(params)))
    }

    /// Sets the seed.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Sets the number of cases to draw.
    pub fn cases(self, cases: usize) -> Self {
        Self { cases, ..self }
    }

    pub(crate) fn theta(self, given: Option<Theta>) -> Self {
        Self { trial: Trial { given, ..self.trial }, ..self }
    }

    /// Draws cases up to the first witness, and shrinks it.
    pub fn run(&self) -> Result<Report> {
        self.run_with(&Control::default()).map_err(Failure::into_error)
    }

    pub(crate) fn run_with(&self, control: &Control) -> Result<Report, Failure> {
        let trial = Trial { control: control.clone(), ..self.trial.clone() };
        trial.check()?;
        limits::at_most(self.cases, limits::FAMILY_SIZE, "cases", "draw fewer")?;
        let draft = |index: usize| trial.draft(self.seed, index);
        let sweep = |trial: &Trial, items: Range<usize>, name: &str| {
            let (stage, middle) =
                (Stage::new(control, name, items.len()), items.end.min(items.start + FIRST_CASES));
            let first = trial.follow(trial.sweep_drafts(items.start..middle, &stage, &draft)?)?;
            if first.witness.is_some() {
                return Ok(first);
            }
            Ok(first.then(trial.follow(trial.sweep_drafts(middle..items.end, &stage, &draft)?)?))
        };
        let report = sweep(&trial, 0..self.cases, &trial.claim.id)?;
        let further = report.tried..report.tried + FURTHER_CASES;
        let report = trial.prefer_general_witness(report, &|trial| {
            sweep(trial, further.clone(), "a more general witness")
        })?;
        shrink(&trial, report, &draft)
    }

    /// For a bound on J, what J does in the limit of depth on each drawn case that is not degenerate.
    pub(crate) fn limits(&self, control: &Control) -> Result<Vec<(Case, InTheLimit)>, Failure> {
        let trial = Trial { skips_degenerate: true, ..self.trial.clone() };
        let limit = |index: usize| {
            control.check()?;
            let case = trial.drawn(&trial.draft(self.seed, index))?;
            let Some(case) = case.ok().filter(|case| Assumption::Discounting.holds(case)) else {
                return Ok(None);
            };
            let limit = InTheLimit::of(&case, trial.claim.scope.bounded_losses, &control.silent())?;
            Ok(limit.map(|limit| (case, limit)))
        };
        (0..self.cases).into_par_iter().map(limit).filter_map(Result::transpose).collect()
    }
}
