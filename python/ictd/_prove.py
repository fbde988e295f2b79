"""Theorems about the forward pass, proved for every size and depth."""

from __future__ import annotations

import inspect
import json
import textwrap
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path
from typing import Any, Literal, Unpack

from . import _native
from ._display import Shown, Table
from ._errors import InputError
from ._files import PathLike
from ._model import Blocks, Model
from ._monitor import Monitor, Reply
from ._prove_symbols import Symbol, Symbols, formula, located, users_frame, users_line
from ._specs import Options, ParamsLike, TasksLike, params_spec, split
from ._task import tasks_spec
from ._values import Interval, Value, from_json, objects


@dataclass(kw_only=True, eq=False)
class Runs:
    """What a theorem says: with these matrices, the forward pass runs this algorithm.

    A statement and its failures call a formula by the name of the local variable that holds it here.
    """

    P: Blocks | Sequence[Blocks]
    """The blocks that are not 0, as for `Model.params`. With several heads, give a list."""
    Q: Blocks | Sequence[Blocks]
    """Likewise."""
    step: Mapping[str, Any] = field(default_factory=dict)
    """The value of each state after one step. A state that is left out stays as it is."""
    context: Mapping[str, Any] = field(default_factory=dict)
    """What blocks hold in the context, with a row for each column. Any other keeps what the layout gave it."""
    query: Mapping[str, Any] = field(default_factory=dict)
    """What blocks hold in the query."""

    def __post_init__(self) -> None:
        self._line = users_line()
        variables = users_frame().f_locals.items()
        self._names = {name: own for name, own in variables if isinstance(own, Symbol) and not name.startswith("_")}

    def _theorem(self, draft: _native.Draft, **about: Any) -> _native.Theorem:
        for name, symbol in self._names.items():
            draft.define(name, formula(symbol))
        parts = {key: self._blocks(key, draft.heads) for key in ("P", "Q")}
        parts |= {key: self._values(key) for key in ("step", "context", "query")}
        with located(self._line):
            return draft.finish(parts | about)

    def _blocks(self, key: str, count: int) -> list[Any]:
        heads = getattr(self, key)
        heads = heads if isinstance(heads, list | tuple) else [heads]
        if len(heads) != count or not all(isinstance(head, Mapping) for head in heads):
            raise InputError(f"{self._line}: give `{key}` a mapping for each head, of which the model has {count}")
        blocks = [(index, place, value) for index, head in enumerate(heads) for place, value in head.items()]
        for _, place, _ in blocks:
            if not (isinstance(place, tuple) and [type(name) for name in place] == [str, str]):
                raise InputError(f"{self._line}: `{key}` has the key {place!r}; give (row block, column block)")
        return [(index, *place, formula(value, self._line)) for index, place, value in blocks]

    def _values(self, key: str) -> list[Any]:
        values = getattr(self, key)
        if not (isinstance(values, Mapping) and all(isinstance(name, str) for name in values)):
            raise InputError(f"{self._line}: give `{key}` a mapping from names to formulas")
        return [(name, formula(value, self._line)) for name, value in values.items()]


@dataclass(frozen=True, repr=False, eq=False)
class Theorem(Shown):
    """A statement about the forward pass, which `theorem` makes and `prove` decides. It shows itself in full."""

    name: str
    _held: _native.Theorem

    def _parts(self) -> Iterable[str | Table]:
        return [self._held.statement(Monitor())]


@dataclass(frozen=True)
class Leftover:
    """A part of the prompt at which an identity of the induction fails."""

    identity: Literal["start", "step"]
    block: str
    row: int | None
    """The row, in a block of several rows whose number is fixed."""
    column: Literal["context", "query"]
    heads: tuple[int, ...]
    """The heads that add some of the terms. If there are none, the theorem alone has them."""
    terms: str
    """What the Transformer has, less what the theorem says."""
    text: str = field(repr=False)


@dataclass(frozen=True)
class Mismatch:
    """An entry of the prompt that is certainly not what the theorem says."""

    depth: int
    block: str
    row: int
    column: int | None
    """Its column of the context, or None for the query."""
    held: Fraction | Interval
    """What the Transformer holds there after `depth` layers."""
    claimed: Fraction | Interval
    """What the theorem says."""


@dataclass(frozen=True, repr=False, eq=False)
class Counterexample(Shown):
    """A case in exact numbers on which a theorem is false."""

    dimension: int
    length: int
    """N, the number of the context's columns."""
    depth: int
    values: dict[str, Any]
    """The fractions of each input and parameter, by name. One that each layer has for itself is a list."""
    mismatch: Mismatch
    text: str
    _held: _native.Proof

    def replay(self) -> Mismatch | None:
        """Runs the literal forward pass and the algorithm again, and gives the first entry at which they differ."""
        body = json.loads(self._held.replay())
        return _mismatch(body) if body else None

    def _parts(self) -> Iterable[str | Table]:
        return [self.text]


@dataclass(frozen=True, repr=False, eq=False)
class Proof(Shown):
    """What became of a theorem. It is true only if the verdict is "proved"."""

    name: str
    verdict: Literal["proved", "refuted", "undecided"]
    reason: str
    statement: str
    """The theorem in full, with all that it assumes."""
    leftovers: tuple[Leftover, ...]
    """Where the induction fails."""
    witness: Counterexample | None
    """The case on which a refuted theorem is false."""
    text: str
    _held: _native.Proof

    @property
    def latex(self) -> str:
        """A proved theorem and its induction, for a paper that loads `amsmath` and `amsthm`."""
        return self._held.latex()

    def save_lean(self, folder: PathLike) -> Path:
        """Writes a Lake project in which Lean checks a proved theorem, and gives the path of its statement."""
        return self._held.save_lean(folder)

    def __bool__(self) -> bool:
        return self.verdict == "proved"

    def _parts(self) -> Iterable[str | Table]:
        return [self.text]


@dataclass(frozen=True, repr=False, eq=False)
class Explanation(Shown):
    """What a layer does, as formulas."""

    text: str
    latex: str
    algorithm: str | None = None
    """For parameters, the name of the built-in theorem whose algorithm all layers run or are close to."""
    layers: tuple[dict[str, Any], ...] = ()
    """For parameters, each run of equal layers, as `ictd explain --json` gives it."""
    msve: dict[str, Value | None] | None = None
    """With tasks, the MSVE of the "given" parameters, of their "fitted" form and of the "named" algorithm."""

    def _parts(self) -> Iterable[str | Table]:
        return [self.text]


def theorem(
    model: Model | ParamsLike, *, context: Literal["any", "path"] = "any"
) -> Callable[[Callable[[Symbols], Runs]], Theorem]:
    """Makes a theorem of a function that takes `Symbols` and returns `Runs`. The function is run once, at once.

    Args:
        model: A `Model`, or a construction such as "td-lambda:lambda=1/2", whose layout and heads are taken.
        context: "any" for any weights, or "path" for weights that sum to 1.
    """
    if inspect.isfunction(model):
        raise InputError("give the model, as in `@ictd.theorem(model)`")

    def state(function: Callable[[Symbols], Runs]) -> Theorem:
        draft, name = _draft(model), getattr(function, "__name__", "theorem")
        runs = function(Symbols(draft))
        if not isinstance(runs, Runs):
            raise InputError(f"`{name}` returns {type(runs).__name__}; return `ictd.Runs`")
        summary = (function.__doc__ or "") if inspect.isroutine(function) else ""
        return Theorem(
            name, runs._theorem(draft, name=name, summary=summary, source=_source(function), contexts=context)
        )

    return state


def prove(theorem: Theorem | str) -> Proof:
    """Proves a theorem for every size and depth, or says where its induction fails and looks for a counterexample.

    Args:
        theorem: What `ictd.theorem` made, or the name of a built-in construction.

    >>> prove("td").verdict
    'proved'
    """
    if not isinstance(theorem, Theorem | str):
        raise InputError("give a function that has `@ictd.theorem(model)` above it, or the name of a construction")
    native = (_native.Theorem(theorem) if isinstance(theorem, str) else theorem._held).prove(Monitor())
    reply = json.loads(native.json())
    body = reply["proof"]
    return Proof(
        leftovers=tuple(Leftover(**own | {"heads": tuple(own["heads"])}) for own in body["leftovers"]),
        witness=body["witness"] and _witness(body["witness"], reply["witness_text"], native),
        text=reply["text"],
        _held=native,
        **{key: body[key] for key in ("name", "verdict", "reason", "statement")},
    )


def explain(
    subject: Model | Theorem | ParamsLike,
    tasks: TasksLike | None = None,
    *,
    P: Blocks | Sequence[Blocks] | None = None,
    Q: Blocks | Sequence[Blocks] | None = None,
    depth: int | None = None,
    context: str | None = None,
    samples: int | None = None,
    tolerance: Any = None,
    **options: Unpack[Options],
) -> Explanation:
    """Writes what one layer does to each block as formulas. For parameters, it also names the algorithm if it can.

    Args:
        subject: A `Model` with `P` and `Q`; a theorem, of which only P and Q are read; or any parameters.
        tasks: For parameters, tasks on which to compare their MSVE with that of their fit.
        P: For a model, the blocks as for `Model.params`.
        Q: Likewise.
        depth: The layers for the MSVE, by default those that the file records.
        context: The context for the MSVE, by default the one that the file records, or "model".
        samples: Estimates the MSVE from this many trajectories for each task.
        tolerance: A fitted part is dropped if it is at most this share of the largest multiple of I in its matrix.
    """
    settings = {"depth": depth, "context": context, "samples": samples, "tolerance": tolerance}
    if (P is not None, Q is not None) != (isinstance(subject, Model),) * 2:
        raise InputError("give `P` and `Q` with a `Model`, and with nothing else")
    if not isinstance(subject, Model | Theorem):
        of_params, of_tasks = split(options, params=subject, tasks=tasks)
        inputs: dict[str, Any] = {"params": params_spec(subject, of_params), "tasks": tasks_spec(tasks, of_tasks)}
        return _of_params(Reply(_native.explain, **inputs | settings).body)
    if tasks is not None or options or any(value is not None for value in settings.values()):
        raise InputError("tasks and their options go with parameters; make some with `Model.params`")
    if isinstance(subject, Model):
        runs = Runs(P=P or {}, Q=Q or {})
        subject = theorem(subject)(lambda _: runs)
    return Explanation(*subject._held.explain(Monitor()))


def _draft(model: Model | ParamsLike) -> _native.Draft:
    if isinstance(model, Model):
        nothing: list[Blocks] = [{}] * len(model.heads)
        model = model.params(1, P=nothing, Q=nothing)
    return _native.Draft(params_spec(model))


def _source(function: Callable[..., Any]) -> str | None:
    try:
        return textwrap.dedent(inspect.getsource(function))
    except (OSError, TypeError):
        return None


def _mismatch(body: dict[str, Any]) -> Mismatch:
    return Mismatch(**body | {key: from_json(body[key]) for key in ("held", "claimed")})


def _witness(body: dict[str, Any], text: str, native: _native.Proof) -> Counterexample:
    values: dict[str, Any] = {}
    for own in body["assignments"]:
        array = objects(map(from_json, own["entries"]), own["shape"])[()]
        values[own["name"]] = array if own["layer"] is None else [*values.get(own["name"], ()), array]
    sizes = {key: body[key] for key in ("dimension", "length", "depth")}
    return Counterexample(**sizes, values=values, mismatch=_mismatch(body["mismatch"]), text=text, _held=native)


def _of_params(body: dict[str, Any]) -> Explanation:
    layers, msve = body["outcome"]["layers"], body["outcome"]["msve"]
    names = {own["algorithm"] and own["algorithm"]["theorem"] for own in layers}
    values = msve and {key: from_json(msve[key]) for key in ("given", "fitted", "named") if key in msve}
    return Explanation(body["text"], body["latex"], names.pop() if len(names) == 1 else None, tuple(layers), values)
