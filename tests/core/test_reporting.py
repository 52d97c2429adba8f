"""When a track that has an id is shown."""

import numpy as np
import pytest

from lighttrack_plugin import LightTrack
from lighttrack_plugin.models.weights import LASTING, MATCH, OUTPUTS, REAL
from tests.core.scenes import box, crowd, track


def shown_when_scored(monkeypatch, certainties, **options):
    """One object, whose pair gets each certainty in turn. None is a frame without it."""
    tracker, shown = LightTrack(**options), []

    def score(features, rivals):
        chances = np.full((rivals.shape[1], OUTPUTS), 0.999)
        chances[:-1, [MATCH, REAL, LASTING]] = certainty, 0.999, 0.999
        return np.log(chances / (1 - chances))

    monkeypatch.setattr(tracker._networks, "score", score)
    for certainty in certainties:
        shown += tracker.update([box(100)] if certainty else [])[:, 4].tolist() or [0]
    return shown


def test_doubt_hides_an_id_only_after_a_break(monkeypatch):
    certainties = [0.9, 0.9, 0.55, None, 0.55, 0.55, 0.9, 0.55]
    assert shown_when_scored(monkeypatch, certainties) == [1, 1, 1, 0, 0, 0, 1, 1]
    assert shown_when_scored(monkeypatch, certainties, id_confidence=0) == [1, 1, 1, 0, 1, 1, 1, 1]


def test_lasting_doubt_cannot_hide_an_object_for_good(monkeypatch):
    shown = shown_when_scored(monkeypatch, [0.9, 0.9, None] + [0.55] * 40)[3:]
    assert shown == sorted(shown) and 20 < shown.index(1) < 30


@pytest.mark.parametrize("seed", range(4))
def test_id_confidence_only_withholds_rows(seed):
    wary, eager = (track(LightTrack(id_confidence=value), crowd(seed, count=25)) for value in (0.95, 0))
    assert sum(map(len, wary)) < sum(map(len, eager))
    for fewer, more in zip(wary, eager, strict=True):
        np.testing.assert_array_equal(fewer, more[np.isin(more[:, 4], fewer[:, 4])])
