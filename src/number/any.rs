//! The number that a claim computes with: exact for as long as that is affordable, and then enclosed.

mod operations;

use std::borrow::Cow;
use std::cell::RefCell;
use std::cmp::Ordering;
use std::collections::HashMap;
use std::fmt;

use num_traits::{One, Zero};

use super::{Analytic, Bounds, Enclosure, Field, Rational, Rigorous, Ring, irrational};
use crate::error::{Error, ErrorKind, Result};
use crate::limits;

/// Numbers with `exp` in them get this many more bits, so that 100 digits can agree at the first try.
const EXP_BITS: usize = 256;
/// Powers that a thread remembers. A softmax asks for the same few in every layer.
const REMEMBERED_POWERS: usize = 4_096;

thread_local! {
    static POWERS: RefCell<HashMap<(Rational, usize), Enclosure>> = RefCell::default();
}

/// A real number: a fraction, or an interval that certainly contains it.
///
/// It stays exact until it meets `exp` or outgrows what the [`Judge`](crate::Judge) that it came from
/// allows. A comparison that the intervals cannot settle is an error of kind
/// [`Undecided`](ErrorKind::Undecided); pass it on with `?`, and the claim is run again with a stronger
/// judge. `==` is true only of two exact numbers. A quotient by 0 is unknown, and settles nothing.
#[derive(Clone, Debug)]
pub struct Number {
    form: Form,
    /// That of the judge, unless the number is made of constants alone.
    grade: Option<Grade>,
}

#[derive(Clone, Debug)]
enum Form {
    Exact(Rational),
    /// Boxed, as most numbers are exact and most of those are 0.
    Enclosed {
        enclosure: Box<Enclosure>,
        has_exp: bool,
    },
}

/// How long a fraction may grow, and the precision at which it is then enclosed, both in bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grade {
    bits: u32,
    precision: u32,
}

impl Grade {
    const OF_CONSTANTS: Self = Self::exact(limits::EXACT_BITS);

    pub const fn exact(bits: usize) -> Self {
        Self { bits: bits as u32, precision: 128 }
    }

    pub fn certified(precision: usize) -> Self {
        Self { bits: precision as u32, precision: precision as u32 }
    }

    fn precision(self, has_exp: bool) -> usize {
        self.precision as usize + if has_exp { EXP_BITS } else { 0 }
    }
}

impl Number {
    pub(crate) fn graded(value: Rational, grade: Grade) -> Self {
        Self { form: Form::Exact(value), grade: Some(grade) }
    }

    /// Some number within `bounds`.
    pub(crate) fn within(bounds: &Bounds, grade: Grade, has_exp: bool) -> Self {
        if let Some(exact) = bounds.exact() {
            return Self::graded(exact.clone(), grade);
        }
        // A sign that cannot be told selects both ends.
        let [lo, hi] = [bounds.lo(), bounds.hi()].map(|end| Enclosure::new(end, grade.precision(has_exp)));
        Self::enclosed(Enclosure::Lost.by_sign(&lo, &hi), has_exp, Some(grade))
    }

    fn enclosed(enclosure: Enclosure, has_exp: bool, grade: Option<Grade>) -> Self {
        Self { form: Form::Enclosed { enclosure: Box::new(enclosure), has_exp }, grade }
    }

    /// The fraction, if the number is exact.
    pub fn exact(&self) -> Option<&Rational> {
        if let Form::Exact(value) = &self.form { Some(value) } else { None }
    }

    /// Two fractions between which it certainly lies.
    pub fn bounds(&self) -> Result<Bounds> {
        match &self.form {
            Form::Exact(value) => Ok(value.clone().into()),
            Form::Enclosed { enclosure, .. } => enclosure.bounds()?.ok_or_else(|| {
                undecided("a number is unknown: it is a quotient by 0, a root or logarithm that may not exist, or rounding has swamped it")
            }),
        }
    }

    /// How it compares with `other`.
    pub fn compare(&self, other: &Self) -> Result<Ordering> {
        let (difference, zero) = (self.minus(other).bounds()?, Rational::zero());
        let order = difference.lo().cmp(&zero);
        (order == difference.hi().cmp(&zero)).then_some(order).ok_or_else(too_close)
    }

    /// Whether it is at most `other`.
    pub fn at_most(&self, other: &Self) -> Result<bool> {
        self.bounds()?.at_most(&other.bounds()?).ok_or_else(too_close)
    }

    /// e to the power `self`.
    pub fn exp(&self) -> Self {
        let precision = self.grade.unwrap_or(Grade::OF_CONSTANTS).precision(true);
        let power = || self.enclosure(precision).exp().unwrap_or(Enclosure::Lost);
        let enclosure = match self.exact() {
            Some(value) if value.is_zero() => return Self { grade: self.grade, ..Self::one() },
            Some(value) => POWERS.with_borrow_mut(|powers| {
                if powers.len() >= REMEMBERED_POWERS {
                    powers.clear();
                }
                powers.entry((value.clone(), precision)).or_insert_with(power).clone()
            }),
            None => power(),
        };
        Self::enclosed(enclosure, true, self.grade)
    }

    /// The square root. It is unknown unless `self` is certainly not negative.
    pub fn sqrt(&self) -> Self {
        self.increasing(|end, precision| (*end >= Rational::zero()).then(|| irrational::sqrt(end, precision)))
    }

    /// The natural logarithm. It is unknown unless `self` is certainly positive.
    pub fn log(&self) -> Self {
        self.increasing(|end, precision| match end.cmp(&Rational::zero()) {
            _ if end.is_one() => Some(Rational::zero().into()),
            Ordering::Greater => irrational::log(end, precision),
            _ => None,
        })
    }

    /// An increasing function of `self`, from the bounds that `enclose` gives at a fraction and a precision.
    fn increasing(&self, enclose: impl Fn(&Rational, usize) -> Option<Bounds>) -> Self {
        let grade = self.grade.unwrap_or(Grade::OF_CONSTANTS);
        let at = |end: &Rational| enclose(end, grade.precision(true));
        let range = self.bounds().ok().and_then(|own| match own.exact() {
            Some(value) => at(value),
            None => Some(Bounds::new(at(own.lo())?.lo().clone(), at(own.hi())?.hi().clone())),
        });
        let result = range
            .map_or(Self::enclosed(Enclosure::Lost, true, None), |range| Self::within(&range, grade, true));
        Self { grade: self.grade, ..result }
    }

    /// The absolute value.
    pub fn abs(&self) -> Self {
        self.combine(self, |value, _| value.abs(), |enclosure, _| enclosure.magnitude())
    }

    /// The larger of the two. Unlike a comparison, it is known even if they are too close to tell.
    pub fn max(&self, other: &Self) -> Self {
        self.minus(other).by_sign(self, other)
    }

    /// The smaller of the two, likewise.
    pub fn min(&self, other: &Self) -> Self {
        self.minus(other).by_sign(other, self)
    }

    /// `self` to the power `exponent`.
    pub fn pow(&self, exponent: usize) -> Self {
        match exponent {
            0 => Self::one(),
            _ if exponent % 2 == 1 => self.pow(exponent - 1).times(self),
            _ => self.times(self).pow(exponent / 2),
        }
    }

    /// Whether it came through `exp`, `log` or an irrational root, so that no arithmetic makes it exact.
    pub(crate) fn has_exp(&self) -> bool {
        matches!(self.form, Form::Enclosed { has_exp: true, .. })
    }

    fn enclosure(&self, precision: usize) -> Cow<'_, Enclosure> {
        match &self.form {
            Form::Exact(value) => Cow::Owned(Enclosure::new(value, precision)),
            Form::Enclosed { enclosure, .. } => Cow::Borrowed(enclosure),
        }
    }

    fn combine(
        &self,
        other: &Self,
        exact: fn(&Rational, &Rational) -> Rational,
        enclosed: fn(&Enclosure, &Enclosure) -> Enclosure,
    ) -> Self {
        let (grade, has_exp) = (self.grade.or(other.grade), self.has_exp() || other.has_exp());
        let allowed = grade.unwrap_or(Grade::OF_CONSTANTS);
        let precision = allowed.precision(has_exp);
        let enclosure = match self.exact().zip(other.exact()).map(|(a, b)| exact(a, b)) {
            Some(value) if value.bits() <= allowed.bits as usize => {
                return Self { form: Form::Exact(value), grade };
            }
            Some(value) => Enclosure::new(&value, precision),
            None => enclosed(&self.enclosure(precision), &other.enclosure(precision)),
        };
        Self::enclosed(enclosure, has_exp, grade)
    }

    /// `self`, with the grade of `other` if it has none.
    fn beside(&self, other: &Self) -> Self {
        Self { form: self.form.clone(), grade: self.grade.or(other.grade) }
    }

    /// Whether it is an interval with no ends, which not even a factor of 0 makes known.
    fn is_unknown(&self) -> bool {
        matches!(&self.form, Form::Enclosed { enclosure, .. } if enclosure.is_bounded() != Ok(true))
    }
}

fn undecided(why: &str) -> Error {
    Error::new(ErrorKind::Undecided, why)
}

fn too_close() -> Error {
    undecided("two numbers are too close to compare")
}

impl From<Rational> for Number {
    fn from(value: Rational) -> Self {
        Self { form: Form::Exact(value), grade: None }
    }
}

impl From<i64> for Number {
    fn from(value: i64) -> Self {
        Rational::from(value).into()
    }
}

impl fmt::Display for Number {
    /// The fraction, or five certain digits, or both ends.
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.exact(), self.bounds()) {
            (Some(value), _) => value.fmt(formatter),
            (_, Ok(bounds)) => bounds.fmt(formatter),
            _ => formatter.pad("unknown"),
        }
    }
}
