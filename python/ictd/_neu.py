"""The expected update Δ, its norm J and the value error."""

from __future__ import annotations

import math
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Unpack, cast

import numpy as np

from . import _native, _task
from ._display import Columns, Figure, Shown, Table, make_table, record_columns
from ._errors import Error, InputError, UndecidedError
from ._function import Function, OwnModel
from ._monitor import Deferred, Monitor, Reply, given, running
from ._network import Network, Runner
from ._params import construct
from ._specs import Arith, Depths, Free, Loss, Options, TasksLike, depth_list, params_spec, split
from ._values import Array, Estimate, Interval, Value, ends, from_json, matrices, objects, transposed

#: A result with this many rows shows its figure in a notebook.
_CURVE_ROWS = 4


@dataclass(frozen=True, eq=False, repr=False)
class NeuRow:
    """The result for one θ, context and depth.

    A number is a `Fraction` if it is exact, an `Interval` if it is certified, an `Estimate` if it is from
    samples and otherwise a float. Inside a claim it is a `Number`. An undecided row has None.
    """

    params: str
    context: str
    depth: int
    neu: Value | None
    """J = ‖Δ‖₁."""
    msve: Value | None
    """The mean squared value error."""
    certified: bool
    """Whether the numbers are exact or rigorously enclosed."""
    undecided: str | None
    """Why the samples give no interval that can be trusted, if they do not."""
    _updates: tuple[Deferred[Any], Deferred[Any]] | None

    @property
    def update(self) -> Any:
        """Δ as one array that unpacks into ΔP and ΔQ; for a function model, in the shape of its parameters;
        and for a `Network`, by the name of each parameter.

        It holds `Fraction`s if it is exact, `Number`s inside a claim, and otherwise the nearest floats.
        """
        return self._kept()[0].get()

    @property
    def update_values(self) -> Any:
        """Δ with entries of the same kind as J, so that certified ones have both ends."""
        return self._kept()[1].get()

    def __repr__(self) -> str:
        setting = f"params={self.params!r}, context={self.context!r}, depth={self.depth}"
        return f"NeuRow({setting}, neu={_cell(self.neu)}, msve={_cell(self.msve)}, certified={self.certified})"

    def _check_decided(self) -> None:
        if self.undecided:
            raise UndecidedError(
                f"undecided: {self.undecided}. Leave out `samples` to sum over every trajectory, "
                "or use more samples or fewer layers"
            )

    def _kept(self) -> tuple[Deferred[Any], Deferred[Any]]:
        self._check_decided()
        if self._updates is None:
            raise InputError("only the last row has kept its Δ; leave out `keep_updates`")
        return self._updates


@dataclass(frozen=True, repr=False, eq=False)
class NeuResult(Shown):
    """A `NeuRow` for each θ, each context and each depth, in that order. With just one, it stands for that row."""

    rows: tuple[NeuRow, ...]
    caption: str
    """What was evaluated, and how far the numbers can be trusted."""
    notes: tuple[str, ...]
    """How the input was understood."""
    _table: Deferred[Table]
    _figure: Deferred[Figure] | None

    @property
    def neu(self) -> Value:
        """J of the only row. It raises `UndecidedError` if that row is undecided."""
        return cast(Value, self._only().neu)

    @property
    def msve(self) -> Value:
        """The MSVE of the only row."""
        return cast(Value, self._only().msve)

    @property
    def update(self) -> Any:
        """Δ of the only row."""
        return self._only().update

    @property
    def update_values(self) -> Any:
        """Δ of the only row, with entries of the same kind as J."""
        return self._only().update_values

    @property
    def table(self) -> Table:
        """The rows as text, CSV or LaTeX."""
        return self._table.get()

    def figure(self) -> Figure:
        """J and the MSVE against depth, or against N if there are several contexts."""
        if self._figure is None:
            raise InputError("a result inside a claim has no figure; plot the `columns()`")
        return self._figure.get()

    def columns(self) -> Columns:
        """`params`, `context`, `depth`, `neu` and `msve`, with the ends of estimates, for pandas or matplotlib.

        The numbers of an undecided row are NaN.
        """
        is_sampled = any(row.undecided or isinstance(row.neu, Estimate) for row in self.rows)

        def record(row: NeuRow) -> dict[str, Any]:
            numbers = {"neu": row.neu, "msve": row.msve}
            if is_sampled:
                numbers |= {f"{key}_{end}": getattr(numbers[key], end, None) for key in numbers for end in ("lo", "hi")}
            setting = {"params": row.params, "context": row.context, "depth": row.depth}
            return setting | {key: math.nan if number is None else number for key, number in numbers.items()}

        return record_columns([record(row) for row in self.rows])

    def __getitem__(self, index: int) -> NeuRow:
        return self.rows[index]

    def __len__(self) -> int:
        return len(self.rows)

    def _only(self) -> NeuRow:
        if len(self.rows) > 1:
            raise InputError(f"the result has {len(self.rows)} rows; take one, as in result[-1], or use `columns()`")
        self.rows[0]._check_decided()
        return self.rows[0]

    def _parts(self) -> Iterable[str | Table]:
        reasons = [f"Depth {row.depth} is undecided: {row.undecided}." for row in self.rows if row.undecided]
        return [self.caption, self.table, *reasons, *self.notes]

    def _figures(self) -> Iterable[Figure]:
        try:
            return [self.figure()] if len(self.rows) >= _CURVE_ROWS else []
        except Error:
            return []


def neu(
    params: Any,
    tasks: TasksLike,
    *,
    depth: Depths | None = None,
    loss: Loss | None = None,
    context: str | Sequence[str] | None = None,
    free: Free | None = None,
    arith: Arith | None = None,
    digits: int | None = None,
    samples: int | None = None,
    seed: int | None = None,
    labels: str | Sequence[str] | None = None,
    keep_updates: bool | None = None,
    model: OwnModel | None = None,
    **options: Unpack[Options],
) -> NeuResult:
    """The expected update Δ of multi-task training, its norm J, and the value error.

    Inside a claim the results are `Number`s, in the arithmetic that ictd has chosen for the case.

    Args:
        params: A construction such as "td:step=1/2", a path, a mapping of arrays such as a `state_dict()`,
            or a PyTorch module that holds P and Q. A list of them is compared. For any other PyTorch or JAX
            model, give a `Network`.
        tasks: A family such as "boyan:count=10", a path, a `Task` or a list of them.
        depth: One depth or several. By default it is the one that the parameters were trained at.
        loss: The target of the update: "td" (the default), "mc", "n-step:N" or "lambda:X".
        context: "model", "trajectory:N", "trajectory:inf" or "path:S0,S1,…", or a list of them. By default it
            is the case's inside a claim, and otherwise the one that the parameters were trained under, or "model".
        free: The entries that J sums over: "all" (the default) or "sparse".
        arith: "certified" by default, or "f64" with `samples`.
        digits: The significant digits to certify; 10 by default.
        samples: Estimates from this many drawn trajectories for each task. A row whose samples give no
            interval that can be trusted is `undecided`.
        seed: The seed of the samples.
        labels: A name for each θ in tables and figures.
        keep_updates: If false, only the last row keeps its Δ, which saves memory.
        model: A function `model(params, prompt)` in NumPy that returns the value of the query of a `Prompt`.
            It is differentiated exactly. `params` is then a construction, or arrays in any mappings and lists.
    """
    request = given(locals(), depth=depth_list(depth), context=_several(context), labels=_several(labels))
    of_params, of_tasks = split(options, params=params, tasks=tasks)
    request["tasks"], inside = _task.tasks_spec(tasks, of_tasks), running.get()
    if isinstance(params, Network):
        runner = Runner(params, of_params | ({} if model is None else {"model": model}))
        return result_of(runner.reply(_native.network_neu, request), runner.by_name)
    if model is not None:
        is_named = isinstance(params, str | os.PathLike) or of_params
        function = Function(model, construct(params, **of_params) if is_named else params)
        request.update(params=None, model=function)
        if inside:
            return _inside_a_claim(inside, request, [(function.name, None)], function.shaped)
        return result_of(Reply(_native.function_neu, serial=True, **request), function.shaped)

    several = list(params) if isinstance(params, list | tuple) else [params]
    specs = [params_spec(one, of_params) for one in several]
    if inside:
        names = [one if isinstance(one, str) else f"θ {number}" for number, one in enumerate(several, 1)]
        return _inside_a_claim(inside, request, list(zip(names, specs, strict=True)), None)
    request["params"] = specs
    return result_of(Reply(_native.neu, **request))


def _several(option: Any) -> list[Any] | None:
    if isinstance(option, list | tuple) and not option:
        raise InputError("a list of contexts or labels is empty; give at least one, or leave it out")
    return None if option is None else list(option) if isinstance(option, list | tuple) else [option]


def result_of(reply: Reply, shaped: Callable[[Array], Any] | None = None) -> NeuResult:
    """The result that the library gave. For a model of the user's own, `shaped` arranges one row of entries as Δ."""
    rows = tuple(_row(reply, index, shaped) for index in range(len(reply.body["rows"])))
    table = reply.later("table", lambda body: Table(**body))
    return NeuResult(rows, reply.body["caption"], reply.notes, table, reply.later("figure", reply.figure))


def _row(reply: Reply, index: int, shaped: Callable[[Array], Any] | None) -> NeuRow:
    def read_floats(data: bytes) -> Any:
        return shaped(np.frombuffer(data).copy()) if shaped else _floats(data)

    def read_values(body: Any) -> Any:
        return shaped(objects(map(from_json, body))) if shaped else matrices(body)

    body, updates = reply.body["rows"][index], None
    if f"values {index}" in reply.views:
        floats = reply.later(f"floats {index}", read_floats)
        values = reply.later(f"values {index}", read_values) if body["certified"] else floats
        updates = (values if reply.body["arith"] == "exact" else floats, values)
    numbers = {key: from_json(body[key]) for key in ("neu", "msve")}
    return NeuRow(**{"undecided": None, **body, **numbers}, _updates=updates)


def _floats(data: bytes) -> Any:
    floats = np.frombuffer(data)
    start = 1 + int(floats[0])
    return np.array(transposed(floats[1:start].astype(int).tolist(), floats[start:]))


def _inside_a_claim(
    case: _native.Case,
    request: dict[str, Any],
    thetas: Sequence[tuple[str, Any]],
    shaped: Callable[[Array], Any] | None,
) -> NeuResult:
    """The rows in `Number`s, which are as precise as the claim's judge is. `thetas` has names and specs."""
    if request["samples"] is not None or request["arith"] == "f64":
        raise InputError('inside a claim every number is exact or certified; leave out `samples` and `arith="f64"`')
    # A function of the user's may have no use for a depth.
    depths = request["depth"] or ([1] if shaped else [])
    names = request["labels"] or [name for name, _ in thetas]
    if not (depths and thetas) or len(names) != len(thetas):
        raise InputError("inside a claim, give parameters and `depth`, as in depth=case.depth, and no spare `labels`")

    def row(name: str, params: Any, context: str, depth: int) -> NeuRow:
        options = request | {"params": params, "context": [context], "depth": [depth], "labels": None}
        norm, msve, shape, entries = _native.judged_neu(Monitor(), case, options)
        update = Deferred(lambda: shaped(objects(entries)) if shaped else transposed(shape, entries))
        return NeuRow(name, context, depth, norm, msve, True, None, (update, update))

    rows = tuple(
        row(name, params, context, depth)
        for name, (_, params) in zip(names, thetas, strict=True)
        for context in request["context"] or [case.context]
        for depth in depths
    )
    return NeuResult(rows, f"{', '.join(names)} (exact or certified)", (), Deferred(lambda: _table(rows)), None)


def _cell(value: Any) -> str:
    """A short fraction as it is, and any other exact or enclosed number by its ends."""
    if value is None:
        return "undecided"
    if isinstance(value, float | Estimate):
        return repr(value)
    lo, hi = value.bounds if isinstance(value, _native.Number) else ends(value)
    is_short = lo == hi and max(abs(lo.numerator), lo.denominator) < 10**15
    return str(lo) if is_short else repr(Interval(lo, hi)).replace("Interval(", "[").replace(")", "]")


def _table(rows: Sequence[NeuRow]) -> Table:
    cells = [[row.params, row.context, str(row.depth), _cell(row.neu), _cell(row.msve)] for row in rows]
    first = 0 if len({row.params for row in rows}) > 1 else 1
    return make_table(["θ", "context", "depth", "J", "MSVE"][first:], [line[first:] for line in cells])
