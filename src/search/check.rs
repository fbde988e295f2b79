//! Tries a claim on enumerated tasks, or on the user's.

use std::cell::RefCell;
use std::rc::Rc;

use super::Report;
use super::build::Seen;
use super::corpus::families;
use super::draft::{Draft, Ranges, stream};
use super::sweep::Cases;
use super::trial::Trial;
use crate::claim::{Assumption, Depths, Draws, Failure, Proposition, Span, sharp_depth};
use crate::control::Control;
use crate::error::Result;
use crate::limits;
use crate::meter::Stage;
use crate::model::{Params, Theta};
use crate::task::Tasks;

/// A short list of tasks is gone through repeatedly, with other contexts and parameters each time,
/// until about this many have been tried. Large tasks are gone through less often.
const LEAST_DRAWS: usize = 32;
/// The enumerated tasks are small. A claim that states its own sizes also gets this many drawn tasks of those.
const TASKS_OF_STATED_SIZES: usize = 200;

/// Goes through tasks in order and decides a claim on each, as `ictd check` does.
#[derive(Clone)]
pub struct Check<'a> {
    trial: Trial,
    tasks: Option<&'a dyn Tasks>,
    depths: Vec<usize>,
    thorough: bool,
}

impl<'a> Check<'a> {
    /// Checks `claim` on the default tasks, with the claim's own construction.
    pub fn of(claim: Proposition) -> Self {
        Self { trial: Trial::new(claim), tasks: None, depths: Vec::new(), thorough: false }
    }

    /// Uses these tasks, with their own features and queries.
    pub fn tasks(self, tasks: &'a dyn Tasks) -> Self {
        Self { tasks: Some(tasks), ..self }
    }

    /// Puts these parameters in place of the claim's construction.
    pub fn params(self, params: Params) -> Self {
        self.theta(Some(Theta::Given(params)))
    }

    /// Uses these depths in place of those that suit the claim and each task. A claim that speaks of
    /// just one depth keeps it.
    pub fn depths(self, depths: impl IntoIterator<Item = usize>) -> Self {
        Self { depths: depths.into_iter().take(limits::DEPTH + 1).collect(), ..self }
    }

    /// Adds the larger grids to the default tasks.
    pub fn thorough(self, thorough: bool) -> Self {
        Self { thorough, ..self }
    }

    pub(crate) fn theta(self, given: Option<Theta>) -> Self {
        Self { trial: Trial { given, ..self.trial }, ..self }
    }

    /// The name and size of each list of tasks that [`run`](Self::run) goes through.
    pub(crate) fn plan(&self) -> Result<Vec<(String, usize)>> {
        self.trial.check()?;
        if let Some(tasks) = self.tasks {
            return Ok(vec![("the given tasks".into(), tasks.count())]);
        }
        let enumerated =
            families(&self.trial, self.thorough)?.into_iter().map(|(name, family)| (name, family.size()));
        let drawn = ("drawn tasks of the claim's sizes".into(), self.drawn_tasks());
        Ok(enumerated.chain(Some(drawn).filter(|(_, count)| *count > 0)).collect())
    }

    /// Decides every case, or stops at the first witness.
    pub fn run(&self) -> Result<Report> {
        self.run_with(&Control::default()).map_err(Failure::into_error)
    }

    pub(crate) fn run_with(&self, control: &Control) -> Result<Report, Failure> {
        let trial = Trial { control: control.clone(), ..self.trial.clone() };
        trial.check()?;
        let sweep = |trial: &Trial| {
            let report = match self.tasks {
                Some(tasks) => self.sweep_given(trial, tasks),
                None => self.sweep_families(trial),
            }?;
            if self.depths.is_empty() { trial.follow(report) } else { Ok(report) }
        };
        trial.prefer_general_witness(sweep(&trial)?, &sweep)
    }

    fn drawn_tasks(&self) -> usize {
        if self.trial.claim.scope.sizes.are_stated() { TASKS_OF_STATED_SIZES } else { 0 }
    }

    fn sweep_given(&self, trial: &Trial, tasks: &dyn Tasks) -> Result<Report, Failure> {
        let (count, claim) = (tasks.count(), &trial.claim);
        trial.sweep(0..count, &Stage::new(&trial.control, &claim.id, count), &|index| {
            let seen = trial.seen(tasks.task(index)?)?;
            let (states, dimension) = (seen.task.states(), seen.task.dimension());
            let remedy = "give the tasks fewer (`d=8` in a family, ⟦features⟧ for a file), or evaluate them with `neu`";
            limits::at_most(dimension, limits::CHECKED_FEATURES, "features in a check", remedy)?;
            seen.task.check_query()?;
            let size = (states.max(dimension) / 8).max(1);
            let cost = count.saturating_mul(if claim.scope.is_costly { size.pow(4) } else { size });
            let draws = if trial.keeps(Assumption::UnitStep) { 1 } else { LEAST_DRAWS.div_ceil(cost) };
            let asked_states = if claim.scope.is_costly { 0 } else { states };
            Ok(at_every_query_state(draws, asked_states, move |draw, state| {
                if count == 1 {
                    trial.control.report(&claim.id, draw, draws);
                }
                let mut draft = Draft::sample(Ranges::of(claim), &mut stream(draw as u64, index));
                state.into_iter().for_each(|state| draft.numbers.pin_query_state(state));
                self.cases(trial, seen.clone(), draft)
            }))
        })
    }

    fn sweep_families(&self, trial: &Trial) -> Result<Report, Failure> {
        let families = families(trial, self.thorough)?;
        let count = families.iter().map(|(_, family)| family.size()).sum::<usize>() + self.drawn_tasks();
        let (stage, mut report) = (Stage::new(&trial.control, &trial.claim.id, count), Report::default());
        for ((_, family), number) in families.iter().zip(0..) {
            report = report.then(trial.sweep(0..family.size(), &stage, &|index| {
                let draft = Draft::sample(Ranges::of(&trial.claim), &mut stream(number, index));
                Ok(self.cases(trial, trial.varied(trial.seen(family.task(index)?)?, &draft)?, draft))
            })?);
            if report.witness.is_some() {
                return Ok(report);
            }
        }
        Ok(report.then(trial.sweep(0..self.drawn_tasks(), &stage, &|index| {
            let draft = trial.draft(0, index);
            Ok(match trial.drawn_task(&draft)? {
                Ok(seen) => self.cases(trial, seen, draft),
                Err(reason) => Box::new(std::iter::once(Ok(Err(reason)))),
            })
        })?))
    }

    /// The cases of a task, one for each depth.
    fn cases<'t>(&self, trial: &'t Trial, seen: Seen, draft: Draft) -> Cases<'t> {
        let mut depths = match trial.claim.scope.depths {
            _ if trial.keeps(Assumption::OneLayer) => vec![1],
            Depths::Stated(Span { least, most }) if least == most => vec![least],
            _ if !self.depths.is_empty() => self.depths.clone(),
            Depths::Shallow | Depths::Stated(_) => vec![draft.depth],
            // An episode is over after at most m − 1 steps.
            Depths::Moderate => vec![1, 2, (seen.task.states() - 1).max(3), 12],
            Depths::Sharp => vec![1, 4, sharp_depth(&seen.task).unwrap_or(64)],
        };
        if let Some(layers) = trial.given_depth().filter(|_| self.depths.is_empty()) {
            depths.retain(|depth| *depth < layers);
            depths.push(layers);
        }
        depths.sort_unstable();
        depths.dedup();
        Box::new(depths.into_iter().map(move |depth| trial.case(seen.clone(), depth, &draft)))
    }
}

/// The `cases` of each of the `draws`. If the claim asked about a drawn state, those of each of the
/// `states` that none of them drew follow. That is known only once they have been decided.
fn at_every_query_state<'t>(
    draws: usize,
    states: usize,
    cases: impl Fn(usize, Option<usize>) -> Cases<'t> + 't,
) -> Cases<'t> {
    let decided: Rc<RefCell<Vec<Draws>>> = Rc::default();
    let earlier = decided.clone();
    let is_missed = move |state: usize| {
        let drawn: Vec<usize> = earlier.borrow().iter().filter_map(Draws::query_state).collect();
        !drawn.is_empty() && !drawn.contains(&state)
    };
    let missed =
        (0..states).filter(move |state| is_missed(*state)).map(move |state| (state % draws, Some(state)));
    let all =
        (0..draws).map(|draw| (draw, None)).chain(missed).flat_map(move |(draw, state)| cases(draw, state));
    Box::new(all.inspect(move |candidate| {
        if let Ok(Ok(case)) = candidate {
            decided.borrow_mut().push(case.draws.clone());
        }
    }))
}
