"""Programs written for a release keep working, and what it stored keeps opening."""

import json
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import interface
import numpy as np
import pytest
from pin import DATASETS, QUIET, by_products, functions

import gomokit as gk

RELEASE = Path(__file__).parent / "cb78796"
WITH_ARRAYS = {"environments.pickle", "results.pickle"}


def pinned(name):
    return json.loads((RELEASE / f"{name}.json").read_text())


def plain(thing):
    return json.loads(json.dumps(interface.plain(thing)))


def assert_calls_still_work(released, current):
    for name, before in released.items():
        assert name in current
        now = current[name]
        positional = [parameter for parameter in before if "POSITIONAL" in parameter[1]]
        assert [p[0] for p in now[: len(positional)]] == [p[0] for p in positional], name
        defaults = {parameter: default for parameter, _, default in now}
        for parameter, _, default in before:
            assert default in (None, defaults[parameter]), f"{name}({parameter})"
        added = [parameter for parameter in now if parameter[0] not in {p[0] for p in before}]
        assert all(default or kind.startswith("VAR") for _, kind, default in added), name


def test_signatures():
    assert_calls_still_work(pinned("signatures"), interface.signatures(interface.MODULES))


def test_flags():
    current = interface.flags()
    for command, flags in pinned("flags").items():
        assert flags.items() <= current[command].items()


def test_environment_ids():
    current = interface.environment_ids()
    assert all(current[name] == options for name, options in pinned("environments").items())


def test_planes_keep_their_order_and_meaning():
    assert interface.planes(pinned("games")) == pinned("planes")


@pytest.mark.parametrize(("name", "contents"), pinned("contents").items(), ids=pinned("contents"))
def test_what_was_stored_opens_whole(name, contents):
    path = RELEASE / name
    if name in WITH_ARRAYS and np.lib.NumpyVersion(np.__version__) < "1.26.1":
        pytest.skip("this NumPy cannot unpickle the arrays of NumPy 2")
    if path.is_dir():
        assert plain(gk.Dataset(path)) == contents
    elif path.suffix != ".pickle":
        assert plain(list(gk.read_games(path))) == contents
    elif name != "results.pickle":
        assert plain(pickle.loads(path.read_bytes())) == contents
    else:
        for result, fields in zip(pickle.loads(path.read_bytes()), contents, strict=True):
            assert {field: plain(getattr(result, field)) for field in fields} == fields
            assert repr(result)


def test_pickled_functions_and_classes_are_found():
    found = pickle.loads((RELEASE / "functions.pickle").read_bytes())
    assert len(found) > 30
    assert found.items() <= functions().items()


def test_pickled_batches_go_on():
    found, fresh = pickle.loads((RELEASE / "batches.pickle").read_bytes()), by_products()["batches"]
    for old, new in zip(found, fresh, strict=True):
        np.testing.assert_array_equal(old.planes, new.planes)


def test_a_pickle_opens_before_gomokit_is_imported():
    code = "import pickle, sys; print(pickle.load(sys.stdin.buffer)[:4])"
    picture = (RELEASE / "picture.pickle").read_bytes()
    assert subprocess.check_output([sys.executable, "-c", code], input=picture).strip() == b"<svg"


@pytest.mark.parametrize("name", DATASETS)
def test_a_dataset_can_be_extended(name, tmp_path):
    folder = shutil.copytree(RELEASE / f"dataset-{name}", tmp_path / "data")
    before, options = list(gk.Dataset(folder).games()), {**DATASETS[name], **QUIET, "games": 5}
    gk.generate(folder, **options)
    games = list(gk.Dataset(folder).games())
    assert games[: len(before)] == before
    assert games[len(before) :] == list(gk.generate(None, **options).games())[len(before) :]
