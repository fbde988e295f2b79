//! A witness as a paragraph of LaTeX. It needs the amsmath package.

use nalgebra::DMatrix;
use strum::EnumMessage;

use super::Table;
use super::latex::{latex_name, latex_number, latex_prose, latex_text};
use crate::claim::{Case, Relation, Shown};
use crate::model::Params;
use crate::number::Rational;
use crate::search::{Evidence, Origin};
use crate::task::Context;

/// The width of a line of an article, in digits.
const LINE: usize = 66;
/// The columns that amsmath allows a `pmatrix`.
const MATRIX_COLUMNS: usize = 10;

/// A piece of mathematics, and roughly its width in digits.
struct Piece {
    latex: String,
    width: usize,
}

impl Evidence {
    /// The claim in words, the case, what fails on it and J at other depths, for a paper or a review.
    /// It needs the amsmath package.
    pub fn latex(&self) -> String {
        let (witness, case) = (&self.witness, &self.witness.case);
        let mut lines = vec![
            format!("\\paragraph{{Counterexample to {}.}}", latex_text(&witness.target())),
            format!("The claim is: \\emph{{{}}}", latex_prose(&self.statement)),
        ];
        let meanings = witness.without.iter().filter_map(EnumMessage::get_documentation);
        lines.extend(
            meanings.map(|meaning| format!("This assumption is dropped: \\emph{{{}}}", latex_prose(meaning))),
        );
        lines.extend(setting(case));
        let drawn: Vec<Piece> =
            case.drawn().iter().map(|(name, value)| equation(&latex_name(name), value)).collect();
        if !drawn.is_empty() {
            lines.push(format!("Let\n{}", display(drawn)));
        }
        if witness.origin != Origin::Placeholder {
            lines.push(parameters(&case.params));
        }
        lines.push(self.failure());
        if let Some([depths, norms]) = self.curve_rows() {
            let name = norms[0].clone();
            let table =
                Table::new(depths, [norms]).latex("").replace(&latex_text(&name), &latex_prose(&name));
            lines.push(format!(
                "At other depths, to three certain digits:\n\\begin{{center}}\\small\n{table}\\end{{center}}"
            ));
        }
        lines.extend(
            self.in_the_limit
                .iter()
                .map(|limit| format!("With more layers, {}.", latex_prose(&limit.to_string()))),
        );
        lines.join("\n")
    }

    fn failure(&self) -> String {
        let side = |name: &str, number: &Shown| {
            let decimals =
                || latex_number(&number.to_string()).unwrap_or_default().trim_matches('$').to_owned();
            let (sign, value) = match number {
                Shown::Fraction(exact) => ("=", fraction(exact).latex),
                Shown::Decimal(_) => ("\\approx", decimals()),
                Shown::Between(..) => ("\\in", decimals()),
            };
            let latex = if name.is_empty() { value } else { format!("{} {sign} {value}", latex_name(name)) };
            Piece { latex, width: name.chars().count() + number.to_string().len() + 6 }
        };
        let (comparison, [left, right]) = (&self.comparison, self.comparison.shown());
        let (left, right) = (side(&comparison.left.0, &left), side(&comparison.right.0, &right));
        let sign = if comparison.relation == Relation::AtMost { ">" } else { "\\neq" };
        let gap = if left.width + right.width > LINE { "\\\\\n" } else { "\\quad" };
        format!(
            "Then\n\\begin{{gather*}}\n{} {gap}{sign}\\quad {}.\n\\end{{gather*}}",
            left.latex, right.latex
        )
    }
}

/// The depth, the task and the context.
fn setting(case: &Case) -> Vec<String> {
    let task = &case.task;
    let mut parts = vec![
        equation("T", &task.transitions),
        equation("r", &task.rewards),
        equation("\\Phi", &task.features),
    ];
    parts.extend(task.query().ok().map(|query| equation("\\mu", &DMatrix::from_vec(query.len(), 1, query))));
    let mut lines = vec![format!(
        "Take $L = {}$ and $\\gamma = {}$, with the transitions, rewards, features and query distribution\n{}",
        case.depth,
        fraction(&task.discount).latex,
        display(parts)
    )];
    if let Some(policy) = &case.policy {
        let policy = display(vec![equation("\\pi", policy)]);
        lines.push(format!("These states are the pairs $(s, a)$ of an MDP under the policy\n{policy}"));
    }
    let steps: Vec<Piece> =
        case.random_steps().iter().map(|(name, steps)| equation(&latex_name(name), steps)).collect();
    if !steps.is_empty() {
        lines.push(format!(
            "The rewards are random, with the mean $r$. Each row below is one step:\n{}",
            display(steps)
        ));
    }
    lines.extend(
        case.symmetry.map(|symmetry| {
            format!("Mix the task equally over all {} of the features.", symmetry.elements())
        }),
    );
    lines.push(match &case.context {
        Context::Model => {
            "The context has one column for each state, with its expected next features.".into()
        }
        Context::InfiniteTrajectory => {
            "The context has every step, weighted by $\\mu$ and by its chance.".into()
        }
        Context::Trajectory(length) => {
            format!("The context is a random trajectory of length $N = {length}$.")
        }
        Context::Path(path) => {
            let states: Vec<String> = path.iter().map(usize::to_string).collect();
            format!(
                "The context is the trajectory ${}$, with the states numbered from 0.",
                states.join(" \\to ")
            )
        }
    });
    lines
}

/// A sentence on the model, and then each P and Q. They are numbered by layer and by head.
fn parameters(params: &Params) -> String {
    let mut matrices = Vec::new();
    for layer in 0..params.depth().unwrap_or(1) {
        let heads = params.heads(layer);
        for (own, head) in heads.iter().zip(1..) {
            let layer = if params.looped { String::new() } else { format!("_{{{}}}", layer + 1) };
            let index = if heads.len() > 1 { format!("{layer}^{{({head})}}") } else { layer };
            matrices.extend([equation(&format!("P{index}"), &own.p), equation(&format!("Q{index}"), &own.q)]);
        }
    }
    format!("With {}, the parameters are\n{}", latex_prose(&params.model().to_string()), display(matrices))
}

/// The `pieces` as one display that ends a sentence, with as many on each line as fit.
fn display(pieces: Vec<Piece>) -> String {
    let (mut latex, mut used) = (String::new(), 0);
    for piece in pieces {
        if used > 0 {
            let fits = used + piece.width <= LINE;
            latex += if fits { ",\\quad " } else { ", \\\\\n" };
            used = if fits { used } else { 0 };
        }
        (latex, used) = (latex + &piece.latex, used + piece.width + 3);
    }
    format!("\\begin{{gather*}}\n{latex}.\n\\end{{gather*}}")
}

fn fraction(number: &Rational) -> Piece {
    let (sign, size) = (if *number < 0.into() { "-" } else { "" }, number.abs().to_string());
    let (latex, digits) = match size.split_once('/') {
        Some((above, below)) => {
            (format!("{sign}\\tfrac{{{above}}}{{{below}}}"), above.len().max(below.len()))
        }
        None => (number.to_string(), size.len()),
    };
    Piece { latex, width: digits + 2 * sign.len() }
}

/// `name` = `matrix`, in small type if it is wide. One that cannot fit a line is left to the witness's file.
fn equation(name: &str, matrix: &DMatrix<Rational>) -> Piece {
    let (rows, columns) = matrix.shape();
    let widest =
        |column: usize| matrix.column(column).iter().map(|entry| fraction(entry).width).max().unwrap_or(0);
    let (digits, margin) = ((0..columns).map(widest).sum::<usize>(), 6 + name.len().min(LINE / 2));
    let (full, small) = (margin + digits + 2 * columns, margin + (3 * digits + 2 * columns) / 4);
    let entries = || {
        let row = |row: usize| {
            matrix.row(row).iter().map(|entry| fraction(entry).latex).collect::<Vec<_>>().join(" & ")
        };
        (0..rows).map(row).collect::<Vec<_>>().join(" \\\\ ")
    };
    let (value, width) = if matrix.len() == 1 {
        (fraction(&matrix[0]).latex, full - 4)
    } else if full <= LINE && columns <= MATRIX_COLUMNS {
        (format!("\\begin{{pmatrix}} {} \\end{{pmatrix}}", entries()), full)
    } else if small <= LINE {
        (format!("\\left(\\begin{{smallmatrix}} {} \\end{{smallmatrix}}\\right)", entries()), small)
    } else {
        (format!("\\text{{the ${rows} \\times {columns}$ matrix in the witness file}}"), margin + 36)
    };
    Piece { latex: format!("{name} = {value}"), width }
}
