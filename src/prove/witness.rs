//! One case of a theorem in exact numbers, on which the literal forward pass is compared with what the theorem says.

use std::fmt;

use nalgebra::DMatrix;
use num_traits::Zero;
use serde::Serialize;

use super::algebra::Unknown;
use super::evaluate::{Array, Sizes, Values};
use super::expr::{Expr, Input};
use super::layer::{Column, Contents, as_matrix};
use super::theorem::{Entry, Theorem};
use crate::error::Result;
use crate::limits;
use crate::model::{Content, Layer, Literal, Params, Prompt};
use crate::number::{Bounds, Grade, Number, Rational, Ring};
use crate::report::columns;
use crate::task::Batch;

/// Fractions stay exact up to this many bits, and are then enclosed.
const PRECISION: usize = 512;
const SHOWN_DIGITS: usize = 10;

/// The numbers of one input or parameter.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Assignment {
    /// The name in the theorem, such as `phi` or `C`.
    pub name: String,
    /// The layer that has this value, counted from 0, if each layer has its own.
    pub layer: Option<usize>,
    /// The length of each axis.
    pub shape: Vec<usize>,
    /// The entries, row by row.
    pub entries: Vec<Rational>,
    #[serde(skip)]
    pub(super) unknown: Unknown,
}

/// An entry of the prompt that is certainly not what the theorem says.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Mismatch {
    /// The number of layers before it.
    pub depth: usize,
    /// The name of its block.
    pub block: String,
    /// Its row within the block.
    pub row: usize,
    /// Its column of the context, or `None` for the query.
    pub column: Option<usize>,
    /// What the Transformer holds there. It is a fraction unless exp takes part or it is very long.
    #[serde(serialize_with = "ends")]
    pub held: Bounds,
    /// What the theorem says.
    #[serde(serialize_with = "ends")]
    pub claimed: Bounds,
}

/// A case on which a theorem is false.
#[derive(Clone, Debug, Serialize)]
pub struct Counterexample {
    #[serde(skip)]
    pub(super) theorem: Theorem,
    #[serde(flatten)]
    pub(super) case: Case,
    pub(super) mismatch: Mismatch,
}

/// A value for everything that a theorem quantifies over.
#[derive(Clone, Debug, Serialize)]
pub(super) struct Case {
    #[serde(flatten)]
    pub sizes: Sizes,
    pub depth: usize,
    pub assignments: Vec<Assignment>,
}

impl Counterexample {
    /// d.
    pub fn dimension(&self) -> usize {
        self.case.sizes.dimension
    }

    /// N.
    pub fn length(&self) -> usize {
        self.case.sizes.length
    }

    /// The context, the query and the parameters.
    pub fn assignments(&self) -> &[Assignment] {
        &self.case.assignments
    }

    /// Where the Transformer and the theorem differ.
    pub fn mismatch(&self) -> &Mismatch {
        &self.mismatch
    }

    /// Runs the literal forward pass and the algorithm again, and gives the first entry at which they differ.
    pub fn replay(&self) -> Result<Option<Mismatch>> {
        self.case.first_mismatch(&self.theorem)
    }
}

impl Case {
    /// The first entry of the prompt that certainly differs from what the theorem says, at the least depth.
    pub fn first_mismatch(&self, theorem: &Theorem) -> Result<Option<Mismatch>> {
        let (claimed, mut values) = (Contents::claimed(theorem)?, self.values());
        let mut prompt = first_prompt(theorem, &values)?;
        set_states(theorem, &mut values, theorem.states.iter().map(|state| &state.start))?;
        for depth in 0..=self.depth {
            if let Some(layer) = depth.checked_sub(1) {
                self.set_layer(&mut values, Some(layer));
                run_layer(theorem, &values, &mut prompt)?;
                set_states(theorem, &mut values, theorem.states.iter().map(|state| &state.step))?;
            }
            if let Some(mismatch) = compare(theorem, &claimed, &values, &prompt.entries, depth)? {
                return Ok(Some(mismatch));
            }
        }
        Ok(None)
    }

    /// The values that all layers share.
    pub fn values(&self) -> Values {
        let mut values = Values { sizes: self.sizes, leaves: Default::default() };
        self.set_layer(&mut values, None);
        values
    }

    pub fn set_layer(&self, values: &mut Values, layer: Option<usize>) {
        for own in self.assignments.iter().filter(|own| own.layer == layer) {
            let array =
                Array { lengths: own.shape.clone(), entries: own.entries.iter().map(graded).collect() };
            values.leaves.insert(own.unknown.clone(), array);
        }
    }
}

/// A fraction as text, and an enclosure as its two ends.
fn ends<S: serde::Serializer>(bounds: &Bounds, serializer: S) -> Result<S::Ok, S::Error> {
    match bounds.exact() {
        Some(exact) => exact.serialize(serializer),
        None => serializer.collect_map([("lo", bounds.lo()), ("hi", bounds.hi())]),
    }
}

fn graded(value: &Rational) -> Number {
    Number::graded(value.clone(), Grade::certified(PRECISION))
}

/// Gives all states their `next` values at once.
fn set_states<'a>(
    theorem: &Theorem,
    values: &mut Values,
    next: impl Iterator<Item = &'a Expr> + Clone,
) -> Result<()> {
    for (state, array) in theorem.states.iter().zip(values.evaluate(next)?) {
        values.leaves.insert(Unknown::State(state.name.clone()), array);
    }
    Ok(())
}

/// The prompt as the model itself lays it out.
pub(super) fn first_prompt(theorem: &Theorem, values: &Values) -> Result<Prompt<Number>> {
    let Sizes { dimension, length } = values.sizes;
    // An input that neither the layout nor the theorem mentions has no value, and no effect.
    let matrix = |input: Input, rows: usize, columns: usize| match values.leaves.get(&Unknown::Input(input)) {
        Some(array) => DMatrix::from_column_slice(rows, columns, &array.entries),
        None => DMatrix::zeros(rows, columns),
    };
    let discount = matrix(Input::Gamma, 1, 1)[0].clone();
    let scores = matrix(Input::Scores, dimension, length);
    let batch = Batch {
        features: matrix(Input::Phi, dimension, length),
        next: matrix(Input::PhiNext, dimension, length),
        rewards: matrix(Input::Rewards, length, 1),
        weights: matrix(Input::Weights, length, 1),
        scores: Some(scores.map_with_location(|_, column, score| score.times(&discount.pow(column)))),
        discount,
        length: Some(length),
    };
    let layout = theorem.model.layout();
    let given = layout.blocks().iter().filter(|block| block.query == Content::Given);
    let given = given.flat_map(|block| values.leaves[&Unknown::Given(block.name.clone())].entries.clone());
    layout.prompt(&batch, &matrix(Input::Query, dimension, 1), &given.collect::<Vec<_>>())
}

/// The P and Q of each head, at these values.
pub(super) fn layer_params(theorem: &Theorem, values: &Values) -> Result<Params<Number>> {
    let (layout, dimension) = (theorem.model.layout(), values.sizes.dimension);
    let matrix = |entries: &[Entry]| {
        let mut matrix = DMatrix::zeros(layout.size(dimension), layout.size(dimension));
        for entry in entries {
            let value = values.evaluate([&as_matrix(layout, entry)?])?.remove(0);
            let (rows, columns) =
                (layout.rows(&entry.row, dimension)?, layout.rows(&entry.column, dimension)?);
            let block = DMatrix::from_fn(rows.len(), columns.len(), |row, column| {
                if value.lengths.is_empty() && row != column {
                    Number::zero()
                } else {
                    value.get(&[row, column]).clone()
                }
            });
            matrix.view_range_mut(rows, columns).copy_from(&block);
        }
        Ok(matrix)
    };
    let heads = theorem.heads.iter().map(|head| Ok(Layer { p: matrix(&head.p)?, q: matrix(&head.q)? }));
    Params::of_model(theorem.model.clone(), heads.collect::<Result<_>>()?, true)
}

pub(super) fn run_layer(theorem: &Theorem, values: &Values, prompt: &mut Prompt<Number>) -> Result<()> {
    let params = layer_params(theorem, values)?;
    let literal = Literal { params: &params, depth: 1, constant: &graded, bits: limits::EXACT_BITS };
    literal.run(&prompt.clone(), &mut |next| prompt.entries = next.clone())
}

fn compare(
    theorem: &Theorem,
    claimed: &Contents<'_>,
    values: &Values,
    prompt: &DMatrix<Number>,
    depth: usize,
) -> Result<Option<Mismatch>> {
    let (layout, Sizes { dimension, length }) = (theorem.model.layout(), values.sizes);
    for (kind, columns) in [(Column::Query, length..length + 1), (Column::Context, 0..length)] {
        for block in layout.blocks() {
            let claim = values.evaluate([&claimed.matrix(&block.name, kind)?])?.remove(0);
            for (row, prompt_row) in layout.rows(&block.name, dimension)?.enumerate() {
                for column in columns.clone() {
                    let (held, claimed) =
                        (&prompt[(prompt_row, column)], claim.get(&[column - columns.start, row]));
                    if held.compare(claimed).is_ok_and(|order| order.is_ne()) {
                        let (block, column) =
                            (block.name.clone(), (kind == Column::Context).then_some(column));
                        let (held, claimed) = (held.bounds()?, claimed.bounds()?);
                        return Ok(Some(Mismatch { depth, block, row, column, held, claimed }));
                    }
                }
            }
        }
    }
    Ok(None)
}

impl fmt::Display for Mismatch {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { depth, block, row, column, held, claimed } = self;
        let when = match depth {
            0 => "Before the first layer".into(),
            1 => "After 1 layer".into(),
            _ => format!("After {depth} layers"),
        };
        let column = column.map_or("the query".into(), |column| format!("column {column} of the context"));
        // Two numbers that differ only far down get as many digits as tell them apart.
        let digits = (0..6).map(|doublings| SHOWN_DIGITS << doublings);
        let mut shown = digits.map(|digits| (held.brief(digits), claimed.brief(digits)));
        let (held, claimed) = shown.find(|(held, claimed)| held != claimed).unwrap_or_else(|| {
            (held.interval(limits::CERTIFIED_DIGITS), claimed.interval(limits::CERTIFIED_DIGITS))
        });
        write!(
            formatter,
            "{when}, row {row} of `{block}` holds {held} in {column}, and the theorem says {claimed}."
        )
    }
}

impl fmt::Display for Counterexample {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = |own: &Assignment| {
            let layer = own.layer.map_or_else(String::new, |layer| format!(" in layer {layer}"));
            let mut cells: Vec<String> = own.entries.iter().map(Rational::to_string).collect();
            for length in own.shape.iter().rev() {
                cells = cells.chunks(*length).map(|row| format!("[{}]", row.join(", "))).collect();
            }
            vec![format!("  {}{layer}", own.name), cells.concat()]
        };
        let lines: Vec<Vec<String>> = self.assignments().iter().map(line).collect();
        let (dimension, length) = (self.dimension(), self.length());
        write!(formatter, "Take d = {dimension}, N = {length} and\n{}\n{}", columns(&lines), self.mismatch)
    }
}
