"""What holds for every input, on seeded random scenes."""

import itertools

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

from lighttrack_plugin import LightTrack, fill_gaps
from lighttrack_plugin.core import candidates, geometry, matching
from tests.core.scenes import assert_same, crowd, ground, track

SWITCHES = ["use_encoder", "use_scorer", "use_memory", "use_weighting", "use_camera_motion"]
SETTINGS = [{}, {"embed_all": True}, {"preset": "paper"}, *({name: False} for name in SWITCHES)]


@pytest.mark.parametrize(("seed", "options"), list(enumerate([{}, {}, {"frame_rate": 2}, *SETTINGS])))
def test_invariants(seed, options):
    tracker, ended, results = LightTrack(lost_seconds=0.1, memory_seconds=0.2, **options), set(), []
    for rows, frame in itertools.chain(crowd(seed, 20), crowd(seed + 100, 20)):
        given = rows.copy(), frame.copy()
        result = tracker.update(rows, frame)
        ended |= set(tracker.ended_ids)
        ids, index = result[:, 4], result[:, 7].astype(int)
        assert len(set(ids)) == len(set(index)) == len(result) and not ended & set(ids)
        assert (index >= 0).all() and (result[:, 5:7] == rows[index, 4:6]).all()
        assert np.isfinite(result).all() and (geometry.iou(result.T[:4], rows[index].T[:4]) > 0.3).all()
        assert_same(given, (rows, frame))
        assert not any(np.shares_memory(result, earlier) for earlier in results)
        results.append(result)
    assert ended and sum(map(len, results)) > 100


@pytest.mark.parametrize("seed", range(5))
def test_the_order_of_rows_does_not_matter(seed):
    plain, shuffled, rng = LightTrack(), LightTrack(), np.random.default_rng(seed)
    for rows, frame in crowd(seed):
        rows[:, 4] = rows[:, 4].round(1)  # ties too
        order = rng.permutation(len(rows))
        result = shuffled.update(rows[order], frame)
        result[:, 7] = order[result[:, 7].astype(int)]
        np.testing.assert_array_equal(result, plain.update(rows, frame))


@pytest.mark.parametrize("seed", range(5))
def test_extreme_boxes_give_finite_tracks(seed):
    tracker, rng = LightTrack(), np.random.default_rng(seed)
    for _ in range(30):
        origins = rng.normal(size=(12, 2)) * 10 ** rng.uniform(-2, 6, (12, 1))
        rows = np.column_stack(
            [origins, origins + 10 ** rng.uniform(-5, 6, (12, 2)), rng.random(12), rng.integers(0, 2, 12)]
        )
        with np.errstate(all="raise", under="ignore"):
            assert np.isfinite(tracker.update(rows, ground())).all() and np.isfinite(tracker.hidden_tracks()).all()


def test_scaling_the_scores_changes_no_track():
    scaled = track(LightTrack(), ((rows * [1, 1, 1, 1, 0.6, 1], frame) for rows, frame in crowd(0)))
    assert_same([rows[:, [4, 7]] for rows in scaled], [rows[:, [4, 7]] for rows in track(LightTrack(), crowd(0))])


@pytest.mark.parametrize("name", SWITCHES[:4])
def test_each_part_does_something(name):
    full, reduced = (np.vstack(track(LightTrack(**options), crowd(3, 80, 25))) for options in ({}, {name: False}))
    assert not np.array_equal(full, reduced)


@pytest.mark.parametrize("count", [0, 1, 30, 900])
def test_the_search_for_overlaps_misses_none(count):
    rng = np.random.default_rng(count)
    first, second = (
        np.vstack([low := rng.uniform(0, 900, (2, n)), low + rng.uniform(1, 60, (2, n))]) for n in (count, 700)
    )
    expected = (geometry.iou(first[:, :, None], second[:, None]) > 0).nonzero()
    assert sorted(zip(*geometry.touching(first, second), strict=True)) == list(zip(*expected, strict=True))


@pytest.mark.parametrize("size", [5, 40, 900])
def test_assignment_by_groups_is_optimal(size):
    rng = np.random.default_rng(size)
    gains = rng.uniform(-0.3, 1, (size, size)) * (rng.random((size, size)) < 1.5 / size)
    tracks, detections = gains.nonzero()
    chosen = matching.assign(tracks, detections, gains[tracks, detections])
    assert len(set(tracks[chosen])) == len(set(detections[chosen])) == len(chosen)
    best = gains.clip(0)[linear_sum_assignment(gains.clip(0), maximize=True)].sum()
    assert gains[tracks, detections][chosen].sum() == pytest.approx(best)


def test_gap_filling():
    rows = [
        [1, 1, 0, 0, 10, 10, 0.9, 2],
        [4, 1, 30, 0, 40, 10, 0.6, 2],
        [50, 1, 0, 0, 9, 9, 1, 2],
        [52, 2, 0, 0, 9, 9, 1, 0],
    ]
    added = [[2, 1, 10, 0, 20, 10, 0.8, 2], [3, 1, 20, 0, 30, 10, 0.7, 2]]
    np.testing.assert_allclose(fill_gaps(rows, 30), [rows[0], *added, *rows[1:]])


def test_pairing_in_parts_gives_the_same_ids(monkeypatch):
    whole = track(LightTrack(), crowd(0, count=4))
    monkeypatch.setattr(candidates, "_PAIRS_AT_ONCE", 12)
    parts = track(LightTrack(), crowd(0, count=4))
    assert_same([rows[:, [4, 7]] for rows in parts], [rows[:, [4, 7]] for rows in whole])


def test_the_paper_preset_refuses_more_pairs_than_it_can_score():
    rows = [[10 * place, 0, 10 * place + 8, 20, 0.9, 0] for place in range(800)]
    with pytest.raises(ValueError, match="scores every pair"):
        LightTrack(preset="paper").update(rows)
