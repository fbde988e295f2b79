//! How much an export asks of Lean, so that one that would take too long to build is refused.

use std::collections::HashMap;

use super::Evaluated;
use crate::error::Result;
use crate::limits;
use crate::model::{Activation, Mask};
use crate::number::Ring;
use crate::prove::{Axis, Binary, Column, Contents, Expr, Op, Theorem, Unary, activate};
use crate::task::Context;
use crate::update::Loss;

/// The columns of the specification's context on a task with this many states.
fn columns(context: &Context, states: usize) -> usize {
    context.length().unwrap_or(if *context == Context::Model { states } else { states * states })
}

/// The operations in which the kernel forms M and checks the fixed point, on one task.
pub fn hypotheses(states: usize, features: usize, loss: Loss, context: &Context) -> usize {
    let values = if loss.lookahead().steps.is_none() { states.pow(3) } else { 0 };
    features.pow(3) + features.pow(2) * columns(context, states) + features * states.pow(2) + values
}

/// The operations in which Lean evaluates one row, on tasks with these numbers of states.
pub fn evaluation(
    row: &Evaluated<'_>,
    states: impl Iterator<Item = usize>,
    loss: Loss,
    is_relu: bool,
) -> f64 {
    let (size, depth) = ((2 * row.params.dimension() + 1) as f64, row.depth as f64);
    let distinct = if row.params.depth().is_some() { depth } else { 1.0 };
    let entries = 2.0 * size * size * distinct;
    let on_task = |states: usize| {
        let (m, n) = (states as f64, columns(row.context, states) as f64);
        let contexts = if let Context::Trajectory(_) = row.context { m.powf(n + 1.0) } else { 1.0 };
        let steps = loss.lookahead().steps.map_or(m, |steps| steps as f64);
        if is_relu {
            // The literal definition takes its passes, and solves for the values, anew for each entry and state.
            let pass = depth * (n + 1.0) * size * (2.0 * size + 3.0 * (n + 1.0));
            let solving = (1..=states).map(|state| state as f64 + 1.0).product::<f64>();
            let for_error = if loss.lookahead().steps.is_none() { solving } else { m * pass };
            contexts * m * (entries * (4.0 * pass + for_error) + solving)
        } else {
            let passes = size * size * (n + depth * (13.0 * size + m + depth / 2.0));
            contexts * (passes + entries * depth + m * m * steps) + m.powi(3)
        }
    };
    // Past about 2,000 bits, an operation's time is that of reducing its fraction.
    let slowness = 1.0 + (row.neu.bits().max(row.msve.bits()) as f64 / 2000.0).powf(1.5);
    slowness * states.map(on_task).sum::<f64>() + 2.0 * size * size * entries
}

/// Refuses a theorem whose two identities multiply out to too many terms.
pub fn check_theorem(theorem: &Theorem) -> Result<()> {
    let layout = theorem.model.layout();
    let rows: usize = layout.blocks().iter().map(|block| copies(block.rows.into())).sum();
    let products = rows.pow(3) * theorem.heads.len();
    let remedy = "leave out the blocks and heads that the theorem does not use";
    limits::at_most(products, limits::LEAN_BLOCK_PRODUCTS, "products of blocks for Lean", remedy)?;

    let claimed = Contents::claimed(theorem)?;
    let mut before = Counter::default();
    let steps = theorem.states.iter().map(|state| (state.name.as_str(), before.size(&state.step)));
    let mut after = Counter { states: steps.collect(), ..Counter::default() };
    let starts = theorem.states.iter().map(|state| (state.name.as_str(), before.size(&state.start)));
    let mut at_start = Counter { states: starts.collect(), ..Counter::default() };
    // A step that no block shows is still written out.
    let mut total: f64 = after.states.values().chain(at_start.states.values()).map(Size::factors).sum();
    for block in layout.blocks() {
        let mut factors = 0.0;
        for column in [Column::Context, Column::Query] {
            for counter in [&mut at_start, &mut before, &mut after] {
                factors += counter.size(claimed.value(&block.name, column)).factors();
            }
        }
        for (head, matrices) in theorem.model.heads().iter().zip(&theorem.heads) {
            let Some(offered) = claimed.offered(matrices, &block.name)? else { continue };
            let mask = Size::new(if head.mask == Mask::Centred { 2.0 } else { 1.0 }, 2.0);
            for scores in claimed.scores(matrices)? {
                let attention = match head.activation {
                    Activation::Softmax | Activation::RowSoftmax => {
                        let power = before.size(&scores).in_function();
                        power.times(power)
                    }
                    pointwise => before.size(&activate(pointwise, &scores)?),
                };
                factors += before.size(&offered).times(mask).times(attention).factors();
            }
        }
        total += factors * copies(block.rows.into()) as f64;
    }
    let remedy = "make a large part of a formula a state of its own";
    limits::at_most(total as usize, limits::LEAN_FACTORS, "factors in the terms that Lean would form", remedy)
}

/// Lean takes a fixed axis entry by entry, and an axis of d or N all at once.
fn copies(axis: Axis) -> usize {
    if let Axis::Fixed(length) = axis { length } else { 1 }
}

/// One entry of an array, multiplied out with nothing merged.
#[derive(Clone, Copy)]
struct Size {
    terms: f64,
    /// The mean number of factors in a term. Those in the argument of a function count too.
    length: f64,
}

impl Size {
    const SYMBOL: Self = Self { terms: 1.0, length: 1.0 };

    fn factors(&self) -> f64 {
        self.terms * self.length
    }

    /// Caps it, so that no count becomes infinite.
    fn new(terms: f64, length: f64) -> Self {
        Self { terms: terms.min(1e18), length: length.min(1e18) }
    }

    fn plus(self, other: Self) -> Self {
        let terms = self.terms + other.terms;
        Self::new(terms, (self.factors() + other.factors()) / terms)
    }

    fn times(self, other: Self) -> Self {
        Self::new(self.terms * other.terms, self.length + other.length)
    }

    fn summed(self, axis: Axis) -> Self {
        Self::new(self.terms * copies(axis) as f64, self.length)
    }

    fn in_function(self) -> Self {
        Self::new(1.0, 1.0 + self.factors())
    }
}

#[derive(Default)]
struct Counter<'a> {
    /// The size of what stands for each state, if that is not a symbol.
    states: HashMap<&'a str, Size>,
    /// By the id of a node, which is kept so that no other can get that id.
    known: HashMap<usize, (Expr, Size)>,
}

impl Counter<'_> {
    fn size(&mut self, expr: &Expr) -> Size {
        if let Some((_, size)) = self.known.get(&expr.id()) {
            return *size;
        }
        let size = match expr.op() {
            Op::State(name) => self.states.get(name.as_str()).copied().unwrap_or(Size::SYMBOL),
            Op::Unary(Unary::Exp | Unary::Tanh, a) => self.size(a).in_function(),
            Op::Unary(Unary::Power(power), a) => {
                let (base, power) = (self.size(a), f64::from(*power).max(1.0));
                Size::new(base.terms.powf(power), base.length * power)
            }
            Op::Binary(operation, a, b) => {
                let (a, b) = (self.size(a), self.size(b));
                match operation {
                    Binary::Add | Binary::Subtract => a.plus(b),
                    Binary::Multiply => a.times(b),
                    Binary::Divide => a.times(b.in_function()),
                    Binary::Maximum => a.plus(b).plus(a.plus(b).in_function()),
                }
            }
            Op::MatMul(a, b) => self.size(a).times(self.size(b)).summed(b.shape()[0]),
            Op::Sum(a, position) => self.size(a).summed(a.shape()[*position]),
            other => other.operands().first().map_or(Size::SYMBOL, |operand| self.size(operand)),
        };
        self.known.insert(expr.id(), (expr.clone(), size));
        size
    }
}
