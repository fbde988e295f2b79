"""The notebooks, the examples, and the Python in the README, the manual and the docstrings."""

import doctest
import re
import runpy
import subprocess
import sys

import nbclient
import nbformat
import pytest
from conftest import ROOT

import ictd

EXAMPLES = ROOT / "python/examples"


def blocks(page):
    return re.findall(r"^```python\n(.*?)^```", (ROOT / page).read_text(), re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("name", ["tour.ipynb", "softmax_td.ipynb", "standard_transformer.ipynb"])
def test_notebook(name):
    notebook = nbformat.read(EXAMPLES / name, as_version=4)
    nbclient.execute(notebook, timeout=600)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    assert any("text/html" in output.get("data", ()) for output in outputs)


def test_dask_example():
    done = subprocess.run([sys.executable, EXAMPLES / "dask_search.py"], capture_output=True, text=True, check=False)
    assert done.returncode == 0 and "confirmed" in done.stdout, done.stderr


@pytest.mark.parametrize("page", ["README.md", "docs/python.md", "docs/networks.md", "docs/tutorial.md"])
def test_page(page, tmp_path, monkeypatch, capsys):
    """A comment after a `print` is the start of a line that it prints."""
    monkeypatch.chdir(tmp_path)
    code = "\n".join(blocks(page))
    (tmp_path / "page.py").write_text(code)
    runpy.run_path("page.py")
    printed = capsys.readouterr().out.splitlines()
    promised = re.findall(r"^print\(.*\) +# (.*?)…?$", code, re.MULTILINE)
    assert promised
    for start in promised:
        assert any(line.strip().startswith(start) for line in printed), (start, printed)


def test_docstrings():
    modules = [module for name, module in sys.modules.items() if name.partition(".")[0] == "ictd"]
    results = [doctest.testmod(module) for module in modules]
    assert sum(result.attempted for result in results) and not any(result.failed for result in results)
    assert all(getattr(ictd, name).__doc__ for name in ictd.__all__)
