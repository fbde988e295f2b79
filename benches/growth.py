"""Times each command at a usual size and at ten times that size. `run.py` calls it."""

import contextlib
import math
import subprocess
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from compare import CORES, ictd, start, verdict

# A row may grow this many times more than its method does, for noise and for work that outgrows a cache.
ALLOWANCE: float = 1.5
# A run shorter than this many seconds is repeated, and the best time counts.
SHORT: float = 1


class Size(NamedTuple):
    """A size, and the powers of it in the time and the memory that the method needs."""

    name: str
    usual: int
    time_power: float
    memory_power: float


class Work(NamedTuple):
    """A command line, with a place in braces for each of its sizes. Only one size grows at a time."""

    name: str
    arguments: str
    sizes: list[Size]
    # If the command reads a {file}, this command line writes it first, and is not timed.
    writer: str | None = None


TASKS: str = "boyan:states={states},d={features},count={tasks}"
DENSE: str = "dense:states={states},count=1"
SAMPLED: str = "--context trajectory:{N} --samples 200"
STATES, FEATURES = Size("states", 10, 3, 2), Size("features", 4, 3, 2)
EXACT: str = f"neu --params td --tasks {TASKS} --depth {{depth}} --arith exact"

# docs/performance.md gives the reason for each power.
WORKS: list[Work] = [
    Work(
        "neu, f64",
        f"neu --params td:step=1/100 --tasks {TASKS} --depth {{depth}} --arith f64",
        [STATES, FEATURES, Size("depth", 30, 1, 1), Size("tasks", 2000, 1, 0)],
    ),
    Work(
        "neu, certified",
        f"neu --params td:step=1/100 --tasks {TASKS} --depth {{depth}}",
        [STATES, FEATURES, Size("depth", 30, 1, 1), Size("tasks", 100, 1, 0)],
    ),
    Work(
        "neu, exact",
        EXACT,
        [Size("states", 5, 5, 3), Size("features", 2, 5, 3), Size("depth", 4, 3, 2), Size("tasks", 10, 2, 1)],
    ),
    Work(
        "neu, sampled",
        f"neu --params td --tasks boyan:states=10,d=4,count=100 --depth 3 {SAMPLED}",
        [Size("N", 30, 1, 1)],
    ),
    Work(
        "train",
        "train --preset trajectory --states {states} --dimension {features} --depth {depth} --task-count {tasks} "
        "--context trajectory:{N} --checkpoints 4 --out run",
        [STATES, FEATURES, Size("depth", 4, 1, 1), Size("tasks", 100, 1, 0), Size("N", 30, 1, 1)],
    ),
    Work(
        "inspect",
        f"inspect td:step=1/100 --tasks {TASKS} --depth {{depth}} {SAMPLED}",
        [STATES, FEATURES, Size("depth", 3, 1, 1), Size("tasks", 20, 1, 1), Size("N", 30, 1, 1)],
    ),
    Work(
        "explain",
        f"explain td:step=1/100 --tasks {TASKS} --depth {{depth}}",
        [STATES, FEATURES, Size("depth", 10, 1, 1), Size("tasks", 100, 1, 0)],
    ),
    Work(
        "plot line",
        f"plot line --tasks {TASKS} --depth {{depth}} --points 41 --out line.svg",
        [STATES, FEATURES, Size("depth", 10, 1, 1), Size("tasks", 100, 1, 1)],
    ),
    Work(
        "plot plane",
        f"plot plane --tasks {TASKS} --depth {{depth}} --points 7 --out plane.svg",
        [STATES, FEATURES, Size("depth", 10, 1, 1), Size("tasks", 100, 1, 1)],
    ),
    Work(
        "plot context",
        f"plot context --tasks {TASKS} --depth {{depth}} --length {{N}} --out context.svg",
        [STATES, FEATURES, Size("depth", 15, 1, 1), Size("tasks", 100, 1, 1), Size("N", 40, 2, 1)],
    ),
    Work("tasks", f"tasks {TASKS} --out tasks.json", [STATES, Size("features", 4, 1, 1), Size("tasks", 100, 1, 1)]),
    Work(
        "construct",
        "construct td:d={features},per-layer --depth {depth} --out td.npz",
        [Size("features", 4, 2, 2), Size("depth", 10, 1, 1)],
    ),
    Work("limit, Boyan", "limit --params td --tasks boyan:states={states},count=1", [Size("states", 50, 3, 2)]),
    Work("limit, dense", f"limit --params td --tasks {DENSE}", [Size("states", 30, 3, 2)]),
    Work("limit, dense, step 3/2", f"limit --params td:step=3/2 --tasks {DENSE}", [Size("states", 30, 4, 2)]),
    Work(
        "limit, 100 dense states",
        "limit --params td:step=1/1000 --tasks dense:states=100,d={features},count=1",
        [Size("features", 8, 4, 2)],
    ),
    Work("limit, step 3/2", "limit --params td:step=3/2 --tasks boyan:count={tasks}", [Size("tasks", 300, 1, 1)]),
    Work(
        "equilibrium",
        f"equilibrium --tasks {TASKS} --depth {{depth}}",
        [STATES, FEATURES, Size("depth", 3, 3, 1), Size("tasks", 32, 1, 1)],
    ),
    Work(
        "equilibrium, trajectories",
        "equilibrium --tasks dense:states=2,count=8 --depth 3 --context trajectory:{N}",
        [Size("N", 3, 3, 3)],
    ),
    Work(
        "check",
        "check --tasks boyan:states={states},d={features},count=1 --depth {depth}",
        [Size("states", 5, 5, 3), Size("features", 2, 5, 3), Size("depth", 2, 3, 2)],
    ),
    Work("check, one claim", "check neu-td-vanishes --tasks boyan:count={tasks}", [Size("tasks", 4, 1, 0)]),
    Work(
        "search",
        "search neu-td-vanishes --params td:d={features} --cases {tasks}",
        [Size("features", 2, 5, 3), Size("tasks", 50, 1, 0)],
    ),
    Work(
        "replay, a witness",
        "replay {file}",
        [Size("features", 2, 5, 3)],
        writer="search neu-td-vanishes --params td:d={features},step=3 --out {file}",
    ),
    Work(
        "replay, a certificate",
        "replay {file}",
        [STATES, FEATURES, Size("depth", 3, 3, 1), Size("tasks", 32, 1, 1)],
        writer=f"equilibrium --tasks {TASKS} --depth {{depth}} --out {{file}}",
    ),
    # The exports start from small sizes, so that ten times those is within their limits.
    Work(
        "neu in Lean",
        f"{EXACT} --lean proof",
        [Size("states", 3, 5, 3), Size("features", 1, 5, 3), Size("depth", 2, 3, 2), Size("tasks", 1, 2, 1)],
    ),
    Work(
        "limit in Lean",
        "limit --params td:step=1/100 --tasks boyan:states={states},d=2,count={tasks} --context trajectory:inf "
        "--lean proof",
        [Size("states", 3, 5, 3), Size("tasks", 1, 1, 1)],
    ),
    Work("limit in Lean, one-hot", f"limit --params td --tasks {DENSE} --lean proof", [Size("states", 1, 5, 3)]),
]


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def cost(command: list[str]) -> Cost:
    """Any verdict will do, but a refusal or a crash counts as endless."""
    with tempfile.TemporaryDirectory() as folder:
        began, kilobytes = time.perf_counter(), 0
        child = start(command, CORES[:1], folder, subprocess.DEVNULL)
        while child.returncode is None:
            status = Path(f"/proc/{child.pid}/status").read_text().splitlines()
            kilobytes = max([kilobytes, *(int(line.split()[1]) for line in status if line.startswith("VmHWM"))])
            with contextlib.suppress(subprocess.TimeoutExpired):
                child.wait(0.001)
        seconds = time.perf_counter() - began
    return Cost(seconds if child.returncode in (0, 1, 3) else math.inf, kilobytes / 1024)


def least_cost(binary: Path, work: Work, sizes: dict[str, int]) -> Cost:
    with tempfile.TemporaryDirectory() as folder:

        def command(arguments: str) -> list[str]:
            # `ictd` puts the path in place of {}, so a space in the path does not split it.
            return ictd(binary, arguments.format(**sizes, file="{}"), Path(folder) / "stored.json")

        if work.writer:
            cost(command(work.writer))
        timed = command(work.arguments)
        first = cost(timed)
        return first if first.seconds >= SHORT else min(first, cost(timed), cost(timed))


def growth(binary: Path) -> list[bool]:
    results: list[bool] = []
    for work in WORKS:
        usual = {size.name: size.usual for size in work.sizes}
        before = least_cost(binary, work, usual)
        for size in work.sizes:
            after = least_cost(binary, work, {**usual, size.name: 10 * size.usual})
            slower, larger = after.seconds / before.seconds, after.megabytes / before.megabytes
            is_met = 0 < slower <= ALLOWANCE * 10**size.time_power and larger <= ALLOWANCE * 10**size.memory_power
            figures = (
                f"{before.seconds:.3f} to {after.seconds:.3f} s, {slower:.1f}× (power {size.time_power}), "
                f"{before.megabytes:.0f} to {after.megabytes:.0f} MiB (power {size.memory_power}) "
            )
            results.append(verdict(f"{work.name}: {size.name} from {size.usual}", figures, is_met))
    return results
