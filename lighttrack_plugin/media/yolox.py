"""YOLOX's ONNX exports as a detector. It needs no AGPL package."""

from typing import Any

import cv2
import numpy as np

from lighttrack_plugin.hosts.yolox import from_yolox
from lighttrack_plugin.media.images import imagenet_normalised

_NMS_OVERLAP = 0.7  # ByteTrack's; a detector's usual 0.45 would suppress people who walk together
_PADDING = 114


class YoloxDetector:
    """`normalise` is for ByteTrack's checkpoints and YOLOX before 0.1.1; later ones take raw BGR."""

    def __init__(self, session: Any, min_score: float, normalise: bool = False) -> None:
        self._session, self._min_score, self._normalise = session, min_score, normalise
        self._input = session.get_inputs()[0]
        shape, output = self._input.shape, session.get_outputs()[0].shape
        if len(shape) != 4 or len(output) != 3 or not all(isinstance(side, int) for side in shape[2:]):
            raise ValueError(f"not a YOLOX export of a fixed size: it takes {shape} and gives {output}")
        self._size = height, width = shape[2:]
        # One row of output per cell: its column, row and stride. P6 models have the fourth level.
        levels = [
            (
                *np.indices((height // stride, width // stride))[::-1],
                np.full((height // stride, width // stride), stride),
            )
            for stride in (8, 16, 32, 64)
        ]
        self._cells = np.concatenate([np.stack(level, axis=-1).reshape(-1, 3) for level in levels])
        self._p5_cells = sum(level[0].size for level in levels[:3])

    def __call__(self, pixels: np.ndarray) -> np.ndarray:
        """(N, 6) x1, y1, x2, y2, score, class in the frame's pixels."""
        scale = min(self._size[0] / pixels.shape[0], self._size[1] / pixels.shape[1])
        output = self._session.run(None, {self._input.name: self._letterbox(pixels, scale)})[0][0]
        if len(output) not in (self._p5_cells, len(self._cells)) or output.shape[1] < 6:
            raise ValueError(f"not a YOLOX export: its output has the shape {output.shape}")
        # Exports with --decode_in_inference give pixels; the others give offsets of about a cell.
        decoded = np.median(output[:, 0]) > self._size[1] / 8
        class_scores = output[:, 5:].max(axis=1)
        kept = np.flatnonzero(output[:, 4] * class_scores >= self._min_score)
        rows, cells, class_scores = output[kept].astype(float), self._cells[kept], class_scores[kept]
        centres, sizes = rows[:, :2], rows[:, 2:4]
        if not decoded:
            centres, sizes = (centres + cells[:, :2]) * cells[:, 2:], np.exp(sizes) * cells[:, 2:]
        corners, classes = centres - sizes / 2, rows[:, 5:].argmax(axis=1)
        boxes, scores = np.hstack([corners, sizes]).tolist(), (rows[:, 4] * class_scores).tolist()
        best = np.array(cv2.dnn.NMSBoxesBatched(boxes, scores, classes.tolist(), 0, _NMS_OVERLAP), int)
        return from_yolox(np.column_stack([corners, corners + sizes, rows[:, 4], class_scores, classes])[best], scale)

    def _letterbox(self, pixels: np.ndarray, scale: float) -> np.ndarray:
        height, width = (max(1, int(side * scale)) for side in pixels.shape[:2])
        image = np.full((*self._size, 3), _PADDING, np.float32)
        image[:height, :width] = cv2.resize(pixels, (width, height))
        if self._normalise:
            image = imagenet_normalised(image)
        return np.ascontiguousarray(image.transpose(2, 0, 1)[None], np.float32)
