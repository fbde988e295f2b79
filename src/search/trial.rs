//! A claim as it is being tried: what is dropped, what is replaced, and which cases then count.

use crate::claim::{Assumption, Case, Exclusion, Proposition, Symmetry};
use crate::control::Control;
use crate::error::Result;
use crate::model::Theta;

/// A claim with the user's changes to it.
#[derive(Clone)]
pub struct Trial {
    pub claim: Proposition,
    /// Every case must break at least one of these.
    pub without: Vec<Assumption>,
    /// The user's parameters, in place of the claim's construction.
    pub given: Option<Theta>,
    /// Whether cases with γ = 0 or no reward are passed over.
    pub skips_degenerate: bool,
    pub control: Control,
}

impl Trial {
    pub fn new(claim: Proposition) -> Self {
        Self { claim, without: Vec::new(), given: None, skips_degenerate: false, control: Control::default() }
    }

    /// Refuses a trial that makes no sense.
    pub fn check(&self) -> Result<()> {
        self.claim.check(&self.without)?;
        self.given.as_ref().map_or(Ok(()), |given| self.claim.check_model(given.model()))
    }

    /// Whether `assumption` is in force.
    pub fn keeps(&self, assumption: Assumption) -> bool {
        self.claim.assumptions.contains(&assumption) && !self.without.contains(&assumption)
    }

    /// The group that each task is mixed over, if one is assumed.
    pub fn symmetry(&self) -> Option<Symmetry> {
        self.claim
            .assumptions
            .iter()
            .filter(|assumed| self.keeps(**assumed))
            .filter_map(|assumed| assumed.symmetry())
            .min()
    }

    /// The number of features that the user's parameters force, if they do.
    pub fn forced_dimension(&self) -> Option<usize> {
        self.given.as_ref()?.dimension()
    }

    /// The number of states that they force, likewise.
    pub fn forced_states(&self) -> Option<usize> {
        self.forced_dimension().filter(|_| self.keeps(Assumption::OrthogonalFeatures))
    }

    /// The depth of the user's parameters, if they are per-layer.
    pub fn given_depth(&self) -> Option<usize> {
        self.given.as_ref()?.depth()
    }

    /// Whether `case` counts.
    pub fn admits(&self, case: &Case) -> Result<(), Exclusion> {
        self.claim.admits(case, &self.without, self.given.is_some())?;
        let is_new = self.without.is_empty() || self.without.iter().any(|dropped| !dropped.holds(case));
        if is_new && !(self.skips_degenerate && case.task.is_degenerate()) {
            Ok(())
        } else {
            Err(Exclusion::Unwanted)
        }
    }
}
