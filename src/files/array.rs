//! An array of numbers of any rank: what every format is read into.

use std::collections::BTreeMap;
use std::fmt;

use nalgebra::{DMatrix, Scalar};

use super::listed::Place;
use crate::error::{Error, Result};
use crate::limits;
use crate::model::Layout;
use crate::number::{Rational, Real};
use crate::task::Leniency;

/// Numbers in row-major order. A single number has an empty shape.
#[derive(Clone, Debug, PartialEq)]
pub struct Array<T> {
    pub shape: Vec<usize>,
    pub entries: Vec<T>,
    /// The machine epsilon of the floats that it was stored as, if they are narrower than `f64`; else 0.
    pub(super) epsilon: f64,
    /// Which entries stand for a reward of −∞. They hold 0.
    pub(super) forbidden: Vec<usize>,
    /// Whether it is a list of the entries that are not 0, so that more states and actions may follow.
    pub(super) is_listed: bool,
    /// The number on each line, for the entries that a list gives on several lines.
    pub(super) repeats: BTreeMap<Place, Vec<T>>,
    /// The names that a sheet gave to the states, if any.
    pub(super) names: Box<[String]>,
}

/// What the last axis of an array counts, so that one past its limit is refused before it is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Width {
    States,
    /// States, of a matrix that must be square.
    Square,
    /// States or actions, of an array that may hold −∞.
    Rewards,
    Features,
    /// The rows of a prompt in the standard layout.
    Embedding,
    Any,
}

impl Width {
    /// The greatest length that [`check`](Self::check) passes.
    pub(super) fn most(self) -> usize {
        match self {
            Self::States | Self::Square | Self::Rewards => limits::STATES,
            Self::Features => limits::FEATURES,
            Self::Embedding => Layout::standard_size(limits::FEATURES),
            Self::Any => usize::MAX,
        }
    }

    pub(super) fn check_shape(self, shape: &[usize]) -> Result<()> {
        match (self, shape) {
            // The last axis of an MDP may count its actions, and then the other two count its states.
            (Self::States | Self::Rewards, &[first, second, _]) if first == second => self.check(first),
            _ => shape.last().map_or(Ok(()), |&length| self.check(length)),
        }
    }

    pub(super) fn check(self, length: usize) -> Result<()> {
        let features =
            |count| limits::at_most(count, limits::FEATURES, "features", "project them onto fewer");
        match self {
            Self::States | Self::Square | Self::Rewards => {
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

impl Array<Rational> {
    /// The same array in another number type.
    pub(super) fn convert<T: Real>(&self) -> Array<T> {
        let convert = |numbers: &[Rational]| numbers.iter().map(T::from_rational).collect::<Vec<T>>();
        let entries = convert(&self.entries);
        let (shape, forbidden) = (self.shape.clone(), self.forbidden.clone());
        Array {
            shape,
            entries,
            forbidden,
            epsilon: self.epsilon,
            is_listed: self.is_listed,
            repeats: self.repeats.iter().map(|(place, lines)| (*place, convert(lines))).collect(),
            names: self.names.clone(),
        }
    }
}

impl<T: Real> Array<T> {
    /// Appends the number that `parse` reads from `text`, or a reward of −∞.
    #[inline]
    pub(super) fn push(&mut self, text: &str, width: Width, parse: impl Fn(&str) -> Result<T>) -> Result<()> {
        match parse(text) {
            Ok(number) => self.entries.push(number),
            Err(_) if width == Width::Rewards && is_minus_infinity(text) => self.push_forbidden(),
            Err(error) => return Err(error),
        }
        Ok(())
    }

    pub(super) fn push_forbidden(&mut self) {
        self.forbidden.push(self.entries.len());
        self.entries.push(T::zero());
    }

    /// How far its rows may be from distributions.
    pub(super) fn leniency(&self, normalize: bool) -> Leniency {
        Leniency { epsilon: self.epsilon, normalize }
    }

    /// The array of three axes whose axis number i is this one's `order[i]`.
    pub(super) fn permuted(self, order: [usize; 3]) -> Self {
        if order.is_sorted() {
            return self;
        }
        let strides = [self.shape[1] * self.shape[2], self.shape[2], 1];
        let (shape, strides) = (order.map(|axis| self.shape[axis]), order.map(|axis| strides[axis]));
        self.gathered(shape.into(), |[a, b, c]| Some(a * strides[0] + b * strides[1] + c * strides[2]))
    }

    /// Listed rewards, with zeros up to these sizes. Any other array stays as it is.
    pub(super) fn padded(self, actions: usize, states: usize) -> Result<Self> {
        let (own, whole) = match self.shape[..] {
            _ if !self.is_listed => return Ok(self),
            [length] => ([1, 1, length], vec![states]),
            [rows, columns] if actions == 1 => ([1, rows, columns], vec![states, states]),
            [choices, rows, columns] => ([choices, rows, columns], vec![actions, states, states]),
            _ => {
                return Err(Error::input(
                    "they are for a chain; give an MDP's as `source choice target reward`",
                ));
            }
        };
        if own[0] > actions || own[2] > states {
            return Err(Error::input(format!(
                "they name a state or a choice that the transitions lack, which have {states} states"
            )));
        }
        if self.shape == whole {
            return Ok(self);
        }
        let is_listed = |at: &[usize; 3]| at.iter().zip(own).all(|(at, length)| *at < length);
        let source = |at| Some(at).filter(is_listed).map(|[a, b, c]| (a * own[1] + b) * own[2] + c);
        let padded = self.gathered(whole, source);
        Ok(Self { is_listed: true, repeats: self.repeats, ..padded })
    }

    /// The array of a `shape` of up to three axes, whose entries are those that `source` names, or 0.
    fn gathered(&self, shape: Vec<usize>, source: impl Fn([usize; 3]) -> Option<usize>) -> Self {
        let length = |from_last: usize| shape.iter().rev().nth(from_last).copied().unwrap_or(1);
        let (rows, columns) = (length(1), length(0));
        let mut array = Self { epsilon: self.epsilon, ..Self::new(shape.clone(), Vec::new()) };
        for index in 0..length(2) * rows * columns {
            match source([index / columns / rows, index / columns % rows, index % columns]) {
                Some(entry) if self.forbidden.binary_search(&entry).is_ok() => array.push_forbidden(),
                entry => array.entries.push(entry.map_or_else(T::zero, |entry| self.entries[entry].clone())),
            }
        }
        array
    }
}

impl<T: Scalar> Array<T> {
    pub fn new(shape: Vec<usize>, entries: Vec<T>) -> Self {
        Self {
            shape,
            entries,
            epsilon: 0.0,
            forbidden: Vec::new(),
            is_listed: false,
            repeats: BTreeMap::new(),
            names: Box::default(),
        }
    }

    pub fn scalar(value: T) -> Self {
        Self::new(Vec::new(), vec![value])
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
    pub fn into_matrices(mut self) -> Vec<DMatrix<T>> {
        let [.., rows, columns] = self.shape[..] else { return Vec::new() };
        let mut matrices = Vec::new();
        // From the back, so that a lone matrix keeps the memory that it has.
        while !self.entries.is_empty() {
            let start = self.entries.len() - rows * columns;
            let entries =
                if start == 0 { std::mem::take(&mut self.entries) } else { self.entries.split_off(start) };
            let mut transposed = DMatrix::from_vec(columns, rows, entries);
            if rows == columns {
                transposed.transpose_mut();
            }
            matrices.push(if rows == columns { transposed } else { transposed.transpose() });
        }
        matrices.reverse();
        matrices
    }
}

pub(super) fn is_minus_infinity(text: &str) -> bool {
    let size = text.trim_matches(['"', ' ']).strip_prefix(['-', '−']);
    size.is_some_and(|size| ["inf", "infinity", "∞"].contains(&&*size.to_lowercase()))
}

/// Reads a written number. A float refuses one that it would take for 0 or 1 by rounding alone:
/// which transitions are possible, and whether γ is 1, must not depend on the arithmetic.
pub(super) fn number<T: Real>(text: &str) -> Result<T> {
    let value = T::parse(text)?;
    let is_delicate = text.len() > 4 && (value.is_zero() || value.is_one());
    if is_delicate && !T::rounding_error().is_zero() {
        let exact = Rational::parse(text)?;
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
