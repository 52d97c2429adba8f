import json
import shutil
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest

from lighttrack_plugin import LightTrack
from lighttrack_plugin.media.mot_files import in_frame, read_tracks
from lighttrack_plugin.media.sequence import Sequence
from lighttrack_plugin.media.sources import ALL_FRAMES
from lighttrack_plugin.media.video import read_video

OUT = Path("runs/track")


def statuses(result):
    return {outcome["name"]: outcome["status"] for outcome in json.loads(result.stdout)}


def test_it_writes_the_cores_tracks_as_text_table_and_video(lighttrack, walkers):
    Path("mine.yaml").write_text("lost_seconds: 9\nuse_camera_motion: no")
    lighttrack("track", walkers, "--stride", 2, "--settings", "mine.yaml", "--set", "lost_seconds=2")
    options = {"lost_seconds": 2, "use_camera_motion": False}
    assert json.loads((OUT / f"{walkers.name}.json").read_text())["recipe"]["options"] == options
    sequence, tracker = Sequence.open(walkers), LightTrack(frame_rate=5, **options)
    detections = sequence.detections()
    expected = np.vstack([tracker.update(in_frame(detections, n)[:, 1:], pixels) for n, pixels in sequence.frames(2)])
    assert len(expected) > 20
    for ending in ("txt", "csv"):
        written = read_tracks(OUT / f"{walkers.name}.{ending}")
        np.testing.assert_allclose(written[:, [2, 3, 4, 5, 1]], expected[:, :5], atol=0.02)
    assert len(list(read_video(OUT / f"{walkers.name}.tracked.mp4", ALL_FRAMES))) == 15


def test_videos_and_image_folders_give_the_same_tracks(lighttrack, walkers):
    for folder in ("pictures", "boxes"):
        Path(folder).mkdir()
    for number, pixels in Sequence.open(walkers).frames():
        cv2.imwrite(f"pictures/frame{number}.png", pixels)
    for name in ("pictures", "video"):
        shutil.copy(walkers / "det/det.txt", f"boxes/{name}.txt")
    lighttrack("track", "pictures", walkers / "video.mp4", "--detections", "boxes", "--frame-rate", 10)
    assert (OUT / "pictures.txt").read_text() == (OUT / "video.txt").read_text() != ""


def test_a_real_detector_names_the_classes(lighttrack, shared):
    model = shared / "models/yolo11n_int8_openvino_model"
    video = shared / "data/mot17/MOT17-09/video.mp4"
    result = lighttrack("track", video, "--detector", model, "--classes", 0, "--frames", "1:3", "--no-video", "--json")
    assert statuses(result) == {"video": "finished"}
    assert {line.split(",")[-1] for line in (OUT / "video.csv").read_text().splitlines()[1:]} == {"person"}


def test_a_rerun_skips_and_nothing_is_replaced_unasked(lighttrack, walkers):
    text = OUT / f"{walkers.name}.txt"
    lighttrack("track", walkers)
    first = text.read_text()
    assert statuses(lighttrack("track", walkers, "--json")) == {walkers.name: "skipped"}
    assert "--overwrite" in lighttrack("track", walkers, "--stride", 2, status=1).stderr
    with (walkers / "det/det.txt").open("a") as detections:
        detections.write("\n")
    assert "--overwrite" in lighttrack("track", walkers, status=1).stderr
    assert text.read_text() == first
    lighttrack("track", walkers, "--stride", 2, "--no-video", "--overwrite")
    assert text.read_text() != first
    assert sorted(file.suffix for file in OUT.iterdir()) == [".csv", ".json", ".txt"]


def test_an_input_is_never_replaced(lighttrack, walkers):
    result = lighttrack("track", walkers / "det/det.txt", "--out", walkers / "det", "--overwrite", status=1)
    assert "is an input" in result.stderr


def test_gaps_are_filled_on_request(lighttrack, walkers):
    lines = (walkers / "det/det.txt").read_text().splitlines()
    Path("gaps.txt").write_text("\n".join(lines[:30] + lines[34:]))
    for out, flags, rows in (("online", [], 0), ("filled", ["--fill-gaps"], 2)):
        lighttrack("track", walkers, "--detections", "gaps.txt", "--out", out, *flags)
        assert len(in_frame(read_tracks(Path(out, f"{walkers.name}.txt")), 16)) == rows
        assert len(list(Path(out).iterdir())) == 4


@pytest.fixture
def good_and_cut(walkers):
    cut = shutil.copytree(walkers, walkers.with_name("a cut one"))
    data = (cut / "video.mp4").read_bytes()
    (cut / "video.mp4").write_bytes(data[:-300])
    return walkers.parent


def check_good_and_cut(result, walkers):
    assert statuses(result) == {"a cut one": "failed", walkers.name: "finished"}
    assert "frames are kept" in result.stderr
    kept = (OUT / "a cut one.partial-1.txt").read_text()
    assert kept
    assert (OUT / f"{walkers.name}.txt").read_text().startswith(kept)


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_cut_video_keeps_its_frames_and_stops_no_other_source(lighttrack, walkers, good_and_cut, jobs):
    check_good_and_cut(lighttrack("track", good_and_cut, "--json", "--jobs", jobs, status=1), walkers)
    rerun = lighttrack("track", good_and_cut, "--json", status=1)
    assert statuses(rerun) == {"a cut one": "failed", walkers.name: "skipped"}


def test_a_dask_cluster_does_the_same(lighttrack, walkers, good_and_cut):
    distributed = pytest.importorskip("distributed")
    on_loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}
    with distributed.LocalCluster(n_workers=1, threads_per_worker=2, **on_loopback) as cluster:
        result = lighttrack("track", good_and_cut, "--json", "--scheduler", cluster.scheduler_address, status=1)
    check_good_and_cut(result, walkers)


@pytest.mark.parametrize(("limit", "flag"), [(1500, "--no-video"), (9000, "--video")])
def test_a_full_disk_leaves_whole_rows(walkers, tmp_path, limit, flag):
    resource = pytest.importorskip("resource")
    result = subprocess.run(
        [sys.executable, "-B", "-m", "lighttrack_plugin.cli", "track", walkers, "--out", tmp_path / "out", flag],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
        capture_output=True,
        text=True,
    )
    assert result.returncode == 1
    assert "File too large" in result.stderr
    assert "Traceback" not in result.stderr
    assert all(".partial-1." in file.name for file in (tmp_path / "out").iterdir())
    for ending in ("txt", "csv"):
        assert len(read_tracks(tmp_path / "out" / f"{walkers.name}.partial-1.{ending}")) > 10


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--set", "lost_second=1"], "did you mean lost_seconds"),
        (["--set", "lost_seconds"], "name=value"),
        (["--frames", "0:5"], "FIRST:LAST"),
        (["--frames", "31:"], "ends before frame 31"),
        (["--classes", "person"], "numbers"),
        (["--detections", "none.txt"], "No such file"),
        (["--show"], "needs a display"),
    ],
)
def test_bad_flags_name_the_cause_and_leave_no_files(lighttrack, walkers, monkeypatch, flags, cause):
    if flags == ["--show"] and sys.platform != "linux":
        pytest.skip("only Linux can lack a display")
    for variable in ("DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(variable, raising=False)
    assert cause in lighttrack("track", walkers, *flags, status=1).stderr
    assert not list(OUT.glob("*"))
