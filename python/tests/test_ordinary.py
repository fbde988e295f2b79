"""What could be misread in silence is read rightly or refused: tables, masks, modules and environments."""

import json
import pickle
from fractions import Fraction as F
from types import SimpleNamespace

import gymnasium as gym
import numpy as np
import pandas as pd
import pytest
import scipy.sparse
import torch
from conftest import ROOT
from gymnasium.envs.toy_text import FrozenLakeEnv, TaxiEnv
from torch import nn

import ictd

T = np.array([[0.25, 0.75, 0], [0, 0.5, 0.5], [0.5, 0.25, 0.25]])
R = np.array([1.0, -1, 2])
VALUES = [F(62, 67), F(-34, 67), F(166, 67)]
PHI = np.array([[1], [0.5], [-0.25]])
NAMES = ["sun", "rain", "fog"]
FRAME = pd.DataFrame(T, index=NAMES, columns=NAMES)
TWO_ACTIONS = np.stack([T, np.eye(3)])
BARRED = np.column_stack([R, np.full(3, -np.inf)])
LARGE = 2**53 + 1


def by_keyword(**keys):
    return ictd.Task(**{"gamma": 0.5, "transitions": T, "rewards": R, "query": "uniform", **keys})


def by_option(transitions=T, **options):
    return ictd.tasks({"transitions": transitions}, **{"gamma": 0.5, "rewards": R, "query": "uniform", **options})[0]


ROUTES = pytest.mark.parametrize("read", [by_keyword, by_option])


@ROUTES
@pytest.mark.parametrize(
    "keys",
    [
        {"transitions": FRAME, "rewards": pd.Series(R, index=NAMES)},
        {"transitions": pd.DataFrame(T, columns=["1", "2", "3"]), "rewards": pd.Series(R)},
        {"rewards": np.ma.masked_values(R, -999)},
        {"transitions": TWO_ACTIONS, "rewards": BARRED, "policy": "uniform"},
        {"transitions": TWO_ACTIONS, "rewards": BARRED.tolist(), "policy": "uniform"},
        {"transitions": np.stack([T, T]), "policy": np.array([[0.3, 0.7]] * 3, dtype=np.float16)},
        {"transitions": np.array([*map(scipy.sparse.csr_matrix, TWO_ACTIONS)], dtype=object), "policy": [0, 0, 0]},
    ],
)
@pytest.mark.filterwarnings("ignore:.*rescaled")
def test_an_array_is_read_alike_by_every_route(read, keys):
    assert read(**keys).values.tolist() == VALUES


@ROUTES
@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"transitions": FRAME[sorted(NAMES)]}, "different orders"),
        ({"transitions": FRAME.set_axis(["rain", "fog", "snow"], axis=1)}, "different orders"),
        ({"transitions": FRAME, "rewards": pd.Series(R, index=NAMES).sort_index()}, "different orders"),
        ({"transitions": [FRAME, FRAME.iloc[::-1, ::-1]], "policy": "uniform"}, "differ in their labels"),
        ({"rewards": pd.Series(R).sort_values()}, "rising order"),
        ({"rewards": pd.Series(R)[::-1]}, "rising order"),
        ({"rewards": np.ma.masked_values(R, -1)}, "masked"),
        ({"rewards": [np.ma.masked_values(row, 0) for row in T]}, "masked"),
        ({"transitions": np.stack([T, T, T]), "policy": "uniform"}, "layout"),
    ],
)
def test_what_is_open_is_refused_by_every_route(read, keys, message):
    with pytest.raises(ictd.InputError, match=message):
        read(**keys)


@ROUTES
@pytest.mark.parametrize(
    "features",
    [
        np.full((3, 2), LARGE),
        [np.full(2, LARGE), np.ones(2), np.ones(2)],
        pd.DataFrame({"count": [LARGE] * 3, "share": R}),
    ],
)
def test_a_large_integer_is_exact(read, features):
    assert read(features=features).features[0, 0] == LARGE


def test_numpy_load_gives_what_the_file_gives(tmp_path):
    np.savez(tmp_path / "task.npz", gamma="1/2", transitions=T, rewards=R, query="uniform")
    assert ictd.tasks(np.load(tmp_path / "task.npz")) == ictd.tasks(tmp_path / "task.npz") == [by_keyword()]
    np.savez(tmp_path / "relu.npz", P=T, Q=T.T, activation="relu")
    stored = ROOT / "fixtures/stored"
    for path in tmp_path / "relu.npz", stored / "params-v2.npz", stored / "params-average-reward-v2.npz":
        assert ictd.construct(np.load(path)) == ictd.construct(path)


def test_noise_reaches_the_context_and_survives_a_pickle_and_a_file(tmp_path):
    coin = ictd.Task(gamma=0.5, transitions=[[0.5, 0.5]] * 2, rewards=[[1, -1]] * 2)
    assert ictd.neu("td", coin, context="trajectory:2", depth=2, arith="exact").msve == F(73, 128)
    ictd.save_tasks(coin, tmp_path / "coin.json")
    again = ictd.Task(gamma=0.5, steps=coin.steps)
    assert coin == again == pickle.loads(pickle.dumps(coin)) == ictd.tasks(tmp_path / "coin.json")[0]


def test_an_environment_keeps_the_reward_of_each_step():
    lake = ictd.Task.from_gymnasium(gym.make("FrozenLake-v1"), gamma=0.9, policy=[2] * 16)
    assert [list(step) for step in lake.steps if step[0] == 14] == [
        [14, after, F(1, 3), reward] for after, reward in ((10, 0), (14, 0), (16, 1))
    ]
    # Both outcomes end the episode, so only their rewards tell them apart.
    bet = ictd.Task.from_gymnasium(SimpleNamespace(P=[[[(0.5, 0, 1, True), (0.5, 0, -1, True)]]]), gamma=1)
    assert bet.steps[:2].tolist() == [[0, 1, F(1, 2), -1], [0, 1, F(1, 2), 1]]


def test_states_may_differ_in_their_actions():
    def outcomes(capital, stake):
        won = capital + stake == 4
        return [(0.4, capital + stake, won, won), (0.6, capital - stake, 0, capital == stake)]

    table = {
        capital: {stake: outcomes(capital, stake) for stake in range(1, min(capital, 4 - capital) + 1)}
        for capital in range(5)
    }
    gambler = ictd.Task.from_gymnasium(SimpleNamespace(P=table), gamma=1)
    assert gambler.values[1:4].tolist() == [F(14, 95), F(7, 19), F(59, 95)]


class Windy(FrozenLakeEnv):
    def step(self, action):
        return super().step(0)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: gym.wrappers.TransformReward(gym.make("FrozenLake-v1"), abs), "TransformReward.*env.unwrapped"),
        (lambda: gym.wrappers.Autoreset(gym.make("FrozenLake-v1")), "Autoreset"),
        (lambda: TaxiEnv(fickle_passenger=True), "fickle_passenger"),
        (Windy, "Windy replaces"),
        (lambda: SimpleNamespace(P={1: {0: [(1.0, 1, 0, False)]}}), "number them from 0"),
        (lambda: SimpleNamespace(P={0: {-1: [(1.0, 0, 0, False)]}}), "number them from 0"),
        (lambda: SimpleNamespace(P={0: {0: [(1.0, 1, 0, False)]}}), "no state of `P`"),
        (lambda: SimpleNamespace(P={0: {0: [(1.0, 0, 1, False, False)]}}), r"P\[0\]\[0\] holds"),
        (lambda: SimpleNamespace(P=np.ones((1, 1, 1))), "ictd.Task"),
    ],
)
def test_an_environment_that_its_table_does_not_describe_is_refused(make, message):
    with pytest.raises(ictd.InputError, match=message):
        ictd.Task.from_gymnasium(make(), gamma=0.5)


def test_a_wrapper_of_observations_changes_nothing():
    flat, plain = gym.wrappers.FlattenObservation(gym.make("FrozenLake-v1")), gym.make("FrozenLake-v1")
    assert ictd.Task.from_gymnasium(flat, gamma=0.9) == ictd.Task.from_gymnasium(plain, gamma=0.9)


class Layer(nn.Module):
    def __init__(self, seed, activation=None):
        super().__init__()
        matrices = np.random.default_rng(seed).integers(-3, 4, (2, 3, 3)) / 8
        self.P, self.Q = (nn.Parameter(torch.tensor(matrix)) for matrix in matrices)
        self.activation = activation or nn.Identity()

    def forward(self, Z):
        return Z + self.P @ Z[:, :3] @ self.activation(Z[:, :3].T @ self.Q @ Z)


def autograd(model):
    """J of the TD loss under the `model` context, with nothing from ictd."""
    t, r, phi = map(torch.tensor, (T, R, PHI))
    context = torch.cat([phi, t @ phi / 2, r[:, None]], 1)
    v = torch.stack([-model(torch.cat([context, torch.cat([q, torch.zeros(2)])[None]]).T)[-1, -1] for q in phi])
    update = torch.autograd.grad(((r + t @ v / 2 - v).detach() * v).mean(), list(model.parameters()))
    return pytest.approx(float(sum(part.abs().sum() for part in update)), rel=1e-8)


def neu(params, **options):
    return float(ictd.neu(params, by_keyword(features=PHI), **options).neu)


@pytest.mark.parametrize("order", ["aaa", "abab", "abba", "ab"])
def test_tied_layers_give_the_j_of_the_tied_model(order):
    layers = {"a": Layer(0), "b": Layer(1)}
    model = nn.Sequential(*map(layers.get, order))
    checkpoint = {"model": model.state_dict(), "args": SimpleNamespace(rate=0.1), "epoch": 3}
    assert neu(model) == neu(checkpoint) == neu(ictd.construct(model)) == autograd(model)


def test_equal_layers_of_a_module_are_not_tied():
    model = nn.Sequential(Layer(0), Layer(0))
    assert neu(model) == autograd(model)


@pytest.mark.parametrize("activation", [nn.ReLU(), torch.relu])
def test_a_module_must_be_told_its_activation(activation):
    model = Layer(0, activation)
    with pytest.raises(ictd.InputError, match="`activation`.*ictd.Network"):
        neu(model, depth=1)
    assert neu(model, depth=1, activation="relu") == autograd(model)


@pytest.mark.parametrize("extra", [nn.LayerNorm(3), nn.LayerNorm(3, elementwise_affine=False), nn.Dropout(0.5)])
def test_a_module_with_more_than_attention_goes_to_the_network(extra):
    model = Layer(0)
    model.extra = extra
    with pytest.raises(ictd.InputError, match="extra.*ictd.Network"):
        neu(model, depth=1, activation="linear")
    assert neu(model, depth=1, ignore_unused=True) == autograd(Layer(0))


def test_the_keys_of_a_flat_dictionary_may_be_tuples():
    assert ictd.construct({("params", key, "kernel"): T for key in "PQ"}).P.tolist() == T.T.tolist()


def test_a_misspelt_keyword_is_refused():
    with pytest.raises(ictd.InputError, match="did you mean `activation`"):
        ictd.Params(T, T, activaton="softmax")
    with pytest.raises(ictd.InputError, match="activaton"):
        ictd.construct({"P": T, "Q": T, "activaton": "softmax"})


def test_matrices_are_in_c_order():
    arrays = [*ictd.construct("td:d=1").values(), ictd.Params(T.T, T.T).P, by_keyword().transitions]
    assert all(array.astype(float).flags.c_contiguous for array in arrays)


def test_parameters_keep_their_runs_setting_and_spare_their_file(tmp_path):
    log = tmp_path / "log.npz"
    log.write_bytes(before := (ROOT / "fixtures/inputs/log.npz").read_bytes())
    for save in ictd.construct(log).save, lambda path: ictd.construct(ictd.construct(log), out=path):
        with pytest.raises(ictd.InputError, match="also an input"):
            save(log)
    assert log.read_bytes() == before
    ictd.construct(ROOT / "fixtures/stored/run-v2/seed-0.json").save(tmp_path / "seed.json")
    assert json.loads((tmp_path / "seed.json").read_text())["trained"]["context"] == "trajectory:3"


def test_parameters_and_models_show_their_blocks():
    td = ictd.construct("td:d=2,step=1/2")
    assert ">γφ′</th>" in td._repr_html_() and ">-1/2</td>" in td._repr_html_()
    assert r"\mbox{$\phi$} & -1/2 & 0 & 1/2 & 0 & 0" in td.latex
    model = ictd.Model([ictd.Block("<b>", "d", "features", "features"), ictd.Block("r_1", 1, "reward")], "r_1")
    assert "&lt;b&gt; (d rows)" in model._repr_html_() and r"\mbox{r\_1} & \mbox{r} & 0" in model.latex
    assert ictd.Params(np.eye(2), np.eye(3))._repr_html_() is None
