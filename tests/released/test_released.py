"""Programs written for a release keep working, and what it stored keeps opening."""

import json
import pickle
import pickletools
import subprocess
import sys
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
        owner, _, member = name.rpartition(".")
        if name not in current and member in [p[0] for p in current.get(owner, [])]:
            continue  # An option, which is an attribute of each object.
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


@pytest.mark.parametrize(
    "name", [name for name in pinned("3412316", "contents") if "pickle" in name]
)
def test_new_pickles_name_only_what_is_public(name):
    if name in WITH_ARRAYS and np.lib.NumpyVersion(np.__version__) < "1.26.1":
        pytest.skip("this NumPy cannot unpickle the arrays of NumPy 2")
    stored = pickle.dumps(pickle.loads((Path(__file__).parent / "3412316" / name).read_bytes()), 2)
    names = [text for code, text, _ in pickletools.genops(stored) if code.name == "GLOBAL"]
    ours = [text for text in names if text.startswith("gomokit")]
    assert ours
    assert [text for text in ours if "._" in text or " _" in text] == []
    if name != "results.pickle":
        assert plain(pickle.loads(stored)) == pinned("3412316", "contents")[name]


def test_a_pickle_opens_before_gomokit_is_imported():
    code = "import pickle, sys; print(pickle.load(sys.stdin.buffer).a)"
    match = (Path(__file__).parent / "cb78796/match.pickle").read_bytes()
    assert subprocess.check_output([sys.executable, "-c", code], input=match).strip() == b"greedy"
