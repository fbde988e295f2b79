//! A few layers on a small Gram matrix, without ever forming a later one.
//!
//! The readout needs G_l only as a map of vectors, and G_{l+1} x = A_l G_l A_lᵀ x. Expanding that
//! down to G_0 leaves a chain of matrix-vector products, which triples in length with each layer.
//! Up to three layers it is half the work of forming the matrices. The gradient runs the same
//! chain backwards.

use nalgebra::DMatrix;

use crate::model::Params;
use crate::number::{Kernel, Ring};

#[derive(Clone, Copy, PartialEq)]
enum Factor {
    Gram,
    /// Of this layer.
    P(usize),
    Q(usize),
}

/// Step i makes vector i + 1, as the factor times vector `input`, plus vector `base`.
struct Step {
    factor: Factor,
    transposed: bool,
    input: usize,
    base: Option<usize>,
}

/// The chain from u_L to u_0.
pub(super) struct Chain<T> {
    pub depth: usize,
    steps: Vec<Step>,
    /// For each P and Q, the pairs of vectors whose outer products add up to its gradient.
    outer_products: Vec<(Factor, Vec<(usize, usize)>)>,
    /// Every vector, and then the adjoint of every vector.
    tape: Vec<T>,
}

impl<T: Ring> Chain<T> {
    /// Whether a chain is the faster way to run `depth` layers on a Gram matrix of `size` rows.
    pub fn suits(size: usize, depth: usize) -> bool {
        T::IS_VECTOR && size <= 11 && depth <= 3
    }

    pub fn new(depth: usize) -> Self {
        let mut chain = Self { depth, steps: Vec::new(), outer_products: Vec::new(), tape: Vec::new() };
        (0..depth).rev().fold(0, |vector, layer| chain.times_map(layer, true, vector));
        let adjoints = chain.steps.len() + 1;
        for factor in (0..depth).flat_map(|layer| [Factor::P(layer), Factor::Q(layer)]) {
            let uses = chain.steps.iter().zip(adjoints + 1..).filter(|(step, _)| step.factor == factor);
            let pairs = uses.map(
                |(step, adjoint)| if step.transposed { (step.input, adjoint) } else { (adjoint, step.input) },
            );
            chain.outer_products.push((factor, pairs.collect()));
        }
        chain
    }

    fn push(&mut self, factor: Factor, transposed: bool, input: usize, base: Option<usize>) -> usize {
        self.steps.push(Step { factor, transposed, input, base });
        self.steps.len()
    }

    /// A_l x = x + P G_l Q x, or A_lᵀ x = x + Qᵀ G_l Pᵀ x.
    fn times_map(&mut self, layer: usize, transposed: bool, vector: usize) -> usize {
        let (first, last) = if transposed {
            (Factor::P(layer), Factor::Q(layer))
        } else {
            (Factor::Q(layer), Factor::P(layer))
        };
        let inner = self.push(first, transposed, vector, None);
        let inner = self.times_gram(layer, inner);
        self.push(last, transposed, inner, Some(vector))
    }

    /// G_l x.
    fn times_gram(&mut self, layer: usize, vector: usize) -> usize {
        let Some(earlier) = layer.checked_sub(1) else {
            return self.push(Factor::Gram, false, vector, None);
        };
        let inner = self.times_map(earlier, true, vector);
        let inner = self.times_gram(earlier, inner);
        self.times_map(earlier, false, inner)
    }

    /// u_0.
    pub fn readout(&mut self, params: &Params<T>, gram: &DMatrix<T>) -> &[T] {
        let size = gram.nrows();
        self.tape.resize(2 * (self.steps.len() + 1) * size, T::zero());
        self.tape[..size].fill(T::zero());
        self.tape[size - 1] = -T::one();
        T::vectorised(Pass { chain: self, params, gram, reverse: None });
        &self.tape[self.steps.len() * size..][..size]
    }

    /// Adds the gradient of `features`·u_0 for the last [`readout`](Self::readout).
    pub fn add_gradient(
        &mut self,
        params: &Params<T>,
        gram: &DMatrix<T>,
        features: &[T],
        gradient: &mut Params<T>,
    ) {
        T::vectorised(Pass { chain: self, params, gram, reverse: Some((features, gradient)) });
    }
}

/// One run through the chain, with the size a constant so that a vector stays in registers.
struct Pass<'a, T> {
    chain: &'a mut Chain<T>,
    params: &'a Params<T>,
    gram: &'a DMatrix<T>,
    reverse: Option<(&'a [T], &'a mut Params<T>)>,
}

impl<T: Ring> Kernel for Pass<'_, T> {
    #[inline(always)]
    fn run(self) {
        match self.gram.nrows() {
            _ if !T::IS_VECTOR => unreachable!("a chain suits only vectors"),
            3 => self.sized::<3>(),
            5 => self.sized::<5>(),
            7 => self.sized::<7>(),
            9 => self.sized::<9>(),
            _ => self.sized::<11>(),
        }
    }
}

impl<T: Ring> Pass<'_, T> {
    #[inline(always)]
    fn sized<const D: usize>(self) {
        let Chain { steps, outer_products, tape, .. } = self.chain;
        let tape = tape.as_chunks_mut::<D>().0;
        let matrix = |factor: Factor| match factor {
            Factor::Gram => self.gram,
            Factor::P(layer) => &self.params.layer(layer).p,
            Factor::Q(layer) => &self.params.layer(layer).q,
        };
        let zero: [T; D] = std::array::from_fn(|_| T::zero());
        let Some((features, gradient)) = self.reverse else {
            for (index, step) in steps.iter().enumerate() {
                let base = step.base.map_or(&zero, |base| &tape[base]);
                store(
                    affine(base, matrix(step.factor), step.transposed, &tape[step.input]),
                    &mut tape[index + 1],
                );
            }
            return;
        };
        let adjoints = &mut tape[steps.len() + 1..];
        adjoints.as_flattened_mut().fill(T::zero());
        adjoints[steps.len()][..features.len()].clone_from_slice(features);
        for (index, step) in steps.iter().enumerate().rev() {
            let (earlier, output) = adjoints.split_at_mut(index + 1);
            if let Some(base) = step.base {
                for (sum, term) in earlier[base].iter_mut().zip(&output[0]) {
                    *sum = sum.plus(term);
                }
            }
            let input = &mut earlier[step.input];
            store(affine(input, matrix(step.factor), !step.transposed, &output[0]), input);
        }
        for (factor, pairs) in outer_products.iter() {
            let update = match *factor {
                Factor::P(layer) => &mut gradient.layer_mut(layer).p,
                Factor::Q(layer) => &mut gradient.layer_mut(layer).q,
                Factor::Gram => continue,
            };
            for (column, entries) in update.as_mut_slice().as_chunks_mut::<D>().0[..D].iter_mut().enumerate()
            {
                let mut sums = entries.clone();
                for &(left, right) in pairs {
                    let (left, right) = (&tape[left], &tape[right][column]);
                    for (sum, entry) in sums.iter_mut().zip(left) {
                        sum.fuse(entry, right);
                    }
                }
                store(sums, entries);
            }
        }
    }
}

/// `base + matrix·vector`, or the same with the matrix transposed.
#[inline(always)]
fn affine<T: Ring, const D: usize>(
    base: &[T; D],
    matrix: &DMatrix<T>,
    transposed: bool,
    vector: &[T; D],
) -> [T; D] {
    let (columns, mut sums) = (&matrix.as_slice().as_chunks::<D>().0[..D], base.clone());
    if transposed {
        for (row, factor) in vector.iter().enumerate() {
            for (sum, column) in sums.iter_mut().zip(columns) {
                sum.fuse(&column[row], factor);
            }
        }
    } else {
        for (column, factor) in columns.iter().zip(vector) {
            for (sum, entry) in sums.iter_mut().zip(column) {
                sum.fuse(entry, factor);
            }
        }
    }
    sums
}

/// `*out = vector`, entry by entry: from the registers, where a whole copy would call `memcpy`.
#[inline(always)]
fn store<T: Ring, const D: usize>(vector: [T; D], out: &mut [T; D]) {
    for (out, entry) in out.iter_mut().zip(&vector) {
        out.clone_from(entry);
    }
}
