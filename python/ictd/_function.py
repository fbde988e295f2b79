"""A model that is a NumPy function of its parameters and a prompt. The library differentiates it exactly."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from . import _native
from ._arrays import as_typed, to_numpy
from ._case import Prompt
from ._errors import InputError
from ._exact import array, from_grid
from ._native import Number
from ._params import Params
from ._specs import Module
from ._values import Array, objects

OwnModel: TypeAlias = Callable[[Any, Prompt], Any]


class Function:
    """The model with its parameters, as `python/src/judged.rs` calls it."""

    def __init__(self, model: OwnModel, params: Any) -> None:
        if not callable(model):
            raise InputError(
                "`model` is a function of the parameters and a prompt; give a `Model`'s params as `params`"
            )
        self._model, self._tree = model, params.state_dict() if isinstance(params, Module) else params
        self.name, self.numbers = getattr(model, "__name__", "the given model"), _numbers(self._tree)

    def outputs(
        self, variables: list[Number], parts: Sequence[_native.Grid], gamma: Number, depth: int
    ) -> list[Number]:
        """The output at each state, in one context. Each call gets arrays of its own, which it may change."""
        phi, phi_next, rewards, weights, queries = map(from_grid, parts)
        shown = (phi.T, phi_next.T, rewards[:, 0], weights[:, 0])

        def output(query: Array) -> Number:
            phi, phi_next, rewards, weights = map(np.array, shown)
            prompt = Prompt(phi, phi_next, rewards, weights, np.array(query), gamma, depth)
            return _scalar(self._model(_shaped(self._tree, variables), prompt))

        return list(map(output, queries))

    def shaped(self, entries: Array) -> Any:
        """One row of `entries`, in the shape of the parameters."""
        return _shaped(self._tree, entries, entries.dtype)


def _mapped(tree: Any, change: Callable[[Array], Any]) -> Any:
    """`tree` with each of its arrays changed, in a fixed order. A list of plain numbers is one array."""
    if isinstance(tree, Params):
        return Params(change(tree.P), change(tree.Q), **tree.model)
    if isinstance(tree, Mapping):
        return {key: _mapped(part, change) for key, part in tree.items()}
    if isinstance(tree, list | tuple) and _holds_array(tree):
        parts = [_mapped(part, change) for part in tree]
        return getattr(tree, "_make", list)(parts)
    return None if tree is None else change(to_numpy(tree))


def _holds_array(part: Any) -> bool:
    if isinstance(part, list | tuple):
        return hasattr(part, "_fields") or any(map(_holds_array, part))
    return part is None or isinstance(part, Mapping) or bool(getattr(part, "shape", ()))


def _numbers(tree: Any) -> Array:
    """Every number of `tree`, read as any other parameters are."""
    numbers: list[Number] = []

    def read(leaf: Array) -> Array:
        numbers.extend(array(as_typed(leaf) if leaf.dtype == object else leaf, from_floats=True).flat)
        return leaf

    _mapped(tree, read)
    if not numbers:
        raise InputError("`params` has no numbers; give the model at least one")
    return objects(numbers)


def _shaped(tree: Any, entries: Iterable[Any], dtype: Any = object) -> Any:
    """`tree` with the `entries` in place of its numbers."""
    rest = iter(entries)
    return _mapped(tree, lambda leaf: np.fromiter(rest, dtype, leaf.size).reshape(leaf.shape)[()])


def _scalar(output: Any) -> Number:
    if np.size(output) != 1 or output is None:
        raise InputError("a model must return one number, its estimate of the value of the query")
    return Number(array(output).item())
