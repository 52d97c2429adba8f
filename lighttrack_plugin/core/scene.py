"""What the tracker learns about the detector and the scene as it runs, in place of tuned thresholds."""

import math
from dataclasses import dataclass

import numpy as np

LOWEST_BEST_SCORE = 0.35  # or an empty street's false alarms would pass for the detector's best
_SCORES_REMEMBERED = 3000  # counted in detections, not seconds, so that a quiet night forgets nothing
_VIEWS_REMEMBERED = 300
_USUAL_SPEED = 0.3  # box sizes a second, over a street's walkers and standers
_DETECTOR_JITTER, _USUAL_SWERVE = 0.05, 0.7  # box sizes, and box sizes a second on top
_LONGEST_GUESS = 0.4  # seconds between frames
_POWERS = np.array([1.0, 2.0, 8.0, 9.0])[:, None]


@dataclass(frozen=True, slots=True)
class ScoreScale:
    """Fading sums of the scores' powers. Their ratios scale with the scores and barely notice a cut-off."""

    sums: tuple[float, ...] = (0.0, 0.0, 0.0, 0.0)

    def including(self, scores: np.ndarray) -> "ScoreScale":
        added = (scores**_POWERS).sum(axis=1).tolist()
        kept = math.exp(-added[2] / self.best**8 / _SCORES_REMEMBERED - added[1] / self.best**2 / _SCORES_REMEMBERED)
        return ScoreScale(tuple(kept * old + new for old, new in zip(self.sums, added, strict=True)))

    @property
    def best(self) -> float:
        """What the detector gives an object that it is sure of."""
        return max(self.sums[3] / (self.sums[2] + 1e-30), LOWEST_BEST_SCORE)

    @property
    def typical(self) -> float:
        """What it gives the usual object, as a share of `best`."""
        best = self.best
        return (self.sums[1] / best + 0.85 * best) / (self.sums[0] + best)


@dataclass(slots=True)
class Scene:
    """Running means, which start from what the shipped encoder and a street scene give."""

    jitter: float = 0.1  # how far confirmed tracks' matches fall from their guesses
    matches: float = 3.0
    travel: float = 0.0  # box sizes that they move in a frame; kept only while the frame rate is unknown
    moves: float = 1.0
    same: float = 0.8  # cosine of a view with its own track
    stranger: float = 0.2  # with any other track
    lookalike: float = 0.5  # with the most similar other track
    same_views: float = 5.0
    stranger_views: float = 5.0

    def observe_motion(self, surprises: np.ndarray) -> None:
        self.matches = min(self.matches + len(surprises), 10.0 * len(surprises) + 50)
        self.jitter = _mean_including(np.minimum(surprises, 1.0), self.jitter, self.matches)

    def observe_travel(self, distances: np.ndarray) -> None:
        self.moves = min(self.moves + len(distances), 30.0 * len(distances) + 100)
        self.travel = _mean_including(np.minimum(distances, 0.5), self.travel, self.moves)

    def observe_same(self, cosines: np.ndarray) -> None:
        self.same_views = min(self.same_views + len(cosines), _VIEWS_REMEMBERED + len(cosines))
        self.same = _mean_including(cosines, self.same, self.same_views)

    def observe_strangers(self, means: np.ndarray, highest: np.ndarray) -> None:
        self.stranger_views = min(self.stranger_views + len(means), _VIEWS_REMEMBERED + len(means))
        self.stranger = _mean_including(means, self.stranger, self.stranger_views)
        self.lookalike = _mean_including(highest, self.lookalike, self.stranger_views)

    @property
    def apparent_seconds(self) -> float:
        """The time between frames, going by how far objects move in it. Those that move smoothly are just fast."""
        return min(self.travel / _USUAL_SPEED, (self.jitter - _DETECTOR_JITTER) / _USUAL_SWERVE, _LONGEST_GUESS)

    @property
    def contrast(self) -> float:
        return max(self.same - self.stranger, 0.05)

    def likeness(self, cosines: np.ndarray) -> np.ndarray:
        """Cosines on this scene's scale: 0 for the usual stranger, 1 for the usual match."""
        return 1 + (cosines - self.same) / self.contrast


def _mean_including(values: np.ndarray, mean: float, count: float) -> float:
    """`count` is how many values the new mean stands for, these among them."""
    return mean + (float(values.sum()) - len(values) * mean) / count
