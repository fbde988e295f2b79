//! Tasks as JSON.

use std::path::Path;

use nalgebra::DMatrix;
use num_traits::One;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::entry::Entry;
use super::fields::KEYS;
use super::options::Axes;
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
use crate::task::{Step, Task, Tasks};

const EXAMPLE: &str = r#"a task {"gamma": 0.9, "transitions": [[…], …], "rewards": […]}, or {"tasks": […]} with a list of them"#;

/// The tasks of a file, still unread: one task, `{"tasks": […]}`, or the bare list. With them comes the
/// order of an MDP's axes, if ictd wrote the file: earlier releases did not state it.
pub(super) fn items<'a>(text: &'a str, path: &Path) -> Result<(Vec<Object<'a>>, Option<Axes>)> {
    let mut object = Object::parse(text, EXAMPLE)?;
    if object.keys().next() == Some("0") {
        return Err(foreign::gymnasium(path));
    }
    let Some(items) = object.tasks.take() else {
        object.check("tasks", &[&KEYS[..], &["tasks"]].concat())?;
        return Ok((vec![object], None));
    };
    object.check("tasks", &["tasks"])?;
    if items.is_empty() {
        return Err(Error::input("the list of tasks is empty; give at least one"));
    }
    Ok((items, object.get("format").map(|_| Axes::ActionFirst)))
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
    let supplied = Supplied { default_layout: Some(Axes::ActionFirst), ..Supplied::default() };
    match Source::Json(&Object::parse(raw.get(), "a task")?).entry(&supplied)?.0 {
        Entry::One(task) => Ok(*task),
        Entry::Policies(_) => Err(Error::input("one task is needed here; give the MDP a `policy`")),
    }
}

/// The task exactly, without the keys that have their default values.
pub fn task_to_json(task: &Task) -> Value {
    if !task.has_reward_noise() {
        let transitions = rows(&task.transitions, &exact_number);
        return body(task, json!({ "transitions": transitions, "rewards": list(&task.rewards) }));
    }
    let steps: Vec<Vec<Step>> = (0..task.states()).map(|state| task.steps(state)).collect();
    if steps.iter().any(|steps| steps.windows(2).any(|pair| pair[0].next == pair[1].next)) {
        let table = steps.iter().enumerate().flat_map(|(state, steps)| step_rows(vec![state], steps));
        return body(task, json!({ "steps": Value::from_iter(table) }));
    }
    let mut rewards = DMatrix::zeros(task.states(), task.states());
    for (state, steps) in steps.into_iter().enumerate() {
        steps.into_iter().for_each(|step| rewards[(state, step.next)] = step.reward);
    }
    let [transitions, rewards] = [&task.transitions, &rewards].map(|matrix| rows(matrix, &exact_number));
    body(task, json!({ "transitions": transitions, "rewards": rewards }))
}

fn list(column: &DMatrix<Rational>) -> Value {
    column.iter().map(exact_number).collect()
}

/// The rows of the key `steps` that begin with `start`: a state, and for an MDP an action.
fn step_rows(start: Vec<usize>, steps: &[Step]) -> Vec<Value> {
    let row = |step: &Step| {
        let places = start.iter().chain([&step.next]).map(|index| Value::from(*index));
        places.chain([&step.probability, &step.reward].map(exact_number)).collect()
    };
    steps.iter().map(row).collect()
}

/// The keys of the task around those of its `dynamics`.
fn body(task: &Task, dynamics: Value) -> Value {
    let mut body = json!({ "gamma": exact_number(&task.discount) });
    if let Value::Object(dynamics) = dynamics {
        dynamics.into_iter().for_each(|(key, value)| body[key] = value);
    }
    if !task.is_one_hot() {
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
    let Some(kept) = &task.actions.0 else { return task_to_json(task) };
    let (mdp, exact) = (&kept.mdp, |matrix| rows(matrix, &exact_number));
    let (states, actions) = mdp.rewards.shape();
    let mut body = if mdp.has_reward_noise() {
        let pairs = (0..states).flat_map(|state| (0..actions).map(move |action| (state, action)));
        let table =
            pairs.flat_map(|(state, action)| step_rows(vec![state, action], &mdp.steps(state, action)));
        body(task, json!({ "steps": Value::from_iter(table) }))
    } else {
        let transitions = Value::from_iter(mdp.transitions.iter().map(exact));
        let mut dynamics = json!({ "transitions": transitions, "rewards": exact(&mdp.rewards) });
        if states == actions {
            dynamics["layout"] = json!(Axes::ActionFirst);
        }
        body(task, dynamics)
    };
    body["policy"] = exact(&kept.policy);
    kept.features.iter().for_each(|features| body["pair_features"] = exact(features));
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
