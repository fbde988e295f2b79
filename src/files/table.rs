//! A matrix in a CSV or TSV file, as programs and spreadsheets save it.

use super::array::{Array, Width, check_held};
use super::sheet::{Row, Sheet, is_number, truth};
use crate::control::Control;
use crate::error::{Error, Result};
use crate::number::{Rational, Real};

/// In order of preference.
const DELIMITERS: [u8; 5] = *b"\t;,| ";
/// The rows on which each delimiter is tried.
const TRIED: usize = 50;
/// The bytes in which those are looked for.
const TRIED_BYTES: usize = 1 << 20;

/// The matrix in the `text` of the file `name`.
pub(super) fn read(
    text: &str,
    width: Width,
    no_labels: bool,
    name: &str,
    control: &Control,
) -> Result<Array<Rational>> {
    let tried = (0..=TRIED_BYTES.min(text.len())).rfind(|end| text.is_char_boundary(*end)).unwrap_or(0);
    let delimiter = delimiter(&text[..tried]);
    check_held(text.bytes().filter(|byte| [delimiter, b'\n', b'\r'].contains(byte)).count())?;
    let sheet = Sheet::new(rows_within_limit(text, delimiter, width)?, width, no_labels)?;
    let matrix = numbers(text, &sheet, width)?;
    sheet.doubts.iter().for_each(|doubt| control.warn(format!("{name}: {doubt}")));
    Ok(matrix)
}

/// The rows, or a refusal as soon as one is too long or there are too many.
fn rows_within_limit(text: &str, delimiter: u8, width: Width) -> Result<Vec<Row>> {
    let (most, mut all, mut with_numbers) = (width.most(), Vec::new(), 0);
    for row in rows(text, delimiter) {
        let numbers = row.numbers();
        with_numbers += usize::from(numbers > 0);
        // One row and one column may be labels.
        if numbers.max(with_numbers).saturating_sub(1) > most {
            return Err(Error::limit(format!(
                "its rows or columns are past the limit of {most} states or features; lump states, or use fewer features"
            )));
        }
        all.push(row);
    }
    Ok(all)
}

fn rows(text: &str, delimiter: u8) -> impl Iterator<Item = Row> {
    let mut builder = csv::ReaderBuilder::new();
    let reader = builder.has_headers(false).flexible(true).delimiter(delimiter).from_reader(text.as_bytes());
    let rows = reader.into_records().map_while(Result::ok).map(move |record| {
        let cells = record.iter().map(|cell| cell.trim().trim_matches('"'));
        let cells = cells.filter(|cell| delimiter != b' ' || !cell.is_empty()).map(Into::into).collect();
        Row { start: record.position().map_or(0, |position| position.byte() as usize), cells }
    });
    let is_comment = |row: &Row| row.cells[0].starts_with("# ") || row.cells[0] == "#";
    rows.filter(move |row| row.filled() > 0 && !is_comment(row))
}

/// The delimiter under which most cells are numbers.
fn delimiter(text: &str) -> u8 {
    let numbers = |delimiter: &u8| rows(text, *delimiter).take(TRIED).map(|row| row.numbers());
    // A tab or a semicolon between numbers is never part of one, though a comma may be.
    let certain = DELIMITERS[..2].iter().copied().find(|delimiter| numbers(delimiter).any(|count| count > 1));
    let likeliest = || DELIMITERS.into_iter().rev().max_by_key(|delimiter| numbers(delimiter).sum::<usize>());
    certain.or_else(likeliest).unwrap_or(b',')
}

fn numbers(text: &str, Sheet { body, columns, names, .. }: &Sheet, width: Width) -> Result<Array<Rational>> {
    let line = |row: &Row| {
        let rest = text.get(row.start..).unwrap_or("").trim_start_matches(['\r', '\n']);
        let before = &text[..text.len() - rest.len()];
        1 + before.matches('\n').count().max(before.matches('\r').count())
    };
    width.check(columns.len())?;
    let length = body[0].cells.len();
    if let Some(row) = body.iter().find(|row| row.cells.len() != length) {
        let (this, found, first) = (line(row), row.cells.len(), line(&body[0]));
        return Err(Error::input(format!(
            "line {this} has {found} cells, but line {first} has {length}; give every row the same length, and put semicolons between numbers with decimal commas"
        )));
    }
    let mut cells = body.iter().flat_map(|row| &row.cells[columns.clone()]);
    let has_decimal_comma = cells.any(|cell| cell.contains(',') && !cell.contains('.') && !may_group(cell));
    let mut array =
        Array { names: names.as_slice().into(), ..Array::new(vec![body.len(), columns.len()], Vec::new()) };
    for row in body {
        for column in columns.clone() {
            let written = with_point(&row.cells[column], has_decimal_comma);
            let read = written.and_then(|written| array.push(&written, width, Rational::parse));
            read.map_err(|error| error.at(format!("line {}, cell {}", line(row), column + 1)))?;
        }
    }
    Ok(array)
}

/// Whether the comma could separate thousands, as in 1,234.
fn may_group(cell: &str) -> bool {
    let parts = cell.trim_start_matches(['-', '−', '+']).split_once(',');
    parts.is_some_and(|(whole, rest)| {
        !whole.starts_with('0') && (1..=3).contains(&whole.len()) && rest.len() == 3
    })
}

/// The cell with a decimal point, unless it can be read in two ways.
fn with_point(cell: &str, has_decimal_comma: bool) -> Result<String> {
    if let Some(number) = truth(cell) {
        return Ok(number.to_string());
    }
    let problem = match cell.trim_start_matches(['-', '−']).as_bytes() {
        [] => "it is empty; write 0 if that is meant".into(),
        _ if !is_number(cell) => return Ok(cell.into()),
        [b'0', b'0'..=b'9', ..] => {
            format!("`{cell}` looks like the digits after a decimal comma; write decimal points")
        }
        _ if cell.contains('.') && cell.contains(',') => {
            format!("`{cell}` has a mark for thousands; remove it")
        }
        _ if may_group(cell) && !has_decimal_comma => {
            format!(
                "the comma in `{cell}` could mark decimals or thousands; write a decimal point or no comma"
            )
        }
        _ if cell.contains('.') && has_decimal_comma => {
            format!(
                "`{cell}` has a point, but the file has decimal commas; use one mark, and none for thousands"
            )
        }
        _ => return Ok(cell.replace(',', ".")),
    };
    Err(Error::input(problem))
}
