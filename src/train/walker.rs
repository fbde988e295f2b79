//! Draws the steps of one task.

use std::sync::Arc;

use rand_chacha::ChaCha8Rng;

use super::cartpole::CartPole;
use super::returns::Shares;
use crate::control::Control;
use crate::error::Result;
use crate::task::{Context, Outcome, Solved, StepSampler, Transition};

/// A task, with a random stream of its own.
pub struct Walker {
    pub solved: Arc<Solved<f64>>,
    dynamics: Dynamics,
    rng: ChaCha8Rng,
}

enum Dynamics {
    Chain(StepSampler),
    /// A tile does not settle the cart's state, so every step goes on from the step before.
    Cart(CartPole),
}

impl Walker {
    pub fn new(solved: Arc<Solved<f64>>, rng: ChaCha8Rng) -> Self {
        Self { dynamics: Dynamics::Chain(StepSampler::new(&solved)), solved, rng }
    }

    pub(super) fn of_cart(tiles: Solved<f64>, cart: CartPole, rng: ChaCha8Rng) -> Self {
        Self { solved: tiles.into(), dynamics: Dynamics::Cart(cart), rng }
    }

    /// Whether a walk can start from any state that is asked for.
    pub fn can_restart(&self) -> bool {
        matches!(self.dynamics, Dynamics::Chain(_))
    }

    /// S ~ μ.
    #[inline]
    pub fn start(&mut self) -> usize {
        match &mut self.dynamics {
            Dynamics::Chain(sampler) => sampler.start(&mut self.rng),
            Dynamics::Cart(cart) => cart.step(&mut self.rng),
        }
    }

    /// One step from `state`, with its reward.
    #[inline]
    pub fn step(&mut self, state: usize) -> Transition {
        match &mut self.dynamics {
            Dynamics::Chain(sampler) => sampler.step(state, &mut self.rng),
            Dynamics::Cart(cart) => Transition::plain(state, cart.step(&mut self.rng)),
        }
    }

    /// Continues `path`, or starts it, until it has `steps` steps.
    pub fn extend(&mut self, path: &mut Vec<Transition>, steps: usize) {
        let mut state = path.last().map_or_else(|| self.start(), |last| last.to());
        while path.len() < steps {
            let step = self.step(state);
            path.push(step);
            state = step.to();
        }
    }

    /// The contexts of the task, whose chances sum to 1: `draws` drawn trajectories under `trajectory:N`, and
    /// otherwise all that there are. Equal columns are merged unless they must stay `in_order`.
    pub fn contexts(&mut self, context: &Context, draws: usize, in_order: bool) -> Result<Vec<Outcome<f64>>> {
        let &Context::Trajectory(length) = context else {
            return if in_order {
                self.solved.ordered_outcomes(context)
            } else {
                self.solved.outcomes(context)
            };
        };
        let draw = |_| {
            let mut path = Vec::with_capacity(length);
            self.extend(&mut path, length);
            along(&self.solved, &path, 1.0 / draws as f64, in_order)
        };
        Ok((0..draws).map(draw).collect())
    }

    /// From each of the `starts`, the return along a fresh walk, given the `output` at each state. The
    /// walks advance together, so that the processor need not wait for one draw to make the next.
    pub fn returns(
        &mut self,
        starts: &[usize],
        shares: &[Shares],
        output: impl Fn(usize) -> f64,
        control: &Control,
    ) -> Result<Vec<f64>> {
        let task = &self.solved.clone().task;
        let (mut states, mut returns) = (starts.to_vec(), vec![0.0; starts.len()]);
        for share in shares {
            control.check()?;
            for (state, total) in states.iter_mut().zip(&mut returns) {
                let step = self.step(*state);
                *state = step.to();
                *total += share.reward * task.reward_on(step) + share.output * output(*state);
            }
        }
        Ok(returns)
    }
}

/// The context that is the steps of `path`. Equal ones are merged unless they must stay `in_order`.
pub(super) fn along(solved: &Solved<f64>, path: &[Transition], chance: f64, in_order: bool) -> Outcome<f64> {
    if in_order { solved.along(path, chance) } else { solved.merged_along(path, chance) }
}
