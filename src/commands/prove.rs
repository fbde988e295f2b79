//! `ictd prove`: what a built-in construction runs, for every size and depth.
//!
//! ```
//! use ictd::commands::prove::Request;
//! use ictd::prove::ProofVerdict;
//!
//! let outcome = Request::new("td").run(&Default::default())?;
//! assert_eq!(outcome.proof.verdict(), ProofVerdict::Proved);
//! # Ok::<(), ictd::Error>(())
//! ```

use std::path::PathBuf;

use serde::Serialize;

use super::ParamsSpec;
use crate::control::Control;
use crate::error::Result;
use crate::model::Model;
use crate::prove::{Proof, Theorem};

/// A built-in theorem to prove. For one of your own, see [`Theorem`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Request {
    /// The name of the theorem, which is that of its construction.
    pub name: String,
    /// A folder for a Lake project in which Lean checks the theorem.
    pub lean: Option<PathBuf>,
}

/// The answer to a [`Request`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Outcome {
    /// The statement and the verdict.
    #[serde(flatten)]
    pub proof: Proof,
    /// The file with the statement in Lean, if one was written.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lean: Option<PathBuf>,
}

impl Request {
    /// A request that writes no file.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), lean: None }
    }

    /// Proves the theorem, and writes the project if a folder is named.
    pub fn run(&self, control: &Control) -> Result<Outcome> {
        let proof = Theorem::built_in(&self.name)?.prove(control)?;
        let lean = self.lean.as_ref().map(|folder| proof.save_lean(folder)).transpose()?;
        Ok(Outcome { proof, lean })
    }
}

/// The model of some parameters, by which the Python package names the model of a theorem.
#[doc(hidden)]
pub fn model_of(params: &ParamsSpec) -> Result<Model> {
    Ok(params.read(&Control::default())?.model().clone())
}
