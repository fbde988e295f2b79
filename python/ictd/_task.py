"""Tasks: Markov reward processes with features and a query distribution."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, Unpack

from . import _gymnasium, _native
from ._arrays import named_arrays
from ._display import Columns, PathLike, Shown, Table, record_columns
from ._errors import InputError
from ._exact import from_grid
from ._monitor import Monitor, Reply
from ._specs import Arith, TaskOptions, TasksLike, spec_text, split, task_options
from ._values import Array, from_json, objects


class Task:
    """One exact task, from the keys of a task file.

    Arrays may be those of NumPy, PyTorch or JAX, sparse matrices or nested lists. They are taken at their
    exact binary values, but a float that is typed by itself or in a list is the decimal that it shows.

    The properties hold `Fraction`s, or `Number`s in the task of a `Case`. They cannot be changed.

    Args:
        gamma: The discount, from 0 to 1.
        transitions: m×m, or action×state×state for an MDP.
        rewards: One for each state; or for each state and action, or each transition.
        steps: In place of those two, a row (state, next state, probability, reward) for each thing that can
            happen; for an MDP, (state, action, next state, probability, reward).
        features: m×d. They are one-hot by default.
        query: "stationary" (the default), "uniform", "state:N" or a distribution.
        weight: Its share of a mixture, before the shares are divided by their sum.
        policy: For an MDP: "uniform", an action for each state, or state×action probabilities.
        pair_features: For an MDP, the features of its state-action pairs.
        layout: The order of the axes of an MDP's transitions, where their shape does not settle it.
        normalize: Divides each row of probabilities by its sum, however far that is from 1.
    """

    def __init__(
        self,
        *,
        gamma: Any,
        transitions: Any = None,
        rewards: Any = None,
        steps: Any = None,
        features: Any = None,
        query: Any = None,
        weight: Any = None,
        policy: Any = None,
        pair_features: Any = None,
        layout: Literal["ass", "sas", "ssa"] | None = None,
        normalize: bool = False,
    ) -> None:
        keys = {"gamma": gamma, "transitions": transitions, "rewards": rewards, "features": features, "query": query}
        keys.update(steps=steps, weight=weight, policy=policy, pair_features=pair_features)
        source = {"arrays": named_arrays(keys), "layout": layout, "normalize": normalize}
        read = _native.read_tasks(Monitor(), {"tasks": source})
        if len(read) > 1:
            raise InputError("an MDP needs a `policy`; for one task for each deterministic policy, use ictd.tasks")
        self._hold(read[0], False)

    @classmethod
    def from_gymnasium(
        cls, env: Any, *, gamma: Any, policy: Any = "uniform", query: Any = "uniform", features: Any = None
    ) -> Task:
        """The task of a policy in a tabular environment, such as FrozenLake, CliffWalking or Taxi.

        If episodes terminate, they do so in one more state, the last, which is absorbing and has no reward.
        Arrays with a row for each of the environment's states get a row of zeros for it. A time limit is
        not modelled. A probability or a reward within rounding of a short fraction, such as 1/3, is that
        fraction. `query` may also be "initial", for the environment's distribution of first states.

        Each step keeps its own reward. A wrapper or an option that may change the rewards or the dynamics is
        refused, as the environment's table does not show what it does.
        """
        return cls(gamma=gamma, **_gymnasium.keys(env, policy=policy, query=query, features=features))

    @property
    def states(self) -> int:
        """The number of states, m."""
        return self._native.sizes[0]

    @property
    def dimension(self) -> int:
        """The number of features, d."""
        return self._native.sizes[1]

    @property
    def gamma(self) -> Any:
        """The discount."""
        return self._part("gamma")[0, 0]

    @property
    def weight(self) -> Any:
        """Its share of a mixture."""
        return self._part("weight")[0, 0]

    @property
    def transitions(self) -> Array:
        """T, m×m. For an MDP, it is that under the policy."""
        return self._part("transitions")

    @property
    def rewards(self) -> Array:
        """r, the expected reward on leaving each state."""
        return self._part("rewards")[:, 0]

    @property
    def steps(self) -> Array:
        """A row (state, next state, probability, reward) for each thing that can happen."""
        return self._part("steps")

    @property
    def features(self) -> Array:
        """Φ, m×d."""
        return self._part("features")

    @property
    def query(self) -> Array:
        """μ, the distribution of the query state."""
        return self._part("query")[:, 0]

    @property
    def values(self) -> Array:
        """v = r + γTv, exactly. For a large task, use `solve`, which is certified."""
        return self._part("values")[:, 0]

    def solve(self, *, arith: Arith | None = None, digits: int = 10) -> Solution:
        """The values and the stationary distribution: by default exact up to 30 states, and certified beyond."""
        (body,) = Reply(_native.solve_tasks, tasks=tasks_spec(self), arith=arith, digits=digits).body
        values, stationary = (body[key] and objects(map(from_json, body[key])) for key in ("values", "stationary"))
        return Solution(values, stationary, body["arith"], body["heading"], Table(**body["table"]))

    def __eq__(self, other: object) -> bool:
        return self._native == other._native if isinstance(other, Task) else NotImplemented

    def __hash__(self) -> int:
        return hash((self.states, self.dimension, self.gamma))

    def __reduce__(self) -> tuple[Any, ...]:
        return wrapped, (self._native, self._has_numbers)

    def __repr__(self) -> str:
        return f"<Task with {self.states} states, d = {self.dimension}, γ = {self.gamma}>"

    def _hold(self, native: _native.Task, has_numbers: bool) -> None:
        self._native, self._has_numbers = native, has_numbers
        self._parts: dict[str, Array] = {}

    def _part(self, name: str) -> Array:
        if name not in self._parts:
            part = from_grid(self._native.part(Monitor(), name))
            if not self._has_numbers:
                part = objects((entry.exact for entry in part.flat), part.shape)
            part.flags.writeable = False
            self._parts[name] = part
        return self._parts[name]


@dataclass(frozen=True, repr=False, eq=False)
class Solution(Shown):
    """The values of a task."""

    values: Array
    stationary: Array | None
    """The stationary distribution, if it is unique."""
    arith: Arith
    heading: str
    table: Table

    def columns(self) -> Columns:
        """`value` and `stationary` for each state, as floats."""
        shares = [None] * len(self.values) if self.stationary is None else self.stationary
        return record_columns([{"value": v, "stationary": s} for v, s in zip(self.values, shares, strict=True)])

    def _parts(self) -> Iterable[str | Table]:
        return self.heading, self.table


def tasks(source: TasksLike, **options: Unpack[TaskOptions]) -> list[Task]:
    """Every task of a family, a file or a mapping. An MDP with no policy gives one for each deterministic policy.

    Other functions take a family or a file as it is, and then never hold all of its tasks at once.
    """
    given = tasks_spec(source, split(options, params=None, tasks=source)[1])
    return [wrapped(native) for native in _native.read_tasks(Monitor(), {"tasks": given})]


def save_tasks(
    source: TasksLike, path: PathLike, *, keep_actions: bool = False, **options: Unpack[TaskOptions]
) -> None:
    """Writes tasks exactly, as JSON. With `keep_actions`, one from an MDP is written as that MDP and its policy."""
    given = tasks_spec(source, split(options, params=None, tasks=source)[1])
    Reply(_native.solve_tasks, tasks=given, show=0, out=path, keep_actions=keep_actions)


def wrapped(native: _native.Task, has_numbers: bool = False) -> Task:
    task = Task.__new__(Task)
    task._hold(native, has_numbers)
    return task


def tasks_spec(source: TasksLike | None, options: Mapping[str, Any] | None = None) -> dict[str, Any] | None:
    """What the native module makes a `TasksSpec` from."""
    if source is None:
        return None
    texts = task_options(options or {})
    if isinstance(source, str | os.PathLike):
        return {"text": spec_text(source), **texts}
    if isinstance(source, Mapping):
        if "tasks" in source:
            for key in source.keys() - {"tasks", "format", "version"}:
                raise InputError(f"`{key}` stands beside `tasks`; put it in each task, or give it as a keyword")
            return tasks_spec(source["tasks"], options)
        return {"arrays": named_arrays(source), **texts}
    if isinstance(source, Task):
        return {"given": [source._native], **texts}
    items = list(source) if isinstance(source, Iterable) else [source]
    if not all(isinstance(item, Task | Mapping) for item in items):
        raise InputError(
            'tasks must be a family such as "boyan", a path, an ictd.Task, a mapping with the keys of one, or a '
            "list of the last two; for an environment, use ictd.Task.from_gymnasium"
        )
    read = ([item] if isinstance(item, Task) and not options else tasks(item, **(options or {})) for item in items)
    return {"given": [task._native for some in read for task in some]}
