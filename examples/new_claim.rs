//! States a new claim and searches it: `cargo run --release --example new_claim`.

use ictd::{Assumption, Case, Claim, Finding, Judge, Loss, Result, Search};

fn error_never_rises(case: &Case, judge: &Judge) -> Result<Finding> {
    let now = judge.evaluate(case, Loss::Td)?.msve;
    let next = judge.evaluate(&case.at_depth(case.depth + 1), Loss::Td)?.msve;
    Ok(Finding::at_most(("MSVE(L+1)", next), ("MSVE(L)", now)))
}

const CLAIM: Claim =
    Claim::new("msve-decreases", "One more layer never raises θ^TD's MSVE.", error_never_rises)
        .assuming(Assumption::STANDARD);

fn main() -> Result<()> {
    let report = Search::new(&CLAIM).seed(1).run()?;
    println!("{} after {} cases", report.verdict(), report.cases);
    report.witness.inspect(|witness| println!("{witness}"));
    Ok(())
}
