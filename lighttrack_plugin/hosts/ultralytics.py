"""LightTrack in ultralytics. Importing this module makes `tracker="lighttrack"` work."""

from pathlib import Path
from time import monotonic
from types import SimpleNamespace
from typing import Any

import numpy as np

import lighttrack_plugin  # its core is loaded only when a tracker is built
from lighttrack_plugin.core.config import OPTIONS
from lighttrack_plugin.hosts.settings import NAME, options_from, read_settings
from lighttrack_plugin.hosts.versions import require_host

require_host("ultralytics", extra="ultralytics")

from ultralytics.trackers import track as host  # noqa: E402

_host_check_yaml = host.check_yaml


class UltralyticsLightTrack:
    """The tracker as `ultralytics.trackers.track` drives it: one instance a stream."""

    # Read when no rows come back. An unconfirmed track makes the host hide the boxes, as on any other frame.
    tracked_stracks = (SimpleNamespace(is_activated=False),)

    def __init__(self, args: Any) -> None:
        self._options = options_from(vars(args))
        self._source_rate: float | None = None
        self._drops_frames = False
        self.reset()

    @classmethod
    def setup_predictor(cls, predictor: Any) -> None:
        """Read the file again, because the host overwrites its `device` or, in old releases, passes none."""
        options = {"device": str(predictor.device)} | read_settings(_find_settings(predictor.args.tracker))
        for tracker in predictor.trackers:
            tracker._options = options

    @classmethod
    def compute_frame_extras(cls, predictor: Any) -> None:
        """The host calls this before every batch, which lets each video and stream have its own frame rate."""
        source = predictor.dataset
        if source.mode == "stream" and hasattr(source, "buffer"):  # screen capture has no real frame rate
            for tracker, fps, length in zip(predictor.trackers, source.fps, source.frames, strict=False):
                tracker._follow(fps / source.vid_stride, drops_frames=length == np.inf and not source.buffer)
        else:
            predictor.trackers[0]._follow(source.fps / source.vid_stride if source.mode == "video" else None)

    def reset(self) -> None:
        self.core: lighttrack_plugin.LightTrack | None = None  # built at the first frame, when the frame rate is known
        self._seconds = self._last_call = 0.0

    def update(self, results: Any, img: np.ndarray | None = None, *_: Any, **__: Any) -> np.ndarray:
        """Rows for `Boxes` or `OBB`. The detector's features, which the host may also pass, are not used."""
        rate = self._options.get("frame_rate") or self._source_rate
        if self.core is None:
            self.core = lighttrack_plugin.LightTrack(**self._options | {"frame_rate": rate})
        step = 1 / rate if rate else self.core.config.frame_seconds
        # A live camera runs on while the detector works, and the host keeps only its newest frame.
        now = monotonic()
        frames = max(1, round((now - self._last_call) / step)) if self._drops_frames and self._last_call else 1
        seconds = self._seconds + frames * step
        dets = np.delete(results.data, -3, axis=1) if results.is_track else results.data
        rows = self.core.update(dets, img, timestamp=seconds if rate or self._drops_frames else None)
        self._seconds, self._last_call = seconds, now
        return rows.astype(np.float32)  # they go to the detector's device, and MPS has no float64

    @property
    def removed_stracks_frame(self) -> list[SimpleNamespace]:
        """The tracks that `ultralytics.solutions` may now forget."""
        return [SimpleNamespace(track_id=track_id) for track_id in self.core.ended_ids.tolist()] if self.core else []

    def _follow(self, rate: float | None, drops_frames: bool = False) -> None:
        slowest, fastest = OPTIONS["frame_rate"].limits or (0, np.inf)
        self._source_rate = rate if rate and slowest <= rate <= fastest else None  # some files report 0 or 90,000
        self._drops_frames = drops_frames and not self._options.get("frame_rate")


def _find_settings(file: Any, *args: Any, **kwargs: Any) -> Any:
    """The host's `check_yaml`, which also knows our name. A user's own lighttrack.yaml wins over ours."""
    if str(file) == NAME or (str(file) == f"{NAME}.yaml" and not Path(file).is_file()):
        return str(Path(__file__).with_name(f"{NAME}.yaml"))
    return _host_check_yaml(file, *args, **kwargs)


host.TRACKER_MAP[NAME] = UltralyticsLightTrack
host.check_yaml = _find_settings
