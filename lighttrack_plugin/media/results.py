"""A source's result files. They count as finished only once whole, and never replace others unasked."""

import csv
import io
import json
from collections.abc import Mapping
from itertools import count
from pathlib import Path
from typing import Any, Self

import numpy as np

from lighttrack_plugin.media.mot_files import track_lines

TEXT, TABLE, VIDEO, RECORD = ".txt", ".csv", ".tracked.mp4", ".json"
_ENDINGS = TEXT, TABLE, VIDEO, RECORD


class ResultFiles:
    """The files called `stem` plus one of the endings."""

    def __init__(self, folder: Path, stem: str) -> None:
        self.folder, self.stem = folder, stem

    def __getitem__(self, ending: str) -> Path:
        return self.folder / (self.stem + ending)

    def existing(self) -> list[Path]:
        return [self[ending] for ending in _ENDINGS if self[ending].exists()]

    def remove(self) -> None:
        for path in self.existing():
            path.unlink()

    def record(self) -> dict[str, Any]:
        """What `publish` noted, or nothing if the files are unfinished, incomplete or someone else's."""
        try:
            record = json.loads(self[RECORD].read_text(encoding="utf-8"))
            return record if all(self[ending].exists() for ending in record["endings"]) else {}
        except (OSError, ValueError, KeyError, TypeError):
            return {}

    def new_draft(self) -> "ResultFiles":
        """Names to write under meanwhile. An earlier run's drafts stay: a stream cannot be tracked again."""
        self.folder.mkdir(parents=True, exist_ok=True)
        for attempt in count(1):
            draft = ResultFiles(self.folder, f"{self.stem}.partial-{attempt}")
            if not draft.existing():
                break
        draft[TEXT].touch(exist_ok=False)
        return draft

    def publish(self, draft: "ResultFiles", record: Mapping[str, Any]) -> None:
        """Move a draft into place. The record goes last, because it is what marks the source as finished."""
        endings = [ending for ending in _ENDINGS if draft[ending].exists()]
        draft[RECORD].write_text(json.dumps({**record, "endings": endings}, indent=2), encoding="utf-8")
        self[RECORD].unlink(missing_ok=True)
        for ending in _ENDINGS:
            if draft[ending].exists():
                draft[ending].replace(self[ending])
            else:
                self[ending].unlink(missing_ok=True)


class TrackWriter:
    """MOT text and CSV. Each call reaches the disk whole or not at all, so no file ends in half a row."""

    def __init__(self, files: ResultFiles, frame_rate: float, class_names: Mapping[int, str]) -> None:
        self._frame_rate, self._class_names = frame_rate, class_names
        self._text, self._table = (files[ending].open("wb", buffering=0) for ending in (TEXT, TABLE))
        # The mark tells Excel that class names are UTF-8.
        _append(self._table, "\ufeffframe,seconds,id,x1,y1,x2,y2,score,class,name\r\n")

    def write(self, tracks: np.ndarray, timestamp: float | None = None) -> None:
        """(N, 8) frame, id, x1, y1, x2, y2, score, class."""
        lines = io.StringIO()
        table = csv.writer(lines)
        for frame, track_id, *box, score, kind in tracks.tolist():
            seconds = (frame - 1) / self._frame_rate if timestamp is None else timestamp
            name = _as_text(self._class_names.get(int(kind)) or f"class {kind:.0f}")
            corners = (f"{value:.2f}" for value in box)
            table.writerow([int(frame), f"{seconds:.3f}", int(track_id), *corners, f"{score:.4f}", int(kind), name])
        _append(self._text, track_lines(tracks))
        _append(self._table, lines.getvalue())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._text, self._table:
            pass


def new_folder(parent: Path, name: str) -> Path:
    """`name`, or else `name-2`, `name-3`, ..."""
    parent.mkdir(parents=True, exist_ok=True)
    folders = (parent / (name if attempt == 1 else f"{name}-{attempt}") for attempt in count(1))
    folder = next(folder for folder in folders if not folder.exists())
    folder.mkdir()
    return folder


def _append(file: io.FileIO, text: str) -> None:
    start, data = file.tell(), text.encode()
    try:
        while data:
            data = data[file.write(data) :]
    except BaseException:
        file.truncate(start)
        raise


def _as_text(name: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    name = " ".join(name.split())
    return f"'{name}" if name.startswith(("=", "+", "-", "@")) else name
