//! Groups that act on the features, so that one task stands for the equal mixture of all its images.
//!
//! The Δ of such a mixture needs no list of the images. Let g be a signed permutation of the features, and
//! R = diag(g, g, 1). The image of a task has the prompt RZ, and R is orthogonal. So (RPRᵀ, RQRᵀ) has the same
//! outputs on the image as (P, Q) has on the task, and the update (R·ΔP·Rᵀ, R·ΔQ·Rᵀ). If the generators of the
//! group leave θ as it is, so do all their products. Every image then has the task's MSVE, and the Δ of the
//! mixture is the mean of RΔRᵀ over the group. That mean averages the entries that the group exchanges, and
//! cancels those whose sign it flips.

use nalgebra::DMatrix;

use super::Shape;
use crate::error::Result;
use crate::limits;
use crate::model::{Layer, Params};
use crate::number::{Rational, Ring};
use crate::task::signed_permutations;

/// A group of signed permutations of the features. The first contains the second.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Symmetry {
    /// All the d!·2^d signed permutations.
    Signs,
    /// The d! permutations. With one-hot features, they are the relabellings of the states.
    States,
}

/// A signed permutation: for each new feature, the old one that it copies and whether it is negated.
pub struct Generator {
    pub name: &'static str,
    sources: Vec<(usize, bool)>,
}

impl Symmetry {
    /// The elements of the group, in words.
    pub fn elements(self) -> &'static str {
        match self {
            Self::Signs => "signed permutations",
            Self::States => "permutations",
        }
    }

    /// The number of its elements, or `usize::MAX` if there are more.
    pub fn order(self, dimension: usize) -> usize {
        let signs = if self == Self::Signs { 2 } else { 1 };
        (1..=dimension).fold(1, |order, factor| order.saturating_mul(signs * factor))
    }

    /// The layers that the group leaves as they are.
    pub fn fixed_shape(self) -> Shape {
        match self {
            Self::Signs => Shape::ScalarBlocks,
            Self::States => Shape::Exchangeable,
        }
    }

    /// The image of `features` under each element.
    pub fn images(self, features: &DMatrix<Rational>) -> Result<Vec<DMatrix<Rational>>> {
        let dimension = features.ncols();
        limits::at_most(
            dimension,
            limits::PERMUTED_FEATURES,
            "features to permute",
            "use a task with fewer",
        )?;
        // The signs count fastest in that list, so each 2^d-th element changes none.
        let stride = if self == Self::Signs { 1 } else { 1 << dimension };
        Ok(signed_permutations(features).into_iter().step_by(stride).collect())
    }

    /// Elements whose products are the whole group. One exchange and one rotation give every permutation,
    /// and these carry the negation of one feature to each of the others.
    pub fn generators(self, dimension: usize) -> Vec<Generator> {
        let generator = |name, source: &dyn Fn(usize) -> (usize, bool)| Generator {
            name,
            sources: (0..dimension).map(source).collect(),
        };
        let exchange = |new: usize| (if new < 2 && dimension > 1 { 1 - new } else { new }, false);
        let mut generators = vec![
            generator("two features exchanged", &exchange),
            generator("the features rotated", &|new| ((new + 1) % dimension, false)),
        ];
        generators
            .extend((self == Self::Signs).then(|| generator("a feature negated", &|new| (new, new == 0))));
        generators
    }

    /// Whether θ is of the standard model, and every element leaves it as it is.
    pub fn fixes(self, params: &Params) -> bool {
        let fixes =
            |generator: &Generator| params.layers.iter().all(|layer| generator.layer(layer) == *layer);
        params.model().is_standard() && self.generators(params.dimension()).iter().all(fixes)
    }
}

impl Generator {
    /// The image of Φ.
    pub fn features(&self, features: &DMatrix<Rational>) -> DMatrix<Rational> {
        features.map_with_location(|state, new, _| {
            let (old, is_negated) = self.sources[new];
            signed(&features[(state, old)], is_negated)
        })
    }

    /// (RPRᵀ, RQRᵀ), for a layer of the standard model.
    pub fn layer<T: Ring>(&self, layer: &Layer<T>) -> Layer<T> {
        let dimension = self.sources.len();
        let source = |row: usize| {
            let (old, is_negated) = self.sources[row % dimension];
            if row == 2 * dimension { (row, false) } else { (row - row % dimension + old, is_negated) }
        };
        let image = |matrix: &DMatrix<T>| {
            DMatrix::from_fn(matrix.nrows(), matrix.ncols(), |row, column| {
                let ((row, row_is_negated), (column, column_is_negated)) = (source(row), source(column));
                signed(&matrix[(row, column)], row_is_negated != column_is_negated)
            })
        };
        Layer { p: image(&layer.p), q: image(&layer.q) }
    }
}

fn signed<T: Ring>(entry: &T, is_negated: bool) -> T {
    if is_negated { entry.negated() } else { entry.clone() }
}
