//! The directions of θ that change no output, when some combination of the features is constant.
//!
//! If φ(s)·k is the same for all states of a task, as k = (1, …, 1) is under one-hot features, then the part
//! (φ; γφ′) of every context column is orthogonal to n = (γk; −k). Q and P's last row meet that part only
//! in dot products. So adding n to a column of Q, or to P's last row, changes nothing, as long as no layer
//! writes to the feature rows. Training leaves arbitrary amounts of n there, which hide what it has found.

use std::borrow::Cow;

use nalgebra::DVector;

use crate::model::{Layer, Layout, Params};
use crate::task::Task;

/// A combination of the features counts as constant if it varies by no more than this share of its terms.
const ROUNDING: f64 = 1e-12;

/// The combinations of the features that are constant on each of some tasks, and the tasks' one discount.
#[derive(Clone, Debug, PartialEq)]
pub struct Redundancy {
    discount: f64,
    /// An orthogonal basis of the combinations k.
    constants: Vec<DVector<f64>>,
}

impl Redundancy {
    /// What to tell a reader of figures that were taken after [`taken_out`](Self::taken_out).
    pub const NOTE: &str = "With these features, some directions of P and Q change no output. This redundancy \
        was taken out first, except for the alignment and its two cosines.";

    /// `params` with the `redundancy` [taken out](Self::taken_out), if there is one and it applies to them.
    pub fn removed<'a>(redundancy: Option<&Self>, params: &'a Params<f64>) -> Cow<'a, Params<f64>> {
        redundancy
            .and_then(|redundancy| redundancy.taken_out(params))
            .map_or(Cow::Borrowed(params), Cow::Owned)
    }

    /// That of one-hot features.
    pub fn one_hot(dimension: usize, discount: f64) -> Self {
        Self { discount, constants: vec![DVector::from_element(dimension, 1.0)] }
    }

    /// That of all the `tasks`, which have the same number of features. There is none if their
    /// discounts differ, or if no combination of the features is constant on each.
    pub fn of<'a>(tasks: impl IntoIterator<Item = &'a Task<f64>>) -> Option<Self> {
        let mut tasks = tasks.into_iter().peekable();
        let first = tasks.peek()?;
        let axis = |index| DVector::from_fn(first.dimension(), |row, _| f64::from(row == index));
        let every = Self { discount: first.discount, constants: (0..first.dimension()).map(axis).collect() };
        every.shared_with(tasks)
    }

    /// The part of this redundancy that all the `tasks` have too.
    pub fn shared_with<'a>(mut self, tasks: impl IntoIterator<Item = &'a Task<f64>>) -> Option<Self> {
        for task in tasks {
            for state in 1..task.states() {
                let [own, first] = [state, 0].map(|state| task.features.row(state).transpose());
                self.keep_equal_on(&own, &first);
            }
            if task.discount != self.discount || self.constants.is_empty() {
                return None;
            }
        }
        let mut orthogonal: Vec<DVector<f64>> = Vec::new();
        for constant in self.constants {
            let less = |rest: DVector<f64>, other: &DVector<f64>| {
                let share = rest.dot(other) / other.norm_squared();
                rest - other * share
            };
            orthogonal.push(orthogonal.iter().fold(constant, less));
        }
        Some(Self { constants: orthogonal, ..self })
    }

    /// Keeps the combinations that have the same value on two feature vectors, by a step of Gaussian elimination.
    fn keep_equal_on(&mut self, first: &DVector<f64>, second: &DVector<f64>) {
        let (difference, sizes) = (first - second, first.abs() + second.abs());
        let gap = |constant: &DVector<f64>| {
            let gap = difference.dot(constant);
            if gap.abs() <= ROUNDING * sizes.dot(&constant.abs()) { 0.0 } else { gap }
        };
        let mut gaps: Vec<f64> = self.constants.iter().map(gap).collect();
        let widest = (0..gaps.len()).max_by(|&a, &b| gaps[a].abs().total_cmp(&gaps[b].abs()));
        let Some(widest) = widest.filter(|&index| gaps[index] != 0.0) else { return };
        let (pivot, pivot_gap) = (self.constants.remove(widest), gaps.remove(widest));
        for (constant, gap) in self.constants.iter_mut().zip(gaps) {
            constant.axpy(-gap / pivot_gap, &pivot, 1.0);
        }
    }

    /// The parameters with the same outputs in which the γφ′ part of each column of Q, and of P's last row,
    /// is orthogonal to the constant combinations. Under one-hot features each such part then sums to 0.
    /// Every θ^TD(C) already has this form.
    ///
    /// `None` if the redundancy does not apply: it needs one head on the standard layout, with a P that
    /// writes only to the reward row.
    pub fn taken_out(&self, params: &Params<f64>) -> Option<Params<f64>> {
        let (model, dimension) = (params.model(), params.dimension());
        let keeps_features =
            |layer: &Layer<f64>| layer.p.rows(0, 2 * dimension).iter().all(|entry| *entry == 0.0);
        let applies = model.heads().len() == 1
            && *model.layout() == Layout::standard()
            && dimension == self.constants[0].len()
            && params.layers().iter().all(keeps_features);
        applies.then(|| {
            params.map_layers(|layer| {
                let (mut p, mut q) = (layer.p.transpose(), layer.q.clone());
                let last_row = p.as_mut_slice().rchunks_exact_mut(q.nrows()).take(1);
                let size = q.nrows();
                last_row
                    .chain(q.as_mut_slice().chunks_exact_mut(size))
                    .for_each(|line| self.take_out_of(line));
                Layer { p: p.transpose(), q }
            })
        })
    }

    /// Adds a multiple of each n to a `line` with the parts (φ; γφ′; r).
    fn take_out_of(&self, line: &mut [f64]) {
        let (current, next) = line.split_at_mut(self.constants[0].len());
        for constant in &self.constants {
            let along: f64 = next.iter().zip(constant).map(|(entry, part)| entry * part).sum();
            let share = along / constant.norm_squared();
            for ((current, next), part) in current.iter_mut().zip(next.iter_mut()).zip(constant) {
                *current += self.discount * share * part;
                *next -= share * part;
            }
        }
    }
}
