//! The claims: what each assumes, how one case is decided, and the verdict over many.

mod assumption;
mod bound;
mod case;
mod catalogue;
mod finding;
mod fixed_point;
mod forward;
mod invariance;
mod judge;
mod minimizer;
mod subject;
#[cfg(test)]
mod tests;

pub use assumption::Assumption;
pub(crate) use bound::{mixture_bounds, names, sharp_depth};
pub use case::Case;
pub(crate) use finding::Comparison;
pub use finding::Finding;
pub use judge::Judge;
pub(crate) use judge::{Method, decide};
pub(crate) use subject::{Subject, invariant_layer};

use crate::error::{Error, Result, suggest};
use crate::task::Context;

/// A statement about every case that meets some assumptions.
#[derive(Clone, Copy, Debug)]
pub struct Claim {
    pub(crate) id: &'static str,
    pub(crate) statement: &'static str,
    /// A theorem, as opposed to a false reading that must be refuted.
    pub(crate) is_theorem: bool,
    pub(crate) assumptions: &'static [Assumption],
    pub(crate) subject: Subject,
    pub(crate) depths: Depths,
    /// Whether its cases have a scale c.
    pub(crate) rescales: bool,
    pub(crate) proof: Option<Proof>,
    pub(crate) test: fn(&Case, &Judge) -> Result<Finding>,
}

/// The depths at which a claim is tried.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Depths {
    /// A few layers, as exact numbers triple with each at general parameters.
    Shallow,
    /// Two layers, which is part of the statement.
    Two,
    /// Up to the horizon of an episodic task and beyond.
    Moderate,
    /// Deep enough that the bound K·γ^L is tiny.
    Sharp,
}

/// The Lean theorem that settles a claim.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Proof {
    pub theorem: &'static str,
    /// How the theorem is narrower than the claim, if it is.
    pub scope: Option<&'static str>,
}

impl Claim {
    /// A new claim about θ^TD(C), which `test` decides on one case. It assumes nothing yet.
    pub const fn new(
        id: &'static str,
        statement: &'static str,
        test: fn(&Case, &Judge) -> Result<Finding>,
    ) -> Self {
        Self {
            id,
            statement,
            is_theorem: true,
            assumptions: &[],
            subject: Subject::Td,
            depths: Depths::Moderate,
            rescales: false,
            proof: None,
            test,
        }
    }

    /// Restricts the claim to the cases that meet `assumptions`.
    pub const fn assuming(self, assumptions: &'static [Assumption]) -> Self {
        Self { assumptions, ..self }
    }

    /// The built-in claims: the theorems, then the false readings.
    pub fn all() -> &'static [Self] {
        &catalogue::CLAIMS
    }

    /// The built-in claim called `id`.
    pub fn named(id: &str) -> Result<&'static Self> {
        let unknown =
            || Error::input(format!("unknown claim `{id}`{}", suggest(id, Self::all().iter().map(Self::id))));
        Self::all().iter().find(|claim| claim.id == id).ok_or_else(unknown)
    }

    /// The name by which the command line knows it.
    pub fn id(&self) -> &'static str {
        self.id
    }

    /// The claim in plain words.
    pub fn statement(&self) -> &'static str {
        self.statement
    }

    /// What it assumes of a case.
    pub fn assumptions(&self) -> &'static [Assumption] {
        self.assumptions
    }

    const fn about(self, subject: Subject, depths: Depths) -> Self {
        Self { subject, depths, ..self }
    }

    const fn rescaling(self) -> Self {
        Self { rescales: true, ..self }
    }

    const fn false_reading(self) -> Self {
        Self { is_theorem: false, ..self }
    }

    const fn proved(self, theorem: &'static str, scope: Option<&'static str>) -> Self {
        Self { proof: Some(Proof { theorem, scope }), ..self }
    }

    /// Whether `case` is one that the claim speaks of, once the assumptions in `without` are
    /// dropped. With `own_params`, θ stands in for the claim's construction, whatever it is.
    pub(crate) fn admits(&self, case: &Case, without: &[Assumption], own_params: bool) -> Result<(), String> {
        if !own_params && !self.subject.recognises(case) {
            return Err(format!("the parameters are not {}", self.subject.description()));
        }
        if case.symmetric && !self.assumptions.contains(&Assumption::SymmetricTasks) {
            return Err("the claim is about a single task, not its signed permutations".into());
        }
        if self.subject.needs_order() && matches!(case.context, Context::Model | Context::InfiniteTrajectory)
        {
            return Err("the claim is about the transitions of a trajectory, in order".into());
        }
        if self.depths == Depths::Two && case.depth != 2 {
            return Err("the depth is not 2".into());
        }
        let binds = |assumption: &&Assumption| {
            !without.contains(assumption) && (!own_params || **assumption != Assumption::UnitStep)
        };
        match self.assumptions.iter().filter(binds).find(|assumption| !assumption.holds(case)) {
            Some(broken) => Err(format!("it does not meet the assumption `{broken}`")),
            None => Ok(()),
        }
    }
}
