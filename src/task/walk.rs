//! Draws the steps of a task.

use rand::{Rng, RngExt};

use super::{Solved, Transition};

/// A distribution over some items: each with its chance, and the running total of the chances.
#[derive(Clone, Debug)]
pub(super) struct Choice<I>(Vec<(I, f64, f64)>);

impl<I: Copy> Choice<I> {
    fn new<'a>(chances: impl Iterator<Item = (I, &'a f64)>) -> Self {
        let add = |total: &mut f64, (item, &chance): (I, &f64)| {
            *total += chance;
            Some((item, chance, *total))
        };
        Self(chances.filter(|(_, chance)| **chance != 0.0).scan(0.0, add).collect())
    }

    /// The number of items that can be drawn.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// The item at `place`, and its chance.
    #[inline]
    pub fn at(&self, place: usize) -> (I, f64) {
        (self.0[place].0, self.0[place].1)
    }

    /// Each item with its chance.
    pub fn items(&self) -> impl Iterator<Item = (I, f64)> {
        self.0.iter().map(|&(item, chance, _)| (item, chance))
    }

    /// Draws the place of an item.
    #[inline]
    pub fn place(&self, rng: &mut impl Rng) -> usize {
        let last = self.0.len() - 1;
        let point = rng.random::<f64>() * self.0[last].2;
        self.0[..last].partition_point(|(_, _, total)| *total <= point)
    }

    #[inline]
    fn draw(&self, rng: &mut impl Rng) -> I {
        self.0[self.place(rng)].0
    }
}

impl Choice<Transition> {
    /// The place of the likeliest step that leads to `state`. The steps are in order of where they lead.
    pub fn likeliest_to(&self, state: usize) -> Option<usize> {
        let [first, end] =
            [state, state + 1].map(|state| self.0.partition_point(|(step, ..)| step.to() < state));
        (first..end).max_by(|&a, &b| self.0[a].1.total_cmp(&self.0[b].1))
    }
}

/// The distributions of a task's first state and of its steps, ready to draw from.
#[derive(Clone, Debug)]
pub struct StepSampler {
    pub(super) start: Choice<usize>,
    pub(super) steps: Vec<Choice<Transition>>,
}

impl StepSampler {
    pub fn new(solved: &Solved<f64>) -> Self {
        let steps = (0..solved.task.states()).map(|state| Choice::new(solved.task.transitions_from(state)));
        Self { start: Choice::new(solved.query.iter().enumerate()), steps: steps.collect() }
    }

    /// S ~ μ.
    #[inline]
    pub fn start(&self, rng: &mut impl Rng) -> usize {
        self.start.draw(rng)
    }

    /// One step from `state`: its next state and its reward together.
    #[inline]
    pub fn step(&self, state: usize, rng: &mut impl Rng) -> Transition {
        self.steps[state].draw(rng)
    }
}
