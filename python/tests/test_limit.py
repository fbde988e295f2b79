"""The limit of depth from Python."""

import time
from pathlib import Path

import pytest

import ictd


def test_a_trained_model_has_the_limit_of_its_depth_curve(tmp_path):
    ictd.train("model", states=2, depth=3, task_count=300, features="one-hot", out=tmp_path / "run")
    params, tasks = tmp_path / "run/seed-0.json", "boyan:states=2,count=2,gamma=1/2"
    result = ictd.limit(params, tasks, loss="lambda:1/2")
    assert result.rate < 0.99 and result.verdict == "persists" and result.lean is None
    assert float(ictd.neu(params, tasks, depth=3000, arith="f64").msve) == pytest.approx(float(result.msve))


def test_a_lean_project_is_written_only_where_j_vanishes(tmp_path):
    result = ictd.limit("td:step=1/2", "boyan:states=2,count=1", lean=tmp_path / "proof")
    assert "theorem" in result.lean_statement.read_text()
    with pytest.raises(ictd.InputError, match="diverges"):
        ictd.limit("td:step=30", "boyan:states=2,count=1", lean=tmp_path / "none")
    assert not (tmp_path / "none").exists()


@pytest.mark.skipif(not Path("/proc/self/task").exists(), reason="it lists the threads as Linux does")
def test_no_work_goes_on_after_ctrl_c():
    def threads():
        return {thread.name for thread in Path("/proc/self/task").iterdir()}

    def interrupt(*step):
        workers.update(threads() - before)
        raise KeyboardInterrupt

    before, workers = threads(), set()
    # Left alone, this would take days.
    with ictd.configure(progress=interrupt), pytest.raises(KeyboardInterrupt):
        ictd.limit("td:step=3/2", "dense:states=200,count=100000")
    assert workers
    for _ in range(1200):
        if not workers & threads():
            return
        time.sleep(0.1)
    pytest.fail("the workers are still running")
