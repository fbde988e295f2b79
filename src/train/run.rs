//! The finished seeds of a run, taken together.

use serde::{Serialize, Serializer};
use serde_json::{Map, Value, json};

use super::folder::params_name;
use super::held_out::Baselines;
use super::measures::{Kind, MEASURES, Measure};
use super::recipe::Recipe;
use super::redundancy::Redundancy;
use super::seed::{Seed, Status};
use super::setup::Setup;
use super::structure::normalised;
use crate::files::{Trained, stamp};
use crate::model::Params;

/// The finished seeds of a run. It serialises as `summary.json`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Run {
    pub(crate) setup: Setup,
    /// What the measures are judged against.
    pub baselines: Baselines,
    /// In the order of their numbers.
    pub seeds: Vec<Seed>,
}

impl Run {
    /// The settings. Under given tasks, they have the tasks' dimension and their greatest size and discount.
    pub fn recipe(&self) -> &Recipe {
        &self.setup.recipe
    }

    /// What the parameters of a seed record of this run.
    #[doc(hidden)]
    pub fn trained(&self) -> Trained {
        self.setup.trained()
    }

    /// The measures that have a meaning for the model.
    pub(crate) fn measures(&self) -> impl Iterator<Item = &'static Measure> {
        MEASURES.iter().filter(|measure| measure.applies_to(self.setup.model()))
    }

    /// Those of them that say how good a seed is.
    pub(crate) fn scores(&self) -> impl Iterator<Item = &'static Measure> {
        self.measures().filter(|measure| measure.kind != Kind::Entry)
    }

    /// The median over all seeds at the end of training. Diverged seeds rank as the worst.
    pub(crate) fn median(&self, measure: &Measure) -> Option<f64> {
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
        format!("ictd train {}{seeds}", self.setup.flags)
    }

    /// The number of seeds that ended with `status`.
    pub fn count(&self, status: Status) -> usize {
        self.seeds.iter().filter(|seed| seed.log.status == status).count()
    }

    /// Such as "10 seeds: 8 trained, 1 failed, 1 diverged".
    pub(crate) fn tally(&self) -> String {
        let statuses = [Status::Trained, Status::Failed, Status::Diverged];
        let counts = statuses.map(|status| format!("{} {}", self.count(status), status.name()));
        let plural = if self.seeds.len() == 1 { "" } else { "s" };
        format!("{} seed{plural}: {}", self.seeds.len(), counts.join(", "))
    }

    /// The mean over the seeds that did not diverge, if there are any, of each matrix over its largest
    /// entry. Any redundancy is taken out, and under linear attention a layer is first negated if P's corner is negative.
    pub fn mean_params(&self) -> Option<Params<f64>> {
        let kept = self.seeds.iter().filter(|seed| seed.log.status != Status::Diverged);
        let count = kept.clone().count() as f64;
        let total = kept
            .map(|seed| normalised(&Redundancy::removed(self.setup.redundancy.as_ref(), &seed.params)))
            .reduce(|mut total, params| {
                total.add_scaled(&params, &1.0);
                total
            });
        total.map(|total| total.map(|entry| entry / count))
    }

    /// The content of `summary.json`.
    pub(crate) fn summary(&self) -> Value {
        let scores = || MEASURES.iter().filter(|measure| measure.kind != Kind::Entry);
        let measures = |value: &dyn Fn(&Measure) -> Option<f64>| -> Map<String, Value> {
            scores().map(|measure| (measure.key.into(), json!(value(measure)))).collect()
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
        let left_out = scores().filter(|measure| !measure.applies_to(self.setup.model()));
        let body = json!({
            "arith": "f64",
            "trained": self.count(Status::Trained),
            "failed": self.count(Status::Failed),
            "diverged": self.count(Status::Diverged),
            "median": measures(&|measure| self.median(measure)),
            "baselines": self.baselines,
            "truncation": self.setup.truncation(),
            "redundancy_removed": self.setup.redundancy.is_some(),
            "left_out": Value::from_iter(left_out.map(|measure| measure.key)),
            "held_out": self.setup.holds_out(),
            "estimated_values": self.setup.estimates_values(),
            "seeds": Value::from_iter(self.seeds.iter().map(seed)),
        });
        stamp("summary", body)
    }
}

impl Serialize for Run {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.summary().serialize(serializer)
    }
}
