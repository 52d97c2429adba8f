"""A tracker's saved state: arrays and JSON in a safetensors file, which runs no code when it is read."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from lighttrack_plugin.core import tracks
from lighttrack_plugin.core.association import Association
from lighttrack_plugin.core.cadence import Cadence
from lighttrack_plugin.core.camera import Camera
from lighttrack_plugin.core.scene import Scene, ScoreScale
from lighttrack_plugin.models import tensor_file

FORMAT, VERSION = "lighttrack-state", 4

Snapshot = tuple[dict[str, Any], dict[str, np.ndarray]]


def snapshot(association: Association, camera: Camera) -> Snapshot:
    facts = {
        "version": VERSION,  # a pickled or copied tracker has no file header to tell it
        "score_sums": association.scale.sums,
        "scene": asdict(association.scene),
        "cadence": asdict(association.cadence),
        "frame_size": association.frame_size,
        "last_id": association.last_id,
        "last_serial": association.last_serial,
        "encoder": association.networks.spec.encoder_digest,
    }
    arrays: dict[str, np.ndarray] = {
        "table": association.table,
        "looks": association.looks,
        "ended_ids": association.ended_ids,
        "extent": association.extent,
        "camera_key": camera.key,
        "camera_corners": camera.corners,
    }
    return facts, {name: array.copy() for name, array in arrays.items()}


def restore(association: Association, camera: Camera, saved: Snapshot) -> None:
    facts, arrays = saved[0], {name: array.copy() for name, array in saved[1].items()}
    if "extent" not in arrays:  # version 1
        arrays["table"] = np.insert(arrays["table"], tracks.WITHHELD, 0, axis=0)
        arrays["extent"] = association.extent
    if "version" not in facts:  # before version 4
        arrays["table"] = np.insert(arrays["table"], [tracks.FORMER_CLASS] * 2, 0, axis=0)  # and SHRUNK
        arrays["table"][tracks.FORMER_CLASS] = arrays["table"][tracks.CLASS]
    if len(arrays["table"]) != tracks.ROWS:
        raise ValueError(f"the saved state has {len(arrays['table'])} values a track, not {tracks.ROWS}")
    association.scale, association.scene = ScoreScale(tuple(facts["score_sums"])), Scene(**facts["scene"])
    association.cadence = Cadence(**facts.get("cadence", {}))  # new in version 3
    size = facts["frame_size"]
    association.frame_size = (size[0], size[1]) if size else None
    association.last_id, association.last_serial = facts["last_id"], facts["last_serial"]
    association.table, association.looks = arrays["table"], arrays["looks"]
    association.ended_ids, association.extent = arrays["ended_ids"], arrays["extent"]
    camera.key, camera.corners = arrays["camera_key"], arrays["camera_corners"]
    if facts["encoder"] != association.networks.spec.encoder_digest:
        association.forget_looks()


def write(path: Path, facts: dict[str, Any], arrays: dict[str, np.ndarray]) -> None:
    tensor_file.write(path, FORMAT, VERSION, facts, arrays)


def read(path: Path) -> Snapshot:
    return tensor_file.read(path, FORMAT, VERSION)
