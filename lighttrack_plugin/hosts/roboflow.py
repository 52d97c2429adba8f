"""LightTrack on `supervision.Detections`. Importing this module adds it to Roboflow's `trackers` command."""

from inspect import Parameter, Signature
from typing import Any

import numpy as np

import lighttrack_plugin  # its core is loaded only when a tracker is built
from lighttrack_plugin.core.config import OPTIONS, Config
from lighttrack_plugin.hosts.settings import NAME, search_space, without_defaults
from lighttrack_plugin.hosts.versions import require_host

require_host("trackers", extra="roboflow")

import supervision as sv  # noqa: E402
from trackers.core.base import BaseTracker, ParameterInfo  # noqa: E402


class SupervisionLightTrack(BaseTracker):
    """Takes LightTrack's options as keywords."""

    tracker_id = NAME
    search_space = search_space()

    def __init__(self, **options: Any) -> None:
        self.core = lighttrack_plugin.LightTrack(**without_defaults(options))
        self.reset()

    # The host's tuner looks for the options and their defaults in the signature.
    __init__.__signature__ = Signature(  # type: ignore[attr-defined]
        [Parameter("self", Parameter.POSITIONAL_ONLY)]
        + [Parameter(name, Parameter.KEYWORD_ONLY, default=getattr(Config, name)) for name in OPTIONS]
    )

    def update(
        self, detections: sv.Detections, frame: np.ndarray | None = None, timestamp: float | None = None
    ) -> sv.Detections:
        """The detections that belong to a track, with its `tracker_id` and box, and all their other fields."""
        dets = np.empty((len(detections), 6))
        dets[:, :4] = detections.xyxy
        dets[:, 4] = 1 if detections.confidence is None else detections.confidence
        dets[:, 5] = 0 if detections.class_id is None else detections.class_id
        self._rows = rows = self.core.update(dets, frame, timestamp=timestamp)
        tracked: Any = detections[rows[:, 7].astype(int)]
        tracked.xyxy, tracked.tracker_id = rows[:, :4].astype(np.float32), rows[:, 4].astype(int)
        return tracked

    def reset(self) -> None:
        self.core.reset()
        self._rows = np.empty((0, 8))

    @property
    def tracked_objects(self) -> sv.Detections:
        """Every living track: those of the last frame, then the hidden ones at their predicted boxes."""
        rows = np.vstack([self._rows[:, :5], self.core.hidden_tracks()[:, :5]])
        return sv.Detections(rows[:, :4].astype(np.float32), tracker_id=rows[:, 4].astype(int))


# The command's flags. Left to itself the host would look for their types and help in annotations and a docstring.
BaseTracker._registry[NAME].parameters.update(
    {name: ParameterInfo(option.kind, getattr(Config, name), option.meaning) for name, option in OPTIONS.items()}
)
