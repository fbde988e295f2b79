//! Draws trajectories so that the rare ones turn up too, each with the weight that undoes this.
//!
//! A few rare trajectories, which repeat some steps over and over, can carry most of an expected update.
//! So only half of the trajectories follow the chain. The others follow a reinforced walk, in which the
//! chance of a step grows with the times that it has been taken. A trajectory's weight is its true chance
//! over its chance under that mixture, so the weighted sum is unbiased, and no weight is more than 2.

use rand::{Rng, RngExt};

use super::walk::Choice;
use super::{Solved, StepSampler, Transition};

/// A trajectory that the samples are expected to hold this many times is not counted as missed.
const SURELY_DRAWN: f64 = 4.5;

/// How a trajectory is drawn.
#[derive(Clone, Copy, PartialEq)]
enum Walk {
    /// As the chain does.
    Plain,
    /// A step's chance is in proportion to its true chance plus the times that it has been taken.
    Reinforced,
    /// The same, but as if all first states, and all steps from a state, were equally likely. This finds
    /// the steps that are themselves rare.
    Even,
}

/// The trajectories of one task. A step is named by its place among the steps of its state.
pub struct Trajectories {
    chain: StepSampler,
    /// The present trajectory.
    walk: Vec<Transition>,
    /// For each state, the steps that the present trajectory has taken from it.
    taken: Vec<Vec<usize>>,
    /// For each state, how often the present trajectory has taken each of its steps.
    counts: Vec<Vec<u32>>,
}

impl Trajectories {
    pub fn new(solved: &Solved<f64>) -> Self {
        let (chain, states) = (StepSampler::new(solved), solved.task.states());
        Self { chain, walk: Vec::new(), taken: vec![Vec::new(); states], counts: vec![Vec::new(); states] }
    }

    /// Gives `count` ≥ 2 trajectories of `length` steps to `each`, with weights whose sum is 1 on average.
    pub fn draw(
        &mut self,
        count: usize,
        length: usize,
        rng: &mut impl Rng,
        each: &mut dyn FnMut(&[Transition], f64),
    ) {
        for index in 0..count {
            let kind = match index < count / 2 {
                true if rng.random() => Walk::Even,
                true => Walk::Reinforced,
                false => Walk::Plain,
            };
            let starts = &self.chain.start;
            let start =
                if kind == Walk::Even { rng.random_range(0..starts.len()) } else { starts.place(rng) };
            let draws = self.follow(start, length, count, |_, steps, taken| {
                // With n steps taken from here, a reinforced walk repeats one of them n times in n + 1.
                let earlier = (kind != Walk::Plain).then(|| rng.random_range(0..=taken.len()));
                match earlier.and_then(|earlier| taken.get(earlier)) {
                    Some(&again) => again,
                    None if kind == Walk::Even => rng.random_range(0..steps.len()),
                    None => steps.place(rng),
                }
            });
            each(&self.walk, 1.0 / draws);
        }
    }

    /// Gives `each` the trajectories that only repeat one step, or go back and forth between two states. A
    /// learner is least stable on these. Each comes with its true chance, times the chance that `count`
    /// draws all miss it. If there are more than `most`, only the likeliest are looked at.
    pub fn cycles(
        &mut self,
        count: usize,
        length: usize,
        most: usize,
        each: &mut dyn FnMut(&[Transition], f64),
    ) {
        let (StepSampler { start: starts, steps }, mut cycles) = (&self.chain, Vec::new());
        for (start, (state, first)) in starts.items().enumerate() {
            for (out, (step, there)) in steps[state].items().enumerate() {
                let way_back =
                    if step.to() == state { Some(out) } else { steps[step.to()].likeliest_to(state) };
                cycles.extend(way_back.map(|back| {
                    let legs = [(there, length.div_ceil(2)), (steps[step.to()].at(back).1, length / 2)];
                    let chance =
                        legs.iter().fold(first, |chance, (leg, times)| chance * leg.powi(*times as i32));
                    (chance, start, [out, back])
                }));
            }
        }
        cycles.sort_by(|a, b| b.0.total_cmp(&a.0));
        for (chance, start, places) in cycles.into_iter().take(most).filter(|(chance, ..)| chance.is_normal())
        {
            let draws = chance * self.follow(start, length, count, |time, _, _| places[time % 2]);
            if draws < SURELY_DRAWN {
                each(&self.walk, chance * (-draws).exp());
            }
        }
    }

    /// Makes the trajectory that begins at the place `start`, and takes the steps that `choose` gives for
    /// the time, the steps of the state and those taken from it so far. It gives the number of times that
    /// `count` draws are expected to hold this trajectory, over its true chance.
    fn follow(
        &mut self,
        start: usize,
        length: usize,
        count: usize,
        mut choose: impl FnMut(usize, &Choice<Transition>, &[usize]) -> usize,
    ) -> f64 {
        let (mut state, chance) = self.chain.start.at(start);
        // The trajectory's chance under each of the two reinforced walks, over its true chance.
        let (mut reinforced, mut even) = (1.0, 1.0 / (self.chain.start.len() as f64 * chance));
        self.walk.clear();
        for time in 0..length {
            let (steps, taken, counts) =
                (&self.chain.steps[state], &mut self.taken[state], &mut self.counts[state]);
            let place = choose(time, steps, taken);
            let (step, chance) = steps.at(place);
            counts.resize(steps.len(), 0);
            let (times, scale) = (f64::from(counts[place]), 1.0 / ((taken.len() + 1) as f64 * chance));
            reinforced *= (chance + times) * scale;
            even *= (1.0 / steps.len() as f64 + times) * scale;
            counts[place] += 1;
            taken.push(place);
            self.walk.push(step);
            state = step.to();
        }
        for state in self.walk.iter().map(|step| step.from()) {
            self.taken[state].drain(..).for_each(|place| self.counts[state][place] = 0);
        }
        count.div_ceil(2) as f64 + (count / 2) as f64 * (reinforced + even) / 2.0
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;
    use crate::task::{Step, Task, seeded};

    /// State 0 rarely stays, and has two rewards on its way to state 1.
    fn rare() -> Solved<f64> {
        let step = |probability, next, reward| Step { probability, next, reward };
        let steps = vec![
            vec![step(0.001, 0, 0.0), step(0.499, 1, 1.0), step(0.5, 1, 2.0)],
            vec![step(0.1, 0, 0.0), step(0.9, 1, 0.0)],
        ];
        Task::from_steps(0.5, steps).unwrap().with_query(vec![0.01, 0.99]).unwrap().solve().unwrap()
    }

    fn true_chance(solved: &Solved<f64>, walk: &[Transition]) -> f64 {
        let chance = |step: &Transition| {
            *solved.task.transitions_from(step.from()).find(|(own, _)| own == step).unwrap().1
        };
        solved.query[walk[0].from()] * walk.iter().map(chance).product::<f64>()
    }

    #[test]
    fn the_weights_of_each_trajectory_add_up_to_its_true_chance_however_small() {
        let (solved, mut found) = (rare(), BTreeMap::<Vec<Transition>, f64>::new());
        Trajectories::new(&solved).draw(40_001, 3, &mut seeded(0, 0), &mut |walk, weight| {
            assert!(weight <= 2.0 / 40_001.0);
            *found.entry(walk.to_vec()).or_default() += weight;
        });
        assert_eq!(found.len(), solved.ordered_outcomes(&crate::Context::Trajectory(3)).unwrap().len());
        for (walk, weight) in found {
            approx::assert_relative_eq!(
                weight,
                true_chance(&solved, &walk),
                epsilon = 0.0,
                max_relative = 0.3
            );
        }
    }

    #[test]
    fn the_cycles_are_those_that_the_samples_may_miss() {
        let solved = rare();
        let cycles = |count: usize| {
            let mut found = Vec::new();
            Trajectories::new(&solved).cycles(count, 4, 10, &mut |walk, weight| {
                assert!(walk[..2] == walk[2..] && 0.0 < weight && weight < true_chance(&solved, walk));
                found.push([walk[0].from(), walk[0].to()]);
            });
            found
        };
        assert_eq!(cycles(20), [[1, 0], [0, 1], [0, 1], [0, 0]]);
        assert!(cycles(100_000).is_empty());
    }
}
