//! What a claim speaks of, besides its assumptions.

use std::fmt;
use std::ops::RangeInclusive;

use super::{Assumption, Subject};
use crate::update::Loss;

/// The parameters, depths and sizes that a claim speaks of, and what is known of a built-in one.
#[derive(Clone, Copy, Debug, Default)]
pub struct Scope {
    pub subject: Subject,
    pub depths: Depths,
    pub sizes: Sizes,
    /// Whether it is a tempting but false reading of the theory, which is expected to be refuted.
    pub is_false_reading: bool,
    /// Usual conditions that it does not need. They can be dropped by name all the same.
    pub unneeded: &'static [Assumption],
    /// Whether it rests on linear attention, as J(0) = 0 and the scale symmetry do.
    pub needs_linearity: bool,
    /// Whether its cases are slow. It then gets fewer tasks, and a sampled trajectory of just one step.
    pub is_costly: bool,
    /// The losses whose J it bounds by a multiple of γ^L.
    pub bounded_losses: &'static [Loss],
    /// For a bound that can be too loose to catch wrong parameters, the condition under which it is not.
    pub sharp_when: Option<&'static str>,
    /// The statement when the user's θ stands in for the construction.
    pub statement_of_given: Option<&'static str>,
    pub proof: Option<Proof>,
}

impl Scope {
    /// Whether it is a built-in claim that Lean proves.
    pub fn is_theorem(&self) -> bool {
        self.proof.is_some() && !self.is_false_reading
    }

    /// Whether the states of its tasks are the state-action pairs of an MDP.
    pub fn is_about_pairs(&self) -> bool {
        self.sizes.actions.is_some() || self.subject.is_about_pairs()
    }
}

/// The whole numbers from `least` to `most`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    pub least: usize,
    pub most: usize,
}

impl Span {
    pub const fn new(least: usize, most: usize) -> Self {
        Self { least, most }
    }

    pub fn contains(self, count: usize) -> bool {
        (self.least..=self.most).contains(&count)
    }
}

impl From<RangeInclusive<usize>> for Span {
    fn from(range: RangeInclusive<usize>) -> Self {
        Self::new(*range.start(), *range.end())
    }
}

/// The sizes that are part of a claim's statement. Where one is `None`, the claim speaks of any size, and
/// small ones are drawn.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sizes {
    pub states: Option<Span>,
    pub features: Option<Span>,
    pub actions: Option<Span>,
    /// The transitions of a `path` or `trajectory:N` context.
    pub length: Option<Span>,
}

impl Sizes {
    pub fn are_stated(&self) -> bool {
        [self.states, self.features, self.actions, self.length].iter().any(Option::is_some)
    }
}

/// The depths at which a claim is tried.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Depths {
    /// A few layers, since at general parameters each layer triples the length of exact numbers.
    Shallow,
    /// Up to the horizon of an episodic task and beyond.
    #[default]
    Moderate,
    /// Deep enough that the bound K·γ^L is tiny.
    Sharp,
    /// These and no others: they are part of the statement.
    Stated(Span),
}

impl Depths {
    /// The depths that the claim speaks of.
    pub fn span(self) -> Span {
        if let Self::Stated(span) = self { span } else { Span::new(1, crate::limits::DEPTH) }
    }
}

/// The Lean theorem that settles a claim.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Proof {
    /// Its name.
    pub theorem: &'static str,
    /// How the theorem is narrower than the claim, if it is.
    pub scope: Option<&'static str>,
    /// Whether it is about any columns at all. Any other theorem is about the contexts of Lean's tasks, in
    /// which the state settles the reward.
    #[serde(skip)]
    pub(crate) is_about_any_context: bool,
}

impl fmt::Display for Proof {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.theorem)?;
        self.scope.map_or(Ok(()), |scope| write!(formatter, " ({scope})"))
    }
}
