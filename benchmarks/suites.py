"""Score and time trackers on the six suites, through the same code as `lighttrack compare`.

python benchmarks/suites.py --trackers lighttrack,ul:bytetrack,ul:tracktrack,bm:botsort+reid --json runs/suites.json
"""

import dataclasses
import json
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

import lighttrack_plugin
from lighttrack_plugin.core.config import ASSUMED_FRAME_RATE
from lighttrack_plugin.evaluation.metrics import COMBINED, DISTRACTORS, MOT20_DISTRACTORS, score
from lighttrack_plugin.evaluation.race import Race, timing
from lighttrack_plugin.evaluation.trackers import Lineup, parse_options
from lighttrack_plugin.media.detectors import DEFAULT_MIN_SCORE, DetectorSettings, open_detector
from lighttrack_plugin.media.sequence import Sequence, sequence_folders
from lighttrack_plugin.media.sources import Source

SHARED = Path(__file__).resolve().parents[2] / "shared"
OSNET = SHARED / "models" / "osnet_x0_25_msmt17.safetensors"
YARDSTICK = "ul:bytetrack"
BOX_TRACKERS = (
    "lighttrack,ul:ultralytics-tracker,ul:bytetrack,ul:botsort,ul:tracktrack,bm:bytetrack,bm:botsort,bm:occluboost"
)


@dataclass(frozen=True)
class Suite:
    folder: str  # under the data folder
    detections: str = "det/det.txt"  # under each sequence's folder
    frames: bool = True  # with them, sequences that have none are left out
    second_half: bool = True
    stride: int = 1
    distractors: tuple[int, ...] = DISTRACTORS
    timed: bool = True  # without it, no tracker is told the frame rate
    empty_between: bool = False  # the frames that the stride skips are fed too, with no boxes

    def sequences(self, data: Path) -> Iterator[Sequence]:
        for sequence in map(Sequence.open, sequence_folders(data / self.folder)):
            if sequence.has_frames or not self.frames:
                yield dataclasses.replace(sequence, first=sequence.first_half().last + 1 if self.second_half else 1)


SUITES = {
    "mot17-video": Suite("mot17"),
    "mot17-5fps": Suite("mot17", stride=6),
    "mot17-yolo11n": Suite("mot17", detections="det/yolo11n.txt"),
    "mot20": Suite("mot20", distractors=MOT20_DISTRACTORS),
    "mot17-boxes": Suite("mot17", frames=False),
    "dance-boxes": Suite("dancetrack/val", frames=False, second_half=False),
}


def run_suite(
    suite: Suite,
    names: Iterable[str],
    lineup: Lineup | None = None,
    sequences: Iterable[Sequence] | None = None,
    score_floor: float = DEFAULT_MIN_SCORE,
    score_scale: float = 1.0,
    fill_gaps: bool = False,
) -> dict[str, dict]:
    """Each tracker's combined scores and times, its `sequences`' scores, and its `gaps_filled` scores if asked for.

    `sequences` replaces the suite's own. Scores are scaled after the floor, so the same boxes are fed.
    """
    lineup, names = lineup or Lineup(), list(names)
    raced = []
    for sequence in suite.sequences(SHARED / "data") if sequences is None else sequences:
        source = Source.of_sequence(sequence, 1 if suite.empty_between else suite.stride)
        if not suite.timed:
            source = dataclasses.replace(source, frame_rate=ASSUMED_FRAME_RATE * source.numbers.step, timed=False)
        if not suite.frames:
            source = dataclasses.replace(source, read=None)
        race = Race({name: lineup.build(name, source) for name in names})
        settings = DetectorSettings(file=sequence.path.absolute() / suite.detections, min_score=score_floor)
        frames = open_detector(settings, source, sequence.name).over(source, race.needs_pixels)
        detected, scale = sequence.numbers(suite.stride), [1, 1, 1, 1, score_scale, 1]
        race.feed((frame, boxes * scale if frame.number in detected else boxes[:0]) for frame, boxes in frames)
        raced.append((sequence, race.runs()))

    results = {}
    for name in names:
        tracked = [(sequence, runs[name].tracks) for sequence, runs in raced]
        scores = score(tracked, suite.stride, suite.distractors)
        times = timing(np.concatenate([runs[name].seconds for _, runs in raced]))
        results[name] = scores.pop(COMBINED) | times | {"sequences": scores}
        if fill_gaps:
            filled = [(part, lighttrack_plugin.fill_gaps(tracks, part.frame_rate)) for part, tracks in tracked]
            results[name]["gaps_filled"] = score(filled, suite.stride, suite.distractors)[COMBINED]
    return results


def markdown(results: dict[str, dict]) -> str:
    """One suite's table. Times are means, and the ratio appears when the yardstick ran too."""
    columns = {
        "HOTA": lambda row: f"{row['HOTA']:.2f}",
        "IDF1": lambda row: f"{row['IDF1']:.2f}",
        "switches": lambda row: str(row["IDSW"]),
        "ms": lambda row: f"{row['mean_ms']:.2f}",
        "p99 / median": lambda row: f"{row['p99_ms'] / row['median_ms']:.1f}",
    }
    if YARDSTICK in results:
        columns[f"x {YARDSTICK}"] = lambda row: f"{row['mean_ms'] / results[YARDSTICK]['mean_ms']:.2f}"
    if all("gaps_filled" in row for row in results.values()):
        columns["HOTA, gaps filled (offline)"] = lambda row: f"{row['gaps_filled']['HOTA']:.2f}"
    rows = [[name, *(cell(row) for cell in columns.values())] for name, row in results.items()]
    return table(["Tracker", *columns], rows)


def overview(results: dict[str, dict[str, dict]]) -> str:
    """HOTA on every suite, with each one's best in bold."""

    def cell(suite: dict[str, dict], name: str) -> str:
        if name not in suite:
            return ""
        hota = suite[name]["HOTA"]
        return f"**{hota:.2f}**" if hota == max(row["HOTA"] for row in suite.values()) else f"{hota:.2f}"

    names = dict.fromkeys(name for suite in results.values() for name in suite)
    return table(["Tracker", *results], [[name, *(cell(suite, name) for suite in results.values())] for name in names])


def table(header: list[str], rows: list[list[str]]) -> str:
    lines = [header, ["---"] + ["---:"] * (len(header) - 1), *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def main(
    trackers: Annotated[str, typer.Option(help="As in `lighttrack compare`.")] = f"lighttrack,{YARDSTICK}",
    suites: str = ",".join(SUITES),
    assignments: Annotated[list[str] | None, typer.Option("--set", help="A LightTrack option, name=value.")] = None,
    score_floor: Annotated[float, typer.Option(help="Feed only detections from this score.")] = DEFAULT_MIN_SCORE,
    score_scale: Annotated[float, typer.Option(help="Then multiply their scores by this.")] = 1.0,
    fill_gaps: Annotated[bool, typer.Option(help="Also score every tracker with its gaps filled.")] = False,
    osnet_onnx: Annotated[Path | None, typer.Option(help="From export_osnet.py, for peers with +reid-onnx.")] = None,
    shared: Annotated[Path, typer.Option(help="The folder with data/ and models/.")] = SHARED,
    json_file: Annotated[Path | None, typer.Option("--json", help="Also write every figure here.")] = None,
) -> None:
    if unknown := set(suites.split(",")) - set(SUITES):
        sys.exit(f"unknown suite {unknown.pop()!r}; choose from {', '.join(SUITES)}")
    reid_models = {"reid": shared / OSNET.relative_to(SHARED)}
    lineup = Lineup(parse_options(assignments or []), reid_models | ({"reid-onnx": osnet_onnx} if osnet_onnx else {}))
    results = {}
    for title in suites.split(","):
        suite = SUITES[title]
        names = [name for name in trackers.split(",") if suite.frames or "+reid" not in name]
        if not names:
            continue
        sequences = suite.sequences(shared / "data")
        results[title] = run_suite(suite, names, lineup, sequences, score_floor, score_scale, fill_gaps)
        print(f"\n### {title}\n\n{markdown(results[title])}", flush=True)
        if json_file:  # after every suite, so that an interrupted run keeps the finished ones
            json_file.parent.mkdir(parents=True, exist_ok=True)
            json_file.write_text(json.dumps(results, indent=2))
    print(f"\n### HOTA\n\n{overview(results)}")


if __name__ == "__main__":
    typer.run(main)
