//! A theorem about the forward pass, as data.

use super::expr::{Axis, Expr};
use crate::model::Model;

choices! {
    /// The contexts that a theorem is about.
    #[derive(Default)]
    pub enum Contexts ("kind of context") {
        /// Any columns with any weights.
        #[default]
        Any,
        /// The weights sum to 1, as those of a trajectory do. A proof assumes nothing else.
        Path,
    }
}

/// "With these matrices, the forward pass runs that algorithm."
///
/// For every d, N and depth L, every context, and all values of the parameters: after L layers, each block
/// holds what the theorem says, at the state that L steps reach from the start.
#[derive(Clone, Debug)]
pub struct Theorem {
    pub(crate) name: String,
    /// What it says in words, or nothing.
    pub(crate) summary: String,
    /// The text of the function that stated it, if that is known.
    pub(crate) source: Option<String>,
    pub(crate) model: Model,
    pub(crate) contexts: Contexts,
    /// In the order in which they were made. No parameter or state shares its name with another.
    pub(crate) parameters: Vec<Parameter>,
    pub(crate) states: Vec<State>,
    /// The names that the author gave to nodes, each after those that it is made from. They change no meaning.
    pub(crate) definitions: Vec<(String, Expr)>,
    /// One for each head of the model.
    pub(crate) heads: Vec<Matrices>,
    /// What the listed blocks hold in the context's columns. Any other block keeps what the layout gave it.
    /// A value broadcasts to (N) for a block of one row, and to (N, rows) for any other.
    pub(crate) context: Vec<Held>,
    /// Likewise in the query. A value has the shape () for a block of one row, and else broadcasts to (rows).
    pub(crate) query: Vec<Held>,
}

/// A named number or matrix.
#[derive(Clone, Debug)]
pub(crate) struct Parameter {
    pub name: String,
    pub shape: Vec<Axis>,
    /// Whether each layer has its own. It does unless a start, `context` or `query` mentions it.
    pub per_layer: bool,
}

/// A state of the algorithm. All states take their step at once, from the values before it.
#[derive(Clone, Debug)]
pub(crate) struct State {
    pub name: String,
    pub shape: Vec<Axis>,
    /// It broadcasts to the shape, and mentions no state.
    pub start: Expr,
    /// The next value, which broadcasts to the shape.
    pub step: Expr,
}

/// The blocks of one head's P and Q that are not 0. They mention no state, and no input but γ.
#[derive(Clone, Debug, Default)]
pub(crate) struct Matrices {
    pub p: Vec<Entry>,
    pub q: Vec<Entry>,
}

/// One block of P or Q. No two of a matrix have the same place.
#[derive(Clone, Debug)]
pub(crate) struct Entry {
    /// The name of the block of rows.
    pub row: String,
    /// The name of the block of columns.
    pub column: String,
    /// A number stands for that multiple of I, between blocks of equal height. A vector stands for the one row or
    /// column, where the other block has one row. A matrix has the shape (rows of `row`, rows of `column`).
    pub value: Expr,
}

/// What one block holds.
#[derive(Clone, Debug)]
pub(crate) struct Held {
    pub block: String,
    pub value: Expr,
}

impl Theorem {
    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The model that it is about.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// The same theorem, with what it says in words.
    pub fn with_summary(self, summary: &str) -> Self {
        Self { summary: summary.into(), ..self }
    }

    /// The same statement about other contexts.
    pub fn with_contexts(self, contexts: Contexts) -> Self {
        Self { contexts, ..self }
    }

    /// The same theorem, with the text of the function that stated it.
    #[doc(hidden)]
    pub fn with_source(self, source: Option<String>) -> Self {
        Self { source, ..self }
    }

    /// Every expression of the statement.
    pub(crate) fn roots(&self) -> impl Iterator<Item = &Expr> {
        let entries = self.heads.iter().flat_map(|head| head.p.iter().chain(&head.q));
        let states = self.states.iter().flat_map(|state| [&state.start, &state.step]);
        let held = self.context.iter().chain(&self.query);
        entries.map(|entry| &entry.value).chain(states).chain(held.map(|held| &held.value))
    }
}
