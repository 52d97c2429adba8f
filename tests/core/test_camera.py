"""Following the camera, from the background and from the boxes."""

import numpy as np
import pytest

from lighttrack_plugin import LightTrack
from lighttrack_plugin.core.camera import Camera
from tests.core.scenes import box, ground, ids_by_object, paint

NO_BOXES = np.empty((4, 0))


def warp_between(before, after):
    camera = Camera()
    camera.follow(before, NO_BOXES)
    return camera.follow(after, NO_BOXES)


def bystanders(rng, count=6):
    heights = rng.uniform(60, 140, count)
    places = np.column_stack([rng.permutation(10)[:count] * 55 + 150, rng.uniform(100, 250, count)])
    return np.array([box(x, y, 0.4 * height, height) for (x, y), height in zip(places, heights, strict=True)])


def test_a_crowd_that_moves_together_is_not_the_camera():
    wide, camera, total = ground(size=(560, 1200)), Camera(), np.zeros(2)
    for n in range(30):
        rows = np.array([[x + 5 * n, 20, x + 5 * n + 150, 330] for x in range(10, 520, 170)])
        frame = paint(wide[n : n + 480, 3 * n : 3 * n + 854], rows, [ground(k, (160, 80)) for k in range(3)])
        if (warp := camera.follow(frame, rows.T)) is not None:
            total += warp @ (427, 400, 1) - (427, 400)
    np.testing.assert_allclose(total, (-87, -29), atol=6)


@pytest.mark.parametrize(("x", "y"), [(200, 0), (130, 60), (0, 110)])
def test_a_pan_of_up_to_a_quarter_of_the_frame_is_followed(x, y):
    wide = ground(size=(640, 1200))
    warp = warp_between(wide[:480, :854], wide[y : y + 480, x : x + 854])
    np.testing.assert_allclose(warp @ (427, 240, 1), (427 - x, 240 - y), atol=3)


@pytest.mark.parametrize("seed", range(1, 20))
def test_a_cut_is_no_motion(seed):
    assert warp_between(ground(), ground(seed)) is None


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("frame", [None, np.full((480, 854, 3), 90, np.uint8)], ids=["no frames", "blank frames"])
def test_ids_outlast_jolts_that_only_the_boxes_show(seed, frame):
    rng = np.random.default_rng(seed)
    rows, tracker = bystanders(rng), LightTrack()
    for number in range(40):
        if number % 10 == 9:
            rows[:, :4] += np.tile(rng.uniform((40, -30), (70, 30)) * (-1) ** (number // 10), 2)
        result = tracker.update(rows, frame)
        if number == 0:
            first = result[:, [4, 7]].tolist()
        assert len(result) == len(rows) and result[:, [4, 7]].tolist() == first


def test_a_row_that_loses_one_end_and_gains_the_other_has_not_moved():
    script = [{k: box(100 + 70 * k) for k in (range(5) if number < 20 else range(1, 6))} for number in range(40)]
    seen = ids_by_object(script)
    assert [set(seen[k]) - {0} for k in range(6)] == [{k + 1} for k in range(6)]
