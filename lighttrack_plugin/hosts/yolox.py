"""YOLOX's output rows as detections. YOLOX itself is never imported."""

from typing import Any

import numpy as np


def from_yolox(rows: Any, scale: float = 1.0) -> np.ndarray:
    """(N, 6) x1, y1, x2, y2, score, class for `LightTrack.update`.

    `rows` is one image's result of YOLOX's `postprocess`: a tensor or array (N, 7) of x1, y1, x2, y2, objectness,
    class confidence, class, or None. `scale` is the ratio by which the image was resized for the network.
    """
    if not 0 < scale < np.inf:
        raise ValueError(f"scale must be the positive ratio by which the image was resized, not {scale!r}")
    if rows is None or len(rows) == 0:
        return np.empty((0, 6))
    if isinstance(rows, list | tuple) and (rows[0] is None or getattr(rows[0], "ndim", 0) == 2):
        raise ValueError("expected the YOLOX rows of one image, not a batch: pass outputs[0]")
    rows = np.asarray(rows.detach().cpu().double() if hasattr(rows, "detach") else rows, dtype=float)
    if rows.ndim != 2 or rows.shape[1] != 7:
        raise ValueError(f"expected the (N, 7) rows of one image after YOLOX's postprocess, not shape {rows.shape}")
    return np.column_stack([rows[:, :4] / scale, rows[:, 4] * rows[:, 5], rows[:, 6]])
