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
//! a direct part through that A_l and a part through the later G. A [`Stage`] carries
//! both back. Buffers are reused from one context to the next.

use nalgebra::DMatrix;

use super::chain::Chain;
use super::columns;
use super::first_map::FirstMap;
use super::gram::GramStage;
use super::last_layer::{Carried, LastLayer};
use super::stage::{Back, Form, Stage, empty};
use crate::control::Control;
use crate::error::Result;
use crate::limits;
use crate::model::Params;
use crate::number::{Budget, Mode, Ring, add_product, copy, multiply, transposed};
use crate::task::Columns;

/// The Transformer on one context.
pub struct Network<T> {
    stages: Vec<Box<dyn Stage<T>>>,
    form: Form,
    /// The rows and columns of the state, for which the stages were made.
    shape: (usize, usize),
    /// Those of the columns. No weights at all stand for weights of 1.
    weights: DMatrix<T>,
    last: LastLayer<T>,
    /// The derivative of the output with respect to the state of the layer in hand.
    adjoint: DMatrix<T>,
    scratch: [DMatrix<T>; 3],
    /// u_l or z_l on its way through the layers.
    vector: DMatrix<T>,
    bits: usize,
    control: Option<Control>,
    /// Present while the run is one that needs no stage but the first.
    chain: Option<(Chain<T>, FirstMap<T>)>,
}

/// The numbers that `depth` stages hold, for a context of `count` columns of `size` numbers.
pub(super) fn held(depth: usize, size: usize, count: usize) -> usize {
    depth * size * (4 * count.min(size) + 6)
}

impl<T: Ring> Network<T> {
    /// A network whose exact numbers may grow to `bits` bits.
    pub fn new(bits: usize) -> Self {
        let [adjoint, vector, weights] = empty();
        let (stages, form, last) = (Vec::new(), Form::Gram, LastLayer::new());
        Self {
            stages,
            form,
            shape: (0, 0),
            weights,
            last,
            adjoint,
            scratch: empty(),
            vector,
            bits,
            control: None,
            chain: None,
        }
    }

    /// Reports each layer to `control`. Once that is cancelled, a gradient is left unfinished.
    pub fn watched(self, control: &Control) -> Self {
        Self { control: Some(control.clone()), ..self }
    }

    /// Runs `depth` layers on a context.
    pub fn run(&mut self, params: &Params<T>, context: &Columns<T>, depth: usize) -> Result<()> {
        let (size, count) = context.entries.shape();
        self.reserve(depth, size, count)?;
        let first = self.stages[0].state_mut();
        if self.form == Form::Columns {
            copy(first, &context.entries);
            let is_unit = context.weights.iter().all(T::is_one);
            self.weights = if is_unit { DMatrix::zeros(0, 1) } else { context.weights.clone() };
        } else {
            multiply(first, &context.weighted(), transposed(&context.entries), Mode::Symmetric);
        }
        self.forward(params, depth)
    }

    /// Runs `depth` layers on the Gram matrix of `columns`, all of weight 1, as a window that can slide.
    pub fn window<'a>(
        &'a mut self,
        params: &'a Params<T>,
        columns: &DMatrix<T>,
        depth: usize,
        gradient: &'a mut Params<T>,
    ) -> Result<Window<'a, T>> {
        self.reserve(depth, columns.nrows(), columns.nrows())?;
        multiply(self.stages[0].state_mut(), columns, transposed(columns), Mode::Symmetric);
        self.forward(params, depth)?;
        Ok(Window { network: self, params, depth, gradient })
    }

    /// Thin contexts are cheaper as columns than as G.
    fn reserve(&mut self, depth: usize, size: usize, count: usize) -> Result<()> {
        limits::fits_memory(held(depth, size, count) * size_of::<T>())?;
        let (form, shape) =
            if count < size { (Form::Columns, (size, count)) } else { (Form::Gram, (size, size)) };
        if self.shape != shape {
            (self.form, self.shape) = (form, shape);
            self.stages.clear();
        }
        self.stages.resize_with(depth, || match form {
            Form::Gram => Box::new(GramStage::new()),
            Form::Columns => columns::stage_for(size, count),
        });
        Ok(())
    }

    fn forward(&mut self, params: &Params<T>, depth: usize) -> Result<()> {
        if self.form == Form::Gram && Chain::<T>::suits(self.stages[0].state().nrows(), depth) {
            let (_, first) = self.chain.get_or_insert_with(|| (Chain::new(depth), FirstMap::new()));
            first.start(params.layer(0), self.stages[0].state());
            return Ok(());
        }
        self.chain = None;
        let mut budget = Budget::new(self.bits, depth);
        budget.watch(self.stages[0].state().as_slice())?;
        for layer in 1..depth {
            self.control.iter().try_for_each(|control| control.step("layers forward", layer, depth))?;
            let (before, after) = self.stages.split_at_mut(layer);
            let next = after[0].state_mut();
            before[layer - 1].advance(params.layer(layer - 1), &self.weights, next);
            budget.watch(next.as_slice())?;
        }
        Ok(())
    }

    /// The weights w, d×1, with TF(s) = φ(s)·w after the first `depth` layers of the last run.
    pub fn value_weights(&mut self, params: &Params<T>, depth: usize) -> DMatrix<T> {
        DMatrix::from_vec(params.dimension(), 1, self.readout(params, depth)[..params.dimension()].to_vec())
    }

    /// u_0, which starts with the [`value_weights`](Self::value_weights).
    pub fn readout(&mut self, params: &Params<T>, depth: usize) -> &[T] {
        if let Some((chain, first)) = &mut self.chain {
            if chain.depth != depth {
                *chain = Chain::new(depth);
            }
            return chain.readout(params, self.stages[0].state(), first);
        }
        let last = depth - 1;
        let context = Carried { form: self.form, state: self.stages[last].state(), weights: &self.weights };
        self.last.readout(params.layer(last), &context, &mut self.vector);
        self.stages[..last].iter_mut().rev().for_each(|stage| stage.carry_readout(&mut self.vector));
        self.vector.as_slice()
    }

    /// Adds ∇θ (`features`·w) to `gradient`, for the value weights w that were just read out
    /// at this `depth`. With features = Σ μ(s)·error(s)·φ(s), that is the update.
    pub fn add_gradient(
        &mut self,
        params: &Params<T>,
        depth: usize,
        features: &DMatrix<T>,
        gradient: &mut Params<T>,
    ) {
        self.gather_gradient(params, depth, features, gradient);
        self.settle_gradient(params, gradient);
    }

    /// Adds what [`gather_gradient`](Self::gather_gradient) has held back since the run began.
    fn settle_gradient(&mut self, params: &Params<T>, gradient: &mut Params<T>) {
        if let Some((_, first)) = &mut self.chain {
            first.settle(params.layer(0), self.stages[0].state(), gradient.layer_mut(0));
        }
    }

    /// [`add_gradient`](Self::add_gradient), less a part that is cheaper to add once for all the
    /// positions of a window.
    fn gather_gradient(
        &mut self,
        params: &Params<T>,
        depth: usize,
        features: &DMatrix<T>,
        gradient: &mut Params<T>,
    ) {
        if let Some((chain, first)) = &mut self.chain {
            return chain.add_gradient(params, self.stages[0].state(), first, features.as_slice(), gradient);
        }
        let (last, form, vector) = (depth - 1, self.form, &mut self.vector);
        vector.as_mut_slice().fill(T::zero());
        vector.as_mut_slice()[..features.len()].clone_from_slice(features.as_slice());
        self.stages[..last].iter_mut().for_each(|stage| stage.carry_query(vector));
        let context = Carried { form, state: self.stages[last].state(), weights: &self.weights };
        self.last.add_gradient(params.layer(last), &context, vector, gradient.layer_mut(last));
        let (adjoint, scratch) = (&mut self.adjoint, &mut self.scratch);
        if last > 0 {
            self.last.adjoint(form, adjoint);
        }
        for (index, stage) in self.stages[..last].iter().enumerate().rev() {
            if self.control.iter().any(|control| control.step("layers back", last - index, depth).is_err()) {
                return;
            }
            let back = Back { adjoint, scratch, needs_adjoint: index > 0 };
            stage.pull_back(params.layer(index), &self.weights, gradient.layer_mut(index), back);
        }
    }
}

/// A network under a sliding window. It borrows the gradient that it adds to, which is whole only once
/// the window is dropped.
pub struct Window<'a, T: Ring> {
    network: &'a mut Network<T>,
    params: &'a Params<T>,
    depth: usize,
    gradient: &'a mut Params<T>,
}

impl<T: Ring> Window<'_, T> {
    /// Runs again, with the symmetric `left`·`right`ᵀ added to the Gram matrix.
    pub fn slide(&mut self, left: &DMatrix<T>, right: &DMatrix<T>) -> Result<()> {
        let Self { network, params, depth, gradient } = self;
        add_product(network.stages[0].state_mut(), left, transposed(right));
        let Some((_, first)) = &mut network.chain else { return network.forward(params, *depth) };
        first.shift(params.layer(0), left, right, gradient.layer_mut(0));
        Ok(())
    }

    /// [`Network::readout`] at the present position.
    pub fn readout(&mut self) -> &[T] {
        self.network.readout(self.params, self.depth)
    }

    /// [`Network::add_gradient`] at the present position.
    pub fn add_gradient(&mut self, features: &DMatrix<T>) {
        self.network.gather_gradient(self.params, self.depth, features, self.gradient);
    }
}

impl<T: Ring> Drop for Window<'_, T> {
    fn drop(&mut self) {
        self.network.settle_gradient(self.params, self.gradient);
    }
}
