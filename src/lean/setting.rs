//! A user's tasks, parameters and context, as definitions of the specification's types.

use super::syntax::{list, rows};
use crate::error::{Error, Result};
use crate::limits;
use crate::model::{Layer, Params};
use crate::number::Rational;
use crate::task::{Context, Solved, Task, Tasks};
use crate::update::Loss;

/// The tasks of a mixture, if the specification covers them and there are few enough numbers to write out.
pub fn read_tasks<'a>(
    tasks: &dyn Tasks,
    contexts: impl IntoIterator<Item = &'a Context>,
) -> Result<Vec<Solved<Rational>>> {
    limits::at_most(tasks.count(), limits::LEAN_TASKS, "tasks for Lean", "export fewer")?;
    let showing_rewards = contexts.into_iter().find(|context| **context != Context::Model);
    let (mut read, mut numbers) = (Vec::<Task>::new(), 0);
    for index in 0..tasks.count() {
        let task = tasks.task(index)?;
        if let Some(context) = showing_rewards.filter(|_| task.has_reward_noise()) {
            return Err(Error::input(format!(
                "task {index} has random rewards, which the context `{context}` shows, but a task of Lean's specification has one reward for each state; use ⟦context=model⟧, which shows their means"
            )));
        }
        numbers += task.states() * (task.states() + task.dimension() + 2);
        limits::at_most(
            numbers,
            limits::LEAN_NUMBERS,
            "numbers of tasks for Lean",
            "export fewer or smaller tasks",
        )?;
        read.push(task);
    }
    read.into_iter().map(Task::solve).collect()
}

/// The definition of each task and of their mixture `tasks`, and the theorem that they are what they should be.
pub fn mixture(tasks: &[Solved<Rational>]) -> String {
    let mut text = String::new();
    for (index, Solved { task, query, .. }) in tasks.iter().enumerate() {
        if task.has_reward_noise() {
            text += "/-- Its rewards are random, and `r` holds their means. The `model` context shows only those. -/\n";
        }
        text += &format!(
            "def task{index} : Task Rat {} where\n  m := {}\n  γ := {}\n  T := matrix {}\n  r := vector {}\n  φ := matrix {}\n  μ := vector {}\n\n",
            task.dimension(),
            task.states(),
            task.discount(),
            rows(task.transitions(), 4),
            list(task.rewards()),
            rows(task.features(), 4),
            list(query.iter()),
        );
        if task.query.is_none() {
            text +=
                &format!("theorem task{index}_stationary : task{index}.Stationary := by decide +kernel\n\n");
        }
    }
    let weighted =
        tasks.iter().enumerate().map(|(index, solved)| format!("({}, task{index})", solved.task.weight()));
    text + &format!(
        include_str!("templates/mixture.lean"),
        dimension = tasks[0].task.dimension(),
        weighted = list(weighted)
    )
}

/// The definition of `params` under the name `identifier`.
pub fn parameters(identifier: &str, params: &Params) -> String {
    let layer = |layer: &Layer| {
        format!(".ofRows\n    (P := {})\n    (Q := {})", rows(&layer.p, 6), rows(&layer.q, 6))
    };
    let start = format!("def {identifier} : Params Rat {} :=", params.dimension());
    if params.depth().is_none() {
        return format!("{start}\n  .looped <| {}\n", layer(params.layer(0)));
    }
    let layers =
        params.layers().iter().enumerate().map(|(index, own)| format!("  | {index} => {}\n", layer(own)));
    format!("{start} .perLayer fun\n{}  | _ => .zero\n", layers.collect::<String>())
}

/// The specification's name for a context.
pub fn sampling(context: &Context) -> String {
    match context {
        Context::Model => ".model".into(),
        Context::InfiniteTrajectory => ".infinite".into(),
        Context::Trajectory(length) => format!("(.trajectory {length})"),
        Context::Path(states) => format!("(.path {} ({}.getD · 0))", states.len() - 1, list(states)),
    }
}

/// A loss, as a term of one of the specification's two types for it.
pub enum Target {
    Loss(&'static str),
    Horizon(String),
}

impl From<Loss> for Target {
    fn from(loss: Loss) -> Self {
        match loss {
            Loss::Td => Self::Loss(".td"),
            Loss::Mc => Self::Loss(".mc"),
            Loss::NStep(steps) => Self::Horizon(format!("(.steps {steps})")),
            Loss::Lambda(lambda) => Self::Horizon(format!("(.lambda ({}))", Rational::from(lambda))),
        }
    }
}
