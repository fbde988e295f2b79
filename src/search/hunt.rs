//! Tries a claim on random cases.

use super::build::Trial;
use super::draft::Draft;
use super::shrink::shrink;
use super::sweep::{Progress, Report, sweep};
use crate::claim::{Assumption, Claim};
use crate::error::Result;
use crate::limits;
use crate::model::{Params, Theta};

/// Looks for the smallest counterexample to a claim, as `ictd search` does.
///
/// Every case is decided in exact or certified arithmetic, and a seed gives the same report at any
/// number of threads.
#[derive(Clone)]
pub struct Search<'a> {
    trial: Trial<'a>,
    seed: u64,
    cases: usize,
    progress: Progress<'a>,
}

impl<'a> Search<'a> {
    /// The cases that are drawn unless another number is set.
    pub(crate) const CASES: usize = 10_000;

    /// Searches 10,000 cases that meet all the assumptions of `claim`, with seed 0.
    pub fn new(claim: &'a Claim) -> Self {
        Self { trial: Trial::new(claim), seed: 0, cases: Self::CASES, progress: None }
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

    pub(crate) fn theta(self, own: Option<Theta>) -> Self {
        Self { trial: Trial { own, ..self.trial }, ..self }
    }

    pub(crate) fn progress(self, progress: &'a (dyn Fn() + Sync)) -> Self {
        Self { progress: Some(progress), ..self }
    }

    /// Draws cases up to the first witness, and shrinks it.
    pub fn run(&self) -> Result<Report> {
        self.trial.check()?;
        limits::at_most(self.cases, limits::FAMILY_SIZE, "cases", "draw fewer")?;
        let draft = |index: usize| Draft::sample(self.trial.claim.depths, self.seed, index);
        let mut report = sweep(&self.trial, self.cases, self.progress, |index| {
            Ok(Vec::from_iter(self.trial.drawn(&draft(index))?))
        })?;
        if let Some((index, witness)) = report.found_at.zip(report.witness.take()) {
            report.witness = Some(shrink(&self.trial, draft(index), witness, &draft)?);
        }
        Ok(report)
    }
}
