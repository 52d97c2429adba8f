"""The public tracker."""

import os
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from lighttrack_plugin.core import geometry, inputs, kalman, state, tracks
from lighttrack_plugin.core.association import Association, Embed
from lighttrack_plugin.core.camera import Camera
from lighttrack_plugin.core.config import Config
from lighttrack_plugin.core.detections import usable_rows
from lighttrack_plugin.models.runtime import load_networks
from lighttrack_plugin.models.weights import shipped_folder


class LightTrack:
    """An online multi-object tracker. Options are keywords; `Config` lists them.

    One instance follows one video and belongs to one thread at a time. Instances share their networks.
    """

    def __init__(self, **options: Any) -> None:
        self.config = Config.from_options(options)
        folder = Path(self.config.weights) if self.config.weights else shipped_folder(self.config.preset)
        self._networks = load_networks(folder, self.config.device, self.config.runtime)
        self.reset()

    def reset(self) -> None:
        """Forget everything, as for a new video. Ids count from 1 again."""
        self._association = Association(self.config, self._networks)
        self._camera = Camera()
        self._timestamp: float | None = None
        self._untimed_seconds = 0.0  # assumed to have passed since the last timestamp

    def update(
        self, dets: Any, frame: Any = None, *, embeddings: Any = None, timestamp: float | None = None
    ) -> np.ndarray:
        """Track one frame. A call that refuses its input leaves the tracker as it was.

        Args:
            dets: (N, 6) x1, y1, x2, y2, score, class, or (N, 7) cx, cy, w, h, angle in radians, score, class.
            frame: uint8 BGR, BGRA or grey, as an array or a tensor. Without it, boxes alone are used.
            embeddings: (N, D) from your own model, in place of the encoder's.
            timestamp: seconds, for streams that drop frames. Without it, 1 / `frame_rate` has passed.

        Returns:
            (M, 8) x1, y1, x2, y2, id, score, class, index into `dets`, in the order of ids.
            For rotated boxes, (M, 9): the detection's own five values, then the same four.
        """
        rows, frame = inputs.check_rows(dets), inputs.check_frame(frame)
        timestamp = inputs.check_timestamp(timestamp, self._timestamp)
        embed = self._embedder(frame, inputs.check_embeddings(embeddings, len(rows)))
        detections = self._association.admit(*usable_rows(rows, frame is not None))

        steadied = frame is not None and self.config.use_camera_motion
        warp = self._follow_picture(frame, detections.corners)
        timed = timestamp is not None or self.config.frame_rate is not None
        step = self._association.step(detections, self._advance_clock(timestamp), warp, steadied, embed, timed=timed)
        if step is None:
            return np.empty((0, rows.shape[1] + 2))
        shown = step.ids.argsort()[len(step.ids) - np.count_nonzero(step.ids) :]
        boxes = step.corners if rows.shape[1] == 6 else rows[detections.index, :5].T
        return np.concatenate([boxes, [step.ids, detections.scores, detections.classes, detections.index]]).T[shown]

    def hidden_tracks(self) -> np.ndarray:
        """(K, 7) x1, y1, x2, y2, id, class, seconds unseen: where the tracks without a detection should be now."""
        table = self._association.table
        table = table.compress((table[tracks.ID] > 0) & (table[tracks.UNSEEN] > 0), axis=1)
        corners = geometry.to_corners(tracks.motion(table)[kalman.POSITION, :, kalman.STEADY])
        return np.concatenate([corners, table[[tracks.ID, tracks.CLASS, tracks.UNSEEN]]]).T.copy()

    @property
    def ended_ids(self) -> np.ndarray:
        """The ids that ended for good in the last `update`."""
        return self._association.ended_ids.copy()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the options and all state. The weights are referred to, not included."""
        state.write(Path(path), *self.__getstate__())

    @classmethod
    def load(cls, path: str | os.PathLike[str], **options: Any) -> "LightTrack":
        """A tracker that continues where the saved one stopped. `options` override the saved, such as `device`."""
        facts, arrays = state.read(Path(path))
        tracker = cls.__new__(cls)
        try:
            tracker.__setstate__((facts | {"options": facts["options"] | options}, arrays))
        except KeyError as error:
            raise ValueError(f"{path} is damaged: it lacks {error}") from None
        return tracker

    def __getstate__(self) -> state.Snapshot:
        facts, arrays = state.snapshot(self._association, self._camera)
        return facts | {"options": asdict(self.config), "clock": [self._timestamp, self._untimed_seconds]}, arrays

    def __setstate__(self, snapshot: state.Snapshot) -> None:
        LightTrack.__init__(self, **snapshot[0]["options"])
        self._timestamp, self._untimed_seconds = snapshot[0]["clock"]
        state.restore(self._association, self._camera, snapshot)

    def _embedder(self, frame: Any, embeddings: np.ndarray | None) -> Embed | None:
        if not self.config.use_encoder or (frame is None and embeddings is None):
            return None
        spec = self._networks.spec
        size = spec.embedding_size if embeddings is None else embeddings.shape[1]
        expected = spec.embedding_size if spec.as_published else self._association.looks.shape[2] or size
        if embeddings is not None:
            if size != expected:
                raise ValueError(f"embeddings have {size} values, but this tracker's have {expected}")
            return lambda corners, index: embeddings[index]
        if size != expected:  # the caller's own embeddings fill the memory, and this frame came without them
            return None
        return lambda corners, index: _embed_visible(self._networks.embed, frame, corners, size)

    def _follow_picture(self, frame: Any, corners: np.ndarray) -> np.ndarray | None:
        """How the picture moved since the last frame, through the camera or a change of resolution."""
        if frame is None:
            self._camera.forget()  # the tracks follow the picture by themselves until frames come back
            return None
        before, size = self._association.frame_size, (frame.shape[1], frame.shape[0])
        self._association.frame_size = size
        resized = before is not None and before != size
        if resized:
            self._camera.forget()
        warp = self._camera.follow(frame, corners) if self.config.use_camera_motion else None
        return np.array([[size[0] / before[0], 0, 0], [0, size[1] / before[1], 0]]) if before and resized else warp

    def _advance_clock(self, timestamp: float | None) -> float:
        seconds = self.config.frame_seconds
        if timestamp is None:
            self._untimed_seconds += seconds
            return seconds
        # A repeated timestamp is a coarse clock more often than a frozen world, so it counts as one usual step.
        if self._timestamp is not None and timestamp - self._timestamp > self._untimed_seconds + 1e-6:
            seconds = round(min(timestamp - self._timestamp - self._untimed_seconds, 1e6), 9)
        self._untimed_seconds = self._untimed_seconds + seconds if timestamp == self._timestamp else 0.0
        self._timestamp = timestamp
        return seconds


def _embed_visible(
    embed: Callable[[Any, np.ndarray], np.ndarray], frame: Any, corners: np.ndarray, size: int
) -> np.ndarray:
    """A box with next to no pixels in the frame gets no embedding."""
    visible = geometry.intersection(corners, np.array([[0], [0], [frame.shape[1]], [frame.shape[0]]])) >= 4
    embeddings = np.zeros((len(visible), size), np.float32)
    if visible.any():
        embeddings[visible] = embed(frame, corners.T[visible])
    return embeddings
