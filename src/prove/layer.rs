//! The prompt and one layer, as arrays of unknown size.
//!
//! A block is held with a row for each of the prompt's columns, so it is N×rows in the context and 1×rows in the
//! query. `model/literal.rs` is the definition that this follows, and the tests compare the two.

use std::fmt;

use super::expr::{Axis, Binary, Expr, Input, Op, Unary};
use super::theorem::{Entry, Matrices, Theorem};
use crate::error::Result;
use crate::model::{Activation, Block, Content, Head, Layout, Mask, Model};
use crate::number::Rational;

/// The two kinds of column of a prompt.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Column {
    /// Any of the context's columns.
    Context,
    /// The last column.
    Query,
}

impl Column {
    pub(super) const BOTH: [Self; 2] = [Self::Context, Self::Query];

    /// The columns of this kind.
    pub(super) fn axis(self) -> Axis {
        if self == Self::Context { Axis::Columns } else { Axis::Fixed(1) }
    }

    /// The shape in which an author gives a block of this height: axes of length 1 are left out.
    pub(super) fn shape(self, height: Axis) -> Vec<Axis> {
        [self.axis(), height].into_iter().filter(|axis| *axis != Axis::Fixed(1)).collect()
    }
}

impl fmt::Display for Column {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(if *self == Self::Context { "the context" } else { "the query" })
    }
}

/// What each block of a prompt holds, in the shapes in which an author gives them.
pub struct Contents<'a> {
    layout: &'a Layout,
    /// For each block, its value in the context and in the query.
    values: Vec<[Expr; 2]>,
}

impl<'a> Contents<'a> {
    pub fn new(layout: &'a Layout, value: impl Fn(&Block, Column) -> Result<Expr>) -> Result<Self> {
        let both = |block| Ok([value(block, Column::Context)?, value(block, Column::Query)?]);
        Ok(Self { layout, values: layout.blocks().iter().map(both).collect::<Result<_>>()? })
    }

    /// The prompt that the first layer gets.
    pub fn first(layout: &'a Layout) -> Result<Self> {
        Self::new(layout, first_value)
    }

    /// The prompt at any state, if the theorem is right.
    pub fn claimed(theorem: &'a Theorem) -> Result<Self> {
        Self::new(theorem.model.layout(), |block, column| {
            let listed = if column == Column::Context { &theorem.context } else { &theorem.query };
            let held = listed.iter().find(|held| held.block == block.name);
            held.map_or_else(|| first_value(block, column), |held| Ok(held.value.clone()))
        })
    }

    /// The value of a block, as an author gives it.
    pub fn value(&self, block: &str, column: Column) -> &Expr {
        let position = self.layout.blocks().iter().position(|known| known.name == block);
        &self.values[position.expect("a theorem's blocks are in its layout")][column as usize]
    }

    /// The value, in a shape that broadcasts to the one that is also given: a row for each column of this kind.
    fn rows(&self, block: &str, column: Column) -> Result<(Expr, [Axis; 2])> {
        let (value, height) = (self.value(block, column), self.layout.block(block)?.rows.into());
        let is_column = height == Axis::Fixed(1) && value.shape().len() == 1;
        Ok((if is_column { value.new_axis(1)? } else { value.clone() }, [column.axis(), height]))
    }

    /// The block, with a row for each column of this kind.
    pub fn matrix(&self, block: &str, column: Column) -> Result<Expr> {
        let (value, shape) = self.rows(block, column)?;
        if value.shape() == shape {
            return Ok(value);
        }
        value.binary(Binary::Multiply, &Expr::leaf(Op::Constant(1.into()), &shape))
    }

    /// The scores S = XᵀQZ for the context and for the query, with a row for each source and a column for each target.
    pub fn scores(&self, matrices: &Matrices) -> Result<[Expr; 2]> {
        Ok([self.scores_for(matrices, Column::Context)?, self.scores_for(matrices, Column::Query)?])
    }

    fn scores_for(&self, matrices: &Matrices, targets: Column) -> Result<Expr> {
        let part = |entry: &Entry| {
            let read = self.times_transpose(entry, targets)?;
            self.matrix(&entry.row, Column::Context)?.matmul(&read.transpose()?)
        };
        let parts: Vec<Expr> = matrices.q.iter().map(part).collect::<Result<_>>()?;
        Ok(total(&parts)?
            .unwrap_or_else(|| Expr::leaf(Op::Constant(0.into()), &[Axis::Columns, targets.axis()])))
    }

    /// What each head that writes to `block` adds to it, with a row for each target of the heads' `shares`.
    pub fn additions(&self, heads: &[Matrices], shares: &[Expr], block: &str) -> Result<Vec<(usize, Expr)>> {
        let mut additions = Vec::new();
        for (head, matrices) in heads.iter().enumerate() {
            if let Some(offered) = self.offered(matrices, block)? {
                additions.push((head, shares[head].matmul(&offered)?));
            }
        }
        Ok(additions)
    }

    /// The rows of PX that belong to `block`, with a row for each source; `None` if P has no block there.
    pub fn offered(&self, matrices: &Matrices, block: &str) -> Result<Option<Expr>> {
        let entries = matrices.p.iter().filter(|entry| entry.row == block);
        total(&entries.map(|entry| self.times_transpose(entry, Column::Context)).collect::<Result<Vec<_>>>()?)
    }

    /// The block that `entry` reads, in the columns of this kind, times the transpose of the entry.
    fn times_transpose(&self, entry: &Entry, column: Column) -> Result<Expr> {
        let read = self.matrix(&entry.column, column)?;
        match as_matrix(self.layout, entry)? {
            number if number.shape().is_empty() => number.binary(Binary::Multiply, &read),
            matrix => read.matmul(&matrix.transpose()?),
        }
    }
}

/// The [`shares`] of each head of the model, from the scores of each.
pub fn shares_of_heads(model: &Model, scores: &[[Expr; 2]], targets: Column) -> Result<Vec<Expr>> {
    model.heads().iter().zip(scores).map(|(head, scores)| shares(head, scores, targets)).collect()
}

/// The head's MA for the targets of this kind, transposed: the share of each column's value that a target gets.
///
/// `scores` has the head's scores for the context and for the query.
fn shares(head: &Head, scores: &[Expr; 2], targets: Column) -> Result<Expr> {
    let weights = Expr::input(Input::Weights).new_axis(1)?;
    let powers = |targets: Column| scores[targets as usize].unary(Unary::Exp);
    let activated = match head.activation {
        Activation::Softmax => {
            let powers = powers(targets)?;
            powers.binary(Binary::Divide, &weights.binary(Binary::Multiply, &powers)?.sum(0)?)?
        }
        Activation::RowSoftmax => {
            let of_context = powers(Column::Context)?.sum(1)?.new_axis(1)?;
            powers(targets)?
                .binary(Binary::Divide, &of_context.binary(Binary::Add, &powers(Column::Query)?)?)?
        }
        pointwise => activate(pointwise, &scores[targets as usize])?,
    };
    let attention = weights.binary(Binary::Multiply, &activated)?;
    if head.mask == Mask::Plain { attention } else { mask(&head.mask)?.matmul(&attention)? }.transpose()
}

/// A block of P or Q as a number that multiplies I, or as a matrix.
pub fn as_matrix(layout: &Layout, entry: &Entry) -> Result<Expr> {
    let is_one_row = Axis::from(layout.block(&entry.row)?.rows) == Axis::Fixed(1);
    match entry.value.shape() {
        [_] => entry.value.new_axis(usize::from(!is_one_row)),
        _ => Ok(entry.value.clone()),
    }
}

/// The N×N matrix of a mask.
pub fn mask(mask: &Mask) -> Result<Expr> {
    let square = |op| Expr::leaf(op, &[Axis::Columns; 2]);
    match mask {
        Mask::Plain => Ok(square(Op::Eye)),
        Mask::Trace(lambda) => Ok(square(Op::Trace(lambda.clone()))),
        Mask::Centred => {
            square(Op::Eye).binary(Binary::Subtract, &Expr::input(Input::RunningMean).transpose()?)
        }
    }
}

pub fn first_value(block: &Block, column: Column) -> Result<Expr> {
    let input = Expr::input;
    Ok(match if column == Column::Context { block.context } else { block.query } {
        Content::Zero => 0.into(),
        Content::One => 1.into(),
        Content::Features => input(if column == Column::Context { Input::Phi } else { Input::Query }),
        Content::NextFeatures => input(Input::PhiNext),
        Content::DiscountedNextFeatures => {
            input(Input::Gamma).binary(Binary::Multiply, &input(Input::PhiNext))?
        }
        Content::Reward => input(Input::Rewards),
        Content::DiscountedScore => {
            input(Input::Discounts).new_axis(1)?.binary(Binary::Multiply, &input(Input::Scores))?
        }
        Content::Given => Expr::leaf(Op::Given(block.name.clone()), &column.shape(block.rows.into())),
    })
}

/// An activation that acts on each score alone.
pub fn activate(activation: Activation, scores: &Expr) -> Result<Expr> {
    let positive = scores.binary(Binary::Maximum, &0.into())?;
    let negative = scores.binary(Binary::Subtract, &positive)?;
    let below = match activation {
        Activation::Linear => return Ok(scores.clone()),
        Activation::Tanh => return scores.unary(Unary::Tanh),
        Activation::Relu => return Ok(positive),
        Activation::LeakyRelu => negative,
        Activation::Elu | Activation::Selu => {
            negative.unary(Unary::Exp)?.binary(Binary::Subtract, &1.into())?
        }
        Activation::Softmax | Activation::RowSoftmax => unreachable!("a softmax acts on many scores"),
    };
    // The activation's two constants are its slopes at 1 and, from below, at 0.
    let pointwise = activation.pointwise(&Rational::clone).expect("it acts on each score alone");
    let scaled =
        |part: &Expr, at: i64| Expr::number(pointwise.at(&at.into())?.1).binary(Binary::Multiply, part);
    scaled(&positive, 1)?.binary(Binary::Add, &scaled(&below, 0)?)
}

/// The sum of some arrays, by halves, so that it is not nested deeply.
pub fn total(parts: &[Expr]) -> Result<Option<Expr>> {
    if parts.len() < 2 {
        return Ok(parts.first().cloned());
    }
    let (first, second) = parts.split_at(parts.len() / 2);
    total(first)?.zip(total(second)?).map(|(first, second)| first.binary(Binary::Add, &second)).transpose()
}
