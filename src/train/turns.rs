//! Shares the seeds among the threads.
//!
//! A thread stays with one seed while many are waiting. The last few seeds take turns between checkpoints, so
//! that they end together. Three seeds on two threads then take the time of one and a half, and not of two.

use std::collections::VecDeque;
use std::sync::{Mutex, PoisonError};

use super::seed::{Seed, Trainer, Training};
use crate::error::Result;
use crate::meter::Stage;

impl Trainer<'_> {
    /// Trains the seeds with these `numbers`, and hands each to `save` as soon as it is finished. The result is
    /// in no particular order.
    pub fn train_all(
        &self,
        numbers: &[u64],
        save: &(dyn Fn(&mut Seed) -> Result<()> + Sync),
    ) -> Result<Vec<Seed>> {
        let recipe = &self.setup.recipe;
        let stage =
            Stage::new(self.control, "training steps", numbers.len() * recipe.task_count * recipe.steps);
        let waiting: VecDeque<(u64, Option<Box<Training<'_>>>)> =
            numbers.iter().map(|&number| (number, None)).collect();
        let waiting = Mutex::new(waiting);
        let queue = || waiting.lock().unwrap_or_else(PoisonError::into_inner);
        let of_thread = |thread: rayon::BroadcastContext<'_>| {
            let (mut finished, threads) = (Vec::new(), thread.num_threads());
            for (number, begun) in std::iter::from_fn(|| queue().pop_front()) {
                let mut training = begun.unwrap_or_else(|| Box::new(Training::new(self, number)));
                if training.advance(&stage)?.is_break() {
                    save(&mut training.seed)?;
                    finished.push(training.seed);
                    continue;
                }
                let mut queue = queue();
                let takes_turns = threads > 1 && queue.len() <= threads + 1;
                let place = if takes_turns { queue.len() } else { 0 };
                queue.insert(place, (number, Some(training)));
            }
            Ok(finished)
        };
        let by_thread: Vec<Vec<Seed>> = rayon::broadcast(of_thread).into_iter().collect::<Result<_>>()?;
        Ok(by_thread.into_iter().flatten().collect())
    }
}
