//! What is logged as training goes. `docs/training.md` defines each measure.

use serde::{Deserialize, Serialize};

/// The measures after some tasks, as in a row of `measures.csv`. One that overflowed is missing.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Checkpoint {
    pub tasks: usize,
    pub alignment: Option<f64>,
    pub abs_cos_p: Option<f64>,
    pub abs_cos_q: Option<f64>,
    pub neu: Option<f64>,
    pub msve: Option<f64>,
    pub value_difference: Option<f64>,
    pub weight_cosine: Option<f64>,
}

/// One field of a [`Checkpoint`].
pub struct Measure {
    /// Its name in JSON and CSV.
    pub key: &'static str,
    /// Its name in a table or on an axis.
    pub label: &'static str,
    pub title: &'static str,
    /// An error is best at 0. The others are cosines, best at 1.
    pub is_error: bool,
    pub read: fn(&Checkpoint) -> Option<f64>,
}

pub const MEASURES: [Measure; 7] = [
    Measure {
        key: "alignment",
        label: "alignment",
        title: "Alignment with θ^TD",
        is_error: false,
        read: |at| at.alignment,
    },
    Measure {
        key: "abs_cos_p",
        label: "|cos P|",
        title: "P against P^TD",
        is_error: false,
        read: |at| at.abs_cos_p,
    },
    Measure {
        key: "abs_cos_q",
        label: "|cos Q|",
        title: "Q against Q^TD",
        is_error: false,
        read: |at| at.abs_cos_q,
    },
    Measure { key: "neu", label: "NEU", title: "NEU on held-out tasks", is_error: true, read: |at| at.neu },
    Measure {
        key: "msve",
        label: "MSVE",
        title: "Value error on held-out tasks",
        is_error: true,
        read: |at| at.msve,
    },
    Measure {
        key: "value_difference",
        label: "value difference",
        title: "Values against batch TD",
        is_error: true,
        read: |at| at.value_difference,
    },
    Measure {
        key: "weight_cosine",
        label: "weight cosine",
        title: "Implicit weights against batch TD",
        is_error: false,
        read: |at| at.weight_cosine,
    },
];

impl Measure {
    /// The value that is `share` of the way from the best of `values` to the worst, interpolated.
    /// A missing value ranks as the worst, so it is never dropped; if it is needed, there is no answer.
    pub fn quantile(&self, values: &[Option<f64>], share: f64) -> Option<f64> {
        let mut known: Vec<f64> = values.iter().flatten().copied().collect();
        known.sort_by(|a, b| if self.is_error { a.total_cmp(b) } else { b.total_cmp(a) });
        let rank = share * values.len().checked_sub(1)? as f64;
        let (better, worse) = (known.get(rank.floor() as usize)?, known.get(rank.ceil() as usize)?);
        Some(better + rank.fract() * (worse - better))
    }

    /// A value as a table shows it.
    pub fn show(&self, value: Option<f64>) -> String {
        match value {
            None => "–".into(),
            Some(value) if self.is_error && !(0.01..1e4).contains(&value) => format!("{value:.2e}"),
            Some(value) => format!("{value:.3}"),
        }
    }
}
