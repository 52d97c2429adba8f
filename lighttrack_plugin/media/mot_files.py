"""MOTChallenge's text files: detections, labels and tracks. In memory, boxes are corners."""

from bisect import bisect_left, bisect_right
from pathlib import Path

import numpy as np

from lighttrack_plugin.media.tables import read_boxes


def read_detections(path: Path) -> np.ndarray:
    """(N, 7) frame, x1, y1, x2, y2, score in 0..1, class, sorted by frame."""
    rows = read_boxes(path)
    rows = rows[np.isfinite(rows[:, 2:7]).all(axis=1)]
    scores = rows[:, 6]
    if (scores == -1).all():  # the format's way to say "not given"
        scores = np.ones(len(rows))
    # Raw scores, such as the benchmark's public DPM and ACF files hold, keep their order.
    low, high = scores.min(initial=0), scores.max(initial=1)
    return np.column_stack([rows[:, 0], rows[:, 2:6], (scores - low) / (high - low), _classes(rows, default=0)])


def read_labels(path: Path) -> np.ndarray:
    """(N, 9) frame, id, x1, y1, x2, y2, counted, class, visibility, sorted by frame."""
    rows = _read_identified(path)
    visibility = rows[:, 8] if _has_classes(rows) else np.ones(len(rows))
    visibility = np.where((visibility >= 0) & (visibility <= 1), visibility, 1)
    return np.column_stack([rows[:, :6], rows[:, 6] != 0, _classes(rows, default=1), visibility])


def read_tracks(path: Path) -> np.ndarray:
    """(N, 8) frame, id, x1, y1, x2, y2, score, class, sorted by frame."""
    rows = _read_identified(path)
    return np.column_stack([rows[:, :7], _classes(rows, default=0)])


def write_detections(path: Path, detections: np.ndarray) -> None:
    """Write (N, 7) frame, x1, y1, x2, y2, score, class as `frame,-1,left,top,width,height,score,class`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    np.savetxt(path, _with_sizes(detections, 1), fmt="%d,-1,%.2f,%.2f,%.2f,%.2f,%.4f,%d")


def write_labels(path: Path, labels: np.ndarray) -> None:
    """Write (N, 9) labels, as `read_labels` returns them."""
    path.parent.mkdir(parents=True, exist_ok=True)
    np.savetxt(path, _with_sizes(labels, 2), fmt="%d,%d,%.2f,%.2f,%.2f,%.2f,%d,%d,%.3f")


def track_lines(tracks: np.ndarray) -> str:
    """(N, 8) tracks as the benchmark wants them. It refuses classes above 1, so they are left out."""
    line = "{:.0f},{:.0f},{:.2f},{:.2f},{:.2f},{:.2f},{:.4f},-1,-1,-1\n"
    return "".join(line.format(*row) for row in _with_sizes(tracks, 2).tolist())


def in_frame(rows: np.ndarray, number: float) -> np.ndarray:
    """The rows of one frame, out of rows sorted by their first column."""
    frames = rows[:, 0]
    return rows[bisect_left(frames, number) : bisect_right(frames, number)]


def check_length(rows: np.ndarray, origin: Path, length: int, owner: str) -> None:
    """Rows past the last frame mean that the file is another source's."""
    if len(rows) and rows[-1, 0] > length:
        raise ValueError(f"{origin} goes on to frame {rows[-1, 0]:.0f}, but {owner} has {length} frames")


def _with_sizes(rows: np.ndarray, left: int) -> np.ndarray:
    rows = np.array(rows, float)
    rows[:, left + 2 : left + 4] -= rows[:, left : left + 2]
    return rows


def _has_classes(rows: np.ndarray) -> bool:
    """MOT15 keeps world coordinates in the columns where later benchmarks keep class and visibility."""
    return bool((rows[:, 7] == np.round(rows[:, 7])).all())


def _classes(rows: np.ndarray, default: int) -> np.ndarray:
    return np.where(_has_classes(rows) & (rows[:, 7] >= 0), rows[:, 7], default)


def _read_identified(path: Path) -> np.ndarray:
    rows = read_boxes(path)
    ids = rows[:, 1]
    by_id = np.lexsort((ids, rows[:, 0]))
    repeated = np.zeros(len(rows), bool)
    repeated[by_id[1:]] = (np.diff(rows[by_id, :2], axis=0) == 0).all(axis=1)
    faults = {
        "ids are whole numbers from 0; is this a detections file?": (ids < 0) | (ids != np.round(ids)),
        "its box is not finite": ~np.isfinite(rows[:, 2:6]).all(axis=1),
        "it appears twice in that frame": repeated,
    }
    for reason, wrong in faults.items():
        if wrong.any():
            raise ValueError(f"{path}, frame {rows[wrong][0, 0]:.0f}, id {ids[wrong][0]:g}: {reason}")
    return rows
