//! Runs a claim's test with more and more precise judges, until its finding is certain.

use super::comparison::{Comparison, Relation, Standing};
use super::judge::Method;
use super::{Case, Depths, Failure, Judge, Proposition};
use crate::control::Control;
use crate::error::{Error, ErrorKind, Result};
use crate::limits;
use crate::model::Params;
use crate::number::Ring;
use crate::update::{Arithmetic, SHORT_BITS, escalate, rounds};

/// A case is large if d²·L is more than this.
const LARGE_CASE: usize = 15_000;
/// A case is deep if it has more layers than this.
const DEEP_CASE: usize = 128;
/// The rounds that a settled comparison may take in addition, to get digits that can be shown.
const FURTHER_ROUNDS: usize = 5;

/// What a claim says of one case.
#[derive(Debug)]
pub struct Decision {
    /// The comparison that settles it, or `None` if the claim says nothing of the case.
    pub comparison: Option<Comparison>,
    /// The method that every number came from.
    pub method: Method,
}

/// Decides `claim` on `case`. An error of kind `Undecided` names the limit that was hit.
pub fn decide(
    claim: &Proposition,
    case: &Case,
    method: Method,
    control: &Control,
) -> Result<Decision, Failure> {
    // A large case takes long enough to report its own progress.
    let control = if is_large(case) { control.clone() } else { control.silent() };
    let ladder = ladder(claim, case);
    let most_precise = ladder.last().copied();
    // A decision that is certain, but whose sides have too few certain digits.
    let (mut coarse, mut further_rounds) = (None, 0);
    let mut raised = None;
    let settled = escalate(ladder, |arithmetic| {
        raised = None;
        control.check()?;
        let judge = Judge::new(method, arithmetic, &control);
        let finding = (claim.test)(case, &judge).map_err(|failure| raised.insert(failure).error.clone())?;
        let decision = Decision { comparison: finding.0, method: judge.method_used() };
        let Some(comparison) = &decision.comparison else { return Ok(coarse.is_none().then_some(decision)) };
        let lacks_digits = match comparison.standing() {
            Standing::Open => return Ok(None),
            // More precision may yet settle an inequality, but it can never show an equality.
            Standing::Agrees => {
                let is_final = comparison.relation == Relation::Equal || Some(arithmetic) == most_precise;
                return Ok((is_final && coarse.is_none()).then_some(decision));
            }
            Standing::Fails => !comparison.shows_its_failure(),
            Standing::Holds => case.depth > DEEP_CASE && !is_large(case) && !comparison.shows_its_slack(),
        };
        if !lacks_digits || further_rounds == FURTHER_ROUNDS {
            return Ok(Some(decision));
        }
        (coarse, further_rounds) = (Some(decision), further_rounds + 1);
        Ok(None)
    });
    let why = match (settled, raised) {
        (Ok(Some(decision)), _) => return Ok(decision),
        (Err(error), _) if error.kind() == ErrorKind::Cancelled => return Err(error.into()),
        (Err(error), Some(failure)) if error.kind() == ErrorKind::Input => return Err(failure.on(case)),
        (Err(error), _) => error.message().marked().to_owned(),
        (Ok(None), last) => {
            let (precision, bits) = (limits::PRECISION_BITS, limits::EXACT_BITS);
            let last =
                last.map(|failure| format!(": {}", failure.error.message().marked())).unwrap_or_default();
            format!("neither {precision} bits of precision nor exact numbers of {bits} bits settle it{last}")
        }
    };
    coarse.ok_or_else(|| Error::new(ErrorKind::Undecided, why).into())
}

/// The rounds of certified arithmetic, with a round in short fractions if they have none.
///
/// That round comes first, since fractions that grow by a fixed length a layer are cheaper than any enclosure.
/// It comes later where the fractions would be long or many.
fn ladder(claim: &Proposition, case: &Case) -> Vec<Arithmetic> {
    let enclosures_first =
        if is_trained(&case.params) || (is_large(case) && claim.scope.depths == Depths::Sharp) {
            2
        } else if case.depth > DEEP_CASE {
            3
        } else {
            0
        };
    let short = limits::EXACT_BITS.min(case.depth.saturating_mul(128).saturating_add(SHORT_BITS));
    let mut ladder = rounds(1, case.depth);
    if !ladder.contains(&Arithmetic::Exact(SHORT_BITS)) {
        ladder.insert(enclosures_first, Arithmetic::Exact(short));
    }
    ladder
}

fn is_large(case: &Case) -> bool {
    case.task.dimension().pow(2).saturating_mul(case.depth) > LARGE_CASE
}

/// Whether θ has more long numbers than θ^TD(C) can have, as trained parameters do.
fn is_trained(params: &Params) -> bool {
    params.entries().filter(|entry| entry.bits() > 20).count() > 2 * params.dimension().pow(2)
}
