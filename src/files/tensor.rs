//! A stored array of machine numbers, each taken at its exact value.

use std::borrow::Cow;

use half::{bf16, f16};

use super::array::{Array, check_held, position};
use crate::error::{Error, Result};
use crate::number::Real;

/// How the bits of one number are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Element {
    Float,
    Bfloat,
    Signed,
    Unsigned,
}

pub(super) struct Tensor<'a> {
    pub element: Element,
    /// Bytes of one number, from 1 to 8.
    pub size: usize,
    pub big_endian: bool,
    pub shape: Vec<usize>,
    /// Whether the first index changes fastest.
    pub fortran: bool,
    /// Exactly as many as the shape needs.
    pub bytes: Cow<'a, [u8]>,
}

impl Tensor<'_> {
    /// The part whose first indices are `leading`: all of it if there are none.
    pub fn array<T: Real>(&self, leading: &[usize]) -> Result<Array<T>> {
        let shape = self.shape[leading.len()..].to_vec();
        let count = count(&shape);
        check_held(count)?;
        let mut at = [leading, &vec![0; shape.len()]].concat();
        let entry = |mut index: usize| {
            for (at, length) in at.iter_mut().rev().zip(shape.iter().rev()) {
                (*at, index) = (index % length, index / length);
            }
            self.number(&at)
        };
        Ok(Array { entries: (0..count).map(entry).collect::<Result<_>>()?, shape })
    }

    fn number<T: Real>(&self, at: &[usize]) -> Result<T> {
        let (axes, step) = (at.iter().zip(&self.shape), |offset: usize, (at, length)| offset * length + at);
        let offset = if self.fortran { axes.rev().fold(0, step) } else { axes.fold(0, step) };
        let (bytes, append) =
            (self.bytes[offset * self.size..][..self.size].iter(), |bits: u64, byte: &u8| {
                bits << 8 | u64::from(*byte)
            });
        let bits = if self.big_endian { bytes.fold(0, append) } else { bytes.rev().fold(0, append) };
        let unused = 64 - 8 * self.size;
        let float = match (self.element, self.size) {
            (Element::Signed, _) => return Ok(T::whole((bits << unused) as i64 >> unused)),
            (Element::Unsigned, _) => return T::parse(&bits.to_string()),
            (Element::Bfloat, _) => bf16::from_bits(bits as u16).to_f64(),
            (Element::Float, 2) => f16::from_bits(bits as u16).to_f64(),
            (Element::Float, 4) => f32::from_bits(bits as u32).into(),
            (Element::Float, _) => f64::from_bits(bits),
        };
        T::from_float(float).ok_or_else(|| {
            Error::input(format!(
                "entry{} is {float}, not a finite number; correct what produced it",
                position(at)
            ))
        })
    }
}

/// The number of entries of a shape; it saturates.
pub(super) fn count(shape: &[usize]) -> usize {
    shape.iter().fold(1, |count, length| count.saturating_mul(*length))
}
