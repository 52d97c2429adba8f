"""The flags that several commands share, and what they stand for."""

import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from lighttrack_plugin.core.config import OPTIONS

if TYPE_CHECKING:
    from lighttrack_plugin.media.detectors import DetectorSettings

_DETECTOR, _TRACKER, _FRAMES = "Detections", "LightTrack", "Frames"

Model = Annotated[
    Path | None,
    Option("--detector", help="A YOLO model that ultralytics loads, or a YOLOX ONNX file.", rich_help_panel=_DETECTOR),
]
DetectionsFile = Annotated[
    Path | None,
    Option(
        "--detections",
        help="A MOT detections file, a name in each sequence's det/, or a folder with a NAME.txt per source.",
        rich_help_panel=_DETECTOR,
    ),
]
Conf = Annotated[float, Option(min=0, max=1, help="Drop detections below this score.", rich_help_panel=_DETECTOR)]
Classes = Annotated[str, Option(help="Keep only these classes, such as 0 or 2,5,7.", rich_help_panel=_DETECTOR)]
ImageSize = Annotated[
    int | None, Option(min=32, max=8192, help="A YOLO model's input size.", rich_help_panel=_DETECTOR)
]
YoloxNormalise = Annotated[
    bool,
    Option(
        "--yolox-normalise",
        help="Feed YOLOX normalised RGB, as ByteTrack's checkpoints need, not raw BGR.",
        rich_help_panel=_DETECTOR,
    ),
]

Assignments = Annotated[
    list[str] | None,
    Option("--set", metavar="NAME=VALUE", help=f"Repeatable. Names: {', '.join(OPTIONS)}.", rich_help_panel=_TRACKER),
]
Settings = Annotated[Path | None, Option(help="A yaml file of options. Flags win over it.", rich_help_panel=_TRACKER)]
Weights = Annotated[Path | None, Option(help=OPTIONS["weights"].meaning, rich_help_panel=_TRACKER)]
Device = Annotated[
    str | None, Option(help=f"{OPTIONS['device'].meaning} A YOLO model follows it.", rich_help_panel=_TRACKER)
]

Frames = Annotated[
    str, Option(metavar="FIRST:LAST", help="Counted from 1, both included: 1:300, or 301:.", rich_help_panel=_FRAMES)
]
Stride = Annotated[int, Option(min=1, help="Take every Nth frame.", rich_help_panel=_FRAMES)]
FrameRate = Annotated[
    float | None,
    Option(min=0.01, max=10_000, help="Overrides the source's own. Images count as 30.", rich_help_panel=_FRAMES),
]

Mot20 = Annotated[bool, Option("--mot20", help="Also ignore boxes on non-motorised vehicles, as MOT20 does.")]
Json = Annotated[bool, Option("--json", help="Print the result as JSON.")]


def frame_range(text: str, stride: int) -> range:
    if match := re.fullmatch(r"(\d{0,12}):(\d{0,12})", text):
        numbers = range(int(match[1] or 1), int(match[2]) + 1 if match[2] else sys.maxsize, stride)
        if numbers and numbers.start >= 1:
            return numbers
    raise ValueError(f"--frames takes FIRST:LAST, counted from 1, such as 1:300 or 301:, not {text!r}")


def detector_settings(
    model: Path | None,
    file: Path | None,
    conf: float,
    classes: str,
    image_size: int | None,
    yolox_normalise: bool,
    options: dict[str, Any],
) -> "DetectorSettings":
    from lighttrack_plugin.media.detectors import DetectorSettings

    parts = classes.replace(",", " ").split()
    if not all(part.isdecimal() for part in parts):
        raise ValueError(f"--classes takes numbers, such as 0 or 2,5,7, not {classes!r}")
    model, file = (path.absolute() if path and path.exists() else path for path in (model, file))
    kept = tuple(sorted(map(int, parts)))
    return DetectorSettings(model, file, conf, kept, image_size, yolox_normalise, options.get("device", "cpu"))


def tracker_options(
    settings: Path | None, assignments: list[str] | None, weights: Path | None, device: str | None
) -> dict[str, Any]:
    from lighttrack_plugin.evaluation.trackers import parse_options
    from lighttrack_plugin.hosts.settings import read_settings

    flags = [f"{name}={value}" for name, value in {"weights": weights, "device": device}.items() if value]
    options = (read_settings(settings) if settings else {}) | parse_options([*(assignments or []), *flags])
    if options.get("weights"):  # a worker may have another working folder
        options["weights"] = str(Path(options["weights"]).absolute())
    return options
