import os

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

from pathlib import Path

import pytest
from hypothesis import settings

from models.profiles import load_profile
from tests.support import breathing

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test reads or writes the user's own folders."""
    for name in "XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME":
        monkeypatch.setenv(name, str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(scope="session")
def shared():
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the check data are not beside the project")
    return folder


@pytest.fixture(scope="session")
def belt_profile():
    return load_profile("belt32")


@pytest.fixture(scope="session")
def recording(tmp_path_factory):
    """40 s at 20 frames/s, with a note at 3 s and a right pneumothorax from 25 s. Do not change it."""
    return breathing(
        tmp_path_factory.mktemp("recordings") / "bed 7 é.ring", ("healthy", 25), ("pneumothorax_right", 15)
    )
