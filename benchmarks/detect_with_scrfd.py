"""Add det/scrfd.txt to the first halves of MOTChallenge folders: whole-body boxes by a detector that is new to them.

python benchmarks/detect_with_scrfd.py scrfd_person_2.5g.onnx runs/mot
"""

from pathlib import Path
from typing import Any

import cv2
import numpy as np
import typer

from lighttrack_plugin.media.mot_files import write_detections
from lighttrack_plugin.media.sequence import Sequence, sequence_folders
from lighttrack_plugin.models.onnx_runtime import open_session

LONG_SIDE, STRIDES = 960, (8, 16, 32, 64, 128)
MIN_SCORE, NMS_IOU = 0.2, 0.5


def detect(session: Any, frame: np.ndarray) -> np.ndarray:
    """(N, 6) x1, y1, x2, y2, score, class."""
    scale = LONG_SIDE / max(frame.shape)
    small = cv2.resize(frame, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR)
    small = np.pad(small, [(0, -small.shape[0] % 32), (0, -small.shape[1] % 32), (0, 0)])
    pixels = cv2.dnn.blobFromImage(small, 1 / 128, mean=(127.5,) * 3, swapRB=True)
    outputs, parts = session.run(None, {session.get_inputs()[0].name: pixels}), []
    for stride, scores, reaches in zip(STRIDES, outputs[:5], outputs[5:10], strict=True):
        cells = np.flatnonzero(scores >= MIN_SCORE)
        y, x = np.divmod(cells, -(-small.shape[1] // stride))
        corners = (np.column_stack([x, y, x, y]) + reaches.reshape(-1, 4)[cells] * (-1, -1, 1, 1)) * stride / scale
        parts.append(np.column_stack([corners, scores.ravel()[cells], np.zeros(len(cells))]))
    rows = np.concatenate(parts)
    sized = np.hstack([rows[:, :2], rows[:, 2:4] - rows[:, :2]])
    return rows[np.array(cv2.dnn.NMSBoxes(sized, rows[:, 4], 0, NMS_IOU), int)]


def main(model: Path, sequences: Path) -> None:
    session = open_session(model, threads=0)
    for sequence in map(Sequence.open, sequence_folders(sequences)):
        frames = sequence.first_half().frames()
        rows = [np.insert(detect(session, frame), 0, number, axis=1) for number, frame in frames]
        write_detections(sequence.path / "det/scrfd.txt", np.concatenate(rows))


if __name__ == "__main__":
    typer.run(main)
