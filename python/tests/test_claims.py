"""Claims that are written in Python."""

import pickle
from fractions import Fraction

import numpy as np
import pytest
from momentum import forward_momentum, momentum, transformer

import ictd

STANDARD = ["orthogonal-features", "discounting"]
TINY = Fraction(1, 10**30)


def test_momentum_holds_on_500_cases():
    report = ictd.search(forward_momentum, cases=500)
    report.assert_holds()
    assert (report.cases, report.undecided, report.agreed) == (500, 0, 0) and 0 < report.degenerate < 50


@pytest.mark.parametrize("spoil", [lambda beta: -beta, lambda beta: beta + TINY], ids=["sign", "1e-30"])
def test_wrong_momentum_has_a_small_witness(spoil, tmp_path):
    @ictd.claim(context="path")
    def wrong(case):
        alpha, beta = case.number("alpha", 0, 2), case.number("beta", 0, 1)
        output = case.forward(transformer(case.task.dimension, alpha, spoil(beta))).output
        return ictd.equal(output[-1], momentum(case, alpha, beta))

    report = ictd.search(wrong, cases=500)
    assert report.verdict == "refuted" and not report
    case = report.witness.case
    assert case.task.states <= 2 and case.depth == 2 and set(case.drawn) >= {"alpha", "beta"}
    assert r"\begin" in report.witness.latex
    with pytest.raises(AssertionError, match="refuted"):
        report.assert_holds()

    report.witness.save(tmp_path / "witness.json")
    assert ictd.replay(tmp_path / "witness.json", wrong).witness.finding == report.witness.finding
    right = ictd.claim(context="path", name="wrong")(forward_momentum.function)
    assert not ictd.replay(report.witness, right)


def half_step_bound(rate):
    @ictd.claim(assuming=STANDARD, depths=(1, 120))
    def bound(case):
        """With step 1/2, J ≤ c·ρ^L."""
        ictd.assume(case.gamma <= 0.5 and abs(case.rewards).max() <= 2)
        neu = ictd.neu("td:step=1/2", case.task, depth=case.depth).neu
        return ictd.at_most(neu, 10**6 * rate(case.gamma) ** case.depth, names=("J", "c·ρ^L"))

    return bound


def test_a_bound_for_step_one_half():
    report = ictd.search(half_step_bound(lambda gamma: (1 + gamma) / 2), cases=150)
    assert report and 20 < report.cases < 150 and "c·ρ^L" in report.details["tightest"]["finding"]
    witness = ictd.search(half_step_bound(lambda gamma: gamma), cases=100).witness
    case = witness.case
    assert case.task.states <= 2
    assert ictd.neu("td:step=1/2", case.task, depth=case.depth, arith="exact").neu > 10**6 * case.gamma**case.depth


def test_neu_inside_a_claim_is_that_outside(task):
    mixture = [task, ictd.Task(gamma=0.5, transitions=np.eye(3), rewards=[1, 2, 3], query="uniform", weight=2)]
    asked = {"depth": 2, "loss": "mc", "free": "sparse", "context": "trajectory:inf"}
    theta = dict(zip("PQ", np.random.default_rng(1).integers(-2, 3, (2, 7, 7)) / 2, strict=True))
    outside = ictd.neu(theta, mixture, arith="exact", **asked)

    @ictd.claim
    def same(case):
        inside = ictd.neu(theta, mixture, **asked)
        assert isinstance(inside.neu, ictd.Number)
        yield ictd.equal(inside.neu, outside.neu) & ictd.equal(inside.msve, outside.msve)
        yield ictd.equal(inside.update, outside.update)

    assert ictd.search(same, cases=2)


def test_own_function_inside_a_claim():
    def linear(w, prompt):
        return prompt.query @ w

    @ictd.claim(assuming=["discounting"])
    def semi_gradient(case):
        task, w = case.task, case.matrix("w", case.task.dimension)
        errors = task.rewards + case.gamma * (task.transitions @ task.features @ w) - task.features @ w
        return ictd.equal(ictd.neu(w, task, model=linear).update, (task.query * errors) @ task.features)

    assert ictd.search(semi_gradient, cases=30).cases > 10


def test_built_in_models_run_in_a_claim():
    @ictd.claim(context="any", depths=(1, 3))
    def runs_td(case):
        start = case.matrix("w", case.task.dimension)
        for batch in case.batches[:2]:
            steps = [ictd.zeros(len(start)), start]
            for _ in range(case.depth):
                errors = [batch.rewards + (case.gamma * batch.phi_next - batch.phi) @ w for w in steps]
                steps = [w + (batch.weights * error) @ batch.phi for w, error in zip(steps, errors, strict=True)]
            yield ictd.equal(case.forward("td", batch=batch).output[-1], case.query @ steps[0])
            yield ictd.equal(case.values(batch=batch)[-1], case.task.features @ steps[0])
            yield ictd.equal(case.forward("sarsa", given=start, batch=batch).output[-1], steps[1])
        yield ictd.equal(sum(batch.probability for batch in case.batches), 1)

    ictd.search(runs_td, cases=40).assert_holds()


def test_check_enumerates_and_the_witness_stores_the_claims_params():
    @ictd.claim(assuming=STANDARD, params=lambda case: ictd.spec("td", step=case.number("step", "1/2", 1)))
    def first_layer_gives_rewards(case):
        return ictd.equal(case.values()[0], case.task.rewards)

    result = ictd.check(first_layer_gives_rewards, "forward-td", tasks="grid:states=2,q=1", depth=1)
    assert not result and result["forward-td"] and result.columns()["verdict"].tolist() == ["refuted", "holds"]
    case = result[0].witness.case
    assert case.params.Q[0, 0] == -case.drawn["step"] != -1
    assert ictd.check(first_layer_gives_rewards, params="td", tasks="grid:states=2,q=1", depth=1)
    assert ictd.replay(result[0].witness, first_layer_gives_rewards)


def test_dropping_an_assumption():
    @ictd.claim(assuming=["orthogonal-features"], depths=(1, 1))
    def rewards_first(case):
        return ictd.equal(case.task.features @ case.task.features.T @ case.task.rewards, case.task.rewards)

    assert ictd.search(rewards_first, cases=50)
    assert ictd.search(rewards_first, cases=50, without="orthogonal-features").verdict == "refuted"


def test_symmetric_tasks_are_listed():
    @ictd.claim(assuming=["symmetric-tasks"])
    def features_cancel(case):
        assert len(case.tasks) > 1
        return ictd.equal(sum(task.features for task in case.tasks), 0)

    assert ictd.search(features_cancel, cases=5)


def verdict(test):
    return ictd.search(ictd.claim(test), cases=5)


def test_the_arithmetic_rises_until_a_case_is_decided():
    def near(gap):
        def test(case):
            x = case.number("x", 1, 2).exp()
            return ictd.equal(1, int(x + gap > x))

        return test

    assert verdict(near(Fraction(1, 10**400)))
    assert verdict(near(-Fraction(1, 10**400))).verdict == "refuted"
    assert ictd.search(ictd.claim(near(0)), cases=1).verdict == "undecided"


def test_equality_with_exp_is_only_agreement():
    def exp_adds(gap):
        return lambda case: ictd.equal(np.exp(x := case.number("x", 1, 2)) ** 2, np.exp(2 * x) + gap)

    report = verdict(exp_adds(0))
    assert report.verdict == "agrees" and not report and report.agreed == report.cases
    with pytest.raises(AssertionError, match="100 certified digits"):
        report.assert_holds()
    report.assert_holds(allow_agrees=True)
    assert verdict(exp_adds(Fraction(1, 10**90))).verdict == "refuted"


def test_a_saturated_tanh_agrees_and_is_as_expected_only_of_a_theorem():
    saturates = ictd.claim(lambda case: ictd.equal(np.tanh(case.number("x", 150, 200)), 1))
    own, built_in = (ictd.check(claim, tasks="dense:states=2,count=1") for claim in (saturates, "forward-softmax-td"))
    assert [(result[0].verdict, result.as_expected) for result in (own, built_in)] == [
        ("agrees", False),
        ("agrees", True),
    ]
    assert "agrees" in own.table.latex and "agrees" in own.table.csv and ">agrees<" in own.page


def test_an_inequality_after_an_equality_is_taken_to_the_limit_of_precision():
    def both(case):
        x = case.number("x", 1, 2)
        return ictd.equal(np.exp(x) ** 2, np.exp(2 * x)) & ictd.at_most(1 + np.exp(-3000 * x), 1)

    assert verdict(both).verdict == "refuted"


def test_a_rate_that_fails_only_at_great_depth_is_refuted_by_default():
    @ictd.claim(assuming=STANDARD)
    def false_rate(case):
        m, largest = case.task.states, abs(case.rewards).max()
        constant = 76 * (2 * m + 1) ** 2 * m * (max(largest, 1) / (1 - case.gamma)) ** 3 * largest
        rate = Fraction(49, 100) + Fraction(51, 100) * case.gamma
        return ictd.at_most(ictd.neu("td:step=1/2", case.task, depth=case.depth).neu, constant * rate**case.depth)

    case = ictd.search(false_rate).witness.case
    assert case.task.states == 1 and case.depth > 200


def test_a_claim_asks_for_sizes_and_for_a_sampled_trajectory():
    @ictd.claim(context="trajectory:2", states=(5, 6), features=4, depths=1)
    def sized(case):
        assert case.task.states in (5, 6) and (case.context, case.depth) == ("trajectory:2", 1)
        assert all(batch.phi.shape == (2, 4) for batch in case.batches)
        return ictd.equal(sum(batch.probability for batch in case.batches), 1)

    report = ictd.search(sized, cases=4)
    assert report and report.cases == 4
    for wrong in {"states": (1, 2, 3)}, {"length": 0}, {"context": "trajectory:2", "length": 3}:
        with pytest.raises(ictd.InputError):
            ictd.claim(**wrong)


def test_a_claim_about_the_actions_of_an_mdp():
    @ictd.claim(actions=(2, 3))
    def no_advantage_on_average(case):
        values = case.task.values.reshape(case.policy.shape)
        advantages = values - (case.policy * values).sum(axis=1)[:, None]
        return ictd.equal((case.policy * advantages).sum(axis=1), 0)

    assert ictd.search(no_advantage_on_average, cases=20).cases == 20
    no_advantage = ictd.claim(actions=2)(lambda case: ictd.equal(case.task.values[0], case.task.values[1]))
    witness = ictd.search(no_advantage).witness
    assert witness.case.actions == pickle.loads(pickle.dumps(witness.case)).actions == 2
    assert ictd.replay(witness, no_advantage)


def test_a_path_with_random_rewards_has_several_batches():
    coin = ictd.Task(gamma=0.5, transitions=[[[1]], [[1]]], rewards=[[3, -1]], policy="uniform")
    case = ictd.Case(coin, depth=1, context="path:0,0")
    assert sorted(batch.rewards[0].exact for batch in case.batches) == [-1, 3]
    with pytest.raises(ictd.InputError, match="batches"):
        case.forward()


def test_a_witness_replaces_neither_an_input_nor_a_file_of_another_kind(tmp_path):
    given, checkpoint = tmp_path / "given.json", tmp_path / "model.safetensors"
    ictd.construct("td:d=1,step=2", out=given)
    checkpoint.write_text("weights")
    before = given.read_text()
    witness = ictd.search("value-iteration", params=given).witness
    for path in given, checkpoint:
        with pytest.raises(ictd.InputError):
            witness.save(path)
    assert (given.read_text(), checkpoint.read_text()) == (before, "weights")


def test_a_claim_that_says_nothing_is_vacuous():
    for silent in lambda case: ictd.assume(False), lambda case: [], lambda case: ictd.equal([], []):
        assert verdict(silent).verdict == "vacuous" and not verdict(silent)


@pytest.mark.parametrize(
    ("test", "kind", "message"),
    [
        (lambda case: ictd.equal(0.5, 0.5), ictd.InexactError, "as floats"),
        (lambda case: ictd.at_most(np.zeros(2), 1), ictd.InexactError, "as floats"),
        (lambda case: ictd.at_most(0.0, TINY), ictd.InexactError, "as floats"),
        (lambda case: ictd.equal(np.allclose(0.1, 0.1), True), ictd.InputError, "two numbers"),
        (lambda case: ictd.at_most(case.gamma, 0.9), ictd.InexactError, "rounded"),
        (lambda case: case.gamma <= 1, ictd.InputError, "gave True"),
        (lambda case: None, ictd.InputError, "gave None"),
        (lambda case: ictd.equal(1, 2) and ictd.equal(1, 1), ictd.InputError, "truth value"),
        (lambda case: ictd.equal(ictd.zeros((2, 1)), ictd.zeros(2)), ictd.InputError, "shapes"),
        (lambda case: ictd.neu("td", case.task, depth=1, arith="f64"), ictd.InputError, "exact or certified"),
    ],
)
def test_a_slip_is_an_error_and_never_a_verdict(test, kind, message):
    with pytest.raises(kind, match=message):
        verdict(test)


def test_an_exception_comes_back_with_its_case():
    @ictd.claim
    def divides(case):
        return ictd.at_most(1 / case.number("x", 0, 1), 10**6)

    with pytest.raises(ZeroDivisionError) as caught:
        ictd.search(divides)
    assert caught.traceback[-1].name == "divides" and "x = 0" in caught.value.__notes__[0]
    case = pickle.loads(pickle.dumps(caught.value)).ictd_case
    assert case.task == caught.value.ictd_case.task
    with pytest.raises(ZeroDivisionError):
        divides(case)


def test_a_long_number_in_a_construction_is_not_rounded():
    @ictd.claim(depths=(60, 60))
    def first_layer(case):
        alpha = 1 - Fraction(1, 7) * (case.gamma + Fraction(1, 1009)) ** (40 * case.depth)
        return ictd.equal(case.values(f"td:step={alpha}", depth=1), alpha * case.values("td", depth=1))

    assert ictd.search(first_layer, cases=5).verdict != "refuted"


def test_an_enclosed_number_in_a_construction_gives_no_verdict():
    @ictd.claim
    def steps_agree(case):
        steps = np.exp(case.gamma + 1) + np.array([0, Fraction(1, 10**6)])
        return ictd.equal(*(case.values(ictd.spec("td", step=step)) for step in steps))

    report = ictd.search(steps_agree, cases=2)
    assert report.verdict == "undecided" and "only enclosed" in report.text
    with pytest.raises(ictd.InputError):
        ictd.Number(str(np.exp(ictd.Number(1))))


@pytest.mark.parametrize("part", [lambda case: case.rewards, lambda case: case.phi, lambda case: case.params.Q])
def test_a_case_cannot_be_changed(part, task):
    with pytest.raises(ValueError, match="read-only"):
        part(ictd.Case(task, depth=1))[0] += 1


def test_neu_inside_a_claim_has_the_context_of_the_case():
    def contracts(case):
        msve = ictd.neu("td", case.task, depth=case.depth).msve
        return ictd.at_most(msve, case.gamma ** (2 * case.depth) * max(abs(case.task.values)) ** 2)

    for context, verdict in ("model", "holds"), ("trajectory:inf", "refuted"):
        assert ictd.search(ictd.claim(context=context, assuming=STANDARD)(contracts), cases=100).verdict == verdict


def test_check_asks_about_every_state_of_a_given_task():
    states = 40
    for last in 17, 39:
        task = ictd.Task(gamma=0, transitions=np.eye(states), rewards=np.eye(states)[last], query="uniform")
        unrewarded = ictd.claim(lambda case: ictd.equal(case.task.rewards[case.query_state], 0))
        assert ictd.check(unrewarded, tasks=task)[0].witness.case.query_state == last


def test_parameters_that_a_claim_never_uses_are_refused():
    def one_layer(params):
        return ictd.claim(lambda case: ictd.equal(case.values(params, depth=1), case.values("td", depth=1)))

    assert ictd.search(one_layer(None), params="td:step=2", cases=20).verdict == "refuted"
    with pytest.raises(ictd.InputError, match="never uses the `params`"):
        ictd.search(one_layer("td"), params="td:step=2", cases=2)


def test_a_pickled_case_keeps_its_permutations():
    alone = ictd.claim(assuming=["symmetric-tasks"])(lambda case: ictd.at_most(len(case.tasks), 1))
    case = ictd.search(alone).witness.case
    assert pickle.loads(pickle.dumps(case)).tasks == case.tasks and len(case.tasks) == 2


def test_several_parameters_inside_a_claim():
    @ictd.claim
    def scales(case):
        plain, scaled = ictd.neu(["td", "td:scale=2"], case.task, depth=2)
        return ictd.equal(plain.msve, scaled.msve)

    assert ictd.search(scales, cases=5).cases == 5
