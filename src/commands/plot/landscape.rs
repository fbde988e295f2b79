//! J and the value error along a line or over a plane through θ^TD.

use serde::{Deserialize, Serialize};

use crate::commands::{Figure, ParamsSpec, Table, TasksSpec};
use crate::control::Control;
use crate::error::{Error, Result};
use crate::limits;
use crate::model::{Activation, Free};
use crate::number::print;
use crate::report::landscape::{line_plot, plane_plot};
use crate::settings::Settings;
use crate::task::Context;
use crate::train::{Height, Landscape, Towards};
use crate::update::Loss;

/// The line θ^TD + t·(θ − θ^TD), or the plane θ^TD + s·(θ₁ − θ^TD) + t·(θ₂ − θ^TD).
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Request {
    /// What lies at position 1 of each direction: one θ for a line, and two for a plane. The text
    /// `random` or `random:seed=N` is a random point at the distance 0.1.
    #[serde(skip)]
    pub towards: Vec<ParamsSpec>,
    /// The tasks.
    #[serde(skip)]
    pub tasks: TasksSpec,
    /// The layers.
    pub depth: usize,
    /// The first position.
    pub from: f64,
    /// The last position.
    pub to: f64,
    /// The positions in each direction; by default 201 on a line and 41 on a plane.
    pub points: Option<usize>,
    /// The target of the update.
    pub loss: Loss,
    /// What the Transformer is shown; by default the context that the files of `towards` record, or else `model`.
    pub context: Option<Context>,
    /// The entries that J sums over, and that a random direction moves.
    pub free: Free,
}

/// The results at one place. Both are missing if `f64` overflows.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Point {
    /// The position in a plane's first direction.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub s: Option<f64>,
    /// The position in its second, or on a line.
    pub t: f64,
    /// J.
    pub neu: Option<f64>,
    /// The mean squared value error.
    pub msve: Option<f64>,
}

/// The line or the plane.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Outcome {
    /// θ^TD itself.
    pub origin: Point,
    /// On a plane, s goes through its positions fastest.
    pub points: Vec<Point>,
    /// Their figure.
    #[serde(skip)]
    pub figure: Figure,
}

impl Default for Request {
    fn default() -> Self {
        Self::new(vec!["random".into()], "boyan", 10)
    }
}

impl Request {
    /// From −1 to 1, with the TD loss and all entries free.
    pub fn new(towards: Vec<ParamsSpec>, tasks: impl Into<TasksSpec>, depth: usize) -> Self {
        let (context, loss, free) = Default::default();
        Self { towards, tasks: tasks.into(), depth, from: -1.0, to: 1.0, points: None, loss, context, free }
    }

    /// Computes and draws every point.
    pub fn run(&self, control: &Control) -> Result<Outcome> {
        let (axes, points): (&[&str], _) = match self.towards.len() {
            1 => (&["t"], 201),
            2 => (&["s", "t"], 41),
            _ => return Err(Error::input("⟦towards⟧: a line has one direction, and a plane two")),
        };
        let side = self.points.unwrap_or(points);
        let count = side.saturating_pow(axes.len() as u32);
        limits::at_most(count, limits::LANDSCAPE_POINTS, "points in a figure", "lower ⟦points⟧")?;
        let positions = self.positions(side)?;
        let place =
            |index: usize| [index % side, index / side].map(|index| positions[index])[..axes.len()].to_vec();
        let places: Vec<Vec<f64>> = (0..count).map(place).collect();

        let ends: Vec<_> = self.towards.iter().map(|spec| end(spec, control)).collect::<Result<_>>()?;
        let (ends, recorded): (Vec<Towards>, Vec<Option<Context>>) = ends.into_iter().unzip();
        let context = &self.context(recorded.into_iter().flatten().collect())?;
        let tasks = self.tasks.open::<f64>(control)?;
        let Self { depth, loss, free, .. } = *self;
        let landscape = Landscape { tasks: &*tasks, depth, loss, context, free, control };
        let centre = vec![0.0; axes.len()];
        let mut heights = landscape.heights(&ends, &[&places[..], std::slice::from_ref(&centre)].concat())?;
        let origin = Point::at(&centre, &heights.remove(count));

        let arrivals: Vec<_> =
            axes.iter().zip(&self.towards).map(|(axis, spec)| format!("{spec} at {axis} = 1")).collect();
        let (loss, free) = (loss.to_string(), free.to_string());
        let setting = format!(
            "θ^TD is at 0, with {}. Tasks {}, {depth} layers, {loss} loss, {context} context, {free} entries free.",
            arrivals.join(" and "),
            self.tasks
        );
        let mut figure =
            if axes.len() == 1 { line_plot } else { plane_plot }(&positions, &heights, &setting)?;
        for (axis, spec) in axes.iter().zip(&self.towards) {
            let named =
                spec.origin("params").into_iter().map(|(name, value)| (format!("{name}_{axis}"), value));
            figure = figure.made_from(&named.collect::<Vec<_>>());
        }
        let settings =
            [("depth", depth.to_string()), ("loss", loss), ("context", context.to_string()), ("free", free)];
        let figure = figure.made_from(&self.tasks.origin("tasks")).made_from(&settings);
        let points = places.iter().zip(&heights).map(|(place, height)| Point::at(place, height)).collect();
        Ok(Outcome { origin, points, figure })
    }

    /// The context to use, given those that the ends were trained in.
    fn context(&self, recorded: Vec<Context>) -> Result<Context> {
        match (&self.context, &recorded[..]) {
            (None, [first, second]) if first != second => Err(Error::input(format!(
                "one end was trained in the context {first} and the other in {second}; give ⟦context⟧"
            ))),
            (given, _) => Ok(given.as_ref().or(recorded.first()).cloned().unwrap_or_default()),
        }
    }

    /// Evenly spaced, and rounded so that a position such as 0 or 0.3 is hit as it is written.
    fn positions(&self, count: usize) -> Result<Vec<f64>> {
        let Self { from, to, .. } = *self;
        if !(-1e3 <= from && from + 1e-4 <= to && to <= 1e3) {
            return Err(Error::input(format!(
                "⟦from⟧ is {from:?} and ⟦to⟧ is {to:?}; give positions within ±1000, the second at least 0.0001 above the first"
            )));
        }
        if count < 2 {
            return Err(Error::input(format!("⟦points⟧ is {count}; give at least 2")));
        }
        let position = |index: usize| from + (to - from) * index as f64 / (count - 1) as f64;
        Ok((0..count).map(|index| (position(index) * 1e12).round() / 1e12 + 0.0).collect())
    }
}

/// The end that `spec` names, and the context that it was trained in if its file says.
fn end(spec: &ParamsSpec, control: &Control) -> Result<(Towards, Option<Context>)> {
    let Some(mut settings) = spec.text().map(Settings::new).filter(|settings| settings.name == "random")
    else {
        return spec.open(control).map(|opened| (Towards::Theta(opened.theta), opened.trained.context));
    };
    if let Some(activation) = spec.options.activation.filter(|activation| *activation != Activation::Linear) {
        return Err(Error::input(format!(
            "θ^TD has one linear head, so no line leads from it to {activation} attention; leave out ⟦activation⟧"
        )));
    }
    let seed = settings.whole("seed", 0)?.unwrap_or(0);
    settings.finish().map(|()| (Towards::Random(seed as u64), None))
}

impl Point {
    fn at(place: &[f64], &Height { neu, msve }: &Height) -> Self {
        Self { s: (place.len() > 1).then_some(place[0]), t: place[place.len() - 1], neu, msve }
    }
}

impl Outcome {
    /// θ^TD, and the points with the least J and the least MSVE.
    pub fn table(&self) -> Table {
        let row = |name: &str, point: &Point| {
            let place = point.s.into_iter().chain([point.t]).map(|position| position.to_string());
            [name.to_owned()]
                .into_iter()
                .chain(place)
                .chain([point.neu, point.msve].map(|value| print::float(value.unwrap_or(f64::INFINITY), 4)))
                .collect()
        };
        let least = |name: &str, read: fn(&Point) -> Option<f64>| {
            let known = self.points.iter().filter_map(|point| Some((read(point)?, point)));
            known.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, point)| row(name, point))
        };
        let rows = [
            Some(row("θ^TD", &self.origin)),
            least("least J", |point| point.neu),
            least("least MSVE", |point| point.msve),
        ];
        let headings = ["point", "s", "t", "J", "MSVE"]
            .into_iter()
            .filter(|name| *name != "s" || self.origin.s.is_some());
        Table::new(headings, rows.into_iter().flatten())
    }
}
