"""A short regression on real data. It uses the training split, so that it cannot steer the reported scores."""

from dataclasses import replace

import pytest

from benchmarks.suites import SUITES, run_suite
from lighttrack_plugin.media.sequence import Sequence


def scores(shared, suite, folder, last, **changes):
    part = replace(Sequence.open(shared / "data" / folder), last=last)
    return run_suite(SUITES[suite], ["lighttrack"], sequences=[part], **changes)["lighttrack"]


@pytest.mark.parametrize(
    ("suite", "folder", "last", "lowest_hota", "most_switches"),
    [
        ("mot17-video", "mot17/MOT17-02", 300, 71, 48),
        ("mot17-5fps", "mot17/MOT17-13", 375, 63, 24),
        ("mot17-yolo11n", "mot17/MOT17-11", 450, 58, 10),
        ("mot17-boxes", "mot17/MOT17-10", 327, 61, 72),
        ("dance-boxes", "dancetrack/train/dancetrack0008", 800, 60.5, 30),
    ],
)
def test_accuracy_holds(shared, suite, folder, last, lowest_hota, most_switches):
    found = scores(shared, suite, folder, last)
    assert found["HOTA"] >= lowest_hota and found["IDSW"] <= most_switches


def test_scaling_the_scores_changes_nothing(shared):
    plain, scaled = (scores(shared, "mot17-boxes", "mot17/MOT17-10", 327, score_scale=scale) for scale in (1, 0.6))
    assert scaled["HOTA"] == pytest.approx(plain["HOTA"], abs=0.1)
