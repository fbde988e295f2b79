"""What the arrays of a PyTorch model do not show: which of them are tied, and what else the model computes."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Mapping
from typing import Any

from ._errors import InputError

#: The modules without children that compute nothing but a product with their own weights.
_PLAIN = {"Identity", "Linear", "Sequential", "ModuleList", "ModuleDict", "ParameterList", "ParameterDict"}


def is_torch_module(value: Any) -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(value, torch.nn.Module)


def module_arrays(module: Any, *, has_activation: bool, ignore_unused: bool) -> dict[str, Any]:
    """The state of a module, in which a parameter that is used again is the name of its first use."""
    for name, kind, is_activation in () if ignore_unused else _extras(module):
        if not (is_activation and has_activation):
            settle = "Name it with `activation` if it acts on the attention scores. " if is_activation else ""
            raise InputError(
                f"the module holds `{name}`, a {kind}, which its P and Q do not show. {settle}To evaluate the "
                "module as it is, give it to `ictd.Network`; to evaluate P and Q alone, give `ignore_unused=True`"
            )
    firsts: dict[int, str] = {}
    state = module.state_dict(keep_vars=True)
    return {name: _or_first(name, value, firsts.setdefault(id(value), name)) for name, value in state.items()}


def with_ties(arrays: Mapping[str, Any]) -> dict[str, Any]:
    """The same arrays, in which a tensor that has the memory of another layer's is the name of that other.

    This is how the `state_dict` of a module shows its tied parameters.
    """
    torch, tied = sys.modules.get("torch"), dict(arrays)
    firsts: dict[object, str] = {}
    for name, value in arrays.items():
        if torch and isinstance(value, torch.Tensor) and value.layout == torch.strided and "." in name:
            memory = value.device, value.data_ptr(), value.dtype, value.shape, value.stride()
            tied[name] = _or_first(name, value, firsts.setdefault(memory, name))
    return tied


def _or_first(name: str, value: Any, first: str) -> Any:
    return value if first == name else first


def _extras(module: Any) -> Iterator[tuple[str, str, bool]]:
    """The name and the kind of each part that has no weights but may change the output, and if it is an activation."""
    for name, part in module.named_modules():
        kind, home = type(part).__name__, type(part).__module__
        is_idle = kind in _PLAIN or (home.endswith(".dropout") and not (part.training and part.p))
        if not is_idle and next(part.children(), None) is None and next(part.parameters(), None) is None:
            yield name, kind, home.endswith(".activation")
        for key, value in vars(part).items():
            is_named = isinstance(value, str) and "activ" in key and value.lower() not in ("identity", "linear", "none")
            if not key.startswith("_") and key != "forward" and (is_named or callable(value)):
                yield f"{name}.{key}".lstrip("."), "name of an activation" if is_named else "function", True
