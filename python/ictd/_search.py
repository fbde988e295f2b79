"""Tries claims: on enumerated tasks, on drawn cases, or on a stored witness."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import Any, Unpack

from . import _native
from ._claim import Claim, claim_spec
from ._display import Table
from ._equilibrium import EquilibriaResult
from ._errors import InputError
from ._files import PathLike
from ._monitor import Reply, given
from ._reports import (
    AssumptionsResult,
    CheckResult,
    Dropped,
    Replay,
    Report,
    Witness,
    read_checked,
    read_report,
    read_witness,
)
from ._specs import Depths, Options, ParamsLike, TasksLike, depth_list, params_spec, split
from ._task import tasks_spec


def claims() -> dict[str, str]:
    """The statement of each built-in claim, by its name."""
    return dict(_native.claims())


def check(
    *claims: Claim | str,
    params: ParamsLike | None = None,
    tasks: TasksLike | None = None,
    depth: Depths | None = None,
    thorough: bool = False,
    **options: Unpack[Options],
) -> CheckResult:
    """Decides claims exactly on enumerated tasks, or on your own.

    Args:
        claims: Built-in claims by name, or your own. By default they are all the built-in ones.
        params: Parameters in place of each claim's own.
        tasks: Tasks in place of the enumerated ones.
        depth: Depths in place of those that suit each claim.
        thorough: Adds the larger grids, which takes minutes.
    """
    asked = given(locals(), depth=depth_list(depth))
    of_params, of_tasks = split(options, params=params, tasks=tasks)
    ignoring: dict[str, bool] = {}
    asked.update(_several(claims, ignoring), params=params_spec(params, of_params), tasks=tasks_spec(tasks, of_tasks))
    reply = Reply(_native.check, **asked)
    _check_used(params, ignoring)
    body = reply.body
    reports = tuple(read_checked(row, reply.inputs) for row in body["rows"])
    return CheckResult(reports, Table(**body["table"]), body["summary"], body["page"], reply.notes)


def check_assumptions(*claims: Claim | str, thorough: bool = False) -> AssumptionsResult:
    """Drops each assumption of each claim in turn, and searches for a witness. `thorough` draws ten times more."""
    body = Reply(_native.check_assumptions, thorough=thorough, **_several(claims)).body

    def dropped(row: dict[str, Any]) -> Dropped:
        facts = {key: row["outcome"][key] for key in ("claim", "assumption", "verdict", "cases")}
        return Dropped(result=row["words"], witness=read_witness(row, ()), **facts)

    return AssumptionsResult(tuple(map(dropped, body["rows"])), Table(**body["table"]))


def search(
    claim: Claim | str,
    *,
    cases: int | None = None,
    seed: int | None = None,
    without: str | Iterable[str] = (),
    params: ParamsLike | None = None,
    rivals_on: TasksLike | None = None,
    **options: Unpack[Options],
) -> Report:
    """Draws cases up to the first on which a claim fails, and shrinks that to a small witness.

    Args:
        claim: A built-in claim by name, or your own.
        cases: How many to draw; 10,000 by default. Those that miss an assumption are not counted.
        seed: A seed gives the same report on any machine, and other seeds draw other cases.
        without: Assumptions to drop. Only cases that break one of them are counted.
        params: Parameters in place of the claim's own.
        rivals_on: For `global-minimizer`, the tasks on which θ^TD meets its rivals.
    """
    asked = given(locals(), without=[without] if isinstance(without, str) else list(without))
    of_params, of_tasks = split(options, params=params, rivals_on=rivals_on)
    ignoring: dict[str, bool] = {}
    asked.update(params=params_spec(params, of_params), rivals_on=tasks_spec(rivals_on, of_tasks))
    reply = Reply(_native.search, isinstance(claim, Claim), **asked | {"claim": claim_spec(claim, ignoring)})
    _check_used(params, ignoring)
    rivals = {caption: Table(**table) for caption, table in reply.body["rivals"]}
    return read_report(reply.body, reply.body["text"], reply.inputs, rivals=rivals, notes=reply.notes)


def replay(stored: Witness | EquilibriaResult | PathLike, claim: Claim | None = None) -> Replay:
    """Recomputes a witness or the certificate of an equilibrium, and trusts nothing in it but the case.

    Args:
        stored: A witness, the result of `equilibrium`, or the path of a file of either.
        claim: The claim of the witness, if it is your own.
    """
    if isinstance(stored, EquilibriaResult):
        source: dict[str, Any] = {"text": stored._proved()}
    elif stored is None:
        raise InputError("there is no witness to replay; only a refuted claim has one")
    else:
        source = {"text": stored.json} if isinstance(stored, Witness) else {"path": stored}
    inputs = (os.path.abspath(source["path"]),) if "path" in source else ()
    body = Reply(_native.replay, claim=claim and claim_spec(claim), **source).body
    return Replay(body["confirmed"], read_witness(body, inputs), body["text"])


def _check_used(params: ParamsLike | None, ignoring: dict[str, bool]) -> None:
    for name in (name for name, ignores in ignoring.items() if ignores and params is not None):
        raise InputError(
            f"`{name}` never uses the `params` that were given, so its verdict is not about them; "
            "in the claim, use `case.params`, or `case.forward()` with no parameters"
        )


def _several(claims: Iterable[Claim | str], ignoring: dict[str, bool] | None = None) -> dict[str, Any]:
    """Python runs one case at a time, so more workers would only run cases past the first witness."""
    specs = [claim_spec(claim, ignoring) for claim in claims]
    return {"claims": specs, "serial": any(isinstance(claim, Claim) for claim in claims)}
