"""One step of tracking, on detections that are already checked. Training replays recorded scenes through it."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from lighttrack_plugin.core import (
    candidates,
    common_motion,
    geometry,
    kalman,
    likeness,
    loyalty,
    matching,
    memory,
    pairs,
    plain_scoring,
    recall,
    reporting,
    tracks,
    urgency,
)
from lighttrack_plugin.core.cadence import Cadence
from lighttrack_plugin.core.config import Config
from lighttrack_plugin.core.detections import IOU, Detections, without_twins
from lighttrack_plugin.core.scene import Scene, ScoreScale
from lighttrack_plugin.models.runtime import Networks
from lighttrack_plugin.models.weights import GAINS, MATCH, REAL

MIN_STRENGTH = 0.1
MAX_CORRECTION = 0.3  # box sizes by which a guess may pull a reported box

Embed = Callable[[np.ndarray, np.ndarray], np.ndarray]
"""Takes (4, E) corners and their indices in the caller's rows; gives (E, D) unit vectors, or zeros for none."""


class Step(NamedTuple):
    """What one frame's step did. Arrays are per detection unless they say otherwise."""

    detections: Detections
    ids: np.ndarray  # 0 where it is not reported
    corners: np.ndarray  # (4, N) refined
    serials: np.ndarray  # of the track that holds it now
    found: candidates.Candidates  # with serials in place of track indices
    pairs: pairs.Pairs | None
    verdicts: np.ndarray  # (P + N, OUTPUTS)
    taken: np.ndarray  # its row in `verdicts`


class Association:
    """All that a tracker knows between frames, but for the camera."""

    def __init__(self, config: Config, networks: Networks) -> None:
        spec = networks.spec
        if not spec.as_published and spec.features != pairs.FEATURES:
            raise ValueError(f"these weights read {spec.features} values a pair, not {pairs.FEATURES}; train them anew")
        self.config, self.networks = config, networks
        self.learned = config.use_scorer and not spec.as_published  # the scorer that sees rivals is on
        self.table = np.empty((tracks.ROWS, 0))
        self.looks = np.empty((0, memory.SLOTS, 0), np.float32)
        self.scale, self.scene = ScoreScale(), Scene()
        self.cadence = Cadence()
        self.frame_size: tuple[int, int] | None = None
        self.extent = np.array([1, 1, -1, -1]) * np.inf  # the corners around every box so far
        self.last_id = self.last_serial = 0
        self.ended_ids = np.empty(0, np.int64)

    def admit(self, columns: np.ndarray, index: np.ndarray) -> Detections:
        """Drop low scores and twins, and measure the rest. This is the last step that can refuse a frame."""
        scale = self.scale.including(columns[4])
        lowest = MIN_STRENGTH * scale.best if self.config.min_score is None else self.config.min_score
        count = int(np.count_nonzero(columns[4] >= lowest))
        if self.networks.spec.as_published and count * max(len(self.looks), count) > candidates.MAX_PUBLISHED_PAIRS:
            raise ValueError(
                f"the paper preset scores every pair, and {count} detections with {len(self.looks)} tracks "
                f"pass its limit of {candidates.MAX_PUBLISHED_PAIRS}; use the default preset"
            )
        columns, index = columns[:, :count], index[:count]
        if not self.networks.spec.as_published:
            columns, index = without_twins(columns, index)
        detections = Detections.measure(columns, index, scale.best)
        self.scale = scale
        return detections

    def step(
        self,
        detections: Detections,
        seconds: float,
        warp: np.ndarray | None,
        steadied: bool,
        embed: Embed | None,
        *,
        timed: bool = True,
    ) -> Step | None:
        """Predict, pair, embed, score, assign, update, start and report. Unless `timed`, `seconds` is assumed."""
        rested = self.cadence.rested(seconds, self.config.lost_seconds) if self.learned else 0.0
        self._end_tracks(seconds, rested)
        tracks.predict(self.table, seconds, warp)
        if not len(detections):
            self.cadence.idle += seconds
            return None
        self.cadence.resume(detections.strength)
        seconds += rested
        # The guess only tempers judgement: clocks, speeds and lifetimes keep to the assumed rate.
        guessing = self.learned and not timed
        apparent = max(seconds, self.scene.apparent_seconds) if guessing else seconds
        guesses, departed, found = self._pair_by_motion(detections, seconds)
        if self.learned and common_motion.follow_jolt(self.table, found, detections, seconds):
            guesses, departed, found = self._pair_by_motion(detections, seconds)
        views = self._look(found, detections, seconds, embed)
        lenience: np.ndarray | float = 0.0
        if self.learned and views is not None:
            found, lenience = recall.with_lookalikes(
                found, self.table, self.looks, detections, views, self.scene, departed
            )
        described, verdicts = self._judge(found, views, detections, guesses, seconds, apparent, steadied)
        matches = self._assign(found, verdicts, lenience, detections, guesses, seconds)

        # Each detection keeps the verdict on its match, or else the one on itself alone.
        verdict_rows = np.arange(len(found.tracks), len(verdicts))
        verdict_rows[found.detections[matches]] = matches
        verdict = verdicts[verdict_rows].T
        matched = found.take(matches)
        if self.learned and not steadied:
            common_motion.follow_drift(
                self.table, matched.tracks, detections.shapes[:2].take(matched.detections, axis=1)
            )
        if guessing:
            sizes = detections.units[0].take(matched.detections)
            self.scene.observe_travel(tracks.travel(self.table.take(matched.tracks, axis=1), sizes, seconds))
        owners, corners = self._update_tracks(matched, detections, verdict, seconds)
        if self.learned:
            tracks.update_belief(self.table, owners, verdict[REAL])
        if views is not None:
            self._remember(owners[views.detections], views.embeddings)
        ids = self._report(owners, detections, verdict, seconds, apparent)
        serials = self.table[tracks.SERIAL]
        found = found._replace(tracks=serials[found.tracks])
        return Step(detections, ids, corners, serials[owners], found, described, verdicts, verdict_rows)

    def forget_looks(self) -> None:
        """Keep the tracks but not their embeddings, which mean nothing to another encoder."""
        self.looks = np.empty((len(self.looks), memory.SLOTS, 0), np.float32)
        self.table[tracks.VIEWS] = self.table[tracks.CLEAN_VIEWS] = 0

    def _end_tracks(self, seconds: float, rested: float) -> None:
        config = self.config
        step = max(config.frame_seconds, min(seconds, 2.0)) + rested
        alive = tracks.surviving(self.table, seconds, step, config.lost_seconds, config.memory_seconds)
        ended = self.table[tracks.ID][~alive]
        self.ended_ids = ended[ended > 0].astype(np.int64)
        if len(ended):
            self.table, self.looks = self.table.compress(alive, axis=1), self.looks.compress(alive, axis=0)

    def _widen_extent(self, detections: Detections) -> None:
        np.minimum(self.extent[:2], detections.corners[:2].min(axis=1), out=self.extent[:2])
        np.maximum(self.extent[2:], detections.corners[2:].max(axis=1), out=self.extent[2:])

    def _pair_by_motion(
        self, detections: Detections, seconds: float
    ) -> tuple[np.ndarray, np.ndarray, candidates.Candidates]:
        """The tracks' (4, 3, T) predicted corners, which tracks have left the picture, and the pairs to score."""
        guesses = geometry.to_corners(tracks.motion(self.table)[kalman.POSITION])
        if self.networks.spec.as_published:
            count = self.table.shape[1]
            return guesses, np.zeros(count, bool), candidates.every_pair(count, len(detections))
        if self.frame_size is None:  # the picture is taken to end where the boxes have ended so far
            self._widen_extent(detections)
        picture = np.array([0, 0, *self.frame_size]) if self.frame_size else self.extent
        departed = tracks.departed(self.table, picture, seconds)
        found = candidates.by_motion(self.table, guesses, detections, self.config.lost_seconds + seconds, departed)
        return guesses, departed, found

    def _look(
        self, found: candidates.Candidates, detections: Detections, seconds: float, embed: Embed | None
    ) -> memory.Views | None:
        """Embed the detections that are worth it, if any are."""
        if embed is None:
            return None
        if self.config.embed_all:
            chosen = np.arange(len(detections))
        else:
            chosen = urgency.worth_embedding(found, self.table, detections, seconds)
        if not len(chosen):
            return None
        embeddings = embed(detections.corners.take(chosen, axis=1), detections.index[chosen])
        if not self.looks.shape[2]:
            self.looks = np.zeros((len(self.looks), memory.SLOTS, embeddings.shape[1]), np.float32)
        seen = embeddings.any(axis=1)
        return memory.Views(chosen[seen], embeddings[seen])

    def _judge(
        self,
        found: candidates.Candidates,
        views: memory.Views | None,
        detections: Detections,
        guesses: np.ndarray,
        seconds: float,
        apparent_seconds: float,
        steadied: bool,
    ) -> tuple[pairs.Pairs | None, np.ndarray]:
        """A verdict on each pair, then on each detection alone."""
        count = len(detections)
        if self.learned:
            looks = None
            if self.looks.shape[2]:
                looks = likeness.describe(found, self.table, self.looks, views, count, self.scene, seconds)
            scene = pairs.describe_scene(self.scene, apparent_seconds, self.scale.typical, count, steadied)
            described = pairs.describe(found, self.table, guesses, detections, looks, scene)
            return described, expit(self.networks.score(*described))

        scores = np.empty(0)
        if len(found.tracks):
            scorer = self.networks if self.config.use_scorer else None
            scores = plain_scoring.score_pairs(found, self.looks, views, detections, guesses, scorer, self.frame_size)
        return None, plain_scoring.verdicts_from(scores, found, self.table, detections)

    def _assign(
        self,
        found: candidates.Candidates,
        verdicts: np.ndarray,
        lenience: np.ndarray | float,
        detections: Detections,
        guesses: np.ndarray,
        seconds: float,
    ) -> np.ndarray:
        weight: float | np.ndarray = 0.5
        if self.config.use_weighting and self.networks.spec.as_published:
            weight = matching.frame_weight(detections.overlaps[IOU])
        elif self.config.use_weighting:
            weight = matching.detection_weights(detections.overlaps[IOU])[found.detections]
        predicted = guesses[:, kalman.AGILE].take(found.tracks, axis=1)
        iou = geometry.iou(predicted, detections.corners.take(found.detections, axis=1))
        similarity = matching.similarity(verdicts[: len(iou), MATCH], iou, weight)
        gains = similarity + lenience - self.config.match_confidence
        if not self.learned:
            return matching.assign(found.tracks, found.detections, gains)
        holding, takeovers = loyalty.in_view(self.table, seconds), self.table[tracks.TAKEOVERS]
        gains = loyalty.favour_holders(gains, holding[found.tracks], takeovers[found.tracks], seconds)
        matches = matching.assign(found.tracks, found.detections, gains)
        loyalty.note_bids(self.table, found, verdicts[: len(iou), MATCH], matches, holding, seconds)
        return matches

    def _update_tracks(
        self, matches: candidates.Candidates, detections: Detections, verdict: np.ndarray, seconds: float
    ) -> tuple[np.ndarray, np.ndarray]:
        """Correct the matched tracks and start one for every other detection. Gives each one's track and box."""
        matched = self.table.take(matches.tracks, axis=1)
        verdict = verdict.take(matches.detections, axis=1)
        doubt = (2 - verdict[MATCH] - verdict[REAL]) * self.learned
        innovation = tracks.correct(matched, detections, matches.detections, doubt, seconds)
        self.table[:, matches.tracks] = matched
        self.scene.observe_motion(matched[tracks.SURPRISE][matched[tracks.CONFIRMED] > 0])

        limit = MAX_CORRECTION * detections.units.take(matches.detections, axis=1)[:, None]
        pull = np.minimum(np.maximum(innovation[:, : kalman.LAST], -limit), limit)
        shapes = detections.shapes.copy()
        shapes[:, matches.detections] -= (pull * verdict[GAINS].reshape(pull.shape)).sum(axis=1)

        owners = np.full(len(detections), -1)
        owners[matches.detections] = matches.tracks
        new = (owners < 0).nonzero()[0]
        if len(new):
            owners[new] = np.arange(len(self.looks), len(self.looks) + len(new))
            self.table = np.concatenate([self.table, tracks.start(detections, new, self.last_serial + 1)], axis=1)
            self.looks = np.concatenate([self.looks, np.zeros((len(new), *self.looks.shape[1:]), np.float32)])
            self.last_serial += len(new)
        return owners, geometry.to_corners(shapes)

    def _remember(self, owners: np.ndarray, embeddings: np.ndarray) -> None:
        memory.calibrate(self.scene, self.looks, self.table, owners, embeddings)
        self.table[tracks.UNEMBEDDED][owners] = 0
        if not self.config.use_memory:
            memory.remember_average(self.looks, self.table, owners, embeddings)
        elif self.networks.spec.as_published:
            memory.remember_recent(self.looks, self.table, owners, embeddings)
        else:
            memory.remember_in_tiers(self.looks, self.table, owners, embeddings)

    def _report(
        self, owners: np.ndarray, detections: Detections, verdict: np.ndarray, seconds: float, apparent_seconds: float
    ) -> np.ndarray:
        """Each detection's id, or 0. A track gets its id when it is first reported, so ids have no holes."""
        ids, beliefs = self.table[tracks.ID][owners], reporting.Beliefs.of(verdict, detections)
        named = ids == 0
        if named.any():
            size = self.frame_size if self.last_id else None  # a single image gets all its ids at once
            named &= reporting.deserves_id(self.table, owners, detections, beliefs, self.config, apparent_seconds, size)
        count = int(np.count_nonzero(named))
        if count:
            ids[named] = np.arange(self.last_id + 1, self.last_id + 1 + count)
            self.table[tracks.ID][owners[named]] = ids[named]
            self.table[tracks.CONFIRMED][owners[named]] = 1
            self.last_id += count
        shown, withheld = beliefs.worth >= self.config.report_confidence, self.table[tracks.WITHHELD][owners]
        if self.learned:
            shown &= reporting.sure_of_id(withheld, beliefs, self.config.id_confidence, apparent_seconds)
        shown |= named
        self.table[tracks.WITHHELD][owners] = (withheld + seconds) * ((ids > 0) & ~shown)
        return ids * shown
