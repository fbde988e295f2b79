"""What ictd needs of PyTorch and of JAX. Each is imported only when a model of it is handed over."""

from __future__ import annotations

import contextlib
import dataclasses
import functools
import sys
from collections.abc import Callable, Iterator, Mapping
from typing import Any, Protocol

import numpy as np

from ._errors import InputError
from ._values import Array


@dataclasses.dataclass(frozen=True, eq=False)
class Prompts:
    """B prompts, as arrays of the model's framework, in its dtype and on its device. Each has a context of
    N transitions with d features, and one query."""

    Z: Any
    """The standard prompts, B×(2d + 1)×(N + 1): the columns (φ; γφ′; r), and then (query; 0; 0)."""
    phi: Any
    """The features of the state that each transition leaves, B×N×d."""
    phi_next: Any
    """Those of the next state, B×N×d, not discounted."""
    rewards: Any
    """B×N."""
    weights: Any
    """B×N: 1 for each state under the `model` context. Under the others a row sums to 1."""
    query: Any
    """The features of the state whose value is asked for, B×d."""
    gamma: Any
    """The discount of each prompt's task, B."""
    depth: int | None
    """The `depth` of the call, if it has one."""


Predict = Callable[[Any, Prompts], Any]
#: Takes a factor for each output, and gives the gradient of the weighted sum of the outputs.
Pullback = Callable[[Array], Array]


class Framework(Protocol):
    """A model with its `predict`. All that goes in and out is NumPy."""

    #: What tables call the model, with the dtype of its prompts.
    name: str
    #: The shape of each parameter that training moves, by name.
    shapes: dict[str, tuple[int, ...]]
    #: The gap between 1 and the next number of that dtype.
    epsilon: float

    def preserved(self) -> contextlib.AbstractContextManager[None]:
        """A block after which the model is as it was before."""

    def outputs(self, prompts: Prompts) -> Array:
        """The output for each prompt."""

    def in_parameters(self, prompts: Prompts) -> tuple[Array, Pullback]:
        """The outputs, and their pullback to the parameters, all in one row in the order of `shapes`."""

    def in_queries(self, prompts: Prompts) -> tuple[Array, Array]:
        """The outputs, and the gradient of each in its own query's features, B×d."""


def framework_of(model: Any, predict: Predict) -> Framework:
    if "torch" in sys.modules and isinstance(model, sys.modules["torch"].nn.Module):
        return _Torch(model, predict)
    if "jax" in sys.modules:
        return _Jax(model, predict)
    raise InputError(f"a Network holds a torch.nn.Module or a JAX pytree of arrays, and not a {type(model).__name__}")


def _converted(prompts: Prompts, convert: Callable[[Array], Any]) -> Prompts:
    arrays = {name: convert(value) for name, value in vars(prompts).items() if name != "depth"}
    return Prompts(**arrays, depth=prompts.depth)


def _one_each(outputs: Any, is_of_framework: bool, count: int) -> Any:
    """The outputs as a vector. A column is taken too, since a linear layer ends in one."""
    shape = tuple(getattr(outputs, "shape", ()))
    if not is_of_framework or shape not in ((count,), (count, 1)):
        found = f"an array of the shape {shape}" if is_of_framework else f"a {type(outputs).__name__}"
        raise InputError(
            f"`predict` returned {found} for {count} prompts; it must return an array of the model's framework "
            f"with one value for each prompt, of the shape ({count},)"
        )
    return outputs.reshape(count)


def _through_both(by_query: Array, by_prompt: Array) -> Array:
    """A query stands both in `query` and in the last column of `Z`, and a model may read either."""
    return by_query + by_prompt[:, : by_query.shape[1], -1]


class _Torch:
    def __init__(self, module: Any, predict: Predict) -> None:
        import torch

        self._torch, self._module, self._predict = torch, module, predict
        self._free = {name: value for name, value in module.named_parameters() if value.requires_grad}
        if not self._free:
            raise InputError("no parameter of the module requires a gradient, so it has no update; unfreeze some")
        first = next(iter(self._free.values()))
        if any(value.is_complex() for value in self._free.values()):
            raise InputError("the module has complex parameters; store their real and imaginary parts apart")
        self._like = {"dtype": first.dtype, "device": first.device}
        self.shapes = {name: tuple(value.shape) for name, value in self._free.items()}
        self.name = f"{type(module).__name__} in {str(first.dtype).removeprefix('torch.')}"
        self.epsilon = float(torch.finfo(first.dtype).eps)

    @contextlib.contextmanager
    def preserved(self) -> Iterator[None]:
        parts = list(self._module.modules())
        modes = [part.training for part in parts]
        # A layer in training mode may update its buffers in place, as BatchNorm does, or replace them.
        buffers = [(part, name, own, own.clone()) for part in parts for name, own in part.named_buffers(recurse=False)]
        try:
            with self._torch.inference_mode(False):
                yield
        finally:
            for part, mode in zip(parts, modes, strict=True):
                part.training = mode
            for part, name, own, before in buffers:
                if not self._torch.equal(own, before):
                    own.data.copy_(before)
                setattr(part, name, own)

    def outputs(self, prompts: Prompts) -> Array:
        with self._torch.no_grad():
            return self._numpy(self._run(_converted(prompts, self._tensor)))

    def in_parameters(self, prompts: Prompts) -> tuple[Array, Pullback]:
        with self._torch.enable_grad():
            outputs = self._run(_converted(prompts, self._tensor))

        def pullback(factors: Array) -> Array:
            return np.concatenate(
                [part.ravel() for part in self._gradients(outputs, factors, list(self._free.values()))]
            )

        return self._numpy(outputs), pullback

    def in_queries(self, prompts: Prompts) -> tuple[Array, Array]:
        given = _converted(prompts, self._tensor)
        leaves = [given.query.requires_grad_(), given.Z.requires_grad_()]
        with self._torch.enable_grad():
            # Copies, so that `predict` may write into its prompts.
            outputs = self._run(dataclasses.replace(given, query=given.query.clone(), Z=given.Z.clone()))
        return self._numpy(outputs), _through_both(*self._gradients(outputs, np.ones(len(outputs)), leaves))

    def _run(self, prompts: Prompts) -> Any:
        outputs = self._predict(self._module, prompts)
        return _one_each(outputs, isinstance(outputs, self._torch.Tensor), len(prompts.query))

    def _gradients(self, outputs: Any, factors: Array, leaves: list[Any]) -> list[Array]:
        if not outputs.requires_grad:
            raise InputError("the outputs of `predict` carry no gradient; take out `torch.no_grad` and `detach`")
        # Unlike `backward`, this leaves each parameter's `.grad` alone.
        found = self._torch.autograd.grad(outputs, leaves, outputs.new_tensor(factors), materialize_grads=True)
        return [self._numpy(part.to_dense()) for part in found]

    def _tensor(self, array: Array) -> Any:
        return self._torch.tensor(array, **self._like)

    def _numpy(self, tensor: Any) -> Array:
        return np.asarray(tensor.detach().cpu().double().numpy())


@functools.cache
def _register_prompts() -> None:
    """Makes `Prompts` a pytree, so that `predict` may be compiled by `jax.jit`."""
    import jax

    arrays = [field.name for field in dataclasses.fields(Prompts) if field.name != "depth"]
    jax.tree_util.register_dataclass(Prompts, data_fields=arrays, meta_fields=["depth"])


class _Jax:
    def __init__(self, tree: Any, predict: Predict) -> None:
        import jax

        _register_prompts()
        self._jax, self._predict = jax, predict
        named, self._structure = jax.tree_util.tree_flatten_with_path(tree)
        self._leaves = [leaf for _, leaf in named]
        # Whole numbers, keys and functions in the tree are not trained.
        self._free = {place: jax.numpy.asarray(leaf) for place, leaf in enumerate(self._leaves) if self._is_real(leaf)}
        self.shapes = {self._name(named[place][0]): tuple(value.shape) for place, value in self._free.items()}
        if not self._free:
            raise InputError(
                f"a Network holds a torch.nn.Module or a JAX pytree of arrays; this {type(tree).__name__} has none"
            )
        if len(self.shapes) < len(self._free):
            raise InputError("two arrays of the pytree have the same name once its keys are joined by dots; rename one")
        first = next(iter(self._free.values()))
        self._dtype, self.name = first.dtype, f"the JAX model in {first.dtype}"
        self.epsilon = float(jax.numpy.finfo(first.dtype).eps)

    def preserved(self) -> contextlib.AbstractContextManager[None]:
        """JAX's arrays never change, and `predict` is handed a new tree of them."""
        return contextlib.nullcontext()

    def outputs(self, prompts: Prompts) -> Array:
        return np.asarray(self._run(self._free, _converted(prompts, self._array)), float)

    def in_parameters(self, prompts: Prompts) -> tuple[Array, Pullback]:
        given = _converted(prompts, self._array)
        outputs, back = self._jax.vjp(lambda free: self._run(free, given), self._free)

        def pullback(factors: Array) -> Array:
            (found,) = back(self._jax.numpy.asarray(factors, outputs.dtype))
            return np.concatenate([np.asarray(found[place], float).ravel() for place in self._free])

        return np.asarray(outputs, float), pullback

    def in_queries(self, prompts: Prompts) -> tuple[Array, Array]:
        given = _converted(prompts, self._array)

        def outputs_at(query: Any, whole: Any) -> Any:
            return self._run(self._free, dataclasses.replace(given, query=query, Z=whole))

        outputs, back = self._jax.vjp(outputs_at, given.query, given.Z)
        slopes = (np.asarray(part, float) for part in back(self._jax.numpy.ones_like(outputs)))
        return np.asarray(outputs, float), _through_both(*slopes)

    def _run(self, free: Mapping[int, Any], prompts: Prompts) -> Any:
        tree = self._structure.unflatten([free.get(place, leaf) for place, leaf in enumerate(self._leaves)])
        outputs = self._predict(tree, prompts)
        return _one_each(outputs, isinstance(outputs, self._jax.Array), len(prompts.query))

    def _array(self, array: Array) -> Any:
        """It is tied to no device, so JAX moves it to that of the parameters."""
        return self._jax.numpy.asarray(array, self._dtype)

    def _is_real(self, leaf: Any) -> bool:
        jnp = self._jax.numpy
        is_array = isinstance(leaf, self._jax.Array | np.ndarray | np.generic)
        if is_array and jnp.issubdtype(leaf.dtype, jnp.complexfloating):
            raise InputError("the pytree has complex parameters; store their real and imaginary parts apart")
        return is_array and bool(jnp.issubdtype(leaf.dtype, jnp.floating))

    def _name(self, path: Any) -> str:
        return str(self._jax.tree_util.keystr(path, simple=True, separator="."))
