//! The file that holds the tasks and the boxes of some equilibria, and its check.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::json;
use serde_json::value::RawValue;

use super::found::Equilibrium;
use crate::control::Control;
use crate::equilibrium::{Free, Proof, Region, Setting, Survey, Symmetry, Training, Verdict};
use crate::error::{Error, Result};
use crate::files;
use crate::meter::Stage;
use crate::number::{Rational, Ring, Rounding};
use crate::task::{Context, Task};
use crate::update::Loss;

/// The `format` of a certificate.
pub const FORMAT: &str = "ictd-equilibrium";
const KIND: &str = "equilibrium";

/// What a fresh check of a certificate finds. It displays as a sentence or a few.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Replayed {
    /// Whether all that it states was proved again.
    pub confirmed: bool,
    /// What was proved of each equilibrium, or else the one thing that was not.
    pub findings: Vec<String>,
}

/// Read before the rest, as a newer version may have keys that this one does not know.
#[derive(Deserialize)]
struct Stamp {
    format: String,
    version: u64,
}

/// A whole certificate. A key that is not checked would seem confirmed too, so none is allowed.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Certificate<'a> {
    #[serde(rename = "format")]
    _format: String,
    version: u64,
    loss: Loss,
    context: Context,
    free: Free,
    /// Version 1 had only `signs`, and no key for it.
    #[serde(default)]
    symmetry: Symmetry,
    #[serde(borrow)]
    tasks: Vec<&'a RawValue>,
    // The first equilibrium has its keys at the top of the file, where `--params` finds them.
    depth: usize,
    verdict: Verdict,
    radius: Rational,
    msve: Interval,
    #[serde(borrow)]
    params: &'a RawValue,
    #[serde(borrow, default)]
    others: Vec<Statement<'a>>,
}

/// What a certificate states of one equilibrium.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Statement<'a> {
    depth: usize,
    verdict: Verdict,
    radius: Rational,
    msve: Interval,
    #[serde(borrow)]
    params: &'a RawValue,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Interval {
    lo: Rational,
    hi: Rational,
}

pub(super) fn text(training: &Training, equilibria: &[Equilibrium]) -> Option<String> {
    let mut statements = equilibria.iter().filter_map(|own| {
        let (radius, params) = (own.radius.as_ref()?.decimal(3, Rounding::Up), files::params_to_json(own.params.as_ref()?));
        Some(json!({ "depth": own.depth, "verdict": own.verdict, "radius": radius, "msve": own.msve, "params": params }))
    });
    let (mut body, setting) = (statements.next()?, &training.setting);
    body["loss"] = json!(setting.loss);
    body["context"] = json!(setting.context);
    body["symmetry"] = json!(setting.symmetry);
    body["free"] = json!(setting.free);
    body["others"] = statements.collect();
    body["tasks"] = training.tasks.iter().map(files::task_to_json).collect();
    Some(files::json_text(&files::stamp(KIND, body)))
}

/// Proves afresh what the `text` of a certificate states, from its tasks and its boxes alone.
pub fn replay(text: &str, control: &Control) -> Result<Replayed> {
    let malformed = |error| Error::input(format!("{error}; give a certificate as `equilibrium` writes it"));
    let stamp: Stamp = serde_json::from_str(text).map_err(malformed)?;
    files::check_stamp(KIND, Some(&stamp.format), Some(stamp.version))?;
    let Certificate {
        version,
        loss,
        context,
        free,
        symmetry,
        tasks,
        depth,
        verdict,
        radius,
        msve,
        params,
        others,
        ..
    } = serde_json::from_str(text).map_err(malformed)?;
    let first = Statement { depth, verdict, radius, msve, params };
    let statements: Vec<_> = std::iter::once(first).chain(others).collect();
    let task = |(index, raw): (usize, &RawValue)| {
        files::task_from_json(raw).map_err(|error| error.at(format!("task {index}")))
    };
    let tasks: Vec<Task> = tasks.into_iter().enumerate().map(task).collect::<Result<_>>()?;
    let deepest = statements.iter().map(|statement| statement.depth).fold(0, usize::max);
    let training = Training::new(&tasks, Setting { loss, context, free, symmetry }, deepest, control)?;

    let (mut findings, stage) = (Vec::new(), Stage::new(control, "equilibria", statements.len()));
    for statement in &statements {
        let at_depth = |finding: String| format!("at depth {}, {finding}", statement.depth);
        match statement.check(&training, version, control)? {
            Ok(finding) => findings.push(at_depth(finding)),
            Err(fault) => return Ok(Replayed { confirmed: false, findings: vec![at_depth(fault)] }),
        }
        stage.advance(1)?;
    }
    Ok(Replayed { confirmed: true, findings })
}

impl Statement<'_> {
    /// What was proved again, or else what was not.
    fn check(&self, training: &Training, version: u64, control: &Control) -> Result<Result<String, String>> {
        let (space, params) =
            (&training.space, files::params_from_json(self.params).map_err(|error| error.at("params"))?);
        params.check_fit(space.dimension, self.depth)?;
        let centre = params.model().is_standard().then(|| space.nearest(params.layer(0)));
        let Some(centre) = centre.filter(|centre| space.params(centre) == params) else {
            return Ok(Err(format!("θ is not one that `{}` describes, with a corner of 1", space.free)));
        };
        let (survey, region) =
            (Survey::new(training, self.depth, control), Region { centre, radius: self.radius.clone() });
        let Some(proof) = survey.prove(&region)? else {
            return Ok(Err("the box cannot be shown to hold exactly one zero of Δ".into()));
        };
        let (verdict, stated) = (proof.verdict, self.verdict);
        // Version 1 came from wider enclosures, and what it left undecided may now be decided.
        if verdict != stated && (version, stated) != (1, Verdict::Undecided) {
            let held_the_corner = version == 1 && space.free == Free::Blocks;
            let cause =
                if held_the_corner { "; version 1 held P's corner still, but training moves it" } else { "" };
            return Ok(Err(format!("the verdict on the zero is `{verdict}`, and not `{stated}`{cause}")));
        }
        // Another version may have rounded otherwise. A smaller box around the same zero has a narrower MSVE.
        let inner = Region { radius: region.radius.times(&Rational::new(1, 32)), ..region };
        if !self.encloses_msve(&proof)
            && !survey.prove(&inner)?.is_some_and(|inner| self.encloses_msve(&inner))
        {
            return Ok(Err(format!("the MSVE is {}, and not certainly between the stated ends", proof.msve)));
        }
        let (radius, directions) = (self.radius.decimal(3, Rounding::Up), space.size());
        let scale = if proof.is_dissipative { "" } else { " when P's corner is 1" };
        Ok(Ok(format!(
            "exactly one zero is in the box of radius {radius} around θ, in {directions} free directions; it is {verdict}{scale}, and its MSVE is {}",
            proof.msve
        )))
    }

    fn encloses_msve(&self, proof: &Proof) -> bool {
        self.msve.lo <= *proof.msve.lo() && *proof.msve.hi() <= self.msve.hi
    }
}

impl fmt::Display for Replayed {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verdict = if self.confirmed { "confirmed" } else { "rejected" };
        let lines: Vec<_> = self.findings.iter().map(|finding| format!("{verdict}: {finding}")).collect();
        formatter.write_str(&lines.join("\n"))
    }
}
