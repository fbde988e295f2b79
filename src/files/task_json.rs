//! Tasks as JSON.

use std::path::Path;

use nalgebra::DMatrix;
use num_traits::One;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::entry::Entry;
use super::fields::{Fields, KEYS};
use super::format::Format;
use super::json::Object;
use super::json_out::{exact_number, indented, rows, write_input};
use super::{Query, Supplied, Width, disk, json_text, stamp};
use crate::error::{Error, Result};
use crate::limits;
use crate::number::{Rational, Real};
use crate::task::{Task, Tasks};

const EXAMPLE: &str = r#"a task {"gamma": 0.9, "transitions": [[…], …], "rewards": […]}, or {"tasks": […]} with a list of them"#;

/// The tasks of a file, still unread: one task, `{"tasks": […]}`, or the bare list.
pub(super) fn items(text: &str) -> Result<Vec<Object<'_>>> {
    let mut object = Object::parse(text, EXAMPLE)?;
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

pub(super) fn fields<T: Real>(object: &Object<'_>, supplied: &Supplied) -> Result<Fields<T>> {
    object.check("tasks", &KEYS)?;
    let query = || match object.get("query").map(|raw| serde_json::from_str::<String>(raw.get())) {
        Some(Ok(name)) => Query::named(&name).map(Some),
        _ => Ok(object.array("query", Width::States)?.map(Query::Given)),
    };
    Fields::gather(supplied, query, |key, width| object.array(key, width))
}

/// The inverse of [`task_to_json`].
pub fn task_from_json(raw: &RawValue) -> Result<Task> {
    match fields(&Object::parse(raw.get(), "a task")?, &Supplied::default())?.build()?.0 {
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

/// Writes the tasks exactly, as JSON.
pub fn write_tasks(path: &Path, tasks: &dyn Tasks) -> Result<()> {
    let list = || {
        if Format::of(path) != Ok(Format::Json) {
            return Err(Error::input("tasks are written as JSON; end the name in .json"));
        }
        let first = tasks.task(0)?;
        let numbers = tasks.count().saturating_mul(first.transitions.len() + first.features.len());
        limits::at_most(
            numbers,
            limits::HELD_NUMBERS,
            "numbers in a file",
            "give the family itself to --tasks",
        )?;
        // A task at a time: a tree of them all would take many times the memory of their text.
        let mut list = String::new();
        for index in 0..tasks.count() {
            list += if index == 0 { "[\n    " } else { ",\n    " };
            list += &indented(&task_to_json(&tasks.task(index)?), 2);
            disk::check_size(list.len() as u64, "bytes in a file")?;
        }
        Ok(list + "\n  ]")
    };
    let list = list().map_err(|error| error.at(path.display()))?;
    write_input(path, &json_text(&stamp("tasks", json!({ "tasks": [] }))).replace("[]", &list))
}
