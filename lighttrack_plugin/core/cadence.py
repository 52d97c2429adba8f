"""Noticing a detector that runs on only some frames, with no boxes given for those in between."""

from dataclasses import dataclass

import numpy as np

_LONGEST_REST = 1.0  # seconds. A longer spell without boxes is an empty scene.
_UNEVENNESS = 1.6  # by which a rest may outlast the one before
_SURE_STRENGTH = 0.45  # weaker boxes come and go by themselves
_CROWD = 3  # this many objects hardly ever vanish in the same frame


@dataclass(slots=True)
class Cadence:
    """Empty frames mean that every object is hidden, unless they follow a crowd or come as regular rests."""

    idle: float = 0.0  # seconds of empty frames since the last boxes
    rest: float = 0.0  # the same before those boxes
    crowded: bool = False

    def rested(self, seconds: float, lost_seconds: float) -> float:
        """The part of `idle` for which the detector is taken not to have run."""
        limit = _UNEVENNESS * (self.rest + seconds) - seconds
        if self.crowded:
            limit = max(limit, min(_LONGEST_REST, lost_seconds))
        return self.idle if self.idle <= limit else self.rest

    def resume(self, strengths: np.ndarray) -> None:
        """Note a frame with boxes, the strongest first."""
        if self.idle <= _LONGEST_REST:
            self.rest = self.idle if strengths[0] > _SURE_STRENGTH else 0.0
        self.idle = 0.0
        self.crowded = len(strengths) >= _CROWD and bool(strengths[_CROWD - 1] > _SURE_STRENGTH)
