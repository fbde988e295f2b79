//! The tasks that training averages over, each standing for all its signed permutations.

use std::collections::HashMap;
use std::hash::Hash;

use num_traits::Zero;

use super::space::{Free, Space};
use crate::control::Control;
use crate::error::{Error, Result};
use crate::limits;
use crate::model::{Layout, Params};
use crate::number::{Ball, Bounds, Enclosure};
use crate::task::{Context, Task, Tasks};
use crate::update::{Loss, Neu, Prepared};

/// Tasks in the mixture.
const TASKS: usize = 100_000;
/// Features under [`Free::Sparse`], which has d!·2^d symmetries to average over.
const SPARSE_FEATURES: usize = 5;
/// Multiplications in one Jacobian, of which a flow takes some hundreds.
const JACOBIAN: usize = 500_000_000;

/// The tasks, solved in each arithmetic, with how they are trained on.
pub struct Mixture {
    /// No two of them differ by a signed permutation alone, and none has weight 0.
    pub tasks: Vec<Task>,
    pub loss: Loss,
    pub context: Context,
    pub space: Space,
    pub(super) floats: Prepared<f64>,
    pub(super) balls: Prepared<Ball>,
    /// The multiplications that each layer adds to a Jacobian.
    pub(super) work_a_layer: usize,
}

/// How much work a question will take.
#[derive(Clone, Copy, Debug)]
pub struct Reach {
    pub deepest: usize,
    /// Whether a point may lack the shape of the blocks, so that all its images must be evaluated.
    pub is_asymmetric: bool,
}

impl Mixture {
    /// The number of features, if there are neither too many of them nor too many tasks.
    pub fn dimension(tasks: &dyn Tasks, free: Free) -> Result<usize> {
        if tasks.count() == 0 {
            return Err(Error::input("there are no tasks; give at least one"));
        }
        limits::at_most(tasks.count(), TASKS, "tasks in the mixture of an equilibrium", "use fewer")?;
        let dimension = tasks.task(0)?.dimension();
        if free == Free::Sparse {
            let what = "features with all the sparse entries free";
            limits::at_most(dimension, SPARSE_FEATURES, what, "use fewer, or ⟦free=blocks⟧")?;
        }
        Ok(dimension)
    }

    pub fn new(
        tasks: &dyn Tasks,
        (loss, context, free): (Loss, &Context, Free),
        reach: Reach,
        control: &Control,
    ) -> Result<Self> {
        let (space, first) = (Space::new(free, Self::dimension(tasks, free)?), tasks.task(0)?);
        let images = if reach.is_asymmetric { space.symmetries().len() } else { 1 };
        let size = Layout::standard_size(space.dimension);
        let layer = size * size * first.most_columns(context).min(size);
        let work_a_layer =
            |contexts: usize| [layer, space.size(), images].into_iter().fold(contexts, usize::saturating_mul);
        let check_work = |contexts: usize| {
            let work = work_a_layer(contexts).saturating_mul(reach.deepest);
            limits::at_most(
                work,
                JACOBIAN,
                "multiplications in one Jacobian",
                "use fewer tasks, features or layers",
            )
        };

        let (mut distinct, mut places) = (Vec::<Task>::new(), HashMap::new());
        for index in 0..tasks.count() {
            control.check()?;
            let task = tasks.task(index)?;
            if task.dimension() != space.dimension {
                let (own, needed) = (task.dimension(), space.dimension);
                return Err(Error::input(format!(
                    "task {index} has {own} features and task 0 has {needed}; give every task as many"
                )));
            }
            if task.weight.is_zero() {
                continue;
            }
            match *places.entry(class(&task)).or_insert(distinct.len()) {
                place if place < distinct.len() => distinct[place].weight += task.weight,
                _ => distinct.push(task),
            }
            check_work(distinct.len())?;
            let held = distinct.len() * first.transitions.len();
            limits::at_most(held, limits::HELD_NUMBERS, "numbers in the tasks", "use fewer tasks or states")?;
        }
        let enclosed = distinct.iter().map(|task| control.check().map(|()| task.map(Ball::new)));
        let balls = Prepared::new(enclosed, context, loss)?;
        check_work(balls.contexts())?;
        let (floats, work_a_layer) = (balls.map(&Ball::centre), work_a_layer(balls.contexts()));
        Ok(Self { tasks: distinct, loss, context: context.clone(), space, floats, balls, work_a_layer })
    }

    pub(super) fn enclosures(&self, bits: usize) -> Result<Prepared<Enclosure>> {
        let tasks = self.tasks.iter().map(|task| Ok(task.map(|number| Enclosure::new(number, bits))));
        Prepared::new(tasks, &self.context, self.loss)
    }

    /// The MSVE of θ^TD to some certain digits, unless that is past the limits of certified arithmetic.
    pub fn td_msve(&self, depth: usize, digits: usize) -> Option<Bounds> {
        let params = Params::td(self.space.dimension).ok()?;
        let neu = Neu::new(&params, [depth]).context(self.context.clone());
        Some(neu.certified(&self.tasks, digits).ok()?.remove(0).msve)
    }
}

/// What a task has in common with its signed permutations, and with no other task.
fn class(task: &Task) -> impl Hash + Eq + use<> {
    let unsigned = task.features.column_iter().map(|feature| {
        let own: Vec<_> = feature.iter().cloned().collect();
        own.iter().map(|entry| -entry.clone()).collect::<Vec<_>>().max(own)
    });
    let mut features: Vec<_> = unsigned.collect();
    features.sort();
    let process = [Some(task.transitions.clone()), Some(task.rewards.clone()), task.query.clone()];
    (task.discount.clone(), process, features)
}
