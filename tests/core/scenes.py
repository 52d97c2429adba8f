"""Tiny scenes for the tracker's tests."""

import cv2
import numpy as np

from lighttrack_plugin import LightTrack


def box(x, y=200, width=50, height=120, score=0.9, kind=0):
    return [x, y, x + width, y + height, score, kind]


def ground(seed=0, size=(480, 854)):
    coarse = np.random.default_rng(seed).integers(60, 200, (size[0] // 16, size[1] // 16, 3), np.uint8)
    return cv2.resize(coarse, size[::-1], interpolation=cv2.INTER_CUBIC)


def paint(background, rows, looks):
    """`looks` has an image or a colour for each row."""
    frame = background.copy()
    for row, look in zip(rows, looks, strict=True):
        x1, y1, x2, y2 = (int(value) for value in row[:4])
        if x1 >= 0 and y1 >= 0 and x2 <= frame.shape[1] and y2 <= frame.shape[0]:
            frame[y1:y2, x1:x2] = cv2.resize(look, (x2 - x1, y2 - y1)) if np.ndim(look) == 3 else look
    return frame


def car(colour):
    picture = np.full((60, 120, 3), colour, np.uint8)
    picture[8:25, 25:95] = picture[48:, 15:35] = picture[48:, 85:105] = 30
    return picture


def walking(views, number):
    """Plays the views forwards and backwards, so that they never jump."""
    return views[abs((number + len(views) - 1) % (2 * len(views) - 2) - len(views) + 1)]


def only(ids):
    """The one id that an object had, allowing two frames for it to appear."""
    assert len(set(ids) - {0}) == 1 and ids.count(0) <= 2, ids
    return max(ids)


def ids_by_object(script, looks=None, **options):
    """`script` is a {name: row} per frame; `looks(name, frame number)` paints it. Gives each name's ids, 0 for none."""
    tracker, background, seen = LightTrack(**options), ground(), {}
    for number, objects in enumerate(script):
        rows = list(objects.values())
        frame = paint(background, rows, [looks(name, number) for name in objects]) if looks else None
        given = {int(row[7]): int(row[4]) for row in tracker.update(rows, frame)}
        for index, name in enumerate(objects):
            seen.setdefault(name, []).append(given.get(index, 0))
    return seen


def crowd(seed, length=40, count=8):
    """(detections, frame) for walkers that cross, with misses, noise and false boxes."""
    rng, background = np.random.default_rng(seed), ground(seed)
    places, speeds = rng.uniform((50, 20), (700, 300), (count, 2)), rng.normal(0, 3, (count, 2))
    colours = rng.integers(0, 255, (count, 3))
    for number in range(length):
        rows = np.array([box(*place, score=rng.uniform(0.3, 0.95)) for place in places + number * speeds])
        frame = paint(background, rows, colours)
        rows[:, :4] += rng.normal(0, 1.5, (count, 4))
        false = [box(*rng.uniform(0, 400, 2), score=rng.uniform(0.02, 0.3)) for _ in range(rng.integers(3))]
        yield np.array([*rows[rng.random(count) > 0.15], *false]).reshape(-1, 6), frame


def track(tracker, frames):
    return [tracker.update(*arguments) for arguments in frames]


def assert_same(first, second):
    for one, other in zip(first, second, strict=True):
        np.testing.assert_array_equal(one, other)
