"""Times requests beside ictd 0.2.0, and a user's `check` beside the default one. `run.py` calls it."""

import json
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

from compare import best, ictd, run, verdict

RELEASE: str = "a473972"

Agreement = Callable[[str, str], bool]


def records(output: str) -> list[Any]:
    return [json.loads(line) for line in output.splitlines()]


def meet(first: Any, second: Any) -> bool:
    return float(first["lo"]) <= float(second["hi"]) and float(second["lo"]) <= float(first["hi"])


def same_points(mine: str, theirs: str) -> bool:
    """Whether both give the same verdicts and the same digits. A box of another size encloses the MSVE otherwise."""

    def same(first: Any, second: Any) -> bool:
        if (first["verdict"], first["blocks"]) != (second["verdict"], second["blocks"]):
            return False
        return first["msve"] == second["msve"] or meet(first["msve"], second["msve"])

    return all(same(*pair) for pair in zip(records(mine), records(theirs), strict=True))


def same_neu(mine: str, theirs: str) -> bool:
    """Whether each J is the same but for rounding."""

    def floats(output: str) -> list[float]:
        return [float(row["neu"]["hi"] if isinstance(row["neu"], dict) else row["neu"]) for row in records(output)]

    return all(math.isclose(*pair, rel_tol=1e-9) for pair in zip(floats(mine), floats(theirs), strict=True))


def overlapping(mine: str, theirs: str) -> bool:
    """Whether two intervals of J meet. The two versions draw different samples."""
    return meet(json.loads(mine)["neu"], json.loads(theirs)["neu"])


def beside_release(binary: Path, released: Path) -> list[bool]:
    def faster(work: str, arguments: str, target: float, agreement: Agreement) -> bool:
        """The release can take minutes, so it runs once."""
        [mine], other = best(lambda: run(ictd(binary, arguments))), run(ictd(released, arguments))
        ratio, agree = other.seconds / mine.seconds, agreement(mine.output, other.output)
        figures = f"ours {mine.seconds:.2f} s, 0.2.0 {other.seconds:.2f} s, {ratio:.1f}× (target {target}×)"
        return verdict(work, f"{figures}, results {'agree' if agree else 'DIFFER'} ", agree and ratio >= target)

    return [
        faster(
            "equilibrium, depth 30", "equilibrium --tasks boyan:states=5,count=32 --depth 30 --json", 10, same_points
        ),
        faster(
            "equilibrium, 12 starts, sparse",
            "equilibrium --tasks boyan:states=3,count=8 --depth 5 --starts 12 --free sparse --json",
            10,
            same_points,
        ),
        faster("TD(λ), trajectory:1000", f"{traces(1000)} --json", 20, overlapping),
        faster(
            "certified curve, depths 1..100",
            "neu --params td --tasks boyan:count=10 --depth 1..100 --json",
            0.8,
            same_neu,
        ),
    ]


def traces(length: int) -> str:
    return f"neu --params td-lambda --tasks boyan:count=10 --depth 3 --context trajectory:{length} --samples 10"


def traces_are_linear(binary: Path) -> list[bool]:
    short, long = best(lambda: run(ictd(binary, traces(1000))), lambda: run(ictd(binary, traces(10_000))))
    ratio = long.seconds / short.seconds
    figures = f"{short.seconds:.2f} s to {long.seconds:.2f} s, {ratio:.1f}× (linear is 10×, and at most 15×)"
    return [verdict("TD(λ), ten times N", figures, ratio <= 15)]


def own_check(binary: Path) -> list[bool]:
    # One false reading happens to be true of this chain, which gives the exit status 1.
    own = ["sh", "-c", '"$@" || [ $? -eq 1 ]', "sh", *ictd(binary, "check --tasks boyan:states=5,count=1")]
    [mine] = best(lambda: run(own))
    default = run(ictd(binary, "check"))
    share = mine.seconds / default.seconds
    figures = f"{mine.seconds:.2f} s, default {default.seconds:.1f} s, {share:.2f}× (at most 0.25×)"
    return [verdict("check on one Boyan chain", figures, share <= 0.25)]
