//! A witness with what a reader needs to weigh it: how J goes with depth, and where it ends.

use std::fmt;

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use super::witness::{Origin, Witness};
use crate::claim::{Comparison, InTheLimit, Proposition, neu_name};
use crate::control::Control;
use crate::error::{ErrorKind, Result};
use crate::update::{Loss, Neu};

const DEPTHS: [usize; 6] = [1, 2, 4, 8, 16, 32];
const DIGITS: usize = 3;
/// A task that stands for more images than this under a symmetry gets no curve.
const MOST_IMAGES: usize = 48;

/// A witness that has just been decided. It displays as a few lines.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Evidence {
    /// The witness.
    pub witness: Witness,
    /// The claim that it refutes, in words.
    pub statement: String,
    /// J on its task at a few depths. It is empty for per-layer parameters, which have no other depth,
    /// for a model with no NEU, and for a task that is mixed with many permutations of its features.
    pub curve: Vec<DepthPoint>,
    /// For a refuted bound, what J does as the depth grows, if that is decided for such a θ.
    pub in_the_limit: Option<InTheLimit>,
    pub(crate) comparison: Comparison,
}

/// J at one depth.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct DepthPoint {
    /// The number of layers.
    pub depth: usize,
    /// Three certain digits of J, or the word `overflows` or `undecided`, which ends the curve.
    pub neu: String,
}

impl Evidence {
    /// The evidence but for the curve. `comparison` is how `claim` fails on `witness`.
    pub(crate) fn new(
        witness: Witness,
        comparison: Comparison,
        claim: &Proposition,
        control: &Control,
    ) -> Result<Self> {
        let mut losses = claim.scope.bounded_losses.to_vec();
        // The loss under which the bound fails comes first.
        losses.retain(|loss| Some(*loss) != comparison.loss);
        losses.splice(0..0, comparison.loss.filter(|_| !claim.scope.bounded_losses.is_empty()));
        Ok(Self {
            in_the_limit: InTheLimit::of(&witness.case, &losses, &control.silent())?,
            statement: claim.wording(witness.has_own_params()),
            witness: Witness { finding: comparison.to_string(), ..witness },
            curve: Vec::new(),
            comparison,
        })
    }

    /// The loss of the curve: the one that the finding speaks of, or else TD.
    pub fn loss(&self) -> Loss {
        self.comparison.loss.unwrap_or_default()
    }

    pub(crate) fn with_curve(mut self, control: &Control) -> Result<Self> {
        let case = &self.witness.case;
        let has_neu =
            self.witness.origin != Origin::Placeholder && case.params.model().check_outputs_value().is_ok();
        let images = case.symmetry.map_or(1, |symmetry| symmetry.order(case.task.dimension()));
        if !has_neu || !case.params.looped || images > MOST_IMAGES {
            return Ok(self);
        }
        let tasks = case.tasks()?;
        for (done, depth) in DEPTHS.into_iter().enumerate() {
            control.report("J at other depths", done, DEPTHS.len());
            let neu = Neu::new(&case.params, [depth]).loss(self.loss()).context(case.context.clone());
            let digits = neu
                .control(&control.silent())
                .certified(&tasks, DIGITS)
                .map(|results| results[0].neu.digits(DIGITS));
            control.check()?;
            let neu = match &digits {
                Ok(Some(digits)) => digits,
                Err(error) if error.kind() == ErrorKind::Overflow => "overflows",
                _ => "undecided",
            };
            self.curve.push(DepthPoint { depth, neu: neu.into() });
            if digits.is_err() {
                break;
            }
        }
        Ok(self)
    }

    /// The curve as two rows, each with its name first. There are none if it is empty.
    pub(crate) fn curve_rows(&self) -> Option<[Vec<String>; 2]> {
        let row = |name: &str, cell: fn(&DepthPoint) -> String| {
            [name.into()].into_iter().chain(self.curve.iter().map(cell)).collect()
        };
        let rows = [
            row("depth", |point| point.depth.to_string()),
            row(&neu_name(self.loss()), |point| point.neu.clone()),
        ];
        (!self.curve.is_empty()).then_some(rows)
    }

    /// The keys `witness`, `curve` and `in_the_limit`, which are null if there is no evidence.
    pub(crate) fn serialize_keys<S: Serializer>(
        evidence: &Option<Self>,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        let (evidence, mut map) = (evidence.as_ref(), serializer.serialize_map(None)?);
        map.serialize_entry("witness", &evidence.map(|evidence| &evidence.witness))?;
        map.serialize_entry("curve", &evidence.map(|evidence| &evidence.curve))?;
        map.serialize_entry("in_the_limit", &evidence.and_then(|evidence| evidence.in_the_limit.as_ref()))?;
        map.end()
    }
}

impl fmt::Display for Evidence {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.witness.fmt(formatter)?;
        if let Some(rows) = self.curve_rows() {
            let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
            for row in &rows {
                let cell = |(column, cell): (usize, &String)| format!("{cell:0$}  ", width(column));
                write!(formatter, "\n{}", row.iter().enumerate().map(cell).collect::<String>().trim_end())?;
            }
        }
        self.in_the_limit.as_ref().map_or(Ok(()), |limit| write!(formatter, "\n{limit}"))
    }
}
