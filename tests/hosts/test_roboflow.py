"""Through the real Roboflow trackers and supervision."""

import argparse
import copy

import cv2
import numpy as np
import pytest
import supervision as sv
from trackers.core.base import BaseTracker
from trackers.scripts import track as track_command
from trackers.tune import tuner

from lighttrack_plugin.core.config import OPTIONS, Config
from lighttrack_plugin.hosts.roboflow import SupervisionLightTrack


def detections_of(dets, **fields):
    return sv.Detections(dets[:, :4], confidence=dets[:, 4], class_id=dets[:, 5].astype(int), **fields)


def rows_of(tracked):
    return np.column_stack([tracked.xyxy, tracked.tracker_id, tracked.confidence, tracked.class_id])


def options_for(*flags):
    parser = argparse.ArgumentParser()
    track_command.add_track_subparser(parser.add_subparsers())
    return track_command._extract_tracker_params("lighttrack", parser.parse_args(["track", *map(str, flags)]))


@pytest.mark.parametrize("timestamps", [[None] * 6, [0, 0.1, 0.2, 0.7, 0.8, 0.9]])
def test_gives_the_cores_tracks_and_the_same_again_after_reset(clip, timestamps, assert_same_tracks):
    tracker = SupervisionLightTrack(frame_rate=25)
    expected = [rows[:, :7] for rows in clip.core_tracks(timestamps=timestamps, frame_rate=25)]
    for _ in range(2):
        tracked = map(tracker.update, map(detections_of, clip.dets), clip.frames, timestamps)
        assert_same_tracks(map(rows_of, tracked), expected)
        tracker.reset()


def test_other_fields_stay_on_their_objects_and_the_input_is_unchanged(clip):
    tracker = SupervisionLightTrack()
    for dets, frame, rows in zip(clip.dets, clip.frames, clip.core_tracks(), strict=True):
        masks, names = np.eye(len(dets), dtype=bool)[:, None], np.arange(len(dets)).astype(str)
        detections = detections_of(dets, mask=masks, data={"name": names}, metadata={"camera": "door"})
        before = copy.deepcopy(detections)
        tracked = tracker.update(detections, frame)
        assert tracked.mask[:, 0].argmax(1).tolist() == tracked["name"].astype(int).tolist() == rows[:, 7].tolist()
        assert tracked.metadata == {"camera": "door"}
        assert detections == before


def test_bare_boxes_and_empty_frames(clip):
    tracker, nothing = SupervisionLightTrack(), sv.Detections.empty()
    tracked = tracker.update(sv.Detections(clip.dets[0][:3, :4]))
    assert (sorted(tracked.tracker_id), tracked.confidence, tracked.class_id) == ([1, 2, 3], None, None)
    assert tracker.update(nothing).tracker_id.tolist() == []
    assert nothing.tracker_id is None
    assert sorted(tracker.tracked_objects.tracker_id) == [1, 2, 3]


def test_flags_reach_the_core(own_weights):
    flags = "--tracker.lost_seconds", 2, "--tracker.weights", own_weights, "--tracker.use_memory"
    config = SupervisionLightTrack(**options_for(*flags)).core.config
    # The command's trackers share one flag for the frame rate, so it always gives one.
    assert config == Config(frame_rate=30, lost_seconds=2, weights=str(own_weights), use_memory=False)


def test_no_flag_changes_the_default_of_another_tracker():
    for name in BaseTracker._registered_trackers():
        defaults = Config() if name == "lighttrack" else Config(frame_rate=30)  # unset, ours assumes their 30
        for option, parameter in BaseTracker._lookup_tracker(name).parameters.items():
            assert option not in OPTIONS or parameter.default_value == getattr(defaults, option)


def test_the_tuner_finds_its_first_trial():
    trial = tuner._default_trial_params(SupervisionLightTrack, SupervisionLightTrack.search_space)
    assert trial == {name: getattr(Config, name) for name, option in OPTIONS.items() if option.search}


def test_the_trackers_command_gives_the_cores_tracks(run, clip, tmp_path):
    lines = [
        f"{number},-1,{x1},{y1},{x2 - x1},{y2 - y1},{score},-1,-1,-1"
        for number, dets in enumerate(clip.dets, 1)
        for x1, y1, x2, y2, score, _ in dets
    ]
    (tmp_path / "det.txt").write_text("\n".join(lines))
    inputs = "--source", clip.video(), "--detections", "det.txt"
    run("trackers", "track", *inputs, "--tracker", "lighttrack", "--mot-output", "tracks.txt")
    video = cv2.VideoCapture(str(clip.video()))
    expected = np.vstack(clip.core_tracks(frames=[video.read()[1] for _ in clip.frames]))
    found = np.loadtxt(tmp_path / "tracks.txt", delimiter=",")
    np.testing.assert_allclose(found[:, [2, 3, 1]], expected[:, [0, 1, 4]], atol=0.02)
