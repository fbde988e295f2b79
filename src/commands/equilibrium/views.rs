//! The equilibria as text, JSON and LaTeX.

use std::fmt;

use super::found::{Eigenvalue, Equilibrium};
use super::outcome::{Followed, Outcome};
use crate::commands::Value;
use crate::equilibrium::{Arrival, Free, Setting, Symmetry, Verdict};
use crate::number::{Rounding, print};
use crate::report::{Table, columns};

/// A column of the table: its heading, and the cell of an equilibrium if it has one.
type Column<'a> = (&'a str, Box<dyn Fn(&Equilibrium) -> Option<String>>);

impl Outcome {
    /// What was followed, in a sentence.
    pub fn heading(&self) -> String {
        let Followed { start, task_count, training, .. } = &*self.followed;
        let (Setting { loss, context, free, symmetry }, size) = (&training.setting, training.space.size());
        let tasks = if *task_count == 1 { "task with its" } else { "tasks with their" };
        let others = match symmetry {
            Symmetry::Signs => "signed permutations",
            Symmetry::States => "states relabelled in every way",
        };
        let free = match (free, symmetry) {
            (Free::Blocks, Symmetry::Signs) => "the 4 blocks".into(),
            (Free::Blocks, Symmetry::States) => format!("{size} directions of the blocks"),
            (Free::Sparse, _) => format!("{size} sparse directions"),
        };
        let loss = loss.title();
        format!("{task_count} {tasks} {others}, {loss} loss, {context} context, {free} free, from {start}.")
    }

    /// The name of each of an equilibrium's [`blocks`](Equilibrium::blocks).
    pub fn block_names(&self) -> &'static [&'static str] {
        self.followed.training.space.block_names()
    }

    /// A row for each equilibrium. Every digit is certain, but for the cosine and the share of the starts.
    pub fn table(&self) -> Table {
        let number = |value: Option<&Value>| value.map(|value| value.rounded(5));
        let mut columns: Vec<Column<'_>> = vec![
            ("depth", Box::new(|own| Some(own.depth.to_string()))),
            ("verdict", Box::new(|own| Some(own.verdict.to_string()))),
        ];
        for (index, name) in self.block_names().iter().enumerate() {
            columns.push((name, Box::new(move |own| number(own.blocks.as_ref()?.get(index)))));
        }
        columns.push(match self.followed.training.setting.symmetry {
            Symmetry::Signs => ("alignment", Box::new(|own| Some(print::float(own.alignment?, 4)))),
            Symmetry::States => ("ictd_cosine", Box::new(|own| Some(print::float(own.ictd_cosine?, 6)))),
        });
        columns.push(("MSVE", Box::new(move |own| number(own.msve.as_ref()))));
        columns.push(("θ^TD's MSVE", Box::new(move |own| number(own.td_msve.as_ref()))));
        columns.push(("more layers", Box::new(|own| Some(own.more_layers.as_ref()?.effect.to_string()))));
        if self.followed.starts.len() > 1 {
            let starts =
                |own: &Equilibrium| format!("{} ({})", own.starts.reached, print::percent(own.starts.share));
            columns.push(("starts", Box::new(move |own| Some(starts(own)))));
        }
        let row = |own| columns.iter().map(|(_, cell)| cell(own).unwrap_or_else(|| "-".into())).collect();
        Table::new(columns.iter().map(|(heading, _)| heading), self.equilibria.iter().map(row))
    }

    /// The lines that go with the table: what was proved of each row, and what became of the other starts.
    pub fn remarks(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for same in self.depths() {
            let (depth, starts) = (same[0].depth, same[0].starts);
            for (index, own) in same.iter().enumerate() {
                let row = if same.len() > 1 { format!(", row {}", index + 1) } else { String::new() };
                lines.push(format!("depth {depth}{row}: {}", what_is_proved(own)));
                lines.extend(details(own).map(|detail| format!("  {detail}")));
            }
            if starts.total > 1 {
                lines.push(format!(
                    "depth {depth}: in f64, {} of {} starts diverged and {} did not settle; there may be other equilibria",
                    starts.diverged, starts.total, starts.unsettled
                ));
            }
        }
        let has_any = |test: fn(&Equilibrium) -> bool| self.equilibria.iter().any(test);
        let setting = &self.followed.training.setting;
        if setting.symmetry == Symmetry::States && has_any(|own| own.params.is_some()) {
            lines.push(
                "One-hot features leave directions of θ that change no output. They were taken out.".into(),
            );
        }
        if setting.free == Free::Blocks && has_any(|own| own.verdict == Verdict::Stable) {
            lines.push(
                "Only the blocks and P's corner were free. A stable zero may repel in the other sparse entries.".into(),
            );
        }
        lines
    }

    /// One line of JSON for each equilibrium.
    pub fn json_lines(&self) -> String {
        self.equilibria.iter().map(|own| serde_json::json!(own).to_string()).collect::<Vec<_>>().join("\n")
    }

    /// The table as LaTeX, under the heading and the remarks as comments.
    pub fn latex(&self) -> String {
        self.table().latex(&format!("{}\n{}", self.heading(), self.remarks().join("\n")))
    }
}

/// The heading, the table and the remarks.
impl fmt::Display for Outcome {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(
            &[self.heading(), columns(&self.table().lines()), self.remarks().join("\n")].join("\n\n"),
        )
    }
}

fn what_is_proved(own: &Equilibrium) -> String {
    let reason = own.reason.as_deref().unwrap_or_default();
    let Some(radius) = &own.radius else { return reason.into() };
    let (radius, directions) = (radius.decimal(3, Rounding::Up), own.directions);
    let scale = if own.dissipative { "at every scale" } else { "when P's corner is 1" };
    let fate = match own.verdict {
        Verdict::Stable => format!("it attracts in all {directions} free directions, {scale}"),
        Verdict::Unstable => format!("it repels in some direction {scale}"),
        Verdict::Undecided => format!("{scale}, {reason}"),
    };
    format!("certified: exactly one zero in a box of radius {radius}, and {fate}")
}

/// What else a reader should know of one row.
fn details(own: &Equilibrium) -> impl Iterator<Item = String> {
    let arrival = own.arrival.as_ref().filter(|_| !own.dissipative).map(|Arrival { corner, verdict }| {
        let corner = corner.decimal(3, Rounding::Nearest);
        format!("the flow in f64 arrived with a corner of {corner}; at that scale the certified verdict is {verdict}")
    });
    let shape = (own.params.is_some() && !own.block_shaped).then(|| {
        "it lacks the shape of the blocks, and the table shows the nearest point that has it".into()
    });
    let eigenvalues =
        (!own.eigenvalues.is_empty()).then(|| format!("eigenvalues in f64: {}", listed(&own.eigenvalues)));
    [eigenvalues, arrival, shape, own.more_layers.as_ref().map(ToString::to_string)].into_iter().flatten()
}

/// Four digits of each, with a conjugate pair as one, and repeats counted.
fn listed(eigenvalues: &[Eigenvalue]) -> String {
    let short = |number: f64| print::float(number, 4);
    let shown = eigenvalues.iter().filter_map(|&Eigenvalue { re, im }| match im / re.abs() {
        ..-1e-4 => None,
        1e-4.. => Some(format!("{} ± {}i", short(re), short(im))),
        _ => Some(short(re)),
    });
    let counted = |same: &[String]| {
        if same.len() > 1 { format!("{} (×{})", same[0], same.len()) } else { same[0].clone() }
    };
    shown.collect::<Vec<_>>().chunk_by(|a, b| a == b).map(counted).collect::<Vec<_>>().join(", ")
}
