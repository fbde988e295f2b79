//! The sparse entries of Δ, from a few moments of each context.
//!
//! A flow evaluates Δ thousands of times on the same tasks, and needs only its sparse entries. So each context
//! is reduced once to moments whose size does not depend on the number of states. With x = (φ; γφ′),
//!
//! ```text
//! G = Σ weight·xxᵀ,   g = Σ weight·x·r,   Φᵀ·diag(μ)·error(Φw) = h − A·w
//! ```
//!
//! For P's last row (p, 1), the layers run a recursion of vectors, which gives the value weights w:
//!
//! ```text
//! K = I + G Qᵀ,   k_0 = g + G p,   k_{l+1} = K k_l,   S = k_0 + … + k_{L−1},   w = −(the φ half of QᵀS)
//! ```
//!
//! Δ is the gradient of z·w at the fixed z = (h − A·w; 0). The reverse pass gives it:
//!
//! ```text
//! λ_{L−1} = −Q z,   λ_l = λ_{L−1} + Kᵀ λ_{l+1},   Δp = G λ_0,   ΔQ = Σ_{l<L−1} k_l (G λ_{l+1})ᵀ − S zᵀ
//! ```
//!
//! K is formed once. Near θ^TD the I in it cancels, so an enclosure hardly widens from layer to layer, and
//! balls of machine floats can prove a zero of a deep Transformer.

use nalgebra::DMatrix;

use crate::control::Control;
use crate::error::Result;
use crate::number::{Ball, Field, Kernel, Lanes, Ring, product, transposed};
use crate::task::{Columns, Solved};
use crate::update::Target;

/// G, g, A and h of each context, one after another. A and h include the context's share of the mixture.
pub struct Moments<T> {
    dimension: usize,
    numbers: Vec<T>,
}

/// The moments of one context. The matrices are stored row by row.
struct Context<'a, T> {
    gram: &'a [T],
    rewards: &'a [T],
    error_slope: &'a [T],
    error_at_zero: &'a [T],
}

/// The entries of A and then those of h, which all the contexts of a task share.
pub fn error_moments<T: Field>(solved: &Solved<T>, target: &Target<T>) -> Vec<T> {
    let features = &solved.task.features;
    let weighted = features.map_with_location(|state, _, feature| feature.times(&solved.query[state]));
    let falls = target.features.as_ref().map_or_else(|| features.clone(), |ahead| features - ahead);
    let [slope, at_zero] = [&falls, &target.rewards].map(|errors| product(transposed(errors), &weighted));
    slope.iter().chain(&at_zero).cloned().collect()
}

impl<T: Ring> Moments<T> {
    pub fn new(dimension: usize) -> Self {
        Self { dimension, numbers: Vec::new() }
    }

    /// The numbers that one context takes.
    pub fn numbers_each(dimension: usize) -> usize {
        5 * dimension * dimension + 3 * dimension
    }

    /// The number of contexts.
    pub fn count(&self) -> usize {
        self.numbers.len() / Self::numbers_each(self.dimension)
    }

    /// Adds a context with its task's [`error_moments`] and its share of the mixture.
    pub fn push(&mut self, columns: &Columns<T>, errors: &[T], share: &T) {
        let weighted = columns.weighted().rows(0, 2 * self.dimension).into_owned();
        // The last column of this product is g, and the others are G.
        self.numbers.extend(product(&weighted, transposed(&columns.entries)).iter().cloned());
        self.numbers.extend(errors.iter().map(|number| number.times(share)));
    }

    /// The same moments in another number type.
    pub fn map<U>(&self, convert: impl Fn(&T) -> U) -> Moments<U> {
        Moments { dimension: self.dimension, numbers: self.numbers.iter().map(convert).collect() }
    }

    /// The sparse entries of Δ at the `entries` of θ.
    pub fn update(&self, entries: &[T], depth: usize, control: &Control) -> Result<Vec<T>> {
        let mut update = vec![T::zero(); entries.len()];
        let pass = Pass::new(self.dimension, entries, depth);
        T::vectorised(AddUpdates { moments: self, pass, update: &mut update, control });
        control.check().map(|()| update)
    }

    /// The value weights in each context.
    pub fn value_weights(&self, entries: &[T], depth: usize) -> impl Iterator<Item = DMatrix<T>> {
        let mut pass = Pass::new(self.dimension, entries, depth);
        (0..self.count()).map(move |index| {
            pass.forward(&self.context(index));
            DMatrix::from_column_slice(self.dimension, 1, &pass.value_weights)
        })
    }

    #[inline(always)]
    fn context(&self, index: usize) -> Context<'_, T> {
        let (dimension, each) = (self.dimension, Self::numbers_each(self.dimension));
        let (gram, rest) = self.numbers[index * each..][..each].split_at(4 * dimension * dimension);
        let (rewards, rest) = rest.split_at(2 * dimension);
        let (error_slope, error_at_zero) = rest.split_at(dimension * dimension);
        Context { gram, rewards, error_slope, error_at_zero }
    }
}

impl Moments<Ball> {
    /// The centres, with a different context in each lane. A spare lane holds zeros, which add nothing to Δ.
    pub fn in_lanes(&self) -> Moments<Lanes> {
        let each = Self::numbers_each(self.dimension);
        let packed = self.numbers.chunks(each * Lanes::WIDTH).flat_map(|contexts| {
            let centre = move |index: usize| contexts.get(index).map_or(0.0, Ball::centre);
            (0..each).map(move |index| Lanes::from_fn(|lane| centre(lane * each + index)))
        });
        Moments { dimension: self.dimension, numbers: packed.collect() }
    }
}

struct AddUpdates<'a, T> {
    moments: &'a Moments<T>,
    pass: Pass<'a, T>,
    update: &'a mut [T],
    control: &'a Control,
}

impl<T: Ring> Kernel for AddUpdates<'_, T> {
    #[inline(always)]
    fn run(mut self) {
        for index in 0..self.moments.count() {
            if self.control.check().is_err() {
                return;
            }
            let context = self.moments.context(index);
            self.pass.forward(&context);
            self.pass.add_update(&context, self.update);
        }
    }
}

/// One θ, and the working space that all the contexts reuse.
struct Pass<'a, T> {
    p: &'a [T],
    q: &'a [T],
    /// Kᵀ, row by row.
    step: Vec<T>,
    /// Each k_l.
    keys: Vec<T>,
    /// S.
    key_sum: Vec<T>,
    value_weights: Vec<T>,
    /// Four vectors of the reverse pass.
    reverse: Vec<T>,
}

impl<'a, T: Ring> Pass<'a, T> {
    fn new(dimension: usize, entries: &'a [T], depth: usize) -> Self {
        let (width, zeros) = (2 * dimension, |count: usize| vec![T::zero(); count]);
        let (p, q) = entries.split_at(width);
        let [step, keys, key_sum, reverse] = [width, depth, 1, 4].map(|vectors| zeros(vectors * width));
        Self { p, q, step, keys, key_sum, value_weights: zeros(dimension), reverse }
    }

    #[inline(always)]
    fn forward(&mut self, context: &Context<'_, T>) {
        let width = self.p.len();
        for row in 0..width {
            let step = &mut self.step[row * width..][..width];
            step.fill(T::zero());
            step[row] = T::one();
            for (column, entry) in self.q[row * width..][..width].iter().enumerate() {
                if !entry.is_zero() {
                    add_scaled(step, &context.gram[column * width..], entry);
                }
            }
        }
        for row in 0..width {
            self.keys[row] = context.rewards[row].plus(&dot(self.p, &context.gram[row * width..]));
            self.key_sum[row] = self.keys[row].clone();
        }
        for layer in 1..self.keys.len() / width {
            let (last, key) = self.keys[(layer - 1) * width..][..2 * width].split_at_mut(width);
            key.fill(T::zero());
            for (row, entry) in last.iter().enumerate() {
                add_scaled(key, &self.step[row * width..], entry);
            }
            for (row, entry) in key.iter().enumerate() {
                self.key_sum[row] = self.key_sum[row].plus(entry);
            }
        }
        self.value_weights.fill(T::zero());
        for (row, entry) in self.key_sum.iter().enumerate() {
            add_scaled(&mut self.value_weights, &self.q[row * width..], &entry.negated());
        }
    }

    /// Adds the Δ of the context on which [`forward`](Self::forward) has just run.
    #[inline(always)]
    fn add_update(&mut self, context: &Context<'_, T>, update: &mut [T]) {
        let (dimension, width) = (self.value_weights.len(), self.p.len());
        let (update_p, update_q) = update.split_at_mut(width);
        let (last, rest) = self.reverse.split_at_mut(width);
        let (mut adjoint, rest) = rest.split_at_mut(width);
        let (mut earlier, image) = rest.split_at_mut(width);

        let minus_z = &mut image[..dimension];
        for (row, entry) in minus_z.iter_mut().enumerate() {
            let fall = dot(&self.value_weights, &context.error_slope[row * dimension..]);
            *entry = fall.minus(&context.error_at_zero[row]);
        }
        for row in 0..width {
            last[row] = dot(minus_z, &self.q[row * width..]);
            adjoint[row] = last[row].clone();
            add_scaled(&mut update_q[row * width..][..dimension], minus_z, &self.key_sum[row]);
        }
        for layer in (1..self.keys.len() / width).rev() {
            for row in 0..width {
                image[row] = dot(adjoint, &context.gram[row * width..]);
                earlier[row] = last[row].plus(&dot(adjoint, &self.step[row * width..]));
            }
            for (row, key) in self.keys[(layer - 1) * width..][..width].iter().enumerate() {
                add_scaled(&mut update_q[row * width..][..width], image, key);
            }
            std::mem::swap(&mut adjoint, &mut earlier);
        }
        for (row, entry) in update_p.iter_mut().enumerate() {
            *entry = entry.plus(&dot(adjoint, &context.gram[row * width..]));
        }
    }
}

/// The inner product of `vector` with as many numbers from the start of `row`.
#[inline(always)]
fn dot<T: Ring>(vector: &[T], row: &[T]) -> T {
    let (mut total, row) = (T::zero(), &row[..vector.len()]);
    for (index, entry) in vector.iter().enumerate() {
        total.fuse(entry, &row[index]);
    }
    total
}

/// Adds `factor` times the start of `row` to `sums`.
#[inline(always)]
fn add_scaled<T: Ring>(sums: &mut [T], row: &[T], factor: &T) {
    let row = &row[..sums.len()];
    for (index, sum) in sums.iter_mut().enumerate() {
        sum.fuse(&row[index], factor);
    }
}
