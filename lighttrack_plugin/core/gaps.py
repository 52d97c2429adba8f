"""Gap filling: an offline step for recorded video, which the online tracker never applies."""

import numpy as np


def fill_gaps(rows: np.ndarray, frame_rate: float, max_seconds: float = 1.0) -> np.ndarray:
    """Add straight-line boxes where an id is missing for at most `max_seconds`.

    Rows are (N, 8) frame, id, x1, y1, x2, y2, score, class, and come back sorted by frame and id.
    """
    rows = np.asarray(rows, float)
    if rows.size == 0:
        return np.empty((0, 8))
    if rows.ndim != 2 or rows.shape[1] != 8:
        raise ValueError(f"rows must have shape (N, 8): frame, id, x1, y1, x2, y2, score, class, not {rows.shape}")
    rows = rows[np.lexsort((rows[:, 0], rows[:, 1]))]
    missing = np.diff(rows[:, 0]).astype(np.intp) - 1
    missing[(np.diff(rows[:, 1]) != 0) | (missing < 0) | (missing > max_seconds * frame_rate)] = 0
    before = np.repeat(np.arange(len(missing)), missing)
    steps = np.arange(len(before)) - before.searchsorted(before) + 1
    added = rows[before]
    added[:, 2:7] += (steps / (missing[before] + 1))[:, None] * (rows[before + 1, 2:7] - added[:, 2:7])
    added[:, 0] += steps
    rows = np.concatenate([rows, added])
    return rows[np.lexsort((rows[:, 1], rows[:, 0]))]
