"""One object that the detector gives two classes, and two objects that overlap."""

import numpy as np
import pytest

from lighttrack_plugin import LightTrack
from tests.core.scenes import box, ids_by_object, only

CAR, BUS, TRUCK = 2, 5, 7


def test_a_car_that_is_called_a_truck_on_alternate_frames():
    script = [{0: box(100 + 6 * n, width=160, height=80, kind=(2, 7)[n % 2])} for n in range(40)]
    assert ids_by_object(script)[0] == [1] * 40


@pytest.mark.parametrize("offset", [0, 15, 50])
def test_a_rider_and_the_bicycle_keep_their_ids(offset):
    rng = np.random.default_rng(0)
    script = [
        {
            kind: box(
                100 + 4 * n + rng.normal(0, 2),
                200 + offset * kind + rng.normal(0, 2),
                score=rng.uniform(0.7, 0.9),
                kind=kind,
            )
            for kind in (0, 1)
        }
        for n in range(60)
    ]
    seen = ids_by_object(script)
    assert {only(seen[0]), only(seen[1])} == {1, 2}


def test_the_class_follows_the_detector():
    tracker = LightTrack()
    rows = [tracker.update([box(100 + n, kind=0 if n < 3 else 2)])[0] for n in range(10)]
    assert [(row[4], row[6]) for row in rows] == [(1, 0)] * 3 + [(1, 2)] * 7


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("kinds", [(CAR, TRUCK), (CAR, BUS, TRUCK)])
def test_a_van_boxed_under_several_classes_is_counted_once(seed, kinds):
    rng, tracker = np.random.default_rng(seed), LightTrack()
    for n in range(40):
        rows = np.array([box(100 + 6 * n, width=160, height=80, score=rng.uniform(0.3, 0.65), kind=k) for k in kinds])
        rows[:, :4] += rng.normal(0, 1, (len(kinds), 4))
        strongest = rows[:, 4].argmax()
        assert tracker.update(rows)[:, [4, 6, 7]].tolist() == [[1, kinds[strongest], strongest]]


def test_a_faint_rider_is_not_taken_for_a_second_box_of_the_bicycle():
    script = [{kind: box(100 + 4 * n, 200 + 25 * kind, score=0.5, kind=kind) for kind in (0, 1)} for n in range(30)]
    seen = ids_by_object(script)
    assert {only(seen[0]), only(seen[1])} == {1, 2}


def test_the_paper_preset_keeps_every_box():
    assert len(LightTrack(preset="paper").update([box(100, score=0.6, kind=kind) for kind in (CAR, TRUCK)])) == 2


def test_a_van_comes_back_from_hiding_under_its_former_class():
    def van(n, kind):
        return {0: box(100 + 6 * n, width=160, height=80, kind=kind)}

    script = [van(n, (TRUCK, CAR)[n % 2]) for n in range(30)] + [{}] * 20
    script += [van(n + 11, TRUCK) for n in range(50, 70)]  # it sped up, so its predicted box is off
    assert ids_by_object(script)[0][-5:] == [1] * 5
