//! A theorem while it is being stated, and the checks that make it well formed.

use std::collections::HashSet;

use num_traits::Zero;

use super::expr::{Axis, Expr, Input, Op, Shape, broadcast};
use super::layer::Column;
use super::theorem::{Contexts, Entry, Held, Matrices, Parameter, State, Theorem};
use crate::error::{Error, Result, suggest};
use crate::limits;
use crate::model::{Content, Layout, Mask, Model};
use crate::number::Rational;

/// What a theorem says: the blocks of P and Q, one step of the algorithm, and what the prompt then holds.
#[derive(Clone, Debug, Default)]
pub struct Runs {
    pub(super) heads: Vec<Matrices>,
    /// The head that the next blocks of P and Q belong to.
    head: usize,
    steps: Vec<(String, Expr)>,
    context: Vec<Held>,
    query: Vec<Held>,
}

impl Runs {
    /// P and Q are 0, and nothing changes. Blocks belong to the first head until [`head`](Self::head) is called.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes the blocks that follow belong to head number `head`, counted from 0.
    pub fn head(self, head: usize) -> Self {
        Self { head, ..self }
    }

    /// Sets a block of P. A number stands for that multiple of I.
    pub fn p(mut self, row: &str, column: &str, value: impl Into<Expr>) -> Self {
        self.matrices().p.push(Entry { row: row.into(), column: column.into(), value: value.into() });
        self
    }

    /// Sets a block of Q. A number stands for that multiple of I.
    pub fn q(mut self, row: &str, column: &str, value: impl Into<Expr>) -> Self {
        self.matrices().q.push(Entry { row: row.into(), column: column.into(), value: value.into() });
        self
    }

    /// Gives the value of the state called `state` after one step. A state without a step stays as it is.
    pub fn step(mut self, state: &str, next: impl Into<Expr>) -> Self {
        self.steps.push((state.into(), next.into()));
        self
    }

    /// Says what `block` holds in the context's columns, with a row of `value` for each column.
    pub fn context(mut self, block: &str, value: impl Into<Expr>) -> Self {
        self.context.push(Held { block: block.into(), value: value.into() });
        self
    }

    /// Says what `block` holds in the query.
    pub fn query(mut self, block: &str, value: impl Into<Expr>) -> Self {
        self.query.push(Held { block: block.into(), value: value.into() });
        self
    }

    fn matrices(&mut self) -> &mut Matrices {
        // No model has a head past the limit, so the checks refuse this one.
        let head = self.head.min(limits::HEADS);
        self.heads.resize_with(self.heads.len().max(head + 1), Matrices::default);
        &mut self.heads[head]
    }
}

/// The symbols that a theorem's function has made so far.
#[derive(Clone, Debug)]
pub struct Draft {
    model: Model,
    parameters: Vec<Parameter>,
    states: Vec<State>,
    definitions: Vec<(String, Expr)>,
}

impl Draft {
    /// No symbols yet.
    pub fn new(model: &Model) -> Result<Self> {
        let model = Model::new(model.layout().clone(), model.heads().to_vec())?;
        Ok(Self { model, parameters: Vec::new(), states: Vec::new(), definitions: Vec::new() })
    }

    /// The model that the theorem is about.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// A named number or matrix. The same name and shape give the same one again.
    pub fn parameter(&mut self, name: &str, shape: &[Axis]) -> Result<Expr> {
        if !self.parameters.iter().any(|known| known.name == name && known.shape == shape) {
            self.check_new(name, shape)?;
            self.parameters.push(Parameter { name: name.into(), shape: shape.into(), per_layer: true });
        }
        Ok(Expr::leaf(Op::Parameter(name.into()), shape))
    }

    /// A state of the algorithm.
    pub fn state(&mut self, name: &str, shape: &[Axis], start: Expr) -> Result<Expr> {
        self.check_new(name, shape)?;
        let place = format!("the start of `{name}`");
        check_spreads(&start, shape).map_err(|error| error.at(&place))?;
        if let Some(other) = first_leaf(&start, |op| matches!(op, Op::State(_))) {
            return Err(Error::input(format!(
                "it mentions the state `{other}`; write that state's start instead"
            ))
            .at(place));
        }
        let state = Expr::leaf(Op::State(name.into()), shape);
        self.states.push(State { name: name.into(), shape: shape.into(), start, step: state.clone() });
        Ok(state)
    }

    /// The numbers that the query is given in `block`.
    pub fn given(&self, block: &str) -> Result<Expr> {
        let found = self.model.layout().block(block)?;
        if found.query != Content::Given {
            return Err(Error::input(format!(
                "the query's block `{block}` holds `{}`; make it `given` in the model",
                found.query
            )));
        }
        Ok(Expr::leaf(Op::Given(block.into()), &Column::Query.shape(found.rows.into())))
    }

    /// The identity matrix.
    pub fn eye(axis: Axis) -> Result<Expr> {
        check_axes(&[axis]).map(|()| Expr::leaf(Op::Eye, &[axis, axis]))
    }

    /// An array with `value` in every entry.
    pub fn full(shape: &[Axis], value: Rational) -> Result<Expr> {
        check_axes(shape).map(|()| Expr::leaf(Op::Constant(value), shape))
    }

    /// The length of `axis`, as a number.
    pub fn length(axis: Axis) -> Expr {
        Expr::leaf(Op::Length(axis), &[])
    }

    /// The mask of head number `head`.
    pub fn mask(&self, head: usize) -> Result<Expr> {
        let heads = self.model.heads();
        let mask: &Mask = &heads.get(head).ok_or_else(|| no_head(head, heads.len()))?.mask;
        super::layer::mask(mask)
    }

    /// Lets the statement call `value` by `name`. A name that is taken, or that would not shorten it, is ignored.
    pub fn define(&mut self, name: &str, value: &Expr) {
        let is_named = self.definitions.iter().any(|(known, expr)| known == name || expr.id() == value.id());
        if !is_named && !value.op().operands().is_empty() {
            self.definitions.push((name.into(), value.clone()));
        }
    }

    /// The theorem, once `runs` is seen to fit the model and the symbols.
    pub fn finish(mut self, name: &str, runs: Runs) -> Result<Theorem> {
        let Runs { mut heads, steps, context, query, .. } = runs;
        let (layout, count) = (self.model.layout(), self.model.heads().len());
        if heads.len() > count {
            return Err(no_head(heads.len() - 1, count));
        }
        heads.resize_with(count, Matrices::default);
        for (index, head) in heads.iter_mut().enumerate() {
            let of_head = if count > 1 { format!(" of head {index}") } else { String::new() };
            for (letter, entries) in [("P", &mut head.p), ("Q", &mut head.q)] {
                check_entries(layout, entries).map_err(|error| error.at(format!("{letter}{of_head}")))?;
            }
        }
        check_held(layout, &context, Column::Context).map_err(|error| error.at("context"))?;
        check_held(layout, &query, Column::Query).map_err(|error| error.at("query"))?;
        self.set_steps(steps).map_err(|error| error.at("step"))?;

        let held = || context.iter().chain(&query).map(|held| &held.value);
        for node in Expr::nodes(held().chain(self.states.iter().map(|state| &state.start))) {
            let shared =
                |known: &&mut Parameter| matches!(node.op(), Op::Parameter(name) if *name == known.name);
            self.parameters.iter_mut().filter(shared).for_each(|parameter| parameter.per_layer = false);
        }
        let mut theorem = Theorem {
            name: name.into(),
            summary: String::new(),
            source: None,
            model: self.model.clone(),
            contexts: Contexts::Any,
            parameters: self.parameters.clone(),
            states: self.states.clone(),
            definitions: Vec::new(),
            heads,
            context,
            query,
        };
        let nodes = Expr::nodes(theorem.roots());
        nodes.iter().try_for_each(|node| self.check_declared(node))?;
        theorem.definitions = self.definitions_of(&nodes);
        Ok(theorem)
    }

    fn set_steps(&mut self, steps: Vec<(String, Expr)>) -> Result<()> {
        check_distinct(steps.iter().map(|(name, _)| name.clone()))?;
        for (name, step) in steps {
            let Some(state) = self.states.iter_mut().find(|state| state.name == name) else {
                let known = suggest(&name, self.states.iter().map(|state| state.name.as_str()));
                return Err(Error::input(format!("no state `{name}` was made with `x.state`{known}")));
            };
            check_spreads(&step, &state.shape).map_err(|error| error.at(format!("`{name}`")))?;
            state.step = step;
        }
        Ok(())
    }

    /// The definitions of these nodes, in their order.
    fn definitions_of(&self, nodes: &[&Expr]) -> Vec<(String, Expr)> {
        let usable = |node: &&Expr| {
            self.definitions.iter().find(|(name, expr)| expr.id() == node.id() && !self.is_taken(name))
        };
        nodes.iter().filter_map(usable).cloned().collect()
    }

    /// Refuses a symbol that another theorem's function made.
    fn check_declared(&self, node: &Expr) -> Result<()> {
        let is = |name: &String, known: &String, shape: &[Axis]| name == known && shape == node.shape();
        let name = match node.op() {
            Op::Parameter(name) if !self.parameters.iter().any(|own| is(name, &own.name, &own.shape)) => name,
            Op::State(name) if !self.states.iter().any(|own| is(name, &own.name, &own.shape)) => name,
            Op::Given(name) if !self.given(name).is_ok_and(|own| own.shape() == node.shape()) => name,
            _ => return Ok(()),
        };
        Err(Error::input(format!(
            "`{name}` belongs to another theorem; make it from this function's own `x`"
        )))
    }

    fn is_taken(&self, name: &str) -> bool {
        let own = self.parameters.iter().map(|own| &own.name).chain(self.states.iter().map(|own| &own.name));
        let built_in = Input::ALL.iter().map(|input| input.name()).chain(["d", "N"]);
        own.map(String::as_str).any(|known| known == name) || built_in.into_iter().any(|known| known == name)
    }

    fn check_new(&self, name: &str, shape: &[Axis]) -> Result<()> {
        if name.trim().is_empty() || name.contains(char::is_control) {
            return Err(Error::input("a symbol needs a name of one line"));
        }
        if self.is_taken(name) {
            return Err(Error::input(format!("the name `{name}` is taken; choose another")));
        }
        check_axes(shape).map_err(|error| error.at(format!("`{name}`")))
    }
}

fn no_head(head: usize, count: usize) -> Error {
    Error::input(format!("there is no head {head}; the model has {count}, counted from 0"))
}

fn check_axes(shape: &[Axis]) -> Result<()> {
    let is_length =
        |axis: &Axis| !matches!(axis, Axis::Fixed(rows) if !(1..=limits::FEATURES).contains(rows));
    if shape.len() > 2 || !shape.iter().all(is_length) {
        return Err(Error::input(format!(
            "the shape is {}; give two axes at most, each of d, N or 1 to {} entries",
            Shape(shape),
            limits::FEATURES
        )));
    }
    Ok(())
}

/// Refuses a value that does not broadcast to `shape`.
fn check_spreads(value: &Expr, shape: &[Axis]) -> Result<()> {
    if broadcast(value.shape(), shape).as_deref() != Some(shape) {
        let (found, wanted) = (Shape(value.shape()), Shape(shape));
        return Err(Error::input(format!("the value has the shape {found}; give one of the shape {wanted}")));
    }
    Ok(())
}

fn check_distinct(names: impl Iterator<Item = String>) -> Result<()> {
    let mut seen = HashSet::new();
    match names.into_iter().find(|name| !seen.insert(name.clone())) {
        Some(name) => Err(Error::input(format!("`{name}` is given twice; give it once"))),
        None => Ok(()),
    }
}

fn check_held(layout: &Layout, held: &[Held], column: Column) -> Result<()> {
    check_distinct(held.iter().map(|held| held.block.clone()))?;
    held.iter().try_for_each(|Held { block, value }| {
        let shape = column.shape(layout.block(block)?.rows.into());
        check_spreads(value, &shape).map_err(|error| error.at(format!("block `{block}`")))
    })
}

/// Checks the blocks of one P or Q, and drops those that are the number 0.
fn check_entries(layout: &Layout, entries: &mut Vec<Entry>) -> Result<()> {
    check_distinct(entries.iter().map(|entry| format!("{:?}", (&entry.row, &entry.column))))?;
    let is_zero = |value: &Expr| matches!(value.op(), Op::Constant(number) if number.is_zero());
    for Entry { row, column, value } in entries.iter() {
        let place = format!("block ({row}, {column})");
        let [rows, columns]: [Axis; 2] = [layout.block(row)?.rows.into(), layout.block(column)?.rows.into()];
        let fits = match *value.shape() {
            [] => rows == columns || is_zero(value),
            [axis] => [[rows, columns], [columns, rows]].contains(&[Axis::Fixed(1), axis]),
            ref shape => shape == [rows, columns],
        };
        if !fits {
            let (found, wanted) = (Shape(value.shape()), Shape(&[rows, columns]));
            let problem = format!("the value has the shape {found}; give one of the shape {wanted}");
            return Err(Error::input(problem).at(place));
        }
        let varies = |op: &Op| {
            matches!(op, Op::State(_) | Op::Given(_))
                || matches!(op, Op::Input(input) if *input != Input::Gamma)
        };
        if let Some(name) = first_leaf(value, varies) {
            return Err(Error::input(format!(
                "it mentions `{name}`, but a Transformer's matrices are fixed before it sees the prompt; use numbers, `x.gamma`, `x.number` and `x.matrix`"
            ))
            .at(place));
        }
    }
    entries.retain(|entry| !is_zero(&entry.value));
    Ok(())
}

/// The name of the first named leaf of `value` that is `wanted`.
fn first_leaf(value: &Expr, wanted: impl Fn(&Op) -> bool) -> Option<&str> {
    Expr::nodes([value]).into_iter().map(Expr::op).filter(|op| wanted(op)).find_map(|op| match op {
        Op::State(name) | Op::Given(name) | Op::Parameter(name) => Some(name.as_str()),
        Op::Input(input) => Some(input.name()),
        _ => None,
    })
}
