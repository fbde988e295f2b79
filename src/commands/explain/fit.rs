//! The nearest layer in which each block of P and Q is xI + x′·11ᵀ. Such a layer has a formula for every d.

use nalgebra::DMatrix;
use num_traits::{One, Zero};

use crate::control::Control;
use crate::error::Result;
use crate::model::{Layer, Layout, Model};
use crate::number::{Rational, Ring, Rounding, sum};
use crate::prove::{Axis, Binary, Draft, Explanation, Expr, Runs, Theorem};

/// The significant digits of a fitted number. The fit is what is printed, so they also count in its MSVE.
const DIGITS: usize = 5;

/// xI + x′·11ᵀ. A block that is not square has no x, and one of a single entry has no x′.
#[derive(Clone, Debug, PartialEq)]
pub struct Pattern {
    pub identity: Rational,
    pub ones: Rational,
}

/// One block of P or Q that is not 0.
#[derive(Clone, Debug)]
pub struct Block {
    pub row: String,
    pub column: String,
    pub pattern: Pattern,
    entries: usize,
}

#[derive(Clone, Debug)]
pub struct Fit {
    pub model: Model,
    pub dimension: usize,
    /// For each head, the blocks of P and those of Q.
    pub matrices: Vec<[Vec<Block>; 2]>,
}

/// The heads with the scale (cP, Q/c) taken out, so that P's corner is 1, where that changes no output.
pub fn normalised(model: &Model, heads: &[Layer]) -> Vec<Layer> {
    let has_scale = model.is_linear() && *model.layout() == Layout::standard();
    let normalised = |head: &Layer| match &head.p[head.p.len() - 1] {
        corner if has_scale && !corner.is_zero() => {
            head.rescaled(&(Rational::one() / corner.clone()), corner)
        }
        _ => head.clone(),
    };
    heads.iter().map(normalised).collect()
}

fn whole(count: usize) -> Rational {
    (count as i64).into()
}

impl Pattern {
    pub fn zero() -> Self {
        Self { identity: 0.into(), ones: 0.into() }
    }

    /// The least-squares fit of a block, which `has_identity` if its rows and columns are of one kind.
    pub fn of(block: &DMatrix<Rational>, has_identity: bool) -> Self {
        let total = sum(block.iter());
        if !has_identity {
            return Self { identity: 0.into(), ones: total / whole(block.len()) };
        }
        let (size, trace) = (block.nrows(), sum((0..block.nrows()).map(|index| &block[(index, index)])));
        let ones = if size == 1 { 0.into() } else { total.minus(&trace) / whole(size * (size - 1)) };
        Self { identity: trace / whole(size) - ones.clone(), ones }
    }

    pub fn matrix(&self, rows: usize, columns: usize) -> DMatrix<Rational> {
        let diagonal = self.identity.plus(&self.ones);
        DMatrix::from_fn(rows, columns, |row, column| {
            if row == column { &diagonal } else { &self.ones }.clone()
        })
    }

    pub fn scaled(&self, factor: &Rational) -> Self {
        Self { identity: self.identity.times(factor), ones: self.ones.times(factor) }
    }

    /// The block of this shape, for any d.
    pub fn expr(&self, [rows, columns]: [Axis; 2]) -> Result<Expr> {
        if self.ones.is_zero() {
            return Ok(self.identity.clone().into());
        }
        let ones = Draft::full(&[rows, columns], self.ones.clone())?;
        if self.identity.is_zero() {
            return Ok(ones);
        }
        Draft::eye(rows)?.binary(Binary::Multiply, &self.identity.clone().into())?.binary(Binary::Add, &ones)
    }
}

impl Fit {
    pub fn of(model: &Model, heads: &[Layer]) -> Result<Self> {
        let layout = model.layout();
        let dimension = layout.dimension(heads[0].p.nrows()).expect("parameters fit their layout");
        let blocks = |matrix: &DMatrix<Rational>| {
            let mut blocks = Vec::new();
            for row in layout.blocks() {
                for column in layout.blocks() {
                    let (rows, columns) =
                        (layout.rows(&row.name, dimension)?, layout.rows(&column.name, dimension)?);
                    let block = matrix.view_range(rows, columns).into_owned();
                    let (pattern, entries) = (Pattern::of(&block, row.rows == column.rows), block.len());
                    blocks.push(Block {
                        row: row.name.clone(),
                        column: column.name.clone(),
                        pattern,
                        entries,
                    });
                }
            }
            blocks.retain(|block| block.pattern != Pattern::zero());
            Result::<_>::Ok(blocks)
        };
        let matrices =
            heads.iter().map(|head| Ok([blocks(&head.p)?, blocks(&head.q)?])).collect::<Result<_>>()?;
        Ok(Self { model: model.clone(), dimension, matrices })
    }

    /// Whether all its numbers are short enough to print whole.
    pub fn is_short(&self) -> bool {
        let mut patterns = self.matrices.iter().flatten().flatten().map(|block| &block.pattern);
        patterns.all(|own| own.identity.short().is_some() && own.ones.short().is_some())
    }

    /// The fit with its numbers rounded, and without the parts whose operator norm is at most the `tolerance`
    /// times that of the largest multiple of I in their matrix.
    pub fn simplified(&self, tolerance: &Rational) -> Result<Self> {
        let mut simplified = self.clone();
        for blocks in simplified.matrices.iter_mut().flatten() {
            let largest = blocks.iter().map(|block| block.pattern.identity.abs()).max().unwrap_or(0.into());
            let least = largest.times(tolerance).pow(2);
            for Block { pattern, entries, .. } in blocks.iter_mut() {
                for (part, entries) in [(&mut pattern.identity, 1), (&mut pattern.ones, *entries)] {
                    let is_kept = part.pow(2) * whole(entries) > least;
                    *part = if is_kept { part.decimal(DIGITS, Rounding::Nearest).parse()? } else { 0.into() };
                }
            }
            blocks.retain(|block| block.pattern != Pattern::zero());
        }
        Ok(simplified)
    }

    /// Its matrices.
    pub fn heads(&self) -> Result<Vec<Layer>> {
        let (layout, dimension) = (self.model.layout(), self.dimension);
        let matrix = |blocks: &[Block]| {
            let mut matrix = DMatrix::zeros(layout.size(dimension), layout.size(dimension));
            for block in blocks {
                let (rows, columns) =
                    (layout.rows(&block.row, dimension)?, layout.rows(&block.column, dimension)?);
                let entries = block.pattern.matrix(rows.len(), columns.len());
                matrix.view_range_mut(rows, columns).copy_from(&entries);
            }
            Result::<_>::Ok(matrix)
        };
        self.matrices.iter().map(|[p, q]| Ok(Layer { p: matrix(p)?, q: matrix(q)? })).collect()
    }

    /// ‖P − its fit‖/‖P‖ and the same of Q, in the Frobenius norm, each in the head where it is largest.
    pub fn lost(&self, given: &[Layer]) -> Result<[f64; 2]> {
        let squares =
            |matrix: &DMatrix<Rational>| sum(&matrix.iter().map(|entry| entry.pow(2)).collect::<Vec<_>>());
        let share = |given: &DMatrix<Rational>, fitted: &DMatrix<Rational>| match squares(given) {
            norm if norm.is_zero() => 0.0,
            norm => (squares(&(given - fitted)) / norm).to_f64().sqrt(),
        };
        let pairs = given.iter().zip(self.heads()?);
        Ok(pairs.fold([0.0, 0.0], |[p, q], (given, fit)| {
            [share(&given.p, &fit.p).max(p), share(&given.q, &fit.q).max(q)]
        }))
    }

    /// What the layer does.
    pub fn formulas(&self, control: &Control) -> Result<Explanation> {
        let axis = |name: &str| self.model.layout().block(name).map(|block| Axis::from(block.rows));
        let mut runs = Runs::new();
        for (head, [p, q]) in self.matrices.iter().enumerate() {
            runs = runs.head(head);
            for (blocks, set) in [(p, Runs::p as fn(Runs, &str, &str, Expr) -> Runs), (q, Runs::q)] {
                for Block { row, column, pattern, .. } in blocks {
                    runs = set(runs, row, column, pattern.expr([axis(row)?, axis(column)?])?);
                }
            }
        }
        Theorem::new("the fit", &self.model, |_| runs)?.explain(control)
    }
}
