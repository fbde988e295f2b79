//! A theorem's arrays at one size, in numbers. It shares no step with the normal form.

use std::collections::HashMap;

use num_traits::{One, Zero};

use super::algebra::Unknown;
use super::expr::{Axis, Binary, Expr, Input, Op, Unary};
use crate::error::{Error, ErrorKind, Result};
use crate::number::{Field, Number, Rational, Ring, sum};

/// A value for d and for N.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Sizes {
    pub dimension: usize,
    pub length: usize,
}

/// An array of numbers, row by row.
#[derive(Clone, Debug)]
pub struct Array {
    pub lengths: Vec<usize>,
    pub entries: Vec<Number>,
}

/// The values of the leaves at one size.
#[derive(Clone, Debug)]
pub struct Values {
    pub sizes: Sizes,
    pub leaves: HashMap<Unknown, Array>,
}

impl Sizes {
    pub fn of(self, axis: Axis) -> usize {
        match axis {
            Axis::Features => self.dimension,
            Axis::Columns => self.length,
            Axis::Fixed(length) => length,
        }
    }

    pub fn lengths(self, shape: &[Axis]) -> Vec<usize> {
        shape.iter().map(|axis| self.of(*axis)).collect()
    }
}

impl Array {
    pub fn from_fn(lengths: Vec<usize>, mut entry: impl FnMut(&[usize]) -> Result<Number>) -> Result<Self> {
        let (mut at, mut entries) = (vec![0; lengths.len()], Vec::new());
        for position in 0..lengths.iter().product() {
            at.iter_mut().zip(&lengths).rev().fold(position, |rest, (index, length)| {
                *index = rest % length;
                rest / length
            });
            entries.push(entry(&at)?);
        }
        Ok(Self { lengths, entries })
    }

    /// The entry `at` this place, of the array or of a shape that it broadcasts to.
    pub fn get(&self, at: &[usize]) -> &Number {
        let own = at[at.len() - self.lengths.len()..].iter().zip(&self.lengths);
        &self.entries[own.fold(0, |position, (index, length)| position * length + index % length)]
    }
}

impl Values {
    /// The value of each root. A divisor that is not certainly different from 0 is an error.
    pub fn evaluate<'a>(&self, roots: impl IntoIterator<Item = &'a Expr> + Clone) -> Result<Vec<Array>> {
        let mut known: HashMap<usize, Array> = HashMap::new();
        for node in Expr::nodes(roots.clone()) {
            let operands: Vec<&Array> =
                node.op().operands().iter().map(|operand| &known[&operand.id()]).collect();
            let lengths = self.sizes.lengths(node.shape());
            let array = Array::from_fn(lengths.clone(), |at| self.entry(node.op(), &operands, &lengths, at))?;
            known.insert(node.id(), array);
        }
        Ok(roots.into_iter().map(|root| known[&root.id()].clone()).collect())
    }

    fn entry(&self, op: &Op, operands: &[&Array], lengths: &[usize], at: &[usize]) -> Result<Number> {
        let leaf = |unknown: Unknown| self.leaves[&unknown].get(at).clone();
        let with = |position: usize, index: usize| [&at[..position], &[index], &at[position..]].concat();
        Ok(match op {
            Op::Constant(value) => value.clone().into(),
            Op::Numbers(entries) => {
                let position =
                    at.iter().zip(lengths).fold(0, |position, (index, length)| position * length + index);
                entries[position].clone().into()
            }
            Op::Eye => i64::from(at[0] == at[1]).into(),
            Op::Length(axis) => (self.sizes.of(*axis) as i64).into(),
            Op::Trace(lambda) => at[0].checked_sub(at[1]).map_or(0.into(), |lag| lambda.pow(lag).into()),
            Op::Input(Input::RunningMean) => {
                Rational::new(i64::from(at[1] <= at[0]), at[0] as i64 + 1).into()
            }
            Op::Input(Input::Discounts) => self.leaves[&Unknown::Input(Input::Gamma)].entries[0].pow(at[0]),
            Op::Input(input) => leaf(Unknown::Input(*input)),
            Op::Given(name) => leaf(Unknown::Given(name.clone())),
            Op::Parameter(name) => leaf(Unknown::Parameter(name.clone())),
            Op::State(name) => leaf(Unknown::State(name.clone())),
            Op::Unary(operation, _) => unary(*operation, operands[0].get(at)),
            Op::Binary(operation, ..) => binary(*operation, operands[0].get(at), operands[1].get(at))?,
            Op::MatMul(..) => {
                let (row, column) = at.split_at(operands[0].lengths.len() - 1);
                (0..operands[1].lengths[0]).fold(Number::zero(), |total, inner| {
                    let left = operands[0].get(&[row, &[inner]].concat());
                    total + left.times(operands[1].get(&[&[inner], column].concat()))
                })
            }
            Op::Transpose(_) => operands[0].get(&at.iter().rev().copied().collect::<Vec<_>>()).clone(),
            Op::NewAxis(_, axis) => operands[0].get(&[&at[..*axis], &at[axis + 1..]].concat()).clone(),
            Op::Sum(_, axis) => {
                sum((0..operands[0].lengths[*axis]).map(|inner| operands[0].get(&with(*axis, inner))))
            }
            Op::Pick(_, axis, index) => operands[0].get(&with(*axis, *index)).clone(),
        })
    }
}

pub fn unary(operation: Unary, a: &Number) -> Number {
    match operation {
        Unary::Negate => a.negated(),
        Unary::Exp => a.exp(),
        Unary::Tanh => Number::one() - Number::from(2).over(&(a.plus(a).exp() + Number::one())),
        Unary::Power(exponent) => a.pow(exponent as usize),
    }
}

pub fn binary(operation: Binary, a: &Number, b: &Number) -> Result<Number> {
    Ok(match operation {
        Binary::Add => a.plus(b),
        Binary::Subtract => a.minus(b),
        Binary::Multiply => a.times(b),
        Binary::Maximum => a.max(b),
        Binary::Divide if b.compare(&Number::zero())?.is_ne() => a.over(b),
        Binary::Divide => return Err(Error::new(ErrorKind::Undecided, "a divisor is 0")),
    })
}
