"""The numbers of results, each of which says how far it can be trusted."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from fractions import Fraction
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._errors import UndecidedError

if TYPE_CHECKING:
    from ._native import Number

Array: TypeAlias = NDArray[Any]
Value: TypeAlias = "Fraction | Interval | Estimate | float | Number"


@dataclass(frozen=True)
class Interval:
    """Two fractions between which a number certainly lies.

    `<`, `<=`, `>` and `>=` give a certain answer or raise `UndecidedError`. `float` and a format such as
    `.3g` give the middle.
    """

    lo: Fraction
    hi: Fraction

    def __contains__(self, number: Fraction | float) -> bool:
        return self.lo <= number <= self.hi

    def __float__(self) -> float:
        return nearest_float((self.lo + self.hi) / 2)

    def __format__(self, style: str) -> str:
        return format(Context(40).divide(*((self.lo + self.hi) / 2).as_integer_ratio()), style) if style else str(self)

    def __le__(self, other: Interval | Fraction | float) -> bool:
        lo, hi = ends(other)
        return self._certainly(self.hi <= lo, self.lo > hi, other)

    def __lt__(self, other: Interval | Fraction | float) -> bool:
        lo, hi = ends(other)
        return self._certainly(self.hi < lo, self.lo >= hi, other)

    def __ge__(self, other: Interval | Fraction | float) -> bool:
        return not self < other

    def __gt__(self, other: Interval | Fraction | float) -> bool:
        return not self <= other

    def __repr__(self) -> str:
        lo, hi = (
            Context(13, rounding, Emin=-(10**9), Emax=10**9).divide(end.numerator, end.denominator)
            for end, rounding in ((self.lo, ROUND_FLOOR), (self.hi, ROUND_CEILING))
        )
        return f"Interval({lo:g}, {hi:g})"

    def _certainly(self, yes: bool, no: bool, other: object) -> bool:
        if not (yes or no):
            raise UndecidedError(f"{self} is too close to {other} to compare; ask for more `digits`")
        return yes


@dataclass(frozen=True)
class Estimate:
    """An estimate from samples, with the ends of its 95% interval. Nothing certifies it."""

    estimate: float
    lo: float
    hi: float

    def __float__(self) -> float:
        return self.estimate

    def __format__(self, style: str) -> str:
        return format(self.estimate, style) if style else str(self)


def ends(number: Interval | Fraction | float) -> tuple[Any, Any]:
    return (number.lo, number.hi) if isinstance(number, Interval) else (number, number)


def fraction(text: str) -> Fraction:
    """A fraction or a decimal of any length. `Fraction` itself stops at a few thousand digits."""
    numerator, _, denominator = text.partition("/")
    return Fraction(int(Decimal(numerator)), int(Decimal(denominator))) if denominator else Fraction(Decimal(text))


def nearest_float(number: Any) -> float:
    """A float for a column or a plot. It is infinite past the range of floats, and NaN for None."""
    try:
        return float("nan" if number is None else number)
    except OverflowError:
        return np.inf if number > 0 else -np.inf


def from_json(value: Any) -> Any:
    """The `Value` that the library wrote as `value`, or None for null."""
    if isinstance(value, str):
        return fraction(value)
    if isinstance(value, dict):
        return Estimate(**value) if "estimate" in value else Interval(fraction(value["lo"]), fraction(value["hi"]))
    return value


def objects(entries: Iterable[Any], shape: int | Sequence[int] = -1) -> Array:
    """An array that holds the entries themselves."""
    return np.fromiter(entries, dtype=object).reshape(shape)


def transposed(shape: Sequence[int], entries: Sequence[Any] | Array) -> Array:
    """P and Q as one array, from the library's entries, which go down the columns."""
    is_float = isinstance(entries[0], float)
    by_columns = np.asarray(entries).reshape(shape) if is_float else objects(entries, shape)
    # In C order, as libraries such as safetensors store an array's raw memory.
    return np.ascontiguousarray(by_columns.swapaxes(-1, -2))


def matrices(body: dict[str, Any]) -> Array:
    """`transposed`, for matrices as JSON."""
    return transposed(body["shape"], [from_json(entry) for entry in body["entries"]])
