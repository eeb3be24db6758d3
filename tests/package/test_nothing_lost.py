"""Requests that cannot take effect are reported, and failures leave things as they were."""

import sys
import threading
import weakref

import numpy as np
import pytest
from numpy.testing import assert_equal
from support import game_positions, run_python

import gomokit as gk
from gomokit.pettingzoo import env as pettingzoo_env


@pytest.mark.parametrize("make", [gk.Env, lambda: gk.VectorEnv(2), pettingzoo_env])
def test_unknown_reset_options_and_assignments_are_reported(make):
    env = make().unwrapped
    with pytest.warns(UserWarning, match="ignores the options .'bord'."):
        env.reset(options={"bord": "h8"})
    with pytest.raises(AttributeError, match="rule cannot be changed"):
        env.rule = "renju"


@pytest.mark.parametrize("k", range(8))
def test_the_directions_of_shapes_can_be_turned(k):
    boards = game_positions("renju", 9)
    shapes, expected = (gk.point_shapes([b.transformed(j) for b in boards]) for j in (0, k))
    assert_equal(gk.transform(shapes, k, directions=True), expected)
    assert_equal(gk.transform(shapes, [k] * len(boards), directions=True), expected)
    assert_equal(gk.transform(shapes, k), gk.transform(shapes, k, directions=False))


def test_masks_of_masked_arrays_are_kept_or_refused():
    grid = np.ma.array(np.zeros((5, 5)), mask=np.tri(5))
    assert_equal(gk.transform(grid, 3).mask, gk.transform(grid.mask, 3))
    assert_equal(gk.transform_policy(grid.ravel(), 3).mask, gk.transform(grid.mask, 3).ravel())
    envs = gk.VectorEnv(5)
    envs.reset()
    for call in (gk.winners, gk.Board.from_array, lambda grid: envs.step(grid[0].astype(int))):
        with pytest.raises(ValueError, match="the mask of"):
            call(grid)


def interrupt_at(count):
    def profile(frame, event, _):
        nonlocal count
        # Python looks for signals as a function begins, and after a native call.
        if event in ("call", "c_return") and (count := count - 1) == 0:
            raise KeyboardInterrupt

    return profile


OPPONENTS = ["greedy", gk.agents.Engine(5), lambda board: board.legal_actions()[0]]


@pytest.mark.parametrize("opponent", [None, *OPPONENTS])
def test_an_interrupt_anywhere_in_a_single_step_leaves_the_game_unmoved(opponent):
    env = gk.Env(size=9, opponent=opponent)
    env.reset(seed=0)
    for count in range(1, 1000):
        sys.setprofile(interrupt_at(count))
        try:
            env.step(3)
            break
        except KeyboardInterrupt:
            assert env.board.moves == []
        finally:
            sys.setprofile(None)
    assert (count > 3, env.board.moves[0]) == (True, "d9")


@pytest.mark.parametrize(
    ("make", "name"),
    [
        (lambda: gk.MCTS(None), "simulation"),
        (gk.agents.Engine, "node"),
        (lambda: gk.agents.Policy(print), "temp"),
        (lambda: gk.agents.External("engine"), "time"),
        (lambda: gk.agents.Pool(["greedy"]), "seed"),
        (lambda: gk.agents.get("greedy"), "seed"),
        (lambda: gk.VectorEnv(2), "num_envs"),
        (gk.Env, "max_moves"),
    ],
)
def test_an_assignment_that_cannot_take_effect_raises(make, name):
    with pytest.raises(AttributeError, match=name):
        setattr(make(), name, 8)


@pytest.mark.parametrize("mode", ["next_step", "same_step"])
@pytest.mark.parametrize("opponent", OPPONENTS)
def test_an_interrupt_anywhere_in_a_step_leaves_the_games_unmoved(mode, opponent):
    envs, twin = (gk.VectorEnv(6, size=5, opponent=opponent, autoreset_mode=mode) for _ in "12")
    for each in (envs, twin):
        each.reset(seed=0)

    interrupts = 0
    for _ in range(12):
        actions = twin.sample_actions()
        for count in range(1, 1000):
            sys.setprofile(interrupt_at(count))
            try:
                step = envs.step(actions)
                break
            except KeyboardInterrupt:
                interrupts += 1
                assert envs.boards == twin.boards
            finally:
                sys.setprofile(None)
        assert_equal(step[:4], twin.step(actions)[:4])
    assert interrupts > 20


def test_a_weakly_held_array_is_not_overwritten():
    envs = gk.VectorEnv(8)
    envs.reset(seed=0)
    held = weakref.ref(envs.step(envs.sample_actions())[0])
    before = held().copy()
    for _ in range(4):
        envs.step(envs.sample_actions())
        assert held() is None or np.array_equal(held(), before)


def test_a_second_thread_is_told_what_is_in_use():
    errors = []

    def search_again():
        try:
            mcts.search(gk.Board(size=5))
        except RuntimeError as error:
            errors.append(str(error))

    def evaluator(planes):
        (thread := threading.Thread(target=search_again)).start()
        thread.join()
        return np.zeros((1, 25)), np.zeros(1)

    (mcts := gk.MCTS(evaluator, 1)).search(gk.Board(size=5))
    assert "MCTS" in errors[0]
    assert "thread" in errors[0]


def test_a_board_can_be_played_on_while_a_batch_reads_it():
    board, seen = gk.Board("h8 i9"), []
    reader = threading.Thread(target=lambda: seen.extend(gk.analyse([board] * 2, 20_000)))
    reader.start()
    while reader.is_alive():
        board.play("a1")
        board.undo()
    assert len(seen) == 2


@pytest.mark.skipif(sys.platform != "linux", reason="limits the address space")
@pytest.mark.parametrize(
    ("call", "error"),
    [
        ("gk.plane_names(range(10**10))", "TypeError"),
        ("gk.plane_names(['own'] * 10**7)", "ValueError"),
        ("gk.MCTS(uniform, 10**7, leaves=64).search([gk.Board(size=26)] * 64)", "MemoryError"),
        ("gk.solve([gk.Board()] * 10**7)", "MemoryError"),
        ("gk.VectorEnv(10**9)", "MemoryError"),
        ("gk.generate(None, 10**9, player=gk.MCTS(uniform), parallel=10**9)", "MemoryError"),
    ],
)
def test_a_huge_request_raises_and_does_not_abort(call, error):
    code = f"""
import resource, numpy as np, gomokit as gk, gomokit.data
uniform = lambda planes: (np.zeros((len(planes), planes[0, 0].size)), np.zeros(len(planes)))
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + (400 << 20),) * 2)
try:
    {call}
except {error}:
    print("refused")
"""
    assert run_python(code) == "refused\n"


def test_a_grid_that_changes_during_a_call_causes_no_panic():
    grids, stop = np.zeros((4000, 15, 15), np.int8), threading.Event()

    def scribble():
        while not stop.is_set():
            for value in (1, 77, -1, 0):
                grids[::2] = value

    (thread := threading.Thread(target=scribble)).start()
    outcomes = set()
    try:
        for function in [gk.winners, gk.evaluate, gk.point_shapes, gk.legal_masks] * 5:
            try:
                outcomes.add(len(function(grids, rule="renju")))
            except ValueError:
                outcomes.add("refused")
    finally:
        stop.set()
        thread.join()
    assert outcomes <= {4000, "refused"}
