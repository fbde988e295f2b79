#!/usr/bin/env python3
"""Times ictd beside a JAX and FLINT baseline in the same run, and measures how it scales.

    python3 benches/compare.py --baseline PATH/baseline.py    # needs numpy, jax and python-flint
    python3 benches/compare.py                                # scaling alone; needs nothing

It needs Linux, to pin a process to a core. The exit status is 1 if a target is missed or the
answers disagree.
"""
import argparse
import json
import math
import os
import subprocess
import sys
import tempfile
import time
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

ROOT: Path = Path(__file__).resolve().parent.parent
CORES: list[int] = sorted(os.sched_getaffinity(0))


class Run(NamedTuple):
    seconds: float
    megabytes: float
    output: str


def run(command: list[str], cores: int = 1) -> Run:
    """One whole process, from start to exit, on the first `cores` cores."""
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        child = subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True,
                                 preexec_fn=lambda: os.sched_setaffinity(0, CORES[:cores]))
        output = child.stdout.read() if child.stdout else ""
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
    if status:
        sys.exit(f"failed: {' '.join(command)}")
    return Run(seconds, usage.ru_maxrss / 1024, output)


def ours(binary: Path, arguments: str, *paths: Path, cores: int = 1) -> Run:
    """The fastest of three runs. Each {} in `arguments` stands for the next of the `paths`."""
    remaining = iter(paths)
    words = [str(next(remaining)) if word == "{}" else word for word in arguments.split()]
    return min(run([str(binary), *words, "--threads", str(cores)], cores) for _ in range(3))


def verdict(work: str, figures: str, is_met: bool) -> bool:
    print(f"{work:<48}{figures:<66}{'met' if is_met else 'MISSED'}", flush=True)
    return is_met


def against(binary: Path, baseline: Path, folder: Path) -> list[bool]:
    def theirs(*arguments: object) -> dict[str, float]:
        return json.loads(run([sys.executable, str(baseline), *map(str, arguments)]).output)

    def compare(work: str, mine: Run, other: dict[str, float], target: float) -> bool:
        ratio = other["seconds"] / mine.seconds
        figures = f"ours {mine.seconds:.2f} s, baseline {other['seconds']:.2f} s, {ratio:.1f}× (target {target}×)"
        if "neu" not in other:
            return verdict(work, figures, ratio >= target)
        agree = math.isclose(Fraction(json.loads(mine.output)["neu"]), other["neu"], rel_tol=1e-9)
        return verdict(work, f"{figures}, J {'agrees' if agree else 'DIFFERS'}", agree and ratio >= target)

    run([sys.executable, str(baseline), "workloads", str(folder)])
    dense, boyan, grid = (folder / name for name in ("dense.json", "boyan-20000.json", "grid-200.json"))
    return [
        compare("f64 NEU, dense θ, 20,000 tasks, depth 30",
                ours(binary, "neu --params {} --tasks {} --depth 30 --arith f64 --json", dense, boyan),
                theirs("jax", dense, boyan, 30), 5),
        compare("exact NEU, θ^TD, 200 tasks, depth 64",
                ours(binary, "neu --params td --tasks {} --depth 64 --arith exact --json", grid),
                theirs("flint", "td", grid, 64), 10),
        compare("one seed of the trajectory preset",
                ours(binary, "train --preset trajectory --seeds 1 --out run"), theirs("train"), 8),
    ]


def scaling(binary: Path) -> list[bool]:
    def floats(tasks: str, depth: int, cores: int = 1) -> Run:
        return ours(binary, f"neu --params td --tasks {tasks} --depth {depth} --arith f64 --json", cores=cores)

    def threads(work: str, arguments: str) -> bool:
        one, two = (ours(binary, arguments, cores=cores).seconds for cores in (1, 2))
        return verdict(f"two threads, {work}", f"{one:.2f} s to {two:.2f} s, {one / two:.2f}× (target 1.8×)", one / two >= 1.8)

    def tenfold(work: str, small: Run, large: Run, memory_target: float) -> bool:
        slower, larger = large.seconds / small.seconds, large.megabytes / small.megabytes
        figures = f"time {slower:.1f}× (at most 11×), memory {larger:.2f}× (at most {memory_target}×)"
        return verdict(f"ten times the {work}, f64", figures, slower <= 11 and larger <= memory_target)

    def within(work: str, result: Run, seconds: float) -> bool:
        return verdict(work, f"{result.seconds:.2f} s (at most {seconds} s)", result.seconds <= seconds)

    def sampled(states: int, length: int) -> bool:
        arguments = f"neu --params td --tasks dense:states={states},count=1 --context trajectory:{length} --depth 10 --arith exact --json"
        return within(f"exact trajectory:{length}, {states} states, depth 10", ours(binary, arguments), 10)

    return [
        threads("exact sweep", "check neu-td-vanishes --tasks grid:classes"),
        threads("f64 sweep", "neu --params td --tasks boyan:count=50000 --depth 30 --arith f64"),
        threads("training 4 seeds", "train --preset model --seeds 4 --out run"),
        tenfold("tasks", floats("boyan:count=10000", 30), floats("boyan:count=100000", 30), 1.2),
        tenfold("depth", floats("boyan:count=4000", 30), floats("boyan:count=4000", 300), 11),
        within("f64, one 50-state task, depth 100", floats("dense:states=50,count=1", 100), 1),
        sampled(2, 30),
        sampled(3, 12),
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--baseline", type=Path, help="the baseline script; docs/performance.md has its interface")
    parser.add_argument("--binary", type=Path, help="an ictd to time, in place of a release build of this checkout")
    parser.add_argument("--no-scaling", action="store_true", help="only compare with the baseline")
    options = parser.parse_args()
    if not options.binary:
        subprocess.run(["cargo", "build", "--release", "--locked"], cwd=ROOT, check=True)
    binary = (options.binary or ROOT / "target/release/ictd").resolve()
    with tempfile.TemporaryDirectory() as folder:
        results = against(binary, options.baseline.resolve(), Path(folder)) if options.baseline else []
    return 0 if all(results + ([] if options.no_scaling else scaling(binary))) else 1


if __name__ == "__main__":
    sys.exit(main())
