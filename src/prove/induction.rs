//! The two identities of a proof: the start gives the first prompt, and one layer takes the prompt of any state to
//! the prompt of its successor.

use std::rc::Rc;

use num_traits::One;

use super::algebra::{Algebra, Facts, Polynomial};
use super::expand::{Expander, Moment, Place, places};
use super::expr::Expr;
use super::layer::{Column, Contents};
use super::theorem::Theorem;
use crate::control::Control;
use crate::error::Result;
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
    /// The prompt's column and the block's row, whose indices have the numbers 0 and 1.
    pub at: [Place; 2],
    /// What each head that writes to the block adds in a step.
    pub added: Vec<(usize, Rc<Polynomial>)>,
    /// What the Transformer has, less what the theorem says. The identity holds if it has no terms.
    pub leftover: Polynomial,
}

/// Both identities at every entry, and the symbols that their polynomials refer to.
pub struct Induction<'a> {
    pub algebra: Algebra<'a>,
    pub comparisons: Vec<Comparison>,
}

impl<'a> Induction<'a> {
    pub fn new(theorem: &'a Theorem, facts: Facts, control: &'a Control) -> Result<Self> {
        let mut expander =
            Expander::new(Algebra::new(theorem.contexts, facts, control), &theorem.states, &[]);
        let layout = theorem.model.layout();
        let (first, claimed) = (Contents::first(layout)?, Contents::claimed(theorem)?);
        let (one, mut comparisons) = (Rational::one, Vec::new());
        for column in Column::BOTH {
            let heads = theorem.model.heads().iter().zip(&theorem.heads);
            let shares: Vec<Expr> = heads
                .map(|(head, matrices)| claimed.shares(head, matrices, column))
                .collect::<Result<_>>()?;
            for block in layout.blocks() {
                let (given, held) =
                    (first.matrix(&block.name, column)?, claimed.matrix(&block.name, column)?);
                let mut additions = Vec::new();
                for (head, matrices) in theorem.heads.iter().enumerate() {
                    if let Some(offered) = claimed.offered(matrices, &block.name)? {
                        additions.push((head, shares[head].matmul(&offered)?));
                    }
                }
                for row in places(block.rows.into(), 1) {
                    let at = [places(column.axis(), 0)[0], row];
                    let mut entry = |expr, moment| expander.entry(expr, &at, moment);
                    let (given, start) = (entry(&given, Moment::Start)?, entry(&held, Moment::Start)?);
                    let (before, after) =
                        (entry(&held, Moment::BeforeStep)?, entry(&held, Moment::AfterStep)?);
                    let added =
                        additions.iter().map(|(head, added)| Ok((*head, entry(added, Moment::BeforeStep)?)));
                    let added: Vec<_> = added.collect::<Result<_>>()?;

                    let mut step = vec![(one(), &*before), (-one(), &*after)];
                    step.extend(added.iter().map(|(_, added)| (one(), &**added)));
                    let step = expander.algebra.combination(&step)?;
                    let start = expander.algebra.combination(&[(one(), &given), (-one(), &start)])?;
                    for (identity, added, leftover) in
                        [(Identity::Start, Vec::new(), start), (Identity::Step, added, step)]
                    {
                        comparisons.push(Comparison {
                            identity,
                            block: block.name.clone(),
                            column,
                            at,
                            added,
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
