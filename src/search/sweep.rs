//! Decides a numbered list of items on all cores. An item is a task or a draft, with its cases.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::report::{BoundTally, TightCase};
use super::trial::Trial;
use super::{Report, Witness};
use crate::claim::{Case, Decision, Exclusion, Failure, Method, Proposition, Standing, decide};
use crate::error::{ErrorKind, Result};
use crate::meter::Stage;
use crate::model::Theta;

/// A case that counts, or why it does not.
pub type Candidate = Result<Case, Exclusion>;
/// The cases of one item. Each is built when its turn comes.
pub type Cases<'a> = Box<dyn Iterator<Item = Result<Candidate, Failure>> + 'a>;

impl Trial {
    /// Decides the cases of the `items` in order, up to the first witness. Each item is a step of the `stage`.
    pub(super) fn sweep<'a>(
        &self,
        items: Range<usize>,
        stage: &Stage<'_>,
        cases: &(dyn Fn(usize) -> Result<Cases<'a>, Failure> + Sync),
    ) -> Result<Report, Failure> {
        let is_final = |report: &Result<Report, Failure>| !matches!(report, Ok(Report { witness: None, .. }));
        let then = |earlier, later: Result<Report, Failure>| match earlier {
            _ if is_final(&earlier) => earlier,
            _ => Ok(earlier?.then(later?)),
        };
        let stop = AtomicUsize::new(usize::MAX);
        let item = |index: usize| {
            if index > stop.load(Ordering::Relaxed) {
                return Ok(Report::default()); // An earlier report is final, and will absorb this one.
            }
            let report = cases(index).and_then(|cases| self.item(index, cases));
            if is_final(&report) {
                stop.fetch_min(index, Ordering::Relaxed);
            }
            stage.advance(1)?;
            report
        };
        // Growing blocks keep the threads near the front, where a witness is looked for first.
        let (mut report, mut next) = (Ok(Report::default()), items.start);
        while next < items.end && !is_final(&report) {
            let block = next..items.end.min(next + 3 * (next - items.start) + 16);
            next = block.end;
            let reports = block.into_par_iter().with_max_len(8).map(item);
            report = then(report, reports.reduce(|| Ok(Report::default()), then));
        }
        report
    }

    fn item(&self, index: usize, cases: Cases<'_>) -> Result<Report, Failure> {
        let (mut report, mut exclusion, mut decided) = (Report::default(), None, Vec::new());
        for candidate in cases {
            self.control.check()?;
            let outcome = match candidate? {
                Err(reason) => Err(reason),
                Ok(case) if decided.contains(&case) => continue,
                Ok(case) => {
                    let outcome = self.decide(index, &case)?;
                    // The numbers that the claim draws itself are known only now.
                    if decided.contains(&case) {
                        continue;
                    }
                    decided.push(case);
                    outcome.ok_or(Exclusion::Silent)
                }
            };
            match outcome {
                Ok(one) => report = report.then(one),
                Err(reason) => _ = exclusion.get_or_insert(reason),
            }
            if report.witness.is_some() {
                break;
            }
        }
        let excluded =
            exclusion.filter(|_| report.cases == 0).map(|reason| (reason, 1)).into_iter().collect();
        Ok(Report { tried: 1, tested: report.cases.min(1), excluded, ..report })
    }

    /// The report on one case of item number `index`, unless the claim is silent on it.
    pub(super) fn decide(&self, index: usize, case: &Case) -> Result<Option<Report>, Failure> {
        let one = Report::of_one(case);
        let mut comparison = match decide(&self.claim, case, Method::Fast, &self.control) {
            Ok(Decision { comparison: Some(comparison), .. }) => comparison,
            Ok(_) => return Ok(None),
            Err(Failure { error, .. }) if error.kind() == ErrorKind::Undecided => {
                return Ok(Some(Report { undecided: 1, obstacle: Some(error.message().clone()), ..one }));
            }
            Err(failure) => return Err(failure),
        };
        let standing = comparison.standing();
        if standing == Standing::Fails {
            let witness = Some(Witness::new(self, case, &comparison));
            return Ok(Some(Report {
                witness,
                refutation: Some(comparison.into()),
                found_at: Some(index),
                ..one
            }));
        }
        let bound = comparison.sharpness.take().map(|sharpness| BoundTally::of_one(case, sharpness));
        let closeness = comparison.closeness().filter(|_| standing == Standing::Holds);
        let tight =
            closeness.map(|closeness| TightCase { closeness, case: case.clone(), comparison, item: index });
        Ok(Some(Report {
            agreed: usize::from(standing == Standing::Agrees),
            bound: bound.unwrap_or_default(),
            tightest: tight.into_iter().collect(),
            ..one
        }))
    }

    /// A witness at γ = 0 or with no reward teaches little. If `report` has such a one, `look` is
    /// run on the other cases, and what it finds takes its place.
    pub(super) fn prefer_general_witness(
        &self,
        report: Report,
        look: &dyn Fn(&Self) -> Result<Report, Failure>,
    ) -> Result<Report, Failure> {
        if !report.witness.as_ref().is_some_and(|witness| witness.case.task.is_degenerate()) {
            return Ok(report);
        }
        // The claim is refuted already, so an error on a later case changes nothing.
        let further = look(&Self { skips_degenerate: true, ..self.clone() }).unwrap_or_default();
        self.control.check()?;
        Ok(report.with_witness_of(further))
    }
}

impl Proposition {
    /// Decides the claim on one case, as a property test does. The θ of the case stands in for the claim's
    /// construction, and the verdict is [`Vacuous`](super::Verdict::Vacuous) if the case breaks an assumption.
    pub fn try_on(&self, case: &Case) -> Result<Report> {
        let trial = Trial { given: Some(Theta::Given(case.params.clone())), ..Trial::new(self.clone()) };
        trial.check()?;
        let case = Case { draws: case.draws.restarted(), symmetry: trial.symmetry(), ..case.clone() };
        let candidate = trial.admits(&case).map(|()| case);
        trial.item(0, Box::new(std::iter::once(Ok(candidate)))).map_err(Failure::into_error)
    }
}
