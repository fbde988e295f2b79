//! The flag that chooses the digits.

use crate::error::{Error, Result};
use crate::limits;

/// Reads `--digits`.
pub fn digits(text: &str) -> Result<usize> {
    let digits = text.parse().ok().filter(|digits| *digits > 0);
    let digits = digits.ok_or_else(|| Error::input("give a whole number from 1"))?;
    limits::at_most(digits, limits::CERTIFIED_DIGITS, "digits", "use `--arith exact --json`").map(|()| digits)
}
