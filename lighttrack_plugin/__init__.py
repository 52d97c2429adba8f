"""LightTrack: multi-object tracking with learned re-identification."""

# The start-up hook imports this file in every interpreter, so even `typing` waits until it is needed.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from lighttrack_plugin.core.gaps import fill_gaps
    from lighttrack_plugin.core.tracker import LightTrack
    from lighttrack_plugin.hosts.registration import register
    from lighttrack_plugin.hosts.yolox import from_yolox

__all__ = ["LightTrack", "fill_gaps", "from_yolox", "register"]

_HOMES = {
    "LightTrack": "core.tracker",
    "fill_gaps": "core.gaps",
    "from_yolox": "hosts.yolox",
    "register": "hosts.registration",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from importlib import import_module

    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
