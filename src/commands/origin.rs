//! How a figure or a run records the parameters and the tasks that it was made from.

use super::{ParamsSpec, TasksSpec};

/// A spec's `origin` in one piece: its text, and then its options in brackets.
pub(super) fn described(origin: &[(String, String)]) -> String {
    let options: Vec<String> = origin[1..].iter().map(|(name, value)| format!("{name} = {value}")).collect();
    if options.is_empty() { origin[0].1.clone() } else { format!("{} ({})", origin[0].1, options.join(", ")) }
}

impl ParamsSpec {
    /// The spec under `name`, and each option that it was given.
    pub(crate) fn origin(&self, name: &str) -> Vec<(String, String)> {
        [vec![(name.into(), self.to_string())], self.options.words()].concat()
    }
}

impl TasksSpec {
    /// The spec under `name`, and each option that it was given.
    pub(crate) fn origin(&self, name: &str) -> Vec<(String, String)> {
        [vec![(name.into(), self.to_string())], self.options.words()].concat()
    }
}
