//! Exact rounding of a fraction to significant decimal digits.

use dashu_base::{BitTest, DivRem, UnsignedAbs};
use dashu_int::UBig;
use num_traits::Zero;

use super::{Rational, Ring};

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

    /// The fraction itself while it is short enough to read, and `digits` digits of it otherwise.
    pub(crate) fn brief(&self, digits: usize) -> String {
        if self.bits() <= 20 { self.to_string() } else { self.decimal(digits, Rounding::Nearest) }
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
