"""Tables and figures, in a terminal, a notebook or a paper."""

from __future__ import annotations

import base64
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from html import escape
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from . import _native
from ._files import PathLike
from ._values import Array, fraction, nearest_float

Columns: TypeAlias = dict[str, Array]

_SHOWN_ROWS = 30


class Shown:
    """A result that shows itself as its `_parts`: lines of text, tables and, in a notebook, figures."""

    def _parts(self) -> Iterable[str | Table]:
        raise NotImplementedError

    def _figures(self) -> Iterable[Figure]:
        return ()

    def __repr__(self) -> str:
        return "\n\n".join(str(part) for part in self._parts() if part)

    def _repr_html_(self) -> str:
        parts = [part for part in (*self._parts(), *self._figures()) if part]
        text = '<pre style="white-space: pre-wrap">{}</pre>'.format
        return "\n".join(text(escape(part)) if isinstance(part, str) else part._repr_html_() for part in parts)


@dataclass(frozen=True)
class Table:
    """Rows of text under headings."""

    headings: list[str]
    rows: list[list[str]]
    csv: str
    """The table as CSV."""
    latex: str
    """The table as a LaTeX `tabular`."""

    def columns(self) -> Columns:
        """An array for each heading, as `pandas.DataFrame` takes them. A column of numbers is of floats."""
        return {heading: _column([row[index] for row in self.rows]) for index, heading in enumerate(self.headings)}

    def __repr__(self) -> str:
        lines = [self.headings, *self.rows]
        widths = [max(map(len, cells)) for cells in zip(*lines, strict=True)]
        return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)

    def _repr_html_(self) -> str:
        def line(tag: str, cells: Sequence[str]) -> str:
            return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"

        rows = self.rows
        if len(rows) > _SHOWN_ROWS:
            rows = [*rows[:5], ["…"] * len(self.headings), *rows[-5:]]
        body = "".join(line("td", row) for row in rows)
        return f"<table><thead>{line('th', self.headings)}</thead><tbody>{body}</tbody></table>"


@dataclass(frozen=True)
class Figure:
    """A drawing. Every form of it records the parameters and the tasks that it was made from."""

    title: str
    caption: str
    svg: str = field(repr=False)
    """The SVG, with the title and the caption."""
    bare_svg: str = field(repr=False)
    """The SVG of the drawing alone, for a paper that sets its own caption."""
    csv: str = field(repr=False)
    """The numbers that are drawn, with their origin."""
    data: Table = field(repr=False)
    _inputs: tuple[str, ...] = field(repr=False, compare=False)

    def columns(self) -> Columns:
        """The numbers that are drawn, for pandas or matplotlib."""
        return self.data.columns()

    def save(self, path: PathLike, *, bare: bool = False, data: bool = False) -> None:
        """Writes the SVG, without its title and caption if `bare`, and with `data` its CSV beside it."""
        beside = [(Path(path).with_suffix(".csv"), self.csv)] if data else []
        _native.save(list(self._inputs), (path, ["svg"], self.bare_svg if bare else self.svg), beside)

    def _repr_svg_(self) -> str:
        return self.svg

    def _repr_html_(self) -> str:
        source = base64.b64encode(self.svg.encode()).decode()
        return f'<img alt="{escape(self.title)}" src="data:image/svg+xml;base64,{source}">'


def make_table(headings: list[str], rows: list[list[str]]) -> Table:
    return Table(**json.loads(_native.table(headings, rows)))


def read_figure(body: dict[str, Any], inputs: tuple[str, ...] = ()) -> Figure:
    return Figure(**{**body, "data": Table(**body["data"])}, _inputs=inputs)


def record_columns(records: Sequence[Mapping[str, Any]]) -> Columns:
    """The columns of records with the same keys. A number that is not whole becomes a float, and None NaN."""

    def column(cells: list[Any]) -> Array:
        is_plain = all(isinstance(cell, int | str) for cell in cells)
        return np.array(cells if is_plain else [nearest_float(cell) for cell in cells])

    return {key: column([record[key] for record in records]) for key in (records[0] if records else ())}


def _column(cells: list[str]) -> Array:
    try:
        return np.array([nearest_float(None if cell in ("", "-", "–") else fraction(cell)) for cell in cells])
    except (ArithmeticError, ValueError):
        return np.array(cells)
