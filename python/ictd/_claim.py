"""Claims that are written in Python."""

from __future__ import annotations

import inspect
import re
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from numbers import Integral
from typing import Any, TypeAlias, TypedDict, TypeVar, Unpack, overload

import numpy as np

from . import _native
from ._arrays import to_numpy, widened
from ._case import Case, case_of
from ._errors import InexactError, InputError, LimitError, RangeError, UndecidedError
from ._monitor import running
from ._native import Number
from ._specs import Module, ParamsLike, params_spec

T = TypeVar("T")
Test: TypeAlias = Callable[[Case], "Finding | Iterable[Finding]"]
#: One whole number, or the least and the greatest.
Span: TypeAlias = int | tuple[int, int]

_CONTEXTS = {
    "model": "model-context",
    "path": "path-context",
    "trajectory:N": "sampled-trajectory",
    "trajectory:inf": "infinite-trajectory",
}


class ClaimOptions(TypedDict, total=False):
    """The options of `claim`, which describes them."""

    context: str | None
    assuming: Iterable[str]
    depths: Span | None
    states: Span | None
    features: Span | None
    length: Span | None
    actions: Span | None
    params: ParamsLike | Callable[[Case], ParamsLike] | None
    name: str | None


@dataclass(frozen=True)
class Finding:
    """What a claim says of one case. `&` joins two, and so does returning a list or yielding each."""

    _comparisons: tuple[_native.Comparison, ...]

    def __and__(self, other: Finding) -> Finding:
        return Finding(self._comparisons + other._comparisons)

    def __bool__(self) -> bool:
        raise InputError("a finding is decided by ictd, and has no truth value; return it, and join several with &")

    def __repr__(self) -> str:
        lines = (f"{a}: {x} {'=' if same else '≤'} {b}: {y}" for a, x, same, b, y in self._comparisons)
        return "\n".join(["claimed:", *lines]) if self._comparisons else "nothing is claimed"


class _Inapplicable(Exception):
    pass


def equal(left: Any, right: Any, *, names: tuple[str, str] = ("left", "right")) -> Finding:
    """Claims that two numbers or arrays are equal, entry by entry. A witness calls them by the `names`.

    No arithmetic shows that sides with `exp` in them are equal. If they share 100 certified digits, the
    verdict is "agrees".
    """
    return _compared(left, right, names, is_equality=True)


def at_most(left: Any, right: Any, *, names: tuple[str, str] = ("left", "right")) -> Finding:
    """Claims that left ≤ right, entry by entry. A witness calls them by the `names`."""
    return _compared(left, right, names, is_equality=False)


def assume(condition: object) -> None:
    """Inside a claim, passes over the case unless `condition` is true. Such a case is not counted."""
    if not condition:
        raise _Inapplicable("the case does not meet a condition of the claim")


@dataclass(frozen=True, repr=False)
class Claim:
    """A claim of your own, as `claim` makes it. Calling it on a `Case` shows what it says there."""

    function: Test
    name: str
    statement: str
    assumptions: tuple[str, ...]
    sizes: dict[str, tuple[int, int]] = field(hash=False)
    """The least and the greatest of the `depths`, `states` and so on that it speaks of."""
    params: ParamsLike | Callable[[Case], ParamsLike] | None

    def __call__(self, case: Case) -> Finding:
        try:
            return run_on(case, self._finding)
        except _Inapplicable:
            return Finding(())

    def __repr__(self) -> str:
        return f"<Claim {self.name}: {self.statement}>"

    def __getstate__(self) -> dict[str, Any]:
        # The decorator has taken the function's name, by which pickle would look it up.
        name = getattr(self.function, "__qualname__", "")
        if isinstance(getattr(sys.modules.get(self.function.__module__), name, None), Claim):
            self.function.__qualname__ = f"{name}.function"
        return self.__dict__

    def _finding(self, case: Case) -> Finding:
        given = self.function(case)
        findings = list(given) if isinstance(given, Iterable) else [given]
        for wrong in (finding for finding in findings if not isinstance(finding, Finding)):
            raise InputError(
                f"the claim gave {wrong!r}; return ictd.equal(left, right) or ictd.at_most(left, right), and "
                "pass over a case with ictd.assume(condition)"
            )
        return Finding(tuple(comparison for finding in findings for comparison in finding._comparisons))

    def _params(self, case: Case) -> dict[str, Any] | None:
        given: Any = self.params
        built = given(case) if callable(given) and not isinstance(given, Module) else given
        if built is None:
            raise InputError("the claim's `params` gave None; return parameters")
        return params_spec(built)


@overload
def claim(**options: Unpack[ClaimOptions]) -> Callable[[Test], Claim]: ...
@overload
def claim(function: Test, /, **options: Unpack[ClaimOptions]) -> Claim: ...
def claim(
    function: Test | None = None,
    /,
    *,
    context: str | None = None,
    assuming: Iterable[str] = (),
    depths: Span | None = None,
    states: Span | None = None,
    features: Span | None = None,
    length: Span | None = None,
    actions: Span | None = None,
    params: ParamsLike | Callable[[Case], ParamsLike] | None = None,
    name: str | None = None,
) -> Claim | Callable[[Test], Claim]:
    """Makes a claim of a function that takes a `Case` and returns `equal` or `at_most`.

    Its docstring is the statement. It is run again on a case, in a stronger arithmetic, until the case is
    decided, so it must depend on nothing else.

    Args:
        context: What the Transformer is shown: "model", "path", "trajectory:inf", "trajectory:N" or "any". A
            number in the place of N fixes the `length`. It is "model" unless `assuming` names another.
        assuming: The names of assumptions, such as "discounting" and "orthogonal-features".
        depths: The depths that the claim speaks of. Otherwise most cases have up to 5 layers and some 16, and
            the tightest cases of an inequality are followed deeper. This and the next four are each one whole
            number, or the least and the greatest.
        states: The numbers of states. Otherwise up to 4 are drawn.
        features: The numbers of features. Otherwise up to 3 are drawn, or one for each state.
        length: The transitions of a path or of a sampled trajectory. Otherwise up to 4 are drawn.
        actions: Makes the claim one about MDPs with these numbers of actions, each under `case.policy`. The
            states of `case.task` are then the pairs (s, a), and its values are the action values.
        params: The parameters of each case, or a function that makes them from it. A witness stores them.
        name: The name in reports and witnesses, in place of the function's.
    """
    assumptions = [assuming] if isinstance(assuming, str) else list(assuming)
    if fixed := re.fullmatch(r"trajectory:(\d+)", str(context)):
        if length is not None:
            raise InputError(f'`context` is {context!r}, which fixes the `length`; use context="trajectory:N"')
        context, length = "trajectory:N", int(fixed[1])
    if context not in (*_CONTEXTS, "any", None):
        raise InputError(f"`context` is {context!r}; give one of {[*_CONTEXTS, 'any']}")
    spans = {"depths": depths, "states": states, "features": features, "length": length, "actions": actions}
    sizes = {key: _ends(key, span) for key, span in spans.items() if span is not None}
    if context != "any" and (context or not set(assumptions) & set(_CONTEXTS.values())):
        assumptions.insert(0, _CONTEXTS[context or "model"])

    def make(function: Test) -> Claim:
        if not callable(function):
            raise InputError(f"a claim is a function of a case, and {function!r} is not one")
        called = name or str(getattr(function, "__name__", "claim"))
        statement = " ".join((inspect.getdoc(function) or called).split("\n\n")[0].split())
        return Claim(function, called, statement, tuple(assumptions), sizes, params)

    return make if function is None else make(function)


def run_on(case: Case, function: Callable[[Case], T]) -> T:
    """Runs a user's function. Its exception goes on as it is, with the case as a note and as `ictd_case`."""
    token = running.set(case._native)
    try:
        return function(case)
    except (_Inapplicable, UndecidedError, LimitError, RangeError):
        raise
    except Exception as error:
        error.add_note(f"raised at the case {case}")
        error.__dict__["ictd_case"] = case
        raise
    finally:
        running.reset(token)


def claim_spec(claim: Claim | str, ignoring: dict[str, bool] | None = None) -> dict[str, Any]:
    """What the native module makes a `Proposition` from. `ignoring` learns whether it never used a case's θ."""
    if isinstance(claim, str):
        return {"name": claim}
    if not isinstance(claim, Claim):
        raise InputError(f"{claim!r} is not a claim; give the name of one, or put @ictd.claim on your function")

    def test(native: _native.Case) -> tuple[_native.Comparison, ...]:
        case = case_of(native)
        finding = claim(case)
        if ignoring is not None and finding._comparisons:
            ignoring[claim.name] = ignoring.get(claim.name, True) and not case._uses_params
        return finding._comparisons

    return {
        "name": claim.name,
        "statement": claim.statement,
        "assuming": claim.assumptions,
        **claim.sizes,
        "test": test,
        "params": None if claim.params is None else lambda native: run_on(case_of(native), claim._params),
    }


def _ends(key: str, span: Any) -> tuple[int, int]:
    ends = tuple(span) if isinstance(span, Iterable) and not isinstance(span, range) else (span, span)
    if len(ends) != 2 or not all(isinstance(end, Integral) and int(end) > 0 for end in ends):
        raise InputError(f"`{key}` is {span}; give a whole number from 1, or the least and the greatest, as in (1, 8)")
    return int(ends[0]), int(ends[1])


def _compared(left: Any, right: Any, names: tuple[str, str], *, is_equality: bool) -> Finding:
    sides = [widened(to_numpy(side)).astype(object) for side in (left, right)]
    if sides[0].shape != sides[1].shape and sides[0].ndim and sides[1].ndim:
        raise InputError(f"the sides have the shapes {sides[0].shape} and {sides[1].shape}; give both one shape")
    lefts, rights = np.broadcast_arrays(*sides)
    comparisons = []
    for index, first, second in zip(np.ndindex(lefts.shape), lefts.flat, rights.flat, strict=True):
        for entry, other in (first, second), (second, first):
            if isinstance(entry, bool | np.bool_):
                raise InputError(f"a side is {entry}; give ictd the two numbers, so that it can decide the comparison")
            if isinstance(entry, float | np.floating) and not isinstance(other, Number):
                raise InexactError(
                    f"{first!r} and {second!r} would be compared as floats, which gives no verdict; compute "
                    "from the case's numbers, and make arrays with ictd.zeros, ictd.eye or ictd.array"
                )
        place = str(list(index)).replace(" ", "") if index else ""
        comparisons.append((names[0] + place, Number(first), is_equality, names[1], Number(second)))
    return Finding(tuple(comparisons))
