//! The first half of a statement: the context, the prompt, the layer and its matrices.

use super::algebra::Unknown;
use super::expr::{Axis, Binary, Expr, Input, Op};
use super::layer::{Column, Contents};
use super::notation::Style;
use super::page::{Equation, Page, When, listed};
use super::refute::inputs;
use super::theorem::Entry;
use crate::error::Result;
use crate::model::{Activation, Head, Mask};

impl Page<'_> {
    /// Names the parts of the context and the query that the theorem is about.
    pub(super) fn context(&mut self) -> Result<()> {
        let (inputs, notation) = (inputs(self.theorem)?, &self.notation);
        let written = |input, indices: &[String]| {
            let unknown = Unknown::Input(input);
            inputs
                .iter()
                .any(|(own, _)| *own == unknown)
                .then(|| notation.inline(&notation.entry(&unknown, "", indices)))
        };
        let parts = [
            (Input::Weights, "weight"),
            (Input::Rewards, "reward"),
            (Input::Phi, "features"),
            (Input::PhiNext, "next features"),
            (Input::Scores, "policy's score"),
        ];
        let parts = parts
            .iter()
            .filter_map(|(input, what)| Some(format!("the {what} {}", written(*input, &["i".into()])?)));
        let query = written(Input::Query, &[]).map(|query| format!(" The query's features are {query}."));
        self.say(&format!(
            "Each transition {} of the context has {}.{}",
            self.maths("i = 0, …, N − 1", r"i = 0,\dots,N-1"),
            listed(&parts.collect::<Vec<_>>()),
            query.unwrap_or_default()
        ));
        Ok(())
    }

    /// Gives the first prompt.
    pub(super) fn prompt(&mut self) -> Result<()> {
        let (layout, notation) = (self.theorem.model.layout(), &self.notation);
        let height = |rows: Axis| {
            format!(
                "{} {}",
                notation.inline(&rows.to_string()),
                if rows == Axis::Fixed(1) { "row" } else { "rows" }
            )
        };
        let blocks = layout
            .blocks()
            .iter()
            .map(|block| format!("{} ({})", notation.words(&block.name), height(block.rows.into())));
        self.say(&format!(
            "The prompt has a column {} for each transition, and a column {} for the query. Its blocks of rows are {}. At first they hold",
            self.maths("z[i]", "z_i"),
            self.maths("z[query]", r"z_{\mathrm{q}}"),
            listed(&blocks.collect::<Vec<_>>())
        ));
        let (first, mut rows) = (Contents::first(layout)?, Vec::new());
        for block in layout.blocks() {
            let held = |column: Column| {
                let (unknown, shape) =
                    (Unknown::Block(block.name.clone(), column), column.shape(block.rows.into()));
                self.equate(&unknown, When::Start, &shape, first.value(&block.name, column))
            };
            rows.extend(held(Column::Context)?.into_iter().zip(held(Column::Query)?));
        }
        self.display_in_pairs(rows);
        Ok(())
    }

    fn display_in_pairs(&mut self, pairs: Vec<(Equation, Equation)>) {
        let length = |own: &Equation| own.left.chars().count() + own.right.chars().count();
        let widest = pairs.iter().map(|(first, _)| length(first)).max().unwrap_or(0);
        let joined = pairs.into_iter().map(|(first, second)| {
            let gap = self.notation.pick(" ".repeat(widest - length(&first) + 4), " & ".into());
            Equation {
                right: format!("{}{gap}{} {}", first.right, second.left, second.right),
                left: first.left,
            }
        });
        self.display(&joined.collect::<Vec<_>>());
    }

    /// Gives the definition of a layer, and its matrices.
    pub(super) fn layer(&mut self) -> Result<()> {
        let (theorem, notation) = (self.theorem, &self.notation);
        let heads = theorem.model.heads().iter().enumerate();
        let terms: Vec<String> = heads.map(|(index, head)| self.head(index, head)).collect();
        let right = format!("{}\n+ {}", notation.pick("z[t]", "z_t"), terms.join("\n+ "));
        let mut equations =
            vec![Equation { left: notation.pick("z[t] ←", r"z_t &\leftarrow").into(), right }];
        for index in 0..terms.len() {
            let (score, q) =
                (notation.of_head(notation.pick("score", "s"), index), notation.of_head("Q", index));
            let left = notation.pick(format!("{score}[t, j] ="), format!("{score}_{{t,j}} &="));
            equations.push(Equation {
                left,
                right: notation.pick(format!("z[j]ᵀ {q} z[t]"), format!(r"z_j^\top {q} z_t")),
            });
        }
        let mut blocks = Vec::new();
        for (index, head) in theorem.heads.iter().enumerate() {
            for (letter, entries) in [("P", &head.p), ("Q", &head.q)] {
                blocks.extend(self.matrix(&notation.of_head(letter, index), entries)?);
            }
        }
        let (t, j) = (notation.inline("t"), notation.inline("j"));
        self.say(&format!(
            "A layer changes every column {t}, the query included, by a sum over the context's columns {j}:"
        ));
        self.display(&equations);
        self.say(self.notation.pick(
            "Its matrices are 0 but for these blocks:",
            r"The matrices of layer $\ell = 0, 1, \dots$ are",
        ));
        self.display(&blocks);
        Ok(())
    }

    /// What one head adds to the column t.
    fn head(&self, index: usize, head: &Head) -> String {
        let notation = &self.notation;
        let base = notation.of_head(notation.pick("score", "s"), index);
        let score = |target: &str, source: &str| notation.indexed(&base, &[target.into(), source.into()]);
        let call = |name: &str, of: String| {
            notation.pick(format!("{name}({of})"), format!(r"\operatorname{{{name}}}({of})"))
        };
        let over = |above: String, below: String| {
            notation.pick(format!("{above} / ({below})"), format!(r"\frac{{{above}}}{{{below}}}"))
        };
        let power = |target, source| call("exp", score(target, source));
        let activated = match head.activation {
            Activation::Linear => score("t", "j"),
            Activation::Softmax => over(
                power("t", "j"),
                format!("{}{}", notation.pick("Σ_k weights[k]·", r"\sum_k \omega_k "), power("t", "k")),
            ),
            Activation::RowSoftmax => {
                let query = power(notation.pick("query", r"\mathrm{q}"), "j");
                over(
                    power("t", "j"),
                    format!("{query} + {}{}", notation.pick("Σ_k ", r"\sum_k "), power("k", "j")),
                )
            }
            pointwise => call(pointwise.name(), score("t", "j")),
        };
        let offered: String = match &head.mask {
            Mask::Plain => notation.pick("z[j]", "z_j").into(),
            Mask::Trace(lambda) => notation.pick(
                format!("Σ_(k≥j) ({lambda})^(k−j)·z[k]"),
                format!(r"\sum_{{k \ge j}} ({lambda})^{{k-j}} z_k"),
            ),
            Mask::Centred => notation
                .pick("(z[j] − Σ_(k≤j) z[k]/(j + 1))", r"\Bigl(z_j - \frac{1}{j+1}\sum_{k \le j} z_k\Bigr)")
                .into(),
        };
        let p = notation.of_head("P", index);
        notation.pick(
            format!("Σ_j weights[j]·{activated}·{p} {offered}"),
            format!(r"\sum_j \omega_j\,{activated}\,{p} {offered}"),
        )
    }

    /// In text, an equation for each block. In LaTeX, the block matrix, and equations for the blocks that need indices.
    fn matrix(&self, name: &str, entries: &[Entry]) -> Result<Vec<Equation>> {
        let (notation, layout) = (&self.notation, self.theorem.model.layout());
        let (mut equations, mut cells) =
            (Vec::new(), vec![vec![String::from("0"); layout.blocks().len()]; layout.blocks().len()]);
        let position = |name: &str| layout.blocks().iter().take_while(|block| block.name != name).count();
        for Entry { row, column, value } in entries {
            let is_one_row = Axis::from(layout.block(row)?.rows) == Axis::Fixed(1);
            let value = match value.shape() {
                [] if !is_one_row => {
                    value.binary(Binary::Multiply, &Expr::leaf(Op::Eye, &[Axis::Features; 2]))?
                }
                _ => value.clone(),
            };
            let block = notation.indexed(name, &[notation.label(row), notation.label(column)]);
            let cell = &mut cells[position(row)][position(column)];
            for (indices, mut right) in self.entries(&self.named, value.shape(), &value, false)? {
                if indices.is_empty() && is_one_row && value.shape().len() == 1 {
                    right = notation.transposed(&format!("({right})"));
                }
                if indices.is_empty() && notation.style == Style::Latex {
                    *cell = right.replace('\n', " ");
                } else {
                    let entry =
                        notation.indexed(&notation.pick(block.clone(), format!("({block})")), &indices);
                    equations.push(Equation { left: format!("{entry} {}", notation.pick("=", "&=")), right });
                    cell.clone_from(&block);
                }
            }
        }
        if entries.is_empty() || notation.style == Style::Latex {
            let rows: Vec<String> = cells.iter().map(|row| row.join(" & ")).collect();
            let array = format!(
                r"\left(\begin{{array}}{{{}}} {} \end{{array}}\right)",
                "c".repeat(cells.len()),
                rows.join(r" \\ ")
            );
            let right = if entries.is_empty() { "0".into() } else { array };
            equations.insert(0, Equation { left: format!("{name} {}", notation.pick("=", "&=")), right });
        }
        Ok(equations)
    }
}
