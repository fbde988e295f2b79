//! The normal form against exact numbers, on random expressions at random sizes.

use std::collections::HashMap;

use num_traits::{One, Zero};
use proptest::prelude::*;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{Rng, RngExt};

use crate::control::Control;
use crate::error::Result;
use crate::number::{Number, Rational, Ring, sum};
use crate::prove::algebra::{Algebra, Atom, Facts, Function, Polynomial, Unknown};
use crate::prove::evaluate::{Array, Sizes, Values, unary};
use crate::prove::expand::{Expander, Moment, Place};
use crate::prove::page::every_place;
use crate::prove::term::{Factor, Index, Range, canonical, indices_of};
use crate::prove::{Axis, Binary, Contexts, Expr, Input, Op, Unary};
use crate::task::seeded;
use crate::testing::config;

const AXES: [Axis; 5] = [Axis::Features, Axis::Features, Axis::Columns, Axis::Columns, Axis::Fixed(2)];
const MOST_TERMS: usize = 2_000;

/// There are few leaves of each shape, so that terms often meet.
fn leaf(rng: &mut impl Rng, shape: &[Axis]) -> Expr {
    let op = match (rng.random_range(0..8), shape) {
        (0, _) => Op::Constant(Rational::new(rng.random_range(-2..=3), 2)),
        (1 | 2, [rows, columns]) if rows == columns => Op::Eye,
        (1..=3, [Axis::Columns]) => Op::Input(Input::Weights),
        (1, []) => Op::Length(*AXES.choose(rng).unwrap()),
        (which, _) => Op::Parameter(format!("{}{shape:?}", which / 6)),
    };
    Expr::leaf(op, shape)
}

fn expression(rng: &mut impl Rng, shape: &[Axis], depth: usize, has_functions: bool) -> Result<Expr> {
    if depth == 0 {
        return Ok(leaf(rng, shape));
    }
    let (inner, position) = (*AXES.choose(rng).unwrap(), rng.random_range(0..=shape.len()));
    let (which, coin) = (rng.random_range(0..if has_functions { 18 } else { 11 }), rng.random_range(0..2));
    let mut of = |shape: &[Axis]| expression(rng, shape, depth - 1, has_functions);
    let (before, after) = shape.split_at(position);
    match which {
        0 => of(shape)?.binary([Binary::Add, Binary::Subtract][coin], &of(after)?),
        1 => of(shape)?.binary(Binary::Multiply, &of(shape)?),
        2 if !after.is_empty() => {
            of(&[before, &after[1..]].concat())?.new_axis(position)?.binary(Binary::Multiply, &of(shape)?)
        }
        3..=5 if before.len() < 2 && after.len() < 2 => {
            of(&[before, &[inner]].concat())?.matmul(&of(&[&[inner], after].concat())?)
        }
        6 | 7 if shape.len() < 3 => of(&[before, &[inner], after].concat())?.sum(position),
        8 if shape.len() < 3 => of(&[before, &[Axis::Fixed(2)], after].concat())?.pick(position, coin),
        9 => of(shape)?.unary([Unary::Negate, Unary::Power(2)][coin]),
        11 => of(shape)?.unary([Unary::Exp, Unary::Tanh][coin]),
        12 => of(shape)?.binary(Binary::Maximum, &of(after)?),
        13 => of(after)?.binary(Binary::Divide, &of(shape)?),
        // A function of a symmetric or antisymmetric matrix, and the diagonal of one.
        14..=17 if matches!(shape, [rows, columns] if rows == columns) => {
            let half = of(shape)?;
            let whole = half.binary([Binary::Add, Binary::Subtract][coin], &half.transpose()?)?;
            let applied = if which == 14 {
                whole.unary(Unary::Tanh)
            } else {
                whole.binary(Binary::Maximum, &0.into())
            }?;
            if which < 16 {
                Ok(applied)
            } else {
                applied.binary(Binary::Multiply, &Expr::leaf(Op::Eye, shape))
            }
        }
        _ => of(&shape.iter().rev().copied().collect::<Vec<_>>())?.transpose(),
    }
}

fn random_shape(rng: &mut impl Rng) -> Vec<Axis> {
    (0..rng.random_range(0..=2)).map(|_| *AXES.choose(rng).unwrap()).collect()
}

fn random_values(rng: &mut impl Rng, roots: &[Expr], sizes: Sizes, contexts: Contexts) -> Values {
    let mut leaves = HashMap::new();
    for node in Expr::nodes(roots) {
        let unknown = match node.op() {
            Op::Parameter(name) => Unknown::Parameter(name.clone()),
            Op::Input(input) => Unknown::Input(*input),
            _ => continue,
        };
        let entry = |_: &[usize]| Ok(Rational::new(rng.random_range(-20..=20), 13).into());
        let mut array = Array::from_fn(sizes.lengths(node.shape()), entry).unwrap();
        if contexts == Contexts::Path && unknown == Unknown::Input(Input::Weights) {
            array.entries[0] = Number::one() - sum(&array.entries[1..]);
        }
        leaves.insert(unknown, array);
    }
    Values { sizes, leaves }
}

/// The value of a normal form, by summing each term over all values of its bound indices.
fn value_of(
    algebra: &Algebra<'_>,
    polynomial: &Polynomial,
    values: &Values,
    free: &HashMap<Index, usize>,
) -> Number {
    let length = |range| if range == Range::Features { values.sizes.dimension } else { values.sizes.length };
    let of_factor = |factor: &Factor, all: &HashMap<Index, usize>| -> Number {
        let at: Vec<usize> = factor.indices.iter().map(|index| all[index]).collect();
        match algebra.atom(factor) {
            Atom::Delta => i64::from(at[0] == at[1]).into(),
            Atom::Length(range) => (length(*range) as i64).into(),
            Atom::Entry(unknown, fixed) => {
                let mut at = at.into_iter();
                let place: Vec<usize> =
                    fixed.iter().map(|fixed| fixed.or_else(|| at.next()).unwrap()).collect();
                values.leaves[unknown].get(&place).clone()
            }
            Atom::Applied(function, argument) => {
                let slots = factor
                    .indices
                    .iter()
                    .enumerate()
                    .map(|(slot, index)| (Index::free(slot, index.range), at[slot]));
                let argument = value_of(algebra, argument, values, &slots.collect());
                match function {
                    Function::Exp => unary(Unary::Exp, &argument),
                    Function::Tanh => unary(Unary::Tanh, &argument),
                    Function::Abs => argument.abs(),
                    Function::Relu => argument.max(&Number::zero()),
                    Function::Reciprocal => Number::one() / argument,
                }
            }
        }
    };
    polynomial.iter().fold(Number::zero(), |total, (term, coefficient)| {
        let bound: Vec<Index> = indices_of(term).into_iter().filter(|index| index.is_bound).collect();
        let products = Array::from_fn(bound.iter().map(|index| length(index.range)).collect(), |at| {
            let all = free.clone().into_iter().chain(bound.iter().copied().zip(at.iter().copied())).collect();
            Ok(term.iter().fold(Number::from(coefficient.clone()), |product, factor| {
                product.times(&of_factor(factor, &all))
            }))
        });
        total + sum(&products.unwrap().entries)
    })
}

/// Whether two numbers are equal, or enclosed within 10⁻²⁰ of each other. `None` if their enclosures are too wide.
fn agree(a: &Number, b: &Number) -> Option<bool> {
    let gap = a.minus(b).bounds().ok()?;
    let is_narrow = gap.hi().minus(gap.lo()) < Rational::new(1, 10).pow(20);
    if gap.contains(&Rational::zero()) { is_narrow.then_some(true) } else { Some(false) }
}

fn normal_forms(expander: &mut Expander<'_>, expr: &Expr) -> Option<Vec<Polynomial>> {
    every_place(expr.shape())
        .map(|at| Some((*expander.entry(expr, &at, Moment::BeforeStep).ok()?).clone()))
        .collect()
}

fn contexts() -> impl Strategy<Value = Contexts> {
    prop::sample::select(Contexts::ALL)
}

proptest! {
    #![proptest_config(config(600))]

    #[test]
    fn an_expression_keeps_its_value(seed: u64, dimension in 1..=3usize, length in 1..=3usize, contexts in contexts(), has_functions: bool) {
        let (rng, control) = (&mut seeded(seed, 0), Control::default());
        let shape = random_shape(rng);
        let expr = expression(rng, &shape, 4, has_functions).unwrap();
        let values = random_values(rng, std::slice::from_ref(&expr), Sizes { dimension, length }, contexts);
        let mut expander = Expander::new(Algebra::new(contexts, Facts::All, MOST_TERMS, &control), &[], None);
        let (forms, direct) = (normal_forms(&mut expander, &expr), values.evaluate([&expr]));
        prop_assume!(forms.is_some() && direct.is_ok());
        let (forms, direct) = (forms.unwrap(), direct.unwrap().remove(0));
        prop_assume!(forms.iter().flat_map(Polynomial::keys).all(|term| indices_of(term).len() <= 6));
        for (places, form) in every_place(&shape).zip(&forms) {
            let (mut at, mut free) = (Vec::new(), HashMap::new());
            for (place, axis) in places.iter().zip(&shape) {
                at.push(match place {
                    Place::At(index) => *index,
                    Place::Any(index) => *free.entry(*index).or_insert(rng.random_range(0..values.sizes.of(*axis))),
                });
            }
            let agreement = agree(&value_of(&expander.algebra, form, &values, &free), direct.get(&at));
            prop_assume!(agreement.is_some());
            prop_assert_eq!(agreement, Some(true), "{:?}", expr);
        }
    }

    #[test]
    fn a_term_does_not_depend_on_its_order_or_the_names_of_its_bound_indices(seed: u64) {
        let rng = &mut seeded(seed, 0);
        let index = |number: u16| Index { is_bound: number > 0, number, range: Range::Features };
        let factor = |rng: &mut _| {
            let symbol = RngExt::random_range(rng, 0..3);
            Factor::new(symbol, (0..[1, 2, 2][symbol]).map(|_| index(RngExt::random_range(rng, 0..6))))
        };
        let factors: Vec<Factor> = (0..rng.random_range(1..8)).map(|_| factor(rng)).collect();
        let mut names: Vec<u16> = (0..6).collect();
        names[1..].shuffle(rng);
        let mut renamed: Vec<Factor> = factors.iter().map(|own| own.renamed(|old| index(names[usize::from(old.number)]))).collect();
        renamed.shuffle(rng);
        renamed.iter_mut().filter(|own| own.symbol == 2).step_by(2).for_each(|own| own.indices.reverse());
        let swap = [vec![1, 0]];
        let symmetries = |symbol| if symbol == 2 { &swap[..] } else { &[] };
        prop_assert_eq!(canonical(factors, symmetries), canonical(renamed, symmetries));
    }
}

proptest! {
    #![proptest_config(config(24))]

    /// Among many small expressions of one shape, a good number are equal in ways that their authors did not see.
    #[test]
    fn expressions_with_equal_normal_forms_never_differ(seed: u64, dimension in 1..=4usize, length in 1..=4usize, contexts in contexts()) {
        let (rng, control) = (&mut seeded(seed, 0), Control::default());
        let shape = random_shape(rng);
        let all: Vec<Expr> = (0..300).map(|index| expression(rng, &shape, 1 + index % 2, true).unwrap()).collect();
        let values = random_values(rng, &all, Sizes { dimension, length }, contexts);
        let mut expander = Expander::new(Algebra::new(contexts, Facts::All, usize::MAX, &control), &[], None);
        let (mut seen, mut pairs) = (HashMap::new(), 0);
        for expr in &all {
            let (Some(forms), Ok(mut own)) = (normal_forms(&mut expander, expr), values.evaluate([expr])) else { continue };
            if let Some(earlier) = seen.insert(forms, own[0].clone()) {
                pairs += 1;
                let differs = |(a, b): (&Number, Number)| agree(a, &b) == Some(false);
                prop_assert!(!earlier.entries.iter().zip(own.remove(0).entries).any(differs), "{:?}", expr);
            }
        }
        prop_assert!(pairs >= 10, "only {} pairs were compared", pairs);
    }
}
