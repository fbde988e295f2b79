//! The numbers of a sheet, apart from the titles, names and notes around them.
//!
//! A column that could be either names or numbers is refused. What is skipped gets a warning only where
//! the shape of the task would show a mistake.

use std::collections::HashSet;
use std::ops::Range;

use super::array::Width;
use super::names::{check_order, counts};
use crate::error::{Error, Result};

/// What heads a column of row names.
const INDEX_NAMES: [&str; 9] = ["", "state", "states", "s", "index", "id", "row", "from", "unnamed: 0"];

pub(super) struct Row {
    /// Where it begins in the text.
    pub start: usize,
    pub cells: Vec<String>,
}

/// The rows that hold numbers. There is at least one.
pub(super) struct Sheet {
    pub body: Vec<Row>,
    /// The cells of each that are numbers.
    pub columns: Range<usize>,
    /// The names of the rows, or else of the columns of a square matrix. Empty if it has none.
    pub names: Vec<String>,
    pub doubts: Vec<String>,
}

impl Row {
    /// The cells up to the last that is not empty.
    pub fn filled(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }

    pub fn numbers(&self) -> usize {
        self.cells.iter().filter(|cell| is_number(cell)).count()
    }
}

impl Sheet {
    /// No row is empty. If the matrix must be square, that settles which rows and columns are names.
    /// With `no_labels`, a row or a column is not suspected of being names just because it counts.
    pub fn new(rows: Vec<Row>, width: Width, no_labels: bool) -> Result<Self> {
        let (mut doubts, is_square) = (Vec::new(), width == Width::Square);
        let (mut header, mut body) = header_and_body(rows, &mut doubts)?;
        trim_margins(&mut body, header.as_mut());
        let end = end_of_numbers(&body, &mut doubts);
        let is_numbered = header.is_none() && is_header(&body, end, is_square);
        if is_numbered {
            header = Some(body.remove(0));
        }
        let end = end.min(body[0].cells.len());
        let firsts: Vec<String> = body.iter().map(|row| row.cells[0].clone()).collect();
        let corner = header.as_ref().filter(|row| row.cells.len() >= end).map(|row| &row.cells[0]);
        let is_titled =
            corner.is_some_and(|corner| is_index_name(corner) || (is_numbered && !is_number(corner)));
        let is_named = end > 1
            && (is_titled
                || firsts.iter().all(|cell| !is_number(cell) && !cell.is_empty())
                || (is_square && end == body.len() + 1 && counts(&firsts)));
        if !is_square && !no_labels {
            // Any other array has a row for each state, so a row too many is noticed.
            if width == Width::Rewards && header.is_none() && body.len() > 1 {
                check_not_counting(
                    "row",
                    "leave its first cell empty above the rows' names",
                    &body[0].cells,
                )?;
            }
            if !is_named && end > 1 {
                check_not_counting("column", "put `state` above it", &firsts)?;
            }
        }
        if !is_square && is_named && !is_titled {
            check_plain_names(&firsts)?;
        }

        let has_states_across =
            matches!(width, Width::Square | Width::Rewards) && end == body.len() + usize::from(is_named);
        let columns = header.as_ref().filter(|_| has_states_across).and_then(|row| {
            let cells = &row.cells[..row.cells.len().min(end)];
            cells.get(cells.len().checked_sub(body.len())?..)
        });
        let on_the_right = || {
            let lasts: Vec<String> =
                body.iter().map(|row| row.cells.get(end).cloned()).collect::<Option<_>>()?;
            columns.is_none_or(|columns| columns.contains(&lasts[0])).then_some(lasts)
        };
        let names = match is_named.then_some(firsts).or_else(on_the_right) {
            Some(names)
                if names.iter().all(|name| is_number(name))
                    && names.iter().any(|name| name.parse::<i64>().is_err()) =>
            {
                return Err(Error::input(
                    "its header makes the first column the rows' names, but they are not whole numbers in rising order; rename that column if it holds data",
                ));
            }
            Some(names) => check_order(&names, columns).map(|()| names)?,
            None if !is_square => Vec::new(),
            None => {
                doubts.extend(columns.and_then(unsorted));
                columns.unwrap_or_default().to_vec()
            }
        };
        Ok(Self { body, columns: usize::from(is_named)..end, names, doubts })
    }
}

/// The rows from the first to the last that has a number, and the last line of words above them unless
/// it is a short title.
fn header_and_body(mut rows: Vec<Row>, doubts: &mut Vec<String>) -> Result<(Option<Row>, Vec<Row>)> {
    let first = rows.iter().position(|row| row.numbers() > 0).ok_or_else(|| {
        Error::input("it has no numbers; give a row of them on each line, with commas or semicolons between")
    })?;
    let below = rows.split_off(rows.iter().rposition(|row| row.numbers() > 0).map_or(0, |last| last + 1));
    let body = rows.split_off(first);
    let words = |row: &Row| row.cells.iter().filter(|cell| !cell.is_empty()).count();
    let header =
        rows.pop().filter(|row| row.filled() == body[0].filled() || 2 * words(row) > words(&body[0]));
    // A full line of words under another, or right under the numbers, may be a row with a bad cell.
    let is_full = |row: &&Row| words(row) == words(&body[0]);
    let above = header.as_ref().filter(|_| rows.last().filter(is_full).is_some_and(|row| words(row) > 1));
    for row in above.into_iter().chain(below.first().filter(is_full)) {
        doubts.push(format!("skipped the line `{}`, as it has no numbers", row.cells.join(" ")));
    }
    Ok((header, body))
}

/// The cell after the last column that has a number.
fn end_of_numbers(body: &[Row], doubts: &mut Vec<String>) -> usize {
    let length = body[0].cells.len();
    let has_number =
        |column: &usize| body.iter().any(|row| row.cells.get(*column).is_some_and(|cell| is_number(cell)));
    let end = (0..length).rfind(has_number).filter(|_| body.len() > 1).map_or(length, |last| last + 1);
    if end < length {
        doubts.push(format!("set aside what follows cell {end} of each row, as it has no numbers"));
    }
    end
}

/// Refuses a first `line` of numbers that could as well be labels. `marking` is how to say that they are.
fn check_not_counting(line: &str, marking: &str, cells: &[String]) -> Result<()> {
    if cells.len() > 2 && counts(cells) {
        let start = cells[..3].join(", ");
        return Err(Error::input(format!(
            "its first {line} counts {start}, …, so it could be labels or data; if it is labels, remove it or {marking}, and if it is data, give ⟦no-labels⟧"
        )));
    }
    Ok(())
}

/// Refuses names of rows that repeat or look like decimals, as they may be a column of data.
fn check_plain_names(names: &[String]) -> Result<()> {
    let mut seen = HashSet::new();
    if names.iter().any(|name| name.contains('.') || !seen.insert(name)) {
        return Err(Error::input(format!(
            "its first column, from `{}` on, could be labels or data; if it is labels, put `state` above it, and if it is data, write plain numbers",
            names[0]
        )));
    }
    Ok(())
}

/// The doubt about columns whose names are out of order, over rows that have none.
fn unsorted(names: &[String]) -> Option<String> {
    (!names.is_sorted_by_key(|name| (name.len(), name))).then(|| {
        let (first, second) = (&names[0], &names[1]);
        format!(
            "the rows have no names, so they were taken to be in the columns' order: `{first}`, `{second}`, …"
        )
    })
}

/// Whether the first row, up to the cell `end`, names the columns by numbers.
fn is_header(body: &[Row], end: usize, is_square: bool) -> bool {
    let [top, second, ..] = body else { return false };
    let (corner, rest) = (&top.cells[0], &top.cells[1..end]);
    let is_name = |row: &Row| {
        row.cells[0].parse::<i64>().is_ok() || !(row.cells[0].is_empty() || is_number(&row.cells[0]))
    };
    let is_over_names = corner.is_empty() && body[1..].iter().all(is_name);
    let is_over_count =
        !is_number(corner) && (is_index_name(corner) || is_number(&second.cells[0])) && counts(rest);
    (end > 1 && (is_over_names || is_over_count))
        || (is_square && body.len() == end + 1 && counts(&top.cells[..end]))
}

/// Removes the empty columns to the left and right of the numbers and their header.
fn trim_margins(body: &mut [Row], header: Option<&mut Row>) {
    let blank = |row: &Row| row.cells.iter().take_while(|cell| cell.is_empty()).count();
    let left = body.iter().map(blank).min().unwrap_or(0);
    let right = body.iter().chain(header.as_deref()).map(Row::filled).max().unwrap_or(0);
    for row in body.iter_mut().chain(header) {
        row.cells.truncate(right);
        row.cells.drain(..left.min(row.cells.len() - 1));
    }
}

/// Whether a cell is meant as a number, even if it turns out to be a bad one.
pub(super) fn is_number(cell: &str) -> bool {
    let plain = cell.trim_end_matches('%').replace(',', "").replace('−', "-");
    let is_written = plain.split('/').all(|part| part.trim().parse::<f64>().is_ok());
    (is_written && cell.matches(',').count() < 2) || truth(cell).is_some()
}

/// The number that a cell such as `True` or `FALSE` stands for.
pub(super) fn truth(cell: &str) -> Option<usize> {
    ["false", "true"].iter().position(|word| word.eq_ignore_ascii_case(cell))
}

fn is_index_name(cell: &str) -> bool {
    INDEX_NAMES.iter().any(|name| name.eq_ignore_ascii_case(cell))
}
