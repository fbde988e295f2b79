"""`ictd.equilibrium` under relabelled states, and the files that it may write."""

import json
import shutil
from fractions import Fraction
from pathlib import Path

import pytest

import ictd

REPELLED = Path(__file__).parents[2] / "fixtures/repelled-by-the-corner.json"
FAMILY = "loop:states=5,count=32"


def test_relabelled_states_give_what_the_program_prints(program):
    result = ictd.equilibrium(FAMILY, depth=3, symmetry="states", loss="n-step:2")
    printed = program("equilibrium", "--tasks", FAMILY, "--depth=3", "--symmetry=states", "--loss=n-step:2", "--json")
    (found,) = result
    assert found.details == json.loads(printed.stdout) and found.verdict == "stable"
    assert len(found.blocks) == 7 and set(result.block_names) <= set(result.columns())
    assert found.more_layers == "help" and found.rate < 1 and found.limit_msve < found.msve
    assert ictd.replay(result)


def test_options_reach_the_request_or_are_refused_by_name():
    result = ictd.equilibrium(REPELLED, depth=2, starts=2, scale=Fraction(1, 4), seed=3)
    assert "2 random starts of deviation 0.25 around Q = 0 (seed 3)" in result.heading
    with pytest.raises(ictd.InputError, match="symmetry"):
        ictd.equilibrium(FAMILY, depth=2, symmetry="state")


def test_save_spares_the_tasks(tmp_path):
    tasks = Path(shutil.copy(REPELLED, tmp_path / "tasks.json"))
    result = ictd.equilibrium(tasks, depth=2)
    assert result[0].verdict == "unstable"
    for path, words in [(tasks, "also an input"), (tmp_path / "model.safetensors", r"\.json")]:
        with pytest.raises(ictd.InputError, match=words):
            result.save(path)
    assert tasks.read_bytes() == REPELLED.read_bytes() and list(tmp_path.iterdir()) == [tasks]
