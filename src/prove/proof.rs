//! The verdict on a theorem.

use std::fmt;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::algebra::Facts;
use super::induction::{Identity, Induction};
use super::leftover::{Leftover, leftovers};
use super::page::wrapped;
use super::refute::refute;
use super::theorem::Theorem;
use super::witness::Counterexample;
use crate::control::Control;
use crate::error::{Error, ErrorKind, Result};
use crate::files::Writer;

/// The failures that a proof's text shows.
const SHOWN_FAILURES: usize = 6;

choices! {
    /// What became of a theorem.
    pub enum ProofVerdict ("verdict") {
        /// Both identities of its induction hold, so it is true for every size and depth.
        Proved,
        /// It is false on a case in exact numbers.
        Refuted,
        /// Its induction fails or is too large, and no case was found on which it is false.
        Undecided,
    }
}

/// The result of [`Theorem::prove`]. It prints as the statement, and then the verdict with its grounds.
#[derive(Clone, Debug, Serialize)]
pub struct Proof {
    #[serde(skip)]
    theorem: Theorem,
    name: String,
    verdict: ProofVerdict,
    reason: String,
    statement: String,
    leftovers: Vec<Leftover>,
    witness: Option<Counterexample>,
    latex: Option<String>,
}

impl Theorem {
    /// Decides the two identities of the theorem's induction, and looks for a counterexample if one fails.
    pub fn prove(&self, control: &Control) -> Result<Proof> {
        let mut proof = Proof {
            theorem: self.clone(),
            name: self.name.clone(),
            verdict: ProofVerdict::Undecided,
            reason: String::new(),
            statement: self.statement(control)?,
            leftovers: Vec::new(),
            witness: None,
            latex: None,
        };
        let induction = match Induction::new(self, Facts::All, control) {
            Ok(induction) => induction,
            Err(error) if error.kind() == ErrorKind::Cancelled => return Err(error),
            Err(error) => return Ok(Proof { reason: format!("The prover stopped: {error}."), ..proof }),
        };
        if induction.failures().next().is_none() {
            let reason = "The start gives the first prompt, and one layer takes the prompt of any state to that of \
                the next. Both identities hold symbolically, so they hold at every size.";
            let latex = Some(self.latex(control)?);
            return Ok(Proof { verdict: ProofVerdict::Proved, reason: reason.into(), latex, ..proof });
        }
        proof.leftovers = leftovers(self, &induction, control)?;
        proof.witness = refute(self, &induction, control)?;
        (proof.verdict, proof.reason) = match proof.witness {
            Some(_) => (
                ProofVerdict::Refuted,
                "The induction fails, and the statement is false on the case below.".into(),
            ),
            None => (ProofVerdict::Undecided, why_undecided(&induction)),
        };
        Ok(proof)
    }
}

fn why_undecided(induction: &Induction<'_>) -> String {
    let mut reason =
        String::from("The induction fails, but no small case was found on which the statement is false.");
    if induction.failures().any(|failure| failure.identity == Identity::Step) {
        reason += " The step must hold at every state, even one that the start never reaches. So if a state keeps a \
            special form, write that form in its place.";
    }
    if induction.failures().any(|failure| induction.algebra.has_opaque_part(&failure.leftover)) {
        reason += " The prover treats exp, tanh, |a|, 1/a, the masks and the discounts as unknown functions, so it does \
            not use rules such as exp(a + b) = exp(a)·exp(b) or a/a = 1. Write these parts as the heads compute them.";
    }
    reason
}

impl Proof {
    /// The theorem.
    pub fn theorem(&self) -> &Theorem {
        &self.theorem
    }

    /// The verdict.
    pub fn verdict(&self) -> ProofVerdict {
        self.verdict
    }

    /// Where the induction fails.
    pub fn leftovers(&self) -> &[Leftover] {
        &self.leftovers
    }

    /// The case on which the theorem is false, if it is refuted.
    pub fn witness(&self) -> Option<&Counterexample> {
        self.witness.as_ref()
    }

    /// The theorem and its induction, for a paper. It is an error unless the theorem is proved.
    pub fn latex(&self) -> Result<&str> {
        self.latex.as_deref().ok_or_else(|| self.not_proved("LaTeX"))
    }

    /// Writes a Lake project in which Lean checks the theorem, and gives the path of its statement.
    pub fn save_lean(&self, folder: impl AsRef<Path>) -> Result<PathBuf> {
        if self.verdict != ProofVerdict::Proved {
            return Err(self.not_proved("Lean"));
        }
        crate::lean::forward(&self.theorem)?.save(folder, &Writer::default())
    }

    fn not_proved(&self, what: &str) -> Error {
        Error::input(format!(
            "`{}` is {}, and only a proved theorem is written as {what}",
            self.name, self.verdict
        ))
    }
}

impl fmt::Display for Proof {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, verdict, statement, reason, .. } = self;
        let reason = format!("Verdict: {verdict}. {reason}");
        write!(
            formatter,
            "{name}: {verdict}\n\n{statement}\n\n{}",
            wrapped(reason.split(' '), 100).join("\n")
        )?;
        for leftover in self.leftovers.iter().take(SHOWN_FAILURES) {
            write!(formatter, "\n\n{}", leftover.text)?;
        }
        if self.leftovers.len() > SHOWN_FAILURES {
            write!(formatter, "\n\nIt fails in {} more places.", self.leftovers.len() - SHOWN_FAILURES)?;
        }
        self.witness.iter().try_for_each(|witness| write!(formatter, "\n\n{witness}"))
    }
}
