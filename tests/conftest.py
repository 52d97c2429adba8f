"""Fixtures that every test folder shares."""

import os
from pathlib import Path

import pytest

# The hosts read these when they are imported, and child processes inherit them.
os.environ.update(YOLO_OFFLINE="true", YOLO_AUTOINSTALL="false", ORT_DISABLE_TELEMETRY="1")


@pytest.fixture(scope="session")
def shared() -> Path:
    """The folder of real data and models beside the checkout. Tests that need it skip without it."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not (folder / "data").is_dir():
        pytest.skip("needs the real data in ../shared")
    return folder
