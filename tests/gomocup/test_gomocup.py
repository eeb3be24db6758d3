import gc
import re
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest
from support import replayed, run_python, uniform

import gomokit as gk
from gomokit._serving.brain import Brain

BRAIN = [sys.executable, "-c", "from gomokit._serving.brain import main; main()"]
FAKE = """
import os, subprocess, sys, time
open(sys.argv[1], "a").write(f"{os.getpid()}\\n")
for line in sys.stdin:
    open(sys.argv[1] + ".heard", "a").write(line)
    if line.startswith(("START", "RESTART")):
        print("OK", flush=True)
    elif line.startswith(("BEGIN", "TURN", "DONE", "PLAY")):
        exec(sys.argv[2])
        sys.stdout.flush()
"""


def answers(text):
    return list(Brain(["INFO timeout_turn 20", *text.split(";")]).answers())


@pytest.fixture
def fake(tmp_path):
    """Makes engines that run some code when asked to move; afterwards none may be alive."""
    pids = tmp_path / "pids"
    yield lambda code, **options: gk.agents.External(
        [sys.executable, "-S", "-c", FAKE, pids, code], **{"seconds": 0.01, "grace": 5, **options}
    )
    gc.collect()
    deadline = time.monotonic() + 10
    while any(map(is_running, pids.read_text().split())):
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_running(pid):
    try:
        return psutil.Process(int(pid)).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_the_brain_plays_columns_before_rows():
    own, other = "2,5,1;3,5,1;4,5,1;5,5,1", "1,5,2;9,9,2;9,11,2;9,13,2"
    assert answers(f"START 20;BOARD;{own};{other};DONE") == ["OK", "6,5"]
    assert answers("start 15;;begin;restart;BEGIN;END;BEGIN") == ["OK", "7,7", "OK", "7,7"]


def test_the_brain_knows_its_colour_under_renju():
    black, white = ["5,7", "6,7", "7,5", "7,6"], ["0,0", "0,2", "0,4", "0,9"]
    stones = ";".join(f"{b},1;{w},2" for b, w in zip(black, white, strict=True))
    for rule in (2, 4):
        said = answers(f"INFO rule {rule};START 15;yxboard;{stones};done;YXSHOWFORBID")
        assert said == ["OK", "FORBID 0707."]
    assert answers(f"START 15;INFO rule 4;BOARD;{stones};DONE")[1] != "7,7"


@pytest.mark.parametrize("start", ["START 15 15", "yxshowinfo;START 15"])
def test_rule_2_is_renju_to_yixin_board(start):
    stones = "5,7,1;0,0,2;6,7,1;0,2,2;7,5,1;0,4,2;7,6,1;0,9,2"
    said = answers(f"INFO rule 2;{start};BOARD;{stones};DONE")
    assert said[0] == "OK"
    assert said[1] != "7,7"
    assert answers(f"{start};INFO rule 2;BEGIN") == ["OK", "7,7"]


@pytest.mark.parametrize(
    ("number", "message"),
    [(8, "a caro in which an overline wins"), (3, "continuous"), (0, "but the game is caro")],
)
def test_an_engine_is_never_told_another_rule_than_the_games(number, message):
    engine = gk.agents.External(BRAIN, info={"RULE": number})
    with pytest.raises(ValueError, match=message):
        engine(gk.Board(rule="caro"))


def test_an_engine_may_be_told_yixins_number_for_renju(fake, tmp_path):
    assert fake("print('0,0')", info={"rule": 2})(gk.Board(rule="renju")) == 0
    assert "INFO rule 2" in (tmp_path / "pids.heard").read_text()


def test_the_brain_shows_blacks_forbidden_points_after_its_own_move_as_white():
    stones = "5,7,2;0,0,1;6,7,2;0,1,1;7,5,2;0,2,1;7,6,2"
    said = answers(f"INFO rule 4;START 15;YXBOARD;{stones};DONE;PLAY 14,14;YXSHOWFORBID")
    assert said[-1] == "FORBID 0707."


@pytest.mark.parametrize(
    ("commands", "answer"),
    [
        ("START 4", "ERROR the board size"),
        ("START x", "ERROR expected the side"),
        ("RECTSTART 15,20", "ERROR expected the side"),
        ("BEGIN", "ERROR START must come first"),
        ("START 15;TURN 15,0", "ERROR 15,0 is off the board"),
        ("START 15;BEGIN;TURN 7,7", "ERROR 7,7 is already occupied"),
        ("START 15;TAKEBACK 1,1", "ERROR there is no stone"),
        ("START 15;BEGIN;TAKEBACK 7,7", "OK"),
        ("START 15;BOARD;1,1;2,2,1;DONE", "ERROR expected"),
        ("START 15;INFO rule 8;BEGIN", "ERROR rule 8 is not supported: it is a caro in which an"),
        ("START 15;INFO rule 2;BEGIN", "ERROR rule 2 is not supported: it is a continuous game"),
        ("START 15;INFO rule 3;BEGIN", "ERROR rule 3 is not supported: it is a continuous game"),
        ("START 15;BOARD;1,1,3;2,2,1;DONE", "ERROR field 3 belongs to a continuous game"),
        ("START 15 20", "ERROR expected the side"),
        ("START 15;INFO rule 5;BEGIN", "ERROR rule 5"),
        ("START 15;INFO rule 6;TURN 7,7", "ERROR rule 6"),
        ("START 15;INFO rule 12;BEGIN", "ERROR rule 12"),
        ("START 15;INFO rule renju;BEGIN", "ERROR rule"),
        ("START 15;INFO rule 8;RESTART", "OK"),
        ("INFO folder x y;INFO;JUMP", "UNKNOWN"),
    ],
)
def test_the_brain_answers_mistakes_and_goes_on(commands, answer):
    *_, said, about = answers(f"{commands};ABOUT")
    assert said.startswith(answer)
    assert about.startswith('name="gomokit"')


def test_the_brain_as_a_process_with_any_line_ends():
    text = b"\xef\xbb\xbfSTART 15\r\nINFO folder \xff\rINFO timeout_turn 0\nBEGIN\r\n"
    done = subprocess.run(BRAIN, input=text, capture_output=True, timeout=60, check=True)
    assert done.stdout.split() == [b"OK", b"7,7"]


@pytest.fixture
def thinking():
    """The built-in engine as a process, in a search that would take a quarter of an hour."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    with subprocess.Popen(BRAIN, **pipes) as brain:
        watchdog = threading.Timer(120, brain.kill)
        watchdog.start()
        brain.stdin.write("START 15\nINFO timeout_turn 900000\nBOARD\n7,7,1\n7,6,2\nDONE\n")
        assert brain.stdout.readline() == "OK\n"
        time.sleep(0.2)
        yield brain
        watchdog.cancel()
        brain.kill()


def test_yxstop_brings_the_move_at_once_and_leaves_the_next_search_whole(thinking):
    thinking.stdin.write("YXSTOP\n")
    assert re.fullmatch(r"\d+,\d+\n", thinking.stdout.readline())
    start = time.monotonic()
    thinking.stdin.write("RESTART\nINFO timeout_turn 1000\nBOARD\n7,7,1\n7,6,2\nDONE\n")
    assert thinking.stdout.readline() == "OK\n"
    assert re.fullmatch(r"\d+,\d+\n", thinking.stdout.readline())
    assert time.monotonic() - start > 0.3


def test_end_is_obeyed_during_a_search(thinking):
    thinking.stdin.write("INFO time_left 5\nend\n")
    assert thinking.wait() == 0


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
def test_ctrl_c_ends_a_search_while_the_manager_keeps_its_pipe_open(thinking):
    thinking.send_signal(signal.SIGINT)
    assert thinking.wait() == 1


@pytest.mark.parametrize("rule", ["freestyle", "renju"])
def test_an_external_engine_plays_a_match(rule):
    engine = gk.agents.External(BRAIN, 1, grace=20, startup=60, info={"max_node": 2000})
    match = gk.arena(engine, "blocker", 4, rule, opening=2, threads=2, progress=False)
    assert (match.wins, match.faults) == (4, [])


def test_only_the_new_stone_is_sent_while_a_game_goes_on(fake, tmp_path):
    with fake("print(f'{len(line.strip())},0')") as engine:
        board = gk.Board.from_stones("c3", "d4", rule="standard", size=9)
        board = replayed(board, [engine(board), "b1"])
        assert engine(board) == len("TURN 1,8")
    heard = (tmp_path / "pids.heard").read_text().split("\n")
    assert {"START 9", "INFO rule 1", "INFO timeout_turn 10"} <= set(heard)
    moves = [line for line in heard if line and not line.startswith(("INFO", "START"))]
    assert moves == ["BOARD", "2,6,1", "3,5,2", "DONE", "TURN 1,8", "END"]


@pytest.mark.parametrize(
    "code",
    [
        "print('MESSAGE 1,1\\nDEBUG x\\nhello\\n\\n' * 2000 + ' 3, 4 ')",
        "sys.stdout.buffer.write(b'\\xff' * 10**6 + b'\\r3,4\\r')",
        "sys.stderr.write('x' * 10**6); print('3,4')",
        "print('3,4' if 'PLAY 3,4' in line else 'SUGGEST 3,4')",
    ],
)
def test_noise_is_ignored(fake, code):
    assert fake(code)(gk.Board()) == 4 * 15 + 3


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("time.sleep(99)", "ran out of time"),
        ("while True: print('MESSAGE thinking')", "ran out of time.*thinking"),
        ("sys.exit(3)", "exit status 3"),
        ("print('7,7')", "h8 is already occupied"),
        ("print('15,-1')", "off the 15x15 board"),
        (
            "helper = subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(99)'])\n"
            "print(helper.pid, file=open(sys.argv[1], 'a'), flush=True); time.sleep(99)",
            "ran out of time",
        ),
    ],
)
def test_failures_are_named_and_leave_no_process(fake, code, message):
    engine = fake(code, grace=0.3 if "time" in message else 5)
    for _ in range(2):
        with pytest.raises(gk.agents.EngineError, match=message):
            engine(gk.Board("h8"))


def test_a_failing_engine_loses_each_game_of_a_match(fake):
    match = gk.arena(fake("sys.exit(1)"), "random", 4, opening=2, progress=False)
    assert (match.losses, len(match.faults)) == (4, 4)


def test_a_slow_start_is_not_a_slow_move(fake):
    engine = fake("print('0,0')")
    engine.command[3] = "import time; time.sleep(0.6)" + FAKE
    terms = {"opening": None, "timeout": 0.5, "on_fault": "lose", "progress": False}
    match = gk.arena(engine, lambda board: None, 1, **terms)
    assert match.wins == 1


def test_an_agent_varies_its_games_against_an_external_engine(fake):
    player, engine = gk.agents.Policy(uniform, temperature=1), fake("sys.exit()")
    games = gk.arena(player, engine, 6, opening=None, progress=False).games
    assert len({game.moves[0] for game in games[::2]}) > 1


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
def test_ctrl_c_does_not_wait_for_an_engines_move(fake):
    engine, start = fake("os.kill(os.getppid(), 2); time.sleep(99)", grace=30), time.monotonic()
    with pytest.raises(KeyboardInterrupt):
        gk.arena(engine, "random", 1, opening=None, progress=False)
    assert time.monotonic() - start < 15


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
@pytest.mark.parametrize("timeout", [None, 99])
def test_ctrl_c_does_not_wait_for_the_opponent_of_an_external_engine(fake, timeout):
    engine = fake("print('0,0', flush=True); time.sleep(0.3); os.kill(os.getppid(), 2)")
    start, options = time.monotonic(), {"opening": "h8 i9", "timeout": timeout, "progress": False}
    with pytest.raises(KeyboardInterrupt):
        gk.arena(engine, gk.agents.Engine(seconds=60), 1, **options)
    assert time.monotonic() - start < 30


@pytest.mark.skipif(sys.platform == "win32", reason="needs fork")
def test_a_fork_starts_its_own_engine(fake):
    counting = fake("n = globals().get('n', -1) + 1; print(f'{n},0')")
    run_python(f"""
import os, gomokit as gk
engine = gk.agents.External({counting.command})
assert engine(gk.Board()) == 0
if not os.fork():
    with engine:
        action = engine(gk.Board())
    os._exit(action)
assert (os.wait()[1], engine(gk.Board())) == (0, 1)
""")


def test_each_shard_has_its_own_engine_and_a_folder_knows_which(fake, tmp_path):
    options = {"opening": "a15 a1 b15 c1 c15 e1 d15 g1", "progress": False}
    engine = fake("print('4,0')")
    with ThreadPoolExecutor(2) as pool:
        assert (
            len(gk.generate(tmp_path / "data", 64, player=engine, executor=pool, **options)) == 64
        )
    assert len((tmp_path / "pids").read_text().split()) == 2
    with pytest.raises(gk.DatasetError, match="player command"):
        gk.generate(tmp_path / "data", 65, player=fake("print('4, 0')"), **options)


@pytest.mark.skipif(sys.platform == "win32", reason="needs a shell script")
def test_a_relative_program_is_found_from_another_cwd(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("engines").mkdir()
    Path("engines/one").write_text("#!/bin/sh\necho OK; echo 1,0; grep -q END\n")
    Path("engines/one").chmod(0o755)
    with gk.agents.External("engines/one", cwd="engines") as engine:
        assert engine(gk.Board()) == 1


def test_a_command_never_reaches_a_shell(tmp_path):
    with pytest.raises(gk.agents.EngineError, match="cannot start"):
        gk.agents.External(f"no-such-engine; touch {tmp_path}/made")(gk.Board())
    assert not list(tmp_path.iterdir())
    with pytest.raises(ValueError, match="one line"):
        gk.agents.External("x", info={"folder": "a\nEND"})


@pytest.mark.parametrize("replies", [[], ["0,0"]])
def test_the_brain_opens_swap2_and_then_plays_either_colour(replies):
    brain = Brain(
        lines := iter(commands := ["INFO timeout_turn 50", "START 15", "SWAP2BOARD", "DONE"])
    )
    said = brain.answers()
    assert (next(said), len(stones := next(said).split())) == ("OK", 3)
    commands += [f"TURN {point}" for point in replies] or ["BEGIN"]
    assert next(said) not in [*stones, *replies]
    assert list(brain._stones.values())[:3] == [bool(replies), not replies, bool(replies)]
    assert not list(lines)


@pytest.mark.parametrize(
    ("stones", "answer"),
    [
        ("7,7;0,0;8,8", "SWAP"),
        ("0,0;7,7;14,14", 1),
        ("0,0;7,7;14,14;8,8;0,14", 1),
        ("7,7", "ERROR"),
    ],
)
def test_the_brain_takes_the_better_side_in_swap2(stones, answer):
    said = answers(f"START 15;SWAP2BOARD;{stones};DONE")[1].split()
    assert answer in (said[0], len(said))
    assert (said[0] == "SWAP") == (answer == "SWAP")


def test_the_engine_keeps_swap2_level():
    values, extended = [], []
    for seed in range(5):
        engine, board = gk.agents.Engine(10_000, seed=seed), gk.Board(rule="standard")
        board = replayed(board, engine.swap2(board))
        values.append(abs(gk.analyse(board, 10_000).value))
        if (answer := engine.swap2(board)) not in ("black", "white"):
            extended.append(replayed(board, answer))
    assert sum(values) / len(values) < 0.15
    assert {len(board.moves) for board in extended} == {5}
    assert engine.swap2(extended[0]) in ("black", "white")
