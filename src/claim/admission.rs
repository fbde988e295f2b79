//! Which cases a claim speaks of, and which uses of a claim make no sense.

use std::fmt;

use super::{Assumption, Case, Proposition, Span, Subject, fixed_point_layer};
use crate::error::{Error, Result};
use crate::limits;
use crate::model::Model;

/// Why a case is not one that a claim speaks of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exclusion {
    Breaks(Assumption),
    /// θ is not the claim's construction.
    Parameters,
    /// The construction's C is the inverse of a matrix that is singular on this task.
    Singular,
    /// The case is a mixture under a symmetry, and the claim is about a single task.
    Mixture,
    /// The claim's masks or rows need the columns to be in order.
    Unordered,
    Depth,
    /// The number of states, features, actions or transitions is not one that the claim speaks of.
    Size,
    /// The claim's test says nothing of it.
    Silent,
    /// Only cases that break a dropped assumption are wanted, or only those that are not degenerate.
    Unwanted,
}

impl Proposition {
    /// Refuses depths and sizes that cannot be drawn, and dropped assumptions that are not the claim's.
    pub(crate) fn check(&self, without: &[Assumption]) -> Result<()> {
        let (id, sizes) = (&self.id, self.scope.sizes);
        let spans = [
            (Some(self.scope.depths.span()), limits::DEPTH, "layers"),
            (sizes.states, limits::DRAWN_SIZE, "states"),
            (sizes.features, limits::DRAWN_SIZE, "features"),
            (sizes.actions, limits::DRAWN_SIZE, "actions"),
            (sizes.length, limits::DRAWN_LENGTH, "transitions"),
        ];
        for (span, limit, what) in spans {
            let Some(Span { least, most }) = span else { continue };
            limits::at_most(most, limit, &format!("{what} in a drawn case"), "ask for fewer")?;
            if least == 0 || least > most {
                return Err(Error::input(format!(
                    "`{id}` is about {least} to {most} {what}; start at 1 or more, with the lower end first"
                )));
            }
        }
        let pairs = [sizes.states, sizes.actions].map(|span| span.map_or(1, |span| span.most));
        limits::at_most(
            pairs[0] * pairs[1],
            limits::DRAWN_SIZE,
            "drawn state-action pairs",
            "ask for fewer",
        )?;

        let Some(foreign) = without.iter().find(|dropped| !self.droppable().any(|own| own == **dropped))
        else {
            return Ok(());
        };
        let names: Vec<&str> = self.assumptions.iter().map(|assumption| assumption.name()).collect();
        let own = if names.is_empty() { "nothing".into() } else { names.join(", ") };
        Err(Error::input(format!("`{id}` does not assume `{foreign}`; it assumes {own}")))
    }

    /// The assumptions, and then the usual conditions that the claim does without.
    pub(crate) fn droppable(&self) -> impl Iterator<Item = Assumption> {
        self.assumptions.iter().chain(self.scope.unneeded).copied()
    }

    /// Refuses parameters of a model that the claim cannot speak of.
    pub(crate) fn check_model(&self, model: &Model) -> Result<()> {
        let (id, subject) = (&self.id, self.scope.subject);
        if !subject.has_the_heads_of(model) {
            return Err(Error::input(format!(
                "the parameters do not have the masks and heads of `{id}`, which is about {}",
                subject.description()
            )));
        }
        if self.scope.needs_linearity && !model.is_linear() {
            return Err(Error::input(format!(
                "`{id}` rests on linear attention, which the parameters do not have; name another claim"
            )));
        }
        Ok(())
    }

    /// Whether the claim speaks of `case`, once the assumptions in `without` are dropped. If `is_given`, θ is
    /// the user's, and need not be the claim's construction.
    pub(crate) fn admits(
        &self,
        case: &Case,
        without: &[Assumption],
        is_given: bool,
    ) -> Result<(), Exclusion> {
        if !is_given && !self.scope.subject.recognises(case) {
            let is_singular =
                self.scope.subject == Subject::FixedPoint && fixed_point_layer(&case.task) == Ok(None);
            return Err(if is_singular { Exclusion::Singular } else { Exclusion::Parameters });
        }
        if case.symmetry.is_some() && self.assumptions.iter().all(|assumed| assumed.symmetry().is_none()) {
            return Err(Exclusion::Mixture);
        }
        if case.params.model().check_context(&case.context).is_err() {
            return Err(Exclusion::Unordered);
        }
        if !self.scope.depths.span().contains(case.depth) {
            return Err(Exclusion::Depth);
        }
        if !self.has_the_sizes_of(case) {
            return Err(Exclusion::Size);
        }
        // `unit-step` describes θ^TD, so it says nothing of other parameters.
        let has_step = !is_given && self.model.is_none();
        let mut in_force = self.assumptions.iter().filter(|assumption| {
            !without.contains(assumption) && (has_step || **assumption != Assumption::UnitStep)
        });
        in_force
            .find(|assumption| !assumption.holds(case))
            .map_or(Ok(()), |broken| Err(Exclusion::Breaks(*broken)))
    }

    fn has_the_sizes_of(&self, case: &Case) -> bool {
        let sizes = self.scope.sizes;
        let fits = |span: Option<Span>, count: usize| span.is_none_or(|span| span.contains(count));
        (sizes.actions.is_some() || case.policy.is_none())
            && fits(sizes.states, case.task.states() / case.actions())
            && fits(sizes.features, case.task.dimension())
            && fits(sizes.actions, case.actions())
            && case.context.length().is_none_or(|length| fits(sizes.length, length))
    }
}

impl Exclusion {
    /// The assumption's name, or a word for another reason.
    pub fn name(self) -> &'static str {
        match self {
            Self::Breaks(assumption) => assumption.name(),
            Self::Parameters => "construction",
            Self::Singular => "singular-matrix",
            Self::Mixture => "single-task",
            Self::Unordered => "ordered-context",
            Self::Depth => "depth",
            Self::Size => "size",
            Self::Silent | Self::Unwanted => "statement",
        }
    }
}

impl fmt::Display for Exclusion {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Breaks(broken) => return write!(formatter, "it does not meet the assumption `{broken}`"),
            Self::Parameters => "the parameters are not the claim's construction",
            Self::Singular => "its Φᵀdiag(μ)(I − γT)Φ is singular, so the claim's C does not exist",
            Self::Mixture => "the claim is about a single task, not the permutations of its features",
            Self::Unordered => "the claim is about the transitions of a trajectory, in order",
            Self::Depth => "the claim is about other depths",
            Self::Size => "the claim is about other numbers of states, features, actions or transitions",
            Self::Silent | Self::Unwanted => "the claim says nothing of this case",
        })
    }
}
