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
//! λ_l = −Σ_{j<L−l} (Kᵀ)^j Q z,   Δp = G λ_0,   ΔQ = Σ_{l<L−1} k_l (G λ_{l+1})ᵀ − S zᵀ
//! ```
//!
//! Each product with K widens an enclosure by a factor, even where the vector itself shrinks. So enclosures
//! reach K^l·k_0 through the squares K², K⁴, …, in about log L products in place of L. Balls of machine floats
//! can then prove a zero of a deep Transformer.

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
    /// Whether the numbers are enclosures, for which K is squared.
    are_enclosures: bool,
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
    let features = solved.task.features();
    let weighted = features.map_with_location(|state, _, feature| feature.times(&solved.query[state]));
    let falls = target.features.as_ref().map_or_else(|| features.clone(), |ahead| features - ahead);
    let [slope, at_zero] = [&falls, &target.rewards].map(|errors| product(transposed(errors), &weighted));
    slope.iter().chain(&at_zero).cloned().collect()
}

/// How many of the matrices K, K², K⁴, … a pass in enclosures forms.
pub fn powers_formed(depth: usize) -> usize {
    depth.saturating_sub(2).max(1).ilog2() as usize + 1
}

impl<T: Ring> Moments<T> {
    /// The moments of no contexts yet, in enclosures.
    pub fn new(dimension: usize) -> Self {
        Self { dimension, numbers: Vec::new(), are_enclosures: true }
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
        Moments {
            dimension: self.dimension,
            numbers: self.numbers.iter().map(convert).collect(),
            are_enclosures: self.are_enclosures,
        }
    }

    /// The sparse entries of Δ at the `entries` of θ.
    pub fn update(&self, entries: &[T], depth: usize, control: &Control) -> Result<Vec<T>> {
        let mut update = vec![T::zero(); entries.len()];
        let pass = Pass::new(self, entries, depth);
        T::vectorised(AddUpdates { moments: self, pass, update: &mut update, control });
        control.check().map(|()| update)
    }

    /// The value weights in each context.
    pub fn value_weights(&self, entries: &[T], depth: usize) -> impl Iterator<Item = DMatrix<T>> {
        let mut pass = Pass::new(self, entries, depth);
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
        Moments { dimension: self.dimension, numbers: packed.collect(), are_enclosures: false }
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
    /// Kᵀ and its repeated squares, each row by row.
    powers: Vec<T>,
    /// Each k_l.
    keys: Vec<T>,
    /// S.
    key_sum: Vec<T>,
    value_weights: Vec<T>,
    /// Each −(Kᵀ)^j·Q·z.
    adjoint_terms: Vec<T>,
    /// The λ_l that the reverse pass has reached.
    adjoint: Vec<T>,
    scratch: Vec<T>,
}

impl<'a, T: Ring> Pass<'a, T> {
    fn new(moments: &Moments<T>, entries: &'a [T], depth: usize) -> Self {
        let (width, zeros) = (2 * moments.dimension, |count: usize| vec![T::zero(); count]);
        let (p, q) = entries.split_at(width);
        let matrices = if moments.are_enclosures { powers_formed(depth) } else { 1 };
        let [powers, keys, key_sum, adjoint_terms, adjoint, scratch] =
            [matrices * width, depth, 1, depth, 1, 1].map(|vectors| zeros(vectors * width));
        Self {
            p,
            q,
            powers,
            keys,
            key_sum,
            value_weights: zeros(moments.dimension),
            adjoint_terms,
            adjoint,
            scratch,
        }
    }

    #[inline(always)]
    fn form_powers(&mut self, context: &Context<'_, T>) {
        let (width, area) = (self.p.len(), self.q.len());
        self.powers.fill(T::zero());
        for row in 0..width {
            let sums = &mut self.powers[row * width..][..width];
            sums[row] = T::one();
            add_rows(sums, context.gram, &self.q[row * width..][..width]);
        }
        for index in 1..self.powers.len() / area {
            let (power, square) = self.powers[(index - 1) * area..].split_at_mut(area);
            for row in 0..width {
                add_rows(&mut square[row * width..][..width], power, &power[row * width..][..width]);
            }
        }
    }

    #[inline(always)]
    fn forward(&mut self, context: &Context<'_, T>) {
        self.form_powers(context);
        let width = self.p.len();
        for row in 0..width {
            self.keys[row] = context.rewards[row].plus(&dot(self.p, &context.gram[row * width..]));
            self.key_sum[row] = self.keys[row].clone();
        }
        for layer in 1..self.keys.len() / width {
            let (stride, power) = longest_stride(&self.powers, width, layer);
            let (earlier, rest) = self.keys.split_at_mut(layer * width);
            let key = &mut rest[..width];
            key.fill(T::zero());
            add_rows(key, power, &earlier[(layer - stride) * width..][..width]);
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
        let (depth, (update_p, update_q)) = (self.keys.len() / width, update.split_at_mut(width));

        let minus_z = &mut self.scratch[..dimension];
        for (row, entry) in minus_z.iter_mut().enumerate() {
            let fall = dot(&self.value_weights, &context.error_slope[row * dimension..]);
            *entry = fall.minus(&context.error_at_zero[row]);
        }
        for row in 0..width {
            self.adjoint[row] = dot(minus_z, &self.q[row * width..]);
            self.adjoint_terms[row] = self.adjoint[row].clone();
            add_scaled(&mut update_q[row * width..][..dimension], minus_z, &self.key_sum[row]);
        }
        for term in 1..depth {
            for (row, entry) in self.scratch.iter_mut().enumerate() {
                *entry = dot(&self.adjoint, &context.gram[row * width..]);
            }
            for (row, key) in self.keys[(depth - 1 - term) * width..][..width].iter().enumerate() {
                add_scaled(&mut update_q[row * width..][..width], &self.scratch, key);
            }
            let (stride, power) = longest_stride(&self.powers, width, term);
            let (earlier, rest) = self.adjoint_terms.split_at_mut(term * width);
            for (row, entry) in rest[..width].iter_mut().enumerate() {
                *entry = dot(&earlier[(term - stride) * width..][..width], &power[row * width..]);
                self.adjoint[row] = self.adjoint[row].plus(entry);
            }
        }
        for (row, entry) in update_p.iter_mut().enumerate() {
            *entry = entry.plus(&dot(&self.adjoint, &context.gram[row * width..]));
        }
    }
}

/// The highest exponent among the `powers` that is at most `most`, with its matrix.
#[inline(always)]
fn longest_stride<T>(powers: &[T], width: usize, most: usize) -> (usize, &[T]) {
    let index = (most.ilog2() as usize).min(powers.len() / (width * width) - 1);
    (1 << index, &powers[index * width * width..])
}

/// Adds each row of a square `matrix`, times its factor, to `sums`.
#[inline(always)]
fn add_rows<T: Ring>(sums: &mut [T], matrix: &[T], factors: &[T]) {
    for (row, factor) in factors.iter().enumerate() {
        if !factor.is_zero() {
            add_scaled(sums, &matrix[row * factors.len()..], factor);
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
