"""Every option once: its type, default, range and meaning. Hosts, flags and docs derive from here."""

import difflib
import os
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from numbers import Real
from typing import Any

ASSUMED_FRAME_RATE = 30.0


@dataclass(frozen=True)
class Option:
    """What a value must be. `None` is allowed where it is the default."""

    kind: type
    meaning: str
    limits: tuple[float, float] | None = None
    choices: tuple[str, ...] = ()
    search: tuple[float, float] | None = None  # where a tuner should look


def _option(default: Any, kind: type, meaning: str, **rules: Any) -> Any:
    return field(default=default, metadata={"option": Option(kind, meaning, **rules)})


@dataclass(frozen=True)
class Config:
    """A tracker's options. Build it with `from_options`, which checks them and applies the preset."""

    frame_rate: float | None = _option(
        None,
        float,
        "Calls to `update` per second of video. Unset: 30, but wary of skipped frames where objects move far.",
        limits=(0.01, 10_000),
    )
    preset: str = _option(
        "default", str, "`paper` runs LightTrack-ReID as published, with its own weights.", choices=("default", "paper")
    )
    weights: str | None = _option(None, str, "A folder written by `lighttrack train`. Unset: the shipped weights.")
    device: str = _option("cpu", str, "Where the networks run: `cpu`, `cuda`, `cuda:N` or `mps`.")
    runtime: str = _option(
        "auto", str, "`auto` is ONNX Runtime on CPU if installed, else PyTorch.", choices=("auto", "onnx", "torch")
    )
    min_score: float | None = _option(
        None, float, "Ignore detections below this score. Unset: a tenth of the detector's best scores.", limits=(0, 1)
    )
    start_score: float | None = _option(
        None,
        float,
        "Give an id at once from this score, and never below it. Unset: the scorer decides.",
        limits=(0, 1),
    )
    report_confidence: float = _option(
        0.2,
        float,
        "How sure the scorer must be that a box is real and will keep its id. Higher: fewer false boxes, more misses.",
        limits=(0, 1),
        search=(0.1, 0.5),
    )
    id_confidence: float = _option(
        0.75,
        float,
        "How sure the scorer must be of an id to show it again after a break. Higher: fewer switches, more misses.",
        limits=(0, 1),
        search=(0.3, 0.9),
    )
    match_confidence: float = _option(
        0.43,
        float,
        "How sure the scorer must be of a match. Higher: fewer stolen ids, more broken tracks.",
        limits=(0, 1),
        search=(0.2, 0.6),
    )
    lost_seconds: float = _option(
        3.0, float, "How long a hidden track can be found again by its motion.", limits=(0, 3600), search=(0.5, 6)
    )
    memory_seconds: float = _option(
        15.0,
        float,
        "How long a hidden track can be found again by its looks. Higher: more returns, more mix-ups.",
        limits=(0, 3600),
        search=(3, 30),
    )
    embed_all: bool = _option(False, bool, "Embed every detection, not only those in doubt. Much slower.")
    use_camera_motion: bool = _option(True, bool, "Compensate for camera motion when frames are given.")
    use_encoder: bool = _option(True, bool, "Use appearance (LAE).")
    use_scorer: bool = _option(True, bool, "Score pairs with the transformer (TBSS). Off: overlap and cosine.")
    use_memory: bool = _option(True, bool, "Remember ten views and the clean ones (CMOH). Off: a moving average.")
    use_weighting: bool = _option(True, bool, "Weight the score against overlap by occlusion (ASW). Off: equally.")

    @property
    def frame_seconds(self) -> float:
        return 1 / (self.frame_rate or ASSUMED_FRAME_RATE)

    @classmethod
    def from_options(cls, options: Mapping[str, Any]) -> "Config":
        checked = {name: _checked(name, value) for name, value in options.items()}
        return cls(**(PAPER_PRESET if checked.get("preset") == "paper" else {}) | checked)


OPTIONS: dict[str, Option] = {entry.name: entry.metadata["option"] for entry in fields(Config)}

# The paper leaves its thresholds and lifetimes open; these were chosen on the training split.
PAPER_PRESET: dict[str, Any] = {
    "min_score": 0.5,
    "start_score": 0.5,
    "match_confidence": 0.5,
    "lost_seconds": 1.0,
    "memory_seconds": 0.0,
    "embed_all": True,
}


def _checked(name: str, value: Any) -> Any:
    if name not in OPTIONS:
        nearest = difflib.get_close_matches(str(name), OPTIONS, n=1, cutoff=0)[0]
        raise TypeError(f"unknown option {name!r}; did you mean {nearest!r}?")
    option = OPTIONS[name]
    if value is None and getattr(Config, name) is None:
        return None
    if isinstance(value, os.PathLike) or (name == "device" and type(value).__name__ == "device"):
        value = str(value)
    if option.kind is float and isinstance(value, Real) and not isinstance(value, bool):
        value = float(value)
    if not isinstance(value, option.kind):
        wanted = {float: "a number", bool: "true or false", str: "text"}[option.kind]
        raise TypeError(f"{name} must be {wanted}, not {value!r}")
    if option.limits and isinstance(value, float) and not option.limits[0] <= value <= option.limits[1]:
        raise ValueError(f"{name} must lie between {option.limits[0]:g} and {option.limits[1]:g}, not {value!r}")
    if option.choices and value not in option.choices:
        raise ValueError(f"{name} must be one of {', '.join(option.choices)}, not {value!r}")
    return value
