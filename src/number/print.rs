//! The one printer of numbers. Fractions, enclosures and floats are all rounded exactly, to significant digits.

use dashu_base::{BitTest, DivRem, UnsignedAbs};
use dashu_int::UBig;
use num_traits::Zero;

use super::{Bounds, Rational, Ring};

/// The most characters of a fraction that is short enough to read, and so is printed whole.
pub const SHORT: usize = 24;

/// The decimal digits that tell any two floats apart. More would only spell out the rounding.
const FLOAT_DIGITS: usize = 17;

/// A float to `digits` significant digits, or "overflow" if it is not finite.
pub fn float(value: f64, digits: usize) -> String {
    let digits = digits.clamp(1, FLOAT_DIGITS);
    Rational::try_from(value)
        .map_or_else(|_| "overflow".into(), |exact| exact.decimal(digits, Rounding::Nearest))
}

/// A share from 0 to 1 in whole per cent.
pub fn percent(share: f64) -> String {
    format!("{:.0}%", 100.0 * share)
}

impl Bounds {
    /// The number to `digits` significant digits if they are certain, and otherwise its [`interval`](Self::interval).
    pub(crate) fn decimal(&self, digits: usize) -> String {
        self.digits(digits).unwrap_or_else(|| self.interval(digits))
    }

    /// A short exact fraction as it is, and otherwise its [`decimal`](Self::decimal).
    pub(crate) fn brief(&self, digits: usize) -> String {
        self.exact().map_or_else(|| self.decimal(digits), |exact| exact.brief(digits))
    }

    /// `[lo, hi]`, rounded outwards.
    pub(crate) fn interval(&self, digits: usize) -> String {
        let (lo, hi) = self.outward(digits.max(1));
        format!("[{lo}, {hi}]")
    }
}

/// Which way a dropped tail goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rounding {
    /// Towards −∞.
    Down,
    /// Towards +∞.
    Up,
    /// To the nearer neighbour; a tie goes away from 0.
    Nearest,
}

impl Rational {
    /// The number to `digits` significant digits, without trailing zeros if nothing was dropped.
    pub(crate) fn decimal(&self, digits: usize, rounding: Rounding) -> String {
        if self.is_zero() {
            return "0".into();
        }
        let negative = *self < Self::zero();
        let (mut mantissa, exponent, dropped, divisor) = self.leading_digits(digits);
        let away = match rounding {
            Rounding::Nearest => &dropped * 2u8 >= divisor,
            directed => !dropped.is_zero() && negative == (directed == Rounding::Down),
        };
        mantissa += u8::from(away);
        let text = mantissa.to_string();
        let exponent = exponent + (text.len() - digits) as isize; // 999… may have become 1000…
        let text = if dropped.is_zero() { text.trim_end_matches('0') } else { &text[..digits] };
        format!("{}{}", if negative { "-" } else { "" }, place_point(text, exponent, digits))
    }

    /// The fraction as text, if it is [`SHORT`].
    pub(crate) fn short(&self) -> Option<String> {
        (self.bits() <= 4 * SHORT).then(|| self.to_string()).filter(|text| text.len() <= SHORT)
    }

    /// A short fraction as it is, and otherwise `digits` significant digits.
    pub(crate) fn brief(&self, digits: usize) -> String {
        self.short().unwrap_or_else(|| self.decimal(digits, Rounding::Nearest))
    }

    /// `(q, e, r, d)` with `|self| = (q + r/d) · 10^(e + 1 − digits)` and `q` of `digits` digits.
    fn leading_digits(&self, digits: usize) -> (UBig, isize, UBig, UBig) {
        let (numerator, denominator) = (self.0.numerator().unsigned_abs(), self.0.denominator());
        let power = |exponent: isize| UBig::from(10u8).pow(exponent.max(0) as usize);
        // |self| < 2^bits, so the search starts at or above the true exponent.
        let bits = numerator.bit_len() as f64 - denominator.bit_len() as f64 + 1.0;
        let mut exponent = (bits * std::f64::consts::LOG10_2).ceil() as isize;
        let least = power(digits as isize - 1);
        loop {
            let shift = digits as isize - 1 - exponent;
            let divisor = denominator * power(-shift);
            let (mantissa, dropped) = (&numerator * power(shift)).div_rem(&divisor);
            if mantissa >= least {
                return (mantissa, exponent, dropped, divisor);
            }
            exponent -= 1;
        }
    }
}

/// Writes `d.ddd · 10^exponent` plainly where that needs few padding zeros.
fn place_point(text: &str, exponent: isize, digits: usize) -> String {
    let split = |at: usize| match text.split_at_checked(at) {
        Some((head, tail)) if !tail.is_empty() => format!("{head}.{tail}"),
        _ => format!("{text:0<at$}"),
    };
    match exponent {
        -4..0 => format!("0.{}{text}", "0".repeat(exponent.unsigned_abs() - 1)),
        0.. if exponent < digits as isize => split(exponent as usize + 1),
        _ => format!("{}e{exponent}", split(1)),
    }
}
