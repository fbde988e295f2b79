"""`neu` against reference values and the program, and on a user's own function."""

import collections
import functools
import json
from fractions import Fraction

import numpy as np
import pytest
from conftest import ROOT

import ictd


def reference(name):
    return json.loads((ROOT / "fixtures" / name).read_text())


def fractions(nested):
    return np.frompyfunc(Fraction, 1, 1)(np.array(nested, dtype=object))


def settings(case):
    return {key: case[key] for key in ("depth", "loss", "context", "activation") if key in case}


@pytest.mark.filterwarnings("ignore:f64 gives J = 0")
@pytest.mark.parametrize("case", reference("neu.json"), ids=lambda case: case["name"])
def test_reference_values_in_each_arithmetic(case):
    exact, certified, floats = (
        ictd.neu(case["params"], case["tasks"], arith=arith, **settings(case))
        for arith in ("exact", "certified", "f64")
    )
    expected = case["expected"]
    neu, msve, update = Fraction(expected["neu"]), Fraction(expected["msve"]), fractions([*expected["update"].values()])
    assert (exact.neu, exact.msve) == (neu, msve) and type(exact.neu) is Fraction
    assert np.array_equal(exact.update, update)
    assert neu in certified.neu and msve in certified.msve
    assert all(entry in ends for entry, ends in zip(update.flat, certified.update_values.flat, strict=True))
    for result in certified, floats:
        assert result.update.dtype == float
        np.testing.assert_allclose(result.update, update.astype(float), atol=1e-9 * float(1 + neu))


@pytest.mark.parametrize("case", reference("activations.json"), ids=lambda case: case["activation"])
def test_reference_values_under_each_activation(case):
    result = ictd.neu(case["params"], case["tasks"], **settings(case))
    assert float(result.neu) == pytest.approx(float(case["neu"]), rel=1e-9)
    np.testing.assert_allclose(result.update.ravel(), np.array(case["update"], float), atol=1e-9)


def test_the_program_gives_the_same_samples(program):
    flags = {"depth": 3, "context": "trajectory:10", "samples": 50, "seed": 4}
    arguments = [f"--{key}={value}" for key, value in flags.items()]
    printed = json.loads(program("neu", "--params=td", "--tasks=boyan:count=3", "--json", *arguments).stdout)
    result = ictd.neu("td", "boyan:count=3", **flags)
    assert result.neu == ictd.Estimate(**printed["neu"]) and not result[0].certified
    assert np.array_equal(result.update, [printed["update"][name] for name in "PQ"])
    assert result.columns()["msve_hi"][0] == printed["msve"]["hi"]


def test_rows_go_by_params_then_context_then_depth(task):
    result = ictd.neu(["td", "zero"], task, depth=range(1, 3), context=["model", "trajectory:1,2"])
    columns = result.columns()
    assert columns["params"].tolist() == ["td"] * 6 + ["zero"] * 6
    assert columns["context"].tolist()[:6:2] == ["model", "trajectory:1", "trajectory:2"]
    assert columns["depth"].tolist() == [1, 2] * 6 and not columns["neu"][6:].any()
    with pytest.raises(ictd.InputError, match="12 rows"):
        _ = result.neu


def test_numbers_past_the_range_of_floats_and_of_text(task):
    tiny = ictd.neu("td", ictd.Task(gamma="1/2", transitions=[[1]], rewards=[1]), depth=2000).neu
    assert 0 < tiny.lo < tiny.hi < Fraction(1, 10**590) and "e-" in repr(tiny) and "e-" in f"{tiny:.3g}"
    long = ictd.neu(f"td:step={2**300}/{3**200}", task, depth=30, arith="exact")
    assert long.neu.denominator > 10**4300 and abs(long.update).sum() == long.neu
    assert ictd.Number(-long.neu).exact == -long.neu


def test_an_interval_compares_only_when_it_is_certain():
    ends = ictd.Interval(Fraction(1), Fraction(2))
    assert ends < 3 and ends >= 1 and ends <= 2 and not ends > 2 and 0.5 < ends
    with pytest.raises(ictd.UndecidedError):
        _ = ends < 2


def transformer(attend):
    def model(theta, prompt):
        Z = prompt.Z
        for _ in range(prompt.depth):
            Z = Z + theta["P"] @ Z[:, :-1] @ attend(Z[:, :-1].T @ theta["Q"] @ Z, prompt.weights[:, None])
        return -Z[-1, -1]

    return model


ATTENTION = {
    "linear": lambda scores, weights: weights * scores,
    "relu": lambda scores, weights: weights * ictd.maximum(scores, 0),
    "tanh": lambda scores, weights: weights * np.tanh(scores),
    "softmax": lambda scores, weights: weights * np.exp(scores) / (weights * np.exp(scores)).sum(axis=0),
}
THETA = dict(zip("PQ", np.random.default_rng(0).integers(-3, 4, (2, 3, 3)) / 4, strict=True))
MIXTURE = [
    {"gamma": 0.5, "transitions": [[0.25, 0.75], [1, 0]], "rewards": [1, -2], "features": [[1], [-0.5]], "weight": 3},
    {"gamma": 0.9, "transitions": [[0, 1], [0.5, 0.5]], "rewards": [0, 1], "features": [[2], [1]], "query": "uniform"},
]


@pytest.mark.parametrize("activation", ["linear", "relu"])
@pytest.mark.parametrize("loss", ["td", "mc"])
@pytest.mark.parametrize("context", ["model", "trajectory:2", "trajectory:inf", "path:0,1,0"])
def test_own_function_equals_the_built_in_model(activation, loss, context):
    asked = {"depth": 2, "loss": loss, "context": context, "arith": "exact"}
    own = ictd.neu(THETA, MIXTURE, model=transformer(ATTENTION[activation]), **asked)
    built_in = ictd.neu(THETA, MIXTURE, activation=activation, **asked)
    assert (own.neu, own.msve) == (built_in.neu, built_in.msve) and own.neu > 0
    assert np.array_equal([own.update["P"], own.update["Q"]], built_in.update)


@pytest.mark.parametrize("activation", ["tanh", "softmax"])
def test_own_function_with_exp_is_certified(activation):
    model = transformer(ATTENTION[activation])
    own = ictd.neu(THETA, MIXTURE, model=model, depth=2, digits=150)
    built_in = ictd.neu(THETA, MIXTURE, activation=activation, depth=2, digits=150)
    assert own.neu.hi - own.neu.lo < Fraction(1, 10**150)
    assert own.neu.lo <= built_in.neu.hi and built_in.neu.lo <= own.neu.hi
    np.testing.assert_allclose(own.update["Q"], built_in.update[1], atol=1e-14)
    with pytest.raises(ictd.LimitError, match="certified"):
        ictd.neu(THETA, MIXTURE, model=model, depth=2, arith="exact")


def test_own_function_by_hand():
    # With one state, γ = 1/2 and r = 1, the value is 2 and the TD error is 1 − TF/2.
    task = ictd.Task(gamma="1/2", transitions=[[1]], rewards=[1])
    result = ictd.neu(-2, task, model=lambda w, prompt: abs(w) ** 3 / (1 + w**2) - w**-1, arith="exact")
    value, slope = Fraction(8, 5) + Fraction(1, 2), Fraction(-12, 5) + Fraction(32, 25) + Fraction(1, 4)
    assert result.update == (1 - value / 2) * slope and result.msve == (2 - value) ** 2


def test_own_parameters_may_be_nested():
    def model(theta, prompt):
        (first, bias), last = theta["layers"]
        return (prompt.query @ first + bias) @ last["w"]

    task = ictd.Task(gamma=0, transitions=[[1]], rewards=[1])
    theta = {"layers": [(np.zeros((1, 2)), 0), {"w": [0.1, 0.5]}]}
    (first, bias), last = ictd.neu(theta, task, model=model, arith="exact").update["layers"]
    assert first.tolist() == [[Fraction(1, 10), 0.5]] and bias == Fraction(3, 5) and last["w"].tolist() == [0, 0]


def test_own_function_sees_the_order_of_a_trajectory():
    task = ictd.Task(gamma=0, transitions=[[0, 1], [0, 1]], rewards=[1, 0], query="state:0")
    first = ictd.neu(1, task, model=lambda w, prompt: w * prompt.rewards[:3].sum() / 2, context="trajectory:14")
    assert first.neu == ictd.Interval(Fraction(1, 4), Fraction(1, 4))
    assert first.table.rows == [["0.25", "0.25"]]


def test_own_function_must_be_exact_and_keep_nothing(task):
    kept = []

    def remembers(w, prompt):
        kept.append(w)
        return kept[0]

    with pytest.raises(ictd.InputError, match="keep numbers"):
        ictd.neu(1, task, model=remembers, context="trajectory:1")
    with pytest.raises(ictd.InputError, match="cannot be differentiated"):
        ictd.neu("td:d=3", task, model=lambda theta, prompt: ictd.Case(task, depth=1).forward(theta).output)
    with pytest.raises(ictd.InexactError):
        ictd.neu(1, task, model=lambda w, prompt: 0.1 * w)
    with pytest.raises(ictd.InputError, match="one number"):
        ictd.neu(1, task, model=lambda w, prompt: w * prompt.query)


def test_a_cache_cannot_mix_up_equal_parameters(task):
    square = functools.cache(lambda x: x * x)
    with pytest.raises(TypeError, match="has no hash"):
        ictd.neu([1, 1, 1], task, model=lambda w, prompt: np.array([square(x) for x in w]) @ prompt.query)


def test_a_model_gets_its_named_tuple(task):
    Weights = collections.namedtuple("Weights", "gain bias")
    update = ictd.neu(Weights(2, None), task, arith="exact", model=lambda w, prompt: w.gain * prompt.query[0]).update
    assert update == Weights(
        ictd.neu([2], task, arith="exact", model=lambda w, prompt: w[0] * prompt.query[0]).update[0], None
    )


def test_rows_of_several_checkpoints_and_of_long_fractions_show(task):
    both = [ictd.construct(f"td:d=3,step={step}") for step in (1, 2)]
    assert ictd.neu(both, task, depth=1).columns()["params"].tolist() == ["θ 1", "θ 2"]
    assert "depth=3000" in repr(ictd.neu("td", "grid:states=1,gamma=0.99", depth=3000, arith="exact")[0])
