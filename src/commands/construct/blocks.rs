//! Matrices whose rows and columns are labelled by the blocks of a layout, as LaTeX and as HTML.

use maud::{Markup, html};
use nalgebra::DMatrix;
use num_traits::Zero;

use crate::model::{Content, Layout, Model, Params, Rows};
use crate::number::Rational;
use crate::report::latex::{latex_number, latex_text};

/// The digits of an entry that is no short fraction.
const DIGITS: usize = 4;
/// A larger matrix is shown with one cell for each block.
const ENTRYWISE_SIZE: usize = 24;
/// The pairs of P and Q that are shown.
const SHOWN_PAIRS: usize = 12;

/// A matrix of text, cut into labelled blocks.
pub(super) struct BlockMatrix {
    title: String,
    /// The label and the number of rows of each block.
    rows: Vec<(String, usize)>,
    columns: Vec<(String, usize)>,
    cells: Vec<Vec<String>>,
}

/// Block matrices, and a sentence that says what they belong to.
pub(super) struct Blocks {
    caption: String,
    matrices: Vec<BlockMatrix>,
}

impl Blocks {
    /// P and Q of each layer and head.
    pub fn of_params(params: &Params) -> Self {
        let model = params.model();
        let (layout, heads) = (model.layout(), model.heads().len());
        let mut matrices = Vec::new();
        for (index, layer) in params.layers().iter().enumerate().take(SHOWN_PAIRS) {
            let layer_name = params.depth().map(|_| format!(", layer {}", index / heads));
            let head_name = (heads > 1).then(|| format!(", head {}", index % heads));
            let place: String = layer_name.into_iter().chain(head_name).collect();
            for (name, matrix) in [("P", &layer.p), ("Q", &layer.q)] {
                matrices.push(BlockMatrix::of(format!("{name}{place}"), matrix, layout, params.dimension()));
            }
        }
        let layers = params.depth().map_or("one looped layer".into(), |depth| format!("depth {depth}"));
        let mut caption = format!("{}, d = {}, {layers}", params.model(), params.dimension());
        if params.layers().len() > SHOWN_PAIRS {
            caption += &format!("; the first {SHOWN_PAIRS} of {} pairs of P and Q", params.layers().len());
        }
        Self { caption, matrices }
    }

    /// The prompt Z: what each block holds in a context column and in the query.
    pub fn of_model(model: &Model) -> Self {
        let (blocks, output) = (model.layout().blocks(), model.layout().output());
        let label = |name: &str, rows: Rows| match rows {
            Rows::Fixed(1) => name.into(),
            Rows::Fixed(rows) => format!("{name} ({rows} rows)"),
            Rows::Features => format!("{name} (d rows)"),
        };
        let prompt = BlockMatrix {
            title: "Z".into(),
            rows: blocks.iter().map(|block| (label(&block.name, block.rows), 1)).collect(),
            columns: vec![("context".into(), 1), ("query".into(), 1)],
            cells: blocks.iter().map(|block| [block.context, block.query].map(symbol).into()).collect(),
        };
        let sign = if output.negated { "minus " } else { "" };
        Self {
            caption: format!("{model}; the output is {sign}the query's {}", output.block),
            matrices: vec![prompt],
        }
    }

    /// Displayed formulas that need no package.
    pub fn latex(&self) -> String {
        let formulas = self.matrices.iter().map(|matrix| format!("\\[\n{}\n\\]\n", matrix.latex()));
        format!("% {}\n{}", self.caption.replace(char::is_control, " "), String::from_iter(formulas))
    }

    /// A piece of a page, with its own styles.
    pub fn html(&self) -> String {
        let markup = html! {
            div {
                p { (self.caption) }
                div style="display:flex;flex-wrap:wrap;gap:1em 2em" {
                    @for matrix in &self.matrices { (matrix.markup()) }
                }
            }
        };
        markup.into_string()
    }
}

fn symbol(content: Content) -> String {
    let symbol = match content {
        Content::Zero => "0",
        Content::One => "1",
        Content::Features => "φ",
        Content::NextFeatures => "φ′",
        Content::DiscountedNextFeatures => "γφ′",
        Content::Reward => "r",
        Content::DiscountedScore => "discounted score",
        Content::Given => "given",
    };
    symbol.into()
}

impl BlockMatrix {
    fn of(title: String, matrix: &DMatrix<Rational>, layout: &Layout, dimension: usize) -> Self {
        let is_standard = *layout == Layout::standard();
        let mut blocks: Vec<(String, usize)> = Vec::from_iter(layout.blocks().iter().map(|block| {
            (if is_standard { symbol(block.context) } else { block.name.clone() }, block.height(dimension))
        }));
        let cells = if matrix.nrows() <= ENTRYWISE_SIZE {
            matrix.row_iter().map(|row| row.iter().map(entry).collect()).collect()
        } else {
            let spans: Vec<(usize, usize)> =
                starts(&blocks).zip(blocks.iter().map(|(_, size)| *size)).collect();
            let cell = |(top, height), (left, width)| {
                summary(&matrix.view((top, left), (height, width)).into_owned())
            };
            blocks.iter_mut().for_each(|(_, size)| *size = 1);
            spans.iter().map(|&rows| spans.iter().map(|&columns| cell(rows, columns)).collect()).collect()
        };
        Self { title, rows: blocks.clone(), columns: blocks, cells }
    }

    /// Each row with the label of its block, if it is the first row of that block.
    fn labelled_rows(&self) -> impl Iterator<Item = (Option<&(String, usize)>, &Vec<String>)> {
        let labels =
            self.rows.iter().flat_map(|block| (0..block.1).map(move |row| (row == 0).then_some(block)));
        labels.zip(&self.cells)
    }

    fn latex(&self) -> String {
        let text = |text: &str| format!(r"\mbox{{{}}}", latex_text(text));
        let cell =
            |cell: &String| latex_number(cell).map_or_else(|| text(cell), |number| number.replace('$', ""));
        let alignment: String = self.columns.iter().map(|(_, size)| "c".repeat(*size) + "|").collect();
        let heading =
            |(label, size): &(String, usize)| format!(r" & \multicolumn{{{size}}}{{c|}}{{{}}}", text(label));
        let mut latex = format!(r"\begin{{array}}{{r|{alignment}}}") + "\n" + &text(&self.title);
        latex.extend(self.columns.iter().map(heading));
        for (block, cells) in self.labelled_rows() {
            latex += &block.map_or(" \\\\\n".into(), |(label, _)| format!(" \\\\ \\hline\n{}", text(label)));
            latex.extend(cells.iter().map(|own| format!(" & {}", cell(own))));
        }
        latex + " \\\\ \\hline\n\\end{array}"
    }

    fn markup(&self) -> Markup {
        const CELL: &str = "text-align:center;padding:.2em .5em;";
        let firsts: Vec<usize> = starts(&self.columns).collect();
        let style = |is_top: bool, is_left: bool| {
            let rules = [(is_top, "border-top:1px solid #888;"), (is_left, "border-left:1px solid #888;")];
            String::from_iter([CELL].into_iter().chain(rules.iter().filter(|rule| rule.0).map(|rule| rule.1)))
        };
        html! {
            table style="border-collapse:collapse;width:auto" {
                tr {
                    th style=(CELL) { (self.title) }
                    @for (label, size) in &self.columns { th colspan=(size) style=(style(false, true)) { (label) } }
                }
                @for (block, cells) in self.labelled_rows() {
                    tr {
                        @if let Some((label, size)) = block { th rowspan=(size) style=(style(true, false)) { (label) } }
                        @for (column, cell) in cells.iter().enumerate() {
                            td style=(style(block.is_some(), firsts.contains(&column))) { (cell) }
                        }
                    }
                }
            }
        }
    }
}

/// Where each block begins.
fn starts(blocks: &[(String, usize)]) -> impl Iterator<Item = usize> {
    blocks.iter().scan(0, |next, (_, size)| Some(std::mem::replace(next, *next + size)))
}

/// A short fraction as it is, and any other number rounded and marked so.
fn entry(number: &Rational) -> String {
    Some(number.to_string())
        .filter(|text| text.len() <= 9)
        .unwrap_or_else(|| format!("≈{}", number.decimal(DIGITS, crate::number::print::Rounding::Nearest)))
}

/// A whole block in one cell: 0, a multiple of I, or its size.
fn summary(block: &DMatrix<Rational>) -> String {
    let ((rows, columns), first) = (block.shape(), &block[0]);
    if block.len() == 1 || block.iter().all(Zero::is_zero) {
        entry(first)
    } else if rows == columns && *block == DMatrix::from_diagonal_element(rows, rows, first.clone()) {
        match &*entry(first) {
            "1" => "I".into(),
            "-1" => "−I".into(),
            factor => format!("{}·I", factor.replace('-', "−")),
        }
    } else {
        format!("a {rows}×{columns} matrix")
    }
}
