//! Tasks with their values, or written to a file: `ictd tasks`.

mod solve;

use std::path::PathBuf;

use serde::{Deserialize, Serialize, Serializer};

#[doc(hidden)]
pub use self::solve::{exact_query, exact_values};
use super::spec::{Opened, TasksSpec};
use super::value::{Arith, Value};
use crate::control::Control;
use crate::error::Result;
use crate::files::{self, Writer};
use crate::limits;
use crate::number::Rational;
use crate::report::columns;
use crate::task::Task;

/// The next states that a row of the table lists.
const LISTED: usize = 5;

/// Solves tasks for their values and their stationary distribution.
///
/// ```
/// use ictd::commands::tasks::Request;
/// let outcome = Request::new("grid:states=1").run(&Default::default())?;
/// assert_eq!((outcome.count, outcome.tasks[2].values[0].to_f64()), (3, -2.0));
/// # Ok::<(), ictd::Error>(())
/// ```
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Request {
    /// The tasks.
    #[serde(skip)]
    pub tasks: TasksSpec,
    /// How many of them to solve, from the first. All by default.
    pub show: Option<usize>,
    /// The arithmetic. By default it is exact up to 30 states, and certified beyond.
    pub arith: Option<Arith>,
    /// The significant digits of certified numbers. 10 by default.
    pub digits: usize,
    /// A JSON file to write every task to, exactly.
    pub out: Option<PathBuf>,
    /// Whether a task from an MDP is written as that MDP and its policy, and not as their chain.
    pub keep_actions: bool,
}

/// The tasks that were asked for.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Outcome {
    /// The number of tasks, solved or not.
    pub count: usize,
    /// Those that were solved.
    pub tasks: Vec<Solution>,
}

/// One task with its values.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Solution {
    /// The task. It serialises as in a task file.
    #[serde(serialize_with = "as_in_a_file")]
    pub task: Task,
    /// The action in each state, if the task is one of all the policies of an MDP.
    pub policy: Option<Vec<usize>>,
    /// The mean reward of each state.
    pub rewards: Vec<Rational>,
    /// The value of each state.
    pub values: Vec<Value>,
    /// The stationary distribution, if it is unique.
    pub stationary: Option<Vec<Value>>,
    /// Whether the numbers are exact or certified.
    pub certified: bool,
    /// Their arithmetic.
    pub arith: Arith,
}

fn as_in_a_file<S: Serializer>(task: &Task, serializer: S) -> Result<S::Ok, S::Error> {
    files::task_to_json(task).serialize(serializer)
}

impl Default for Request {
    fn default() -> Self {
        Self::new(TasksSpec::default())
    }
}

impl Request {
    /// A request to solve all of the `tasks`, and write none.
    pub fn new(tasks: impl Into<TasksSpec>) -> Self {
        Self { tasks: tasks.into(), show: None, arith: None, digits: 10, out: None, keep_actions: false }
    }

    /// Writes the tasks if a file is named, and solves those that are to be shown.
    pub fn run(&self, control: &Control) -> Result<Outcome> {
        let (count, solutions) = self.start(control)?;
        let (mut tasks, mut numbers) = (Vec::new(), 0);
        for solution in solutions {
            let solution = solution?;
            numbers += files::numbers_in(&solution.task);
            limits::at_most(numbers, limits::HELD_NUMBERS, "numbers in the tasks", "set ⟦show⟧ to fewer")?;
            tasks.push(solution);
        }
        Ok(Outcome { count, tasks })
    }

    /// [`run`](Self::run) a task at a time: their number, and each solution when it is asked for.
    pub fn start(&self, control: &Control) -> Result<(usize, impl Iterator<Item = Result<Solution>>)> {
        limits::at_most(self.digits, limits::CERTIFIED_DIGITS, "digits", "use ⟦arith=exact⟧")?;
        let writer = Writer::sparing(self.tasks.inputs());
        let out = self.out.as_ref().map(|out| writer.named(out, &["json"])).transpose()?;
        let opened = self.tasks.open_without_queries::<Rational>(control)?;
        if let Some(out) = &out {
            files::write_tasks(out, opened.tasks(), self.keep_actions, control)?;
        }
        let count = opened.tasks().count();
        let shown = self.show.unwrap_or(count).min(count);
        let solution = move |index: usize| {
            control.check()?;
            control.report("tasks", index, shown);
            let policy = if let Opened::File(file) = &opened { file.policy(index) } else { None };
            self.solve(opened.tasks().task(index)?, policy, control)
        };
        Ok((count, (0..shown).map(solution)))
    }

    fn solve(&self, task: Task, policy: Option<Vec<usize>>, control: &Control) -> Result<Solution> {
        let arith = self.arith.unwrap_or(if task.states() <= solve::FEW_STATES {
            Arith::Exact
        } else {
            Arith::Certified
        });
        let mut values = solve::in_arithmetic(&task, arith, self.digits, control)?;
        let stationary = Some(values.split_off(task.states())).filter(|shares| !shares.is_empty());
        let rewards = task.rewards().to_vec();
        Ok(Solution { task, policy, rewards, values, stationary, certified: arith != Arith::F64, arith })
    }
}

impl Solution {
    /// The discount, the features and the weight, in a few words.
    pub fn heading(&self, digits: usize) -> String {
        let (task, given) = (&self.task, |number: &Rational| Value::Exact(number.clone()).cell(digits));
        let features =
            format!("d = {}{}", task.dimension(), if task.is_one_hot() { " (one-hot)" } else { "" });
        format!("γ = {}, {features}, weight {}", given(task.discount()), given(&task.weight))
    }

    /// The heading, the table and what its numbers can be trusted for.
    pub fn text(&self, digits: usize) -> String {
        let table = columns(&self.rows(digits));
        let caption = Some(self.arith).filter(|arith| *arith != Arith::Exact || table.contains('≈'));
        let remark = self
            .stationary
            .is_none()
            .then_some("several closed classes, so no unique stationary distribution");
        let notes = caption.map(Arith::caption).into_iter().chain(remark).map(|note| format!("\n({note})"));
        format!("{}\n{table}{}", self.heading(digits), String::from_iter(notes))
    }

    /// A table: a row of headings, and then a row for each state.
    pub fn rows(&self, digits: usize) -> Vec<Vec<String>> {
        let (task, states) = (&self.task, 0..self.task.states());
        let given = |numbers: &[Rational]| {
            numbers.iter().map(|number| Value::Exact(number.clone()).cell(digits)).collect()
        };
        let found = |values: &Vec<Value>| values.iter().map(|value| value.cell(digits)).collect();
        let columns: [(&str, Option<Vec<String>>); 7] = [
            ("state", Some(states.clone().map(|state| state.to_string()).collect())),
            ("action", self.policy.as_ref().map(|actions| actions.iter().map(usize::to_string).collect())),
            (if task.has_reward_noise() { "mean reward" } else { "reward" }, Some(given(task.rewards()))),
            ("value", Some(found(&self.values))),
            ("stationary", self.stationary.as_ref().map(found)),
            ("query", task.query.as_ref().map(|query| given(query.as_slice()))),
            ("next states", Some(states.clone().map(|state| next_states(task, state)).collect())),
        ];
        let (headings, columns): (Vec<String>, Vec<Vec<String>>) =
            columns.into_iter().filter_map(|(heading, cells)| Some((heading.into(), cells?))).unzip();
        let row = |state: usize| columns.iter().map(|cells| cells[state].clone()).collect();
        [headings].into_iter().chain(states.map(row)).collect()
    }
}

/// Each step from `state` with its chance, and with its reward if that depends on the step.
fn next_states(task: &Task, state: usize) -> String {
    let steps = task.steps(state);
    let is_noisy = steps.iter().any(|step| step.reward != steps[0].reward);
    let listed = steps.iter().take(LISTED).map(|step| {
        let paying = if is_noisy { format!(", pays {}", step.reward.brief(4)) } else { String::new() };
        format!("{} ({}{paying})", step.next, step.probability.brief(4))
    });
    let more = (steps.len() > LISTED).then(|| format!("and {} more", steps.len() - LISTED));
    listed.chain(more).collect::<Vec<_>>().join(", ")
}
