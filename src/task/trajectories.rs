//! Draws trajectories so that the rare ones turn up too, each with the weight that undoes this.
//!
//! A few rare trajectories, which repeat some steps over and over, can carry most of an expected update.
//! So only half of the trajectories follow the chain. The others follow a reinforced walk, in which the
//! chance of a step grows with the times that it has been taken. A trajectory's weight is its true chance
//! over its chance under that mixture, so the weighted sum is unbiased, and no weight is more than 2.

use rand::{Rng, RngExt};

use super::{Solved, StepSampler, Transition};

/// A walk that takes a step with a chance in proportion to `inertia`·base + (times taken so far).
#[derive(Clone, Copy)]
struct Reinforced {
    inertia: f64,
    /// Whether the base is the same for all steps that can happen. Otherwise it is the true chance.
    is_even: bool,
}

/// A trajectory that is not plain takes one of these at random.
const WALKS: [Reinforced; 2] =
    [Reinforced { inertia: 1.0, is_even: false }, Reinforced { inertia: 1.0, is_even: true }];

/// The trajectories of one task.
pub struct Trajectories {
    plain: StepSampler,
    /// For each state, the place among its steps of each step that the present walk has taken from it.
    taken: Vec<Vec<usize>>,
    /// For each state, how often the present walk has taken each of its steps.
    counts: Vec<Vec<u32>>,
}

impl Trajectories {
    pub fn new(solved: &Solved<f64>) -> Self {
        let (plain, states) = (StepSampler::new(solved), solved.task.states());
        Self { plain, taken: vec![Vec::new(); states], counts: vec![Vec::new(); states] }
    }

    /// Gives `count` ≥ 2 trajectories of `length` steps to `each`, with weights whose sum is 1 on average.
    pub fn draw(
        &mut self,
        count: usize,
        length: usize,
        rng: &mut impl Rng,
        each: &mut dyn FnMut(&[Transition], f64),
    ) {
        let (reinforced, mut walk) = (count / 2, Vec::with_capacity(length));
        for index in 0..count {
            let kind = (index < reinforced).then(|| WALKS[rng.random_range(0..WALKS.len())]);
            let ratio = self.walk(kind, length, rng, &mut walk);
            each(&walk, 1.0 / ((count - reinforced) as f64 + reinforced as f64 * ratio));
        }
    }

    /// Fills `walk` by the rule of `kind`, or by the chain's own. It gives the chance of that trajectory
    /// under a random one of the [`WALKS`], over its true chance.
    fn walk(
        &mut self,
        kind: Option<Reinforced>,
        length: usize,
        rng: &mut impl Rng,
        walk: &mut Vec<Transition>,
    ) -> f64 {
        let is_even = kind.is_some_and(|kind| kind.is_even);
        let starts = &self.plain.start;
        let (mut state, chance) =
            starts.at(if is_even { rng.random_range(0..starts.len()) } else { starts.place(rng) });
        let mut ratios =
            WALKS.map(|walk| if walk.is_even { 1.0 / starts.len() as f64 / chance } else { 1.0 });
        walk.clear();
        for _ in 0..length {
            let (steps, taken, counts) =
                (&self.plain.steps[state], &mut self.taken[state], &mut self.counts[state]);
            let (visits, even) = (taken.len() as f64, 1.0 / steps.len() as f64);
            let point = kind.map_or(visits, |kind| rng.random::<f64>() * (visits + kind.inertia));
            let place = match taken.get(point as usize) {
                Some(&earlier) => earlier,
                None if is_even => rng.random_range(0..steps.len()),
                None => steps.place(rng),
            };
            let (step, chance) = steps.at(place);
            counts.resize(steps.len(), 0);
            for (ratio, Reinforced { inertia, is_even }) in ratios.iter_mut().zip(WALKS) {
                let base = if is_even { even } else { chance };
                *ratio *= (inertia * base + f64::from(counts[place])) / ((inertia + visits) * chance);
            }
            counts[place] += 1;
            taken.push(place);
            walk.push(step);
            state = step.to();
        }
        for state in walk.iter().map(|step| step.from()) {
            self.taken[state].drain(..).for_each(|place| self.counts[state][place] = 0);
        }
        ratios.iter().sum::<f64>() / WALKS.len() as f64
    }
}
