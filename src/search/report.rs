//! What the cases of a trial add up to.

use std::collections::BTreeMap;

use num_traits::Zero;

use super::Witness;
use crate::claim::{Case, Closeness, Comparison, Exclusion, Sharpness};
use crate::control::Message;
use crate::number::Bounds;

/// The tightest case is kept for each of this many discounts, since a rate can be wrong at some and not others.
const TIGHT_DISCOUNTS: usize = 4;

choices! {
    /// What the cases say of a claim.
    pub enum Verdict ("verdict") {
        /// It holds on every counted case. That is not a proof.
        Holds,
        /// No case refutes it, but in some the sides have `exp` in them and only agree to 100 certified digits.
        Agrees,
        /// A built-in bound holds, but only where it is so loose that wrong parameters could pass too.
        Inconclusive,
        /// It fails on a witness.
        Refuted,
        /// No case refutes it, but at least one hit a limit.
        Undecided,
        /// No case met its assumptions.
        Vacuous,
    }
}

/// The outcome of trying a claim. Counting stops at the first witness.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Report {
    /// The tasks that were gone through, or the cases that were drawn.
    pub tried: usize,
    /// Those of them that were tested: the others did not meet the assumptions.
    pub tested: usize,
    /// The cases that met the assumptions.
    pub cases: usize,
    /// Those of them with γ = 0 or no reward, on which most claims about TD are trivial.
    pub degenerate: usize,
    /// Those of them that hit a limit.
    pub undecided: usize,
    /// Those of them whose sides have `exp` in them, and are known only to agree to 100 certified digits.
    pub agreed: usize,
    /// A case on which the claim fails.
    pub witness: Option<Witness>,
    /// How it fails there.
    pub(crate) refutation: Option<Box<Comparison>>,
    /// The number of the item that gave the witness.
    pub(super) found_at: Option<usize>,
    /// How many of the untested items each reason excluded.
    pub(crate) excluded: BTreeMap<Exclusion, usize>,
    /// The limit that the first undecided case hit.
    pub(crate) obstacle: Option<Message>,
    /// The cases whose context shows random rewards.
    pub(crate) with_random_rewards: usize,
    pub(crate) bound: BoundTally,
    /// The inequalities that came closest to failing, closest first. No two have the same discount.
    pub(crate) tightest: Vec<TightCase>,
    /// The greatest depth to which one of those was followed.
    pub(crate) followed: Option<Followed>,
}

/// A case on which an inequality holds.
#[derive(Clone, Debug)]
pub struct TightCase {
    pub closeness: Closeness,
    pub case: Case,
    pub comparison: Comparison,
    /// The number of the item that it came from.
    pub item: usize,
}

/// How far a tight case was followed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[non_exhaustive]
pub struct Followed {
    /// The greatest depth at which the claim was decided.
    pub depth: usize,
    /// Whether its slack there was less than at the depth before.
    pub is_shrinking: bool,
}

/// How demanding a built-in bound was on the cases.
#[derive(Clone, Debug, Default)]
pub struct BoundTally {
    /// The cases in which it was small enough to catch wrong parameters.
    pub sharp: usize,
    /// The largest J/γ^L.
    pub decay: Option<Bounds>,
    /// The most general task on which it was tried, and the most general on which it was sharp.
    tried_on: Option<Generality>,
    sharp_on: Option<Generality>,
}

/// How much of θ a task can put to the test.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Generality {
    NoReward,
    /// γ = 0, so that the next state plays no part.
    NoFuture,
    Full,
}

impl BoundTally {
    pub fn of_one(case: &Case, Sharpness { is_sharp, decay }: Sharpness) -> Self {
        let generality = match (case.task.rewards.iter().all(Zero::is_zero), case.task.discount.is_zero()) {
            (true, _) => Generality::NoReward,
            (_, true) => Generality::NoFuture,
            _ => Generality::Full,
        };
        Self {
            sharp: is_sharp.into(),
            decay,
            tried_on: Some(generality),
            sharp_on: is_sharp.then_some(generality),
        }
    }

    fn then(self, later: Self) -> Self {
        Self {
            sharp: self.sharp + later.sharp,
            decay: later.decay.into_iter().chain(self.decay).max_by(|a, b| a.hi().cmp(b.hi())),
            tried_on: self.tried_on.max(later.tried_on),
            sharp_on: self.sharp_on.max(later.sharp_on),
        }
    }

    /// Whether it was never sharp on a task that has a reward and is as general as any that was tried.
    fn is_inconclusive(&self) -> bool {
        self.tried_on.is_some_and(|tried_on| self.sharp_on < Some(tried_on.max(Generality::NoFuture)))
    }
}

impl Report {
    /// The verdict.
    pub fn verdict(&self) -> Verdict {
        match self {
            Self { witness: Some(_), .. } => Verdict::Refuted,
            Self { undecided: 1.., .. } => Verdict::Undecided,
            Self { cases: 0, .. } => Verdict::Vacuous,
            _ if self.bound.is_inconclusive() => Verdict::Inconclusive,
            Self { agreed: 1.., .. } => Verdict::Agrees,
            _ => Verdict::Holds,
        }
    }

    /// The counts of `case` alone, before it is decided.
    pub(super) fn of_one(case: &Case) -> Self {
        Self {
            cases: 1,
            degenerate: case.task.is_degenerate().into(),
            with_random_rewards: case.shows_random_rewards().into(),
            ..Self::default()
        }
    }

    /// This report followed by a later one. It is associative, so threads cannot change the result.
    pub(super) fn then(mut self, later: Self) -> Self {
        if self.witness.is_some() {
            return self;
        }
        for (reason, count) in later.excluded {
            *self.excluded.entry(reason).or_default() += count;
        }
        Self {
            tried: self.tried + later.tried,
            tested: self.tested + later.tested,
            cases: self.cases + later.cases,
            degenerate: self.degenerate + later.degenerate,
            undecided: self.undecided + later.undecided,
            agreed: self.agreed + later.agreed,
            excluded: self.excluded,
            obstacle: self.obstacle.or(later.obstacle),
            with_random_rewards: self.with_random_rewards + later.with_random_rewards,
            bound: self.bound.then(later.bound),
            tightest: later.tightest.into_iter().fold(self.tightest, ranked_in),
            followed: self.followed.max(later.followed),
            ..later
        }
    }

    /// The same counts with the witness of `other`, if it has one.
    pub(super) fn with_witness_of(self, other: Self) -> Self {
        let Self { witness: witness @ Some(_), refutation, found_at, .. } = other else { return self };
        Self { witness, refutation, found_at, ..self }
    }
}

/// The `tightest` cases with a later one among them, if it earns a place. In a tie the earlier comes first.
fn ranked_in(mut tightest: Vec<TightCase>, later: TightCase) -> Vec<TightCase> {
    let place = tightest.partition_point(|earlier| earlier.closeness >= later.closeness);
    match tightest.iter().position(|earlier| earlier.case.task.discount == later.case.task.discount) {
        Some(rival) if rival < place => return tightest,
        Some(rival) => _ = tightest.remove(rival),
        None => {}
    }
    tightest.insert(place, later);
    tightest.truncate(TIGHT_DISCOUNTS);
    tightest
}
