"""Tracking one source into its result files. It runs the same here, in a worker process and on a cluster."""

import dataclasses
import json
import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from lighttrack_plugin.cli.console import describe, progress
from lighttrack_plugin.core.gaps import fill_gaps
from lighttrack_plugin.evaluation.trackers import Lineup, as_tracks
from lighttrack_plugin.media.detectors import DetectorSettings, detections_path, open_detector
from lighttrack_plugin.media.drawing import Annotator
from lighttrack_plugin.media.results import TABLE, TEXT, VIDEO, ResultFiles, TrackWriter
from lighttrack_plugin.media.sources import ALL_FRAMES, Frame, Source, is_remote, label_of, open_source
from lighttrack_plugin.media.video_writer import VideoWriter

_WINDOW = "LightTrack (q stops)"


@dataclass(frozen=True)
class Job:
    name: str
    source: str = field(repr=False)  # it may hold a password
    out: Path
    detector: DetectorSettings = field(default_factory=DetectorSettings)
    options: Mapping[str, Any] = field(default_factory=dict)
    frames: range = ALL_FRAMES
    frame_rate: float | None = None
    fill_gaps: bool = False
    video: bool = True
    show: bool = False
    overwrite: bool = False
    reconnect_seconds: float = 300


@dataclass
class Outcome:
    name: str
    source: str
    status: str = "failed"  # or finished, or skipped
    frames: int = 0
    files: list[str] = field(default_factory=list)
    error: str | None = None

    @classmethod
    def failed(cls, job: Job, error: BaseException) -> "Outcome":
        return cls(job.name, label_of(job.source), error=describe(error))


def run_job(job: Job, with_progress: bool = False) -> Outcome:
    """Never raises, so that one bad source stops no other."""
    outcome = Outcome(job.name, label_of(job.source))
    final = ResultFiles(job.out, job.name)
    drafts: list[ResultFiles] = []
    try:
        recipe, record = _recipe(job), final.record()
        if record.get("recipe") == recipe and not job.overwrite:
            outcome.status, outcome.frames = "skipped", record["frames"]
        else:
            _check_free(job, final)
            _track(job, final, drafts, outcome, with_progress)
            final.publish(drafts[-1], {"frames": outcome.frames, "recipe": recipe})
            for draft in drafts:
                draft.remove()
            outcome.status = "finished"
        outcome.files = [str(path) for path in final.existing()]
    except (Exception, KeyboardInterrupt) as error:
        outcome.error = describe(error)
        for draft in drafts if not outcome.frames else ():
            draft.remove()
        outcome.files = [str(path) for draft in drafts for path in draft.existing()]
    return outcome


def _track(job: Job, final: ResultFiles, drafts: list[ResultFiles], outcome: Outcome, with_progress: bool) -> None:
    source = open_source(job.source, job.frames, job.frame_rate, job.reconnect_seconds)
    if job.fill_gaps and source.live:
        raise ValueError("--fill-gaps needs a recording, and this source is live")
    detector = open_detector(job.detector, source, job.name)
    tracker = Lineup(job.options).build("lighttrack", source)
    drafts.append(draft := final.new_draft())
    kept = []
    with ExitStack() as stack:
        writer = stack.enter_context(TrackWriter(draft, source.frame_rate, detector.class_names))
        frames = stack.enter_context(progress(detector.over(source), job.name, source.expected_frames, with_progress))
        tracked: Iterable[tuple[Frame, np.ndarray]]
        tracked = ((frame, as_tracks(frame.number, tracker.update(boxes, frame))) for frame, boxes in frames)
        if source.read and (job.video or job.show):
            tracked = _pictured(job, source, draft, tracked, stack)
        for frame, tracks in tracked:
            writer.write(tracks, frame.timestamp)
            outcome.frames += 1
            if job.fill_gaps:
                kept.append(tracks)
    if job.fill_gaps:
        drafts.append(filled := final.new_draft())  # so that a full disk now still leaves the online tracks
        with TrackWriter(filled, source.frame_rate, detector.class_names) as writer:
            writer.write(fill_gaps(np.vstack(kept), source.frame_rate))
        if draft[VIDEO].exists():
            draft[VIDEO].replace(filled[VIDEO])


def _pictured(
    job: Job, source: Source, draft: ResultFiles, tracked: Iterable[tuple[Frame, np.ndarray]], stack: ExitStack
) -> Iterator[tuple[Frame, np.ndarray]]:
    """Passes frames on, and then draws them into the video and the window."""
    video = stack.enter_context(VideoWriter(draft[VIDEO], source.update_rate)) if job.video else None
    if job.show:
        # Without a display OpenCV's Qt aborts the process instead of raising.
        if sys.platform == "linux" and not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
            raise ValueError("--show needs a display, and there is none")
        cv2.namedWindow(_WINDOW, cv2.WINDOW_NORMAL)
        stack.callback(cv2.destroyAllWindows)
    annotator = Annotator()
    for frame, tracks in tracked:
        yield frame, tracks
        image = annotator.draw(np.asarray(frame.pixels), tracks)
        if video:
            video.write(image, frame.timestamp)
        if job.show:
            cv2.imshow(_WINDOW, image)
            if cv2.waitKey(1) in (ord("q"), 27):
                raise KeyboardInterrupt


def _inputs(job: Job) -> list[Path]:
    given = job.detector.model, detections_path(job.detector, job.source, job.name), job.options.get("weights")
    return [Path(path) for path in (None if is_remote(job.source) else job.source, *given) if path]


def _recipe(job: Job) -> Any:
    """All that shapes the results. A source is finished only if they were made in the same way."""
    stamps = {}
    for path in _inputs(job):
        inside = (file for file in path.rglob("*") if not _is_result(job, file) and not file.name.startswith("."))
        facts = [file.stat() for file in (path, *inside) if file.is_file()]
        stamps[label_of(str(path))] = sum(fact.st_size for fact in facts), max([0, *(int(f.st_mtime) for f in facts)])
    recipe = dataclasses.asdict(job) | {"source": label_of(job.source), "bytes_and_last_change": stamps}
    unrelated = ("name", "out", "show", "overwrite", "reconnect_seconds")
    return json.loads(json.dumps({key: value for key, value in recipe.items() if key not in unrelated}, default=str))


def _is_result(job: Job, file: Path) -> bool:
    """Results may be written into the source's own folder."""
    return file.parent == job.out and file.name.startswith(f"{job.name}.")


def _check_free(job: Job, final: ResultFiles) -> None:
    for path in (final[TEXT], final[TABLE], final[VIDEO]):
        if path.exists() and any(given.exists() and path.samefile(given) for given in _inputs(job)):
            raise ValueError(f"the results would replace {path}, which is an input; choose another --out")
    if (existing := final.existing()) and not job.overwrite:
        raise ValueError(f"{existing[0]} exists, from other settings or inputs; pass --overwrite or another --out")
