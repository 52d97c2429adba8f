"""Through the real boxmot."""

import shutil

import click
import cv2
import numpy as np
import pytest
import torch
import yaml
from boxmot import create_tracker
from boxmot.engine.commands.track import track as track_command
from boxmot.engine.tuning.search_space import default_tune_config, load_yaml_config
from boxmot.structures import Boxes, Detections, Frame
from boxmot.trackers import TrackerSpec
from boxmot.trackers.box.base import BoxTracker

from lighttrack_plugin import LightTrack
from lighttrack_plugin.core.config import OPTIONS, Config
from lighttrack_plugin.hosts.boxmot import _command_line_device


def create(geometry="aabb", per_class=False, **options):
    spec = TrackerSpec("lighttrack", geometry=geometry, per_class=per_class, options=tuple(sorted(options.items())))
    return create_tracker(spec)


@pytest.fixture
def detector_file(yolo11n, tmp_path):
    """boxmot takes a model file only, and ultralytics knows an OpenVINO model by its name."""
    shutil.copy(yolo11n / "metadata.yaml", tmp_path)
    shutil.copy(yolo11n / "yolo11n.bin", tmp_path / "detector_openvino_model.bin")
    return shutil.copy(yolo11n / "yolo11n.xml", tmp_path / "detector_openvino_model.xml")


@pytest.mark.parametrize("class_ids", [None, (0,)])  # a class list sends arrays through the host's checks
def test_gives_the_cores_tracks_and_the_same_again_after_reset(clip, class_ids, assert_same_tracks):
    tracker = create_tracker(TrackerSpec("lighttrack", class_ids=class_ids))
    assert isinstance(tracker, BoxTracker)
    for _ in range(2):
        assert_same_tracks(map(tracker.update, clip.dets, clip.frames), clip.core_tracks())
        tracker.reset()


@pytest.mark.parametrize("class_ids", [None, (0,)])
def test_tracks_without_frames_but_asks_pipelines_for_them(clip, class_ids, assert_same_tracks):
    tracker = create_tracker(TrackerSpec("lighttrack", class_ids=class_ids))
    assert_same_tracks(map(tracker.update, clip.dets), clip.core_tracks(frames=[None] * 6))
    assert tracker.requirements.frame_pixels
    assert not tracker.requirements.embeddings


def test_rotated_boxes_give_the_cores_tracks(clip, assert_same_tracks):
    dets = clip.rotated_dets()
    assert_same_tracks(map(create("obb").update, dets, clip.frames), clip.core_tracks(dets))


@pytest.mark.parametrize("variable_dt", [False, True])
def test_structured_input_with_timestamps_gives_the_cores_tracks(clip, variable_dt):
    tracker, timestamps = create(variable_dt=variable_dt), [0.0, 0.1, 0.2, 0.7, 0.8, 0.9]
    expected = clip.core_tracks(timestamps=timestamps)
    for dets, pixels, timestamp, rows in zip(clip.dets, clip.frames, timestamps, expected, strict=True):
        frame = Frame(torch.tensor(pixels).flip(2).permute(2, 0, 1).contiguous(), "sample", timestamp_s=timestamp)
        boxes, scores, classes = torch.tensor(dets[:, :4]), torch.tensor(dets[:, 4]), torch.tensor(dets[:, 5]).long()
        tracks = tracker.update(Detections(Boxes(boxes), scores, classes, "sample"), frame)
        np.testing.assert_array_equal(tracker._frame_to_bgr(frame), pixels)
        np.testing.assert_allclose(tracks.geometry.values, rows[:, :4], atol=0.01)
        assert tracks.track_ids.tolist() == rows[:, 4].tolist()


@pytest.mark.parametrize(
    ("options", "seconds"), [({}, 0.5), ({"frame_rate": 30}, 1 / 30), ({"frame_rate": 30, "variable_dt": True}, 0.5)]
)
def test_timestamps_count_unless_the_user_fixed_the_frame_rate(clip, options, seconds):
    tracker = create(**options)
    tracker.update(clip.dets[0], timestamp_s=1.0)
    tracker.update(np.empty((0, 6)), timestamp_s=1.5)
    assert tracker.core.hidden_tracks()[0, 6] == pytest.approx(seconds)


def test_per_class_gives_each_class_the_tracks_of_a_core_of_its_own(clip):
    tracker, cores, pairs = create(per_class=True), {0: LightTrack(), 3: LightTrack()}, set()
    for dets, frame in zip(clip.dets, clip.frames, strict=True):
        dets = np.column_stack([dets[:, :5], np.where(dets[:, 0] < 480, 0, 3)])
        rows = tracker.update(dets, frame)
        for class_id, core in cores.items():
            found, own = rows[rows[:, 6] == class_id], np.flatnonzero(dets[:, 5] == class_id)
            expected = core.update(dets[own], frame)
            np.testing.assert_allclose(found[:, :4], expected[:, :4], atol=0.01)
            assert found[:, 7].tolist() == own[expected[:, 7].astype(int)].tolist()
            pairs |= set(zip(found[:, 4], [(class_id, core_id) for core_id in expected[:, 4]], strict=True))
    ids, core_ids = map(set, zip(*pairs, strict=True))
    assert len(ids) == len(core_ids) == len(pairs)
    assert {class_id for class_id, _ in core_ids} == {0, 3}


@pytest.mark.parametrize("per_class", [False, True])
def test_undetected_tracks_end_and_are_forgotten(clip, per_class):
    tracker, dets = create("obb", per_class, frame_rate=1, lost_seconds=1, memory_seconds=1), clip.rotated_dets()[0]
    first_ids = tracker.update(dets)[:, 5]
    for _ in range(4):
        assert tracker.update(dets[:0]).shape == (0, 9)
    assert not tracker._obb_output_by_track_id
    assert tracker.update(dets)[:, 5].min() > first_ids.max()


def test_the_hosts_geometry_and_class_list_are_enforced(clip):
    with pytest.raises(ValueError, match="AABB"):
        create().update(clip.rotated_dets()[0])
    with pytest.raises(ValueError, match="class catalog"):
        create_tracker(TrackerSpec("lighttrack", class_ids=(2,))).update(clip.dets[0])


def test_options_weights_and_presets_reach_the_core(own_weights):
    config = create(lost_seconds=2, lighttrack_weights=str(own_weights), lighttrack_device="cpu").core.config
    assert (config.lost_seconds, config.weights) == (2, str(own_weights))
    assert Config.from_options(create()._options | {"preset": "paper"}) == Config.from_options({"preset": "paper"})
    with pytest.raises(TypeError, match="did you mean 'lost_seconds'"):
        create(lost_second=2)


@pytest.mark.parametrize(("flag", "device"), [("cpu", "cpu"), ("cuda:1", "cuda:1"), ("1", "cuda"), ("mps", "mps")])
def test_the_track_commands_device_is_followed(flag, device):
    with track_command.make_context("track", ["--source", "video.mp4", "--device", flag]):
        assert _command_line_device() == {"device": device}
    with click.Context(click.Command("another program")):
        assert _command_line_device() == {}


def test_the_tuner_accepts_the_search_space_and_its_baseline():
    baseline = default_tune_config(load_yaml_config("lighttrack"))
    assert baseline.keys() == {name for name, option in OPTIONS.items() if option.search}
    assert create(**baseline).core.config == Config()


def test_the_track_command(run, clip, detector_file, tmp_path):
    (tmp_path / "mine.yaml").write_text("lost_seconds: 2")
    sources = "--source", clip.video(), "--detector", detector_file
    run("boxmot", "track", *sources, "--tracker", "lighttrack", "--tracker-config", "mine.yaml", "--save-txt")
    rows = np.loadtxt(next(tmp_path.rglob("tracks.txt")), delimiter=",")
    assert rows[rows[:, 1] == 1, 0].tolist() == [1, 2, 3, 4, 5, 6]


def test_the_eval_command_and_its_spawned_workers(run, shared, clip, detector_file, tmp_path):
    sequence = tmp_path / "data/tiny/train/street"
    (sequence / "img1").mkdir(parents=True)
    (sequence / "gt").mkdir()
    for number, frame in enumerate(clip.frames, 1):
        cv2.imwrite(str(sequence / f"img1/{number:06d}.jpg"), frame)
    labels = np.loadtxt(shared / "data/mot17/MOT17-09/gt/gt.txt", delimiter=",")
    labels[:, 2:6] /= 2
    np.savetxt(sequence / "gt/gt.txt", labels[labels[:, 0] <= 6], "%g", ",")
    (sequence / "seqinfo.ini").write_text("[Sequence]\nframeRate=30\nseqLength=6\nimWidth=960\nimHeight=540\n")
    shutil.copytree(sequence, sequence.with_name("street2"))
    configs = {
        "tiny": {
            "id": "tiny",
            "format": {"layout": "mot", "box_type": "aabb"},
            "storage": {"root": "tiny"},
            "default_split": "train",
            "splits": {"train": {"path": "train", "has_ground_truth": True}},
            "classes": {"target": {"pedestrian": 1}},
        },
        "detector": {
            "id": "detector",
            "box_type": "aabb",
            "classes": {0: "person"},
            "inference": {"image_size": [640, 640], "confidence_threshold": 0.1},
            "checkpoints": {"default": {"path": str(detector_file)}},
        },
        "experiment": {
            "dataset": {"ref": str(tmp_path / "tiny.yaml"), "split": "train"},
            "detector": {"ref": str(tmp_path / "detector"), "checkpoint": "default"},
            "evaluation": {"class_map": {"pedestrian": "person"}},
        },
    }
    for name, config in configs.items():
        (tmp_path / f"{name}.yaml").write_text(yaml.safe_dump(config))
    options = "--experiment", "experiment.yaml", "--data-root", "data", "--sequence-workers", 2
    assert "HOTA" in run("boxmot", "eval", *options, "--tracker", "lighttrack", "--project", "scores")
    rows = np.loadtxt(next((tmp_path / "scores").rglob("street2.txt")), delimiter=",")
    assert rows[rows[:, 1] == 1, 0].tolist() == [1, 2, 3, 4, 5, 6]
