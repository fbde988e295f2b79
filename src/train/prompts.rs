//! Prompts of any layout, with one in each lane.

use nalgebra::DMatrix;

use crate::control::Control;
use crate::error::Result;
use crate::limits;
use crate::model::{Model, Prompt};
use crate::number::{Lanes, Rational};
use crate::task::{Batch, Task, Transition};
use crate::update::Pass;

/// The pass of any model, in floats. It is too short to report its progress.
pub(super) fn general_pass(model: &Model, control: &Control) -> Pass<'static, Lanes> {
    Pass::new(
        model,
        &|number: &Rational| Lanes::splat(number.to_f64()),
        limits::EXACT_BITS,
        &control.silent(),
    )
}

/// The transitions of one path in each lane. The paths have one length.
///
/// A pass costs the square of the columns, so equal ones are merged unless their order matters. A
/// lane with fewer than another repeats its first with the weight 0.
pub(super) fn batch(model: &Model, task: &Task<f64>, paths: [&[Transition]; Lanes::WIDTH]) -> Batch<Lanes> {
    let (length, merges) = (paths[0].len(), !model.needs_order());
    let counted = paths.map(|path| {
        let mut steps = path.to_vec();
        if merges {
            steps.sort_unstable();
        }
        steps.chunk_by(|a, b| merges && a == b).map(|equal| (equal[0], equal.len())).collect::<Vec<_>>()
    });
    let count = counted.iter().map(Vec::len).max().unwrap_or(0);
    let at =
        |lane: usize, column: usize| counted[lane].get(column).copied().unwrap_or((counted[lane][0].0, 0));
    let from: Vec<_> =
        (0..count).map(|column| std::array::from_fn(|lane| at(lane, column).0.from())).collect();
    let to: Vec<_> = (0..count).map(|column| std::array::from_fn(|lane| at(lane, column).0.to())).collect();
    let by_column = |entry: &dyn Fn(usize, usize) -> f64| {
        DMatrix::from_fn(count, 1, |column, _| Lanes::from_fn(|lane| entry(lane, column)))
    };
    Batch {
        features: features(task, &from),
        next: features(task, &to),
        rewards: by_column(&|lane, column| *task.reward_on(at(lane, column).0)),
        weights: by_column(&|lane, column| at(lane, column).1 as f64 / length as f64),
        discount: Lanes::splat(task.discount),
        scores: None,
        length: Some(length),
    }
}

/// The prompt of `batch`, with a query for each of the `states`.
pub(super) fn prompt(
    model: &Model,
    task: &Task<f64>,
    batch: &Batch<Lanes>,
    states: &[[usize; Lanes::WIDTH]],
) -> Result<Prompt<Lanes>> {
    model.layout().prompt(batch, &features(task, states), &[])
}

fn features(task: &Task<f64>, states: &[[usize; Lanes::WIDTH]]) -> DMatrix<Lanes> {
    DMatrix::from_fn(task.dimension(), states.len(), |row, column| {
        Lanes::from_fn(|lane| task.features[(states[column][lane], row)])
    })
}
