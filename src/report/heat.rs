//! Heat maps of P and Q, beside those of θ^TD or of the nearest θ^TD(C) where a model has their shape.

use std::ops::Range;

use nalgebra::DMatrix;
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::axis::{Axis, Scale};
use super::canvas::{Area, Drawn, GREY, INK, MARGIN, text};
use super::colours::SIGNED;
use super::figure::Figure;
use super::table::{Table, cell};
use crate::error::Result;
use crate::model::{Block, Layer, Layout, Params};
use crate::train::{nearest_member, unit_params};

const SIDE: i32 = 286;
/// Room for the names of the blocks, to the left of a matrix.
const GUTTER: i32 = 58;
const ROW_HEIGHT: i32 = SIDE + 96;
/// Of more pairs of P and Q than this, an evenly spaced choice is drawn.
const ROWS: usize = 8;
/// The data of a figure has more pairs than those, as long as it stays within this many cells.
const DATA_CELLS: usize = 200_000;

/// What stands beside P and Q, in a model that has the matrices of θ^TD.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Beside {
    /// θ^TD, whose C is the identity.
    Td,
    /// θ^TD(C), with the C that is nearest.
    Nearest,
}

/// At most `most` of the indices below `count`, evenly spaced from the first to the last.
pub fn evenly_spaced(count: usize, most: usize) -> Vec<usize> {
    let kept = count.min(most);
    (0..kept).map(|place| place * (count - 1) / (kept - 1).max(1)).collect()
}

/// The pairs of P and Q that are shown, of so many.
pub fn shown_pairs(pairs: usize) -> Vec<usize> {
    evenly_spaced(pairs, ROWS)
}

/// The rows and the columns that share one cell. That is more than 1 only if a matrix has more than pixels.
fn cell_side(size: usize) -> usize {
    size.div_ceil(SIDE as usize)
}

/// The first row, the first column and the largest entry of each cell of a square `matrix`, row by row.
fn cells(matrix: &DMatrix<f64>) -> impl Iterator<Item = (usize, usize, f64)> {
    let (size, side) = (matrix.nrows(), cell_side(matrix.nrows()));
    let starts = move || (0..size).step_by(side);
    starts().flat_map(move |row| {
        starts().map(move |column| {
            let entries = matrix.view((row, column), (side.min(size - row), side.min(size - column)));
            (row, column, entries[entries.iamax_full()])
        })
    })
}

/// The name and the rows of each block of the matrices.
pub(super) fn blocks(params: &Params<f64>) -> Vec<(String, Range<usize>)> {
    let (layout, mut end) = (params.model().layout(), 0);
    let is_standard = *layout == Layout::standard();
    let block = |(index, block): (usize, &Block)| {
        let first = end;
        end += block.height(params.dimension());
        (if is_standard { ["φ", "γφ′", "r"][index] } else { &block.name }.to_owned(), first..end)
    };
    layout.blocks().iter().enumerate().map(block).collect()
}

/// Where the pair number `index` of P and Q belongs, such as `["layer 2", "head 0"]`.
pub fn place(params: &Params<f64>, index: usize) -> Vec<String> {
    let heads = params.model().heads().len();
    let layer = params.depth().map(|_| format!("layer {}", index / heads));
    layer.into_iter().chain((heads > 1).then(|| format!("head {}", index % heads))).collect()
}

/// The figure of `params`, whose entries are from −1 to 1: a row for each P and Q, with what stands
/// `beside` them.
pub fn heat_map(title: &str, mut notes: Vec<String>, params: &Params<f64>, beside: Beside) -> Result<Figure> {
    let (blocks, pairs, side) =
        (blocks(params), params.layers().len(), cell_side(params.layers()[0].p.nrows()));
    let (td, names) = match beside {
        _ if !params.model().has_standard_matrices() => (None, ["", ""]),
        Beside::Td => (Some(Params::td(params.dimension())?), ["P^TD", "Q^TD"]),
        Beside::Nearest => (Some(unit_params(&nearest_member(params))), ["nearest P^TD", "nearest Q^TD(C)"]),
    };
    let shown = shown_pairs(pairs);
    let rows = shown.len();
    if rows < pairs {
        notes.push(format!("{rows} of the {pairs} pairs of P and Q are shown."));
    }
    if side > 1 {
        notes.push(format!("A cell shows the largest of {side} × {side} entries."));
    }
    // Without θ^TD, its room goes to the longer names of the blocks.
    let gutter = if td.is_some() { GUTTER } else { 3 * GUTTER };
    let bar = MARGIN + if td.is_some() { 4 } else { 2 } * (gutter + SIDE) + 16;
    Figure::new(
        title,
        &notes,
        entries(params),
        (bar as u32 + 116, (rows as i32 * ROW_HEIGHT) as u32),
        |area| {
            for (row, &index) in shown.iter().enumerate() {
                let name = |matrix: &str| [vec![matrix.to_owned()], place(params, index)].concat().join(", ");
                let (layer, td) = (&params.layers()[index], td.as_ref().map(|td| td.layer(index)));
                let panels = [
                    Some((name("P"), &layer.p)),
                    td.map(|td| (names[0].into(), &td.p)),
                    Some((name("Q"), &layer.q)),
                    td.map(|td| (names[1].into(), &td.q)),
                ];
                for (column, (name, matrix)) in (0..).zip(panels.into_iter().flatten()) {
                    let corner =
                        (MARGIN + gutter - 12 + column * (gutter + SIDE), row as i32 * ROW_HEIGHT + 48);
                    panel(area, &name, matrix, (&blocks, td.is_some()), corner)?;
                }
            }
            SIGNED.draw_bar(area, &Axis::around(Scale::Linear, [-1.0, 1.0], 1e-9), (bar, 48), SIDE)
        },
    )
}

fn entries(params: &Params<f64>) -> Table {
    let (heads, pairs, mut rows) = (params.model().heads().len(), params.layers().len(), Vec::new());
    let fits = 2 * pairs * cells(&params.layers()[0].p).count() <= DATA_CELLS;
    for index in if fits { (0..pairs).collect() } else { shown_pairs(pairs) } {
        let Layer { p, q } = &params.layers()[index];
        for (name, matrix) in [("P", p), ("Q", q)] {
            rows.extend(cells(matrix).map(|(row, column, entry)| {
                let [layer, head, row, column] =
                    [index / heads, index % heads, row, column].map(|count| count.to_string());
                vec![layer, head, name.into(), row, column, cell(entry)]
            }));
        }
    }
    Table::new(["layer", "head", "matrix", "row", "column", "entry"], rows)
}

/// Columns are in the order of the rows, and are named too if the names are `short`.
fn panel(
    area: &Area<'_>,
    name: &str,
    matrix: &DMatrix<f64>,
    (blocks, short): (&[(String, Range<usize>)], bool),
    (left, top): (i32, i32),
) -> Drawn {
    let (size, side) = (matrix.nrows(), cell_side(matrix.nrows()));
    let edge = |index: usize| SIDE * index.min(size) as i32 / size as i32;
    let corner = |row: usize, column: usize| (left + edge(column), top + edge(row));
    for (row, column, entry) in cells(matrix) {
        let colour = SIGNED.at((entry + 1.0) / 2.0);
        if colour != WHITE {
            area.draw(&Rectangle::new(
                [corner(row, column), corner(row + side, column + side)],
                colour.filled(),
            ))?;
        }
    }
    for (block, Range { start, end }) in blocks {
        let middle = (edge(*start) + edge(*end)) / 2;
        let block: String = block.chars().filter(|letter| !letter.is_control()).take(12).collect();
        area.draw_text(&block, &text(28, GREY, HPos::Right), (left - 8, top + middle))?;
        if short {
            area.draw_text(&block, &text(28, GREY, HPos::Center), (left + middle, top + SIDE + 20))?;
        }
        for line in [[corner(*end, 0), corner(*end, size)], [corner(0, *end), corner(size, *end)]] {
            area.draw(&PathElement::new(line, GREY.mix(0.4).stroke_width(2)))?;
        }
    }
    area.draw(&Rectangle::new([corner(0, 0), corner(size, size)], GREY.stroke_width(2)))?;
    area.draw_text(name, &text(32, INK, HPos::Center), (left + SIDE / 2, top - 24))
}
