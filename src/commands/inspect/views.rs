//! An inspection as text, tables, figures and a page.

use maud::{Markup, html};

use super::matrices::LEFT_OUT;
use super::outcome::{Comparison, Outcome};
use crate::error::Result;
use crate::report::heat::evenly_spaced;
use crate::report::history::snapshot_figures;
use crate::report::learning::outputs_plot;
use crate::report::run::{FITTED_WEIGHTS, cartpole_note, key, model_notes};
use crate::report::{Figure, Table, UNCERTIFIED, columns, html};
use crate::train::{Folder, MEASURES, Measure, Score, shown};

/// Of more snapshots than this, the text has an evenly spaced choice.
const SNAPSHOT_ROWS: usize = 10;
/// The measures that compare outputs, which every model has.
const OF_OUTPUTS: [&str; 4] = ["msve", "value_difference", "weight_cosine", "sensitivity_similarity"];
/// The name of the figure of the outputs.
const OUTPUTS: &str = "outputs";

impl Comparison {
    /// The score of each snapshot.
    pub fn history(&self) -> Table {
        let rows = self.snapshots.iter().enumerate().map(|(index, score)| (index.to_string(), score));
        let of_matrices = ["alignment", "ictd_cosine"].into_iter().filter(|_| self.nearest.is_some());
        let mut table =
            scores("snapshot", rows, &Vec::from_iter(of_matrices.chain(["neu"]).chain(OF_OUTPUTS)));
        if self.counts_tasks() {
            table.headings.insert(1, "tasks".into());
            let rows = table.rows.iter_mut().zip(&self.snapshots);
            rows.for_each(|(row, score)| row.insert(1, score.measures.tasks.to_string()));
        }
        table
    }

    /// Whether the log says how many tasks each snapshot was trained on.
    fn counts_tasks(&self) -> bool {
        !self.snapshots.iter().map(|score| score.measures.tasks).eq(0..self.snapshots.len())
    }
}

/// A row for each named score, with the measures that have these `keys`.
fn scores<'a>(heading: &str, rows: impl IntoIterator<Item = (String, &'a Score)>, keys: &[&str]) -> Table {
    let measures = || MEASURES.iter().filter(|measure| keys.contains(&measure.key));
    let row = |(name, score): (String, &Score)| {
        let cell = |measure: &Measure| {
            let value = match (measure.read)(&score.measures) {
                // That is what rounding leaves between θ^TD and the algorithm that it runs.
                Some(value) if measure.key == "value_difference" && value < 1e-24 => "≈ 0".into(),
                None if score.undecided.is_some() && ["neu", "msve"].contains(&measure.key) => {
                    "undecided".into()
                }
                value => shown(value),
            };
            match score.interval(measure).map(|ends| ends.map(shown)) {
                Some([lo, hi]) if lo != hi => format!("{value} [{lo}, {hi}]"),
                _ => value,
            }
        };
        [name].into_iter().chain(measures().map(cell)).collect()
    };
    let labels = measures().map(|measure| if measure.key == "neu" { "J" } else { measure.label });
    Table::new([heading].into_iter().chain(labels), rows.into_iter().map(row))
}

impl Outcome {
    /// The scores of the model, of the nearest θ^TD(C), of θ^TD and of θ = 0, if there were tasks.
    pub fn table(&self) -> Option<Table> {
        let comparison = self.comparison.as_ref()?;
        let rows = [
            Some((if self.matrices.is_some() { "given θ" } else { "given model" }.into(), &comparison.given)),
            comparison.nearest.as_ref().map(|nearest| ("nearest θ^TD(C)".into(), nearest)),
            Some((format!("θ^TD, step {}", shown(comparison.best_step)), &comparison.td)),
            Some(("θ = 0".into(), &comparison.zero)),
        ];
        let keys = Vec::from_iter(self.matrices.iter().map(|_| "neu").chain(OF_OUTPUTS));
        Some(scores("parameters", rows.into_iter().flatten(), &keys))
    }

    /// The setting of the comparison, in a sentence.
    fn setting(&self, comparison: &Comparison) -> String {
        let Comparison { tasks, depth, context, loss, free, .. } = comparison;
        let count =
            |count: &usize, what: &str| format!("{count} {what}{}", if *count == 1 { "" } else { "s" });
        let tasks = count(tasks, "task");
        match self.matrices {
            Some(_) => {
                let (layers, loss) = (count(depth, "layer"), loss.title());
                format!("{tasks}, {layers}, {context} context; J has the {loss} loss and {free} entries.")
            }
            None => format!(
                "{} on {tasks}, {context} context; batch TD takes {}.",
                self.model,
                count(depth, "step")
            ),
        }
    }

    /// How the comparison was estimated, if its contexts were drawn.
    fn estimation(&self, comparison: &Comparison) -> Option<String> {
        let meaning = match (&self.matrices, comparison.estimated_values) {
            (Some(_), false) => {
                "J and the MSVE have 95% intervals, and the last three columns are those of one draw"
            }
            _ => "each figure is that of these very contexts, and has no interval",
        };
        comparison.samples.map(|samples| format!("Estimated from {samples} contexts a task; {meaning}."))
    }

    /// A model that is not a θ may run in a float type of its own.
    fn arithmetic(&self) -> &'static str {
        if self.matrices.is_some() { UNCERTIFIED } else { "Computed in floats: uncertified." }
    }

    /// What a reader of the comparison must know, a sentence or two at a time.
    pub fn notes(&self) -> Vec<String> {
        let Some(comparison) = &self.comparison else { return vec![UNCERTIFIED.into()] };
        let mut notes =
            vec!["The last three columns compare with batch TD at its best step, which θ^TD runs.".into()];
        notes.extend(match &self.matrices {
            Some(matrices) => model_notes(matrices.params.model()),
            None => Some(format!("For the given model, {FITTED_WEIGHTS}.")),
        });
        notes.extend(comparison.estimated_values.then(cartpole_note));
        notes.extend(self.estimation(comparison));
        let named = [
            Some(("the given θ", &comparison.given)),
            comparison.nearest.as_ref().map(|nearest| ("the nearest θ^TD(C)", nearest)),
            Some(("θ^TD", &comparison.td)),
        ];
        for (name, score) in named.into_iter().flatten() {
            notes.extend(
                score.undecided.as_ref().map(|why| format!("J and the MSVE of {name} are undecided: {why}.")),
            );
        }
        let [given, zero] = [&comparison.given, &comparison.zero].map(|score| score.measures.msve);
        let advice = "The given model has over twice the MSVE of θ = 0. Was it trained at this depth, and in this context?";
        notes.extend(given.zip(zero).filter(|(given, zero)| *given > 2.0 * zero).map(|_| advice.into()));
        let has_dash = self.table().is_some_and(|table| table.rows.concat().contains(&shown(None)));
        notes.extend(has_dash.then(|| "A dash is an overflow.".into()));
        notes.push(self.arithmetic().into());
        notes
    }

    /// All of it for a terminal. `coloured` gives the entries of P and Q their ANSI backgrounds.
    pub fn text(&self, coloured: bool) -> String {
        let mut parts = self.matrices.as_ref().map_or(Vec::new(), |matrices| matrices.text(coloured));
        if let Some((comparison, table)) = self.comparison.as_ref().zip(self.table()) {
            parts.extend([self.setting(comparison), columns(&table.lines())]);
            let mut history = comparison.history();
            if history.rows.len() > 1 {
                let kept = evenly_spaced(history.rows.len(), SNAPSHOT_ROWS);
                history.rows = kept.into_iter().map(|row| history.rows[row].clone()).collect();
                parts.push(columns(&history.lines()));
            }
            parts.push(self.notes().join("\n"));
        }
        parts.join("\n\n")
    }

    /// The table of the comparison, or else of the structure, as LaTeX.
    pub fn latex(&self) -> String {
        let origin: Vec<String> = self.origin.iter().map(|(name, value)| format!("{name} {value}")).collect();
        let of_matrices = self.matrices.iter().flat_map(|matrices| matrices.notes());
        let comments: Vec<_> =
            [origin.join(", ")].into_iter().chain(of_matrices).chain(self.notes()).collect();
        let summary =
            || Table::new(["measure", "value"], self.matrices.iter().flat_map(|matrices| matrices.summary()));
        self.table().unwrap_or_else(summary).latex(&comments.join("\n"))
    }

    /// Every name that one of the [`figures`](Self::figures) can have.
    #[cfg(feature = "cli")]
    pub(crate) fn figure_names() -> impl Iterator<Item = &'static str> {
        Folder::figure_names().chain([OUTPUTS])
    }

    /// Each figure with its name: the heat map, the outputs beside batch TD's, and each measure over the
    /// snapshots of a log.
    pub fn figures(&self) -> Result<Vec<(&'static str, Figure)>> {
        let mut figures = Vec::new();
        if let Some(matrices) = &self.matrices {
            figures.push((Folder::HEAT_MAP, matrices.heat_map()?));
        }
        if let Some(comparison) = &self.comparison {
            figures.push((
                OUTPUTS,
                outputs_plot(&comparison.given.points, &self.setting(comparison), self.arithmetic())?,
            ));
            if comparison.snapshots.len() > 1 {
                let across = if comparison.counts_tasks() { "tasks trained on" } else { "snapshot" };
                let notes =
                    [Some(self.setting(comparison)), self.estimation(comparison), Some(UNCERTIFIED.into())];
                let notes: Vec<String> = notes.into_iter().flatten().collect();
                let references = [&comparison.td, &comparison.zero];
                figures.extend(snapshot_figures(across, &comparison.snapshots, references, &notes)?);
            }
        }
        Ok(figures.into_iter().map(|(name, figure)| (name, figure.made_from(&self.origin))).collect())
    }

    /// All of it as one HTML page, with the given [`figures`](Self::figures).
    pub fn page(&self, drawn: &[(&str, Figure)]) -> String {
        let origin: Vec<String> = self.origin.iter().map(|(name, value)| format!("{name}={value}")).collect();
        let figures = |is_kept: fn(&str) -> bool| -> Markup {
            html::figures(drawn.iter().filter(|(name, _)| is_kept(name)).map(|(_, figure)| figure))
        };
        let body = html! {
            pre.command { (origin.join("  ")) }
            @if let Some((comparison, table)) = self.comparison.as_ref().zip(self.table()) {
                h2 { "Beside batch TD" }
                p { (self.setting(comparison)) }
                (table.markup())
                p { (self.notes().join(" ")) }
                (key(self.matrices.is_some()))
                (figures(|name| name == OUTPUTS))
            }
            @if let Some(matrices) = &self.matrices {
                h2 { "The matrices" }
                (figures(|name| name == Folder::HEAT_MAP))
                p {
                    @for row in matrices.summary() { (row.join(": ")) ". " }
                    @if matrices.alignment.is_none() { (LEFT_OUT) }
                }
            }
            @if let Some(comparison) = self.comparison.as_ref().filter(|comparison| comparison.snapshots.len() > 1) {
                h2 { "As training went" }
                div.curves { (figures(|name| ![OUTPUTS, Folder::HEAT_MAP].contains(&name))) }
                h2 { "Snapshots" }
                (comparison.history().markup())
            }
        };
        html::page(
            if self.matrices.is_some() { "A checkpoint beside θ^TD" } else { "A model beside batch TD" },
            body,
        )
    }
}
