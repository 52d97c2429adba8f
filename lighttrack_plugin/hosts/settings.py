"""The settings file: a flat yaml of options, with an optional `tracker_type: lighttrack`."""

import difflib
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

import yaml

from lighttrack_plugin.core.config import OPTIONS, Config

NAME = "lighttrack"

# Keys of ByteTrack and BoT-SORT that have a counterpart. Their values don't carry over, so none is converted.
_COUNTERPARTS = {
    "track_low_thresh": "min_score",
    "new_track_thresh": "start_score",
    "track_buffer": "lost_seconds",
    "match_thresh": "match_confidence",
    "gmc_method": "use_camera_motion",
    "with_reid": "use_encoder",
    "model": "weights",
}
_TRUTH = yaml.constructor.SafeConstructor.bool_values


def read_settings(path: str | PathLike[str]) -> dict[str, Any]:
    """The checked options of a settings file, ready for `LightTrack(**options)`."""
    try:
        with Path(path).open("rb") as file:
            return options_from(_texts(yaml.compose(file, yaml.CSafeLoader)))  # the pure Python one refuses tabs
    except yaml.reader.ReaderError as error:
        raise ValueError(f"{path} is not UTF-8 text (see position {error.position}); save it as UTF-8") from None
    except (yaml.YAMLError, TypeError, ValueError) as error:
        raise ValueError(f"{path}: {error}") from None


def options_from(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Checked options from a settings file's keys and values, which may still be text."""
    settings = dict(settings)
    if (tracker_type := settings.pop("tracker_type", NAME)) != NAME:
        raise ValueError(f"tracker_type must be {NAME}, not {tracker_type!r}")
    if unknown := [_with_hint(key) for key in settings if key not in OPTIONS]:
        raise ValueError(f"drop these keys, which are not LightTrack options: {', '.join(unknown)}")
    options = {name: _typed(name, value) for name, value in settings.items()}
    Config.from_options(options)
    return options


def search_space() -> dict[str, dict[str, Any]]:
    """What a tuner should vary, in the form that boxmot and Roboflow trackers share."""
    return {
        name: {"type": "uniform", "default": getattr(Config, name), "range": list(option.search)}
        for name, option in OPTIONS.items()
        if option.search
    }


def without_defaults(options: Mapping[str, Any]) -> dict[str, Any]:
    """Hosts fill in our defaults as if the user had typed them, which would override a preset."""
    return {name: value for name, value in options.items() if name not in OPTIONS or value != getattr(Config, name)}


def _texts(root: yaml.Node | None) -> dict[str, str]:
    """Values as they were typed: yaml's own guesses would read 1e-2 as text and 010 as 8."""
    if root is None:
        return {}
    if not isinstance(root, yaml.MappingNode):
        raise ValueError("expected lines of the form `option: value`")
    texts: dict[str, str] = {}
    for key, value in root.value:
        line = key.start_mark.line + 1
        if not (isinstance(key, yaml.ScalarNode) and isinstance(value, yaml.ScalarNode)):
            raise ValueError(f"line {line}: expected `option: value` with one plain value")
        if texts.setdefault(key.value, value.value) != value.value:
            raise ValueError(f"line {line}: {key.value} is set twice, to {texts[key.value]} and {value.value}")
    return texts


def _typed(name: str, value: Any) -> Any:
    """Text as the option's type. What does not convert is left for Config to refuse."""
    if not isinstance(value, str):
        return value
    if value.lower() in ("", "~", "null", "none"):
        return None
    if OPTIONS[name].kind is bool:
        return _TRUTH.get(value.lower(), value)
    try:
        return OPTIONS[name].kind(value)
    except ValueError:
        return value


def _with_hint(key: str) -> str:
    if key in _COUNTERPARTS:
        return f"{key} (see {_COUNTERPARTS[key]})"
    nearest = difflib.get_close_matches(str(key).lower(), [*OPTIONS, "tracker_type"], n=1, cutoff=0.7)
    return f"{key} (did you mean {nearest[0]}?)" if nearest else str(key)
