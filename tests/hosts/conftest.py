"""A short piece of a real video, and the core's tracks to hold each adapter against."""

import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import pytest

from lighttrack_plugin import LightTrack, register

os.environ["OPENVINO_TELEMETRY_OPTOUT"] = "1"
register()


@dataclass
class Clip:
    """The first frames of MOT17-09 at half size, with YOLOX-X's detections."""

    frames: list
    dets: list
    folder: Path

    def video(self, frame_rate=30):
        path = self.folder / f"clip{frame_rate}.avi"
        if not path.exists():
            writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"MJPG"), frame_rate, (960, 540))
            for frame in self.frames:
                writer.write(frame)
            writer.release()
        return path

    def panned(self):
        """The first frame sliding to the right, so that people cross the middle."""
        return [np.roll(self.frames[0], shift, axis=1) for shift in range(-230, -99, 10)]

    def rotated_dets(self):
        return [
            np.column_stack([(d[:, :2] + d[:, 2:4]) / 2, d[:, 2:4] - d[:, :2], np.full_like(d[:, 0], 0.2), d[:, 4:]])
            for d in self.dets
        ]

    def core_tracks(self, dets=None, frames=None, timestamps=None, **options):
        core, count = LightTrack(**options), len(dets or self.dets)
        inputs = zip(dets or self.dets, frames or self.frames, timestamps or [None] * count, strict=False)
        tracks = [core.update(rows, frame, timestamp=timestamp) for rows, frame, timestamp in inputs]
        assert any(map(len, tracks)), "a comparison with no tracks would show nothing"
        return tracks


@pytest.fixture(scope="session")
def clip(shared, tmp_path_factory):
    sequence = shared / "data/mot17/MOT17-09"
    video = cv2.VideoCapture(str(sequence / "video.mp4"))
    frames = [cv2.resize(video.read()[1], (960, 540)) for _ in range(6)]
    table = np.loadtxt(sequence / "det/det.txt", delimiter=",", dtype=np.float32)
    rows = np.column_stack([table[:, 2:4] / 2, (table[:, 2:4] + table[:, 4:6]) / 2, table[:, 6], 0 * table[:, 6]])
    return Clip(frames, [rows[table[:, 0] == number] for number in range(1, 7)], tmp_path_factory.mktemp("clip"))


@pytest.fixture(scope="session")
def yolo11n(shared):
    return shared / "models/yolo11n_int8_openvino_model"


@pytest.fixture
def assert_same_tracks():
    def check(found, expected):
        for found_rows, expected_rows in zip(found, expected, strict=True):
            np.testing.assert_allclose(found_rows, expected_rows, atol=0.01)

    return check


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Run one of this environment's commands in an empty folder, and return all that it printed."""

    def run_command(command, *arguments, **environment):
        monkeypatch.delenv("PYTEST_CURRENT_TEST", raising=False)  # seeing it, ultralytics saves into site-packages
        done = subprocess.run(
            [Path(sys.executable).with_name(command), *map(str, arguments)],
            cwd=tmp_path,
            env=os.environ | {"YOLO_CONFIG_DIR": str(tmp_path)} | environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        assert done.returncode == 0, done.stdout
        return done.stdout

    return run_command


@pytest.fixture
def own_weights(tmp_path):
    """A weights folder that is not the shipped one."""
    return shutil.copytree(Path(__file__).parents[2] / "weights/default", tmp_path / "own weights")
