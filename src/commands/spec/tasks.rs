//! The tasks of a request.

use std::fmt;
use std::sync::Arc;

use crate::control::Control;
use crate::error::{Error, Result};
use crate::files::{self, Arrays, Disk, TaskFile, TaskOptions};
use crate::number::Real;
use crate::task::{Family, Task, Tasks};

/// Tasks: a family such as `boyan:states=10`, a file, or values in memory.
///
/// Nothing is read until a request runs. A clone is cheap.
#[derive(Clone, Debug)]
pub struct TasksSpec {
    source: Source,
    disk: Disk,
    /// What a file lacks, or should have instead.
    pub options: TaskOptions,
}

#[derive(Clone, Debug)]
enum Source {
    Text(String),
    Arrays(Arc<Arrays>),
    Given(Arc<Vec<Task>>),
    Family(Family),
}

/// The tasks of a spec, by where they came from.
pub(crate) enum Opened<T> {
    File(TaskFile<T>),
    Made(Box<dyn Tasks<T>>),
}

impl<T: Real> Opened<T> {
    pub fn tasks(&self) -> &dyn Tasks<T> {
        match self {
            Self::File(file) => file,
            Self::Made(tasks) => &**tasks,
        }
    }
}

impl TasksSpec {
    /// A family with its settings, or the path of a file.
    pub fn new(text: impl Into<String>) -> Self {
        Self::of(Source::Text(text.into()))
    }

    fn of(source: Source) -> Self {
        Self { source, disk: Disk::default(), options: TaskOptions::default() }
    }

    /// The text that it was made from, if any.
    pub fn text(&self) -> Option<&str> {
        if let Source::Text(text) = &self.source { Some(text) } else { None }
    }

    /// Every task at once, exactly. An MDP without a policy gives one for each deterministic policy.
    pub fn read(&self, control: &Control) -> Result<Vec<Task>> {
        let opened = self.open_without_queries(control)?;
        let numbers = match (&opened, &self.source) {
            (Opened::File(file), _) => file.numbers(),
            (_, Source::Given(tasks)) => tasks.iter().map(files::numbers_in).sum(),
            // The tasks of a family all have the same size.
            (Opened::Made(family), _) => family.count().saturating_mul(files::numbers_in(&family.task(0)?)),
        };
        files::all_tasks(opened.tasks(), numbers, control)
    }

    /// The values that may name files, which the same command must not write to.
    pub(crate) fn inputs(&self) -> impl Iterator<Item = &str> {
        self.options.inputs().chain(self.text())
    }

    /// The tasks, with a file's warnings sent to `control`. A pipe can be opened again, in another
    /// number type.
    pub(crate) fn open<T: Real>(&self, control: &Control) -> Result<Box<dyn Tasks<T>>> {
        if let Source::Given(tasks) = &self.source {
            let check =
                |(index, task)| files::check_query(task).map_err(|error| error.at(format!("task {index}")));
            tasks.iter().enumerate().try_for_each(check)?;
        }
        Ok(match self.open_without_queries(control)? {
            Opened::Made(tasks) => tasks,
            Opened::File(file) => Box::new(file.with_queries()?),
        })
    }

    /// [`open`](Self::open), with no demand that the query distributions be defined.
    pub(crate) fn open_without_queries<T: Real>(&self, control: &Control) -> Result<Opened<T>> {
        let made: Box<dyn Tasks<T>> = match &self.source {
            Source::Text(text) => match super::file(text, &Family::NAMES, "family")? {
                Some(path) => {
                    return TaskFile::open(
                        &self.disk,
                        path,
                        &self.options.read(&self.disk, control)?,
                        control,
                    )
                    .map(Opened::File);
                }
                None => return Ok(Opened::Made(Box::new(self.family(text)?))),
            },
            Source::Arrays(arrays) => {
                return TaskFile::in_memory(arrays, &self.options.read(&self.disk, control)?, control)
                    .map(Opened::File);
            }
            Source::Given(tasks) if tasks.is_empty() => {
                return Err(Error::input("the list of tasks is empty; give at least one"));
            }
            Source::Given(tasks) => Box::new(Converted(tasks.clone())),
            Source::Family(family) => Box::new(family.clone()),
        };
        if !self.options.words().is_empty() {
            return Err(Error::input(
                "tasks that are given as values take no options; set them on the tasks",
            ));
        }
        Ok(Opened::Made(made))
    }

    /// The family `text`, with the discount and the query as two more settings.
    fn family(&self, text: &str) -> Result<Family> {
        let mut settings = format!("{text}{}", if text.contains(':') { "" } else { ":" });
        for (name, value) in self.options.words() {
            if name != "gamma" && name != "query" {
                return Err(Error::input(format!(
                    "⟦{name}⟧ is for files, and `{text}` is a family; write its tasks to a file first"
                )));
            }
            if value.contains([',', '=']) {
                return Err(Error::input(format!(
                    "⟦query⟧: a family's query is `uniform` or `stationary`, not `{value}`; its other settings go after its name"
                )));
            }
            settings += &format!(",{name}={value}");
        }
        settings.parse()
    }
}

/// Exact tasks, each turned into the wanted number type when it is asked for.
struct Converted(Arc<Vec<Task>>);

impl<T: Real> Tasks<T> for Converted {
    fn count(&self) -> usize {
        self.0.len()
    }

    fn task(&self, index: usize) -> Result<Task<T>> {
        Ok(self.0[index].map(T::from_rational))
    }
}

/// The text that it was made from, or a few words in its place.
impl fmt::Display for TasksSpec {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.text().unwrap_or("the given tasks"))
    }
}

/// A placeholder that names nothing, for a request that is filled in later.
impl Default for TasksSpec {
    fn default() -> Self {
        Self::new("")
    }
}

impl From<&str> for TasksSpec {
    fn from(text: &str) -> Self {
        Self::new(text)
    }
}

/// One task or MDP under the keys of a task file, which is read as such a file is.
impl From<Arrays> for TasksSpec {
    fn from(arrays: Arrays) -> Self {
        Self::of(Source::Arrays(arrays.into()))
    }
}

impl From<Vec<Task>> for TasksSpec {
    fn from(tasks: Vec<Task>) -> Self {
        Self::of(Source::Given(tasks.into()))
    }
}

impl From<Task> for TasksSpec {
    fn from(task: Task) -> Self {
        vec![task].into()
    }
}

impl From<Family> for TasksSpec {
    fn from(family: Family) -> Self {
        Self::of(Source::Family(family))
    }
}
