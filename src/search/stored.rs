//! A witness as JSON.

use std::path::Path;

use nalgebra::DMatrix;
use num_traits::{One, Zero};
use serde::{Deserialize, Serialize, Serializer};
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};

use super::witness::{Origin, Witness};
use crate::claim::{Case, Drawn, Draws, SCALE, Symmetry};
use crate::error::{Error, Result};
use crate::files;
use crate::model::Params;
use crate::number::{Rational, sum};
use crate::task::Task;

const KIND: &str = "witness";

/// What a file says that it is.
#[derive(Deserialize)]
pub struct Stamp {
    pub format: Option<String>,
    pub version: Option<u64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Stored<'a> {
    #[serde(rename = "format")]
    _format: String,
    version: u64,
    claim: String,
    without: Vec<String>,
    own_params: bool,
    finding: String,
    depth: usize,
    context: String,
    /// Version 1's only drawn number.
    scale: Option<String>,
    #[serde(default)]
    drawn: Map<String, Value>,
    /// How versions 1 and 2 say that the symmetry is `signs`.
    #[serde(default)]
    symmetric: bool,
    symmetry: Option<Symmetry>,
    policy: Option<Value>,
    #[serde(borrow)]
    task: &'a RawValue,
    #[serde(borrow)]
    params: Option<&'a RawValue>,
}

impl Witness {
    /// Writes the witness to a `.json` file.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<()> {
        files::Writer::default().named(path, &["json"])?.write(self.to_json())
    }

    /// Reads a witness that [`write`](Self::write) or `ictd search --out` stored.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::from_json(&files::read_text(path)?).map_err(|error| error.at(path.display()))
    }

    /// The text of its file.
    pub fn to_json(&self) -> String {
        files::json_text(&self.to_value())
    }

    fn to_value(&self) -> Value {
        let (case, drawn) = (&self.case, self.case.drawn());
        let mut body = json!({
            "claim": self.claim, "without": self.without, "own_params": self.has_own_params(),
            "finding": self.finding, "depth": case.depth, "context": case.context.to_string(),
        });
        for (name, matrix) in &drawn {
            body["drawn"][name] = if matrix.len() == 1 { json!(matrix[0]) } else { rows(matrix) };
        }
        if let Some(symmetry) = case.symmetry {
            body["symmetry"] = json!(symmetry);
        }
        if let Some(policy) = &case.policy {
            body["policy"] = rows(policy);
        }
        body["task"] = files::task_to_json(&case.task);
        if self.origin != Origin::Placeholder {
            body["params"] = files::params_to_json(&case.params);
        }
        files::stamp(KIND, body)
    }

    /// The witness that `text` holds.
    pub fn from_json(text: &str) -> Result<Self> {
        let malformed = |error: serde_json::Error| {
            Error::input(format!("{error}; give a witness as `ictd search` writes it with ⟦out⟧"))
        };
        let stamp: Stamp = serde_json::from_str(text).map_err(malformed)?;
        files::check_stamp(KIND, stamp.format.as_deref(), stamp.version)?;
        let stored: Stored<'_> = serde_json::from_str(text).map_err(malformed)?;
        let mut drawn = Vec::new();
        if let Some(scale) = &stored.scale {
            let scale: Rational = scale.parse().map_err(|error: Error| error.at("scale"))?;
            if scale.is_zero() {
                return Err(Error::input("scale is 0, but Q is divided by it; give any other number"));
            }
            drawn.push(Drawn::new(SCALE.into(), DMatrix::from_element(1, 1, scale)));
        }
        for (name, value) in &stored.drawn {
            drawn.push(Drawn::new(
                name.clone(),
                matrix(value).map_err(|error| error.at(format!("drawn: {name}")))?,
            ));
        }
        let task = files::task_from_json(stored.task).map_err(|error| error.at("task"))?;
        let (origin, params) = match stored.params {
            Some(params) => {
                let params = files::params_from_json(params).map_err(|error| error.at("params"))?;
                (if stored.own_params { Origin::User } else { Origin::Claim }, params)
            }
            None if stored.version > 1 && !stored.own_params => {
                (Origin::Placeholder, Params::td(task.dimension())?)
            }
            None => return Err(malformed(serde::de::Error::missing_field("params"))),
        };
        let symmetry = stored.symmetry.or(stored.symmetric.then_some(Symmetry::Signs));
        let policy = stored
            .policy
            .map(|rows| policy_of(&task, &rows).map_err(|error| error.at("policy")))
            .transpose()?;
        let (context, depth, draws) = (stored.context.parse()?, stored.depth, Draws::stored(drawn));
        Ok(Self {
            claim: stored.claim,
            without: stored.without.iter().map(|name| name.parse()).collect::<Result<_>>()?,
            origin,
            case: Case { task, params, context, depth, draws, symmetry, policy },
            finding: stored.finding,
        })
    }
}

/// The stored policy, if `task` is a reward process on the state-action pairs under it.
fn policy_of(task: &Task, stored: &Value) -> Result<DMatrix<Rational>> {
    let policy = matrix(stored)?;
    let actions = policy.ncols();
    let is_distribution = |state: usize| {
        let row = policy.row(state);
        row.iter().all(|share| *share >= Rational::zero()) && sum(row.iter()).is_one()
    };
    // The chance of reaching a state is shared among its pairs as the policy says.
    let follows_policy = |from: usize, to: usize| {
        let (state, action) = (to / actions, to % actions);
        let reaching = sum(task.transitions.view((from, state * actions), (1, actions)).iter());
        task.transitions[(from, to)] == reaching * policy[(state, action)].clone()
    };
    let pairs = task.states();
    let fits = policy.len() == pairs
        && (0..policy.nrows()).all(is_distribution)
        && (0..pairs).all(|from| (0..pairs).all(|to| follows_policy(from, to)));
    if !fits {
        return Err(Error::input("the task is not that of the state-action pairs of an MDP under it"));
    }
    Ok(policy)
}

fn rows(matrix: &DMatrix<Rational>) -> Value {
    matrix.row_iter().map(|row| json!(row.iter().collect::<Vec<_>>())).collect()
}

/// A number, or a list of equally long rows of them.
fn matrix(value: &Value) -> Result<DMatrix<Rational>> {
    let number = |value: &Value| value.as_str().map_or_else(|| value.to_string().parse(), str::parse);
    let Some(rows) = value.as_array() else { return Ok(DMatrix::from_element(1, 1, number(value)?)) };
    let rows: Vec<&[Value]> = rows.iter().map(|row| row.as_array().map_or(&[][..], Vec::as_slice)).collect();
    let columns = rows.first().map_or(0, |row| row.len());
    if columns == 0 || rows.iter().any(|row| row.len() != columns) {
        return Err(Error::input("give a number, or a list of rows that are equally long"));
    }
    let entries: Vec<Rational> = rows.iter().copied().flatten().map(number).collect::<Result<_>>()?;
    Ok(DMatrix::from_row_slice(rows.len(), columns, &entries))
}

/// As in its file.
impl Serialize for Witness {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.to_value().serialize(serializer)
    }
}
