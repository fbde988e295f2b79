//! A Transformer apart from its parameters: a layout, and the heads of each layer.

use std::fmt;
use std::sync::{Arc, LazyLock};

use super::{Activation, Content, Head, Layout, Mask, Meaning};
use crate::error::{Error, Result};
use crate::limits;
use crate::task::Context;

/// The form of a Transformer. Each layer is Z ← Z + Σ_heads P Z M A, with the head's mask M and the
/// attention A that its activation makes of ZᵀQZ. The query is never a source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Model(Arc<Parts>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Parts {
    layout: Layout,
    heads: Vec<Head>,
}

static STANDARD: LazyLock<Model> =
    LazyLock::new(|| Model(Arc::new(Parts { layout: Layout::standard(), heads: vec![Head::default()] })));

impl Model {
    /// A model in which every layer has these `heads`.
    pub fn new(layout: Layout, heads: Vec<Head>) -> Result<Self> {
        if heads.is_empty() {
            return Err(Error::input("the model has no heads; give at least one"));
        }
        limits::at_most(heads.len(), limits::HEADS, "heads", "use fewer")?;
        heads.iter().try_for_each(|head| head.mask.check())?;
        Ok(Self(Arc::new(Parts { layout, heads })))
    }

    /// The model of θ^TD: the [standard layout](Layout::standard), and one plain linear head.
    pub fn standard() -> Self {
        STANDARD.clone()
    }

    /// The rows of its prompt.
    pub fn layout(&self) -> &Layout {
        &self.0.layout
    }

    /// The heads of each layer.
    pub fn heads(&self) -> &[Head] {
        &self.0.heads
    }

    /// The same model with `activation` in every head.
    pub fn with_activation(&self, activation: Activation) -> Self {
        let heads = self.heads().iter().map(|head| Head { activation, ..head.clone() }).collect();
        Self(Arc::new(Parts { heads, ..(*self.0).clone() }))
    }

    /// Whether it is the [`standard`](Self::standard) model, which the theorems on J are about.
    pub fn is_standard(&self) -> bool {
        *self == *STANDARD
    }

    /// Whether every head is linear. Only then is (cP, Q/c) a symmetry.
    pub fn is_linear(&self) -> bool {
        self.heads().iter().all(|head| head.activation == Activation::Linear)
    }

    /// Whether some head needs exp, which fractions do not have.
    pub fn needs_exp(&self) -> bool {
        self.heads().iter().any(|head| head.activation.needs_exp())
    }

    /// Whether the order of the context's columns matters.
    pub fn needs_order(&self) -> bool {
        self.heads().iter().any(|head| head.mask != Mask::Plain)
            || self.layout().holds(Content::DiscountedScore)
    }

    /// Whether the query changes the context's columns, so that each query needs a pass of its own.
    pub(crate) fn context_sees_query(&self) -> bool {
        self.heads().iter().any(|head| head.activation == Activation::RowSoftmax)
    }

    /// Whether a layer is one P and Q of the standard layout, whatever the masks and activations.
    pub(crate) fn has_standard_matrices(&self) -> bool {
        self.heads().len() == 1 && self.layout() == STANDARD.layout()
    }

    /// The λ of one head with the mask of TD(λ) on the standard layout.
    pub(crate) fn lambda(&self) -> Option<&crate::Rational> {
        match self.heads() {
            [Head { mask: Mask::Trace(lambda), .. }] if self.has_standard_matrices() => Some(lambda),
            _ => None,
        }
    }

    /// Refuses a context that the heads have no meaning for.
    pub(crate) fn check_context(&self, context: &Context) -> Result<()> {
        let why = match context {
            Context::Trajectory(_) | Context::Path(_) => return Ok(()),
            _ if self.needs_order() => "the model depends on the order of the transitions",
            _ if self.context_sees_query() => {
                "`row-softmax` divides by a sum over the N + 1 columns of a trajectory"
            }
            _ => return Ok(()),
        };
        Err(Error::input(format!(
            "{why}, and the `{context}` context is no trajectory of finite length; use ⟦context=trajectory:N⟧"
        )))
    }

    /// Refuses a model whose output is not a function of a reward process that estimates its values.
    pub(crate) fn check_outputs_value(&self) -> Result<()> {
        let layout = self.layout();
        let why = match layout.output().meaning {
            Meaning::DifferentialValue => "this model estimates values relative to the average reward",
            Meaning::Weights => "this model outputs weights",
            _ if layout.holds(Content::Given) => "this model's query takes numbers that a task does not give",
            _ if layout.holds(Content::DiscountedScore) => "this model reads a policy's score",
            _ => return Ok(()),
        };
        Err(Error::input(format!(
            "the NEU is defined for a model that estimates the discounted value of a state, and {why}; `ictd check` tests its forward pass"
        )))
    }
}

impl fmt::Display for Model {
    /// Such as "linear attention", or "2 heads of softmax attention on the rows phi, next, value".
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut kinds: Vec<String> = Vec::new();
        for Head { mask, activation } in self.heads() {
            let kind = match mask {
                Mask::Plain => format!("{activation} attention"),
                Mask::Trace(lambda) => format!("{activation} attention with the mask of λ = {lambda}"),
                Mask::Centred => format!("{activation} attention with the centred mask"),
            };
            if !kinds.contains(&kind) {
                kinds.push(kind);
            }
        }
        if self.heads().len() > 1 {
            write!(formatter, "{} heads of ", self.heads().len())?;
        }
        formatter.write_str(&kinds.join(" and "))?;
        if self.layout() != STANDARD.layout() {
            let names: Vec<&str> = self.layout().blocks().iter().map(|block| block.name.as_str()).collect();
            write!(formatter, " on the rows {}", names.join(", "))?;
        }
        Ok(())
    }
}
