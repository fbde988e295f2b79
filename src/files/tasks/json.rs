//! Tasks as JSON.

use std::path::Path;

use nalgebra::DMatrix;
use num_traits::One;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::entry::Entry;
use super::fields::KEYS;
use super::sources::Source;
use super::supplied::Supplied;
use crate::control::Control;
use crate::error::{Error, Result};
use crate::files::json::Object;
use crate::files::json_out::{check_readable, exact_number, indented, json_text, rows};
use crate::files::stamp::stamp;
use crate::files::writer::Destination;
use crate::files::{disk, foreign};
use crate::limits;
use crate::number::Rational;
use crate::task::{Task, Tasks};

const EXAMPLE: &str = r#"a task {"gamma": 0.9, "transitions": [[…], …], "rewards": […]}, or {"tasks": […]} with a list of them"#;

/// The tasks of a file, still unread: one task, `{"tasks": […]}`, or the bare list.
pub(super) fn items<'a>(text: &'a str, path: &Path) -> Result<Vec<Object<'a>>> {
    let mut object = Object::parse(text, EXAMPLE)?;
    if object.keys().next() == Some("0") {
        return Err(foreign::gymnasium(path));
    }
    let Some(items) = object.tasks.take() else {
        object.check("tasks", &[&KEYS[..], &["tasks"]].concat())?;
        return Ok(vec![object]);
    };
    object.check("tasks", &["tasks"])?;
    if items.is_empty() {
        return Err(Error::input("the list of tasks is empty; give at least one"));
    }
    Ok(items)
}

impl Task {
    /// The task exactly, as the object of a task file. One that came from an MDP keeps its actions.
    pub fn to_json(&self) -> String {
        with_actions(self).to_string()
    }

    /// The inverse of [`to_json`](Self::to_json).
    pub fn from_json(text: &str) -> Result<Self> {
        task_from_json(serde_json::from_str(text).map_err(|error| Error::input(error.to_string()))?)
    }
}

/// The inverse of [`task_to_json`].
pub fn task_from_json(raw: &RawValue) -> Result<Task> {
    match Source::Json(&Object::parse(raw.get(), "a task")?).entry(&Supplied::default())?.0 {
        Entry::One(task) => Ok(task),
        Entry::Policies(_) => Err(Error::input("one task is needed here; give the MDP a `policy`")),
    }
}

/// The task exactly, without the keys that have their default values.
pub fn task_to_json(task: &Task) -> Value {
    let list = |column: &DMatrix<Rational>| column.iter().map(exact_number).collect::<Value>();
    let mut body = json!({ "gamma": exact_number(&task.discount) });
    body["transitions"] = rows(&task.transitions, &exact_number);
    body["rewards"] = list(&task.rewards);
    if task.features != DMatrix::identity(task.states(), task.states()) {
        body["features"] = rows(&task.features, &exact_number);
    }
    if let Some(query) = &task.query {
        let is_uniform = query.iter().all(|share| *share == query[0]);
        body["query"] = if is_uniform { json!("uniform") } else { list(query) };
    }
    if !task.weight.is_one() {
        body["weight"] = exact_number(&task.weight);
    }
    body
}

/// [`task_to_json`] with the MDP and the policy that the task came from, if any, in place of their chain.
fn with_actions(task: &Task) -> Value {
    let (mut body, exact) = (task_to_json(task), |matrix| rows(matrix, &exact_number));
    if let Some(kept) = &task.actions.0 {
        body["transitions"] = kept.transitions.iter().map(exact).collect();
        (body["rewards"], body["policy"]) = (exact(&kept.rewards), exact(&kept.policy));
        kept.features.iter().for_each(|features| body["pair_features"] = exact(features));
    }
    body
}

/// Writes the tasks exactly, as JSON.
pub fn write_tasks(
    out: &Destination,
    tasks: &dyn Tasks,
    keep_actions: bool,
    control: &Control,
) -> Result<()> {
    let list = || {
        let first = tasks.task(0)?;
        let numbers = tasks.count().saturating_mul(first.transitions.len() + first.features.len());
        limits::at_most(
            numbers,
            limits::HELD_NUMBERS,
            "numbers in a file",
            "give the family itself as ⟦tasks⟧",
        )?;
        // A task at a time: a tree of them all would take many times the memory of their text.
        let mut list = String::new();
        for index in 0..tasks.count() {
            list += if index == 0 { "[\n    " } else { ",\n    " };
            control.check()?;
            control.report("tasks written", index, tasks.count());
            let body = if keep_actions { with_actions } else { task_to_json }(&tasks.task(index)?);
            list += &indented(&body, 2);
            disk::check_size(list.len() as u64, "bytes in a file")?;
        }
        let text = json_text(&stamp("tasks", json!({ "tasks": [] }))).replace("[]", &(list + "\n  ]"));
        check_readable(&text).map(|()| text)
    };
    out.write(list().map_err(|error| error.at(out.path().display()))?)
}
