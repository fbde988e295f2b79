//! A theorem in full, with all that it assumes, and its induction.

use super::algebra::{Polynomial, Unknown, total};
use super::expr::{Axis, Binary, Expr, Input, Op};
use super::induction::{Identity, Induction};
use super::layer::Column;
use super::notation::Style;
use super::page::{Equation, Page, When, listed};
use super::theorem::{Contexts, Parameter, Theorem};
use crate::control::Control;
use crate::error::Result;
use crate::model::Activation;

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
        self.context()?;
        self.prompt()?;
        self.layer()?;
        self.algorithm()?;
        self.claim()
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
            self.say("The two forms agree term by term once the definitions are written out.");
            if added.iter().chain(&changes).any(|own| own.right.contains("{relu}")) {
                self.say(r"This uses $\operatorname{relu}(a) = (a + |a|)/2$.");
            }
        }
        if self.theorem.contexts == Contexts::Path {
            self.say(r"Throughout, we use $\sum_j \omega_j = 1$.");
        }
        self.say(r"So the claim holds for $\ell + 1$.");
        Ok(())
    }
}
