//! Follows the tightest cases of an inequality to greater depths.
//!
//! A bound with a wrong rate can hold at every depth that is drawn, if its constant is generous. Its slack then
//! shrinks with depth, so the depth is doubled for as long as it does.

use super::Report;
use super::report::{Followed, TightCase};
use super::trial::Trial;
use crate::claim::{Case, Depths, Failure, Subject};
use crate::limits;
use crate::model::Params;

/// Up to this depth a case is followed even while its slack grows, as the first layers say little of a rate.
const EARLY_DEPTH: usize = 32;

impl Trial {
    /// `report`, with what its tightest cases show at greater depths. That may be a witness.
    ///
    /// A theorem at its own construction is not followed, and neither is a θ that has one depth of its own.
    pub(super) fn follow(&self, mut report: Report) -> Result<Report, Failure> {
        let scope = self.claim.scope;
        let is_open =
            scope.subject == Subject::Own || (self.given.is_some() && scope.depths != Depths::Shallow);
        if !is_open || self.given_depth().is_some() {
            return Ok(report);
        }
        let mut starts = report.tightest.clone();
        starts.sort_by_key(|start| start.case.task.is_degenerate());
        for start in starts {
            if report.witness.is_none() {
                report = self.follow_case(report, start)?;
            }
        }
        Ok(report)
    }

    fn follow_case(&self, mut report: Report, mut last: TightCase) -> Result<Report, Failure> {
        let deepest = self.claim.scope.depths.span().most.min(limits::FOLLOWED_DEPTH);
        while last.case.depth < deepest {
            let depth = deepest.min(2 * last.case.depth);
            self.control.step("following a tight case in depth", last.case.depth, deepest)?;
            // A depth at which the claim raises an error or hits a limit is not reported as reached.
            let found = self.decide_at_depth(&last, depth).ok().flatten().unwrap_or_default();
            self.control.check()?;
            if found.witness.is_some() {
                return Ok(report.with_witness_of(found));
            }
            let Some(next) = found.tightest.first().cloned() else { break };
            let is_shrinking = next.closeness.clearly_exceeds(last.closeness);
            let followed = Some(Followed { depth, is_shrinking });
            report = report.then(Report { tightest: found.tightest, followed, ..Report::default() });
            if !is_shrinking && depth >= EARLY_DEPTH {
                break;
            }
            last = next;
        }
        Ok(report)
    }

    /// The report on the same task, context and drawn numbers at `depth`, if the claim speaks of that case.
    fn decide_at_depth(&self, tight: &TightCase, depth: usize) -> Result<Option<Report>, Failure> {
        let mut case = Case { depth, draws: tight.case.draws.restarted(), ..tight.case.clone() };
        let dimension = case.task.dimension();
        match (&self.given, &self.claim.model) {
            (Some(given), _) => {
                case.params = given.clone().with_discount(&case.task.discount).fitted(dimension, depth)?
            }
            (None, Some(model)) => case.params = model(&case.with_params(Params::td(dimension)?))?,
            (None, None) => {}
        }
        if self.admits(&case).is_ok() { self.decide(tight.item, &case) } else { Ok(None) }
    }
}
