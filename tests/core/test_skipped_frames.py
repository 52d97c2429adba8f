"""Detectors that rest between frames, and streams whose frame rate the tracker is not told."""

import copy

import numpy as np
import pytest

from lighttrack_plugin import LightTrack
from tests.core.scenes import assert_same, box, crowd, ids_by_object, track


def with_rests(frames, stride):
    return [(rows if number % stride == 0 else None,) for number, (rows, _) in enumerate(frames)]


def links(results):
    """Pairs of (frame, detection) that follow each other under one id, whatever its number."""
    last, found = {}, set()
    for number, rows in enumerate(results):
        for track_id, index in rows[:, [4, 7]].tolist():
            found.add((last.get(track_id), (number, index)))
            last[track_id] = number, index
    return found


def apparent_seconds_of(tracker):
    return tracker._association.scene.apparent_seconds


@pytest.mark.parametrize("stride", [3, 6, 12])
@pytest.mark.parametrize("seed", range(4))
def test_empty_frames_between_give_the_ids_of_the_lower_frame_rate(seed, stride):
    frames = with_rests(crowd(seed, length=10 * stride), stride)
    resting = track(LightTrack(frame_rate=30), frames)[::stride]
    strided = track(LightTrack(frame_rate=30 / stride), frames[::stride])
    assert len(links(resting) & links(strided)) >= 0.9 * len(links(resting) | links(strided))


@pytest.mark.parametrize("gaps", [[6], [12], [5, 7, 6, 8]])
def test_a_faint_newcomer_gets_an_id_between_rests(gaps):
    script = []
    for turn, gap in enumerate(gaps * (12 // len(gaps))):
        objects = {"walker": box(100 + 2 * len(script))}
        if turn >= 3:
            objects["faint"] = box(600 - len(script), score=0.38)
        script += [objects, *[{}] * (gap - 1)]
    seen = ids_by_object(script, frame_rate=30)
    assert set(seen["walker"]) == {1}
    assert seen["faint"][-5:] == [2] * 5


def test_a_weak_box_that_flickers_in_an_empty_scene_gets_no_id():
    script = [{"walker": box(100 + 2 * n)} for n in range(30)]
    script += [{"ghost": box(600, score=0.3)} if n % 10 == 9 else {} for n in range(200)]
    assert set(ids_by_object(script, frame_rate=30)["ghost"]) == {0}


@pytest.mark.parametrize("lost_seconds", [0.2, 2])
def test_a_crowd_that_vanishes_ends_on_time(lost_seconds):
    tracker = LightTrack(frame_rate=30, lost_seconds=lost_seconds)
    track(tracker, [([box(100), box(300), box(500)],)] * 10)
    waited = 0
    while not len(tracker.ended_ids):
        tracker.update(None)
        waited += 1 / 30
    assert waited == pytest.approx(lost_seconds, abs=0.07)


@pytest.mark.parametrize("options", [{}, {"frame_rate": 30}])
def test_a_copy_made_during_a_rest_continues_identically(options):
    frames, tracker = with_rests(crowd(0, length=90), 6), LightTrack(**options)
    track(tracker, frames[:40])
    assert_same(track(copy.deepcopy(tracker), frames[40:]), track(tracker, frames[40:]))


def test_skipped_frames_are_suspected_only_while_the_rate_is_unknown():
    frames = [rows for rows, _ in crowd(0, length=120)][::6]
    unknown, told, stamped = LightTrack(), LightTrack(frame_rate=30), LightTrack()
    for number, rows in enumerate(frames):
        unknown.update(rows)
        np.testing.assert_allclose(told.update(rows), stamped.update(rows, timestamp=number / 30), atol=1e-3)
    assert apparent_seconds_of(unknown) > 0.1
    assert apparent_seconds_of(told) <= 0 and apparent_seconds_of(stamped) <= 0


def test_smooth_fast_motion_is_not_taken_for_skipped_frames():
    tracker = LightTrack()
    track(tracker, [([box(15 * n, 150 * lane) for lane in range(3)],) for n in range(60)])
    assert apparent_seconds_of(tracker) < 1 / 30
