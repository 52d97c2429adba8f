"""Running the real tracker over a clip."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from lighttrack_plugin.core.association import Association, Step
from lighttrack_plugin.core.config import Config
from lighttrack_plugin.core.detections import usable_rows
from lighttrack_plugin.models.runtime import Networks
from lighttrack_plugin.training.clips import Clip
from lighttrack_plugin.training.recordings import frame_slices


def replay(clip: Clip, networks: Networks, options: Mapping[str, Any]) -> Iterator[tuple[np.ndarray, Step]]:
    """Each frame's step, with its detections' rows in the clip."""
    config = Config.from_options({"frame_rate": clip.frame_rate, "embed_all": clip.embed_all, **options})
    association = Association(config, networks)
    association.frame_size = clip.frame_size
    boxes = clip.boxes
    rows = np.column_stack([boxes.corners, boxes.scores, np.zeros(len(boxes.scores))])
    warps: Any = [None] * len(clip.numbers)
    if clip.camera is not None:
        warps[1:] = (clip.camera[1:] @ np.linalg.inv(clip.camera[:-1]))[:, :2]
    for part, warp in zip(frame_slices(boxes.frames, clip.numbers), warps, strict=True):
        embeddings = boxes.embeddings[part] if config.use_encoder and boxes.embeddings is not None else None
        embed = None if embeddings is None else lambda corners, index, given=embeddings: given[index]
        detections = association.admit(*usable_rows(rows[part], False))
        if step := association.step(detections, 1 / clip.frame_rate, warp, clip.steadied, embed):
            yield part.start + detections.index, step


def tracked_rows(clip: Clip, networks: Networks, options: Mapping[str, Any]) -> np.ndarray:
    """(N, 8) frame, id, x1, y1, x2, y2, score, class."""
    parts = [np.empty((0, 8))]
    for rows, step in replay(clip, networks, options):
        found = step.detections
        parts.append(np.vstack([clip.boxes.frames[rows], step.ids, step.corners, found.scores, found.classes]).T)
    tracked = np.concatenate(parts)
    return tracked[tracked[:, 1] > 0]
