"""A PyTorch or JAX model, which the library shows batches of prompts."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Callable, Mapping
from numbers import Integral
from typing import Any, TypeAlias

import numpy as np

from . import _native
from ._errors import InputError
from ._frameworks import Framework, Predict, Prompts, Pullback, framework_of
from ._monitor import Monitor, Reply, running
from ._values import Array

#: A batch as the library sends it: d and N, the depth, the floats of each context, how many queries each has, and
#: the features of those queries.
Packed: TypeAlias = tuple[tuple[int, int], int | None, bytes, list[int], bytes]

#: The prompts that are run again, to see whether the model is a function of its prompt.
_REPEATED_PROMPTS = 16


@dataclasses.dataclass(frozen=True, eq=False)
class Network:
    """Any PyTorch or JAX model, to give `neu` and `inspect` in place of parameters.

    Args:
        model: A `torch.nn.Module`, or a JAX pytree of arrays. Δ covers each parameter that requires a gradient, or
            each array of floats.
        predict: A function `predict(model, prompts)` that returns the model's estimate of the value of each of
            the B queries of `Prompts`, as an array of the model's framework.
        batch_size: The most prompts that `predict` is handed at once. By default it is 512, and fewer if the
            context has over 64 transitions.
    """

    model: Any
    predict: Predict
    batch_size: int | None = None

    def __post_init__(self) -> None:
        if not callable(self.predict):
            raise InputError("`predict` must be a function of the model and its prompts")
        if self.batch_size is not None and not (isinstance(self.batch_size, Integral) and self.batch_size >= 1):
            raise InputError(f"`batch_size` is {self.batch_size!r}; give a whole number from 1")
        framework_of(self.model, self.predict)


class Runner:
    """Runs a network for one call of the library, whose side is `python/src/network.rs`."""

    def __init__(self, network: Network, options_of_params: Mapping[str, Any]) -> None:
        for option in options_of_params:
            raise InputError(f"`{option}` does not apply to a Network; leave it out")
        self._framework = framework_of(network.model, network.predict)
        self._pullback: Pullback | None = None
        self._is_checked = False
        self.name, self.batch_size = self._framework.name, network.batch_size

    def reply(self, command: Callable[[Monitor, Any], _native.Reply], options: Mapping[str, Any]) -> Reply:
        """Runs a native command on the network, and leaves the network as it was."""
        if running.get():
            raise InputError("a Network computes in floats, so it cannot decide a claim; write the model in NumPy")
        with self._framework.preserved():
            return Reply(command, serial=True, **{**options, "params": self})

    def by_name(self, entries: Array) -> dict[str, Array]:
        """One row of all the `entries`, cut into the parameters."""
        shapes = self._framework.shapes
        parts = np.split(entries, np.cumsum([math.prod(shape) for shape in shapes.values()])[:-1])
        return {name: part.reshape(shape) for (name, shape), part in zip(shapes.items(), parts, strict=True)}

    def outputs(self, packed: Packed) -> bytes:
        return self._framework.outputs(self._prompts(packed)).tobytes()

    def forward(self, packed: Packed) -> bytes:
        outputs, self._pullback = self._framework.in_parameters(self._prompts(packed))
        return outputs.tobytes()

    def backward(self, factors: bytes) -> bytes:
        """Σ factor·∇θ output, over the prompts of the last `forward`."""
        pullback, self._pullback = self._pullback, None
        assert pullback
        return pullback(np.frombuffer(factors)).tobytes()

    def outputs_and_slopes(self, packed: Packed) -> bytes:
        """A row for each prompt: its output, and the gradient of that in the features of its query."""
        return np.column_stack(self._framework.in_queries(self._prompts(packed))).tobytes()

    def _prompts(self, packed: Packed) -> Prompts:
        prompts = _unpacked(packed)
        if not self._is_checked:
            _check_repeatable(self._framework, prompts)
            self._is_checked = True
        return prompts


def _unpacked(packed: Packed) -> Prompts:
    (dimension, length), depth, floats, counts, queries = packed
    owners = np.repeat(np.arange(len(counts)), counts)
    sizes = np.cumsum([length * dimension, length * dimension, length, length])
    phi, phi_next, rewards, weights, gamma = np.split(np.frombuffer(floats).reshape(-1, sizes[-1] + 1), sizes, axis=1)
    phi, phi_next = (part.reshape(-1, length, dimension) for part in (phi, phi_next))
    standard = np.zeros((len(phi), 2 * dimension + 1, length + 1))
    standard[:, :, :-1] = np.concatenate([phi, gamma[:, None] * phi_next, rewards[..., None]], axis=2).swapaxes(1, 2)
    query, whole = np.frombuffer(queries).reshape(-1, dimension), standard[owners]
    whole[:, :dimension, -1] = query
    return Prompts(
        whole, phi[owners], phi_next[owners], rewards[owners], weights[owners], query, gamma[owners, 0], depth
    )


def _chosen(prompts: Prompts, rows: Array) -> Prompts:
    arrays = {name: value[rows] for name, value in vars(prompts).items() if name != "depth"}
    return dataclasses.replace(prompts, **arrays)


def _check_repeatable(framework: Framework, prompts: Prompts) -> None:
    """Refuses a model that draws random numbers, or that mixes the prompts of a batch."""
    count = min(len(prompts.query), _REPEATED_PROMPTS)
    rows = np.linspace(0, len(prompts.query) - 1, count).astype(int)
    ones = np.ones(count)

    def run(chosen: Array) -> tuple[Array, Array]:
        outputs, pullback = framework.in_parameters(_chosen(prompts, chosen))
        return outputs, pullback(ones)

    def differ(first: Array, second: Array) -> bool:
        if not np.isfinite([first, second]).all():
            return False  # The library refuses it for that.
        # A GPU may add in another order each time, so the last half of the digits are not compared.
        return bool(np.abs(first - second).max() > math.sqrt(framework.epsilon) / 4 * np.abs(first).max())

    first, second = run(rows), run(rows)
    if differ(first[0], second[0]) or differ(first[1], second[1]):
        raise InputError(
            "the model gives different results for the same prompt, as it does under dropout; "
            "call `eval()` on a module, or give a JAX model a fixed key"
        )
    half = np.arange(count) % math.ceil(count / 2)
    if differ(first[0][half], run(rows[half])[0]):
        raise InputError(
            "the model's output for a prompt depends on the other prompts of its batch, as it does under BatchNorm "
            "in training mode; call `eval()` on a module, and check that `predict` keeps the batch on the first axis"
        )
