//! Feature matrices, and rewards whose values they can represent.

use nalgebra::DMatrix;
use rand::RngExt;
use rand_chacha::ChaCha8Rng;

use super::Task;
use super::random::signed_unit;
use super::steps::RewardNoise;
use crate::number::{Real, Ring, inverse, product};

/// The features that a family gives its tasks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FeatureKind {
    OneHot,
    /// A random rational orthogonal matrix.
    Orthogonal,
    /// This many features, each uniform in (−1, 1).
    General(usize),
}

impl FeatureKind {
    /// The number of features for a task of `states` states.
    pub fn dimension(self, states: usize) -> usize {
        if let Self::General(dimension) = self { dimension } else { states }
    }

    /// One feature matrix.
    pub fn sample<T: Real>(self, states: usize, rng: &mut ChaCha8Rng) -> DMatrix<T> {
        match self {
            Self::OneHot => DMatrix::identity(states, states),
            Self::Orthogonal => cayley(states, |_, _| T::whole(rng.random_range(-2..=2))),
            Self::General(dimension) => DMatrix::from_fn(states, dimension, |_, _| signed_unit(rng)),
        }
    }
}

/// The orthogonal matrix (I − S)(I + S)⁻¹ of the skew matrix S with `above` over its diagonal.
pub fn cayley<T: Real>(size: usize, mut above: impl FnMut(usize, usize) -> T) -> DMatrix<T> {
    let upper =
        DMatrix::from_fn(size, size, |row, column| if row < column { above(row, column) } else { T::zero() });
    let (skew, identity) = (&upper - upper.transpose(), DMatrix::<T>::identity(size, size));
    let undone = inverse(&(&identity + &skew))
        .expect("I + S is invertible, as a skew matrix has no real eigenvalue but 0");
    product(&(identity - skew), &undone)
}

/// The number of ways to order `dimension` columns and to sign them, or `usize::MAX` if it is more.
pub(super) fn signed_permutation_count(dimension: usize) -> usize {
    (1..=dimension).fold(1, |count, factor| count.saturating_mul(2 * factor))
}

/// `features` with its columns in order and signs number `index`. Number 0 changes nothing.
pub(super) fn signed_permutation<T: Ring>(features: &DMatrix<T>, index: usize) -> DMatrix<T> {
    let (states, dimension) = features.shape();
    let (signs, mut rank) = (index % (1 << dimension), index >> dimension);
    // The digits of the rank, in the factorial base, say how far each column moves to the left.
    let mut order: Vec<usize> = (0..dimension).collect();
    let mut later: usize = (1..=dimension).product();
    for column in 0..dimension {
        later /= column + 1;
        order[column - rank / later..=column].rotate_right(1);
        rank %= later;
    }
    DMatrix::from_fn(states, dimension, |state, column| {
        let entry = &features[(state, order[column])];
        if signs >> column & 1 == 1 { entry.negated() } else { entry.clone() }
    })
}

/// `features` with its columns in every order and with every choice of signs.
pub fn signed_permutations<T: Ring>(features: &DMatrix<T>) -> Vec<DMatrix<T>> {
    (0..signed_permutation_count(features.ncols())).map(|index| signed_permutation(features, index)).collect()
}

impl<T: Real> Task<T> {
    /// With the rewards (I − γT)Φw, under which the values are Φw. It needs γ < 1.
    pub(crate) fn represented_by(mut self, weights: &DMatrix<T>) -> Self {
        let values = product(self.features(), weights);
        self.rewards = &values - product(&self.discounted_transitions(), &values);
        self.noise = RewardNoise::NONE;
        self
    }

    /// [`represented_by`](Self::represented_by) weights uniform in (−1, 1).
    pub(crate) fn representable(self, rng: &mut ChaCha8Rng) -> Self {
        let weights = DMatrix::from_fn(self.dimension(), 1, |_, _| signed_unit(rng));
        self.represented_by(&weights)
    }
}
