//! The parameters θ, and anything else of their shape, such as an update.

use std::sync::Arc;

use nalgebra::DMatrix;

use super::Model;
use crate::error::{Error, Result};
use crate::limits;
use crate::number::{Rational, Ring};

/// The matrices of one head of one layer, Z ← Z + P Z M Zᵀ Q Z. Each is D×D, for a prompt of D rows.
#[derive(Clone, Debug, PartialEq)]
pub struct Layer<T = Rational> {
    /// The value matrix P.
    pub p: DMatrix<T>,
    /// The key-query matrix Q.
    pub q: DMatrix<T>,
}

/// The parameters θ: one layer that is looped, or one for each depth.
#[derive(Clone, Debug, PartialEq)]
pub struct Params<T = Rational> {
    /// Layer by layer, and within a layer head by head.
    pub(crate) layers: Vec<Layer<T>>,
    pub(crate) looped: bool,
    pub(crate) model: Model,
    /// The number of features, which the model's layout and the size of the matrices imply.
    pub(crate) dimension: usize,
    /// Which matrices are one parameter, if some are but not all. See [`with_ties`](Self::with_ties).
    pub(crate) ties: Option<Arc<[Vec<usize>; 2]>>,
}

choices! {
    /// The entries of θ that training may change, and so the entries that the NEU sums over.
    #[derive(Default)]
    pub enum Free ("set of free entries") {
        /// Every entry.
        #[default]
        All = "all",
        /// P's last row and Q's top-left 2d×2d block.
        Sparse = "sparse",
    }
}

impl<T: Ring> Layer<T> {
    /// (cP, Q/c), given c and 1/c.
    pub(crate) fn rescaled(&self, for_p: &T, for_q: &T) -> Self {
        Self { p: self.p.map(|entry| entry.times(for_p)), q: self.q.map(|entry| entry.times(for_q)) }
    }
}

impl<T: nalgebra::Scalar> Params<T> {
    /// One P and Q that all layers of the [standard model](Model::standard) share.
    pub fn looped(layer: Layer<T>) -> Result<Self> {
        Self::of_model(Model::standard(), vec![layer], true)
    }

    /// A P and Q for each layer of the standard model, first layer first.
    pub fn per_layer(layers: Vec<Layer<T>>) -> Result<Self> {
        Self::of_model(Model::standard(), layers, false)
    }

    /// The parameters of any model: a P and Q for each head of the first layer, then for each head of
    /// the second, and so on. `looped` ones have just one layer.
    pub fn of_model(model: Model, layers: Vec<Layer<T>>, looped: bool) -> Result<Self> {
        let first =
            layers.first().ok_or_else(|| Error::input("P and Q have no layers; give at least one"))?;
        let (size, layout, heads) = (first.p.nrows(), model.layout(), model.heads().len());
        if !layers.len().is_multiple_of(heads) || (looped && layers.len() != heads) {
            let given = layers.len();
            return Err(Error::input(format!(
                "the model has {heads} heads, but there are {given} pairs of P and Q; give one for each head of each layer"
            )));
        }
        limits::at_most(layers.len() / heads, limits::DEPTH, "layers", "use fewer")?;
        let dimension = layout.dimension(size).unwrap_or(0);
        limits::at_most(dimension, limits::FEATURES, "features", "project them onto fewer")?;
        for (index, Layer { p, q }) in layers.iter().enumerate() {
            if dimension == 0 || p.shape() != (size, size) || q.shape() != (size, size) {
                let ((a, b), (c, d), formula) = (p.shape(), q.shape(), layout.formula());
                let error = Error::input(format!(
                    "P is {a}×{b} and Q is {c}×{d}; all must be D×D with the same D = {formula}, for d ≥ 1 features"
                ));
                let error = if heads > 1 { error.at(format!("head {}", index % heads)) } else { error };
                return Err(if looped { error } else { error.at(format!("layer {}", index / heads)) });
            }
        }
        Ok(Self { layers, looped, model, dimension, ties: None })
    }

    /// The same matrices in another model, which they must fit.
    pub fn with_model(self, model: Model) -> Result<Self> {
        Ok(Self { ties: self.ties, ..Self::of_model(model, self.layers, self.looped)? })
    }

    /// Marks some matrices as copies of one parameter. For P and then for Q, `ties` has the first place in
    /// [`layers`](Self::layers) that holds the same parameter as each place, such as `[0, 1, 0, 1]`.
    pub(crate) fn with_ties(self, ties: [Vec<usize>; 2]) -> Self {
        let any = ties.iter().any(|firsts| firsts.iter().enumerate().any(|(place, &first)| first != place));
        Self { ties: any.then(|| Arc::new(ties)), ..self }
    }

    pub(crate) fn ties(&self) -> Option<&[Vec<usize>; 2]> {
        self.ties.as_deref()
    }

    /// The layout and the heads.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// The number of features, d.
    pub fn dimension(&self) -> usize {
        self.dimension
    }

    /// The depth of per-layer parameters; `None` if they are looped.
    pub fn depth(&self) -> Option<usize> {
        (!self.looped).then(|| self.layers.len() / self.model.heads().len())
    }

    /// The distinct layers: just one if they are looped. Where a model has a P and Q for each of
    /// several heads, a layer's heads follow one another.
    pub fn layers(&self) -> &[Layer<T>] {
        &self.layers
    }

    /// The entries of each matrix: layer by layer, P before Q, each column by column.
    pub(crate) fn slices(&self) -> impl Iterator<Item = &[T]> {
        self.layers.iter().flat_map(|layer| [layer.p.as_slice(), layer.q.as_slice()])
    }

    pub(crate) fn slices_mut(&mut self) -> impl Iterator<Item = &mut [T]> {
        self.layers.iter_mut().flat_map(|layer| [layer.p.as_mut_slice(), layer.q.as_mut_slice()])
    }

    /// Every entry, in the order of [`slices`](Self::slices).
    pub(crate) fn entries(&self) -> impl Iterator<Item = &T> {
        self.slices().flatten()
    }

    pub(crate) fn entries_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.slices_mut().flatten()
    }

    pub(crate) fn into_entries(self) -> Vec<T> {
        let mut entries = Vec::with_capacity(self.slices().map(<[T]>::len).sum());
        for Layer { p, q } in self.layers {
            entries.extend(Vec::from(p.data).into_iter().chain(Vec::from(q.data)));
        }
        entries
    }

    /// The same shape, with `entry(index)` at each index of [`entries`](Self::entries).
    pub(crate) fn filled<U: nalgebra::Scalar>(&self, entry: impl Fn(usize) -> U) -> Params<U> {
        let mut indices = 0..;
        self.map(|_| entry(indices.next().unwrap_or_default()))
    }

    /// The matrices that layer number `layer` uses, in a model with one P and Q a layer.
    pub(crate) fn layer(&self, layer: usize) -> &Layer<T> {
        &self.layers[if self.looped { 0 } else { layer }]
    }

    pub(crate) fn layer_mut(&mut self, layer: usize) -> &mut Layer<T> {
        &mut self.layers[if self.looped { 0 } else { layer }]
    }

    /// The matrices of each head of layer number `layer`.
    pub(crate) fn heads(&self, layer: usize) -> &[Layer<T>] {
        &self.layers[self.heads_of(layer)]
    }

    pub(crate) fn heads_mut(&mut self, layer: usize) -> &mut [Layer<T>] {
        let heads = self.heads_of(layer);
        &mut self.layers[heads]
    }

    fn heads_of(&self, layer: usize) -> std::ops::Range<usize> {
        let (heads, layer) = (self.model.heads().len(), if self.looped { 0 } else { layer });
        layer * heads..(layer + 1) * heads
    }

    /// The same shape, with each P and Q converted.
    pub(crate) fn map_layers<U>(&self, convert: impl FnMut(&Layer<T>) -> Layer<U>) -> Params<U> {
        Params {
            layers: self.layers.iter().map(convert).collect(),
            looped: self.looped,
            model: self.model.clone(),
            dimension: self.dimension,
            ties: self.ties.clone(),
        }
    }

    /// The same shape, with each entry converted.
    pub(crate) fn map<U: nalgebra::Scalar>(&self, mut convert: impl FnMut(&T) -> U) -> Params<U> {
        let mut matrix = |matrix: &DMatrix<T>| {
            DMatrix::from_vec(
                matrix.nrows(),
                matrix.ncols(),
                matrix.as_slice().iter().map(&mut convert).collect(),
            )
        };
        self.map_layers(|layer| Layer { p: matrix(&layer.p), q: matrix(&layer.q) })
    }

    /// The first `depth` layers of per-layer parameters; looped ones as they are.
    pub(crate) fn truncated(mut self, depth: usize) -> Self {
        self.layers.truncate(depth.saturating_mul(self.model.heads().len()));
        self
    }

    /// Checks that these parameters can run `depth` layers on `dimension` features.
    pub(crate) fn check_fit(&self, dimension: usize, depth: usize) -> Result<()> {
        check_depth(depth)?;
        if let Some(layers) = self.depth().filter(|layers| *layers < depth) {
            return Err(Error::input(format!(
                "the parameters have {layers} layers, so they cannot run to depth {depth}; leave the depth out"
            )));
        }
        let own = self.dimension();
        if own != dimension {
            let [size, needed] = [own, dimension].map(|features| self.model.layout().size(features));
            return Err(Error::input(format!(
                "the features do not fit θ: the task has d = {dimension} features, which need {needed}×{needed} matrices, but P and Q are {size}×{size}; give every task d = {own}"
            )));
        }
        Ok(())
    }
}

impl<T: Ring> Params<T> {
    /// Adds `factor` times `other`, entry by entry.
    pub(crate) fn add_scaled(&mut self, other: &Self, factor: &T) {
        for (totals, terms) in self.slices_mut().zip(other.slices()) {
            totals.iter_mut().zip(terms).for_each(|(total, term)| total.add_times(term, factor));
        }
    }

    /// Turns an update of each copy of a tied matrix into that of the parameter: their sum stands in the
    /// first copy, and the others are 0.
    pub(crate) fn add_up_ties(&mut self) {
        let Some(ties) = self.ties.clone() else { return };
        type Matrix<T> = fn(&mut Layer<T>) -> &mut DMatrix<T>;
        let matrices: [Matrix<T>; 2] = [|layer| &mut layer.p, |layer| &mut layer.q];
        for (matrix, firsts) in matrices.into_iter().zip(ties.iter()) {
            for (place, &first) in firsts.iter().enumerate().take(self.layers.len()) {
                if first != place {
                    let copy = matrix(&mut self.layers[place]);
                    let copy = std::mem::replace(copy, DMatrix::zeros(copy.nrows(), copy.ncols()));
                    *matrix(&mut self.layers[first]) += copy;
                }
            }
        }
    }

    /// Sets every entry that is not free to 0.
    pub(crate) fn keep(&mut self, free: Free) {
        if free == Free::Sparse {
            for Layer { p, q } in &mut self.layers {
                let last = p.nrows() - 1;
                p.rows_mut(0, last).fill(T::zero());
                q.row_mut(last).fill(T::zero());
                q.column_mut(last).fill(T::zero());
            }
        }
    }
}

/// Checks that a depth is positive and within its limit.
pub(super) fn check_depth(depth: usize) -> Result<()> {
    if depth == 0 {
        return Err(Error::input("the depth is 0; give at least one layer"));
    }
    limits::at_most(depth, limits::DEPTH, "layers", "use fewer")
}
