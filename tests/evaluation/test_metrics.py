import dataclasses

import numpy as np
import pytest

from lighttrack_plugin.evaluation import metrics
from lighttrack_plugin.evaluation.metrics import COMBINED, MOT20_DISTRACTORS, score, score_arrays
from lighttrack_plugin.media.mot_files import track_lines, write_labels
from lighttrack_plugin.media.sequence import Sequence

trackeval = pytest.importorskip("trackeval")


def test_scores_equal_trackevals_own_from_files(shared, tmp_path):
    labels = dataclasses.replace(Sequence.open(shared / "data/mot17/MOT17-02"), last=40).labels()
    random = np.random.default_rng(0)
    tracks = labels[random.random(len(labels)) < 0.8, :8]  # distractors and occluders included
    tracks[:, 2:6] += random.normal(0, 3, (len(tracks), 4)).round()
    tracks[(tracks[:, 0] > 20) & (tracks[:, 1] % 3 == 0), 1] += 1000
    write_labels(tmp_path / "a/gt/gt.txt", labels)
    (tmp_path / "t/data").mkdir(parents=True)
    (tmp_path / "t/data/a.txt").write_text(track_lines(tracks))
    folders = {"GT_FOLDER": str(tmp_path), "TRACKERS_FOLDER": str(tmp_path), "TRACKERS_TO_EVAL": ["t"]}
    dataset = trackeval.datasets.MotChallenge2DBox(folders | {"SKIP_SPLIT_FOL": True, "SEQ_INFO": {"a": 40}})
    data = dataset.get_preprocessed_seq_data(dataset.get_raw_seq_data("t", "a"), "pedestrian")
    theirs = {}
    for family in (trackeval.metrics.HOTA, trackeval.metrics.CLEAR, trackeval.metrics.Identity):
        theirs |= family().eval_sequence(data)

    expected = {name: 100 * np.mean(theirs[name]) for name in ("HOTA", "AssA", "DetA", "MOTA", "IDF1")}
    expected |= {"FP": theirs["CLR_FP"], "FN": theirs["CLR_FN"], "IDSW": theirs["IDSW"]}
    assert min(expected.values()) > 0
    assert score_arrays([("a", labels, tracks)])[COMBINED] == pytest.approx(expected)


def test_first_last_and_stride_choose_the_frames(walkers):
    sequence = Sequence.open(walkers)
    tracks = sequence.labels()[:, :8]
    part = dataclasses.replace(sequence, first=2, last=12)
    scores = score([(part, tracks[tracks[:, 0] != 7]), (part, tracks[:0])], stride=5)  # frames 2, 7 and 12
    assert {name: row["FN"] for name, row in scores.items()} == {walkers.name: 2, f"{walkers.name}+": 6, COMBINED: 8}


def test_counted_labels_of_any_class_are_scored_and_mot20s_distractor_is_asked_for():
    labels = np.array([[1, 0, 0, 0, 10, 10, 1, 17, 1], [1, 10**12, 50, 0, 60, 10, 0, 6, 1]])
    runs = [("MOT20-01", labels, labels[:, :8])]
    assert (score_arrays(runs)[COMBINED]["FP"], score_arrays(runs)[COMBINED]["FN"]) == (1, 0)
    assert score_arrays(runs, MOT20_DISTRACTORS)[COMBINED]["HOTA"] == 100


def test_rows_without_ids_and_too_many_ids_are_refused(monkeypatch):
    labels = np.array([[1, 1, 0, 0, 10, 10, 1, 1, 1]])
    with pytest.raises(ValueError, match="id -1"):
        score_arrays([("a", labels, labels[:, :8] * [1, -1, 1, 1, 1, 1, 1, 1])])
    monkeypatch.setattr(metrics, "MAX_IDS", 1)
    with pytest.raises(ValueError, match="limit"):
        score_arrays([("a", labels, labels[:, :8])])
