"""Frames, detections and options as they come."""

import pickle

import cv2
import numpy as np
import pytest
import torch

from lighttrack_plugin import LightTrack
from tests.core.scenes import assert_same, box, crowd, ground, ids_by_object, track


def read_only(array):
    array = array.copy()
    array.flags.writeable = False
    return array


@pytest.mark.parametrize(
    "convert",
    [
        lambda frame: cv2.cvtColor(frame, cv2.COLOR_BGR2BGRA),
        read_only,
        np.asfortranarray,
        lambda frame: frame[:, :, ::-1].copy()[:, :, ::-1],
        lambda frame: frame.transpose(2, 0, 1)[::-1].copy()[::-1].transpose(1, 2, 0),
        lambda frame: cv2.cvtColor(frame, cv2.COLOR_BGR2BGRA)[..., :3],
        lambda frame: np.repeat(frame, 2, axis=1)[:, ::2],
        torch.from_numpy,
    ],
)
def test_forms_of_one_frame(convert):
    frames = list(crowd(0, 15))
    assert_same(track(LightTrack(), [(rows, convert(frame)) for rows, frame in frames]), track(LightTrack(), frames))


def test_grey_is_as_its_three_channel_copy():
    frames = [(rows, frame[..., 0]) for rows, frame in crowd(0, 15)]
    expected = track(LightTrack(), [(rows, np.dstack([grey] * 3)) for rows, grey in frames])
    assert_same(track(LightTrack(), frames), expected)


@pytest.mark.parametrize(
    "convert",
    [
        np.ndarray.tolist,
        read_only,
        np.float16,
        np.int32,
        np.uint16,
        lambda rows: torch.tensor(rows, requires_grad=True),
    ],
)
def test_forms_of_detections(convert):
    frames = [np.array([box(100 + n, score=1), box(600 - n, score=1)], float) for n in range(5)]
    assert_same(track(LightTrack(), [[convert(rows)] for rows in frames]), track(LightTrack(), zip(frames)))


def test_frames_on_some_calls_only():
    tracker, wide = LightTrack(), ground(size=(480, 1400))
    for n in range(40):  # the camera pans past two objects that stand still
        frame = wide[:, 8 * n : 8 * n + 854] if n % 3 else None
        rows = tracker.update([box(500 - 8 * n), box(700 - 8 * n)], frame)
        assert rows[:, [4, 7]].tolist() == [[1, 0], [2, 1]]


def test_a_repeated_box_is_one_object():
    seen = ids_by_object([{0: box(100 + n), 1: box(100 + n)} for n in range(10)])
    assert seen == {0: [1] * 10, 1: [0] * 10}


def test_timestamps_that_jump_and_repeat():
    tracker = LightTrack()
    for seconds in [n / 30 for n in range(20)] + [19 / 30, 19 / 30, 1.5, 1.53]:
        rows = [box(100 + 120 * seconds), box(200 + 120 * seconds)]
        assert tracker.update(rows, timestamp=1e9 + seconds)[:, [4, 7]].tolist() == [[1, 0], [2, 1]]
    assert tracker.update(rows, timestamp=2e9)[:, 4].tolist() == [3, 4]


def test_rotated_boxes_come_back_as_given():
    tracker = LightTrack()
    for n in range(20):
        rows = np.array([[100 + 3 * n, 100, 80, 20, 0.05 * n, 0.9, 1], [400, 300 - n, 30, 90, 1.0, 0.8, 1]])
        expected = np.column_stack([rows[:, :5], [1, 2], rows[:, 5:], [0, 1]])
        np.testing.assert_array_equal(tracker.update(rows), expected)
    assert tracker.update(np.empty((0, 7))).shape == (0, 9)


def test_own_embeddings_tell_who_is_who():
    tracker, rng = LightTrack(), np.random.default_rng(0)
    looks = rng.normal(size=(2, 128))
    for n in range(120):
        order = [0, 1] if n < 50 else [1, 0]
        if 50 <= n < 100:
            tracker.update([])
        else:
            rows = tracker.update([box(200), box(400)], embeddings=looks[order] + rng.normal(0, 0.4, (2, 128)))
    assert rows[:, [4, 7]].tolist() == [[1, 1], [2, 0]]


def test_explicit_thresholds_win():
    rows = [box(100, score=0.9), box(300, score=0.6), box(500, score=0.05)]
    for options, indices in [
        ({"start_score": 0.8}, [0]),
        ({"min_score": 0.7}, [0]),
        ({"min_score": 0, "start_score": 0}, [0, 1, 2]),
    ]:
        assert LightTrack(**options).update(rows)[:, 7].tolist() == indices


PILE = np.array([box(100, score=0.5)] * 1500) + np.random.default_rng(0).random((1500, 1)) * [1, 1, 1, 1, 0, 0]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"dets": np.zeros((3, 5))}, r"\(3, 5\)"),
        ({"dets": box(1)}, r"shape \(N, 6\)"),
        ({"dets": [box(1), [1, 2]]}, "one length"),
        ({"dets": [["a"] * 6]}, "numbers"),
        ({"dets": [box(1, score=90)]}, "scores must lie in 0..1"),
        ({"dets": [box(1, score=-2)]}, "scores must lie in 0..1"),
        ({"dets": [[0.1, 0.1, 0.3, 0.6, 0.9, 0]], "frame": ground()}, "in pixels"),
        ({"dets": [[10, 10, 50, 90, 0.9, 0.8, 0]] * 2, "embeddings": np.ones((3, 32))}, "a row per detection"),
        ({"dets": np.ones((10_001, 6))}, "limit is 10000"),
        ({"dets": PILE}, "NMS"),
        ({"frame": np.zeros((3, 480, 640), np.uint8)}, "channels-first"),
        ({"frame": np.zeros((48, 64, 3), np.float32)}, "uint8"),
        ({"frame": torch.zeros(48, 64, 3)}, "uint8"),
        ({"frame": "street.jpg"}, "str"),
        ({"frame": np.broadcast_to(np.uint8(0), (20_000, 20_000, 3))}, "limit is 16384"),
        ({"embeddings": np.ones((1, 64))}, "64 values"),
        ({"timestamp": 4.0}, "backwards"),
        ({"timestamp": float("nan")}, "finite"),
        ({"timestamp": "5"}, "seconds"),
    ],
)
def test_bad_input_is_named_and_changes_nothing(arguments, cause):
    tracker = LightTrack()
    tracker.update([box(100)], ground(), timestamp=5.0)
    before = pickle.dumps(tracker)
    with pytest.raises((TypeError, ValueError), match=cause):
        tracker.update(**{"dets": [box(100)], **arguments})
    assert pickle.dumps(tracker) == before


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"framerate": 25}, "did you mean 'frame_rate'"),
        ({"frame_rate": 0}, "between"),
        ({"frame_rate": float("nan")}, "between"),
        ({"use_scorer": "no"}, "true or false"),
        ({"preset": "fast"}, "default, paper"),
        ({"device": "gpu"}, "cpu, cuda"),
        ({"device": "cuda:63"}, "CUDA devices"),
        ({"weights": "nowhere"}, "nowhere"),
    ],
)
def test_bad_options_are_named(options, cause):
    with pytest.raises((TypeError, ValueError, FileNotFoundError), match=cause):
        LightTrack(**options)
