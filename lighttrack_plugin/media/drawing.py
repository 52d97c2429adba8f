"""Boxes, ids and trails on frames."""

import colorsys
from collections import deque

import cv2
import numpy as np

_FONT = cv2.FONT_HERSHEY_SIMPLEX
_TRAIL_FRAMES = 40

Colour = tuple[int, ...]


def colour_of(track_id: float) -> Colour:
    """BGR. Steps of the golden ratio keep neighbouring ids far apart in hue."""
    return tuple(int(255 * part) for part in colorsys.hsv_to_rgb(track_id * 0.618 % 1, 0.7, 1))


def draw_tag(image: np.ndarray, text: str, corner: tuple[int, int], colour: Colour, size: float) -> None:
    """Dark text on a patch that stands on `corner`, moved into the image if need be."""
    weight, margin = max(1, round(size * 2)), max(2, round(size * 6))
    (width, height), _ = cv2.getTextSize(text, _FONT, size, weight)
    left = max(0, min(corner[0], image.shape[1] - width - 2 * margin))
    bottom = max(corner[1], height + 2 * margin)
    cv2.rectangle(image, (left, bottom - height - 2 * margin), (left + width + 2 * margin, bottom), colour, cv2.FILLED)
    cv2.putText(image, text, (left + margin, bottom - margin), _FONT, size, (20, 20, 20), weight, cv2.LINE_AA)


def draw_track(image: np.ndarray, box: np.ndarray, track_id: float, size: float) -> None:
    x1, y1, x2, y2 = _points(box).tolist()
    cv2.rectangle(image, (x1, y1), (x2, y2), colour_of(track_id), round(size * 4))
    draw_tag(image, f"{track_id:.0f}", (x1, y1), colour_of(track_id), size)


class Annotator:
    """Draws one tracker's frames in order, and remembers only the last few for the trails."""

    def __init__(self) -> None:
        self._recent: deque[dict[float, tuple[float, float]]] = deque(maxlen=_TRAIL_FRAMES)

    def draw(self, pixels: np.ndarray, tracks: np.ndarray, scale: float = 1.0) -> np.ndarray:
        """A copy of the frame, resized by `scale`, with (M, 8) frame, id, x1, y1, x2, y2, score, class on it."""
        image = pixels.copy() if scale == 1 else cv2.resize(pixels, None, None, scale, scale, cv2.INTER_AREA)
        size = max(0.4, max(image.shape) / 2000)
        ids, boxes = tracks[:, 1].tolist(), tracks[:, 2:6] * scale
        self._recent.append({i: ((box[0] + box[2]) / 2, box[3]) for i, box in zip(ids, boxes, strict=True)})
        for track_id, box in zip(ids, boxes, strict=True):
            trail = _points(np.array([feet[track_id] for feet in self._recent if track_id in feet]))
            cv2.polylines(image, [trail], False, colour_of(track_id), round(size * 4), cv2.LINE_AA)
            draw_track(image, box, track_id, size)
        return image


def _points(values: np.ndarray) -> np.ndarray:
    return np.clip(values, -1e6, 1e6).round().astype(np.int32)
