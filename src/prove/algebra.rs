//! The normal form of one entry of an array: a sum of terms, each times a fraction.
//!
//! Every rule here keeps the value at all sizes. So equal normal forms have equal values, which is all that
//! `proved` rests on. A function such as exp is an unknown symbol, named by the normal form of its argument.

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use num_traits::{One, Zero};

use super::expr::Input;
use super::layer::Column;
use super::term::{Factor, Index, Order, Range, Term, canonical, indices_of, occurrences};
use super::theorem::Contexts;
use crate::control::Control;
use crate::error::{Error, ErrorKind, Result};
use crate::limits;
use crate::number::{Rational, Ring};

/// A term with fewer factors under its sums than this counts as one, and a longer one as more.
const LINKED_FACTORS: usize = 8;

/// The coefficient of each term. None is 0.
pub type Polynomial = BTreeMap<Term, Rational>;

/// An array about whose entries nothing is known.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Unknown {
    Input(Input),
    Trace(Rational),
    Given(String),
    Parameter(String),
    State(String),
    /// One of the author's definitions, where it is printed by its name.
    Defined(String),
    /// What the block of this name holds, where it is printed by its name.
    Block(String, Column),
    /// The scores of the head with this number for these targets, likewise.
    Score(usize, Column),
}

impl Unknown {
    /// The name by which the author knows it.
    pub fn name(&self) -> String {
        match self {
            Self::Input(input) => input.name().into(),
            Self::Trace(lambda) => format!("trace({lambda})"),
            Self::Given(block) => format!("given({block})"),
            Self::Block(block, _) => format!("Z.{block}"),
            Self::Score(head, _) => format!("score{head}"),
            Self::Parameter(name) | Self::State(name) | Self::Defined(name) => name.clone(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Function {
    Exp,
    Tanh,
    Abs,
    /// max(a, 0), for printing. A proof writes it as (a + |a|)/2.
    Relu,
    /// 1/a. The only rule, 1/(c·a) = (1/c)·(1/a) for a fraction c ≠ 0, also holds if 1/0 is read as 0.
    Reciprocal,
}

/// What may be used about exp and tanh, beyond their being functions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Facts {
    /// Nothing.
    None,
    /// exp 0 = 1 and tanh 0 = 0.
    AtZero,
    /// Also tanh(−a) = −tanh a.
    All,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Atom {
    /// 1 if its two indices are equal, and else 0.
    Delta,
    /// d or N.
    Length(Range),
    /// For each axis of the array, the place on it if its length is fixed. The other axes take the indices.
    Entry(Unknown, Vec<Option<usize>>),
    /// A function of a polynomial, whose free index number k stands for the factor's index at position k.
    Applied(Function, Polynomial),
}

/// The symbols of one proof, and the arithmetic of their polynomials.
pub struct Algebra<'a> {
    /// Each symbol, with the orders of its indices that keep its value.
    symbols: Vec<(Rc<Atom>, Vec<Order>)>,
    numbers: HashMap<Rc<Atom>, usize>,
    /// For each function's symbol, the factors of its argument, with those of the functions within it.
    sizes: HashMap<usize, usize>,
    contexts: Contexts,
    facts: Facts,
    terms_formed: usize,
    most_terms: usize,
    control: &'a Control,
}

pub fn constant(value: Rational) -> Polynomial {
    (!value.is_zero()).then_some((Term::new(), value)).into_iter().collect()
}

/// The sum of polynomials whose terms have been counted already.
pub fn total<'p>(parts: impl IntoIterator<Item = &'p Polynomial>) -> Result<Polynomial> {
    let mut total = Polynomial::new();
    parts
        .into_iter()
        .flatten()
        .try_for_each(|(term, own)| accumulate(&mut total, term.clone(), own.clone()))?;
    Ok(total)
}

fn as_constant(polynomial: &Polynomial) -> Option<Rational> {
    polynomial.keys().all(Term::is_empty).then(|| polynomial.values().next().cloned().unwrap_or(0.into()))
}

/// Adds a multiple of a term that is already canonical.
fn accumulate(total: &mut Polynomial, term: Term, coefficient: Rational) -> Result<()> {
    let sum = total.remove(&term).map_or(coefficient.clone(), |earlier| earlier + coefficient);
    limits::at_most(sum.bits(), limits::COEFFICIENT_BITS, "bits in a coefficient", "name the large numbers")?;
    if !sum.is_zero() {
        total.insert(term, sum);
    }
    Ok(())
}

impl<'a> Algebra<'a> {
    /// It refuses to form more than `most_terms`.
    pub fn new(contexts: Contexts, facts: Facts, most_terms: usize, control: &'a Control) -> Self {
        Self {
            symbols: Vec::new(),
            numbers: HashMap::new(),
            sizes: HashMap::new(),
            contexts,
            facts,
            terms_formed: 0,
            most_terms,
            control,
        }
    }

    pub fn atom(&self, factor: &Factor) -> &Atom {
        &self.symbols[factor.symbol].0
    }

    /// Whether the polynomial has a symbol about which more is true than the normal form knows.
    pub fn has_opaque_part(&self, polynomial: &Polynomial) -> bool {
        polynomial.keys().flatten().any(|factor| {
            matches!(
                self.atom(factor),
                Atom::Applied(..)
                    | Atom::Entry(
                        Unknown::Trace(_) | Unknown::Input(Input::Discounts | Input::RunningMean),
                        _
                    )
            )
        })
    }

    /// Counts terms that are about to be formed, or refuses them.
    pub fn count(&mut self, terms: usize) -> Result<()> {
        self.terms_formed = self.terms_formed.saturating_add(terms);
        if self.terms_formed > self.most_terms {
            return Err(Error::limit(format!(
                "the proof would form more than {} terms; use fewer fixed rows or smaller powers, or track a large formula as a state",
                self.most_terms
            )));
        }
        self.control.check()
    }

    /// One symbol at these indices.
    pub fn single(&mut self, atom: Atom, indices: impl IntoIterator<Item = Index>) -> Result<Polynomial> {
        let (factor, mut single) = (Factor::new(self.symbol(atom, Vec::new()), indices), Polynomial::new());
        self.add_product(&mut single, vec![factor], Rational::one())?;
        Ok(single)
    }

    /// `total += factor · other`.
    pub fn add(&mut self, total: &mut Polynomial, factor: &Rational, other: &Polynomial) -> Result<()> {
        self.count(other.len())?;
        other.iter().try_for_each(|(term, own)| accumulate(total, term.clone(), own.times(factor)))
    }

    /// The sum of some multiples.
    pub fn combination(&mut self, parts: &[(Rational, &Polynomial)]) -> Result<Polynomial> {
        let mut total = Polynomial::new();
        parts.iter().try_for_each(|(factor, part)| self.add(&mut total, factor, part))?;
        Ok(total)
    }

    pub fn times(&mut self, left: &Polynomial, right: &Polynomial) -> Result<Polynomial> {
        self.count((left.len() * right.len()).max(1))?;
        let mut product = Polynomial::new();
        for (first, a) in left {
            let shift = bound_count(first);
            let apart =
                |index: Index| Index { number: index.number + shift * u16::from(index.is_bound), ..index };
            for (second, b) in right {
                let factors = first.iter().copied().chain(second.iter().map(|factor| factor.renamed(apart)));
                self.add_product(&mut product, factors.collect(), a.times(b))?;
            }
        }
        Ok(product)
    }

    /// The sum over all values of the free index `over`.
    pub fn sum(&mut self, body: &Polynomial, over: Index) -> Result<Polynomial> {
        self.count(body.len())?;
        let (mut total, delta) = (Polynomial::new(), self.symbol(Atom::Delta, Vec::new()));
        for (term, coefficient) in body {
            let bound = Index { is_bound: true, number: bound_count(term), ..over };
            let factors =
                term.iter().map(|factor| factor.renamed(|own| if own == over { bound } else { own }));
            // δ_kk is 1, and records the sum even if no other factor has its index.
            let factors = factors.chain([Factor::new(delta, [bound, bound])]).collect();
            self.add_product(&mut total, factors, coefficient.clone())?;
        }
        Ok(total)
    }

    /// `function` of `argument`.
    pub fn apply(&mut self, function: Function, argument: &Polynomial) -> Result<Polynomial> {
        if let Some(value) = self.known_value(function, argument)? {
            return Ok(constant(value));
        }
        let mut free = indices_of(argument.keys().flatten());
        free.retain(|index| !index.is_bound);
        // Of all the ways to number the free indices, the least argument names the symbol.
        let mut spellings = Vec::new();
        for order in orders(free.len()) {
            let slot = |index: Index| order.iter().take_while(|&&at| free[at] != index).count();
            let numbered = self.renamed(argument, |index| Index::free(slot(index), index.range))?;
            spellings.push((self.without_factor(function, numbered), order));
        }
        spellings.sort();
        let (least, order) = spellings[0].clone();
        let position = |at: &usize| order.iter().take_while(|own| *own != at).count();
        let equal = spellings[1..].iter().filter(|(other, _)| *other == least);
        let symmetries = equal.map(|(_, other)| other.iter().map(position).collect()).collect();

        let (argument, factor) = least;
        let size =
            argument.keys().flatten().map(|inner| 1 + self.sizes.get(&inner.symbol).unwrap_or(&0)).sum();
        limits::at_most(
            size,
            limits::ARGUMENT_FACTORS,
            "factors inside one function",
            "nest fewer functions",
        )?;
        let symbol = self.symbol(Atom::Applied(function, argument), symmetries);
        self.sizes.insert(symbol, size);
        let applied = Factor::new(symbol, order.iter().map(|&at| free[at]));
        Ok(Polynomial::from([(self.canonical(vec![applied]), factor)]))
    }

    fn known_value(&self, function: Function, argument: &Polynomial) -> Result<Option<Rational>> {
        let Some(value) = as_constant(argument) else { return Ok(None) };
        let is_known = value.is_zero() && self.facts >= Facts::AtZero;
        Ok(match function {
            Function::Exp => is_known.then(Rational::one),
            Function::Tanh => is_known.then(Rational::zero),
            Function::Abs => Some(value.abs()),
            Function::Relu => Some(value.max(Rational::zero())),
            Function::Reciprocal if value.is_zero() => {
                return Err(Error::new(ErrorKind::Undecided, "the statement divides by something that is 0"));
            }
            Function::Reciprocal => Some(Rational::one() / value),
        })
    }

    /// (b, c) with f(`argument`) = c·f(b), where b is the same for all multiples that f takes a factor out of.
    fn without_factor(&self, function: Function, mut argument: Polynomial) -> (Polynomial, Rational) {
        let leading = argument.values().next().cloned().unwrap_or_else(Rational::one);
        let sign = leading.abs() / leading.clone();
        let (inner, outer) = match function {
            Function::Tanh if self.facts == Facts::All => (sign.clone(), sign),
            Function::Exp | Function::Tanh | Function::Relu => (Rational::one(), Rational::one()),
            Function::Abs => (leading.clone(), leading.abs()),
            Function::Reciprocal => (leading.clone(), Rational::one() / leading),
        };
        argument.values_mut().for_each(|coefficient| *coefficient = coefficient.clone() / inner.clone());
        (argument, outer)
    }

    /// The polynomial with each free index changed by `rename`, which must give free ones.
    fn renamed(&mut self, polynomial: &Polynomial, rename: impl Fn(Index) -> Index) -> Result<Polynomial> {
        self.count(polynomial.len())?;
        let (mut renamed, rename) =
            (Polynomial::new(), |own: Index| if own.is_bound { own } else { rename(own) });
        for (term, coefficient) in polynomial {
            let factors = term.iter().map(|factor| factor.renamed(rename)).collect();
            self.add_product(&mut renamed, factors, coefficient.clone())?;
        }
        Ok(renamed)
    }

    /// Adds `coefficient` times the product of any `factors`, summed over their bound indices.
    fn add_product(
        &mut self,
        total: &mut Polynomial,
        factors: Vec<Factor>,
        coefficient: Rational,
    ) -> Result<()> {
        limits::at_most(factors.len(), limits::TERM_FACTORS, "factors in one term", "use smaller powers")?;
        // Naming the bound indices takes up to the cube of the factors that have some.
        let linked =
            factors.iter().filter(|factor| factor.indices.iter().any(|index| index.is_bound)).count();
        self.count((linked / LINKED_FACTORS).pow(3))?;
        let mut summed = indices_of(&factors);
        summed.retain(|index| index.is_bound);
        let factors = self.without_deltas(factors, &mut summed);
        let Some((mut factors, factor)) = self.with_distinct_indices(factors)? else { return Ok(()) };
        for index in summed {
            let is_lone_weight = |own: &Factor| {
                *own.indices == [index]
                    && matches!(self.atom(own), Atom::Entry(Unknown::Input(Input::Weights), _))
            };
            match (occurrences(&factors, index), factors.iter().position(is_lone_weight)) {
                (0, _) => factors.push(Factor::new(self.symbol(Atom::Length(index.range), Vec::new()), [])),
                (1, Some(position)) if self.contexts == Contexts::Path => _ = factors.remove(position),
                _ => {}
            }
        }
        accumulate(total, self.canonical(factors), coefficient * factor)
    }

    /// Uses each δ to replace one of its indices by the other. A bound index that is replaced leaves `summed`. A δ
    /// between free indices stays, and all other factors then have the least index that it joins.
    fn without_deltas(&self, mut factors: Vec<Factor>, summed: &mut Vec<Index>) -> Vec<Factor> {
        let mut between_free: Vec<Factor> = Vec::new();
        while let Some(position) = factors.iter().position(|factor| *self.atom(factor) == Atom::Delta) {
            let Factor { symbol, indices } = factors.swap_remove(position);
            let (kept, replaced) = (indices[0].min(indices[1]), indices[0].max(indices[1]));
            if kept == replaced {
                continue;
            }
            for factor in factors.iter_mut().chain(&mut between_free) {
                *factor = factor.renamed(|own| if own == replaced { kept } else { own });
            }
            summed.retain(|index| *index != replaced);
            between_free.extend((!replaced.is_bound).then(|| Factor::new(symbol, [kept, replaced])));
        }
        factors.extend(between_free);
        factors
    }

    /// Applies each function afresh where a δ has made two of its indices equal, as its argument may then be
    /// simpler. It gives the factors and a fraction that came out of them, or `None` if their product is 0.
    fn with_distinct_indices(&mut self, factors: Vec<Factor>) -> Result<Option<(Vec<Factor>, Rational)>> {
        let (mut kept, mut coefficient) = (Vec::with_capacity(factors.len()), Rational::one());
        for factor in factors {
            let first = |position: usize| {
                factor.indices.iter().take_while(|own| **own != factor.indices[position]).count()
            };
            let atom = self.symbols[factor.symbol].0.clone();
            match &*atom {
                Atom::Applied(function, argument) if (0..factor.indices.len()).any(|at| first(at) != at) => {
                    let merged =
                        self.renamed(argument, |slot| Index::free(first(slot.number.into()), slot.range))?;
                    let Some((term, own)) = self.apply(*function, &merged)?.pop_first() else {
                        return Ok(None);
                    };
                    kept.extend(
                        term.iter().map(|new| new.renamed(|slot| factor.indices[usize::from(slot.number)])),
                    );
                    coefficient *= own;
                }
                _ => kept.push(factor),
            }
        }
        Ok(Some((kept, coefficient)))
    }

    fn canonical(&self, factors: Vec<Factor>) -> Term {
        canonical(factors, |symbol| &self.symbols[symbol].1)
    }

    /// The number of the symbol. Two atoms get the same one only if they are equal in full.
    fn symbol(&mut self, atom: Atom, symmetries: Vec<Order>) -> usize {
        if let Some(&number) = self.numbers.get(&atom) {
            return number;
        }
        let atom = Rc::new(atom);
        self.numbers.insert(atom.clone(), self.symbols.len());
        self.symbols.push((atom, symmetries));
        self.symbols.len() - 1
    }
}

/// The bound indices of a canonical term are those numbered below this.
fn bound_count(term: &Term) -> u16 {
    let bound = term.iter().flat_map(|factor| factor.indices.iter()).filter(|index| index.is_bound);
    bound.map(|index| index.number + 1).max().unwrap_or(0)
}

/// Every order of `count` things.
fn orders(count: usize) -> Vec<Order> {
    (0..count).fold(vec![Order::new()], |orders, new| {
        let inserted = |order: &Order, at: usize| [&order[..at], &[new], &order[at..]].concat();
        orders.iter().flat_map(|order| (0..=new).map(move |at| inserted(order, at))).collect()
    })
}
