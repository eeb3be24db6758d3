import errno
import json
import multiprocessing
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pyarrow.parquet as pq
import pytest
from support import RULES, uniform

import gomokit as gk

QUICK = {"size": 9, "player": "greedy", "opening": 3, "seed": 0, "progress": False}
SEARCHING = {**QUICK, "player": gk.agents.Engine(200), "opening": "balanced", "games": 70}


def generate(path=None, games=150, **options):
    return gk.generate(path, games, **{**QUICK, **options})


def assert_same(data, other):
    assert data.to_arrow().to_pylist() == other.to_arrow().to_pylist()


@pytest.mark.parametrize("rule", RULES)
def test_the_engine_labels_whole_legal_games(rule):
    data = gk.generate(None, 3, rule, size=11, seed=0, progress=False)
    games, batch = list(data.games()), next(data.batches(10_000, shuffle=False))
    assert [game.board().is_over for game in games] == [True] * 3
    assert [game.result for game in games] == [game.board().winner or "draw" for game in games]
    assert len(batch.value) == len(data)
    assert batch.policy.sum(1).tolist() == [1] * len(data)
    assert not batch.policy[~batch.legal].any()
    assert ((batch.policy > 0).sum(1) > 1).any()
    assert (batch.value == batch.outcome)[abs(batch.value) == 1].all()


@pytest.fixture(scope="module")
def reference():
    return generate(**SEARCHING, threads=1)


def test_threads_and_processes_play_the_same_games(reference):
    assert_same(generate(**SEARCHING, threads=2), reference)
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        assert_same(generate(**SEARCHING, executor=pool), reference)
    assert (
        list(generate(**{**SEARCHING, "games": 3, "seed": 1}).games())
        != list(reference.games())[:3]
    )


def test_tree_search_plays_the_same_games_in_any_company():
    mcts = gk.MCTS(uniform, 8, quick_share=0.5)
    whole = generate(games=12, player=mcts)
    with ThreadPoolExecutor(2) as pool:
        part = generate(games=5, player=mcts, executor=pool)
    assert part.to_arrow().to_pylist() == whole.to_arrow().to_pylist()[:5]
    stones = sum(len(game.moves) - 3 for game in whole.games())
    assert 0.35 < len(whole) / stones < 0.65
    batch = next(whole.batches(1000, seed=0))
    assert batch.policy.sum(1) == pytest.approx(1, abs=1e-5)
    assert not batch.policy[~batch.legal].any()


class DiesOnce:
    """A player whose process is killed in the middle of one task."""

    def __init__(self, marker):
        self.marker, self.home, self.moves = marker, os.getpid(), 0

    def __call__(self, board):
        self.moves += 1
        if self.moves == 40 and os.getpid() != self.home and not self.marker.exists():
            self.marker.touch()
            os._exit(9)
        return gk.agents.get("greedy", board.key)(board)


def test_a_process_pool_that_loses_a_worker(tmp_path, caplog):
    player = DiesOnce(tmp_path / "died")
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        data = generate(tmp_path / "data", player=player, executor=pool)
    assert player.marker.exists()
    assert "going on in this process" in caplog.text
    assert_same(data, generate(player=player))


@pytest.mark.filterwarnings("ignore")
def test_a_dask_cluster_that_loses_a_worker(tmp_path, reference):
    from distributed import Client, LocalCluster

    options = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": None}
    player = DiesOnce(tmp_path / "died")
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        Client(cluster) as client,
    ):
        assert_same(generate(**SEARCHING, executor=client.get_executor()), reference)
        data = generate(tmp_path / "data", player=player, executor=client.get_executor())
    assert player.marker.exists()
    assert_same(data, generate(player=player))


def test_a_failed_task_is_run_again_but_not_for_ever():
    class Flaky(ThreadPoolExecutor):
        failures = 2

        def submit(self, task, *arguments):
            self.failures -= 1
            return super().submit(*[int, "lost"] if self.failures >= 0 else [task, *arguments])

    with Flaky(1) as pool:
        assert_same(generate(executor=pool), generate())
        pool.failures = 99
        with pytest.raises(ValueError, match="lost"):
            generate(executor=pool)


def test_more_games_extend_the_set_and_a_deleted_shard_comes_back(tmp_path):
    generate(tmp_path, 70)
    before = {path: path.stat().st_mtime_ns for path in tmp_path.glob("*.parquet")}
    assert_same(generate(tmp_path), generate())
    assert {path: path.stat().st_mtime_ns for path in before} == before
    min(before).unlink()
    assert_same(generate(tmp_path, 10), generate())


def test_positions_stop_at_the_first_game_that_reaches_them(tmp_path):
    generate(tmp_path, None, positions=500)
    data = generate(tmp_path, None, positions=4000)
    lengths = [len(plies) for plies in data.to_arrow()["plies"]]
    assert sum(lengths[:-1]) < 4000 <= sum(lengths) == len(data)
    with ThreadPoolExecutor(2) as pool:
        assert_same(generate(None, None, positions=4000, executor=pool), data)


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
@pytest.mark.parametrize("stop", ["SIGINT", "SIGKILL"])
def test_a_stopped_run_resumes_to_the_same_games(tmp_path, stop):
    code = f"import gomokit as gk; gk.generate({str(tmp_path)!r}, 10**6, **{QUICK})"
    with subprocess.Popen([sys.executable, "-c", code], stderr=subprocess.DEVNULL) as run:
        try:
            while len(list(tmp_path.glob("*.parquet"))) < 2:
                assert run.poll() is None
                time.sleep(0.01)
            with pytest.raises(gk.DatasetError, match="another writer"):
                generate(tmp_path)
            run.send_signal(getattr(signal, stop))
            run.wait(30)
        finally:
            run.kill()
    games = gk.Dataset(tmp_path).game_count + 30
    assert_same(generate(tmp_path, games), generate(None, games))
    assert not list(tmp_path.glob("*.partial"))


def test_a_full_disk_loses_no_finished_shard(tmp_path, monkeypatch):
    room = iter([True, False])

    def fsync(_):
        if not next(room):
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fsync)
        with pytest.raises(OSError, match=r"No space left.*games-0000000064"):
            generate(tmp_path, threads=1)
    lock = [] if sys.platform == "win32" else [".lock"]  # On Windows, releasing removes it.
    assert sorted(os.listdir(tmp_path)) == [*lock, "games-0000000000.parquet"]
    assert_same(generate(tmp_path), generate())


def test_a_second_writer_in_the_same_process_is_refused(tmp_path):
    with pytest.raises(gk.DatasetError, match="another writer"):
        generate(tmp_path, player=lambda board: generate(tmp_path))


@pytest.mark.parametrize(
    ("options", "name"),
    [
        ({"seed": 1}, "seed is 0, but this call has 1"),
        ({"rule": "renju"}, "rule"),
        ({"size": 10}, "size"),
        ({"player": "blocker"}, "player is 'greedy'"),
        ({"opening": ["e5"]}, "opening"),
    ],
)
def test_other_settings_are_refused_by_name(tmp_path, options, name):
    generate(tmp_path, 2)
    with pytest.raises(gk.DatasetError, match=name):
        generate(tmp_path, **options)


def test_damage_is_refused_by_name_or_changes_nothing(tmp_path):
    expected = generate(tmp_path, 8).to_arrow().to_pylist()
    [path] = tmp_path.glob("*.parquet")
    whole, rng, refusals = path.read_bytes(), np.random.default_rng(0), []
    flipped = [bytearray(whole) for _ in range(400)]
    for data in flipped:
        data[rng.integers(len(data))] ^= 1 << rng.integers(8)
    for data in [b"", whole[: len(whole) // 2], b"not parquet", *flipped]:
        path.write_bytes(data)
        try:
            data = gk.Dataset(tmp_path)
            assert (data.to_arrow().to_pylist(), data.size) == (expected, 9)
        except gk.DatasetError as error:
            refusals.append(str(error))
    assert len(refusals) > 100
    assert all(path.name in refusal for refusal in refusals)


def test_a_newer_format_and_a_foreign_file_are_refused(tmp_path):
    table = generate(tmp_path, 2).to_arrow()
    [path] = tmp_path.glob("*.parquet")
    header = {**json.loads(pq.read_metadata(path).metadata[b"gomokit"]), "format": 4}
    for metadata, message in [
        ({"gomokit": json.dumps(header)}, "format version 4"),
        ({}, "not part"),
    ]:
        pq.write_table(table.replace_schema_metadata(metadata), path)
        for use in (gk.Dataset, generate):
            with pytest.raises(gk.DatasetError, match=f"{path.name}.*{message}"):
                use(tmp_path)


def test_progress_counts_to_the_end(capsys):
    generate(progress=True)
    assert "150/150" in capsys.readouterr().err
