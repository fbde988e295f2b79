//! What a model does with its context: its error against the length, and its outputs against batch TD's.

use super::axis::{Scale, log};
use super::canvas::{BLUE, ORANGE, UNCERTIFIED};
use super::chart::{Chart, Look, Panel, Series};
use super::figure::Figure;
use super::table::{Table, cell};
use crate::error::Result;
use crate::train::{LearningPoint, OutputPoint};

/// The figure of `curve`. `setting` says what was run on which tasks.
pub fn learning_plot(curve: &[LearningPoint], setting: &str) -> Result<Figure> {
    let quartiles =
        curve.iter().map(|point| (point.length as f64, point.quartiles.map(|error| error.and_then(log))));
    let means = curve.iter().map(|point| (point.length as f64, point.msve.and_then(log)));
    let overflows = curve.iter().any(|point| point.msve.is_none());
    let chart = Chart {
        title: "In-context learning: the value error against the context length".into(),
        notes: vec![
            format!("{setting} Rewards are set so that the features can represent the values."),
            if overflows { "A gap is an overflow.".into() } else { String::new() },
            UNCERTIFIED.into(),
        ],
        panels: vec![Panel {
            x: ("transitions in the context, N".into(), Scale::Count),
            y: ("value error MSVE".into(), Scale::Log),
            series: vec![
                Series::band(
                    "quartiles",
                    BLUE,
                    quartiles.clone().map(|(length, [low, _, high])| (length, low, high)),
                ),
                Series::new(
                    "median task",
                    BLUE,
                    Look::Solid,
                    quartiles.map(|(length, [_, median, _])| (length, median)),
                ),
                Series::new("mean over tasks", ORANGE, Look::Dots, means),
            ],
        }],
    };
    let rows = curve.iter().map(|point| {
        [point.length.to_string(), cell(point.msve)].into_iter().chain(point.quartiles.map(cell)).collect()
    });
    chart.figure(Table::new(["length", "msve", "lower_quartile", "median", "upper_quartile"], rows))
}

/// A scatter of a model's outputs against batch TD's estimates, and against the true values.
pub fn outputs_plot(points: &[OutputPoint], setting: &str, arithmetic: &str) -> Result<Figure> {
    let panel = |across: &str, read: fn(&OutputPoint) -> f64| {
        let places = || points.iter().map(read).filter(|place| place.is_finite());
        let ends = [places().fold(0.0, f64::min), places().fold(0.0, f64::max)];
        let dots = points
            .iter()
            .filter(|point| read(point).is_finite())
            .map(|point| (read(point), Some(point.output)));
        Panel {
            x: (across.into(), Scale::Linear),
            y: ("the model's output".into(), Scale::Linear),
            series: vec![
                Series::new("one query in one context", BLUE, Look::Points, dots),
                Series::new("equal", ORANGE, Look::Dashed, ends.map(|end| (end, Some(end)))),
            ],
        }
    };
    let chart = Chart {
        title: "The outputs beside batch TD's estimates and the true values".into(),
        notes: vec![format!("{setting} A few evenly spaced contexts are drawn."), arithmetic.into()],
        panels: vec![
            panel("batch TD's estimate", |point| point.batch_td),
            panel("the true value", |point| point.value),
        ],
    };
    let rows = points.iter().map(|point| [point.output, point.batch_td, point.value].map(cell).into());
    chart.figure(Table::new(["output", "batch_td", "value"], rows))
}
