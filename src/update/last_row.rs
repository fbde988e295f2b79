//! Looped parameters of the `sparse` shape, such as θ^TD: a pass of vectors alone.
//!
//! Let P = e pᵀ have only its last row, with the corner η, and let Q's last row and column be 0. Then
//! no layer changes a feature row. Layer l is A_l = I + e y_lᵀ, and with Y_l = y_0 + … + y_{l−1},
//!
//! ```text
//! k_l = G_l p,   y_l = Qᵀ k_l,   G_l = (I + e Y_lᵀ) G (I + Y_l eᵀ),   TF = −Y_L·z
//! ```
//!
//! In the feature rows k_{l+1} = (I + η G Qᵀ) k_l. In the adjoint of [`gram`](super::gram), each layer
//! adds only the terms p c_lᵀ + c_l pᵀ, where c_{L−1} = −Q z and c_{l−1} = (I + η Q G) c_l. Put into
//! ΔP and ΔQ, with C_l = c_{l+1} + … + c_{L−1} and H_l = G_0 + … + G_{l−1}, they leave
//!
//! ```text
//! ΔP = Σ_l [ c_l (Q k_l)ᵀ + y_l c_lᵀ + p (Q G c_l)ᵀ ] H_l + e c_{L−1}ᵀ H_L
//! ΔQ = Σ_l k_l (η G_l C_l − z − e Y_l·z)ᵀ
//! ```
//!
//! G_l and G differ only in the last row and column, so a product with G_l or H_l is one with G and a
//! dot product. A layer costs O(D²), or less where G and Q are sparse.
//!
//! `Ictd.last_row_pass` proves these formulas, and `proofs/Ictd/Spec/LastRow.lean` follows this file.
//!
//! The two matrices of the recursions are formed once. At θ^TD the I in them cancels, and γT is left.
//! So an enclosure's width contracts with the layers, where it would grow by 2 + γ with each.

use nalgebra::DMatrix;

use super::Bundle;
use super::sums::{Engine, Sums};
use crate::control::Control;
use crate::error::Result;
use crate::model::{Layer, Params};
use crate::number::{Budget, Mode, Ring, add_product, columns, multiply, product, transposed};

/// The layers whose outer products are added in one matrix product.
const CHUNK: usize = 32;

/// Whether this pass can run `params`, which are of the standard model.
pub(super) fn suits<T: Ring>(params: &Params<T>) -> bool {
    let Layer { p, q } = params.layer(0);
    let size = p.nrows();
    params.looped
        && p.as_slice().chunks_exact(size).all(|column| column[..size - 1].iter().all(T::is_zero))
        && q.row(size - 1).iter().chain(q.column(size - 1).iter()).all(T::is_zero)
}

/// The numbers that it holds.
pub(super) fn held(depth: usize, size: usize) -> usize {
    size * (8 * depth + 3 * size)
}

pub(super) struct LastRow<'a, T> {
    pub params: &'a Params<T>,
    pub bits: usize,
    pub control: &'a Control,
}

/// The forward pass on one context. Each matrix but the first two has a column for each layer.
struct Forward<T> {
    gram: DMatrix<T>,
    /// I + η Q G.
    back: DMatrix<T>,
    /// k_l.
    keys: DMatrix<T>,
    /// y_l.
    writes: DMatrix<T>,
    /// Y_l, up to Y_L.
    written: DMatrix<T>,
    /// The last column of G_l, but for its last entry.
    lasts: DMatrix<T>,
    /// The same of H_l, up to H_L.
    last_sums: DMatrix<T>,
    /// Qᵀ times that.
    scored_sums: DMatrix<T>,
    /// H_l Q k_l.
    pulled: DMatrix<T>,
    /// l itself, up to L.
    counts: Vec<T>,
}

impl<T: Ring> Engine<T> for LastRow<'_, T> {
    fn add(&mut self, bundle: &Bundle<T>, depths: &[usize], sums: &mut Sums<T>) -> Result<()> {
        let forward = self.forward(bundle, depths.iter().copied().max().unwrap_or(0))?;
        for (&depth, sums) in depths.iter().zip(&mut sums.by_depth) {
            let weights = -forward.written.view((0, depth), (self.params.dimension(), 1));
            bundle.add_to(sums, &weights, |direction, gradient| {
                let query = direction.resize_vertically(forward.gram.nrows(), T::zero());
                self.add_gradient(&forward, depth, &query, gradient.layer_mut(0))
            })?;
        }
        Ok(())
    }
}

impl<T: Ring> LastRow<'_, T> {
    /// p, η and Q.
    fn parts(&self) -> (DMatrix<T>, &T, &DMatrix<T>) {
        let Layer { p, q } = self.params.layer(0);
        (p.rows(p.nrows() - 1, 1).transpose(), &p[p.len() - 1], q)
    }

    fn forward(&self, bundle: &Bundle<T>, depth: usize) -> Result<Forward<T>> {
        let (p, corner, q) = self.parts();
        let (size, last) = (p.len(), p.len() - 1);
        let mut gram = DMatrix::zeros(0, 0);
        multiply(&mut gram, &bundle.context.weighted(), transposed(&bundle.context.entries), Mode::Symmetric);
        let mut back = product(q, &gram);
        if !corner.is_one() {
            back.apply(|entry| *entry = entry.times(corner));
        }
        (0..size).for_each(|index| back[(index, index)] += T::one());

        let (ahead, mut key, mut budget) =
            (back.transpose(), product(&gram, &p), Budget::new(self.bits, depth));
        let mut keys = Vec::with_capacity(size * depth);
        for layer in 0..depth {
            self.control.step("layers forward", layer, depth)?;
            budget.watch(key.as_slice())?;
            keys.extend_from_slice(key.as_slice());
            if layer + 1 < depth {
                key = product(&ahead, &key);
            }
        }
        let mut keys = DMatrix::from_vec(size, depth, keys);
        let writes = product(transposed(q), &keys);
        let written = running_sums(&writes);
        let mut lasts = product(&gram, columns(&written, 0..depth));
        for layer in 0..depth {
            // The recursion gave G (I + Y eᵀ) p. What is left of G_l is the factor I + e Yᵀ.
            let more = dot(column(&written, layer), column(&keys, layer));
            keys[(last, layer)] += more;
            add(lasts.column_mut(layer).as_mut_slice(), column(&gram, last));
        }
        let last_sums = running_sums(&lasts);
        let counts = std::iter::successors(Some(T::zero()), |count| Some(count.plus(&T::one())));
        let mut forward = Forward {
            scored_sums: product(transposed(q), &last_sums),
            pulled: DMatrix::zeros(0, 0),
            counts: counts.take(depth + 1).collect(),
            gram,
            back,
            keys,
            writes,
            written,
            lasts,
            last_sums,
        };
        let scored = product(q, &forward.keys);
        forward.pulled = forward.under_sums(0, &scored, product(&forward.gram, &scored));
        Ok(forward)
    }

    /// Adds the gradient of TF(`query`) after `depth` layers to `update`.
    fn add_gradient(
        &self,
        forward: &Forward<T>,
        depth: usize,
        query: &DMatrix<T>,
        update: &mut Layer<T>,
    ) -> Result<()> {
        let (p, corner, q) = self.parts();
        let (size, last, gram) = (p.len(), p.len() - 1, &forward.gram);
        let mut adjoint = -product(q, query);
        let direct = forward.under_sums(depth, &adjoint, product(gram, &adjoint));
        // C_l, G C_l, Σ l·G c_l, and the last entry of Σ H_l Q G c_l.
        let [mut later, mut later_image, mut counted] = [(); 3].map(|()| DMatrix::zeros(size, 1));
        let mut counted_last = T::zero();
        for first in (0..depth).step_by(CHUNK).rev() {
            self.control.step("layers back", depth.saturating_sub(first + CHUNK), depth)?;
            let layers = first..depth.min(first + CHUNK);
            let [mut adjoints, mut scores] = [(); 2].map(|()| DMatrix::zeros(size, layers.len()));
            for layer in layers.clone().rev() {
                adjoints.column_mut(layer - first).copy_from(&adjoint);
                if layer > 0 {
                    adjoint = product(&forward.back, &adjoint);
                }
            }
            let images = product(gram, &adjoints);
            for layer in layers.clone().rev() {
                let (image, mut score) = (column(&images, layer - first), scores.column_mut(layer - first));
                for row in 0..last {
                    score[row] = corner.times(&later_image[row]).minus(&query[row]);
                    counted[row].add_times(&forward.counts[layer], &image[row]);
                }
                let through_rewards = corner.times(&dot(column(&forward.lasts, layer), later.as_slice()));
                score[last] = through_rewards.minus(&dot(column(&forward.written, layer), query.as_slice()));
                counted_last += dot(column(&forward.scored_sums, layer), image);
                add(later.as_mut_slice(), column(&adjoints, layer - first));
                add(later_image.as_mut_slice(), image);
            }
            let spread = forward.under_sums(first, &adjoints, images);
            add_product(&mut update.p, &adjoints, columns(&forward.pulled, layers.clone()).transposed());
            add_product(&mut update.p, columns(&forward.writes, layers.clone()), transposed(&spread));
            add_product(&mut update.q, columns(&forward.keys, layers), transposed(&scores));
        }
        let mut along_p = product(gram, &product(q, &counted));
        along_p[last] = counted_last;
        add_product(&mut update.p, &p, transposed(&along_p));
        update.p.row_mut(last).iter_mut().zip(&direct).for_each(|(entry, term)| *entry = entry.plus(term));
        Ok(())
    }
}

impl<T: Ring> Forward<T> {
    /// H_l x for the columns x of `vectors`, with l counted from `first`, given their `images` G x. The
    /// last entry of each x is 0.
    fn under_sums(&self, first: usize, vectors: &DMatrix<T>, mut images: DMatrix<T>) -> DMatrix<T> {
        for (index, image) in images.as_mut_slice().chunks_exact_mut(vectors.nrows()).enumerate() {
            image.iter_mut().for_each(|entry| *entry = entry.times(&self.counts[first + index]));
            image[vectors.nrows() - 1] = dot(column(&self.last_sums, first + index), column(vectors, index));
        }
        images
    }
}

fn column<T>(matrix: &DMatrix<T>, index: usize) -> &[T] {
    &matrix.as_slice()[index * matrix.nrows()..][..matrix.nrows()]
}

fn dot<T: Ring>(left: &[T], right: &[T]) -> T {
    let mut total = T::zero();
    left.iter()
        .zip(right)
        .filter(|(a, b)| !a.is_zero() && !b.is_zero())
        .for_each(|(a, b)| total.add_times(a, b));
    total
}

fn add<T: Ring>(totals: &mut [T], terms: &[T]) {
    totals
        .iter_mut()
        .zip(terms)
        .filter(|(_, term)| !term.is_zero())
        .for_each(|(total, term)| *total = total.plus(term));
}

/// Column l is the sum of the first l columns of `terms`, up to all of them.
fn running_sums<T: Ring>(terms: &DMatrix<T>) -> DMatrix<T> {
    let (mut total, mut sums) =
        (vec![T::zero(); terms.nrows()], Vec::with_capacity(terms.len() + terms.nrows()));
    for index in 0..terms.ncols() {
        sums.extend_from_slice(&total);
        add(&mut total, column(terms, index));
    }
    sums.extend(total);
    DMatrix::from_vec(terms.nrows(), terms.ncols() + 1, sums)
}
