"""The looks that the scorer sees, against values worked out by hand."""

import numpy as np

from lighttrack_plugin.core import likeness, memory, tracks
from lighttrack_plugin.core.candidates import Candidates
from lighttrack_plugin.core.scene import Scene

STEP = 0.04
SCENE = Scene(same=1.0, stranger=0.0)  # on this scale a likeness is the cosine


def remembering(*histories, unseen):
    table, looks = np.zeros((tracks.ROWS, len(histories))), np.zeros((len(histories), memory.SLOTS, 2), np.float32)
    table[tracks.UNSEEN] = unseen
    for track, views in enumerate(histories):
        for view in views:
            memory.remember_recent(looks, table, np.array([track]), np.array([view]))
    return table, looks


def test_a_hidden_track_is_compared_with_the_holder_of_a_detection_that_was_not_embedded():
    table, looks = remembering([(0, 1), (1, 0)], [(1, 0)], [(0, 1)], unseen=[STEP, 1, STEP])
    found = Candidates(np.array([0, 1, 2, 1]), np.array([0, 0, 0, 1]), np.array([0.9, 0.5, 0.4, 0.3]))
    values = likeness.describe(found, table, looks, None, 2, SCENE, STEP)
    assert not values[:5].any()
    np.testing.assert_allclose(values[5:].T, [[0, 0, 0], [1, 0.5**0.5, 1], [1, 0.5**0.5, 0], [0, 0, 0]], atol=1e-6)


def test_an_embedded_detection_is_compared_with_the_mean_and_the_nearest_view():
    table, looks = remembering([(0, 1), (1, 0)], [], unseen=[STEP, STEP])
    found = Candidates(np.array([0, 1]), np.array([0, 0]), np.array([0.9, 0.5]))
    values = likeness.describe(found, table, looks, memory.Views(np.array([0]), np.array([[1.0, 0]])), 1, SCENE, STEP)
    np.testing.assert_allclose(values[:, 0], [1, 0.5**0.5, 1, 0, 0, 0, 0, 0], atol=1e-6)
    assert not values[:, 1].any()
