"""`External` against engines that behave as real ones do, and `serve` with users' agents."""

import io
import math
import subprocess
import sys
import time

import numpy as np
import pytest
from support import replayed, uniform

import gomokit as gk
from gomokit._serving.brain import Brain

# Like the official skeletons, it only ever adds stones. It takes the first point it thinks free.
SKELETON = """
import sys, time
log, options = open(sys.argv[1], "a", 1), eval(sys.argv[2])
stones, deaf_until, deaf_lines = set(), 0, 0
say = lambda line: print(line, flush=True)
for line in map(str.strip, sys.stdin):
    if deaf_lines or time.monotonic() < deaf_until:
        deaf_lines = max(0, deaf_lines - 1)
        continue
    print(line, file=log)
    word, _, rest = line.partition(" ")
    if line in options:
        say(options[line])
    elif word in ("START", "RESTART"):
        stones.clear()
        say("OK")
    elif word == "ABOUT":
        say('name="skeleton"')
    elif "," in line:
        stones.add(",".join((rest or word).split(",")[:2]))
    if word in ("BEGIN", "TURN", "DONE"):
        stones.add(move := next(p for x in range(99) if (p := f"{x},0") not in stones))
        deaf_until = time.monotonic() + options.get("deaf_seconds", 0)
        deaf_lines = options.get("deaf_lines", 0)
        say(options.get("thoughts", "") + "\\n" + move)
"""


@pytest.fixture
def skeleton(tmp_path):
    def make(grace=20, scale=200, **options):
        command = [sys.executable, "-S", "-c", SKELETON, tmp_path / "log", repr(options)]
        return gk.agents.External(command, 0.01, grace=grace, scale=scale)

    make.heard = lambda: (tmp_path / "log").read_text().splitlines()
    return make


@pytest.mark.parametrize(
    ("options", "starts"),
    [
        ({}, 1),
        ({"deaf_lines": 1}, 1),
        ({"deaf_lines": 2}, 1),
        ({"RESTART": "UNKNOWN command"}, 3),
        ({"RESTART": "ERROR what?"}, 3),
        ({"RESTART": ""}, 3),
    ],
)
def test_a_new_position_is_put_on_a_clear_board(skeleton, options, starts):
    with skeleton(**options) as engine:
        assert [engine(gk.Board(moves)) for moves in ("a15 b15", "h8", "")] == [2, 0, 0]
    assert skeleton.heard().count("START 15") == starts


@pytest.mark.parametrize("options", [{"deaf_lines": 1}, {"deaf_seconds": 0.2}])
def test_a_game_goes_on_with_an_engine_that_drops_lines(skeleton, options):
    board = gk.Board()
    with skeleton(grace=1, **options) as engine:
        for reply in ("a1", "c1", "e1"):
            board = replayed(board, [engine(board), reply])
    assert board.moves[::2] == ["a15", "b15", "c15"]


def test_a_match_keeps_one_process_in_step(skeleton):
    match = gk.arena(skeleton(), "random", 4, opening=["a1 a2", "h8"], threads=1, progress=False)
    assert (match.wins, match.faults) == (4, [])
    assert [skeleton.heard().count(line) for line in ("START 15", "RESTART")] == [1, 3]


def test_a_refused_setting_is_reported(skeleton):
    engine = skeleton(**{"INFO rule 9": "ERROR Unknown rule id: 9"})
    with pytest.raises(gk.agents.EngineError, match="refused the game: 'Unknown rule id: 9'"):
        gk.arena(engine, "random", 2, "caro", opening=2, on_fault="raise", progress=False)
    with engine:
        assert engine(gk.Board()) == 0


def test_a_rule_that_the_protocol_lacks_is_refused_inside_a_pool_too(skeleton):
    with pytest.raises(ValueError, match="no rule for connect6"):
        gk.arena(gk.agents.Pool([skeleton()]), "random", 2, "connect6", opening=2, progress=False)


def test_a_later_error_is_passed_on(skeleton, caplog):
    with skeleton(**{"TURN 7,7": "ERROR the book is damaged"}) as engine:
        assert engine(replayed(gk.Board(), [engine(gk.Board()), "h8"])) == 1
    assert "the book is damaged" in caplog.text


def test_set_up_stones_and_passes_are_sent_in_turns(skeleton):
    board = replayed(gk.Board.from_stones("c3", "d4 e5", size=9), ["f6", "pass"])
    with skeleton() as engine:
        assert engine(replayed(board, [engine(board), "pass"])) == 1
    heard = " ".join(line for line in skeleton.heard() if not line.startswith("INFO"))
    assert heard == (
        "START 9 BOARD 2,6,1 4,4,2 5,3,1 3,5,2 DONE "
        "RESTART BOARD 2,6,1 5,3,1 4,4,2 0,0,1 3,5,2 DONE END"
    )


def test_a_new_time_limit_is_passed_on(skeleton):
    with skeleton() as engine:
        engine(gk.Board())
        engine.seconds = 0.25
        engine(gk.Board())
    assert "INFO timeout_turn 250" in skeleton.heard()


@pytest.mark.parametrize(
    ("thoughts", "value"),
    [
        ("MESSAGE Speed 217K | Depth 13-24 | Eval 71 | Node 38K | Time 175ms", 0.17566),
        ("MESSAGE Depth 2 | Eval 900\nMESSAGE Depth 3 | Eval -71 | Time 1ms", -0.17566),
        ("MESSAGE Speed: 540 | Evaluation: 71", 0.17566),
        ("MESSAGE REALTIME VAL -71", -0.17566),
        ("INFO EVAL 5\nINFO WINRATE 0.75\nMESSAGE Eval 5", 0.5),
        ("INFO EVAL 5\nINFO WINRATE 0.75\nMESSAGE Eval 71", 0.17566),
        ("MESSAGE depth=4 winrate=25.0%", -0.5),
        ("INFO PV 0\nINFO EVAL 71\nINFO PV DONE\nINFO PV 1\nINFO EVAL -5\nINFO PV DONE", 0.17566),
        ("MESSAGE Evaluation: 10000", 0.9999),
        ("INFO WINRATE 0", -0.9999),
        ("MESSAGE Evaluator is ready\nMESSAGE interval 5\nDEBUG val 3\nMESSAGE eval 3ms", math.nan),
    ],
)
def test_the_value_that_an_engine_prints(skeleton, thoughts, value):
    with skeleton(thoughts=thoughts) as engine:
        found = engine.analyse(gk.Board("h8"))
    assert (found.best, found.proven, found.win_in) == ("a15", False, None)
    assert (found.value, found.values[0]) == pytest.approx((value, value), abs=1e-5, nan_ok=True)
    assert "a15" in found._repr_html_()


@pytest.mark.parametrize(
    ("score", "value", "turns"), [("+M5", 1, 3), ("-M4", -1, 2), ("+M*", 1, None)]
)
def test_a_mate_is_the_engines_proof(skeleton, score, value, turns):
    with skeleton(thoughts=f"MESSAGE Depth 6-2 | Eval {score} | Node 1.5K") as engine:
        found = engine.analyse(gk.Board("h8"))
    assert (found.value, found.proven, found.win_in) == (value, True, turns)
    assert (found.depth, found.nodes) == (6, 1500)


@pytest.mark.parametrize(
    ("printed", "line"),
    [
        ("MESSAGE Bestline A1 B2 C3", "a15 b14 c13"),
        ("MESSAGE Depth 3 | A15 B14 H8 C13\nMESSAGE Depth 4 | A15", "a15 b14"),
        ("INFO BESTLINE 0,0 1,2", "a15 b13"),
        ("MESSAGE Bestline C3 D4", "a15"),
    ],
)
def test_the_line_is_read_from_either_end_of_the_board(skeleton, printed, line):
    with skeleton(thoughts=printed) as engine:
        assert engine.analyse(gk.Board("h8")).line == line.split()


@pytest.mark.parametrize("thoughts", ["MESSAGE Eval 50", ""])
def test_labels_hold_the_engines_value_or_none(skeleton, thoughts):
    engine = skeleton(scale=25, thoughts=thoughts)
    board = gk.Board("a15 a1 b15 c1 c15 e1")
    data = gk.generate(None, 1, player=engine, opening=board, max_moves=7, progress=False)
    [value] = next(data.batches(1)).value
    assert value == pytest.approx(np.tanh(1) if thoughts else np.nan, abs=1e-3, nan_ok=True)


def served(agent, commands):
    return list(Brain(commands.split(";"), agent).answers())


def test_serving_keeps_what_an_agent_prints_out_of_the_protocol():
    code = """
import os, subprocess, sys, gomokit as gk
print("loading")
def agent(board):
    print("9,9"); os.write(1, b"8,8\\n"); sys.__stdout__.write("7,7\\n")
    subprocess.run([sys.executable, "-S", "-c", "print('6,6')"])
    return board.legal_actions()[0]
gk.serve(agent)
print("after")
"""
    typed, command = "START 15\r\nBEGIN\r\nTURN 1,0\r\nEND\r\n", [sys.executable, "-c", code]
    done = subprocess.run(command, input=typed, capture_output=True, text=True, check=True)
    assert done.stdout.replace("loading", "").split() == ["OK", "0,0", "2,0", "after"]
    assert {"9,9", "8,8", "7,7", "6,6"} <= set(done.stderr.split())


def test_serving_on_streams_in_memory(monkeypatch, capsys):
    monkeypatch.setattr(sys, "stdin", io.StringIO("START 9\nBEGIN\n"))
    gk.serve(lambda board: print("thinking") or "b9")
    assert capsys.readouterr() == ("OK\n1,0\n", "thinking\n")


@pytest.mark.parametrize(
    ("agent", "answer"),
    [
        (lambda board: "h8", "ERROR h8 is already occupied"),
        (lambda board: {}["a\nb"], "ERROR KeyError"),
        (lambda board: int("1\n2"), "ERROR invalid literal"),
    ],
)
def test_a_served_agents_failure_is_one_line(agent, answer):
    _, said, again = served(agent, "START 15;TURN 7,7;RESTART")
    assert (said.startswith(answer), "\n" in said, again) == (True, False, "OK")


def test_a_served_search_stops_at_the_clock():
    calls = []

    def network(planes):
        calls.append(time.sleep(0.01))
        return uniform(planes)

    mcts = gk.MCTS(network, 2000, noise=1, temperature=1)
    assert "," in served(mcts, "START 15;INFO timeout_turn 100;BEGIN")[1]
    assert len(calls) <= 12
    assert (mcts.noise, mcts.temperature) == (1, 1)


def test_a_served_agent_gets_the_lower_of_its_limit_and_the_clock(skeleton):
    seen = []

    class Watched(gk.agents.Engine):
        def __call__(self, board):
            seen.append((self.nodes, self.seconds))
            return board.legal_actions()[0]

    engine = Watched(500, 0.5)
    served(engine, "START 15;BEGIN;INFO max_node 90;INFO time_left 1600;TURN 7,7")
    assert seen == [(500, 0.5), (90, pytest.approx(0.09, abs=0.01))]
    assert (engine.nodes, engine.seconds) == (500, 0.5)
    with skeleton() as external:
        assert served(external, "START 15;INFO timeout_turn 0;BEGIN") == ["OK", "0,0"]
    assert "INFO timeout_turn 0" in skeleton.heard()


def test_a_served_policy_varies_its_games_and_leaves_swap2_alone():
    policy = gk.agents.Policy(uniform, temperature=1)
    assert len(set(served(policy, "START 15;BEGIN;RESTART;BEGIN;RESTART;BEGIN")[1::2])) > 1
    assert served(policy, "START 15;SWAP2BOARD;7,7;DONE")[1].startswith("UNKNOWN")
