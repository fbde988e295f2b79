//! The tasks and the starting point of a seed. Each has a random stream of its own.

use std::sync::Arc;

use nalgebra::DMatrix;
use rand::RngExt;
use rand::distr::weighted::WeightedIndex;
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

use super::cartpole::{CartPole, TILES};
use super::choice::{Chain, Features};
use super::recipe::Recipe;
use super::walker::Walker;
use crate::control::Control;
use crate::error::{Error, Result};
use crate::limits;
use crate::meter::Stage;
use crate::model::Params;
use crate::task::{Context, FeatureKind, Random, Solved, Task, Tasks, seeded};

/// Held-out tasks come from this seed, which no run has, so they are the same for all.
pub(super) const HELD_OUT_SEED: u64 = u64::MAX;
/// The steps from which a held-out CartPole's values are estimated.
pub const ESTIMATION_STEPS: usize = 50_000;
/// The steps that a CartPole for training takes before its trajectory begins.
const BURN_IN: usize = 100;

fn normal(size: usize, rng: &mut ChaCha8Rng) -> DMatrix<f64> {
    DMatrix::from_fn(size, size, |_, _| rng.sample(StandardNormal))
}

/// Parameters of the shape of `like`, with independent normal entries.
pub(super) fn normal_params(like: &Params<f64>, deviation: f64, seed: u64) -> Params<f64> {
    let mut rng = seeded(seed, 0);
    like.map(|_| rng.sample::<f64, _>(StandardNormal) * deviation)
}

impl Recipe {
    /// A walker on the random task number `index` of a seed.
    pub(super) fn walker(&self, seed: u64, index: usize) -> Result<Walker> {
        let mut rng = seeded(seed, 1 + index);
        let task = match self.chain {
            Chain::Boyan => Random::Boyan.task(self.states, self.gamma, &mut rng),
            Chain::Dense => Random::Dense.task(self.states, self.gamma, &mut rng),
            Chain::Loop => Random::Loop.task(self.states, self.gamma, &mut rng),
            Chain::CartPole => {
                let rewards = (0..TILES).map(|_| rng.random_range(-1.0..1.0)).collect();
                Task::new(self.gamma, DMatrix::identity(TILES, TILES), rewards)
            }
        }?;
        let task = task.with_features(match self.features {
            Features::OneHot => FeatureKind::OneHot.sample(self.states, &mut rng),
            Features::General => FeatureKind::General(self.dimension()).sample(self.states, &mut rng),
            // With R's diagonal positive, as nalgebra leaves it, the Q of a normal matrix is uniform.
            Features::Orthogonal => normal(self.states, &mut rng).qr().q(),
        })?;
        if self.chain == Chain::CartPole {
            let mut cart = CartPole::random(&mut rng);
            let tiles = cart.estimate(
                task,
                if seed == HELD_OUT_SEED { ESTIMATION_STEPS } else { BURN_IN },
                &mut rng,
            )?;
            return Ok(Walker::of_cart(tiles, cart, rng));
        }
        let task = if self.representable { task.representable(&mut rng) } else { task };
        Ok(Walker::new(task.solve()?.into(), rng))
    }
}

/// A user's own tasks, solved. Those of weight 0 are left out.
#[derive(Clone, Debug)]
pub struct GivenTasks {
    pub(super) solved: Vec<Arc<Solved<f64>>>,
    by_weight: WeightedIndex<f64>,
}

impl GivenTasks {
    pub fn new(tasks: &dyn Tasks<f64>, control: &Control) -> Result<Self> {
        let (first, count) = (tasks.task(0)?, tasks.count());
        let size = |task: &Task<f64>| task.states() * (task.states() + 2 * task.dimension() + 4);
        let hold = |numbers| {
            limits::at_most(numbers, limits::HELD_NUMBERS, "numbers in the tasks", "use fewer tasks")
        };
        let remedy = "use fewer, as in a family's setting `d`";
        limits::at_most(first.dimension(), limits::TRAINED_FEATURES, "features in training", remedy)?;
        // Only a family can be this long, and its tasks all have one size.
        hold(if count > 100_000 { size(&first).saturating_mul(count) } else { 0 })?;
        let (mut solved, mut held) = (Vec::new(), 0);
        let stage = Stage::new(control, "tasks to solve", count);
        for index in 0..count {
            let task = tasks.task(index)?;
            held += size(&task);
            hold(held)?;
            if task.dimension() != first.dimension() {
                let (own, first) = (task.dimension(), first.dimension());
                return Err(Error::input(format!(
                    "task {index} has {own} features and task 0 has {first}; give them all the same number"
                )));
            }
            if task.weight > 0.0 {
                let task = task.solve_watched(&|_, _| control.check());
                solved.push(Arc::new(task.map_err(|error| error.at(format!("task {index}")))?));
            }
            stage.advance(1)?;
        }
        let by_weight = WeightedIndex::new(solved.iter().map(|solved| solved.task.weight))
            .map_err(|_| Error::input("every task has weight 0; give at least one a positive weight"))?;
        Ok(Self { solved, by_weight })
    }

    pub fn dimension(&self) -> usize {
        self.solved[0].task.dimension()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Task<f64>> {
        self.solved.iter().map(|solved| &solved.task)
    }

    /// Whether one long trajectory would leave for good some state that a task asks about.
    pub(super) fn query_transient_states(&self) -> bool {
        self.solved.iter().any(|solved| {
            let recurrent = solved.task.closed_classes().concat();
            (0..solved.task.states()).any(|state| solved.query[state] > 0.0 && !recurrent.contains(&state))
        })
    }

    /// The most ways in which a task can pay rewards along the states of `path`.
    pub(super) fn most_reward_patterns(&self, path: &[usize]) -> usize {
        let of_task = |task: &Task<f64>| {
            let ways = path.windows(2).filter(|pair| pair[0] < task.states()).map(|pair| {
                task.transitions_from(pair[0]).filter(|(step, _)| step.to() == pair[1]).count().max(1)
            });
            // Past this many, listing them is refused anyway.
            ways.fold(1, usize::saturating_mul).min(limits::COUNT_TABLES)
        };
        self.iter().map(of_task).max().unwrap_or(1)
    }

    /// Gives `recipe` their dimension, their most states and their greatest discount.
    pub fn describe(&self, recipe: &mut Recipe) {
        recipe.states = self.greatest(|solved| solved.task.states() as f64) as usize;
        recipe.dimension = Some(self.dimension());
        let noisy = self.iter().filter(|task| task.has_reward_noise());
        recipe.noisy_steps =
            noisy.map(|task| task.most_columns(&Context::InfiniteTrajectory)).max().unwrap_or(0);
        recipe.gamma = self.greatest(|solved| solved.task.discount);
    }

    /// The greatest `quantity` of any task.
    pub(super) fn greatest(&self, quantity: impl Fn(&Solved<f64>) -> f64) -> f64 {
        self.solved.iter().map(|solved| quantity(solved)).fold(0.0, f64::max)
    }

    /// A walker on the task that a seed draws as its number `index`.
    pub(super) fn walker(&self, seed: u64, index: usize) -> Walker {
        let mut rng = seeded(seed, 1 + index);
        Walker::new(self.solved[rng.sample(&self.by_weight)].clone(), rng)
    }

    /// Every number that training reads of them.
    pub(super) fn numbers(&self) -> impl Iterator<Item = f64> {
        self.solved.iter().flat_map(|solved| {
            let task @ Task { discount, transitions, rewards, features, weight, .. } = &solved.task;
            let noisy =
                (0..task.states()).filter(|_| task.has_reward_noise()).flat_map(|state| task.steps(state));
            let plain = [transitions, rewards, features, &solved.query].into_iter().flatten();
            plain
                .chain([discount, weight])
                .copied()
                .chain(noisy.flat_map(|step| [step.probability, step.reward]))
        })
    }
}

impl Tasks<f64> for GivenTasks {
    fn count(&self) -> usize {
        self.solved.len()
    }

    fn task(&self, index: usize) -> Result<Task<f64>> {
        Ok(self.solved[index].task.clone())
    }
}
