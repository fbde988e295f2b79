//! Decides a numbered list of cases on all cores, and sums up in a verdict.

use std::fmt;
use std::sync::atomic::{AtomicUsize, Ordering};

use num_traits::Zero;
use rayon::prelude::*;

use super::Witness;
use super::build::Trial;
use crate::claim::{Case, Comparison, Depths, Method, decide, sharp_depth};
use crate::error::{Error, ErrorKind, Result};
use crate::number::{Bounds, Rational};

/// What the cases say of a claim.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// It holds on every counted case. That is not a proof.
    Holds,
    /// It fails on a witness.
    Refuted,
    /// No case refutes it, but at least one hit a limit.
    Undecided,
    /// No case met its assumptions.
    Vacuous,
}

impl fmt::Display for Verdict {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Holds => "holds",
            Self::Refuted => "refuted",
            Self::Undecided => "undecided",
            Self::Vacuous => "vacuous",
        })
    }
}

/// The outcome of trying a claim. Counting stops at the first witness.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Report {
    /// The tasks that were gone through, or the cases that were drawn.
    pub tried: usize,
    /// The cases that met the assumptions.
    pub cases: usize,
    /// Those of them that hit a limit.
    pub undecided: usize,
    /// A case on which the claim fails.
    pub witness: Option<Witness>,
    /// The limit that the first undecided case hit.
    pub(crate) obstacle: Option<String>,
    /// The cases of a bound claim in which the bound is at most 1e-12.
    pub(crate) sharp: usize,
    /// The inequality that came closest to failing, by log₁₀(left / right).
    pub(crate) tightest: Option<(f64, Case, Comparison)>,
    /// The largest J/γ^L of a bound claim, by its log₁₀.
    pub(crate) decay: Option<(f64, Bounds)>,
    /// The number of the item that gave the witness.
    pub(super) found_at: Option<usize>,
    failure: Option<Error>,
}

impl Report {
    /// The verdict.
    pub fn verdict(&self) -> Verdict {
        match self {
            Self { witness: Some(_), .. } => Verdict::Refuted,
            Self { undecided: 1.., .. } => Verdict::Undecided,
            Self { cases: 0, .. } => Verdict::Vacuous,
            _ => Verdict::Holds,
        }
    }

    fn is_final(&self) -> bool {
        self.witness.is_some() || self.failure.is_some()
    }

    /// This report followed by a later one. It is associative, so threads cannot change the result.
    pub(super) fn then(self, later: Self) -> Self {
        if self.is_final() {
            return self;
        }
        Self {
            tried: self.tried + later.tried,
            cases: self.cases + later.cases,
            undecided: self.undecided + later.undecided,
            sharp: self.sharp + later.sharp,
            obstacle: self.obstacle.or(later.obstacle),
            tightest: larger(self.tightest, later.tightest, |(rank, ..)| *rank),
            decay: larger(self.decay, later.decay, |(rank, _)| *rank),
            ..later
        }
    }

    fn of(trial: &Trial<'_>, case: Case, index: usize) -> Self {
        let one = Self { cases: 1, ..Self::default() };
        let comparison = match decide(trial.claim, &case, Method::Fast) {
            Ok((Some(comparison), _)) => comparison,
            Ok((None, _)) => return Self::default(),
            Err(error) if error.kind() == ErrorKind::Undecided => {
                return Self { undecided: 1, obstacle: Some(error.to_string()), ..one };
            }
            Err(error) => return Self { failure: Some(error), ..one },
        };
        if comparison.holds() != Some(true) {
            return Self {
                witness: Some(Witness::new(trial, case, comparison)),
                found_at: Some(index),
                ..one
            };
        }
        let is_bound = trial.claim.depths == Depths::Sharp;
        let rate = (is_bound && !case.task.discount.is_zero()).then(|| case.task.discount.pow(case.depth));
        let decay = rate.map(|rate| comparison.left.1.scaled(&(Rational::from(1) / rate)));
        Self {
            sharp: usize::from(is_bound && sharp_depth(&case.task).is_some_and(|depth| depth <= case.depth)),
            decay: decay.and_then(|ratio| Some((ratio.hi().log10()?, ratio))),
            tightest: comparison.tightness().map(|rank| (rank, case, comparison)),
            ..one
        }
    }
}

/// The one of higher rank, or the earlier of two that are level.
fn larger<V>(earlier: Option<V>, later: Option<V>, rank: impl Fn(&V) -> f64) -> Option<V> {
    earlier
        .into_iter()
        .chain(later)
        .reduce(|earlier, later| if rank(&later) > rank(&earlier) { later } else { earlier })
}

/// Reports each finished item.
pub(super) type Progress<'a> = Option<&'a (dyn Fn() + Sync)>;

/// Decides the cases of items `0..count` in order, up to the first witness.
pub(super) fn sweep(
    trial: &Trial<'_>,
    count: usize,
    progress: Progress<'_>,
    cases: impl Fn(usize) -> Result<Vec<Case>> + Sync,
) -> Result<Report> {
    let stop = AtomicUsize::new(usize::MAX);
    let item = |index: usize| {
        if index > stop.load(Ordering::Relaxed) {
            return Report::default(); // An earlier report is final, and will absorb this one.
        }
        let start = Report { tried: 1, ..Report::default() };
        let report = match cases(index) {
            Ok(cases) => cases.into_iter().fold(start, |report, case| {
                if report.is_final() { report } else { report.then(Report::of(trial, case, index)) }
            }),
            Err(error) => Report { failure: Some(error), ..start },
        };
        if report.is_final() {
            stop.fetch_min(index, Ordering::Relaxed);
        }
        progress.inspect(|advance| advance());
        report
    };
    // Growing blocks keep the threads near the front, where a witness is looked for first.
    let (mut report, mut done) = (Report::default(), 0);
    while done < count && !report.is_final() {
        let block = done..count.min(4 * done + 16);
        done = block.end;
        report = report
            .then(block.into_par_iter().with_max_len(8).map(item).reduce(Report::default, Report::then));
    }
    report.failure.take().map_or(Ok(report), Err)
}
