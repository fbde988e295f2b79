"""`Network`, against sums over every path that are written here in each framework's own autograd."""

import itertools
import subprocess
import sys

import jax
import numpy as np
import pytest
import torch

import ictd

jax.config.update("jax_enable_x64", True)

GAMMA, LENGTH = 0.75, 3
TRANSITIONS = np.array([[0.25, 0.5, 0.25], [0, 0.5, 0.5], [1, 0, 0]])
REWARDS, FEATURES = np.array([1, -0.5, 2]), np.array([[1, 0.5], [-1, 0.25], [0.5, 2]])
QUERY = np.array([0.5, 0.25, 0.25])
TASK = ictd.Task(gamma=GAMMA, transitions=TRANSITIONS, rewards=REWARDS, features=FEATURES, query=QUERY)
STEP = GAMMA * TRANSITIONS
#: What each loss makes of the mean TD errors.
ERRORS = {
    "td": np.eye(3),
    "mc": np.linalg.inv(np.eye(3) - STEP),
    "n-step:2": np.eye(3) + STEP,
    "lambda:1/2": np.linalg.inv(np.eye(3) - STEP / 2),
}


def every_path():
    """The chance of each path, and its prompt for each query."""
    for path in itertools.product(range(3), repeat=LENGTH + 1):
        left, reached = list(path[:-1]), list(path[1:])
        if chance := QUERY[path[0]] * TRANSITIONS[left, reached].prod():
            context = np.vstack([FEATURES[left].T, GAMMA * FEATURES[reached].T, REWARDS[left]])
            yield chance, np.stack([np.column_stack([context, [*phi, 0, 0, 0]]) for phi in FEATURES])


def factors(outputs, loss):
    return QUERY * (ERRORS[loss] @ (REWARDS + STEP @ outputs - outputs))


class Standard(torch.nn.Module):
    def __init__(self, dropout=0.0):
        super().__init__()
        torch.manual_seed(0)
        self.embed, self.place = torch.nn.Linear(5, 8), torch.nn.Embedding(16, 8)
        self.layer = torch.nn.TransformerEncoderLayer(8, 2, 16, dropout=dropout, batch_first=True)
        self.mlp = torch.nn.Sequential(torch.nn.Linear(8, 8), torch.nn.GELU(), torch.nn.Linear(8, 1))
        self.double()

    def forward(self, Z):
        return self.mlp(self.layer(self.embed(Z.mT) + self.place.weight[: Z.shape[-1]])[:, -1])[:, 0]


class Linear(torch.nn.Module):
    def __init__(self, P, Q):
        super().__init__()
        self.P, self.Q = (torch.nn.Parameter(torch.tensor(np.array(matrix, float))) for matrix in (P, Q))


def linear(module, prompts):
    Z, mask = prompts.Z, torch.nn.functional.pad(prompts.weights, (0, 1))[:, None]
    for _ in range(prompts.depth):
        Z = Z + module.P @ (Z * mask) @ Z.mT @ module.Q @ Z
    return -Z[:, -1, -1]


def of_prompt(module, prompts):
    return module(prompts.Z)


def dense():
    return dict(zip("PQ", np.random.default_rng(0).integers(-2, 3, (2, 5, 5)) / 16))


@pytest.mark.parametrize("loss", ERRORS)
def test_a_pytorch_transformer_has_the_j_of_autograd(loss):
    module, msve = Standard(), 0
    for chance, Z in every_path():
        outputs = module(torch.tensor(Z))
        outputs.backward(torch.tensor(chance * factors(outputs.detach().numpy(), loss)))
        msve += chance * QUERY @ (ERRORS["mc"] @ REWARDS - outputs.detach().numpy()) ** 2
    expected = {name: value.grad.numpy() for name, value in module.named_parameters()}
    # A batch of 2 is too small for the queries of one context.
    for batch_size in (None, 7, 2):
        found = ictd.neu(ictd.Network(module, of_prompt, batch_size), TASK, context=f"trajectory:{LENGTH}", loss=loss)
        assert found.neu == pytest.approx(sum(np.abs(part).sum() for part in expected.values()), rel=1e-9)
        assert found.msve == pytest.approx(msve, rel=1e-9)
        assert list(found.update) == list(expected)
        np.testing.assert_allclose(found.update["mlp.0.weight"], expected["mlp.0.weight"], rtol=1e-9, atol=1e-13)
    assert not found[0].certified and "float64" in found.caption and "uncertified" in found.caption


def jax_transformer(tree, Z):
    def normed(x):
        return (x - x.mean(-1, keepdims=True)) / jax.numpy.sqrt(x.var(-1, keepdims=True) + 1e-5) * tree["gain"]

    x = Z.mT @ tree["embed"] + tree["place"][: Z.shape[-1]]
    keys, queries, values = (normed(x) @ matrix for matrix in tree["attention"])
    x = x + jax.nn.softmax(queries @ keys.mT) @ values
    return jax.nn.gelu(normed(x[:, -1]) @ tree["mlp"]["in"]) @ tree["mlp"]["out"]


@pytest.mark.parametrize("compiled", [lambda predict: predict, jax.jit], ids=["eager", "jit"])
def test_a_jax_transformer_has_the_j_of_autograd(compiled):
    draw = np.random.default_rng(1).normal
    tree = {
        "embed": draw(size=(5, 4)),
        "place": draw(size=(8, 4)),
        "gain": draw(size=4),
        "attention": [draw(size=(4, 4)) for _ in range(3)],
        "mlp": {"in": draw(size=(4, 6)), "out": draw(size=6)},
    }
    chances, prompts = zip(*every_path())
    outputs, back = jax.vjp(lambda tree: jax_transformer(tree, np.concatenate(prompts)), tree)
    shares = [chance * factors(own, "td") for chance, own in zip(chances, np.array(outputs).reshape(-1, 3))]
    (expected,) = back(np.concatenate(shares))
    network = ictd.Network(tree, compiled(lambda tree, prompts: jax_transformer(tree, prompts.Z)))
    found = ictd.neu(network, TASK, context=f"trajectory:{LENGTH}")
    assert found.neu == pytest.approx(sum(float(abs(part).sum()) for part in jax.tree.leaves(expected)), rel=1e-9)
    np.testing.assert_allclose(found.update["attention.2"], expected["attention"][2], rtol=1e-9, atol=1e-13)


@pytest.mark.parametrize("context", ["model", "trajectory:2", "trajectory:inf", "path:0,1,1,2"])
def test_linear_attention_has_the_update_of_the_engine(context):
    noisy = ictd.Task(gamma="1/2", transitions=TRANSITIONS, rewards=np.arange(9.0).reshape(3, 3), features=FEATURES)
    tasks, theta = [TASK, noisy], dense()
    found = ictd.neu(ictd.Network(Linear(**theta), linear), tasks, depth=[1, 2], context=context, loss="n-step:2")
    expected = ictd.neu(theta, tasks, depth=[1, 2], context=context, loss="n-step:2")
    for mine, theirs in zip(found, expected, strict=True):
        assert (mine.neu, mine.msve) == pytest.approx((float(theirs.neu), float(theirs.msve)), rel=1e-9)
        np.testing.assert_allclose([mine.update["P"], mine.update["Q"]], theirs.update, rtol=1e-8, atol=1e-12)


def test_samples_give_the_intervals_of_the_engine():
    theta, asked = dense(), {"depth": 2, "context": "trajectory:12", "samples": 200, "seed": 3}
    found, expected = (ictd.neu(params, TASK, **asked) for params in (ictd.Network(Linear(**theta), linear), theta))
    for mine, theirs in ((found.neu, expected.neu), (found.msve, expected.msve)):
        assert (mine.lo, mine.estimate, mine.hi) == pytest.approx((theirs.lo, theirs.estimate, theirs.hi), rel=1e-9)


@pytest.mark.parametrize("context", [{"context": "model"}, {"context": "trajectory:8", "samples": 40}])
def test_inspect_agrees_with_that_of_the_same_parameters(context):
    theta, tasks = dense(), "boyan:states=4,d=2,count=3"
    network = ictd.Network(Linear(**theta), linear)
    found, expected = (ictd.inspect(params, tasks, depth=2, **context) for params in (network, theta))
    for key in ("value_difference", "weight_cosine", "sensitivity_similarity"):
        assert found.comparison["given"][key] == pytest.approx(expected.comparison["given"][key], rel=1e-7), key
    assert found.alignment is None and found.figures and "<svg" in found.page


def test_prompts_come_in_bounded_batches_of_the_modules_dtype():
    module, seen, stages = Standard().float(), [], []

    def predict(module, prompts):
        seen.append(len(prompts.query))
        assert {value.dtype for name, value in vars(prompts).items() if name != "depth"} == {torch.float32}
        assert prompts.Z.shape == (seen[-1], 5, 5) and prompts.weights.shape == (seen[-1], 4)
        assert torch.equal(prompts.Z[:, 2:4, :-1], GAMMA * prompts.phi_next.mT)
        return module(prompts.Z)

    with ictd.configure(progress=lambda *report: stages.append(report)):
        found = ictd.neu(ictd.Network(module, predict, batch_size=6), TASK, context="trajectory:4")
    assert max(seen) == 6 and "float32" in found.caption
    assert all(done <= total for _, done, total in stages)


def test_the_module_is_left_as_it_was():
    module = Standard()
    module.register_buffer("calls", torch.zeros(()))
    module.embed.bias.requires_grad_(False)
    module.embed.weight.grad = torch.ones_like(module.embed.weight)
    module.mlp.eval()
    before = {name: value.clone() for name, value in module.state_dict().items()}

    def predict(module, prompts):
        module.calls += 1
        return module.train()(prompts.Z)

    with torch.no_grad():
        assert "embed.bias" not in ictd.neu(ictd.Network(module, predict), TASK).update
    ictd.inspect(ictd.Network(module, predict), TASK, depth=1)
    assert all(torch.equal(value, before[name]) for name, value in module.state_dict().items())
    assert module.embed.weight.grad.eq(1).all() and module.place.weight.grad is None
    assert module.training and not module.mlp.training


def test_a_model_that_is_no_function_of_its_prompt_is_refused():
    module = Standard(dropout=0.1)
    with pytest.raises(ictd.InputError, match="dropout"):
        ictd.neu(ictd.Network(module, of_prompt), TASK)
    assert ictd.neu(ictd.Network(module.eval(), of_prompt), TASK).neu > 0
    # With a last layer of zeros, only the gradient shows the dropout.
    torch.nn.init.zeros_(module.train().mlp[2].weight)
    with pytest.raises(ictd.InputError, match="dropout"):
        ictd.neu(ictd.Network(module, of_prompt), TASK)
    with pytest.raises(ictd.InputError, match="other prompts"):
        ictd.neu(ictd.Network(Standard(), lambda module, prompts: module(prompts.Z - prompts.Z.mean(0))), TASK)


@pytest.mark.parametrize(
    ("predict", "error", "message"),
    [
        (lambda module, prompts: module(prompts.Z).sum(), ictd.InputError, "one value for each prompt"),
        (lambda module, prompts: module(prompts.Z).tolist(), ictd.InputError, "a list"),
        (lambda module, prompts: module(prompts.Z).detach(), ictd.InputError, "no gradient"),
        (lambda module, prompts: module(prompts.Z) / 0, ictd.RangeError, "not finite"),
        (lambda module, prompts: 1 / 0, ZeroDivisionError, "division"),
    ],
)
def test_a_wrong_predict_gets_a_clear_error(predict, error, message):
    with pytest.raises(error, match=message):
        ictd.neu(ictd.Network(Standard(), predict), TASK)


@pytest.mark.parametrize("option", [{"arith": "exact"}, {"arith": "certified"}, {"free": "sparse"}])
def test_what_floats_cannot_give_is_refused(option):
    with pytest.raises(ictd.InputError, match=next(iter(option))):
        ictd.neu(ictd.Network(Standard(), of_prompt), TASK, **option)


def test_a_module_that_is_not_p_and_q_is_pointed_to_network():
    with pytest.raises(ictd.InputError, match="ictd.Network"):
        ictd.neu(Standard(), TASK, depth=1)


def test_no_framework_is_imported_until_one_is_handed_over():
    code = "import sys, ictd; ictd.neu('td', 'grid:states=1', depth=1); assert not {'torch', 'jax'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_layer_norm_in_a_function_model_is_certified_and_agrees_with_pytorch():
    def normed(theta, prompt):
        x = theta["W"] @ prompt.Z[:, -1] + prompt.Z @ np.append(prompt.weights, 0)
        centred = x - x.sum() / len(x)
        return np.log(2 + (centred / np.sqrt(centred @ centred / len(x) + ictd.Number("1e-5")))[0] / 2)

    def predict(module, prompts):
        x = prompts.Z[:, :, -1] @ module.P.T + (prompts.Z[:, :, :-1] * prompts.weights[:, None]).sum(-1)
        return torch.log(2 + torch.nn.functional.layer_norm(x, (5,))[:, 0] / 2)

    certified = ictd.neu({"W": dense()["P"]}, TASK, model=normed, loss="lambda:1/2")
    floats = ictd.neu(ictd.Network(Linear(**dense()), predict), TASK, loss="lambda:1/2")
    assert certified[0].certified and float(certified.neu) == pytest.approx(floats.neu, rel=1e-9)
