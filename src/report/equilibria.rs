//! How like θ^TD the equilibria are, and their value errors, against depth.

use super::axis::{Scale, log};
use super::canvas::{BLUE, GREY, ORANGE};
use super::chart::{Chart, Look, Panel, Series};
use super::figure::Figure;
use super::table::{Table, cell};
use crate::equilibrium::{Symmetry, Verdict};
use crate::error::Result;

/// One end of the flow. A number is missing if no zero was proved, or if it overflows.
pub struct DepthMark {
    pub depth: usize,
    /// Whether it is the most visited at its depth.
    pub is_first: bool,
    pub verdict: Verdict,
    pub alignment: Option<f64>,
    pub ictd_cosine: Option<f64>,
    pub msve: Option<f64>,
    pub td_msve: Option<f64>,
}

/// `setting` says what was followed on which tasks.
pub fn equilibria_figure(mut marks: Vec<DepthMark>, symmetry: Symmetry, setting: &str) -> Result<Figure> {
    marks.sort_by_key(|mark| mark.depth);
    let firsts = || marks.iter().filter(|mark| mark.is_first);
    let panel = |name: &str, scale: Scale, height: fn(&DepthMark) -> Option<f64>| {
        let point =
            |mark: &DepthMark| (mark.depth as f64, height(mark).filter(|_| mark.verdict == Verdict::Stable));
        // A missing height after each keeps the others apart.
        let others = marks
            .iter()
            .filter(|mark| !mark.is_first)
            .flat_map(|mark| [point(mark), (mark.depth as f64, None)]);
        let series = vec![
            Series::new("stable equilibrium", BLUE, Look::Dots, firsts().map(point)),
            Series::new("less visited ones", GREY, Look::Dots, others),
        ];
        Panel { x: ("layers L".into(), Scale::Count), y: (name.into(), scale), series }
    };
    let mut errors = panel("value error MSVE", Scale::Log, |mark| mark.msve.and_then(log));
    let td = firsts().map(|mark| (mark.depth as f64, mark.td_msve.and_then(log)));
    errors.series.push(Series::new("θ^TD", ORANGE, Look::Dots, td));
    let has_gap = firsts().any(|mark| mark.verdict != Verdict::Stable);
    let gap = if has_gap { "A gap is a depth whose first equilibrium was not certified stable." } else { "" };
    let likeness = match symmetry {
        Symmetry::Signs => panel("alignment with θ^TD", Scale::Linear, |mark| mark.alignment),
        Symmetry::States => panel("cosine with the nearest θ^TD(C)", Scale::Linear, |mark| mark.ictd_cosine),
    };
    let chart = Chart {
        title: "Where training ends, against depth".into(),
        notes: [setting, "The equilibria and the value errors are certified.", gap].map(String::from).into(),
        panels: vec![likeness, errors],
    };
    let rows = marks.iter().map(|mark| {
        let numbers = [mark.alignment, mark.msve, mark.td_msve, mark.ictd_cosine].map(cell);
        [mark.depth.to_string(), mark.verdict.to_string()].into_iter().chain(numbers).collect()
    });
    chart.figure(Table::new(["depth", "verdict", "alignment", "msve", "td_msve", "ictd_cosine"], rows))
}
