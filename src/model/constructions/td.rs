//! θ^TD(C), and its two relatives on the standard layout.

use nalgebra::DMatrix;

use crate::error::Result;
use crate::limits;
use crate::model::table::{Matrix, Unit};
use crate::model::{Layer, Layout, Model, Params, Table};
use crate::number::{Rational, Real, Ring, inverse, product, transposed};
use crate::task::Solved;

/// Which blocks of Q a construction fills. P is 0 but for a 1 at the bottom right.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Algorithm {
    /// Q's first d rows are [−Cᵀ, Cᵀ, 0].
    Td,
    /// Only the block −Cᵀ.
    OneLayer,
    /// As `Td`, and the next d rows are [Cᵀ, −Cᵀ, 0].
    ResidualGradient,
}

impl Algorithm {
    /// The blocks of Q, each with the sign of its Cᵀ.
    fn blocks(self) -> &'static [(&'static str, &'static str, i64)] {
        let all = &[("phi", "phi", -1), ("phi", "next", 1), ("next", "phi", 1), ("next", "next", -1)];
        match self {
            Self::OneLayer => &all[..1],
            Self::Td => &all[..2],
            Self::ResidualGradient => all,
        }
    }

    pub(super) fn table(self, model: Model, step: &Rational) -> Table {
        self.blocks().iter().fold(
            Table::new(model).p("reward", "reward", 1),
            |table, &(row, column, sign)| {
                table.with(Matrix::Q, row, column, step.times(&sign.into()), Unit::Preconditioner)
            },
        )
    }

    /// The layer with the preconditioner C, in any number type.
    pub fn layer<T: Ring>(self, preconditioner: &DMatrix<T>) -> Layer<T> {
        let (dimension, model) = (preconditioner.nrows(), Model::standard());
        let rows = |name: &str| model.layout().rows(name, dimension).expect("a standard block");
        let (mut layer, corner) = (Layer::zero(dimension), rows("reward").start);
        layer.p[(corner, corner)] = T::one();
        for &(row, column, sign) in self.blocks() {
            let block = if sign < 0 { -preconditioner.transpose() } else { preconditioner.transpose() };
            layer.q.view_range_mut(rows(row), rows(column)).copy_from(&block);
        }
        layer
    }
}

impl<T: Ring> Layer<T> {
    /// The layer of zeros of the standard model, for `dimension` features.
    pub(crate) fn zero(dimension: usize) -> Self {
        let size = Layout::standard_size(dimension);
        Self { p: DMatrix::zeros(size, size), q: DMatrix::zeros(size, size) }
    }

    /// The C of a construction at any scale: minus P's corner times Q's top-left block, transposed.
    pub(crate) fn preconditioner(&self) -> DMatrix<T> {
        let (dimension, corner) = (self.p.nrows() / 2, self.p[self.p.len() - 1].negated());
        DMatrix::from_fn(dimension, dimension, |row, column| corner.times(&self.q[(column, row)]))
    }
}

impl<T: Ring> Params<T> {
    /// Looped θ^TD with unit step, for `dimension` features.
    pub fn td(dimension: usize) -> Result<Self> {
        limits::at_most(dimension, limits::FEATURES, "features", "project them onto fewer")?;
        Self::looped(Algorithm::Td.layer(&DMatrix::identity(dimension, dimension)))
    }
}

/// C = (Φᵀ diag(μ) (I − γT) Φ)⁻¹, with which one layer reaches the TD fixed point, if it exists.
pub fn fixed_point_preconditioner<T: Real>(solved: &Solved<T>) -> Option<DMatrix<T>> {
    let features = solved.task.features();
    let weighted = features.map_with_location(|state, _, entry| entry.times(&solved.query[state]));
    inverse(&product(transposed(&weighted), &(features - &solved.next_features)))
}
