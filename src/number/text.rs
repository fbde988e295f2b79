//! The syntax of a written number, shared by every type that reads one.

use super::Real;
use crate::error::{Error, Result};
use crate::limits;

/// A decimal as written: `−12.50e3`.
pub(super) struct Written<'a> {
    pub negative: bool,
    /// Everything after the sign.
    pub unsigned: &'a str,
    pub whole: &'a str,
    pub fraction: &'a str,
    pub exponent: isize,
}

impl<'a> Written<'a> {
    /// Reads a decimal, or two with a `/` between them, giving each to `value`.
    pub fn read<T: Real>(text: &'a str, value: impl Fn(Written<'a>) -> Option<T>) -> Result<T> {
        limits::at_most(text.len(), limits::NUMBER_DIGITS, "characters in a number", "round it")?;
        let malformed = || {
            Error::input(format!(
                "`{text}` is not a number; write a decimal such as 0.25 or a fraction such as \"1/3\""
            ))
        };
        let checked = |decimal: Self| -> Result<T> {
            if decimal.exponent.unsigned_abs() > limits::NUMBER_EXPONENT {
                let limit = limits::NUMBER_EXPONENT;
                return Err(Error::limit(format!(
                    "the exponent of `{text}` is past the limit of ±{limit}; rescale the numbers"
                )));
            }
            value(decimal).ok_or_else(|| {
                Error::input(format!("`{text}` is too large for f64; use certified or exact arithmetic"))
            })
        };
        if let Some(decimal) = Self::scan(text) {
            return checked(decimal);
        }
        let part = |part: &'a str| checked(Self::scan(part.trim()).ok_or_else(malformed)?);
        let Some((numerator, denominator)) = text.split_once('/') else {
            return part(text);
        };
        let (numerator, denominator) = (part(numerator)?, part(denominator)?);
        if denominator.is_zero() {
            return Err(Error::input(format!("`{text}` divides by zero")));
        }
        Ok(numerator.over(&denominator))
    }

    #[inline]
    fn scan(text: &'a str) -> Option<Self> {
        let negative = text.strip_prefix(['-', '−']);
        let unsigned = negative.or_else(|| text.strip_prefix('+')).unwrap_or(text);
        let (whole, rest) = split_digits(unsigned);
        let (fraction, rest) = rest.strip_prefix('.').map_or(("", rest), split_digits);
        let exponent = if rest.is_empty() { 0 } else { exponent(rest.strip_prefix(['e', 'E'])?)? };
        let has_digits = !(whole.is_empty() && fraction.is_empty());
        has_digits.then_some(Self { negative: negative.is_some(), unsigned, whole, fraction, exponent })
    }
}

fn split_digits(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().take_while(u8::is_ascii_digit).count())
}

/// A signed exponent. One too long for a machine word saturates, so that the limit names it.
fn exponent(text: &str) -> Option<isize> {
    let (digits, rest) = split_digits(text.strip_prefix(['-', '+']).unwrap_or(text));
    (!digits.is_empty() && rest.is_empty()).then(|| text.parse().unwrap_or(isize::MAX))
}
