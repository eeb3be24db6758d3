"""Where a progress bar is written, and how it moves."""

import sys
from types import SimpleNamespace

import pytest

from gomokit._support.progress import progress_bar


@pytest.mark.parametrize(
    ("shell", "stream"),
    [(None, "err"), (SimpleNamespace(), "err"), (SimpleNamespace(kernel=object()), "out")],
    ids=["script", "terminal", "notebook"],
)
def test_a_bar_goes_to_standard_error_except_in_a_notebook(shell, stream, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "IPython", SimpleNamespace(get_ipython=lambda: shell))
    with progress_bar(7, "game", True, initial=2) as bar:
        bar.update(3)
    written = capsys.readouterr()
    assert "5/7" in getattr(written, stream)
    assert "" in written


def test_single_games_after_a_burst_are_shown(capsys):
    with progress_bar(2000, "game", True) as bar:
        bar.mininterval = 0
        bar.update(1000)
        bar.update()
        assert "1001/2000" in capsys.readouterr().err
