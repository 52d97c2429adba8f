"""Adding the tracker to each host at the moment that the host is imported.

No host has an entry point for trackers, so `lighttrack_plugin.pth` calls `register` whenever Python starts.
This file therefore loads nothing that a bare interpreter has not loaded already.
"""

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from types import ModuleType
    from typing import Any

# A host's module, and the module of ours whose import adds the tracker to it.
_ADAPTERS = {
    "ultralytics.trackers.track": "lighttrack_plugin.hosts.ultralytics",
    "boxmot.trackers": "lighttrack_plugin.hosts.boxmot_registry",
    "trackers.core.base": "lighttrack_plugin.hosts.roboflow",
}


def register() -> None:
    """Make `lighttrack` a tracker name in every host, whether that is imported before or after this call."""
    if _HostWatcher not in sys.meta_path:
        sys.meta_path.insert(0, _HostWatcher)
    for host_module in _ADAPTERS:
        if host_module in sys.modules:
            _load_adapter(host_module)


def _load_adapter(host_module: str) -> None:
    try:
        __import__(_ADAPTERS[host_module])
    except Exception as error:  # the host's own trackers must go on working
        import warnings

        host = host_module.partition(".")[0]
        warnings.warn(f"lighttrack could not be added to {host}: {error}", RuntimeWarning, stacklevel=2)


class _HostWatcher:
    """An import finder that lets the others find a host's module, and then wraps its loader."""

    @classmethod
    def find_spec(cls, name: str, path: "Any" = None, target: "ModuleType | None" = None) -> "ModuleSpec | None":
        if name not in _ADAPTERS:
            return None
        for finder in sys.meta_path[sys.meta_path.index(cls) + 1 :]:
            if hasattr(finder, "find_spec") and (spec := finder.find_spec(name, path, target)):
                spec.loader = spec.loader and _LoaderThenAdapter(spec.loader)  # type: ignore[assignment]
                return spec
        return None


class _LoaderThenAdapter:
    def __init__(self, loader: "Any") -> None:
        self._loader = loader

    def __getattr__(self, name: str) -> "Any":
        return getattr(self._loader, name)

    def exec_module(self, module: "Any") -> None:
        module.__loader__ = module.__spec__.loader = self._loader
        self._loader.exec_module(module)
        _load_adapter(module.__name__)
