//! The two identities of a proof: the start gives the first prompt, and one layer takes the prompt of any state to
//! the prompt of its successor.

use std::rc::Rc;

use num_traits::One;

use super::algebra::{Algebra, Facts, Polynomial};
use super::expand::{Expander, Moment, Named, Place, places};
use super::expr::Axis;
use super::layer::{self, Column, Contents};
use super::theorem::Theorem;
use crate::control::Control;
use crate::error::Result;
use crate::limits;
use crate::number::Rational;

/// Which of a proof's two identities is meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Identity {
    /// The start gives the first prompt.
    Start,
    /// One layer takes the prompt of any state to the prompt of its successor.
    Step,
}

/// One entry of the prompt, on both sides of an identity.
pub struct Comparison {
    pub identity: Identity,
    pub block: String,
    pub column: Column,
    /// The entry, in the shape in which an author gives the block.
    pub at: Vec<Place>,
    /// The parts of the Transformer's side: what each head adds in a step, or, with no head, the first prompt.
    pub parts: Vec<(Option<usize>, Rc<Polynomial>)>,
    /// The theorem's side: how a step changes the entry, or its value at the start.
    pub claimed: Polynomial,
    /// The Transformer's side less the theorem's. The identity holds if it has no terms.
    pub leftover: Polynomial,
}

/// Both identities at every entry, and the symbols that their polynomials refer to.
pub struct Induction<'a> {
    pub algebra: Algebra<'a>,
    pub comparisons: Vec<Comparison>,
}

impl<'a> Induction<'a> {
    /// The identities in normal form, which decide a proof.
    pub fn new(theorem: &'a Theorem, facts: Facts, control: &'a Control) -> Result<Self> {
        Self::expanding(theorem, facts, None, control)
    }

    /// The same comparisons in the author's names, for printing. Their leftovers prove nothing.
    pub fn in_names(theorem: &'a Theorem, named: &'a [Named], control: &'a Control) -> Result<Self> {
        Self::expanding(theorem, Facts::All, Some(named), control)
    }

    fn expanding(
        theorem: &'a Theorem,
        facts: Facts,
        named: Option<&'a [Named]>,
        control: &'a Control,
    ) -> Result<Self> {
        let algebra = Algebra::new(theorem.contexts, facts, limits::PROOF_TERMS, control);
        let mut expander = Expander::new(algebra, &theorem.states, named);
        let before_step = if named.is_some() { Moment::Unstepped } else { Moment::BeforeStep };
        let layout = theorem.model.layout();
        let (first, claimed) = (Contents::first(layout)?, Contents::claimed(theorem)?);
        let scores: Vec<_> =
            theorem.heads.iter().map(|matrices| claimed.scores(matrices)).collect::<Result<_>>()?;
        let (one, mut comparisons) = (Rational::one, Vec::new());
        for column in Column::BOTH {
            let shares = layer::shares_of_heads(&theorem.model, &scores, column)?;
            for block in layout.blocks() {
                let (given, held) =
                    (first.matrix(&block.name, column)?, claimed.matrix(&block.name, column)?);
                let additions = claimed.additions(&theorem.heads, &shares, &block.name)?;
                for row in places(block.rows.into(), 1) {
                    let at = [places(column.axis(), 0)[0], row];
                    let mut entry = |expr, moment| expander.entry(expr, &at, moment);
                    let (given, start) = (entry(&given, Moment::Start)?, entry(&held, Moment::Start)?);
                    let (before, after) = (entry(&held, before_step)?, entry(&held, Moment::AfterStep)?);
                    let added = additions
                        .iter()
                        .map(|(head, added)| Ok((Some(*head), entry(added, Moment::BeforeStep)?)));
                    let added: Vec<_> = added.collect::<Result<_>>()?;
                    let change = expander.algebra.combination(&[(one(), &after), (-one(), &before)])?;

                    let long_axes = at.iter().zip(held.shape()).filter(|(_, axis)| **axis != Axis::Fixed(1));
                    let at: Vec<Place> = long_axes.map(|(place, _)| *place).collect();
                    for (identity, parts, claimed) in [
                        (Identity::Start, vec![(None, given)], (*start).clone()),
                        (Identity::Step, added, change),
                    ] {
                        let sides =
                            parts.iter().map(|(_, part)| (one(), &**part)).chain([(-one(), &claimed)]);
                        let leftover = expander.algebra.combination(&sides.collect::<Vec<_>>())?;
                        let (block, at) = (block.name.clone(), at.clone());
                        comparisons.push(Comparison {
                            identity,
                            block,
                            column,
                            at,
                            parts,
                            claimed,
                            leftover,
                        });
                    }
                }
            }
        }
        Ok(Self { algebra: expander.algebra, comparisons })
    }

    /// The comparisons whose sides differ.
    pub fn failures(&self) -> impl Iterator<Item = &Comparison> {
        self.comparisons.iter().filter(|comparison| !comparison.leftover.is_empty())
    }
}

impl Theorem {
    /// Whether both identities follow from these `facts` about exp and tanh.
    pub(crate) fn holds_with(&self, facts: Facts) -> Result<bool> {
        Ok(Induction::new(self, facts, &Control::default())?.failures().next().is_none())
    }
}
