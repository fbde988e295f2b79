//! How a result of each arithmetic is written.

use serde_json::{Value, json};

use crate::number::{Bounds, Rational, Rounding};

/// The longest fraction that a table shows.
const FRACTION_WIDTH: usize = 32;

/// A number that `neu` can report.
pub trait Shown: nalgebra::Scalar {
    /// A decimal of `digits` significant digits.
    fn decimal(&self, digits: usize) -> String;

    /// A cell of the table.
    fn cell(&self, digits: usize) -> String {
        self.decimal(digits)
    }

    /// The form that `--json` promises.
    fn json(&self, digits: usize) -> Value;

    /// The number, or the middle of its enclosure.
    fn middle(&self) -> Rational;
}

impl Shown for Rational {
    fn decimal(&self, digits: usize) -> String {
        self.decimal(digits, Rounding::Nearest)
    }

    fn cell(&self, digits: usize) -> String {
        let fraction = self.to_string();
        if fraction.len() <= FRACTION_WIDTH {
            fraction
        } else {
            format!("≈ {}", Shown::decimal(self, digits))
        }
    }

    fn json(&self, _: usize) -> Value {
        self.to_string().into()
    }

    fn middle(&self) -> Rational {
        self.clone()
    }
}

impl Shown for Bounds {
    fn decimal(&self, digits: usize) -> String {
        self.digits(digits).unwrap_or_else(|| self.to_string())
    }

    fn json(&self, digits: usize) -> Value {
        let (lo, hi) = self.outward(digits + 3);
        json!({ "lo": lo, "hi": hi })
    }

    fn middle(&self) -> Rational {
        (self.lo().clone() + self.hi().clone()) / Rational::from(2)
    }
}

impl Shown for f64 {
    fn decimal(&self, digits: usize) -> String {
        // Seventeen digits tell any two floats apart; more would only spell out the rounding.
        Shown::decimal(&self.middle(), digits.min(17))
    }

    fn json(&self, _: usize) -> Value {
        (*self).into()
    }

    fn middle(&self) -> Rational {
        Rational::try_from(*self).expect("an overflow is an error before anything is shown")
    }
}
