"""Arrays of `Number`s, and what NumPy cannot do with them."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from ._arrays import to_numpy, widened
from ._errors import InputError, UndecidedError
from ._native import Number
from ._prove_symbols import Symbol
from ._values import Array, objects


def zeros(shape: int | Sequence[int]) -> Array:
    """An exact array of zeros."""
    return np.full(shape, Number(0), dtype=object)


def eye(size: int) -> Array:
    """The exact identity matrix."""
    return array(np.eye(size, dtype=int))


def array(values: Any, *, from_floats: bool = False) -> Array:
    """An exact copy of an array or of nested lists, whose entries are anything that `Number` takes.

    With `from_floats`, every float is taken at its exact binary value, as suits trained weights.
    """
    given = to_numpy(values)
    entries = widened(given).ravel().tolist()
    if from_floats:
        entries = [_binary(entry) if isinstance(entry, float) else entry for entry in entries]
    return objects(map(Number, entries), given.shape)


def maximum(first: Any, second: Any) -> Any:
    """The larger of two numbers or arrays, entry by entry.

    Unlike `numpy.maximum`, it needs no comparison to be certain. At a tie it has the derivative of
    `second`, so `maximum(x, 0)` is PyTorch's relu.
    """
    if isinstance(first, Symbol) or isinstance(second, Symbol):
        return np.maximum(first, second)
    return np.frompyfunc(Number.max, 2, 1)(array(first), array(second))


def solve(matrix: Any, right: Any) -> Array:
    """The x with `matrix @ x == right`, in place of `numpy.linalg.solve`.

    Raises:
        ZeroDivisionError: The matrix is singular.
    """
    left, known = array(matrix), array(right)
    if known.ndim not in (1, 2) or left.shape != (len(known),) * 2:
        raise InputError(f"the shapes are {left.shape} and {known.shape}; give n×n, and n or n×k")
    size, rows = len(known), np.column_stack([left, known])
    for index in range(size):
        pivot = index + _pivot(rows[index:, index])
        rows[[index, pivot]] = rows[[pivot, index]]
        scaled = rows[index] / rows[index, index]
        rows = rows - np.outer(rows[:, index], scaled)
        rows[index] = scaled
    return rows[:, size:].reshape(known.shape)


def from_grid(grid: tuple[Sequence[int], list[Number]]) -> Array:
    return objects(grid[1], grid[0])


def _binary(number: float) -> Fraction:
    if not np.isfinite(number):
        raise InputError(f"{number} is not a finite number")
    return Fraction(number)


def _pivot(column: Array) -> int:
    doubt = None
    for index, entry in enumerate(column):
        try:
            if entry:
                return index
        except UndecidedError as error:
            doubt = error
    raise doubt or ZeroDivisionError("the matrix is singular")
