"""What users hold goes straight in, and what is wrong with it is said."""

import json
from fractions import Fraction

import gymnasium
import jax.numpy as jnp
import numpy as np
import pytest
import scipy.sparse
import torch
from conftest import ROOT

import ictd

T = np.array([[0.25, 0.75], [1, 0]])
KINDS = {
    "fortran": np.asfortranarray,
    "big-endian": lambda x: x.astype(">f4"),
    "torch": lambda x: torch.tensor(x, requires_grad=True),
    "torch bfloat16": lambda x: torch.tensor(x.T, dtype=torch.bfloat16).T,
    "torch sparse": lambda x: torch.tensor(x).to_sparse(),
    "jax": jnp.array,
    "jax bfloat16": lambda x: jnp.array(x, jnp.bfloat16),
    "csr_array": scipy.sparse.csr_array,
    "coo_matrix": scipy.sparse.coo_matrix,
    "list of rows": list,
    "numbers": ictd.array,
}


@pytest.mark.parametrize("kind", KINDS.values(), ids=KINDS)
def test_every_kind_of_array_gives_the_same_result(kind):
    task = ictd.Task(gamma=0.9, transitions=kind(T), rewards=[1, 2], features=kind(-T))
    assert task.gamma == Fraction(9, 10) and np.array_equal(task.transitions, T) and np.array_equal(task.features, -T)
    assert ictd.tasks({"gamma": 0.9, "transitions": T, "rewards": [1, 2]}, features=kind(-T)) == [task]
    matrices = np.random.default_rng(0).integers(-4, 4, (2, 5, 5)) / 4
    given = ictd.construct({"P": kind(matrices[0]), "Q": kind(matrices[1])})
    assert np.array_equal([given.P, given.Q], matrices)


def test_an_mdp_of_sparse_matrices():
    actions = [scipy.sparse.csr_array(np.eye(3)), scipy.sparse.csr_array(np.eye(3)[[1, 2, 0]])]
    keys = {"gamma": "1/2", "transitions": actions, "rewards": [[0, 1], [0, 0], [0, 0]], "query": "uniform"}
    assert ictd.Task(**keys, policy=[1, 1, 1]).values.tolist() == [Fraction(n, 7) for n in (8, 2, 4)]
    assert len(ictd.tasks(keys)) == 8
    with pytest.raises(ictd.InputError, match="policy"):
        ictd.Task(**keys)


def test_checkpoints_by_their_names(task):
    td = ictd.construct("td:d=3,per-layer", depth=2)
    layers = [
        {"P": torch.tensor(p.astype(float)), "Q": torch.tensor(q.astype(float))}
        for p, q in zip(td.P, td.Q, strict=True)
    ]
    module = torch.nn.ModuleDict({"layers": torch.nn.ModuleList(map(torch.nn.ParameterDict, layers))})
    expected = ictd.neu(td, task, arith="exact").neu
    assert ictd.neu(module, task, arith="exact").neu == expected
    for given in module.state_dict(), {"params": {"layers": layers}}:
        assert ictd.neu(given, task, arith="exact", equal_layers="separate").neu == expected
        with pytest.raises(ictd.InputError, match="equal_layers"):
            ictd.neu(given, task)
    assert "2 layers" in repr(ictd.neu(module, task))
    with pytest.raises(ictd.InputError, match='"mlp.weight".*ictd.Network.*ignore_unused'):
        ictd.neu({**module.state_dict(), "mlp.weight": torch.eye(2)}, task)


@pytest.mark.parametrize("name", ["td:d=2,step=1/3", "td-lambda:d=1", "average-reward:d=1", "softmax-td:d=1,gamma=1/2"])
def test_parameters_keep_their_model(name, tmp_path):
    params = ictd.construct(name)
    params.save(tmp_path / "params.json")
    stored = json.loads((tmp_path / "params.json").read_text())
    assert ictd.construct(params) == ictd.construct(tmp_path / "params.json") == ictd.construct(stored) == params


def test_a_preconditioner_and_a_layout_of_ones_own(task):
    C = np.array([[1, 0.5, 0], [0, 1, 0], [0, 0, 0.25]])
    blocks = [
        ictd.Block("r", 1, "reward"),
        ictd.Block("phi", "d", "features", "features"),
        ictd.Block("next", "d", "discounted-next-features"),
    ]
    own = ictd.Model(blocks, "r", negated=True).params(
        3, P={("r", "r"): 1}, Q={("phi", "phi"): -C.T, ("phi", "next"): C.T}
    )
    built_in = ictd.construct("td", preconditioner=C)
    assert len({ictd.neu(params, task, depth=3, arith="exact").neu for params in (own, built_in)}) == 1


def test_tasks_to_a_file_and_back(task, tmp_path):
    assert ictd.tasks(ROOT / "fixtures/three-states.json") == [task]
    family = ictd.spec("boyan", states=4, d=2, count=3)
    ictd.save_tasks(family, tmp_path / "tasks.json")
    assert ictd.tasks(tmp_path / "tasks.json") == ictd.tasks(family)
    assert task.solve().stationary.tolist() == task.query.tolist() == [Fraction(n, 33) for n in (5, 16, 12)]
    assert task.values[0] in task.solve(arith="certified").values[0]


def test_frozen_lake_ends_and_adds_repeated_states():
    env = gymnasium.make("FrozenLake-v1")
    lake = ictd.Task.from_gymnasium(env, gamma=1, policy=[0] * 16, query="initial", features=np.eye(16))
    # Going left from the corner slips up, left or down, and the first two stay there.
    assert lake.transitions[0, 0] == Fraction(2, 3) and lake.transitions[0, 4] == Fraction(1, 3)
    assert (lake.states, lake.dimension, lake.query[0]) == (17, 16, 1)
    uniform = ictd.Task.from_gymnasium(env, gamma=1, policy=np.full((16, 4), 0.25))
    assert uniform == ictd.Task.from_gymnasium(env, gamma=1)
    assert float(uniform.values[0]) == pytest.approx(0.0139398, abs=1e-7)


def test_the_goal_of_cliff_walking_ends_the_episode():
    env = gymnasium.make(max(name for name in gymnasium.registry if name.startswith("CliffWalking-")))
    right, down = 1, 2
    policy = [down if state % 12 == 11 else right if state < 36 else 0 for state in range(48)]
    assert ictd.Task.from_gymnasium(env, gamma=1, policy=policy).values[36] == -13


def test_a_doubt_is_a_warning_at_the_callers_line():
    with pytest.warns(ictd.InputWarning, match="sum") as caught:
        ictd.Task(gamma=0.5, transitions=[[0.3333333, 0.6666666], [1, 0]], rewards=[1, 0])
    assert caught[0].filename == __file__


def task_with(**keys):
    return ictd.Task(**{"gamma": 0.5, "transitions": T, "rewards": [1, 0], **keys})


REFUSALS = [
    (lambda: task_with(transitions=[[0.5, 0.4], [1, 0]]), ictd.InputError, "`normalize`"),
    (lambda: task_with(transitions=[[1], [1, 0]]), ictd.InputError, "transitions: the rows differ"),
    (lambda: task_with(rewards=np.array([1, np.nan])), ictd.InputError, "rewards"),
    (lambda: task_with(rewards=[1, None]), ictd.InputError, "rewards"),
    (lambda: task_with(rewards=np.array([1j, 0])), ictd.InputError, "rewards"),
    (lambda: task_with(rewards=[]), ictd.InputError, "rewards"),
    (lambda: task_with(gamma=2), ictd.InputError, "gamma"),
    (lambda: task_with(transitions=scipy.sparse.eye(10**6)), ictd.LimitError, "transitions"),
    (lambda: ictd.Task.from_gymnasium(gymnasium.make("CartPole-v1"), gamma=0.5), ictd.InputError, "no table"),
    (lambda: ictd.neu("tdd", "boyan", depth=1), ictd.InputError, "did you mean `td`"),
    (lambda: ictd.neu("td", "boyan", depth=-1), ictd.InputError, "`depth`"),
    (lambda: ictd.neu("td", "boyan", depth=0), ictd.InputError, "depth"),
    (lambda: ictd.neu("td", "boyan", depth=range(10**12)), ictd.LimitError, "`depth`"),
    (lambda: ictd.neu("td", "boyan", depth=1, loss="TD"), ictd.InputError, "`loss`"),
    (lambda: ictd.neu("td", "boyan", dept=1), ictd.InputError, "`dept`"),
    (lambda: ictd.neu("td", [], depth=1), ictd.InputError, "empty"),
    (lambda: ictd.neu("td", 3, depth=1), ictd.InputError, "tasks must be"),
    (lambda: ictd.neu(np.eye(3), "boyan", depth=1), ictd.InputError, "ndarray"),
    (lambda: ictd.neu({"P": np.eye(3), "Q": np.eye(5)}, "boyan", depth=1), ictd.InputError, "5×5"),
    (lambda: ictd.neu("td", "boyan:count=1", depth=1, samples=5, arith="exact"), ictd.InputError, "leave out `arith`"),
    (lambda: ictd.neu("td:step=1e9", "boyan:count=1", depth=90, arith="f64"), ictd.RangeError, '`arith="certified"`'),
    (lambda: ictd.limit("td", "boyan", context="trajectory:3"), ictd.InputError, r"`depth=range\(1, 101\)`"),
    (lambda: ictd.train("model", learning_rat=1), ictd.InputError, "did you mean `learning_rate`"),
    (lambda: ictd.train("model", learning_rate=float("nan")), ictd.InputError, "finite"),
    (lambda: ictd.search("forward-td", snapshot=0), ictd.InputError, "goes with `params`"),
    (lambda: ictd.search(lambda case: True), ictd.InputError, "@ictd.claim"),
    (lambda: ictd.replay("no-such-file.json"), ictd.InputError, "no-such-file"),
    (lambda: ictd.Case(task_with(), depth=1, context="path:0,5").phi, ictd.InputError, "state 5"),
    (lambda: ictd.Case(task_with(), depth=0), ictd.InputError, "depth"),
    (lambda: ictd.Case(task_with(), depth=1).forward(query=[1]), ictd.InputError, "features"),
    (lambda: ictd.Case(task_with(), depth=1).forward("sarsa", given=[1]), ictd.InputError, "given|numbers"),
]


@pytest.mark.parametrize(("call", "kind", "message"), REFUSALS)
def test_bad_input_is_a_typed_exception(call, kind, message):
    with pytest.raises(kind, match=message):
        call()


def test_other_things_that_users_hold():
    transitions, rewards = np.array([[0.5, 0.5], [1, 0]]), [1.0, -2.0]
    task = ictd.Task(gamma=0.9, transitions=transitions, rewards=rewards)
    assert ictd.Task(gamma=np.float64(0.9), transitions=scipy.sparse.dok_array(transitions), rewards=rewards) == task
    for held in list(torch.tensor(rewards)), list(jnp.array(rewards)), torch.tensor(rewards).to(torch.float8_e4m3fn):
        assert ictd.Task(gamma=0.9, transitions=transitions, rewards=held) == task
    assert (
        ictd.neu("td", task, depth=torch.tensor(2))[0].depth == ictd.neu("td", task, depth=jnp.array(2))[0].depth == 2
    )
    with pytest.raises(ictd.InputError, match="`gamma` stands beside `tasks`"):
        ictd.neu("td", {"tasks": [task], "gamma": 0.5}, depth=1)
