//! A normal form as a paper writes it: sums over the columns stay sums, and those over the features become matrix
//! products wherever they can. A newline in a formula marks a place where a line may be broken.

use std::collections::HashMap;

use num_traits::{One, Zero};

use super::algebra::{Algebra, Atom, Function, Polynomial, Unknown};
use super::chain::{Link, can_chain, chains};
use super::expand::Place;
use super::expr::Input;
use super::notation::Notation;
use super::term::{Factor, Index, Range, Term, indices_of};
use crate::number::Rational;

/// What a written factor is, in the order in which the factors of a product stand.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    /// A number without indices, which stands before the sum.
    Outer,
    Weight,
    Number,
    /// A product of matrices and vectors that is a number.
    Chain,
    /// A sum in brackets.
    Bracket,
    /// The vector or matrix that the rest multiplies.
    Array,
    Divisor,
}

/// One written term.
struct Product {
    coefficient: Rational,
    /// The letters that it is summed over.
    sums: Vec<String>,
    factors: Vec<(Kind, String)>,
}

/// The indices that are in force.
#[derive(Clone)]
struct Scope {
    letters: HashMap<Index, String>,
    /// The letters that a new sum must avoid.
    used: Vec<String>,
    /// The free indices over the features, if those are left to matrix products.
    implicit: Option<Vec<Index>>,
}

struct Printer<'a> {
    notation: &'a Notation,
    algebra: &'a Algebra<'a>,
}

/// The polynomials of one entry, written alike, and the indices by which they refer to the entry `at` these places.
///
/// With `is_source`, a column is called j and not i.
pub fn formulas(
    notation: &Notation,
    polynomials: &[(&Algebra<'_>, &Polynomial)],
    at: &[Place],
    is_source: bool,
) -> (Vec<String>, Vec<String>) {
    let features = at.iter().filter_map(|place| match place {
        Place::Any(index) if index.range == Range::Features => Some(*index),
        _ => None,
    });
    let has_matrices = |free: &Vec<Index>| {
        polynomials.iter().all(|(algebra, own)| Printer { notation, algebra }.has_matrix_form(own, free))
    };
    let (implicit, target) =
        (Some(features.collect()).filter(has_matrices), notation.letter(Range::Columns, &[]));
    let used = if is_source { vec![target.clone()] } else { Vec::new() };
    let mut scope = Scope { letters: HashMap::new(), used, implicit };
    let index = |place: &Place| match *place {
        Place::At(position) => Some(position.to_string()),
        Place::Any(index) if index.range == Range::Features && scope.implicit.is_some() => None,
        Place::Any(index) => Some(scope.name(notation, index)),
    };
    let indices = shown_indices(notation, at.iter().map(index).collect());
    scope.used.push(target);
    let written =
        polynomials.iter().map(|(algebra, own)| Printer { notation, algebra }.polynomial(own, &scope));
    (written.collect(), indices)
}

/// An axis that is taken whole has no index, and is marked only if one with an index follows.
fn shown_indices(notation: &Notation, mut indices: Vec<Option<String>>) -> Vec<String> {
    while indices.pop_if(|last| last.is_none()).is_some() {}
    indices.into_iter().map(|index| index.unwrap_or_else(|| notation.pick(":", r"\cdot").into())).collect()
}

impl Scope {
    fn name(&mut self, notation: &Notation, index: Index) -> String {
        let letter = notation.letter(index.range, &self.used);
        self.used.push(letter.clone());
        self.letters.insert(index, letter.clone());
        letter
    }
}

impl Printer<'_> {
    /// Whether all its indices over the features can be left to matrix products.
    fn has_matrix_form(&self, polynomial: &Polynomial, free: &[Index]) -> bool {
        let features = |factor: &Factor| -> Vec<Index> {
            factor.indices.iter().copied().filter(|index| index.range == Range::Features).collect()
        };
        let is_array = |factor: &Factor| !matches!(self.algebra.atom(factor), Atom::Applied(..));
        polynomial.keys().all(|term| {
            term.iter().all(|factor| is_array(factor) || features(factor).is_empty())
                && can_chain(&term.iter().map(features).collect::<Vec<_>>(), free)
        })
    }

    fn polynomial(&self, polynomial: &Polynomial, scope: &Scope) -> String {
        let mut groups: Vec<Vec<Product>> = Vec::new();
        let (constant, others): (Vec<_>, Vec<_>) = polynomial.iter().partition(|(term, _)| term.is_empty());
        for (term, coefficient) in others.into_iter().chain(constant) {
            let product = self.term(term, coefficient, scope.clone());
            match groups.iter_mut().find(|group| !product.sums.is_empty() && group[0].sums == product.sums) {
                Some(group) => group.push(product),
                None => groups.push(vec![product]),
            }
        }
        groups.sort_by_key(|group| group[0].sums.len());
        self.sum(groups.into_iter().map(|group| self.under_one_sum(group)).collect())
    }

    fn term(&self, term: &Term, coefficient: &Rational, mut scope: Scope) -> Product {
        let (notation, has_matrices) = (self.notation, scope.implicit.is_some());
        let is_implicit = |index: &Index| has_matrices && index.range == Range::Features;
        let bound = indices_of(term).into_iter().filter(|index| index.is_bound && !is_implicit(index));
        let sums = bound.map(|index| scope.name(notation, index)).collect();
        let (mut factors, mut links) = (Vec::new(), Vec::new());
        for factor in term {
            let (implicit, explicit): (Vec<Index>, Vec<Index>) =
                factor.indices.iter().copied().partition(is_implicit);
            let (kind, written) = self.factor(factor, &scope);
            if implicit.is_empty() {
                factors.push((kind, written));
            } else {
                let rank = explicit
                    .first()
                    .map_or(usize::MAX - 1, |own| if own.is_bound { 0 } else { 1 + usize::from(own.number) });
                links.push(Link { written, indices: implicit, rank });
            }
        }
        if let Some(free) = &scope.implicit {
            let chains = chains(notation, links, free);
            factors.extend(chains.numbers.into_iter().map(|number| (Kind::Chain, number)));
            factors.extend(chains.array.map(|array| (Kind::Array, array)));
        }
        Product { coefficient: coefficient.clone(), sums, factors }
    }

    fn factor(&self, factor: &Factor, scope: &Scope) -> (Kind, String) {
        let notation = self.notation;
        let mut letters = factor.indices.iter().map(|index| scope.letters.get(index).cloned());
        let kind = if factor.indices.is_empty() { Kind::Outer } else { Kind::Number };
        match self.algebra.atom(factor) {
            Atom::Delta => (kind, notation.indexed("I", &shown_indices(notation, letters.collect()))),
            Atom::Length(range) => (kind, if *range == Range::Features { "d" } else { "N" }.into()),
            Atom::Entry(unknown, fixed) => {
                let index = |fixed: &Option<usize>| {
                    fixed.map(|at| at.to_string()).or_else(|| letters.next().flatten())
                };
                let written = notation.entry(
                    unknown,
                    r"\ell",
                    &shown_indices(notation, fixed.iter().map(index).collect()),
                );
                (if *unknown == Unknown::Input(Input::Weights) { Kind::Weight } else { kind }, written)
            }
            Atom::Applied(function, argument) => {
                let slots = factor.indices.iter().enumerate();
                let letters =
                    slots.map(|(slot, index)| (Index::free(slot, index.range), scope.letters[index].clone()));
                let has_features = factor.indices.iter().any(|index| index.range == Range::Features);
                let implicit = (!has_features && self.has_matrix_form(argument, &[])).then(Vec::new);
                let inner = Scope { letters: letters.collect(), used: scope.used.clone(), implicit };
                let written = self.polynomial(argument, &inner).replace('\n', " ");
                let call = |text, latex| (Kind::Number, format!("{}({written})", notation.pick(text, latex)));
                match function {
                    Function::Exp => call("exp", r"\exp"),
                    Function::Tanh => call("tanh", r"\tanh"),
                    Function::Relu => call("relu", r"\operatorname{relu}"),
                    Function::Abs => (
                        Kind::Number,
                        notation.pick(format!("|{written}|"), format!(r"\lvert {written}\rvert")),
                    ),
                    Function::Reciprocal => (Kind::Divisor, written),
                }
            }
        }
    }

    /// Terms with the same sums as one, with what they have in common outside a bracket.
    fn under_one_sum(&self, mut group: Vec<Product>) -> Product {
        if group.len() == 1 {
            return group.remove(0);
        }
        let (sums, first) = (group[0].sums.clone(), group[0].coefficient.clone());
        let is_shared = group.iter().all(|own| own.coefficient.abs() == first.abs());
        let is_negative = group.iter().all(|own| own.coefficient < Rational::zero());
        let size = if is_shared { first.abs() } else { Rational::one() };
        let coefficient = if is_negative { -size } else { size };
        let mut factors = Vec::new();
        for factor in group[0].factors.clone() {
            let position = |own: &Product| own.factors.iter().position(|other| *other == factor);
            if let Some(positions) = group.iter().map(position).collect::<Option<Vec<_>>>() {
                group.iter_mut().zip(positions).for_each(|(own, position)| _ = own.factors.remove(position));
                factors.push(factor);
            }
        }
        let inner = |own: Product| Product {
            coefficient: own.coefficient / coefficient.clone(),
            sums: Vec::new(),
            ..own
        };
        let rest = self.sum(group.into_iter().map(inner).collect());
        factors
            .push((Kind::Bracket, self.notation.pick(format!("({rest})"), format!(r"\bigl({rest}\bigr)"))));
        Product { coefficient, sums, factors }
    }

    fn sum(&self, mut products: Vec<Product>) -> String {
        // A sum reads better if it does not start with a minus.
        if let Some(first) =
            products.iter().position(|own| own.coefficient > Rational::zero() && own.sums.is_empty())
        {
            products[..=first].rotate_right(1);
        }
        let minus = self.notation.pick("−", "-");
        let mut written = String::new();
        for product in products {
            written += &match (written.is_empty(), product.coefficient < Rational::zero()) {
                (true, false) => String::new(),
                (true, true) => minus.into(),
                (false, false) => "\n+ ".into(),
                (false, true) => format!("\n{minus} "),
            };
            written += &self.product(product);
        }
        if written.is_empty() { "0".into() } else { written }
    }

    /// The product without its sign.
    fn product(&self, Product { coefficient, sums, mut factors }: Product) -> String {
        let notation = self.notation;
        factors.sort_by_key(|(kind, _)| *kind);
        let long = factors
            .iter()
            .filter(|(kind, _)| matches!(kind, Kind::Chain | Kind::Bracket | Kind::Array))
            .count();
        let divisors = factors.iter().filter(|(kind, _)| *kind == Kind::Divisor).count();
        let (mut outer, mut inner, mut below) = (Vec::new(), Vec::new(), Vec::new());
        outer.extend(notation.coefficient(&coefficient.abs()).map(|number| {
            if number.contains('/') && !factors.is_empty() { format!("({number})") } else { number }
        }));
        while let Some(factor) = factors.first().cloned() {
            let (count, (kind, written)) = (factors.len(), &factor);
            factors.retain(|other| *other != factor);
            let power = count - factors.len();
            let needs_brackets = match kind {
                Kind::Chain => long > 1,
                Kind::Divisor => notation.pick(true, divisors > 1),
                _ => false,
            };
            let mut written = if needs_brackets { format!("({written})") } else { written.clone() };
            if power > 1 {
                written = notation.raised(&written, &format!("^{power}"), &power.to_string());
            }
            match kind {
                Kind::Divisor => below.push(written),
                Kind::Outer if !sums.is_empty() => outer.push(written),
                _ => inner.push(written),
            }
        }
        let times = notation.pick("·", r"\,");
        if sums.is_empty() {
            inner.splice(..0, outer.drain(..));
        }
        let mut written = if inner.is_empty() { "1".into() } else { inner.join(times) };
        if !below.is_empty() {
            let latex = format!(r"\frac{{{}}}{{{}}}", written.replace('\n', " "), below.join(times));
            written = notation.pick(format!("{written} / {}", below.join(" / ")), latex);
        }
        if !sums.is_empty() {
            let letters = sums.join(",");
            outer.push(
                notation.pick(format!("Σ_{letters} {written}"), format!(r"\sum_{{{letters}}} {written}")),
            );
            written = outer.join(times);
        }
        written
    }
}
