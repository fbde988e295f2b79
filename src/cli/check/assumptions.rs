//! `ictd check --assumptions`: which assumptions each theorem needs.

use serde_json::{Value, json};

use crate::claim::{Assumption, Claim};
use crate::cli::search::{curve_json, evidence};
use crate::cli::{Status, output};
use crate::error::{Error, Result};
use crate::search::{Report, Search, Verdict, Witness};

/// The cases drawn for each cell; ten times as many with `--thorough`.
const CASES: usize = 5_000;

pub fn run(claims: &[&'static Claim], thorough: bool, as_json: bool) -> Result<Status> {
    let theorems = claims.iter().filter(|claim| claim.is_theorem);
    let pairs: Vec<(&Claim, Assumption)> =
        theorems.flat_map(|&claim| claim.assumptions.iter().map(move |&dropped| (claim, dropped))).collect();
    if pairs.is_empty() {
        return Err(Error::input("none of these claims is a theorem with an assumption to drop"));
    }
    let bar = output::progress(pairs.len(), "dropping assumptions");
    let search = |&(claim, dropped): &(&Claim, Assumption)| {
        Search::new(claim).without(dropped).cases(if thorough { 10 * CASES } else { CASES }).run()
    };
    let reports: Vec<Report> = bar.wrap_iter(pairs.iter()).map(search).collect::<Result<_>>()?;
    drop(bar);

    let cells = || pairs.iter().zip(&reports);
    if as_json {
        let cell = |(&(claim, dropped), report): (&(&Claim, Assumption), &Report)| {
            let curve = report.witness.as_ref().map(curve_json).transpose()?;
            Ok(json!({
                "claim": claim.id, "assumption": dropped.name(), "verdict": report.verdict().to_string(), "cases": report.cases,
                "witness": report.witness.as_ref().map(Witness::to_json), "curve": curve,
            }))
        };
        output::print(json!({ "assumptions": cells().map(cell).collect::<Result<Vec<Value>>>()? }))?;
    } else {
        let row = |(&(claim, dropped), report): (&(&Claim, Assumption), &Report)| {
            let result = match report.verdict() {
                Verdict::Refuted => "needed".into(),
                Verdict::Holds => format!("no witness in {} cases", report.cases),
                other => other.to_string(),
            };
            vec![claim.id.into(), dropped.to_string(), result]
        };
        let heading = ["claim", "assumption", "result"].map(String::from).to_vec();
        output::print(output::table(&[heading].into_iter().chain(cells().map(row)).collect::<Vec<_>>()))?;
        for witness in reports.iter().filter_map(|report| report.witness.as_ref()) {
            output::print(format!("\n{}:\n{}", witness.target(), evidence(witness)?))?;
        }
    }
    let is_settled =
        reports.iter().all(|report| matches!(report.verdict(), Verdict::Holds | Verdict::Refuted));
    Ok(if is_settled { Status::AsExpected } else { Status::Undecided })
}
