"""Fixtures that every test folder shares."""

import os
import sys
from pathlib import Path

import pytest

# The hosts read these when they are imported, and child processes inherit them.
os.environ.update(YOLO_OFFLINE="true", YOLO_AUTOINSTALL="false", ORT_DISABLE_TELEMETRY="1")

BOXMOT_INSTALLS = sys.version_info < (3, 14)
collect_ignore = [] if BOXMOT_INSTALLS else ["hosts/test_boxmot.py"]


def pytest_runtest_setup(item):
    if item.get_closest_marker("boxmot") and not BOXMOT_INSTALLS:
        pytest.skip("boxmot installs only on Python 3.13 or older")


@pytest.fixture(scope="session")
def shared() -> Path:
    """The folder of real data and models beside the checkout. Tests that need it skip without it."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not (folder / "data").is_dir():
        pytest.skip("needs the real data in ../shared")
    return folder


@pytest.fixture
def walkers(tmp_path: Path) -> Path:
    """A tiny MOTChallenge folder: two boxes that never meet, in 30 frames of 160x120 at 10 a second."""
    import numpy as np

    from lighttrack_plugin.media.mot_files import write_detections, write_labels
    from lighttrack_plugin.media.video_writer import VideoWriter

    folder = tmp_path / "caf\u00e9 walk"
    rows = [[n, who, x + n, 30, x + n + 20, 90, 1, 1, 1] for n in range(1, 31) for who, x in ((1, 10), (2, 90))]
    labels = np.array(rows)
    write_labels(folder / "gt" / "gt.txt", labels)
    write_detections(folder / "det" / "det.txt", labels[:, [0, 2, 3, 4, 5, 6, 7]] * [1, 1, 1, 1, 1, 0.9, 0])
    (folder / "seqinfo.ini").write_text("[Sequence]\nframeRate=10\nseqLength=30\nimWidth=160\nimHeight=120\n")
    ground = np.random.default_rng(0).integers(90, 160, (120, 160, 3), np.uint8)
    with VideoWriter(folder / "video.mp4", 10) as video:
        for people in labels.reshape(30, 2, 9):
            pixels = ground.copy()
            for (x1, y1, x2, y2), colour in zip(people[:, 2:6], ((30, 30, 220), (220, 120, 30)), strict=True):
                pixels[y1:y2, x1:x2] = colour
            video.write(pixels)
    return folder


@pytest.fixture
def lighttrack(tmp_path, monkeypatch):
    """Runs the command in this process, in a scratch folder, and checks its exit status."""
    from typer.testing import CliRunner

    from lighttrack_plugin.cli import app

    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0):
        result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run
