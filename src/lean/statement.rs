//! A theorem of `prove`, stated about the specification's `transformer`.

use std::collections::BTreeSet;

use super::formula::{Binding, Formulas, Scope, Term, array_type, index_type};
use super::syntax::{Names, axiom_check, comment, known_as, list};
use crate::error::Result;
use crate::model::{Activation, Block, Head, Mask};
use crate::prove::{
    Axis, Column, Contents, Contexts, Entry, Expr, Facts, Input, Op, State, Theorem, Unary, activate,
    as_matrix,
};

/// The text of `Statement.lean`, which assumes these `facts` about exp and tanh.
pub fn statement(theorem: &Theorem, facts: Facts) -> Result<String> {
    let layout = theorem.model.layout();
    let first = Contents::first(layout)?;
    let first_values = layout
        .blocks()
        .iter()
        .flat_map(|block| [Column::Context, Column::Query].map(|column| first.value(&block.name, column)));
    let nodes = Expr::nodes(theorem.roots().chain(first_values));
    let functions = functions(theorem, &nodes);
    let mut text = Text::new(theorem);
    let [inputs, parameters, states] = text.declare_symbols(&nodes, &functions);
    let (definitions, defined) = text.define();

    let lengths = nodes.iter().flat_map(|node| node.shape().iter().copied());
    let lengths = lengths.chain(layout.blocks().iter().map(|block| block.rows.into()));
    let lengths: BTreeSet<usize> = lengths
        .filter_map(|axis| if let Axis::Fixed(length @ 2..) = axis { Some(length) } else { None })
        .collect();
    let listed = |length: &usize| {
        format!("  have fin{length} : (Index.all : List (Fin {length})) = {} := rfl\n", list(0..*length))
    };
    let own = ["firstContext", "firstQuery", "heads", "context", "query", "run", "start", "step"];
    let (assumed, hypotheses) = assumptions(theorem.contexts, facts, &functions);
    Ok(format!(
        include_str!("templates/forward.lean"),
        about = about(theorem),
        inputs = inputs,
        parameters = parameters,
        states = states,
        definitions = definitions,
        start = theorem.states.iter().map(|state| text.field(state, &state.start)).collect::<String>(),
        step = theorem.states.iter().map(|state| text.field(state, &state.step)).collect::<String>(),
        blocks = text.constructors(),
        rows = text.all_rows(),
        first_context = text.column(Column::Context, |block| Some(first.value(block, Column::Context))),
        first_query = text.column(Column::Query, |block| Some(first.value(block, Column::Query))),
        heads = text.heads()?,
        context = text.held(Column::Context),
        query = text.held(Column::Query),
        assumed = assumed,
        hypotheses = hypotheses,
        lists = lengths.iter().map(listed).collect::<String>(),
        list_names =
            list(["rows".into()].into_iter().chain(lengths.iter().map(|length| format!("fin{length}")))),
        unfolded = list(own.map(String::from).into_iter().chain(defined)),
        axioms = axiom_check("forward_pass"),
    ))
}

/// The author's own words and code, as comments.
fn about(theorem: &Theorem) -> String {
    let mut text = format!("The theorem {:?}.", theorem.name);
    if !theorem.summary.is_empty() {
        text += &format!("\n\n{}", theorem.summary);
    }
    if let Some(source) = &theorem.source {
        text += &format!(
            "\n\nIts author stated it as follows. Lean checks only what is not in a comment.\n\n{source}"
        );
    }
    comment(&text)
}

/// Those of `exp` and `tanh` that the statement uses.
fn functions(theorem: &Theorem, nodes: &[&Expr]) -> Vec<&'static str> {
    let uses = |wanted| nodes.iter().any(|node| matches!(node.op(), Op::Unary(own, _) if *own == wanted));
    let activations = || theorem.model.heads().iter().map(|head| head.activation);
    let exp = uses(Unary::Exp) || activations().any(|own| own.needs_exp() && own != Activation::Tanh);
    let tanh = uses(Unary::Tanh) || activations().any(|own| own == Activation::Tanh);
    [("exp", exp), ("tanh", tanh)].into_iter().filter_map(|(name, is_used)| is_used.then_some(name)).collect()
}

/// What the theorem assumes, in English and as its hypotheses.
fn assumptions(contexts: Contexts, facts: Facts, functions: &[&str]) -> (String, String) {
    let needs = |function, least| functions.contains(&function) && facts >= least;
    let all = [
        (contexts == Contexts::Path, "the weights sum to 1", "weights_sum : ∑ j, x.weights j = 1"),
        (needs("exp", Facts::AtZero), "`exp 0 = 1`", "exp_zero : x.exp 0 = 1"),
        (needs("tanh", Facts::AtZero), "`tanh 0 = 0`", "tanh_zero : x.tanh 0 = 0"),
        (needs("tanh", Facts::All), "`tanh` is odd", "tanh_odd : ∀ a, x.tanh (-a) = -x.tanh a"),
    ];
    let made = all.iter().filter(|(is_made, ..)| *is_made);
    made.map(|(_, words, hypothesis)| (format!("\nAssume that {words}."), format!("\n    ({hypothesis})")))
        .unzip()
}

/// The parts of the statement, and the identifiers that they share.
struct Text<'a> {
    theorem: &'a Theorem,
    /// Of the inputs, parameters, states and definitions.
    symbols: Names,
    blocks: Names,
    formulas: Formulas,
}

impl<'a> Text<'a> {
    fn new(theorem: &'a Theorem) -> Self {
        let (mut symbols, mut blocks) = (Names::default(), Names::default());
        Input::ALL
            .iter()
            .map(|input| input.name())
            .chain(["exp", "tanh"])
            .for_each(|name| _ = symbols.fresh(name));
        theorem.model.layout().blocks().iter().for_each(|block| _ = blocks.add(&block.name));
        Self { theorem, symbols, blocks, formulas: Formulas::default() }
    }

    /// The fields of `Inputs`, of `Parameters` and of `State`.
    fn declare_symbols(&mut self, nodes: &[&Expr], functions: &[&str]) -> [String; 3] {
        let [mut inputs, mut parameters, mut states] = [const { String::new() }; 3];
        let has = |wanted| nodes.iter().any(|node| matches!(node.op(), Op::Input(input) if *input == wanted));
        for &input in Input::ALL {
            let is_field = match input {
                Input::Weights => true,
                Input::Discounts | Input::RunningMean => false,
                Input::Gamma => has(input) || has(Input::Discounts),
                _ => has(input),
            };
            if is_field {
                inputs += &format!("  {} : {}\n", input.name(), array_type(input.shape()));
            }
        }
        for function in functions {
            inputs +=
                &format!("  /-- Any function may take the place of `{function}`. -/\n  {function} : α → α\n");
        }
        let mut declare = |fields: &mut String, holder: char, name: &str, shape: &[Axis]| {
            let identifier = self.symbols.add(name);
            *fields += &format!("  {identifier} : {}{}", array_type(shape), known_as(&identifier, name));
            self.formulas.symbols.insert(name.into(), format!("{holder}.{identifier}"));
        };
        for own in &self.theorem.parameters {
            let (fields, holder) = if own.per_layer { (&mut parameters, 'p') } else { (&mut inputs, 'x') };
            declare(fields, holder, &own.name, &own.shape);
        }
        self.theorem.states.iter().for_each(|state| declare(&mut states, 's', &state.name, &state.shape));
        for node in nodes {
            if let Op::Given(block) = node.op()
                && !self.formulas.given.contains_key(block)
            {
                let identifier = self.symbols.fresh(&format!("given_{}", self.blocks.of(block)));
                inputs += &format!("  {identifier} : {}\n", array_type(node.shape()));
                self.formulas.given.insert(block.clone(), format!("x.{identifier}"));
            }
        }
        [inputs, parameters, states]
    }

    /// A definition for each array that the author named, and their full names.
    fn define(&mut self) -> (String, Vec<String>) {
        let (mut text, mut names) = (String::new(), Vec::new());
        for (name, expr) in &self.theorem.definitions {
            let (identifier, nodes) = (self.symbols.fresh(name), Expr::nodes([expr]));
            let varies =
                |name: &String| self.theorem.parameters.iter().any(|own| own.per_layer && own.name == *name);
            let has_parameter =
                nodes.iter().any(|node| matches!(node.op(), Op::Parameter(name) if varies(name)));
            let has_state = nodes.iter().any(|node| matches!(node.op(), Op::State(_)));
            let (mut function, mut binders) = (format!("x.{identifier}"), String::new());
            for (is_used, holder, kind) in [(has_parameter, 'p', "Parameters"), (has_state, 's', "State")] {
                if is_used {
                    function += &format!(" {holder}");
                    binders += &format!(" ({holder} : {kind} α d N)");
                }
            }
            let mut scope = Scope::default();
            let at = scope.bind_all(expr.shape());
            for (index, axis) in at.iter().zip(expr.shape()).filter(|(index, _)| !index.is_empty()) {
                binders += &format!(" ({index} : {})", index_type(*axis));
            }
            let (value, end) = (self.value(expr, &at, &scope), known_as(&identifier, name));
            text += &format!("def Inputs.{identifier} (x : Inputs α d N){binders} : α :={end}  {value}\n\n");
            self.formulas.defined.insert(expr.id(), function);
            names.push(format!("Inputs.{identifier}"));
        }
        (text, names)
    }

    fn value(&self, expr: &Expr, at: &[String], scope: &Scope) -> String {
        self.formulas.entry(expr, at, scope).within(Binding::Open)
    }

    /// The line that sets a state to `value`.
    fn field(&self, state: &State, value: &Expr) -> String {
        let mut scope = Scope::default();
        let at = scope.bind_all(&state.shape);
        format!("  {} := {}\n", spaced(self.symbols.of(&state.name), &at), self.value(value, &at, &scope))
    }

    fn layout_blocks(&self) -> &'a [Block] {
        self.theorem.model.layout().blocks()
    }

    /// The pattern for the rows of a block, and its index.
    fn pattern(&self, block: &Block, scope: &mut Scope) -> (String, String) {
        let index = scope.bind(block.rows.into());
        (format!(".{}", spaced(self.blocks.of(&block.name), &[&index])), index)
    }

    fn constructors(&self) -> String {
        let constructor = |block: &Block| {
            let (identifier, axis) = (self.blocks.of(&block.name), block.rows.into());
            let index =
                if axis == Axis::Fixed(1) { String::new() } else { format!(" (i : {})", index_type(axis)) };
            format!("  | {identifier}{index}{}", known_as(identifier, &block.name))
        };
        self.layout_blocks().iter().map(constructor).collect()
    }

    /// The list of the prompt's rows.
    fn all_rows(&self) -> String {
        let rows = |block: &Block| match (self.blocks.of(&block.name), block.rows.into()) {
            (identifier, Axis::Fixed(1)) => format!("[PromptRow.{identifier}]"),
            (identifier, _) => format!("Index.all.map PromptRow.{identifier}"),
        };
        self.layout_blocks().iter().map(rows).collect::<Vec<_>>().join(" ++ ")
    }

    /// A line for each block of one column. A block that has no `value` keeps its first one.
    fn column<'v>(&self, column: Column, value: impl Fn(&str) -> Option<&'v Expr>) -> String {
        let line = |block: &Block| {
            let mut scope = Scope::default();
            let (own, first) = match column {
                Column::Context => (scope.bind(Axis::Columns), "firstContext x j"),
                Column::Query => (String::new(), "firstQuery x"),
            };
            let (pattern, row) = self.pattern(block, &mut scope);
            let kept =
                if row.is_empty() { format!("{first} {pattern}") } else { format!("{first} ({pattern})") };
            let at: Vec<String> = [own, row].into_iter().filter(|index| !index.is_empty()).collect();
            format!(
                "  | {pattern} => {}\n",
                value(&block.name).map_or(kept, |value| self.value(value, &at, &scope))
            )
        };
        self.layout_blocks().iter().map(line).collect()
    }

    fn held(&self, column: Column) -> String {
        let listed = if column == Column::Context { &self.theorem.context } else { &self.theorem.query };
        self.column(column, |block| listed.iter().find(|held| held.block == block).map(|held| &held.value))
    }

    fn heads(&self) -> Result<String> {
        let mut heads = Vec::new();
        for (head, matrices) in self.theorem.model.heads().iter().zip(&self.theorem.heads) {
            let (p, q) = (self.matrix(&matrices.p)?, self.matrix(&matrices.q)?);
            let mask = match &head.mask {
                Mask::Plain => "Mask.plain".into(),
                Mask::Trace(decay) => format!("Mask.trace {}", Term::number(decay).within(Binding::Atom)),
                Mask::Centred => "Mask.centred".into(),
            };
            let activation = activation(head)?;
            heads.push(format!(
                "  {{ P := {p}\n    Q := {q}\n    mask := {mask} x.weights\n    activation := {activation} }}"
            ));
        }
        Ok(heads.join(",\n"))
    }

    fn matrix(&self, entries: &[Entry]) -> Result<String> {
        let (layout, mut lines) = (self.theorem.model.layout(), String::new());
        for entry in entries {
            let mut scope = Scope::default();
            let (row, i) = self.pattern(layout.block(&entry.row)?, &mut scope);
            let (column, m) = self.pattern(layout.block(&entry.column)?, &mut scope);
            let (value, identity) = (as_matrix(layout, entry)?, format!("if {i} = {m} then 1 else 0"));
            let is_multiple = value.shape().is_empty() && !i.is_empty();
            let term = self.formulas.entry(&value, &[i, m], &scope);
            let text = match is_multiple {
                true => format!("{} * ({identity})", term.within(Binding::Product)),
                false => term.within(Binding::Open),
            };
            lines += &format!("\n      | {row}, {column} => {text}");
        }
        if entries.len() < layout.blocks().len().pow(2) {
            lines += "\n      | _, _ => 0";
        }
        Ok(format!("⟨fun{lines}⟩"))
    }
}

fn activation(head: &Head) -> Result<String> {
    Ok(match head.activation {
        Activation::Linear => "Activation.linear".into(),
        Activation::Softmax if head.mask == Mask::Plain => "Activation.softmax x.exp".into(),
        // The softmax divides by a sum with the columns' weights, whatever the head's mask is.
        Activation::Softmax => "fun _ => Activation.softmax x.exp (Mask.plain x.weights)".into(),
        Activation::RowSoftmax => "Activation.rowSoftmax x.exp".into(),
        pointwise => {
            let (score, mut formulas) = (Expr::number(0.into()), Formulas::default());
            formulas.defined.insert(score.id(), "score".into());
            let value = formulas.entry(&activate(pointwise, &score)?, &[], &Scope::default());
            format!("Activation.entrywise fun score => {}", value.within(Binding::Open))
        }
    })
}

/// `name` and then its indices.
fn spaced(name: &str, indices: &[impl AsRef<str>]) -> String {
    let indices = indices.iter().map(AsRef::as_ref).filter(|index| !index.is_empty());
    indices.fold(name.into(), |text, index| text + " " + index)
}
