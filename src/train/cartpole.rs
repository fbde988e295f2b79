//! CartPole under a coin-flipping policy, seen through the tiles of its state.
//!
//! The dynamics are those of Barto, Sutton and Anderson (1983) without friction, by Euler's method.
//! The tiles are no Markov chain and their values have no closed form, so both are estimated.

use nalgebra::DMatrix;
use rand::RngExt;
use rand_chacha::ChaCha8Rng;

use crate::error::Result;
use crate::task::{Solved, Task};

/// A tile is a choice of signs for the position, the angle and their two rates.
pub const TILES: usize = 16;
/// The run starts again once the cart is this far out, or the pole at this angle.
const TRACK: f64 = 2.4;
const FALLEN: f64 = 12.0 * std::f64::consts::PI / 180.0;

#[derive(Clone, Debug)]
pub(super) struct CartPole {
    gravity: f64,
    cart_mass: f64,
    pole_mass: f64,
    half_length: f64,
    force: f64,
    time_step: f64,
    /// The probability of a push to the right.
    coin: f64,
    /// The position, its rate, the angle and its rate.
    state: [f64; 4],
}

fn near_rest(rng: &mut ChaCha8Rng) -> [f64; 4] {
    std::array::from_fn(|_| rng.random_range(-0.05..0.05))
}

impl CartPole {
    pub fn random(rng: &mut ChaCha8Rng) -> Self {
        Self {
            gravity: rng.random_range(7.0..12.0),
            cart_mass: rng.random_range(0.5..1.5),
            pole_mass: rng.random_range(0.05..0.15),
            half_length: rng.random_range(0.5..1.5),
            force: rng.random_range(5.0..15.0),
            time_step: rng.random_range(0.01..0.05),
            coin: rng.random(),
            state: near_rest(rng),
        }
    }

    /// Takes one step, and gives the tile that it arrives in.
    pub fn step(&mut self, rng: &mut ChaCha8Rng) -> usize {
        let next = self.pushed(if rng.random_bool(self.coin) { self.force } else { -self.force });
        self.state = if next[0].abs() > TRACK || next[2].abs() > FALLEN { near_rest(rng) } else { next };
        self.state.iter().fold(0, |tile, part| 2 * tile + usize::from(*part >= 0.0))
    }

    /// The state after one time step under `force`.
    fn pushed(&self, force: f64) -> [f64; 4] {
        let [_, speed, angle, spin] = self.state;
        let ((sine, cosine), mass) = (angle.sin_cos(), self.cart_mass + self.pole_mass);
        let lever = self.pole_mass * self.half_length / mass;
        let drive = force / mass + lever * spin * spin * sine;
        let turn =
            (self.gravity * sine - cosine * drive) / (self.half_length * 4.0 / 3.0 - lever * cosine * cosine);
        let rates = [speed, drive - lever * turn * cosine, spin, turn];
        std::array::from_fn(|part| self.state[part] + self.time_step * rates[part])
    }

    /// Runs on for `steps` steps. It gives `tiles`, which has their rewards and features, with the
    /// frequencies of the tiles and of their pairs as μ and T, and the mean return from each as its value.
    pub fn estimate(
        &mut self,
        mut tiles: Task<f64>,
        steps: usize,
        rng: &mut ChaCha8Rng,
    ) -> Result<Solved<f64>> {
        let path: Vec<usize> = (0..=steps).map(|_| self.step(rng)).collect();
        // The last tenth only completes the returns of the rest.
        let counted = steps - steps / 10;
        let (mut pairs, mut returns, mut ahead) =
            (DMatrix::zeros(TILES, TILES), DMatrix::zeros(TILES, 1), 0.0);
        for (time, step) in path.windows(2).enumerate().rev() {
            ahead = tiles.rewards[step[0]] + tiles.discount * ahead;
            if time < counted {
                pairs[(step[0], step[1])] += 1.0;
                returns[step[0]] += ahead;
            }
        }
        let visits: Vec<f64> = pairs.row_iter().map(|row| row.sum()).collect();
        for (tile, &visits) in visits.iter().enumerate().filter(|(_, visits)| **visits > 0.0) {
            tiles.transitions.set_row(tile, &(pairs.row(tile) / visits));
            returns[tile] /= visits;
        }
        let mut solved =
            tiles.with_query(visits.iter().map(|visits| visits / counted as f64).collect())?.solve()?;
        solved.values = returns;
        Ok(solved)
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;
    use crate::task::seeded;

    fn classic(state: [f64; 4]) -> CartPole {
        CartPole {
            gravity: 9.8,
            cart_mass: 1.0,
            pole_mass: 0.1,
            half_length: 0.5,
            force: 10.0,
            time_step: 0.02,
            coin: 1.0,
            state,
        }
    }

    #[test]
    fn a_step_is_that_of_gymnasium() {
        let next = classic([0.1, -0.5, 0.15, 1.25]).pushed(10.0);
        assert_relative_eq!(
            next[..],
            [0.09000000000000001, -0.30708457263197486, 0.175, 1.0078110183434765][..],
            epsilon = 1e-14
        );
    }

    #[test]
    fn it_starts_again_on_falling_or_leaving_the_track() {
        for state in [[0.0, 0.0, 0.2, 1.0], [-2.39, -1.0, 0.0, 0.0]] {
            let mut cart = classic(state);
            cart.step(&mut seeded(0, 0));
            assert!(cart.state.iter().all(|part| part.abs() < 0.05), "{cart:?}");
        }
    }

    #[test]
    fn the_mean_value_is_the_mean_reward_over_one_less_the_discount() {
        let rewards = (0..TILES).map(|tile| tile as f64).collect();
        let tiles = Task::new(0.9, DMatrix::identity(TILES, TILES), rewards).unwrap();
        let mut rng = seeded(1, 0);
        let solved = CartPole::random(&mut rng).estimate(tiles, 20_000, &mut rng).unwrap();
        let mean = |of: &DMatrix<f64>| solved.query.dot(of);
        assert_relative_eq!(mean(&solved.values), 10.0 * mean(&solved.task.rewards), max_relative = 2e-3);
        assert_relative_eq!(solved.task.transitions.tr_mul(&solved.query), solved.query, epsilon = 1e-3);
    }
}
