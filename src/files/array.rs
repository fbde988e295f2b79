//! An array of numbers of any rank: what every format is read into.

use std::fmt;

use nalgebra::{DMatrix, Scalar};

use crate::error::{Error, Result};
use crate::limits;
use crate::number::Real;

/// Numbers in row-major order. A single number has an empty shape.
#[derive(Clone, Debug, PartialEq)]
pub struct Array<T> {
    pub shape: Vec<usize>,
    pub entries: Vec<T>,
}

/// What the last axis of an array counts, so that one past its limit is refused before it is read.
#[derive(Clone, Copy, Debug)]
pub enum Width {
    States,
    Features,
    /// D = 2d + 1.
    Embedding,
    Any,
}

impl Width {
    /// The greatest length that [`check`](Self::check) passes.
    pub(super) fn most(self) -> usize {
        match self {
            Self::States => limits::STATES,
            Self::Features => limits::FEATURES,
            Self::Embedding => 2 * limits::FEATURES + 1,
            Self::Any => usize::MAX,
        }
    }

    pub(super) fn check(self, length: usize) -> Result<()> {
        let features =
            |count| limits::at_most(count, limits::FEATURES, "features", "project them onto fewer");
        match self {
            Self::States => {
                limits::at_most(length, limits::STATES, "states", "lump states, or drop the unreachable ones")
            }
            Self::Features => features(length),
            Self::Embedding => features(length / 2),
            Self::Any => Ok(()),
        }
    }
}

/// Refuses more numbers than may be held at once.
pub(super) fn check_held(numbers: usize) -> Result<()> {
    limits::at_most(
        numbers,
        limits::HELD_NUMBERS,
        "numbers in a file",
        "split it, or keep fewer tasks or layers",
    )
}

impl<T: Scalar> Array<T> {
    pub fn scalar(value: T) -> Self {
        Self { shape: Vec::new(), entries: vec![value] }
    }

    pub fn map<U>(&self, convert: impl FnMut(&T) -> U) -> Array<U> {
        Array { shape: self.shape.clone(), entries: self.entries.iter().map(convert).collect() }
    }

    /// "it is 2×3; give …".
    pub fn misshapen(&self, wanted: impl fmt::Display) -> Error {
        Error::input(format!("it is {}; give {wanted}", Shape(&self.shape)))
    }

    /// The one number that the array holds.
    pub fn into_scalar(mut self) -> Result<T> {
        if self.entries.len() == 1 { Ok(self.entries.remove(0)) } else { Err(self.misshapen("one number")) }
    }

    /// Whether this is a list, a row or a column of `length` numbers.
    pub fn is_vector(&self, length: usize) -> bool {
        self.entries.len() == length && (length == 1 || self.shape.contains(&length))
    }

    /// The matrices along the last two axes, of which there must be two.
    pub fn matrices(&self) -> Vec<DMatrix<T>> {
        let [.., rows, columns] = self.shape[..] else { return Vec::new() };
        let chunks = self.entries.chunks_exact((rows * columns).max(1));
        chunks
            .map(|chunk| DMatrix::from_fn(rows, columns, |row, at| chunk[row * columns + at].clone()))
            .collect()
    }
}

/// Reads a written number. A float refuses one that it would take for 0 or 1 by rounding alone:
/// which transitions are possible, and whether γ is 1, must not depend on the arithmetic.
pub(super) fn number<T: Real>(text: &str) -> Result<T> {
    let value = T::parse(text)?;
    let is_delicate = text.len() > 4 && (value.is_zero() || value.is_one());
    if is_delicate && !T::rounding_error().is_zero() {
        let exact = crate::number::Rational::parse(text)?;
        if Real::from_float(value.nearest_float()) != Some(exact) {
            return Err(Error::input(format!("f64 rounds `{text}` to {value}")));
        }
    }
    Ok(value)
}

/// A shape in words.
pub(super) struct Shape<'a>(pub &'a [usize]);

impl fmt::Display for Shape<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            [] => write!(formatter, "a single number"),
            [0] => write!(formatter, "an empty list"),
            [length] => write!(formatter, "a list of {length}"),
            axes => write!(formatter, "{}", axes.iter().map(usize::to_string).collect::<Vec<_>>().join("×")),
        }
    }
}

/// A position, such as `[1][0]`.
pub(super) fn position(indices: &[usize]) -> String {
    indices.iter().map(|index| format!("[{index}]")).collect()
}
