//! The tasks that training averages over, each standing for all its relabellings.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;

use nalgebra::DMatrix;
use num_traits::Zero;

use super::moments::{Moments, error_moments, powers_formed};
use super::space::{Free, Space};
use super::symmetry::{Relabelling, Symmetry};
use crate::control::Control;
use crate::error::{Error, ErrorKind, Result};
use crate::limits;
use crate::meter::{Stage, Work};
use crate::model::Params;
use crate::number::{Ball, Bounds, Enclosing, Lanes, product, sum};
use crate::task::{Context, Task, Tasks};
use crate::update::{Loss, Neu};

/// A task with this many states takes long enough to solve that it reports its own progress.
const LARGE_TASK: usize = 200;

/// How the tasks are trained on.
#[derive(Clone, Debug)]
pub struct Setting {
    pub loss: Loss,
    pub context: Context,
    pub free: Free,
    pub symmetry: Symmetry,
}

/// Some tasks, ready for training at any depth.
pub struct Training {
    pub setting: Setting,
    /// No two of them differ by a relabelling alone, and none has weight 0.
    pub tasks: Vec<Task>,
    pub space: Space,
    /// Every relabelling under [`Free::Sparse`]. The blocks need none, as no relabelling moves them.
    pub(super) relabellings: Vec<Relabelling>,
    pub(super) balls: Enclosed<Ball>,
    pub(super) floats: Moments<Lanes>,
}

/// What Δ and the MSVE need of the tasks, in enclosures.
pub struct Enclosed<T> {
    pub moments: Moments<T>,
    queries: Vec<Queries<T>>,
}

/// The states of one task, as the MSVE sees them.
struct Queries<T> {
    features: DMatrix<T>,
    values: DMatrix<T>,
    distribution: DMatrix<T>,
    /// The share of the mixture that each of the task's contexts has.
    shares: Vec<T>,
}

impl Training {
    /// Merges and solves the `tasks`, unless they are too much work for a Transformer of `deepest` layers.
    pub fn new(tasks: &dyn Tasks, setting: Setting, deepest: usize, control: &Control) -> Result<Self> {
        let remedy = "use fewer, or decide the `limit`";
        limits::at_most(deepest, limits::EQUILIBRIUM_DEPTH, "layers in an equilibrium", remedy)?;
        let tasks = setting.merged(tasks, deepest, control)?;
        let (dimension, discount) = (tasks[0].dimension(), &tasks[0].discount);
        let admit = |contexts: usize| setting.admit(dimension, contexts, deepest);
        let balls = Enclosed::new(&tasks, &setting, Ball::BITS, &admit, control)?;
        let is_sparse = setting.free == Free::Sparse;
        Ok(Self {
            space: Space::new(setting.free, setting.symmetry, dimension, discount),
            relabellings: if is_sparse { setting.symmetry.relabellings(dimension) } else { Vec::new() },
            floats: balls.moments.in_lanes(),
            balls,
            setting,
            tasks,
        })
    }

    /// Refuses so many `columns` of a Jacobian in the arithmetic `T`, if they are too much work. At a point that
    /// is not `block_shaped`, each must be evaluated once for each relabelling.
    pub fn admit<T: Enclosing>(&self, columns: usize, depth: usize, block_shaped: bool) -> Result<()> {
        let images = if block_shaped { 1 } else { self.relabellings.len().max(1) };
        admit_columns::<T>(columns * images, self.space.dimension, self.balls.moments.count(), depth)
    }

    /// The columns that one Jacobian takes.
    pub fn columns(&self) -> usize {
        self.setting.columns(self.space.dimension)
    }

    /// The tasks in enclosures of `bits` bits.
    pub(super) fn enclosed<T: Enclosing>(&self, bits: usize, control: &Control) -> Result<Enclosed<T>> {
        Enclosed::new(&self.tasks, &self.setting, bits, &|_| Ok(()), control)
    }

    /// Every relabelling of every task. There must be few enough features for [`Free::Sparse`].
    pub fn relabelled_tasks(&self) -> Vec<Task> {
        let images = |task: &Task| {
            let relabelled = |features: DMatrix<_>| Task { features: features.into(), ..task.clone() };
            self.setting.symmetry.images(&task.features).into_iter().map(relabelled).collect::<Vec<_>>()
        };
        self.tasks.iter().flat_map(images).collect()
    }

    /// The MSVE of θ^TD to some certain digits, unless that is past the limits of certified arithmetic.
    pub fn td_msve(&self, depth: usize, digits: usize, control: &Control) -> Result<Option<Bounds>> {
        let params = Params::td(self.space.dimension)?;
        let neu = Neu::new(&params, [depth]).context(self.setting.context.clone()).control(control);
        match neu.certified(&self.tasks, digits) {
            Ok(mut evaluations) => Ok(Some(evaluations.remove(0).msve)),
            Err(error) if error.kind() == ErrorKind::Cancelled => Err(error),
            Err(_) => Ok(None),
        }
    }
}

impl Setting {
    /// The tasks of positive weight, with those that differ only by a relabelling made into one.
    fn merged(&self, tasks: &dyn Tasks, deepest: usize, control: &Control) -> Result<Vec<Task>> {
        if tasks.count() == 0 {
            return Err(Error::input("there are no tasks; give at least one"));
        }
        limits::at_most(tasks.count(), limits::EQUILIBRIUM_TASKS, "tasks for an equilibrium", "use fewer")?;
        let (stage, hasher) = (Stage::new(control, "tasks read", tasks.count()), RandomState::new());
        let (mut merged, mut by_hash) = (Vec::<Task>::new(), HashMap::<u64, Vec<usize>>::new());
        let mut numbers = 0;
        for index in 0..tasks.count() {
            let task = tasks.task(index)?;
            numbers += task.transitions.len() + task.features.len();
            // The tasks of a family all have one size, so the first shows whether all of them would fit.
            let foreseen = if index == 0 { numbers.saturating_mul(tasks.count()) } else { numbers };
            limits::at_most(
                foreseen,
                limits::HELD_NUMBERS,
                "numbers in the tasks",
                "use fewer tasks or states",
            )?;
            stage.advance(1)?;
            if task.weight.is_zero() {
                continue;
            }
            self.check(&task, merged.first().unwrap_or(&task))
                .map_err(|error| error.at(format!("task {index}")))?;
            let features = self.symmetry.canonical(&task.features);
            let hash = hasher.hash_one((&task.transitions, &task.rewards, &task.query, &features));
            let is_relabelled = |&known: &usize| {
                let known = &merged[known];
                let (own_features, weight) = (known.features.clone(), known.weight.clone());
                self.symmetry.canonical(&known.features) == features
                    && *known == Task { features: own_features, weight, ..task.clone() }
            };
            let alike = by_hash.entry(hash).or_default();
            if let Some(known) = alike.iter().copied().find(is_relabelled) {
                merged[known].weight += task.weight;
            } else {
                alike.push(merged.len());
                self.admit(task.dimension(), merged.len() + 1, deepest)?;
                merged.push(task);
            }
        }
        if merged.is_empty() {
            return Err(Error::input("every task has weight 0; give at least one a positive weight"));
        }
        Ok(merged)
    }

    /// Checks that `task` suits this setting, and can be mixed with the `first`.
    fn check(&self, task: &Task, first: &Task) -> Result<()> {
        let (dimension, needed) = (task.dimension(), first.dimension());
        if dimension != needed {
            return Err(Error::input(format!(
                "it has {dimension} features and an earlier task has {needed}; give every task as many"
            )));
        }
        if self.free == Free::Sparse {
            let (what, remedy) = ("features with all the sparse entries free", "use fewer, or ⟦free=blocks⟧");
            limits::at_most(dimension, limits::EQUILIBRIUM_SPARSE_FEATURES, what, remedy)?;
        }
        if self.symmetry == Symmetry::Signs {
            return Ok(());
        }
        let one_hot = || self.symmetry.canonical(&DMatrix::identity(dimension, dimension));
        if dimension < 2 || self.symmetry.canonical(&task.features) != one_hot() {
            return Err(Error::input(
                "⟦symmetry=states⟧ needs at least two states, with one-hot features; for other tasks, use ⟦symmetry=signs⟧",
            ));
        }
        if task.discount != first.discount {
            return Err(Error::input(format!(
                "its gamma is {} and an earlier task's is {}, but ⟦symmetry=states⟧ needs one discount; give every task the same",
                task.discount, first.discount
            )));
        }
        Ok(())
    }

    fn columns(&self, dimension: usize) -> usize {
        match (self.free, self.symmetry) {
            (Free::Blocks, Symmetry::Signs) => 4,
            (Free::Blocks, Symmetry::States) => 7,
            (Free::Sparse, _) => 2 * dimension * (2 * dimension + 1),
        }
    }

    /// Refuses a Jacobian in balls over so many `contexts`, if it is too much work.
    fn admit(&self, dimension: usize, contexts: usize, depth: usize) -> Result<()> {
        admit_columns::<Ball>(self.columns(dimension), dimension, contexts, depth)
    }
}

fn admit_columns<T: Enclosing>(
    columns: usize,
    dimension: usize,
    contexts: usize,
    depth: usize,
) -> Result<()> {
    // A product of dual numbers takes three products. A pass forms a few matrices, and has four products of a
    // matrix with a vector in each layer.
    let width = 2 * dimension;
    let pass = Work(3.0) * T::COST * (width * width) * (width * powers_formed(depth) + 4 * depth);
    limits::EQUILIBRIUM_JACOBIAN.admit(pass * contexts * columns)
}

impl<T: Enclosing> Enclosed<T> {
    /// Solves the `tasks`. `admit` may refuse the number of contexts so far.
    fn new(
        tasks: &[Task],
        setting: &Setting,
        bits: usize,
        admit: &dyn Fn(usize) -> Result<()>,
        control: &Control,
    ) -> Result<Self> {
        let (dimension, total) = (tasks[0].dimension(), sum(tasks.iter().map(Task::weight)));
        let mut enclosed = Self { moments: Moments::new(dimension), queries: Vec::new() };
        let stage = Stage::new(control, "tasks solved", tasks.len());
        for task in tasks {
            let share = T::enclosing(&(task.weight.clone() / total.clone()), bits);
            let task = task.map(|number| T::enclosing(number, bits));
            task.check_count_tables(&setting.context)?;
            let watch = |done: usize, states: usize| {
                if states < LARGE_TASK {
                    control.check()
                } else {
                    control.step("states solved", done, states)
                }
            };
            let solved = task.solve_watched(&watch)?;
            let errors = error_moments(&solved, &setting.loss.target(&solved, control)?);
            let outcomes = solved.outcomes(&setting.context)?;
            let contexts = enclosed.moments.count() + outcomes.len();
            admit(contexts)?;
            let numbers = contexts.saturating_mul(Moments::<T>::numbers_each(dimension));
            limits::at_most(numbers, limits::HELD_NUMBERS, "numbers in the contexts", "use fewer tasks")?;
            let columns = solved.task.most_columns(&setting.context);
            limits::EQUILIBRIUM_CONTEXTS
                .admit(Work(4.0) * T::COST * (dimension * dimension) * columns * outcomes.len())?;
            let shares: Vec<T> = outcomes.iter().map(|outcome| share.times(&outcome.probability)).collect();
            for (outcome, share) in outcomes.iter().zip(&shares) {
                control.check()?;
                enclosed.moments.push(&solved.columns(outcome)?, &errors, share);
            }
            let features = Arc::unwrap_or_clone(solved.task.features);
            let (values, distribution) = (solved.values, solved.query);
            enclosed.queries.push(Queries { features, values, distribution, shares });
            stage.advance(1)?;
        }
        Ok(enclosed)
    }

    /// The MSVE at the `entries` of θ, on the tasks without their relabellings.
    pub fn msve(&self, entries: &[T], depth: usize, control: &Control) -> Result<T> {
        let (mut msve, mut value_weights) = (T::zero(), self.moments.value_weights(entries, depth));
        for Queries { features, values, distribution, shares } in &self.queries {
            for (share, weights) in shares.iter().zip(&mut value_weights) {
                control.check()?;
                for (error, chance) in (values - product(features, &weights)).iter().zip(distribution) {
                    msve.add_times(&error.times(error), &chance.times(share));
                }
            }
        }
        Ok(msve)
    }
}
