#!/usr/bin/env python3
"""Times `ictd limit` beside FLINT and beside ictd 0.2.0, in the same run.

    pip install numpy python-flint gymnasium
    python3 benches/limit.py --binary target/release/ictd --released PATH/TO/0.2.0/ictd

It needs Linux, to pin a process to a core. The exit status is 1 if a target is missed or two answers
disagree.
"""

import argparse
import json
import math
import os
import sys
import tempfile
import time
from fractions import Fraction
from pathlib import Path
from typing import Any

import flint
import numpy as np

from compare import CORES, ROOT, Run, best, ictd, run, verdict

# Up to 1, M has no negative entry. At 3/2 and 19/10 it has some, and from 2 on the weights diverge.
STEPS: tuple[str, ...] = ("1", "1/2", "3/2", "19/10", "2", "3")


def limit(binary: Path, step: str, tasks: str | Path) -> list[str]:
    return ictd(binary, f"limit --params td:step={step} --tasks {{}} --json", Path(tasks))


def rate(output: str) -> float:
    return float(json.loads(output)["rate"]["hi"])


def beside_flint(binary: Path, folder: Path) -> list[bool]:
    """FLINT is timed on the polynomial of M and on one solve. ictd is timed as a whole process."""
    family, file = "dense:states=100,count=1", folder / "dense.json"
    run(ictd(binary, f"tasks {family} --out {{}}", file))
    stored = json.loads(file.read_text())
    task = stored["tasks"][0] if "tasks" in stored else stored
    gamma, rewards = Fraction(task["gamma"]), [[Fraction(reward)] for reward in task["rewards"]]
    flow = gamma * np.array([[Fraction(entry) for entry in row] for row in task["transitions"]])
    identity = np.identity(len(rewards), dtype=object)

    def exact(matrix: Any) -> flint.fmpq_mat:
        return flint.fmpq_mat([[flint.fmpq(entry.numerator, entry.denominator) for entry in row] for row in matrix])

    def at(step: str) -> bool:
        shrink = Fraction(step) * (identity - flow)
        recursion, system, first = exact(identity - shrink), exact(shrink), exact(Fraction(step) * np.array(rewards))

        def theirs() -> Run:
            began = time.perf_counter()
            recursion.charpoly()
            system.solve(first)
            return Run(time.perf_counter() - began, "")

        mine, other = best(lambda: run(limit(binary, step, family)), theirs)
        radius = max(abs(np.linalg.eigvals((identity - shrink).astype(float))))
        ratio, agree = mine.seconds / other.seconds, math.isclose(rate(mine.output), radius, rel_tol=1e-10)
        figures = f"ours {mine.seconds:.3f} s, FLINT {other.seconds:.3f} s, {ratio:.1f}× (at most 10×)"
        rates = "agrees" if agree else "DIFFERS"
        return verdict(f"limit, 100 dense states, step {step}", f"{figures}, rate {rates} ", agree and ratio <= 10)

    return [at(step) for step in STEPS]


def large(binary: Path, folder: Path) -> list[bool]:
    run([sys.executable, str(ROOT / "benches/baselines/large.py"), "workloads", str(folder)])

    def decided(name: str, tasks: str | Path, step: str) -> bool:
        mine = run(limit(binary, step, tasks))
        figures = f"{json.loads(mine.output)['verdict']} in {mine.seconds:.2f} s (at most 10 s)"
        return verdict(f"limit, {name}, step {step}", figures, mine.seconds <= 10)

    workloads = [("200 dense states", "dense:states=200,count=1"), ("Taxi in floats", str(folder / "taxi.npz"))]
    return [decided(name, tasks, step) for name, tasks in workloads for step in ("1", "3/2", "3")]


def beside_release(binary: Path, released: Path) -> list[bool]:
    """The release takes half a minute, so it runs once."""
    tasks = "boyan:states=500,count=1"
    [mine], other = best(lambda: run(limit(binary, "1", tasks))), run(limit(released, "1", tasks))
    ratio, agree = other.seconds / mine.seconds, json.loads(mine.output) == json.loads(other.output)
    figures = f"ours {mine.seconds:.2f} s, 0.2.0 {other.seconds:.1f} s, {ratio:.0f}× (target 10×)"
    results = "agree" if agree else "DIFFER"
    return [verdict("limit, 500 Boyan states", f"{figures}, results {results} ", agree and ratio >= 10)]


def measure(binary: Path, released: Path, folder: Path) -> list[bool]:
    """Whether each target is met. `released` is a build of 0.2.0."""
    # FLINT runs in this process, and must have the same core as the program.
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, CORES[:1])
    try:
        return [*beside_flint(binary, folder), *large(binary, folder), *beside_release(binary, released)]
    finally:
        os.sched_setaffinity(0, allowed)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--binary", type=Path, required=True, help="the ictd to time")
    parser.add_argument("--released", type=Path, required=True, help="a build of 0.2.0")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        return 0 if all(measure(options.binary.resolve(), options.released.resolve(), Path(folder))) else 1


if __name__ == "__main__":
    sys.exit(main())
