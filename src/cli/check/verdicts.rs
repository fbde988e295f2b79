//! The verdicts of `ictd check` as a table, as JSON and as rows of a page.

use console::style;
use serde_json::{Value, json};

use crate::claim::{Claim, Depths};
use crate::cli::output::{self, Shown};
use crate::report::VerdictRow;
use crate::search::{Report, Verdict, Witness};

/// One checked claim.
pub struct Row {
    pub claim: &'static Claim,
    /// The lists of tasks, with their sizes.
    pub plan: Vec<(String, usize)>,
    pub report: Report,
    /// Then the Lean theorem, which is about the construction, does not apply.
    pub is_of_own_params: bool,
}

impl Row {
    fn expected(&self) -> Verdict {
        if self.claim.is_theorem { Verdict::Holds } else { Verdict::Refuted }
    }

    pub fn is_unexpected(&self) -> bool {
        matches!(self.report.verdict(), Verdict::Holds | Verdict::Refuted)
            && self.report.verdict() != self.expected()
    }

    fn proof(&self) -> Option<String> {
        let proof = self.claim.proof.filter(|_| !self.is_of_own_params)?;
        Some(proof.scope.map_or(proof.theorem.into(), |scope| format!("{} ({scope})", proof.theorem)))
    }

    /// What is known besides the verdict and the witness, a line each.
    fn details(&self) -> Vec<String> {
        let report = &self.report;
        let mut lines = Vec::new();
        match report.verdict() {
            Verdict::Refuted => return lines,
            Verdict::Vacuous => {
                let names: Vec<String> =
                    self.claim.assumptions.iter().map(|assumption| format!("; {assumption}")).collect();
                return vec![format!("no case met the statement's conditions{}", names.concat())];
            }
            Verdict::Undecided => lines.push(format!(
                "{} cases hit a limit: {}",
                report.undecided,
                report.obstacle.as_deref().unwrap_or_default()
            )),
            Verdict::Holds if !self.claim.is_theorem => {
                lines.push("it is false in general, but none of these cases refutes it".into())
            }
            Verdict::Holds => {}
        }
        match &report.tightest {
            Some((_, case, comparison)) => {
                lines.extend([format!("tightest: {comparison}"), format!("  at {case}")])
            }
            None if lines.is_empty() => lines.push("both sides are exactly equal in every case".into()),
            None => {}
        }
        if self.claim.depths == Depths::Sharp {
            let decay = report.decay.as_ref().map(|(_, ratio)| format!("; the largest J/γ^L is {ratio}"));
            lines.push(format!(
                "the bound is at most 1e-12 in {} cases{}",
                report.sharp,
                decay.unwrap_or_default()
            ));
        }
        lines
    }

    pub fn json(&self) -> Value {
        let report = &self.report;
        let tasks: Vec<Value> =
            self.plan.iter().map(|(name, size)| json!({ "family": name, "size": size })).collect();
        let tightest = report.tightest.as_ref().map(
            |(_, case, comparison)| json!({ "finding": comparison.to_string(), "case": case.to_string() }),
        );
        let decay = report.decay.as_ref().map(|(_, ratio)| ratio.json(7));
        let proof = self.claim.proof.filter(|_| !self.is_of_own_params);
        json!({
            "id": self.claim.id, "verdict": report.verdict().to_string(), "expected": self.expected().to_string(), "cases": report.cases,
            "statement": self.claim.statement, "tasks": report.tried, "undecided": report.undecided, "limit": report.obstacle,
            "sharp_cases": (self.claim.depths == Depths::Sharp).then_some(report.sharp), "largest_decay_ratio": decay,
            "tightest": tightest, "witness": report.witness.as_ref().map(Witness::to_json),
            "lean": proof.map(|proof| json!({ "theorem": proof.theorem, "scope": proof.scope })), "families": tasks,
        })
    }

    pub fn for_page(&self) -> VerdictRow {
        VerdictRow {
            id: self.claim.id.into(),
            statement: self.claim.statement.into(),
            verdict: self.report.verdict().to_string(),
            expected: self.expected().to_string(),
            cases: self.report.cases,
            detail: self.details().join("\n"),
            proof: self.proof(),
            witness: self.report.witness.as_ref().map(Witness::to_string),
        }
    }
}

/// One line for each claim, with its statement and evidence indented below it.
pub fn table(rows: &[Row]) -> String {
    let heading = ["claim", "verdict", "cases", "tasks", "proved in Lean"]
        .map(|title| style(title).bold().to_string())
        .to_vec();
    let cells = |row: &Row| {
        let verdict = row.report.verdict();
        let shown = if row.is_unexpected() {
            style(format!("{verdict} (unexpected)")).red().bold()
        } else if verdict == row.expected() {
            style(verdict.to_string()).green()
        } else {
            style(verdict.to_string()).yellow()
        };
        let counts = [row.report.cases, row.report.tried].map(|count| count.to_string());
        [style(row.claim.id).bold().to_string(), shown.to_string()]
            .into_iter()
            .chain(counts)
            .chain(row.proof())
            .collect()
    };
    let aligned = output::table(&[heading].into_iter().chain(rows.iter().map(cells)).collect::<Vec<_>>());
    let mut heads = aligned.lines().map(String::from);
    let mut lines = Vec::from_iter(heads.next());
    for (row, head) in rows.iter().zip(heads) {
        let witness = row.report.witness.iter().flat_map(|witness| {
            format!("witness: {witness}").replace('\n', "\n  ").lines().map(String::from).collect::<Vec<_>>()
        });
        lines.push(format!("{head}\n    {}", row.claim.statement));
        lines.extend(
            row.details().into_iter().chain(witness).map(|line| format!("    {}", style(line).dim())),
        );
    }
    let as_expected = rows.iter().filter(|row| row.report.verdict() == row.expected()).count();
    lines.push(format!("\n{as_expected} of {} verdicts are as expected. \"holds\" means on the cases counted; it is not a proof.", rows.len()));
    lines.join("\n")
}
