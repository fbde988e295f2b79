//! `ictd.Number`: the library's exact or certified number, with Python's operators.

use std::cmp::Ordering;

use ictd::claim::Number as Value;
use ictd::{DMatrix, Rational};
use pyo3::basic::CompareOp;
use pyo3::exceptions::{PyTypeError, PyValueError, PyZeroDivisionError};
use pyo3::prelude::*;
use pyo3::types::PyFloat;

use crate::fraction;
use crate::session::{InputError, raise};
use crate::tape::Trace;

pyo3::import_exception!(ictd._errors, InexactError);

/// A float is taken to be what was meant if it is whole, or has at most this many significant bits and
/// this many after the point. The second limit keeps out differences that are only rounding.
const SHORT_BITS: (u32, i32) = (20, 32);
const EXPONENT: u64 = 1 << 32;
const KEPT_NUMBERS: &str = "a model must not keep numbers from one call to the next";

/// A real number: a fraction, or an interval that certainly contains it.
///
/// It mixes with integers, fractions and floats such as 0.5, and never turns into a float by itself.
/// Make one from any of those, or from text such as "0.1" or "1/3".
#[pyclass(frozen, module = "ictd")]
#[derive(Clone)]
pub struct Number {
    pub value: Value,
    /// Where it stands in a function that is being differentiated, if it depends on the parameters.
    trace: Option<Trace>,
}

/// A matrix as its shape and its entries, row by row.
pub type Grid = ((usize, usize), Vec<Number>);

pub fn grid(matrix: &DMatrix<Value>) -> Grid {
    (matrix.shape(), matrix.transpose().iter().cloned().map(Number::from).collect())
}

impl From<Value> for Number {
    fn from(value: Value) -> Self {
        Self { value, trace: None }
    }
}

/// An operand. Python makes `NotImplemented` of a failure to extract one, so a float's is put off.
pub struct Operand(pub PyResult<Number>);

impl FromPyObject<'_, '_> for Operand {
    type Error = PyErr;

    fn extract(value: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        if let Ok(number) = value.cast::<Number>() {
            return Ok(Self(Ok(number.get().clone())));
        }
        let exact = match value.cast::<PyFloat>() {
            Ok(float) => short(float.value()),
            Err(_) => Ok(fraction::of(&value)?.ok_or_else(|| {
                PyTypeError::new_err(format!("{} is not a number that is exact", value.get_type()))
            })?),
        };
        Ok(Self(exact.map(|exact| Value::from(exact).into())))
    }
}

fn short(float: f64) -> PyResult<Rational> {
    let is_short = float.to_bits().trailing_zeros() >= f64::MANTISSA_DIGITS - SHORT_BITS.0
        && (float * 2f64.powi(SHORT_BITS.1)).fract() == 0.0;
    if is_short || (float.fract() == 0.0 && float.abs() <= 1e15) {
        return Rational::try_from(float).map_err(raise);
    }
    Err(InexactError::new_err(format!(
        "the float {float:?} may have been rounded, so it cannot enter exact arithmetic; write a constant as \
         ictd.Number(\"0.1\") or Fraction(1, 3), and take an array of floats at its binary value with \
         ictd.array(values, from_floats=True). In place of a tolerance, claim ictd.equal"
    )))
}

impl Number {
    /// Its value, to be handed to the library, which would lose a derivative.
    pub fn constant(self) -> PyResult<Value> {
        let lost =
            "ictd's own models and tasks cannot be differentiated inside `model`; write that part in NumPy";
        self.trace.map_or(Ok(self.value), |_| Err(InputError::new_err(lost)))
    }

    /// `value`, whose derivative in operand number `index` is `slope(index)`.
    fn of(value: Value, operands: &[&Self], slope: &dyn Fn(usize) -> PyResult<Value>) -> PyResult<Self> {
        let mut slopes: Vec<(&Trace, Value)> = Vec::new();
        for (index, operand) in operands.iter().enumerate() {
            let Some(trace) = &operand.trace else { continue };
            if slopes.iter().any(|(other, _)| !other.shares_record_with(trace)) {
                return Err(InputError::new_err(KEPT_NUMBERS));
            }
            slopes.push((trace, slope(index)?));
        }
        Ok(Self { value, trace: Trace::of(slopes) })
    }

    fn plus(&self, other: &Self) -> PyResult<Self> {
        Self::of(self.value.clone() + other.value.clone(), &[self, other], &|_| Ok(1.into()))
    }

    fn minus(&self, other: &Self) -> PyResult<Self> {
        Self::of(self.value.clone() - other.value.clone(), &[self, other], &|index| Ok([1, -1][index].into()))
    }

    fn times(&self, other: &Self) -> PyResult<Self> {
        let factors = [&other.value, &self.value];
        Self::of(
            self.value.clone() * other.value.clone(),
            &[self, other],
            &|index| Ok(factors[index].clone()),
        )
    }

    fn over(&self, other: &Self) -> PyResult<Self> {
        if other.value == 0.into() {
            return Err(PyZeroDivisionError::new_err("division by zero"));
        }
        let quotient = self.value.clone() / other.value.clone();
        Self::of(quotient.clone(), &[self, other], &|index| {
            Ok(if index == 0 { 1.into() } else { -quotient.clone() } / other.value.clone())
        })
    }

    fn power(&self, exponent: &Self) -> PyResult<Self> {
        if exponent.trace.is_some() {
            return Err(InputError::new_err("an exponent must not depend on the parameters; use numpy.exp"));
        }
        let whole = exponent.value.exact().and_then(|whole| whole.to_string().parse::<i64>().ok());
        let whole = whole.filter(|whole| whole.unsigned_abs() < EXPONENT).ok_or_else(|| {
            InputError::new_err(format!(
                "an exponent must be a whole number below 2**32, and {} is not; for a root, use numpy.sqrt",
                exponent.value
            ))
        })?;
        let size = whole.unsigned_abs() as usize;
        let slope = |_| Ok(self.value.pow(size.saturating_sub(1)) * whole.abs().into());
        let power = Self::of(self.value.pow(size), &[self], &slope)?;
        if whole < 0 { Self::from(Value::from(1)).over(&power) } else { Ok(power) }
    }

    fn compare(&self, other: &Value) -> PyResult<Ordering> {
        self.value.compare(other).map_err(raise)
    }
}

#[pymethods]
impl Number {
    #[new]
    fn new(value: &Bound<'_, PyAny>) -> PyResult<Self> {
        match value.extract::<&str>() {
            Ok(text) => Ok(Value::from(text.parse::<Rational>().map_err(raise)?).into()),
            Err(_) => value.extract::<Operand>()?.0,
        }
    }

    /// The number as a Fraction, or None if it is only enclosed.
    #[getter]
    fn exact<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyAny>>> {
        self.value.exact().map(|exact| fraction::to_python(py, exact)).transpose()
    }

    /// Two Fractions between which the number certainly lies.
    #[getter]
    fn bounds<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyAny>, Bound<'py, PyAny>)> {
        let bounds = self.value.bounds().map_err(raise)?;
        Ok((fraction::to_python(py, bounds.lo())?, fraction::to_python(py, bounds.hi())?))
    }

    /// e to this power, enclosed. `numpy.exp` calls it.
    fn exp(&self) -> PyResult<Self> {
        let power = self.value.exp();
        Self::of(power.clone(), &[self], &|_| Ok(power.clone()))
    }

    /// The hyperbolic tangent, enclosed. `numpy.tanh` calls it.
    fn tanh(&self) -> PyResult<Self> {
        let one = || Value::from(1);
        let tangent = one() - Value::from(2) / ((self.value.clone() * 2.into()).exp() + one());
        Self::of(tangent.clone(), &[self], &|_| Ok(one() - tangent.pow(2)))
    }

    /// The square root, which is enclosed unless it is a fraction. `numpy.sqrt` calls it.
    fn sqrt(&self) -> PyResult<Self> {
        if !Value::from(0).at_most(&self.value).map_err(raise)? {
            return Err(PyValueError::new_err("the square root of a negative number"));
        }
        let root = self.value.sqrt();
        Self::of(root.clone(), &[self], &|_| match root == 0.into() {
            true => Err(PyZeroDivisionError::new_err(
                "the square root has no derivative at 0; add a small constant",
            )),
            false => Ok(Value::from(1) / (root.clone() * 2.into())),
        })
    }

    /// The natural logarithm, enclosed. `numpy.log` calls it.
    fn log(&self) -> PyResult<Self> {
        if self.value.at_most(&0.into()).map_err(raise)? {
            return Err(PyValueError::new_err("the logarithm of a number that is not positive"));
        }
        Self::of(self.value.log(), &[self], &|_| Ok(Value::from(1) / self.value.clone()))
    }

    /// The larger of the two, which is known even if they are too close to compare. At a tie it has
    /// the derivative of `other`.
    fn max(&self, other: Operand) -> PyResult<Self> {
        let other = other.0?;
        Self::of(self.value.max(&other.value), &[self, &other], &|index| {
            Ok(i64::from(self.value.at_most(&other.value).map_err(raise)? == (index == 1)).into())
        })
    }

    /// The number itself, for the NumPy functions that allow complex numbers.
    fn conjugate(&self) -> Self {
        self.clone()
    }

    fn __add__(&self, other: Operand) -> PyResult<Self> {
        self.plus(&other.0?)
    }

    fn __radd__(&self, other: Operand) -> PyResult<Self> {
        other.0?.plus(self)
    }

    fn __sub__(&self, other: Operand) -> PyResult<Self> {
        self.minus(&other.0?)
    }

    fn __rsub__(&self, other: Operand) -> PyResult<Self> {
        other.0?.minus(self)
    }

    fn __mul__(&self, other: Operand) -> PyResult<Self> {
        self.times(&other.0?)
    }

    fn __rmul__(&self, other: Operand) -> PyResult<Self> {
        other.0?.times(self)
    }

    fn __truediv__(&self, other: Operand) -> PyResult<Self> {
        self.over(&other.0?)
    }

    fn __rtruediv__(&self, other: Operand) -> PyResult<Self> {
        other.0?.over(self)
    }

    fn __pow__(&self, exponent: Operand, modulo: Option<Operand>) -> PyResult<Self> {
        match modulo {
            None => self.power(&exponent.0?),
            Some(_) => Err(PyTypeError::new_err("a power with a modulus is for integers")),
        }
    }

    fn __rpow__(&self, base: Operand, modulo: Option<Operand>) -> PyResult<Self> {
        base.0?.__pow__(Operand(Ok(self.clone())), modulo)
    }

    fn __neg__(&self) -> PyResult<Self> {
        Self::of(-self.value.clone(), &[self], &|_| Ok((-1).into()))
    }

    fn __pos__(&self) -> Self {
        self.clone()
    }

    fn __abs__(&self) -> PyResult<Self> {
        Self::of(self.value.abs(), &[self], &|_| Ok((self.compare(&0.into())? as i64).into()))
    }

    fn __richcmp__(&self, other: Operand, operator: CompareOp) -> PyResult<bool> {
        let other = other.0?.value;
        match operator {
            CompareOp::Le => self.value.at_most(&other).map_err(raise),
            CompareOp::Gt => Ok(!self.value.at_most(&other).map_err(raise)?),
            CompareOp::Ge => other.at_most(&self.value).map_err(raise),
            CompareOp::Lt => Ok(!other.at_most(&self.value).map_err(raise)?),
            CompareOp::Eq | CompareOp::Ne => Ok(operator.matches(self.compare(&other)?)),
        }
    }

    fn __bool__(&self) -> PyResult<bool> {
        Ok(self.compare(&0.into())?.is_ne())
    }

    fn __hash__(&self, py: Python<'_>) -> PyResult<isize> {
        if self.trace.is_some() {
            let why = "a number that depends on the parameters has no hash, as an equal one can have another derivative";
            return Err(PyTypeError::new_err(why));
        }
        self.exact(py)?.ok_or_else(|| PyTypeError::new_err("an enclosed number has no hash"))?.hash()
    }

    fn __float__(&self) -> PyResult<f64> {
        Err(InexactError::new_err(
            "an ictd.Number does not turn into a float, which would round it; make arrays with ictd.zeros, \
             ictd.eye or ictd.array, and use numpy.exp and ictd.solve in place of math and numpy.linalg",
        ))
    }

    /// The mark keeps the digits of an enclosure from being read back as an exact number.
    fn __str__(&self) -> String {
        format!("{}{}", if self.value.exact().is_some() { "" } else { "≈" }, self.value)
    }

    fn __repr__(&self) -> String {
        format!("Number({})", self.__str__())
    }

    fn __deepcopy__(&self, _memo: &Bound<'_, PyAny>) -> Self {
        self.clone()
    }

    fn __copy__(&self) -> Self {
        self.clone()
    }

    fn __getnewargs__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyAny>,)> {
        let enclosed = || PyTypeError::new_err("an enclosed number does not pickle; keep its `bounds`");
        Ok((self.exact(py)?.ok_or_else(enclosed)?,))
    }
}

/// The `values`, as the variables of a new record.
pub fn variables(values: impl ExactSizeIterator<Item = Value>) -> Vec<Number> {
    let traces = Trace::variables(values.len());
    values.zip(traces).map(|(value, trace)| Number { value, trace: Some(trace) }).collect()
}

/// The derivative of Σ factor·output in each of the `variables`, with the factors held constant.
pub fn gradient(factors: &[Value], outputs: &[Number], variables: &[Number]) -> ictd::Result<Vec<Value>> {
    let record = variables.first().and_then(|first| first.trace.as_ref());
    let traced = outputs.iter().zip(factors);
    let slopes: Vec<(&Trace, Value)> =
        traced.filter_map(|(output, factor)| Some((output.trace.as_ref()?, factor.clone()))).collect();
    if !slopes.iter().all(|(trace, _)| record.is_some_and(|record| record.shares_record_with(trace))) {
        return Err(ictd::Error::new(ictd::ErrorKind::Input, KEPT_NUMBERS));
    }
    let count = variables.len();
    Ok(Trace::of(slopes).map_or_else(|| vec![0.into(); count], |sum| sum.gradient(count)))
}

/// Adds what this file defines to the native module.
pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<Number>()
}
