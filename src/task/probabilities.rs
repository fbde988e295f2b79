//! What makes a row of numbers a probability distribution.

use nalgebra::DMatrix;

use crate::error::{Error, Result};
use crate::number::{Real, sum};

/// How far the sum of a row of exported floats may be from 1.
const EXPORT_SLACK: f64 = 1e-6;
/// How far below 0 a sum of `f64`s, such as 1 − p − q, may fall by rounding.
const CANCELLATION: f64 = 1e-12;

/// Checks that each row is a distribution, to within the rounding of `T`.
pub(super) fn check_rows<T: Real>(matrix: &DMatrix<T>) -> Result<()> {
    let (slack, subject) = (T::rounding_error(), |row: usize| move || format!("row {row}"));
    let entries = |row: usize| (0..matrix.ncols()).map(move |column| &matrix[(row, column)]);
    let checked = (0..matrix.nrows()).try_for_each(|row| check_within(entries(row), &slack, subject(row)));
    checked.map_err(|error| {
        let by_rows = matrix.transpose();
        if looks_transposed(by_rows.as_slice(), matrix.ncols(), EXPORT_SLACK) {
            transposed(&error)
        } else {
            error
        }
    })
}

/// Checks that `entries` are a distribution, to within `slack`. `subject` names them in a message.
pub(super) fn check_within<'a, T: Real>(
    entries: impl Iterator<Item = &'a T> + Clone,
    slack: &T,
    subject: impl Fn() -> String,
) -> Result<()> {
    if let Some((index, entry)) = entries.clone().enumerate().find(|(_, entry)| **entry < T::zero()) {
        return Err(negative(index, entry, &subject()));
    }
    let total = sum(entries);
    if !is_near_one(&total, slack) {
        return Err(not_one(&total, &subject(), "correct its entries"));
    }
    Ok(())
}

/// How far a row that was read may be from a distribution.
#[derive(Clone, Copy, Debug)]
pub struct Leniency {
    /// The machine epsilon of the floats that it was stored as, or 0.
    pub epsilon: f64,
    /// Whether any positive sum will do.
    pub normalize: bool,
}

/// What was done to make rows into distributions.
#[derive(Clone, Copy, Debug, Default)]
pub struct Repairs {
    /// The rows that were divided by their sum.
    pub rescaled: usize,
    /// The most by which such a sum missed 1.
    pub miss: f64,
    /// The entries that were just below 0.
    pub zeroed: usize,
    /// Whether a matrix was normalised whose columns were distributions.
    pub transposed: bool,
}

impl Repairs {
    pub fn and(self, other: Self) -> Self {
        Self {
            rescaled: self.rescaled + other.rescaled,
            miss: self.miss.max(other.miss),
            zeroed: self.zeroed + other.zeroed,
            transposed: self.transposed || other.transposed,
        }
    }

    /// Makes a distribution of each row of a row-major matrix.
    pub fn mend_rows<T: Real>(
        &mut self,
        entries: &mut [T],
        columns: usize,
        leniency: Leniency,
    ) -> Result<()> {
        let slack = leniency.epsilon.max(EXPORT_SLACK);
        self.transposed |= leniency.normalize && looks_transposed(entries, columns, slack);
        let mut rows = entries.chunks_mut(columns).enumerate();
        let mended = rows.try_for_each(|(index, row)| self.mend(row, leniency, || format!("row {index}")));
        mended.map_err(
            |error| if looks_transposed(entries, columns, slack) { transposed(&error) } else { error },
        )
    }

    /// Makes a distribution of `row`, which `subject` names in a message.
    pub fn mend<T: Real>(
        &mut self,
        row: &mut [T],
        leniency: Leniency,
        subject: impl Fn() -> String,
    ) -> Result<()> {
        let floor = -if leniency.epsilon > 0.0 { leniency.epsilon.max(EXPORT_SLACK) } else { CANCELLATION };
        let zero = T::zero();
        let mut total = T::zero();
        for (index, entry) in row.iter_mut().enumerate().filter(|(_, entry)| !entry.is_zero()) {
            if *entry > zero {
                total = total.plus(entry);
            } else if (floor..0.0).contains(&entry.nearest_float()) {
                *entry = T::zero();
                self.zeroed += 1;
            } else {
                return Err(negative(index, entry, &subject()));
            }
        }
        if is_near_one(&total, &T::rounding_error()) {
            return Ok(());
        }
        let slack = T::from_float(leniency.epsilon).filter(|_| leniency.epsilon > EXPORT_SLACK);
        // A float takes only what exact arithmetic surely would; the reader settles the rest exactly.
        let slack = slack.unwrap_or_else(|| T::fraction(1, 1_000_000)) - T::rounding_error();
        let is_divisible = total.nearest_float().is_normal();
        if !(is_near_one(&total, &slack) || (leniency.normalize && is_divisible)) {
            let remedy = if total.is_zero() {
                "correct its entries; a terminal state needs a transition to itself"
            } else {
                "correct its entries, or give ⟦normalize⟧ to divide them by their sum"
            };
            return Err(not_one(&total, &subject(), remedy));
        }
        row.iter_mut().filter(|entry| !entry.is_zero()).for_each(|entry| *entry = entry.over(&total));
        self.rescaled += 1;
        self.miss = self.miss.max(total.minus(&T::one()).magnitude().nearest_float());
        Ok(())
    }
}

/// Whether the columns of a square row-major matrix sum to 1, and its rows do not.
fn looks_transposed<T: Real>(entries: &[T], size: usize, slack: f64) -> bool {
    let all_sum_to_one = |across: usize, along: usize| {
        let total = |line: usize| {
            (0..size).map(|at| entries[line * across + at * along].nearest_float()).sum::<f64>()
        };
        (0..size).all(|line| (total(line) - 1.0).abs() <= slack)
    };
    entries.len() == size * size && all_sum_to_one(1, size) && !all_sum_to_one(size, 1)
}

fn transposed(error: &Error) -> Error {
    let problem = error.message().marked().split(';').next().unwrap_or_default();
    Error::input(format!(
        "{problem}. Every column sums to 1, so the matrix looks transposed: row s holds the probabilities of leaving state s"
    ))
}

fn negative<T: Real>(index: usize, entry: &T, subject: &str) -> Error {
    Error::input(format!("entry {index} of {subject} is {}; a probability cannot be negative", shown(entry)))
}

fn not_one<T: Real>(total: &T, subject: &str, remedy: &str) -> Error {
    Error::input(format!("{subject} sums to {}, not 1; {remedy}", shown(total)))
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
