//! A counterexample that stands on its own.

use std::fmt;

use super::trial::Trial;
use crate::claim::{Assumption, Case, Comparison, Exclusion, Failure, Method, Proposition, Standing};
use crate::claim::{Decision, Subject, decide};
use crate::control::Control;
use crate::error::Result;
use crate::model::Params;

/// A case on which a claim fails.
#[derive(Clone, Debug, PartialEq)]
pub struct Witness {
    pub(crate) claim: String,
    pub(crate) without: Vec<Assumption>,
    pub(crate) origin: Origin,
    pub(crate) case: Case,
    /// What fails, in words. A replay recomputes it and does not trust it.
    pub(crate) finding: String,
}

/// Where the θ of a witness came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    /// The claim's construction.
    Claim,
    /// The user, in place of that.
    User,
    /// Nowhere: the claim has no model, so the case holds plain θ^TD, which is not shown or stored.
    Placeholder,
}

/// What a replay finds.
pub(crate) enum Replay {
    Confirmed(Box<Comparison>, Method),
    Rejected(String),
}

impl Witness {
    pub(super) fn new(trial: &Trial, case: &Case, comparison: &Comparison) -> Self {
        let claim = &trial.claim;
        let has_no_model = claim.scope.subject == Subject::Own && claim.model.is_none();
        let origin = match trial.given {
            Some(_) => Origin::User,
            None if has_no_model && Assumption::UnitStep.holds(case) => Origin::Placeholder,
            None => Origin::Claim,
        };
        Self {
            claim: claim.id.clone(),
            without: claim.droppable().filter(|assumption| trial.without.contains(assumption)).collect(),
            origin,
            case: case.frozen(),
            finding: comparison.to_string(),
        }
    }

    /// The id of the claim that it refutes.
    pub fn claim(&self) -> &str {
        &self.claim
    }

    /// The case.
    pub fn case(&self) -> &Case {
        &self.case
    }

    /// The assumptions that were dropped from the claim.
    pub fn without(&self) -> &[Assumption] {
        &self.without
    }

    /// Whether θ is the user's, so that the claim is refuted for it and not for its own construction.
    pub fn has_own_params(&self) -> bool {
        self.origin == Origin::User
    }

    /// What fails, in words, as it was stored.
    pub fn finding(&self) -> &str {
        &self.finding
    }

    /// Recomputes the case, by the literal definition where that is feasible: does it meet the
    /// assumptions of `claim` that were not dropped, and does `claim` fail on it?
    pub fn refutes_proposition(&self, claim: &Proposition) -> Result<bool> {
        Ok(matches!(
            self.replay(claim, &Control::default()).map_err(Failure::into_error)?,
            Replay::Confirmed(..)
        ))
    }

    pub(crate) fn replay(&self, claim: &Proposition, control: &Control) -> Result<Replay, Failure> {
        let case = &self.case.frozen();
        case.params.check_fit(case.task.dimension(), case.depth)?;
        case.context.check(case.task.states())?;
        case.task.check_query()?;
        if let Err(misfit) = claim.check(&self.without).and(claim.check_model(case.params.model())) {
            return Ok(Replay::Rejected(misfit.to_string()));
        }
        let admitted = claim.admits(case, &self.without, self.has_own_params());
        if let Err(reason) =
            if self.has_the_claims_params(claim, case)? { admitted } else { Err(Exclusion::Parameters) }
        {
            return Ok(Replay::Rejected(reason.to_string()));
        }
        let Decision { comparison, method } = decide(claim, case, Method::Literal, control)?;
        Ok(match (comparison, case.draws.unasked()) {
            (_, Some(name)) => {
                Replay::Rejected(format!("it has a number `{name}`, which is no part of the claim"))
            }
            (Some(comparison), _) if comparison.standing() == Standing::Fails => {
                Replay::Confirmed(Box::new(comparison), method)
            }
            (Some(comparison), _) => Replay::Rejected(format!("the claim does not fail on it: {comparison}")),
            (None, _) => Replay::Rejected(Exclusion::Silent.to_string()),
        })
    }

    /// Whether θ is what a claim with a model of its own makes of the case, or else may be anything.
    fn has_the_claims_params(&self, claim: &Proposition, case: &Case) -> Result<bool, Failure> {
        Ok(match &claim.model {
            _ if self.has_own_params() || claim.scope.subject != Subject::Own => true,
            Some(model) => {
                let blank = case.with_params(Params::td(case.task.dimension())?);
                model(&blank).map_err(|failure| failure.on(case))? == case.params
            }
            None if self.without.contains(&Assumption::UnitStep) => Subject::Td.recognises(case),
            None => case.params == Params::td(case.task.dimension())?,
        })
    }

    /// What exactly is refuted: the claim, less what was dropped or replaced.
    pub fn target(&self) -> String {
        target(&self.claim, &self.without, self.has_own_params())
    }
}

/// What exactly is tried: the claim `id`, less the assumptions in `without`, and at the user's θ if that `is_given`.
pub fn target(id: &str, without: &[Assumption], is_given: bool) -> String {
    let dropped: String = without.iter().map(|assumption| format!(" without {assumption}")).collect();
    format!("{id}{dropped}{}", if is_given { " at the given parameters" } else { "" })
}

impl fmt::Display for Witness {
    /// What fails, then the case and θ, in lines that fit a terminal.
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}\n{}", self.finding, self.case.description().after("at"))?;
        match self.origin {
            Origin::Claim => write!(formatter, "\n{}", self.case.params.description().after("with")),
            Origin::User => write!(formatter, "\nwith θ = the given parameters"),
            Origin::Placeholder => Ok(()),
        }
    }
}
