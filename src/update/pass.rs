//! The forward and reverse pass of any model that outputs a value.
//!
//! Z = [X Y] holds the n context columns and then the queries. With the mask M, the weights W and the
//! shares B that the activation makes of the scores, a head computes
//!
//! ```text
//! K = Qᵀ X,   S = Kᵀ Z,   V = P X M W,   Z ← Z + V B
//! ```
//!
//! and takes the adjoint Z̄ of the next Z back by
//!
//! ```text
//! B̄ = Vᵀ Z̄,   V̄ = Z̄ Bᵀ W Mᵀ,   K̄ = Z S̄ᵀ,   ΔP += V̄ Xᵀ,   ΔQ += X K̄ᵀ,   Z̄ += K S̄,   X̄ += Pᵀ V̄ + Q K̄
//! ```
//!
//! A linear head has B = S, so it can form the D×D matrix C = V Kᵀ in place of the scores. Its time is then
//! linear in n:
//!
//! ```text
//! Z ← Z + C Z,   C̄ = Z̄ Zᵀ,   V̄ = C̄ K W Mᵀ,   K̄ = C̄ᵀ V,   Z̄ += Cᵀ Z̄
//! ```
//!
//! Queries are never sources, so one pass serves many. Under `row-softmax` it serves one.

use std::ops::Range;

use nalgebra::DMatrix;

use super::attention::{Backward, Forward, Rule, clear_rounding};
use super::columns::weigh;
use super::masks::Recursion;
use super::stage::empty;
use crate::control::Control;
use crate::error::{Error, Result};
use crate::limits;
use crate::model::{Activation, Head, Model, Params, Prompt};
use crate::number::{Analytic, Budget, Mode, Rational, add_product, columns, copy, multiply, transposed};

/// A model on one prompt. Its buffers are reused from one prompt to the next.
pub struct Pass<'a, T> {
    model: Model,
    constant: &'a dyn Fn(&Rational) -> T,
    control: Control,
    bits: usize,
    rules: Vec<Rule<T>>,
    /// Each head's M for the present n.
    masks: Vec<Recursion<T>>,
    weights: DMatrix<T>,
    /// How many equal columns each target stands for.
    copies: Vec<T>,
    /// Z before each layer, and after the last.
    states: Vec<DMatrix<T>>,
    /// Layer by layer, and within a layer head by head.
    kept: Vec<Kept<T>>,
    scratch: [DMatrix<T>; 6],
}

/// What the reverse pass needs of one head of one layer.
struct Kept<T> {
    keys: DMatrix<T>,
    values: DMatrix<T>,
    /// B, or C if the head skips the scores.
    shares: DMatrix<T>,
    slopes: Vec<T>,
}

/// Whether `head` forms C and no scores, on `sources` context columns of `size` rows.
fn skips_scores(head: &Head, size: usize, sources: usize) -> bool {
    head.activation == Activation::Linear && sources > size
}

impl<'a, T: Analytic> Pass<'a, T> {
    /// `constant` brings a fraction into `T`, and exact numbers may grow to `bits` bits.
    pub fn new(model: &Model, constant: &'a dyn Fn(&Rational) -> T, bits: usize, control: &Control) -> Self {
        Self {
            model: model.clone(),
            constant,
            control: control.clone(),
            bits,
            rules: model.heads().iter().map(|head| Rule::new(head.activation, constant)).collect(),
            masks: Vec::new(),
            weights: DMatrix::zeros(0, 1),
            copies: Vec::new(),
            states: Vec::new(),
            kept: Vec::new(),
            scratch: empty(),
        }
    }

    /// The numbers that a run keeps, for `sources` context columns and `queries` queries of `size` rows.
    pub fn held(model: &Model, depth: usize, size: usize, sources: usize, queries: usize) -> usize {
        let of_head = |head: &Head| {
            let scores = if skips_scores(head, size, sources) { size } else { 2 * (sources + queries) };
            (2 * size + scores).saturating_mul(sources)
        };
        (model.heads().iter().map(of_head).sum::<usize>() + size * (sources + queries))
            .saturating_mul(depth + 1)
    }

    /// Runs `depth` layers on a prompt.
    pub fn run(&mut self, params: &Params<T>, prompt: &Prompt<T>, depth: usize) -> Result<()> {
        self.prepare(prompt, depth)?;
        let (sources, heads) = (0..self.weights.len(), self.rules.len());
        let mut budget = Budget::new(self.bits, depth);
        for layer in 0..depth {
            self.control.step("layers forward", layer, depth)?;
            let targets = self.targets(layer);
            let (before, after) = self.states.split_at_mut(layer + 1);
            let (state, next, [written, ..]) = (&before[layer], &mut after[0], &mut self.scratch);
            budget.watch(state.as_slice())?;
            copy(next, state);
            for (head, matrices) in params.heads(layer).iter().enumerate() {
                let (rule, Kept { keys, values, shares, slopes }) =
                    (&self.rules[head], &mut self.kept[layer * heads + head]);
                multiply(keys, transposed(&matrices.q), columns(state, sources.clone()), Mode::Set);
                multiply(values, &matrices.p, columns(state, sources.clone()), Mode::Set);
                self.masks[head].apply(values);
                weigh(values, &self.weights);
                let form = &self.model.heads()[head];
                if skips_scores(form, state.nrows(), sources.end) {
                    multiply(shares, &*values, transposed(keys), Mode::Set);
                    multiply(written, &*shares, columns(state, targets.clone()), Mode::Set);
                } else {
                    multiply(shares, transposed(keys), columns(state, targets.clone()), Mode::Set);
                    if T::ROUNDS && form.activation.has_kink() {
                        clear_rounding(shares, keys, state, self.constant);
                    }
                    let weights =
                        if matches!(rule, Rule::Softmax) { self.weights.as_slice() } else { &self.copies };
                    let mut failure = None;
                    T::vectorised(Forward { rule, weights, scores: shares, slopes, failure: &mut failure });
                    failure.map_or(Ok(()), Err)?;
                    multiply(written, &*values, &*shares, Mode::Set);
                }
                add_at(next, targets.start, written);
            }
        }
        Ok(())
    }

    /// TF of each query after the first `depth` layers of the last run.
    pub fn outputs(&self, params: &Params<T>, depth: usize) -> Vec<T> {
        let (state, row) = (&self.states[depth], self.model.layout().output_row(params.dimension()));
        (self.weights.len()..state.ncols()).map(|query| self.signed(&state[(row, query)])).collect()
    }

    /// Adds ∇θ Σ_q `factors`[q]·TF(q), after the first `depth` layers of the last run, to `gradient`.
    /// It gives the gradient of that sum in each entry of the prompt.
    pub fn add_gradient(
        &mut self,
        params: &Params<T>,
        depth: usize,
        factors: &[T],
        gradient: &mut Params<T>,
    ) -> Result<DMatrix<T>> {
        let (sources, heads) = (0..self.weights.len(), self.rules.len());
        let (size, width) = self.states[0].shape();
        let (mut adjoint, row) =
            (DMatrix::zeros(size, width), self.model.layout().output_row(params.dimension()));
        for (query, factor) in factors.iter().enumerate() {
            adjoint[(row, sources.end + query)] = self.signed(factor);
        }
        for layer in (0..depth).rev() {
            self.control.step("layers back", depth - 1 - layer, depth)?;
            let (state, targets) = (&self.states[layer], self.targets(layer));
            let [at_targets, later, by_scores, by_values, by_keys, at_sources] = &mut self.scratch;
            copy(later, &adjoint);
            for (head, (matrices, update)) in
                params.heads(layer).iter().zip(gradient.heads_mut(layer)).enumerate()
            {
                let (rule, Kept { keys, values, shares, slopes }) =
                    (&self.rules[head], &self.kept[layer * heads + head]);
                let [later, before] = [&*later, state].map(|matrix| || columns(matrix, targets.clone()));
                if skips_scores(&self.model.heads()[head], size, sources.end) {
                    multiply(by_scores, later(), before().transposed(), Mode::Set);
                    multiply(by_values, &*by_scores, keys, Mode::Set);
                    multiply(by_keys, transposed(by_scores), values, Mode::Set);
                    multiply(at_targets, transposed(shares), later(), Mode::Set);
                } else {
                    multiply(by_scores, transposed(values), later(), Mode::Set);
                    let weights =
                        if matches!(rule, Rule::Softmax) { self.weights.as_slice() } else { &self.copies };
                    T::vectorised(Backward {
                        rule,
                        weights,
                        shares,
                        slopes,
                        adjoint: by_scores.as_mut_slice(),
                    });
                    multiply(by_values, later(), transposed(shares), Mode::Set);
                    multiply(by_keys, before(), transposed(by_scores), Mode::Set);
                    multiply(at_targets, keys, &*by_scores, Mode::Set);
                }
                weigh(by_values, &self.weights);
                self.masks[head].apply_transposed(by_values);
                add_product(&mut update.p, &*by_values, columns(state, sources.clone()).transposed());
                add_product(&mut update.q, columns(state, sources.clone()), transposed(by_keys));
                add_at(&mut adjoint, targets.start, at_targets);
                multiply(at_sources, transposed(&matrices.p), &*by_values, Mode::Set);
                add_product(at_sources, &matrices.q, &*by_keys);
                add_at(&mut adjoint, 0, at_sources);
            }
        }
        Ok(adjoint)
    }

    fn prepare(&mut self, prompt: &Prompt<T>, depth: usize) -> Result<()> {
        let ((size, width), count) = (prompt.entries.shape(), prompt.weights.len());
        limits::fits_memory(
            Self::held(&self.model, depth, size, count, width - count).saturating_mul(size_of::<T>()),
        )?;
        if self.weights.len() != count {
            let masks =
                self.model.heads().iter().map(|head| Recursion::new(&head.mask, count, self.constant));
            self.masks = masks.collect();
        }
        copy(&mut self.weights, &prompt.weights);
        if self.model.context_sees_query() {
            assert_eq!(width, count + 1, "under row-softmax each query needs a pass of its own");
            let length =
                prompt.length.ok_or_else(|| Error::input("`row-softmax` needs a real trajectory"))?;
            let length = (self.constant)(&(length as i64).into());
            self.copies = self.weights.iter().map(|weight| weight.times(&length)).chain([T::one()]).collect();
        }
        self.states.resize_with(depth + 1, || DMatrix::zeros(0, 0));
        self.kept.resize_with(depth * self.rules.len(), || {
            let [keys, values, shares] = empty();
            Kept { keys, values, shares, slopes: Vec::new() }
        });
        copy(&mut self.states[0], &prompt.entries);
        Ok(())
    }

    /// The columns that a layer writes to. Nothing reads the context after the last one.
    fn targets(&self, layer: usize) -> Range<usize> {
        let only_queries = layer + 2 == self.states.len() && !self.model.context_sees_query();
        (if only_queries { self.weights.len() } else { 0 })..self.states[0].ncols()
    }

    fn signed(&self, number: &T) -> T {
        if self.model.layout().output().negated { number.negated() } else { number.clone() }
    }
}

/// Adds `terms` to the columns of `matrix` from `first` on.
fn add_at<T: Analytic>(matrix: &mut DMatrix<T>, first: usize, terms: &DMatrix<T>) {
    let entries = &mut matrix.as_mut_slice()[first * terms.nrows()..];
    entries.iter_mut().zip(terms.as_slice()).for_each(|(entry, term)| *entry = entry.plus(term));
}
