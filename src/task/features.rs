//! Feature matrices.

use nalgebra::DMatrix;
use rand::RngExt;
use rand_chacha::ChaCha8Rng;

use super::grid::permutations;
use super::random::signed_unit;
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

/// `features` with its columns in every order and with every choice of signs.
pub fn signed_permutations<T: Ring>(features: &DMatrix<T>) -> Vec<DMatrix<T>> {
    let (states, dimension) = features.shape();
    let signed = |order: &[usize], signs: usize| {
        DMatrix::from_fn(states, dimension, |state, column| {
            let entry = &features[(state, order[column])];
            if signs >> column & 1 == 1 { entry.negated() } else { entry.clone() }
        })
    };
    permutations(dimension)
        .iter()
        .flat_map(|order| (0..1 << dimension).map(move |signs| signed(order, signs)))
        .collect()
}
