//! Rivals of θ^TD: parameters that try to have a smaller J.
//!
//! Rivals are found in f64, and every number that is reported of them is certified.

use rand::RngExt;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use crate::claim::mixture_bounds;
use crate::control::Control;
use crate::error::Result;
use crate::model::{Free, Params};
use crate::number::{Bounds, Rational};
use crate::task::{Context, Task, seeded};
use crate::update::{Loss, Neu, Question};

/// Candidates drawn of each random kind, and steps of the optimiser.
const DRAWS: usize = 200;
const STEPS: usize = 2_000;

/// The best parameters of one kind.
pub struct Entrant {
    pub kind: &'static str,
    pub neu: Bounds,
    pub msve: Bounds,
}

/// θ^TD and its rivals at one depth.
pub struct Contest {
    pub depth: usize,
    /// The bound K·γ^L, if the tasks are in the standard setting.
    pub slack: Option<Rational>,
    pub td: Entrant,
    pub rivals: Vec<Entrant>,
}

/// Holds a contest on the mixture of `tasks` at each depth.
pub fn contest(
    tasks: &Vec<Task>,
    loss: Loss,
    depths: &[usize],
    seed: u64,
    control: &Control,
) -> Result<Vec<Contest>> {
    let td: Params = Params::td(tasks[0].dimension())?;
    let (float_tasks, float_td): (Vec<Task<f64>>, _) =
        (tasks.iter().map(Task::to_f64).collect(), td.map(Rational::to_f64));
    let at = |&depth: &usize| {
        let enter = |kind: &'static str, params: &Params| {
            control.check()?;
            let result = Neu::new(params, [depth]).loss(loss).certified(tasks, 3)?.remove(0);
            Ok(Entrant { kind, neu: result.neu, msve: result.msve })
        };
        let own = enter("θ^TD", &td)?;
        let question = Question::new(vec![depth], loss, Context::Model, Free::All, &control.silent());
        let norm = |params: &Params<f64>| {
            question.floats(params, &float_tasks).map_or(f64::INFINITY, |results| results[0].neu)
        };
        let rng = &mut seeded(seed, depth);
        let found = [
            ("random", best_near(&float_td.map(|_| 0.0), &norm, rng)),
            ("perturbed", best_near(&float_td, &norm, rng)),
            ("optimised", descend(float_td.clone(), &norm, rng)),
        ];
        let exact = |params: &Params<f64>| {
            params
                .map(|entry| Rational::try_from(*entry).expect("a rival's entries are sums of bounded steps"))
        };
        let rivals = found.iter().map(|(kind, params)| enter(kind, &exact(params))).collect::<Result<_>>()?;
        let slack =
            mixture_bounds(&td, tasks, &Context::Model, loss, &[depth])?.and_then(|mut bounds| bounds.pop());
        Ok(Contest { depth, slack, td: own, rivals })
    };
    depths.par_iter().map(at).collect::<Vec<Result<Contest>>>().into_iter().collect()
}

type Norm<'a> = dyn Fn(&Params<f64>) -> f64 + 'a;

fn shaken(centre: &Params<f64>, size: f64, rng: &mut ChaCha8Rng) -> Params<f64> {
    centre.map(|entry| entry + size * rng.random_range(-1.0..1.0))
}

/// The best of some draws around `centre`, at sizes from 1 down to 1/1000.
fn best_near(centre: &Params<f64>, norm: &Norm<'_>, rng: &mut ChaCha8Rng) -> Params<f64> {
    let draws = [1.0, 0.1, 0.01, 0.001].into_iter().cycle().take(DRAWS).map(|size| shaken(centre, size, rng));
    draws
        .map(|params| (norm(&params), params))
        .min_by(|a, b| a.0.total_cmp(&b.0))
        .map_or_else(|| centre.clone(), |(_, params)| params)
}

/// A (1+1) evolution strategy, which suits J's kinks: the step grows on a success and shrinks on a
/// failure, so that about one try in five succeeds.
fn descend(mut best: Params<f64>, norm: &Norm<'_>, rng: &mut ChaCha8Rng) -> Params<f64> {
    let (mut least, mut size) = (norm(&best), 0.05_f64);
    for _ in 0..STEPS {
        let candidate = shaken(&best, size, rng);
        match norm(&candidate) {
            value if value < least => (best, least, size) = (candidate, value, (size * 1.5).min(1.0)),
            _ => size *= 0.9,
        }
    }
    best
}
