"""Arrays of unknown size, in which a theorem is stated with NumPy's operations."""

from __future__ import annotations

import inspect
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from numbers import Integral
from types import FrameType
from typing import Any, Literal, NoReturn, TypeAlias

import numpy as np

from . import _native
from ._errors import Error, InputError

Axis: TypeAlias = Literal["d", "N"] | int
Shape: TypeAlias = Axis | Sequence[Axis]

_BRANCH = (
    "a symbol stands for every value at once, so it cannot be compared or branched on; "
    "for the larger of two, use `ictd.maximum`"
)
_NO_VALUE = (
    "a symbol has no single value or length, so it cannot become a number, a list or a NumPy array; "
    'work with whole arrays, `numpy.exp`, `.sum(axis)` and `x.size("N")`'
)


def users_frame() -> FrameType:
    """The innermost frame that is neither ictd's nor NumPy's."""
    frame = sys._getframe()
    while frame.f_back and frame.f_globals.get("__name__", "").partition(".")[0] in ("ictd", "numpy", "contextlib"):
        frame = frame.f_back
    return frame


def users_line() -> str:
    frame = users_frame()
    return f"{frame.f_code.co_filename}, line {frame.f_lineno}"


@contextmanager
def located(line: str | None = None) -> Iterator[None]:
    """Puts a line of the user's, by default the running one, in front of the library's errors."""
    try:
        yield
    except Error as error:
        raise type(error)(f"{line or users_line()}: {error}") from None


def _refuse(why: str) -> NoReturn:
    raise InputError(f"{users_line()}: {why}")


def formula(value: Any, line: str | None = None) -> _native.Formula:
    """A symbol, an exact number or an array of exact numbers, for the library."""
    if isinstance(value, Symbol):
        return value._formula
    entries = np.asarray(value, dtype=object)
    with located(line):
        try:
            return _native.Formula(entries.shape, entries.ravel().tolist())
        except TypeError as error:
            if isinstance(error, Error):
                raise
            raise InputError(f"{error}; give a symbol, a number or an array of numbers") from None


class Symbol:
    """A number or an array in a theorem, which stands for every value and size at once.

    It takes `+ - * / @ **`, `abs`, `.T`, `[:, None]`, `.sum(axis)`, `.mean(axis)`, NumPy's broadcasting,
    `numpy.exp`, `numpy.tanh`, `ictd.maximum` and a few more of NumPy's functions.
    """

    def __init__(self, make: Callable[..., _native.Formula], *arguments: Any) -> None:
        with located():
            self._formula = make(*arguments)

    @property
    def shape(self) -> tuple[Axis, ...]:
        """Its axes, each "d", "N" or a length."""
        return tuple(self._formula.shape)

    @property
    def ndim(self) -> int:
        """The number of its axes."""
        return len(self.shape)

    @property
    def T(self) -> Symbol:
        """The transpose."""
        return self._unary("transpose")

    def sum(self, axis: int | Sequence[int] | None = None, *, keepdims: bool = False) -> Symbol:
        """The sum over some axes, by default over all."""
        total = self
        for position in self._positions(axis):
            total = total._unary("sum", position)
            total = total._unary("new_axis", position) if keepdims else total
        return total

    def mean(self, axis: int | Sequence[int] | None = None, *, keepdims: bool = False) -> Symbol:
        """The plain mean over some axes, which does not use the context's weights."""
        mean = self.sum(axis, keepdims=keepdims)
        for position in self._positions(axis):
            mean = mean / Symbol(_native.Formula.length, self.shape[position])
        return mean

    def dot(self, other: Any) -> Symbol:
        """`self @ other`, or the product if one is a number."""
        return _dot(self, other)

    def __add__(self, other: Any) -> Symbol:
        return _binary("add", self, other)

    def __radd__(self, other: Any) -> Symbol:
        return _binary("add", other, self)

    def __sub__(self, other: Any) -> Symbol:
        return _binary("subtract", self, other)

    def __rsub__(self, other: Any) -> Symbol:
        return _binary("subtract", other, self)

    def __mul__(self, other: Any) -> Symbol:
        return _binary("multiply", self, other)

    def __rmul__(self, other: Any) -> Symbol:
        return _binary("multiply", other, self)

    def __truediv__(self, other: Any) -> Symbol:
        return _binary("divide", self, other)

    def __rtruediv__(self, other: Any) -> Symbol:
        return _binary("divide", other, self)

    def __matmul__(self, other: Any) -> Symbol:
        return _binary("matmul", self, other)

    def __rmatmul__(self, other: Any) -> Symbol:
        return _binary("matmul", other, self)

    def __neg__(self) -> Symbol:
        return self._unary("negative")

    def __pos__(self) -> Symbol:
        return self

    def __abs__(self) -> Symbol:
        return _binary("maximum", self, -self)

    def __pow__(self, exponent: Any) -> Symbol:
        if not isinstance(exponent, Integral) or abs(int(exponent)) >= 2**32:
            _refuse("an exponent must be a known whole number below 2^32; for γ^j, use `x.discounts`")
        power = self._unary("power", abs(int(exponent)))
        return power if int(exponent) >= 0 else 1 / power

    def __rpow__(self, base: Any) -> NoReturn:
        _refuse("a symbol cannot be an exponent; use `numpy.exp`")

    def __getitem__(self, key: Any) -> Symbol:
        parts = key if isinstance(key, tuple) else (key,)
        ellipses = sum(part is Ellipsis for part in parts)
        spare = self.ndim - sum(part is not None for part in parts) + ellipses
        if spare < 0 or ellipses > 1:
            _refuse(f"the shape {self.shape} has too few axes for this index")
        result, position = self, 0
        for part in parts:
            if part is None:
                result, position = result._unary("new_axis", position), position + 1
            elif part is Ellipsis:
                position += spare
            elif isinstance(part, slice) and part.start is part.stop is part.step is None:
                position += 1
            elif isinstance(part, Integral) and not isinstance(part, bool):
                result = result._pick(position, int(part))
            else:
                _refuse(
                    "a theorem works with whole axes; index with `:`, `None`, or a number on an axis of fixed length"
                )
        return result

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Symbol:
        if ufunc.__name__.startswith(("less", "greater", "equal", "not_equal")):
            _refuse(_BRANCH)
        return _call(ufunc.__name__ if method == "__call__" else f"{ufunc.__name__}.{method}", inputs, options)

    def __array_function__(self, function: Any, types: Any, arguments: Any, options: Any) -> Symbol:
        return _call(function.__name__, arguments, options)

    def __getattr__(self, name: str) -> NoReturn:
        known = "`.T`, `.shape`, `.sum(axis)`, `.mean(axis)`, `.dot` and `[:, None]`"
        raise AttributeError(f"{users_line()}: a symbol has no `.{name}`; write it with {known}")

    def __repr__(self) -> str:
        return f"<Symbol of shape {self.shape}>"

    def _branch(self, *_: object) -> NoReturn:
        _refuse(_BRANCH)

    def _no_value(self, *_: object, **__: object) -> NoReturn:
        _refuse(_NO_VALUE)

    def __setitem__(self, key: Any, value: Any) -> NoReturn:
        _refuse("a symbol cannot be changed in place; compute the whole new array")

    __bool__ = __eq__ = __ne__ = __lt__ = __le__ = __gt__ = __ge__ = _branch
    __float__ = __int__ = __index__ = __len__ = __iter__ = __array__ = _no_value

    def _unary(self, operation: str, *numbers: int) -> Symbol:
        return Symbol(self._formula.unary, operation, *numbers)

    def _pick(self, position: int, index: int) -> Symbol:
        length = self.shape[position]
        if isinstance(length, int) and not -length <= index < length:
            _refuse(f"there is no index {index} on an axis of length {length}")
        return self._unary("pick", position, index % length if isinstance(length, int) else 0)

    def _positions(self, axis: int | Sequence[int] | None) -> list[int]:
        """The positions of some axes, from the last."""
        given = range(self.ndim) if axis is None else np.ravel(axis).tolist()
        positions = {own % self.ndim for own in given if isinstance(own, int) and -self.ndim <= own < self.ndim}
        if len(positions) != len(given):
            _refuse(f"the shape {self.shape} has no axis {axis!r}; count from 0")
        return sorted(positions, reverse=True)


def _symbol(value: Any) -> Symbol:
    known = formula(value)
    return Symbol(lambda: known)


def _binary(operation: str, left: Any, right: Any) -> Symbol:
    return Symbol(formula(left).binary, operation, formula(right))


def _dot(left: Any, right: Any) -> Symbol:
    return _binary("matmul" if formula(left).shape and formula(right).shape else "multiply", left, right)


def _outer(left: Any, right: Any) -> Symbol:
    if _symbol(left).ndim != 1 or _symbol(right).ndim != 1:
        _refuse("`numpy.outer` takes two vectors here; otherwise multiply with new axes")
    return _symbol(left)[:, None] * _symbol(right)


def _diag(array: Symbol) -> Symbol:
    if array.ndim not in (1, 2) or array.shape[0] != array.shape[-1]:
        _refuse(f"the shape is {array.shape}; give a vector or a square matrix")
    diagonal = Symbol(_native.Formula.eye, array.shape[0]) * array
    return diagonal if array.ndim == 1 else diagonal.sum(1)


def _trace(matrix: Symbol) -> Symbol:
    if matrix.ndim != 2:
        _refuse(f"the shape is {matrix.shape}; give a square matrix")
    return _diag(matrix).sum()


_FUNCTIONS: dict[str, Callable[..., Symbol]] = {
    **{
        name: lambda left, right, /, *, _name=name: _binary(_name, left, right)
        for name in ("add", "subtract", "multiply", "divide", "matmul", "maximum")
    },
    **{name: lambda array, /, *, _name=name: array._unary(_name) for name in ("negative", "exp", "tanh", "transpose")},
    "minimum": lambda left, right: -_binary("maximum", -_symbol(left), -_symbol(right)),
    "absolute": abs,
    "square": lambda array: array**2,
    "power": lambda base, exponent: _symbol(base) ** exponent,
    "sum": Symbol.sum,
    "mean": Symbol.mean,
    "dot": _dot,
    "outer": _outer,
    "diag": _diag,
    "trace": _trace,
    "zeros_like": lambda array: Symbol(_native.Formula.full, array.shape, 0),
    "ones_like": lambda array: Symbol(_native.Formula.full, array.shape, 1),
}


def _call(name: str, arguments: Sequence[Any], options: dict[str, Any]) -> Symbol:
    if name not in _FUNCTIONS:
        _refuse(f"a theorem cannot use `numpy.{name}`; write it with {', '.join(sorted(_FUNCTIONS))}")
    try:
        inspect.signature(_FUNCTIONS[name]).bind(*arguments, **options)
    except TypeError as error:
        _refuse(f"`numpy.{name}` {error}; in a theorem give it only arrays, and `axis` or `keepdims` for a sum")
    return _FUNCTIONS[name](*arguments, **options)


def _axes(shape: Shape) -> list[Axis]:
    axes: list[Any] = list(shape) if isinstance(shape, tuple | list) else [shape]
    if not all(axis in ("d", "N") if isinstance(axis, str) else _is_length(axis) for axis in axes):
        _refuse(f'the shape is {shape!r}; give (), "d", "N", a length, or a pair of those')
    return axes


def _is_length(axis: object) -> bool:
    return isinstance(axis, Integral) and 0 < int(axis) < 2**32


def _axis(axis: Axis) -> Axis:
    return _axes([axis])[0]


class Symbols:
    """What a theorem's function is given: the context, the query, and the means to make more symbols."""

    phi: Symbol
    """The features φ of the context's columns, N×d."""
    phi_next: Symbol
    """Their next features φ′, N×d and not discounted."""
    rewards: Symbol
    """Their N rewards."""
    weights: Symbol
    """Their N weights."""
    query: Symbol
    """The d features of the query."""
    gamma: Symbol
    """The discount γ."""
    scores: Symbol
    """The policy's score g in each column, N×d and not discounted."""
    discounts: Symbol
    """γ^j for each column j, counted from 0."""
    running_mean: Symbol
    """The N×N matrix that takes a vector to the means of its entries so far."""

    def __init__(self, draft: _native.Draft) -> None:
        self._draft = draft
        for name in Symbols.__annotations__:
            setattr(self, name, Symbol(_native.Formula.input, name))

    def number(self, name: str) -> Symbol:
        """A number that may have any value."""
        return self.matrix(name, ())

    def matrix(self, name: str, shape: Shape) -> Symbol:
        """A vector or matrix that may have any entries."""
        return Symbol(self._draft.parameter, name, _axes(shape))

    def state(self, name: str, shape: Shape, start: Any = 0) -> Symbol:
        """A state of the algorithm, which starts at `start`."""
        return Symbol(self._draft.state, name, _axes(shape), formula(start))

    def eye(self, axis: Axis) -> Symbol:
        """The identity matrix."""
        return Symbol(_native.Formula.eye, _axis(axis))

    def ones(self, shape: Shape) -> Symbol:
        """An array of ones."""
        return Symbol(_native.Formula.full, _axes(shape), 1)

    def size(self, axis: Axis) -> Symbol:
        """The number d or N."""
        return Symbol(_native.Formula.length, _axis(axis))

    def given(self, block: str) -> Symbol:
        """The numbers that the query is given in `block`."""
        return Symbol(self._draft.given, block)

    def mask(self, head: int = 0) -> Symbol:
        """The N×N mask of a head. Entry (i, j) is the share of column i's value that the source j offers."""
        if head not in range(self._draft.heads):
            _refuse(f"there is no head {head!r}; the model has {self._draft.heads}, counted from 0")
        return Symbol(self._draft.mask, head)
