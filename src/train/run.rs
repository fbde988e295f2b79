//! The finished seeds of a run, taken together.

use serde_json::{Map, Value, json};

use super::folder::params_name;
use super::held_out::Baselines;
use super::measures::{MEASURES, Measure};
use super::recipe::Recipe;
use super::seed::{Outcome, Seed};
use super::structure::normalised;
use crate::error::{Error, Result};
use crate::files::stamp;
use crate::model::Params;

pub struct Run<'a> {
    pub recipe: &'a Recipe,
    pub baselines: Baselines,
    /// In the order of their numbers.
    pub seeds: Vec<Seed>,
}

impl Run<'_> {
    /// The median over all seeds at the end of training. Diverged seeds rank as the worst.
    pub fn median(&self, measure: &Measure) -> Option<f64> {
        measure.quantile(&self.seeds.iter().map(|seed| seed.last(measure)).collect::<Vec<_>>(), 0.5)
    }

    /// The command that makes this run. It names the seeds if one command can.
    pub fn command(&self) -> String {
        let (first, count) = (self.seeds.first().map_or(0, |seed| seed.log.seed), self.seeds.len());
        let seeds = match self.seeds.iter().map(|seed| seed.log.seed - first).eq(0..count as u64) {
            true if first == 0 => format!(" --seeds {count}"),
            true => format!(" --seed {first} --seeds {count}"),
            false => String::new(),
        };
        format!("ictd train {}{seeds}", self.recipe.flags())
    }

    pub fn count(&self, outcome: Outcome) -> usize {
        self.seeds.iter().filter(|seed| seed.log.status == outcome).count()
    }

    /// Such as "10 seeds: 8 trained, 1 failed, 1 diverged".
    pub fn tally(&self) -> String {
        let outcomes = [Outcome::Trained, Outcome::Failed, Outcome::Diverged];
        let counts = outcomes.map(|outcome| format!("{} {}", self.count(outcome), outcome.name()));
        let plural = if self.seeds.len() == 1 { "" } else { "s" };
        format!("{} seed{plural}: {}", self.seeds.len(), counts.join(", "))
    }

    /// The headings, then the final measures of each seed, then their medians.
    pub fn table(&self) -> Vec<Vec<String>> {
        let row = |first: &str, second: &str, cell: &dyn Fn(&Measure) -> String| {
            [first.into(), second.into()].into_iter().chain(MEASURES.iter().map(cell)).collect()
        };
        let mut rows = vec![row("seed", "status", &|measure| measure.label.into())];
        for seed in &self.seeds {
            let status = match seed.log.status {
                Outcome::Diverged => format!("diverged after {} tasks", seed.log.tasks),
                other => other.name().into(),
            };
            rows.push(row(&seed.log.seed.to_string(), &status, &|measure| measure.show(seed.last(measure))));
        }
        rows.push(row("median", "", &|measure| measure.show(self.median(measure))));
        rows
    }

    /// The mean of the normalised parameters of the seeds that did not diverge, if there are any.
    pub fn mean_params(&self) -> Option<Params<f64>> {
        let kept = self.seeds.iter().filter(|seed| seed.log.status != Outcome::Diverged);
        let count = kept.clone().count() as f64;
        let total = kept.map(|seed| seed.params.map_layers(normalised)).reduce(|mut total, params| {
            total.entries_mut().zip(params.entries()).for_each(|(total, entry)| *total += entry);
            total
        });
        total.map(|total| total.map(|entry| entry / count))
    }

    /// The content of `summary.json`.
    pub fn summary(&self) -> Value {
        let measures = |value: &dyn Fn(&Measure) -> Option<f64>| -> Map<String, Value> {
            MEASURES.iter().map(|measure| (measure.key.into(), json!(value(measure)))).collect()
        };
        let seed = |seed: &Seed| {
            let log = &seed.log;
            let facts = [
                ("seed", json!(log.seed)),
                ("status", json!(log.status)),
                ("tasks", json!(log.tasks)),
                ("params", json!(params_name(log.seed))),
            ];
            let facts = facts.into_iter().map(|(key, value)| (key.to_owned(), value));
            Value::from_iter(facts.chain(measures(&|measure| seed.last(measure))))
        };
        let truncation =
            self.recipe.truncation().map(|(horizon, bias)| json!({ "horizon": horizon, "bias": bias }));
        let body = json!({
            "arith": "f64",
            "trained": self.count(Outcome::Trained),
            "failed": self.count(Outcome::Failed),
            "diverged": self.count(Outcome::Diverged),
            "median": measures(&|measure| self.median(measure)),
            "baselines": self.baselines,
            "truncation": truncation,
            "seeds": Value::from_iter(self.seeds.iter().map(seed)),
        });
        stamp("summary", body)
    }

    /// The content of `measures.csv`: a row for each checkpoint of each seed.
    pub fn csv(&self) -> Result<Vec<u8>> {
        let failed = |error: csv::Error| Error::input(format!("cannot write the measures: {error}"));
        let mut writer = csv::WriterBuilder::new().has_headers(false).from_writer(Vec::new());
        let keys = MEASURES.iter().map(|measure| measure.key);
        writer.write_record(["seed", "status", "tasks"].into_iter().chain(keys)).map_err(failed)?;
        for Seed { log, .. } in &self.seeds {
            for checkpoint in &log.checkpoints {
                let values = MEASURES.each_ref().map(|measure| (measure.read)(checkpoint));
                writer.serialize((log.seed, log.status, checkpoint.tasks, values)).map_err(failed)?;
            }
        }
        writer.into_inner().map_err(|error| failed(error.into_error().into()))
    }
}
