//! A number of a result, which knows how far it can be trusted.

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use crate::number::{Bounds, Rational, Rounding, print};

choices! {
    /// The arithmetic of a computation.
    #[derive(Default)]
    pub enum Arith ("arithmetic") {
        /// Rigorous enclosures, in which every digit that is shown is certain.
        #[default]
        Certified,
        /// Fractions, which grow quickly with dense matrices.
        Exact,
        /// Floats: the fastest, with no guarantee.
        F64,
    }
}

impl Arith {
    /// What the numbers of a table can be trusted for.
    pub fn caption(self) -> &'static str {
        match self {
            Self::Certified => "certified: every digit is certain",
            Self::Exact => "exact: ≈ marks a long fraction, which JSON gives whole",
            Self::F64 => "f64, uncertified: any digit may be wrong",
        }
    }
}

/// A number of a result.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// The number itself.
    Exact(Rational),
    /// Ends between which it certainly lies.
    Certified {
        /// The ends.
        bounds: Bounds,
        /// The significant digits that were asked for. JSON has three more, rounded outwards.
        digits: usize,
    },
    /// A finite float, of which any digit may be wrong.
    Float(f64),
    /// An estimate from samples, with a 95% interval.
    Estimate {
        /// The estimate.
        estimate: f64,
        /// The lower end of the interval.
        lo: f64,
        /// The upper end of the interval.
        hi: f64,
    },
}

impl Value {
    /// The number, the middle of its enclosure, or its estimate.
    pub fn middle(&self) -> Rational {
        match self {
            Self::Exact(number) => number.clone(),
            Self::Certified { bounds, .. } => (bounds.lo().clone() + bounds.hi().clone()) / 2.into(),
            Self::Float(number) | Self::Estimate { estimate: number, .. } => {
                Rational::try_from(*number).expect("an overflow is an error before it is a result")
            }
        }
    }

    /// The float nearest to the [`middle`](Self::middle). It is 0 or infinite past the range of `f64`.
    pub fn to_f64(&self) -> f64 {
        match self {
            Self::Float(number) | Self::Estimate { estimate: number, .. } => *number,
            _ => self.middle().to_f64(),
        }
    }

    /// A decimal of `digits` significant digits, or both ends if those digits are not certain.
    pub fn rounded(&self, digits: usize) -> String {
        match self {
            Self::Exact(number) => number.decimal(digits.max(1), Rounding::Nearest),
            Self::Certified { bounds, .. } => bounds.decimal(digits),
            Self::Float(number) | Self::Estimate { estimate: number, .. } => print::float(*number, digits),
        }
    }

    /// A cell of a table: a short fraction whole, an estimate with its interval, and otherwise
    /// `digits` significant digits.
    pub fn cell(&self, digits: usize) -> String {
        match self {
            Self::Exact(number) => number.short().unwrap_or_else(|| format!("≈ {}", self.rounded(digits))),
            Self::Estimate { lo, hi, .. } => {
                let (digits, ends) =
                    (digits.clamp(1, 4), Bounds::new(Self::Float(*lo).middle(), Self::Float(*hi).middle()));
                format!("{} {}", self.rounded(digits), ends.interval(digits))
            }
            _ => self.rounded(digits),
        }
    }
}

/// A fraction is a string, an enclosure `{"lo", "hi"}` with decimal strings, a float a number, and an
/// estimate `{"estimate", "lo", "hi"}` with numbers.
impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Exact(number) => number.serialize(serializer),
            Self::Certified { bounds, digits } => {
                let (lo, hi) = bounds.outward(digits + 3);
                serializer.collect_map([("lo", lo), ("hi", hi)])
            }
            Self::Float(number) => serializer.serialize_f64(*number),
            Self::Estimate { estimate, lo, hi } => {
                let mut map = serializer.serialize_map(Some(3))?;
                map.serialize_entry("estimate", estimate)?;
                map.serialize_entry("lo", lo)?;
                map.serialize_entry("hi", hi)?;
                map.end()
            }
        }
    }
}
