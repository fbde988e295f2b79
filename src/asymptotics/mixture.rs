//! The limit on a mixture, from the endings of its tasks and their contexts.

use std::sync::Arc;

use nalgebra::DMatrix;
use num_traits::{One, Zero};
use rayon::prelude::*;

use super::ending::{Motion, Unsettled, Update, Weights};
use super::if_affordable;
use super::powers::{Beyond, Weighted, contracting_power, is_unbounded};
use super::reason::{Reason, Trend};
use super::recursion::{Looped, Recursion};
use super::spectrum::larger;
use super::task::ExactTask;
use crate::control::Control;
use crate::error::{Error, Result};
use crate::limits::{self, LIMIT_OPTIONAL_WORK, LIMIT_WORK};
use crate::meter::{Meter, Stage};
use crate::model::Params;
use crate::number::{Bounds, Rational, Ring};
use crate::task::{Context, Task, Tasks};
use crate::update::Loss;

/// Tasks that are decided side by side before their results are added up.
const BATCH: usize = 64;

/// The limit of depth for one θ, mixture, loss and context.
#[derive(Clone, Debug, PartialEq)]
pub struct Limit {
    pub reason: Reason,
    /// The largest spectral radius of any task's M, leaving out an eigenvalue 1 that is not excited.
    pub rate: Bounds,
    /// Whether such an eigenvalue 1 was left out.
    pub skips_unit: bool,
    /// The limit of the MSVE, if the outputs converge on every task.
    pub msve: Option<Rational>,
    /// The limit of ΔP's last row in the φ columns, if J persists.
    pub row: Option<Vec<Rational>>,
    /// The first task to blame for a verdict of `diverges` or `undecided`, if one is.
    pub task: Option<usize>,
    /// A power k with ‖M^k‖∞ < 1 on every task, if J vanishes and one was found.
    pub power: Option<u64>,
    /// The Lean theorem whose hypotheses that power completes, if it covers these parameters, tasks and loss.
    pub theorem: Option<&'static str>,
}

impl Limit {
    pub fn verdict(&self) -> Trend {
        self.reason.verdict()
    }
}

/// Decides what J, over all entries or the sparse ones, does as the depth grows.
///
/// It gives `None` unless `params` are looped and of the `sparse` shape. Work that would take too long is
/// refused with an error of kind `Limit`.
pub fn decide(
    params: &Params,
    tasks: &dyn Tasks,
    loss: Loss,
    context: &Context,
    control: &Control,
) -> Result<Option<Limit>> {
    Looped::of(params).ok().map(|looped| looped.limit(tasks, loss, context, control)).transpose()
}

/// Refuses too many features. A caller can do so before it builds a θ of that size.
pub fn check_features(dimension: usize) -> Result<()> {
    let remedy = "use fewer, or follow J along a range of depths with `neu`";
    limits::at_most(dimension, limits::LIMIT_FEATURES, "features in a task whose limit is decided", remedy)
}

impl Looped {
    /// [`decide`].
    pub fn limit(
        &self,
        tasks: &dyn Tasks,
        loss: Loss,
        context: &Context,
        control: &Control,
    ) -> Result<Limit> {
        let count = tasks.count();
        check_features(self.dimension())?;
        limits::at_most(
            count,
            limits::LIMIT_TASKS,
            "tasks in a mixture whose limit is decided",
            "use fewer",
        )?;
        let (stage, silent) = (Stage::new(control, "tasks", count), control.silent());
        let parts_of = |index: usize| {
            // The steps within a task are reported only for the first, which has the progress to itself.
            let meter = Meter::new(LIMIT_WORK, if index == 0 { control } else { &silent });
            let parts = tasks.task(index).and_then(|task| self.parts(index, task, loss, context, &meter));
            let parts =
                parts.map_err(|error| if count > 1 { error.at(format!("task {index}")) } else { error })?;
            stage.advance(1).map(|()| parts)
        };
        let mut sums = Sums::new(self.dimension());
        // The first task goes alone, so that a family that is too large is refused at once.
        for batch in std::iter::once(0..1).chain((1..count).step_by(BATCH).map(|first| first..first + BATCH))
        {
            let indices = batch.start..batch.end.min(count);
            for parts in indices.into_par_iter().map(parts_of).collect::<Vec<_>>() {
                parts?.into_iter().try_for_each(|part| sums.add(part))?;
            }
        }
        // Lean's theorem is about the two constructions, its own two losses, and a reward for each state.
        let is_known_loss = match loss {
            Loss::Td | Loss::Mc => true,
            Loss::NStep(_) | Loss::Lambda(_) => false,
        };
        let is_covered = self.is_construction() && is_known_loss && !sums.has_random_reward;
        let limit = sums.limit(loss, control)?;
        Ok(Limit { theorem: (is_covered && limit.power.is_some()).then_some("Ictd.limit_vanishes"), ..limit })
    }

    /// A task of weight 0 adds nothing to Δ at any depth, so it has no parts.
    fn parts(
        &self,
        index: usize,
        task: Task,
        loss: Loss,
        context: &Context,
        meter: &Meter<'_>,
    ) -> Result<Vec<Part>> {
        if task.dimension() != self.dimension() {
            let (given, needed) = (task.dimension(), self.dimension());
            return Err(Error::input(format!(
                "the features do not fit θ: the task has d = {given} features, but P and Q are for {needed}; give every task d = {needed}"
            )));
        }
        if task.weight.is_zero() {
            return Ok(Vec::new());
        }
        let has_random_reward = task.has_reward_noise() && *context != Context::Model;
        let task = Arc::new(ExactTask::new(task)?);
        task.map_contexts(context, meter, |chance, columns| {
            let exact = self.recursion(&task.task.features, &columns, meter)?;
            drop(columns);
            let ending = exact.ending(&task, loss, meter)?;
            let (weight, mut power) = (task.task.weight.times(chance), None);
            let fate = match ending.weights {
                Weights::Converge { msve, update } => {
                    if ending.contracts && matches!(update, Update::Vanishes | Update::AlwaysZero) {
                        let optional = Meter::new(LIMIT_OPTIONAL_WORK, meter.control);
                        power = if_affordable(contracting_power(&exact.recursion.map, &optional))?.flatten();
                    }
                    Fate::Converges { msve, update }
                }
                Weights::Unsettled(how) => Fate::Unsettled(Box::new(UnsettledPart {
                    index,
                    weight: weight.clone(),
                    how,
                    rate: ending.rate.clone(),
                    task: task.clone(),
                    recursion: exact.recursion,
                })),
            };
            Ok(Part {
                index,
                weight,
                rate: ending.rate,
                has_unit: ending.has_unit,
                has_random_reward,
                power,
                fate,
            })
        })
    }
}

/// One context of one task.
struct Part {
    /// The number of the task.
    index: usize,
    weight: Rational,
    rate: Bounds,
    has_unit: bool,
    /// Whether the context can show several rewards for one state.
    has_random_reward: bool,
    power: Option<u64>,
    fate: Fate,
}

enum Fate {
    Converges { msve: Rational, update: Update },
    Unsettled(Box<UnsettledPart>),
}

/// A context whose weights are not known to converge. It is kept, as its growth may cancel another's.
struct UnsettledPart {
    index: usize,
    weight: Rational,
    how: Unsettled,
    rate: Bounds,
    task: Arc<ExactTask>,
    recursion: Recursion<Rational>,
}

impl UnsettledPart {
    fn weighted(&self) -> Weighted<'_, Rational> {
        Weighted { weight: &self.weight, task: &self.task, recursion: &self.recursion }
    }
}

/// The parts so far, with sums that have not been divided by the total weight.
struct Sums {
    weight: Rational,
    rate: Bounds,
    has_unit: bool,
    has_random_reward: bool,
    power: Option<u64>,
    squared_error: Rational,
    row: DMatrix<Rational>,
    /// The reason if the row is 0, and every part converges and is decided.
    otherwise: Reason,
    /// The first task whose weights converge but whose update is undecided.
    obstacle: Option<(usize, Reason)>,
    unsettled: Vec<UnsettledPart>,
    held_numbers: usize,
}

impl Sums {
    fn new(dimension: usize) -> Self {
        Self {
            weight: Rational::zero(),
            rate: Rational::zero().into(),
            has_unit: false,
            has_random_reward: false,
            power: Some(1),
            squared_error: Rational::zero(),
            row: DMatrix::zeros(dimension, 1),
            otherwise: Reason::AlwaysZero,
            obstacle: None,
            unsettled: Vec::new(),
            held_numbers: 0,
        }
    }

    fn add(&mut self, part: Part) -> Result<()> {
        self.weight += part.weight.clone();
        self.rate = larger(&self.rate, &part.rate);
        self.has_unit |= part.has_unit;
        self.has_random_reward |= part.has_random_reward;
        // The powers are powers of two, so the largest is a multiple of each.
        self.power = self.power.zip(part.power).map(|(so_far, own)| so_far.max(own));
        match part.fate {
            Fate::Unsettled(part) => {
                let Recursion { map, outputs, .. } = &part.recursion;
                self.held_numbers += 2 * (map.len() + outputs.len() + part.task.task.transitions.len());
                self.unsettled.push(*part);
            }
            Fate::Converges { msve, update } => {
                self.squared_error.add_times(&msve, &part.weight);
                match update {
                    Update::Vanishes if self.otherwise == Reason::AlwaysZero => {
                        self.otherwise = Reason::ErrorVanishes
                    }
                    Update::AlwaysZero | Update::Vanishes => {}
                    Update::RowTendsTo(row) => {
                        self.row += row * part.weight;
                        self.otherwise = Reason::RowVanishes;
                    }
                    Update::HiddenGrowth => {
                        _ = self.obstacle.get_or_insert((part.index, Reason::HiddenGrowth))
                    }
                    Update::OnCircle => _ = self.obstacle.get_or_insert((part.index, Reason::OnCircle)),
                }
            }
        }
        let bits = self.row.iter().map(Ring::bits).fold(self.squared_error.bits(), usize::max);
        limits::at_most(bits, limits::LIMIT_SUM_BITS, "bits in an exact sum", "use fewer tasks")?;
        limits::at_most(
            self.held_numbers,
            limits::HELD_NUMBERS,
            "numbers in tasks that do not converge",
            "use fewer",
        )
    }

    fn limit(self, loss: Loss, control: &Control) -> Result<Limit> {
        if self.weight.is_zero() {
            return Err(Error::input("every task has weight 0; give at least one a positive weight"));
        }
        let row: Vec<_> = self.row.iter().map(|entry| entry.clone() / self.weight.clone()).collect();
        let floor = row.iter().fold(Rational::zero(), |norm, entry| norm + entry.abs());
        let obstacle = self.obstacle.clone().map(|(task, reason)| (Some(task), reason));
        let (task, reason) = match self.unsettled_reason(loss, control)?.or(obstacle) {
            Some(found) => found,
            None if floor.is_zero() => (None, self.otherwise.clone()),
            None => (None, Reason::ErrorRemains(floor)),
        };
        // If J diverges, then so do the outputs.
        let msve =
            if reason == Reason::Unbounded { None } else { if_affordable(self.msve(control))?.flatten() };
        Ok(Limit {
            skips_unit: self.has_unit && *self.rate.lo() < Rational::one(),
            rate: self.rate,
            msve,
            row: (reason.verdict() == Trend::Persists).then_some(row),
            power: self.power.filter(|_| reason.verdict() == Trend::Vanishes),
            theorem: None,
            task,
            reason,
        })
    }

    /// The limit of the MSVE, if the outputs converge even where the weights do not.
    fn msve(&self, control: &Control) -> Result<Option<Rational>> {
        let (meter, mut sum) = (Meter::new(LIMIT_OPTIONAL_WORK, control), self.squared_error.clone());
        for part in &self.unsettled {
            let Some(msve) = part.recursion.msve_by_outputs(&part.task, &meter)? else { return Ok(None) };
            sum.add_times(&msve, &part.weight);
        }
        Ok(Some(sum / self.weight.clone()))
    }

    /// Whether J is certainly unbounded. The contexts with the largest rate are tried first, as no slower one
    /// can cancel their growth, and a few need far less precision and work than all.
    fn is_unbounded(&self, loss: Loss, control: &Control) -> Result<bool> {
        let shown_by = |parts: &[&UnsettledPart], beyond: Beyond| {
            let contexts: Vec<_> = parts.iter().map(|part| part.weighted()).collect();
            is_unbounded(&contexts, loss, &beyond, &Meter::new(LIMIT_WORK, control))
        };
        let all: Vec<_> = self.unsettled.iter().collect();
        let largest = all.iter().map(|part| part.rate.lo()).max();
        let (slower, fastest): (Vec<_>, Vec<_>) = all.iter().partition(|part| Some(part.rate.hi()) < largest);
        if let Some(rate) = slower.iter().map(|part: &&UnsettledPart| part.rate.hi()).max()
            && shown_by(&fastest, Beyond::Rate(rate.clone()))?
        {
            return Ok(true);
        }
        let gap = all.iter().map(|part| part.how.gap.clone()).min();
        shown_by(&all, Beyond::Gap(gap.unwrap_or_else(Rational::zero)))
    }

    /// The reason, and the first task that gives it by itself, if some w_L is not known to converge.
    fn unsettled_reason(&self, loss: Loss, control: &Control) -> Result<Option<(Option<usize>, Reason)>> {
        let Some(worst) = self.unsettled.iter().rev().max_by_key(|part| part.how.motion) else {
            return Ok(None);
        };
        // An unknown motion has no gap, so the certificate then shows that some w_L grows geometrically.
        let reason = match worst.how.motion {
            Motion::Oscillates => Reason::Oscillates,
            _ if self.is_unbounded(loss, control)? => Reason::Unbounded,
            Motion::Unknown => Reason::TooCostly,
            Motion::Unbounded => Reason::UnseenGrowth,
        };
        if reason != Reason::Unbounded || self.unsettled.len() == 1 {
            return Ok(Some((Some(worst.index), reason)));
        }
        // No query need see the growth of the first task that has some.
        let meter = Meter::new(LIMIT_WORK, control);
        for part in &self.unsettled {
            if is_unbounded(&[part.weighted()], loss, &Beyond::Gap(part.how.gap.clone()), &meter)? {
                return Ok(Some((Some(part.index), reason)));
            }
        }
        Ok(Some((None, reason)))
    }
}
