"""What happens as the depth grows."""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any, Literal, Unpack

from . import _native
from ._display import Shown, Table
from ._monitor import Reply, given
from ._specs import Loss, Options, ParamsLike, TasksLike, params_spec, split
from ._task import tasks_spec
from ._values import Array, Interval, from_json, objects


@dataclass(frozen=True, repr=False, eq=False)
class LimitResult(Shown):
    """What the outputs and J do as the depth grows."""

    verdict: Literal["vanishes", "persists", "diverges", "undecided"]
    reason: str
    rate: Interval
    """The spectral radius of the matrix M that each layer applies, leaving out an eigenvalue 1 that is not excited."""
    msve: Fraction | None
    """The limit of the MSVE, if the outputs converge."""
    neu_floor: Fraction | None
    """If J persists, a positive lower bound on it in the limit."""
    update_row: Array | None
    """If J persists, the limit of ΔP's last row in the φ columns."""
    task: int | None
    """In a mixture that diverges or is undecided, the first task that the reason is about."""
    lean: str | None
    """The Lean theorem that proves the verdict, if one does."""
    lean_statement: Path | None
    """The file that states the result, in the project that `lean=` asked for."""
    text: str
    notes: tuple[str, ...]

    def _parts(self) -> Iterable[str | Table]:
        return [self.text, *self.notes]


def limit(
    params: ParamsLike,
    tasks: TasksLike,
    *,
    loss: Loss | None = None,
    context: str | None = None,
    lean: str | os.PathLike[str] | None = None,
    **options: Unpack[Options],
) -> LimitResult:
    """Decides exactly whether J vanishes, persists or diverges as the depth grows.

    Args:
        params: Looped parameters of the `sparse` shape, such as θ^TD, trained ones or a certificate.
        tasks: The mixture, with any features.
        loss: The target of the update: "td" (the default), "mc", "n-step:N" or "lambda:X".
        context: "model", "trajectory:inf" or "path:S0,S1,…". The default is the context that the parameters were
            trained on, if their file records one, and otherwise "model".
        lean: A folder for a Lake project in which Lean proves that J vanishes.
    """
    arguments = given(locals())
    of_params, of_tasks = split(options, params=params, tasks=tasks)
    specs: dict[str, Any] = {"params": params_spec(params, of_params), "tasks": tasks_spec(tasks, of_tasks)}
    reply = Reply(_native.limit, **arguments | specs)
    outcome = reply.body["outcome"]
    return LimitResult(
        update_row=objects(map(from_json, outcome["update_row"])) if "update_row" in outcome else None,
        lean_statement=Path(outcome["lean_statement"]) if "lean_statement" in outcome else None,
        text=reply.body["text"],
        notes=reply.notes,
        **{key: outcome.get(key) for key in ("verdict", "reason", "task", "lean")},
        **{key: from_json(outcome.get(key)) for key in ("rate", "msve", "neu_floor")},
    )
