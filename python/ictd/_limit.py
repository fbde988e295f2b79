"""What happens as the depth grows."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal, Unpack

from . import _native
from ._display import Shown, Table
from ._monitor import Reply
from ._specs import Loss, Options, ParamsLike, TasksLike, params_spec, split
from ._task import tasks_spec
from ._values import Array, Interval, from_json, objects


@dataclass(frozen=True, repr=False, eq=False)
class LimitResult(Shown):
    """What J does as the depth grows."""

    verdict: Literal["vanishes", "persists", "diverges", "undecided"]
    reason: str
    rate: Interval
    """The spectral radius of M = I − CA, leaving out an eigenvalue 1 that the rewards do not excite."""
    msve: Fraction | None
    """The limit of the MSVE, if the value weights converge."""
    neu_floor: Fraction | None
    """If J persists, a positive lower bound on it in the limit."""
    update_row: Array | None
    """If J persists, the limit of ΔP's last row in the φ columns."""
    task: int | None
    """In a mixture that diverges or is undecided, the first task that the reason is about."""
    lean: str | None
    """The Lean theorem that proves the verdict, if one does."""
    text: str
    notes: tuple[str, ...]

    def _parts(self) -> Iterable[str | Table]:
        return [self.text, *self.notes]


def limit(
    params: ParamsLike, tasks: TasksLike, *, loss: Loss = "td", context: str = "model", **options: Unpack[Options]
) -> LimitResult:
    """Decides exactly whether J vanishes, persists or diverges as the depth grows.

    Args:
        params: Looped θ^TD(C) for any C and scale, or the residual gradient.
        tasks: The mixture, with any features.
        loss: The target of the update.
        context: "model", "trajectory:inf" or "path:S0,S1,…".
    """
    of_params, of_tasks = split(options, params=params, tasks=tasks)
    inputs: dict[str, Any] = {"params": params_spec(params, of_params), "tasks": tasks_spec(tasks, of_tasks)}
    reply = Reply(_native.limit, loss=loss, context=context, **inputs)
    outcome = reply.body["outcome"]
    return LimitResult(
        update_row=objects(map(from_json, outcome["update_row"])) if "update_row" in outcome else None,
        text=reply.body["text"],
        notes=reply.notes,
        **{key: outcome.get(key) for key in ("verdict", "reason", "task", "lean")},
        **{key: from_json(outcome.get(key)) for key in ("rate", "msve", "neu_floor")},
    )
