"""Each command gives what the program gives, and its result shows and pickles."""

import json
import pickle
from fractions import Fraction
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from conftest import ROOT

import ictd

FAMILY = "boyan:states=3,count=4"
BRIEF = {"task_count": 6, "checkpoints": 2, "held_out": 2, "depth": 2}


def test_limit(program):
    result = ictd.limit("td:step=1/2", "boyan:states=3,d=1,count=1", loss="mc", context="trajectory:inf")
    flags = ["--params=td:step=1/2", "--tasks=boyan:states=3,d=1,count=1", "--loss=mc", "--context=trajectory:inf"]
    printed = json.loads(program("limit", *flags, "--json").stdout)
    assert result.verdict == printed["verdict"] == "persists"
    assert (result.msve, result.rate.hi) == (Fraction(printed["msve"]), Fraction(printed["rate"]["hi"]))
    assert result.neu_floor == abs(result.update_row).sum() > 0
    assert ictd.limit("td", ROOT / "fixtures/baird.json", context="trajectory:inf").verdict != "vanishes"


def test_equilibrium_and_its_certificate(program, tmp_path):
    result = ictd.equilibrium(FAMILY, depth=2)
    printed = json.loads(program("equilibrium", "--tasks", FAMILY, "--depth=2", "--json").stdout)
    (found,) = result
    assert found.details == printed and found.verdict == "stable" and (found.eigenvalues.real < 0).all()
    assert found.params.Q[0, 3] in found.blocks[1] and found.msve < found.td_msve
    assert ictd.replay(result)
    assert "<svg" in ictd.equilibrium("boyan:states=2,count=1", depth=1, starts=2, flow=True).flows[1].svg
    result.save(tmp_path / "certificate.json")
    assert program("replay", tmp_path / "certificate.json").returncode == 0
    assert ictd.construct(tmp_path / "certificate.json") == found.params


def test_check_search_and_replay(program, tmp_path):
    names = ["value-iteration", "finite-depth-minimizer"]
    result = ictd.check(*names, tasks="grid:states=1")
    printed = program("check", *names, "--tasks=grid:states=1", "--json")
    assert [report.details for report in result] == json.loads(printed.stdout)["claims"]
    assert result.as_expected and not result and set(names) < set(ictd.claims())
    witness = ictd.search("finite-depth-minimizer").witness
    assert witness.finding == "J^TD = 5/2 > J^TD(0) = 0" and witness.case.params == ictd.construct("td:d=1")
    witness.save(tmp_path / "witness.json")
    assert program("replay", tmp_path / "witness.json", "--latex").stdout.strip() == witness.latex.strip()
    assert ictd.replay(ROOT / "fixtures/witness.json")
    assert program("check", "no-such-claim").returncode == 2


def test_check_assumptions():
    @ictd.claim(context="any", assuming=["discounting"])
    def discounts(case):
        return ictd.at_most(case.gamma, Fraction(9999, 10000))

    (row,) = ictd.check_assumptions(discounts).rows
    assert (row.assumption, row.result, row.witness.case.gamma) == ("discounting", "needed", 1)


def test_train_and_inspect(program, tmp_path):
    settings = {**BRIEF, "activation": "softmax", "chain": "loop", "gamma": Fraction(1, 2), "seeds": 2}
    settings.update(context="trajectory:4", batch=4)
    run = ictd.train("trajectory", **settings)
    flags = [f"--{key.replace('_', '-')}={value}" for key, value in settings.items()]
    printed = program("train", "--preset=trajectory", *flags, "--out", tmp_path, "--json")
    assert run.summary == json.loads(printed.stdout)
    seed = run.seeds[1]
    assert seed.params == ictd.Params(
        *(json.loads((tmp_path / "seed-1.json").read_text())[k] for k in "PQ"), activation="softmax"
    )
    assert seed.params == seed.snapshots[-1] != seed.snapshots[0]
    assert pd.DataFrame(run.columns()).shape[0] == 6

    asked = {"tasks": "boyan:states=5,d=4,count=2", "depth": 2, "context": "trajectory:5", "samples": 10}
    printed = program("inspect", tmp_path / "seed-1.json", "--json", *(f"--{k}={v}" for k, v in asked.items()))
    comparison = json.loads(printed.stdout)["comparison"]
    assert ictd.inspect(tmp_path / "seed-1.json", **asked).comparison == comparison
    # The parameters alone come without the run's history.
    inspection = ictd.inspect(seed.params, **asked)
    assert inspection.comparison["given"] == {**comparison["given"], "tasks": 0}
    assert inspection.columns()["params"].tolist() == ["given", "td", "zero"]


def test_train_from_a_start_on_ones_own_tasks(task):
    run = ictd.train("model", init="td:step=1/2", tasks=[task], update="expected", optimizer="sgd", **BRIEF)
    first, last = run.seeds[0].snapshots[0], run.seeds[0].params
    assert first == ictd.construct("td:step=1/2,d=3") != last
    assert run.seeds[0].checkpoints[0]["msve"] == pytest.approx(float(ictd.neu(first, task, depth=2).msve))
    snapshots = {name: np.stack([first[name], last[name]])[:, None] for name in "PQ"}
    log = ictd.inspect({**snapshots, "xs": np.arange(2)}, task, depth=2)
    assert log.columns()["msve"][-1] == pytest.approx(run.summary["median"]["msve"])


def test_figures_for_a_paper(tmp_path):
    curves = ictd.neu(["td", "td:step=1/2"], FAMILY, depth=range(1, 5))
    line = ictd.plot_landscape("zero", FAMILY, depth=2, points=3, from_=0)
    assert line.columns()["neu"] == pytest.approx([curves.columns()["neu"][1], line.columns()["neu"][1], 0])
    for figure in curves.figure(), line, ictd.plot_context("td", FAMILY, depth=2, length=4):
        figure.save(tmp_path / "figure.svg", bare=True, data=True)
        drawn = " ".join(text.text for text in ElementTree.parse(tmp_path / "figure.svg").iterfind(".//{*}text"))
        assert drawn and figure.title not in drawn
        assert set(pd.read_csv(tmp_path / "figure.csv")["tasks"]) == {FAMILY}
    with pytest.raises(ictd.InputError, match="end the name in .svg"):
        line.save(tmp_path / "figure.pdf")
    assert r"\begin{tabular}" in curves.table.latex and "<img" in curves._repr_html_()


RESULTS = {
    "neu": lambda: ictd.neu("td", FAMILY, depth=range(1, 5)),
    "own neu": lambda: ictd.neu([1, 2, 3], FAMILY, model=lambda w, prompt: w @ prompt.query),
    "limit": lambda: ictd.limit("td", FAMILY),
    "equilibrium": lambda: ictd.equilibrium(FAMILY, depth=2),
    "check": lambda: ictd.check("finite-depth-minimizer"),
    "search": lambda: ictd.search("finite-depth-minimizer"),
    "replay": lambda: ictd.replay(ROOT / "fixtures/witness.json"),
    "train": lambda: ictd.train("model", **BRIEF),
    "inspect": lambda: ictd.inspect("td"),
    "solution": lambda: ictd.tasks(FAMILY)[0].solve(),
}


@pytest.mark.parametrize("make", RESULTS.values(), ids=RESULTS)
def test_results_show_and_pickle(make):
    result = make()
    copy = pickle.loads(pickle.dumps(result))
    assert repr(copy) == repr(result) and "object at" not in repr(result)
    assert copy._repr_html_() == result._repr_html_()
    if isinstance(result, ictd.NeuResult):
        assert np.array_equal(copy[0].update_values, result[0].update_values)


def test_inputs_pickle(tmp_path):
    task = ictd.tasks("mdp-grid")[37]
    copies = pickle.loads(pickle.dumps([task, ictd.construct("softmax-td:d=1,gamma=1/2"), ictd.Number("1/3")]))
    assert copies == [task, ictd.construct("softmax-td:d=1,gamma=1/2"), Fraction(1, 3)]
    ictd.save_tasks(copies[0], tmp_path / "task.json", keep_actions=True)
    assert "policy" in (tmp_path / "task.json").read_text()


def test_a_users_text_stays_text_in_a_notebook():
    report = ictd.search(ictd.claim(name="<b>")(lambda case: ictd.equal(0, 1, names=("<i>", "&"))))
    assert "<i>" not in report._repr_html_() and "&lt;b&gt;" in report._repr_html_()
