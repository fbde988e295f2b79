//! The exhaustive grid: every chain with probabilities in {0, 1/q, …, 1} and rewards in {−1, 0, 1}.
//!
//! A task is a number. Each state contributes one digit, which picks its row and its reward.

use nalgebra::DMatrix;
use rayon::prelude::*;

use super::{DecisionProcess, Task};
use crate::error::Result;
use crate::limits;
use crate::number::Real;

/// Positive first, so that the first witness on the grid reads most naturally.
const REWARDS: [i64; 3] = [1, 0, -1];

/// The grid of `states` states and resolution q, with one choice of row and reward an action.
#[derive(Clone, Debug)]
pub struct Grid {
    states: usize,
    pub(super) actions: usize,
    resolution: usize,
    /// Every way to split q over the states, in decreasing order.
    rows: Vec<Vec<usize>>,
}

impl Grid {
    /// The grid of MDPs with `actions` actions; one action gives reward processes.
    pub fn new(states: usize, resolution: usize, actions: usize) -> Result<Self> {
        // There are C(q + m − 1, m − 1) rows.
        let rows =
            (1..states).fold(1.0, |count, part| count * (resolution as f64 + part as f64) / part as f64);
        let size = (rows * REWARDS.len() as f64).powf(states as f64 * actions as f64)
            * (actions as f64).powf(states as f64);
        let remedy = "use fewer states or a smaller q, or a random family";
        limits::at_most(size.round() as usize, limits::FAMILY_SIZE, "tasks in a family", remedy)?;
        Ok(Self { states, actions, resolution, rows: splits(resolution, states) })
    }

    /// The number of tasks: each MDP counts once for each deterministic policy.
    pub fn size(&self) -> usize {
        self.choices().pow((self.states * self.actions) as u32) * self.policies()
    }

    /// Task number `index`.
    pub fn task<T: Real>(&self, index: usize, discount: T) -> Result<Task<T>> {
        let choices = digits(index / self.policies(), self.choices(), self.states * self.actions);
        let choice = |state: usize, action: usize| choices[action * self.states + state];
        let transitions = |action: usize| {
            DMatrix::from_fn(self.states, self.states, |from, to| {
                T::fraction(self.row(choice(from, action))[to] as i64, self.resolution as i64)
            })
        };
        let rewards = DMatrix::from_fn(self.states, self.actions, |state, action| {
            T::whole(REWARDS[choice(state, action) % REWARDS.len()])
        });
        if self.actions == 1 {
            return Task::new(discount, transitions(0), rewards.data.into());
        }
        let mdp = DecisionProcess::new(discount, (0..self.actions).map(transitions).collect(), rewards);
        mdp.taking(&mdp.policy(index % self.policies()))
    }

    /// The least-numbered reward process of each class under relabelling the states.
    pub fn class_leaders(&self) -> Result<Vec<usize>> {
        let remedy = "use fewer states or a smaller q, or the whole grid";
        limits::at_most(self.size(), limits::CLASSIFIED_GRID, "tasks in a grid reduced to classes", remedy)?;
        // For each relabelling, what it makes of each digit.
        let relabellings: Vec<(Vec<usize>, Vec<usize>)> = permutations(self.states)
            .into_iter()
            .map(|order| ((0..self.choices()).map(|choice| self.relabelled(choice, &order)).collect(), order))
            .collect();
        let leads = |&index: &usize| {
            let choices = digits(index, self.choices(), self.states);
            relabellings.iter().all(|(moved, order)| {
                order.iter().rev().map(|&state| &moved[choices[state]]).ge(choices.iter().rev())
            })
        };
        Ok((0..self.size()).into_par_iter().filter(leads).collect())
    }

    /// The digit for the same row and reward once old state `order[s]` is called s.
    fn relabelled(&self, choice: usize, order: &[usize]) -> usize {
        let row: Vec<usize> = order.iter().map(|&state| self.row(choice)[state]).collect();
        self.rows.partition_point(|other| *other > row) * REWARDS.len() + choice % REWARDS.len()
    }

    fn row(&self, choice: usize) -> &[usize] {
        &self.rows[choice / REWARDS.len()]
    }

    fn choices(&self) -> usize {
        self.rows.len() * REWARDS.len()
    }

    fn policies(&self) -> usize {
        self.actions.pow(self.states as u32)
    }
}

/// The first `count` digits of `number`, least significant first.
pub(super) fn digits(number: usize, radix: usize, count: usize) -> Vec<usize> {
    std::iter::successors(Some(number), |rest| Some(rest / radix))
        .take(count)
        .map(|rest| rest % radix)
        .collect()
}

/// Every order of `0..count`.
pub(super) fn permutations(count: usize) -> Vec<Vec<usize>> {
    (0..count).fold(vec![Vec::new()], |orders, next| {
        let inserted =
            |order: &Vec<usize>, place: usize| [&order[..place], &[next], &order[place..]].concat();
        orders.iter().flat_map(|order| (0..=next).rev().map(move |place| inserted(order, place))).collect()
    })
}

/// Every way to write `total` as an ordered sum of `parts` whole numbers, in decreasing order.
fn splits(total: usize, parts: usize) -> Vec<Vec<usize>> {
    if parts == 1 {
        return vec![vec![total]];
    }
    let starting = |first: usize| {
        splits(total - first, parts - 1).into_iter().map(move |rest| [vec![first], rest].concat())
    };
    (0..=total).rev().flat_map(starting).collect()
}
