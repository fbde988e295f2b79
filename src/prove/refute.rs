//! The search for a small case on which a theorem is false.
//!
//! A step that fails is no refutation, since the start may never reach the state at which it fails. So the cases
//! run from the start, at the sizes that the leftover terms suggest.

use num_traits::One;
use rand::RngExt;

use super::algebra::{Algebra, Atom, Polynomial, Unknown};
use super::evaluate::Sizes;
use super::expr::{Axis, Expr, Input, Op};
use super::induction::Induction;
use super::layer::{Column, Contents};
use super::term::{Range, indices_of};
use super::theorem::{Contexts, Theorem};
use super::witness::{Assignment, Case, Counterexample};
use crate::control::Control;
use crate::error::{ErrorKind, Result};
use crate::limits;
use crate::meter::{Meter, Work};
use crate::model::Activation;
use crate::number::{Rational, sum};
use crate::task::seeded;

/// The cases that are drawn at each size.
const DRAWS: usize = 6;
/// A few bits are typical of the numbers in a case.
const TYPICAL_BITS: usize = 64;

struct Search<'a> {
    theorem: &'a Theorem,
    meter: Meter<'a>,
}

/// A counterexample, if one is found within the allowance.
pub fn refute(
    theorem: &Theorem,
    induction: &Induction<'_>,
    control: &Control,
) -> Result<Option<Counterexample>> {
    let suggested = |range| {
        let leftovers =
            induction.failures().map(|failure| size_to_tell(&induction.algebra, &failure.leftover, range));
        leftovers.max().unwrap_or(0).clamp(2, limits::COUNTEREXAMPLE_SIZE)
    };
    let largest = Sizes { dimension: suggested(Range::Features), length: suggested(Range::Columns) };
    let mut found = None;
    let search = Search { theorem, meter: Meter::new(limits::COUNTEREXAMPLE_SEARCH, control) };
    match search.run(largest, &mut found) {
        Err(error) if error.kind() != ErrorKind::Limit => Err(error),
        _ => Ok(found),
    }
}

/// A size at which a polynomial that is not 0 takes a value that is not 0: one with room for all the indices of a
/// term, and past the roots of its powers of d or N. Inside a function it is only a guess.
fn size_to_tell(algebra: &Algebra<'_>, polynomial: &Polynomial, range: Range) -> usize {
    let of_term = |term: &Vec<_>| {
        let lengths = term.iter().filter(|factor| *algebra.atom(factor) == Atom::Length(range)).count();
        lengths + indices_of(term).iter().filter(|index| index.range == range).count()
    };
    1 + polynomial.keys().map(of_term).max().unwrap_or(0)
}

impl Search<'_> {
    /// Keeps the smallest counterexample so far in `found`, so that it outlives the allowance.
    fn run(&self, largest: Sizes, found: &mut Option<Counterexample>) -> Result<()> {
        // A fault in one state may have to pass through all the others before the prompt shows it.
        let depth = (self.theorem.states.len() + 2).min(limits::COUNTEREXAMPLE_SIZE);
        for size in 1..=largest.dimension.max(largest.length) {
            let sizes = Sizes { dimension: size.min(largest.dimension), length: size.min(largest.length) };
            *found = self.at(sizes, depth)?;
            if found.is_some() {
                break;
            }
        }
        let Some(best) = found else { return Ok(()) };
        loop {
            let Case { sizes, depth, .. } = best.case;
            let fewer_features = Sizes { dimension: sizes.dimension - 1, ..sizes };
            let fewer_columns = Sizes { length: sizes.length - 1, ..sizes };
            let smaller =
                [fewer_features, fewer_columns].into_iter().filter(|own| own.dimension * own.length > 0);
            match smaller.map(|sizes| self.at(sizes, depth)).find_map(Result::transpose) {
                Some(smaller) => *best = smaller?,
                None => return self.simplify(best),
            }
        }
    }

    fn at(&self, sizes: Sizes, depth: usize) -> Result<Option<Counterexample>> {
        self.meter.admit(self.work(sizes) * (depth + 1))?;
        let attempt = |seed| self.attempt(draw(self.theorem, sizes, depth, seed)?);
        (0..DRAWS).map(attempt).find_map(Result::transpose).transpose()
    }

    /// Makes each number a simple one, such as 0 or 1, where the theorem stays false.
    fn simplify(&self, best: &mut Counterexample) -> Result<()> {
        let mut which = 0;
        while let Some(Assignment { unknown, entries, .. }) = best.case.assignments.get(which).cloned() {
            let simple: Vec<Rational> = match unknown {
                Unknown::Input(Input::Weights) if !has_free_weights(self.theorem) => Vec::new(),
                Unknown::Input(Input::Weights) => vec![1.into(), 2.into()],
                Unknown::Input(Input::Gamma) => vec![Rational::new(1, 2)],
                _ => vec![0.into(), 1.into()],
            };
            for (position, entry) in entries.iter().enumerate() {
                for value in simple.iter().take_while(|value| *value != entry).cloned() {
                    let mut case = best.case.clone();
                    // A simpler case may fail sooner, and so have lost this layer.
                    let Some(own) = case.assignments.get_mut(which) else { return Ok(()) };
                    own.entries[position] = value;
                    if let Some(simpler) = self.attempt(case)? {
                        *best = simpler;
                        break;
                    }
                }
            }
            which += 1;
        }
        Ok(())
    }

    /// The case, cut to the depth at which the theorem is false on it, if it is.
    fn attempt(&self, mut case: Case) -> Result<Option<Counterexample>> {
        self.meter.spend(self.work(case.sizes) * (case.depth + 1))?;
        // An error is a divisor of 0 or a number out of range, and such a case shows nothing.
        let Ok(Some(mismatch)) = case.first_mismatch(self.theorem) else { return Ok(None) };
        case.depth = mismatch.depth;
        case.assignments.retain(|own| own.layer.is_none_or(|layer| layer < mismatch.depth));
        Ok(Some(Counterexample { theorem: self.theorem.clone(), case, mismatch }))
    }

    /// The work of one layer and one step.
    fn work(&self, sizes: Sizes) -> Work {
        let entries = |shape: &[Axis]| shape.iter().map(|axis| sizes.of(*axis) as f64).product::<f64>();
        let of_node = |node: &&Expr| match node.op() {
            Op::MatMul(_, right) => entries(node.shape()) * entries(&right.shape()[..1]),
            _ => entries(node.shape()),
        };
        let model = &self.theorem.model;
        let (rows, columns) = (model.layout().size(sizes.dimension), sizes.length + 1);
        let layer = model.heads().len() * rows * columns * (rows + columns);
        let steps = Expr::nodes(self.theorem.roots()).iter().map(of_node).sum::<f64>() as usize;
        let drawn = self.theorem.parameters.iter().map(|own| entries(&own.shape)).sum::<f64>() as usize;
        Work::fractions(steps.saturating_add(layer + drawn), TYPICAL_BITS)
    }
}

/// Whether any positive weights will do. Under `row-softmax` they are those of a real trajectory, 1/N.
fn has_free_weights(theorem: &Theorem) -> bool {
    theorem.contexts == Contexts::Any && !needs_equal_weights(theorem)
}

fn needs_equal_weights(theorem: &Theorem) -> bool {
    theorem.model.heads().iter().any(|head| head.activation == Activation::RowSoftmax)
}

/// Case number `seed` of this size, with γ between 0 and 1 and positive weights. Later ones have a wider range.
pub(super) fn draw(theorem: &Theorem, sizes: Sizes, depth: usize, seed: usize) -> Result<Case> {
    let (mut rng, largest) = (seeded(0, seed), 2 + seed as i64);
    let mut assignment = |(unknown, shape): &(Unknown, Vec<Axis>), layer| {
        let shape = sizes.lengths(shape);
        let entry = |_| match unknown {
            Unknown::Input(Input::Gamma) => Rational::new(1 + seed as i64, 2 + seed as i64),
            Unknown::Input(Input::Weights) if seed < DRAWS / 2 || needs_equal_weights(theorem) => {
                Rational::one()
            }
            Unknown::Input(Input::Weights) => rng.random_range(1..=largest).into(),
            // Fractions keep exp and tanh away from where they are flat or huge.
            _ => Rational::new(
                rng.random_range(1..=largest) * if rng.random() { 1 } else { -1 },
                if seed.is_multiple_of(2) { 1 } else { largest },
            ),
        };
        let mut entries: Vec<Rational> = (0..shape.iter().product()).map(entry).collect();
        if *unknown == Unknown::Input(Input::Weights) && !has_free_weights(theorem) {
            let total = sum(&entries);
            entries = entries.into_iter().map(|weight| weight / total.clone()).collect();
        }
        Assignment { name: unknown.name(), layer, shape, entries, unknown: unknown.clone() }
    };
    let parameters = |per_layer: bool| {
        let own = theorem.parameters.iter().filter(move |parameter| parameter.per_layer == per_layer);
        own.map(|parameter| (Unknown::Parameter(parameter.name.clone()), parameter.shape.clone()))
    };
    let shared = inputs(theorem)?.into_iter().chain(parameters(false)).map(|leaf| (leaf, None));
    let of_layers = (0..depth).flat_map(|layer| parameters(true).map(move |leaf| (leaf, Some(layer))));
    let assignments = shared.chain(of_layers).map(|(leaf, layer)| assignment(&leaf, layer)).collect();
    Ok(Case { sizes, depth, assignments })
}

/// The parts of the context and the query that the layout or the theorem mentions.
pub(super) fn inputs(theorem: &Theorem) -> Result<Vec<(Unknown, Vec<Axis>)>> {
    let (layout, first) = (theorem.model.layout(), Contents::first(theorem.model.layout())?);
    let laid_out =
        layout.blocks().iter().flat_map(|block| Column::BOTH.map(|column| first.value(&block.name, column)));
    let nodes = Expr::nodes(laid_out.chain(theorem.roots()));
    let mentions =
        |wanted: Input| nodes.iter().any(|node| matches!(node.op(), Op::Input(input) if *input == wanted));
    let is_needed = |input: &&Input| match input {
        Input::Weights => true,
        Input::Gamma => mentions(Input::Gamma) || mentions(Input::Discounts),
        Input::Discounts | Input::RunningMean => false,
        _ => mentions(**input),
    };
    let mut inputs: Vec<_> = Input::ALL
        .iter()
        .filter(is_needed)
        .map(|input| (Unknown::Input(*input), input.shape().to_vec()))
        .collect();
    for block in layout.blocks() {
        let value = first.value(&block.name, Column::Query);
        if let Op::Given(name) = value.op() {
            inputs.push((Unknown::Given(name.clone()), value.shape().to_vec()));
        }
    }
    Ok(inputs)
}
