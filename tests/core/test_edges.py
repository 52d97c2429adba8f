"""Objects that cross the picture's edge, where ultralytics' detectors cut their boxes."""

import numpy as np
import pytest

from lighttrack_plugin import LightTrack
from tests.core.scenes import box, car, ground, paint, walking

MARGIN = 200


def ids_of(script, **options):
    """`script` has one object's whole box and its look per frame, or None. Gives its id in each, 0 for none."""
    tracker, wide = LightTrack(**options), np.pad(ground(), [(MARGIN, MARGIN)] * 2 + [(0, 0)])
    height, width = ground().shape[:2]
    ids = []
    for seen in script:
        rows, looks = np.array([seen[0]] if seen else [], float).reshape(-1, 6), seen[1:] if seen else []
        frame = paint(wide, rows[:, :4] + MARGIN, looks)[MARGIN:-MARGIN, MARGIN:-MARGIN]
        rows[:, :4] = rows[:, :4].clip(0, [width, height] * 2)
        ids.append(int(tracker.update(rows, frame)[:, 4].sum()))
    return ids


@pytest.mark.parametrize("speed", [2, 4, 5])
@pytest.mark.parametrize("person", range(3))
def test_a_walker_comes_back_and_a_stranger_does_not(people, person, speed):
    def walk(who, places):
        return [(box(x), walking(people[who], n)) for n, x in enumerate(places)]

    out = range(250, -44, -speed)
    for who, expected in (person, 1), (person + 5, 2):
        assert ids_of(walk(person, out) + [None] * 8 * 30 + walk(who, out[::-1]))[-1] == expected


@pytest.mark.parametrize("gap", [20, 50])
def test_an_oncoming_car_does_not_get_the_id_of_one_that_left(gap):
    out = [(box(x, width=120, height=60), car(230)) for x in range(400, -110, -10)]
    assert ids_of(out + [None] * gap + out[::-1])[-1] == 2


@pytest.mark.parametrize("first", [12, 20])
def test_a_car_that_enters_as_a_sliver_gets_one_id(first):
    earlier = [(box(600, width=120, height=60), car(80))] * 3 + [None] * 80  # so that it is not the first object
    entering = [(box(250, y - 60, 120, 60), car(230)) for y in range(first, 400, 36)]
    assert set(ids_of(earlier + entering, frame_rate=5)[len(earlier) :]) - {0} == {2}


def test_a_sliver_in_a_single_image_has_an_id():
    assert ids_of([(box(250, -45, 120, 60), car(230))]) == [1]
