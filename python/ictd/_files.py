"""Writes the files of `save` methods, by the library's rules for what may be replaced."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeAlias

from . import _native

PathLike: TypeAlias = "str | os.PathLike[str]"


def save(path: PathLike, text: str, extensions: Sequence[str], inputs: Iterable[str]) -> None:
    """Writes `text` to a file that the user named, unless it is one of the `inputs` of the call that made it."""
    _native.save(list(inputs), (path, list(extensions), text), [])


def named_files(option: object) -> Iterator[str]:
    """The absolute path of each file that the parameters or the tasks of a call name."""
    if isinstance(option, list) and option and isinstance(option[0], dict):
        for spec in option:
            yield from named_files(spec)
    elif isinstance(option, dict):
        for value in option.values():
            if isinstance(value, str | os.PathLike) and os.path.isfile(value):
                yield os.path.abspath(value)
            else:
                yield from named_files(value)
