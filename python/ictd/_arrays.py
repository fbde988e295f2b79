"""What users hold, as the named arrays that the library reads.

Every array takes this one route, whether it comes in a mapping, from `numpy.load`, or as an option. It is read
as in an `.npz` file, at its exact binary values. A float that is typed by itself or in a list is read as in a
JSON file, so 0.9 is 9/10.
"""

from __future__ import annotations

import math
import sys
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from ._errors import InputError, LimitError
from ._values import Array

#: The library's limit on the numbers of a task or a θ.
HELD_NUMBERS = 20_000_000


def to_numpy(value: Any) -> Array:
    """A NumPy, PyTorch, JAX, SciPy or pandas array as it is, and anything else as an array of objects."""
    torch = sys.modules.get("torch")
    if torch and isinstance(value, torch.Tensor):
        check_size(value.shape)
        value = value.detach().cpu().to_dense()
        if value.dtype == torch.bfloat16:
            return _from_bfloat16(value)
        # NumPy has no floats of one byte, and float32 holds each exactly.
        return np.asarray((value.float() if value.is_floating_point() and value.itemsize == 1 else value).numpy())
    if isinstance(value, np.ma.MaskedArray) and np.ma.is_masked(value):
        raise InputError(
            "some entries are masked; say what they stand for with `.filled(0)`, or with `.filled(-numpy.inf)` "
            "for the rewards of actions that cannot be taken"
        )
    if _is_pandas(value) and value.ndim == 2 and len(set(value.dtypes)) > 1:
        return _stacked([np.asarray(column) for _, column in value.items()]).T
    if hasattr(value, "toarray") and not _is_pandas(value):
        check_size(value.shape)
        return np.asarray(value.toarray())
    if isinstance(value, np.ndarray) and value.dtype == object and value.size and _has_arrays(value.flat[0]):
        value = value.tolist()
    if isinstance(value, range):
        check_size([len(value)])
    if isinstance(value, list | tuple) and _has_arrays(value):
        check_size([len(value), *getattr(value[0], "shape", ())])
        return _stacked([to_numpy(item) for item in value])
    is_array = hasattr(value, "__array__") and not isinstance(value, float)
    return np.asarray(value) if is_array else np.array(value, dtype=object)


def widened(given: Array) -> Array:
    """The same numbers in a type that NumPy computes with, which bfloat16 is not."""
    if given.dtype.kind == "V" and given.itemsize == 2:
        return np.asarray(given.view(np.uint16).astype(np.uint32) << 16).view(np.float32)
    return given


def check_size(shape: Sequence[int]) -> None:
    if math.prod(shape) > HELD_NUMBERS:
        raise LimitError(f"an array of shape {tuple(shape)} is past the limit of {HELD_NUMBERS} numbers")


def leaves(tree: Mapping[Any, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """The values of nested mappings and of lists of them, with their keys joined by dots."""
    for key, value in tree.items():
        name = prefix + (".".join(map(str, key)) if isinstance(key, tuple) else str(key))
        if isinstance(value, list | tuple) and value and all(map(_is_tree, value)):
            value = dict(enumerate(value))
        if _is_tree(value):
            yield from leaves(value, f"{name}.")
        elif value is not None:
            yield name, value


def named_arrays(tree: Mapping[Any, Any]) -> list[tuple[str, dict[str, Any]]]:
    """What the native module makes the library's `Arrays` from."""
    packed = []
    try:
        for name, value in leaves(tree):
            packed.append((name, _packed(name, value)))
    except ValueError as error:
        # `numpy.load` reads an array only now, and refuses one that is pickled.
        raise InputError(f"an array cannot be read: {error}") from None
    return packed


def as_typed(given: Array) -> list[Any]:
    """The entries of an array of objects, with each float as the decimal that it shows."""

    def typed(entry: Any) -> Any:
        if isinstance(entry, float | Decimal | np.floating):
            return str(entry)
        return entry.item() if isinstance(entry, np.generic) else entry

    return list(map(typed, given.ravel().tolist()))


def number_text(value: Any) -> str:
    """One number as text, with the value that it would have in an array."""
    given = widened(to_numpy(value))
    if given.size != 1:
        raise InputError(f"an array of shape {given.shape} is not one number")
    return str((given if given.dtype.kind in "OU" else _exactly(given)).item())


def _is_tree(value: Any) -> bool:
    return isinstance(value, Mapping) and not hasattr(value, "toarray")


def _is_pandas(value: Any) -> bool:
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(value, pandas.Series | pandas.DataFrame)


def _has_arrays(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return any(map(_has_arrays, value))
    return hasattr(value, "shape") and not isinstance(value, np.generic)


def _stacked(parts: list[Array]) -> Array:
    """The `parts` along a new first axis. NumPy itself would round a large integer that stands beside a float."""
    if len({part.shape for part in parts}) > 1:
        raise InputError("the rows differ in length")
    if len({part.dtype for part in parts}) == 1 or all(part.dtype.kind == "f" for part in parts):
        return np.stack(parts)
    return np.stack([part if part.dtype == object else _exactly(widened(part)) for part in parts])


def _exactly(given: Array) -> Array:
    """An array of objects in which each finite float is the fraction that it stands for."""

    def exact(entry: Any) -> Any:
        return Fraction(entry) if isinstance(entry, float) and math.isfinite(entry) else entry

    return np.asarray(np.frompyfunc(exact, 1, 1)(given.astype(object)), dtype=object)


def _labels(name: str, value: Any) -> tuple[list[str], list[str]]:
    """The names that a pandas object gives to the states: down its rows, and across its columns."""

    def names(index: Any) -> list[str]:
        is_default = isinstance(index, sys.modules["pandas"].RangeIndex) and index.step == 1
        return [] if is_default else [str(label) for label in index]

    if isinstance(value, list | tuple):
        each = [_labels(name, item) for item in value if _is_pandas(item)]
        if any(labels != each[0] for labels in each):
            raise InputError("its tables differ in their labels, or in the order of those; sort them alike")
        return each[0] if each else ([], [])
    if not _is_pandas(value):
        return [], []
    has_states_across = name in ("transitions", "rewards") and value.shape == (len(value),) * 2
    return names(value.index), names(value.columns) if has_states_across else []


def _packed(name: str, value: Any) -> dict[str, Any]:
    if isinstance(value, str):
        return {"text": value}
    try:
        given = to_numpy(value)
        check_size(given.shape)
        labels = _labels(name, value)
    except LimitError as error:
        raise LimitError(f"{name}: {error}") from None
    except (ValueError, TypeError) as error:
        return {"problem": str(error)}
    if given.dtype.kind in "SU" and given.size == 1:
        return {"text": given.astype(str).item()}
    if given.dtype.kind in "OSU":
        entries = as_typed(given if given.dtype == object else given.astype(str))
        if any(isinstance(entry, list | tuple) for entry in entries):
            return {"problem": "the rows differ in length"}
        return {"shape": given.shape, "exact": entries, "labels": labels}
    dtype = "|V2" if given.dtype.name == "bfloat16" else given.dtype.str
    return {"shape": given.shape, "dtype": dtype, "bytes": given.tobytes(), "labels": labels}


def _from_bfloat16(tensor: Any) -> Array:
    """NumPy has no such type, so the bits go in a bare one, which the library reads as `.npz` files have it."""
    return np.asarray(tensor.contiguous().view(sys.modules["torch"].int16).numpy()).view("V2")
