//! The symbols with which a theorem is stated in Rust.

use std::cell::RefCell;
use std::ops::{Add, Div, Mul, Neg, Sub};
use std::panic::Location;

use super::draft::{Draft, Runs};
use super::expr::{Axis, Binary, Expr, Input, Unary};
use super::theorem::Theorem;
use crate::error::{Error, Result};
use crate::model::Model;
use crate::number::Rational;

/// What a theorem's function is given: the context, the query, and the means to make more symbols.
#[derive(Debug)]
pub struct Symbols {
    draft: RefCell<Draft>,
    arrays: RefCell<Vec<Expr>>,
    first_error: RefCell<Option<Error>>,
}

/// A number or an array of unknown size. It takes `+ - * /` entry by entry, with NumPy's broadcasting.
///
/// Shapes that do not fit make [`Theorem::new`] fail, with the line of the operation.
#[derive(Clone, Copy, Debug)]
pub struct Symbol<'x> {
    symbols: &'x Symbols,
    slot: usize,
}

impl Theorem {
    /// The theorem that `statement` makes about `model`, for any context.
    pub fn new(name: &str, model: &Model, statement: impl FnOnce(&Symbols) -> Runs) -> Result<Self> {
        let draft = RefCell::new(Draft::new(model)?);
        let symbols = Symbols { draft, arrays: RefCell::default(), first_error: RefCell::default() };
        let runs = statement(&symbols);
        match symbols.first_error.into_inner() {
            Some(error) => Err(error),
            None => symbols.draft.into_inner().finish(name, runs).map_err(|error| error.at(name)),
        }
    }
}

impl Symbols {
    /// The features φ of the context's columns, N×d.
    pub fn phi(&self) -> Symbol<'_> {
        self.input(Input::Phi)
    }

    /// Their next features φ′, N×d and not discounted.
    pub fn phi_next(&self) -> Symbol<'_> {
        self.input(Input::PhiNext)
    }

    /// Their N rewards.
    pub fn rewards(&self) -> Symbol<'_> {
        self.input(Input::Rewards)
    }

    /// Their N weights.
    pub fn weights(&self) -> Symbol<'_> {
        self.input(Input::Weights)
    }

    /// The d features of the query.
    pub fn query(&self) -> Symbol<'_> {
        self.input(Input::Query)
    }

    /// The discount γ.
    pub fn gamma(&self) -> Symbol<'_> {
        self.input(Input::Gamma)
    }

    /// The policy's score g in each column, N×d and not discounted.
    pub fn scores(&self) -> Symbol<'_> {
        self.input(Input::Scores)
    }

    /// γ^j for each column j, counted from 0.
    pub fn discounts(&self) -> Symbol<'_> {
        self.input(Input::Discounts)
    }

    /// The N×N matrix that takes a vector to the means of its entries so far.
    pub fn running_mean(&self) -> Symbol<'_> {
        self.input(Input::RunningMean)
    }

    /// The N×N mask of head number `head`.
    #[track_caller]
    pub fn mask(&self, head: usize) -> Symbol<'_> {
        self.keep(self.draft.borrow().mask(head))
    }

    /// The numbers that the query is given in `block`.
    #[track_caller]
    pub fn given(&self, block: &str) -> Symbol<'_> {
        self.keep(self.draft.borrow().given(block))
    }

    /// A number that may have any value.
    #[track_caller]
    pub fn number(&self, name: &str) -> Symbol<'_> {
        self.matrix(name, &[])
    }

    /// A vector or matrix that may have any entries.
    #[track_caller]
    pub fn matrix(&self, name: &str, shape: &[Axis]) -> Symbol<'_> {
        self.keep(self.draft.borrow_mut().parameter(name, shape))
    }

    /// A state of the algorithm, which starts at `start`.
    #[track_caller]
    pub fn state(&self, name: &str, shape: &[Axis], start: impl Into<Expr>) -> Symbol<'_> {
        self.keep(self.draft.borrow_mut().state(name, shape, start.into()))
    }

    /// The identity matrix.
    #[track_caller]
    pub fn eye(&self, axis: Axis) -> Symbol<'_> {
        self.keep(Draft::eye(axis))
    }

    /// An array of ones.
    #[track_caller]
    pub fn ones(&self, shape: &[Axis]) -> Symbol<'_> {
        self.keep(Draft::full(shape, 1.into()))
    }

    /// The number d or N.
    pub fn size(&self, axis: Axis) -> Symbol<'_> {
        self.keep(Ok(Draft::length(axis)))
    }

    fn input(&self, input: Input) -> Symbol<'_> {
        self.keep(Ok(Expr::input(input)))
    }

    /// After a failure the function goes on with a stand-in, and only the first failure is reported.
    #[track_caller]
    fn keep(&self, made: Result<Expr>) -> Symbol<'_> {
        let place = Location::caller();
        let array = made.unwrap_or_else(|error| {
            let located = error.at(format!("{}, line {}", place.file(), place.line()));
            self.first_error.borrow_mut().get_or_insert(located);
            0.into()
        });
        let mut arrays = self.arrays.borrow_mut();
        arrays.push(array);
        Symbol { symbols: self, slot: arrays.len() - 1 }
    }
}

impl Symbol<'_> {
    /// The matrix product, as NumPy's `@`.
    #[track_caller]
    pub fn dot(self, other: Self) -> Self {
        self.symbols.keep(self.expr().matmul(&other.expr()))
    }

    /// The transpose.
    #[track_caller]
    pub fn t(self) -> Self {
        self.symbols.keep(self.expr().transpose())
    }

    /// The same entries with a new axis of length 1, so `new_axis(1)` is NumPy's `[:, None]`.
    #[track_caller]
    pub fn new_axis(self, position: usize) -> Self {
        self.symbols.keep(self.expr().new_axis(position))
    }

    /// The sum over the axis at `position`.
    #[track_caller]
    pub fn sum(self, position: usize) -> Self {
        self.symbols.keep(self.expr().sum(position))
    }

    /// The entries with this `index` on an axis of fixed length.
    #[track_caller]
    pub fn pick(self, position: usize, index: usize) -> Self {
        self.symbols.keep(self.expr().pick(position, index))
    }

    /// exp of each entry.
    #[track_caller]
    pub fn exp(self) -> Self {
        self.symbols.keep(self.expr().unary(Unary::Exp))
    }

    /// tanh of each entry.
    #[track_caller]
    pub fn tanh(self) -> Self {
        self.symbols.keep(self.expr().unary(Unary::Tanh))
    }

    /// Each entry to the power `exponent`.
    #[track_caller]
    pub fn pow(self, exponent: u32) -> Self {
        self.symbols.keep(self.expr().unary(Unary::Power(exponent)))
    }

    /// The larger of the two, entry by entry.
    #[track_caller]
    pub fn max(self, other: impl Into<Expr>) -> Self {
        self.symbols.keep(self.expr().binary(Binary::Maximum, &other.into()))
    }

    /// The same array, which the statement then calls `name`.
    pub fn named(self, name: &str) -> Self {
        self.symbols.draft.borrow_mut().define(name, &self.expr());
        self
    }

    fn expr(self) -> Expr {
        self.symbols.arrays.borrow()[self.slot].clone()
    }
}

impl From<Symbol<'_>> for Expr {
    fn from(symbol: Symbol<'_>) -> Self {
        symbol.expr()
    }
}

impl From<Rational> for Expr {
    fn from(value: Rational) -> Self {
        Self::number(value)
    }
}

impl From<i64> for Expr {
    fn from(value: i64) -> Self {
        Self::number(value.into())
    }
}

impl Neg for Symbol<'_> {
    type Output = Self;

    #[track_caller]
    fn neg(self) -> Self {
        self.symbols.keep(self.expr().unary(Unary::Negate))
    }
}

macro_rules! operator {
    ($trait:ident, $method:ident, $operation:ident) => {
        impl<T: Into<Expr>> $trait<T> for Symbol<'_> {
            type Output = Self;

            #[track_caller]
            fn $method(self, other: T) -> Self {
                self.symbols.keep(self.expr().binary(Binary::$operation, &other.into()))
            }
        }

        impl<'x> $trait<Symbol<'x>> for i64 {
            type Output = Symbol<'x>;

            #[track_caller]
            fn $method(self, other: Symbol<'x>) -> Symbol<'x> {
                other.symbols.keep(Expr::from(self).binary(Binary::$operation, &other.expr()))
            }
        }
    };
}

operator!(Add, add, Add);
operator!(Sub, sub, Subtract);
operator!(Mul, mul, Multiply);
operator!(Div, div, Divide);
