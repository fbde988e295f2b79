//! `ictd search`: the smallest counterexample to a claim.
//!
//! ```
//! use ictd::commands::search::Request;
//! use ictd::claim::Proposition;
//!
//! let outcome = Request::new(Proposition::named("finite-depth-minimizer")?).run(&Default::default())?;
//! assert_eq!(outcome.tried.evidence.unwrap().witness.finding(), "J^TD = 5/2 > J^TD(0) = 0");
//! # Ok::<(), ictd::claim::Failure>(())
//! ```

mod rivals;

use serde::{Deserialize, Serialize};

pub use rivals::{Contest, Entrant};

use super::check::Tried;
use super::{ParamsSpec, TasksSpec};
pub use crate::claim::InTheLimit;
use crate::claim::{Assumption, Failure, Proposition};
use crate::control::{Control, Message};
use crate::error::{Error, Result};
use crate::report::Table;
pub use crate::search::{DepthPoint, Evidence};
use crate::search::{Search, Verdict, target};

/// The claim that has rivals, and where they compete unless other tasks are given.
const CONTESTED: &str = "global-minimizer";
const CONTEST_TASKS: &str = "dense:states=2,gamma=1/2,count=4";

/// A claim to refute.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Request {
    /// The claim. By default it is the paper's main theorem, `global-minimizer`.
    #[serde(skip)]
    pub claim: Proposition,
    /// Assumptions to drop. Only cases that break one of them are counted.
    pub without: Vec<Assumption>,
    /// Parameters in place of the claim's construction.
    #[serde(skip)]
    pub params: Option<ParamsSpec>,
    /// A seed gives the same outcome on any machine, and other seeds draw other cases. It is 0 by default.
    pub seed: u64,
    /// The cases to draw; 10,000 by default.
    pub cases: usize,
    /// The tasks on which θ^TD meets its rivals, for `global-minimizer`.
    #[serde(skip)]
    pub rivals_on: Option<TasksSpec>,
}

/// What a search found.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Outcome {
    /// The verdict, the counts and the shrunk witness.
    #[serde(flatten)]
    pub tried: Tried,
    /// The assumptions that were dropped.
    pub without: Vec<Assumption>,
    /// Whether θ was the user's, in place of the claim's construction.
    pub own_params: bool,
    /// The claim with those two changes, in words.
    pub target: String,
    /// The cases that were drawn, up to the first witness.
    pub drawn: usize,
    /// θ^TD beside its rivals, for `global-minimizer`.
    pub rivals: Vec<Contest>,
    #[serde(skip)]
    rivals_on: String,
}

impl Default for Request {
    fn default() -> Self {
        Self {
            claim: Proposition::named(CONTESTED).expect("it is built in"),
            without: Vec::new(),
            params: None,
            seed: 0,
            cases: Search::CASES,
            rivals_on: None,
        }
    }
}

impl Request {
    /// Searches cases that meet all the assumptions of `claim`.
    pub fn new(claim: Proposition) -> Self {
        Self { claim, ..Self::default() }
    }

    /// Draws cases up to the first witness, and shrinks it.
    pub fn run(&self, control: &Control) -> Result<Outcome, Failure> {
        let (claim, theta) =
            (&self.claim, self.params.as_ref().map(|params| params.read(control)).transpose()?);
        let own_params = theta.is_some();
        let is_contested =
            claim.id == CONTESTED && claim.scope.is_theorem() && self.without.is_empty() && !own_params;
        if self.rivals_on.is_some() && !is_contested {
            return Err(Error::input(format!("⟦rivals-on⟧ goes with the claim `{CONTESTED}`")).into());
        }
        let rivals_on = self.rivals_on.clone().unwrap_or_else(|| CONTEST_TASKS.into());
        let rivals =
            if is_contested { rivals::hold_contests(&rivals_on, self.seed, control)? } else { Vec::new() };

        let search = self.without.iter().copied().fold(Search::of(claim.clone()), Search::without);
        let report = search.theta(theta).seed(self.seed).cases(self.cases).run_with(control)?;
        let (drawn, mut tried) = (report.tried, Tried::new(claim, own_params, report, control)?);
        tried.evidence = tried.evidence.map(|evidence| evidence.with_curve(control)).transpose()?;
        let without: Vec<Assumption> =
            claim.droppable().filter(|known| self.without.contains(known)).collect();
        let target = target(&claim.id, &without, own_params);
        Ok(Outcome { tried, without, own_params, target, drawn, rivals, rivals_on: rivals_on.to_string() })
    }
}

impl Outcome {
    /// The verdict, with the witness or else the tightest case indented below it.
    pub fn text(&self) -> Message {
        let (Self { tried, target, drawn, .. }, cases) = (self, self.tried.cases);
        let counted = if self.without.is_empty() {
            "met the assumptions"
        } else {
            "broke what was dropped and met the rest"
        };
        let counted = format!("{cases} of the {drawn} cases drawn {counted}");
        let head = match (&tried.evidence, tried.verdict) {
            (Some(evidence), _) => format!("refuted\n{}\n{evidence}", tried.statement),
            (None, Verdict::Holds) => format!("no witness. {counted}, and it holds on each."),
            (None, Verdict::Vacuous) => format!("vacuous. {counted}."),
            (None, verdict) => format!("{verdict}. {counted}, and none is a witness."),
        };
        let lines = [format!("{target}: {head}")].into_iter().chain(tried.caveats()).chain(tried.coverage());
        lines.collect::<Vec<String>>().join("\n").replace('\n', "\n    ").into()
    }

    /// A caption and a table of the [`rivals`](Self::rivals) for each loss, if there are any.
    pub fn rival_tables(&self) -> Vec<(String, Table)> {
        rivals::LOSSES
            .into_iter()
            .filter_map(|loss| rivals::table(&self.rivals, loss, &self.rivals_on))
            .collect()
    }
}
