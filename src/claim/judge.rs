//! Computes what a claim's test asks for, in one arithmetic. Never in f64.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use nalgebra::DMatrix;
use num_traits::Zero;

use super::{Case, Symmetry};
use crate::control::Control;
use crate::error::{Error, ErrorKind, Result};
use crate::limits;
use crate::meter::Work;
use crate::model::{Free, Literal, Model, Params};
use crate::number::{Grade, Number, Rational};
use crate::task::{Context, Task};
use crate::update::{Arithmetic, Evaluation, Loss, Neu};

/// The operations of one multiplication of the literal definition at a construction, where most are by 0.
const LITERAL_PRODUCT: Work = Work(40.0);
/// At dense parameters, a multiplication takes this many times as long.
const DENSE_SLOWDOWN: usize = 15;
/// An enclosure of a few hundred bits, with its two ends on the heap.
const BYTES_OF_A_SHORT_NUMBER: usize = 320;
/// The most images of a task that are listed where their symmetry could stand in for them, by each method.
const LISTED_IMAGES: usize = 8;
const LITERALLY_LISTED_IMAGES: usize = 48;

/// How the Transformer is run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// By the fast path. Outputs alone come from the literal definition where that is cheap.
    Fast,
    /// By the literal definition wherever that is feasible.
    Literal,
}

/// The calculator that a claim's test is handed. Its answers are exact or rigorously enclosed,
/// and the test is run again with a stronger judge until its finding is certain. A clone is cheap.
#[derive(Clone)]
pub struct Judge {
    pub(super) method: Method,
    arithmetic: Arithmetic,
    pub(super) control: Control,
    took_fast_path: Arc<AtomicBool>,
}

/// A judge for use outside a claim. Its numbers are exact up to the limit on their length.
impl Default for Judge {
    fn default() -> Self {
        Self::new(Method::Fast, Arithmetic::Exact(limits::EXACT_BITS), &Control::default())
    }
}

impl Judge {
    pub(super) fn new(method: Method, arithmetic: Arithmetic, control: &Control) -> Self {
        Self { method, arithmetic, control: control.clone(), took_fast_path: Arc::default() }
    }

    /// The same judge, reporting to `control` and stopped by it.
    #[doc(hidden)]
    pub fn under(&self, control: &Control) -> Self {
        Self { control: control.clone(), ..self.clone() }
    }

    /// The method that every number so far came from.
    pub(super) fn method_used(&self) -> Method {
        if self.took_fast_path.load(Ordering::Relaxed) { Method::Fast } else { self.method }
    }

    pub(super) fn take_fast_path(&self) {
        self.took_fast_path.store(true, Ordering::Relaxed);
    }

    fn grade(&self) -> Grade {
        match self.arithmetic {
            Arithmetic::Exact(bits) => Grade::exact(bits),
            Arithmetic::Certified(precision) => Grade::certified(precision),
        }
    }

    /// The most memory that one of its numbers takes in a pass of `model`, roughly.
    pub(super) fn bytes_of_a_number(&self, model: &Model) -> usize {
        let bits = match self.arithmetic {
            // `exp` soon turns every fraction into a short enclosure.
            Arithmetic::Exact(_) if model.needs_exp() => 0,
            Arithmetic::Exact(bits) | Arithmetic::Certified(bits) => bits,
        };
        BYTES_OF_A_SHORT_NUMBER + 2 * bits / 8
    }

    /// `value` as a number of this judge. What is computed from it is as precise as the judge is.
    pub fn number(&self, value: impl Into<Rational>) -> Number {
        Number::graded(value.into(), self.grade())
    }

    /// Each entry as a [`number`](Self::number).
    pub fn matrix(&self, matrix: &DMatrix<Rational>) -> DMatrix<Number> {
        matrix.map(|entry| self.number(entry))
    }

    pub(super) fn params(&self, params: &Params) -> Params<Number> {
        params.map(|entry| self.number(entry.clone()))
    }

    /// Δ, J and the MSVE of `case`, with all entries free.
    pub fn neu(&self, case: &Case, loss: Loss) -> Result<Evaluation<Number>> {
        match self.unlisted_symmetry(case) {
            Some(symmetry) => self.neu_by_symmetry(case, symmetry, loss),
            None => self.neu_over(case, &case.tasks()?, loss, Free::All),
        }
    }

    /// [`neu`](Self::neu) over the `free` entries, on the mixture of `tasks` in place of the case's own.
    #[doc(hidden)]
    pub fn neu_over(
        &self,
        case: &Case,
        tasks: &Vec<Task>,
        loss: Loss,
        free: Free,
    ) -> Result<Evaluation<Number>> {
        self.control.check()?;
        if self.method == Method::Literal && free == Free::All && is_literally_feasible(case, tasks) {
            return self.literal_neu(case, tasks, loss);
        }
        self.take_fast_path();
        let neu = Neu::new(&case.params, [case.depth]).loss(loss).free(free);
        let neu = neu.context(case.context.clone()).control(&self.control);
        match self.arithmetic {
            Arithmetic::Exact(bits) => {
                Ok(neu.bits(bits).exact(tasks)?.remove(0).map(|number| self.number(number.clone())))
            }
            Arithmetic::Certified(precision) => {
                let swamped = || Error::new(ErrorKind::Undecided, "rounding has swamped the update");
                let enclosed = neu.enclosed(tasks, precision)?.remove(0).ok_or_else(swamped)?;
                let has_exp = case.params.model().needs_exp();
                Ok(enclosed.map(|bounds| Number::within(bounds, self.grade(), has_exp)))
            }
        }
    }

    /// The symmetry of `case`, if its group is large and fixes θ, so that [`neu`](Self::neu) does not list it.
    pub(super) fn unlisted_symmetry(&self, case: &Case) -> Option<Symmetry> {
        let listed = if self.method == Method::Fast { LISTED_IMAGES } else { LITERALLY_LISTED_IMAGES };
        case.symmetry
            .filter(|symmetry| symmetry.order(case.task.dimension()) > listed && symmetry.fixes(&case.params))
    }

    /// The mixture's evaluation from that of its first task. `symmetry.rs` has the argument.
    pub(super) fn neu_by_symmetry(
        &self,
        case: &Case,
        symmetry: Symmetry,
        loss: Loss,
    ) -> Result<Evaluation<Number>> {
        self.take_fast_path();
        let single = self.neu(&Case { symmetry: None, ..case.clone() }, loss)?;
        let update = single.update.map_layers(|layer| symmetry.fixed_shape().mean(layer));
        let neu = update.entries().fold(Number::zero(), |norm, entry| norm + entry.abs());
        Ok(Evaluation { neu, update, ..single })
    }

    fn literal_neu(&self, case: &Case, tasks: &[Task], loss: Loss) -> Result<Evaluation<Number>> {
        let (constant, params) = (|value: &Rational| self.number(value.clone()), self.params(&case.params));
        let tasks: Vec<Task<Number>> = tasks.iter().map(|task| task.map(constant)).collect();
        let literal = Literal { params: &params, depth: case.depth, constant: &constant, bits: 0 };
        literal.evaluate(&tasks, &case.context, loss, Free::All)
    }
}

/// Whether the literal definition of Δ, which takes a pass in dual numbers for each entry of θ, each state and
/// each context, is within the limit.
fn is_literally_feasible(case: &Case, tasks: &[Task]) -> bool {
    let entries = case.params.entries().count();
    let is_dense = 5 * case.params.entries().filter(|entry| !entry.is_zero()).count() > entries;
    let work = |task: &Task| {
        let columns = match (&case.context, case.context.length()) {
            (_, Some(length)) => length,
            (Context::InfiniteTrajectory, _) => (0..task.states()).map(|state| task.steps(state).len()).sum(),
            _ => task.states(),
        };
        pass_work(case, columns) * task.states() * context_count(task, &case.context) * (2 * entries)
    };
    let total = tasks.iter().map(work).sum::<Work>() * if is_dense { DENSE_SLOWDOWN } else { 1 };
    limits::LITERAL_PASSES.admit(total).is_ok()
}

/// A bound on the number of contexts that `task` can show, path by path.
pub(super) fn context_count(task: &Task, context: &Context) -> usize {
    let choices = |state: usize| task.steps(state).len();
    match context {
        Context::Trajectory(length) => {
            let most = (0..task.states()).map(choices).fold(task.states(), usize::max);
            most.saturating_pow(*length as u32).saturating_mul(task.states())
        }
        Context::Path(path) if task.has_reward_noise() => {
            let rewards =
                |pair: &[usize]| task.steps(pair[0]).iter().filter(|step| step.next == pair[1]).count();
            path.windows(2).fold(1, |count, pair| count.saturating_mul(rewards(pair).max(1)))
        }
        _ => 1,
    }
}

/// The work of one literal forward pass over `columns` context columns.
pub(super) fn pass_work(case: &Case, columns: usize) -> Work {
    let (model, columns) = (case.params.model(), columns + 1);
    let size = model.layout().size(case.params.dimension());
    LITERAL_PRODUCT * case.depth * model.heads().len() * size * columns * (2 * size + 3 * columns)
}
