"""A generated scene, saved as a MOTChallenge folder: people cross, and pass behind a pillar."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from lighttrack_plugin.media.drawing import Colour
from lighttrack_plugin.media.mot_files import write_detections, write_labels
from lighttrack_plugin.media.video_writer import VideoWriter

WIDTH, HEIGHT, FRAME_RATE, LENGTH = 960, 540, 25, 150
_PILLAR = slice(430, 530)
_HORIZON = 210
_LEAST_VISIBLE = 0.45  # below this the imaginary detector misses a person


class _Walker(NamedTuple):
    start: tuple[int, int]  # of the feet
    end: tuple[int, int]
    shirt: Colour
    trousers: Colour
    skin: Colour


_WALKERS = (
    _Walker((210, 330), (760, 350), (50, 50, 205), (60, 45, 35), (140, 170, 225)),
    _Walker((790, 400), (170, 385), (200, 120, 40), (170, 190, 200), (70, 100, 150)),
    _Walker((60, 470), (390, 440), (60, 200, 235), (120, 70, 40), (110, 145, 200)),
    _Walker((350, 505), (70, 500), (80, 150, 60), (40, 40, 40), (60, 80, 120)),
    _Walker((590, 480), (900, 510), (240, 240, 240), (90, 40, 110), (150, 180, 230)),
    _Walker((905, 300), (600, 310), (45, 40, 40), (190, 150, 110), (120, 155, 210)),
)


def write_scene(folder: Path) -> None:
    """video.mp4, seqinfo.ini, labels, and detections with a real detector's jitter and misses."""
    random = np.random.default_rng(0)
    rows = []
    with VideoWriter(folder / "video.mp4", FRAME_RATE) as video:
        for pixels, people in _frames(_background(random)):
            video.write(pixels)
            rows += people
    labels = np.array(rows)
    write_labels(folder / "gt" / "gt.txt", labels)
    seen = labels[labels[:, 8] >= _LEAST_VISIBLE]
    boxes = seen[:, 2:6] + random.normal(0, 1.0, (len(seen), 4))
    scores = 0.35 + 0.55 * seen[:, 8] + random.uniform(-0.04, 0.04, len(seen))
    write_detections(folder / "det" / "det.txt", np.column_stack([seen[:, 0], boxes, scores, np.zeros(len(seen))]))
    facts = {"frameRate": FRAME_RATE, "seqLength": LENGTH, "imWidth": WIDTH, "imHeight": HEIGHT}
    (folder / "seqinfo.ini").write_text("[Sequence]\n" + "".join(f"{key}={value}\n" for key, value in facts.items()))


def _frames(background: np.ndarray) -> Iterator[tuple[np.ndarray, list[list[float]]]]:
    """Each frame's pixels and rows of labels."""
    across = np.linspace(0.3, 2.9, _PILLAR.stop - _PILLAR.start)
    pillar = (0.6 + 0.4 * np.sin(across))[:, None] * (185, 195, 205)
    for number in range(1, LENGTH + 1):
        pixels, owner = background.copy(), np.zeros((HEIGHT, WIDTH), np.uint8)
        feet = [np.add(one.start, np.subtract(one.end, one.start) * number / LENGTH) for one in _WALKERS]
        boxes = {}
        for index in sorted(range(len(feet)), key=lambda index: feet[index][1]):  # the farthest first
            x1, y1, x2, y2 = _draw_person(pixels, _WALKERS[index], feet[index], 0.25 * number + index)
            boxes[index + 1] = (x1, y1, x2, y2), owner[y1:y2, x1:x2]
            owner[y1:y2, x1:x2] = index + 1
        pixels[:, _PILLAR], owner[:, _PILLAR] = pillar, 0
        yield pixels, [[number, who, *box, 1, 1, (area == who).mean()] for who, (box, area) in boxes.items()]


def _background(random: np.random.Generator) -> np.ndarray:
    image = np.full((HEIGHT, WIDTH, 3), (150, 155, 158), np.uint8)
    for x in range(-2 * WIDTH, 3 * WIDTH, 160):
        cv2.line(image, (WIDTH // 2 + (x - WIDTH // 2) // 3, _HORIZON), (x, HEIGHT), (132, 137, 140), 1, cv2.LINE_AA)
    for step in range(1, 9):
        image[_HORIZON + 14 * step + 3 * step**2] = (132, 137, 140)
    image[:_HORIZON] = (165, 190, 210)
    for x in range(30, WIDTH, 135):
        cv2.rectangle(image, (x, 40), (x + 90, 150), (150, 120, 90), cv2.FILLED)
        cv2.rectangle(image, (x, 40), (x + 90, 150), (230, 235, 235), 4)
    grain = cv2.GaussianBlur(random.normal(0, 10, (HEIGHT, WIDTH)), (5, 5), 0)
    return (image + grain[..., None]).clip(0, 255).astype(np.uint8)


def _draw_person(image: np.ndarray, walker: _Walker, feet: np.ndarray, phase: float) -> list[int]:
    """Draws a walking figure, larger when nearer, and returns its box."""
    height, swing = 0.38 * feet[1] + 10, 0.13 * np.sin(phase)

    def at(right: float, up: float) -> tuple[int, int]:
        return round(feet[0] + right * height), round(feet[1] - up * height)

    sleeve = tuple(round(0.8 * part) for part in walker.shirt)
    strokes = (
        (at(0, 0.78), at(-swing, 0.5), sleeve, 0.06),
        (at(-0.02, 0.48), at(swing - 0.02, 0.04), walker.trousers, 0.09),
        (at(0.02, 0.48), at(0.02 - swing, 0.04), walker.trousers, 0.09),
        (at(0, 0.74), at(0, 0.55), walker.shirt, 0.2),
        (at(0, 0.77), at(swing, 0.5), sleeve, 0.06),
        (at(0, 0.935), at(0, 0.93), (30, 35, 50), 0.13),
        (at(0, 0.91), at(0, 0.895), walker.skin, 0.11),
    )
    for start, end, colour, width in strokes:
        cv2.line(image, start, end, colour, round(width * height), cv2.LINE_AA)
    return [*at(-0.18, 1), *at(0.18, 0)]
