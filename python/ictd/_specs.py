"""How arguments name parameters, tasks and depths."""

from __future__ import annotations

import difflib
import itertools
import json
import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Literal, Protocol, TypeAlias, TypedDict, cast, runtime_checkable

import numpy as np

from ._arrays import leaves, named_arrays, number_text
from ._checkpoints import is_torch_module, module_arrays, with_ties
from ._errors import InputError, LimitError, UndecidedError

if TYPE_CHECKING:
    from ._task import Task

#: "td", "mc", "n-step:N" or "lambda:X".
Loss: TypeAlias = str
Free: TypeAlias = Literal["all", "sparse"]
Arith: TypeAlias = Literal["certified", "exact", "f64"]
Depths: TypeAlias = int | Iterable[int]
ParamsLike: TypeAlias = "str | os.PathLike[str] | Mapping[str, Any] | Module"
TasksLike: TypeAlias = "str | os.PathLike[str] | Task | Mapping[str, Any] | Iterable[Task | Mapping[str, Any]]"

#: The keys by which a parameter file describes its model.
MODEL_KEYS = ("attention", "lambda", "activation", "blocks", "output", "heads")
#: Its other keys, beside P and Q.
OTHER_KEYS = ("tied", "trained")
_DEPTHS = 100_000


@runtime_checkable
class Module(Protocol):
    """Anything that has a `state_dict`, such as a PyTorch module."""

    def state_dict(self) -> Mapping[str, Any]: ...


class ParamsOptions(TypedDict, total=False):
    """How parameters are read."""

    snapshot: int
    """The snapshot of a training log, from 0 or back from -1."""
    prefix: str
    """What comes before `P` and `Q` in a checkpoint's names, with `N` for the layer."""
    activation: str
    """The activation of every head, in place of the parameters' own."""
    point: int
    """The equilibrium of a certificate that holds several, counted from 1."""
    ignore_unused: bool
    """Evaluates P and Q alone, even though the checkpoint or the module holds more."""
    equal_layers: Literal["tied", "separate"]
    """What it means that a checkpoint stores equal matrices for several layers."""


class TaskOptions(TypedDict, total=False):
    """What a file or a mapping of tasks lacks, or should have instead. `Task` describes them."""

    gamma: Any
    query: Any
    rewards: Any
    features: Any
    policy: Any
    layout: Literal["ass", "sas", "ssa"]
    normalize: bool
    no_labels: bool


class Options(ParamsOptions, TaskOptions, total=False):
    """The options of both."""


def spec(name: str, **settings: Any) -> str:
    """The name of a family or a construction with its settings, as every function takes it.

    >>> spec("boyan", states=10, d=4), spec("td", step=0.5, per_layer=True)
    ('boyan:states=10,d=4', 'td:step=0.5,per-layer')
    """
    given = {key.rstrip("_").replace("_", "-"): value for key, value in settings.items()}
    parts = [key if value is True else f"{key}={value}" for key, value in given.items() if value is not False]
    return f"{name}{',' if ':' in name else ':'}{','.join(parts)}" if parts else name


def split(options: Mapping[str, Any], **given: object) -> tuple[dict[str, Any], dict[str, Any]]:
    """The options of the parameters, and those of the tasks. `given` has those two arguments, in that order."""
    rest, parts = {key: value for key, value in options.items() if value is not None}, []
    for kind, (name, source) in zip((ParamsOptions, TaskOptions), given.items(), strict=True):
        parts.append({key: rest.pop(key) for key in kind.__annotations__ if key in rest})
        if parts[-1] and source is None:
            raise InputError(f"`{next(iter(parts[-1]))}` goes with `{name}`, which this call does not have")
    if rest:
        raise unknown("option", next(iter(rest)), Options.__annotations__)
    return parts[0], parts[1]


def unknown(kind: str, name: str, known: Iterable[str]) -> InputError:
    close = difflib.get_close_matches(name, list(known), 1, 0.75)
    return InputError(f"unknown {kind} `{name}`" + (f"; did you mean `{close[0]}`?" if close else ""))


def params_spec(params: ParamsLike | None, options: Mapping[str, Any] | None = None) -> dict[str, Any] | None:
    """What the native module makes a `ParamsSpec` from."""
    if params is None:
        return None
    options = dict(options or {})
    if isinstance(params, str | os.PathLike):
        return {"text": spec_text(params), **options}
    if is_torch_module(params):
        settled = {"has_activation": "activation" in options, "ignore_unused": options.get("ignore_unused", False)}
        # A module shows which parameters are tied, so those that are merely equal are not.
        return {"arrays": named_arrays(module_arrays(params, **settled)), "equal_layers": "separate", **options}
    arrays = params.state_dict() if isinstance(params, Module) else params
    if not isinstance(arrays, Mapping):
        raise InputError(
            f'parameters cannot be a {type(params).__name__}; give a construction such as "td", a path, '
            '{"P": …, "Q": …} or a state_dict. A function of your own goes in `model`, and any other '
            "network in `ictd.Network`"
        )
    return {"arrays": named_arrays(with_ties(dict(leaves(_with_texts(arrays))))), **options}


def _with_texts(arrays: Mapping[str, Any]) -> Mapping[str, Any]:
    """The keys of a JSON parameter file as an `.npz` file has them: whatever is no array is JSON text."""
    # Only beside a bare P are these the keys of a parameter file, and not parts of a network.
    if "P" not in arrays or isinstance(arrays, np.lib.npyio.NpzFile):
        return arrays
    model = {key: arrays[key] for key in MODEL_KEYS if key in arrays}
    texts = {key: arrays[key] for key in OTHER_KEYS if isinstance(arrays.get(key), Mapping)}
    texts.update({"ictd_model": model} if model else {})
    others = {key: value for key, value in arrays.items() if key not in model}
    return others | {key: json.dumps(value, default=str) for key, value in texts.items()}


def spec_text(source: str | os.PathLike[str]) -> str:
    """`path_text`, unless a `Number` that is only enclosed has been written into it."""
    if isinstance(source, str) and "=≈" in source:
        raise UndecidedError(f"`{source}` has a number that is only enclosed, and a setting must be a fraction")
    return path_text(source)


def array_spec(name: str, value: Any) -> dict[str, Any]:
    """What the native module makes an `ArraySpec` from: a word, a path, or the one array called `name`."""
    if isinstance(value, str | os.PathLike):
        return {"text": path_text(value)}
    return {"arrays": named_arrays({name: value})}


def task_options(options: Mapping[str, Any]) -> dict[str, Any]:
    """What the native module makes `TaskOptions` from."""
    converted = {key: array_spec(key, options[key]) for key in ("query", "features", "policy") if key in options}
    gamma = {"gamma": number_text(options["gamma"])} if "gamma" in options else {}
    if "rewards" not in options:
        return {**options, **converted, **gamma}
    rewards = options["rewards"]
    is_several = isinstance(rewards, list | tuple) and rewards and all(map(_is_file, rewards))
    terms = [array_spec("rewards", term) for term in (rewards if is_several else [rewards])]
    return {**options, **converted, **gamma, "rewards": terms}


def _is_file(value: Any) -> bool:
    return isinstance(value, os.PathLike) or (isinstance(value, str) and os.path.isfile(value))


def path_text(source: str | os.PathLike[str]) -> str:
    """A spec as it is, and a path in a form that cannot be taken for a name."""
    return source if isinstance(source, str) else os.path.join(os.curdir, source)


def depth_list(depth: Depths | None) -> list[int]:
    if isinstance(depth, str):
        raise InputError(f"`depth` is the text {depth!r}; give a whole number, a list or a range")
    if not isinstance(depth, Iterable) or getattr(depth, "ndim", None) == 0:
        return [] if depth is None else [cast(int, depth)]
    depths = list(itertools.islice(depth, _DEPTHS + 1))
    if len(depths) > _DEPTHS:
        raise LimitError(f"`depth` is past the limit of {_DEPTHS} depths; give the range a step")
    if not depths:
        raise InputError("`depth` is empty; give at least one")
    return depths
