"""Faults that users of other trackers report, each with default settings."""

from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest

from lighttrack_plugin import LightTrack
from tests.core.scenes import assert_same, box, car, crowd, ground, ids_by_object, only, paint, track, walking


def share_given_the_old_id(people, shift, *, strangers):
    """Each person hides for 25 frames. Then they, or the next person, appear `shift` pixels from the prediction."""
    kept = []
    for before in range(len(people)):
        after = (before + strangers) % len(people)
        script = [{before: box(250 + 2 * n)} for n in range(40)] + [{}] * 25
        script += [{after: box(250 + 2 * n + shift)} for n in range(65, 75)]
        kept.append(ids_by_object(script, lambda who, n: walking(people[who], n))[after][-8:] == [1] * 8)
    return np.mean(kept)


@pytest.mark.parametrize("shift", [-200, 90, 260])
def test_hidden_people_return_away_from_the_prediction(people, shift):
    """A few look too different by then to be told from a stranger."""
    assert share_given_the_old_id(people, shift, strangers=False) >= 0.85


@pytest.mark.parametrize("shift", [-200, 260])
def test_strangers_away_from_the_prediction_get_new_ids(people, shift):
    assert share_given_the_old_id(people, shift, strangers=True) == 0


@pytest.mark.parametrize("person", range(6))
@pytest.mark.parametrize("seconds", [8, 10])
def test_a_person_comes_back_through_a_door_and_a_stranger_does_not(people, person, seconds):
    colours = np.array(
        [np.mean(views, axis=0)[20:100, 12:38].reshape(2, -1, 3).mean(axis=1).ravel() for views in people]
    )
    stranger = int(np.argsort(np.linalg.norm(colours - colours[person], axis=1))[-3])
    back = 60 + 30 * seconds
    script = [{} for _ in range(back + 40)]
    for n in range(60):
        script[n][person] = box(250 - 4 * n)
        script[150 + n][stranger] = box(14 + 4 * n)
    for n in range(40):
        script[back + n][person] = box(14 + 4 * n)
    seen = ids_by_object(script, lambda who, n: walking(people[who], n))
    assert (only(seen[person]), only(seen[stranger])) == (1, 2)


@pytest.mark.parametrize("with_frames", [True, False])
def test_twenty_people_pass_one_pillar(people, with_frames):
    places = ({who: 150 + 5 * (n - 30 * who) for who in range(20)} for n in range(680))
    script = [{who: box(x) for who, x in row.items() if 150 <= x < 650 and not 360 < x < 430} for row in places]
    seen = ids_by_object(script, (lambda who, n: walking(people[who], n)) if with_frames else None)
    assert len({only(ids) for ids in seen.values()}) == 20


@pytest.mark.parametrize("colours", [0, 1, 6])
@pytest.mark.parametrize("lanes", [1, 2])
def test_cars_that_look_alike_are_each_counted(colours, lanes):
    """With no colours there are no frames, so the tracker must find the picture's edges from the boxes."""
    rng = np.random.default_rng(1)
    cars = [car(colour) for colour in rng.choice(rng.integers(0, 255, (colours or 1, 3)), 20)]
    starts, lane = np.cumsum(rng.integers(18, 50, 20)), rng.integers(lanes, size=20)
    script = [
        {
            who: box(abs(734 * lane[who] - 9 * (n - start)), 150 + 90 * lane[who], 120, 60)
            for who, start in enumerate(starts)
            if 0 <= n - start <= 81
        }
        for n in range(starts[-1] + 82)
    ]
    seen = ids_by_object(script, (lambda who, _: cars[who]) if colours else None)
    assert len({only(ids) for ids in seen.values()}) == 20


def test_trackers_updated_in_turn_equal_their_solo_runs():
    first, second = LightTrack(), LightTrack()
    together = [(first.update(*a), second.update(*b)) for a, b in zip(crowd(1), crowd(2), strict=True)]
    for seed, results in zip((1, 2), zip(*together, strict=True), strict=True):
        assert_same(results, track(LightTrack(), crowd(seed)))


def test_reset_repeats_the_run():
    tracker = LightTrack()
    first = track(tracker, crowd(0))
    tracker.reset()
    assert_same(first, track(tracker, crowd(0)))


@pytest.mark.parametrize("runtime", ["onnx", "torch"])
def test_four_threads_equal_four_serial_runs(runtime):
    def run(seed):
        return track(LightTrack(runtime=runtime), crowd(seed, 20))

    with ThreadPoolExecutor(4) as pool:
        for seed, results in enumerate(pool.map(run, range(4))):
            assert_same(results, run(seed))


def test_tracks_end_in_empty_frames():
    tracker = LightTrack()
    track(tracker, crowd(0))
    ended = []
    for _ in range(16 * 30):
        tracker.update([])
        ended += tracker.ended_ids.tolist()
    assert len(tracker.hidden_tracks()) == 0
    assert sorted(ended) == list(range(1, len(ended) + 1))
    assert tracker.update([box(100)])[0, 4] == len(ended) + 1


@pytest.mark.parametrize("nothing", [None, [], np.empty((0, 6)), np.empty(0), np.empty((0, 4))])
def test_no_detections(nothing):
    assert LightTrack().update(nothing, ground()).shape == (0, 8)


@pytest.mark.parametrize("kind", ["black", "white", "blurred", "cut", "noise"])
def test_a_bad_frame_moves_no_track(kind):
    tracker, background = LightTrack(), ground()
    bad = {
        "black": np.zeros_like(background),
        "white": np.full_like(background, 255),
        "blurred": cv2.blur(background, (41, 41)),
        "cut": ground(1),
        "noise": np.random.default_rng(0).integers(0, 255, background.shape, np.uint8),
    }[kind]
    for _ in range(10):
        tracker.update([box(300)], background)
    for frame in bad, background:
        tracker.update([], frame)
        np.testing.assert_allclose(tracker.hidden_tracks()[0, :4], box(300)[:4], atol=8)
    assert tracker.update([box(300)], background)[0, 4] == 1


def test_a_change_of_resolution():
    tracker = LightTrack()
    for n in range(30):
        rows = np.array([box(100 + 2 * n), box(200 + 2 * n), box(600 - n)], float)
        frame = paint(ground(), rows, [(0, 0, 200), (0, 200, 0), (200, 0, 0)])
        if n >= 15:
            rows[:, :4] *= 1.5
            frame = cv2.resize(frame, None, fx=1.5, fy=1.5)
        assert tracker.update(rows, frame)[:, [4, 7]].tolist() == [[1, 0], [2, 1], [3, 2]]


def test_a_shrinking_box_stays_a_box_through_a_gap():
    tracker = LightTrack()
    for n in range(15):
        tracker.update([box(100, width=100 - 6 * n, height=200 - 12 * n)])
    for _ in range(80):
        tracker.update([])
        hidden = tracker.hidden_tracks()
        assert len(hidden) and np.isfinite(hidden).all() and (hidden[:, 2:4] > hidden[:, :2]).all()


def test_bad_rows_leave_the_good_ones_alone():
    bad = [
        [5, 5, 5, 50, 0.9, 0],
        [90, 90, 10, 10, 0.9, 0],
        [np.nan] * 6,
        [0, 0, np.inf, 9, 0.9, 0],
        box(9, score=np.nan),
    ]
    clean, dirty = LightTrack(), LightTrack()
    for rows, frame in crowd(0):
        expected = clean.update(rows, frame) + np.eye(8)[7] * len(bad)
        np.testing.assert_array_equal(dirty.update(np.vstack([bad, rows]), frame), expected)


def test_boxes_outside_the_frame_leave_the_others_their_looks():
    red = (20, 20, 220)
    seen = ids_by_object([{"out": box(-300), "edge": box(830), "in": box(200)}] * 20, lambda *_: red)
    assert len({only(ids) for ids in seen.values()}) == 3
    memory = []
    for rows in [box(200)], [box(-300, score=0.91), box(200)]:
        tracker = LightTrack()
        tracker.update(rows, paint(ground(), [box(200)], [red]))
        memory.append(tracker._association.looks[-1])
    assert memory[0].any()
    np.testing.assert_allclose(*memory, atol=1e-5)


def test_ten_thousand_short_tracks_leave_a_small_table():
    tracker, rng, sizes = LightTrack(), np.random.default_rng(0), []
    for n in range(2500):
        if n % 5 == 0:
            rows = [box(*place, width=20, height=40) for place in rng.uniform(0, 20_000, (20, 2))]
        highest = tracker.update(rows)[:, 4].max(initial=0)
        sizes.append(len(tracker.hidden_tracks()))
    assert highest > 9000
    assert max(sizes[1500:]) <= max(sizes[:500]) + 20


@pytest.mark.parametrize("frame_rate", [10, 30])
def test_every_third_frame_whether_or_not_the_tracker_is_told(frame_rate):
    script = [{0: box(20 + 6 * n), 1: box(780 - 7 * n, 230), 2: box(300 + n, 20)} for n in range(0, 100, 3)]
    assert len({only(ids) for ids in ids_by_object(script, frame_rate=frame_rate).values()}) == 3


@pytest.mark.parametrize("with_frames", [True, False])
@pytest.mark.parametrize("step", [(25, 0), (18, 12), (-25, 3), (35, 0)])
def test_a_small_fast_ball(step, with_frames):
    start = 800 if step[0] < 0 else 10
    script = [{0: box(start + step[0] * n, 50 + step[1] * n, 10, 10)} for n in range(22)]
    assert ids_by_object(script, (lambda *_: (255, 255, 255)) if with_frames else None)[0] == [1] * 22


def test_embedding_waits_for_a_batch_but_not_for_a_newcomer(monkeypatch):
    tracker, calls = LightTrack(), {}
    embed = tracker._networks.embed

    def noted(frame, boxes):
        calls[number] = boxes[:, 1].tolist()
        return embed(frame, boxes)

    monkeypatch.setattr(tracker._networks, "embed", noted)
    for number in range(151):
        rows = [box(20 + 100 * place + number / 5) for place in range(8)] + [box(400, 20)] * (number == 150)
        tracker.update(rows, paint(ground(), rows, [(25 * place, 90, 200) for place in range(len(rows))]))
    settled = [len(tops) for when, tops in calls.items() if 60 <= when < 150]
    assert 0 < len(settled) < 20 and min(settled) == 4
    assert 20 in calls[150]


def test_confident_objects_have_ids_at_once():
    rows = [box(100, score=0.95), box(300, score=0.8), box(320, score=0.75), box(600, width=150, height=60, score=0.65)]
    for frame in None, ground():
        assert LightTrack().update(rows, frame)[:, 4].tolist() == [1, 2, 3, 4]


@pytest.mark.parametrize("score", [0.12, 0.2, 0.3])
def test_weak_false_detections_use_up_no_ids(score):
    rng = np.random.default_rng(0)
    script = [
        {"first": box(100 + n), "false": box(*rng.uniform((250, 0), (1500, 900)), score=score)} for n in range(30)
    ]
    script += [{"first": box(130 + n), "second": box(600 - n)} for n in range(10)]
    seen = ids_by_object(script)
    assert (only(seen["first"]), only(seen["second"]), set(seen["false"])) == (1, 2, {0})


def test_hidden_tracks_are_where_motion_says():
    tracker = LightTrack()
    for n in range(40):
        tracker.update([box(100 + 3 * n, kind=4)] if n < 30 else [])
    (hidden,) = tracker.hidden_tracks()
    np.testing.assert_allclose(hidden[:4], box(100 + 3 * 39)[:4], atol=6)
    np.testing.assert_allclose(hidden[4:], [1, 4, 10 / 30])


@pytest.mark.parametrize("scores", [[0.9, 0.15, 0.9], [0.9] * 10 + [0.15] * 3 + [0.9], [0.9, 0.15] * 10])
def test_a_dip_in_score_does_not_break_a_track(scores):
    assert ids_by_object([{0: box(100 + 2 * n, score=score)} for n, score in enumerate(scores)])[0] == [1] * len(scores)


@pytest.mark.parametrize("best", [0.5, 0.3])
def test_a_detector_that_never_scores_high(best):
    rng = np.random.default_rng(0)
    script = [{who: box(100 + 200 * who + n, score=best * rng.uniform(0.6, 1)) for who in range(3)} for n in range(40)]
    assert {only(ids) for ids in ids_by_object(script).values()} == {1, 2, 3}
