"""How a call into the library is made, and what it shows on the way."""

from __future__ import annotations

import json
import logging
import sys
import time
import warnings
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, ExitStack
from contextvars import ContextVar
from numbers import Integral
from typing import TYPE_CHECKING, Any, Generic, TypeAlias, TypeVar

from ._display import Figure, read_figure
from ._errors import Error, InputError, InputWarning
from ._files import named_files

if TYPE_CHECKING:
    from . import _native

T = TypeVar("T")
Progress: TypeAlias = "bool | Callable[[str, int, int], object] | None"

#: The case that a claim or a user's model is running on, if one is.
running: ContextVar[_native.Case | None] = ContextVar("running", default=None)

_QUIET_SECONDS = 1.0
_settings: dict[str, Any] = {"threads": None, "progress": None}
_KEPT: Any = ...


def configure(*, threads: int | None = _KEPT, progress: Progress = _KEPT) -> AbstractContextManager[object]:
    """Sets how calls run, from now on or for the length of a `with` block.

    What is not given stays as it is, and None brings back the default.

    Args:
        threads: Worker threads, by default one for each core. No result depends on it.
        progress: True or False, or a function of the stage, the steps done and their total. By default a
            call that takes over a second shows a line in a terminal or a notebook.
    """
    given = {name: value for name, value in (("threads", threads), ("progress", progress)) if value is not _KEPT}
    if given.get("threads") is not None and not (isinstance(threads, Integral) and 1 <= int(threads) <= 1024):
        raise InputError(f"`threads` is {threads!r}; give a whole number from 1 to 1024")
    restore = ExitStack()
    restore.callback(_settings.update, dict(_settings))
    _settings.update(given)
    return restore


class Monitor:
    """Hears the progress, the notes and the warnings of one call, on the thread that made it."""

    def __init__(self, *, serial: bool = False) -> None:
        is_inner = running.get() is not None
        self.threads: int = 1 if serial or is_inner else _settings["threads"] or 0
        self.notes: list[str] = []
        self._progress: Progress = False if is_inner else _settings["progress"]
        self._start = time.monotonic()
        self._line = ""

    def progress(self, stage: str, done: int, total: int) -> None:
        if callable(self._progress):
            self._progress(stage, done, total)
        elif time.monotonic() - self._start > _QUIET_SECONDS and self._is_watched():
            self._show(f"{stage}: {done}/{total}, {time.monotonic() - self._start:.0f} s")

    def note(self, text: str) -> None:
        self.notes.append(text)
        logging.getLogger("ictd").info(text)

    def warn(self, text: str) -> None:
        self.close()
        frame, level = sys._getframe(), 1
        while frame.f_back and frame.f_globals.get("__package__") == __package__:
            frame, level = frame.f_back, level + 1
        warnings.warn(text, InputWarning, stacklevel=level)

    def close(self) -> None:
        self._show("")

    def _is_watched(self) -> bool:
        if self._progress is None:
            return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
        return bool(self._progress)

    def _show(self, line: str) -> None:
        if line != self._line:
            print(f"\r{line:{len(self._line)}}", end="" if line else "\r", file=sys.stderr, flush=True)
            self._line = line


class Deferred(Generic[T]):
    """A view that is made when it is first asked for, or when its result is pickled."""

    def __init__(self, make: Callable[[], T]) -> None:
        self._make: Callable[[], T] | None = make
        self._made: T | Error

    def get(self) -> T:
        made = self._force()
        if isinstance(made, Error):
            raise made
        return made

    def __getstate__(self) -> dict[str, Any]:
        return {"_make": None, "_made": self._force()}

    def _force(self) -> T | Error:
        if make := self._make:
            try:
                self._made = make()
            except Error as error:
                self._made = error
            self._make = None
        return self._made


def given(arguments: Mapping[str, Any], **converted: Any) -> dict[str, Any]:
    """A function's `arguments`, as `locals()` has them on entry, with some of them `converted` for the library.

    None leaves an option at the library's default. `**options` are left out: they belong to the parameters and tasks.
    """
    return {key: value for key, value in arguments.items() if key != "options"} | converted


class Reply:
    """Runs a native command on the options, and holds what it gave."""

    def __init__(self, command: Callable[[Monitor, Any], _native.Reply], serial: bool = False, **options: Any) -> None:
        monitor = Monitor(serial=serial)
        #: The files that the call read, which no `save` of its result may replace.
        self.inputs = tuple(path for option in options.values() for path in named_files(option))
        text, views = command(monitor, options)
        self.body: Any = json.loads(text)
        self.notes = tuple(dict.fromkeys(monitor.notes))
        self.views = dict(views)

    def figure(self, body: dict[str, Any]) -> Figure:
        """The figure that the library wrote as `body`."""
        return read_figure(body, self.inputs)

    def later(self, name: str, read: Callable[[Any], T]) -> Deferred[T]:
        """The view called `name`, which `read` makes of its JSON or its bytes."""
        view = self.views[name]

        def make() -> T:
            made = view(Monitor())
            return read(json.loads(made) if isinstance(made, str) else made)

        return Deferred(make)
