//! Sentences and equations about one theorem, gathered as text or as LaTeX.

use super::algebra::{Algebra, Facts, Polynomial, Unknown};
use super::expand::{Expander, Moment, Named, Place, places};
use super::expr::{Axis, Expr};
use super::formula::formulas;
use super::notation::{Notation, Style};
use super::theorem::{Contexts, Theorem};
use crate::control::Control;
use crate::error::{ErrorKind, Result};
use crate::limits;

/// The characters of a line of text, and roughly those of LaTeX's source that fill a line of a page.
const WIDTHS: (usize, usize) = (100, 170);

/// When the left side of an equation has its value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum When {
    /// Before the first layer.
    Start,
    /// After ℓ layers.
    Now,
    /// After one more.
    Next,
    /// The right side is what one more layer adds.
    Change,
}

pub struct Equation {
    /// It ends with the relation.
    pub left: String,
    pub right: String,
}

pub struct Page<'a> {
    pub theorem: &'a Theorem,
    pub notation: Notation,
    /// The nodes that formulas call by name, each after those that it is made from.
    pub named: Vec<Named>,
    pub control: &'a Control,
    lines: Vec<String>,
}

impl<'a> Page<'a> {
    pub fn new(theorem: &'a Theorem, style: Style, control: &'a Control) -> Self {
        let named =
            theorem.definitions.iter().map(|(name, value)| (Unknown::Defined(name.clone()), value.clone()));
        Self {
            theorem,
            notation: Notation::new(theorem, style),
            named: named.collect(),
            control,
            lines: Vec::new(),
        }
    }

    pub fn finish(self) -> String {
        self.lines.join("\n")
    }

    /// Adds a line as it is.
    pub fn line(&mut self, line: impl Into<String>) {
        self.lines.push(line.into());
    }

    /// Adds some sentences.
    pub fn say(&mut self, sentences: &str) {
        self.lines.extend(wrapped(sentences.split(' '), WIDTHS.0));
    }

    /// A formula of fixed letters within a sentence.
    pub fn maths(&self, text: &str, latex: &str) -> String {
        self.notation.inline(self.notation.pick(text, latex))
    }

    /// Adds some displayed equations.
    pub fn display(&mut self, equations: &[Equation]) {
        let notation = &self.notation;
        let written = equations.iter().map(|Equation { left, right }| {
            let room = notation.pick(WIDTHS.0.saturating_sub(left.chars().count() + 3), WIDTHS.1);
            let lines = wrapped(right.split('\n'), room);
            notation.pick(
                format!("  {left} {}", lines.join("\n      ")),
                format!("  {left} {}", lines.join(" \\\\\n    &\\quad ")),
            )
        });
        let written: Vec<String> = written.collect();
        if !written.is_empty() {
            let latex = format!("\\begin{{align*}}\n{}\n\\end{{align*}}", written.join(" \\\\\n"));
            self.lines.push(notation.pick(written.join("\n"), latex));
        }
    }

    /// The left side of an equation for `unknown` at these indices, with the relation.
    pub fn left(&self, unknown: &Unknown, when: When, indices: &[String]) -> String {
        let after = |layer| self.notation.entry(unknown, layer, indices);
        let (now, next) = (after(r"\ell"), after(r"\ell+1"));
        let (text, latex) = match when {
            When::Start => ("=", after("0")),
            When::Now => ("=", now.clone()),
            When::Next => ("←", next),
            When::Change => ("+=", format!("{next} - {now}")),
        };
        self.notation.pick(format!("{now} {text}"), format!("{latex} &="))
    }

    /// The equations that give `unknown`, which has this `shape`, its `value`.
    pub fn equate(
        &self,
        unknown: &Unknown,
        when: When,
        shape: &[Axis],
        value: &Expr,
    ) -> Result<Vec<Equation>> {
        // A definition is written out in the names before it.
        let is_itself = |(own, _): &&Named| own == unknown && matches!(own, Unknown::Defined(_));
        let named = &self.named[..self.named.iter().take_while(|own| !is_itself(own)).count()];
        let is_source = matches!(unknown, Unknown::Score(..)) && shape.len() == 1;
        let equation = |(indices, right): (Vec<String>, String)| Equation {
            left: self.left(unknown, when, &indices),
            right,
        };
        Ok(self.entries(named, shape, value, is_source)?.into_iter().map(equation).collect())
    }

    /// The equations of the author's definitions that the `roots` are made from.
    pub fn definitions<'e>(&self, roots: impl IntoIterator<Item = &'e Expr>) -> Result<Vec<Equation>> {
        let (nodes, mut equations) = (Expr::nodes(roots), Vec::new());
        for (name, value) in &self.theorem.definitions {
            if nodes.iter().any(|node| node.id() == value.id()) {
                equations.extend(self.equate(
                    &Unknown::Defined(name.clone()),
                    When::Now,
                    value.shape(),
                    value,
                )?);
            }
        }
        Ok(equations)
    }

    /// The indices and the formula of each entry of `value`. Only axes of fixed length are written out.
    pub fn entries(
        &self,
        named: &[Named],
        shape: &[Axis],
        value: &Expr,
        is_source: bool,
    ) -> Result<Vec<(Vec<String>, String)>> {
        let mut expander = self.expander(named);
        let written = every_place(shape).map(|at| {
            expander.algebra.count(1)?;
            let entry = expander.entry(value, &at, Moment::BeforeStep)?;
            Ok(self.formula(&expander.algebra, &entry, &at, is_source))
        });
        match written.collect::<Result<_>>() {
            Err(error) if error.kind() != ErrorKind::Cancelled => {
                let why = if error.kind() == ErrorKind::Limit {
                    "(too long to print)"
                } else {
                    "(a quotient by 0)"
                };
                Ok(vec![(Vec::new(), self.notation.label(why))])
            }
            written => written,
        }
    }

    /// The indices of the entry `at` these places, and its formula.
    pub fn formula(
        &self,
        algebra: &Algebra<'_>,
        entry: &Polynomial,
        at: &[Place],
        is_source: bool,
    ) -> (Vec<String>, String) {
        let (mut written, indices) = formulas(&self.notation, &[(algebra, entry)], at, is_source);
        (indices, written.remove(0))
    }

    fn expander<'e>(&'e self, named: &'e [Named]) -> Expander<'e> {
        let algebra = Algebra::new(Contexts::Any, Facts::All, limits::PRINTED_TERMS, self.control);
        Expander::new(algebra, &self.theorem.states, Some(named))
    }
}

/// The places that cover an array of this shape.
pub fn every_place(shape: &[Axis]) -> impl Iterator<Item = Vec<Place>> {
    let axes: Vec<Vec<Place>> =
        shape.iter().enumerate().map(|(position, axis)| places(*axis, position)).collect();
    (0..axes.iter().map(Vec::len).product()).map(move |mut rest: usize| {
        let mut at: Vec<Place> = Vec::new();
        for axis in axes.iter().rev() {
            at.insert(0, axis[rest % axis.len()]);
            rest /= axis.len();
        }
        at
    })
}

/// The `parts` joined by spaces, in lines of at most `width` characters where that can be done.
pub fn wrapped<'p>(parts: impl Iterator<Item = &'p str>, width: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for part in parts {
        match lines.last_mut() {
            Some(line) if line.chars().count() + part.chars().count() < width => line.extend([" ", part]),
            _ => lines.push(part.into()),
        }
    }
    lines
}

/// "a, b and c".
pub fn listed(items: &[String]) -> String {
    match items {
        [rest @ .., last] if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => items.concat(),
    }
}
