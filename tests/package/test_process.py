"""Living in a process: forks, signals, threads and instruction sets."""

import os
import sys

import pytest
from support import run_python

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs fork and POSIX signals")

# Millions of references to one crowded board: seconds of work in little memory.
LONG_BATCH = """
import numpy as np, gomokit as gk
crowded = (np.random.default_rng(0).random((26, 26)) < 0.25).astype(int)
boards = [gk.Board.from_array(crowded, 1, "connect6")] * 1_000_000
"""


@posix_only
def test_a_forked_worker_can_use_threads_after_its_parent_did():
    code = """
import multiprocessing, numpy as np, gomokit as gk
envs = gk.VectorEnv(2000, opponent="greedy", threads=2)
def work(_):
    envs.reset(seed=0)
    planes = envs.step(envs.sample_actions())[0]
    return int(gk.point_shapes(planes[:, 0] - planes[:, 1].view(np.int8), threads=2).sum())
expected = work(0)
with multiprocessing.get_context("fork").Pool(2) as pool:
    print(pool.map_async(work, range(4)).get(60) == [expected] * 4, expected > 0)
"""
    assert run_python(code) == "True True\n"


@posix_only
@pytest.mark.parametrize("threads", [1, 2])
def test_ctrl_c_stops_a_batch_that_has_released_the_gil(threads):
    # The watcher can only see the batch half written, and interrupt it, if the GIL is free.
    code = f"""{LONG_BATCH}
import os, signal, threading
signal.signal(signal.SIGINT, signal.default_int_handler)
out = np.full((len(boards), 2, 15), -1, np.int32)
def watch():
    while out[0, 0, 0] < 0:
        pass
    os.kill(os.getpid(), signal.SIGINT)
threading.Thread(target=watch).start()
try:
    gk._core.Batch.of_boards(boards, None, {threads}).count_shapes(out)
except KeyboardInterrupt:
    print(out[-1, 0, 0], gk.count_shapes(boards[:999], threads=2).shape)
"""
    assert run_python(code) == "-1 (999, 2, 15)\n"


@posix_only
@pytest.mark.parametrize(
    "call",
    [
        "gk.analyse(board, seconds=1000)",
        "gk.analyse([gk.Board('h8 a1 h9 a3 h10 a5'), board], seconds=1000, threads=2)",
        "gk.MCTS(lambda p: (np.zeros((1, 225)), np.zeros(1)), 10**7).search(board)",
        "gk.arena(gk.agents.Engine(seconds=1000), 'random', opening=2, progress=False)",
        "gk.Env(opponent=gk.agents.Engine(seconds=1000), opening=3).reset()",
    ],
)
def test_ctrl_c_stops_a_search(call):
    code = f"""
import os, signal, threading, numpy as np, gomokit as gk
signal.signal(signal.SIGINT, signal.default_int_handler)
board = gk.Board("h8 h9 k11")
threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
try:
    {call}
except KeyboardInterrupt:
    print(gk.analyse([board] * 2, 100)[0].nodes)
"""
    assert run_python(code) == "100\n"


def test_an_unknown_instruction_set_is_refused():
    code = "try:\n import gomokit\nexcept ValueError as error:\n print(error)"
    assert "unknown GOMOKIT_SIMD" in run_python(code, env=os.environ | {"GOMOKIT_SIMD": "mmx"})


def test_importing_loads_no_other_package():
    code = """
import sys, numpy, gymnasium
before = set(sys.modules)
import gomokit
print(*{name.split(".")[0] for name in set(sys.modules) - before})
"""
    assert set(run_python(code).split()) - sys.stdlib_module_names == {"gomokit"}
