//! An array of unknown size, kept as the operations that its author wrote.
//!
//! The operations mean what they do in NumPy. The constructors check the shapes, so every [`Expr`] is well formed.

use std::collections::HashSet;
use std::fmt;
use std::sync::Arc;

use crate::error::{Error, Result};
use crate::limits::{ARRAY_AXES, NESTED_OPERATIONS};
use crate::model::Rows;
use crate::number::Rational;

/// The length of one axis of an array.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Axis {
    /// d, the number of features.
    Features,
    /// N, the number of the context's columns.
    Columns,
    /// A known length. An axis of length 1 is repeated to match any other.
    Fixed(usize),
}

/// What a prompt is made from, and the fixed arrays that go with it. Columns are counted from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, strum::VariantArray)]
pub enum Input {
    /// γ, a number.
    Gamma,
    /// The weight of each column, of shape (N).
    Weights,
    /// γ^j for each column j, of shape (N).
    Discounts,
    /// The reward of each column, of shape (N).
    Rewards,
    /// The features φ of each column, of shape (N, d).
    Phi,
    /// The next features φ′ of each column, not discounted, of shape (N, d).
    PhiNext,
    /// The policy's score g of each column, not discounted, of shape (N, d).
    Scores,
    /// The features of the query, of shape (d).
    Query,
    /// Entry (j, i) is 1/(j + 1) for i ≤ j, and else 0. The centred mask is I minus its transpose.
    RunningMean,
}

/// An operation on two arrays, entry by entry, with NumPy's broadcasting.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    Maximum,
}

/// An operation on each entry of an array.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Unary {
    Negate,
    Exp,
    Tanh,
    Power(u32),
}

/// The last operation of an expression. The shape of a leaf is that of its [`Expr`].
#[derive(Clone, Debug)]
pub enum Op {
    /// An array with this number in every entry. A plain number has the shape ().
    Constant(Rational),
    /// An array whose axes are all fixed, row by row.
    Numbers(Vec<Rational>),
    /// The identity matrix.
    Eye,
    /// The length of an axis, as a number.
    Length(Axis),
    /// The N×N mask of TD(λ), with this λ: entry (i, j) is λ^(i−j) for i ≥ j, and else 0.
    Trace(Rational),
    /// A part of the context or the query.
    Input(Input),
    /// The numbers that the query is given in the block of this name.
    Given(String),
    /// A named number or matrix.
    Parameter(String),
    /// A named state of the algorithm.
    State(String),
    /// An operation on each entry.
    Unary(Unary, Expr),
    /// An operation on each pair of entries.
    Binary(Binary, Expr, Expr),
    /// `a @ b`, where each has one or two axes.
    MatMul(Expr, Expr),
    /// `a.T`, which reverses the axes.
    Transpose(Expr),
    /// A new axis of length 1 at this position, so `a[:, None]` has the position 1.
    NewAxis(Expr, usize),
    /// The sum over the axis at this position.
    Sum(Expr, usize),
    /// The entries with one index on a fixed axis: the position of the axis, and then the index.
    Pick(Expr, usize, usize),
}

/// An array, as a graph of operations. A clone is the same node.
#[derive(Clone, Debug)]
pub struct Expr(Arc<Node>);

#[derive(Debug)]
struct Node {
    op: Op,
    shape: Vec<Axis>,
    nesting: usize,
}

impl Input {
    /// Every input.
    pub const ALL: &[Self] = <Self as strum::VariantArray>::VARIANTS;

    /// Its shape.
    pub fn shape(self) -> &'static [Axis] {
        match self {
            Self::Gamma => &[],
            Self::Weights | Self::Discounts | Self::Rewards => &[Axis::Columns],
            Self::Phi | Self::PhiNext | Self::Scores => &[Axis::Columns, Axis::Features],
            Self::Query => &[Axis::Features],
            Self::RunningMean => &[Axis::Columns, Axis::Columns],
        }
    }

    /// The name by which a theorem's function gets it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Gamma => "gamma",
            Self::Weights => "weights",
            Self::Discounts => "discounts",
            Self::Rewards => "rewards",
            Self::Phi => "phi",
            Self::PhiNext => "phi_next",
            Self::Scores => "scores",
            Self::Query => "query",
            Self::RunningMean => "running_mean",
        }
    }
}

impl Op {
    /// The expressions that it is applied to.
    pub fn operands(&self) -> Vec<&Expr> {
        match self {
            Self::Binary(_, a, b) | Self::MatMul(a, b) => vec![a, b],
            Self::Unary(_, a)
            | Self::Transpose(a)
            | Self::NewAxis(a, _)
            | Self::Sum(a, _)
            | Self::Pick(a, _, _) => vec![a],
            _ => Vec::new(),
        }
    }
}

impl Expr {
    /// Its last operation.
    pub fn op(&self) -> &Op {
        &self.0.op
    }

    /// Its axes.
    pub fn shape(&self) -> &[Axis] {
        &self.0.shape
    }

    /// A key that only the clones of this node share, for as long as one of them lives.
    pub fn id(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }

    /// Each node under the `roots` once, after its operands.
    pub fn nodes<'a>(roots: impl IntoIterator<Item = &'a Self>) -> Vec<&'a Self> {
        fn visit<'a>(expr: &'a Expr, seen: &mut HashSet<usize>, nodes: &mut Vec<&'a Expr>) {
            if seen.insert(expr.id()) {
                expr.op().operands().into_iter().for_each(|operand| visit(operand, seen, nodes));
                nodes.push(expr);
            }
        }
        let (mut seen, mut nodes) = (HashSet::new(), Vec::new());
        roots.into_iter().for_each(|root| visit(root, &mut seen, &mut nodes));
        nodes
    }

    /// Whether it is made with an operation that is `wanted`.
    pub(crate) fn mentions(&self, wanted: impl Fn(&Op) -> bool) -> bool {
        Self::nodes([self]).into_iter().any(|node| wanted(node.op()))
    }

    pub(super) fn leaf(op: Op, shape: &[Axis]) -> Self {
        Self(Arc::new(Node { op, shape: shape.to_vec(), nesting: 0 }))
    }

    fn apply(op: Op, shape: Vec<Axis>) -> Result<Self> {
        let nesting = 1 + op.operands().iter().map(|operand| operand.0.nesting).max().unwrap_or(0);
        if nesting > NESTED_OPERATIONS {
            return Err(Error::limit(format!(
                "more than {NESTED_OPERATIONS} operations are nested here; write one step of the algorithm, with no loop over layers"
            )));
        }
        if shape.len() > ARRAY_AXES {
            return Err(Error::limit(format!(
                "an array may have {ARRAY_AXES} axes at most; sum over one first"
            )));
        }
        Ok(Self(Arc::new(Node { op, shape, nesting })))
    }

    /// A plain number.
    pub fn number(value: Rational) -> Self {
        Self::leaf(Op::Constant(value), &[])
    }

    /// A part of the context or the query.
    pub fn input(input: Input) -> Self {
        Self::leaf(Op::Input(input), input.shape())
    }

    /// An array of known numbers, row by row.
    pub fn numbers(lengths: &[usize], entries: Vec<Rational>) -> Result<Self> {
        if entries.is_empty() || lengths.iter().product::<usize>() != entries.len() {
            return Err(Error::input("an array of numbers must be full and not empty"));
        }
        Self::apply(Op::Numbers(entries), lengths.iter().map(|&length| Axis::Fixed(length)).collect())
    }

    /// An operation on each entry.
    pub fn unary(&self, operation: Unary) -> Result<Self> {
        Self::apply(Op::Unary(operation, self.clone()), self.shape().to_vec())
    }

    /// An operation on each pair of entries.
    pub fn binary(&self, operation: Binary, other: &Self) -> Result<Self> {
        let shape = broadcast(self.shape(), other.shape()).ok_or_else(|| {
            Error::input(format!(
                "the shapes {} and {} do not fit entry by entry; transpose one, or give it a new axis as in `a[:, None]`",
                Shape(self.shape()),
                Shape(other.shape())
            ))
        })?;
        Self::apply(Op::Binary(operation, self.clone(), other.clone()), shape)
    }

    /// `self @ other`.
    pub fn matmul(&self, other: &Self) -> Result<Self> {
        let (left, right) = (self.shape(), other.shape());
        let remedy = match (left.len(), right.len()) {
            (0, _) | (_, 0) => "multiply by a number with `*`",
            (3.., _) | (_, 3..) => "with more than two axes, multiply entry by entry and take a sum",
            _ if left.last() != right.first() => {
                "the last axis of the first must be the first of the second, so transpose one or swap them"
            }
            _ => {
                let shape = [&left[..left.len() - 1], &right[1..]].concat();
                return Self::apply(Op::MatMul(self.clone(), other.clone()), shape);
            }
        };
        Err(Error::input(format!(
            "there is no matrix product of the shapes {} and {}; {remedy}",
            Shape(left),
            Shape(right)
        )))
    }

    /// `self.T`.
    pub fn transpose(&self) -> Result<Self> {
        Self::apply(Op::Transpose(self.clone()), self.shape().iter().rev().copied().collect())
    }

    /// The same entries with a new axis of length 1 at `position`.
    pub fn new_axis(&self, position: usize) -> Result<Self> {
        let mut shape = self.shape().to_vec();
        if position > shape.len() {
            return Err(self.no_axis(position));
        }
        shape.insert(position, Axis::Fixed(1));
        Self::apply(Op::NewAxis(self.clone(), position), shape)
    }

    /// The sum over the axis at `position`.
    pub fn sum(&self, position: usize) -> Result<Self> {
        Self::apply(Op::Sum(self.clone(), position), self.shape_without(position)?)
    }

    /// The entries with this `index` on the axis at `position`.
    pub fn pick(&self, position: usize, index: usize) -> Result<Self> {
        let shape = self.shape_without(position)?;
        match self.shape()[position] {
            Axis::Fixed(length) if index < length => {
                Self::apply(Op::Pick(self.clone(), position, index), shape)
            }
            Axis::Fixed(length) => {
                Err(Error::input(format!("there is no index {index} on an axis of length {length}")))
            }
            axis => Err(Error::input(format!(
                "a theorem is about every {axis}, so it cannot pick one entry of that axis; work with whole arrays"
            ))),
        }
    }

    fn shape_without(&self, position: usize) -> Result<Vec<Axis>> {
        let mut shape = self.shape().to_vec();
        if position >= shape.len() {
            return Err(self.no_axis(position));
        }
        shape.remove(position);
        Ok(shape)
    }

    fn no_axis(&self, position: usize) -> Error {
        Error::input(format!("the shape {} has no axis {position}; count from 0", Shape(self.shape())))
    }
}

/// The shape that NumPy gives to an operation on the entries of two arrays, if it has one at every d and N.
pub(crate) fn broadcast(a: &[Axis], b: &[Axis]) -> Option<Vec<Axis>> {
    let (long, short) = if a.len() < b.len() { (b, a) } else { (a, b) };
    let mut shape = long.to_vec();
    for (axis, &other) in shape.iter_mut().rev().zip(short.iter().rev()) {
        match (*axis, other) {
            (Axis::Fixed(1), _) => *axis = other,
            (own, _) if own == other || other == Axis::Fixed(1) => {}
            _ => return None,
        }
    }
    Some(shape)
}

impl From<Rows> for Axis {
    fn from(rows: Rows) -> Self {
        match rows {
            Rows::Features => Self::Features,
            Rows::Fixed(length) => Self::Fixed(length),
        }
    }
}

impl fmt::Display for Axis {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Features => formatter.write_str("d"),
            Self::Columns => formatter.write_str("N"),
            Self::Fixed(length) => write!(formatter, "{length}"),
        }
    }
}

/// Prints a shape, such as `(N, d)`.
pub(crate) struct Shape<'a>(pub &'a [Axis]);

impl fmt::Display for Shape<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let axes: Vec<String> = self.0.iter().map(Axis::to_string).collect();
        write!(formatter, "({})", axes.join(", "))
    }
}
