"""A Transformer of your own: a layout of named row blocks, and heads."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, asdict, dataclass
from typing import Any, Literal, TypeAlias

import numpy as np

from ._errors import InputError
from ._exact import array, eye, zeros
from ._params import Params, views
from ._values import Array

Content: TypeAlias = Literal[
    "zero", "one", "features", "next-features", "discounted-next-features", "reward", "discounted-score", "given"
]
Blocks: TypeAlias = Mapping[tuple[str, str], Any]


@dataclass(frozen=True)
class Block:
    """Neighbouring rows of the prompt, with what they hold in a context column and in the query."""

    name: str
    rows: int | Literal["d"]
    """A number of rows, or "d" for one for each feature."""
    context: Content = "zero"
    query: Content = "zero"


@dataclass(frozen=True)
class Head:
    """One attention head."""

    activation: str = "linear"
    mask: Literal["plain", "trace", "centred"] = "plain"
    lambda_: Any = None
    """λ, for the mask "trace"."""


@dataclass(frozen=True)
class Model:
    """A layout and its heads. Each layer is Z ← Z + Σ_heads P Z M A, as for the built-in models."""

    blocks: Sequence[Block]
    output: str
    """The block of the query column that holds the answer."""
    _: KW_ONLY
    heads: Sequence[Head] = (Head(),)
    negated: bool = False
    """Whether the answer is minus that block."""
    meaning: Literal["value", "differential-value", "weights"] = "value"
    """What the answer stands for. Only a value has a NEU."""

    def rows(self, name: str, dimension: int) -> slice:
        """The rows of the block called `name`, for `dimension` features."""
        start = 0
        for block in self.blocks:
            stop = start + (dimension if block.rows == "d" else block.rows)
            if block.name == name:
                return slice(start, stop)
            start = stop
        raise InputError(f"unknown block `{name}`. Known: {', '.join(block.name for block in self.blocks)}")

    def params(self, dimension: int, *, P: Blocks | Sequence[Blocks], Q: Blocks | Sequence[Blocks]) -> Params:
        """Looped parameters, block by block.

        Args:
            dimension: The number of features.
            P: For each (row block, column block) that is not 0, a matrix, or a number for that multiple
                of I. With several heads, give a list with one such mapping for each.
            Q: Likewise.
        """
        heads = [
            {key.rstrip("_"): value for key, value in asdict(head).items() if value is not None} for head in self.heads
        ]
        output = {"block": self.output, "negated": self.negated, "meaning": self.meaning}
        matrices = self._stack("P", P, dimension), self._stack("Q", Q, dimension)
        return Params(*matrices, blocks=[asdict(block) for block in self.blocks], output=output, heads=heads)

    @property
    def latex(self) -> str:
        """The prompt as LaTeX: what each block holds in a context column and in the query."""
        return self._views()[0]

    def _repr_html_(self) -> str:
        return self._views()[1]

    def _views(self) -> list[str]:
        zero: list[Blocks] = [{} for _ in self.heads]
        return views(self.params(1, P=zero, Q=zero), "model")

    def _stack(self, name: str, tables: Blocks | Sequence[Blocks], dimension: int) -> Array:
        tables = [tables] if isinstance(tables, Mapping) else tables
        if len(tables) != len(self.heads) or not self.blocks:
            raise InputError(f"give the model some blocks, and `{name}` a mapping for each of {len(self.heads)} heads")
        size = self.rows(self.blocks[-1].name, dimension).stop
        stack = zeros((len(tables), size, size))
        for matrix, table in zip(stack, tables, strict=True):
            for (row, column), entries in table.items():
                block = matrix[self.rows(row, dimension), self.rows(column, dimension)]
                given = array(entries) if np.ndim(entries) else array(entries) * eye(len(block))
                if given.shape != block.shape and not (given.shape == (block.size,) and 1 in block.shape):
                    raise InputError(
                        f"{name}[{row}, {column}] has the shape {block.shape}; give a matrix of that shape"
                    )
                block[:] = given.reshape(block.shape)
        return stack if len(stack) > 1 else stack[0]
