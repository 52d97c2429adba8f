"""Checking what the caller gives to `update`. Nothing here changes the input or the tracker."""

import math
from numbers import Real
from typing import Any

import numpy as np

MAX_DETECTIONS = 10_000
MAX_FRAME_SIDE = 16_384
MAX_EMBEDDING_SIZE = 4096


def as_numbers(values: Any, name: str) -> np.ndarray:
    if hasattr(values, "detach"):
        values = values.detach().cpu().double().numpy()
    try:
        array = np.asarray(values)
    except ValueError:
        raise ValueError(f"{name} must be a table whose rows have one length") from None
    if array.dtype.kind not in "fiu":
        raise TypeError(f"{name} must hold numbers, not {type(values).__name__} of {array.dtype}")
    return array


def check_rows(dets: Any) -> np.ndarray:
    """Detections as (N, 6) or (N, 7) float64."""
    rows = as_numbers([] if dets is None else dets, "dets")
    if rows.size == 0:
        return np.empty((0, 7 if rows.shape == (0, 7) else 6))
    if rows.ndim != 2 or rows.shape[1] not in (6, 7):
        raise ValueError(
            "dets must have shape (N, 6) for x1, y1, x2, y2, score, class, "
            f"or (N, 7) for cx, cy, w, h, angle, score, class, not {rows.shape}"
        )
    if len(rows) > MAX_DETECTIONS:
        raise ValueError(f"{len(rows)} detections in one frame, and the limit is {MAX_DETECTIONS}; apply NMS first")
    return rows.astype(np.float64, copy=False)


def check_frame(frame: Any) -> Any:
    """An (H, W, C) view of the frame. A tensor on a GPU stays there."""
    if frame is None:
        return None
    if hasattr(frame, "detach"):
        if frame.device.type == "cpu" and not frame.is_floating_point():
            frame = frame.numpy()
    elif not isinstance(frame, np.ndarray):
        raise TypeError(f"frame must be a BGR array or tensor, not {type(frame).__name__}")
    if frame.dtype != np.uint8 if isinstance(frame, np.ndarray) else str(frame.dtype) != "torch.uint8":
        raise TypeError(f"frame must be uint8 in 0..255, not {frame.dtype}, whose range is ambiguous")
    if frame.ndim == 2:
        frame = frame[:, :, None]
    if frame.ndim != 3 or frame.shape[2] not in (1, 3, 4) or 0 in frame.shape:
        hint = "; it looks channels-first" if frame.ndim == 3 and frame.shape[0] in (1, 3, 4) else ""
        raise ValueError(f"frame must have shape (height, width, 3), grey or BGRA, not {tuple(frame.shape)}{hint}")
    if max(frame.shape) > MAX_FRAME_SIDE:
        raise ValueError(f"frame is {frame.shape[1]}x{frame.shape[0]}, and the limit is {MAX_FRAME_SIDE} a side")
    return frame


def check_embeddings(embeddings: Any, count: int) -> np.ndarray | None:
    """(N, D) unit vectors. A row that is zero or not finite becomes zero, which means no embedding."""
    if embeddings is None:
        return None
    values = as_numbers(embeddings, "embeddings")
    if count == 0 and values.size == 0:
        return None
    if values.ndim != 2 or len(values) != count or not 1 < values.shape[1] <= MAX_EMBEDDING_SIZE:
        raise ValueError(
            f"embeddings must have shape ({count}, 2 to {MAX_EMBEDDING_SIZE}), a row per detection, not {values.shape}"
        )
    values = np.where(np.isfinite(values).all(axis=1, keepdims=True), values, 0).astype(np.float64)
    return (values / np.maximum(np.linalg.norm(values, axis=1, keepdims=True), 1e-30)).astype(np.float32)


def check_timestamp(timestamp: Any, previous: float | None) -> float | None:
    if timestamp is None:
        return None
    if isinstance(timestamp, bool) or not isinstance(timestamp, Real):
        raise TypeError(f"timestamp must be a number of seconds, not {timestamp!r}")
    seconds = float(timestamp)
    if not math.isfinite(seconds):
        raise ValueError(f"timestamp must be finite, not {seconds}")
    if previous is not None and seconds < previous:
        raise ValueError(f"time runs backwards, from {previous} to {seconds}; call reset() for a new video")
    return seconds
