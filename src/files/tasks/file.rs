//! The tasks of one file.

use std::path::Path;
use std::sync::mpsc;

use rayon::prelude::*;

use super::entry::Entry;
use super::json;
use super::remarks::Remarks;
use super::sources::Source;
use super::supplied::Supplied;
use crate::control::{Control, Event};
use crate::error::{Error, ErrorKind, Result};
use crate::files::archive::Archive;
use crate::files::array::{Width, check_held};
use crate::files::disk::{self, Disk};
use crate::files::format::Format;
use crate::files::json_syntax::quote_infinities;
use crate::files::memory::Arrays;
use crate::files::{foreign, table};
use crate::limits;
use crate::meter::Stage;
use crate::number::Real;
use crate::task::{Task, Tasks};

/// The policies of an MDP are checked in advance until they hold this many numbers.
const NUMBERS_CHECKED: usize = 100_000;

/// Reads the tasks of a JSON or `.npz` file, and gives them with any warnings.
///
/// An MDP without a policy gives one task for each deterministic policy, and they share its weight.
pub fn read_tasks(path: impl AsRef<Path>) -> Result<(Vec<Task>, Vec<String>)> {
    let (sender, remarks) = mpsc::channel();
    let control = Control::listening(move |event| {
        if let Event::Warning(message) = event {
            _ = sender.send(message.to_string());
        }
    });
    let file = TaskFile::open(&Disk::default(), path.as_ref(), &Supplied::default(), &control)?;
    let tasks = all_tasks(&file, file.numbers(), &control);
    let tasks =
        tasks.map_err(|error| if error.kind() == ErrorKind::Limit { error.at(&file.name) } else { error })?;
    Ok((tasks, remarks.try_iter().collect()))
}

/// The numbers that a task holds, roughly.
pub fn numbers_in(task: &Task) -> usize {
    task.actions() * task.transitions.len() + task.features.len()
}

/// Every task at once, if the `numbers` that they hold are not too many.
pub fn all_tasks(tasks: &dyn Tasks, numbers: usize, control: &Control) -> Result<Vec<Task>> {
    check_held(numbers)?;
    let stage = Stage::new(control, "tasks", tasks.count());
    (0..tasks.count()).map(|index| stage.advance(1).and_then(|()| tasks.task(index))).collect()
}

/// Refuses a task that has no query of its own, unless the stationary distribution is a sensible default.
pub fn check_query<T: Real>(task: &Task<T>) -> Result<()> {
    match task.check_query() {
        Ok(None) => Ok(()),
        Ok(Some(state)) => Err(Error::input(format!(
            "the default query is the stationary distribution, which sits on the absorbing state {state}, so no other state would be asked about; set `query` in the task, or give ⟦query=uniform⟧, or ⟦query=stationary⟧ if that is meant"
        ))),
        Err(error) => Err(Error::input(format!("{}, or give ⟦query⟧", error.message().marked()))),
    }
}

/// The tasks of a file.
pub struct TaskFile<T> {
    name: String,
    entries: Vec<Entry<T>>,
    /// The number of tasks up to and including each entry.
    ends: Vec<usize>,
    /// Whether each policy's query is checked as its task is made.
    needs_queries: bool,
}

impl<T: Real> TaskFile<T> {
    /// `control` is told what was taken for granted or mended.
    pub fn open(disk: &Disk, path: &Path, supplied: &Supplied, control: &Control) -> Result<Self> {
        Self::new(path.display().to_string(), read(disk, path, supplied, control), control)
    }

    /// The task or MDP whose keys are the names of the `arrays`.
    pub fn in_memory(arrays: &Arrays, supplied: &Supplied, control: &Control) -> Result<Self> {
        Self::new(
            "the arrays".into(),
            Source::Archive(&Archive::in_memory(arrays)).entry(supplied).map(|only| vec![only]),
            control,
        )
    }

    fn new(name: String, read: Result<Vec<(Entry<T>, Remarks)>>, control: &Control) -> Result<Self> {
        let read = read.map_err(|error| error.at(&name))?;
        let remarks = read.iter().fold(Remarks::default(), |all, (_, remarks)| all.and(*remarks));
        let entries: Vec<_> = read.into_iter().map(|(entry, _)| entry).collect();
        let mut count = 0usize;
        let ends = entries.iter().map(|entry| {
            count = count.saturating_add(entry.count());
            count
        });
        let ends = ends.collect();
        limits::at_most(count, limits::FAMILY_SIZE, "tasks", "give the MDPs policies")
            .map_err(|error| error.at(&name))?;
        remarks.tell(&name, control);
        Ok(Self { name, entries, ends, needs_queries: false })
    }

    /// The same tasks, each of which must pass [`check_query`]. All are checked now, but for the later
    /// policies of a large MDP.
    pub fn with_queries(self) -> Result<Self> {
        let file = Self { needs_queries: true, ..self };
        let check = |(item, entry): (usize, &Entry<T>)| match entry {
            Entry::One(task) => check_query(task).map_err(|error| error.at(file.place(item))),
            Entry::Policies(_) => {
                let (first, checked) =
                    (file.ends[item] - entry.count(), 1 + NUMBERS_CHECKED / entry.numbers());
                (first..file.ends[item]).take(checked).try_for_each(|index| file.task(index).map(drop))
            }
        };
        in_order(file.entries.par_iter().enumerate().map(check))?;
        Ok(file)
    }

    /// The numbers that all of its tasks would hold, roughly.
    pub fn numbers(&self) -> usize {
        self.entries
            .iter()
            .fold(0, |all, entry| entry.count().saturating_mul(entry.numbers()).saturating_add(all))
    }

    /// The actions of task number `index`, if it is one of the policies of an MDP.
    pub fn policy(&self, index: usize) -> Option<Vec<usize>> {
        let (item, policy) = self.locate(index);
        if let Entry::Policies(policies) = &self.entries[item] {
            Some(policies.actions(policy))
        } else {
            None
        }
    }

    fn locate(&self, index: usize) -> (usize, usize) {
        let item = self.ends.partition_point(|end| *end <= index);
        (item, index + self.entries[item].count() - self.ends[item])
    }

    fn place(&self, item: usize) -> String {
        if self.entries.len() > 1 { format!("{}: task {item}", self.name) } else { self.name.clone() }
    }
}

impl<T: Real> Tasks<T> for TaskFile<T> {
    fn count(&self) -> usize {
        self.ends.last().copied().unwrap_or(0)
    }

    fn task(&self, index: usize) -> Result<Task<T>> {
        let (item, policy) = self.locate(index);
        match &self.entries[item] {
            Entry::One(task) => Ok(Task::clone(task)),
            Entry::Policies(policies) => {
                let task = policies.task(policy).map_err(|error| error.at(self.place(item)))?;
                if self.needs_queries {
                    let place = || format!("{}: policy {:?}", self.place(item), policies.actions(policy));
                    check_query(&task).map_err(|error| error.at(place()))?;
                }
                Ok(task)
            }
        }
    }
}

fn read<T: Real>(
    disk: &Disk,
    path: &Path,
    supplied: &Supplied,
    control: &Control,
) -> Result<Vec<(Entry<T>, Remarks)>> {
    let (format, bytes) = Format::open(disk, path)?;
    let only = match format {
        Format::Json => return read_json(&quote_infinities(&disk::text(&bytes)), path, supplied),
        Format::Table => {
            let matrix =
                table::read(&disk::text(&bytes), Width::Square, false, &path.to_string_lossy(), control)?;
            Source::Matrix(&matrix).entry(supplied)
        }
        Format::Transitions => Source::Explicit(&disk::text(&bytes)).entry(supplied),
        Format::Rewards { .. } => {
            Err(Error::input("it holds only rewards; give the .tra file here, and this one as ⟦rewards⟧"))
        }
        Format::Npy | Format::Npz | Format::Safetensors => {
            Source::Archive(&Archive::new(&bytes, format, "transitions")?).entry(supplied)
        }
    };
    Ok(vec![only?])
}

fn read_json<T: Real>(text: &str, path: &Path, supplied: &Supplied) -> Result<Vec<(Entry<T>, Remarks)>> {
    if text.split_whitespace().flat_map(str::chars).take(2).eq(['['; 2]) {
        // In gymnasium's table, the last entry of each transition says whether the episode ends.
        if text.contains("true") || text.contains("false") {
            return Err(foreign::gymnasium(path));
        }
        return Ok(vec![Source::Lists(text).entry(supplied)?]);
    }
    let (items, default_layout) = json::items(text, path)?;
    let supplied = &Supplied { default_layout, ..supplied.clone() };
    let count = items.len();
    let read = |latest_features: &mut _, (index, item)| {
        let at_task = |error: Error| if count > 1 { error.at(format!("task {index}")) } else { error };
        let (mut entry, remarks) = Source::Json(&item).entry(supplied).map_err(at_task)?;
        entry.share_features(latest_features);
        Ok((entry, remarks))
    };
    in_order(items.into_par_iter().enumerate().map_init(|| None, read))
}

/// All the results, or the first error in order, whichever thread meets one first.
fn in_order<V: Send>(results: impl IndexedParallelIterator<Item = Result<V>>) -> Result<Vec<V>> {
    results.collect::<Vec<_>>().into_iter().collect()
}
