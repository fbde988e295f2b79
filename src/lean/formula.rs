//! One entry of an array of a theorem, as a Lean term with the operations that its author wrote.
//!
//! An array is a function of its indices. An axis of length 1 has no index, and so needs no broadcasting.

use std::collections::HashMap;

use num_traits::Zero;

use super::syntax::list;
use crate::number::Rational;
use crate::prove::{Axis, Binary, Expr, Input, Op, Unary};

/// How tightly a term holds together, from the loosest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Binding {
    /// `∑ …` or `if …`, which would take in what follows.
    Open,
    Addition,
    Product,
    Negation,
    Power,
    Application,
    Atom,
}

/// A Lean term.
pub struct Term(String, Binding);

impl Term {
    /// Its text, in brackets if it holds together less tightly than `needed`.
    pub fn within(self, needed: Binding) -> String {
        if self.1 < needed { format!("({})", self.0) } else { self.0 }
    }

    pub fn number(value: &Rational) -> Self {
        let text = value.to_string();
        let binding = match () {
            () if text.contains('/') => Binding::Product,
            () if *value < Rational::zero() => Binding::Negation,
            () => Binding::Atom,
        };
        Self(text, binding)
    }

    fn applied<T: AsRef<str>>(function: &str, arguments: impl IntoIterator<Item = T>) -> Self {
        let text = arguments.into_iter().fold(function.to_owned(), |text, next| text + " " + next.as_ref());
        let binding = if text.contains(' ') { Binding::Application } else { Binding::Atom };
        Self(text, binding)
    }
}

/// The type of an index on this axis.
pub fn index_type(axis: Axis) -> String {
    format!("Fin {axis}")
}

/// The type of an array of this shape.
pub fn array_type(shape: &[Axis]) -> String {
    indexed(shape).map(|axis| index_type(axis) + " → ").collect::<String>() + "α"
}

fn indexed(shape: &[Axis]) -> impl Iterator<Item = Axis> {
    shape.iter().copied().filter(|axis| *axis != Axis::Fixed(1))
}

/// The names of the indices that are in scope.
#[derive(Clone, Default)]
pub struct Scope {
    columns: usize,
    rows: usize,
}

impl Scope {
    /// A new index on this axis, or nothing if its length is 1. Columns have j and k, and rows have i, m and n.
    pub fn bind(&mut self, axis: Axis) -> String {
        let (count, letters): (_, &[&str]) = match axis {
            Axis::Fixed(1) => return String::new(),
            Axis::Columns => (&mut self.columns, &["j", "k"]),
            Axis::Features | Axis::Fixed(_) => (&mut self.rows, &["i", "m", "n"]),
        };
        *count += 1;
        letters.get(*count - 1).map_or_else(|| format!("{}{count}", letters[0]), |&letter| letter.into())
    }

    /// A new index for each axis.
    pub fn bind_all(&mut self, shape: &[Axis]) -> Vec<String> {
        shape.iter().map(|&axis| self.bind(axis)).collect()
    }
}

/// What stands for the symbols of a theorem.
#[derive(Default)]
pub struct Formulas {
    /// The function for each named number, matrix or state.
    pub symbols: HashMap<String, String>,
    /// The function for each block that the query is given.
    pub given: HashMap<String, String>,
    /// The function for each node that is not written out, by its id.
    pub defined: HashMap<usize, String>,
}

impl Formulas {
    /// The entry of `expr` at the last of the indices `at`, as NumPy aligns shapes at their ends.
    pub fn entry(&self, expr: &Expr, at: &[String], scope: &Scope) -> Term {
        let at = &at[at.len() - expr.shape().len()..];
        let indices =
            || at.iter().zip(expr.shape()).filter(|(_, axis)| **axis != Axis::Fixed(1)).map(|(at, _)| at);
        let leaf = |function: &str| Term::applied(function, indices());
        if let Some(function) = self.defined.get(&expr.id()) {
            return leaf(function);
        }
        let with =
            |position: usize, index: &str| [&at[..position], &[index.to_owned()], &at[position..]].concat();
        match expr.op() {
            Op::Constant(value) => Term::number(value),
            Op::Numbers(entries) => {
                numbers(entries, &indexed(expr.shape()).zip(indices()).collect::<Vec<_>>())
            }
            Op::Eye if expr.shape()[0] == Axis::Fixed(1) => Term::number(&1.into()),
            Op::Eye => Term(format!("if {} = {} then 1 else 0", at[0], at[1]), Binding::Open),
            Op::Length(axis) => Term(format!("({axis} : α)"), Binding::Atom),
            Op::Trace(decay) => leaf(&format!("decayed {}", Term::number(decay).within(Binding::Atom))),
            Op::Input(Input::Discounts) => Term(format!("x.gamma ^ {}.val", at[0]), Binding::Power),
            Op::Input(Input::RunningMean) => leaf("runningMean"),
            Op::Input(input) => leaf(&format!("x.{}", input.name())),
            Op::Given(block) => leaf(&self.given[block]),
            Op::Parameter(name) | Op::State(name) => leaf(&self.symbols[name]),
            Op::Unary(operation, a) => unary(*operation, self.entry(a, at, scope)),
            Op::Binary(operation, a, b) => {
                binary(*operation, self.entry(a, at, scope), self.entry(b, at, scope))
            }
            Op::MatMul(a, b) => {
                let (of_a, of_b) = at.split_at(a.shape().len() - 1);
                summed(b.shape()[0], scope, |index, scope| {
                    let index = [index.to_owned()];
                    let (of_a, of_b) = ([of_a, &index].concat(), [&index, of_b].concat());
                    binary(Binary::Multiply, self.entry(a, &of_a, scope), self.entry(b, &of_b, scope))
                })
            }
            Op::Transpose(a) => self.entry(a, &at.iter().rev().cloned().collect::<Vec<_>>(), scope),
            Op::NewAxis(a, position) => {
                self.entry(a, &[&at[..*position], &at[position + 1..]].concat(), scope)
            }
            Op::Sum(a, position) => summed(a.shape()[*position], scope, |index, scope| {
                self.entry(a, &with(*position, index), scope)
            }),
            Op::Pick(a, position, index) => {
                let index = format!("({index} : {})", index_type(a.shape()[*position]));
                self.entry(a, &with(*position, &index), scope)
            }
        }
    }
}

fn summed(axis: Axis, scope: &Scope, body: impl FnOnce(&str, &Scope) -> Term) -> Term {
    let mut scope = scope.clone();
    let index = scope.bind(axis);
    let body = body(&index, &scope);
    if index.is_empty() {
        return body;
    }
    Term(format!("∑ ({index} : {}), {}", index_type(axis), body.within(Binding::Product)), Binding::Open)
}

/// The entry of an array of known numbers at an index on each axis.
fn numbers(entries: &[Rational], at: &[(Axis, &String)]) -> Term {
    let [(Axis::Fixed(length), index), rest @ ..] = at else { return Term::number(&entries[0]) };
    let parts = entries.chunks(entries.len() / length).map(|part| numbers(part, rest).0);
    Term::applied("vector", [&list(parts), *index])
}

fn unary(operation: Unary, a: Term) -> Term {
    match operation {
        // Two minus signs in a row would start a comment, so a negation within one gets brackets.
        Unary::Negate => Term(format!("-{}", a.within(Binding::Application)), Binding::Negation),
        Unary::Exp => Term::applied("x.exp", [a.within(Binding::Atom)]),
        Unary::Tanh => Term::applied("x.tanh", [a.within(Binding::Atom)]),
        Unary::Power(power) => Term(format!("{} ^ {power}", a.within(Binding::Application)), Binding::Power),
    }
}

fn binary(operation: Binary, a: Term, b: Term) -> Term {
    let (sign, own, right) = match operation {
        Binary::Add => ('+', Binding::Addition, Binding::Product),
        Binary::Subtract => ('-', Binding::Addition, Binding::Product),
        Binary::Multiply => ('*', Binding::Product, Binding::Negation),
        Binary::Divide => ('/', Binding::Product, Binding::Negation),
        Binary::Maximum => return Term::applied("larger", [a, b].map(|term| term.within(Binding::Atom))),
    };
    Term(format!("{} {sign} {}", a.within(own), b.within(right)), own)
}
