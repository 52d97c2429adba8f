"""The benchmark's scores, computed by TrackEval on arrays in memory."""

from collections.abc import Collection, Iterable
from typing import Any

import numpy as np

from lighttrack_plugin.extras import require
from lighttrack_plugin.media.sequence import Sequence

COMBINED = "COMBINED"
METRICS = ("HOTA", "AssA", "DetA", "MOTA", "IDF1", "FP", "FN", "IDSW")
# A box on one of these is neither right nor wrong: person on a vehicle, static person, distractor, reflection.
DISTRACTORS = (2, 7, 8, 12)
MOT20_DISTRACTORS = (*DISTRACTORS, 6)  # and non-motorised vehicle
MAX_IDS = 15_000  # TrackEval's IDF1 takes three square matrices over a sequence's true and reported ids

Scores = dict[str, float]


def score(
    runs: list[tuple[Sequence, np.ndarray]], stride: int = 1, distractors: Collection[int] = DISTRACTORS
) -> dict[str, Scores]:
    """Scores by sequence name and under COMBINED, on frames `first`, `first + stride`, ... of each sequence.

    Tracks are (N, 8) frame, id, x1, y1, x2, y2, score, class. Ratios are in percent.
    """
    named = (
        (part.name, on_frames(part.labels(), part.numbers(stride)), on_frames(tracks, part.numbers(stride)))
        for part, tracks in runs
    )
    return score_arrays(named, distractors)


def on_frames(rows: np.ndarray, numbers: range) -> np.ndarray:
    frames = rows[:, 0]
    return rows[(frames >= numbers.start) & (frames < numbers.stop) & ((frames - numbers.start) % numbers.step == 0)]


def score_arrays(
    runs: Iterable[tuple[str, np.ndarray, np.ndarray]], distractors: Collection[int] = DISTRACTORS
) -> dict[str, Scores]:
    """As `score`, for (name, labels, tracks). A name that comes again gets a `+`."""
    metrics = require("trackeval.metrics", "trackeval")
    families = metrics.HOTA(), metrics.CLEAR({"PRINT_CONFIG": False}), metrics.Identity({"PRINT_CONFIG": False})
    results: dict[str, list[dict[str, Any]]] = {}
    for name, labels, tracks in runs:
        data = _preprocessed(name, labels, tracks, distractors)
        while name in results or name == COMBINED:
            name += "+"
        results[name] = [family.eval_sequence(data) for family in families]
    if not results:
        raise ValueError("there is no sequence to score")
    results[COMBINED] = [
        family.combine_sequences({name: result[place] for name, result in results.items()})
        for place, family in enumerate(families)
    ]
    return {name: _summary(hota | clear | identity) for name, (hota, clear, identity) in results.items()}


def _summary(result: dict[str, Any]) -> Scores:
    ratios: Scores = {name: 100 * float(np.mean(result[name])) for name in METRICS[:5]}
    return ratios | {"FP": int(result["CLR_FP"]), "FN": int(result["CLR_FN"]), "IDSW": int(result["IDSW"])}


def _preprocessed(name: str, labels: np.ndarray, tracks: np.ndarray, distractors: Collection[int]) -> dict[str, Any]:
    """TrackEval's own removal of distractors, fed what its loader would have read from files."""
    frames = np.union1d(labels[:, 0], tracks[:, 0])  # a frame without boxes changes no score
    labels, tracks = labels.astype(float), tracks.astype(float)
    if len(tracks) and tracks[:, 1].min() < 0:
        raise ValueError(f"{name}: a track has the id {tracks[:, 1].min():g}; leave out rows that have no id")
    for rows in (labels, tracks):
        rows[:, 1] = np.unique(rows[:, 1], return_inverse=True)[1]  # it allocates an array as long as the largest id
        rows[:, 4:6] -= rows[:, 2:4]
    if (ids := len(np.unique(labels[:, 1])) + len(np.unique(tracks[:, 1]))) > MAX_IDS:
        raise ValueError(f"{name} has {ids:,} true and reported ids, past the limit of {MAX_IDS:,}; score it in parts")
    # It scores class 1 alone. In the benchmarks that is exactly the counted rows, so this lets in any other class.
    labels[:, 7] = np.select([labels[:, 6] != 0, np.isin(labels[:, 7], list(distractors))], [1, 2], 3)
    truths, found = _by_frame(labels, frames), _by_frame(tracks, frames)

    # Its constructor insists on folders of files; these are the attributes that the preprocessing reads.
    dataset = object.__new__(require("trackeval.datasets", "trackeval").MotChallenge2DBox)
    classes = {"pedestrian": 1} | dict.fromkeys(("person_on_vehicle", "static_person", "distractor", "reflection"), 2)
    vars(dataset).update(benchmark="MOT17", do_preproc=True, class_name_to_class_id=classes)
    dataset.valid_class_numbers = [1, 2, 3]
    raw = {
        "seq": name,
        "num_timesteps": len(frames),
        "gt_classes": [rows[:, 7].astype(int) for rows in truths],
        "gt_extras": [{"zero_marked": rows[:, 6]} for rows in truths],
        "tracker_classes": [np.ones(len(rows), int) for rows in found],
        "tracker_confidences": [rows[:, 6] for rows in found],
    }
    for side, groups in (("gt", truths), ("tracker", found)):
        raw[f"{side}_ids"] = [rows[:, 1].astype(int) for rows in groups]
        raw[f"{side}_dets"] = [rows[:, 2:6] for rows in groups]
    raw["similarity_scores"] = [
        dataset._calculate_similarities(true[:, 2:6], rows[:, 2:6]) for true, rows in zip(truths, found, strict=True)
    ]
    return dataset.get_preprocessed_seq_data(raw, "pedestrian")


def _by_frame(rows: np.ndarray, frames: np.ndarray) -> list[np.ndarray]:
    rows = rows[np.argsort(rows[:, 0], kind="stable")]
    return np.split(rows, np.searchsorted(rows[:, 0], frames))[1:]
