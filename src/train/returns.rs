//! The target of a loss, as it is sampled along a walk. `update/loss.rs` defines the losses.

use crate::number::Rational;
use crate::update::Loss;

/// By default a return with no end of its own is cut off once its rewards count for no more than this.
const NEGLIGIBLE: f64 = 1e-3;

/// How the rewards and the outputs along a walk add up to a target.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Return {
    lambda: f64,
    /// The steps of the walk.
    pub steps: usize,
    /// Whether the loss looks further ahead than that, so that the return leaves out its tail.
    pub is_cut_off: bool,
}

/// What the reward of one step counts for, and what the output at the state that it enters counts for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shares {
    pub reward: f64,
    pub output: f64,
}

impl Return {
    /// The return of `loss`. If that has no end, it stops at the `horizon`, or else where the rest is
    /// negligible under the `discount`. If the rest never is, it has `usize::MAX` steps.
    pub fn new(loss: Loss, horizon: Option<usize>, discount: f64) -> Self {
        let lookahead = loss.lookahead();
        let lambda = Rational::from(lookahead.lambda).to_f64();
        let enough = (NEGLIGIBLE.ln() / (lambda * discount).ln()).abs().ceil().max(1.0) as usize;
        let steps = lookahead.steps.or(horizon).unwrap_or(enough);
        Self { lambda, steps, is_cut_off: lookahead.steps.is_none() }
    }

    /// Whether any output has a share in it. None has in a Monte Carlo return.
    pub fn uses_outputs(&self) -> bool {
        self.lambda < 1.0 || !self.is_cut_off
    }

    /// The shares of each step, on a task with this `discount`.
    pub fn shares(&self, discount: f64) -> Vec<Shares> {
        let step = |reward: &mut f64, index: usize| {
            let ends_here = index + 1 == self.steps && !self.is_cut_off;
            let stopping = if ends_here { 1.0 } else { 1.0 - self.lambda };
            let shares = Shares { reward: *reward, output: *reward * discount * stopping };
            *reward *= discount * self.lambda;
            Some(shares)
        };
        (0..self.steps).scan(1.0, step).collect()
    }

    /// (λγ)^H: a return that is cut off leaves out this share of the target at the state where it stops.
    pub fn tail(&self, discount: f64) -> f64 {
        (self.lambda * discount).powf(self.steps as f64)
    }
}
