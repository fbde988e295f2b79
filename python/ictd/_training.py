"""Training, what a checkpoint has learned, and the figures that are computed in floats."""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Unpack

import numpy as np

from . import _native
from ._display import Columns, Figure, PathLike, Shown, Table, record_columns
from ._errors import InputError
from ._monitor import Deferred, Reply, given
from ._native import Number
from ._network import Network, Runner
from ._params import Params, read_params
from ._specs import Free, Loss, Options, ParamsLike, ParamsOptions, TaskOptions, TasksLike, params_spec, split
from ._task import tasks_spec
from ._values import nearest_float


@dataclass(frozen=True, repr=False, eq=False)
class _Illustrated(Shown):
    notes: tuple[str, ...]
    """How the input was understood."""
    _gallery: Deferred[tuple[dict[str, Figure], str]]

    @property
    def figures(self) -> dict[str, Figure]:
        """The heat map of P and Q, the outputs beside batch TD's, and each measure as training went, by name."""
        return self._gallery.get()[0]

    @property
    def page(self) -> str:
        """All of it as one HTML page."""
        return self._gallery.get()[1]

    def _figures(self) -> Iterable[Figure]:
        return list(self.figures.values())[:1]


@dataclass(frozen=True, eq=False)
class Seed:
    """One trained seed."""

    seed: int
    status: Literal["trained", "failed", "diverged"]
    tasks: int
    """The tasks that it completed."""
    checkpoints: list[dict[str, Any]] = field(repr=False)
    """Its measures as training went."""
    params: Params = field(repr=False)
    """The last parameters that were finite."""
    _snapshots: Deferred[list[Params]] = field(repr=False)

    @property
    def snapshots(self) -> list[Params]:
        """θ at each checkpoint. A run with `out` has them in its folder instead."""
        return self._snapshots.get()


@dataclass(frozen=True, repr=False, eq=False)
class TrainResult(_Illustrated):
    """The seeds of a run. Training is in floats, so nothing here is certified."""

    seeds: tuple[Seed, ...]
    settings: dict[str, Any]
    summary: dict[str, Any]
    """The content of `summary.json`, with the `median` of each measure and the `baselines`."""
    table: Table
    history: Table
    """A row for each checkpoint of each seed."""
    remarks: str

    def columns(self) -> Columns:
        """The `history`, for pandas or matplotlib."""
        return self.history.columns()

    def _parts(self) -> Iterable[str | Table]:
        return [self.table, self.remarks, *self.notes]


@dataclass(frozen=True, repr=False, eq=False)
class Inspection(_Illustrated):
    """What parameters look like, and how near they are to batch TD. All of it is in floats."""

    params: Params | None
    """The matrices. A `Network` has none, and so none of the next five either."""
    alignment: float | None
    """cos(P, P^TD)·cos(Q, Q^TD), in a model in which θ^TD runs TD."""
    ictd_cosine: float | None
    """The same product for the nearest θ^TD(C), with any preconditioner C."""
    redundancy_removed: bool
    """Whether directions of P and Q that change no output were taken out first, as under one-hot features."""
    closest: str | None
    """The construction that is nearest."""
    layers: list[dict[str, Any]]
    comparison: dict[str, Any] | None
    """If there were tasks, the measures of the `given` model, of the `nearest` θ^TD(C), of `td`, of `zero`
    and of a log's `snapshots`."""
    table: Table | None
    """The comparison as a table."""
    latex: str
    text: str
    remarks: str

    def columns(self) -> Columns:
        """The measures of each snapshot of a log, or else of the given θ, θ^TD and θ = 0."""
        if self.comparison is None:
            raise InputError("there is no comparison; give `tasks`")
        rows: dict[Any, Any] = dict(enumerate(self.comparison["snapshots"]))
        rows = rows or {name: self.comparison[name] for name in ("given", "td", "zero")}
        keys = [key for key in self.comparison["given"] if not key.endswith(("_interval", "undecided"))]
        return record_columns([{"params": name, **{key: row.get(key) for key in keys}} for name, row in rows.items()])

    def __repr__(self) -> str:
        return "\n\n".join([self.text, *self.notes])

    def _parts(self) -> Iterable[str | Table]:
        return [self.table, self.remarks, *self.notes] if self.table else [self.text, *self.notes]


def train(
    preset: Literal["model", "trajectory"],
    *,
    seeds: int | None = None,
    seed: int | None = None,
    init: ParamsLike | None = None,
    tasks: TasksLike | None = None,
    held_out_tasks: TasksLike | None = None,
    out: PathLike | None = None,
    overwrite: bool = False,
    bare: bool = False,
    data: bool = False,
    **settings: Any,
) -> TrainResult:
    """Pretrains on a stream of tasks, and measures what emerges.

    Args:
        preset: The settings that the others depart from.
        seeds: How many seeds to train, in parallel; 1 by default.
        seed: The first of them; 0 by default.
        init: The parameters to start from, in place of random ones.
        tasks: The tasks to train on, in place of fresh random ones.
        held_out_tasks: The tasks of the measures. Of the task options, only `gamma` applies to them.
        out: A folder for the run. The same call goes on from it after an interruption.
        overwrite: Removes the run that the folder holds.
        bare: Leaves the titles and captions off the folder's figures.
        data: Writes each figure's numbers beside it.
        settings: Every other flag of `ictd train`, with underscores, such as `loss`, `depth`, `activation`, `chain`,
            `task_count`, `learning_rate` and `init_noise`.
    """
    arguments = given(locals())
    del arguments["preset"]
    # As in the program, `gamma` and `features` describe random tasks unless tasks are given.
    apart = ("activation", *(("gamma", "features") if tasks is None else ()))
    keys = [key for key in (*TaskOptions.__annotations__, *ParamsOptions.__annotations__) if key not in apart]
    of_held_out = {} if settings.get("gamma") is None else {"gamma": settings["gamma"]}
    of_params, of_tasks = split({key: settings.pop(key, None) for key in keys}, init=init, tasks=tasks)
    if isinstance(settings.get("gamma"), str):
        settings["gamma"] = Number(settings["gamma"]).exact
    arguments.update(
        settings=json.dumps({"preset": preset, **settings}, default=_plain),
        init=params_spec(init, of_params),
        tasks=tasks_spec(tasks, of_tasks),
        held_out_tasks=tasks_spec(held_out_tasks, of_held_out),
    )
    reply = Reply(_native.train, **arguments)
    body = reply.body

    def trained(matrices: dict[str, Any]) -> Params:
        return read_params({**matrices, "trained": body["trained"]})

    def read_seed(index: int, own: dict[str, Any]) -> Seed:
        snapshots = reply.later(f"snapshots {index}", lambda snapshots: list(map(trained, snapshots)))
        return Seed(**own["log"], params=trained(own["params"]), _snapshots=snapshots)

    return TrainResult(
        reply.notes,
        _gallery(reply),
        tuple(read_seed(index, own) for index, own in enumerate(body["seeds"])),
        body["settings"],
        body["summary"],
        Table(**body["table"]),
        Table(**body["history"]),
        "\n".join(body["remarks"]),
    )


def inspect(
    params: ParamsLike | Network,
    tasks: TasksLike | None = None,
    *,
    depth: int | None = None,
    context: str | None = None,
    loss: Loss | None = None,
    free: Free | None = None,
    samples: int | None = None,
    **options: Unpack[Options],
) -> Inspection:
    """Compares parameters with the known constructions and, on `tasks`, with batch TD at its best step.

    Every snapshot of a training log is scored. `tasks` may also be "cartpole". Under `trajectory:N`, `samples`
    contexts are drawn for each task. `depth` and `context` are by default those that the parameters were trained
    with. A `Network` needs `tasks`, and `depth` for the steps of batch TD. The other arguments are as in `neu`.
    """
    arguments = given(locals())
    of_params, of_tasks = split(options, params=params, tasks=tasks)
    arguments["tasks"] = tasks_spec(tasks, of_tasks)
    if isinstance(params, Network):
        return read_inspection(Runner(params, of_params).reply(_native.network_inspect, arguments))
    arguments["params"] = params_spec(params, of_params)
    return read_inspection(Reply(_native.inspect, **arguments))


def read_inspection(reply: Reply) -> Inspection:
    body = reply.body
    keys = ("alignment", "ictd_cosine", "redundancy_removed", "closest", "layers", "comparison")
    return Inspection(
        reply.notes,
        _gallery(reply),
        params=body["params"] and read_params(body["params"]),
        table=body["table"] and Table(**body["table"]),
        latex=body["latex"],
        text=body["text"],
        remarks="\n".join(body["remarks"]),
        **{key: body["outcome"][key] for key in keys},
    )


def plot_landscape(
    towards: ParamsLike | Sequence[ParamsLike],
    tasks: TasksLike,
    *,
    depth: int,
    from_: float | None = None,
    to: float | None = None,
    points: int | None = None,
    loss: Loss | None = None,
    context: str | None = None,
    free: Free | None = None,
    **options: Unpack[Options],
) -> Figure:
    """J and the MSVE on the line θ^TD + t·(θ − θ^TD), or on the plane towards a list of two θ.

    "random" or "random:seed=N" is a random direction. There are `points` positions, from `from_` to `to`, or
    by default from -1 to 1. The other arguments are as in `neu`.
    """
    arguments = given(locals())
    of_params, of_tasks = split(options, towards=towards, tasks=tasks)
    ends: Sequence[Any] = towards if isinstance(towards, list | tuple) else [towards]
    arguments.update(towards=[params_spec(end, of_params) for end in ends], tasks=tasks_spec(tasks, of_tasks))
    reply = Reply(_native.landscape, **arguments)
    return reply.figure(reply.body)


def plot_context(
    params: ParamsLike,
    tasks: TasksLike,
    *,
    depth: int | None = None,
    length: int | None = None,
    seed: int | None = None,
    **options: Unpack[Options],
) -> Figure:
    """The MSVE against the context length, with rewards whose values the features can represent.

    The longest context has `length` transitions, 40 by default.
    """
    of_params, of_tasks = split(options, params=params, tasks=tasks)
    inputs: dict[str, Any] = {"params": params_spec(params, of_params), "tasks": tasks_spec(tasks, of_tasks)}
    reply = Reply(_native.context_curve, depth=depth, length=length, seed=seed, **inputs)
    return reply.figure(reply.body)


def _gallery(reply: Reply) -> Deferred[tuple[dict[str, Figure], str]]:
    def read(body: dict[str, Any]) -> tuple[dict[str, Figure], str]:
        return {name: reply.figure(figure) for name, figure in body["figures"].items()}, body["page"]

    return reply.later("gallery", read)


def _plain(value: Any) -> Any:
    if isinstance(value, np.generic):
        return value.item()
    if not hasattr(value, "denominator"):
        raise InputError(f"a setting is a number or a name, and {value!r} is neither")
    return nearest_float(value)
