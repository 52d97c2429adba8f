"""Importing this module enters LightTrack in boxmot's tables. boxmot loads the adapter when it is asked for."""

from typing import Any

from lighttrack_plugin.hosts.settings import NAME, search_space
from lighttrack_plugin.hosts.versions import require_host

require_host("boxmot", extra="boxmot")

from boxmot.motion.kalman_filters import noise  # noqa: E402
from boxmot.trackers import config, registry, specs  # noqa: E402

_ADAPTER = "lighttrack_plugin.hosts.boxmot.BoxmotLightTrack"
_host_load_schema = config.load_tracker_schema


def _load_schema(tracker_name: str) -> dict[str, Any]:
    """Stands in for the yaml file that boxmot keeps for each of its own trackers."""
    if tracker_name == NAME:
        return search_space() | {"variable_dt": {"default": False}}
    return _host_load_schema(tracker_name)


_capabilities = specs.TrackerCapabilities(specs.TrackerFamily.BOX, frozenset(specs.GeometryKind), accepts_frame=True)
registry.TRACKER_DEFINITIONS[NAME] = registry.TrackerDefinition(NAME, _ADAPTER, _capabilities)
registry.TRACKER_MAPPING[NAME] = _ADAPTER
registry.TRACKER_CLASS_SPECS[_ADAPTER] = specs.TrackerSpec(NAME)
config.load_tracker_schema = _load_schema
noise.KALMAN_TRACKER_NAMES |= {NAME}  # only these may be given `variable_dt`
