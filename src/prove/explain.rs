//! What one layer does to each block, as formulas. It needs no algorithm, only the model and the blocks of P and Q.

use std::fmt;

use serde::Serialize;

use super::algebra::Unknown;
use super::expr::{Axis, Expr, Op};
use super::layer::{self, Column, Contents};
use super::notation::Style;
use super::page::{Equation, Page, When};
use super::theorem::Theorem;
use crate::control::Control;
use crate::error::Result;

/// What one layer does. It prints as its text.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Explanation {
    /// The formulas as text.
    pub text: String,
    /// The same in LaTeX, which needs `amsmath`.
    pub latex: String,
}

impl Theorem {
    /// What a layer with the theorem's P and Q does to any prompt that earlier such layers can have made.
    pub fn explain(&self, control: &Control) -> Result<Explanation> {
        let written = |style| {
            let mut page = Page::new(self, style, control);
            page.explanation().map(|()| page.finish())
        };
        Ok(Explanation { text: written(Style::Text)?, latex: written(Style::Latex)? })
    }
}

impl Page<'_> {
    fn explanation(&mut self) -> Result<()> {
        let (theorem, layout) = (self.theorem, self.theorem.model.layout());
        let is_written =
            |block: &str| theorem.heads.iter().any(|head| head.p.iter().any(|entry| entry.row == block));
        // A block that no head writes to keeps its first value. The others may hold anything.
        let contents = Contents::new(layout, |block, column| {
            if is_written(&block.name) {
                Ok(placeholder(&column.shape(block.rows.into())))
            } else {
                layer::first_value(block, column)
            }
        })?;
        let written: Vec<_> = layout.blocks().iter().filter(|block| is_written(&block.name)).collect();
        for block in &written {
            let named = |column| {
                (Unknown::Block(block.name.clone(), column), contents.value(&block.name, column).clone())
            };
            self.named.extend(Column::BOTH.map(named));
        }
        let (scores, mut definitions) = self.named_scores(&contents)?;
        let (mut starts, mut changes) = (Vec::new(), Vec::new());
        for column in Column::BOTH {
            let shares = layer::shares_of_heads(&theorem.model, &scores, column)?;
            for block in &written {
                let (unknown, height) = (Unknown::Block(block.name.clone(), column), Axis::from(block.rows));
                let parts = contents
                    .additions(&theorem.heads, &shares, &block.name)?
                    .into_iter()
                    .map(|(_, part)| part);
                let mut added =
                    layer::total(&parts.collect::<Vec<_>>())?.expect("some head writes to the block");
                for axis in [1, 0].into_iter().filter(|axis| [column.axis(), height][*axis] == Axis::Fixed(1))
                {
                    added = added.pick(axis, 0)?;
                }
                starts.extend(self.equate(
                    &unknown,
                    When::Start,
                    added.shape(),
                    &layer::first_value(block, column)?,
                )?);
                changes.extend(self.equate(&unknown, When::Change, added.shape(), &added)?);
            }
        }
        changes.retain(|change| change.right != "0");
        if changes.is_empty() {
            self.say("A layer changes nothing.");
            return Ok(());
        }
        let entries = theorem.heads.iter().flat_map(|head| head.p.iter().chain(&head.q));
        definitions.extend(self.definitions(entries.map(|entry| &entry.value))?);
        definitions.extend(self.fixed_matrices());
        let [i, j] = ["i", "j"].map(|letter| self.notation.inline(letter));
        self.say(&format!("With {i} and {j} for columns of the context, one layer makes these changes at once, and no others:"));
        self.display(&changes);
        self.say("Here");
        self.display(&definitions);
        self.say("Before the first layer,");
        self.display(&starts);
        Ok(())
    }

    /// The scores of each head as symbols of their own, and the equations that define them. Scores of 0 stay 0.
    fn named_scores(&mut self, contents: &Contents<'_>) -> Result<(Vec<[Expr; 2]>, Vec<Equation>)> {
        let (mut all, mut equations) = (Vec::new(), Vec::new());
        for (head, matrices) in self.theorem.heads.iter().enumerate() {
            let mut scores = contents.scores(matrices)?;
            for (column, scores) in Column::BOTH.into_iter().zip(&mut scores) {
                let is_query = column == Column::Query;
                let by_target = if is_query { scores.pick(1, 0) } else { scores.transpose() }?;
                let (unknown, symbol) = (Unknown::Score(head, column), placeholder(by_target.shape()));
                let own = self.equate(&unknown, When::Now, by_target.shape(), &by_target)?;
                if own[0].right != "0" {
                    *scores = if is_query { symbol.new_axis(1) } else { symbol.transpose() }?;
                    self.named.push((unknown, symbol));
                    equations.extend(own);
                }
            }
            all.push(scores);
        }
        Ok((all, equations))
    }
}

/// A node that stands for an array with a name, and is never expanded.
fn placeholder(shape: &[Axis]) -> Expr {
    Expr::leaf(Op::Parameter(String::new()), shape)
}

impl fmt::Display for Explanation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.text)
    }
}
