"""The examples in the README, the manual, the docstrings and `examples` all run as shown."""

import doctest
import importlib
import pkgutil
from pathlib import Path

import pytest
from support import run_python

import gomokit as gk

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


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


def test_docstrings():
    found = pkgutil.walk_packages(gk.__path__, "gomokit.")
    modules = [gk, *(importlib.import_module(module.name) for module in found)]
    finder = doctest.DocTestFinder()
    tests = [test for module in modules for test in finder.find(module)]
    run([*tests, *finder.find(gk.Board, module=False, globs={"Board": gk.Board})])


def test_the_batched_example():
    output = run_python((ROOT / "examples/batched_renju.py").read_text())
    assert "planes (1024, 4, 15, 15) uint8" in output
    assert "steps per second" in output
