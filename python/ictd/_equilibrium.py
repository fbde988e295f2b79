"""Where training ends at a fixed depth."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, Literal, Unpack

import numpy as np

from . import _files, _native
from ._display import Columns, Figure, PathLike, Shown, Table, record_columns
from ._errors import InputError
from ._monitor import Deferred, Reply, given
from ._params import Params, read_params
from ._specs import Depths, Loss, Options, ParamsLike, TasksLike, depth_list, params_spec, split
from ._task import tasks_spec
from ._values import Array, Interval, from_json


@dataclass(frozen=True, eq=False)
class Equilibrium:
    """A certified zero of Δ, or the failure to prove one."""

    depth: int
    verdict: Literal["stable", "unstable", "undecided"]
    """Whether it attracts the flow in which P's corner moves too, at the scale at which that corner is 1."""
    reason: str | None
    """Why it is undecided."""
    blocks: tuple[Interval, ...] | None
    """a, b, c and e, the multiples of I in the blocks of Q. Under `states`, a′ + γc′, b′ + γe′ and p + γp′ follow."""
    msve: Interval | None
    td_msve: Interval | None
    """The MSVE of θ^TD at this depth."""
    more_layers: Literal["help", "hurt", "diverge", "undecided"] | None
    """What layers without end do to the MSVE: it tends to a lower limit, or to a higher one, or is unbounded."""
    rate: Interval | None
    """The largest spectral radius of the recursion that the layers run on any task."""
    limit_msve: Interval | None
    """The limit of the MSVE, if the outputs converge."""
    alignment: float | None
    """cos(P, P^TD)·cos(Q, Q^TD)."""
    ictd_cosine: float | None
    """The same product of cosines with the nearest θ^TD(C), for any matrix C."""
    eigenvalues: Array = field(repr=False)
    """Those of the flow's Jacobian, in floats. The verdict does not rest on them."""
    radius: Fraction | None = field(repr=False)
    """The zero is this near to `params` in every entry."""
    params: Params | None = field(repr=False)
    share: float
    """The share of the starts that ended here."""
    details: dict[str, Any] = field(repr=False)
    """All that the program prints as JSON."""


@dataclass(frozen=True, repr=False, eq=False)
class EquilibriaResult(Shown):
    """Where the starts ended, in the order of the depths. There may be equilibria that no start reached."""

    equilibria: tuple[Equilibrium, ...]
    block_names: tuple[str, ...]
    """The name of each number in an equilibrium's `blocks`."""
    heading: str
    table: Table
    remarks: str
    certificate: str | None
    """The text of the certificate, if any zero was proved."""
    flows: dict[int, Figure]
    """The flow at each depth, if `flow` was asked for."""
    notes: tuple[str, ...]
    _figure: Deferred[Figure]
    _inputs: tuple[str, ...]

    def figure(self) -> Figure:
        """The likeness to θ^TD and the MSVE against depth."""
        return self._figure.get()

    def columns(self) -> Columns:
        """The table as floats, for pandas or matplotlib."""
        keys = ("depth", "verdict", "alignment", "msve", "td_msve", "share", "ictd_cosine", "rate", "limit_msve")
        unproved = [None] * len(self.block_names)
        return record_columns(
            [
                {key: getattr(own, key) for key in keys}
                | dict(zip(self.block_names, own.blocks or unproved, strict=True))
                for own in self.equilibria
            ]
        )

    def save(self, path: PathLike) -> None:
        """Writes the certificate, which `replay` checks and every function takes as parameters."""
        _files.save(path, self._proved(), ["json"], self._inputs)

    def __getitem__(self, index: int) -> Equilibrium:
        return self.equilibria[index]

    def __len__(self) -> int:
        return len(self.equilibria)

    def _proved(self) -> str:
        if self.certificate is None:
            raise InputError("no zero was proved, so there is no certificate")
        return self.certificate

    def _parts(self) -> Iterable[str | Table]:
        return [self.heading, self.table, self.remarks, *self.notes]

    def _figures(self) -> Iterable[Figure]:
        return self.flows.values()


def equilibrium(
    tasks: TasksLike,
    *,
    depth: Depths,
    loss: Loss | None = None,
    context: str | None = None,
    symmetry: Literal["signs", "states"] | None = None,
    free: Literal["blocks", "sparse"] | None = None,
    from_: ParamsLike | None = None,
    starts: int | None = None,
    scale: float | None = None,
    seed: int | None = None,
    flow: bool = False,
    **options: Unpack[Options],
) -> EquilibriaResult:
    """Finds where the expected training flow ends, and proves with enclosures whether that point attracts.

    An option that is None has the default of `ictd equilibrium`.

    Args:
        tasks: The mixture. Each task stands for all its relabellings under `symmetry`.
        depth: One depth or several.
        loss: The target of the update.
        context: What the Transformer is shown.
        symmetry: `signs` for the signed permutations of the features, or `states` for the relabellings of states
            with one-hot features.
        free: The entries that move besides P's corner: the blocks, or all the sparse ones.
        from_: Where the flow starts, in place of θ^TD.
        starts: A number of random starts, around `from_` or else around Q = 0.
        scale: The standard deviation of each coordinate of a random start.
        seed: The seed of the random starts.
        flow: Also draws the flow at each depth.
    """
    arguments = given(locals(), depth=depth_list(depth), scale=None if scale is None else float(scale))
    of_params, of_tasks = split(options, from_=from_, tasks=tasks)
    arguments |= {"tasks": tasks_spec(tasks, of_tasks), "from_": params_spec(from_, of_params)}
    reply = Reply(_native.equilibrium, **arguments)
    body = reply.body
    return EquilibriaResult(
        tuple(_equilibrium(*pair, reply.inputs) for pair in zip(body["equilibria"], body["params"], strict=True)),
        tuple(body["block_names"]),
        body["heading"],
        Table(**body["table"]),
        "\n".join(body["remarks"]),
        body["certificate"],
        {depth: reply.figure(figure) for depth, figure in body["flows"]},
        reply.notes,
        reply.later("figure", reply.figure),
        reply.inputs,
    )


def _equilibrium(body: dict[str, Any], params: dict[str, Any] | None, inputs: tuple[str, ...]) -> Equilibrium:
    deeper = body["more_layers"] or {}
    return Equilibrium(
        more_layers=deeper.get("effect"),
        rate=from_json(deeper.get("rate")),
        limit_msve=from_json(deeper.get("msve")),
        blocks=body["blocks"] and tuple(map(from_json, body["blocks"])),
        eigenvalues=np.array([complex(value["re"], value["im"]) for value in body["eigenvalues"]]),
        params=None if params is None else read_params(params, inputs),
        share=body["starts"]["share"],
        details=body,
        **{key: body[key] for key in ("depth", "verdict", "reason", "alignment", "ictd_cosine")},
        **{key: from_json(body[key]) for key in ("msve", "td_msve", "radius")},
    )
