#!/usr/bin/env python3
"""Measures every figure of docs/performance.md.

    pip install numpy jax python-flint gymnasium
    python3 benches/run.py                  # everything
    python3 benches/run.py large limit      # some parts

It needs Linux, to pin a process to a core. The exit status is 1 if a target is missed or two answers
disagree.
"""

import argparse
import functools
import json
import math
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import limit
from compare import CORES, ROOT, Run, against, best, ictd, peak_megabytes, run, scaling, verdict
from growth import growth
from released import RELEASE, beside_release, own_check, traces_are_linear

BASELINES: Path = ROOT / "benches/baselines"


def last_row(table: str) -> list[str]:
    """The depth, J and the MSVE in the last row of the table that `ictd neu` prints."""
    return table.split("\n\n")[1].splitlines()[-1].split()


def large(binary: Path, folder: Path) -> list[bool]:
    script = [sys.executable, str(BASELINES / "large.py")]
    run([*script, "workloads", str(folder)])
    taxi, cliff, dense = (folder / f"{name}.npz" for name in ("taxi", "cliff", "taxi-dense"))

    def theirs(arguments: list[object]) -> Run:
        output = json.loads(run([*script, *map(str, arguments)]).output)
        # Arb writes a ball as "[centre +/- radius]".
        return Run(output["seconds"], str(output["neu"]).strip("[").split()[0])

    def beside(work: str, command: list[str], arguments: list[object], target: float) -> bool:
        mine, other = best(lambda: run(command), lambda: theirs(arguments))
        agree = math.isclose(float(last_row(mine.output)[1]), float(other.output), rel_tol=1e-8)
        ratio = other.seconds / mine.seconds
        figures = f"ours {mine.seconds:.3f} s, baseline {other.seconds:.2f} s, {ratio:.2f}× (target {target}×)"
        return verdict(work, f"{figures}, J {'agrees' if agree else 'DIFFERS'} ", agree and ratio >= target)

    def deep(arith: str) -> bool:
        command = ictd(binary, f"neu --params td --tasks {{}} --depth 200 --arith {arith}", taxi)
        seconds, megabytes = run(command).seconds, peak_megabytes(command)
        figures = f"{seconds:.2f} s, {megabytes:.0f} MiB (at most 2048)"
        return verdict(f"Taxi, θ^TD, depth 200, {arith}", figures, megabytes <= 2048)

    floats = "neu --params {} --tasks {} --depth 10 --arith f64"
    return [
        beside("Taxi, θ^TD, depth 10, f64", ictd(binary, floats, Path("td"), taxi), ["jax", taxi, 10], 5),
        beside("Taxi, dense θ, depth 10, f64", ictd(binary, floats, dense, taxi), ["jax", taxi, 10, dense], 0.8),
        beside(
            "CliffWalking, θ^TD, depth 50, certified",
            ictd(binary, "neu --params td --tasks {} --depth 50", cliff),
            ["arb", cliff, 50],
            3,
        ),
        deep("f64"),
        deep("certified"),
    ]


def sampled(binary: Path) -> list[bool]:
    tasks = "boyan:states=10,d=4,count=100"
    command = ictd(binary, f"neu --params td --tasks {tasks} --depth 3 --context trajectory:30 --samples 1000")
    seconds = run(command, CORES[:1]).seconds
    return [verdict("1,000 samples of 100 tasks, depth 3", f"{seconds:.2f} s (at most 10 s)", seconds <= 10)]


def softmax(binary: Path) -> list[bool]:
    command = [sys.executable, str(ROOT / "benches/softmax.py"), "--binary", str(binary)]
    return [subprocess.run(command, check=False).returncode == 0]


def built(source: Path) -> Path:
    subprocess.run(["cargo", "build", "--release", "--locked"], cwd=source, check=True)
    return source / "target/release/ictd"


def built_release(folder: Path) -> Path:
    subprocess.run(["git", "clone", "--quiet", ROOT, folder / RELEASE], check=True)
    subprocess.run(["git", "checkout", "--quiet", RELEASE], cwd=folder / RELEASE, check=True)
    return built(folder / RELEASE)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", help="small large softmax limit released check sampled scaling growth")
    parser.add_argument("--binary", type=Path, help="an ictd to time, in place of a release build of this checkout")
    parser.add_argument("--released", type=Path, help=f"a build of {RELEASE}, in place of making one")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder, binary = Path(name), (options.binary or built(ROOT)).resolve()

        @functools.cache
        def released() -> Path:
            return (options.released or built_release(folder)).resolve()

        parts: dict[str, Callable[[], list[bool]]] = {
            "small": lambda: against(binary, BASELINES / "small.py", folder),
            "large": lambda: large(binary, folder),
            "softmax": lambda: softmax(binary),
            "limit": lambda: limit.measure(binary, released(), folder),
            "released": lambda: beside_release(binary, released()) + traces_are_linear(binary),
            "check": lambda: own_check(binary),
            "sampled": lambda: sampled(binary),
            "scaling": lambda: scaling(binary),
            "growth": lambda: growth(binary),
        }
        if unknown := set(options.parts) - set(parts):
            parser.error(f"unknown parts: {', '.join(unknown)}")
        results = [met for part in options.parts or parts for met in parts[part]()]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
