//! The equilibria that were found, as text, as figures and as a certificate.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;
use serde::Serialize;

use super::certificate;
use super::found::{Eigenvalue, Equilibrium};
use crate::commands::Value;
use crate::control::Control;
use crate::equilibrium::{Free, Mixture, Survey, Verdict};
use crate::error::{Error, Result};
use crate::files;
use crate::number::Rounding;
use crate::report::{DepthMark, Figure, FlowMark, Table, equilibria_figure, flow_figure};

/// The values of a and of b from which a figure's extra paths start, with c = e = 0.
const GRID: [[f64; 4]; 2] = [[-1.75, -1.25, -0.75, -0.25], [0.0, 0.75, 1.5, 2.25]];

/// Where the starts ended. There may be equilibria that no start reached.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Outcome {
    /// In the order of the depths, and at each the most visited first. A depth has at least one.
    pub equilibria: Vec<Equilibrium>,
    #[serde(skip)]
    pub(super) setting: Arc<Setting>,
}

pub(super) struct Setting {
    pub origin: Vec<(&'static str, String)>,
    /// The number of tasks that were given.
    pub count: usize,
    /// The blocks of the first few starts.
    pub starts: Vec<Vec<f64>>,
    pub mixture: Mixture,
}

impl Setting {
    pub const DRAWN: usize = 64;
}

impl fmt::Debug for Setting {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.origin.fmt(formatter)
    }
}

impl Outcome {
    /// Whether each depth has an equilibrium that is stable or unstable.
    pub fn is_decided(&self) -> bool {
        self.depths().all(|same| same.iter().any(|own| own.verdict != Verdict::Undecided))
    }

    /// What was followed, in a sentence.
    pub fn heading(&self) -> String {
        let Setting { origin, count, mixture, .. } = &*self.setting;
        let (loss, context) = (mixture.loss.title(), &mixture.context);
        let free = match mixture.space.free {
            Free::Blocks => "the 4 blocks".into(),
            Free::Sparse => format!("{} sparse directions", mixture.space.size()),
        };
        let (tasks, start) =
            (if *count == 1 { "task with its" } else { "tasks with their" }, &origin[origin.len() - 1].1);
        format!(
            "{count} {tasks} signed permutations, {loss} loss, {context} context, {free} free, from {start}."
        )
    }

    /// A row for each equilibrium. Every digit is certain, but for the alignment and the share.
    pub fn table(&self) -> Table {
        let has_many = self.setting.starts.len() > 1;
        let headings = ["depth", "verdict", "a", "b", "c", "e", "alignment", "MSVE", "θ^TD's MSVE", "starts"];
        let shown = if has_many { headings.len() } else { headings.len() - 1 };
        let number = |value: Option<&Value>| value.map_or_else(|| "-".into(), |value| value.rounded(5));
        let row = |own: &Equilibrium| {
            let blocks = (0..4).map(|block| number(own.blocks.as_ref().map(|blocks| &blocks[block])));
            let rest = [
                own.alignment.map_or_else(|| "-".into(), |alignment| format!("{alignment:.4}")),
                number(own.msve.as_ref()),
                number(own.td_msve.as_ref()),
                format!("{} ({:.0}%)", own.starts.reached, 100.0 * own.starts.share),
            ];
            [own.depth.to_string(), own.verdict.to_string()]
                .into_iter()
                .chain(blocks)
                .chain(rest)
                .take(shown)
                .collect()
        };
        Table::new(&headings[..shown], self.equilibria.iter().map(row))
    }

    /// The lines that go with the table: what was proved of each row, and what became of the other starts.
    pub fn remarks(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for same in self.depths() {
            let (depth, starts) = (same[0].depth, same[0].starts);
            for (index, own) in same.iter().enumerate() {
                let row = if same.len() > 1 { format!(", row {}", index + 1) } else { String::new() };
                lines.push(format!("depth {depth}{row}: {}", remark(own)));
                let eigenvalues = (!own.eigenvalues.is_empty()).then(|| listed(&own.eigenvalues));
                lines.extend(eigenvalues.map(|list| format!("  eigenvalues in f64: {list}")));
            }
            if starts.total > 1 {
                lines.push(format!(
                    "depth {depth}: in f64, {} of {} starts diverged and {} did not settle; there may be other equilibria",
                    starts.diverged, starts.total, starts.unsettled
                ));
            }
        }
        let is_stable = self.equilibria.iter().any(|own| own.verdict == Verdict::Stable);
        if is_stable && self.setting.mixture.space.free == Free::Blocks {
            lines.push(
                "Only the 4 blocks were free. A stable zero may repel in the other sparse entries.".into(),
            );
        }
        lines
    }

    /// The certificate of every zero that was proved, as JSON that [`replay`](super::replay) checks.
    /// As a parameter file it stands for the first. `None` if there is none.
    pub fn certificate(&self) -> Option<String> {
        certificate::text(&self.setting.mixture, &self.equilibria)
    }

    /// Writes the [`certificate`](Self::certificate) atomically.
    pub fn write_certificate(&self, path: impl AsRef<Path>) -> Result<()> {
        let none = || Error::input("no zero was proved, so there is no certificate to write");
        files::write_atomic(path.as_ref(), self.certificate().ok_or_else(none)?.as_bytes())
    }

    /// The alignment and the MSVE of each proved equilibrium, and θ^TD's MSVE, against depth.
    pub fn depth_figure(&self) -> Result<Figure> {
        let marks = self.depths().flat_map(|same| same.iter().enumerate()).map(|(rank, own)| DepthMark {
            depth: own.depth,
            is_first: rank == 0,
            verdict: own.verdict,
            alignment: own.alignment,
            msve: own.msve.as_ref().map(Value::to_f64),
            td_msve: own.td_msve.as_ref().map(Value::to_f64),
        });
        Ok(equilibria_figure(marks.collect(), &self.heading())?.made_from(&self.setting.origin))
    }

    /// The flow of the blocks at `depth` on the plane of a and b, with θ^TD and the proved equilibria. It
    /// follows the first starts again, or the one start and a grid of others.
    pub fn flow_figure(&self, depth: usize, control: &Control) -> Result<Figure> {
        let absent = || Error::input(format!("depth {depth} was not asked for; give one that was"));
        let same = self.depths().find(|same| same[0].depth == depth).ok_or_else(absent)?;
        let mut starts = self.setting.starts.clone();
        let is_single = starts.len() == 1;
        if is_single {
            starts.extend(GRID[0].iter().flat_map(|&a| GRID[1].map(|b| vec![a, b, 0.0, 0.0])));
        }
        let survey = Survey::new(&self.setting.mixture, depth, control);
        let paths =
            starts.par_iter().map(|start| survey.path_of_blocks(start)).collect::<Result<Vec<_>>>()?;
        let marks = same.iter().filter_map(|own| {
            Some(FlowMark {
                verdict: own.verdict,
                blocks: own.blocks.as_ref()?.iter().map(Value::to_f64).collect(),
            })
        });
        let figure = flow_figure(depth, &paths, is_single, &marks.collect::<Vec<_>>(), &self.heading())?;
        Ok(figure.made_from(&self.setting.origin).made_from(&[("depth", depth.to_string())]))
    }

    fn depths(&self) -> impl Iterator<Item = &[Equilibrium]> {
        self.equilibria.chunk_by(|a, b| a.depth == b.depth)
    }
}

fn remark(own: &Equilibrium) -> String {
    let reason = own.reason.as_deref().unwrap_or_default();
    let Some(radius) = &own.radius else { return reason.into() };
    let (radius, directions) = (radius.decimal(3, Rounding::Up), own.directions);
    let fate = match own.verdict {
        Verdict::Stable if own.dissipative => {
            format!("it attracts in all {directions} free directions, at every scale")
        }
        Verdict::Stable => format!("it attracts in all {directions} free directions"),
        Verdict::Unstable => "it repels in some direction".into(),
        Verdict::Undecided => reason.into(),
    };
    let shape =
        if own.block_shaped { "" } else { "; its blocks are not multiples of I, and a to e are their means" };
    format!("certified: exactly one zero in a box of radius {radius}, and {fate}{shape}")
}

/// Four digits of each, with a conjugate pair as one, and repeats counted.
fn listed(eigenvalues: &[Eigenvalue]) -> String {
    let short = |number: f64| Value::Float(number).rounded(4);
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
