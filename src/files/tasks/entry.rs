//! One checked item of a task file: a task, or all the policies of an MDP.

use std::any::Any;
use std::sync::Arc;

use nalgebra::DMatrix;

use super::decisions::Decisions;
use crate::error::Result;
use crate::limits;
use crate::number::{Rational, Real};
use crate::task::{DecisionProcess, Task};

/// One item of a task file.
pub(super) enum Entry<T> {
    One(Box<Task<T>>),
    Policies(Box<Policies<T>>),
}

/// Every deterministic policy of an MDP, each made when it is asked for.
pub(super) struct Policies<T> {
    mdp: DecisionProcess<T>,
    /// The actions that each state has.
    choices: Vec<Vec<usize>>,
    count: usize,
    rest: Rest<T>,
}

/// What a task has besides its chain.
#[derive(Clone)]
pub(super) struct Rest<T> {
    pub features: Option<DMatrix<T>>,
    pub pair_features: Option<DMatrix<T>>,
    pub query: Option<Vec<T>>,
    /// Whether the stationary distribution was asked for by name, and is not just the default.
    pub is_stationary: bool,
    pub weight: T,
}

impl<T: Real> Rest<T> {
    pub fn complete(self, mut task: Task<T>) -> Result<Task<T>> {
        if let Some(features) = self.features {
            task = task.with_features(features)?;
        }
        // Only an exact task keeps its actions.
        if let Some(features) =
            <dyn Any>::downcast_ref::<Option<DMatrix<Rational>>>(&self.pair_features).and_then(Option::as_ref)
            && let Some(exact) = <dyn Any>::downcast_mut::<Task>(&mut task)
        {
            *exact = exact.clone().with_pair_features(features.clone())?;
        }
        if let Some(query) = self.query {
            task = task.with_query(query)?;
        } else if self.is_stationary
            && let Ok(Some(end)) = task.check_query()
        {
            // A default query on an absorbing state is refused, so the task must record that this one is meant.
            let query = (0..task.states()).map(|state| T::whole((state == end).into())).collect();
            task = task.with_query(query)?;
        }
        task.with_weight(self.weight)
    }
}

impl<T: Real> Policies<T> {
    /// The policies share the weight equally.
    pub fn new(Decisions { mdp, choices }: Decisions<T>, rest: Rest<T>) -> Result<Self> {
        let count = choices.iter().fold(1, |count: usize, choices| count.saturating_mul(choices.len()));
        let what = "deterministic policies";
        limits::at_most(count, limits::FAMILY_SIZE, what, "give one, in the file or as in ⟦policy=uniform⟧")?;
        let mut policies = Self { mdp, choices, count, rest };
        policies.task(0)?;
        policies.rest.weight = policies.rest.weight.over(&T::whole(count as i64));
        Ok(policies)
    }

    /// The actions of policy number `index`. The last state's action changes fastest.
    pub fn actions(&self, mut index: usize) -> Vec<usize> {
        let mut actions = vec![0; self.choices.len()];
        for (action, choices) in actions.iter_mut().zip(&self.choices).rev() {
            (*action, index) = (choices[index % choices.len()], index / choices.len());
        }
        actions
    }

    pub fn task(&self, index: usize) -> Result<Task<T>> {
        let actions = self.actions(index);
        let task = self.mdp.taking(&actions).map_err(|error| error.at(format!("policy {actions:?}")))?;
        self.rest.clone().complete(task)
    }
}

impl<T: Real> Entry<T> {
    /// The number of tasks.
    pub fn count(&self) -> usize {
        if let Self::Policies(policies) = self { policies.count } else { 1 }
    }

    /// Saves memory where neighbouring tasks have equal features. `latest` holds those of the task before. If this
    /// task's are equal, it drops its copy and shares that matrix. If not, they replace `latest`.
    pub fn share_features(&mut self, latest: &mut Option<Arc<DMatrix<T>>>) {
        let Self::One(task) = self else { return };
        let own = &mut task.features;
        // Slices compare faster than matrices.
        match latest {
            Some(latest) if latest.shape() == own.shape() && latest.as_slice() == own.as_slice() => {
                *own = latest.clone();
            }
            _ => *latest = Some(own.clone()),
        }
    }

    /// The numbers that each of its tasks holds, roughly.
    pub fn numbers(&self) -> usize {
        match self {
            Self::One(task) => task.transitions.len() + task.features.len(),
            Self::Policies(policies) => {
                let square = policies.choices.len().pow(2);
                // Each task keeps the whole MDP.
                square * (1 + policies.mdp.transitions.len())
                    + policies.rest.features.as_ref().map_or(square, DMatrix::len)
            }
        }
    }
}

impl Entry<Rational> {
    /// The same entry in another number type.
    pub fn convert<T: Real>(self) -> Entry<T> {
        let matrix = |matrix: &DMatrix<Rational>| matrix.map(|entry| T::from_rational(&entry));
        let Policies { mdp, choices, count, rest } = match self {
            Self::One(task) => return Entry::One(task.map(T::from_rational).into()),
            Self::Policies(policies) => *policies,
        };
        let mdp = mdp.map(T::from_rational);
        let rest = Rest {
            features: rest.features.as_ref().map(matrix),
            pair_features: rest.pair_features.as_ref().map(matrix),
            query: rest.query.map(|query| query.iter().map(T::from_rational).collect()),
            is_stationary: rest.is_stationary,
            weight: T::from_rational(&rest.weight),
        };
        Entry::Policies(Box::new(Policies { mdp, choices, count, rest }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{chain, rows};

    #[test]
    fn neighbours_share_their_features_only_if_those_are_equal() {
        let (two_states, one_state) = (chain("1/2", "0 1; 1 0", "1 2"), chain("1/2", "1", "1"));
        let given = [
            (&two_states, "1; 2"),
            (&two_states, "1; 2"),
            (&two_states, "1; 3"),
            (&one_state, "1 3"),
            (&one_state, "1 3"),
        ];
        let mut latest = None;
        let kept = given.map(|(task, features)| {
            let mut entry = Entry::One(task.clone().with_features(rows(features)).unwrap().into());
            entry.share_features(&mut latest);
            let Entry::One(task) = entry else { unreachable!() };
            assert_eq!(task.features(), &rows(features));
            task.features
        });
        let shared: Vec<bool> = kept.windows(2).map(|pair| Arc::ptr_eq(&pair[0], &pair[1])).collect();
        assert_eq!(shared, [true, false, false, true]);
    }
}
