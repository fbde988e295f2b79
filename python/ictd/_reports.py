"""What `check`, `search` and `replay` give."""

from __future__ import annotations

import json
import textwrap
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from . import _files, _native
from ._case import Case, case_of
from ._display import Columns, Shown, Table, record_columns
from ._files import PathLike

Verdict: TypeAlias = Literal["holds", "agrees", "inconclusive", "refuted", "undecided", "vacuous"]


@dataclass(frozen=True, repr=False)
class Witness(Shown):
    """A case on which a claim fails."""

    json: str
    """The text of its file."""
    text: str
    """What fails and where, in words."""
    latex: str
    """The same for a paper."""
    curve: list[dict[str, Any]]
    """Three certain digits of J on its task at a few depths, where its parameters have a NEU."""
    in_the_limit: dict[str, Any] | None
    """For a refuted bound, what J does as the depth grows, if that is decided."""
    _inputs: tuple[str, ...] = field(default=(), compare=False)

    @property
    def claim(self) -> str:
        """The name of the claim."""
        return str(json.loads(self.json)["claim"])

    @property
    def finding(self) -> str:
        """The comparison that fails."""
        return str(json.loads(self.json)["finding"])

    @property
    def case(self) -> Case:
        """The case, with the numbers that the claim drew."""
        return case_of(_native.Case.of_witness(self.json))

    def save(self, path: PathLike) -> None:
        """Writes the JSON file that `replay` reads."""
        _files.save(path, self.json, ["json"], self._inputs)

    def _parts(self) -> Iterable[str | Table]:
        return [self.text]


@dataclass(frozen=True, repr=False)
class Report(Shown):
    """What the cases say of one claim. It is true only if the verdict is "holds", which is not a proof."""

    claim: str
    verdict: Verdict
    cases: int
    """The cases that met the assumptions, up to the first witness."""
    degenerate: int
    """Those of them with γ = 0 or no reward, on which most claims about TD are trivial."""
    undecided: int
    """Those of them that hit a limit."""
    agreed: int
    """Those whose sides have `exp` in them, and are known only to agree to 100 certified digits."""
    witness: Witness | None
    text: str
    details: dict[str, Any]
    """All that the program prints as JSON, such as `tightest` and, from `check`, `lean`."""
    rivals: dict[str, Table] = field(default_factory=dict)
    """For a search of `global-minimizer`, θ^TD beside its rivals, by caption."""
    notes: tuple[str, ...] = ()

    def assert_holds(self, *, allow_agrees: bool = False) -> None:
        """Fails a test, with the witness as its message, unless the claim holds.

        Args:
            allow_agrees: Also passes the verdict "agrees", which is the best that an equality with `exp` can get.
        """
        __tracebackhide__ = True
        if self.verdict == "agrees" and not allow_agrees:
            raise AssertionError(f"{self.text}\nIf that is enough, call assert_holds(allow_agrees=True).")
        if self.verdict not in ("holds", "agrees"):
            raise AssertionError(self.text)

    def __bool__(self) -> bool:
        return self.verdict == "holds"

    def _parts(self) -> Iterable[str | Table]:
        return [self.text, *(part for pair in self.rivals.items() for part in pair), *self.notes]


@dataclass(frozen=True, repr=False)
class CheckResult(Shown):
    """A `Report` for each claim, by its name or its place. It is true only if every claim holds."""

    reports: tuple[Report, ...]
    table: Table
    summary: str
    page: str
    """The verdicts and the witnesses as one HTML page."""
    notes: tuple[str, ...]

    @property
    def as_expected(self) -> bool:
        """Whether every built-in false reading is refuted, and every other claim holds. A built-in one may agree."""
        return all(report.details["expectation"] == "met" for report in self.reports)

    def assert_holds(self, *, allow_agrees: bool = False) -> None:
        """Fails a test unless every claim holds or, with `allow_agrees`, agrees."""
        __tracebackhide__ = True
        for report in self.reports:
            report.assert_holds(allow_agrees=allow_agrees)

    def columns(self) -> Columns:
        """`claim`, `verdict`, `cases`, `degenerate`, `undecided` and `agreed`, for pandas."""
        keys = ("claim", "verdict", "cases", "degenerate", "undecided", "agreed")
        return record_columns([{key: getattr(report, key) for key in keys} for report in self.reports])

    def __getitem__(self, key: int | str) -> Report:
        return {report.claim: report for report in self.reports}[key] if isinstance(key, str) else self.reports[key]

    def __len__(self) -> int:
        return len(self.reports)

    def __bool__(self) -> bool:
        return all(self.reports)

    def _parts(self) -> Iterable[str | Table]:
        return ["\n".join(report.text for report in self.reports), self.table, self.summary, *self.notes]


@dataclass(frozen=True)
class Dropped:
    """A claim without one of its assumptions."""

    claim: str
    assumption: str
    verdict: Verdict
    cases: int
    result: str
    """In a few words, whether it is needed, and for a bound whether only the rate is lost."""
    witness: Witness | None = field(repr=False)


@dataclass(frozen=True, repr=False)
class AssumptionsResult(Shown):
    """What dropping each assumption does."""

    rows: tuple[Dropped, ...]
    table: Table

    def columns(self) -> Columns:
        """`claim`, `assumption` and `result`, for pandas."""
        return self.table.columns()

    def _parts(self) -> Iterable[str | Table]:
        return [self.table]


@dataclass(frozen=True, repr=False)
class Replay(Shown):
    """A witness or a certificate, checked afresh. It is true only if that is confirmed."""

    confirmed: bool
    witness: Witness | None
    """A confirmed witness, as it was recomputed."""
    text: str

    def __bool__(self) -> bool:
        return self.confirmed

    def _parts(self) -> Iterable[str | Table]:
        return [self.text]


def read_witness(body: dict[str, Any], inputs: tuple[str, ...]) -> Witness | None:
    return None if body["evidence"] is None else Witness(**body["evidence"], _inputs=inputs)


def read_report(body: dict[str, Any], text: str, inputs: tuple[str, ...], **more: Any) -> Report:
    outcome, witness = body["outcome"], read_witness(body, inputs)
    counts = {key: outcome[key] for key in ("verdict", "cases", "degenerate", "undecided", "agreed")}
    return Report(claim=outcome["id"], witness=witness, text=text, details=outcome, **counts, **more)


def read_checked(row: dict[str, Any], inputs: tuple[str, ...]) -> Report:
    outcome, details = row["outcome"], textwrap.indent(row["details"], "    ")
    return read_report(row, f"{outcome['id']}: {row['qualified']}, {outcome['cases']} cases\n{details}", inputs)
