//! `ictd check --assumptions`: which assumptions each theorem needs.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::asymptotics::Trend;
use crate::claim::{Assumption, Case, Failure, InTheLimit, Proposition};
use crate::control::Control;
use crate::error::{Error, Result};
use crate::meter::Stage;
use crate::report::{Table, columns};
use crate::search::{Evidence, Search, Verdict};

/// The cases that are drawn for each assumption, and for the limit of depth without it.
const CASES: usize = 5_000;
const LIMIT_CASES: usize = 500;

/// Some theorems, whose assumptions are dropped one at a time.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Request {
    /// The claims; all the built-in ones if there are none. False readings are passed over.
    #[serde(skip)]
    pub claims: Vec<Proposition>,
    /// Whether to draw ten times as many cases.
    pub thorough: bool,
}

/// What dropping each assumption does.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Outcome {
    /// Claim by claim.
    pub assumptions: Vec<Dropped>,
}

/// A theorem without one assumption.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Dropped {
    /// The theorem.
    pub claim: String,
    /// What was dropped.
    pub assumption: Assumption,
    /// Whether the theorem states it. If not, it is a usual condition that the theorem does without.
    pub assumed: bool,
    /// The verdict on the cases that break it and meet the rest.
    pub verdict: Verdict,
    /// The number of those cases.
    pub cases: usize,
    /// The witness, if it is needed.
    #[serde(flatten, serialize_with = "Evidence::serialize_keys")]
    pub evidence: Option<Evidence>,
    /// For a refuted bound on J, whether J still vanishes on such cases as the depth grows.
    pub result: Option<Remainder>,
}

/// What J does in the limit of depth on drawn cases without an assumption. None has γ = 0 or no reward.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Remainder {
    /// The cases on which J still vanishes, so that at most the rate is lost.
    pub vanishes: usize,
    /// Those on which it persists or diverges, so that the result itself is lost.
    pub lost: usize,
    /// One of the latter with the fewest states, in words, and what J does there.
    pub example: Option<(String, InTheLimit)>,
    /// That case in lines that fit a terminal.
    #[serde(skip)]
    laid_out: String,
}

impl Remainder {
    fn of(limits: Vec<(Case, InTheLimit)>) -> Self {
        let vanishes = limits.iter().filter(|(_, limit)| limit.verdict == Trend::Vanishes).count();
        let lost = limits.into_iter().filter(|(_, limit)| limit.loses_result()).collect::<Vec<_>>();
        let smallest = lost.iter().min_by_key(|(case, _)| case.task.states());
        let described = smallest
            .map(|(case, limit)| (case.description_without_depth().and(case.params.description()), limit));
        Self {
            vanishes,
            lost: lost.len(),
            laid_out: described.as_ref().map(|(case, _)| case.after("but at")).unwrap_or_default(),
            example: described.map(|(case, limit)| (case.to_string(), limit.clone())),
        }
    }
}

impl Request {
    /// Drops each assumption of each of the `claims`.
    pub fn new(claims: impl IntoIterator<Item = Proposition>) -> Self {
        Self { claims: claims.into_iter().collect(), ..Self::default() }
    }

    /// Searches for a witness without each assumption.
    pub fn run(&self, control: &Control) -> Result<Outcome, Failure> {
        let claims = if self.claims.is_empty() { Proposition::all() } else { self.claims.clone() };
        let theorems = claims.iter().filter(|claim| !claim.scope.is_false_reading);
        let pairs: Vec<(&Proposition, Assumption)> =
            theorems.flat_map(|claim| claim.droppable().map(move |dropped| (claim, dropped))).collect();
        if pairs.is_empty() {
            return Err(Error::input("none of these claims is a theorem with an assumption to drop").into());
        }
        let (stage, mut assumptions) = (Stage::new(control, "dropping assumptions", pairs.len()), Vec::new());
        for (claim, dropped) in pairs {
            assumptions.push(self.drop(claim, dropped, &control.silent())?);
            stage.advance(1)?;
        }
        Ok(Outcome { assumptions })
    }

    fn drop(
        &self,
        claim: &Proposition,
        assumption: Assumption,
        control: &Control,
    ) -> Result<Dropped, Failure> {
        let search = |cases: usize| {
            Search::of(claim.clone()).without(assumption).cases(if self.thorough {
                10 * cases
            } else {
                cases
            })
        };
        let report = search(CASES).run_with(control)?;
        let (verdict, cases) = (report.verdict(), report.cases);
        let gather =
            |(witness, how): (_, Box<_>)| Evidence::new(witness, *how, claim, control)?.with_curve(control);
        let evidence = report.witness.zip(report.refutation).map(gather).transpose()?;
        let is_refuted_bound = evidence.is_some() && !claim.scope.bounded_losses.is_empty();
        let result =
            is_refuted_bound.then(|| search(LIMIT_CASES).limits(control)).transpose()?.map(Remainder::of);
        let assumed = claim.assumptions.contains(&assumption);
        Ok(Dropped { claim: claim.id.clone(), assumption, assumed, verdict, cases, evidence, result })
    }
}

impl Dropped {
    /// The result in a few words.
    pub fn words(&self) -> String {
        match (self.verdict, &self.result) {
            (Verdict::Refuted, Some(Remainder { vanishes: vanishes @ 1.., lost: 0, .. })) => {
                format!("needed; only the rate is lost, as J vanishes in all {vanishes} cases")
            }
            (Verdict::Refuted, Some(Remainder { vanishes, lost: lost @ 1.., .. })) => {
                format!(
                    "needed; J still vanishes in {vanishes} cases, and the result itself is lost in {lost}"
                )
            }
            (Verdict::Refuted, _) => "needed".into(),
            (Verdict::Holds, _) if self.assumed => format!("no witness in {} cases", self.cases),
            (Verdict::Holds, _) => format!("not assumed; no witness in {} cases", self.cases),
            (other, _) => other.to_string(),
        }
    }
}

/// The table, and then each witness.
impl fmt::Display for Outcome {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&columns(&self.table().lines()))?;
        for row in &self.assumptions {
            let Some(evidence) = &row.evidence else { continue };
            let mut text = format!("{}:\n{evidence}", evidence.witness.target());
            let shows_loss = evidence.in_the_limit.as_ref().is_some_and(InTheLimit::loses_result);
            if let Some(Remainder { example: Some((_, limit)), laid_out, .. }) =
                row.result.as_ref().filter(|_| !shows_loss)
            {
                text += &format!("\n{laid_out}\n{limit}");
            }
            write!(formatter, "\n\n{}", text.replace('\n', "\n    "))?;
        }
        Ok(())
    }
}

impl Outcome {
    /// Whether each search either found a witness or held on every case.
    pub fn is_settled(&self) -> bool {
        self.assumptions.iter().all(|row| matches!(row.verdict, Verdict::Holds | Verdict::Refuted))
    }

    /// One row for each assumption of each theorem.
    pub fn table(&self) -> Table {
        let row = |row: &Dropped| vec![row.claim.clone(), row.assumption.to_string(), row.words()];
        Table::new(["claim", "assumption", "result"], self.assumptions.iter().map(row))
    }

    /// The [`table`](Self::table) as a LaTeX `tabular`.
    pub fn latex(&self) -> String {
        self.table().latex("ictd check: each theorem without one assumption")
    }
}
