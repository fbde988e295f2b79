//! Tries a claim on enumerated tasks, or on the user's.

use super::build::Trial;
use super::corpus::families;
use super::draft::Draft;
use super::sweep::{Progress, Report, sweep};
use crate::claim::{Assumption, Case, Claim, Depths, sharp_depth};
use crate::error::Result;
use crate::model::{Params, Theta};
use crate::task::{Task, Tasks};

/// A short list of tasks is gone through repeatedly, with other contexts and parameters each time,
/// until about this many have been tried.
const LEAST_DRAWS: usize = 32;

/// Goes through tasks in order and decides a claim on each, as `ictd check` does.
#[derive(Clone)]
pub struct Check<'a> {
    trial: Trial<'a>,
    tasks: Option<&'a dyn Tasks>,
    thorough: bool,
    progress: Progress<'a>,
}

impl<'a> Check<'a> {
    /// Checks `claim` on the default tasks, with the claim's own construction.
    pub fn new(claim: &'a Claim) -> Self {
        Self { trial: Trial::new(claim), tasks: None, thorough: false, progress: None }
    }

    /// Uses these tasks, with their own features and queries.
    pub fn tasks(self, tasks: &'a dyn Tasks) -> Self {
        Self { tasks: Some(tasks), ..self }
    }

    /// Puts these parameters in place of the claim's construction.
    pub fn params(self, params: Params) -> Self {
        self.theta(Some(Theta::Given(params)))
    }

    /// Adds the larger grids to the default tasks.
    pub fn thorough(self, thorough: bool) -> Self {
        Self { thorough, ..self }
    }

    pub(crate) fn theta(self, own: Option<Theta>) -> Self {
        Self { trial: Trial { own, ..self.trial }, ..self }
    }

    pub(crate) fn progress(self, progress: &'a (dyn Fn() + Sync)) -> Self {
        Self { progress: Some(progress), ..self }
    }

    /// The name and size of each list of tasks that [`run`](Self::run) goes through.
    pub(crate) fn plan(&self) -> Result<Vec<(String, usize)>> {
        match self.tasks {
            Some(tasks) => Ok(vec![("the given tasks".into(), tasks.count())]),
            None => Ok(families(&self.trial, self.thorough)?
                .into_iter()
                .map(|(name, family)| (name, family.size()))
                .collect()),
        }
    }

    /// Decides every case, or stops at the first witness.
    pub fn run(&self) -> Result<Report> {
        self.trial.check()?;
        if let Some(tasks) = self.tasks {
            let draws = if self.trial.claim.assumptions.contains(&Assumption::UnitStep) {
                1
            } else {
                LEAST_DRAWS.div_ceil(tasks.count().max(1))
            };
            return sweep(&self.trial, tasks.count(), self.progress, |index| {
                let (task, mut cases) = (tasks.task(index)?, Vec::new());
                task.check_query()?;
                for draw in 0..draws {
                    let fresh = self.cases(task.clone(), &self.draft(draw, index))?;
                    cases.extend(
                        fresh.into_iter().filter(|case| !cases.contains(case)).collect::<Vec<Case>>(),
                    );
                }
                Ok(cases)
            });
        }
        let mut report = Report::default();
        for (number, (_, family)) in families(&self.trial, self.thorough)?.into_iter().enumerate() {
            let cases = |index: usize| {
                let draft = self.draft(number, index);
                self.cases(self.trial.varied(family.task(index)?, &draft)?, &draft)
            };
            report = report.then(sweep(&self.trial, family.size(), self.progress, cases)?);
            if report.witness.is_some() {
                break;
            }
        }
        Ok(report)
    }

    fn draft(&self, round: usize, index: usize) -> Draft {
        Draft::sample(self.trial.claim.depths, round as u64, index)
    }

    fn cases(&self, task: Task, draft: &Draft) -> Result<Vec<Case>> {
        let mut depths = match self.trial.claim.depths {
            _ if self.trial.claim.assumptions.contains(&Assumption::OneLayer) => vec![1],
            Depths::Shallow | Depths::Two => vec![draft.depth],
            // An episode is over after at most m − 1 steps.
            Depths::Moderate => vec![1, 2, (task.states() - 1).max(3), 12],
            Depths::Sharp => vec![1, 4, sharp_depth(&task).unwrap_or(64)],
        };
        if let Some(layers) = self.trial.own.as_ref().and_then(Theta::depth) {
            depths.retain(|depth| *depth < layers);
            depths.push(layers);
        }
        depths.sort_unstable();
        depths.dedup();
        depths
            .into_iter()
            .filter_map(|depth| self.trial.case(task.clone(), depth, draft).transpose())
            .collect()
    }
}
