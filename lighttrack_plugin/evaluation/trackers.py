"""LightTrack and its peers, by name and behind one call. Peers keep their shipped defaults."""

import logging
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from lighttrack_plugin.evaluation.reid import Embed, load_reid
from lighttrack_plugin.hosts.settings import options_from
from lighttrack_plugin.media.offline import require_offline
from lighttrack_plugin.media.sources import Frame, Source


class Tracker(NamedTuple):
    update: Callable[[np.ndarray, Frame], np.ndarray]  # (N, 6) -> (M, 8), as `LightTrack.update`
    needs_pixels: bool


@dataclass(frozen=True)
class Lineup:
    """Builds trackers by name: `lighttrack`, `lighttrack+use_encoder=false`, `ul:botsort`, `bm:botsort+reid`.

    A peer without a prefix is ultralytics' if that has it, else boxmot's.
    """

    options: Mapping[str, Any] = field(default_factory=dict)  # LightTrack's
    reid_models: Mapping[str, Path] = field(default_factory=dict)  # by what follows a peer's `+`

    def build(self, name: str, source: Source) -> Tracker:
        kind, *changes = name.split("+")
        if kind == "lighttrack":
            return _lighttrack({**self.options, **parse_options(changes)}, source)
        embed = None
        if changes:
            if (suffix := "+".join(changes)) not in self.reid_models:
                raise ValueError(f"{name}: no model for +{suffix}; a peer takes +reid, with --reid FILE")
            if source.read is None:
                raise ValueError(f"{name} needs frames, and {source.label} has none")
            embed = load_reid(self.reid_models[suffix])
        host, _, peer = kind.rpartition(":")
        if not host:
            in_ultralytics = find_spec("ultralytics") and peer in _ultralytics_trackers()
            host = "ul" if in_ultralytics or not find_spec("boxmot") else "bm"
        if host not in ("ul", "bm"):
            raise ValueError(f"{name}: the prefix is ul: for ultralytics or bm: for boxmot")
        if host == "ul":
            return _ultralytics(peer, embed, source)
        return boxmot_tracker(peer, embed, source.read is not None)


def parse_options(assignments: list[str]) -> dict[str, Any]:
    """LightTrack's options from `name=value` texts, checked."""
    if wrong := [text for text in assignments if "=" not in text]:
        raise ValueError(f"expected name=value, not {wrong[0]!r}")
    pairs = (text.split("=", 1) for text in assignments)
    return options_from({name.strip().replace("-", "_"): value.strip() for name, value in pairs})


def as_tracks(number: int, rows: np.ndarray) -> np.ndarray:
    """One frame's output as (M, 8) frame, id, x1, y1, x2, y2, score, class."""
    rows = np.asarray(rows, float).reshape(-1, 8)
    return np.column_stack([np.full(len(rows), number), rows[:, [4, 0, 1, 2, 3, 5, 6]]])


def _lighttrack(options: Mapping[str, Any], source: Source) -> Tracker:
    from lighttrack_plugin.core.tracker import LightTrack

    rate = source.update_rate if source.timed else None
    tracker = LightTrack(**{**options, "frame_rate": options.get("frame_rate") or rate})
    return Tracker(lambda boxes, frame: tracker.update(boxes, frame.pixels, timestamp=frame.timestamp), True)


def _ultralytics_trackers() -> dict[str, Any]:
    """The built-in ones, by the settings files that ship with them."""
    classes = require_offline("ultralytics.trackers.track", "ultralytics").TRACKER_MAP
    from ultralytics.utils import ROOT

    return {path.stem: (classes[path.stem], path) for path in sorted(ROOT.glob("cfg/trackers/*.yaml"))}


def _ultralytics(peer: str, embed: Embed | None, source: Source) -> Tracker:
    if peer not in (known := _ultralytics_trackers()):
        raise ValueError(f"ultralytics has no tracker {peer!r}; it has {', '.join(known)}")
    from ultralytics.engine.results import Boxes
    from ultralytics.utils import YAML, IterableSimpleNamespace

    kind, path = known[peer]
    settings = YAML.load(path) | {"device": "cpu"}
    if embed:
        if "with_reid" not in settings:
            raise ValueError(f"ul:{peer} has no use for a ReID model")
        settings |= {"with_reid": True, "model": "auto"}  # `auto` takes the embeddings that it is given
    tracker = kind(args=IterableSimpleNamespace(**settings))
    # Unlike the others, the host's own tracker reads the time step, the picture's edges and its colours.
    own, has_frames = peer == "ultralytics-tracker", source.read is not None
    if own and not (has_frames or source.sequence):
        raise ValueError(f"ul:{peer} needs the frames' size: give frames, or a MOT folder with seqinfo.ini")
    step = {"dt": 1 / source.update_rate} if own else {}
    stated_size = (source.sequence.height, source.sequence.width) if source.sequence else (1, 1)

    def update(boxes: np.ndarray, frame: Frame) -> np.ndarray:
        found = Boxes(boxes.astype(np.float32), stated_size if frame.pixels is None else frame.pixels.shape[:2])
        return tracker.update(found, frame.pixels, feats=_embed(embed, boxes, frame), **step)

    return Tracker(update, has_frames and (own or embed is not None or settings.get("gmc_method", "none") != "none"))


def boxmot_tracker(peer: str, embed: Embed | None, has_frames: bool) -> Tracker:
    definitions = require_offline("boxmot.trackers.registry", "boxmot").TRACKER_DEFINITIONS
    import torch
    from boxmot.structures import Boxes, Detections
    from boxmot.trackers.config import load_tracker_config
    from boxmot.trackers.factory import create_tracker
    from boxmot.trackers.specs import TrackerSpec

    logging.getLogger("boxmot").addFilter(_is_warning)  # it announces every tracker, and resets its logger's level
    known = [name for name, entry in definitions.items() if not entry.capabilities.requires_masks]
    if peer not in known:
        raise ValueError(f"boxmot has no box tracker {peer!r}; it has {', '.join(known)}")
    abilities = definitions[peer].capabilities
    if embed and not abilities.accepts_embeddings:
        raise ValueError(f"bm:{peer} has no use for a ReID model")
    if not embed and abilities.requires_embeddings:  # left alone, boxmot would download one
        raise ValueError(f"bm:{peer} needs a ReID model: ask for bm:{peer}+reid, with --reid FILE")
    changes: dict[str, Any] = {"use_embeddings": embed is not None}
    defaults = load_tracker_config(definitions[peer].config_name or peer, None, {})
    if not has_frames:
        changes |= {"use_cmc": False} if "use_cmc" in defaults else {"cmc_off": True, "cmc_method": None}
    tracker = create_tracker(TrackerSpec(peer, options=tuple(sorted(i for i in changes.items() if i[0] in defaults))))
    if tracker.requirements.frame and not has_frames:
        raise ValueError(f"bm:{peer} needs frames, and this source has none")

    def update(boxes: np.ndarray, frame: Frame) -> np.ndarray:
        if (embeddings := _embed(embed, boxes, frame)) is None:
            return tracker.update(boxes.astype(np.float32), frame.pixels)
        corners, scores, embeddings = (
            torch.tensor(part, dtype=torch.float32) for part in (boxes[:, :4], boxes[:, 4], embeddings)
        )
        classes = torch.tensor(boxes[:, 5], dtype=torch.int64)
        given = Detections(Boxes(corners), scores, classes, str(frame.number), embeddings=embeddings)
        found = tracker.update(given, frame.pixels)
        columns = found.geometry.values, found.track_ids, found.scores, found.class_ids, found.detection_indices
        return np.column_stack([column.numpy() for column in columns])

    return Tracker(update, embed is not None or tracker.requirements.frame)


def _is_warning(record: logging.LogRecord) -> bool:
    return record.levelno >= logging.WARNING


def _embed(embed: Embed | None, boxes: np.ndarray, frame: Frame) -> Any:
    return embed(boxes[:, :4], frame.pixels) if embed and len(boxes) and frame.pixels is not None else None
