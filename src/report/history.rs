//! The figures of a training run, and of the snapshots of a log.

use super::axis::{Scale, log};
use super::canvas::{BLUE, GREEN, GREY, ORANGE, UNCERTIFIED, palette};
use super::chart::{Chart, Look, Panel, Series};
use super::figure::Figure;
use super::heat::{Beside, heat_map};
use super::table::{Table, cell};
use crate::error::Result;
use crate::train::{
    Chain, Checkpoint, Folder, Kind, MEASURES, Measure, Redundancy, Run, Score, Seed, Status, Structure,
};

/// A run of more seeds than this is drawn without a curve for each.
const DRAWN_SEEDS: usize = 50;
const TASKS: &str = "tasks trained on";

/// Where `value` lies on the axis of `measure`.
fn place(measure: &Measure, value: Option<f64>) -> Option<f64> {
    if measure.kind == Kind::Error { value.and_then(log) } else { value }
}

fn panel(across: &str, measure: &Measure, series: Vec<Series>) -> Panel {
    let scale = if measure.kind == Kind::Error { Scale::Log } else { Scale::Linear };
    Panel { x: (across.into(), Scale::Count), y: (measure.label.into(), scale), series }
}

/// The summaries of P's and Q's entries. `value` gives one at each of the `steps`.
fn entries_figure(
    across: &str,
    steps: &[usize],
    mut notes: Vec<String>,
    value: &dyn Fn(&Measure, usize) -> Option<f64>,
) -> Result<Figure> {
    let measures: Vec<&Measure> = MEASURES.iter().filter(|measure| measure.kind == Kind::Entry).collect();
    let panel = |matrix: &str| {
        let own = measures
            .iter()
            .enumerate()
            .filter(|(_, measure)| measure.key.starts_with(&matrix.to_lowercase()));
        let series = own.map(|(index, measure)| {
            let points = steps.iter().enumerate().map(|(step, at)| (*at as f64, value(measure, step)));
            Series::new(measure.label, palette(index), Look::Solid, points)
        });
        let y = (format!("entries of {matrix}, over its largest"), Scale::Linear);
        Panel { x: (across.into(), Scale::Count), y, series: series.collect() }
    };
    let rows = steps.iter().enumerate().map(|(step, at)| {
        [at.to_string()]
            .into_iter()
            .chain(measures.iter().map(|measure| cell(value(measure, step))))
            .collect()
    });
    let data =
        Table::new(["tasks_trained"].into_iter().chain(measures.iter().map(|measure| measure.key)), rows);
    notes.insert(0, "θ^TD has 1 in P's corner, −1 and 1 on Q's two diagonals, and 0 elsewhere.".into());
    Chart {
        title: "The entries of P and Q as training goes".into(),
        notes,
        panels: vec![panel("P"), panel("Q")],
    }
    .figure(data)
}

/// The figures of a log's `snapshots`, whose `tasks` count `across`, beside the scores of θ^TD and θ = 0.
pub fn snapshot_figures(
    across: &str,
    snapshots: &[Score],
    [td, zero]: [&Score; 2],
    notes: &[String],
) -> Result<Vec<(&'static str, Figure)>> {
    let steps: Vec<usize> = snapshots.iter().map(|score| score.measures.tasks).collect();
    let is_known =
        |measure: &&Measure| snapshots.iter().any(|score| (measure.read)(&score.measures).is_some());
    let mut figures = Vec::new();
    for measure in MEASURES.iter().filter(|measure| !measure.key.starts_with("abs")).filter(is_known) {
        if measure.kind == Kind::Entry {
            let value = |measure: &Measure, step: usize| (measure.read)(&snapshots[step].measures);
            let is_signed = snapshots[0].measures.alignment.is_some();
            let sign = is_signed.then_some("Both matrices are negated where P's corner is negative.");
            let notes = sign.into_iter().chain([UNCERTIFIED]).map(String::from).collect();
            figures.push((Folder::ENTRIES, entries_figure(across, &steps, notes, &value)?));
            break;
        }
        let (read, at) =
            (|score: &Score| (measure.read)(&score.measures), |score: &Score| score.measures.tasks as f64);
        let spans = snapshots.iter().filter_map(|score| {
            score.interval(measure).map(|[lo, hi]| (at(score), log(lo).or(Some(f64::NEG_INFINITY)), log(hi)))
        });
        let points = snapshots.iter().map(|score| (at(score), place(measure, read(score))));
        let mut series =
            vec![Series::band("95% interval", BLUE, spans), Series::new("θ", BLUE, Look::Dots, points)];
        for (name, colour, score) in [("θ^TD, best step", GREEN, td), ("θ = 0", ORANGE, zero)] {
            let ends =
                [steps[0], steps[steps.len() - 1]].map(|step| (step as f64, place(measure, read(score))));
            // Batch TD differs from itself only by rounding, and a cosine with θ = 0 means nothing.
            let shown =
                if score == td { measure.key != "value_difference" } else { measure.kind == Kind::Error };
            series.extend(shown.then(|| Series::new(name, colour, Look::Dashed, ends)));
        }
        let rows = snapshots.iter().map(|score| {
            let [lo, hi] = [0, 1].map(|end| score.interval(measure).map(|ends| ends[end]));
            let values = [read(score), lo, hi, read(td), read(zero)].map(cell);
            [score.measures.tasks.to_string()].into_iter().chain(values).collect()
        });
        let data = Table::new(["tasks_trained", measure.key, "lo", "hi", "td", "zero"], rows);
        let chart = Chart {
            title: measure.title.into(),
            notes: notes.to_vec(),
            panels: vec![panel(across, measure, series)],
        };
        figures.push((measure.key, chart.figure(data)?));
    }
    Ok(figures)
}

impl Run {
    /// Each figure with its name: the heat map unless every seed diverged, and the measures as training goes.
    pub fn figures(&self) -> Result<Vec<(&'static str, Figure)>> {
        let (model, mut figures) = (self.setup.model(), Vec::new());
        let left_out = if self.count(Status::Diverged) > 0 { ", without those that diverged" } else { "" };
        let sign = if Structure::applies_to(model) { " and the sign of P's corner" } else { "" };
        let redundancy = self.setup.redundancy.as_ref().map(|_| Redundancy::NOTE).unwrap_or_default();
        let notes = |average: &str| {
            vec![format!(
                "{}. The {average} over seeds{left_out}, after each matrix is divided by its largest entry{sign}. \
                 {redundancy} {UNCERTIFIED} Made by: {}",
                self.tally(),
                self.command()
            )]
        };
        if let Some(params) = self.mean_params() {
            let title = format!("What multi-task {} learns{}", self.training(), self.on_tasks());
            let beside = if self.setup.redundancy.is_some() { Beside::Nearest } else { Beside::Td };
            figures.push((Folder::HEAT_MAP, heat_map(&title, notes("mean"), &params, beside)?));
        }
        // A seed of an earlier release has some measures only at its end, and so no curves of them.
        let is_old = |seed: &Seed| seed.log.checkpoints[0].ictd_cosine.is_none();
        let is_new = |measure: &Measure| ["ictd_cosine", "nearest_msve"].contains(&measure.key);
        for measure in self.scores().filter(|measure| !(is_new(measure) && self.seeds.iter().any(is_old))) {
            figures.push((measure.key, self.curves(measure)?));
        }
        // Seeds from the first release have no such measures.
        let kept = self.seeds.iter().filter(|seed| seed.log.status != Status::Diverged);
        let logs: Vec<&[Checkpoint]> = kept.map(|seed| &seed.log.checkpoints[..]).collect();
        if !logs.is_empty() && logs.iter().all(|log| log[0].p_corner.is_some()) {
            let median = |measure: &Measure, step: usize| {
                measure.quantile(&logs.iter().map(|log| (measure.read)(&log[step])).collect::<Vec<_>>(), 0.5)
            };
            figures.push((
                Folder::ENTRIES,
                entries_figure(TASKS, &self.recipe().schedule(), notes("median"), &median)?,
            ));
        }
        let origin = [("command", self.command())];
        Ok(figures.into_iter().map(|(name, figure)| (name, figure.made_from(&origin))).collect())
    }

    /// The kind of random task, as the end of a title.
    fn on_tasks(&self) -> &'static str {
        match self.recipe().chain {
            _ if self.setup.has_given_tasks() => "",
            Chain::Boyan => " on Boyan chains",
            Chain::Dense => " on dense chains",
            Chain::Loop => " on Loop chains",
            Chain::CartPole => " on CartPole",
        }
    }

    fn curves(&self, measure: &Measure) -> Result<Figure> {
        let column = |(index, tasks): (usize, usize)| {
            (tasks, self.seeds.iter().map(|seed| seed.at(index, measure)).collect())
        };
        let columns: Vec<(usize, Vec<Option<f64>>)> =
            self.recipe().schedule().into_iter().enumerate().map(column).collect();
        let curve = |value: &dyn Fn(&[Option<f64>]) -> Option<f64>| -> Vec<_> {
            columns.iter().map(|(tasks, values)| (*tasks as f64, place(measure, value(values)))).collect()
        };
        let [lower, median, upper] =
            [0.25, 0.5, 0.75].map(|share| curve(&|values| measure.quantile(values, share)));

        let (seeds, mut series) = (self.seeds.len(), Vec::new());
        if seeds > 1 {
            for seed in (0..seeds).filter(|_| seeds <= DRAWN_SEEDS) {
                series.push(Series::new("seeds", GREY, Look::Faint, curve(&|values| values[seed])));
            }
            let spans = lower.iter().zip(&upper).map(|((tasks, lower), (_, upper))| (*tasks, *lower, *upper));
            series.push(Series::band("quartiles", BLUE, spans));
        }
        series.push(Series::new(if seeds > 1 { "median" } else { "seed" }, BLUE, Look::Solid, median));
        let rows = columns.iter().map(|(tasks, values)| {
            let quartiles = [0.25, 0.5, 0.75].map(|share| measure.quantile(values, share));
            [tasks.to_string()]
                .into_iter()
                .chain(quartiles.iter().chain(values).map(|value| cell(*value)))
                .collect()
        });
        let headings = ["tasks_trained", "better_quartile", "median", "worse_quartile"].map(String::from);
        let names = self.seeds.iter().map(|seed| format!("seed_{}", seed.log.seed));
        let mut data = Table::new(headings.into_iter().chain(names), rows)
            .with_constants(&[("measure", measure.key.into())]);
        if measure.key.ends_with("msve") {
            let (zero, td) = (self.baselines.zero_msve, self.baselines.batch_td_msve);
            for (name, colour, level) in [("θ = 0", ORANGE, zero), ("batch TD", GREEN, td)] {
                series.push(Series::new(name, colour, Look::Dashed, curve(&|_| Some(level))));
            }
            data = data.with_constants(&[("zero_msve", cell(zero)), ("batch_td_msve", cell(td))]);
        }
        let ranking = if self.count(Status::Diverged) > 0 { " (ranked worst)" } else { "" };
        let tasks = match measure.kind {
            Kind::Shape => "",
            _ if self.setup.estimates_values() => " On held-out tasks, whose values are estimated.",
            _ if self.setup.holds_out() => " On held-out tasks.",
            _ => " On the training tasks.",
        };
        Chart {
            title: format!("{}, under {}", measure.title, self.training()),
            notes: vec![format!("{}{ranking}.{tasks} {UNCERTIFIED}", self.tally())],
            panels: vec![panel(TASKS, measure, series)],
        }
        .figure(data)
    }
}
