//! `ictd check`: the claims on enumerated tasks, or on your own.
//!
//! ```
//! use ictd::commands::check::Request;
//! use ictd::{Verdict, claim::Proposition};
//!
//! let mut request = Request::new([Proposition::named("value-iteration")?]);
//! request.tasks = Some("grid:states=2,classes".into());
//! assert_eq!(request.run(&Default::default())?.claims[0].verdict, Verdict::Holds);
//! # Ok::<(), ictd::claim::Failure>(())
//! ```

pub mod assumptions;
mod checked;

use serde::{Deserialize, Serialize};

pub use checked::{Checked, Excluded, TaskList, Tightest, Tried};

use super::{ParamsSpec, TasksSpec};
use crate::claim::{Failure, Proposition, Subject, fill};
use crate::control::{Control, Message};
use crate::error::Result;
use crate::model::Model;
use crate::number::Rational;
pub use crate::report::Expectation;
use crate::report::{Table, verdict_page};
pub use crate::search::Followed;
use crate::search::{Check, Verdict};

/// The characters of a line of the summary.
const WIDTH: usize = 80;

/// Some claims to check.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Request {
    /// The claims. If there are none: all the built-in ones, or with `params` those about their model.
    #[serde(skip)]
    pub claims: Vec<Proposition>,
    /// Parameters in place of each claim's construction.
    #[serde(skip)]
    pub params: Option<ParamsSpec>,
    /// Tasks in place of the enumerated ones.
    #[serde(skip)]
    pub tasks: Option<TasksSpec>,
    /// Depths in place of those that suit each claim and task, if there are any.
    #[serde(rename = "depth")]
    pub depths: Vec<usize>,
    /// Whether to add the larger grids, which takes minutes.
    pub thorough: bool,
}

/// The verdict on each claim.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Outcome {
    /// In the order of the request.
    pub claims: Vec<Checked>,
    /// What was checked, in a few words.
    #[serde(skip)]
    title: String,
    #[serde(skip)]
    has_given_params: bool,
}

impl Request {
    /// Checks `claims` on the default tasks.
    pub fn new(claims: impl IntoIterator<Item = Proposition>) -> Self {
        Self { claims: claims.into_iter().collect(), ..Self::default() }
    }

    /// Decides every case of each claim, up to its first witness.
    pub fn run(&self, control: &Control) -> Result<Outcome, Failure> {
        let theta = self.params.as_ref().map(|params| params.read(control)).transpose()?;
        let tasks = self.tasks.as_ref().map(|tasks| tasks.open::<Rational>(control)).transpose()?;
        let claims = match &theta {
            _ if !self.claims.is_empty() => self.claims.clone(),
            Some(theta) => {
                control.note(
                    "Claims about other constructions are left out; name one to put your parameters in it.",
                );
                claims_about(theta.model())?
            }
            None => Proposition::all(),
        };
        let check = |claim: &Proposition| {
            let check = Check::of(claim.clone()).theta(theta.clone()).depths(self.depths.iter().copied());
            tasks.as_deref().into_iter().fold(check.thorough(self.thorough), Check::tasks)
        };
        let plans = claims.iter().map(|claim| check(claim).plan()).collect::<Result<Vec<_>>>()?;
        let mut rows = Vec::new();
        for (claim, plan) in claims.iter().zip(plans) {
            let report = check(claim).run_with(control).map_err(|failure| failure.at(claim.id()))?;
            rows.push(Checked::new(claim, theta.is_some(), plan, report, control)?);
        }
        let params = self.params.iter().map(|params| format!(", parameters {params}"));
        let given: String = params.chain(self.tasks.iter().map(|tasks| format!(", tasks {tasks}"))).collect();
        Ok(Outcome { claims: rows, title: format!("ictd check{given}"), has_given_params: theta.is_some() })
    }
}

/// The claims in which parameters of `model` can stand for the construction, or else those about any θ.
fn claims_about(model: &Model) -> Result<Vec<Proposition>> {
    let fitting = Proposition::all().into_iter().filter(|claim| claim.check_model(model).is_ok());
    let (about_any, others): (Vec<Proposition>, Vec<Proposition>) =
        fitting.partition(|claim| claim.scope.subject == Subject::Any);
    let is_main = |claim: &Proposition| {
        let subject = claim.scope.subject;
        !matches!(
            subject,
            Subject::OneLayer | Subject::ResidualGradient | Subject::FixedPoint | Subject::Shaped(_)
        )
    };
    let none = || {
        crate::Error::input(format!(
            "no built-in claim is about {model}; state one of your own in Rust or Python"
        ))
    };
    [others.into_iter().filter(is_main).collect(), about_any]
        .into_iter()
        .find(|claims| !claims.is_empty())
        .ok_or_else(none)
}

impl Outcome {
    /// One row for each claim.
    pub fn table(&self) -> Table {
        let row = |row: &Checked| {
            let tasks = if row.tested_tasks < row.tasks {
                format!("{} of {}", row.tested_tasks, row.tasks)
            } else {
                row.tasks.to_string()
            };
            let proof = row.lean.map(|proof| proof.theorem.to_owned()).unwrap_or_default();
            vec![row.id.clone(), row.qualified_verdict(), row.cases.to_string(), tasks, proof]
        };
        Table::new(["claim", "verdict", "cases", "tasks", "proved in Lean"], self.claims.iter().map(row))
    }

    /// `Unexpected` if any verdict is, else `Open` if any is, and else `Met`.
    pub fn expectation(&self) -> Expectation {
        let is_found = |wanted: &Expectation| self.claims.iter().any(|row| row.expectation == *wanted);
        [Expectation::Unexpected, Expectation::Open].into_iter().find(is_found).unwrap_or(Expectation::Met)
    }

    /// The claims by verdict if there are several, and then how many verdicts are as expected.
    pub fn summary(&self) -> String {
        let mut lines = Vec::new();
        for (verdict, is_unexpected) in [false, true]
            .into_iter()
            .flat_map(|flag| Verdict::ALL.iter().map(move |verdict| (*verdict, flag)))
        {
            let belongs = |row: &&Checked| {
                (row.verdict, row.expectation == Expectation::Unexpected) == (verdict, is_unexpected)
            };
            let rows: Vec<&Checked> = self.claims.iter().filter(belongs).collect();
            let Some(first) = rows.first().filter(|_| self.claims.len() > 1) else { continue };
            let remark = if verdict == Verdict::Refuted && !is_unexpected {
                ", as false readings should be"
            } else {
                ""
            };
            lines.push(format!("{}{remark}: {}", first.qualified_verdict(), rows.len()));
            let names = fill(rows.iter().map(|row| row.id.clone()), WIDTH - 4);
            lines.extend(names.iter().map(|line| format!("    {line}")));
        }
        lines.push(self.count());
        lines.join("\n")
    }

    fn count(&self) -> String {
        let expected = self.claims.iter().filter(|row| row.expectation == Expectation::Met).count();
        let all = self.claims.len();
        format!(
            "{expected} of {all} verdicts are as expected. \"holds\" means on the cases counted; it is not a proof."
        )
    }

    /// The [`table`](Self::table) as a LaTeX `tabular`, with notes below it that give every caveat.
    pub fn latex(&self) -> String {
        let given = "The given parameters stand in for the construction of each claim.";
        let mut notes = Vec::from_iter(self.has_given_params.then(|| given.to_owned()));
        for row in &self.claims {
            notes.extend(
                row.caveats().into_iter().map(|caveat| format!("{}: {}.", row.id, Message::from(caveat))),
            );
        }
        notes.push(self.count().replace("\"holds\"", "``Holds''"));
        self.table().latex_with_notes(&self.title, &notes)
    }

    /// The verdicts and witnesses as one page.
    pub fn html(&self) -> String {
        verdict_page(&self.title, &self.claims.iter().map(Checked::for_page).collect::<Vec<_>>())
    }
}
