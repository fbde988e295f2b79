//! The parameters θ, and anything else of their shape, such as an update.

use nalgebra::DMatrix;

use crate::error::{Error, Result};
use crate::limits;
use crate::number::{Rational, Ring};

/// The matrices of one layer, Z ← Z + P Z M Zᵀ Q Z. Each is D×D with D = 2d + 1.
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
    pub(crate) layers: Vec<Layer<T>>,
    pub(crate) looped: bool,
    pub(crate) attention: Attention,
}

/// The masks and heads of a layer. The NEU is defined for `Plain` alone.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Attention {
    /// One head, and the diagonal mask of the context's weights.
    #[default]
    Plain,
    /// The mask M_ij = λ^(i−j)·weight for i ≥ j, with this λ.
    Trace(Rational),
    /// No γ, an extra memory row, and two heads that write to it.
    AverageReward,
}

/// The entries of θ that training may change, and so the entries that the NEU sums over.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Free {
    /// Every entry.
    #[default]
    All,
    /// P's last row and Q's top-left 2d×2d block.
    Sparse,
}

impl<T: Ring> Layer<T> {
    /// The layer of zeros for `dimension` features.
    pub(crate) fn zero(dimension: usize) -> Self {
        let zeros = DMatrix::zeros(2 * dimension + 1, 2 * dimension + 1);
        Self { p: zeros.clone(), q: zeros }
    }

    /// (cP, Q/c), given c and 1/c.
    pub(crate) fn rescaled(&self, for_p: &T, for_q: &T) -> Self {
        Self { p: self.p.map(|entry| entry.times(for_p)), q: self.q.map(|entry| entry.times(for_q)) }
    }
}

impl<T: nalgebra::Scalar> Params<T> {
    /// One P and Q that all layers share.
    pub fn looped(layer: Layer<T>) -> Result<Self> {
        Self::checked(vec![layer], true)
    }

    /// A P and Q for each layer, first layer first.
    pub fn per_layer(layers: Vec<Layer<T>>) -> Result<Self> {
        Self::checked(layers, false)
    }

    fn checked(layers: Vec<Layer<T>>, looped: bool) -> Result<Self> {
        let size = layers
            .first()
            .ok_or_else(|| Error::input("P and Q have no layers; give at least one"))?
            .p
            .nrows();
        limits::at_most(layers.len(), limits::DEPTH, "layers", "use fewer")?;
        limits::at_most(size / 2, limits::FEATURES, "features", "project them onto fewer")?;
        for (index, Layer { p, q }) in layers.iter().enumerate() {
            if size < 3 || size % 2 == 0 || p.shape() != (size, size) || q.shape() != (size, size) {
                let ((a, b), (c, d)) = (p.shape(), q.shape());
                let error = Error::input(format!(
                    "P is {a}×{b} and Q is {c}×{d}; all must be D×D with the same D = 2d+1, for d ≥ 1 features"
                ));
                return Err(if looped { error } else { error.at(format!("layer {index}")) });
            }
        }
        Ok(Self { layers, looped, attention: Attention::Plain })
    }

    /// The number of features, d.
    pub fn dimension(&self) -> usize {
        self.layers[0].p.nrows() / 2
    }

    /// The depth of per-layer parameters; `None` if they are looped.
    pub fn depth(&self) -> Option<usize> {
        (!self.looped).then_some(self.layers.len())
    }

    /// The distinct layers: just one if they are looped.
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

    /// The matrices that layer number `layer` uses.
    pub(crate) fn layer(&self, layer: usize) -> &Layer<T> {
        &self.layers[if self.looped { 0 } else { layer }]
    }

    pub(crate) fn layer_mut(&mut self, layer: usize) -> &mut Layer<T> {
        &mut self.layers[if self.looped { 0 } else { layer }]
    }

    /// The same shape, with each layer converted.
    pub(crate) fn map_layers<U>(&self, convert: impl FnMut(&Layer<T>) -> Layer<U>) -> Params<U> {
        Params {
            layers: self.layers.iter().map(convert).collect(),
            looped: self.looped,
            attention: self.attention.clone(),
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
        self.layers.truncate(depth);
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
            let (size, needed) = (2 * own + 1, 2 * dimension + 1);
            return Err(Error::input(format!(
                "the features do not fit θ: the task has d = {dimension} features, which need {needed}×{needed} matrices, but P and Q are {size}×{size}; give every task {own} features"
            )));
        }
        Ok(())
    }
}

impl<T: Ring> Params<T> {
    /// Sets every entry that is not free to 0.
    pub(crate) fn keep(&mut self, free: Free) {
        if free == Free::Sparse {
            let last = 2 * self.dimension();
            for Layer { p, q } in &mut self.layers {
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
