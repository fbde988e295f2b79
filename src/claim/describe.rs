//! A case and its parameters in words, on one line or laid out for a terminal.

use std::fmt;

use nalgebra::DMatrix;
use num_traits::Zero;

use super::{Case, Drawn};
use crate::model::{Algorithm, Layer, Params};
use crate::number::Rational;
use crate::task::{Context, Step};

/// The characters of a line, apart from its indentation.
const WIDTH: usize = 76;
/// A matrix that takes more characters than this on one line gets a line for each row.
const INLINE_WIDTH: usize = 32;
/// A matrix with more rows or columns than this is given by its shape alone.
const SHOWN_SIZE: usize = 12;
/// Parameters with more layers than this are given by their number alone.
const SHOWN_LAYERS: usize = 4;

/// A list of facts. It displays on one line.
#[derive(Clone, Debug, Default)]
pub struct Description(Vec<Fact>);

#[derive(Clone, Debug)]
enum Fact {
    Words(String),
    Vector(String, DMatrix<Rational>),
    Matrix(String, DMatrix<Rational>),
}

/// The `phrases` with commas between them, in lines that fit the width where a phrase does. A phrase of several
/// lines stands apart.
pub fn fill(phrases: impl IntoIterator<Item = String>, width: usize) -> Vec<String> {
    let (mut lines, mut is_open) = (Vec::<String>::new(), false);
    for phrase in phrases {
        let is_short = !phrase.contains('\n');
        match lines.last_mut() {
            Some(line)
                if is_open && is_short && line.chars().count() + phrase.chars().count() + 3 <= width =>
            {
                *line += &format!(", {phrase}");
            }
            last => {
                last.into_iter().for_each(|line| line.push(','));
                lines.extend(phrase.lines().map(String::from));
            }
        }
        is_open = is_short;
    }
    lines
}

impl Description {
    /// The facts after the word `lead`, in lines that fit a terminal.
    pub fn after(&self, lead: &str) -> String {
        let lines = fill(self.0.iter().map(Fact::laid_out), WIDTH);
        format!("{lead} {}", lines.join(&format!("\n{:1$} ", "", lead.chars().count())))
    }

    /// These facts, and then the `others`.
    pub fn and(mut self, others: Self) -> Self {
        self.0.extend(others.0);
        self
    }

    fn words(&mut self, words: impl Into<String>) {
        self.0.push(Fact::Words(words.into()));
    }

    fn vector(&mut self, name: impl Into<String>, vector: &DMatrix<Rational>) {
        self.0.push(Fact::Vector(name.into(), vector.clone()));
    }

    fn matrix(&mut self, name: impl Into<String>, matrix: &DMatrix<Rational>) {
        self.0.push(Fact::Matrix(name.into(), matrix.clone()));
    }
}

impl Fact {
    /// On one line if that is short, and otherwise with a line for each row.
    fn laid_out(&self) -> String {
        let line = self.to_string();
        let (name, matrix, width) = match self {
            Self::Words(_) => return line,
            Self::Vector(name, vector) => (name, vector, WIDTH),
            Self::Matrix(name, matrix) => (name, matrix, INLINE_WIDTH),
        };
        if line.chars().count() <= width || is_too_large(matrix) {
            return line;
        }
        let cells = matrix.map(|entry| entry.brief(5));
        let widths: Vec<usize> =
            cells.column_iter().filter_map(|cells| cells.iter().map(String::len).max()).collect();
        let rows = cells
            .row_iter()
            .map(|row| bracketed(row.iter().zip(&widths).map(|(cell, width)| format!("{cell:>width$}"))));
        let between = format!(",\n{:1$}", "", name.chars().count() + " = [".len());
        format!("{name} = [{}]", rows.collect::<Vec<String>>().join(&between))
    }
}

fn is_too_large(matrix: &DMatrix<Rational>) -> bool {
    matrix.nrows().max(matrix.ncols()) > SHOWN_SIZE
}

fn bracketed(items: impl Iterator<Item = String>) -> String {
    format!("[{}]", items.collect::<Vec<String>>().join(", "))
}

impl fmt::Display for Fact {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let number = |entry: &Rational| entry.brief(5);
        match self {
            Self::Words(words) => formatter.write_str(words),
            Self::Vector(name, matrix) | Self::Matrix(name, matrix) if is_too_large(matrix) => {
                write!(formatter, "{name} = ({}×{})", matrix.nrows(), matrix.ncols())
            }
            Self::Vector(name, vector) => {
                write!(formatter, "{name} = {}", bracketed(vector.iter().map(number)))
            }
            Self::Matrix(name, matrix) => {
                let rows = matrix.row_iter().map(|row| bracketed(row.iter().map(number)));
                write!(formatter, "{name} = {}", bracketed(rows))
            }
        }
    }
}

impl fmt::Display for Description {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0.iter().map(Fact::to_string).collect::<Vec<String>>().join(", "))
    }
}

impl Case {
    /// For each state whose reward the context shows to be random, a name and a row for each of its steps.
    pub(crate) fn random_steps(&self) -> Vec<(String, DMatrix<Rational>)> {
        let listed = |state: usize| {
            let steps = self.task.steps(state);
            let is_random = steps.iter().any(|step| step.reward != steps[0].reward);
            let row = |step: &Step| {
                [step.probability.clone(), Rational::from(step.next as i64), step.reward.clone()]
            };
            let rows = DMatrix::from_row_iterator(steps.len(), 3, steps.iter().flat_map(row));
            is_random.then(|| (format!("(chance, next state, reward) from state {state}"), rows))
        };
        (0..self.task.states()).filter(|_| self.shows_random_rewards()).filter_map(listed).collect()
    }

    /// Everything but θ. What has its default is left out.
    pub(crate) fn description(&self) -> Description {
        Description(vec![Fact::Words(format!("L = {}", self.depth))]).and(self.description_without_depth())
    }

    pub(crate) fn description_without_depth(&self) -> Description {
        let (task, states, mut facts) = (&self.task, self.task.states(), Description::default());
        facts.words(format!("γ = {}", task.discount.brief(5)));
        facts.matrix("T", &task.transitions);
        facts.vector("r", &task.rewards);
        for (name, steps) in self.random_steps() {
            facts.matrix(name, &steps);
        }
        if !task.is_one_hot() {
            facts.matrix("Φ", &task.features);
        }
        if let Some(query) = task.query.as_ref().filter(|_| states > 1) {
            facts.vector("μ", query);
        }
        if let Some(policy) = &self.policy {
            facts.words("the states are the pairs (s, a)");
            facts.matrix("π", policy);
        }
        if self.context != Context::Model {
            facts.words(format!("context {}", self.context));
        }
        for Drawn { name, value, .. } in self.draws.values() {
            match value.shape() {
                (1, 1) => facts.words(format!("{name} = {}", value[0])),
                (_, 1) => facts.vector(name, &value),
                _ => facts.matrix(name, &value),
            }
        }
        if let Some(symmetry) = self.symmetry {
            facts.words(format!("with all {} of the features", symmetry.elements()));
        }
        facts
    }
}

/// Everything but θ, on one line. What has its default is left out.
impl fmt::Display for Case {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.description().fmt(formatter)
    }
}

impl Params {
    /// θ by name where it has one, and entry by entry otherwise.
    pub(crate) fn description(&self) -> Description {
        let (model, layers, mut facts) = (self.model(), self.depth().unwrap_or(1), Description::default());
        if layers > SHOWN_LAYERS {
            facts.words(format!("θ of {layers} layers"));
        }
        for layer in (0..layers).filter(|_| layers <= SHOWN_LAYERS) {
            let heads = self.heads(layer);
            for (matrices, head) in heads.iter().zip(1..) {
                let of_head = if heads.len() > 1 { format!(" of head {head}") } else { String::new() };
                let of_layer = if self.looped { String::new() } else { format!(" of layer {}", layer + 1) };
                self.describe_head(matrices, &(of_head + &of_layer), &mut facts);
            }
        }
        match model.lambda() {
            _ if model.is_standard() => {}
            Some(lambda) if model.is_linear() => facts.words(format!("λ = {lambda}")),
            _ => facts.words(format!("under {model}")),
        }
        facts
    }

    fn describe_head(&self, layer: &Layer, place: &str, facts: &mut Description) {
        let (preconditioner, dimension) = (layer.preconditioner(), self.dimension());
        if layer.p.iter().chain(&layer.q).all(Zero::is_zero) {
            facts.words(format!("θ{place} = 0"));
        } else if !self.model().has_standard_matrices() || *layer != Algorithm::Td.layer(&preconditioner) {
            facts.matrix(format!("P{place}"), &layer.p);
            facts.matrix(format!("Q{place}"), &layer.q);
        } else if preconditioner == DMatrix::identity(dimension, dimension) {
            facts.words(format!("θ{place} = θ^TD"));
        } else {
            facts.words(format!("θ{place} = θ^TD(C)"));
            facts.matrix("C", &preconditioner);
        }
    }
}
