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
from ._judged import Found, OwnModel, Question
from ._monitor import Deferred, Reply, given, running
from ._params import construct
from ._specs import Arith, Depths, Free, Loss, Options, TasksLike, depth_list, params_spec, split
from ._values import Array, Estimate, Interval, Value, ends, from_json, matrices, nearest_float, objects, transposed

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
        """Δ as one array that unpacks into ΔP and ΔQ; for a model of your own, in the shape of its parameters.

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
            or a PyTorch module. A list of them is compared.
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
    inside = running.get()
    several = list(params) if isinstance(params, list | tuple) and model is None else [params]
    if model is None and inside is None:
        request.update(params=[params_spec(one, of_params) for one in several], tasks=_task.tasks_spec(tasks, of_tasks))
        return result_of(Reply(_native.neu, **request))

    contexts = request["context"] or [inside.context if inside else "model"]
    loss, free, digits = loss or "td", free or "all", 10 if digits is None else digits
    if samples is not None or arith not in (None, "certified", "exact") or not 1 <= digits <= 1000:
        raise InputError(
            "inside a claim, and with `model`, every number is exact or certified to 1 to 1000 `digits`; "
            'leave out `samples` and `arith="f64"`'
        )
    if loss not in ("td", "mc") or (model and free != "all"):
        raise InputError('`loss` is "td" or "mc", and every entry of a `model` of your own is free')
    if model is None:
        thetas: list[Any] = [params_spec(one, of_params) for one in several]
    elif callable(model):
        thetas = [construct(params, **of_params) if isinstance(params, str | os.PathLike) or of_params else params]
    else:
        raise InputError("`model` is a function of the parameters and a prompt; give a `Model`'s params as `params`")
    mixture = [tasks] if isinstance(tasks, _task.Task) and not of_tasks else _task.tasks(tasks, **of_tasks)
    # A function of the user's may have no use for a depth.
    depths = depth_list(depth) or ([1] if model else [])
    if not (depths and contexts and thetas):
        raise InputError("inside a claim, give parameters, a context and `depth`, as in depth=case.depth")
    names = [
        getattr(model, "__name__", one if isinstance(one, str) else f"θ {number}" if several[1:] else "the given θ")
        for number, one in enumerate(several, 1)
    ]
    rows = tuple(
        _judged_row(name, Question(one, model, mixture, layers, shown, loss, free), arith == "exact", digits)
        for name, one in zip(names, thetas, strict=True)
        for shown in contexts
        for layers in depths
    )
    trust = "exact" if arith == "exact" else "exact or certified"
    caption = f"{', '.join(names)} on {len(mixture)} task{'s' * (len(mixture) > 1)}, {loss.upper()} loss ({trust})"
    return NeuResult(rows, caption, (), Deferred(lambda: _table(rows)), None)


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


def _judged_row(name: str, question: Question, is_exact: bool, digits: int) -> NeuRow:
    inside = running.get()
    found: Found = question.under(inside) if inside else question.settled(exact=is_exact, digits=digits)
    shown: Callable[[_native.Number], Any] = (
        (lambda number: number) if inside else (lambda number: number.exact if is_exact else Interval(*number.bounds))
    )
    values = Deferred(lambda: found.shaped(objects(map(shown, found.update))))
    floats = Deferred(lambda: found.shaped(np.array([nearest_float(shown(entry)) for entry in found.update])))
    updates = (values if inside or is_exact else floats, values)
    return NeuRow(name, question.context, question.depth, shown(found.neu), shown(found.msve), True, None, updates)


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
