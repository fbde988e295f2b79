//! How the symbols of one theorem are written, as text or in LaTeX. No two of them look alike.

use std::collections::{HashMap, HashSet};

use num_traits::One;

use super::algebra::Unknown;
use super::expr::{Input, Op};
use super::layer::Column;
use super::term::Range;
use super::theorem::Theorem;
use crate::number::{Rational, Rounding};
use crate::report::latex_text;

/// What the statements use for themselves. A symbol of the author's with such a name is marked.
const RESERVED: &str = "i j k t z d N L P Q I s tr exp tanh relu score";
/// The Greek letters that LaTeX knows by name.
const GREEK: &str = "α alpha β beta γ gamma δ delta ε epsilon ζ zeta η eta θ theta ι iota κ kappa λ lambda μ mu ν nu ξ xi \
    π pi ρ rho σ sigma τ tau υ upsilon φ phi χ chi ψ psi ω omega Γ Gamma Δ Delta Θ Theta Λ Lambda Ξ Xi Π Pi \
    Σ Sigma Φ Phi Ψ Psi Ω Omega";
/// A fraction with a larger denominator is written as a decimal, if that is exact.
const PLAIN_DENOMINATOR: i64 = 9;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Text,
    Latex,
}

pub struct Notation {
    pub style: Style,
    /// The author's parameters, states and definitions, each with whether it changes from layer to layer.
    own: HashMap<String, (String, bool)>,
    taken: HashSet<String>,
    heads: usize,
}

impl Notation {
    pub fn new(theorem: &Theorem, style: Style) -> Self {
        let mut notation =
            Self { style, own: HashMap::new(), taken: HashSet::new(), heads: theorem.heads.len() };
        notation.taken = Input::ALL.iter().map(|input| notation.input(*input).into()).collect();
        notation.taken.extend(RESERVED.split(' ').map(String::from));
        let changes = |op: &Op| match op {
            Op::Parameter(name) => theorem.parameters.iter().any(|own| own.name == *name && own.per_layer),
            _ => matches!(op, Op::State(_)),
        };
        let parameters = theorem.parameters.iter().map(|own| (&own.name, own.per_layer));
        let states = theorem.states.iter().map(|own| (&own.name, true));
        let definitions = theorem.definitions.iter().map(|(name, value)| (name, value.mentions(changes)));
        for (name, changes) in parameters.chain(states).chain(definitions) {
            let mut written = notation.name(name);
            while !notation.taken.insert(written.clone()) {
                written = notation.pick(format!("`{written}`"), format!(r"\tilde{{{written}}}"));
            }
            notation.own.insert(name.clone(), (written, changes));
        }
        notation
    }

    /// The one of the two that is for this style.
    pub fn pick<T>(&self, text: T, latex: T) -> T {
        if self.style == Style::Text { text } else { latex }
    }

    /// A formula within a sentence.
    pub fn inline(&self, formula: &str) -> String {
        let formula = formula.replace('\n', " ");
        self.pick(formula.clone(), format!("${formula}$"))
    }

    /// The author's own words, which stay text.
    pub fn words(&self, words: &str) -> String {
        if self.style == Style::Text {
            return words.replace(char::is_control, " ");
        }
        let typeset = |character: char| match greek(&character.to_string()) {
            Some(letter) => format!("${letter}$"),
            None if character.is_ascii() || "àáâäçèéêëìíîïñòóôöùúûüßÄÉÖÜ–—‘’“”…".contains(character) => {
                character.into()
            }
            None => format!("(U+{:04X})", u32::from(character)),
        };
        latex_text(words).chars().map(typeset).collect()
    }

    /// The name of a block, within a formula.
    pub fn label(&self, name: &str) -> String {
        self.pick(self.words(name), format!(r"\textup{{{}}}", self.words(name)))
    }

    /// One entry of an array. In LaTeX, what changes from layer to layer also gets the subscript `layer`.
    pub fn entry(&self, unknown: &Unknown, layer: &str, indices: &[String]) -> String {
        let query = || self.pick("query", r"\mathrm{q}").to_owned();
        let target = |column: &Column| (*column == Column::Query).then(query);
        let (base, changes, target) = match unknown {
            Unknown::Input(Input::Discounts) => {
                return self.pick(format!("gamma^{}", indices[0]), format!(r"\gamma^{{{}}}", indices[0]));
            }
            Unknown::Input(Input::Query) => {
                (self.input(Input::Query).into(), false, self.pick(None, Some(query())))
            }
            Unknown::Input(input) => (self.input(*input).into(), false, None),
            Unknown::Trace(lambda) => {
                (self.pick(unknown.name(), format!(r"\Lambda^{{({lambda})}}")), false, None)
            }
            Unknown::Given(block) => {
                let latex = format!(r"\mathrm{{given}}^{{{}}}", self.label(block));
                (self.pick(format!("given({})", self.label(block)), latex), false, None)
            }
            Unknown::Block(block, column) => {
                let label = self.label(block);
                (self.pick(format!("z.{label}"), format!("z^{{{label}}}")), true, target(column))
            }
            Unknown::Score(head, column) => {
                (self.of_head(self.pick("score", "s"), *head), true, target(column))
            }
            Unknown::Parameter(name) | Unknown::State(name) | Unknown::Defined(name) => {
                (self.own[name].0.clone(), self.own[name].1, None)
            }
        };
        let layer = (changes && self.style == Style::Latex).then(|| layer.to_owned());
        self.indexed(
            &base,
            &layer.into_iter().chain(target).chain(indices.iter().cloned()).collect::<Vec<_>>(),
        )
    }

    /// `base` at these indices.
    pub fn indexed(&self, base: &str, indices: &[String]) -> String {
        match indices {
            [] => base.into(),
            _ => self
                .pick(format!("{base}[{}]", indices.join(", ")), format!("{base}_{{{}}}", indices.join(","))),
        }
    }

    /// A letter such as P, with the number of its head if there are several.
    pub fn of_head(&self, letter: &str, head: usize) -> String {
        if self.heads == 1 {
            letter.into()
        } else {
            self.pick(format!("{letter}({head})"), format!("{letter}^{{({head})}}"))
        }
    }

    /// `base` with a superscript, which is given in each style.
    pub fn raised(&self, base: &str, text: &str, latex: &str) -> String {
        match self.style {
            Style::Text if base.contains('^') && !base.ends_with(')') => format!("({base}){text}"),
            Style::Text => format!("{base}{text}"),
            Style::Latex if base.contains(['^', '\'']) => format!("{{{base}}}^{{{latex}}}"),
            Style::Latex => format!("{base}^{{{latex}}}"),
        }
    }

    pub fn transposed(&self, base: &str) -> String {
        self.raised(base, "ᵀ", r"\top")
    }

    /// A number that is not negative, exactly.
    pub fn number(&self, value: &Rational) -> String {
        let fraction = value.to_string();
        let Some((numerator, denominator)) = fraction.split_once('/') else { return fraction };
        let is_plain = denominator.parse().is_ok_and(|denominator: i64| denominator <= PLAIN_DENOMINATOR);
        let decimal = value.decimal(fraction.len(), Rounding::Nearest);
        if is_plain || decimal.parse().as_ref() != Ok(value) {
            return self.pick(fraction.clone(), format!(r"\tfrac{{{numerator}}}{{{denominator}}}"));
        }
        match decimal.split_once('e').filter(|_| self.style == Style::Latex) {
            Some((mantissa, exponent)) => format!(r"{mantissa} \times 10^{{{exponent}}}"),
            None => decimal,
        }
    }

    /// The factor that a coefficient is written as: none for 1.
    pub fn coefficient(&self, value: &Rational) -> Option<String> {
        (!value.is_one()).then(|| self.number(value))
    }

    /// The first letter for an index over `range` that is not `used`.
    pub fn letter(&self, range: Range, used: &[String]) -> String {
        let letters: &[&str] =
            if range == Range::Columns { &["i", "j", "k", "m", "n"] } else { &["a", "b", "c", "e", "h"] };
        let numbered = (2..).map(|number| {
            self.pick(format!("{}{number}", letters[1]), format!("{}_{{{number}}}", letters[1]))
        });
        let is_free =
            |letter: &String| !used.contains(letter) && self.own.values().all(|(own, _)| own != letter);
        letters
            .iter()
            .map(|letter| letter.to_string())
            .chain(numbered)
            .find(is_free)
            .expect("there is no last number")
    }

    fn input(&self, input: Input) -> &'static str {
        let latex = match input {
            Input::Gamma | Input::Discounts => r"\gamma",
            Input::Weights => r"\omega",
            Input::Rewards => "r",
            Input::Phi | Input::Query => r"\phi",
            Input::PhiNext => r"\phi'",
            Input::Scores => "g",
            Input::RunningMean => r"\mathrm{mean}",
        };
        self.pick(input.name(), latex)
    }

    /// In LaTeX `alpha` becomes a Greek letter, and the end of `K_next` a superscript.
    fn name(&self, name: &str) -> String {
        let is_plain = |part: &str| {
            part.starts_with(char::is_alphabetic)
                && part.chars().all(|own| own.is_alphanumeric() || own == '_')
        };
        if self.style == Style::Text {
            return if is_plain(name) { name.into() } else { format!("`{name}`") };
        }
        let is_letter = |part: &str| part.len() == 1 && is_plain(part);
        let letter = |part: &str| greek(part).or_else(|| is_letter(part).then(|| part.into()));
        let marked = name
            .split_once('_')
            .and_then(|(base, mark)| Some(format!("{}^{{{}}}", letter(base)?, self.label(mark))));
        letter(name).or(marked).unwrap_or_else(|| format!(r"\textit{{{}}}", self.words(name)))
    }
}

/// The command for a Greek letter, from the letter or from its name.
fn greek(name: &str) -> Option<String> {
    let words: Vec<&str> = GREEK.split_whitespace().collect();
    words.chunks(2).find(|pair| pair.contains(&name)).map(|pair| format!(r"\{}", pair[1]))
}
