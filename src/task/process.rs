//! A Markov reward process with features and a query distribution.

use std::fmt;
use std::sync::Arc;

use nalgebra::DMatrix;

use super::DecisionProcess;
use super::classes::closed_classes;
use super::probabilities::{check_rows, check_within, shown};
use super::steps::RewardNoise;
use crate::error::{Error, Result};
use crate::limits;
use crate::number::{Rational, Real, Ring};

/// One policy-evaluation problem.
///
/// Features are one-hot, queries follow the stationary distribution and the weight in a mixture
/// is 1, unless they are set. Two tasks are equal if their reward processes are, whatever actions
/// they [keep](Task::from_mdp).
#[derive(Clone, Debug, PartialEq)]
pub struct Task<T = Rational> {
    pub(crate) discount: T,
    /// m×m.
    pub(crate) transitions: DMatrix<T>,
    /// The mean rewards, m×1.
    pub(crate) rewards: DMatrix<T>,
    /// The steps of the states that can pay more than one reward. Whoever changes the transitions or the
    /// rewards must change this too.
    pub(crate) noise: RewardNoise<T>,
    /// m×d. Many tasks can share one matrix.
    pub(crate) features: Arc<DMatrix<T>>,
    /// m×1; `None` for the stationary distribution.
    pub(crate) query: Option<DMatrix<T>>,
    pub(crate) weight: T,
    pub(crate) actions: Kept,
}

/// The MDP and the policy that an exact task came from.
#[derive(Clone, Debug)]
pub(crate) struct Actions {
    pub mdp: DecisionProcess<Rational>,
    /// state × action.
    pub policy: DMatrix<Rational>,
    /// A row for each state-action pair, if they were given.
    pub features: Option<DMatrix<Rational>>,
}

/// The actions that a task keeps, if any. They play no part in whether two tasks are equal.
#[derive(Clone, Default)]
pub(crate) struct Kept(pub(crate) Option<Arc<Actions>>);

/// Equal tasks look the same.
impl fmt::Debug for Kept {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("..")
    }
}

impl PartialEq for Kept {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl<T: Real> Task<T> {
    /// A task in which row s of `transitions` is the distribution of the state after s, and s always pays
    /// `rewards[s]`. For rewards that depend on the step, see [`from_steps`](Self::from_steps).
    pub fn new(discount: T, transitions: DMatrix<T>, rewards: Vec<T>) -> Result<Self> {
        let (states, columns) = transitions.shape();
        limits::at_most(states, limits::STATES, "states", "lump states, or drop the unreachable ones")?;
        if states == 0 || columns != states {
            return Err(Error::input(format!(
                "transitions is {states}×{columns}; it needs one row and one column for each state"
            )));
        }
        if rewards.len() != states {
            return Err(Error::input(format!(
                "rewards has {} entries for {states} states; give one for each state",
                rewards.len()
            )));
        }
        if !(T::zero() <= discount && discount <= T::one()) {
            return Err(Error::input(format!("gamma is {}; give a discount from 0 to 1", shown(&discount))));
        }
        check_rows(&transitions).map_err(|error| error.at("transitions"))?;
        let task = Self {
            discount,
            transitions,
            rewards: DMatrix::from_vec(states, 1, rewards),
            noise: RewardNoise::NONE,
            features: DMatrix::identity(states, states).into(),
            query: None,
            weight: T::one(),
            actions: Kept::default(),
        };
        task.check_finite_values()?;
        Ok(task)
    }

    /// Sets the features: one row for each state.
    pub fn with_features(self, features: DMatrix<T>) -> Result<Self> {
        let (rows, dimension) = features.shape();
        limits::at_most(dimension, limits::FEATURES, "features", "project them onto fewer")?;
        if rows != self.states() || dimension == 0 {
            let states = self.states();
            return Err(Error::input(format!(
                "features is {rows}×{dimension} for {states} states; give one row for each state"
            )));
        }
        Ok(Self { features: features.into(), ..self })
    }

    /// Sets the distribution of the query state, which is also where a sampled context starts.
    pub fn with_query(self, query: Vec<T>) -> Result<Self> {
        let states = self.states();
        if query.len() != states {
            return Err(Error::input(format!(
                "query has {} entries for {states} states; give one for each state",
                query.len()
            )));
        }
        check_within(query.iter(), &T::rounding_error(), || "query".into())?;
        Ok(Self { query: Some(DMatrix::from_vec(states, 1, query)), ..self })
    }

    /// Queries every state equally often.
    pub fn with_uniform_query(self) -> Self {
        let states = self.states();
        Self { query: Some(DMatrix::from_element(states, 1, T::fraction(1, states as i64))), ..self }
    }

    /// Sets the weight in a mixture. Weights are divided by their sum.
    pub fn with_weight(self, weight: T) -> Result<Self> {
        if weight < T::zero() {
            return Err(Error::input(format!("weight is {}; a weight cannot be negative", shown(&weight))));
        }
        Ok(Self { weight, ..self })
    }

    /// Without a discount, a reward inside a closed class is collected for ever.
    fn check_finite_values(&self) -> Result<()> {
        if !self.discount.is_one() {
            return Ok(());
        }
        let recurrent = closed_classes(&self.transitions).concat();
        let rewarded: Vec<usize> =
            recurrent.into_iter().filter(|&state| !self.rewards[state].is_zero()).collect();
        if rewarded.is_empty() {
            return Ok(());
        }
        Err(Error::input(format!(
            "gamma is 1, but the reward in states {rewarded:?} never ends, as the chain returns to them for ever; set it to 0 there or use a gamma below 1"
        )))
    }
}

impl<T: Ring> Task<T> {
    /// The number of states, m.
    pub fn states(&self) -> usize {
        self.rewards.len()
    }

    /// The number of features, d.
    pub fn dimension(&self) -> usize {
        self.features.ncols()
    }

    /// The discount γ.
    pub fn discount(&self) -> &T {
        &self.discount
    }

    /// The transition matrix T.
    pub fn transitions(&self) -> &DMatrix<T> {
        &self.transitions
    }

    /// The mean reward of each state.
    pub fn rewards(&self) -> &[T] {
        self.rewards.as_slice()
    }

    /// The features Φ, one row for each state.
    pub fn features(&self) -> &DMatrix<T> {
        &self.features
    }

    /// Whether Φ is the identity.
    pub(crate) fn is_one_hot(&self) -> bool {
        let is_unit = |(feature, column): (usize, &[T])| {
            column[feature].is_one() && column[..feature].iter().chain(&column[feature + 1..]).all(T::is_zero)
        };
        self.features.is_square() && self.features.as_slice().chunks(self.states()).enumerate().all(is_unit)
    }

    /// Its share of a mixture, before the shares are divided by their sum.
    pub fn weight(&self) -> &T {
        &self.weight
    }

    /// The same task in another number type.
    pub(crate) fn map<U: Ring>(&self, convert: impl Fn(&T) -> U) -> Task<U> {
        let matrix = |matrix: &DMatrix<T>| matrix.map(|entry| convert(&entry));
        Task {
            discount: convert(&self.discount),
            transitions: matrix(&self.transitions),
            rewards: matrix(&self.rewards),
            noise: self.noise.map(&convert),
            features: matrix(&self.features).into(),
            query: self.query.as_ref().map(matrix),
            weight: convert(&self.weight),
            actions: self.actions.clone(),
        }
    }
}

impl Task {
    /// The task in floats, for [`Neu::uncertified`](crate::Neu::uncertified).
    pub fn to_f64(&self) -> Task<f64> {
        self.map(Rational::to_f64)
    }
}
