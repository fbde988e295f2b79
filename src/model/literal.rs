//! The forward pass exactly as it is defined: Z ← Z + Σ_heads P Z M Zᵀ Q Z.
//!
//! This is the specification. It shares no step with the fast path, which is tested against it.

use nalgebra::DMatrix;

use super::{Attention, Layer, Params};
use crate::error::Result;
use crate::number::{Budget, Rational, Ring};
use crate::task::Columns;

/// The output after each of `depth` layers for a query with the features `query`.
///
/// `constant` brings the masks' fractions into `T`, and `bits` is the budget of an exact number.
pub fn outputs<T: Ring>(
    params: &Params<T>,
    context: &Columns<T>,
    query: &[T],
    depth: usize,
    constant: &dyn Fn(&Rational) -> T,
    bits: usize,
) -> Result<Vec<T>> {
    let (size, length) = context.entries.shape();
    let rows = size + usize::from(params.attention == Attention::AverageReward);
    let mut prompt = context.entries.clone().resize(rows, length + 1, T::zero());
    prompt.view_mut((0, length), (query.len(), 1)).copy_from_slice(query);
    let masks = masks(&params.attention, &context.weights, constant);

    let mut budget = Budget::new(bits, depth);
    let mut outputs = Vec::new();
    for layer in 0..depth {
        budget.watch(prompt.as_slice())?;
        let (value_matrices, q) = heads(params.layer(layer), rows);
        let scores = product(&prompt.transpose(), [&q, &prompt]);
        let written: Vec<DMatrix<T>> =
            value_matrices.iter().zip(&masks).map(|(p, mask)| product(p, [&prompt, mask, &scores])).collect();
        prompt = written.into_iter().fold(prompt, |prompt, head| prompt + head);
        outputs.push(prompt[(rows - 1, length)].negated());
    }
    Ok(outputs)
}

/// A product of matrices, from left to right. Most terms are 0, and are left out.
fn product<T: Ring, const N: usize>(first: &DMatrix<T>, others: [&DMatrix<T>; N]) -> DMatrix<T> {
    others.into_iter().fold(first.clone(), |left, right| {
        assert_eq!(left.ncols(), right.nrows(), "the inner sizes of a product agree");
        DMatrix::from_fn(left.nrows(), right.ncols(), |row, column| {
            let terms = (0..left.ncols()).map(|inner| (&left[(row, inner)], &right[(inner, column)]));
            terms
                .filter(|(a, b)| !a.is_zero() && !b.is_zero())
                .fold(T::zero(), |sum, (a, b)| sum + a.times(b))
        })
    })
}

/// Each head's P, and the Q that they share, for a prompt of `rows` rows.
fn heads<T: Ring>(layer: &Layer<T>, rows: usize) -> (Vec<DMatrix<T>>, DMatrix<T>) {
    let (reward, memory) = (layer.p.nrows() - 1, rows - 1);
    if reward == memory {
        return (vec![layer.p.clone()], layer.q.clone());
    }
    // Both heads write to the memory row. The first is P, with the row that it would have written
    // to the rewards moved there. The second reads the memory through P's corner.
    let mut from_rewards = layer.p.clone().resize(rows, rows, T::zero());
    from_rewards.swap_rows(reward, memory);
    let mut from_memory = DMatrix::zeros(rows, rows);
    from_memory[(memory, memory)] = layer.p[(reward, reward)].clone();
    (vec![from_rewards, from_memory], layer.q.clone().resize(rows, rows, T::zero()))
}

/// Each head's mask. Its last row and column belong to the query and are 0.
fn masks<T: Ring>(
    attention: &Attention,
    weights: &DMatrix<T>,
    constant: &dyn Fn(&Rational) -> T,
) -> Vec<DMatrix<T>> {
    let length = weights.len();
    let weighted = |pattern: &dyn Fn(usize, usize) -> Rational| {
        let mask = DMatrix::from_fn(length, length, |row, column| {
            constant(&pattern(row, column)).times(&weights[column])
        });
        mask.resize(length + 1, length + 1, T::zero())
    };
    let identity = |row: usize, column: usize| Rational::from(i64::from(row == column));
    match attention {
        Attention::Plain => vec![weighted(&identity)],
        Attention::Trace(lambda) => {
            vec![weighted(&|row, column| row.checked_sub(column).map_or(0.into(), |lag| lambda.pow(lag)))]
        }
        Attention::AverageReward => {
            let running_mean =
                |row: usize, column: usize| Rational::new(i64::from(row <= column), column as i64 + 1);
            vec![
                weighted(&|row, column| identity(row, column) - running_mean(row, column)),
                weighted(&identity),
            ]
        }
    }
}
