//! A training run in words, tables and a page.

use super::canvas::UNCERTIFIED;
use super::figure::{Figure, figures};
use super::page::{badge, escape, page, table};
use super::table::{Table, cell};
use crate::model::Model;
use crate::train::{Folder, Measure, Run, SURVEY, Status, Structure};
use crate::update::Loss;

/// What is fitted or left out for a model in which TF need not be φ·w.
pub fn model_notes(model: &Model) -> Option<String> {
    let left_out = match Structure::applies_to(model) {
        true => "",
        false => {
            " The alignment and the cosines of P and Q are left out, as θ^TD does not run TD in this model."
        }
    };
    let kink = model.kink_note().map(|note| format!(" {note}")).unwrap_or_default();
    (!model.is_standard()).then(|| {
        format!(
            "With {model}, the weight cosine is of the w that fits the outputs best under μ.{left_out}{kink}"
        )
    })
}

/// What is estimated and left out on CartPole.
pub fn cartpole_note() -> String {
    format!(
        "CartPole has no exact values. Each task's values and tile frequencies are estimated from {SURVEY} steps, \
         so every measure on tasks is an estimate, and the MSVE leaves out how the value varies within a tile."
    )
}

impl Run {
    pub(super) fn training(&self) -> String {
        let loss = self.recipe().loss;
        if loss == Loss::Mc { "Monte Carlo".into() } else { loss.title() }
    }

    /// The final measures of each seed, then their medians.
    pub fn table(&self) -> Table {
        let row = |first: &str, second: &str, cell: &dyn Fn(&Measure) -> String| {
            [first.into(), second.into()].into_iter().chain(self.scores().map(cell)).collect::<Vec<String>>()
        };
        let seeds = self.seeds.iter().map(|seed| {
            let status = match seed.log.status {
                Status::Diverged => format!("diverged after {} tasks", seed.log.tasks),
                other => other.name().into(),
            };
            row(&seed.log.seed.to_string(), &status, &|measure| measure.show(seed.last(measure)))
        });
        let medians = row("median", "", &|measure| measure.show(self.median(measure)));
        Table::new(row("seed", "status", &|measure| measure.label.into()), seeds.chain([medians]))
    }

    /// A row for each checkpoint of each seed, as in `measures.csv`.
    pub fn history(&self) -> Table {
        let rows = self.seeds.iter().flat_map(|seed| {
            seed.log.checkpoints.iter().map(|checkpoint| {
                let place =
                    [seed.log.seed.to_string(), seed.log.status.name().into(), checkpoint.tasks.to_string()];
                place
                    .into_iter()
                    .chain(self.measures().map(|measure| cell((measure.read)(checkpoint))))
                    .collect()
            })
        });
        Table::new(
            ["seed", "status", "tasks"].into_iter().chain(self.measures().map(|measure| measure.key)),
            rows,
        )
    }

    /// What a reader of the [`table`](Self::table) must know, a sentence or two at a time.
    pub fn notes(&self) -> Vec<String> {
        let (setup, baselines) = (&self.setup, self.baselines);
        let mut notes = vec![
            format!("{}. {UNCERTIFIED}", self.tally()),
            format!(
                "{} is {:.3} at θ = 0, and {:.3} for batch TD with the fitted step {:.3}.",
                if setup.holds_out() {
                    "Held-out MSVE"
                } else {
                    "No task is held out. On the training tasks the MSVE"
                },
                baselines.zero_msve,
                baselines.batch_td_msve,
                baselines.batch_td_step
            ),
        ];
        notes.extend(model_notes(setup.model()));
        notes.extend(setup.estimates_values().then(cartpole_note));
        if self.count(Status::Failed) > 0 {
            let shape = Structure::applies_to(setup.model())
                .then(|| format!("|cos Q| < {}, or ", Status::LEAST_COSINE));
            let shape = shape.unwrap_or_default();
            notes.push(format!(
                "A failed seed has {shape}no lower MSVE than θ = 0. It counts in every median."
            ));
        }
        if self.count(Status::Diverged) > 0 {
            notes.push("A diverged seed overflowed f64. It counts as the worst in every median.".into());
        }
        if let Some((horizon, bias)) = setup.truncation() {
            notes.push(format!("A return stops after {horizon} rewards, so its bias is at most {bias:.2e}."));
        }
        notes
    }

    /// The HTML page of the table, the settings and the given [`figures`](Self::figures).
    pub fn page(&self, drawn: &[(&str, Figure)]) -> String {
        let (heat_maps, curves): (Vec<_>, Vec<_>) =
            drawn.iter().partition(|(name, _)| *name == Folder::HEAT_MAP);
        let Table { headings, mut rows } = self.table();
        for (row, seed) in rows.iter_mut().zip(&self.seeds) {
            row[1] = badge(&row[1], if seed.log.status == Status::Trained { "good" } else { "bad" });
        }
        let seeds = table("seeds", &headings.iter().map(String::as_str).collect::<Vec<_>>(), rows);
        let settings = self.setup.settings.iter().filter(|(_, value)| !value.is_null());
        let settings: Vec<String> =
            settings.map(|(key, value)| format!("{key}={value}").replace('"', "")).collect();
        let body = format!(
            "<pre class=\"command\">{}</pre>\n<p>{}</p>\n{}\
             <h2>Seeds</h2>\n{seeds}<p class=\"soft\">{KEY}</p>\n\
             <h2>As training goes</h2>\n<div class=\"curves\">\n{}</div>\n\
             <h2>Settings</h2>\n<pre class=\"command\">{}</pre>\n",
            escape(&self.command()),
            escape(&self.notes().join(" ")),
            figures(heat_maps.iter().map(|(_, figure)| figure)),
            figures(curves.iter().map(|(_, figure)| figure)),
            escape(&settings.join("  ")),
        );
        page(&format!("Pretraining by multi-task {}", self.training()), &body)
    }
}

/// The meaning of the measures, as HTML.
pub const KEY: &str = "Alignment is cos(P, P<sup>TD</sup>)·cos(Q, Q<sup>TD</sup>): 1 at θ<sup>TD</sup>, whatever \
    its scale and sign. The NEU J is the norm of the expected update; it is also small near θ = 0. MSVE is the \
    mean squared value error. The last three columns compare the Transformer with batch TD on the same \
    context: the mean squared difference of their values, the cosine of their weights, and the cosine of \
    their gradients in the query.";
