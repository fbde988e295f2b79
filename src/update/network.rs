//! The fast forward and reverse pass.
//!
//! With a diagonal mask, layer l is the linear map A_l = I + P G_l Q, where G_l = Σ weight·xxᵀ is
//! the Gram matrix of the context at that layer. The output is linear in the query:
//!
//! ```text
//! values:  u_L = −e_D,  u_l = A_lᵀ u_{l+1},  TF(s) = u_0 · (φ(s); 0; 0)
//! query:   z_0 = (φ; 0; 0),  z_{l+1} = A_l z_l
//! ```
//!
//! So one pass serves every query state, and TF = u_{l+1}ᵀ A_l z_l at each layer. Its gradient has
//! a direct part through that A_l, found here, and a part through the later G, which [`gram`] or
//! [`columns`] carries back. Buffers are reused from one context to the next.

use nalgebra::DMatrix;

use super::unformed::Chain;
use super::{columns, gram};
use crate::error::Result;
use crate::limits;
use crate::model::Params;
use crate::number::{Budget, Mode, Ring, add_product, multiply, transposed};
use crate::task::Columns;

/// What the forward pass keeps of one layer.
pub(super) struct Stage<T> {
    /// G, or the columns X.
    pub state: DMatrix<T>,
    /// Three products of the state, which [`gram`] and [`columns`] name.
    pub kept: [DMatrix<T>; 3],
    /// u_{l+1}, Pᵀu_{l+1} and G Pᵀu_{l+1}.
    readout: [DMatrix<T>; 3],
    /// z_l, Q z_l and G Q z_l.
    query: [DMatrix<T>; 3],
}

/// The Transformer on one context.
pub struct Network<T> {
    stages: Vec<Stage<T>>,
    /// The weights of the columns if the state is the columns; `None` if it is their Gram matrix.
    weights: Option<DMatrix<T>>,
    /// The derivative of the output with respect to the state of the layer in hand.
    adjoint: DMatrix<T>,
    scratch: [DMatrix<T>; 3],
    /// u_l or z_l on its way through the layers.
    vector: DMatrix<T>,
    inner: DMatrix<T>,
    bits: usize,
    /// Present while the run is one that needs no stage but the first.
    chain: Option<Chain<T>>,
}

/// Refuses `depth` stages that would not fit, for a context of `count` columns of `size` numbers.
pub(super) fn check_memory(depth: usize, size: usize, count: usize, number_bytes: usize) -> Result<()> {
    limits::fits_memory(depth * size * (4 * count.min(size) + 6) * number_bytes)
}

fn empty<T: Ring, const N: usize>() -> [DMatrix<T>; N] {
    std::array::from_fn(|_| DMatrix::zeros(0, 0))
}

/// `out = from`, in the storage that `out` has if the shape allows.
pub(super) fn copy<T: Ring>(out: &mut DMatrix<T>, from: &DMatrix<T>) {
    if out.shape() == from.shape() {
        out.as_mut_slice().clone_from_slice(from.as_slice())
    } else {
        *out = from.clone()
    }
}

impl<T: Ring> Network<T> {
    /// A network whose exact numbers may grow to `bits` bits.
    pub fn new(bits: usize) -> Self {
        let [adjoint, vector, inner] = empty();
        Self {
            stages: Vec::new(),
            weights: None,
            adjoint,
            scratch: empty(),
            vector,
            inner,
            bits,
            chain: None,
        }
    }

    /// Runs `depth` layers on a context. Thin contexts are cheaper as columns than as G.
    pub fn run(&mut self, params: &Params<T>, context: &Columns<T>, depth: usize) -> Result<()> {
        let (size, count) = context.entries.shape();
        self.reserve(depth, size, count)?;
        if count < size {
            copy(&mut self.stages[0].state, &context.entries);
            let is_unit = context.weights.iter().all(T::is_one);
            self.weights = Some(if is_unit { DMatrix::zeros(0, 1) } else { context.weights.clone() });
        } else {
            multiply(
                &mut self.stages[0].state,
                &context.weighted(),
                transposed(&context.entries),
                Mode::Symmetric,
            );
            self.weights = None;
        }
        self.forward(params, depth)
    }

    /// Runs `depth` layers on the context with the Gram matrix `gram`.
    pub fn run_gram(&mut self, params: &Params<T>, gram: &DMatrix<T>, depth: usize) -> Result<()> {
        self.reserve(depth, gram.nrows(), gram.nrows())?;
        copy(&mut self.stages[0].state, gram);
        self.weights = None;
        self.forward(params, depth)
    }

    fn reserve(&mut self, depth: usize, size: usize, count: usize) -> Result<()> {
        check_memory(depth, size, count, size_of::<T>())?;
        let stage = || Stage { state: DMatrix::zeros(0, 0), kept: empty(), readout: empty(), query: empty() };
        self.stages.resize_with(depth, stage);
        Ok(())
    }

    /// The last layer acts on the query alone, so its output state is never formed.
    fn forward(&mut self, params: &Params<T>, depth: usize) -> Result<()> {
        if self.weights.is_none() && Chain::<T>::suits(self.stages[0].state.nrows(), depth) {
            self.chain.get_or_insert_with(|| Chain::new(depth));
            return Ok(());
        }
        self.chain = None;
        let mut budget = Budget::new(self.bits, depth);
        budget.watch(self.stages[0].state.as_slice())?;
        for layer in 1..depth {
            let (before, after) = self.stages.split_at_mut(layer);
            let (stage, next) = (&mut before[layer - 1], &mut after[0].state);
            match &self.weights {
                Some(weights) => columns::advance(params.layer(layer - 1), weights, stage, next),
                None => gram::advance(params.layer(layer - 1), stage, next),
            }
            budget.watch(next.as_slice())?;
        }
        Ok(())
    }

    /// The weights w, d×1, with TF(s) = φ(s)·w after the first `depth` layers of the last run.
    pub fn value_weights(&mut self, params: &Params<T>, depth: usize) -> DMatrix<T> {
        let dimension = params.dimension();
        if let Some(chain) = &mut self.chain {
            if chain.depth != depth {
                *chain = Chain::new(depth);
            }
            return DMatrix::from_vec(
                dimension,
                1,
                chain.readout(params, &self.stages[0].state)[..dimension].to_vec(),
            );
        }
        self.vector = DMatrix::zeros(2 * dimension + 1, 1);
        self.vector[2 * dimension] = -T::one();
        for (index, stage) in self.stages[..depth].iter_mut().enumerate().rev() {
            let (layer, [u, p_u, gram_p_u]) = (params.layer(index), &mut stage.readout);
            copy(u, &self.vector);
            multiply(p_u, transposed(&layer.p), &*u, Mode::Set);
            times_gram(&stage.state, self.weights.as_ref(), p_u, &mut self.inner, gram_p_u);
            add_product(&mut self.vector, transposed(&layer.q), &*gram_p_u);
        }
        self.vector.rows(0, dimension).into_owned()
    }

    /// Adds ∇θ (`features`·w) to `gradient`, for the w that [`value_weights`](Self::value_weights)
    /// just gave at this `depth`. With features = Σ μ(s)·error(s)·φ(s), that is the update.
    pub fn add_gradient(
        &mut self,
        params: &Params<T>,
        depth: usize,
        features: &DMatrix<T>,
        gradient: &mut Params<T>,
    ) {
        if let Some(chain) = &mut self.chain {
            return chain.add_gradient(params, &self.stages[0].state, features.as_slice(), gradient);
        }
        self.vector.fill(T::zero());
        self.vector.as_mut_slice()[..features.len()].clone_from_slice(features.as_slice());
        for (index, stage) in self.stages[..depth].iter_mut().enumerate() {
            let (layer, [z, q_z, gram_q_z]) = (params.layer(index), &mut stage.query);
            copy(z, &self.vector);
            multiply(q_z, &layer.q, &*z, Mode::Set);
            times_gram(&stage.state, self.weights.as_ref(), q_z, &mut self.inner, gram_q_z);
            add_product(&mut self.vector, &layer.p, &*gram_q_z);
        }
        for (index, stage) in self.stages[..depth].iter().enumerate().rev() {
            let (layer, update) = (params.layer(index), gradient.layer_mut(index));
            let ([u, p_u, gram_p_u], [z, q_z, gram_q_z]) = (&stage.readout, &stage.query);
            add_product(&mut update.p, u, transposed(gram_q_z));
            add_product(&mut update.q, gram_p_u, transposed(z));
            // The context itself does not depend on θ, so the first layer needs no adjoint.
            let (is_last, needs_adjoint) = (index + 1 == depth, index > 0);
            let (adjoint, scratch) = (&mut self.adjoint, &mut self.scratch);
            match &self.weights {
                _ if is_last => {
                    copy(adjoint, &stage.state);
                    adjoint.fill(T::zero());
                }
                Some(weights) => {
                    columns::pull_back(layer, weights, stage, update, adjoint, scratch, needs_adjoint)
                }
                None => gram::pull_back(layer, stage, update, adjoint, scratch, needs_adjoint),
            }
            // The direct term is (Pᵀu)ᵀ G (Qz), and G is symmetric.
            for (left, right) in [(p_u, q_z), (q_z, p_u)].into_iter().filter(|_| needs_adjoint) {
                match &self.weights {
                    Some(weights) => {
                        columns::weighted_scores(&stage.state, weights, right, &mut self.inner);
                        add_product(adjoint, left, transposed(&self.inner));
                    }
                    None => add_product(adjoint, left, transposed(right)),
                }
            }
        }
    }
}

/// `out = G·vector`, from either form of the state.
fn times_gram<T: Ring>(
    state: &DMatrix<T>,
    weights: Option<&DMatrix<T>>,
    vector: &DMatrix<T>,
    inner: &mut DMatrix<T>,
    out: &mut DMatrix<T>,
) {
    match weights {
        Some(weights) => {
            columns::weighted_scores(state, weights, vector, inner);
            multiply(out, state, &*inner, Mode::Set);
        }
        None => multiply(out, state, vector, Mode::Set),
    }
}
