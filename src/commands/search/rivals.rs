//! θ^TD beside its rivals, as results.

use serde::Serialize;

use crate::claim::neu_name;
use crate::commands::{TasksSpec, Value};
use crate::control::Control;
use crate::error::Result;
use crate::limits;
use crate::number::{Bounds, Rational};
use crate::report::Table;
use crate::search;
use crate::update::Loss;

const DEPTHS: [usize; 6] = [1, 2, 4, 8, 16, 32];
/// The losses of `global-minimizer`.
pub(super) const LOSSES: [Loss; 2] = [Loss::Td, Loss::Mc];

/// θ^TD and the best rival of each kind, under one loss at one depth.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Contest {
    /// The loss.
    pub loss: Loss,
    /// The number of layers.
    pub depth: usize,
    /// The bound on θ^TD's J, if the tasks are in the standard setting.
    pub bound: Option<Value>,
    /// θ^TD.
    pub td: Entrant,
    /// The rivals, which are found in floats. Their figures are certified.
    pub rivals: Vec<Entrant>,
}

/// The best parameters of one kind.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Entrant {
    /// How they were found.
    pub kind: &'static str,
    /// Their J.
    pub neu: Value,
    /// Their MSVE.
    pub msve: Value,
}

pub(super) fn hold_contests(tasks: &TasksSpec, seed: u64, control: &Control) -> Result<Vec<Contest>> {
    let source = tasks.open::<Rational>(control)?;
    let first = source.task(0)?;
    let size = source.count().saturating_mul(first.states().max(first.dimension()).pow(3));
    limits::at_most(
        size,
        limits::CONTEST_SIZE,
        "tasks × max(states, features)³ for the rivals",
        "use fewer or smaller tasks",
    )?;
    let tasks = (0..source.count()).map(|index| source.task(index)).collect::<Result<_>>()?;
    let value = |bounds: Bounds| Value::Certified { bounds, digits: 5 };
    let entrant = |search::Entrant { kind, neu, msve }| Entrant { kind, neu: value(neu), msve: value(msve) };
    let mut contests = Vec::new();
    for loss in LOSSES {
        control.report("rivals", contests.len(), LOSSES.len() * DEPTHS.len());
        for search::Contest { depth, slack, td, rivals } in
            search::contest(&tasks, loss, &DEPTHS, seed, control)?
        {
            let (bound, rivals) =
                (slack.map(|slack| value(slack.into())), rivals.into_iter().map(entrant).collect());
            contests.push(Contest { loss, depth, bound, td: entrant(td), rivals });
        }
    }
    Ok(contests)
}

/// The caption and the table of the contests under `loss`, if there are any.
pub(super) fn table(contests: &[Contest], loss: Loss, tasks: &str) -> Option<(String, Table)> {
    let row = |contest: &Contest, first: [String; 2], cell: fn(&Entrant) -> String| {
        first
            .into_iter()
            .chain([&contest.td].into_iter().chain(&contest.rivals).map(cell))
            .collect::<Vec<_>>()
    };
    let headings = row(contests.first()?, ["depth".into(), "bound".into()], |entrant| entrant.kind.into());
    let rows = contests.iter().filter(|contest| contest.loss == loss).map(|contest| {
        let first = [
            contest.depth.to_string(),
            contest.bound.as_ref().map_or("none".into(), |bound| bound.rounded(3)),
        ];
        row(contest, first, |entrant| format!("{} | {}", entrant.neu.rounded(3), entrant.msve.rounded(3)))
    });
    let caption =
        format!("{} | MSVE of θ^TD and of the best rival of each kind, on {tasks}:", neu_name(loss));
    Some((caption, Table::new(headings, rows)))
}
