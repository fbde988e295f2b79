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
import statistics
import subprocess
import sys
import tempfile
import time
from fractions import Fraction
from pathlib import Path
from typing import Callable, NamedTuple

ROOT: Path = Path(__file__).resolve().parent.parent
CORES: list[int] = sorted(os.sched_getaffinity(0))[:2]
# Against the baseline, a time is the best of this many runs, taken in turn with the other's.
ROUNDS: int = 3
# For scaling, a time is the mean over this many rounds. The cores of a shared host change speed by
# the second, so a best time would favour the shorter run, and one thread over two.
SCALING_ROUNDS: int = 10


class Run(NamedTuple):
    seconds: float
    output: str


def start(command: list[str], cores: list[int], folder: str, output: int) -> subprocess.Popen[str]:
    return subprocess.Popen(command, cwd=folder, stdout=output, stderr=subprocess.DEVNULL, text=True,
                            preexec_fn=lambda: os.sched_setaffinity(0, cores))


def run(command: list[str], cores: list[int] = CORES[:1]) -> Run:
    """One whole process, from start to exit, on these `cores`."""
    with tempfile.TemporaryDirectory() as folder:
        began = time.perf_counter()
        child = start(command, cores, folder, subprocess.PIPE)
        output, _ = child.communicate()
        seconds = time.perf_counter() - began
    if child.returncode:
        sys.exit(f"failed: {' '.join(command)}")
    return Run(seconds, output)


def peak_megabytes(command: list[str]) -> float:
    """Read from /proc as it runs, since the figure that `wait4` gives includes this interpreter."""
    child, peak = start(command, CORES[:1], ".", subprocess.DEVNULL), 0
    while child.poll() is None:
        status = Path(f"/proc/{child.pid}/status").read_text()
        peak = max([peak, *(int(line.split()[1]) for line in status.splitlines() if line.startswith("VmHWM"))])
        time.sleep(0.005)
    return peak / 1024


def ictd(binary: Path, arguments: str, *paths: Path) -> list[str]:
    """A command line. Each {} in `arguments` stands for the next of the `paths`."""
    remaining = iter(paths)
    return [str(binary), *(str(next(remaining)) if word == "{}" else word for word in arguments.split())]


def best(*measures: Callable[[], Run]) -> list[Run]:
    rounds = [[measure() for measure in measures] for _ in range(ROUNDS)]
    return [min(runs) for runs in zip(*rounds)]


def verdict(work: str, figures: str, is_met: bool) -> bool:
    print(f"{work:<48}{figures:<66}{'met' if is_met else 'MISSED'}", flush=True)
    return is_met


def against(binary: Path, baseline: Path, folder: Path) -> list[bool]:
    def theirs(arguments: list[object]) -> Run:
        output = run([sys.executable, str(baseline), *map(str, arguments)]).output
        return Run(json.loads(output)["seconds"], output)

    def compare(work: str, command: list[str], arguments: list[object], target: float) -> bool:
        mine, other = best(lambda: run(command), lambda: theirs(arguments))
        ratio, answer = other.seconds / mine.seconds, json.loads(other.output).get("neu")
        figures = f"ours {mine.seconds:.2f} s, baseline {other.seconds:.2f} s, {ratio:.1f}× (target {target}×)"
        if answer is None:
            return verdict(work, figures, ratio >= target)
        agree = math.isclose(Fraction(json.loads(mine.output)["neu"]), answer, rel_tol=1e-9)
        return verdict(work, f"{figures}, J {'agrees' if agree else 'DIFFERS'}", agree and ratio >= target)

    run([sys.executable, str(baseline), "workloads", str(folder)])
    dense, boyan, grid = (folder / name for name in ("dense.json", "boyan-20000.json", "grid-200.json"))
    return [
        compare("f64 NEU, dense θ, 20,000 tasks, depth 30",
                ictd(binary, "neu --params {} --tasks {} --depth 30 --arith f64 --json", dense, boyan),
                ["jax", dense, boyan, 30], 7),
        compare("exact NEU, θ^TD, 200 tasks, depth 64",
                ictd(binary, "neu --params td --tasks {} --depth 64 --arith exact --json", grid),
                ["flint", "td", grid, 64], 10),
        compare("one seed of the trajectory preset",
                ictd(binary, "train --preset trajectory --seeds 1 --out run"), ["train"], 8),
    ]


def scaling(binary: Path) -> list[bool]:
    def floats(tasks: str, depth: int) -> list[str]:
        return ictd(binary, f"neu --params td --tasks {tasks} --depth {depth} --arith f64 --json")

    def threads(work: str, command: list[str]) -> bool:
        pairs = [(run(command, [core]).seconds, run(command, CORES).seconds) for core in CORES * SCALING_ROUNDS]
        one, two = (statistics.mean(times) for times in zip(*pairs))
        figures = f"{one:.2f} s to {two:.2f} s, {one / two:.2f}× (target 1.8×)"
        return verdict(f"two threads, {work}", figures, one / two >= 1.8)

    def tenfold(work: str, small: list[str], large: list[str], memory_target: float) -> bool:
        rounds = [(statistics.mean(run(small).seconds for _ in range(5)), run(large).seconds)
                  for _ in range(SCALING_ROUNDS)]
        short, long = (statistics.mean(times) for times in zip(*rounds))
        less, more = peak_megabytes(small), peak_megabytes(large)
        figures = f"time {long / short:.1f}× (at most 11×), {less:.1f} to {more:.1f} MB (at most {memory_target}×)"
        return verdict(f"ten times the {work}, f64", figures, long / short <= 11 and more / less <= memory_target)

    def within(work: str, command: list[str], cores: int, target: float) -> bool:
        seconds = run(command, CORES[:cores]).seconds
        return verdict(work, f"{seconds:.2f} s on {cores} core(s) (at most {target} s)", seconds <= target)

    def sampled(states: int, length: int) -> bool:
        arguments = f"neu --params td --tasks dense:states={states},count=1 --context trajectory:{length}"
        command = ictd(binary, f"{arguments} --depth 10 --arith exact --json")
        return within(f"exact trajectory:{length}, {states} states, depth 10", command, 2, 10)

    return [
        threads("exact sweep", ictd(binary, "check neu-td-vanishes --tasks grid:classes")),
        threads("f64 sweep", floats("boyan:count=100000", 30)),
        threads("training 3 seeds", ictd(binary, "train --preset trajectory --seeds 3 --out run")),
        threads("training 8 seeds", ictd(binary, "train --preset model --seeds 8 --out run")),
        tenfold("tasks", floats("boyan:count=10000", 30), floats("boyan:count=100000", 30), 1.2),
        tenfold("depth", floats("boyan:count=4000", 30), floats("boyan:count=4000", 300), 11),
        within("f64, one 50-state task, depth 100", floats("dense:states=50,count=1", 100), 1, 1),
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
