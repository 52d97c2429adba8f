"""The flags that several commands share, and what they stand for."""

import dataclasses
import functools
import inspect
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from lighttrack_plugin.core.config import OPTIONS

if TYPE_CHECKING:
    from lighttrack_plugin.media.detectors import DetectorSettings

_detector = functools.partial(Option, rich_help_panel="Detections")
_tracker = functools.partial(Option, rich_help_panel="LightTrack")
_frames = functools.partial(Option, rich_help_panel="Frames")

Frames = Annotated[str, _frames(metavar="FIRST:LAST", help="Counted from 1, both included: 1:300, or 301:.")]
Stride = Annotated[int, _frames(min=1, help="Take every Nth frame.")]
Mot20 = Annotated[bool, Option("--mot20", help="Also ignore boxes on non-motorised vehicles, as MOT20 does.")]
Json = Annotated[bool, Option("--json", help="Print the result as JSON.")]


@dataclasses.dataclass(frozen=True)
class Inputs:
    """What `track` and `compare` feed a tracker. `taking_inputs` turns each field into a flag."""

    detector: Annotated[Path | None, _detector(help="A YOLO model that ultralytics loads, or a YOLOX ONNX file.")] = (
        None
    )
    detections: Annotated[
        Path | None,
        _detector(
            help="A MOT detections file, a name in each sequence's det/, or a folder with a NAME.txt per source."
        ),
    ] = None
    conf: Annotated[float, _detector(min=0, max=1, help="Drop detections below this score.")] = 0.1
    classes: Annotated[str, _detector(help="Keep only these classes, such as 0 or 2,5,7.")] = ""
    image_size: Annotated[int | None, _detector(min=32, max=8192, help="A YOLO model's input size.")] = None
    yolox_normalise: Annotated[
        bool, _detector("--yolox-normalise", help="Feed YOLOX normalised RGB, as ByteTrack's checkpoints need.")
    ] = False
    assignments: Annotated[
        list[str] | None, _tracker("--set", metavar="NAME=VALUE", help=f"Repeatable. Names: {', '.join(OPTIONS)}.")
    ] = None
    settings: Annotated[Path | None, _tracker(help="A yaml file of options. Flags win over it.")] = None
    weights: Annotated[Path | None, _tracker(help=OPTIONS["weights"].meaning)] = None
    device: Annotated[str | None, _tracker(help=f"{OPTIONS['device'].meaning} A YOLO model follows it.")] = None
    frames: Frames = ":"
    stride: Stride = 1
    frame_rate: Annotated[
        float | None, _frames(min=0.01, max=10_000, help="Overrides the source's own. Images count as 30.")
    ] = None

    @property
    def numbers(self) -> range:
        return frame_range(self.frames, self.stride)

    @functools.cached_property
    def options(self) -> dict[str, Any]:
        from lighttrack_plugin.evaluation.trackers import parse_options
        from lighttrack_plugin.hosts.settings import read_settings

        flags = [f"{name}={value}" for name, value in (("weights", self.weights), ("device", self.device)) if value]
        options = read_settings(self.settings) if self.settings else {}
        options |= parse_options([*(self.assignments or []), *flags])
        if options.get("weights"):  # a worker may have another working folder
            options["weights"] = str(Path(options["weights"]).absolute())
        return options

    @functools.cached_property
    def detector_settings(self) -> "DetectorSettings":
        from lighttrack_plugin.media.detectors import DetectorSettings

        parts = self.classes.replace(",", " ").split()
        if not all(part.isdecimal() for part in parts):
            raise ValueError(f"--classes takes numbers, such as 0 or 2,5,7, not {self.classes!r}")
        model, file = (path.absolute() if path and path.exists() else path for path in (self.detector, self.detections))
        classes, device = tuple(sorted(map(int, parts))), self.options.get("device", "cpu")
        return DetectorSettings(model, file, self.conf, classes, self.image_size, self.yolox_normalise, device)


def taking_inputs(command: Callable[..., None]) -> Callable[..., None]:
    """Typer has no groups of flags, so it is shown the fields of `Inputs` in place of the first parameter."""
    own = list(inspect.signature(command).parameters.values())[1:]
    shared = inspect.signature(Inputs).parameters

    @functools.wraps(command)
    def run(**arguments: Any) -> None:
        inputs = Inputs(**{name: arguments.pop(name) for name in shared})
        command(inputs, **arguments)

    vars(run)["__signature__"] = inspect.Signature([*own, *shared.values()])
    return run


def frame_range(text: str, stride: int) -> range:
    if match := re.fullmatch(r"(\d{0,12}):(\d{0,12})", text):
        numbers = range(int(match[1] or 1), int(match[2]) + 1 if match[2] else sys.maxsize, stride)
        if numbers and numbers.start >= 1:
            return numbers
    raise ValueError(f"--frames takes FIRST:LAST, counted from 1, such as 1:300 or 301:, not {text!r}")
