//! The three ways to take a bundle of contexts through the layers, and which one a θ gets.

use nalgebra::DMatrix;

use super::last_row::{self, LastRow};
use super::network::{self, Network};
use super::sums::{Engine, Sums};
use super::{Bundle, Pass};
use crate::control::Control;
use crate::error::Result;
use crate::model::{Model, Params, Prompt};
use crate::number::{Analytic, Rational, Ring};

/// Which pass runs a θ.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Path {
    /// [`LastRow`], for looped parameters of the `sparse` shape.
    LastRow,
    /// [`Network`], for any other θ of the standard model.
    Linear,
    /// [`Pass`], for any other model.
    General,
}

impl Path {
    pub fn of<T: Ring>(params: &Params<T>) -> Self {
        match params.model().is_standard() {
            true if last_row::suits(params) => Self::LastRow,
            true => Self::Linear,
            false => Self::General,
        }
    }

    /// The numbers that the pass holds, for `count` columns of `size` rows and a task of `states` states.
    pub fn held(self, model: &Model, depth: usize, size: usize, count: usize, states: usize) -> usize {
        match self {
            Self::LastRow => last_row::held(depth, size),
            Self::Linear => network::held(depth, size, count),
            Self::General if model.context_sees_query() => {
                Pass::<f64>::held(model, depth, size, count, 1).saturating_mul(states)
            }
            Self::General => Pass::<f64>::held(model, depth, size, count, states),
        }
    }

    /// The engine of the standard model.
    pub fn linear<'a, T: Ring>(
        self,
        params: &'a Params<T>,
        bits: usize,
        control: &'a Control,
    ) -> Box<dyn Engine<T> + 'a> {
        if self == Self::LastRow {
            return Box::new(LastRow { params, bits, control });
        }
        Box::new(Linear { params, network: Network::new(bits).watched(control), control })
    }
}

struct Linear<'a, T> {
    params: &'a Params<T>,
    network: Network<T>,
    control: &'a Control,
}

impl<T: Ring> Engine<T> for Linear<'_, T> {
    fn add(&mut self, bundle: &Bundle<T>, depths: &[usize], sums: &mut Sums<T>) -> Result<()> {
        self.network.run(self.params, &bundle.context, depths.iter().copied().max().unwrap_or(0))?;
        for (&depth, sums) in depths.iter().zip(&mut sums.by_depth) {
            let weights = self.network.value_weights(self.params, depth);
            bundle.add_to(sums, &weights, |direction, gradient| {
                self.network.add_gradient(self.params, depth, &direction, gradient);
                self.control.check()
            })?;
        }
        Ok(())
    }
}

/// The engine of any model. Its bundles hold whole prompts, with a query for each state, and tasks with
/// one-hot features, so that the outputs stand where a linear model's value weights do.
pub(super) struct General<'a, T> {
    pub params: &'a Params<T>,
    pub constant: &'a dyn Fn(&Rational) -> T,
    pub bits: usize,
    pub control: &'a Control,
    /// The N of a real trajectory.
    pub length: Option<usize>,
    /// One for all the queries, or one for each.
    pub passes: Vec<Pass<'a, T>>,
}

impl<T: Analytic> Engine<T> for General<'_, T> {
    fn add(&mut self, bundle: &Bundle<T>, depths: &[usize], sums: &mut Sums<T>) -> Result<()> {
        let (params, context, model) = (self.params, &bundle.context, self.params.model());
        let (count, width) = (context.weights.len(), context.entries.ncols());
        let each = if model.context_sees_query() { 1 } else { width - count };
        self.passes
            .resize_with((width - count) / each, || Pass::new(model, self.constant, self.bits, self.control));
        for (pass, first) in self.passes.iter_mut().zip((count..).step_by(each)) {
            let kept: Vec<usize> = (0..count).chain(first..first + each).collect();
            let entries = context.entries.select_columns(&kept);
            let prompt = Prompt { entries, weights: context.weights.clone(), length: self.length };
            pass.run(params, &prompt, depths.iter().copied().max().unwrap_or(0))?;
        }
        for (&depth, sums) in depths.iter().zip(&mut sums.by_depth) {
            let outputs = self.passes.iter().flat_map(|pass| pass.outputs(params, depth));
            bundle.add_to(
                sums,
                &DMatrix::from_iterator(width - count, 1, outputs),
                |factors, gradient| {
                    let mut passes = self.passes.iter_mut().zip(factors.as_slice().chunks(each));
                    passes.try_for_each(|(pass, factors)| {
                        pass.add_gradient(params, depth, factors, gradient).map(drop)
                    })
                },
            )?;
        }
        Ok(())
    }
}
