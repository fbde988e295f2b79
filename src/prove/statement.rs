//! A theorem in full, with all that it assumes, and its induction.

use super::algebra::{Polynomial, Unknown, total};
use super::expr::{Axis, Binary, Expr, Input, Op};
use super::induction::{Identity, Induction};
use super::layer::{Column, Contents};
use super::notation::Style;
use super::page::{Equation, Page, When, listed};
use super::theorem::{Contexts, Entry, Parameter, Theorem};
use crate::control::Control;
use crate::error::Result;
use crate::model::{Activation, Head, Mask};

impl Theorem {
    /// What it says, in words and formulas.
    pub fn statement(&self, control: &Control) -> Result<String> {
        let mut page = Page::new(self, Style::Text, control);
        page.statement()?;
        Ok(page.finish())
    }

    /// Its algorithm alone, as text, with the parameters that `values` gives formulas for.
    pub(crate) fn algorithm(&self, values: &[(&str, Expr)], control: &Control) -> Result<String> {
        let mut page = Page::new(self, Style::Text, control);
        page.algorithm()?;
        for (name, value) in values {
            page.display(&page.equate(
                &Unknown::Parameter((*name).into()),
                When::Now,
                value.shape(),
                value,
            )?);
        }
        Ok(page.finish())
    }

    /// The theorem and its induction in LaTeX. It must have been proved.
    pub(super) fn latex(&self, control: &Control) -> Result<String> {
        let mut page = Page::new(self, Style::Latex, control);
        page.line(
            r"% Written by ictd. It needs \usepackage{amsmath,amsthm} and \newtheorem{theorem}{Theorem}.",
        );
        page.line(format!(r"\begin{{theorem}}[{{{}}}]", page.notation.words(&self.name)));
        page.statement()?;
        page.line("\\end{theorem}\n\\begin{proof}");
        page.induction()?;
        page.line("\\end{proof}\n");
        Ok(page.finish())
    }
}

impl Page<'_> {
    fn statement(&mut self) -> Result<()> {
        if !self.theorem.summary.is_empty() {
            let summary = self.theorem.summary.split_whitespace().collect::<Vec<_>>().join(" ");
            self.say(&self.notation.words(&summary));
            self.line("");
        }
        self.prompt()?;
        self.layer()?;
        self.algorithm()?;
        self.claim()
    }

    /// A formula of fixed letters within a sentence.
    fn maths(&self, text: &str, latex: &str) -> String {
        self.notation.inline(self.notation.pick(text, latex))
    }

    fn prompt(&mut self) -> Result<()> {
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
            "The prompt has a column {} for each transition {} of the context, and a column {} for the query. Its blocks of rows are {}. At first they hold",
            self.maths("z[i]", "z_i"),
            self.maths("i = 0, …, N − 1", r"i = 0,\dots,N-1"),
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

    fn layer(&mut self) -> Result<()> {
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

    fn algorithm(&mut self) -> Result<()> {
        let (theorem, mut starts, mut steps) = (self.theorem, Vec::new(), Vec::new());
        for state in &theorem.states {
            let unknown = Unknown::State(state.name.clone());
            starts.extend(self.equate(&unknown, When::Start, &state.shape, &state.start)?);
            steps.extend(self.equate(&unknown, When::Next, &state.shape, &state.step)?);
        }
        let mut definitions = self.definitions(theorem.roots())?;
        definitions.extend(self.fixed_matrices());
        let at_once = if theorem.states.len() > 1 {
            "and one step changes all of these at once:"
        } else {
            "and one step is"
        };
        for (sentence, equations) in
            [("The algorithm starts from", starts), (at_once, steps), ("Here", definitions)]
        {
            if !equations.is_empty() {
                self.say(sentence);
                self.display(&equations);
            }
        }
        Ok(())
    }

    /// What the running mean and the masks stand for, where the formulas may use them.
    pub(super) fn fixed_matrices(&self) -> Vec<Equation> {
        let heads = self.theorem.model.heads().iter().filter_map(|head| super::layer::mask(&head.mask).ok());
        let (masks, notation): (Vec<Expr>, _) = (heads.collect(), &self.notation);
        let mut unknowns = Vec::new();
        for node in Expr::nodes(self.theorem.roots().chain(&masks)) {
            let (unknown, entry) = match node.op() {
                Op::Trace(lambda) => (
                    Unknown::Trace(lambda.clone()),
                    notation.pick(format!("({lambda})^(i−j)"), format!("({lambda})^{{i-j}}")),
                ),
                Op::Input(Input::RunningMean) => (Unknown::Input(Input::RunningMean), "1/(i + 1)".into()),
                _ => continue,
            };
            unknowns.retain(|(known, _)| *known != unknown);
            unknowns.push((unknown, entry));
        }
        let range = notation.pick(" for j ≤ i, and else 0", r" \text{ for } j \le i, \text{ and else } 0");
        let equation = |(unknown, entry): (Unknown, String)| Equation {
            left: self.left(&unknown, When::Now, &["i".into(), "j".into()]),
            right: entry + range,
        };
        unknowns.into_iter().map(equation).collect()
    }

    fn claim(&mut self) -> Result<()> {
        let (theorem, notation) = (self.theorem, &self.notation);
        let [d, n] = ["d", "N"].map(|letter| notation.inline(letter));
        let depth = self.maths("L", r"\ell");
        let weights = self.maths("weights[j]", r"\omega_j");
        let mut ranges =
            vec![format!("every {d}, {n}, depth {depth} and discount {}", self.maths("gamma", r"\gamma"))];
        ranges.push(match theorem.contexts {
            Contexts::Any => format!(
                "every context and query, with any {}",
                notation.pick("weights".into(), format!("weights {weights}"))
            ),
            Contexts::Path => format!(
                "every context and query with {}",
                self.maths("Σ_j weights[j] = 1", r"\sum_j \omega_j = 1")
            ),
        });
        for (per_layer, how) in
            [(false, "the same in all layers"), (true, "which may differ from layer to layer")]
        {
            let own = theorem.parameters.iter().filter(|parameter| parameter.per_layer == per_layer);
            let names: Vec<String> = own.map(|parameter| self.parameter(parameter)).collect();
            ranges.extend((!names.is_empty()).then(|| format!("every {}, {how}", listed(&names))));
        }
        let (layout, mut equations) = (theorem.model.layout(), Vec::new());
        for (column, listed) in [(Column::Context, &theorem.context), (Column::Query, &theorem.query)] {
            for held in listed {
                let shape = column.shape(layout.block(&held.block)?.rows.into());
                equations.extend(self.equate(
                    &Unknown::Block(held.block.clone(), column),
                    When::Now,
                    &shape,
                    &held.value,
                )?);
            }
        }
        let output =
            notation.entry(&Unknown::Block(layout.output().block.clone(), Column::Query), r"\ell", &[]);
        let output = notation.inline(&format!(
            "{}{output}",
            if layout.output().negated { notation.pick("−", "-") } else { "" }
        ));
        let steps = if theorem.states.is_empty() { String::new() } else { format!(" and {depth} steps") };
        let opening = format!("Take {}. Then after {depth} layers{steps},", ranges.join("; "));
        if equations.is_empty() {
            self.say(&format!("{opening} the prompt is as it was at first. The output is {output}."));
        } else {
            self.say(&opening);
            self.display(&equations);
            self.say(&format!("and the rest of the prompt is as it was at first. The output is {output}."));
        }
        self.assumptions().into_iter().for_each(|assumption| self.say(assumption));
        Ok(())
    }

    fn parameter(&self, Parameter { name, shape, .. }: &Parameter) -> String {
        let notation = &self.notation;
        let name = notation.inline(&notation.entry(&Unknown::Parameter(name.clone()), r"\ell", &[]));
        let size =
            shape.iter().map(Axis::to_string).collect::<Vec<_>>().join(notation.pick("×", r" \times "));
        match shape.len() {
            0 => format!("number {name}"),
            1 => format!("vector {name} of {} entries", notation.inline(&size)),
            _ => format!("{} matrix {name}", notation.inline(&size)),
        }
    }

    fn assumptions(&self) -> Vec<&'static str> {
        let has = |activation| self.theorem.model.heads().iter().any(|head| head.activation == activation);
        let is_quotient = |op: &Op| matches!(op, Op::Binary(Binary::Divide, _, divisor) if !matches!(divisor.op(), Op::Constant(_)));
        let divides = has(Activation::Softmax) || self.theorem.roots().any(|root| root.mentions(is_quotient));
        [
            (divides, "This assumes that no divisor is 0."),
            (has(Activation::RowSoftmax), "Under row-softmax it assumes that each column is one step of a trajectory, so equal columns are not merged."),
        ]
        .into_iter()
        .filter_map(|(applies, assumption)| applies.then_some(assumption))
        .collect()
    }

    fn induction(&mut self) -> Result<()> {
        let (named, mut added, mut changes) = (self.named.clone(), Vec::new(), Vec::new());
        let induction = Induction::in_names(self.theorem, &named, self.control)
            .or_else(|_| Induction::new(self.theorem, super::Facts::All, self.control))?;
        for comparison in induction.comparisons.iter().filter(|own| own.identity == Identity::Step) {
            let total = total(comparison.parts.iter().map(|(_, part)| &**part))?;
            let unknown = Unknown::Block(comparison.block.clone(), comparison.column);
            let equation = |side: &Polynomial| {
                let (indices, right) = self.formula(&induction.algebra, side, &comparison.at, false);
                Equation { left: self.left(&unknown, When::Change, &indices), right }
            };
            added.extend((!total.is_empty()).then(|| equation(&total)));
            changes.extend((total != comparison.claimed).then(|| equation(&comparison.claimed)));
        }
        self.say(
            r"We use induction on $\ell$. At $\ell = 0$ the claimed values are those of the first prompt.",
        );
        if added.is_empty() && changes.is_empty() {
            self.say("If the claim holds after some layers, then the next layer adds nothing, and a step changes no claimed value.");
            return Ok(());
        }
        self.say(r"Suppose that the claim holds for $\ell$. Multiplying out the blocks shows that the next layer changes only the following:");
        self.display(&added);
        if changes.is_empty() {
            self.say("One step of the algorithm changes the claimed values by just these amounts.");
        } else {
            self.say("One step of the algorithm changes the claimed values by the same amounts, though it gives these in another form:");
            self.display(&changes);
            self.say(r"The two forms agree term by term once the definitions are written out, with $\max(a, 0) = (a + |a|)/2$ wherever it occurs.");
        }
        if self.theorem.contexts == Contexts::Path {
            self.say(r"Throughout, we use $\sum_j \omega_j = 1$.");
        }
        self.say(r"So the claim holds for $\ell + 1$.");
        Ok(())
    }
}
