"""A tabular environment of gymnasium as the keys of a task."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from numbers import Rational
from typing import Any

import numpy as np

from ._arrays import to_numpy, widened
from ._errors import InputError

#: The classes whose `step` and `reset` change no reward and no transition, but for a time limit.
_HARMLESS = {
    "Wrapper",
    "ObservationWrapper",
    "TimeLimit",
    "OrderEnforcing",
    "PassiveEnvChecker",
    "RecordEpisodeStatistics",
    "RecordVideo",
    "RenderCollection",
    "HumanRendering",
}
_FORM = "`P[state][action]` must be a list of (probability, next state, reward, terminated)"


def keys(env: Any, *, policy: Any, query: Any, features: Any) -> dict[str, Any]:
    inner = getattr(env, "unwrapped", env)
    table = getattr(inner, "P", None)
    if table is None:
        raise InputError(f"{env} has no table of transitions, `env.unwrapped.P`; give one such as FrozenLake")
    _check_follows_table(env, inner)
    steps, states = _steps(table), len(table)
    has_end = any(after == states for _, _, after, _, _ in steps)

    def with_end(name: str, given: Any) -> Any:
        """An array with a row for each of the environment's states gets one for the end."""
        if given is None or isinstance(given, str):
            return given
        labels = list(getattr(given, "index", ())) if hasattr(given, "iloc") else []
        if labels != list(range(len(labels))):
            raise InputError(f"{name}: the labels of its rows are not the states 0, 1, 2, … in order; sort them")
        rows = widened(to_numpy(given))
        if rows.shape[:1] != (states,) or not has_end:
            return rows
        end = np.zeros_like(rows[:1])
        if name == "policy" and rows.ndim == 2 and rows.shape[1] > 1:
            end[0, 0] = 1
        return np.concatenate([rows, end])

    if isinstance(query, str) and query == "initial":
        if not hasattr(inner, "initial_state_distrib"):
            raise InputError(f"{env} has no `initial_state_distrib`; give `query` as an array")
        query = [_meant(share) for share in inner.initial_state_distrib]
    given = {"policy": policy, "query": query, "features": features}
    return {"steps": steps, **{name: with_end(name, value) for name, value in given.items()}}


def _steps(table: Any) -> list[list[Any]]:
    """The rows of the key `steps`. An episode ends in one more state, and so does a state that has no actions."""
    rows = _items(table)
    if sorted(state for state, _ in rows) != list(range(len(rows))):
        raise InputError("the states of `P` are not 0, 1, 2, …; number them from 0")
    end, steps = len(rows), []
    for state, row in rows:
        for action, outcomes in _items(row):
            for _, outcome in _items(outcomes):
                try:
                    probability, after, reward, terminated = outcome
                    steps.append([state, action, end if terminated else after, _meant(probability), _meant(reward)])
                except (TypeError, ValueError, OverflowError):
                    raise InputError(f"{_FORM}, but P[{state}][{action}] holds {outcome!r}") from None
                if not terminated and after not in range(end):
                    raise InputError(f"P[{state}][{action}] leads to {after!r}, which is no state of `P`")
    stopped = [state for state, row in rows if not len(row)]
    if stopped or any(step[2] == end for step in steps):
        actions = {0, *(step[1] for step in steps)}
        steps += [[state, action, end, 1, 0] for state in (*stopped, end) for action in actions]
    return steps


def _items(table: Any) -> list[tuple[Any, Any]]:
    if isinstance(table, Mapping) and all(isinstance(key, int | np.integer) for key in table):
        return list(table.items())
    if isinstance(table, Sequence):
        return list(enumerate(table))
    raise InputError(f"{_FORM}, with whole numbers as states and actions; give arrays to `ictd.Task` itself")


def _check_follows_table(env: Any, inner: Any) -> None:
    """Refuses an environment whose steps may be other than its table says."""
    for wrapper in _wrappers(env):
        if any(_definer(wrapper, method).__name__ not in _HARMLESS for method in ("step", "reset")):
            raise InputError(
                f"the wrapper {type(wrapper).__name__} may change the rewards or the dynamics, and the table `P` "
                "does not show that; for the task without it, give `env.unwrapped`"
            )
    if getattr(inner, "fickle_passenger", False):
        raise InputError(
            "with `fickle_passenger` the destination changes in a way that the table `P` does not show; make the "
            "environment without it"
        )
    owner = _definer(inner, "step")
    if any(base.__module__.startswith("gymnasium.envs") and "step" in vars(base) for base in owner.__mro__[1:]):
        raise InputError(
            f"{owner.__name__} replaces the `step` that the table `P` was written for; if the table is still "
            "right, give `types.SimpleNamespace(P=env.unwrapped.P)`"
        )


def _definer(env: Any, method: str) -> type:
    return next((kind for kind in type(env).__mro__ if method in vars(kind)), type(env))


def _wrappers(env: Any) -> Iterator[Any]:
    while env is not getattr(env, "unwrapped", env) and hasattr(env, "env"):
        yield env
        env = env.env


def _meant(number: Any) -> Fraction:
    """The short fraction that a float such as (1 − 1/3)/2 stands for, or else its own value."""
    if isinstance(number, Rational):
        return Fraction(int(number.numerator), int(number.denominator))
    exact = Fraction(float(number))
    short = exact.limit_denominator(10**6)
    return short if abs(short - exact) <= abs(exact) / 2**50 else exact
