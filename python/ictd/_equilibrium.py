"""Where training ends at a fixed depth."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path
from typing import Any, Literal, Unpack

import numpy as np

from . import _native
from ._display import Columns, Figure, PathLike, Shown, Table, read_figure, record_columns
from ._errors import InputError
from ._monitor import Deferred, Reply
from ._params import Params, read_params
from ._specs import Depths, Loss, Options, ParamsLike, TasksLike, depth_list, params_spec, split
from ._task import tasks_spec
from ._values import Array, Interval, from_json


@dataclass(frozen=True, eq=False)
class Equilibrium:
    """A certified zero of Δ, or the failure to prove one."""

    depth: int
    verdict: Literal["stable", "unstable", "undecided"]
    reason: str | None
    """Why it is undecided."""
    blocks: tuple[Interval, ...] | None
    """a, b, c and e, the multiples of I in the blocks of Q."""
    msve: Interval | None
    td_msve: Interval | None
    """The MSVE of θ^TD at this depth."""
    alignment: float | None
    eigenvalues: Array = field(repr=False)
    """The Jacobian's, in floats. The verdict does not rest on them."""
    radius: Fraction | None = field(repr=False)
    """Exactly one zero is this near to `params` in every free entry."""
    params: Params | None = field(repr=False)
    share: float
    """The share of the starts that ended here."""
    details: dict[str, Any] = field(repr=False)
    """All that the program prints as JSON."""


@dataclass(frozen=True, repr=False, eq=False)
class EquilibriaResult(Shown):
    """Where the starts ended, in the order of the depths. There may be equilibria that no start reached."""

    equilibria: tuple[Equilibrium, ...]
    heading: str
    table: Table
    remarks: str
    certificate: str | None
    """The text of the certificate, if any zero was proved."""
    flows: dict[int, Figure]
    """The flow at each depth, if `flow` was asked for."""
    notes: tuple[str, ...]
    _figure: Deferred[Figure]

    def figure(self) -> Figure:
        """The alignment and the MSVE against depth."""
        return self._figure.get()

    def columns(self) -> Columns:
        """The table as floats, for pandas or matplotlib."""
        keys = ("depth", "verdict", "alignment", "msve", "td_msve", "share")
        return record_columns(
            [
                {key: getattr(own, key) for key in keys} | dict(zip("abce", own.blocks or [None] * 4, strict=True))
                for own in self.equilibria
            ]
        )

    def save(self, path: PathLike) -> None:
        """Writes the certificate, which `replay` checks and every function takes as parameters."""
        Path(path).write_text(self._proved(), "utf-8")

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
    loss: Loss = "td",
    context: str = "model",
    free: Literal["blocks", "sparse"] = "blocks",
    from_: ParamsLike | None = None,
    starts: int | None = None,
    scale: float = 0.5,
    seed: int = 0,
    flow: bool = False,
    **options: Unpack[Options],
) -> EquilibriaResult:
    """Finds where the expected training flow ends, and proves with enclosures whether that point attracts.

    Args:
        tasks: The mixture. Each task stands for all the signed permutations of its features.
        depth: One depth or several.
        loss: The target of the update.
        context: What the Transformer is shown.
        free: The entries that move: Q's four blocks, or all the sparse ones.
        from_: Where the flow starts, in place of θ^TD.
        starts: A number of random starts, around `from_` or else around Q = 0.
        scale: The standard deviation of each coordinate of a random start.
        seed: The seed of the random starts.
        flow: Also draws the flow at each depth.
    """
    of_params, of_tasks = split(options, from_=from_, tasks=tasks)
    reply = Reply(
        _native.equilibrium,
        tasks=tasks_spec(tasks, of_tasks),
        depth=depth_list(depth),
        loss=loss,
        context=context,
        free=free,
        from_=params_spec(from_, of_params),
        starts=starts,
        scale=scale,
        seed=seed,
        flow=flow,
    )
    body = reply.body
    return EquilibriaResult(
        tuple(map(_equilibrium, body["equilibria"], body["params"])),
        body["heading"],
        Table(**body["table"]),
        "\n".join(body["remarks"]),
        body["certificate"],
        {depth: read_figure(figure) for depth, figure in body["flows"]},
        reply.notes,
        reply.later("figure", read_figure),
    )


def _equilibrium(body: dict[str, Any], params: dict[str, Any] | None) -> Equilibrium:
    return Equilibrium(
        blocks=body["blocks"] and tuple(map(from_json, body["blocks"])),
        eigenvalues=np.array([complex(value["re"], value["im"]) for value in body["eigenvalues"]]),
        params=None if params is None else read_params(params),
        share=body["starts"]["share"],
        details=body,
        **{key: body[key] for key in ("depth", "verdict", "reason", "alignment")},
        **{key: from_json(body[key]) for key in ("msve", "td_msve", "radius")},
    )
