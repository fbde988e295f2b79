//! Parameters of any size, written as a table of blocks.

use nalgebra::DMatrix;

use super::{Layer, Model, Params, Rows};
use crate::error::{Error, Result};
use crate::limits;
use crate::number::{Rational, Ring};

/// The matrices of one layer of a model: 0, but for some blocks that are multiples of the identity.
///
/// ```
/// use ictd::model::{Model, Table};
/// let td = Table::new(Model::standard()).p("reward", "reward", 1).q("phi", "phi", -1).q("phi", "next", 1);
/// assert_eq!(td.looped(3)?, ictd::Params::td(3)?);
/// # Ok::<(), ictd::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    pub(super) model: Model,
    entries: Vec<Entry>,
    /// The head that the next entries belong to.
    head: usize,
}

#[derive(Clone, Debug, PartialEq)]
struct Entry {
    head: usize,
    matrix: Matrix,
    row: String,
    column: String,
    factor: Rational,
    unit: Unit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Matrix {
    P,
    Q,
}

/// What the factor of a block multiplies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Unit {
    Identity,
    /// Cᵀ.
    Preconditioner,
    /// γI.
    Discount,
}

/// What a table leaves open.
pub(super) struct Filling<'a> {
    pub dimension: usize,
    /// C, which is I unless given.
    pub preconditioner: Option<&'a DMatrix<Rational>>,
    pub discount: Option<&'a Rational>,
    /// The c of (cP, Q/c).
    pub scale: &'a Rational,
}

impl Table {
    /// The table of zeros. Its entries belong to the first head, until [`head`](Self::head) is called.
    pub fn new(model: Model) -> Self {
        Self { model, entries: Vec::new(), head: 0 }
    }

    /// Makes the entries that follow belong to head number `head`, counted from 0.
    pub fn head(self, head: usize) -> Self {
        Self { head, ..self }
    }

    /// Adds `factor`·I to P, so that the head writes that much of the sources' block `column` to the
    /// target's block `row`.
    pub fn p(self, row: &str, column: &str, factor: impl Into<Rational>) -> Self {
        self.with(Matrix::P, row, column, factor.into(), Unit::Identity)
    }

    /// Adds `factor`·I to Q, so that the score gains that much of the product of the source's block
    /// `row` and the target's block `column`.
    pub fn q(self, row: &str, column: &str, factor: impl Into<Rational>) -> Self {
        self.with(Matrix::Q, row, column, factor.into(), Unit::Identity)
    }

    /// The looped parameters for `dimension` features.
    pub fn looped(&self, dimension: usize) -> Result<Params> {
        let filling = Filling { dimension, preconditioner: None, discount: None, scale: &1.into() };
        Params::of_model(self.model.clone(), self.heads(&filling, &Rational::clone)?, true)
    }

    pub(super) fn with(
        mut self,
        matrix: Matrix,
        row: &str,
        column: &str,
        factor: Rational,
        unit: Unit,
    ) -> Self {
        self.entries.push(Entry {
            head: self.head,
            matrix,
            row: row.into(),
            column: column.into(),
            factor,
            unit,
        });
        self
    }

    pub(super) fn uses(&self, unit: Unit) -> bool {
        self.entries.iter().any(|entry| entry.unit == unit)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Each head's matrices. Only the entries that are not 0 go through `convert`.
    pub(super) fn heads<T: Ring>(
        &self,
        filling: &Filling<'_>,
        convert: &dyn Fn(&Rational) -> T,
    ) -> Result<Vec<Layer<T>>> {
        let (layout, count, dimension) = (self.model.layout(), self.model.heads().len(), filling.dimension);
        limits::at_most(dimension, limits::FEATURES, "features", "project them onto fewer")?;
        let size = layout.size(dimension);
        limits::at_most(
            2 * count * size * size,
            limits::HELD_NUMBERS,
            "numbers in a layer",
            "use fewer features",
        )?;
        let zeros = || DMatrix::zeros(size, size);
        let mut heads: Vec<Layer<T>> = (0..count).map(|_| Layer { p: zeros(), q: zeros() }).collect();
        for Entry { head, matrix, row, column, factor, unit } in &self.entries {
            let height: Rows = layout.block(row)?.rows;
            if height != layout.block(column)?.rows {
                return Err(Error::input(format!(
                    "the blocks `{row}` and `{column}` differ in height, so no multiple of I fits between them"
                )));
            }
            let missing =
                || Error::input(format!("there is no head {head}; the model has {count}, counted from 0"));
            let head = heads.get_mut(*head).ok_or_else(missing)?;
            let (matrix, mut factor) = match matrix {
                Matrix::P => (&mut head.p, factor.times(filling.scale)),
                Matrix::Q => (&mut head.q, factor.clone() / filling.scale.clone()),
            };
            if *unit == Unit::Discount {
                let missing = || {
                    Error::input(
                        "the construction holds the discount; add it to the name, as in `softmax-td:gamma=9/10`",
                    )
                };
                factor = factor.times(filling.discount.ok_or_else(missing)?);
            }
            let (rows, columns) = (layout.rows(row, dimension)?, layout.rows(column, dimension)?);
            let mut block = matrix.view_range_mut(rows.clone(), columns);
            match filling.preconditioner.filter(|_| *unit == Unit::Preconditioner) {
                Some(given) => block += given.transpose().map(|entry| convert(&entry.times(&factor))),
                None => {
                    let factor = convert(&factor);
                    (0..rows.len()).for_each(|index| block[(index, index)] += factor.clone());
                }
            }
        }
        Ok(heads)
    }
}
