//! Results go to stdout; warnings, errors and progress go to stderr.

mod numbers;

use std::fmt::Display;
use std::io::{ErrorKind, Write};

use console::style;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::error::{Error, Result};
pub use numbers::{Arith, Shown, digits};

/// Prints a result and a newline. Gives `false` once the reader has gone, as with `| head`.
pub fn print(text: impl Display) -> Result<bool> {
    match writeln!(std::io::stdout().lock(), "{text}") {
        Ok(()) => Ok(true),
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(false),
        Err(error) => Err(Error::input(format!("cannot write to standard output: {error}"))),
    }
}

/// Tells the user something that is not a result.
pub fn note(text: impl Display) {
    _ = writeln!(std::io::stderr(), "{text}");
}

pub fn warn(text: impl Display) {
    note(format_args!("{} {text}", style("warning:").for_stderr().yellow().bold()));
}

pub fn error(text: impl Display) {
    note(format_args!("{} {text}", style("error:").for_stderr().red().bold()));
}

/// A bar of `steps` steps. It is drawn only on a terminal, and clears itself when dropped.
pub fn progress(steps: usize, message: impl Into<String>) -> ProgressBar {
    let look = ProgressStyle::with_template("{bar:30} {pos}/{len} {elapsed} {wide_msg}")
        .expect("the template is valid");
    ProgressBar::new(steps as u64)
        .with_style(look)
        .with_message(message.into())
        .with_finish(ProgressFinish::AndClear)
}

/// Rows of cells as left-aligned columns, two spaces apart.
pub fn table(rows: &[Vec<String>]) -> String {
    let columns = rows.iter().map(Vec::len).max().unwrap_or(0);
    let width = |column: usize| {
        rows.iter().filter_map(|row| row.get(column)).map(|cell| console::measure_text_width(cell)).max()
    };
    let widths: Vec<usize> = (0..columns).filter_map(width).collect();
    let line = |row: &Vec<String>| {
        let cells = row
            .iter()
            .zip(&widths)
            .map(|(cell, &width)| console::pad_str(cell, width, console::Alignment::Left, None));
        cells.collect::<Vec<_>>().join("  ").trim_end().to_owned()
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}
