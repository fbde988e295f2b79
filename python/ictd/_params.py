"""Parameters as arrays, and the constructions."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any, Literal, Unpack

import numpy as np

from . import _native
from ._arrays import to_numpy, widened
from ._errors import Error
from ._files import PathLike
from ._monitor import Reply
from ._specs import MODEL_KEYS, OTHER_KEYS, ParamsLike, ParamsOptions, array_spec, params_spec, split, unknown
from ._values import Array, matrices


class Params(Mapping[str, Any]):
    """The matrices θ = (P, Q) with their model. As a mapping it has the keys of a parameter file.

    P and Q have an axis for the layer unless they are looped, and one for the head if there are several,
    before their D×D. They are checked when they are used.

    Args:
        model: The keys by which a parameter file describes any model but the standard one, such as
            `activation`. `Model.params` fills them in for a layout of your own. `trained` may give the
            default depth and context, as in `trained={"depth": 3, "context": "trajectory:30"}`.
    """

    def __init__(self, P: Any, Q: Any, **model: Any) -> None:
        for key in model.keys() - {*MODEL_KEYS, *OTHER_KEYS, "format", "version"}:
            raise unknown("keyword", key, MODEL_KEYS + OTHER_KEYS)
        self.P: Array = np.ascontiguousarray(widened(to_numpy(P)))
        self.Q: Array = np.ascontiguousarray(widened(to_numpy(Q)))
        self.model: dict[str, Any] = model
        self._inputs: tuple[str, ...] = ()

    @property
    def latex(self) -> str:
        """P and Q as LaTeX, with their rows and columns labelled by the blocks of the layout."""
        return views(self, "params")[0]

    def save(self, path: PathLike) -> None:
        """Writes a `.json` file, which is exact, or an `.npz` file. It refuses a file that they were read from."""
        Reply(_native.construct, params=params_spec(self), out=path, spared=self._inputs, views=True)

    def _repr_html_(self) -> str | None:
        try:
            return views(self, "params")[1]
        except Error:
            return None  # A notebook then shows the plain text, as suits matrices that fit no model.

    def __getitem__(self, key: str) -> Any:
        return {"P": self.P, "Q": self.Q, **self.model}[key]

    def __iter__(self) -> Iterator[str]:
        return iter(("P", "Q", *self.model))

    def __len__(self) -> int:
        return 2 + len(self.model)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Params):
            return NotImplemented
        # The depth and the context of a run are only defaults, so they do not make it another θ.
        own, others = ({**params.model, "trained": None} for params in (self, other))
        return own == others and np.array_equal(self.P, other.P) and np.array_equal(self.Q, other.Q)

    def __repr__(self) -> str:
        lines = [f"{name} =\n{np.array2string(self[name], formatter={'object': str})}" for name in "PQ"]
        return "\n".join([*lines, *(f"{key} = {value}" for key, value in self.model.items())])


def read_params(body: dict[str, Any], inputs: tuple[str, ...] = ()) -> Params:
    """The parameters that the library wrote as `body`, in a call that read the files `inputs`."""
    trained = {"trained": body["trained"]} if body.get("trained") else {}
    P, Q = matrices(body)
    params = Params(P, Q, **body["model"], **body.get("keys", trained))
    params._inputs = inputs
    return params


def views(params: Params, subject: Literal["params", "model"]) -> list[str]:
    """The LaTeX and the HTML of the matrices, or of their model's prompt."""
    return list(Reply(_native.construct, params=params_spec(params), views=True).body[subject])


def construct(
    params: ParamsLike,
    *,
    preconditioner: Any = None,
    depth: int | None = None,
    out: PathLike | None = None,
    **options: Unpack[ParamsOptions],
) -> Params:
    """The exact matrices of a construction, or those that a file or a checkpoint is read as.

    >>> construct("td:d=1,step=1/2").Q[0].tolist()
    [Fraction(-1, 2), Fraction(1, 2), Fraction(0, 1)]

    Args:
        params: A construction, with the setting `d` unless there is a `preconditioner`; or any parameters.
        preconditioner: The matrix C, or L×d×d with one for each layer.
        depth: The layers of a `per-layer` construction.
        out: A `.json` or `.npz` file to write.
    """
    source = params_spec(params, split(options, params=params, tasks=None)[0])
    matrix = None if preconditioner is None else array_spec("preconditioner", preconditioner)
    spared = params._inputs if isinstance(params, Params) else ()
    reply = Reply(_native.construct, params=source, preconditioner=matrix, depth=depth, out=out, spared=spared)
    return read_params(reply.body, (*spared, *reply.inputs))
