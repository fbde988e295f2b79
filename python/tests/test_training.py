"""Training and inspecting, as far as Python adds to what the program does."""

import pytest

import ictd

BRIEF = {"states": 2, "depth": 2, "task_count": 10, "held_out": 2, "checkpoints": 2}


def test_no_figure_replaces_an_input_of_its_call(tmp_path):
    chain = tmp_path / "chain.csv"
    chain.write_text("0.5,0.5\n1,0\n")
    setting = {"gamma": 0.9, "rewards": [1, 0], "depth": 2}
    figures = [
        ictd.train("model", tasks=chain, task_count=2, **setting).figures["msve"],
        ictd.inspect("td", chain, **setting).figures["outputs"],
        ictd.plot_landscape("zero", chain, points=2, **setting),
        ictd.plot_context("td", chain, length=2, **setting),
    ]
    for figure in figures:
        with pytest.raises(ictd.InputError, match="also an input"):
            figure.save(tmp_path / "chain.svg", data=True)
    assert chain.read_text() == "0.5,0.5\n1,0\n"


def test_a_seed_remembers_its_setting_and_its_redundancy():
    run = ictd.train("model", features="one-hot", context="trajectory:inf", loss="lambda:1/2", **BRIEF)
    params = run.seeds[0].params
    alone, compared = ictd.inspect(params), ictd.inspect(params, "boyan:states=2,count=2")
    assert alone.redundancy_removed
    assert alone.ictd_cosine == pytest.approx(run.summary["median"]["ictd_cosine"])
    assert (compared.comparison["depth"], compared.comparison["context"]) == (2, "trajectory:inf")
