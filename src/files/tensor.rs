//! A stored array of numbers, each taken at its exact value.

use std::borrow::Cow;
use std::fmt::Display;

use half::{bf16, f16};
use npyz::{Endianness, TypeChar, TypeStr};

use super::array::{Array, Width, check_held, is_minus_infinity, position};
use crate::error::{Error, Result};
use crate::number::{Rational, Real};

/// How the bits of one number are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Element {
    Float,
    Bfloat,
    Signed,
    Unsigned,
    /// Any byte but 0 is true.
    Boolean,
}

/// A type of machine number.
#[derive(Clone, Copy, Debug)]
pub(super) struct Machine {
    pub element: Element,
    /// Bytes of one number, from 1 to 8.
    pub size: usize,
    pub big_endian: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Tensor<'a> {
    pub shape: Vec<usize>,
    /// Whether the first index changes fastest.
    pub fortran: bool,
    /// Exactly as much as the shape needs.
    pub data: Data<'a>,
}

#[derive(Clone, Debug)]
pub(super) enum Data<'a> {
    Machine(Machine, Cow<'a, [u8]>),
    /// `None` is −∞.
    Exact(Vec<Option<Rational>>),
}

impl Machine {
    /// NumPy's type.
    pub fn of(kind: &TypeStr) -> Result<Self> {
        let element = match (kind.type_char(), kind.size_field()) {
            (TypeChar::Float, 2 | 4 | 8) => Element::Float,
            // NumPy has no bfloat16 of its own, and stores that of JAX as two raw bytes.
            (TypeChar::RawData, 2) => Element::Bfloat,
            (TypeChar::Int, 1..=8) => Element::Signed,
            (TypeChar::Uint, 1..=8) => Element::Unsigned,
            (TypeChar::Bool, 1) => Element::Boolean,
            (TypeChar::Object, _) => return Err(unreadable("pickled Python objects")),
            _ => return Err(unreadable(format_args!("the dtype {kind}"))),
        };
        Ok(Self {
            element,
            size: kind.size_field() as usize,
            big_endian: kind.endianness() == Endianness::Big,
        })
    }

    /// The gap between 1 and the next number, for a float that is narrower than `f64`.
    fn epsilon(self) -> f64 {
        match (self.element, self.size) {
            (Element::Bfloat, _) => bf16::EPSILON.into(),
            (Element::Float, 2) => f16::EPSILON.into(),
            (Element::Float, 4) => f32::EPSILON.into(),
            _ => 0.0,
        }
    }

    /// The number with these bytes, or the float that is not finite.
    #[inline]
    fn number<T: Real>(self, bytes: &[u8]) -> Result<T, f64> {
        let append = |bits: u64, byte: &u8| bits << 8 | u64::from(*byte);
        let bits = match bytes.try_into() {
            _ if self.big_endian => bytes.iter().fold(0, append),
            Ok(eight) => u64::from_le_bytes(eight),
            Err(_) => bytes.iter().rev().fold(0, append),
        };
        let unused = 64 - 8 * self.size;
        let float = match (self.element, self.size) {
            _ if bits == 0 => return Ok(T::zero()),
            (Element::Boolean, _) => return Ok(T::one()),
            (Element::Signed, _) => return Ok(T::whole((bits << unused) as i64 >> unused)),
            (Element::Unsigned, _) => {
                return Ok(T::whole((bits >> 32) as i64) * T::whole(1 << 32) + T::whole((bits as u32).into()));
            }
            (Element::Bfloat, _) => bf16::from_bits(bits as u16).to_f64(),
            (Element::Float, 2) => f16::from_bits(bits as u16).to_f64(),
            (Element::Float, 4) => f32::from_bits(bits as u32).into(),
            (Element::Float, _) => f64::from_bits(bits),
        };
        T::from_float(float).ok_or(float)
    }
}

impl Tensor<'_> {
    /// An array of texts that are numbers, such as `1/3`.
    pub fn written(
        shape: Vec<usize>,
        fortran: bool,
        texts: impl Iterator<Item = Result<String>>,
    ) -> Result<Self> {
        check_held(count(&shape))?;
        let number = |text: String| (!is_minus_infinity(&text)).then(|| Rational::parse(&text)).transpose();
        let entries = texts.map(|text| number(text?)).collect::<Result<_>>()?;
        Ok(Self { shape, fortran, data: Data::Exact(entries) })
    }

    /// Whether it holds only whole numbers by its type, as a count does and a weight does not.
    pub fn is_whole(&self) -> bool {
        match &self.data {
            Data::Machine(machine, _) => !matches!(machine.element, Element::Float | Element::Bfloat),
            Data::Exact(entries) => {
                entries.iter().flatten().all(|entry| entry.nearest_float().fract() == 0.0)
            }
        }
    }

    /// Bytes that two arrays share if one is a copy of the other.
    pub fn content(&self) -> Cow<'_, [u8]> {
        match &self.data {
            Data::Machine(_, bytes) => Cow::Borrowed(bytes),
            Data::Exact(entries) => format!("{entries:?}").into_bytes().into(),
        }
    }

    /// The part whose first indices are `leading`: all of it if there are none.
    pub fn array<T: Real>(&self, leading: &[usize], width: Width) -> Result<Array<T>> {
        let shape = self.shape[leading.len()..].to_vec();
        let count = count(&shape);
        check_held(count)?;
        let first =
            leading.iter().zip(&self.shape).fold(0, |first, (at, length)| first * length + at) * count;
        let mut array = Array::new(shape, Vec::with_capacity(count));
        for index in first..first + count {
            let offset = if self.fortran { self.fortran_offset(index) } else { index };
            let number = match &self.data {
                Data::Machine(machine, bytes) => {
                    machine.number(&bytes[offset * machine.size..][..machine.size])
                }
                Data::Exact(entries) => {
                    entries[offset].as_ref().map(T::from_rational).ok_or(f64::NEG_INFINITY)
                }
            };
            match number {
                Ok(number) => array.entries.push(number),
                Err(f64::NEG_INFINITY) if width == Width::Rewards => array.push_forbidden(),
                Err(float) => {
                    let mut at: Vec<usize> = self.indices_from_last(index).collect();
                    at.reverse();
                    return Err(Error::input(format!(
                        "entry{} is {float}, not a finite number; correct what produced it",
                        position(&at)
                    )));
                }
            }
        }
        if let Data::Machine(machine, _) = self.data {
            array.epsilon = machine.epsilon();
        }
        Ok(array)
    }

    /// The indices of entry number `index` in row-major order, the last axis first.
    fn indices_from_last(&self, index: usize) -> impl Iterator<Item = usize> {
        self.shape
            .iter()
            .rev()
            .scan(index, |rest, length| Some(std::mem::replace(rest, *rest / length) % length))
    }

    fn fortran_offset(&self, index: usize) -> usize {
        self.indices_from_last(index)
            .zip(self.shape.iter().rev())
            .fold(0, |offset, (at, length)| offset * length + at)
    }
}

/// The number of entries of a shape; it saturates.
pub(super) fn count(shape: &[usize]) -> usize {
    shape.iter().fold(1, |count, length| count.saturating_mul(*length))
}

pub(super) fn unreadable(what: impl Display) -> Error {
    Error::input(format!("it holds {what}; save it as a dense array of floats or integers"))
}
