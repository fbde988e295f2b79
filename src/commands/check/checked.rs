//! The verdict on one claim, with what is known besides.

use serde::Serialize;

use crate::claim::{AGREED_DIGITS, Exclusion, Proof, Proposition};
use crate::commands::Value;
use crate::control::{Control, Message};
use crate::error::Result;
use crate::number::{Bounds, Rounding};
use crate::report::{Expectation, VerdictRow};
use crate::search::{Evidence, Followed, Report, Verdict};

/// What the cases say of one claim. `check` and `search` both give it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Tried {
    /// The claim's name.
    pub id: String,
    /// What the cases say of it.
    pub verdict: Verdict,
    /// The claim in words, which speak of the given θ if there is one.
    pub statement: String,
    /// The cases that met the assumptions.
    pub cases: usize,
    /// Those of them with γ = 0 or no reward.
    pub degenerate: usize,
    /// Those of them that hit a limit.
    pub undecided: usize,
    /// The limit that the first of those hit.
    pub limit: Option<Message>,
    /// The cases whose sides have `exp` in them, and are known only to agree to 100 certified digits.
    pub agreed: usize,
    /// For a built-in bound, the cases in which it is small enough to catch wrong parameters.
    pub sharp_cases: Option<usize>,
    /// For a bound on J, the largest J/γ^L under its losses.
    pub largest_decay_ratio: Option<Value>,
    /// The inequality that came closest to failing.
    pub tightest: Option<Tightest>,
    /// How deep the tightest cases were followed, if they were.
    pub followed: Option<Followed>,
    /// The witness, if it is refuted.
    #[serde(flatten, serialize_with = "Evidence::serialize_keys")]
    pub evidence: Option<Evidence>,
    /// How the verdict stands to the expected one.
    pub expectation: Expectation,
    #[serde(skip)]
    sharp_when: Option<&'static str>,
    #[serde(skip)]
    decay: Option<Bounds>,
}

/// One checked claim. It dereferences to what was [`Tried`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Checked {
    #[serde(flatten)]
    tried: Tried,
    /// A theorem is expected to hold, and a false reading to be refuted.
    pub expected: Verdict,
    /// The tasks that were gone through.
    pub tasks: usize,
    /// Those of them that had a case which met the assumptions.
    pub tested_tasks: usize,
    /// Why the others had none.
    pub excluded: Vec<Excluded>,
    /// The Lean theorem, if it covers every case. None covers parameters that stand in for the construction.
    pub lean: Option<Proof>,
    /// The lists of tasks.
    pub families: Vec<TaskList>,
    /// The cases that the claim's theorem does not cover, as their context shows random rewards.
    #[serde(skip)]
    uncovered: usize,
}

/// Tasks that were not tested, for one reason.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Excluded {
    /// The assumption that they break. Other reasons are `singular-matrix`, `depth`, `size`, `ordered-context`,
    /// and `statement` for a condition in the claim's own words.
    pub by: &'static str,
    /// How many they are.
    pub tasks: usize,
    #[serde(skip)]
    reason: Exclusion,
}

/// An inequality that holds, and its case, in words.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Tightest {
    /// Both sides.
    pub finding: String,
    /// The case, on one line.
    pub case: String,
    /// The case in lines that fit a terminal.
    #[serde(skip)]
    laid_out: String,
}

/// A family that a check goes through.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct TaskList {
    /// Its name and settings.
    pub family: String,
    /// The number of its tasks.
    pub size: usize,
}

fn cases(count: usize) -> String {
    format!("{count} case{}", if count == 1 { "" } else { "s" })
}

impl Tried {
    /// `is_given` says whether the user's θ stood in for the construction.
    pub(in crate::commands) fn new(
        claim: &Proposition,
        is_given: bool,
        report: Report,
        control: &Control,
    ) -> Result<Self> {
        let (scope, verdict) = (claim.scope, report.verdict());
        let evidence = report.witness.zip(report.refutation);
        let tightest = report.tightest.first().map(|tight| Tightest {
            finding: tight.comparison.to_string(),
            case: tight.case.to_string(),
            laid_out: tight.case.description().after("  at"),
        });
        let expectation = match verdict {
            Verdict::Holds | Verdict::Refuted if (verdict == Verdict::Refuted) == scope.is_false_reading => {
                Expectation::Met
            }
            Verdict::Holds | Verdict::Refuted => Expectation::Unexpected,
            Verdict::Agrees if scope.is_theorem() => Expectation::Met,
            Verdict::Agrees | Verdict::Inconclusive | Verdict::Undecided | Verdict::Vacuous => {
                Expectation::Open
            }
        };
        Ok(Self {
            id: claim.id.clone(),
            verdict,
            statement: claim.wording(is_given),
            cases: report.cases,
            degenerate: report.degenerate,
            undecided: report.undecided,
            limit: report.obstacle,
            agreed: report.agreed,
            sharp_cases: scope.sharp_when.map(|_| report.bound.sharp),
            largest_decay_ratio: report
                .bound
                .decay
                .clone()
                .map(|bounds| Value::Certified { bounds, digits: 7 }),
            tightest,
            followed: report.followed,
            evidence: evidence
                .map(|(witness, how)| Evidence::new(witness, *how, claim, control))
                .transpose()?,
            expectation,
            sharp_when: scope.sharp_when,
            decay: report.bound.decay,
        })
    }

    /// Why the verdict is less than "holds", a sentence each.
    pub(in crate::commands) fn caveats(&self) -> Vec<String> {
        if self.verdict == Verdict::Refuted {
            return Vec::new();
        }
        let limit = self
            .limit
            .as_ref()
            .map(|limit| format!("{} hit a limit: {}", cases(self.undecided), limit.marked()));
        let loose = self.sharp_when.filter(|_| self.verdict == Verdict::Inconclusive).map(|condition| {
            format!("wrong parameters could pass, as there is no case with a reward and γ > 0 in which {condition}")
        });
        let agreed = (self.agreed > 0).then(|| {
            format!("in {} the sides have exp in them and agree to {AGREED_DIGITS} certified digits, which does not show the claim", cases(self.agreed))
        });
        [limit, loose, agreed].into_iter().flatten().collect()
    }

    /// How hard the claim was tried, a line or a few for each point.
    pub(in crate::commands) fn coverage(&self) -> Vec<String> {
        if self.verdict == Verdict::Refuted || self.cases == 0 {
            return Vec::new();
        }
        let degenerate = (self.degenerate > 0).then(|| {
            format!("degenerate (γ = 0 or no reward): {} of the {}", self.degenerate, cases(self.cases))
        });
        let tightest = match &self.tightest {
            Some(Tightest { finding, laid_out, .. }) => Some(format!("tightest: {finding}\n{laid_out}")),
            None => {
                (self.verdict == Verdict::Holds).then(|| "both sides are exactly equal in every case".into())
            }
        };
        let followed = self.followed.map(|Followed { depth, is_shrinking }| {
            let slack = if is_shrinking { "was still shrinking" } else { "was not shrinking" };
            format!("the tightest cases were followed as far as depth {depth}, where the slack {slack}")
        });
        let decay = self.decay.as_ref().map(|decay| match decay.digits(5) {
            Some(digits) => format!("; the largest J/γ^L is {digits}"),
            None => format!("; J/γ^L is at most {}", decay.hi().decimal(5, Rounding::Up)),
        });
        let sharp = self.sharp_when.zip(self.sharp_cases);
        let sharp = sharp.map(|(condition, count)| {
            format!("{condition} in {}{}", cases(count), decay.unwrap_or_default())
        });
        [degenerate, tightest, followed, sharp].into_iter().flatten().collect()
    }
}

impl std::ops::Deref for Checked {
    type Target = Tried;

    fn deref(&self) -> &Tried {
        &self.tried
    }
}

impl Checked {
    pub(super) fn new(
        claim: &Proposition,
        is_given: bool,
        plan: Vec<(String, usize)>,
        report: Report,
        control: &Control,
    ) -> Result<Self> {
        let excluded =
            |(&reason, &tasks): (&Exclusion, &usize)| Excluded { by: reason.name(), tasks, reason };
        let proof = claim.scope.proof.filter(|_| !is_given);
        let uncovered =
            proof.filter(|proof| !proof.is_about_any_context).map_or(0, |_| report.with_random_rewards);
        Ok(Self {
            expected: if claim.scope.is_false_reading { Verdict::Refuted } else { Verdict::Holds },
            tasks: report.tried,
            tested_tasks: report.tested,
            excluded: report.excluded.iter().map(excluded).collect(),
            lean: proof.filter(|_| uncovered == 0),
            families: plan.into_iter().map(|(family, size)| TaskList { family, size }).collect(),
            uncovered,
            tried: Tried::new(claim, is_given, report, control)?,
        })
    }

    /// The verdict, with the word "unexpected" if it is.
    pub fn qualified_verdict(&self) -> String {
        self.expectation.qualify(self.verdict)
    }

    /// What a reader of the table alone would miss, a sentence each.
    pub(super) fn caveats(&self) -> Vec<String> {
        let mut caveats = self.tried.caveats();
        if self.verdict == Verdict::Holds && self.expected == Verdict::Refuted {
            caveats.push("it is false in general, but none of these cases refutes it".into());
        }
        caveats.extend(self.excluded.iter().filter(|_| self.verdict != Verdict::Refuted).map(
            |Excluded { tasks, reason, .. }| {
                format!("{tasks} of the {} tasks went untested, each as {reason}", self.tasks)
            },
        ));
        caveats.extend((self.uncovered > 0).then(|| {
            format!(
                "no Lean theorem is named: it does not cover the {} whose context shows random rewards",
                cases(self.uncovered)
            )
        }));
        caveats.extend(self.lean.and_then(|proof| proof.scope).map(|scope| format!("in Lean: {scope}")));
        caveats
    }

    /// The statement and all that is known besides the verdict, in lines that fit a terminal.
    pub fn details(&self) -> Message {
        let witness =
            self.evidence.iter().map(|evidence| format!("witness: {evidence}").replace('\n', "\n  "));
        let lines =
            [self.statement.clone()].into_iter().chain(witness).chain(self.coverage()).chain(self.caveats());
        lines.collect::<Vec<String>>().join("\n").into()
    }

    pub(super) fn for_page(&self) -> VerdictRow {
        let plain = |line: String| Message::from(line).to_string();
        VerdictRow {
            id: self.id.clone(),
            statement: self.statement.clone(),
            verdict: self.verdict,
            expected: self.expected,
            expectation: self.expectation,
            cases: self.cases,
            caveats: self.caveats().into_iter().map(plain).collect(),
            theorem: self.lean.map(|proof| proof.theorem),
            evidence: self.evidence.as_ref().map_or_else(|| self.coverage().join("\n"), Evidence::to_string),
        }
    }
}
