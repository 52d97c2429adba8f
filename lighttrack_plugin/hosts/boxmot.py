"""LightTrack as a boxmot tracker."""

from collections import defaultdict
from itertools import count
from typing import Any

import numpy as np

from lighttrack_plugin import LightTrack
from lighttrack_plugin.hosts.settings import without_defaults
from lighttrack_plugin.hosts.versions import require_host

require_host("boxmot", extra="boxmot")

import click  # noqa: E402
from boxmot.structures import Frame  # noqa: E402
from boxmot.trackers.box.base import BoxTracker  # noqa: E402

_HOST_OPTIONS = ("is_obb", "per_class", "class_ids", "class_names", "variable_dt", "kf_time_unit", "kf_reference_dt_s")


class BoxmotLightTrack(BoxTracker):
    """Takes LightTrack's options, and boxmot's own for geometry, classes and timing.

    `create_tracker` refuses `weights` and `device`, so they are also `lighttrack_weights` and `lighttrack_device`.
    """

    supports_variable_dt = True
    _requires_frame = True

    def __init__(self, **options: Any) -> None:
        super().__init__(**{name: options.pop(name) for name in _HOST_OPTIONS if name in options})
        options = {name.removeprefix("lighttrack_"): value for name, value in options.items()}
        self._follows_timestamps = self.variable_dt or options.get("frame_rate") is None
        self._options = without_defaults(_command_line_device() | options)
        self.core = LightTrack(**self._options)
        self.reset()

    def reset(self) -> None:
        super().reset()
        self.core.reset()
        self._timestamp: float | None = None
        # With `per_class` each class has a core of its own, whose ids are mapped into one series.
        self._class_cores: dict[int, LightTrack] = {}
        self._class_track_ids: dict[int, dict[int, int]] = defaultdict(dict)
        self._new_ids = count(1)

    def update(self, detections: Any, frame: Any = None, *, timestamp_s: float | None = None) -> Any:
        # Timestamps are the only word that boxmot gives of the frame rate, so they count even without `variable_dt`.
        timestamp = frame.timestamp_s if timestamp_s is None and isinstance(frame, Frame) else timestamp_s
        self._timestamp = timestamp if self._follows_timestamps else None
        if self._is_plain(detections, frame):  # the core checks these itself, and the host's checks take longer
            return self.core.update(detections, frame, timestamp=self._timestamp)
        # Pipelines send pixels only to a tracker that requires them, but this one can also do without.
        self._requires_frame = frame is not None
        try:
            return super().update(detections, frame, timestamp_s=timestamp_s)
        finally:
            self._requires_frame = True

    def _is_plain(self, detections: Any, frame: Any) -> bool:
        """Arrays of upright boxes and pixels, with none of the host's own modes switched on."""
        arrays = isinstance(detections, np.ndarray) and detections.shape[1:] == (6,) and not isinstance(frame, Frame)
        return arrays and not (self.is_obb or self.per_class or self.variable_dt) and self.class_ids is None

    def _track_detections(self, dets: np.ndarray, img: np.ndarray | None, embs: Any, masks: Any) -> np.ndarray:
        rows = self.core.update(dets, img, timestamp=self._timestamp)
        self._forget(self.core.ended_ids.tolist())
        return rows

    def _track_per_class(self, dets: np.ndarray, img: np.ndarray | None, embs: Any, masks: Any) -> np.ndarray:
        """Replaces the host's loop, which skips an undetected class, so that its hidden tracks would not age."""
        for new_class in sorted(set(dets[:, -1].astype(int).tolist()) - self._class_cores.keys()):
            self._class_cores[new_class] = LightTrack(**self._options)
        parts = [self._empty_output()]
        for class_id, core in self._class_cores.items():
            own, ids = np.flatnonzero(dets[:, -1] == class_id), self._class_track_ids[class_id]
            rows = core.update(dets[own], img if len(own) or ids else None, timestamp=self._timestamp)
            for row in rows:
                row[-4] = ids.get(int(row[-4])) or ids.setdefault(int(row[-4]), next(self._new_ids))
            rows[:, -1] = own[rows[:, -1].astype(int)]
            self._forget([ids.pop(ended) for ended in core.ended_ids.tolist() if ended in ids])
            parts.append(rows)
        return np.vstack(parts)

    def _forget(self, ended_ids: list[int]) -> None:
        """The host keeps every id's last rotated box, and would do so for ever."""
        for track_id in ended_ids:
            self._obb_output_by_track_id.pop(track_id, None)

    @staticmethod
    def _frame_to_bgr(frame: Any) -> np.ndarray:
        """A view of the host's RGB planes, where its own conversion copies the frame."""
        return frame if isinstance(frame, np.ndarray) else frame.image.numpy()[::-1].transpose(1, 2, 0)


def _command_line_device() -> dict[str, str]:
    """`boxmot track --device`, which the host hands to its detector but not to a tracker."""
    context = click.get_current_context(silent=True)
    if context is None or getattr(context.command.callback, "__module__", "") != "boxmot.engine.commands.track":
        return {}
    device = context.params["device"] or "cpu"
    return {"device": "cuda" if device[0].isdigit() else device}  # given numbers, the host hides the other cards
