"""Tables of boxes, as trackers, people and spreadsheets save them."""

import csv
import re
from itertools import islice, takewhile
from pathlib import Path

import numpy as np

MAX_FILE_BYTES = 256 << 20
MAX_FRAME = 100_000_000

# What headers call each column, in MOTChallenge's order. The first name that a header has wins.
_COLUMN_NAMES = {
    "frame": "frame frameid framenumber frameno framenum frameindex frameidx",
    "id": "id trackid trackerid objectid targetid identity",
    "left": "bbleft bboxleft left x1 xmin x",
    "top": "bbtop bboxtop top y1 ymin y",
    "width": "bbwidth bboxwidth width w",
    "height": "bbheight bboxheight height h",
    "score": "score conf confidence counted flag notignored",
    "class": "class classid cls category",
    "visibility": "visibility vis",
    "right": "x2 xmax right",
    "bottom": "y2 ymax bottom",
}
_WORD = re.compile(r'[^\s,;|"]+')
_NUMBER = re.compile(r"[-+]?\d[\d.]*([eE][-+]?\d+)?")
_DECIMAL_COMMA = re.compile(r"\b0,\d|,(\d{1,2}|\d{4,})\b")  # a comma that cannot be marking thousands


def read_text(path: Path) -> str:
    """Only numbers and column names matter, so a title in another code page may come out garbled."""
    if path.stat().st_size > MAX_FILE_BYTES:
        raise ValueError(f"{path} is larger than the limit of {MAX_FILE_BYTES >> 20} MiB; split it")
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    if "\0" in text:
        raise ValueError(f"{path} is not UTF-8 text; save it as UTF-8 (in a spreadsheet: CSV UTF-8)")
    return text


def read_boxes(path: Path) -> np.ndarray:
    """(N, 9) frame, id, x1, y1, x2, y2, score, class, visibility, sorted by frame; -1 where the file has no column."""
    stripped = (line.rstrip(",;| \t") for line in read_text(path).split("\n"))
    lines = {number: line for number, line in enumerate(stripped, 1) if line.strip('",; \t')}
    titles = list(takewhile(_is_title, lines.values()))
    lines = {number: line for number, line in islice(lines.items(), len(titles), None) if line[0] != "#"}
    if not lines:
        if titles and titles[-1][0] != "#" and not _named_columns(_WORD.findall(titles[-1])):
            raise ValueError(f"{path} holds no boxes: expected lines of frame,id,left,top,width,height,...")
        return np.empty((0, 9))

    first = next(iter(lines.values()))
    delimiter = next((mark for mark in ";\t|," if first.count(mark) >= 4), None)
    if delimiter in (";", "\t"):
        body = "\n".join(lines.values())
        if "." not in body and _DECIMAL_COMMA.search(body):
            lines = {number: line.replace(",", ".") for number, line in lines.items()}
    columns = _columns(path, titles, len(_cells(first, delimiter)), delimiter)
    values = dict(zip(columns, _numbers(path, lines, delimiter, list(columns.values())).T, strict=True))

    frames = values["frame"]
    wrong = (frames < 1) | (frames > MAX_FRAME) | (frames != np.round(frames))
    if wrong.any():
        place = f"{path}, line {list(lines)[wrong.argmax()]}"
        raise ValueError(f"{place}: frame {frames[wrong][0]:g}, but frames are whole numbers from 1 to {MAX_FRAME:,}")
    if "width" in values and "height" in values:
        values |= {"right": values["left"] + values["width"], "bottom": values["top"] + values["height"]}
    order = ("frame", "id", "left", "top", "right", "bottom", "score", "class", "visibility")
    rows = np.column_stack([values.get(name, np.full(len(frames), -1.0)) for name in order])
    return rows[np.argsort(frames, kind="stable")]


def _is_title(line: str) -> bool:
    words = _WORD.findall(line[:1000])
    numbers = sum(1 for word in words if _NUMBER.fullmatch(word))
    return line[0] == "#" or (numbers < 5 and 2 * numbers <= len(words))


def _cells(line: str, delimiter: str | None) -> list[str]:
    return line.split() if delimiter is None else next(csv.reader([line[:10_000]], delimiter=delimiter))


def _named_columns(header: list[str]) -> dict[str, int]:
    """Where each column is, or nothing if the header doesn't name a frame and a box."""
    names = [re.sub(r"\(.*\)|[^a-z0-9]", "", cell.lower()) for cell in header]
    found = {}
    for column, spellings in _COLUMN_NAMES.items():
        if places := [names.index(name) for name in spellings.split() if name in names]:
            found[column] = places[0]
    has_size = {"width", "height"} <= set(found) or {"right", "bottom"} <= set(found)
    return found if has_size and {"frame", "left", "top"} <= set(found) else {}


def _columns(path: Path, titles: list[str], width: int, delimiter: str | None) -> dict[str, int]:
    """By the header's names, even in a comment as NumPy writes it, or else in MOTChallenge's order."""
    for title in reversed(titles):
        if named := _named_columns(_cells(title.lstrip("# "), delimiter)):
            return named
    if titles and titles[-1][0] != "#" and len(_cells(titles[-1], delimiter)) >= 6:
        raise ValueError(
            f"{path}: cannot tell the columns from the header {titles[-1][:120]!r}; "
            "name them frame,id,left,top,width,height,score,class, or remove the header if they are in that order"
        )
    return {column: place for place, column in enumerate(list(_COLUMN_NAMES)[: np.clip(width, 6, 9)])}


def _numbers(path: Path, lines: dict[int, str], delimiter: str | None, places: list[int]) -> np.ndarray:
    texts = list(lines.values())
    # A row with more cells than the others would shift its numbers into the wrong columns.
    widths = np.array([len(_cells(line, delimiter) if '"' in line else line.split(delimiter)) for line in texts])
    uneven = widths != widths[0]
    if uneven.any():
        found = f"line {list(lines)[uneven.argmax()]}: {widths[uneven][0]} columns"
        raise ValueError(f"{path}, {found}, but line {next(iter(lines))} has {widths[0]}")
    if widths[0] <= max(places):
        raise ValueError(f"{path} has {widths[0]} columns, not {max(places) + 1}: frame,id,left,top,width,height,...")
    try:
        return np.loadtxt(texts, delimiter=delimiter, usecols=places, quotechar='"', comments=None, ndmin=2)
    except ValueError as error:
        # NumPy counts the rows that it was given; people need the line of the file.
        reason = re.sub(r"at row (\d+)", lambda row: f"at line {list(lines)[int(row[1])]}", str(error))
        raise ValueError(f"{path}: {reason.replace('float64', 'a number')}") from None
