"""The loop of `generate`: full batches, games that depend on nothing else, and early endings."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support import shape_evaluator, uniform

import gomokit as gk

QUICK = {"size": 7, "opening": 2, "seed": 0, "progress": False}


def rows(player, games=40, **options):
    return gk.generate(None, games, player=player, **QUICK | options).to_arrow().to_pylist()


class Watched:
    """An evaluator that notes its batches, and fails if two threads are in it."""

    def __init__(self):
        self.sizes, self.busy = [], threading.Lock()

    def __call__(self, planes):
        assert self.busy.acquire(blocking=False)
        self.sizes.append(len(planes))
        time.sleep(0)
        self.busy.release()
        return uniform(planes)


@pytest.mark.parametrize(
    "player",
    [
        gk.MCTS(shape_evaluator, 6, planes="patterns", symmetry=True, quick_share=0.3),
        gk.MCTS(shape_evaluator, 9, "puct", "patterns", temperature=1, leaves=3, pad=True),
        gk.agents.Policy(shape_evaluator, "patterns", temperature=1),
        gk.agents.Pool(["blocker", "greedy"]),
        "greedy",
    ],
    ids=["gumbel", "puct", "policy", "pool", "greedy"],
)
def test_a_game_does_not_depend_on_those_beside_it(player):
    many = rows(player, 300, threads=2, resign=-0.9)
    assert rows(player, 12, parallel=1, resign=-0.9) == many[:12]
    assert rows(player, 60, parallel=25, threads=1, resign=-0.9) == many[:60]


@pytest.mark.parametrize(("parallel", "batch"), [(50, 50), (600, 300)])
def test_finished_games_are_replaced_at_once(parallel, batch):
    rows(gk.MCTS(evaluator := Watched(), 2, "puct"), 5 * parallel, parallel=parallel, size=6)
    assert max(evaluator.sizes) == np.median(evaluator.sizes) == batch


@pytest.mark.parametrize("simulations", [5, 16, 50])
def test_gumbel_search_fills_spare_rows_and_plays_the_same_games(simulations):
    player = gk.MCTS(shape_evaluator, simulations, planes="patterns")
    assert rows(player, 20) == rows(player, 20, parallel=1)


def test_spare_rows_save_calls_and_waste_few_positions():
    rows(gk.MCTS(alone := Watched(), 16), 600, parallel=256, size=6)
    rows(gk.MCTS(ahead := Watched(), 16), 600, parallel=600, size=6)
    assert 500 < max(ahead.sizes) <= 600
    assert sum(ahead.sizes) < 1.02 * sum(alone.sizes)


def test_a_failure_to_store_games_ends_a_large_run(tmp_path, monkeypatch):
    monkeypatch.setattr("gomokit.data._folder._store", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        gk.generate(tmp_path, 10**6, player=gk.MCTS(uniform, 2), parallel=300, **QUICK)


def test_an_executors_tasks_fill_a_device():
    with ThreadPoolExecutor(1) as pool:
        rows(gk.MCTS(evaluator := Watched(), 2), 400, parallel=200, size=6, executor=pool)
    assert max(evaluator.sizes) == 200


def test_padded_batches_have_few_shapes_and_change_no_game():
    padded = rows(gk.MCTS(evaluator := Watched(), 4, pad=True), 100)
    assert set(evaluator.sizes) <= {16, 32, 64, 128}
    assert padded == rows(gk.MCTS(uniform, 4), 100)


def test_resigning_ends_games_but_every_tenth_and_reports_its_errors(capsys, caplog):
    def gloomy_for_white(planes):
        return uniform(planes)[0], 1.9 * planes[:, 3, 0, 0] - 0.95

    player = gk.MCTS(gloomy_for_white, 2)
    whole, resigned = rows(player, 60), rows(player, 60, resign=-0.9)
    assert resigned[::10] == whole[::10]
    for game in resigned:
        assert game["game"] % 10 == 0 or (len(game["moves"]), game["result"]) == (4, 1)
    wrong = sum(game["result"] < 1 for game in whole[::10])
    assert wrong > 0
    assert f"wrong in {wrong} of 6 games" in caplog.text
    assert rows(player, 60, resign=0.9) == resigned

    rows(gk.agents.Engine(100), 20, resign=-1, progress=True)
    assert "wrong in 0 of" in capsys.readouterr().err


def test_long_games_are_drawn():
    for short, whole in zip(rows("blocker", max_moves=16), rows("blocker"), strict=True):
        assert short["moves"] == whole["moves"][:16]
        assert short["result"] == (0 if len(whole["moves"]) > 16 else whole["result"])


@pytest.mark.parametrize(
    "options", [{"resign": 0}, {"resign": -2}, {"max_moves": 2}, {"parallel": 0}], ids=str
)
def test_bad_options_are_named(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        rows("greedy", **options)


def test_endings_are_settings_of_a_dataset(tmp_path):
    gk.generate(tmp_path, 2, player="greedy", max_moves=9, **QUICK)
    with pytest.raises(gk.DatasetError, match="max_moves"):
        gk.generate(tmp_path, 4, player="greedy", **QUICK)


def test_an_interrupt_keeps_the_finished_games_and_says_how_to_go_on(tmp_path):
    calls = iter(range(400))

    def interrupted(planes):
        if next(calls, None) is None:
            raise KeyboardInterrupt
        return uniform(planes)

    with pytest.raises(KeyboardInterrupt, match="make the same call again") as raised:
        gk.generate(tmp_path, 50, player=gk.MCTS(interrupted, 2), parallel=4, **QUICK)
    kept = gk.Dataset(tmp_path).game_count
    assert 0 < kept < 50
    assert str(raised.value).startswith(f"{kept} games are kept")
    assert len(raised.traceback) == 2
    data = gk.generate(tmp_path, 50, player=gk.MCTS(uniform, 2), **QUICK)
    assert data.to_arrow().to_pylist() == rows(gk.MCTS(uniform, 2), 50)


def test_a_players_error_is_raised_as_it_is():
    with pytest.raises(ZeroDivisionError):
        rows(gk.MCTS(lambda planes: 1 / 0), 600)
    with pytest.raises(gk.IllegalMoveError, match="occupied"):
        rows(lambda board: board.moves[0])


@pytest.mark.parametrize(("given", "expected"), [(None, 1), (2, 2)])
def test_the_threads_of_a_search_hold_unless_the_call_has_its_own(monkeypatch, given, expected):
    seen = []
    for name in "play_itself", "play_match":

        def watched(*arguments, play=getattr(gk._core, name)):  # noqa: B008
            seen.append(arguments[-1].threads)
            return play(*arguments)

        monkeypatch.setattr(gk._core, name, watched)
    search = gk.MCTS(uniform, 2, threads=1)
    gk.generate(None, 1, player=search, threads=given, **QUICK)
    gk.arena(search, "random", 2, threads=given, **QUICK)
    assert seen == [expected] * 2


def test_an_opening_that_is_too_long_to_store_is_refused():
    with pytest.raises(ValueError, match="an opening has 70,000 moves"):
        gk.generate(None, 1, opening=gk.Board("pass " * 70_000), progress=False)
