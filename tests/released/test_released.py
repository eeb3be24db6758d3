"""Programs written for a release keep working, and what it stored keeps opening."""

import json
import pickle
from pathlib import Path

import interface
import numpy as np
import pytest

import gomokit as gk

RELEASES = ["cb78796", "3412316"]
WITH_ARRAYS = {"environments.pickle", "results.pickle", "views.pickle"}
each_release = pytest.mark.parametrize("release", RELEASES)


def pinned(release, name):
    return json.loads((Path(__file__).parent / release / f"{name}.json").read_text("utf-8"))


def plain(thing):
    return json.loads(json.dumps(interface.plain(thing)))


def assert_calls_still_work(released, current):
    for name, before in released.items():
        assert name in current
        now = current[name]
        positional = [parameter for parameter in before if "POSITIONAL" in parameter[1]]
        assert [p[0] for p in now[: len(positional)]] == [p[0] for p in positional], name
        assert {p[0] for p in before} <= {p[0] for p in now}, name
        needed = {p[0] for p in before if not p[2]}
        assert all(p[2] or p[1].startswith("VAR") or p[0] in needed for p in now), name


@each_release
def test_signatures(release):
    assert_calls_still_work(pinned(release, "signatures"), interface.signatures(interface.MODULES))


@each_release
def test_flags(release):
    current = interface.flags()
    for command, flags in pinned(release, "flags").items():
        assert flags.keys() <= current[command].keys()


@each_release
def test_environment_ids(release):
    assert pinned(release, "environments").items() <= interface.environment_ids().items()


@each_release
def test_planes_keep_their_order_and_meaning(release):
    assert interface.planes(pinned(release, "games")) == pinned(release, "planes")


@pytest.mark.parametrize(
    ("release", "name"), [(one, name) for one in RELEASES for name in pinned(one, "contents")]
)
def test_what_was_stored_opens_whole(release, name):
    path, contents = Path(__file__).parent / release / name, pinned(release, "contents")[name]
    if name in WITH_ARRAYS and np.lib.NumpyVersion(np.__version__) < "1.26.1":
        pytest.skip("this NumPy cannot unpickle the arrays of NumPy 2")
    if path.is_dir():
        assert plain(gk.Dataset(path)) == contents
    elif path.suffix == ".safetensors":
        assert plain(gk.agents.Engine(300, weights=path)) == contents
    elif path.suffix != ".pickle":
        assert plain(list(gk.read_games(path))) == contents
    elif name != "results.pickle":
        assert plain(pickle.loads(path.read_bytes())) == contents
    else:
        for result, fields in zip(pickle.loads(path.read_bytes()), contents, strict=True):
            assert {field: plain(getattr(result, field)) for field in fields} == fields
            assert repr(result)
