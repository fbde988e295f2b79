//! Shapes of θ that the expected update is claimed to keep.

use std::collections::BTreeMap;

use nalgebra::{DMatrix, Scalar};

use crate::model::Layer;
use crate::number::{Field, sum};

/// A linear space of layers of the standard model, in which some entries are 0 and others are equal.
///
/// A matrix is seen as 3×3 blocks, for the rows φ, γφ′ and r. The four large ones are d×d, the last is the
/// corner, and the other four are the borders.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// P is only its corner, and Q only the columns (cI; c′I; 0).
    FirstColumns,
    /// In P and Q, each d×d block is a multiple of I, and the borders are 0.
    ScalarBlocks,
    /// In P and Q, each d×d block is xI + x′·11ᵀ, and each border is constant.
    Exchangeable,
}

type Position = (usize, usize);

impl Shape {
    /// The layer of this shape that takes each of its free numbers from the first place that holds it.
    pub fn part<T: Scalar>(self, layer: &Layer<T>, zero: &T) -> Layer<T> {
        self.map(layer, |matrix, first| {
            DMatrix::from_fn(matrix.nrows(), matrix.ncols(), |row, column| {
                first((row, column)).map_or(zero, |first| &matrix[first]).clone()
            })
        })
    }

    /// The layer of this shape that takes for each of its free numbers the mean of the places that hold it.
    pub fn mean<T: Field>(self, layer: &Layer<T>) -> Layer<T> {
        self.map(layer, |matrix, first| {
            let size = matrix.nrows();
            let mut groups: BTreeMap<Position, Vec<&T>> = BTreeMap::new();
            for position in (0..size).flat_map(|row| (0..size).map(move |column| (row, column))) {
                if let Some(first) = first(position) {
                    groups.entry(first).or_default().push(&matrix[position]);
                }
            }
            let mean = |entries: Vec<&T>| sum(entries.iter().copied()).over(&T::whole(entries.len() as i64));
            let means: BTreeMap<Position, T> =
                groups.into_iter().map(|(first, entries)| (first, mean(entries))).collect();
            DMatrix::from_fn(size, size, |row, column| {
                first((row, column)).map_or_else(T::zero, |first| means[&first].clone())
            })
        })
    }

    /// Converts P and Q. `convert` is also told, for each position, the first one that must be equal to it,
    /// or `None` if it must be 0.
    fn map<T: Scalar>(
        self,
        layer: &Layer<T>,
        convert: impl Fn(&DMatrix<T>, &dyn Fn(Position) -> Option<Position>) -> DMatrix<T>,
    ) -> Layer<T> {
        const REWARD: usize = 2;
        let dimension = layer.p.nrows() / 2;
        let first = |is_p: bool, (row, column): Position| {
            let (top, left) = (row / dimension, column / dimension);
            let is_border = (top == REWARD) != (left == REWARD);
            let is_diagonal = !is_border && row % dimension == column % dimension;
            let is_free = match self {
                Self::FirstColumns => is_diagonal && if is_p { top == REWARD } else { left == 0 },
                Self::ScalarBlocks => is_diagonal,
                Self::Exchangeable => true,
            };
            is_free.then_some((top * dimension, left * dimension + usize::from(!is_border && !is_diagonal)))
        };
        Layer {
            p: convert(&layer.p, &|position| first(true, position)),
            q: convert(&layer.q, &|position| first(false, position)),
        }
    }
}
