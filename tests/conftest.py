import json
import signal
from pathlib import Path

import pytest

RECORDS = Path(__file__).parents[2] / "shared/data/records"

# A shell starts its background jobs with Ctrl-C ignored, and several tests send it.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def tournament_games():
    """Real games, which may not be redistributed: they are read where they lie."""
    path = RECORDS / "games.jsonl"
    if not path.exists():
        pytest.skip("the tournament records in ../shared/data/records are absent")
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]
