"""The examples in the README, the manual, the docstrings and `examples` all run as shown."""

import doctest
import importlib
import inspect
import io
import pkgutil
import re
import shlex
import sys
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient
from support import run_python

import gomokit as gk
from gomokit._cli import main

ROOT = Path(__file__).parents[2]
# The page and the modules that need PyTorch are left to the extended tests.
PAGES = [
    ROOT / "README.md",
    *sorted(set(ROOT.glob("docs/*.md")) - {ROOT / "docs/frameworks.md", ROOT / "docs/jax.md"}),
]
EXTENDED = ["gomokit.jax", "gomokit.sb3", "gomokit.torch"]


def run(tests):
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS)
    for test in tests:
        runner.run(test)
    assert runner.tries > 0
    assert runner.failures == 0


@pytest.mark.parametrize(
    "page", [page for page in PAGES if ">>>" in page.read_text("utf-8")], ids=lambda page: page.name
)
def test_pages(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = page.read_text("utf-8").replace("```", "")
    run([doctest.DocTestParser().get_doctest(text, {}, page.name, str(page), 0)])


class Finder(doctest.DocTestFinder):
    """A class that users may pickle gives a public module as its own."""

    def _from_module(self, module, thing):
        if module and inspect.isclass(thing) and thing.__module__.startswith("gomokit"):
            source = Path(module.__file__).read_bytes()
            return bool(re.search(rf"^class {thing.__name__}\b".encode(), source, re.M))
        return super()._from_module(module, thing)


def test_docstrings():
    found = pkgutil.walk_packages(gk.__path__, "gomokit.")
    modules = [
        gk,
        *(importlib.import_module(module.name) for module in found if module.name not in EXTENDED),
    ]
    finder = Finder()
    tests = [test for module in modules for test in finder.find(module)]
    run([*tests, *finder.find(gk.Board, module=False, globs={"Board": gk.Board})])


@pytest.mark.parametrize(
    "module", ["", ".agents", ".data", ".envs", ".records", ".openings", ".pettingzoo"]
)
def test_the_reference_has_every_public_name(module):
    text = (ROOT / "docs/reference.md").read_text("utf-8")
    names = importlib.import_module(f"gomokit{module}").__all__
    assert [name for name in names if not re.search(rf"[`.]{name}`", text)] == []


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *ROOT.glob("docs/*.md")], ids=lambda p: p.name
)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.S)
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", t.lower()).replace(" ", "-") for t in titles]


def test_the_batched_example():
    output = run_python((ROOT / "examples/batched_renju.py").read_text("utf-8"))
    assert "planes (1024, 4, 15, 15) uint8" in output
    assert "steps per second" in output


def test_the_commands(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "stdin", io.StringIO("h9\nquit\n"))
    lines = (ROOT / "docs/command-line.md").read_text("utf-8").splitlines()
    for line in filter(lambda line: line.startswith("gomokit "), lines):
        main(shlex.split(line, comments=True)[1:])
    assert len(list(gk.read_games("match.sgf"))) == gk.Dataset("labelled").game_count == 10


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", ["tour", "training_data", "scoring_a_game"])
def test_the_notebooks(name, tmp_path):
    notebook = nbformat.read(ROOT / f"examples/{name}.ipynb", as_version=4)
    NotebookClient(notebook, timeout=120, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert any("image/svg+xml" in output.get("data", {}) for output in outputs)
