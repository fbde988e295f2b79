//! A training run in words, tables and a page.

use maud::{Markup, html};

use super::canvas::UNCERTIFIED;
use super::figure::Figure;
use super::html;
use super::table::{Table, cell};
use crate::model::Model;
use crate::train::{
    ESTIMATION_STEPS, Folder, Measure, Redundancy, Run, Status, Structure, Truncation, shown,
};
use crate::update::Loss;

/// What the weight cosine means for a model whose output need not be φ·w.
pub const FITTED_WEIGHTS: &str = "the weight cosine is of the w that fits the outputs best under μ";

/// What is fitted or left out for a model in which TF need not be φ·w.
pub fn model_notes(model: &Model) -> Option<String> {
    let left_out = match Structure::applies_to(model) {
        true => "",
        false => {
            " The alignment and the cosines of P and Q are left out, as θ^TD does not run TD in this model."
        }
    };
    (!model.is_standard()).then(|| format!("With {model}, {FITTED_WEIGHTS}.{left_out}"))
}

/// What is estimated and left out on CartPole.
pub fn cartpole_note() -> String {
    format!(
        "CartPole has no exact values. Each task's values and tile frequencies are estimated from {ESTIMATION_STEPS} steps, \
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
            row(&seed.log.seed.to_string(), &status, &|measure| shown(seed.last(measure)))
        });
        let medians = row("median", "", &|measure| shown(self.median(measure)));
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
                "{} is {} at θ = 0, and {} for batch TD with the fitted step {}.",
                if setup.holds_out() {
                    "Held-out MSVE"
                } else {
                    "No task is held out. On the training tasks the MSVE"
                },
                shown(baselines.zero_msve),
                shown(baselines.batch_td_msve),
                shown(baselines.batch_td_step)
            ),
        ];
        notes.extend(setup.redundancy.as_ref().map(|_| Redundancy::NOTE.into()));
        notes.extend(model_notes(setup.model()));
        notes.extend(setup.estimates_values().then(cartpole_note));
        if self.count(Status::Failed) > 0 {
            let shape = Structure::applies_to(setup.model())
                .then(|| format!("both |cos Q| and the ICTD cosine below {}, or ", Status::LEAST_COSINE));
            let shape = shape.unwrap_or_default();
            notes.push(format!(
                "A failed seed has {shape}no lower MSVE than θ = 0. It counts in every median."
            ));
        }
        if self.count(Status::Diverged) > 0 {
            notes.push("A diverged seed overflowed f64. It counts as the worst in every median.".into());
        }
        if let Some(Truncation { horizon, tail, bias }) = setup.truncation() {
            let missing = match bias {
                Some(bias) => format!("its bias is at most {}", shown(bias)),
                None => format!("it leaves out {} times the target at the state where it stops", shown(tail)),
            };
            notes.push(format!("A return stops after {horizon} rewards, so {missing}."));
        }
        notes
    }

    /// The HTML page of the table, the settings and the given [`figures`](Self::figures).
    pub fn page(&self, drawn: &[(&str, Figure)]) -> String {
        let figures = |is_heat_map: bool| {
            let kept = drawn.iter().filter(|(name, _)| (*name == Folder::HEAT_MAP) == is_heat_map);
            html::figures(kept.map(|(_, figure)| figure))
        };
        let Table { headings, rows } = self.table();
        let rows = rows.iter().enumerate().map(|(index, row)| {
            let is_trained = self.seeds.get(index).map(|seed| seed.log.status == Status::Trained);
            row.iter().enumerate().map(move |(column, text)| match is_trained.filter(|_| column == 1) {
                Some(is_trained) => html::badge(text, if is_trained { "good" } else { "bad" }),
                None => html! { (text) },
            })
        });
        let settings = self.setup.settings.iter().filter(|(_, value)| !value.is_null());
        let settings: Vec<String> =
            settings.map(|(key, value)| format!("{key}={value}").replace('"', "")).collect();
        let body = html! {
            pre.command { (self.command()) }
            p { (self.notes().join(" ")) }
            (figures(true))
            h2 { "Seeds" }
            (html::table("seeds", &headings, rows))
            (key(true))
            h2 { "As training goes" }
            div.curves { (figures(false)) }
            h2 { "Settings" }
            pre.command { (settings.join("  ")) }
        };
        html::page(&format!("Pretraining by multi-task {}", self.training()), body)
    }
}

/// The meaning of the measures. Some are only for a model that `has_matrices` P and Q.
pub fn key(has_matrices: bool) -> Markup {
    html! {
        p.soft {
            @if has_matrices {
                "The alignment is cos(P, P" sup { "TD" } ")·cos(Q, Q" sup { "TD" } "). It is 1 at θ" sup { "TD" }
                ", whatever its scale and sign. The ICTD cosine is the same product for the nearest θ" sup { "TD" }
                "(C), which runs TD with any preconditioner C. The NEU J is the norm of the expected update; it is \
                 also small near θ = 0. "
            }
            "The MSVE is the mean squared value error. The last three columns compare the model with batch TD on \
             the same context: the mean squared difference of their values, the cosine of their weights, and the \
             cosine of their gradients in the query."
        }
    }
}
