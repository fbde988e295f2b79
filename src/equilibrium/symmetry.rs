//! The relabellings of the features that each task stands for, and what they do to θ.

use nalgebra::DMatrix;

use crate::number::{Rational, Ring};
use crate::task::signed_permutations;

choices! {
    /// The other tasks that each given task stands for.
    #[derive(Default)]
    pub enum Symmetry ("symmetry") {
        /// Its features in every order and with every choice of signs.
        #[default]
        Signs,
        /// Every relabelling of its states, which must have one-hot features.
        States,
    }
}

/// What one relabelling does to the entries of θ: where each one goes, and whether it is negated.
pub struct Relabelling(pub Vec<(usize, bool)>);

impl Symmetry {
    /// Every relabelling of `features`, which has a column for each feature.
    pub(super) fn images<T: Ring>(self, features: &DMatrix<T>) -> Vec<DMatrix<T>> {
        let image = |labels: &DMatrix<f64>| {
            DMatrix::from_fn(features.nrows(), features.ncols(), |state, feature| {
                let (source, is_negated) = decoded(labels[feature]);
                signed(&features[(state, source)], is_negated)
            })
        };
        self.labels(features.ncols()).iter().map(image).collect()
    }

    /// Every relabelling of the entries of θ, for so many features.
    pub(super) fn relabellings(self, dimension: usize) -> Vec<Relabelling> {
        let width = 2 * dimension;
        let relabelling = |labels: &DMatrix<f64>| {
            let moved = |row: usize| {
                let (feature, is_negated) = decoded(labels[row % dimension]);
                (row - row % dimension + feature, is_negated)
            };
            let of_q = (0..width * width).map(|index| {
                let [(row, row_negated), (column, column_negated)] =
                    [index / width, index % width].map(moved);
                (width + row * width + column, row_negated != column_negated)
            });
            Relabelling((0..width).map(moved).chain(of_q).collect())
        };
        self.labels(dimension).iter().map(relabelling).collect()
    }

    /// The numbers from 1 to `dimension`, under each relabelling.
    fn labels(self, dimension: usize) -> Vec<DMatrix<f64>> {
        let mut all = signed_permutations(&DMatrix::from_fn(1, dimension, |_, feature| (feature + 1) as f64));
        all.retain(|labels| self == Self::Signs || labels.min() > 0.0);
        all
    }

    /// The columns of `features` in a form that is the same for all their relabellings, and for no others.
    pub(super) fn canonical(self, features: &DMatrix<Rational>) -> Vec<Vec<Rational>> {
        let column = |feature: usize| {
            let own: Vec<_> = features.column(feature).iter().cloned().collect();
            match self {
                Self::Signs => own.iter().map(Rational::negated).collect::<Vec<_>>().max(own),
                Self::States => own,
            }
        };
        let mut columns: Vec<_> = (0..features.ncols()).map(column).collect();
        columns.sort();
        columns
    }
}

impl Relabelling {
    pub fn image<T: Ring>(&self, entries: &[T]) -> Vec<T> {
        let mut image = entries.to_vec();
        self.0
            .iter()
            .zip(entries)
            .for_each(|(&(to, is_negated), value)| image[to] = signed(value, is_negated));
        image
    }
}

pub fn signed<T: Ring>(value: &T, is_negated: bool) -> T {
    if is_negated { value.negated() } else { value.clone() }
}

/// The feature that a label names, and whether it is negated.
fn decoded(label: f64) -> (usize, bool) {
    (label.abs() as usize - 1, label < 0.0)
}
