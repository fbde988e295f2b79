//! The forward pass of every model, exactly as it is defined: Z ← Z + Σ_heads P Z M A.
//!
//! This is the specification. It shares no step with the fast passes, which are tested against it,
//! but for the value of a pointwise activation.

use nalgebra::DMatrix;

use super::{Activation, Params, Prompt};
use crate::error::{Error, Result};
use crate::number::{Analytic, Budget, Rational, Ring, sum};

/// The literal definition for one θ and depth.
pub struct Literal<'a, T> {
    pub params: &'a Params<T>,
    pub depth: usize,
    /// Brings a fraction into `T`.
    pub constant: &'a (dyn Fn(&Rational) -> T + Sync),
    /// The budget of an exact number.
    pub bits: usize,
}

impl<T: Analytic> Literal<'_, T> {
    /// Runs a prompt with one query, and shows Z to `each` after every layer.
    pub fn run(&self, prompt: &Prompt<T>, each: &mut dyn FnMut(&DMatrix<T>)) -> Result<()> {
        let (params, count) = (self.params, prompt.weights.len());
        assert_eq!(prompt.entries.ncols(), count + 1, "the literal pass takes one query");
        let heads = params.model().heads();
        let masks: Vec<DMatrix<T>> = heads
            .iter()
            .map(|head| {
                DMatrix::from_fn(count, count, |row, column| (self.constant)(&head.mask.entry(row, column)))
            })
            .collect();
        let (mut budget, mut state) = (Budget::new(self.bits, self.depth), prompt.entries.clone());
        for layer in 0..self.depth {
            budget.watch(state.as_slice())?;
            let (sources, mut next) = (state.columns(0, count).into_owned(), state.clone());
            for ((head, matrices), mask) in heads.iter().zip(params.heads(layer)).zip(&masks) {
                let scores = product(&sources.transpose(), [&matrices.q, &state]);
                next += product(
                    &matrices.p,
                    [&sources, mask, &self.attention(head.activation, &scores, prompt)?],
                );
            }
            state = next;
            each(&state);
        }
        Ok(())
    }

    /// The first number of the output after each layer, which is all of it for a value.
    pub fn outputs(&self, prompt: &Prompt<T>) -> Result<Vec<T>> {
        let layout = self.params.model().layout();
        let (row, mut outputs) = (layout.output_row(self.params.dimension()), Vec::new());
        self.run(prompt, &mut |state| {
            let held = &state[(row, state.ncols() - 1)];
            outputs.push(if layout.output().negated { held.negated() } else { held.clone() });
        })?;
        Ok(outputs)
    }

    /// A, with a row for each source and a column for each target.
    fn attention(
        &self,
        activation: Activation,
        scores: &DMatrix<T>,
        prompt: &Prompt<T>,
    ) -> Result<DMatrix<T>> {
        let (weights, (sources, targets)) = (prompt.weights.as_slice(), scores.shape());
        let shares = if let Some(pointwise) = activation.pointwise(self.constant) {
            let values = scores.iter().map(|score| Ok(pointwise.at(score)?.0));
            DMatrix::from_vec(sources, targets, values.collect::<Result<_>>()?)
        } else if activation == Activation::Softmax {
            normalised_powers(scores, weights)?
        } else {
            let length =
                prompt.length.ok_or_else(|| Error::input("`row-softmax` needs a real trajectory"))?;
            let length = (self.constant)(&(length as i64).into());
            let copies: Vec<T> =
                weights.iter().map(|weight| weight.times(&length)).chain([T::one()]).collect();
            normalised_powers(&scores.transpose(), &copies)?.transpose()
        };
        Ok(shares.map_with_location(|source, _, share| share.times(&weights[source])))
    }
}

/// exp(S_jt) / Σ_k weight_k·exp(S_kt). A shift of a column changes nothing, and keeps it in range.
fn normalised_powers<T: Analytic>(scores: &DMatrix<T>, weights: &[T]) -> Result<DMatrix<T>> {
    let mut shares = Vec::new();
    for column in scores.column_iter() {
        let shift = column.iter().fold(column[0].clone(), |largest, score| largest.near_larger(score));
        let powers: Vec<T> = column.iter().map(|score| score.minus(&shift).exp()).collect::<Result<_>>()?;
        let weighted: Vec<T> =
            powers.iter().zip(weights).map(|(power, weight)| power.times(weight)).collect();
        let factor = sum(&weighted).reciprocal();
        shares.extend(powers.iter().map(|power| power.times(&factor)));
    }
    Ok(DMatrix::from_vec(scores.nrows(), scores.ncols(), shares))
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
