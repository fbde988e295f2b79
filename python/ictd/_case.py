"""One instance of a claim, and the forward pass of any model on it."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from . import _native
from ._errors import InputError
from ._exact import array, from_grid, zeros
from ._monitor import Monitor
from ._native import Number
from ._params import Params, read_params
from ._specs import ParamsLike, params_spec
from ._task import Task, wrapped
from ._values import Array


@dataclass(frozen=True, eq=False)
class Batch:
    """The N weighted transitions of one context."""

    phi: Array
    """The features of the state that each leaves, N×d."""
    phi_next: Array
    """Those of the next state, N×d, not discounted. Under the `model` context they are expected ones."""
    rewards: Array
    weights: Array
    """1 for each state under the `model` context. Under the others they sum to 1."""
    probability: Number
    """The chance of this context. It is below 1 under `trajectory:N`, and on a path with random rewards."""
    _native: _native.Batch = field(repr=False)


@dataclass(frozen=True, eq=False)
class Prompt:
    """What a model of your own is shown: a context, as in `Batch`, and the features of one query state."""

    phi: Array
    phi_next: Array
    rewards: Array
    weights: Array
    query: Array
    gamma: Number
    depth: int

    @property
    def Z(self) -> Array:
        """The standard prompt, (2d + 1)×(N + 1): the columns (φ; γφ′; r), and then (query; 0; 0)."""
        context = np.vstack([self.phi.T, self.phi_next.T * self.gamma, self.rewards])
        return np.column_stack([context, np.concatenate([self.query, zeros(len(self.query) + 1)])])


@dataclass(frozen=True, eq=False)
class Forward:
    """One forward pass. The first axis of each array is the layer."""

    states: Array
    """Z after each layer, L×D×(N + 1)."""
    output: Array
    """The model's output after each layer: L numbers for a value, and L×k for weights."""
    blocks: dict[str, Array]
    """What the query holds in each block of the layout, L×rows."""


class Case:
    """A task, a context, parameters and a depth, with arrays of `Number`s.

    The arrays are read-only, since `forward` would not see a change. A claim is handed its cases. Make
    one yourself to run a model exactly, or to try a claim by hand.
    """

    #: Whether θ has been read or run.
    _uses_params = False

    def __init__(self, task: Task, *, depth: int, context: str = "model", params: ParamsLike = "td") -> None:
        given = _native_task(task)
        options = {"task": given, "depth": depth, "context": context, "params": params_spec(params)}
        self._native = _native.Case(Monitor(), options)
        self._stored: dict[str, Array] = {}

    @cached_property
    def task(self) -> Task:
        """The task."""
        return wrapped(self._native.task(), has_numbers=True)

    @cached_property
    def tasks(self) -> list[Task]:
        """The task alone or, if the claim assumes a symmetry, each image of it under that symmetry."""
        return [wrapped(task, has_numbers=True) for task in self._native.tasks()]

    @cached_property
    def policy(self) -> Array:
        """The policy, state × action. State `s * actions + a` of the task is the pair (s, a)."""
        return _fixed(from_grid(self._native.policy()))

    @property
    def actions(self) -> int:
        """The number of actions. It is 1 unless the claim asks for `actions`."""
        return int(self.policy.shape[1])

    @cached_property
    def params(self) -> Params:
        """θ: what the claim's `params` made, or those given to `search` or `check`, or else θ^TD."""
        self._uses_params = True
        exact = read_params(json.loads(self._native.params()))
        return Params(_fixed(self._graded(exact.P)), _fixed(self._graded(exact.Q)), **exact.model)

    @property
    def gamma(self) -> Number:
        """The discount."""
        return Number(self.task.gamma)

    @property
    def depth(self) -> int:
        """The number of layers, L."""
        return self._native.depth

    @property
    def context(self) -> str:
        """The name of the context, such as "model" or "path:0,1,1"."""
        return self._native.context

    @cached_property
    def batches(self) -> list[Batch]:
        """Every context of the case. There are several under `trajectory:N`, and on a path with random rewards."""

        def batch(probability: Number, native: _native.Batch) -> Batch:
            phi, phi_next, rewards, weights = (_fixed(from_grid(part)) for part in native.parts())
            return Batch(phi.T, phi_next.T, rewards[:, 0], weights[:, 0], probability, native)

        return [batch(*pair) for pair in self._native.batches(Monitor())]

    @property
    def phi(self) -> Array:
        """The features of the state that each transition of the context leaves, N×d."""
        return self._batch().phi

    @property
    def phi_next(self) -> Array:
        """Those of the next state, N×d, not discounted."""
        return self._batch().phi_next

    @property
    def rewards(self) -> Array:
        """The reward of each transition."""
        return self._batch().rewards

    @property
    def weights(self) -> Array:
        """The weight of each transition."""
        return self._batch().weights

    @property
    def query_state(self) -> int:
        """One state to ask about. It is drawn, shrunk and stored like any `number`."""
        stored = self._stored.get("query state")
        return self._native.query_state() if stored is None else int(stored[0, 0].exact)

    @property
    def query(self) -> Array:
        """The features of that state."""
        return np.array(self.task.features[self.query_state])

    @property
    def prompt(self) -> Prompt:
        """The context and the query together. Its arrays are copies, so a model may change them."""
        parts = self.phi, self.phi_next, self.rewards, self.weights
        phi, phi_next, rewards, weights = map(np.array, parts)
        return Prompt(phi, phi_next, rewards, weights, self.query, self.gamma, self.depth)

    @property
    def drawn(self) -> dict[str, Any]:
        """The numbers and matrices that have been drawn, by name."""
        return {name: value[0, 0] if value.size == 1 else value for name, value in self._matrices().items()}

    def number(self, name: str, lo: Any, hi: Any) -> Number:
        """A number from `lo` to `hi` inclusive. It is drawn, shrunk and stored with the witness under `name`."""
        return Number(self.matrix(name, (1, 1), lo, hi)[0, 0])

    def matrix(self, name: str, shape: int | Sequence[int], lo: Any = -1, hi: Any = 1) -> Array:
        """A vector or a matrix of such numbers."""
        axes = tuple(np.atleast_1d(shape).tolist())
        if not 1 <= len(axes) <= 2 or not all(isinstance(length, int) and length > 0 for length in axes):
            raise InputError(f"`{name}` is to have the shape {shape}; give one or two whole numbers from 1")
        stored = self._stored.get(name)
        drawn = from_grid(self._native.draw(name, (*axes, 1)[:2], (lo, hi))) if stored is None else stored.copy()
        return drawn.reshape(axes)

    def forward(
        self,
        params: ParamsLike | None = None,
        *,
        query: Any = None,
        given: Any = (),
        scores: Any = None,
        batch: Batch | None = None,
        depth: int | None = None,
    ) -> Forward:
        """Runs any model on the context, by the literal definition.

        Args:
            params: A construction or any other parameters, in place of the case's.
            query: The query's features, in place of `self.query`.
            given: The numbers of the query's "given" blocks in turn, such as `sarsa`'s starting weights.
            scores: γ^j·g_j, N×d, for `actor-critic`.
            batch: One of the `batches`, under `trajectory:N`.
            depth: The layers, in place of the case's.
        """
        options = self._options(params, batch, depth)
        for key, entries in ("query", self.query if query is None else query), ("given", given), ("scores", scores):
            options[key] = None if entries is None else list(array(entries).flat)
        states, (output, is_weights), blocks = self._native.forward(Monitor(), options)
        return Forward(
            np.stack([from_grid(state) for state in states]),
            from_grid(output).T if is_weights else from_grid(output)[0],
            {name: from_grid(block).T for name, block in blocks},
        )

    def values(
        self, params: ParamsLike | None = None, *, batch: Batch | None = None, depth: int | None = None
    ) -> Array:
        """The estimate of every state's value after each layer, L×m. The arguments are as in `forward`."""
        return from_grid(self._native.values(Monitor(), self._options(params, batch, depth))).T

    def __repr__(self) -> str:
        stored = "".join(f", {name} = {value}" for name, value in self.drawn.items() if name in self._stored)
        return f"{self._native}{stored}"

    def __reduce__(self) -> tuple[Any, ...]:
        kept = {"_stored": self._matrices(), "tasks": self.tasks, "policy": self.policy}
        return _restored, (self.task, self.depth, self.context, self.params), kept

    def _matrices(self) -> dict[str, Array]:
        return {**self._stored, **{name: from_grid(grid) for name, grid in self._native.drawn()}}

    def _batch(self) -> Batch:
        if (self.context.startswith("trajectory:") and self.context != "trajectory:inf") or len(self.batches) > 1:
            raise InputError(f"the context `{self.context}` is random on this task; go through `case.batches`")
        return self.batches[0]

    def _graded(self, values: Array) -> Array:
        return from_grid((values.shape, self._native.graded(list(values.flat))))

    def _options(self, params: ParamsLike | None, batch: Batch | None, depth: int | None) -> dict[str, Any]:
        self._uses_params |= params is None
        return {"params": params_spec(params), "batch": (batch or self._batch())._native, "depth": depth}


def case_of(native: _native.Case) -> Case:
    case = Case.__new__(Case)
    case._native, case._stored = native, {}
    return case


def _native_task(task: Task) -> _native.Task:
    if not isinstance(task, Task):
        raise InputError(f"a case needs one ictd.Task, not a {type(task).__name__}; ictd.tasks reads them")
    return task._native


def _fixed(values: Array) -> Array:
    values.flags.writeable = False
    return values


def _restored(task: Task, depth: int, context: str, params: Params) -> Case:
    return Case(task, depth=depth, context=context, params=params)
