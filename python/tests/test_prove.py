"""Theorems that are stated in Python, what their failures say, and `explain`."""

import dataclasses
import re
import runpy
import shutil
import subprocess
from fractions import Fraction

import known_theorems as known
import nbclient
import nbformat
import numpy as np
import pytest
from conftest import ROOT

import ictd

STANDARD = known.STANDARD
BUILT_IN = [
    "td",
    "zero",
    "one-layer",
    "residual-gradient",
    "td-lambda",
    "average-reward",
    "sarsa",
    "actor-critic",
    "softmax-td",
]
needs_latex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")


def is_zero(value):
    """The proof that `value(x)` is 0: an idle layer leaves it in the query's reward."""
    return ictd.prove(ictd.theorem(STANDARD)(lambda x: ictd.Runs(P={}, Q={}, query={"reward": value(x)})))


def compile_latex(folder, parts):
    preamble = r"\documentclass{article}\usepackage{amsmath,amsthm}\newtheorem{theorem}{Theorem}\begin{document}"
    (folder / "paper.tex").write_text("\n".join([preamble, *parts, r"\end{document}"]), encoding="utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "paper.tex"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace", check=False)
    assert done.returncode == 0, done.stdout[-2000:]


@pytest.mark.parametrize("name", known.CASES)
def test_known_verdict(name):
    theorem, verdicts = known.CASES[name]
    proof = ictd.prove(theorem)
    assert proof.verdict in verdicts and bool(proof) == (proof.verdict == "proved")
    assert (proof.witness is not None) == (proof.verdict == "refuted")


@pytest.mark.parametrize("name", [name for name, (_, verdicts) in known.CASES.items() if verdicts == {"proved"}])
def test_no_wrong_sign_or_missing_block_is_proved(name, monkeypatch):
    """Each theorem is stated again, with one block of its `Runs` changed."""
    stated = []
    monkeypatch.setattr(ictd, "theorem", lambda model, **options: lambda function: (model, options, function))
    model, options, function = runpy.run_path(known.__file__)["CASES"][name][0]
    monkeypatch.undo()

    def changed(key, head, place, factor):
        def statement(x):
            runs = function(x)
            heads = getattr(runs, key)
            heads = [dict(blocks) for blocks in (heads if isinstance(heads, list) else [heads])]
            heads[head][place] = factor * heads[head][place]
            return dataclasses.replace(runs, **{key: heads})

        return ictd.prove(ictd.theorem(model, **options)(statement)).verdict

    ictd.theorem(model, **options)(lambda x: stated.append(function(x)) or stated[0])
    for key in "PQ":
        heads = getattr(stated[0], key)
        for head, blocks in enumerate(heads if isinstance(heads, list) else [heads]):
            for place in blocks:
                verdicts = [changed(key, head, place, factor) for factor in (1, -1, 0)]
                assert verdicts == ["proved", "refuted", "refuted"], (key, head, place)


def test_a_witness_replays_in_plain_numpy():
    witness = ictd.prove(known.batch_td(transposed=False)).witness
    assert (witness.dimension, witness.length, witness.depth) == (2, 1, 1) and witness.replay() == witness.mismatch
    values, (C,) = witness.values, witness.values["C"]
    total = values["phi"].T @ (values["weights"] * values["rewards"])
    if witness.mismatch.column is None:
        before, target = 0, values["query"]
    else:
        before, target = values["rewards"][0], values["phi"][0] - values["gamma"] * values["phi_next"][0]
    assert witness.mismatch.held == before - total @ C @ target
    assert witness.mismatch.claimed == before - target @ C @ total != witness.mismatch.held


def test_a_failure_names_the_head_and_uses_the_authors_names():
    leftovers = ictd.prove(known.momentum("any")).leftovers
    assert {(own.block, own.column) for own in leftovers} == {(b, c) for b in "uw" for c in ("context", "query")}
    assert all(own.identity == "step" and own.heads == (1,) for own in leftovers)
    assert "Σ_j weights[j]" in leftovers[0].terms and "beta" in leftovers[0].terms


A = np.array([[1, 2, -3], [5, 7, 11]])
OPERATIONS = [
    lambda a: a.T @ a,
    lambda a: a[:, None, :] * a[None] - a[-1],
    lambda a: a[..., None].T + a[0, 1],
    lambda a: a.sum(axis=-1, keepdims=True) / a,
    lambda a: np.sum(a[None] * a[:, None], axis=(0, 2)),
    lambda a: a.mean(0) + np.mean(a) + a.dot(a[0]).sum(),
    lambda a: np.outer(a[0], a[:, 1]) - np.transpose(a) ** 2,
    lambda a: np.diag(a[0]) + np.diag(a.T @ a) + np.trace(np.dot(a, A.T)),
    lambda a: np.minimum(a, 2) + abs(-a) * np.maximum(3, a) + np.square(a) * a**-2,
    lambda a: A.T @ (1 - a) / 2 + np.ones_like(a[0]) + np.zeros_like(a[0]) + (A - a).sum(),
]


@pytest.mark.parametrize("operation", OPERATIONS)
def test_an_operation_means_what_it_does_in_numpy(operation):
    expected = operation(A * Fraction(1))

    def gap(x, shift):
        found = operation(x.ones(A.shape) * A)
        assert found.shape == expected.shape
        return ((found - expected - shift) ** 2).sum()

    assert [is_zero(lambda x, shift=shift: gap(x, shift)).verdict for shift in (0, 1)] == ["proved", "refuted"]


def test_maximum_and_exact_numbers_take_symbols():
    assert is_zero(lambda x: ictd.maximum(x.gamma, 0) - ictd.maximum(0, -x.gamma) - x.gamma)
    assert is_zero(lambda x: ictd.Number("0.1") * x.gamma + Fraction(2, 5) * x.gamma - np.float64(0.5) * x.gamma)


MISTAKES = [
    (lambda x: x.phi @ x.rewards, "transpose one"),
    (lambda x: x.phi * x.weights, r"\[:, None\]"),
    (lambda x: 1 if x.gamma else 0, "branched on"),
    (lambda x: max(x.gamma, 0), "ictd.maximum"),
    (lambda x: x.gamma == 0, "compared"),
    (lambda x: np.where(np.float64(0) < x.rewards, 1, 0), "compared"),
    (lambda x: np.linalg.inv(x.phi.T @ x.phi), "cannot use `numpy.inv`"),
    (lambda x: np.log(x.gamma), "cannot use `numpy.log`; write it with"),
    (lambda x: np.sum(x.rewards, dtype=float), "only arrays"),
    (lambda x: sum(x.rewards), "whole arrays"),
    (lambda x: np.array([x.gamma, 1]), "whole arrays"),
    (lambda x: x.rewards[0], "every N"),
    (lambda x: x.rewards[1:], "whole axes"),
    (lambda x: x.rewards.sum(1), "no axis 1"),
    (lambda x: x.rewards.reshape(-1), "no `.reshape`"),
    (lambda x: x.gamma**0.5, "whole number"),
    (lambda x: 0.1 * x.gamma, "may have been rounded"),
    (lambda x: x.gamma + None, "give a symbol"),
    (lambda x: x.state("w", "D"), "the shape is 'D'"),
    (lambda x: x.number("gamma"), "is taken"),
    (lambda x: x.given("reward"), "make it `given`"),
    (lambda x: x.mask(1), "no head 1"),
]


@pytest.mark.parametrize(("mistake", "remedy"), MISTAKES)
def test_a_mistake_names_its_line_and_the_remedy(mistake, remedy):
    line = mistake.__code__.co_firstlineno
    with pytest.raises((ictd.Error, AttributeError), match=rf"test_prove\.py, line {line}: .*{remedy}"):
        is_zero(mistake)


@pytest.mark.parametrize(
    ("parts", "remedy"),
    [
        (lambda x: {"P": {("rewards", "reward"): 1}}, "did you mean `reward`"),
        (lambda x: {"P": {"reward": 1}}, r"give \(row block, column block\)"),
        (lambda x: {"P": [{}, {}]}, "a mapping for each head"),
        (lambda x: {"Q": {("phi", "reward"): 1}}, r"give one of the shape \(d, 1\)"),
        (lambda x: {"Q": {("phi", "reward"): x.query}}, "fixed before it sees the prompt"),
        (lambda x: {"step": {"w": 0}}, "no state `w`"),
        (lambda x: {"context": {"phi": x.phi.T}}, r"give one of the shape \(N, d\)"),
    ],
)
def test_runs_that_do_not_fit_the_model(parts, remedy):
    with pytest.raises(ictd.InputError, match=rf"test_prove\.py, line \d+: .*{remedy}"):
        ictd.theorem(STANDARD)(lambda x: ictd.Runs(**{"P": {}, "Q": {}} | parts(x)))


def test_only_a_proved_theorem_is_exported(tmp_path):
    proof = ictd.prove(known.true_but_not_inductive)
    for export in (lambda: proof.latex, lambda: proof.save_lean(tmp_path / "lean")):
        with pytest.raises(ictd.InputError, match="only a proved theorem"):
            export()
    assert not list(tmp_path.iterdir())


def test_a_proved_theorem_is_written_for_lean_in_its_own_names(tmp_path):
    statement = ictd.prove(known.whitening).save_lean(tmp_path / "lean")
    assert statement.parent == tmp_path / "lean" and "covariance" in statement.read_text(encoding="utf-8")


def test_explain_gives_a_model_and_its_parameters_the_same_formulas():
    blocks = {"P": {("reward", "reward"): 1}, "Q": {("phi", "phi"): "-1/2", ("phi", "next"): "1/2"}}
    of_model, of_params = ictd.explain(STANDARD, **blocks), ictd.explain(STANDARD.params(3, **blocks))
    assert "score[query, j] = −(1/2)·phi[j]ᵀ query" in of_model.text and of_model.text in of_params.text
    assert (of_params.algorithm, of_params.msve) == ("td", None)
    assert "z.phi[i] += kappa·Σ_j weights[j]·score[i, j]·z.phi[j]" in ictd.explain(known.whitening).text
    msve = ictd.explain("residual-gradient", "boyan:count=2", depth=2).msve
    assert msve["given"] == msve["fitted"] == msve["named"]


@needs_latex
def test_latex_compiles_whatever_the_names(tmp_path):
    odd = r"a_b & \end{theorem} 100% $η^ 中"
    model = ictd.Model([known.PHI, ictd.Block(odd, 2, query="given"), known.REWARD], "reward")

    @ictd.theorem(model)
    def odd_names(x):
        r"""With # and {, \input{x} and ≤ η."""
        r, K_next, η = x.number("r"), x.matrix("K_next", ("d", 2)), x.state(odd, 2, start=x.given(odd))
        unused = (r * K_next.T @ K_next).sum(0) + x.number("phi'") ** 2 / (1 + x.number("omega")) ** 2
        return ictd.Runs(P={("reward", odd): unused, (odd, "phi"): K_next.T}, Q={}, query={odd: η})

    theorems = [odd_names, *BUILT_IN, *(own for own, verdicts in known.CASES.values() if verdicts == {"proved"})]
    theorems += [
        ictd.theorem(ictd.Model(STANDARD.blocks, "reward", heads=[ictd.Head(name)]))(lambda x: ictd.Runs(P={}, Q={}))
        for name in ("leaky-relu", "row-softmax")
    ]
    explained = [ictd.explain("td", activation="selu"), ictd.explain("average-reward"), ictd.explain(known.softmax_td)]
    compile_latex(tmp_path, [own.latex for own in (*map(ictd.prove, theorems), *explained)])


@pytest.fixture(scope="module")
def notebook():
    notebook = nbformat.read(ROOT / "python/examples/proving.ipynb", as_version=4)
    nbclient.execute(notebook, timeout=600)
    return notebook


def test_the_notebook_ends_in_latex(notebook):
    assert r"\begin{proof}" in notebook.cells[-1].outputs[0].text


@needs_latex
def test_the_notebooks_latex_compiles(notebook, tmp_path):
    compile_latex(tmp_path, [output.text for output in notebook.cells[-1].outputs])


def test_the_manuals_page(tmp_path, capsys):
    """A comment after a `print` is the start of a line that it prints, and a `text` block is printed whole."""
    page = (ROOT / "docs/proving.md").read_text(encoding="utf-8")
    code, texts = (re.findall(rf"^```{kind}\n(.*?)^```", page, re.MULTILINE | re.DOTALL) for kind in ("python", "text"))
    (tmp_path / "page.py").write_text("\n".join(code), encoding="utf-8")
    runpy.run_path(str(tmp_path / "page.py"))
    printed = capsys.readouterr().out
    promised = re.findall(r"^print\(.*\) +# (.*)$", "\n".join(code), re.MULTILINE)
    assert promised and texts and all(part in printed for part in (*promised, *texts)), printed
