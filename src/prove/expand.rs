//! From an array, as its author wrote it, to the normal form of one of its entries.

use std::collections::HashMap;
use std::rc::Rc;

use num_traits::One;

use super::algebra::{Algebra, Atom, Function, Polynomial, Unknown, constant};
use super::expr::{Axis, Binary, Expr, Op, Unary};
use super::term::{Index, Range};
use super::theorem::State;
use crate::error::Result;
use crate::number::Rational;

/// A place on one axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    /// Any of its d or N places.
    Any(Index),
    /// One place on an axis of fixed length.
    At(usize),
}

/// What the states stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Moment {
    /// Their starts.
    Start,
    /// Any values.
    BeforeStep,
    /// The values that one step makes of those.
    AfterStep,
    /// As `BeforeStep`, but a named node that mentions a state is expanded, as it must be after a step.
    Unstepped,
}

/// A node that is printed by a name.
pub type Named = (Unknown, Expr);

/// One entry of a node: the id of the node, the moment and the places.
type Key = (usize, Moment, Vec<Place>);

pub struct Expander<'a> {
    pub algebra: Algebra<'a>,
    states: &'a [State],
    /// For printing, the nodes that are kept as names and not expanded. A proof expands everything.
    named: Option<&'a [Named]>,
    /// Each entry holds its node, so that no other node can get its id.
    known: HashMap<Key, (Expr, Rc<Polynomial>)>,
}

/// The places that cover an axis: one free index with this number, or each place of a fixed length.
pub fn places(axis: Axis, number: usize) -> Vec<Place> {
    match Range::of(axis) {
        Ok(range) => vec![Place::Any(Index::free(number, range))],
        Err(length) => (0..length).map(Place::At).collect(),
    }
}

impl<'a> Expander<'a> {
    pub fn new(algebra: Algebra<'a>, states: &'a [State], named: Option<&'a [Named]>) -> Self {
        Self { algebra, states, named, known: HashMap::new() }
    }

    /// The entry `at` these places, of `expr` or of a shape that it broadcasts to.
    pub fn entry(&mut self, expr: &Expr, at: &[Place], moment: Moment) -> Result<Rc<Polynomial>> {
        let own = at[at.len() - expr.shape().len()..].iter().zip(expr.shape());
        let at =
            own.map(|(place, axis)| if *axis == Axis::Fixed(1) { Place::At(0) } else { *place }).collect();
        let key = (expr.id(), moment, at);
        if let Some((_, entry)) = self.known.get(&key) {
            return Ok(entry.clone());
        }
        self.algebra.count(1)?;
        let named = self.named.into_iter().flatten().find(|(_, named)| named.id() == expr.id());
        let is_same_as_before =
            || moment == Moment::BeforeStep || !expr.mentions(|op| matches!(op, Op::State(_)));
        let entry = match named.filter(|_| is_same_as_before()) {
            Some((name, _)) => Rc::new(self.unknown(name.clone(), &key.2)?),
            None => self.expand(expr, &key.2, moment)?,
        };
        self.known.insert(key, (expr.clone(), entry.clone()));
        Ok(entry)
    }

    fn expand(&mut self, expr: &Expr, at: &[Place], moment: Moment) -> Result<Rc<Polynomial>> {
        let with = |position: usize, place: Place| [&at[..position], &[place], &at[position..]].concat();
        let computed = match expr.op() {
            Op::State(name) if matches!(moment, Moment::Start | Moment::AfterStep) => {
                let state =
                    self.states.iter().find(|state| state.name == *name).expect("states are declared");
                let value = if moment == Moment::Start { &state.start } else { &state.step };
                return self.entry(value, at, Moment::BeforeStep);
            }
            Op::Transpose(a) => return self.entry(a, &at.iter().rev().copied().collect::<Vec<_>>(), moment),
            Op::NewAxis(a, axis) => return self.entry(a, &[&at[..*axis], &at[axis + 1..]].concat(), moment),
            Op::Pick(a, axis, index) => return self.entry(a, &with(*axis, Place::At(*index)), moment),
            Op::Unary(operation, a) => self.entry(a, at, moment).and_then(|a| self.unary(*operation, &a)),
            Op::Binary(operation, a, b) => {
                let (a, b) = (self.entry(a, at, moment)?, self.entry(b, at, moment)?);
                self.binary(*operation, &a, &b)
            }
            Op::Sum(a, axis) => {
                self.sum(a.shape()[*axis], at, &|this, inner| this.entry(a, &with(*axis, inner), moment))
            }
            Op::MatMul(a, b) => self.sum(b.shape()[0], at, &|this, inner| {
                let (row, column) = at.split_at(a.shape().len() - 1);
                let left = this.entry(a, &[row, &[inner]].concat(), moment)?;
                let right = this.entry(b, &[&[inner], column].concat(), moment)?;
                this.algebra.times(&left, &right).map(Rc::new)
            }),
            _ => self.leaf(expr, at),
        };
        computed.map(Rc::new)
    }

    fn leaf(&mut self, expr: &Expr, at: &[Place]) -> Result<Polynomial> {
        let unknown = match (expr.op(), at) {
            (Op::Constant(value), _) => return Ok(constant(value.clone())),
            (Op::Numbers(entries), _) => {
                let position = at.iter().zip(expr.shape()).fold(0, |position, pair| match pair {
                    (Place::At(index), Axis::Fixed(length)) => position * length + index,
                    _ => unreachable!("an array of numbers has fixed axes"),
                });
                return Ok(constant(entries[position].clone()));
            }
            (Op::Eye, [Place::Any(row), Place::Any(column)]) => {
                return self.algebra.single(Atom::Delta, [*row, *column]);
            }
            (Op::Eye, _) => return Ok(constant(i64::from(at[0] == at[1]).into())),
            (Op::Length(axis), _) => {
                return match Range::of(*axis) {
                    Ok(range) => self.algebra.single(Atom::Length(range), []),
                    Err(length) => Ok(constant((length as i64).into())),
                };
            }
            (Op::Trace(lambda), _) => Unknown::Trace(lambda.clone()),
            (Op::Input(input), _) => Unknown::Input(*input),
            (Op::Given(name), _) => Unknown::Given(name.clone()),
            (Op::Parameter(name), _) => Unknown::Parameter(name.clone()),
            (Op::State(name), _) => Unknown::State(name.clone()),
            _ => unreachable!("an operation is no leaf"),
        };
        self.unknown(unknown, at)
    }

    fn unknown(&mut self, unknown: Unknown, at: &[Place]) -> Result<Polynomial> {
        let fixed = at.iter().map(|place| if let Place::At(index) = place { Some(*index) } else { None });
        let indices =
            at.iter().filter_map(|place| if let Place::Any(index) = place { Some(*index) } else { None });
        self.algebra.single(Atom::Entry(unknown, fixed.collect()), indices)
    }

    fn unary(&mut self, operation: Unary, a: &Polynomial) -> Result<Polynomial> {
        let algebra = &mut self.algebra;
        match operation {
            Unary::Negate => algebra.combination(&[(-Rational::one(), a)]),
            Unary::Exp => algebra.apply(Function::Exp, a),
            Unary::Tanh => algebra.apply(Function::Tanh, a),
            Unary::Power(exponent) => {
                (0..exponent).try_fold(constant(1.into()), |power, _| algebra.times(&power, a))
            }
        }
    }

    fn binary(&mut self, operation: Binary, a: &Polynomial, b: &Polynomial) -> Result<Polynomial> {
        let (algebra, one, half) = (&mut self.algebra, Rational::one, || Rational::new(1, 2));
        match operation {
            Binary::Add => algebra.combination(&[(one(), a), (one(), b)]),
            Binary::Subtract => algebra.combination(&[(one(), a), (-one(), b)]),
            Binary::Multiply => algebra.times(a, b),
            Binary::Divide => {
                algebra.apply(Function::Reciprocal, b).and_then(|inverse| algebra.times(a, &inverse))
            }
            Binary::Maximum if self.named.is_some() => {
                let difference = algebra.combination(&[(one(), a), (-one(), b)])?;
                let excess = algebra.apply(Function::Relu, &difference)?;
                algebra.combination(&[(one(), b), (one(), &excess)])
            }
            Binary::Maximum => {
                let difference = algebra.combination(&[(one(), a), (-one(), b)])?;
                let distance = algebra.apply(Function::Abs, &difference)?;
                algebra.combination(&[(half(), a), (half(), b), (half(), &distance)])
            }
        }
    }

    /// The sum of `body` over an axis, with an index that none of the `outer` places has.
    fn sum(
        &mut self,
        axis: Axis,
        outer: &[Place],
        body: &dyn Fn(&mut Self, Place) -> Result<Rc<Polynomial>>,
    ) -> Result<Polynomial> {
        let is_used = |number: &usize| {
            outer
                .iter()
                .any(|place| matches!(place, Place::Any(index) if usize::from(index.number) == *number))
        };
        let mut total = Polynomial::new();
        for place in places(axis, (0..).take_while(is_used).count()) {
            let part = body(self, place)?;
            match place {
                Place::Any(index) => return self.algebra.sum(&part, index),
                Place::At(_) => self.algebra.add(&mut total, &Rational::one(), &part)?,
            }
        }
        Ok(total)
    }
}
