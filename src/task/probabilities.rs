//! What makes a row of numbers a probability distribution.

use nalgebra::DMatrix;

use crate::error::{Error, Result};
use crate::number::{Real, sum};

/// Checks that each row is a distribution, to within the rounding of `T`.
pub(super) fn check_rows<T: Real>(matrix: &DMatrix<T>) -> Result<()> {
    check_rows_within(matrix, &T::rounding_error())
}

/// Checks that `entries` are a distribution, to within `slack`. `subject` names them in a message.
pub(super) fn check_within<'a, T: Real>(
    entries: impl Iterator<Item = &'a T> + Clone,
    slack: &T,
    subject: impl Fn() -> String,
) -> Result<()> {
    if let Some((index, entry)) = entries.clone().enumerate().find(|(_, entry)| **entry < T::zero()) {
        return Err(Error::input(format!(
            "entry {index} of {} is {}; a probability cannot be negative",
            subject(),
            shown(entry)
        )));
    }
    let total = sum(entries);
    if !is_near_one(&total, slack) {
        return Err(Error::input(format!(
            "{} sums to {}, not 1; correct its entries",
            subject(),
            shown(&total)
        )));
    }
    Ok(())
}

/// Rescales the rows that miss 1 by at most 1e-6, as exported floats do, and counts them.
pub fn rescale_rows<T: Real>(matrix: &mut DMatrix<T>) -> Result<usize> {
    check_rows_within(matrix, &export_slack())?;
    let mut rescaled = 0;
    for mut row in matrix.row_iter_mut() {
        let total = sum(row.iter());
        if !is_near_one(&total, &T::rounding_error()) {
            row.apply(|entry| *entry = entry.over(&total));
            rescaled += 1;
        }
    }
    Ok(rescaled)
}

/// [`rescale_rows`] for a single distribution.
pub fn rescale_vector<T: Real>(entries: &mut [T]) -> Result<usize> {
    check_within(entries.iter(), &export_slack(), || "the vector".into())?;
    let mut row = DMatrix::from_row_slice(1, entries.len(), entries);
    let rescaled = rescale_rows(&mut row)?;
    entries.clone_from_slice(row.as_slice());
    Ok(rescaled)
}

fn check_rows_within<T: Real>(matrix: &DMatrix<T>, slack: &T) -> Result<()> {
    let checked = (0..matrix.nrows())
        .try_for_each(|row| check_within(matrix.row(row).iter(), slack, || format!("row {row}")));
    checked.map_err(|error| {
        let is_distribution = |column: usize| check_within(matrix.column(column).iter(), &export_slack(), String::new).is_ok();
        if matrix.is_square() && (0..matrix.ncols()).all(is_distribution) {
            return Error::input(format!("{error}. Every column sums to 1, so the matrix looks transposed: row s holds the probabilities of leaving state s"));
        }
        error
    })
}

/// A float takes only what exact arithmetic surely would; the reader settles the rest exactly.
fn export_slack<T: Real>() -> T {
    T::fraction(1, 1_000_000) - T::rounding_error()
}

fn is_near_one<T: Real>(total: &T, slack: &T) -> bool {
    total.minus(&T::one()).magnitude() <= *slack
}

/// A number for a message: its decimal, with the fraction in front where that is short and exact.
pub(super) fn shown<T: Real>(number: &T) -> String {
    let (own, rounded) = (number.to_string(), format!("{:.11e}", number.nearest_float()));
    let decimal = rounded.parse::<f64>().map_or(rounded, |value| value.to_string());
    if own.contains('/') && own.len() <= 9 { format!("{own} ({decimal})") } else { decimal }
}
