"""The scripts of examples/ that show a host. They run in this process, which saves importing the hosts again."""

import dataclasses
import json
import re
import runpy
import sys
from pathlib import Path

import pytest


@pytest.fixture
def example(monkeypatch, capsys):
    def run_example(name, *arguments):
        monkeypatch.setattr(sys, "argv", [name, *map(str, arguments)])
        runpy.run_path(str(Path(__file__).parents[2] / "examples" / name), run_name="__main__")
        return capsys.readouterr().out

    return run_example


def assert_one_id_lasts(output, prefix=""):
    ids = [set(json.loads(line)) for line in re.findall(rf"^{prefix}(\[[\d, ]*\])$", output, re.MULTILINE)]
    assert len(ids) == 6
    assert set.intersection(*ids[3:])  # a track may take a few frames to be confirmed


@pytest.mark.parametrize(
    "name", ["track_with_ultralytics.py", pytest.param("track_with_boxmot.py", marks=pytest.mark.boxmot)]
)
def test_hosts(example, name, yolo11n, clip):
    assert_one_id_lasts(example(name, yolo11n, clip.video()))


def test_yolox(example, shared, clip):
    assert_one_id_lasts(example("track_with_yolox.py", shared / "models/yolox_nano.onnx", clip.video()))


def test_several_cameras(example, yolo11n, clip):
    output = example("track_several_cameras.py", yolo11n, clip.video(10), clip.video(30))
    assert_one_id_lasts(output, "camera 1: ")
    assert_one_id_lasts(output, "camera 2: ")


def test_line_counter(example, yolo11n, clip, tmp_path):
    video = dataclasses.replace(clip, frames=clip.panned(), folder=tmp_path).video()
    assert re.search("^[1-9] to the right, 0 to the left", example("count_line_crossings.py", yolo11n, video), re.M)
