//! The output of any model at every state of a task, in one context.

use nalgebra::DMatrix;
use num_traits::Zero;

use super::prompts::{general_pass, prompt};
use super::similarity::{Prediction, Response};
use crate::control::Control;
use crate::error::Result;
use crate::limits;
use crate::model::{Content, Model, Params, Prompt};
use crate::number::{Lanes, product, transposed};
use crate::task::{Outcome, Solved};
use crate::update::{Network, Pass};

/// It keeps its buffers from one context to the next.
pub(super) enum Predictor {
    /// TF is linear in the query, so its weights give every output.
    Standard(Box<Network<f64>>),
    General(Box<General>),
}

/// Each state is a query. The queries are spread over the lanes, which all have the same context.
pub(super) struct General {
    pass: Pass<'static, Lanes>,
    /// One with all the queries, unless each needs a pass of its own.
    prompts: Vec<Prompt<Lanes>>,
}

impl Predictor {
    pub fn new(model: &Model, control: &Control) -> Self {
        match model.is_standard() {
            true => Self::Standard(Box::new(Network::new(limits::EXACT_BITS).watched(&control.silent()))),
            false => Self::General(Box::new(General::new(model, control))),
        }
    }

    /// TF(s), m×1.
    pub fn outputs(
        &mut self,
        params: &Params<f64>,
        depth: usize,
        solved: &Solved<f64>,
        context: &Outcome<f64>,
    ) -> Result<DMatrix<f64>> {
        match self {
            Self::Standard(network) => {
                network.run(params, &solved.columns(context)?, depth)?;
                Ok(product(solved.task.features(), &network.value_weights(params, depth)))
            }
            Self::General(general) => general.run(&in_lanes(params), depth, solved, context),
        }
    }

    /// The outputs, and how they depend on the query.
    pub fn response(
        &mut self,
        params: &Params<f64>,
        depth: usize,
        solved: &Solved<f64>,
        context: &Outcome<f64>,
    ) -> Result<Response> {
        match self {
            Self::Standard(network) => {
                network.run(params, &solved.columns(context)?, depth)?;
                Ok(Response::Linear(network.value_weights(params, depth)))
            }
            Self::General(general) => {
                let params = in_lanes(params);
                let outputs: Vec<f64> = general.run(&params, depth, solved, context)?.data.into();
                let slopes = general.gradients(&params, depth, &vec![1.0; outputs.len()])?.1.transpose();
                Ok(Response::Other(Prediction { outputs, slopes }))
            }
        }
    }

    /// Σ error(s)·∇θ TF(s), in the context of the last [`outputs`](Self::outputs).
    pub fn gradient(
        &mut self,
        params: &Params<f64>,
        depth: usize,
        solved: &Solved<f64>,
        errors: &DMatrix<f64>,
    ) -> Result<Params<f64>> {
        match self {
            Self::Standard(network) => {
                let mut gradient = params.map(|_| 0.0);
                network.add_gradient(
                    params,
                    depth,
                    &product(transposed(&solved.task.features), errors),
                    &mut gradient,
                );
                Ok(gradient)
            }
            Self::General(general) => Ok(general.gradients(&in_lanes(params), depth, errors.as_slice())?.0),
        }
    }
}

pub(super) fn in_lanes(params: &Params<f64>) -> Params<Lanes> {
    params.map(|entry| Lanes::splat(*entry))
}

impl General {
    fn new(model: &Model, control: &Control) -> Self {
        Self { pass: general_pass(model, control), prompts: Vec::new() }
    }

    fn run(
        &mut self,
        params: &Params<Lanes>,
        depth: usize,
        solved: &Solved<f64>,
        context: &Outcome<f64>,
    ) -> Result<DMatrix<f64>> {
        let (model, task, states) = (params.model(), &solved.task, solved.task.states());
        let batch = solved.batch(context)?.map(|entry| Lanes::splat(*entry));
        let spread = |first: usize| std::array::from_fn(|lane| (first + lane).min(states - 1));
        let queries: Vec<_> = (0..states).step_by(Lanes::WIDTH).map(spread).collect();
        let together = queries.chunks(if model.context_sees_query() { 1 } else { queries.len() });
        self.prompts = together.map(|queries| prompt(model, task, &batch, queries)).collect::<Result<_>>()?;
        let mut outputs = Vec::new();
        for prompt in &self.prompts {
            self.pass.run(params, prompt, depth)?;
            outputs.extend(self.pass.outputs(params, depth).into_iter().flat_map(|output| output.0));
        }
        Ok(DMatrix::from_column_slice(states, 1, &outputs[..states]))
    }

    /// Σ factor(s)·∇θ TF(s), and factor(s)·∂TF(s)/∂φ(s) in column s, after a [`run`](Self::run).
    fn gradients(
        &mut self,
        params: &Params<Lanes>,
        depth: usize,
        factors: &[f64],
    ) -> Result<(Params<f64>, DMatrix<f64>)> {
        let (layout, dimension) = (params.model().layout(), params.dimension());
        let blocks = layout.blocks().iter().filter(|block| block.query == Content::Features);
        let rows: Vec<_> = blocks.map(|block| layout.rows(&block.name, dimension)).collect::<Result<_>>()?;
        let spread = |factors: &[f64]| Lanes::from_fn(|lane| factors.get(lane).copied().unwrap_or(0.0));
        let spread: Vec<Lanes> = factors.chunks(Lanes::WIDTH).map(spread).collect();
        let (mut gradient, mut slopes) =
            (params.map(|_| Lanes::zero()), DMatrix::zeros(dimension, factors.len()));
        let each = spread.len() / self.prompts.len();
        for (index, (prompt, factors)) in self.prompts.iter().zip(spread.chunks(each)).enumerate() {
            if self.prompts.len() > 1 {
                self.pass.run(params, prompt, depth)?;
            }
            let adjoint = self.pass.add_gradient(params, depth, factors, &mut gradient)?;
            let states = slopes.column_iter_mut().skip(index * each * Lanes::WIDTH).take(each * Lanes::WIDTH);
            for (place, mut slope) in states.enumerate() {
                let (query, lane) = (prompt.weights.len() + place / Lanes::WIDTH, place % Lanes::WIDTH);
                for (feature, row) in rows.iter().flat_map(|rows| rows.clone().enumerate()) {
                    slope[feature] += adjoint[(row, query)].0[lane];
                }
            }
        }
        Ok((gradient.map(Lanes::total), slopes))
    }
}
