//! The semi-gradient of the standard model under a sliding window.
//!
//! From one window to the next, the Gram matrix G of the context gains one column's xxᵀ and loses another's.

use nalgebra::DMatrix;
use num_traits::Zero;

use super::windows::Windows;
use crate::control::Control;
use crate::error::Result;
use crate::limits;
use crate::model::{Layout, Params};
use crate::number::Lanes;
use crate::task::Transition;
use crate::update::Network;

pub(super) struct Sliding {
    network: Network<Lanes>,
    /// The columns of a lane's last window, D×N. All are divided by √N, which keeps G exactly symmetric.
    columns: DMatrix<Lanes>,
    /// The column that enters and the one that leaves, then the same with the second negated.
    change: [DMatrix<Lanes>; 2],
    query: DMatrix<Lanes>,
}

impl Windows<'_> {
    /// Writes `scale`·φ(S) for each lane's state S.
    #[inline(always)]
    fn write_features(&self, out: &mut [Lanes], scale: f64, states: [usize; Lanes::WIDTH]) {
        let features = self.task.features.as_slice().chunks_exact(self.task.states());
        for (entry, feature) in out.iter_mut().zip(features) {
            *entry = Lanes::from_fn(|lane| scale * feature[states[lane]]);
        }
    }

    /// The output of each lane's window at `time` under the value `weights`. Its query is left in `query`.
    fn output(&self, weights: &[Lanes], query: &mut DMatrix<Lanes>, time: usize) -> Lanes {
        self.write_features(query.as_mut_slice(), 1.0, self.queries(time));
        let terms = query.as_slice().iter().zip(weights);
        terms.fold(Lanes::zero(), |total, (feature, weight)| total + *feature * *weight)
    }

    /// Writes `scale`·(φ(s); γφ(s′); r) for each lane's transition from s to s′ at `time`.
    fn write_column(&self, out: &mut [Lanes], scale: f64, time: usize) {
        let (dimension, steps) = (self.task.dimension(), self.steps(time));
        self.write_features(out, scale, steps.map(Transition::from));
        self.write_features(&mut out[dimension..], scale * self.task.discount, steps.map(Transition::to));
        out[2 * dimension] = Lanes::from_fn(|lane| scale * self.task.reward_on(steps[lane]));
    }
}

impl Sliding {
    pub fn new(dimension: usize, length: usize, control: &Control) -> Self {
        let zeros = |columns| DMatrix::zeros(Layout::standard_size(dimension), columns);
        Self {
            network: Network::new(limits::EXACT_BITS).watched(&control.silent()),
            columns: zeros(length),
            change: [zeros(2), zeros(2)],
            query: DMatrix::zeros(dimension, 1),
        }
    }

    /// Σ error·∇TF over the windows.
    pub fn sum(&mut self, walk: &Windows<'_>, params: &Params<Lanes>, depth: usize) -> Result<Params<Lanes>> {
        let (mut update, mut outputs) = (params.map(|_| Lanes::zero()), vec![Lanes::zero(); walk.needed()]);
        let Self { network, columns, change: [plain, signed], query } = self;
        let (size, last, scale) = (columns.nrows(), walk.needed() - 1, (walk.length as f64).sqrt().recip());
        for (offset, column) in columns.as_mut_slice().chunks_exact_mut(size).enumerate() {
            walk.write_column(column, scale, last + offset);
        }
        let mut window = network.window(params, columns, depth, &mut update)?;
        for time in (0..=last).rev() {
            walk.control.check()?;
            if time < last {
                walk.write_column(plain.as_mut_slice(), scale, time);
                walk.write_column(&mut plain.as_mut_slice()[size..], scale, time + walk.length);
                let pairs = signed.as_mut_slice().iter_mut().zip(plain.as_slice());
                for (index, (signed, plain)) in pairs.enumerate() {
                    *signed = if index < size { *plain } else { -*plain };
                }
                window.slide(signed, plain)?;
            }
            outputs[time] = walk.output(window.readout(), query, time);
            if time < walk.stretch {
                let error = walk.errors(time, &outputs);
                query.as_mut_slice().iter_mut().for_each(|entry| *entry *= error);
                window.add_gradient(query);
            }
        }
        drop(window);
        Ok(update)
    }
}
